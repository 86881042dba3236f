"""Values that cross branches and loops."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from zermelo.compiler.classes import model_fields
from zermelo.compiler.frontend.values import (
    UNKNOWN,
    Box,
    Const,
    Display,
    Fn,
    Lazy,
    Num,
    Opt,
    Value,
    class_of,
    is_open,
    keep,
    shape_of,
)
from zermelo.compiler.ir.builder import Dead
from zermelo.compiler.ir.operands import I1, I8, NULL, Label, Operand, Slot
from zermelo.compiler.joins import join_all
from zermelo.compiler.lowering.boxes import each_kind
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import LOADERS, load, store
from zermelo.compiler.lowering.thawing import thawed_atoms
from zermelo.compiler.lowering.words import switch_atoms
from zermelo.compiler.shapes import NEVER, Either, Scalar, Shape, Unsupported, size_of

MAX_CASES = 300
MANY = 64  # more constants of one built-in type than this are read from a table, and not taken one by one


class Variable:
    """A slot whose shape is whatever its cell has grown to. It knows whether it has been assigned."""

    def __init__(self, code: Code, site: Hashable, stored: bool = True) -> None:
        self.code = code
        self.cell = code.cell(site, stored)
        self.pointer: Operand = NULL
        self.assigned: Operand = NULL
        self.spilled: Operand = NULL
        self._unstored: list[Value] = []  # their shapes matter only if the variable turns out to be read
        if self.cell.stored:
            self.pointer = Slot(size_of(self.cell.shape))
            self.assigned, self.spilled = code.counter(False), Slot(1)

    def set(self, value: Value) -> None:
        code, cell = self.code, self.cell
        if not cell.stored or value is UNKNOWN:
            self._unstored.append(value)
            return
        cell.widen(shape_of(code, value))

        # A number that has spilled is kept with its flag, since a mask may yet cure it.
        spilled: Operand = False
        if isinstance(value, Num) and isinstance(cell.shape, Scalar) and cell.shape.kind == value.kind:
            spilled = value.spilled
            value = replace(value, spilled=False)
        if spilled is not False and not cell.spills:
            cell.spills = cell.changed = True

        if self.pointer is not NULL:
            store(code, self.pointer, cell.shape, value)
            code.put(self.assigned, True)
            code.put(self.spilled, spilled)

    def is_set(self) -> Operand:
        return self.code.get(self.assigned, I1)

    def get(self) -> Value:
        code, cell = self.code, self.cell
        if any(value is UNKNOWN for value in self._unstored):
            return UNKNOWN
        if not cell.stored:
            cell.stored = cell.changed = True
        while self._unstored:
            cell.widen(shape_of(code, self._unstored.pop()))
        code.require(self.is_set(), "a variable with no value")
        value = load(code, self.pointer, cell.shape)
        if cell.spills and isinstance(value, Num) and value.kind in ("int", "long"):
            value.spilled = code.get(self.spilled, I1)
        return value


class Merge:
    """Brings several paths, each with a value, together into one path with one value."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.paths: list[tuple[Label, Value]] = []
        self._spent = code.spent

    def add(self, value: Value) -> None:
        if self.code.live:
            self.paths.append((Label(), value))
            self.code.jump(self.paths[-1][0])
            self._spent |= self.code.spent

    def path(self, start: Label, emit: Callable[[], Value]) -> None:
        self.code.start(start)
        self.code.run(lambda: self.add(emit()))

    def finish(self) -> Value:
        code = self.code
        values = [value for _, value in self.paths]
        if any(value is UNKNOWN for value in values):
            values = [UNKNOWN]
        same = all(_identical(value, values[0]) for value in values)
        if len(values) > 1 and any(isinstance(value, Fn | Lazy | Display) for value in values):
            self._keep()

        done = Label()
        shape = NEVER if same else join_all(shape_of(code, value) for value in values)
        pointer = NULL if same else Slot(size_of(shape))
        for label, value in self.paths:
            code.start(label)
            if not same:
                code.run(store, code, pointer, shape, value)
            code.jump(done)
        code.spent |= self._spent
        code.resume(done)
        return values[0] if same else load(code, pointer, shape)

    def _keep(self) -> None:
        """A function or iterator would read its names as the last path left them."""
        code = self.code
        for label, value in self.paths:
            code.start(label)
            if isinstance(value, Lazy | Fn | Display):
                code.run(keep, code, value)
            code.run(code.fail, "a value that is kept")
        raise Dead


