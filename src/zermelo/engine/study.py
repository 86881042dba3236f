"""What has been learnt of a game's rules, and which rules count as the same again."""

import dataclasses
import functools
import math
import os
import threading
import weakref
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.compiler.kernel import Compiler
from zermelo.compiler.lowering.code import Lengthened
from zermelo.compiler.memory import Buffer
from zermelo.compiler.shapes import INT, Scalar, Shape, Struct, Unsupported
from zermelo.engine.adapter import Adapter
from zermelo.engine.factoring import likely_totals
from zermelo.engine.layout import Layout
from zermelo.engine.observing import Observer
from zermelo.engine.rehearsal import Position, Rehearsal, loops_nearby, outermost_games
from zermelo.engine.score_range import score_range
from zermelo.engine.totals import Path, Totals
from zermelo.model.contents import bare
from zermelo.model.game import parameters
from zermelo.model.identity import hold_the_same, reach_of
from zermelo.model.numbers import can_be_averaged
from zermelo.model.rules import BOTH, DICE, Rules
from zermelo.model.walk import Walk

FROM_DATA = "a tree or table from a file, which has no rules to compile"
_A_LOOP = 4  # values of one parameter
_MOST_KEPT = 32  # studies
LOCK = threading.RLock()
_recent: OrderedDict[Any, "Study"] = OrderedDict()
_settings: weakref.WeakKeyDictionary[type, dict[Any, dict[str, set[int]]]] = weakref.WeakKeyDictionary()


class Shapes(NamedTuple):
    """Of the items in a kernel's arrays."""

    spot: Struct
    move: Shape
    sight: Struct
    value: Scalar

    @classmethod
    def of(cls, layout: Layout) -> "Shapes":
        spot = Struct.of(state=layout.stored_state())
        return cls(spot, layout.stored_move(), Struct.of(sight=layout.stored_sight()), Scalar("int", layout.value_size))


class Study:
    """What is known about one set of rules. It is kept between solves, so that a second solve starts warm."""

    def __init__(self, rules: Rules, varying: tuple[str, ...], barred: frozenset[Path]) -> None:
        """`barred` are the places that are known to be no running totals."""
        self.rules = rules
        self.compiler = Compiler(rules.game, varying)
        self.layout = Layout(totals=Totals.of_steps(rules))
        self.vetted: Layout | None = None
        self._observer = Observer(rules, self.compiler.alphabet)
        self._held = object()  # the last state that the layout was found to hold

        rehearsal = Rehearsal(rules)
        self.rehearsed = [walk for walk, _ in rehearsal.positions]
        self.turns = rehearsal.turns & {DICE, BOTH}
        self.seems_alone = max(rehearsal.turns, default=0) < 1 and BOTH not in rehearsal.turns
        self._ends = [walk for walk, moves in rehearsal.positions if not moves]
        self._repeats = rehearsal.repeats

        self.refusal = ""
        if rules.from_data:
            self.refusal = FROM_DATA
            return
        try:
            self._lay_out(rehearsal.positions, barred)
        except Unsupported as refusal:
            self.refusal = f"{refusal} ({place_of(rules, 'start')})"

    def _lay_out(self, positions: list[Position], barred: frozenset[Path]) -> None:
        rules = self.rules
        if rules.reach_in_play.random:  # the compiler works out constant calls at once, which would fix one roll
            raise Unsupported("a source of random numbers that the rules can reach")
        if rules.simultaneous and rules.players != 2:
            raise Unsupported("simultaneous choices among other than two players")
        self.learn(positions)
        if rules.hidden:
            self.learn(outermost_games(rules))
        elif not rules.stepped:
            self._adopt(replace(self.layout, totals=likely_totals(self.layout.state, self.rehearsed, barred)))

    @functools.cached_property
    def loops(self) -> bool:
        """Whether a position has been seen to repeat. False is no proof that none can."""
        return self._repeats or loops_nearby(Walk(self.rules))

    @functools.cached_property
    def score_range(self) -> tuple[Fraction | None, Fraction | None]:
        return score_range(self.rules)

    @functools.cached_property
    def has_extreme_scores(self) -> bool:
        """Whether a random game has paid too much, or too little, for floats."""
        for walk in self._ends:
            with walk:
                if not all(can_be_averaged(abs(payoff)) for payoff in self.rules.payoffs(walk.state)):
                    return True
        return False

    def learn(self, positions: Iterable[Position]) -> None:
        layout = self.layout
        for walk, moves in positions:
            rules, state = walk.rules, walk.state
            with walk:
                payoffs = _bounds_off_zero(walk) if moves else rules.payoffs(state)
                if moves and rules.weighted and rules.turn(state) == DICE:
                    layout = layout.with_weights(rules.weight(state, move) for move in moves)
                sights = [rules.sees(state, seat) for seat in range(rules.players)] if rules.hidden else []
            for sight in sights:
                layout = layout.with_sight(sight, self._observer)
            layout = layout.with_position(state, moves, payoffs, self._observer)
        self._adopt(layout)

    def holding(self, state: Any) -> Layout:
        """The layout, widened if need be to hold this state."""
        with LOCK:
            if state is not self._held:
                self._adopt(self.layout.with_state(state, self._observer))
                self._held = state
            return self.layout

    def _adopt(self, layout: Layout) -> None:
        if layout is self.layout or layout == self.layout:
            return
        self.shapes = Shapes.of(layout)
        self.layout, self.adapter = layout, Adapter(self.rules, layout)
        if layout.long:
            self.compiler.lengthen()

    def lengthened(self) -> bool:
        """Work out more in 128 bits from now on. False if all is so already."""
        self.vetted = None
        return any(map(self.compiler.lengthen, Lengthened))


