"""Runs a kernel over a game's rules: compiled where that works, interpreted where it does not."""

import contextlib
import dataclasses
import functools
import math
import os
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeVar

from zermelo.compiler.kernel import Compiler, Fault, Ready
from zermelo.compiler.memory import Buffer, Sparse
from zermelo.compiler.shapes import INT, NEVER, Scalar, Shape, Struct, Unsupported, Whole
from zermelo.engine.adapter import Adapter
from zermelo.engine.kernel_rules import KernelRules
from zermelo.engine.layout import Layout
from zermelo.engine.observing import Observer
from zermelo.engine.rehearsal import Rehearsal, look_further, loops_nearby
from zermelo.model.contents import bare
from zermelo.model.game import parameters
from zermelo.model.identity import hold_the_same, reach_of
from zermelo.model.limits import Exhausted
from zermelo.model.results import EngineName
from zermelo.model.rules import BOTH, DICE, Rules, Walk

Answer = TypeVar("Answer")
MAX_REGROWTHS = 12
_DATA = "a tree or table from a file, which has no rules to compile"
_recent: OrderedDict[Any, "_Study"] = OrderedDict()
_lock = threading.RLock()
_TRIAL = 1.0  # seconds
_settings: weakref.WeakKeyDictionary[type, dict[Any, dict[str, Any]]] = weakref.WeakKeyDictionary()


class Program:
    """The interpreted way to run kernels. Their arrays hold Python objects, and scores are exact numbers."""

    engine: EngineName = "interpreted"
    spot = Struct.of(state=INT)
    move: Shape = INT
    value = INT
    scale = 1

    def __init__(self, rules: Rules) -> None:
        self.rules: KernelRules = rules
        self._reference = rules

    @property
    def glimpse(self) -> Struct:
        """A spot that is only looked up, and so needs no more of a state than its key."""
        shape = self.spot.places["state"][1]
        has_key = isinstance(shape, Whole) and shape.key != NEVER and not self.rules.keyed
        return Struct.of(state=Whole(NEVER, shape.key)) if isinstance(shape, Whole) and has_key else self.spot

    def array(self, shape: Shape, length: int, shared: bool = False) -> Any:
        return Sparse(shape, length)

    def bytes_each(self, shape: Struct) -> int:
        # Measured on small tuples and on small objects, with the dict entry that holds them.
        return 4000 if self._reference.changeable else 700

    def run(self, kernel: Callable[..., Any], *arguments: Any) -> int:
        return int(kernel(self.rules, *arguments) or 0)

    def run_once(self, kernel: Callable[..., Any], *arguments: Any) -> int:
        """As `run`, for a kernel that does too little work to be worth optimising."""
        return self.run(kernel, *arguments)

    def ready(self, argument: Any) -> Any:
        """The same argument, made quicker to pass many times."""
        return argument

    def admit(self, walk: Walk) -> None:
        """Make sure that the walk's state can be written to an array of spots."""

    def number(self, value: Any) -> Fraction | None:
        """A kernel's score as a number, or None for infinity."""
        return Fraction(value, self.scale) if abs(value) < self.rules.infinity else None

    @contextlib.contextmanager
    def watching(self, where: Callable[[], Walk]) -> Iterator[None]:
        """Explain a failure inside a kernel. `where` gives the position that the kernel was working on."""
        try:
            yield
        except (Exhausted, Unsupported):
            raise
        except Fault as fault:
            raise Stumble(where(), str(fault)) from None
        except Exception as error:
            walk = where()
            for _ in _neighbourhood(walk):
                pass
            with walk:
                raise error


class Compiled(Program):
    engine = "compiled"

    def __init__(self, study: "_Study", values: Buffer, allowance: "_Allowance | None" = None) -> None:
        self._allowance = allowance or _Allowance(math.inf)
        self.layout, self.compiler, self.values, self._study = study.layout, study.compiler, values, study
        self.rules, self.scale = study.adapter, study.layout.scale
        self.spot, self.move, self.value = study.shapes

    def array(self, shape: Shape, length: int, shared: bool = False) -> Any:
        return Buffer(shape, length, self.compiler.alphabet, shared)

    def bytes_each(self, shape: Struct) -> int:
        return shape.size

    def admit(self, walk: Walk) -> None:
        if self._study.holding(walk.state) is not self.layout:
            raise Stumble(walk.copy(), "a state of a new shape")

    def run(self, kernel: Callable[..., Any], *arguments: Any) -> int:
        if self._allowance.seconds < 0:
            raise Unsupported("a solve that is long enough to deserve code of its own")
        before = self.compiler.seconds
        status = self.compiler.run(kernel, self.rules, *arguments, varying=self.values.address, vet=self._vet)
        self._allowance.seconds -= self.compiler.seconds - before
        return status

    def run_once(self, kernel: Callable[..., Any], *arguments: Any) -> int:
        return self.compiler.run(kernel, self.rules, *arguments, varying=self.values.address, quick=True)

    def ready(self, argument: Any) -> Any:
        return Ready(argument)

    def _vet(self) -> None:
        from zermelo.engine.audit import vet

        study = self._study
        if study.vetted is not self.layout and study.layout is self.layout:
            vet(
                Compiled(study, _varying_values(study.rules, self.compiler.varying)),
                study.rehearsed,
                hinted=not study.turns,
            )
            study.vetted = self.layout