def _identical(first: Value, second: Value) -> bool:
    return first is second or (isinstance(first, Const) and isinstance(second, Const) and first.thing is second.thing)


def choose(code: Code, condition: Operand, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
    if isinstance(condition, bool):
        return yes() if condition is True else no()
    merge = Merge(code)
    spent = code.spent
    first, second = Label(), Label()
    code.branch(condition, first, second)
    merge.path(first, yes)
    code.spent = spent
    merge.path(second, no)
    return merge.finish()


def cases(code: Code, value: Value, emit: Callable[[Value], Value], many: int = MANY) -> Value:
    """Translate an operation once for each thing that an open value may be.

    Some of those things may never come here, so where the operation has no compiled form for one, that is a fault.
    """
    if not is_open(value):
        return emit(value)
    merge = Merge(code)
    site, spent = code.site, code.spent
    refusals: list[Unsupported] = []

    def arm(one: Value) -> None:
        code.site = site, class_of(one), id(one.thing) if isinstance(one, Const) else 0
        code.spent = spent
        if refusal := code.attempt(lambda: merge.add(emit(one))):
            refusals.append(refusal)

    code.run(_alternatives, code, value, arm, many)
    code.site = site
    if refusals and not merge.paths and not isinstance(value, Box):
        raise refusals[0]
    return merge.finish()


def _alternatives(code: Code, value: Value, visit: Callable[[Value], None], many: int) -> None:
    if isinstance(value, Opt):
        code.fork(
            value.present,
            lambda: _alternatives(code, value.payload, visit, many),
            lambda: _alternatives(code, value.tag, visit, many),
        )
    elif isinstance(value, Box):
        each_kind(code, value, lambda one: _alternatives(code, one, visit, min(many, 4)))
    elif isinstance(value, Num) and is_open(value):
        tabled, single = _grouped(code, value, many)

        def visit_group(group: Num) -> None:
            first = min(group.atoms)
            visit(Const(code.alphabet.things[first]) if [first] in single else thawed_atoms(code, group))

        switch_atoms(code, value, tabled + single, visit_group, visit)
    else:
        visit(value)


def _grouped(code: Code, value: Num, many: int) -> tuple[list[list[int]], list[list[int]]]:
    """The groups of atoms that are read from a table, and the atoms that are taken alone."""
    by_class: dict[type, list[int]] = {}
    for atom in sorted(value.atoms):
        by_class.setdefault(type(code.alphabet.things[atom]), []).append(atom)
    tabled, single = [], []
    for cls, atoms in by_class.items():
        most = min(many, 2) if cls in (set, frozenset) else many
        if len(atoms) > most and (cls is str or model_fields(cls)):
            tabled.append(atoms)
        else:
            single += [[atom] for atom in atoms]
    if len(single) > MAX_CASES:
        raise Unsupported(f"a value that may be any of more than {MAX_CASES} constant objects")
    return tabled, single


def by_option(
    code: Code, pointer: Operand, shape: Either, read: Callable[[Code, Operand, Shape], Value] = load
) -> Value:
    merge = Merge(code)
    site = code.site
    other = Label()
    labels = {number: Label() for number in range(len(shape.options))}
    code.switch(code.get(pointer, I8), labels, other)
    for number, option in enumerate(shape.options):
        code.site = site, number
        merge.path(labels[number], lambda: read(code, code.at(pointer, 1), option))  # noqa: B023 - called at once
    code.never(other)
    return merge.finish()


LOADERS[Either] = by_option
