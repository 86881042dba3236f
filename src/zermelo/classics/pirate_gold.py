"""The pirates' gold.

Pirates who expect the same payoff are alike, so the induction works on groups. How many pirates expect each payoff
is the same in every equilibrium; only who they are differs. That is what lets the ranges be found without listing.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from zermelo.classics.arrangements import Arrangements, TooTangled
from zermelo.model.classic_results import Pirates
from zermelo.model.errors import InputError, listed, suggest
from zermelo.model.numbers import Exact, Number, brief, exact, parse, whole

MAX_PIRATES = 20_000
MAX_COINS = 10**100
MAX_ROWS = 40
MAX_SPLITS, MAX_SHARES = 1000, 1_000_000  # that are listed
_MOST_WORK = 3_000_000
TIES = ("known", "cautious", "random")
Prospect = Exact | None  # what a pirate expects if the proposal fails; None is death
Groups = dict[Prospect, list[int]]  # a pirate is known by the size of the crew at which he proposes


class _Vote(NamedTuple):
    prospects: tuple[Prospect, ...]
    passes: bool
    top: int  # the dearest vote that is bought
    tied: bool  # whether only some of the votes at that price are needed
    taken: int  # how many at that price
    odds: Fraction | None
    kept: Prospect  # the proposer's payoff


@dataclass(frozen=True)
class _Code:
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

    def expected(self, vote: _Vote, prospect: Prospect, crew: int, last: bool) -> tuple[Exact, ...]:
        """What a pirate may get from a proposal that passes: as earlier voters see it, or in fact if it is the last."""
        price = self.price(prospect, crew)
        if price != vote.top or not vote.tied:
            return (price if price <= vote.top else 0,)
        if last or self.ties == "known":
            return 0, price
        return (price * (vote.odds or 0) if self.ties == "random" else 0,)


def pirates(
    count: int,
    coins: int,
    *,
    quorum: Number = "half",
    no_proposer_vote: bool = False,
    peaceful: bool = False,
    savings: int = 0,
    whole_pot: bool = False,
    ties: str = "known",
    number_from: str = "first",
    steps: bool = False,
    all: bool = False,
) -> Pirates:
    """One equilibrium split, and each pirate's least and most over all equilibria. The first proposer is first.

    `all` lists the different splits, and counts them.
    """
    count = whole(count, "The number of pirates", 1, MAX_PIRATES)
    for flag, given, known in (("--ties", ties, TIES), ("--number-from", number_from, ("first", "last"))):
        if given not in known:
            raise InputError(f'{flag} is "{given}". {suggest(str(given), known)}')
    amounts = [whole(given, what) for given, what in ((coins, "The number of coins"), (savings, "--savings"))]
    if max(amounts) > MAX_COINS:
        raise InputError("The limit on coins and savings is 10^100.")
    code = _Code(count, amounts[0], _quorum(quorum), not no_proposer_vote, peaceful, amounts[1], whole_pot, ties)
    numbers = [0, *(range(1, count + 1) if number_from == "last" else range(count, 0, -1))]
    votes = list(_induction(code, count, None))
    alive = max(crew for crew, vote in enumerate(votes, 1) if vote.passes)
    rows: dict[int, tuple[dict[int, Prospect], dict[int, int]]] = {
        crew: ({}, {}) for crew in (alive, *range(1, MAX_ROWS * steps + 1))
    }
    for _ in _induction(code, count if steps else alive, rows):
        pass
    before, paid = rows[alive]
    number, thrown = functools.cache(Fraction), (None,) * (count - alive)
    split = [votes[alive - 1].kept or 0, *(paid.get(pirate, 0) for pirate in range(alive - 1, 0, -1))]
    least, most = zip(*_ranges(code, votes[:alive]))
    willing = [pirate for pirate, prospect in before.items() if paid.get(pirate, 0) >= code.price(prospect, alive)]
    found = Pirates(
        status="exact",
        method="backward induction",
        rules=tuple(_in_words(code, number_from)),
        numbers=tuple(numbers[:0:-1]),
        thrown=tuple(numbers[:alive:-1]),
        shares=(*thrown, *map(number, split)),
        voters=tuple(numbers[pirate] for pirate in sorted(willing + [alive] * code.proposer_votes, reverse=True)),
        least=(*thrown, *map(number, least)),
        most=(*thrown, *map(number, most)),
        steps=tuple(_working(code, votes, rows, numbers)) if steps else (),
    )
    return _with_every_split(found, code, votes[:alive]) if all else found


def _with_every_split(found: Pirates, code: _Code, votes: list[_Vote]) -> Pirates:
    if found.least == found.most:
        return replace(found, splits=(found.shares,), split_count=1)
    try:
        prospects = _arrangements(code, votes)
    except TooTangled:
        note = "The ties of this crew are too tangled to count, so the list is incomplete."
        return replace(found, splits=(found.shares,), notes=(note,))
    most, number, thrown = (
        min(MAX_SPLITS, MAX_SHARES // code.count),
        functools.cache(Fraction),
        (None,) * len(found.thrown),
    )
    splits = [tuple(way[pirate] for pirate in range(len(votes), 0, -1)) for way in prospects.listed(most)]
    first = found.shares[len(thrown) :]
    others = [(*thrown, *map(number, split)) for split in sorted(splits, reverse=True) if split != first]
    return replace(found, splits=(found.shares, *others)[:most], split_count=prospects.count())


def _arrangements(code: _Code, votes: list[_Vote]) -> Arrangements:
    """What each pirate may get from the last of these votes, over every choice among equal bribes."""
    prospects = Arrangements(_MOST_WORK)
    for crew, vote in enumerate(votes, 1):
        if vote.passes:
            fates = {prospect: code.expected(vote, prospect, crew, crew == len(votes)) for prospect in vote.prospects}
            prospects.change(fates.__getitem__, vote.taken)
        prospects.add(crew, vote.kept)
    return prospects


def _quorum(quorum: Number) -> Fraction | None:
    if quorum in ("half", "majority"):
        return Fraction(1, 2) if quorum == "half" else None
    share = parse(quorum) if isinstance(quorum, str) else exact(quorum, "--quorum")
    if share is None or not 0 < share <= 1:
        raise InputError(
            f'--quorum is "{quorum}"; it must be half, majority, or a share above 0 and up to 1, such as 2/3.'
        )
    return Fraction(share)


def _induction(
    code: _Code, last: int, rows: dict[int, tuple[dict[int, Prospect], dict[int, int]]] | None
) -> Iterator[_Vote]:
    """Each crew's vote, from one pirate up. For the crews in `rows`, also each pirate's prospect and bribe."""
    groups: Groups = {}
    for crew in range(1, last + 1):
        prices = {prospect: code.price(prospect, crew) for prospect in groups}
        supply: dict[int, int] = {}
        for prospect, members in groups.items():
            supply[prices[prospect]] = supply.get(prices[prospect], 0) + len(members)
        wanted, cost, top, taken = code.bribes(crew), 0, 0, 0
        for price in sorted(supply):
            if wanted:
                top, taken = price, min(wanted, supply[price])
                wanted, cost = wanted - taken, cost + taken * price
        passes, tied = cost <= code.pot(crew) + code.savings, top > 0 and taken < supply[top]
        odds = Fraction(taken, supply[top]) if tied and code.ties == "random" else None
        vote = _Vote(tuple(groups), passes, top, tied, taken, odds, code.pot(crew) - cost if passes else None)
        yield vote
        row = rows.get(crew) if rows else None
        after: Groups = {} if passes else groups
        for prospect, members in groups.items():
            if row:
                row[0].update(dict.fromkeys(members, prospect))
            if not passes:
                continue
            price, outcomes = prices[prospect], code.expected(vote, prospect, crew, False)
            bought = len(members) if price < top else min(taken, len(members)) if price == top else 0
            taken -= bought * (price == top)
            if row:
                row[1].update(dict.fromkeys(members[len(members) - bought :], price))
            if len(outcomes) > 1 and bought:
                _join(after, price, members[-bought:])
                del members[-bought:]
            _join(after, outcomes[0], members)
        _join(after, vote.kept, [crew])
        groups = after


def _join(groups: Groups, prospect: Prospect, members: list[int]) -> None:
    """The smaller list goes into the larger, so a round costs little more than its number of groups."""
    known = groups.get(prospect, [])
    larger, smaller = (known, members) if len(known) > len(members) else (members, known)
    larger += smaller
    if larger:
        groups[prospect] = larger


def _ranges(code: _Code, votes: list[_Vote]) -> Iterator[tuple[Exact, Exact]]:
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


def least_under_half(count: int, coins: int, pirate: int) -> int | None:
    """The contest's question in closed form. Pirate `count` proposes first; None means thrown."""
    if count <= 2 * coins + 1:
        return coins - (count - 1) // 2 if pirate == count else int((count - pirate) % 2 == 0)
    # Past that, a proposer lives only when enough doomed pirates vote with him: at twice the coins plus a power of two.
    return None if pirate > 2 * coins + (1 << (count - 2 * coins).bit_length() - 1) else 0


