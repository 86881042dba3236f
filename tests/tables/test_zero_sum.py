from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import ROOT, assert_equilibrium, float_saddle

import zermelo
from zermelo.model.limits import Limits
from zermelo.tables import interior_point, lifting, linear_program, zero_sum


def tables(cells, most=6):
    return st.integers(1, most).flatmap(
        lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), min_size=1, max_size=most)
    )


def proved(rows):
    table = zermelo.Table(rows)
    solution = zermelo.solve(table)
    assert solution.status == "exact" and solution.equilibria[0].regret == 0
    assert_equilibrium(table, solution.equilibria[0])
    return solution


def test_the_duel_has_the_textbooks_equilibrium():
    solution = zermelo.solve(zermelo.load(ROOT / "examples" / "duel.csv"))
    assert solution.value == (-4, 4)
    assert [list(map(str, mix)) for mix in solution.equilibria[0].strategies] == [
        ["1/3", "0", "0", "2/3"],
        ["1/4", "3/4", "0", "0", "0"],
    ]


@given(tables(st.integers(-3, 3)))
def test_small_tables_with_ties_agree_with_scipy(rows):
    assert float(proved(rows).value[0]) == pytest.approx(float_saddle(rows)[0], abs=1e-9)


@given(tables(st.sampled_from([0, 1, 10**30, -(10**30), Fraction(1, 10**30), 1 + Fraction(1, 10**20), 10**400])))
def test_huge_and_tiny_entries_together_are_proved(rows):
    proved(rows)


@given(tables(st.integers(-9, 9)))
def test_a_duplicate_row_leaves_the_value_unchanged(rows):
    assert proved(rows + rows[:1]).value == proved(rows).value


@pytest.mark.parametrize("kind", ["random", "symmetric", "degenerate", "twentieth digit", "wild", "wide"])
def test_tables_large_enough_for_floats_are_proved(kind):
    draw = np.random.default_rng(1).integers
    base, small = draw(-100, 101, (40, 40)), draw(-1, 2, (40, 40))
    proved(
        {
            "random": base,
            "symmetric": base - base.T,
            "degenerate": small[np.ix_(draw(0, 9, 40), draw(0, 9, 40))],
            "twentieth digit": small[np.ix_(draw(0, 4, 40), draw(0, 4, 40))].astype(object) * 10**20 + base,
            "wild": base.astype(object) * Fraction(10) ** (30 * small).astype(object),
            "wide": draw(-100, 101, (2, 900)),
        }[kind]
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_wrong_proposal_is_caught_and_repaired(monkeypatch, seed):
    chooser = np.random.default_rng(seed)
    rows = chooser.integers(-9, 10, (25, 25))
    right = proved(rows).value
    basis = tuple(sorted(chooser.permutation(25)[:8].tolist()) for _ in range(2))
    monkeypatch.setattr(zero_sum, "propose", lambda *_: zero_sum.Proposal(basis, None, None))
    monkeypatch.setattr(linear_program.LinearProgram, "_propose", lambda *_: basis)
    assert linear_program.prove(rows + 10, [1] * 25, [1] * 25, basis) is None
    assert proved(rows).value == right


@pytest.mark.parametrize("top", [2, 100, 10**6])
def test_the_interior_method_and_lifting_agree_with_pivoting_and_flint(monkeypatch, top):
    rows = np.random.default_rng(top).integers(1, top + 1, (70, 90))
    right = proved(rows).equilibria
    basis = interior_point.interior_basis(rows, Limits())
    assert basis == zero_sum.propose(rows, Limits()).basis
    monkeypatch.setattr(lifting, "LEAST_SIZE", 2)
    monkeypatch.setattr(interior_point, "LEAST_SIDE", 2)
    square, ones = rows[np.ix_(*basis[::-1])], [1] * len(basis[0])
    assert lifting.lifted(square, linear_program.to_flint(square), ones, ones) and proved(rows).equilibria == right
    assert lifting.lifted(square, linear_program.to_flint(square + 1), ones, ones) is None  # the check is a real one


def test_a_table_that_runs_out_of_time_gets_true_bounds():
    rows = np.random.default_rng(2).integers(-9, 10, (15, 15))
    from zermelo.solving.table_solver import solve_table

    cut = solve_table(zermelo.Table(rows), Limits(seconds=1e-9))
    assert cut.status == "bounded" and cut.value is None
    assert cut.bounds[0] <= proved(rows).value[0] <= cut.bounds[1]


def test_a_huge_cell_does_not_send_a_table_to_exact_pivoting(monkeypatch):
    rows = np.random.default_rng(0).integers(-100, 100, (40, 40))
    rows[3, 5] = -(10**12)
    monkeypatch.setattr(zero_sum, "LinearProgram", None)
    proved(rows)
