"""Games with chance and simultaneous turns."""

import itertools

import pyspiel
from open_spiel.python.algorithms import value_iteration

import zermelo
from benchmarks.racing import fact, race, report, timed
from zermelo.model.limits import Limits
from zermelo.solving.solver import Solver


def goofspiel_race(cards):
    """The game is even by symmetry, so the two are compared on every position after the first round."""
    game = zermelo.load("goofspiel", set={"cards": cards})
    peer = pyspiel.load_game("goofspiel", {"num_cards": cards, "returns_type": "point_difference"})
    zermelo.solve(game, threads=1)
    (ours, _), (theirs, values) = race(
        lambda: zermelo.solve(game, threads=1), lambda: value_iteration.value_iteration(peer, -1, 0.01), 1
    )

    solver, compared = Solver(game, Limits()), set()
    for prize, mine, other, following in itertools.product(range(cards), repeat=4):
        if following != prize:
            state = peer.new_initial_state().child(prize)
            state.apply_actions([mine, other])
            value = solver.solve(solver.walk(f"{prize + 1} {mine + 1}+{other + 1} {following + 1}")).value[0]
            # Their payoff is the lead over the mean of both scores, which is half of ours.
            assert abs(2 * values[str(state.child(following))] - value) < 1e-3
            compared.add(value)
    assert len(compared) > cards
    report(f"Goofspiel, {cards} cards", ours, "OpenSpiel", theirs, 20)


def goofspiel():
    def solved(cards):
        return timed(lambda: zermelo.solve(zermelo.load("goofspiel", set={"cards": cards}), threads=1))

    goofspiel_race(4)  # the most that OpenSpiel finishes in minutes
    for cards in (5, 6):
        seconds, solution = solved(cards)
        fact(f"Goofspiel, {cards} cards", f"{solution.status} in {seconds:.1f} s", solution.status == "exact")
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
    goofspiel()
    pig = zermelo.load("pig")
    zermelo.solve(pig, threads=1)
    (ours, solution), (theirs, value) = race(lambda: zermelo.solve(pig, threads=1), plain_pig, 1)
    assert abs(value - solution.estimate) < 1e-6 and solution.bounds[1] - solution.bounds[0] < 1e-9
    report("Pig to 100, to 10^-9", ours, "plain Python", theirs, 50)