@dataclasses.dataclass
class _Allowance:
    """How much longer code may run that reads the parameters at run time, which is slower, when nobody asked for it."""

    seconds: float


class Stumble(Exception):
    """Compiled code faulted at this position."""

    def __init__(self, walk: Walk, fault: str) -> None:
        self.walk, self.fault = walk, fault


class _Study:
    """What is known about one set of rules. It is kept between solves, so that a second solve starts warm."""

    def __init__(self, rules: Rules, varying: tuple[str, ...]) -> None:
        self.rules, self.compiler = rules, Compiler(rules.game, varying)
        self._observer = Observer(rules, self.compiler.alphabet)
        self.layout, self.refusal, self._held = Layout(), "", object()
        self.vetted: Layout | None = None
        rehearsal = Rehearsal(rules)
        self.rehearsed = [walk for walk, _ in rehearsal.positions]
        self.turns, self._repeats = rehearsal.turns & {DICE, BOTH}, rehearsal.repeats
        try:
            if rules.from_data:
                self.refusal = _DATA
                return
            if rules.reach_in_play.random:  # the compiler works out constant calls at once, which would fix one roll
                raise Unsupported("a source of random numbers that the rules can reach")
            if rules.simultaneous and rules.players != 2:
                raise Unsupported("simultaneous choices among other than two players")
            self.learn(iter(rehearsal.positions))
        except Unsupported as refusal:
            self.refusal = f"{refusal} ({_place(rules, 'start')})"

    @functools.cached_property
    def loops(self) -> bool:
        """Whether a position has been seen to repeat. False is no proof that none can."""
        return self._repeats or loops_nearby(Walk(self.rules))

    def learn(self, positions: Iterator[tuple[Walk, list[Any]]]) -> None:
        layout = self.layout
        for walk, moves in positions:
            with walk:
                payoffs = _bounds_off_zero(walk) if moves else walk.rules.payoffs(walk.state)
                if moves and walk.rules.weighted and walk.rules.turn(walk.state) == DICE:
                    layout = layout.with_weights(walk.rules.weight(walk.state, move) for move in moves)
            layout = layout.with_position(walk.state, moves, payoffs, self._observer)
        self._adopt(layout)

    def holding(self, state: Any) -> Layout:
        """The layout, widened if need be to hold this state."""
        with _lock:
            if state is not self._held:
                self._adopt(self.layout.with_state(state, self._observer))
                self._held = state
            return self.layout

    def _adopt(self, layout: Layout) -> None:
        if layout is self.layout or layout == self.layout:
            return
        self.shapes = Struct.of(state=layout.stored_state()), layout.stored_move(), Scalar("int", layout.value_size)
        self.layout, self.adapter = layout, Adapter(self.rules, layout.scale, layout.fractional, layout.infinity)
        if layout.long:
            self.compiler.lengthen()

    def lengthened(self) -> bool:
        """Compile for integers of 128 bits from now on. False if that is so already."""
        self.vetted = None
        return self.compiler.lengthen()


def _bounds_off_zero(walk: Walk) -> tuple[Any, ...]:
    """Bounds that keep a position away from 0. Others may be past the layout's range, where they count as no bound."""
    if not walk.rules.bounded or walk.rules.turn(walk.state) < 0:
        return ()
    least, most = walk.rules.bounds(walk.state)
    return tuple(math.ceil(end) for end in (least, -most) if 0 < end < math.inf)


def _varying_values(rules: Rules, varying: tuple[str, ...]) -> Buffer:
    values = Buffer(INT, len(varying))
    for index, name in enumerate(varying):
        values[index] = int(getattr(rules.game, name))
    return values


def _study_of(rules: Rules, varying: tuple[str, ...]) -> _Study:
    """The last study of the same rules, or a new one. It keeps a copy of the game, whose attributes nobody rebinds."""
    if rules.from_data or not rules.reach_in_play.sealed:
        return _Study(rules.frozen(), varying)
    key = varying, tuple((reach_of(rules.game, varying) if varying else rules.reach).parts)
    with _lock:
        study = _recent.pop(key, None)
        # The copy shares its lists with the game that it was made from, and those may have been changed since.
        if study is None or not hold_the_same(study.rules.game, rules.game, varying):
            study = _Study(rules.frozen(), varying)
        _recent[key] = study
        while len(_recent) > 32:
            _recent.popitem(last=False)
    return study


