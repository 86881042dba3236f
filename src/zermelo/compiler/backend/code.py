"""Writes one LLVM function as text. Operands are strings: a register such as `%r7`, or a literal."""

import contextlib
import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from zermelo.compiler.constant_tables import Tables
from zermelo.compiler.shapes import Alphabet, Cell, Unsupported

ARENA = 32 << 20  # bytes for the lists and tuples that the rules build in one position
MAX_INLINE = 4096  # bytes; the optimiser can look into a smaller constant, and a larger one never passes through LLVM
MAX_LINES = 400_000


class Dead(Exception):
    """Control never gets past this point, so there is nothing more to translate on this path."""


@dataclass
class Label:
    name: str
    used: bool = False


class Code:
    def __init__(
        self, alphabet: Alphabet, tables: Tables, cells: dict[Hashable, Cell], owner: Any, varying: tuple[str, ...]
    ) -> None:
        self.alphabet, self.tables, self.cells = alphabet, tables, cells
        self.data: dict[bytes, str] = {}  # the large constants, each with the name that it is linked by
        self.owner, self.varying = owner, varying  # these attributes of `owner` are read at run time
        self.lines: list[str] = []
        self.entry: list[str] = []
        self.globals: dict[str, None] = {}
        self.faults: dict[str, int] = {}
        self.live = True
        self.place = ""  # the source line being translated, for messages
        self.site: Hashable = ()  # the same place within the tree of inlined calls
        self.loops = 0
        self.copies = 1  # how many times unrolling repeats the current code
        self.inlining: list[Any] = []
        self._names = itertools.count()
        self._top = self.local("i64")
        self.forget()

    def do(self, instruction: str) -> None:
        if not self.live:
            raise Dead
        if len(self.lines) > MAX_LINES:
            raise Unsupported("rules too large to compile")
        self.lines.append(instruction)

    def op(self, instruction: str) -> str:
        register = f"%r{next(self._names)}"
        self.do(f"{register} = {instruction}")
        return register

    def local(self, kind: str) -> str:
        register = f"%v{next(self._names)}"
        self.entry.append(f"{register} = alloca {kind}, align 8")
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
        return self.op(f"getelementptr [{step} x i8], ptr {pointer}, i64 {index}")

    def add(self, left: str, right: str | int) -> str:
        if literal(left) is not None and literal(str(right)) is not None:
            return str(int(left) + int(right))
        return self.op(f"add i64 {left}, {right}")

    def test(self, relation: str, left: str, right: str | int) -> str:
        return self.op(f"icmp {relation} i64 {left}, {right}")

    def pick(self, condition: str, yes: str | int, no: str | int, kind: str = "i64") -> str:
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

    def constant(self, data: bytes) -> str:
        if len(data) > MAX_INLINE:
            name = self.data.setdefault(data, f"table{len(self.data)}")
            self.globals[f"@{name} = external constant i8, align 8"] = None
            return f"@{name}"
        text = f'private constant [{len(data)} x i8] c"' + "".join(f"\\{byte:02x}" for byte in data) + '", align 8'
        name = next((line.split()[0] for line in self.globals if line.endswith(text)), f"@c{len(self.globals)}")
        self.globals[f"{name} = {text}"] = None
        return name

    def cell(self, site: Hashable, stored: bool = True) -> Cell:
        return self.cells.setdefault(site, Cell(stored))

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
            self.lines.append(f"{label.name}:")
        return self.live

    def resume(self, label: Label) -> None:
        if not self.start(label):
            raise Dead

    def run(self, emit: Callable[..., object], *arguments: Any) -> None:
        """Emit one path, which may come to a dead end."""
        if self.live:
            with contextlib.suppress(Dead):
                emit(*arguments)

    def when(self, condition: str, emit: Callable[[], object]) -> None:
        yes, after = self.label(), self.label()
        self.branch(condition, yes, after)
        self.start(yes)
        self.run(emit)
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

    def require(self, condition: str, fault: str) -> None:
        """Leave the kernel unless the condition holds. The caller then asks the interpreter what happened."""
        if condition == "true":
            return
        if condition == "false":
            self.fail(fault)
        fine = self.label()
        self.leave(f"br i1 {condition}, label %{fine.name}, label %{self._fault(fault)}, !prof !0", fine)
        self.start(fine)

    def fail(self, fault: str) -> NoReturn:
        self.leave(f"br label %{self._fault(fault)}")
        raise Dead

    def _fault(self, fault: str) -> str:
        return f"fault{self.faults.setdefault(f'{fault} ({self.place})', len(self.faults) + 1)}"

    def allocate(self, count: str, step: int) -> str:
        top = self.get(self._top)
        self.require(self.test("ule", count, ARENA), "a very long sequence")
        size = self.op(f"mul i64 {count}, {step}")
        end = self.add(top, self.op(f"and i64 {self.add(size, 7)}, -8"))
        self.require(self.test("ule", end, ARENA), "a very long sequence")
        self.put(self._top, end)
        return self.at("%arena", top)

    def forget(self) -> None:
        self.put(self._top, "0")

    def text(self, parameters: list[str]) -> str:
        exits = [f"fault{number}:\nret i64 -{number}" for number in self.faults.values()]
        return "\n".join(
            [
                *self.globals,
                f"define i64 @kernel({', '.join(['ptr noalias %arena', 'ptr noalias %varying', *parameters])}) #0 {{",
                *self.entry,
                *self.lines,
                *exits,
                "}",
                'attributes #0 = { nounwind "no-builtins" }',
                '!0 = !{!"branch_weights", i32 1000000, i32 1}',
            ]
        )


def literal(operand: str) -> int | None:
    return None if operand.startswith("%") else int(operand)
