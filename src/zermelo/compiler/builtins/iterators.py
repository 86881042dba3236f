"""The built-ins that give iterators. They are as lazy as Python's, so a list that changes under one is seen to."""

import itertools
from functools import partial
from types import GeneratorType

from zermelo.compiler.builtins.comparisons import truth
from zermelo.compiler.builtins.integers import arithmetic
from zermelo.compiler.builtins.operators import binary
from zermelo.compiler.builtins.registry import FALSE, ZERO, flag, rewrites
from zermelo.compiler.builtins.sequences import indexable, is_running, iterate, length, nth, source_of
from zermelo.compiler.frontend.flow import Merge, Variable
from zermelo.compiler.frontend.protocols import ask, caller, invoke, special, started
from zermelo.compiler.frontend.values import (
    Body,
    Const,
    Lazy,
    Lst,
    Num,
    Rec,
    Value,
    class_of,
    described,
    exact,
    fields_of,
    integer,
    is_open,
    iterator,
    keep,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import Label, Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import copied
from zermelo.compiler.runtime import generators
from zermelo.compiler.runtime.iterator_tools import all_of
from zermelo.compiler.runtime.stepping import backwards
from zermelo.compiler.shapes import Unsupported


def _is_steady(items: Value) -> bool:
    return items.steady if isinstance(items, Lazy) else not isinstance(items, Lst) and not is_running(items)


@rewrites(iter)
def _iter(code: Code, source: Value) -> Value:
    items = source_of(code, source)
    if isinstance(items, Lazy) or is_running(items):
        return items
    start = partial(started, code, generators.each_of, items)
    return iterator(code, partial(iterate, code, items), start, _is_steady(items))


@rewrites(next)
def _next(code: Code, items: Value, default: Value | None = None) -> Value:
    if not isinstance(items, Lazy) and not is_running(items):
        raise Unsupported(f"next() of {described(items)}")
    merge = Merge(code)
    code.run(iterate, code, items, merge.add)
    code.run(lambda: merge.add(code.fail(StopIteration) if default is None else default))
    return merge.finish()


@rewrites(reversed)
def _reversed(code: Code, source: Value) -> Value:
    if method := special(source, "__reversed__"):
        return invoke(code, method, source)
    if is_open(source):
        code.require(truth(code, invoke(code, isinstance, source, Const((tuple, list, str, range)))), "TypeError")
        return invoke(code, backwards, source, integer(length(code, source)))
    if isinstance(source, Lazy) or issubclass(class_of(source), set | frozenset | GeneratorType):
        code.fail("TypeError")
    items = indexable(code, source, code.site)
    size = length(code, items)

    def emit(body: Body) -> None:
        done, last = Label(), code.add(size, -1)

        def visit(step: Operand) -> None:
            index = code.sub(last, step)
            if isinstance(items, Lst):
                code.exit_if(code.test("sge", index, length(code, items)), done)
            body(nth(code, items, index))

        code.run(code.repeat, size, visit)
        code.resume(done)

    return iterator(code, emit, lambda: started(code, backwards, items, integer(size)), _is_steady(items))


@rewrites(enumerate)
def _enumerate(code: Code, source: Value, start: Value = ZERO) -> Value:
    items, first = source_of(code, source), integer(exact(code, start))

    def emit(body: Body) -> None:
        slot = code.counter()

        def visit(item: Value) -> None:
            index = code.get(slot)
            code.put(slot, code.binary(ops.COUNT_ON, index, 1))
            number = Num("int", index) if first == ZERO else arithmetic(code, "Add", Num("int", index), first)
            body(Rec(tuple, (number, item)))

        iterate(code, items, visit)

    return iterator(code, emit, lambda: started(code, generators.numbered, items, first), _is_steady(items))


@rewrites(zip)
def _zip(code: Code, first: Value, *rest: Value, strict: Value = FALSE) -> Value:
    """Sequences are indexed as they stand at each step. One iterator can drive, and any others become coroutines."""
    site = code.site
    sources = [source_of(code, one) for one in (first, *rest)]
    iterators = [at for at, one in enumerate(sources) if isinstance(one, Lazy) and not one.steady]
    running = [at for at, one in enumerate(sources) if is_running(one)]
    is_strict = flag(strict)
    if is_strict and (iterators or running):
        raise Unsupported("a strict zip() over iterators")
    for at in iterators[1:]:
        keep(code, sources[at])  # type: ignore[arg-type]

    columns = [one if at in iterators + running else indexable(code, one, (site, at)) for at, one in enumerate(sources)]
    start = None if is_strict else partial(started, code, generators.zipped, *columns)
    if iterators:
        return iterator(code, lambda body: _zip_driven(code, columns, iterators[0], site, body), start)

    def emit(body: Body) -> None:
        slot = code.counter()
        with code.looping() as done:
            index = code.get(slot)
            code.put(slot, code.add(index, 1))
            if is_strict:
                for column in columns[1:]:
                    code.require(code.test("eq", length(code, column), length(code, columns[0])), "ValueError")
            body(Rec(tuple, tuple(_row(code, columns, index, done))))

    return iterator(code, emit, start, not is_strict and all(map(_is_steady, sources)))


def _row(code: Code, columns: list[Value], index: Operand, done: Label) -> list[Value]:
    row = []
    for column in columns:
        if isinstance(column, Rec) and is_running(column):
            code.exit_if(code.negate(truth(code, ask(code, column, "_step"))), done)
            row.append(nth(code, column.fields[0], 0))
        else:
            code.exit_if(code.test("sge", index, length(code, column)), done)
            row.append(nth(code, column, index))
    return row


def _zip_driven(code: Code, columns: list[Value], driver: int, site: object, body: Body) -> None:
    """The columns before the iterator are read before it is asked, and those after it only once it has answered."""
    slot = code.counter()
    done = Label()
    before = Variable(code, (site, "before"))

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
    rows = _zip(code, first, *rest) if rest else source_of(code, first)

    def emit(body: Body) -> None:
        iterate(code, rows, lambda row: body(apply(*(fields_of(row) or ())) if rest else apply(row)))

    return iterator(
        code, emit, lambda: started(code, generators.starred if rest else generators.mapped, function, rows)
    )


@rewrites(filter)
def _filter(code: Code, function: Value, source: Value) -> Value:
    test, items = caller(code, function), source_of(code, source)

    def emit(body: Body) -> None:
        iterate(code, items, lambda item: code.when(truth(code, test(item)), lambda: body(item)))

    return iterator(code, emit, lambda: started(code, generators.filtered, function, items))


@rewrites(itertools.product)
def _product(code: Code, *factors: Value, repeat: Value | None = None) -> Value:
    site = code.site
    pools = [indexable(code, one, (site, index)) for index, one in enumerate(factors)]
    pools = [copied(code, tuple, pool.cell.shape, [pool]) if isinstance(pool, Lst) else pool for pool in pools]
    if repeat is not None and not isinstance(repeat, Const):
        code.require(code.test("sge", exact(code, repeat), 0), ValueError)
        return invoke(code, all_of, binary(code, "Mult", Rec(tuple, tuple(pools)), repeat))
    if repeat is not None:
        code.require(code.test("sge", exact(code, repeat), 0), "ValueError")
        pools *= int(repeat.thing)

    def emit(body: Body, chosen: tuple[Value, ...] = ()) -> None:
        if len(chosen) == len(pools):
            body(Rec(tuple, chosen))
        else:
            iterate(code, pools[len(chosen)], lambda item: emit(body, (*chosen, item)))

    return iterator(code, emit, lambda: started(code, generators.multiplied, *pools), steady=True)
