"""What each route to a zero-sum table's linear program is worth: the whole exact solve, with each switched off in turn.

Times are CPU times, with the libraries loaded and the kernels compiled. A route is switched off only where it is taken.
"""

import contextlib
import json
import multiprocessing
import time
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import psutil

import zermelo
from benchmarks.racing import ROOT, fact
from benchmarks.tables import table
from zermelo.tables import interior_point, lifting, linear_program, zero_sum
from zermelo.tables.linear_program import LinearProgram

CAP = 20  # seconds of one run
PAYS = 1.5


class Needed(Exception):
    """No other route gave a basis that could be proved."""


class Route(NamedTuple):
    entry: tuple[Any, str]  # a function that is called only when it is taken
    off: list[tuple[Any, str, Any]]  # attributes, and the values that switch it off


def needed(*_):
    raise Needed


def no_basis(*_):
    return zero_sum.Proposal(([0], []), None, None)


def by_float_simplex(program, _):
    """Without HiGHS, exact pivoting would repair the basis that the float simplex gave."""
    return zero_sum.propose(program.matrix, program.clock).basis


ROUTES = {
    "exact pivoting": Route(
        (linear_program, "Tableau"),
        [(linear_program, "Tableau", needed), (linear_program, "SMALL_PROGRAM", 0), (zero_sum, "SMALL_PROGRAM", 0)],
    ),
    "float simplex": Route((zero_sum, "propose"), [(zero_sum, "propose", no_basis)]),
    "interior point": Route((interior_point, "interior_basis"), [(interior_point, "suits", lambda _: False)]),
    "HiGHS": Route((LinearProgram, "_propose"), [(LinearProgram, "_propose", by_float_simplex)]),
    "lifting": Route((lifting, "_digits"), [(linear_program, "lifted", lambda *_: None)]),
}


def ill_scaled(kind, size):
    """Tables on which the float simplex can fail, which is where the later routes come in."""
    draw = np.random.default_rng(size).integers
    cells = table("random", size)
    if kind == "one huge loss":
        cells[0, 0] = -(10**12)
        return cells
    if kind == "uneven rows":
        return cells * 10 ** draw(0, 10, (size, 1))
    return table("degenerate", size).astype(object) * 10**20 + cells


def cases():
    for name, case in json.loads((ROOT / "tests" / "cases" / "hard-tables.json").read_text()).items():
        if zermelo.Table(case["row"], case["column"]).constant_sum:
            yield name, case["row"]
    for size in (10, 20, 30, 100, 300, 600, 1000):
        for kind in ("random", "symmetric", "degenerate"):
            yield f"{kind} {size}", table(kind, size)
    yield "random 2000", table("random", 2000)  # the interior-point method gains only past 1000
    for size in (30, 50):
        for kind in ("one huge loss", "uneven rows", "twentieth digit"):
            yield f"{kind} {size}", ill_scaled(kind, size)


def solve(cells):
    solution = zermelo.solve(zermelo.Table(cells), seconds=0)
    assert solution.status == "exact"
    return solution.value


def best_time(cells):
    """Of at least three runs if they are short, and of more if they are very short."""
    times = []
    while sum(times) < (5 if len(times) < 3 else 0.3):
        began = time.process_time()
        value = solve(cells)
        times.append(time.process_time() - began)
    return min(times), value


def routes_taken(cells):
    with contextlib.ExitStack() as stack:
        spies = {}
        for name, route in ROUTES.items():
            spy = mock.patch.object(*route.entry, autospec=True, side_effect=getattr(*route.entry))
            spies[name] = stack.enter_context(spy)
        solve(cells)
    return [name for name, spy in spies.items() if spy.called]


def time_with(switches, cells):
    """The time and the value; or why there are none. A child does the work, so that the cap can end it anywhere."""

    def work():
        for owner, name, value in switches:
            setattr(owner, name, value)
        try:
            answers.put(best_time(cells))
        except Needed:
            answers.put("needed")

    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=work)
    child.start()
    while child.is_alive():  # a timer within the child would make its CPU clock count in whole ticks
        if sum(psutil.Process(child.pid).cpu_times()[:2]) > CAP:
            child.kill()
            child.join()
            return f"over {CAP} s"
        child.join(0.2)
    assert child.exitcode == 0
    return answers.get()


def main():
    for cells in (table("random", 600), ill_scaled("twentieth digit", 30)):  # loads and compiles every route
        solve(cells)

    print(f"| table | all routes | {' | '.join(f'no {name}' for name in ROUTES)} |")
    gains = {name: [] for name in ROUTES}
    for case, cells in cases():
        found = time_with([], cells)
        if isinstance(found, str):
            print(f"| {case} | {found} |", flush=True)
            continue
        usual, value = found
        shown = dict.fromkeys(ROUTES, "")
        for name in routes_taken(cells):
            found = time_with(ROUTES[name].off, cells)
            if isinstance(found, str):
                shown[name] = found
                gain = float("inf") if found == "needed" else CAP / usual
            else:
                assert found[1] == value
                gain = found[0] / usual
                shown[name] = f"{gain:.3g} times"
            gains[name].append((gain, f"{shown[name]} without it, on {case}"))
        print(f"| {case} | {usual:.3g} s | {' | '.join(shown.values())} |", flush=True)

    for name, found in gains.items():
        gain, where = max(found, default=(0, "never taken"))
        fact(name, where, gain >= PAYS)
