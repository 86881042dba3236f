"""The two ways to run a kernel over a game's rules: interpreted, and compiled."""

import contextlib
import copy
import dataclasses
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from zermelo.compiler.kernel import Fault, Ready
from zermelo.compiler.memory import Buffer, Sparse
from zermelo.compiler.shapes import INT, NEVER, Shape, Struct, Unsupported, Whole
from zermelo.engine.kernel_rules import KernelRules
from zermelo.engine.reshaping import with_headroom
from zermelo.engine.study import Study, varying_values
from zermelo.model.errors import RulesError
from zermelo.model.limits import Exhausted
from zermelo.model.results import EngineName
from zermelo.model.rules import DICE, Rules, located
from zermelo.model.tracing import PlacedError
from zermelo.model.walk import Walk
from zermelo.model.watchdog import Abandoned, Stuck


class Program:
    """The interpreted way to run kernels. Their arrays hold Python objects, and scores are exact numbers."""

    engine: EngineName = "interpreted"
    spot = Struct.of(state=INT)
    move: Shape = INT
    sight = Struct.of(sight=INT)
    value = INT
    scale = 1

    def __init__(self, rules: Rules) -> None:
        self.rules: KernelRules = rules
        self._reference = rules

    @property
    def glimpse(self) -> Struct:
        """A spot that is only looked up, and so needs no more of a state than its key."""
        shape = self.spot.places["state"][1]
        if not isinstance(shape, Whole) or shape.key == NEVER or self.rules.keyed or self.rules.tallied:
            return self.spot
        return Struct.of(state=Whole(NEVER, shape.key))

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

    def for_play(self) -> "Program":
        """The same program for kernels that keep few states. Good play leads to larger numbers than were rehearsed."""
        return self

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
            raise Stumble(where(), str(fault), fault.overflowed) from None
        except (Exception, Stuck, Abandoned) as error:
            if isinstance(error, PlacedError) and error.place:
                _explain_in_place(error, where, self._reference.name)
            walk = where()
            for _ in neighbourhood(walk):
                pass
            with walk:
                raise error


@dataclasses.dataclass
class Allowance:
    """How much longer code may run that reads the parameters at run time, which is slower, when nobody asked for it."""

    seconds: float


class Compiled(Program):
    engine = "compiled"

    def __init__(self, study: Study, values: Buffer, allowance: Allowance | None = None) -> None:
        self._reference = study.rules
        self._allowance = allowance or Allowance(math.inf)
        self._study, self._values = study, values
        self.layout, self.compiler = study.layout, study.compiler
        self.rules, self.scale = study.adapter, study.layout.scale
        self.spot, self.move, self.sight, self.value = study.shapes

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
        status = self.compiler.run(kernel, self.rules, *arguments, varying=self._values.address, vet=self._vet)
        self._allowance.seconds -= self.compiler.seconds - before
        return status

    def run_once(self, kernel: Callable[..., Any], *arguments: Any) -> int:
        return self.compiler.run(kernel, self.rules, *arguments, varying=self._values.address, quick=True)

    def for_play(self) -> "Compiled":
        twin = copy.copy(self)
        twin.spot = Struct.of(state=with_headroom(self.spot.places["state"][1]))
        return twin

    def ready(self, argument: Any) -> Any:
        return Ready(argument)

    def _vet(self) -> None:
        from zermelo.engine.audit import vet

        study = self._study
        if study.vetted is not self.layout and study.layout is self.layout:
            as_rehearsed = Compiled(study, varying_values(study.rules, self.compiler.varying))
            vet(as_rehearsed, study.rehearsed, hinted=not study.turns)
            study.vetted = self.layout


class Stumble(Exception):
    """Compiled code faulted at this position."""

    def __init__(self, walk: Walk, fault: str, overflowed: bool = False) -> None:
        self.walk, self.fault, self.overflowed = walk, fault, overflowed


def neighbourhood(walk: Walk) -> Iterator[tuple[Walk, list[Any]]]:
    """Ask the interpreter everything about a position and its children, so that a fault of the rules shows."""
    with walk:
        moves = walk.rules.possible(walk.state)
    yield walk, _examined(walk)
    for move in moves:
        with walk:
            walk.push(move)
        yield walk, _examined(walk)
        walk.pop()


def _examined(walk: Walk) -> list[Any]:
    """A position's moves. The other answers are asked for only to see whether they raise."""
    rules, state = walk.rules, walk.state
    with walk:
        moves = rules.moves(state)
        if not moves:
            rules.payoffs(state)
        elif rules.turn(state) == DICE:
            rules.weights(state, moves)
        elif rules.turn(state) >= 0:
            _ask_the_hints(rules, state, moves)
    return moves


def _ask_the_hints(rules: Rules, state: Any, moves: list[Any]) -> None:
    if rules.bounded:
        rules.bounds(state)
    if rules.keyed:
        rules.key(state)
    if rules.narrowed:
        rules.candidates(state)
    if rules.ordered:
        for move in moves:
            rules.priority(state, move)


def _explain_in_place(error: PlacedError, where: Callable[[], Walk], name: str) -> None:
    """An error that has its line needs no second look, and a change in place may have spoilt the way to it."""
    try:
        walk = where()
    except RulesError:
        raise RulesError(f"{located(error, name)}.") from error
    with walk:
        raise error