def _changed_numbers(rules: Rules) -> tuple[str, ...]:
    """The integer parameters that have had several values, as they do when a script loops over them.

    Only games whose states have one outline count together, so that a board never gets the room of a larger one.
    """
    if rules.from_data or os.environ.get("ZERMELO_INTERPRET"):
        return ()
    values = {name: value for name, value in parameters(rules.game).items() if type(value) is int and name != "players"}
    outline = _outline(bare(Walk(rules).state))
    with _lock:
        seen = _settings.setdefault(type(rules.game), {}).setdefault(outline, {})
        seen.update({name: value if seen.get(name, value) == value else None for name, value in values.items()})
    return tuple(name for name, value in values.items() if seen[name] is None and abs(value) < 1 << 62)


def _outline(state: Any) -> Any:
    if isinstance(state, tuple | list):
        return tuple(map(_outline, state))
    if dataclasses.is_dataclass(state):
        return tuple(_outline(getattr(state, field.name, None)) for field in dataclasses.fields(state))
    return len(state) if isinstance(state, str | dict | set | frozenset) else None


def _place(rules: Rules, method: str) -> str:
    code = getattr(getattr(rules.game, method), "__code__", None)
    return f"{os.path.basename(code.co_filename)}, line {code.co_firstlineno}" if code else rules.name


def _neighbourhood(walk: Walk) -> Iterator[tuple[Walk, list[Any]]]:
    """Ask the interpreter everything about a position and its children, so that a fault of the rules shows."""
    rules = walk.rules
    with walk:
        moves = rules.possible(walk.state)
    for move in (NEVER, *moves):
        if move is not NEVER:
            with walk:
                walk.push(move)
        with walk:
            state, onward = walk.state, rules.moves(walk.state)
            if not onward:
                rules.payoffs(state)
            elif rules.turn(state) == DICE:
                rules.weights(state, onward)
            elif rules.turn(state) >= 0:
                for hint in ("bounds", "key", "candidates"):
                    _ = rules.scored and rules.has(hint) and getattr(rules, hint)(state)
                _ = rules.ordered and [rules.priority(state, one) for one in onward]
        yield walk, onward
        if move is not NEVER:
            walk.pop()


class Engine:
    """Picks and, when compiled code faults, repicks the program for one game."""

    def __init__(self, rules: Rules, varying: tuple[str, ...] = ()) -> None:
        self.rules = rules
        values = parameters(rules.game)
        # An attribute that `__init__` derives from a parameter would be frozen into the code with its first value.
        derived = "__init__" in {name for base in type(rules.game).__mro__[:-2] for name in vars(base)}
        numbers = [
            name
            for name in varying
            if name != "players" and type(values[name]) in (int, bool) and abs(values[name]) < 1 << 62
        ]
        guessed = () if varying else _changed_numbers(rules)
        self._prepare(() if derived else tuple(numbers) or guessed, _TRIAL if guessed and not derived else math.inf)

    def _prepare(self, varying: tuple[str, ...], seconds: float = math.inf) -> None:
        self._allowance = _Allowance(seconds)
        self._study = _study_of(self.rules, varying)
        self.turns = self._study.turns
        self.refusal = "the setting ZERMELO_INTERPRET" if os.environ.get("ZERMELO_INTERPRET") else self._study.refusal
        self._varying, self._program = varying, Program(self.rules)
        self._values = _varying_values(self.rules, varying)

    @property
    def name(self) -> EngineName:
        return "interpreted" if self.refusal else "compiled"

    @property
    def loops(self) -> bool:
        return self._study.loops

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"Interpreted, so slower, because of {self.refusal}.",) if self.refusal not in ("", _DATA) else ()

    def _current(self, walk: Walk) -> Program:
        study = self._study
        with _lock:
            if not self.refusal:
                study.holding(walk.state)
            layout = None if self.refusal else study.layout
            if getattr(self._program, "layout", None) is not layout:
                self._program = Program(self.rules) if self.refusal else Compiled(study, self._values, self._allowance)
            return self._program

    def run(self, walk: Walk, work: Callable[[Program], Answer]) -> Answer:
        """Do `work`, from the start again whenever the layout has to grow or the interpreter has to take over."""
        for regrowths in range(MAX_REGROWTHS + 3):
            program = None
            try:
                program = self._current(walk)
                return work(program)
            except Unsupported as refusal:
                self._give_up(f"{refusal.what} ({refusal.place or _place(self.rules, 'play')})")
            except Stumble as stumble:
                if regrowths >= MAX_REGROWTHS or not self._learnt_from(stumble, program):
                    self._give_up(stumble.fault)
        return work(Program(self.rules))

    def _learnt_from(self, stumble: Stumble, program: Program | None) -> bool:
        """Whether the rules are worth compiling again. A fault of their own is raised here, with its line."""
        study = self._study
        try:
            with _lock:
                study.learn(_neighbourhood(stumble.walk))
                if study.layout is not getattr(program, "layout", None):
                    study.learn(look_further(stumble.walk))  # to build again costs far more than to look
                    return True
        except Unsupported:
            return False
        return stumble.fault.startswith("an integer past 64 bits") and not self._varying and study.lengthened()

    def _give_up(self, reason: str) -> None:
        """Code for any value of the parameters gives way to code for these values, and that to the interpreter."""
        if self._varying:
            self._prepare(())
        else:
            self.refusal = reason
