"""Which rules compile unchanged, what that gains them, and what it costs."""

import os
import statistics
import sys
import tempfile
from unittest import mock

import zermelo
from benchmarks import bitboards
from benchmarks.racing import ROOT, ZERMELO, fact, process, report, timed
from zermelo.model.limits import Limits
from zermelo.solving.solver import Solver

sys.path.append(str(ROOT / "tests"))
from real_games import FOLDER

BLIND = FOLDER.with_name("blind")
LARGER = {
    "blackjack": {"double": True},
    "chopsticks": {"fingers": 14},
    "coins_in_a_row": {"n": 60},
    "domineering": {"n": 6},
    "dots_and_boxes": {"rows": 3, "cols": 3},
    "game_2048": {"n": 3},
    "hex": {"n": 5},
    "othello": {"cols": 6},
    "shut_the_box": {"tiles": 16},
    "subtraction": {"n": 100_000},
}
SMALL = {"hex": {"n": 3}, "dots_and_boxes": {"rows": 2, "cols": 2}}
INTERPRETED = mock.patch.dict(os.environ, ZERMELO_INTERPRET="1")


def rate(game, budget):
    """Nodes a second of the exact method, warm."""

    def attempt():
        solver = Solver(game, Limits.of(budget=budget))
        return solver.attempt(solver.walk()).nodes

    seconds, nodes = timed(attempt, 2)
    return nodes / seconds


def compiles(game):
    return zermelo.solve(game, budget=2000, value_only=True).engine == "compiled"


def speed_ups():
    games = {path.stem: zermelo.load(path, set=LARGER.get(path.stem)) for path in sorted(FOLDER.glob("*.py"))}
    games = {name: game for name, game in games.items() if name != "wrapped_chess" and not hasattr(game, "sees")}
    ratios = {}
    for name, game in games.items():
        if compiles(game):
            with INTERPRETED:
                slow = rate(game, 10_000)
            ratios[name] = rate(game, 500_000) / slow
        fact(name, f"{ratios[name]:.0f} times the interpreter's nodes a second" if name in ratios else "interpreted")
    fact("real rules that compile", f"{len(ratios)} of {len(games)}", len(ratios) == len(games))
    median, least = statistics.median(ratios.values()), min(ratios.values())
    fact("their gain", f"a median of {median:.0f} times, and {least:.0f} at least", median >= 50 and least >= 10)


def beside_bitboards():
    for name, bitboard in (("hex", bitboards.Hex), ("dots_and_boxes", bitboards.Dots)):
        rules = type(zermelo.load(FOLDER / f"{name}.py"))
        small = [zermelo.solve(game(**SMALL[name]), value_only=True).value for game in (rules, bitboard)]
        assert small[0] == small[1] != (0, 0)
        natural, tuned = (rate(game(**LARGER[name]), 2_000_000) for game in (rules, bitboard))
        figures = f"{1e9 / natural:.0f} ns a node, and {1e9 / tuned:.0f} ns with bitboards: {tuned / natural:.1f} times"
        fact(name, figures, tuned <= 5 * natural)


def many_sizes():
    rules = type(zermelo.load(FOLDER / "subtraction.py"))

    def solve_all():
        return [zermelo.solve(rules(n=n), value_only=True, threads=1).value[0] for n in range(1, 1001)]

    ours, values = timed(solve_all, 2)
    with INTERPRETED:
        theirs, reference = timed(solve_all, 1)
    assert values == reference == [-1 if n % 7 in (0, 2) else 1 for n in range(1, 1001)]
    report("subtraction, n = 1 to 1,000", ours, "interpreted", theirs, 1)


def first_compile():
    command = ZERMELO, "solve", "connect-four", "--set", "width=4", "--set", "height=4", "--value-only"
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, ZERMELO_CACHE=empty):
        cold, warm = process(*command)[0], process(*command)[0]
    fact("Connect Four, 4x4, whole command", f"{cold:.2f} s with an empty cache, then {warm:.2f} s")


def main():
    first_compile()
    speed_ups()
    blind = [compiles(zermelo.load(path)) for path in sorted(BLIND.glob("*.py"))]
    fact("rules written blind that compile", f"{sum(blind)} of {len(blind)}", sum(blind) >= 0.9 * len(blind))
    beside_bitboards()
    many_sizes()
