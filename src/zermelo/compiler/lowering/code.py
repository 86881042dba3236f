"""One pass of the translation of a kernel: its functions so far, and where in the source it has got to."""

import enum
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.constant_tables import Tables
from zermelo.compiler.inference import Inference
from zermelo.compiler.ir.bodies import Function
from zermelo.compiler.ir.operands import I64, PTR, Operand, Parameter, Slot
from zermelo.compiler.joins import Cell
from zermelo.compiler.lowering.failures import Context, Fallible
from zermelo.compiler.shapes import WORD, Unsupported

MAX_LINES = 400_000

# Every function is passed the arena, the parameters that are read at run time, and the arena's two offsets.
ARENA, VARYING, _TOP = Parameter(PTR, "arena"), Parameter(PTR, "varying"), Parameter(PTR, "top")
_DEPTH = Parameter(I64, "depth")
GIVEN, RESULT = Parameter(PTR, "given"), Parameter(PTR, "result")


def _alone(*parameters: Parameter) -> tuple[Parameter, ...]:
    return tuple(Parameter(one.type, one.name, alone=True) for one in parameters)


class Lengthened(enum.IntEnum):
    """What is worked out in 128 bits even when its operands have 64. Each is slower than the one before."""

    NOTHING, PRODUCTS, EVERYTHING = range(3)


@dataclass
class Target:
    """What all the kernels of one compiler share."""

    alphabet: Alphabet
    tables: Tables
    owner: Any
    varying: tuple[str, ...]  # these attributes of `owner` are read at run time
    long: Lengthened = Lengthened.NOTHING


class Code(Fallible):
    def __init__(self, target: Target, inference: Inference, parameters: list[Parameter]) -> None:
        super().__init__(Function((*_alone(ARENA, VARYING), *parameters)), inference)
        self.target = target
        self.alphabet, self.tables = target.alphabet, target.tables
        self.owner, self.varying = target.owner, target.varying
        self.functions: dict[Hashable, Function] = {}
        self.closures: dict[type, Any] = {}  # how to call each class of function that is kept as data
        self.inlined_lines: Counter[int] = Counter()  # for each large function
        self.refused: dict[Hashable, Unsupported] = {}  # the functions that have no compiled form
        self.obstacles: dict[tuple[str, str], None] = {}  # each with its place
        self.unknowns = 0  # how many expressions have had no value, because of an obstacle
        self.attempting = 0
        self.site: Hashable = ()  # the source line's place within the tree of inlined calls
        self.copies = 1  # how many times unrolling repeats the current code
        self.spent: frozenset[object] = frozenset()  # the iterators that this path has used
        self.building: tuple[Operand, ...] = ()  # the objects whose constructors are running
        self._visits: Counter[int] = Counter()
        self._top = Slot(2 * WORD)

    @property
    def written(self) -> int:
        """The count of instructions in the current function so far."""
        return len(self.function.body)

    @property
    def top(self) -> Operand:
        """It points to the offset of the arena's first free byte, and after that is the offset of the room's end."""
        return _TOP if self.is_called else self._top

    @property
    def depth(self) -> Operand:
        """The count of calls that have not returned."""
        return _DEPTH if self.is_called else 0

    def define(self, name: Hashable, emit: Callable[[], object], coroutine: bool = False) -> None:
        """Write a function that reads `GIVEN` and fills `RESULT`. It returns 0, or a failure's status."""
        blocks = (GIVEN, RESULT) if coroutine else _alone(GIVEN, RESULT)
        outer = self.function, self.live, self.loops, self.copies, self.site, self.place
        self.function = self.functions[name] = Function((ARENA, VARYING, _TOP, _DEPTH, *blocks), coroutine)
        self.live, self.loops, self.copies = True, 0, 1
        try:
            with self.inside(Context()):
                if refusal := self.attempt(emit):
                    self.refused[name] = refusal
            self.write_exits()
        finally:
            self.function, self.live, self.loops, self.copies, self.site, self.place = outer

    def attempt(self, emit: Callable[[], object]) -> Unsupported | None:
        """Emit one path. If it has no compiled form it becomes a fault, and the reason is returned."""
        self._require_room()
        before = self.written, self.loops, self.copies, self.building
        self.attempting += 1
        try:
            self.run(emit)
        except Unsupported as refusal:
            refusal.place = self.place = refusal.place or self.place
            written, self.loops, self.copies, self.building = before
            del self.function.body[written:]
            self.live = True
            self.run(self.fail, refusal.what)
            return refusal
        finally:
            self.attempting -= 1
        return None

    @property
    def is_hopeless(self) -> bool:
        """Code with an obstacle is all inlined, so no later pass would be smaller."""
        return self.written > MAX_LINES and bool(self.obstacles) and bool(self.inference.listed("obstructed"))

    def _require_room(self) -> None:
        if self.written > MAX_LINES:
            raise Unsupported("rules too large to compile")

    def cell(self, site: Hashable, stored: bool = True) -> Cell:
        return self.inference.cell(site, stored)

    def visit(self, site: Hashable) -> int:
        """A short name for this visit to a site. Each visit has its own, and so its own cells."""
        self._require_room()
        number = self.inference.number("sites", site)
        self._visits[number] += 1
        return self.inference.number("visits", (number, self._visits[number]))
