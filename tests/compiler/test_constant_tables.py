"""Long constants are data: right to the last item, and never written into the code."""

import itertools
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import CASES, minimax
from translating import compiled, defined, interpreted

import zermelo
from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.backend import machine
from zermelo.compiler.constant_tables import LONG, Tables
from zermelo.compiler.memory import decode
from zermelo.compiler.shapes import size_of


class Card(NamedTuple):
    rank: int
    suit: str


NUMBERS = st.integers(-5, 5) | st.integers(-(2**40), 2**40)
ITEMS = [
    NUMBERS,
    st.booleans() | NUMBERS,
    st.none() | st.tuples(NUMBERS, NUMBERS),
    st.builds(Card, NUMBERS, st.sampled_from(["hearts", "spades"])),
    st.lists(NUMBERS, max_size=3),
    st.lists(st.tuples(NUMBERS, st.booleans()), max_size=3).map(tuple),
    st.lists(st.lists(NUMBERS, max_size=2), min_size=2, max_size=2),
    st.just(()),
]


@given(st.sampled_from(ITEMS).flatmap(lambda item: st.lists(item, min_size=1, max_size=6)))
def test_a_packed_table_reads_back_as_it_was(pattern):
    things, alphabet = pattern * (LONG + 1), Alphabet()
    item, data = Tables(alphabet).packed(things)
    size = size_of(item)
    assert [decode(data[at * size : (at + 1) * size], item, alphabet) for at in range(len(things))] == things


CONSTANTS = {
    "SQUARES": {n * n - 3: n for n in range(700)},
    "GRID": {(x, y): (x * y, "odd" if x % 2 else None) for x in range(-3, 30) for y in range(0, 60, 2)},
    "PATHS": frozenset(tuple(range(start, start + size)) for start in range(-2, 40) for size in range(4)),
    "LINKS": [[(n * k) % 3000 for k in range(n % 4)] for n in range(3000)],
}


@pytest.mark.parametrize(
    "body",
    [
        "return SQUARES[a] + SQUARES.get(a * b, -1)",
        "return (a * b in SQUARES) + 2 * ((a, b) in GRID) + 4 * (tuple(range(a, b)) in PATHS)",
        "return GRID[a, b][0] + (GRID.get((b, a), (0, 0))[1] is None)",
        "return (a if b > 0 else None) in SQUARES",
        "row = LINKS if a else LINKS[:100]\nreturn sum(row[a * 400 + b]) + len(row)",
    ],
)
def test_a_long_constant_gives_pythons_answers(body):
    function = defined(body)
    function.__globals__.update(CONSTANTS)
    native, inputs = compiled(function), list(itertools.product(range(-4, 8), repeat=2))
    assert [native(*pair) for pair in inputs] == [interpreted(function, *pair) for pair in inputs]


@pytest.mark.parametrize("name", ["big_dict", "big_tuple"])
def test_rules_with_a_large_table_compile_to_a_short_text(monkeypatch, name):
    lengths, real = [], machine._compile
    monkeypatch.setattr(machine, "_compile", lambda text, effort: lengths.append(len(text)) or real(text, effort))
    game = zermelo.load(CASES / "faults" / f"{name}.py")
    solution = zermelo.solve(game)
    assert (solution.value[0], solution.engine) == (minimax(game)(game.start()), "compiled")
    assert 0 < max(lengths) < 500_000


def test_the_same_code_with_another_table_gives_that_tables_answer():
    functions = [defined("return ROW[a]") for _ in range(2)]
    for first, function in enumerate(functions):
        function.__globals__["ROW"] = tuple(range(first, first + 9000))
    natives = [compiled(function) for function in functions]
    assert [native(5, 0) for native in natives * 2] == [5, 6, 5, 6]
