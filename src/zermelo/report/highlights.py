"""The few findings that a report of balance leads with, and what it says of unplayed pairs."""

import itertools
from collections.abc import Iterator

from zermelo.model.errors import listed
from zermelo.model.findings import Balance, NextTest, Option
from zermelo.model.numbers import plain
from zermelo.report.blocks import Block, Grid, Heading, Lines, decimals, percent

SHOWN = 3
_AS = {"must": "a must", "dead": "dead"}
_SHAKY = 0.4  # the share of resamples that go against a verdict
Sides = list[tuple[str, tuple[Option, ...]]]


def highlights(balance: Balance, sides: Sides) -> Lines:
    """Those that matter most come first: what to play, then how far that can be trusted, then what to change."""
    options = [(f"{name}'s " if len(sides) > 1 else "", one) for name, own in sides for one in own]
    findings = itertools.chain(
        [" ".join(_best_play(name if len(sides) > 1 else "Best play", own) for name, own in sides)],
        _field(balance),
        _sureness(balance, sides[0][1]),
        _dead(options),
        _needed(options),
        _freedom(balance),
    )
    return Lines([f"{number}. {text}" for number, text in enumerate(itertools.islice(findings, SHOWN), 1)])


def _best_play(who: str, options: tuple[Option, ...]) -> str:
    used = sorted((one for one in options if one.share), key=lambda one: -one.share)
    if len(used) == 1:
        return f"{who} always picks {used[0].name}."
    mix = listed((f"{one.name} {percent(one.share)}" for one in used), 5)
    return f"{who} mixes {'all' if len(used) == len(options) else f'{len(used)} of'} {len(options)} options: {mix}."


def _field(balance: Balance) -> Iterator[str]:
    if reply := balance.field_reply:
        yield f"Against the field, play {listed(reply.best, 5)}."


def _sureness(balance: Balance, options: tuple[Option, ...]) -> Iterator[str]:
    first = next((" v ".join(one.pair) for one in balance.test_next or () if not one.games), "")
    if balance.shares_hold is not None:
        sure = sum(one.holds is True for one in options)
        if sure == len(options):
            yield "Every verdict holds whatever the unplayed pairs turn out to be."
        else:
            advice = f" Test {first} first." if first else ""
            yield f"{sure} of the {len(options)} verdicts are sure to hold whatever the unplayed pairs are.{advice}"
    rated = [one for one in options if one.viable_rate is not None]
    if rated and (doubt := max(map(_doubt, rated))) >= _SHAKY:
        one = next(one for one in rated if _doubt(one) == doubt)
        rate = f"{one.viable_rate:.0%} of resamples"
        yield f"More games could change this: {one.name} is {_AS[one.verdict]}, but is in play in {rate}."


def _doubt(option: Option) -> float:
    rate = option.viable_rate or 0
    return {"dead": rate, "must": 1 - rate, "viable": 0}[option.verdict]


def _dead(options: list[tuple[str, Option]]) -> Iterator[str]:
    dead = [(owner, one) for owner, one in options if one.verdict == "dead"]
    if not dead:
        yield "No option is dead."
        return
    fact = f"Dead: {listed((owner + one.name for owner, one in sorted(dead, key=lambda pair: pair[1].regret)), 4)}."
    if buffs := [(one.buff.tried, owner + one.name) for owner, one in dead if one.buff]:
        amount, name = min(buffs)
        fact += f" Adding {plain(amount)} to the cells of {name} brings it into play."
    yield fact


def _needed(options: list[tuple[str, Option]]) -> Iterator[str]:
    if losses := [(one.ban.loss, owner + one.name) for owner, one in options if one.ban and one.ban.loss]:
        loss, name = max(losses, key=lambda pair: pair[0])
        yield f"No option is needed more than {name}: a player without it loses {decimals([loss])[0]}."


def _freedom(balance: Balance) -> Iterator[str]:
    yield "There is just one equilibrium." if balance.unique else "There are many equilibria, so players have a choice."


def evidence(balance: Balance, options: tuple[Option, ...]) -> Iterator[Block]:
    if balance.shares_hold is None and not balance.test_next:
        return
    yield Heading("What to test next")
    if balance.shares_hold is not None:
        yield Lines(list(_verdicts(balance, options)))
    if balance.test_next:
        rows = [
            [" v ".join(one.pair), str(one.games), percent(one.weight)]
            for one in _first_of_each_kind(balance.test_next)
        ]
        yield Grid(["pair", "games", "share of the doubt"], rows)
        yield "These pairs matter most: little is known of them, and both of their options may be worth playing."


def _first_of_each_kind(tests: tuple[NextTest, ...]) -> list[NextTest]:
    unplayed, thin = [one for one in tests if not one.games], [one for one in tests if one.games]
    return [one for one in tests if one in unplayed[:SHOWN] + thin[:SHOWN]]


def _verdicts(balance: Balance, options: tuple[Option, ...]) -> Iterator[str]:
    whatever = "Whatever the unplayed pairs turn out to be"
    if balance.table.source.out_of == 0:
        whatever += ", up to the sheet's largest margin"
    yield (
        f"{whatever}, the shares stay best play." if balance.shares_hold else "The shares depend on the unplayed pairs."
    )
    for holds, words in (
        (True, "Verdicts that hold"),
        (False, "Verdicts that may change"),
        (None, "Not proved either way"),
    ):
        if names := [one.name for one in options if one.holds is holds]:
            yield f"{words}: {listed(names, 12)}."