def _in_words(code: _Code, number_from: str) -> Iterator[str]:
    share = (
        "more than half"
        if code.quorum is None
        else {"1/2": "at least half", "1": "all"}.get(str(code.quorum), f"at least {code.quorum}")
    )
    yield (
        f"{code.count:,} pirates split {code.coins:,} coins. Pirate {1 if number_from == 'first' else code.count} "
        "proposes first."
    )
    yield (
        f"A proposal needs {share} of the votes, and the proposer "
        f"{'votes' if code.proposer_votes else 'has no vote'}. If it fails he is thrown overboard."
    )
    yield "Each wants to live, then gold" + (
        ", and takes an offer that equals what he would get later."
        if code.peaceful
        else ", then to see others thrown, so a vote costs more than he would get later."
    )
    if code.whole_pot:
        yield "A voter who is offered everything accepts, though he could get as much later."
    if code.savings:
        yield (
            f"Each has savings of {code.savings:,}, which a proposer may spend, and which join the pot if he is "
            "thrown. Shares are net of them."
        )
    yield (
        "Where a later proposer can choose between equal bribes, "
        + {
            "known": "everyone knows his choice, and each choice is its own equilibrium.",
            "cautious": "voters expect the worst.",
            "random": "voters expect their mean under an even draw.",
        }[code.ties]
    )


