"""Writes a kernel and its functions as LLVM text. An operand is a register such as `%r7`, or a literal."""

import contextlib
import itertools
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn, cast

from zermelo.compiler.backend import coroutines
from zermelo.compiler.constant_tables import Tables
from zermelo.compiler.inference import Inference
from zermelo.compiler.lowering import arena
from zermelo.compiler.shapes import Alphabet, Cell, Unsupported

MAX_INLINE = 4096  # bytes; the optimiser can look into a smaller constant, and a larger one never passes through LLVM
MAX_LINES = 400_000
CLASSES = 256  # a failure's status is minus this times the fault's number, less its exception class's number if any
SHARED = "ptr %arena, ptr %varying, ptr %top"  # what every function is passed

Failure = str | type[Exception]  # the rules can catch a class; any other fault is for the interpreter to look into


class Dead(Exception):
    """Control never gets past this point, so there is nothing more to translate on this path."""


@dataclass
class Label:
    name: str
    used: bool = False


@dataclass(frozen=True)
class Handler:
    """Where an exception of these classes goes. With no label it becomes a fault, which nothing catches."""

    classes: tuple[type, ...]
    label: Label | None


@dataclass(frozen=True)
class Context:
    """What surrounds the code that is being written. A loop's body has its own again inside an inlined generator."""

    handlers: tuple[Handler, ...] = ()
    inlining: tuple[Any, ...] = ()

    def uncaught(self, cls: type = Exception) -> "Context":
        return Context((*self.handlers, Handler((cls,), None)), self.inlining)


@dataclass
class Target:
    """What all the kernels of one compiler share."""

    alphabet: Alphabet
    tables: Tables
    owner: Any
    varying: tuple[str, ...]  # these attributes of `owner` are read at run time
    long: bool = False  # whether products and shifts are taken to 128 bits


@dataclass
class _Function:
    depth: str = "0"  # the count of calls that have not returned
    entry: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    exits: dict[int, None] = field(default_factory=dict)
    coroutine: bool = False

    def ending(self, status: str) -> str:
        """A coroutine leaves its status where `%result` points, and is never resumed."""
        return f"store i64 {status}, ptr %result\nbr label %ended" if self.coroutine else f"ret i64 {status}"

    def text(self, header: str) -> list[str]:
        exits = (f"fault{status}:\n{self.ending(f'-{status}')}" for status in self.exits)
        if not self.coroutine:
            return [f"define {header} #0 {{", *self.entry, *self.lines, *exits, "}"]
        return [
            f"define {header} presplitcoroutine #0 {{",
            *self.entry,
            coroutines.BEGIN,
            *self.lines,
            *exits,
            coroutines.END,
            "}",
        ]


