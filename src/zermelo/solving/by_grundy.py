"""The plan's steps for an impartial game, whose parts are solved apart."""

import functools
import itertools
import operator
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from zermelo.model.errors import listed
from zermelo.model.game import Impartial
from zermelo.model.impartial import OnePart, TakingTurns, parts_in
from zermelo.model.limits import CTRL_C, Limits, Stop, amended, attempted
from zermelo.model.outcomes import Outcome
from zermelo.model.results import Detail, EngineName, GameSolution
from zermelo.model.rules import Rules
from zermelo.model.theories import Theory, theories
from zermelo.model.walk import Walk
from zermelo.solving.by_search import proved
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.engine.program import Program
    from zermelo.graph.grundy import Valuer

MAX_LISTED = 100_000  # moves of a side that loses by all of them
MAX_LINE, _LINE_LOOKS = 1000, 20_000  # moves; and options that are looked at for them
MAX_WORKED = 40  # parts
_ENDLESS = "No limit is enough if `options` always gives more, as when a heap can go below 0."


class PartValues:
    """The theory of any impartial game. Its table serves every position."""

    def __init__(self, game: Impartial, origin: Any, limits: Limits) -> None:
        from zermelo.engine.picking import Engine

        self.limits = limits
        self.looks = 0  # at a part's value, whether or not it was known
        self._turns = TakingTurns(game)
        self._walk = Walk(Rules(OnePart(self._turns.impartial, origin)))
        self.engine = Engine(self._walk.rules)
        self._valuer: Valuer | None = None
        self._known: dict[Any, int] = {}

    @property
    def nodes(self) -> int:
        return self._valuer.nodes if self._valuer else 0

    def of_part(self, part: Any) -> int:
        self.looks += 1
        if self._valuer and (value := self._valuer.known(part)) is not None:
            return value
        walk = self._walk.placed(part)
        if walk.state not in self._known:
            self._known[walk.state] = self.engine.run(walk, functools.partial(self._worked_out, walk))
        return self._known[walk.state]

    def _worked_out(self, walk: Walk, program: "Program") -> int:
        from zermelo.graph.grundy import Valuer

        valuer, self._valuer = self._valuer, None  # one that has been stopped midway is not kept
        if valuer is None or valuer.program is not program:
            valuer = Valuer(program, self.limits.memory)
        value = valuer.value(walk, self.limits)
        self._valuer = valuer
        return value

    def of_sum(self, parts: Any) -> int:
        return functools.reduce(operator.xor, map(self.of_part, parts), 0)

    def grundy(self, state: Any) -> int:
        return self.of_sum(state.parts)

    def moves(self, state: Any, winning: bool) -> Iterator[Any]:
        moves, total = self._turns.moves(state), self.grundy(state)
        return (move for move in moves if not winning or self.of_part(move.part) ^ self.of_sum(move.into) == total)

    def working(self, state: Any) -> Iterator[str]:
        name, options = self._turns.name_of, self._turns.impartial.options
        parts = list(state.parts)
        for part in parts:  # grows as it is read
            for piece in self._pieces_after(part):
                if piece in parts:
                    continue
                parts.append(piece)
                if len(parts) > MAX_WORKED:
                    yield f"Steps are shown for games of up to {MAX_WORKED} different parts."
                    return

        yield "A part's value is the least that none of its options has. A sum's is the XOR of its parts' values."
        while parts:
            ready = [part for part in parts if not any(piece in parts for piece in self._pieces_after(part))]
            for part in ready:
                after = listed(map(self._with_its_value, options(part)), MAX_WORKED)
                yield f"{name(part)} has the value {self.of_part(part)}. Its options: {after or 'none'}."
            parts = [part for part in parts if part not in ready]

        if len(state.parts) > 1:
            terms = " xor ".join(str(self.of_part(part)) for part in state.parts)
            position = " + ".join(map(name, state.parts))
            yield f"The position is {position}, so its value is {terms} = {self.grundy(state)}."
        yield "A winning move leaves a value of 0."

    def _pieces_after(self, part: Any) -> Iterator[Any]:
        for option in self._turns.impartial.options(part):
            yield from parts_in(option)

    def _with_its_value(self, option: Any) -> str:
        parts = parts_in(option)
        return f"{'+'.join(map(self._turns.name_of, parts)) or '-'} ({self.of_sum(parts)})"


def _theory(task: RulesTask) -> Theory:
    workspace, rules = task.workspace, task.workspace.rules
    if not rules.impartial:
        return theories[type(rules.game)]
    if workspace.parts is None:
        with task.walk:
            origin = (rules.written(task.walk.state).parts or parts_in(rules.game.impartial.start()) or [0])[-1]
        workspace.parts = PartValues(rules.game.impartial, origin, task.limits)
    workspace.parts.limits = task.share()
    return workspace.parts


def solve(task: RulesTask) -> Outcome[GameSolution]:
    """Misere play and a whole solve are left to other methods, once it is known that the options do not loop."""
    rules, walk, proof = task.workspace.rules, task.walk, task.proof
    theory, state = _theory(task), rules.written(walk.state)
    with walk:
        value = attempted(theory.grundy, state)
    if isinstance(value, Stop):
        return Outcome(stop=value if value is CTRL_C else value.with_note(_ENDLESS))
    if rules.impartial and rules.game.impartial.misere:
        return Outcome()
    proof.grundy = value
    if task.whole:
        return Outcome()

    with walk:
        proof.least = proof.most = Fraction(1 if bool(value) == (rules.turn(walk.state) == 0) else -1)
        if task.detail is not Detail.VALUE:
            proof.best_moves = list(itertools.islice(theory.moves(state, bool(value)), MAX_LISTED + 1))
        steps = tuple(theory.working(state)) if task.steps else ()
    notes: list[str] = []
    if len(proof.best_moves) > MAX_LISTED:
        del proof.best_moves[MAX_LISTED:]
        notes.append(f"Only the first {MAX_LISTED:,} best moves are listed.")
    if task.detail is Detail.LINE and (line := _line(theory, walk)) is not None:
        proof.line = line

    engine: EngineName = "interpreted"
    proof.nodes = 1
    if isinstance(theory, PartValues):
        proof.nodes, engine = theory.nodes, theory.engine.name
        notes += theory.engine.notes
    outcome = proved(task, tuple(notes), engine)
    return outcome._replace(solution=amended(outcome.solution, steps=steps))


def _line(theory: Theory, start: Walk) -> list[str] | None:
    """None if it is too long."""
    before = theory.looks if isinstance(theory, PartValues) else 0
    with start.copy() as walk:
        for _ in range(MAX_LINE + 1):
            state = walk.rules.written(walk.state)
            move = next(theory.moves(state, bool(theory.grundy(state))), None)
            if move is None:
                return walk.labels()[len(start.steps) :]
            if isinstance(theory, PartValues) and theory.looks - before > _LINE_LOOKS:
                break
            walk.push(move)
    return None
