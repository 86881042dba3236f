"""The report of `balance`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from zermelo.model.errors import listed
from zermelo.model.findings import Balance, Option, Play
from zermelo.model.numbers import clipped, rounded
from zermelo.model.own_words import Words, side_names
from zermelo.report.blocks import (
    Block,
    Grid,
    Heading,
    Lines,
    decimals,
    figure,
    filled,
    head_of,
    in_one_style,
    mixture,
    percent,
    span,
)
from zermelo.report.highlights import Sides, evidence, highlights
from zermelo.report.solutions import verdict


def _span(least: Fraction | None, most: Fraction | None) -> str:
    if least is None or most is None:
        return ""
    return percent(most) if least == most else f"{percent(least)} to {percent(most)}"


def in_order(options: Sequence[Option]) -> list[int]:
    """The places of the options as a report lists them: by verdict, then share, then regret."""
    rank = {"must": 0, "viable": 1, "dead": 2}
    keys = [(rank[one.verdict], -one.share, one.regret) for one in options]
    return sorted(range(len(options)), key=keys.__getitem__)


def _spoken(options: tuple[Option, ...], balance: Balance) -> tuple[Option, ...]:
    words = balance._words
    if not words.moves:
        return options
    beaten = (one.dominated_by and words.mix(one.dominated_by) for one in options)
    return tuple(replace(one, name=words.move(one.name), dominated_by=by) for one, by in zip(options, beaten))


def _listed(columns: dict[str, Any], options: tuple[Option, ...]) -> Grid:
    return filled(columns, [options[place] for place in in_order(options)], head_of(options))


def _standing(name: str, options: tuple[Option, ...], balance: Balance) -> Grid:
    holds = {True: "yes", False: "no", None: "" if balance.shares_hold is None else "unproved"}
    columns: dict[str, Any] = {
        name: lambda one: one.name,
        "verdict": lambda one: one.verdict,
        "holds": lambda one: holds[one.holds],
        "share": lambda one: percent(one.share),
        f"at rationality {figure(balance.rationality)}": lambda one: (
            "" if one.quantal_share is None else percent(one.quantal_share)
        ),
        "over all equilibria": lambda one: _span(one.least, one.most),
        "regret": in_one_style(lambda one: one.regret, options),
        f"within {figure(balance.slack)}": lambda one: _span(one.slack_least, one.slack_most),
        "viable if resampled": lambda one: "" if one.viable_rate is None else f"{one.viable_rate:.0%}",
        "dominated by": lambda one: clipped(mixture(one.dominated_by or {}), 70),
    }
    return _listed(columns, options)


def _suggestions(name: str, options: tuple[Option, ...], words: Words) -> Grid:
    def moved(one: Option) -> str:
        parts = (("in", one.ban.enters), ("out", one.ban.leaves)) if one.ban else ()
        return "; ".join(f"{word}: {listed(map(words.move, names), 4)}" for word, names in parts if names)

    least = in_one_style(lambda one: one.buff and one.buff.least, options)
    tried = in_one_style(lambda one: one.buff and one.buff.tried, options)

    def least_buff(one: Option) -> str:
        """Rounding must not put it above the buff that was checked."""
        if not one.buff:
            return ""
        if least(one)[0] != "<" and Fraction(least(one)) > one.buff.tried:
            return f"+{rounded(one.buff.least, '.6g')}"
        return f"+{least(one)}".replace("+<", "<")

    columns: dict[str, Any] = {
        name: lambda one: one.name,
        "least buff": least_buff,
        "checked": lambda one: f"+{tried(one)} gives {percent(one.buff.share)}" if one.buff else "",
        "handicap": in_one_style(lambda one: one.handicap, options),
        "a ban costs": in_one_style(lambda one: one.ban and one.ban.loss, options),
        "after a ban": moved,
    }
    return _listed(columns, options)


def _play(balance: Balance) -> Iterator[Block]:
    is_solved = balance.status != "estimated" or balance.regret is not None
    facts = []
    if not balance.alone:
        edge = figure(balance.edge)
        facts.append(
            f"The first player's edge is {edge}." if is_solved else f"In it the first player's edge is {edge}."
        )
    if play := balance.play:
        facts.append(f"{_course(play, balance.alone)} ({play.status}).")
    facts += [
        f"{balance._words.player(player)} never needs (each banned alone): {listed(map(balance._words.move, moves))}."
        for player, moves in enumerate(balance.never_needed or ())
        if moves
    ]
    if facts:
        unsolved = "Learnt play" if balance.play else "Sampled play"
        yield Heading("Best play" if is_solved else unsolved)
        yield Lines(facts)


def _course(play: Play, alone: bool | None) -> str:
    draws = f"{'ends at 0 in' if alone else 'draws'} {percent(play.draw_rate)} of games"
    if play.one_right_move is not None:
        draws += f", and {percent(play.one_right_move)} of its decisions have one right move"
    if play.length == math.inf:
        return f"It can go on for ever, which counts as a draw. It {draws}"
    return f"It lasts {figure(play.length)} decisions on average and {draws}"


def _move_bans(balance: Balance) -> Iterator[Block]:
    bans, words = balance.move_bans or (), balance._words
    unclear = [ban for ban in bans if ban.interval and ban.interval[0] <= 0 <= ban.interval[1]]
    if costly := [ban for ban in bans if ban.loss and ban not in unclear]:
        losses = decimals([ban.loss for ban in costly])
        statuses = [f"{ban.status}, {span(ban.interval)}" if ban.interval else ban.status for ban in costly]
        yield Grid(
            ["player", "without the move", "loses", ""],
            [
                [words.player(ban.player, "{}"), words.move(ban.move), *cells]
                for ban, *cells in zip(costly, losses, statuses)
            ],
        )
    if unclear:
        yield f"For {len(unclear)} of the {len(bans)} bans, the games show no clear loss."


def _verdicts(balance: Balance, sides: Sides) -> Iterator[Block]:
    for name, options in sides:
        tally = Counter(one.verdict for one in options)
        owner = "Options" if balance.symmetric else name
        yield f"{owner}: {tally['must']} must, {tally['viable']} viable, {tally['dead']} dead."
        yield _standing(name, options, balance)
    yield (
        "A must is in every equilibrium, a viable option in some, a dead one in none. Shares are those of the "
        "most varied one; regret is the loss from playing an option against it. Figures are rounded."
    )
    if balance.rationality is not None:
        yield (
            f"At rationality {figure(balance.rationality)}, players pick each option in proportion to "
            f"exp({figure(balance.rationality)} x what it earns against such play) (estimated)."
        )


def _what_to_change(balance: Balance, sides: Sides) -> Iterator[Block]:
    if all(one.handicap is None for _, options in sides for one in options):
        return
    yield Heading("What to change")
    yield from (_suggestions(name, options, balance._words) for name, options in sides)
    yield (
        "A buff or handicap is added to all of an option's payoffs. The handicaps together make every option "
        "equally viable. Each was checked by solving the changed game."
    )


def _against_the_field(balance: Balance) -> Iterator[Block]:
    if reply := balance.field_reply:
        yield Heading("Against the field")
        yield (
            f"Play {listed(reply.best)}: it earns {figure(reply.payoff)}, which is {figure(reply.gain)} more than the "
            "value."
        )


def _sides(balance: Balance, names: list[str]) -> Sides:
    """Those who have options. Where both have the same, one stands for both."""
    sides = [(name, _spoken(side.actions, balance)) for name, side in zip(names, balance.players) if side.actions]
    if balance.symmetric:
        return [("Option", options) for _, options in sides[:1]]
    return sides[:2]


def balance_blocks(balance: Balance) -> Iterator[Block]:
    is_of_rules = balance.edge is not None
    if is_of_rules:
        names = list(map(balance._words.player, range(max(2, len(balance.value or ())))))
        yield verdict(balance, names)
    else:
        names = side_names(balance.table)
        yield verdict(balance, names, balance.table)

    if sides := _sides(balance, names):
        if not is_of_rules:
            yield highlights(balance, sides)
        yield Heading("Which options matter at the first decision" if is_of_rules else "Which options matter")
        yield from _verdicts(balance, sides)
        yield from evidence(balance, sides[0][1])
        yield from _what_to_change(balance, sides)
    yield from _against_the_field(balance)
    if is_of_rules:
        yield from _play(balance)
        yield from _move_bans(balance)

    notes = list(balance.notes)
    if balance.resamples:
        notes.append(f"Resampled {balance.resamples} times with seed {balance.seed} (estimated).")
    yield Lines(notes)