class Code:
    def __init__(self, target: Target, inference: Inference) -> None:
        self.target, self.inference = target, inference
        self.alphabet, self.tables = target.alphabet, target.tables
        self.owner, self.varying = target.owner, target.varying
        self.data: dict[bytes, str] = {}  # the constants that LLVM never sees, each with the name that it is linked by
        self.globals: dict[str, None] = {}
        self.functions: dict[Hashable, str] = {}
        self.closures: dict[type, Any] = {}  # how to call each class of function that is kept as data
        self.inlined_lines: Counter[int] = Counter()  # for each large function
        self.refused: dict[Hashable, Unsupported] = {}  # the functions that have no compiled form
        self.faults: dict[str, int] = {}
        self.obstacles: dict[tuple[str, str], None] = {}  # each with its place
        self.unknowns = 0  # how many expressions have had no value, because of an obstacle
        self.attempting = 0
        self.live = True
        self.place = ""  # the source line being translated, for messages
        self.site: Hashable = ()  # the same place within the tree of inlined calls
        self.context = Context()
        self.loops = 0
        self.copies = 1  # how many times unrolling repeats the current code
        self.spent: frozenset[object] = frozenset()  # the iterators that this path has used
        self.building: tuple[str, ...] = ()  # the objects whose constructors are running
        self._constants: dict[bytes, str] = {}
        self._visits: Counter[int] = Counter()
        self._finished: list[str] = []
        self._function = _Function(entry=["%top = alloca [2 x i64], align 8"])
        self._names = itertools.count()
        self.put(self.at("%top", 8), str(arena.END))
        self.put("%top", str(arena.START))
        if inference.listed("uses"):
            self._empty_the_memo()

    @property
    def written(self) -> int:
        """The count of lines in the current function so far."""
        return len(self._function.lines)

    @property
    def depth(self) -> str:
        return self._function.depth

    @contextlib.contextmanager
    def inside(self, context: Context) -> Iterator[None]:
        outer, self.context = self.context, context
        try:
            yield
        finally:
            self.context = outer

    def define(self, name: str, emit: Callable[[], object], coroutine: bool = False) -> None:
        """Write a function that reads `%given` and fills `%result`. It returns 0, or a failure's status."""
        outer = self._function, self.live, self.loops, self.copies, self.site, self.place
        self._function, self.live, self.loops, self.copies = _Function("%depth", coroutine=coroutine), True, 0, 1
        try:
            with self.inside(Context()):
                refusal = self.attempt(emit)
            header = f"internal i64 {name}({SHARED}, i64 %depth, ptr noalias %given, ptr noalias %result)"
            if coroutine:
                header = f"internal ptr {name}({SHARED}, i64 %depth, ptr %given, ptr %result)"
                self.globals[coroutines.DECLARATIONS] = None
            self._finished += self._function.text(header)
        finally:
            self._function, self.live, self.loops, self.copies, self.site, self.place = outer
        if refusal:
            raise refusal

    def attempt(self, emit: Callable[[], object]) -> Unsupported | None:
        """Emit one path. If it has no compiled form it becomes a fault, and the reason is returned."""
        before = len(self._function.lines), self.loops, self.copies, self.building
        self.attempting += 1
        try:
            self.run(emit)
        except Unsupported as refusal:
            refusal.place = self.place = refusal.place or self.place
            written, self.loops, self.copies, self.building = before
            del self._function.lines[written:]
            self.live = True
            self.run(self.fail, refusal.what)
            return refusal
        finally:
            self.attempting -= 1
        return None

    def do(self, instruction: str) -> None:
        if not self.live:
            raise Dead
        if len(self._function.lines) > MAX_LINES:
            raise Unsupported("rules too large to compile")
        self._function.lines.append(instruction)

    def op(self, instruction: str) -> str:
        register = f"%r{next(self._names)}"
        self.do(f"{register} = {instruction}")
        return register

    def local(self, kind: str) -> str:
        register = f"%v{next(self._names)}"
        self._function.entry.append(f"{register} = alloca {kind}, align 8")
        return register

    def counter(self, start: str = "0", kind: str = "i64") -> str:
        slot = self.local(kind)
        self.put(slot, start, kind)
        return slot

    def get(self, pointer: str, kind: str = "i64") -> str:
        return self.op(f"load {kind}, ptr {pointer}, align 1")

    def put(self, pointer: str, operand: str, kind: str = "i64") -> None:
        self.do(f"store {kind} {operand}, ptr {pointer}, align 1")

    def at(self, pointer: str, index: str | int, step: int = 1) -> str:
        if str(index) == "0":
            return pointer
        return self.op(f"getelementptr [{step} x i8], ptr {pointer}, i64 {index}")

    def add(self, left: str, right: str | int) -> str:
        if literal(left) is not None and literal(str(right)) is not None:
            return str(int(left) + int(right))
        return self.op(f"add i64 {left}, {right}")

    def test(self, relation: str, left: str, right: str | int) -> str:
        first, second = literal(left), literal(str(right))
        if first is not None and second is not None and min(first, second) >= 0 and max(first, second) < 1 << 63:
            return str(getattr(operator, relation[-2:])(first, second)).lower()
        return self.op(f"icmp {relation} i64 {left}, {right}")

    def pick(self, condition: str, yes: str | int, no: str | int, kind: str = "i64") -> str:
        if condition in ("true", "false"):
            return str(yes if condition == "true" else no)
        return self.op(f"select i1 {condition}, {kind} {yes}, {kind} {no}")

    def both(self, left: str, right: str) -> str:
        if "false" in (left, right):
            return "false"
        return right if left == "true" else left if right == "true" else self.op(f"and i1 {left}, {right}")

    def either(self, left: str, right: str) -> str:
        if "true" in (left, right):
            return "true"
        return right if left == "false" else left if right == "false" else self.op(f"or i1 {left}, {right}")

    def negate(self, condition: str) -> str:
        return {"true": "false", "false": "true"}.get(condition) or self.op(f"xor i1 {condition}, true")

    def llvm(self, name: str, result: str, *arguments: str) -> str:
        """Call an LLVM intrinsic. Each argument is a type and an operand."""
        self.globals[f"declare {result} @llvm.{name}({', '.join(one.split()[0] for one in arguments)})"] = None
        call = f"call {result} @llvm.{name}({', '.join(arguments)})"
        if result != "void":
            return self.op(call)
        self.do(call)
        return ""

    def move(self, to: str, source: str, size: str | int) -> None:
        self.llvm("memmove.p0.p0.i64", "void", f"ptr {to}", f"ptr {source}", f"i64 {size}", "i1 false")

    def clear(self, pointer: str, size: str | int) -> None:
        self.llvm("memset.p0.i64", "void", f"ptr {pointer}", "i8 0", f"i64 {size}", "i1 false")

    def constant(self, data: bytes, linked: bool = False) -> str:
        """`linked` keeps data that differs between processes, such as a string's hash, out of the cached text."""
        if linked or len(data) > MAX_INLINE:
            name = self.data.setdefault(data, f"table{len(self.data)}")
            self.globals[f"@{name} = external constant i8, align 8"] = None
            return f"@{name}"
        if data not in self._constants:
            name = self._constants[data] = f"@c{len(self._constants)}"
            escaped = "".join(f"\\{byte:02x}" for byte in data)
            self.globals[f'{name} = private constant [{len(data)} x i8] c"{escaped}", align 8'] = None
        return self._constants[data]

    def cell(self, site: Hashable, stored: bool = True) -> Cell:
        return self.inference.cell(site, stored)

    def visit(self, site: Hashable) -> int:
        """A short name for this visit to a site. Each visit has its own, and so its own cells."""
        number = self.inference.number("sites", site)
        self._visits[number] += 1
        return self.inference.number("visits", (number, self._visits[number]))

    def label(self) -> Label:
        return Label(f"b{next(self._names)}")

    def jump(self, label: Label) -> None:
        if self.live:
            self.leave(f"br label %{label.name}", label)

    def branch(self, condition: str, yes: Label, no: Label) -> None:
        if condition in ("true", "false"):
            self.jump(yes if condition == "true" else no)
        else:
            self.leave(f"br i1 {condition}, label %{yes.name}, label %{no.name}", yes, no)

    def leave(self, instruction: str, *targets: Label) -> None:
        self.do(instruction)
        self.live = False
        for target in targets:
            target.used = True

    def start(self, label: Label) -> bool:
        """Fall into a block, and say whether anything reaches it."""
        self.jump(label)
        self.live = label.used
        if label.used:
            self._function.lines.append(f"{label.name}:")
        return self.live

    def resume(self, label: Label) -> None:
        if not self.start(label):
            raise Dead

    def switch(self, operand: str, arms: dict[int, Label], other: Label) -> None:
        listed = " ".join(f"i64 {number}, label %{label.name}" for number, label in arms.items())
        self.leave(f"switch i64 {operand}, label %{other.name} [{listed}]", other, *arms.values())

    def run(self, emit: Callable[..., object], *arguments: Any) -> None:
        """Emit one path, which may come to a dead end."""
        if self.live:
            with contextlib.suppress(Dead):
                emit(*arguments)

    def when(self, condition: str, emit: Callable[[], object]) -> None:
        if condition == "false" and self.live:
            return
        yes, after = self.label(), self.label()
        self.branch(condition, yes, after)
        self.start(yes)
        self.run(emit)
        self.resume(after)

    def fork(self, condition: str, yes: Callable[[], object], no: Callable[[], object]) -> None:
        first, second, after = self.label(), self.label(), self.label()
        self.branch(condition, first, second)
        for label, emit in ((first, yes), (second, no)):
            self.start(label)
            self.run(emit)
            self.jump(after)
        self.resume(after)

    def exit_if(self, condition: str, target: Label) -> None:
        self.when(condition, lambda: self.jump(target))

    @contextlib.contextmanager
    def looping(self) -> Iterator[Label]:
        """Repeat the body until it jumps to the label."""
        head, done = self.label(), self.label()
        self.resume(head)
        self.loops += 1
        with contextlib.suppress(Dead):
            yield done
        self.loops -= 1
        self.jump(head)
        self.resume(done)

    def repeat(self, count: str, body: Callable[[str], object]) -> None:
        slot = self.counter()
        with self.looping() as done:
            index = self.get(slot)
            self.exit_if(self.test("sge", index, count), done)
            self.put(slot, self.op(f"add nsw nuw i64 {index}, 1"))
            body(index)

    def require(self, condition: str, failure: Failure) -> None:
        """Fail unless the condition holds. If nothing catches that, the caller asks the interpreter what happened."""
        if condition == "true":
            return
        if condition == "false":
            self.fail(failure)
        fine = self.label()
        self.leave(f"br i1 {condition}, label %{fine.name}, label %{self._way_out(failure)}, !prof !0", fine)
        self.start(fine)

    def fail(self, failure: Failure) -> NoReturn:
        self.leave(f"br label %{self._way_out(failure)}")
        raise Dead

    def pass_on(self, status: str) -> None:
        """Go on if a function returned 0. Otherwise its failure happens here."""
        fine, failed = self.label(), self.label()
        self.leave(f"br i1 {self.test('eq', status, 0)}, label %{fine.name}, label %{failed.name}, !prof !0", failed)
        fine.used = self.start(failed)
        raised = self.op(f"and i64 {self.op(f'sub i64 0, {status}')}, {CLASSES - 1}")
        for number, cls in enumerate(self.inference.listed("exceptions") if self.context.handlers else (), 1):
            if self._handler(cls):
                self.require(self.test("ne", raised, number), cls)
        self.finish(status)
        self.start(fine)

    def finish(self, status: str) -> None:
        self.leave(self._function.ending(status))

    def suspend(self) -> None:
        """Yield control from a coroutine."""
        self.put("%result", str(coroutines.YIELDED))
        outcome, again = self.op("call i8 @llvm.coro.suspend(token none, i1 false)"), self.label()
        self.leave(f"switch i8 {outcome}, label %suspended [i8 0, label %{again.name}]", again)
        self.start(again)

    def _handler(self, cls: type) -> Handler | None:
        return next((one for one in reversed(self.context.handlers) if issubclass(cls, one.classes)), None)

    def _way_out(self, failure: Failure) -> str:
        if not self.live:
            raise Dead
        handler = None if isinstance(failure, str) else self._handler(failure)
        if handler and handler.label:
            handler.label.used = True
            return handler.label.name
        name = failure if isinstance(failure, str) else failure.__name__
        status = CLASSES * self.faults.setdefault(f"{name} ({self.place})", len(self.faults) + 1)
        if not isinstance(failure, str) and not handler and self.depth != "0":
            status += 1 + self.inference.number("exceptions", cast(Hashable, failure))
        self._function.exits[status] = None
        return f"fault{status}"

    def allocate(self, count: str, step: int) -> str:
        """`%top` points to the offset of the first free byte, and after that is the offset of the end of the room."""
        top = self.get("%top")
        if literal(count) is None:
            self.require(self.test("ule", count, arena.SIZE), "a very long sequence")
            size = self.op(f"mul i64 {count}, {step}")
            end = self.add(top, self.op(f"and i64 {self.add(size, 7)}, -8") if step % 8 else size)
        else:
            end = self.add(top, min(arena.SIZE, -(-int(count) * step // 8) * 8))
        self.require(self.test("ule", end, self.get(self.at("%top", 8))), "a very long sequence")
        self.put("%top", end)
        return self.at("%arena", top)

    def forget(self) -> None:
        self.put("%top", str(arena.START))
        if self.inference.listed("uses"):
            used = self.get(self.at("%arena", arena.MEMO_TOP))
            self.when(self.test("ugt", used, (arena.END + arena.SIZE) // 2), self._empty_the_memo)

    def _empty_the_memo(self) -> None:
        epoch = self.at("%arena", arena.EPOCH)
        self.put(epoch, self.add(self.get(epoch), 1))
        self.put(self.at("%arena", arena.MEMO_TOP), str(arena.END))

    @contextlib.contextmanager
    def in_the_memo(self) -> Iterator[None]:
        """Allocate from the memory that lasts from one position to the next."""
        top, end, memo_top = self.get("%top"), self.at("%top", 8), self.at("%arena", arena.MEMO_TOP)
        self.put("%top", self.get(memo_top))
        self.put(end, str(arena.SIZE))
        with self.inside(self.context.uncaught()):
            yield
        self.put(memo_top, self.get("%top"))
        self.put("%top", top)
        self.put(end, str(arena.END))

    def text(self, parameters: list[str]) -> str:
        header = f"i64 @kernel({', '.join(['ptr noalias %arena', 'ptr noalias %varying', *parameters])})"
        return "\n".join(
            [
                *self.globals,
                *self._finished,
                *self._function.text(header),
                'attributes #0 = { nounwind "no-builtins" }',
                '!0 = !{!"branch_weights", i32 1000000, i32 1}',
            ]
        )


def literal(operand: str) -> int | None:
    return None if operand.startswith("%") else int(operand)
