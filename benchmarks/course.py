"""Grundy values beside a memoised Python script, and the other concepts of a course at their largest sizes."""

import functools
import itertools

import numpy as np

import zermelo
from benchmarks.racing import PUBLIC, ZERMELO, fact, process, race, report, timed


def mex(values):
    return next(value for value in itertools.count() if value not in values)


def memoised(options, last):
    """Filled from 0 upward, as a contest solver would, since Python's stack is short."""
    value = functools.cache(lambda size: mex(options(value, size)))
    return [value(size) for size in range(last + 1)][-1]


def subtraction(value, heap):
    return {value(heap - take) for take in (1, 3, 4) if take <= heap}


def kayles(value, row):
    return {value(some) ^ value(left - some) for left in (row - 1, row - 2) for some in range(left // 2 + 1)}


def grundy_values():
    for options, parameter, size in (subtraction, "heap", 10**7), (kayles, "pins", 10**4):
        game = zermelo.load(options.__name__, set={parameter: size})
        ours, theirs = race(lambda game=game: zermelo.solve(game).grundy, functools.partial(memoised, options, size), 2)
        assert ours[1] == theirs[1]
        report(f"{options.__name__} to {size:,}", ours[0], "memoised Python", theirs[0], 30)
        whole = process(ZERMELO, "solve", options.__name__, "--set", f"{parameter}={size}", repeats=2)
        fact("the same, as a whole command", f"{whole[0]:.2f} s, {whole[1]} MiB")


def concepts():
    for name, count in ("2x2x2", 9), ("2x2x2x2", 3), ("3x3x3", 5):
        table = zermelo.load(PUBLIC / "gambit" / f"{name}.nfg")
        seconds, found = timed(functools.partial(zermelo.solve, table, all=True))
        fact(
            f"every equilibrium of {name}", f"{seconds:.2f} s", bool(found.complete) and len(found.equilibria) == count
        )
    for size, concept in (30, "correlated"), (100, "correlated"), (100, "quantal"):
        table = zermelo.Table(*np.random.default_rng(1).integers(0, 1000, (2, size, size)))
        seconds, found = timed(functools.partial(zermelo.solve, table, concept=concept))
        missing = sum(end is None for ends in found.ranges or () for end in ends)
        fact(
            f"{concept}, {size}x{size}", f"{seconds:.1f} s, {missing} ends of ranges not found", found.status == "exact"
        )


def main():
    grundy_values()
    concepts()
