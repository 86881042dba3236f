"""The pirates' gold: the options, the result, and the working."""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from zermelo.classics.arrangements import TooTangled
from zermelo.classics.pirate_votes import Code, Roll, Vote, arrangements, induction, ranges
from zermelo.model.classic_results import Coins, Pirates
from zermelo.model.errors import InputError, listed, suggest
from zermelo.model.numbers import Exact, Number, brief, exact, parse, whole

MAX_PIRATES = 20_000
MAX_COINS = 10**100
MAX_ROWS = 40
MAX_SPLITS, MAX_SHARES = 1000, 1_000_000  # that are listed
_TIES_IN_WORDS = {
    "known": "everyone knows his choice, and each choice is its own equilibrium.",
    "cautious": "voters expect the worst.",
    "random": "voters expect their mean under an even draw.",
}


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
    for flag, given, known in (
        ("--ties", ties, tuple(_TIES_IN_WORDS)),
        ("--number-from", number_from, ("first", "last")),
    ):
        if given not in known:
            raise InputError(f'{flag} is "{given}". {suggest(str(given), known)}')
    coins, savings = whole(coins, "The number of coins"), whole(savings, "--savings")
    if max(coins, savings) > MAX_COINS:
        raise InputError("The limit on coins and savings is 10^100.")
    code = Code(count, coins, _quorum(quorum), not no_proposer_vote, peaceful, savings, whole_pot, ties)

    # Only a first pass shows which proposal stands, and so whose roll is wanted.
    votes, _ = induction(code, count)
    alive = max(crew for crew, vote in enumerate(votes, 1) if vote.passes)
    if steps:
        _, rolls = induction(code, count, [alive, *range(1, MAX_ROWS + 1)])
    else:
        _, rolls = induction(code, alive, [alive])

    numbers = [0, *(range(1, count + 1) if number_from == "last" else range(count, 0, -1))]  # by the size of the crew
    least, most = zip(*ranges(code, votes[:alive]))
    in_coins = _in_coins(count - alive)
    found = Pirates(
        status="exact",
        method="backward induction",
        rules=tuple(_in_words(code, number_from)),
        numbers=tuple(numbers[:0:-1]),
        thrown=tuple(numbers[:alive:-1]),
        shares=in_coins(_split(alive, votes[alive - 1], rolls[alive])),
        voters=tuple(numbers[pirate] for pirate in _voters(code, alive, rolls[alive])),
        least=in_coins(least),
        most=in_coins(most),
        steps=tuple(_working(code, votes, rolls, numbers)) if steps else (),
    )
    return _with_every_split(found, code, votes[:alive]) if all else found


def _in_coins(thrown: int) -> Callable[[Iterable[Exact]], Coins]:
    """From the survivors' shares to everyone's. A long crew has few different shares, so each is made once."""
    number = functools.cache(Fraction)
    return lambda shares: (None,) * thrown + tuple(map(number, shares))


def _split(crew: int, vote: Vote, roll: Roll) -> list[Exact]:
    return [vote.kept or 0, *(roll.bribes.get(pirate, 0) for pirate in range(crew - 1, 0, -1))]


def _voters(code: Code, crew: int, roll: Roll) -> list[int]:
    offers = ((pirate, roll.bribes.get(pirate, 0), prospect) for pirate, prospect in roll.prospects.items())
    willing = [pirate for pirate, offer, prospect in offers if offer >= code.price(prospect, crew)]
    if code.proposer_votes:
        willing.append(crew)
    return sorted(willing, reverse=True)


