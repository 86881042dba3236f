"""Assigning to an item or a slice, and deleting one."""

from zermelo.compiler.builtins import lists
from zermelo.compiler.builtins.indexing import slice_indices
from zermelo.compiler.builtins.sequences import length
from zermelo.compiler.frontend.flow import cases
from zermelo.compiler.frontend.protocols import invoke, special
from zermelo.compiler.frontend.values import NONE, Array, Seq, Value, class_of, described, exact
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import store_count
from zermelo.compiler.runtime.list_methods import assign_slice, delete_slice
from zermelo.compiler.shapes import Unsupported, size_of


def _list(code: Code, owner: Value) -> Value:
    if class_of(owner) is not list and hasattr(class_of(owner), "__setitem__"):
        raise Unsupported(f"changing {described(owner)}")
    return owner


def assign(code: Code, owner: Value, key: Value, value: Value) -> Value:
    def write(one: Value) -> Value:
        if isinstance(one, Seq) and one.cls is Array:
            store_count(code, code.at(one.pointer, exact(code, key), size_of(one.item)), one.item, value)
        elif method := special(one, "__setitem__"):
            invoke(code, method, one, key, value)
        else:
            lists.assign(code, lists.changeable(code, _list(code, one)), key, value)
        return NONE

    return cases(code, owner, write)


def delete(code: Code, owner: Value, key: Value) -> Value:
    def remove(one: Value) -> Value:
        if method := special(one, "__delitem__"):
            invoke(code, method, one, key)
        else:
            lists.pop(code, lists.changeable(code, _list(code, one)), key)
        return NONE

    return cases(code, owner, remove)


def change_slice(code: Code, owner: Value, ends: list[Value], source: Value | None) -> Value:
    """With no source, the slice is deleted."""

    def change(one: Value) -> Value:
        items = lists.changeable(code, _list(code, one))
        new = source and invoke(code, list, source)
        places = slice_indices(code, length(code, items), *ends)
        return invoke(code, assign_slice, items, places, new) if new else invoke(code, delete_slice, items, places)

    return cases(code, owner, change)
