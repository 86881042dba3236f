"""Real functions, for recursion and for code that is too common to inline.

Arguments go in one block of memory and the result comes back in another, and LLVM turns both into registers.
"""

from collections.abc import Callable, Hashable
from types import GeneratorType

from zermelo.compiler.frontend.values import Body, Const, Lst, Num, Rec, Value, shape_of
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import I64, PTR, Label, Operand, Slot
from zermelo.compiler.joins import Cell
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import ARENA, GIVEN, RESULT, VARYING, Code
from zermelo.compiler.lowering.storage import load, new_list, places, store
from zermelo.compiler.shapes import INT, WORD, Record, Scalar, Shape, size_of

MAX_FRAME = 1 << 16  # bytes of a coroutine's own
YIELDED, ENDED, RUNNING = range(3)  # a coroutine's status, unless it is a failure's
MAX_DEPTH = 400  # calls; deeper recursion is left to the interpreter, which knows Python's own limit
_TOLL = 16  # bytes of the arena a call, so that recursion that runs away ends in a fault


def specialised(code: Code, name: Hashable, arguments: list[Value], body: Callable[..., Value]) -> Value:
    """Call the function that `body` writes for arguments of just these shapes."""
    shapes = tuple(_general(shape_of(code, argument)) for argument in arguments)
    return _called(code, (name, shapes), shapes, arguments, body)


def shared(code: Code, name: Hashable, arguments: list[Value], body: Callable[..., Value]) -> Value:
    """As `specialised`, but all lists whose items have one shape count as one. The function must not keep them."""
    words, cells = code.cell("words").root, list[Cell]()

    def outline(value: Value) -> Hashable:
        if isinstance(value, Rec):
            return value.cls, *map(outline, value.fields)
        if isinstance(value, Lst) and value.cell.root is not words:
            return list, value.cell.shape, value.cell.lent
        return _general(shape_of(code, value))

    def disguised(value: Value) -> Value:
        if isinstance(value, Rec):
            return Rec(value.cls, tuple(map(disguised, value.fields)))
        if not isinstance(value, Lst) or value.cell.root is words:
            return value
        own = code.cell((key, len(cells)))
        own.widen(value.cell.shape)
        if value.cell.lent:
            own.lend()
        cells.append(value.cell)
        return Lst(own, value.header)

    key = code.inference.number("outlines", (name, *map(outline, arguments))), "outline"
    try:
        return specialised(code, key, [disguised(argument) for argument in arguments], body)
    finally:
        for place, cell in enumerate(cells):
            cell.widen(code.cell((key, place)).shape)


def recursive(code: Code, name: Hashable, arguments: list[Value], body: Callable[..., Value], toll: int = 1) -> Value:
    """Call the one function that `body` writes for all the arguments that it is ever given."""
    if toll:
        arena.allocate(code, toll, _TOLL)
    return _called(code, name, _widened(code, name, arguments), arguments, body)


def coroutine(code: Code, name: Hashable, arguments: list[Value], body: Callable[[list[Value], Body], object]) -> Value:
    """Start the one coroutine that `body` writes. Its control block holds its status, its handle and its last item."""
    from zermelo.compiler.builtins import lists  # which compares items, and so calls routines

    shapes, cell = _widened(code, name, arguments), code.cell((name, "item"))

    def give(item: Value) -> None:
        last = Lst(cell, code.get(code.at(RESULT, 2, WORD), PTR))
        lists.truncate(code, last, 0)
        lists.append(code, last, item)
        _suspend(code)

    def emit() -> None:
        code.require(code.test("ule", code.emit(ops.FRAME_SIZE, I64), MAX_FRAME), "a very large generator")
        passed = _arguments(code, name, shapes)
        _suspend(code)
        code.run(body, passed, give)
        code.finish(ENDED)

    _define(code, name, emit, True)
    control, last = arena.allocate(code, 3, WORD), new_list(code, cell)
    code.put(code.at(control, 2, WORD), last.header)
    passed = _passed(code, shapes, arguments)
    code.require(code.test("ule", code.get(code.top), arena.END - 2 * MAX_FRAME), "a very long sequence")
    code.emit(ops.CALL, PTR, code.functions[name], *passed, control)
    code.pass_on(code.get(control))
    return Rec(GeneratorType, (last, Num("int", code.reinterpreted(control, I64))))


def _suspend(code: Code) -> None:
    again = Label()
    code.put(RESULT, YIELDED)
    code.leave(ops.SUSPEND, again)
    code.start(again)


def _widened(code: Code, name: Hashable, arguments: list[Value]) -> tuple[Shape, ...]:
    cells = [code.cell((name, "argument", index)) for index in range(len(arguments))]
    for cell, argument in zip(cells, arguments):
        cell.widen(_general(shape_of(code, argument)))
    return tuple(cell.shape for cell in cells)


def _general(shape: Shape) -> Shape:
    if isinstance(shape, Record):
        return Record(shape.cls, tuple(map(_general, shape.fields)))
    return INT if isinstance(shape, Scalar) and shape.kind == "int" and not shape.blurred else shape


def _called(
    code: Code, name: Hashable, shapes: tuple[Shape, ...], arguments: list[Value], body: Callable[..., Value]
) -> Value:
    result = code.cell((name, "result"))

    def emit() -> None:
        value = body(*_arguments(code, name, shapes))
        result.widen(shape_of(code, value))
        store(code, RESULT, result.shape, value)
        code.finish(0)

    _define(code, name, emit, False)
    passed, answer = _passed(code, shapes, arguments), Slot(size_of(result.shape))
    code.pass_on(code.emit(ops.CALL, I64, code.functions[name], *passed, answer))
    return _read(code, answer, result.shape)


def _define(code: Code, name: Hashable, emit: Callable[[], None], is_coroutine: bool) -> None:
    if name not in code.functions:
        code.define(name, emit, is_coroutine)
    if name in code.refused:
        raise code.refused[name]


def _passed(code: Code, shapes: tuple[Shape, ...], arguments: list[Value]) -> tuple[Operand, ...]:
    given = Slot(sum(map(size_of, shapes)))
    for at, shape, argument in zip(places(code, given, shapes), shapes, arguments):
        store(code, at, shape, argument)
    return ARENA, VARYING, code.top, code.add(code.depth, 1), given


def _arguments(code: Code, name: Hashable, shapes: tuple[Shape, ...]) -> list[Value]:
    code.site = code.visit(name)
    code.require(code.test("slt", code.depth, MAX_DEPTH), "very deep recursion")
    return [_read(code, at, shape) for at, shape in zip(places(code, GIVEN, shapes), shapes)]


def _read(code: Code, pointer: Operand, shape: Shape) -> Value:
    """An atom that can be only one thing is a constant."""
    value = load(code, pointer, shape)
    if isinstance(value, Num) and value.kind == "atom" and len(value.atoms) == 1:
        return Const(code.alphabet.things[min(value.atoms)])
    return value