def _with_every_split(found: Pirates, code: Code, votes: list[Vote]) -> Pirates:
    if found.least == found.most:
        return replace(found, splits=(found.shares,), split_count=1)
    try:
        prospects = arrangements(code, votes)
    except TooTangled:
        note = "The ties of this crew are too tangled to count, so the list is incomplete."
        return replace(found, splits=(found.shares,), notes=(note,))

    most = min(MAX_SPLITS, MAX_SHARES // code.count)
    in_coins = _in_coins(len(found.thrown))
    splits = [tuple(way[pirate] for pirate in range(len(votes), 0, -1)) for way in prospects.listed(most)]
    first = found.shares[len(found.thrown) :]
    others = [in_coins(split) for split in sorted(splits, reverse=True) if split != first]
    return replace(found, splits=(found.shares, *others)[:most], split_count=prospects.count())


def _quorum(quorum: Number) -> Fraction | None:
    if quorum in ("half", "majority"):
        return Fraction(1, 2) if quorum == "half" else None
    share = parse(quorum) if isinstance(quorum, str) else exact(quorum, "--quorum")
    if share is None or not 0 < share <= 1:
        raise InputError(
            f'--quorum is "{quorum}"; it must be half, majority, or a share above 0 and up to 1, such as 2/3.'
        )
    return Fraction(share)


def least_under_half(count: int, coins: int, pirate: int) -> int | None:
    """The contest's question in closed form. Pirate `count` proposes first; None means thrown."""
    if count <= 2 * coins + 1:
        return coins - (count - 1) // 2 if pirate == count else int((count - pirate) % 2 == 0)
    # Past that, a proposer lives only when enough doomed pirates vote with him: at twice the coins plus a power of two.
    return None if pirate > 2 * coins + (1 << (count - 2 * coins).bit_length() - 1) else 0


def _in_words(code: Code, number_from: str) -> Iterator[str]:
    first = 1 if number_from == "first" else code.count
    coins = "1 coin" if code.coins == 1 else f"{code.coins:,} coins"
    yield f"{code.count:,} pirates split {coins}. Pirate {first} proposes first."

    shares = {None: "more than half", Fraction(1, 2): "at least half", Fraction(1): "all"}
    share = shares.get(code.quorum, f"at least {code.quorum}")
    voice = "votes" if code.proposer_votes else "has no vote"
    yield f"A proposal needs {share} of the votes, and the proposer {voice}. If it fails he is thrown overboard."

    if code.peaceful:
        yield "Each wants to live, then gold, and takes an offer that equals what he would get later."
    else:
        yield "Each wants to live, then gold, then to see others thrown, so a vote costs more than he would get later."
    if code.whole_pot:
        yield "A voter who is offered everything accepts, though he could get as much later."
    if code.savings:
        yield (
            f"Each has savings of {code.savings:,}, which a proposer may spend, and which join the pot if he is "
            "thrown. Shares are net of them."
        )
    yield f"Where a later proposer can choose between equal bribes, {_TIES_IN_WORDS[code.ties]}"


def _working(code: Code, votes: list[Vote], rolls: dict[int, Roll], numbers: list[int]) -> Iterator[str]:
    for crew, roll in sorted(rolls.items()):
        vote = votes[crew - 1]
        if crew > MAX_ROWS + 1:
            yield f"... (crews of {MAX_ROWS + 1} to {crew - 1} are left out)"
        head = f"{crew} left, pirate {numbers[crew]} proposes:"
        if vote.passes:
            yield f"{head} {listed(_split(crew, vote, roll), MAX_ROWS)}"
            yield f"    {_purchases(vote, roll, numbers)}"
        else:
            needed = code.bribes(crew)
            yield f"{head} he is thrown, since he cannot pay for {needed} more {'votes' if needed > 1 else 'vote'}."


def _purchases(vote: Vote, roll: Roll, numbers: list[int]) -> str:
    if not roll.bribes:
        return "needs no other vote"
    reasons = []
    for pirate, bribe in sorted(roll.bribes.items(), reverse=True):
        prospect = roll.prospects[pirate]
        fate = "doomed" if prospect is None else f"expects {brief(prospect)}"
        reasons.append(f"{numbers[pirate]} for {bribe} ({fate} otherwise)")
    bought = f"buys {listed(reasons, MAX_ROWS)}"
    return f"{bought}; others cost the same" if vote.tied else bought
