"""The built-ins that give iterators. They are as lazy as Python's, so a list that changes under one is seen to."""

import itertools

from zermelo.compiler.backend.code import Code, Label
from zermelo.compiler.backend.storage import copied
from zermelo.compiler.builtins.arithmetic import arithmetic
from zermelo.compiler.builtins.comparisons import truth
from zermelo.compiler.builtins.library import FALSE, ZERO, caller, flag, rewrites
from zermelo.compiler.builtins.sequences import indexable, iterate, length, nth, settled
from zermelo.compiler.frontend.flow import Variable
from zermelo.compiler.frontend.values import (
    Body,
    Const,
    Lazy,
    Lst,
    Num,
    Rec,
    Value,
    class_of,
    exact,
    fields_of,
    integer,
)
from zermelo.compiler.shapes import Unsupported


def _is_steady(items: Value) -> bool:
    return items.steady if isinstance(items, Lazy) else not isinstance(items, Lst)


@rewrites(reversed)
def _reversed(code: Code, source: Value) -> Value:
    if isinstance(source, Lazy) or issubclass(class_of(source), set | frozenset):
        code.fail("TypeError")
    items = indexable(code, source, code.site)
    size = length(code, items)

    def emit(body: Body) -> None:
        done, last = code.label(), code.add(size, -1)

        def visit(step: str) -> None:
            index = code.op(f"sub i64 {last}, {step}")
            if isinstance(items, Lst):
                code.exit_if(code.test("sge", index, length(code, items)), done)
            body(nth(code, items, index))

        code.run(code.repeat, size, visit)
        code.resume(done)

    return Lazy(emit, code.loops, steady=_is_steady(items))


@rewrites(enumerate)
def _enumerate(code: Code, source: Value, start: Value = ZERO) -> Value:
    items, first = settled(code, source), integer(exact(code, start))

    def emit(body: Body) -> None:
        slot = code.counter()

        def visit(item: Value) -> None:
            index = code.get(slot)
            code.put(slot, code.op(f"add nsw nuw i64 {index}, 1"))
            number = Num("int", index) if first == ZERO else arithmetic(code, "Add", Num("int", index), first)
            body(Rec(tuple, (number, item)))

        iterate(code, items, visit)

    return Lazy(emit, code.loops, steady=_is_steady(items))


@rewrites(zip)
def _zip(code: Code, first: Value, *rest: Value, strict: Value = FALSE) -> Value:
    """Sequences are indexed as they stand at each step. One iterator can drive; steady ones are listed first."""
    site, sources = code.site, [settled(code, one) for one in (first, *rest)]
    drivers = [at for at, one in enumerate(sources) if isinstance(one, Lazy) and not one.steady]
    if len(drivers) > 1 or (drivers and flag(strict)):
        raise Unsupported("this zip() over iterators; make lists of them")
    columns = [one if at in drivers else indexable(code, one, (site, at)) for at, one in enumerate(sources)]
    if drivers:
        return Lazy(lambda body: _zip_driven(code, columns, drivers[0], site, body), code.loops)

    def emit(body: Body) -> None:
        slot = code.counter()
        with code.looping() as done:
            index = code.get(slot)
            code.put(slot, code.add(index, 1))
            for column in columns[1:] if flag(strict) else ():
                code.require(code.test("eq", length(code, column), length(code, columns[0])), "ValueError")
            body(Rec(tuple, tuple(_row(code, columns, index, done))))

    return Lazy(emit, code.loops, steady=not flag(strict) and all(map(_is_steady, sources)))


def _row(code: Code, columns: list[Value], index: str, done: Label) -> list[Value]:
    for column in columns:
        code.exit_if(code.test("sge", index, length(code, column)), done)
    return [nth(code, column, index) for column in columns]


def _zip_driven(code: Code, columns: list[Value], driver: int, site: object, body: Body) -> None:
    """The columns before the iterator are read before it is asked, and those after it only once it has answered."""
    slot, done, before = code.counter(), code.label(), Variable(code, (site, "before"))

    def read_ahead() -> None:
        before.set(Rec(tuple, tuple(_row(code, columns[:driver], code.get(slot), done))))

    def visit(item: Value) -> None:
        index = code.get(slot)
        code.put(slot, code.add(index, 1))
        body(Rec(tuple, (*(fields_of(before.get()) or ()), item, *_row(code, columns[driver + 1 :], index, done))))
        read_ahead()

    code.run(read_ahead)
    code.run(iterate, code, columns[driver], visit)
    code.resume(done)


@rewrites(map)
def _map(code: Code, function: Value, first: Value, *rest: Value) -> Value:
    apply = caller(code, function)
    if function == Const(None):
        code.fail("TypeError")
    rows = _zip(code, first, *rest) if rest else settled(code, first)

    def emit(body: Body) -> None:
        iterate(code, rows, lambda row: body(apply(*(fields_of(row) or ())) if rest else apply(row)))

    return Lazy(emit, code.loops)


@rewrites(filter)
def _filter(code: Code, function: Value, source: Value) -> Value:
    test, items = caller(code, function), settled(code, source)

    def emit(body: Body) -> None:
        iterate(code, items, lambda item: code.when(truth(code, test(item)), lambda: body(item)))

    return Lazy(emit, code.loops)


@rewrites(itertools.product)
def _product(code: Code, *factors: Value, repeat: Value | None = None) -> Value:
    site = code.site
    pools = [indexable(code, one, (site, index)) for index, one in enumerate(factors)]
    pools = [copied(code, tuple, pool.cell.shape, [pool]) if isinstance(pool, Lst) else pool for pool in pools]
    if repeat is not None:
        flag(repeat)
        code.require("true" if int(exact(code, repeat)) >= 0 else "false", "ValueError")
        pools *= int(exact(code, repeat))

    def emit(body: Body, chosen: tuple[Value, ...] = ()) -> None:
        if len(chosen) == len(pools):
            body(Rec(tuple, chosen))
        else:
            iterate(code, pools[len(chosen)], lambda item: emit(body, (*chosen, item)))

    return Lazy(emit, code.loops, steady=True)
