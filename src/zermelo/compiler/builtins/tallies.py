"""Keeps running totals in a state. What is read is a `Total`, and what is stored has to be the same one again."""

from collections.abc import Iterator

from zermelo.compiler.builtins.registry import rewrites
from zermelo.compiler.frontend.values import Const, Num, Rec, Ref, Value, class_of, exact
from zermelo.compiler.ir.operands import I8, Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import LOADERS, STORERS, each_form
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.runtime.running_sums import LOOKED_AT, Total
from zermelo.compiler.shapes import Dropped, Packed, Record, Shape, Tally, Whole, rounded, size_of


def _load(code: Code, pointer: Operand, shape: Tally) -> Value:
    amount = Num("int", code.get(pointer))
    return Rec(Total, (amount, Num("int", shape.tag), Num("int", 1))) if shape.tag else amount


def _store(code: Code, pointer: Operand, shape: Tally, value: Value) -> None:
    def write(one: Value) -> None:
        if shape.tag:
            code.require(class_of(one) is Total, LOOKED_AT)
            total = thawed(code, one)
            assert isinstance(total, Rec)
            one, tag, size = total.fields
            is_itself = code.both(code.test("eq", exact(code, tag), shape.tag), code.test("eq", exact(code, size), 1))
            code.require(is_itself, LOOKED_AT)
        code.put(pointer, exact(code, one))

    each_form(code, shape, value, write)


def amounts(spot: object) -> tuple[int, ...]:
    """The totals in a struct's first field, in the order of their numbers. Compiled code only."""
    raise NotImplementedError


@rewrites(amounts)
def _amounts(code: Code, spot: Ref) -> Value:
    places = sorted(_places(spot.struct.fields[0][1], 0))
    found = tuple(Num("int", code.get(code.at(spot.pointer, offset))) for _, offset in places)
    return Rec(tuple, found) if found else Const(())


def _places(shape: Shape, offset: int) -> Iterator[tuple[int, int]]:
    match shape:
        case Tally(number):
            yield number, offset
        case Whole(value, key):
            yield from _places(value, offset + rounded(size_of(key)))
        case Packed(parts=parts):
            yield from _places(parts, offset)
        case Record(fields=fields):
            for field in fields:
                yield from _places(field, offset)
                offset += size_of(field)


LOADERS[Tally] = _load
STORERS.update({Tally: _store, Dropped: lambda code, pointer, shape, value: code.put(pointer, 0, I8)})
