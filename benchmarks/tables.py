"""Zero-sum tables, exact, beside three solvers in floats."""

import sys

import highspy
import nashpy
import numpy as np
from quantecon.optimize import minmax

import zermelo
from benchmarks.racing import fact, process, report, timed, timed_within


def table(kind, size):
    draw = np.random.default_rng(size).integers
    cells = draw(-100, 101, (size, size))
    if kind == "degenerate":  # three values, and about half the rows and columns are copies
        return draw(-1, 2, (size, size))[np.ix_(draw(0, size, size), draw(0, size, size))]
    return cells - cells.T if kind == "symmetric" else cells


def by_nashpy(cells):
    rows, columns = nashpy.Game(cells).linear_program()
    return rows @ cells @ columns


def by_highs(cells):
    size, shift, highs = len(cells), 1 - cells.min(), highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.addVars(size, np.zeros(size), np.full(size, np.inf))
    highs.changeColsCost(size, np.arange(size), -np.ones(size))
    highs.addRows(
        size,
        np.full(size, -np.inf),
        np.ones(size),
        size**2,
        np.arange(size) * size,
        np.tile(np.arange(size), size),
        (cells + shift).ravel(),
    )
    highs.run()
    return -1 / highs.getObjectiveValue() - shift


def by_quantecon(cells):
    return minmax(cells)[0]


PEERS = {"QuantEcon": by_quantecon, "Nashpy": by_nashpy, "HiGHS": by_highs}


def repeats(cells):
    """The same for both sides."""
    return 5 if len(cells) < 300 else 3 if len(cells) < 500 else 1


def by_peer(name, cells, patience):
    if len(cells) >= 1000:
        return timed_within(patience, PEERS[name], cells)
    return timed(lambda: PEERS[name](cells), repeats(cells))


def main():
    program = "import numpy, zermelo; zermelo.solve(zermelo.Table(numpy.random.randint(-100, 101, (1000, 1000))))"
    memory = process(sys.executable, "-c", program)[1]
    fact("random 1000x1000", f"{memory} MiB at the peak", memory <= 1024)
    minmax(table("random", 5).astype(float))
    zermelo.solve(zermelo.Table(table("random", 600)))
    for size in (10, 30, 100, 300, 500, 1000, 2000):
        for kind in ("random", "symmetric", "degenerate"):
            cells = table(kind, size)
            ours, solution = timed(lambda cells=cells: zermelo.solve(zermelo.Table(cells), seconds=0), repeats(cells))
            times = {}
            for name in PEERS:
                patience = ours * (15 if (size, kind, name) == (1000, "random", "QuantEcon") else 1.25)
                seconds, value = by_peer(name, cells.astype(float), patience)
                if value is not None and abs(value - solution.value[0]) > 1e-5:
                    fact(f"{kind} {size}", f"{name} gave {value}, not {float(solution.value[0])}, so it is left out")
                else:
                    times[name] = seconds, name + ", stopped unfinished" * (value is None)
            theirs, fastest = min(times.values())
            report(
                f"{kind} {size}x{size}",
                ours,
                fastest,
                theirs,
                1 if size >= 300 else min(1 / 3, theirs / (theirs + 0.002)),
            )
            for name, target in {
                100: [("Nashpy", 1)],
                500: [("Nashpy", 1), ("QuantEcon", 1)],
                1000: [("QuantEcon", 10)],
            }.get(size, ()):
                if kind == "random" and name in times:
                    report(f"{kind} {size}x{size}", ours, times[name][1], times[name][0], target)
