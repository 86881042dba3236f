"""Games with chance, simultaneous turns and hidden cards."""

import itertools
from fractions import Fraction

import pyspiel
from open_spiel.python.algorithms import value_iteration

import zermelo
from benchmarks.racing import fact, race, report, timed
from zermelo.games.leduc_poker import RANKS, LeducPoker
from zermelo.hidden.cfr import minimize_regret
from zermelo.model.limits import Limits
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver

DECK = [rank + suit for rank in RANKS for suit in "hs"]


class SuitedLeduc(LeducPoker):
    """Six different cards, as OpenSpiel deals them. The built-in game deals ranks, for a tree a fifth the size."""

    weight = None

    def moves(self, hand):
        return [card for card in DECK if card not in hand.cards] if self.dealing(hand) else super().moves(hand)

    def score(self, hand):
        return super().score(hand._replace(cards=tuple(card[0] for card in hand.cards)))


def tree_size(state):
    return 1 + sum(tree_size(state.child(action)) for action in state.legal_actions())


def leduc_by_openspiel(peer):
    """The time of its rounds alone, without the checks that tell when to stop; and its strategy's value."""
    solver, seconds = pyspiel.CFRPlusSolver(peer), 0
    while not seconds or pyspiel.exploitability(peer, solver.average_policy()) > 0.001:
        seconds += timed(lambda: [solver.evaluate_and_update_policy() for _ in range(20)])[0]
    return seconds, pyspiel.expected_returns(peer.new_initial_state(), solver.average_policy(), -1, True)[0]


def leduc():
    def bounded():
        form = sequence_form(Walk(Rules(SuitedLeduc())), Limits())
        # Exploitability is half the gap between the two best replies.
        return form, minimize_regret(form, Limits(), Fraction(2, 1000))

    peer = pyspiel.load_game("leduc_poker")
    form, _ = bounded()
    assert form.nodes == tree_size(peer.new_initial_state())
    (ours, (_, found)), (theirs, value) = timed(bounded), leduc_by_openspiel(peer)
    assert found.least - 0.002 <= value <= found.most + 0.002 and found.least <= -0.085606 <= found.most
    report(f"Leduc with suits, {form.nodes:,} nodes, to an exploitability of 0.001", ours, "CFRPlusSolver", theirs, 20)
    seconds, exact = timed(lambda: zermelo.solve(zermelo.load("leduc-poker")))
    fact("Leduc without suits, exactly", f"{seconds:.2f} s", exact.status == "exact" and seconds < 60)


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
    leduc()
    goofspiel()
    pig = zermelo.load("pig")
    zermelo.solve(pig, threads=1)
    (ours, solution), (theirs, value) = race(lambda: zermelo.solve(pig, threads=1), plain_pig, 1)
    assert abs(value - solution.estimate) < 1e-6 and solution.bounds[1] - solution.bounds[0] < 1e-9
    report("Pig to 100, to 10^-9", ours, "plain Python", theirs, 50)
