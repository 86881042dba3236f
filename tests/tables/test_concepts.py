"""Correlated, stable and logit equilibria, each against a check that shares no code with the solver."""

import itertools
import math
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linprog

import zermelo
from zermelo import Table, solve
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted, Limits
from zermelo.tables.correlated import Polytope

CHICKEN = Table([[6, 2], [7, 0]], [[6, 7], [2, 0]], actions=[["swerve", "straight"]] * 2)
SHAPES = st.sampled_from([(2, 2), (3, 2), (4, 4), (1, 3), (2, 2, 2), (3, 2, 2), (9, 9)])
GRIDS = SHAPES.flatmap(lambda shape: arrays(int, (len(shape), *shape), elements=st.integers(-4, 4), fill=st.nothing()))


def temptations(grids):
    """A row for each action that may be told and each that may be played: the gain in each cell."""
    for player, grid in enumerate(grids):
        for told, other in itertools.permutations(range(grid.shape[player]), 2):
            row = np.zeros(grid.shape, int)
            np.moveaxis(row, player, 0)[told] = grid.take(other, player) - grid.take(told, player)
            yield row.ravel()


def best_by_floats(grids, gains):
    rows = np.array(list(temptations(grids)))
    return -linprog(-gains.ravel(), rows, np.zeros(len(rows)), np.ones((1, gains.size)), [1]).fun


def test_aumanns_chicken_pays_more_than_any_nash_equilibrium():
    found = solve(CHICKEN, concept="correlated")
    assert (found.status, found.value, found.ranges) == ("exact", (F(21, 4), F(21, 4)), ((2, 7), (2, 7)))
    assert {one.actions: one.share for one in found.distribution} == {
        ("swerve", "swerve"): F(1, 2),
        ("swerve", "straight"): F(1, 4),
        ("straight", "swerve"): F(1, 4),
    }


@given(GRIDS)
def test_a_correlated_equilibrium_is_obeyed_and_no_other_pays_more(grids):
    found, shares = solve(Table(*grids), concept="correlated"), np.zeros(grids[0].shape, object)
    for one in found.distribution:
        shares[tuple(int(name) - 1 for name in one.actions)] = one.share
    assert shares.sum() == 1
    assert shares.min() >= 0
    assert all(row @ shares.ravel() <= 0 for row in temptations(grids))
    assert found.value == tuple((grid * shares).sum() for grid in grids)
    assert sum(found.value) == pytest.approx(best_by_floats(grids, grids.sum(axis=0)), abs=1e-7)
    for grid, span in zip(grids, found.ranges):
        assert span == pytest.approx((-best_by_floats(grids, -grid), best_by_floats(grids, grid)), abs=1e-7)


def test_a_difference_that_floats_cannot_see_decides_the_correlated_equilibrium():
    grid = np.eye(9, dtype=object) * 10**30
    grid[4, 4] += 1
    assert Polytope(Table(grid, grid), Limits.of()).best(grid).shares == {40: 1}


def test_shares_that_floats_cannot_see_are_found():
    grids = np.random.default_rng(1).integers(0, 1000, (2, 100, 100))
    found = Polytope(Table(*grids), Limits.of()).best(grids.sum(axis=0)).shares
    unit, weights = math.lcm(*(share.denominator for share in found.values())), np.zeros((100, 100), object)
    weights.flat[list(found)] = [int(share * unit) for share in found.values()]
    assert 0 < min(found.values()) < 1e-12
    for told, paid in (weights, grids[0]), (weights.T, grids[1].T):
        for action, row in enumerate(told):
            earned = paid[:, row > 0].astype(object) @ row[row > 0]
            assert np.max(earned) == earned[action]


def test_an_end_of_a_range_that_is_not_found_gets_a_proved_bound(monkeypatch):
    best = Polytope.best

    def only_the_most(self, gains):
        if gains.max() <= 0:
            raise Exhausted(OUT_OF_MEMORY)
        return best(self, gains)

    monkeypatch.setattr(Polytope, "best", only_the_most)
    found = solve(CHICKEN, concept="correlated")
    assert (found.status, found.ranges) == ("exact", ((None, 7), (None, 7)))
    assert "Row's least is no lower than 2" in " ".join(found.notes)


def test_past_a_limit_a_nash_equilibrium_stands_in_and_says_so(monkeypatch):
    def stopped(*_):
        raise Exhausted(OUT_OF_MEMORY)

    monkeypatch.setattr(Polytope, "best", stopped)
    found = solve(CHICKEN, concept="correlated")
    assert (found.status, found.value, len(found.distribution)) == ("estimated", None, 1)
    assert "from 9, which this pays, to 12" in found._repr_html_()


def symmetric(rows):
    return Table(rows, np.array(rows, object).T)


def stable_mixes(rows):
    found = solve(symmetric(rows), concept="stable")
    assert (found.status, found.complete) == ("exact", True)
    return {one.strategies[0] for one in found.equilibria}


@pytest.mark.parametrize(
    ("rows", "mixes"),
    [
        ([[-1, 2], [0, 1]], {(F(1, 2), F(1, 2))}),  # hawk and dove
        ([[6, 2], [7, 0]], {(F(2, 3), F(1, 3))}),  # which also has two equilibria that are not symmetric
        ([[4, 0], [3, 3]], {(1, 0), (0, 1)}),
        ([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], set()),
        ([[0, -1, 2], [2, 0, -1], [-1, 2, 0]], {(F(1, 3),) * 3}),
        ([[1, 1], [1, 0]], {(1, 0)}),  # by the second condition
        ([[1, 1], [1, 1]], set()),
        ([[5]], {(1,)}),
    ],
)
def test_textbook_stable_strategies_are_found(rows, mixes):
    assert stable_mixes(rows) == mixes