def _working(
    code: _Code, votes: list[_Vote], rows: dict[int, tuple[dict[int, Prospect], dict[int, int]]], numbers: list[int]
) -> Iterator[str]:
    for crew in (crew for crew in sorted(rows) if crew <= code.count):
        vote, (before, paid) = votes[crew - 1], rows[crew]
        if crew > MAX_ROWS + 1:
            yield f"... (crews of {MAX_ROWS + 1} to {crew - 1} are left out)"
        head = f"{crew} left, pirate {numbers[crew]} proposes:"
        if not vote.passes:
            yield (
                f"{head} he is thrown, since he cannot pay for {code.bribes(crew)} more "
                f"vote{'s' * (code.bribes(crew) > 1)}."
            )
            continue
        yield f"{head} {listed([vote.kept, *(paid.get(pirate, 0) for pirate in range(crew - 1, 0, -1))], MAX_ROWS)}"
        reasons = (
            f"{numbers[pirate]} for {paid[pirate]} "
            f"({'doomed' if before[pirate] is None else f'expects {brief(before[pirate] or 0)}'} otherwise)"
            for pirate in sorted(paid, reverse=True)
        )
        yield (
            f"    buys {listed(reasons, MAX_ROWS)}{'; others cost the same' * vote.tied}"
            if paid
            else "    needs no other vote"
        )
