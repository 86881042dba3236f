"""Looping over anything, and making a list or a tuple of what a loop gives."""

from collections.abc import Hashable, Iterable, MutableMapping, MutableSequence, MutableSet
from types import GeneratorType
from typing import Any, cast

from zermelo.compiler.builtins.comparisons import range_length
from zermelo.compiler.builtins.lists import collect, words_cell
from zermelo.compiler.classes import is_collection, model_fields
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import cases, choose
from zermelo.compiler.frontend.protocols import invoke, special, started
from zermelo.compiler.frontend.values import (
    UNKNOWN,
    Array,
    Body,
    Box,
    Const,
    Lazy,
    Lst,
    Num,
    Opt,
    Rec,
    Seq,
    Value,
    class_of,
    described,
    exact,
    fields_of,
    integer,
    is_open,
    is_text,
    keep,
)
from zermelo.compiler.ir.builder import Dead
from zermelo.compiler.ir.operands import I64, Operand, Parameter
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import item_at, length_now, new_list, view
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.runtime.generators import each_of
from zermelo.compiler.runtime.stepping import by_index, stepped
from zermelo.compiler.shapes import INT, NEVER, Unsupported, size_of

_SHORT = 8  # items; a loop over a longer tuple is not unrolled
MAX_UNROLLED = 64  # copies of a body, in loops within loops


def settled(code: Code, value: Value) -> Value:
    """Whatever can be looped over as a tuple, list, string, range or iterator."""
    if isinstance(value, Num) and is_text(value):
        return view(code, value)
    if isinstance(value, Opt) and not _may_be_iterable(code, value.tag):
        code.require(value.present, "TypeError")
        return settled(code, value.payload)
    if is_open(value):
        return _settled_open(code, value)
    if isinstance(value, Const) and is_collection(value.thing):
        return _as_row(code, value)
    if method := special(value, "__iter__"):
        return settled(code, invoke(code, method, value))
    if special(value, "__getitem__") and not hasattr(class_of(value), "__iter__"):
        return invoke(code, by_index, value)
    if isinstance(value, Const) and isinstance(value.thing, Iterable):
        raise Unsupported(f"looping over {described(value)}")
    if not isinstance(value, Lazy) and not issubclass(class_of(value), tuple | list | str | range | Array):
        code.fail("TypeError")
    return value


def _may_be_iterable(code: Code, tag: Num) -> bool:
    return any(isinstance(code.alphabet.things[atom], Iterable) for atom in tag.atoms)


def _settled_open(code: Code, value: Value) -> Value:
    """Each step may leave the cases with one shape. If none does, the loop asks at run time which it has."""
    if not isinstance(value, Box):
        value = cases(code, value, lambda one: _as_row(code, one))
    if is_open(value):
        value = cases(code, value, lambda one: _row_or_coroutine(code, one))
    return invoke(code, stepped, value) if is_open(value) else settled(code, value)


def _as_row(code: Code, value: Value) -> Value:
    """A constant collection as a tuple. Anything else that can be looped over stays as it is."""
    if isinstance(value, Const) and is_collection(value.thing) and not isinstance(value.thing, tuple | list | range):
        return fold(code, tuple, cast(Any, value.thing))
    if not issubclass(class_of(value), Iterable) and not special(value, "__getitem__"):
        code.fail("TypeError")
    return value


def _row_or_coroutine(code: Code, value: Value) -> Value:
    row = _as_row(code, value)
    if issubclass(class_of(row), tuple | list | str | range | GeneratorType):
        return row
    return started(code, each_of, row, site=class_of(row))


def length(code: Code, value: Value) -> Operand:
    if isinstance(value, Const):
        return exact(code, fold(code, len, value.thing))
    if is_open(value):
        return exact(code, cases(code, value, lambda one: integer(length(code, one))))
    if method := special(value, "__len__"):
        return exact(code, invoke(code, method, value))
    if class_of(value) is range:
        return range_length(code, value)
    if not issubclass(class_of(value), tuple | list | str | Array):
        code.fail("TypeError")
    return length_now(code, value)