def resists(payoffs, mix, mutants):
    """Maynard Smith's definition, in integers."""
    for mutant in mutants:
        change = mutant * mix.sum() - mix * mutant.sum()
        if change.any() and (change @ payoffs @ mix, change @ payoffs @ change) >= (0, 0):
            return False
    return True


@settings(max_examples=150)
@given(st.integers(2, 4).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 2), fill=st.nothing())))
def test_the_stable_strategies_are_the_equilibria_that_resist_every_mutant(payoffs):
    def whole(mix):
        return np.array([int(share * math.lcm(*(one.denominator for one in mix))) for share in mix])

    mixes = {one.strategies[0] for one in solve(symmetric(payoffs), all=True).equilibria}
    mutants = [np.array(one) for one in itertools.product(range(6), repeat=len(payoffs)) if any(one)]
    assert stable_mixes(payoffs) == {mix for mix in mixes if resists(payoffs, whole(mix), mutants)}


def test_an_asymmetric_table_has_no_stable_strategies_to_ask_for(run):
    message = run("solve", "battle-of-the-sexes", "--concept", "stable").refusal
    assert "symmetric" in message
    assert "(opera, opera)" in message


def test_columns_in_another_order_are_still_symmetric():
    table = Table([[2, -1], [1, 0]], [[0, -1], [1, 2]], actions=[["hawk", "dove"], ["dove", "hawk"]])
    assert solve(table, concept="stable").equilibria[0].strategies[0] == (F(1, 2), F(1, 2))


@settings(max_examples=40)
@given(GRIDS, st.sampled_from([0, 0.3, 2, 15]))
def test_logit_shares_answer_each_other(grids, rationality):
    found = solve(Table(*grids), concept="quantal", rationality=rationality)
    mixes = [np.array(mix, float) for mix in found.equilibria[0].strategies]
    assert found.status == "estimated"
    for player, grid in enumerate(grids):
        earned = np.moveaxis(grid, player, 0)
        for mix in reversed(mixes[:player] + mixes[player + 1 :]):
            earned = earned @ mix
        weights = np.exp(rationality * (earned - earned.max()))
        assert mixes[player] == pytest.approx(weights / weights.sum(), abs=1e-6)


@settings(max_examples=40)
@given(GRIDS)
def test_the_limit_of_the_logit_branch_is_a_nash_equilibrium(grids):
    found = solve(Table(*grids), concept="quantal")
    assert found.equilibria[0].regret < 1e-2
    assert (found.status == "exact") == (found.equilibria[0].regret == 0)


def test_the_logit_branch_ends_at_the_risk_dominant_equilibrium():
    assert solve(symmetric([[4, 0], [3, 3]]), concept="quantal").equilibria[0].strategies == ((0, 1), (0, 1))


@pytest.mark.parametrize("size", [100, 10**4, 10**8])
def test_the_logit_path_keeps_to_its_branch_where_another_comes_near(size):
    for grid in ([[size, 0], [0, size + 1]], [[size, 0, 0], [0, size, 0], [0, 0, size + 1]]):
        found = solve(symmetric(grid), concept="quantal")
        assert found.value == (size + 1, size + 1) and len(found.notes) == 1


def test_a_huge_loss_that_nobody_risks_does_not_hide_the_logit_limit():
    assert solve(symmetric([[-(10**12)] * 3, [0, 2, 0], [0, 0, 3]]), concept="quantal").value == (3, 3)


def test_the_steps_test_a_mixed_equilibrium_that_is_not_stable():
    steps = solve(symmetric([[4, 0], [3, 3]]), concept="stable", steps=True).steps
    assert [step for step in steps if "3/4" in step and step.endswith("not stable.")]


def test_balance_shows_that_imperfect_players_pick_a_dead_option():
    table = Table([[0, -1, 1, 1], [1, 0, -1, 1], [-1, 1, 0, 1], [-1, -1, -1, 0]])
    options = zermelo.balance(table, rationality=1).players[0].actions
    mix = solve(table, concept="quantal", rationality=1).equilibria[0].strategies[0]
    assert [one.quantal_share for one in options] == pytest.approx(mix)
    assert options[3].share == 0 < options[3].quantal_share < 0.25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chicken", "--rationality", "2"], "goes with --concept quantal"),
        (["chicken", "--concept", "quantal", "--rationality", "-1"], "--rationality"),
        (["chicken", "--concept", "correlated", "--all"], "--all lists Nash equilibria"),
        (["tic-tac-toe", "--concept", "correlated"], "table"),
    ],
)
def test_a_concept_that_does_not_fit_is_refused(run, arguments, message):
    assert message in run("solve", *arguments).refusal


@pytest.mark.parametrize("concept", ["nash", "correlated", "stable", "quantal"])
def test_the_steps_print_the_table_that_they_talk_about(concept):
    steps = [" ".join(line.split()) for line in solve(CHICKEN, concept=concept, steps=True).steps]
    assert steps[1:4] == ["swerve straight", "swerve 6, 6 2*, 7*", "straight 7*, 2* 0, 0"]
