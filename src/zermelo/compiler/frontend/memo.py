"""What `functools.cache` does, in compiled code. Each thread has its own table, which lasts for one call of a kernel.

A result is copied to the part of the arena that is not freed with the position, and is lent from there.
"""

from collections.abc import Callable, Hashable
from types import GeneratorType

from zermelo.compiler.builtins import lists, objects
from zermelo.compiler.builtins.comparisons import equal
from zermelo.compiler.builtins.hashes import hashed
from zermelo.compiler.frontend.flow import Merge, cases
from zermelo.compiler.frontend.routines import specialised
from zermelo.compiler.frontend.values import Box, Lst, Obj, Opt, Rec, Seq, Value, shape_of
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import PTR
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import ARENA, Code
from zermelo.compiler.lowering.storage import copied, item_at, lend, load, new_list, store, view
from zermelo.compiler.shapes import COPIED, WORD, Boxed, Instance, ListOf, Slice, Unsupported, size_of, within

_MARGIN = 1 << 20  # bytes; with less room than this, nothing more is remembered


def memoised(code: Code, name: Hashable, arguments: list[Value], compute: Callable[[], Value]) -> Value:
    """An entry of the table is a stamp, which says which function's it is and of when, and the address of a pair."""
    code.inference.number("uses", "memo")
    key = Rec(tuple, tuple(arguments))
    cell = code.cell((name, "remembered"))
    merge = Merge(code)

    function = code.inference.number("memos", name)
    stamp = code.add(code.binary(ops.SHL, code.get(code.at(ARENA, arena.EPOCH)), 16), function)
    stirred = code.mul(code.add(hashed(code, key), function), 0x1E3779B97F4A7C15)
    slot = code.binary(ops.LSHR, stirred, 64 - arena.MEMO_BITS)
    entry = code.at(code.at(ARENA, arena.MEMO_TABLE), slot, 2 * WORD)

    def recall() -> None:
        pair = load(code, code.get(code.at(entry, WORD), PTR), cell.shape)
        assert isinstance(pair, Rec)
        code.when(equal(code, pair.fields[0], key), lambda: merge.add(pair.fields[1]))

    def remember(result: Value) -> None:
        with arena.in_the_memo(code):
            pair = _lasting(code, Rec(tuple, (key, result)), (name, "copy"))
            cell.widen(shape_of(code, pair))
            place = arena.allocate(code, 1, size_of(cell.shape))
            store(code, place, cell.shape, pair)
        code.put(entry, stamp)
        code.put(code.at(entry, WORD), place)
        assert isinstance(pair, Rec)
        merge.add(pair.fields[1])

    def work_out() -> None:
        result = compute()
        room = code.test("ult", code.get(code.at(ARENA, arena.MEMO_TOP)), arena.SIZE - _MARGIN)
        code.when(room, lambda: remember(result))
        merge.add(result)

    code.when(code.test("eq", code.get(entry), stamp), recall)
    code.run(work_out)
    return merge.finish()


def _lasting(code: Code, value: Value, site: Hashable) -> Value:
    """A copy that shares no memory with the original."""
    code.site = site
    if isinstance(value, Box | Obj):
        return specialised(code, "lasting", [value], lambda one: cases(code, one, lambda kind: _of_kind(code, kind)))
    if isinstance(value, Opt):
        return cases(code, value, lambda one: _lasting(code, one, code.site))
    if isinstance(value, Rec) and value.cls is GeneratorType:
        raise Unsupported("a cached function that gives an iterator")
    if isinstance(value, Rec):
        return Rec(value.cls, tuple(_lasting(code, field, (site, at)) for at, field in enumerate(value.fields)))
    if not isinstance(value, Seq | Lst):
        return value
    items = view(code, value)
    flat = not any(isinstance(part, Slice | ListOf | Instance | Boxed) for part in within(items.item))
    if flat and isinstance(value, Seq):
        return copied(code, items.cls, items.item, [items])
    twin = new_list(code, value.cell if isinstance(value, Lst) else code.cell(site))
    code.repeat(
        items.length, lambda at: lists.append(code, twin, _lasting(code, item_at(code, items, at), (site, "item")))
    )
    if isinstance(value, Seq):
        now = view(code, twin)
        return Seq(value.cls, now.item, now.pointer, now.length)
    if not lists.is_words(code, twin):
        lend(code, twin, COPIED)
    return twin


def _of_kind(code: Code, value: Value) -> Value:
    if not isinstance(value, Obj):
        return _lasting(code, value, code.site)
    site, twin = code.site, objects.blank(code, value.cls)

    def carry(name: str) -> None:
        objects.put(code, twin, name, _lasting(code, objects.get(code, value, name), (site, name)))

    for name in objects.attributes(code, value.cls):
        code.when(objects.has(code, value, name), lambda: carry(name))  # noqa: B023 - called at once
    lend(code, twin, COPIED)
    return twin
