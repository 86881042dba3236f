"""Alternating offers (Rubinstein; with whole units, van Damme, Selten and Winter)."""

import math
from collections.abc import Iterator
from fractions import Fraction

from zermelo.model.classic_results import Bargain
from zermelo.model.errors import InputError, LimitError
from zermelo.model.numbers import Exact, Number, brief, exact, plain, whole

MAX_ROUNDS = 10_000
MAX_PATIENT_ROUNDS = 50
MAX_UNITS = 10**18
MAX_STEPS = 1_000_000
MAX_BITS = 400_000
_SHOWN = 20
_NAMES = ("the first player", "the second player")
Range = tuple[Exact, Exact]  # the least and most that a round's proposer gets in equilibrium
Discounts = tuple[Fraction, Fraction]


def bargain(
    discount: Number,
    *,
    second_discount: Number | None = None,
    units: Number | None = None,
    rounds: int | None = None,
    steps: bool = False,
) -> Bargain:
    """The split of a pie when each round of delay multiplies a player's payoff by their discount."""
    first = _discount(discount, "--discount")
    discounts = first, first if second_discount is None else _discount(second_discount, "--second-discount")
    return _bargained(discounts, None if units is None else _count_of_units(units), rounds, steps)


def _bargained(discounts: Discounts, units: int | None, rounds: int | None, steps: bool) -> Bargain:
    if rounds is None:
        stages = _endless(discounts) if units is None else _endless_units(discounts, units)
    else:
        stages = _finite(discounts, units, whole(rounds, "--rounds", 1, MAX_ROUNDS))
    pie, (assured, most) = units or 1, stages[0]
    least = assured if units is None else math.ceil(assured)
    # The first offer can be refused if waiting for the second player's kindest offer is no worse than the least.
    waiting = discounts[0] * (pie - stages[1][0]) if len(stages) > 1 else 0
    return Bargain(
        status="exact",
        method="backward induction" if rounds else "bounds on each side's payoff, iterated until they hold each other",
        shares=(Fraction(most), Fraction(pie - most)),
        least=Fraction(least),
        most=Fraction(most),
        units=units,
        delay=waiting >= assured,
        steps=tuple(_working(discounts, units, rounds is None, stages, waiting)) if steps else (),
    )


def _count_of_units(given: Number) -> int:
    """The size of a unit, such as 0.01, means as many as make the pie."""
    size = Fraction(exact(given, "--units"))
    if 0 < size < 1 and size.numerator != 1:
        raise InputError(
            f"--units is {given}, which does not go evenly into the pie. Write how many there are, such as 100."
        )
    return whole(size.denominator if 0 < size < 1 else given, "--units", 1, MAX_UNITS)


def _discount(given: Number, flag: str) -> Fraction:
    discount = Fraction(exact(given, flag))
    if not 0 <= discount <= 1:
        raise InputError(f"{flag} is {given}; a discount must be from 0 to 1, such as 0.9, 9/10 or 90%.")
    if discount.denominator > 10**100:
        raise LimitError(f"{flag} has more than 100 digits, which is the limit.")
    return discount


def _endless(discounts: Discounts) -> list[Range]:
    first, second = discounts
    if first == second == 1:
        raise InputError(
            "With both discounts at 1, waiting costs nothing, so every split is an equilibrium and there is no single "
            "answer. Give --rounds, or a discount below 1."
        )
    return [((1 - other) / (1 - first * second),) * 2 for other in (second, first)]


