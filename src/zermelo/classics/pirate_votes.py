"""The pirates' induction, from a crew of one upward.

Pirates who expect the same payoff are alike, so the induction works on groups. How many pirates expect each payoff
is the same in every equilibrium; only who they are differs. That is what lets the ranges be found without listing.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from zermelo.classics.arrangements import Arrangements
from zermelo.model.numbers import Exact

_MOST_WORK = 3_000_000
Prospect = Exact | None  # what a pirate expects if the proposal fails; None is death
Groups = dict[Prospect, list[int]]  # a pirate is known by the size of the crew at which he proposes


class Roll(NamedTuple):
    """One vote, pirate by pirate."""

    prospects: dict[int, Prospect]
    bribes: dict[int, int]


class Vote(NamedTuple):
    prospects: tuple[Prospect, ...]
    passes: bool
    top: int  # the dearest vote that is bought
    tied: bool  # whether only some of the votes at that price are needed
    taken: int  # how many at that price
    odds: Fraction | None
    kept: Prospect  # the proposer's payoff


@dataclass(frozen=True)
class Code:
    count: int
    coins: int
    quorum: Fraction | None  # None: a strict majority
    proposer_votes: bool
    peaceful: bool
    savings: int
    whole_pot: bool
    ties: str

    def pot(self, crew: int) -> int:
        return self.coins + (self.count - crew) * self.savings

    def bribes(self, crew: int) -> int:
        voters, share = crew - (not self.proposer_votes), self.quorum
        needed = voters // 2 + 1 if share is None else -(-voters * share.numerator // share.denominator)
        return needed - self.proposer_votes if crew > 1 else 0

    def price(self, prospect: Prospect, crew: int) -> int:
        if prospect is None or prospect < 0:
            return 0
        settles = self.peaceful or (self.whole_pot and prospect == self.pot(crew) + self.savings)
        return math.ceil(prospect) if settles else math.floor(prospect) + 1

    def expected(self, vote: Vote, prospect: Prospect, crew: int, last: bool) -> tuple[Exact, ...]:
        """What a pirate may get from a proposal that passes: as earlier voters see it, or in fact if it is the last."""
        price = self.price(prospect, crew)
        if price != vote.top or not vote.tied:
            return (price if price <= vote.top else 0,)
        if last or self.ties == "known":
            return 0, price
        return (price * (vote.odds or 0) if self.ties == "random" else 0,)


def induction(code: Code, last: int, wanted: Iterable[int] = ()) -> tuple[list[Vote], dict[int, Roll]]:
    """Each crew's vote, from one pirate up to `last`; and the roll of each crew that is `wanted`."""
    rolls = {crew: Roll({}, {}) for crew in wanted if crew <= last}
    votes = []
    groups: Groups = {}
    for crew in range(1, last + 1):
        prices = {prospect: code.price(prospect, crew) for prospect in groups}
        vote = _vote(code, crew, groups, prices)
        votes.append(vote)
        if roll := rolls.get(crew):
            roll.prospects.update((pirate, prospect) for prospect, members in groups.items() for pirate in members)
        if vote.passes:
            groups = _paid(code, crew, groups, prices, vote, roll)
        _join(groups, vote.kept, [crew])
    return votes, rolls


def _vote(code: Code, crew: int, groups: Groups, prices: dict[Prospect, int]) -> Vote:
    """The proposer buys the cheapest votes."""
    supply: dict[int, int] = {}
    for prospect, members in groups.items():
        supply[prices[prospect]] = supply.get(prices[prospect], 0) + len(members)

    wanted = code.bribes(crew)
    cost = top = taken = 0
    for price in sorted(supply):
        if wanted:
            top, taken = price, min(wanted, supply[price])
            wanted -= taken
            cost += taken * price

    passes = cost <= code.pot(crew) + code.savings
    tied = top > 0 and taken < supply[top]
    odds = Fraction(taken, supply[top]) if tied and code.ties == "random" else None
    return Vote(tuple(groups), passes, top, tied, taken, odds, code.pot(crew) - cost if passes else None)


def _paid(code: Code, crew: int, groups: Groups, prices: dict[Prospect, int], vote: Vote, roll: Roll | None) -> Groups:
    """The groups once a proposal has passed. They take over the lists of the old ones."""
    after: Groups = {}
    still_wanted = vote.taken  # at the top price
    for prospect, members in groups.items():
        price = prices[prospect]
        if price == vote.top:
            bought = min(still_wanted, len(members))
            still_wanted -= bought
        else:
            bought = len(members) if price < vote.top else 0
        if roll:
            roll.bribes.update(dict.fromkeys(members[len(members) - bought :], price))

        outcomes = code.expected(vote, prospect, crew, last=False)
        if len(outcomes) > 1 and bought:
            _join(after, price, members[-bought:])
            del members[-bought:]
        _join(after, outcomes[0], members)
    return after


def arrangements(code: Code, votes: list[Vote]) -> Arrangements:
    """What each pirate may get from the last of these votes, over every choice among equal bribes."""
    prospects = Arrangements(_MOST_WORK)
    for crew, vote in enumerate(votes, 1):
        if vote.passes:
            fates = {prospect: code.expected(vote, prospect, crew, crew == len(votes)) for prospect in vote.prospects}
            prospects.change(fates.__getitem__, vote.taken)
        prospects.add(crew, vote.kept)
    return prospects


def _join(groups: Groups, prospect: Prospect, members: list[int]) -> None:
    """The smaller list goes into the larger, so a round costs little more than its number of groups."""
    known = groups.get(prospect, [])
    larger, smaller = (known, members) if len(known) > len(members) else (members, known)
    larger += smaller
    if larger:
        groups[prospect] = larger


def ranges(code: Code, votes: list[Vote]) -> Iterator[tuple[Exact, Exact]]:
    """From the proposal that passes back down to one pirate: the least and most that each prospect can end as."""
    fates: dict[Prospect, tuple[Exact, Exact]] = {}
    for crew in range(len(votes), 0, -1):
        vote, last = votes[crew - 1], crew == len(votes)
        yield (vote.kept or 0,) * 2 if last else fates[vote.kept]
        if vote.passes:
            later, fates = fates, {}
            for prospect in vote.prospects:
                ends = [(got, got) if last else later[got] for got in code.expected(vote, prospect, crew, last)]
                fates[prospect] = min(ends[0][0], ends[-1][0]), max(ends[0][1], ends[-1][1])
