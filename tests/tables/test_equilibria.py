from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import HARD_TABLES, assert_equilibrium, extreme_equilibria

import zermelo
from zermelo.tables import vertices


def pairs(low, high, most=4):
    return st.tuples(st.integers(1, most), st.integers(1, most), st.integers(0, 10**6)).map(
        lambda drawn: np.random.default_rng(drawn[2]).integers(low, high, (2, *drawn[:2]))
    )


def listed(table, **options):
    solution = zermelo.solve(table, all=True, **options)
    assert solution.complete
    found = [one.strategies for one in solution.equilibria]
    assert len(found) == len(set(found))
    return set(found)


@pytest.mark.parametrize("name", HARD_TABLES)
def test_every_hard_table_has_its_known_equilibria(name):
    case = HARD_TABLES[name]
    known = {tuple(tuple(map(Fraction, mix)) for mix in pair) for pair in case["extreme"]}
    assert listed(zermelo.Table(case["row"], case["column"])) == known


@given(pairs(0, 3), st.booleans())
def test_degenerate_tables_agree_with_brute_force(grids, zero_sum):
    row, column = grids[0], -grids[0] if zero_sum else grids[1]
    assert listed(zermelo.Table(row, column)) == extreme_equilibria(row.tolist(), column.tolist())


@pytest.mark.parametrize("seed, top", [(0, 3), (1, 3), (2, 2), (3, 100), (4, 2**20)])
def test_compiled_and_interpreted_enumeration_agree(monkeypatch, seed, top):
    table = zermelo.Table(*np.random.default_rng(seed).integers(0, top, (2, 7, 8)))
    compiled = listed(table)
    monkeypatch.setattr(vertices, "_WIDEST", 0)
    assert compiled == listed(table)


@given(pairs(0, 20, 9))
def test_one_equilibrium_of_any_table_is_proved(grids):
    grids[1] = -grids[0] * 2 + grids[1] % 3  # nearly opposed, so that few have a pure equilibrium
    table = zermelo.Table(*grids)
    (equilibrium,) = zermelo.solve(table).equilibria
    assert equilibrium.regret == 0
    assert_equilibrium(table, equilibrium)


def test_equilibria_are_grouped_into_connected_sets():
    segment, apart = (
        zermelo.Table(HARD_TABLES[name]["row"], HARD_TABLES[name]["column"]) for name in ("segment", "unreachable")
    )
    assert zermelo.solve(segment, all=True).components == ((0, 1),)
    assert len(zermelo.solve(apart, all=True).components) == 3


def test_an_enumeration_that_is_cut_short_says_so():
    table = zermelo.Table(*np.random.default_rng(0).integers(0, 100, (2, 14, 14)))
    solution = zermelo.solve(table, all=True, budget=500)
    assert solution.complete is False and "incomplete" in solution.notes[0]
    assert all(one.regret == 0 for one in solution.equilibria)


def test_a_mix_can_dominate_where_no_single_action_does():
    solution = zermelo.solve(zermelo.Table([[3, 0], [0, 3], [1, 1]], [[1, 0], [1, 0], [0, 1]]))
    assert [(one.round, one.player, one.action) for one in solution.dominance] == [
        (1, 0, "3"),
        (2, 1, "2"),
        (3, 0, "2"),
    ]
    assert set(solution.dominance[0].by) == {"1", "2"}
    assert (solution.maximin, solution.minimax, solution.pure) == ((1, 0), (3, 1), ((0, 0),))


@pytest.mark.parametrize(
    "name, count",
    [
        ("rock-paper-scissors", 1),
        ("prisoners-dilemma", 1),
        ("chicken", 3),
        ("stag-hunt", 3),
        ("battle-of-the-sexes", 3),
    ],
)
def test_the_built_in_tables_have_their_textbook_counts(name, count):
    assert len(listed(zermelo.load(name))) == count


def test_three_players_get_a_mix_with_its_measured_regret():
    first, second, third = np.indices((2, 2, 2))
    table = zermelo.Table(first == second, second == third, third != first)  # Jordan's matching pennies
    solution = zermelo.solve(table)
    assert solution.pure == () and solution.status == "exact"
    assert solution.equilibria[0].strategies == ((Fraction(1, 2),) * 2,) * 3
    rough = zermelo.Table(*np.random.default_rng(5).integers(0, 100, (3, 3, 3, 3)))
    for equilibrium in zermelo.solve(rough).equilibria:
        assert_equilibrium(rough, equilibrium)
        assert equilibrium.regret < 1e-6 and (equilibrium.status == "exact") == (equilibrium.regret == 0)