def _before(later: Range, patience: Fraction, units: int) -> Range:
    """The responder surely takes more than the most that waiting can bring, and surely refuses less than the least."""
    top, bottom = patience.numerator, patience.denominator
    return max(0, units - top * later[1] // bottom - 1), units + -top * later[0] // bottom


def _endless_units(discounts: Discounts, units: int) -> list[Range]:
    loss = 1 - discounts[0] * discounts[1]
    if loss and units * (1 - min(discounts)) > 1 and min(Fraction(units), units.bit_length() / loss) > MAX_STEPS:
        raise LimitError(f"With discounts this near 1, the limit on --units is {MAX_STEPS:,}.")
    first: Range = (0, units)
    while True:
        second = _before(first, discounts[0], units)
        earlier = _before(second, discounts[1], units)
        if earlier == first:
            return [first, second]
        first = earlier


def _finite(discounts: Discounts, units: int | None, rounds: int) -> list[Range]:
    if units is None:
        if rounds * max(discount.denominator for discount in discounts).bit_length() > MAX_BITS:
            raise LimitError(f"{rounds:,} rounds at these discounts would give a fraction of over 120,000 digits.")
        shares = [Fraction(1)]
        for stage in range(rounds - 2, -1, -1):
            shares.append(1 - discounts[1 - stage % 2] * shares[-1])
            del shares[: -_SHOWN - 1]
        return [(share, share) for share in reversed(shares)]
    if 1 in discounts:
        return _finite_patient(discounts, units, rounds)
    stages: list[Range] = [(0, 0)]
    for stage in range(rounds - 1, -1, -1):
        stages.append(_before(stages[-1], discounts[1 - stage % 2], units))
    return stages[:0:-1]


def _finite_patient(discounts: Discounts, units: int, rounds: int) -> list[Range]:
    """Against a player who loses nothing by waiting, waiting can beat every offer, so all outcomes are tracked."""
    if rounds > MAX_PATIENT_ROUNDS:
        raise LimitError(f"With --units and a discount of 1, the limit on --rounds is {MAX_PATIENT_ROUNDS}.")
    outcomes: set[tuple[Exact, Exact]] = {(0, 0)}  # the proposer's payoff, and the responder's
    stages: list[Range] = []
    for stage in range(rounds - 1, -1, -1):
        refused: set[tuple[Exact, Exact]] = {
            (mine * discounts[stage % 2], theirs * discounts[1 - stage % 2]) for theirs, mine in outcomes
        }
        low, high = math.ceil(min(theirs for _, theirs in refused)), math.floor(max(theirs for _, theirs in refused))
        offers = range(max(0, low - 1), min(units, high + 1) + 1)
        assured = max(_worst_after(offer, refused, units, may_pass=offer >= low) for offer in offers)
        agreed = {(Fraction(units - offer), Fraction(offer)) for offer in offers if offer >= low}
        outcomes = {pair for pair in refused | agreed if pair[0] >= assured}
        stages.append((min(outcomes)[0], max(outcomes)[0]))
    return stages[::-1]


def _worst_after(offer: int, refused: set[tuple[Exact, Exact]], units: int, may_pass: bool) -> Exact:
    """For the proposer. The responder may refuse for any outcome that pays them as much."""
    payoffs = [mine for mine, theirs in refused if theirs >= offer]
    if may_pass:
        payoffs.append(units - offer)
    return min(payoffs)


def _working(
    discounts: Discounts, units: int | None, endless: bool, stages: list[Range], waiting: Exact
) -> Iterator[str]:
    yield (
        f"A round of delay multiplies the first player's payoff by {plain(discounts[0])} and the second's by "
        f"{plain(discounts[1])}."
    )
    if endless:
        for stage in (0, 1):
            reasoning = _reasoning(stage, stages[stage], stages[1 - stage], discounts, units)
            yield f"When {_NAMES[stage]} proposes: {reasoning}"
    else:
        if len(stages) > _SHOWN:
            yield f"Working back from the last round; these are the first {_SHOWN}."
        for stage in reversed(range(min(len(stages), _SHOWN))):
            later = stages[stage + 1] if stage + 1 < len(stages) else (0, 0)
            reasoning = _reasoning(stage, stages[stage], later, discounts, units)
            yield f"Round {stage + 1}, {_NAMES[stage % 2]} proposes: {reasoning}"
    if units:
        yield from _standing_offers(units, stages) if endless else _first_offers(units, stages[0])
    yield _on_delay(stages[0][0], waiting)


def _reasoning(stage: int, now: Range, later: Range, discounts: Discounts, units: int | None) -> str:
    least, most = now
    responder = 1 - stage % 2
    worth = " to ".join(dict.fromkeys(plain(discounts[responder] * end) for end in later))
    refusing = f"refusing is worth {worth} to {_NAMES[responder]}"
    if units is None:
        return (
            f"{refusing}, so the offer is {brief(1 - most)} and it is accepted; the proposer is sure of {brief(most)}."
        )
    return f"{refusing}, so the proposer is sure of {plain(least)} and can get at most {plain(most)}."


def _standing_offers(units: int, stages: list[Range]) -> Iterator[str]:
    """The strategies behind each end of the range, where offers go on for ever."""
    first, second = stages
    for name, mine, theirs in (("least", first[0], second[1]), ("most", first[1], second[0])):
        yield (
            f"The first player's {name}, {mine}: the first always offers {units - mine} and accepts {units - theirs} "
            f"or more; the second always offers {units - theirs} and accepts {units - mine} or more."
        )


def _first_offers(units: int, first: Range) -> Iterator[str]:
    for name, mine, hope in (("least", math.ceil(first[0]), "best"), ("most", first[1], "worst")):
        yield (
            f"The first player's {name}, {mine}: the offer is {units - mine}, and the second, who expects the "
            f"{hope} from refusing, accepts that and no less."
        )


def _on_delay(assured: Exact, waiting: Exact) -> str:
    if waiting >= assured:
        return (
            f"Delay can be an equilibrium: after a refusal the first player can get {plain(waiting)}, and is sure of "
            f"only {plain(assured)} now."
        )
    return (
        f"Delay is never an equilibrium: after a refusal the first player gets at most {plain(waiting)}, but is sure "
        f"of {plain(assured)} now."
    )