def iterate(code: Code, value: Value, body: Body) -> None:
    """Emit `body` for each item. The body leaves early by jumping to a label of its own."""
    if value is UNKNOWN:
        code.repeat(Parameter(I64, "unknown"), lambda _: body(UNKNOWN))
        return
    value = settled(code, value)
    cls, fields = class_of(value), fields_of(value)
    if isinstance(value, Lazy):
        _draw(code, value, body)
    elif isinstance(value, Lst):
        slot = code.counter()
        with code.looping() as done:  # the list may change under the loop, as in Python
            items, index = view(code, value), code.get(slot)
            code.exit_if(code.test("sge", index, items.length), done)
            code.put(slot, code.add(index, 1))
            body(item_at(code, items, index))
    elif (
        fields is not None and issubclass(cls, tuple | list) and len(fields) <= min(_SHORT, MAX_UNROLLED // code.copies)
    ):
        copies = code.copies
        code.copies *= max(1, len(fields))
        for field in fields:
            code.run(body, field)
        code.copies = copies
    else:
        source = value if cls is range else view(code, value)
        code.repeat(length(code, source), lambda index: body(nth(code, source, index)))
    if not code.live:
        raise Dead


def _draw(code: Code, items: Lazy, body: Body) -> None:
    """The body is written inside the iterator's code, but is outside its `try` and its calls."""
    if items in code.spent or items.loops != code.loops:
        keep(code, items)
    code.spent |= {items}
    outer = code.context

    def visit(item: Value) -> None:
        with code.inside(outer):
            code.run(body, item)

    with code.inside(outer.uncaught(StopIteration)):
        items.emit(visit)


def nth(code: Code, value: Value, index: Operand) -> Value:
    """An item whose index is known to be in range."""
    fields = fields_of(value)
    if fields is not None and class_of(value) is range:
        return Num("int", code.add(exact(code, fields[0]), code.mul(index, exact(code, fields[2]))))
    if fields is not None and isinstance(index, int):
        return fields[index]
    if isinstance(value, Rec) and len(value.fields) == 2:
        return choose(code, code.test("eq", index, 0), lambda: value.fields[0], lambda: value.fields[1])
    items = view(code, value)
    if items.cls is str:
        return Seq(str, items.item, code.at(items.pointer, index, size_of(items.item)), 1)
    return item_at(code, items, index)


def indexable(code: Code, value: Value, site: Hashable) -> Value:
    value = settled(code, value)
    if isinstance(value, Lazy):
        return gathered(code, value, site)
    return value if class_of(value) is range or isinstance(value, Lst) else view(code, value)


def gathered(code: Code, value: Value, site: Hashable) -> Lst:
    """A new list of the items."""
    value = settled(code, value)
    if isinstance(value, Lazy) or class_of(value) in (range, str):
        return collect(code, site, lambda body: iterate(code, value, body))
    return new_list(code, code.cell(site), value)


def frozen(code: Code, items: Value, cls: type = tuple) -> Seq:
    """A list that will not change any more, as a tuple, or as the string that has those code points."""
    now = view(code, items)
    return Seq(cls, INT if cls is str and now.item == NEVER else now.item, now.pointer, now.length)


def fresh(code: Code, value: Value, site: Hashable) -> Value:
    """A list, dict or set that folding made is a new one each time it runs, so it may be changed."""
    if not isinstance(value, Const):
        return value
    if type(value.thing) is list:
        return new_list(code, code.cell(site), value)
    changeable = isinstance(value.thing, MutableSequence | MutableSet | MutableMapping)
    if not changeable or not model_fields(type(value.thing)):
        return value
    fields = fields_of(thawed(code, value)) or ()
    cells = [words_cell(code) if isinstance(one, Seq) else code.cell((site, at)) for at, one in enumerate(fields)]
    own = (new_list(code, cell, one) if class_of(one) is list else one for cell, one in zip(cells, fields))
    return Rec(type(value.thing), tuple(own))


def is_running(items: Value) -> bool:
    return class_of(items) is GeneratorType


def source_of(code: Code, items: Value) -> Value:
    """What a new iterator draws from. As in Python, any `__iter__` is called now and not at the first item."""
    if is_running(items):
        return items
    if not (isinstance(items, Const) and is_collection(items.thing)) and (method := special(items, "__iter__")):
        return source_of(code, invoke(code, method, items))
    return settled(code, items)
