"""All 13 boxes of Yahtzee from its plain rules, beside a solver that was written for that game alone."""

import yatzy_solver

from benchmarks.racing import fact, timed
from benchmarks.whole import RULES, figures, is_right, solved


def main():
    theirs, _ = timed(lambda: yatzy_solver.Solver.build(yatzy_solver.Variant("american+no-bonus")))
    fact("yatzy-solver, on every core", f"{theirs:.1f} s")
    run, answer = solved(RULES / "yahtzee.py", "--seconds=0", "--memory=3.5G")
    fact(
        "the value",
        f"{answer.get('estimate')}, {answer.get('nodes', 0):,} nodes",
        is_right(answer, "245.8707745141", 1e-6),
    )
    fact("within 30 minutes and 4 GiB", figures(run), run.seconds <= 1800 and run.memory <= 4096)
