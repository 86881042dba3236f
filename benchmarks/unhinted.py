"""Proofs from bare rules, each in a process of its own with the rules compiled already.

"Plain" is the search with no scouting, no penalties in its history and no range for the score.
"""

import contextlib
import multiprocessing
import statistics
import time
from typing import NamedTuple
from unittest import mock

import zermelo
from benchmarks import bitboards
from benchmarks.plain_four import PlainFour
from benchmarks.racing import ROOT, fact, verdict
from zermelo.compiler.marks import kernel
from zermelo.engine.picking import Engine
from zermelo.games.kalah import Kalah
from zermelo.model.limits import Limits
from zermelo.search import alphabeta, prover
from zermelo.search.ordering import history_slot
from zermelo.solving.solver import Solver

PATIENCE = 54  # seconds, which is what an exact method gets by default
HINTS = ("bounds", "priority")
BareKalah = type("Kalah", (zermelo.Game,), {name: part for name, part in vars(Kalah).items() if name not in HINTS})


def written(name, **setting):
    return lambda: zermelo.load(ROOT / "tests" / "cases" / "rules" / f"{name}.py", set=setting)


# The rules, and their value where it is known.
AS_WRITTEN = {
    "Hex 5x5, as first written": (written("hex", n=5), 1),
    "Domineering 7x7, as first written": (written("domineering", n=7), 1),
    "Breakthrough 5x5, as first written": (written("breakthrough", width=5), -1),
}
BESIDE_PLAIN = {
    "Hex 5x5, bitboards": (lambda: bitboards.Hex(n=5), 1),
    "Domineering 7x7, bitboards": (lambda: bitboards.Domineering(n=7), 1),
    "Breakthrough 5x5, bitboards": (lambda: bitboards.Breakthrough(width=5), -1),
    "Connect Four 6x5": (lambda: PlainFour(width=6, height=5), 0),
    "Connect Four 5x6": (lambda: PlainFour(width=5, height=6), 0),
    "Breakthrough 4x5": (written("breakthrough", width=4), -1),
    "Clobber 4x6": (lambda: bitboards.Clobber(width=6), None),
    "Othello 5x5": (written("othello", rows=5, cols=5), None),
    "Dots and Boxes 3x3": (written("dots_and_boxes", rows=3, cols=3), -3),
    "Kalah, 4 pits and 5 seeds": (lambda: BareKalah(pits=4, seeds=5), None),
    "the card duel, 11 turns": (lambda: zermelo.load("card-duel", set={"turn_limit": 11}), None),
}
LONG_SHOTS = {
    "Othello 4x6": (written("othello", cols=6), 16),
    "Clobber 5x5": (lambda: bitboards.Clobber(width=5, height=5), None),
    "Quarto": (written("quarto"), 0),
}
GAMES = AS_WRITTEN | BESIDE_PLAIN | LONG_SHOTS


class Attempt(NamedTuple):
    value: object  # None if it was not proved
    seconds: float
    nodes: int
    plays: int

    def __str__(self):
        shown = "not proved" if self.value is None else self.value
        return f"{shown} | {self.seconds:.1f} | {self.nodes / 1e6:.1f} | {self.plays / 1e6:.0f}"


@kernel
def _no_penalties(stack, frame, work):
    stack.history[history_slot(stack.options[frame.next - 1].move, frame.mover)] += work * work


@contextlib.contextmanager
def _plainly():
    with (
        mock.patch.object(alphabeta, "credit_cut", _no_penalties),
        mock.patch.object(prover.Prover, "_has_grown_large", lambda _: False),
        mock.patch.dict(prover.SCOUTING_NODES, compiled=1 << 62),
        mock.patch.object(Engine, "score_range", (None, None)),
    ):
        yield


def _attempt(name, seconds, plain):
    game, crews, make_crew = GAMES[name][0](), [], prover.Crew

    def noted(*arguments):
        crews.append(make_crew(*arguments))
        return crews[-1]

    with _plainly() if plain else contextlib.nullcontext():
        with mock.patch.dict(prover.SCOUTING_NODES, {} if plain else {"compiled": 1}):
            warming = Solver(game, Limits.of(budget=200_000))
            warming.attempt(warming.walk())
        solver, began = Solver(game, Limits.of(seconds=seconds)), time.perf_counter()
        with mock.patch.object(prover, "Crew", noted):
            outcome = solver.attempt(solver.walk())
    value = outcome.solution.value[0] if outcome.solution else None
    assert value is None or GAMES[name][1] in (None, value), name
    return Attempt(value, time.perf_counter() - began, outcome.nodes, sum(crew.plays for crew in crews))


def attempt(name, seconds, plain=False):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(_attempt, (name, seconds, plain))


def main():
    print("| rules | value | seconds | million nodes | million plays | |\n|---|---|---|---|---|---|")
    for name in AS_WRITTEN:
        found = attempt(name, 300)
        print(f"| {name} | {found} | {verdict(found.value is not None)} |", flush=True)

    ratios = []
    for name in BESIDE_PLAIN:
        plain, found = attempt(name, PATIENCE, plain=True), attempt(name, PATIENCE)
        assert plain.value in (None, found.value), name
        ratios.append(plain.seconds / found.seconds)
        print(f"| {name} | {found} | {ratios[-1]:.1f} times faster |\n| the same, plain | {plain} | |", flush=True)
        if name == "Connect Four 6x5":
            fact("its nodes and time", "a quarter of 274 million, and half", found.nodes <= 68.5e6 and ratios[-1] >= 2)
    means = statistics.fmean(ratios), statistics.geometric_mean(ratios)
    fact(
        "times faster, where a stopped search counts as done",
        "mean {:.1f}, geometric {:.1f}".format(*means),
        means[0] >= 5,
    )
