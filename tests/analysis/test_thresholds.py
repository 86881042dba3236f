from fractions import Fraction as F

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from zermelo import Table, balance, sweep


def viable(grid, cell):
    rows = grid.tolist()
    rows[0][0] = cell
    return tuple(tuple(one.name for one in side.actions if one.most) for side in balance(Table(rows)).players)


def test_a_threshold_between_two_points_is_exact(run, write):
    file = write("t.csv", ",r,p,s\nR,0,-1,2\nP,2,0,-1\nS,-1,2,0\n")
    (only,) = run("sweep", file, "--vary", "R:s=-3..5", "--json").json["thresholds"]
    assert (only["at"], only["value"], only["after"]) == ("-1/3", ["-1/4", "1/4"], [list("RPS"), list("rps")])
    assert "Above R:s=-1/3" in run("sweep", file, "--vary", "R:s=-3..5").out


@settings(max_examples=25)
@given(arrays(int, st.sampled_from([(2, 2), (3, 3), (2, 4), (4, 3)]), elements=st.integers(-3, 3), fill=st.nothing()))
def test_the_viable_options_change_at_the_thresholds_and_nowhere_else(grid):
    found, hair = sweep(Table(grid), vary={"1:1": [-6, 6]}, threads=1).thresholds, F(1, 10**9)
    for one in found:
        assert (viable(grid, one.at - hair), viable(grid, one.at + hair)) == (one.before, one.after)
    probes = [F(int(step), 2) + F(1, 997) for step in np.arange(-12, 12)]
    seen = [viable(grid, probe) for probe in probes]
    for low, high, before, after in zip(probes, probes[1:], seen, seen[1:]):
        assert before == after or any(low < one.at < high for one in found)
