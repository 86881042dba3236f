"""Values that cross branches and loops."""

from collections.abc import Callable, Hashable

from zermelo.compiler.backend.code import Code, Label
from zermelo.compiler.backend.storage import load, store
from zermelo.compiler.frontend.values import Const, Fn, Lazy, Num, Opt, Value, shape_of
from zermelo.compiler.shapes import NEVER, Scalar, Unsupported, join_all, size_of

MAX_CASES = 300


class Variable:
    """A slot whose shape is whatever its cell has grown to. It knows whether it has been assigned."""

    def __init__(self, code: Code, site: Hashable, stored: bool = True) -> None:
        self.code, self.cell = code, code.cell(site, stored)
        self.pointer = self.assigned = self.spilled = ""
        if self.cell.stored:
            self.pointer = code.local(f"[{size_of(self.cell.shape)} x i8]")
            self.assigned, self.spilled = code.counter("false", "i1"), code.local("i1")

    def set(self, value: Value) -> None:
        code, cell = self.code, self.cell
        try:
            cell.widen(shape_of(code, value))
        except Unsupported as conflict:
            if cell.stored:
                raise
            cell.conflict = Unsupported(conflict.what, code.place)
        spilled = value.spilled if isinstance(value, Num) and cell.shape == Scalar("int") else "false"
        if spilled != "false" and not cell.spills:
            cell.spills, cell.changed = True, cell.stored
        if self.pointer:
            unchecked = Num("int", value.operand) if isinstance(value, Num) and spilled != "false" else value
            store(code, self.pointer, cell.shape, unchecked)
            code.put(self.assigned, "true", "i1")
            code.put(self.spilled, spilled, "i1")

    def is_set(self) -> str:
        return self.code.get(self.assigned or "null", "i1")

    def get(self) -> Value:
        code, cell = self.code, self.cell
        if cell.conflict:
            raise cell.conflict
        if not cell.stored:
            cell.stored = cell.changed = True
        code.require(self.is_set(), "a variable with no value")
        value = load(code, self.pointer or "null", cell.shape)
        if cell.spills and isinstance(value, Num) and value.kind == "int":
            value.spilled = code.get(self.spilled or "null", "i1")
        return value


class Merge:
    """Brings several paths, each with a value, together into one path with one value."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.paths: list[tuple[Label, Value]] = []

    def add(self, value: Value) -> None:
        if self.code.live:
            self.paths.append((self.code.label(), value))
            self.code.jump(self.paths[-1][0])

    def path(self, start: Label, emit: Callable[[], Value]) -> None:
        self.code.start(start)
        self.code.run(lambda: self.add(emit()))

    def finish(self) -> Value:
        code, values, done = self.code, [value for _, value in self.paths], self.code.label()
        same = all(_identical(value, values[0]) for value in values)
        if len(values) > 1 and isinstance(values[0], Fn | Lazy):  # it would read its names as the last path left them
            raise Unsupported("a function or iterator that is returned along several paths")
        shape = NEVER if same else join_all(shape_of(code, value) for value in values)
        pointer = "" if same else code.local(f"[{size_of(shape)} x i8]")
        for label, value in self.paths:
            code.start(label)
            if not same:
                code.run(store, code, pointer, shape, value)
            code.jump(done)
        code.resume(done)
        return values[0] if same else load(code, pointer, shape)


def _identical(first: Value, second: Value) -> bool:
    return first is second or (isinstance(first, Const) and isinstance(second, Const) and first.thing is second.thing)


def choose(code: Code, condition: str, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
    if condition in ("true", "false"):
        return yes() if condition == "true" else no()
    merge, first, second = Merge(code), code.label(), code.label()
    code.branch(condition, first, second)
    merge.path(first, yes)
    merge.path(second, no)
    return merge.finish()


def cases(code: Code, value: Value, emit: Callable[[Value], Value]) -> Value:
    """Translate an operation once for each thing that an open value may be."""
    if isinstance(value, Opt):
        return choose(code, value.present, lambda: emit(value.payload), lambda: cases(code, value.tag, emit))
    if not isinstance(value, Num) or value.kind not in ("atom", "mixed"):
        return emit(value)
    if len(value.atoms) > MAX_CASES:
        raise Unsupported(f"a value that may be any of more than {MAX_CASES} strings or constants")
    merge, other = Merge(code), code.label()
    labels = {atom: code.label() for atom in sorted(value.atoms)}
    arms = " ".join(f"i64 {a if value.kind == 'atom' else 2 * a + 1}, label %{to.name}" for a, to in labels.items())
    code.leave(f"switch i64 {value.operand}, label %{other.name} [{arms}]", other, *labels.values())
    for atom, label in labels.items():
        merge.path(label, lambda: emit(Const(code.alphabet.things[atom])))  # noqa: B023 - called at once
    if value.kind == "mixed":
        merge.path(other, lambda: emit(Num("int", code.op(f"ashr i64 {value.operand}, 1"))))
    else:
        code.start(other)
        code.leave("unreachable")
    return merge.finish()
