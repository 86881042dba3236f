"""Play with trembles, and what it is worth at every decision, reached or not.

A move that is never played is made by mistake, with a chance of some amount times a power of a number that tends to 0.
In the limit only the likeliest ways to a decision count, and they are its beliefs (Kreps and Wilson). So play that
passes `is_sequential` is a sequential equilibrium, whatever method found it.
"""

import math
import random
from collections.abc import Collection, Container, Iterator, Sequence
from typing import Any, NamedTuple

from zermelo.hidden.sequence_form import ONE, ZERO, Decision, SequenceForm
from zermelo.model.limits import Limits


class Profile(NamedTuple):
    """For each sequence's last move. Those of order 0 are played, and at each decision their amounts add up to 1."""

    amounts: list[Any]
    orders: list[int]

    def copy(self) -> "Profile":
        return Profile(list(self.amounts), list(self.orders))

    def played(self, decision: Decision) -> list[int]:
        return [move for move in decision.sequences if not self.orders[move]]

    def play_only(self, decision: Decision, chosen: int) -> None:
        for move in decision.sequences:
            if move == chosen or not self.orders[move]:
                self.amounts[move], self.orders[move] = ONE, int(move != chosen)


def profile_of(form: SequenceForm, weights: Sequence[Any]) -> Profile:
    """From weights on sequences. Where all are 0 the first move is played, and every mistake is as likely."""
    profile = Profile([ONE] * form.count, [0] * form.count)
    for decision in form.decisions:
        total = sum(weights[move] for move in decision.sequences)
        for move in decision.sequences:
            if weights[move]:
                profile.amounts[move] = ONE * weights[move] / total
            elif total or move != decision.sequences.start:
                profile.orders[move] = 1
    return profile


def pure_profile(form: SequenceForm, chooser: random.Random | None = None) -> Profile:
    """The first move at each decision, or one at random."""
    moves = {chooser.choice(decision.sequences) for decision in form.decisions} if chooser else set()
    return playing(form, moves)


def playing(form: SequenceForm, moves: Container[int]) -> Profile:
    """Pure play of these moves, and of the first wherever a decision has none of them."""
    return profile_of(form, [int(sequence in moves) for sequence in range(form.count)])


def plans_of(form: SequenceForm, profile: Profile) -> Profile:
    """The amount and order of each whole sequence, rather than of its last move."""
    amounts, orders = plans = profile.copy()
    for decision in form.decisions:
        for move in decision.sequences:
            amounts[move] *= amounts[decision.parent]
            orders[move] += orders[decision.parent]
    return plans


class Worths(NamedTuple):
    """What each of a player's sequences earns if they play best after it, and the order of the others' way there."""

    amounts: list[Any]
    orders: list[Any]

    def best(self, decision: Decision) -> list[int]:
        most = max(self.amounts[decision.sequences.start : decision.sequences.stop])
        return [move for move in decision.sequences if self.amounts[move] == most]


def worths_to(form: SequenceForm, plans: Profile, player: int) -> Worths:
    amounts, orders = worths = Worths([ZERO] * form.count, [math.inf] * form.count)

    def add(sequence: int, amount: Any, order: int) -> None:
        if order < orders[sequence]:
            amounts[sequence], orders[sequence] = amount, order
        elif order == orders[sequence]:
            amounts[sequence] += amount

    others = [other for other in form.choosers if other != player]
    for sequences, paid in form.leaves.items():
        amount, order = paid[1 + player], 0
        for other in others:
            amount, order = amount * plans.amounts[sequences[other]], order + plans.orders[sequences[other]]
        add(sequences[player], amount, order)
    for decision in reversed(form.own(player)):
        first, end = decision.sequences.start, decision.sequences.stop
        add(decision.parent, max(amounts[first:end]), orders[first])
    return worths


def earnings(form: SequenceForm, plans: Profile) -> list[Any]:
    """The form's chance, and then that times each player's payoff."""
    totals = [ZERO] * (1 + form.players)
    for sequences, paid in form.leaves.items():
        if not any(map(plans.orders.__getitem__, sequences)):
            chance = math.prod(map(plans.amounts.__getitem__, sequences))
            totals = [total + chance * one for total, one in zip(totals, paid)]
    return totals


class Verdict(NamedTuple):
    earned: list[Any]  # as from `earnings`
    regret: Any  # the most that anyone gains by deviating, times the form's chance
    is_sequential: bool


def judged(form: SequenceForm, profile: Profile) -> Verdict:
    plans = plans_of(form, profile)
    earned = earnings(form, plans)
    regret, is_sequential = ZERO, True
    for player in form.choosers:
        worths = worths_to(form, plans, player)
        regret = max(regret, worths.amounts[player] - earned[1 + player])
        is_sequential = is_sequential and not any(_errs(profile, worths, one) for one in form.own(player))
    return Verdict(earned, regret, is_sequential)


def _errs(profile: Profile, worths: Worths, decision: Decision) -> bool:
    return not set(profile.played(decision)) <= set(worths.best(decision))


def unreached(form: SequenceForm, profile: Profile) -> set[int]:
    """The decisions that their own player's play avoids. What is played there changes nobody's payoff or regret."""
    orders = plans_of(form, profile).orders
    return {decision.number for decision in form.decisions if orders[decision.parent]}


def improve(form: SequenceForm, profile: Profile, free: Collection[int] | None, rounds: int) -> None:
    """Let the players in turn change to best moves, at the `free` decisions or at all, until nobody does."""
    for _ in range(rounds):
        changed = False
        for player in form.choosers:
            worths = worths_to(form, plans_of(form, profile), player)
            for decision in form.own(player):
                if (free is None or decision.number in free) and _errs(profile, worths, decision):
                    profile.play_only(decision, worths.best(decision)[0])
                    changed = True
        if not changed:
            return


def completions(form: SequenceForm, profile: Profile, tries: int, clock: Limits) -> Iterator[Profile]:
    """The same play where it matters to payoffs, with best moves elsewhere under other guesses at the mistakes."""
    free, chooser = unreached(form, profile), random.Random(clock.seed)
    for attempt in range(tries):
        clock.check("looking for beliefs")
        guess = profile.copy()
        if attempt:
            _shake(form, guess, free, chooser)
        improve(form, guess, free, 8)
        yield guess


def _shake(form: SequenceForm, profile: Profile, free: set[int], chooser: random.Random) -> None:
    """Draws the move at about half of the `free` decisions, and the likelihood of every mistake."""
    for decision in form.decisions:
        if decision.number in free and chooser.random() < 0.5:
            profile.play_only(decision, chooser.choice(decision.sequences))
        for move in decision.sequences:
            if profile.orders[move]:
                profile.amounts[move] = ONE * chooser.randint(1, 4)
                profile.orders[move] = chooser.choice((1, 1, 2, 4))


def made_sequential(form: SequenceForm, profile: Profile, tries: int, clock: Limits) -> Profile | None:
    return next((one for one in completions(form, profile, tries, clock) if judged(form, one).is_sequential), None)
