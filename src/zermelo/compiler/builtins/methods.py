"""The methods of lists, tuples, integers and constant dicts that are rewrites. The rest are in `runtime/`."""

from collections.abc import Mapping

from zermelo.compiler.builtins import lists
from zermelo.compiler.builtins.comparisons import truth
from zermelo.compiler.builtins.indexing import index_of
from zermelo.compiler.builtins.integers import count_bits
from zermelo.compiler.builtins.registry import FALSE, LAST, METHODS, method
from zermelo.compiler.builtins.searching import count_of, looked_up
from zermelo.compiler.builtins.sequences import gathered, iterate, settled
from zermelo.compiler.classes import MAPPINGS
from zermelo.compiler.frontend.protocols import caller
from zermelo.compiler.frontend.values import NONE, Const, Rec, Value, class_of, described
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import view
from zermelo.compiler.shapes import Unsupported

method("count", tuple, list, range)(count_of)
method("index", tuple, list, range)(index_of)
METHODS[int, "bit_count"] = lambda code, value: count_bits(code, value, significant=False)
METHODS[int, "bit_length"] = lambda code, value: count_bits(code, value, significant=True)


@method("get", Mapping)
def _get(code: Code, table: Const, key: Value, default: Value = NONE) -> Value:
    if type(table.thing) not in MAPPINGS:
        raise Unsupported(f"`.get` of {described(table)}")
    return looked_up(code, table.thing, key, default)


@method("copy", list)
def _copy(code: Code, items: Value) -> Value:
    return gathered(code, items, code.site)


@method("append", list)
def _append(code: Code, target: Value, item: Value) -> Value:
    lists.append(code, lists.changeable(code, target), item)
    return NONE


@method("extend", list)
def _extend(code: Code, target: Value, items: Value) -> Value:
    grown, more = lists.changeable(code, target), settled(code, items)
    if issubclass(class_of(more), tuple | list) and not isinstance(more, Rec):
        lists.extend(code, grown, view(code, more))
    else:  # an item at a time, since an iterator may be looking at the list
        iterate(code, more, lambda item: lists.append(code, grown, item))
    return NONE


@method("pop", list)
def _pop(code: Code, target: Value, index: Value = LAST) -> Value:
    return lists.pop(code, lists.changeable(code, target), index)


@method("clear", list)
def _clear(code: Code, target: Value) -> Value:
    lists.truncate(code, lists.changeable(code, target), 0)
    return NONE


@method("remove", list)
def _remove(code: Code, target: Value, item: Value) -> Value:
    lists.pop(code, lists.changeable(code, target), index_of(code, target, item))
    return NONE


@method("reverse", list)
def _reverse(code: Code, target: Value) -> Value:
    lists.reverse(code, lists.changeable(code, target))
    return NONE


@method("sort", list)
def sort(code: Code, target: Value, *, key: Value = NONE, reverse: Value = FALSE) -> Value:
    """An exception would leave the list as Python's own method of sorting happens to, so none is caught."""
    items, rank, descending = lists.changeable(code, target), caller(code, key), truth(code, reverse)
    with code.inside(code.context.uncaught()):
        if key == NONE:
            code.when(descending, lambda: lists.reverse(code, items))
            lists.sort(code, items)
            code.when(descending, lambda: lists.reverse(code, items))
        else:
            lists.sort_by(code, items, rank, descending)
    return NONE
