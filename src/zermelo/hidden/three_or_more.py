"""An equilibrium of three or more players. It can be irrational, so what is found is graded by its exact regret."""

import math
import random
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from zermelo.graph.valuation import rational
from zermelo.hidden.assessment import Profile, improve, judged, made_sequential, profile_of, pure_profile
from zermelo.hidden.reduced_table import Reduced, has_a_table
from zermelo.hidden.sequence_form import ONE, SequenceForm
from zermelo.model.limits import Cause, Exhausted, Limits, Stop
from zermelo.model.outcomes import Method
from zermelo.tables.profiles import pure_equilibria

MAX_LOGIT = 1200  # sequences
NEAR = Fraction(1, 10**5)  # of the spread of the payoffs
_SMALL_TABLE = 20_000  # cells
_EFFORT = 4000  # leaves, over all the tries of one search
_PURE_TRIED = 30
_DENOMINATORS = (12, 100, 1000, 10_000, 10**9)
_NO_PATH = Stop(Cause.SIZE, "No method found an exact equilibrium of so many players.")


def of_many(form: SequenceForm, refined: bool, clock: Limits) -> tuple[Profile, Method]:
    tries = max(1, min(40, _EFFORT // len(form.leaves)))
    for pure in _pure_equilibria(form, tries, clock):
        found = made_sequential(form, pure, tries, clock) if refined else pure
        if found:
            return found, Method.BEST_REPLIES
    return _by_logit_path(form, tries, clock), Method.LOGIT


def _by_logit_path(form: SequenceForm, tries: int, clock: Limits) -> Profile:
    if form.count > MAX_LOGIT:
        raise Exhausted(_NO_PATH)

    from threadpoolctl import threadpool_limits

    from zermelo.hidden.logit_path import LogitPath

    with threadpool_limits(1):  # on a busy machine, threads that share so small a matrix mostly wait
        logs, sharpness = LogitPath(form).followed(clock)

    roundings = [_rounded(form, logs.tolist(), sharpness, denominator) for denominator in _DENOMINATORS]
    verdict, nearest = min(((judged(form, one), one) for one in roundings), key=lambda pair: pair[0].regret)
    spread = max(most - least for least, most in map(form.extremes, form.choosers))
    if verdict.regret > verdict.earned[0] * spread * rational(NEAR):
        raise Exhausted(_NO_PATH)
    if verdict.regret:
        return nearest
    return made_sequential(form, nearest, tries, clock) or nearest


def _pure_equilibria(form: SequenceForm, tries: int, clock: Limits) -> Iterator[Profile]:
    chooser = random.Random(clock.seed)
    for attempt in range(tries):
        clock.check("looking for a pure equilibrium")
        profile = pure_profile(form, chooser if attempt else None)
        improve(form, profile, None, 8)
        if not judged(form, profile).regret:
            yield profile
    if has_a_table(form, _SMALL_TABLE):
        reduced = Reduced(form)
        yield from map(reduced.at_cell, pure_equilibria(reduced.table())[:_PURE_TRIED].tolist())


def _rounded(form: SequenceForm, logs: list[float], sharpness: float, denominator: int) -> Profile:
    """A move that is rounded away is a mistake, and the more it loses, the less likely one."""
    weights: list[Any] = [ONE] * form.players
    weights += [rational(Fraction(math.exp(min(log, 0))).limit_denominator(denominator)) for log in logs]
    profile = profile_of(form, weights)
    for sequence, log in enumerate(logs, form.players):
        if profile.orders[sequence]:
            profile.orders[sequence] = 1 + round(-1000 * log / max(sharpness, 1))
    return profile
