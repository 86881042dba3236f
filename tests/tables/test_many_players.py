import itertools
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import fsolve

from zermelo import Table, load, solve

CASES = Path(__file__).parent.parent / "cases"


def gains(grids, shares):
    """For each player of two actions: what the first earns over the second."""
    mixes, found = [np.array([share, 1 - share]) for share in shares], []
    for player, grid in enumerate(grids):
        earned = np.moveaxis(grid, player, 0)
        for mix in reversed(mixes[:player] + mixes[player + 1 :]):
            earned = earned @ mix
        found.append(earned[0] - earned[1])
    return np.array(found)


def by_newton(grids):
    """From many starts, on each face of the cube."""
    found = set()
    for face in itertools.product([0, 1, np.nan], repeat=len(grids)):
        shares, free = np.array(face, float), np.isnan(face)

        def errors(guess, shares=shares, free=free):
            shares[free] = guess
            return gains(grids, shares)[free]

        for start in itertools.product([0.1, 0.5, 0.9], repeat=free.sum()):
            errors(fsolve(errors, start, full_output=True, xtol=1e-13)[0] if free.any() else [])
            lead = gains(grids, shares)
            if shares.min() >= 0 and shares.max() <= 1 and (np.maximum(lead, 0) - shares * lead).max() < 1e-7:
                found.add(tuple(shares.round(6) + 0.0))
    return sorted(found)


@pytest.mark.thinned(3)
@pytest.mark.parametrize("seed", range(24))
def test_a_complete_list_has_what_newtons_method_finds(seed):
    grids = np.random.default_rng(seed).integers(0, 1000, (3, 2, 2, 2))
    found = solve(Table(*grids), all=True)
    assert found.complete
    assert sorted(tuple(round(float(mix[0]), 6) for mix in one.strategies) for one in found.equilibria) == by_newton(
        grids
    )


def test_an_irrational_equilibrium_has_intervals_that_hold_it():
    """Each is indifferent when the other two's shares have a product of 1/2, so each share is the root of 1/2."""
    grids = np.zeros((3, 2, 2, 2), int)
    for player, grid in enumerate(grids):
        np.moveaxis(grid, player, 0)[0] = [[1, -1], [-1, -1]]
    (mixed,) = [one for one in solve(Table(*grids), all=True).equilibria if one.status != "exact"]
    assert mixed.status == "bounded"
    for (least, most), _ in mixed.intervals:
        assert least**2 < F(1, 2) < most**2
        assert most - least < 1e-9


def test_a_continuum_is_never_called_complete(run, write):
    file = write("flat.nfg", 'NFG 1 R "" { "a" "b" "c" } { 2 2 2 }\n' + "0 " * 24)
    assert run("solve", file, "--all", "--json").json["complete"] is False
    assert "(incomplete)" in run("solve", file, "--all").out


@pytest.mark.parametrize(("name", "count"), [("2x2x2", 9), ("2x2x2x2", 3), ("3x3x3", 5)])
def test_gambits_tables_have_their_published_counts(public, name, count):
    found = solve(load(public / "gambit" / f"{name}.nfg"), all=True)
    assert (len(found.equilibria), found.complete) == (count, True)
