"""Games with chance, simultaneous turns and hidden cards."""

from fractions import Fraction

import pyspiel
from open_spiel.python.algorithms import value_iteration

import zermelo
from benchmarks.racing import fact, report, timed, timed_within
from zermelo.hidden.strategies import by_regret, unfolded
from zermelo.model.limits import Limits
from zermelo.model.rules import Rules, Walk


def leduc():
    game = zermelo.load("leduc-poker")
    # Exploitability is half the gap between the two best replies.
    ours, bounded = timed(lambda: by_regret(unfolded(Walk(Rules(game)), Limits()), Limits(), Fraction(2, 1000)), 3)
    peer = pyspiel.load_game("leduc_poker")
    solver, theirs = pyspiel.CFRPlusSolver(peer), 0
    while not theirs or pyspiel.exploitability(peer, solver.average_policy()) > 0.001:
        theirs += timed(lambda: [solver.evaluate_and_update_policy() for _ in range(20)])[0]
    assert bounded.bounds[0] <= -0.085606 <= bounded.bounds[1]
    report("Leduc to an exploitability of 0.001", ours, "CFRPlusSolver", theirs, 20)
    seconds, exact = timed(lambda: zermelo.solve(game))
    fact("Leduc exactly, with proof", f"{seconds:.2f} s", exact.status == "exact" and seconds < 60)


def goofspiel_by_openspiel(cards):
    peer = pyspiel.load_game("goofspiel", {"num_cards": cards, "returns_type": "point_difference"})
    values = value_iteration.value_iteration(peer, -1, 0.01)
    return sum(values[str(peer.new_initial_state().child(prize))] for prize in range(cards)) / cards


def goofspiel():
    def solved(cards, repeats=1):
        return timed(lambda: zermelo.solve(zermelo.load("goofspiel", set={"cards": cards}), threads=1), repeats)

    ours, solution = solved(5, 3)
    theirs, value = timed_within(60 * ours, goofspiel_by_openspiel, 5)
    assert abs((goofspiel_by_openspiel(3) if value is None else value) - solution.value[0]) < 1e-4
    report("Goofspiel, 5 cards", ours, "OpenSpiel" + ", stopped unfinished" * (value is None), theirs, 20)
    seconds, solution = solved(6)
    fact("Goofspiel, 6 cards", f"{solution.status} in {seconds:.1f} s", solution.status == "exact")
    seconds, solution = solved(7)
    gap = solution.bounds[1] - solution.bounds[0]
    fact(
        "Goofspiel, 7 cards",
        f"{solution.nodes:,} positions, bounds {float(gap):.1e} apart in {seconds:.1f} s",
        gap < 1e-9,
    )


def plain_pig(goal=100):
    """Value iteration as it is usually first written: sweep every position, in place, until nothing moves."""
    chance = {(mine, theirs, pot): 0.0 for mine in range(goal) for theirs in range(goal) for pot in range(goal - mine)}
    moved = 1
    while moved > 1e-9:
        moved = 0
        for mine, theirs, pot in reversed(chance):
            roll = (
                1 - chance[theirs, mine, 0] + sum(chance.get((mine, theirs, pot + face), 1) for face in range(2, 7))
            ) / 6
            best = max(roll, 1 - chance[theirs, mine + pot, 0]) if pot else roll
            moved, chance[mine, theirs, pot] = max(moved, abs(best - chance[mine, theirs, pot])), best
    return 2 * chance[0, 0, 0] - 1


def main():
    leduc()
    goofspiel()
    ours, solution = timed(lambda: zermelo.solve(zermelo.load("pig"), threads=1), 3)
    theirs, value = timed(plain_pig)
    assert abs(value - solution.estimate) < 1e-6 and solution.bounds[1] - solution.bounds[0] < 1e-9
    report("Pig to 100, to 10^-9", ours, "plain Python", theirs, 50)