def _bounds_off_zero(walk: Walk) -> tuple[Any, ...]:
    """Bounds that keep a position away from 0. Others may be past the layout's range, where they count as no bound."""
    if not walk.rules.bounded or walk.rules.turn(walk.state) < 0:
        return ()
    least, most = walk.rules.bounds(walk.state)
    return tuple(math.ceil(end) for end in (least, -most) if 0 < end < math.inf)


def varying_values(rules: Rules, varying: tuple[str, ...]) -> Buffer:
    values = Buffer(INT, len(varying))
    for index, name in enumerate(varying):
        values[index] = int(getattr(rules.game, name))
    return values


def study_of(rules: Rules, varying: tuple[str, ...], barred: frozenset[Path]) -> Study:
    """The last study of the same rules, or a new one. It keeps a copy of the game, whose attributes nobody rebinds."""
    if rules.from_data or not rules.reach_in_play.sealed:
        return Study(rules.frozen(), varying, barred)
    key = _key(rules, varying, barred)
    with LOCK:
        study = _recent.pop(key, None)
        # The copy shares its lists with the game that it was made from, and those may have been changed since.
        if study is None or not hold_the_same(study.rules.game, rules.game, varying):
            study = Study(rules.frozen(), varying, barred)
        _recent[key] = study
        while len(_recent) > _MOST_KEPT:
            _recent.popitem(last=False)
    return study


def _key(rules: Rules, varying: tuple[str, ...], barred: frozenset[Path]) -> tuple[Any, ...]:
    reach = reach_of(rules.game, varying) if varying else rules.reach
    return varying, barred, tuple(reach.parts)


def changed_numbers(rules: Rules) -> tuple[str, ...]:
    """The integer parameters that a script seems to be looping over. Empty where these very rules were studied.

    Only games whose states have one outline count together, so that a board never gets the room of a larger one.
    """
    if rules.from_data or os.environ.get("ZERMELO_INTERPRET"):
        return ()
    values = {name: value for name, value in parameters(rules.game).items() if type(value) is int and name != "players"}
    if not values or _key(rules, (), frozenset()) in _recent:
        return ()
    outline = _outline(bare(Walk(rules).state))
    with LOCK:
        seen = _settings.setdefault(type(rules.game), {}).setdefault(outline, {})
        for name, value in values.items():
            if len(seen.setdefault(name, set())) < _A_LOOP:
                seen[name].add(value)
    if all(len(seen[name]) < _A_LOOP for name in values):
        return ()
    return tuple(name for name, value in values.items() if len(seen[name]) > 1 and abs(value) < 1 << 62)


def _outline(state: Any) -> Any:
    if isinstance(state, tuple | list):
        return tuple(map(_outline, state))
    if dataclasses.is_dataclass(state):
        return tuple(_outline(getattr(state, field.name, None)) for field in dataclasses.fields(state))
    return len(state) if isinstance(state, str | dict | set | frozenset) else None


def place_of(rules: Rules, method: str) -> str:
    code = getattr(getattr(rules.game, method, None), "__code__", None)
    return f"{os.path.basename(code.co_filename)}, line {code.co_firstlineno}" if code else rules.name
