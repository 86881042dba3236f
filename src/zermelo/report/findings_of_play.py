"""The report of `playtest`."""

from collections.abc import Iterator
from typing import Any

from zermelo.model.numbers import clipped
from zermelo.model.own_words import Words
from zermelo.model.playtests import Blunder, Interval, MoveUse, Playtest, Rung, Seat
from zermelo.report.blocks import (
    Block,
    Heading,
    Lines,
    count,
    filled,
    head_of,
    percent,
    plural,
    roughly,
    span,
    to_match,
)


def _mean(mean: float | None, interval: Interval | None) -> str:
    return "" if mean is None or interval is None else f"{to_match(interval, mean)[0]} ({span(interval)})"


def _rate(rate: float, interval: Interval) -> str:
    return f"{percent(rate)} ({100 * interval[0]:.1f} to {100 * interval[1]:.1f})"


def _headline(playtest: Playtest) -> str:
    first = playtest.seats[0]
    games = f"{playtest.games:,} {plural('game', playtest.games)}"
    if first.mean is None:
        return f"None of the {games} ended."
    gets = f"gets {roughly(first.mean)} on average (estimated)"
    if playtest.alone:
        return f"Over {games}, {first.player} {gets}."
    seat = f"as {playtest._words.player(0)}" if playtest._words.players else "in seat 0"
    won = percent(first.wins / (playtest.games - playtest.endless))
    return f"Over {games}, {first.player} {seat} wins {won}, and {gets}."


def _seats(playtest: Playtest) -> Block:
    ended = max(playtest.games - playtest.endless, 1)
    seats: list[tuple[int, Seat]] = list(enumerate(playtest.seats))[: 1 if playtest.alone else None]
    words = ("above 0", "at 0", "below 0") if playtest.alone else ("wins", "draws", "losses")
    columns: dict[str, Any] = {
        "seat": lambda one: playtest._words.player(one[0], "{}"),
        "player": lambda one: one[1].player,
        "mean": lambda one: _mean(one[1].mean, one[1].interval),
        words[0]: lambda one: _rate(one[1].wins / ended, one[1].win_interval),
        words[1]: lambda one: _rate(one[1].draws / ended, one[1].draw_interval),
        words[2]: lambda one: _rate(one[1].losses / ended, one[1].loss_interval),
    }
    return filled(columns, seats)


def _spreads(playtest: Playtest) -> Block:
    seats = playtest.seats[: 1 if playtest.alone else None]
    rows = [(f"{playtest._words.player(number, 'seat {}')}'s score", seat.scores) for number, seat in enumerate(seats)]
    columns: dict[str, Any] = {
        "spread": lambda one: one[0],
        "mean": lambda one: _mean(one[1].mean, one[1].interval) if one[1].deviation else roughly(one[1].mean),
        "deviation": lambda one: roughly(one[1].deviation),
        "least": lambda one: roughly(one[1].least),
        "quartiles": lambda one: ", ".join(map(roughly, one[1].quartiles)),
        "most": lambda one: roughly(one[1].most),
    }
    return filled(columns, [*rows, ("decisions", playtest.lengths)])


def _swapped(playtest: Playtest) -> Iterator[Block]:
    if not (edge := playtest.edge):
        return
    yield Heading("The first seat's edge")
    least, most = edge.interval
    if least > 0:
        found = "It has an edge"
    elif most < 0:
        found = "It is at a disadvantage"
    else:
        found = "No edge is shown"
    even = percent(1 / len(playtest.seats))
    swapped = ", with the seats swapped on the same dice" if playtest.players else ""
    yield (
        f"{found}: its lead over the mean of the seats is {_mean(edge.mean, edge.interval)}, in {edge.games:,} "
        f"games{swapped}. With ties shared it wins {_rate(edge.win_rate, edge.win_interval)}, where {even} is even."
    )
    if playtest.players:
        columns: dict[str, Any] = {
            "over all seats": lambda one: one.name,
            "mean": lambda one: _mean(one.mean, one.interval),
            "wins, with ties shared": lambda one: _rate(one.win_rate, one.win_interval),
        }
        yield filled(columns, playtest.players)


def _ladder(rungs: tuple[Rung, ...]) -> Iterator[Block]:
    yield Heading("Skill against luck")
    columns: dict[str, Any] = {
        "learnt, at": lambda one: one.stronger,
        "against": lambda one: one.weaker,
        "wins, with ties shared": lambda one: _rate(one.win_rate, one.interval),
        "games": lambda one: count(one.games),
    }
    yield filled(columns, rungs)
    yield f"Near {percent(rungs[0].even)}, more effort buys nothing: luck decides, or both have mastered the game."


def by_loss(moves: tuple[MoveUse, ...]) -> list[MoveUse]:
    """Those whose ban matters first, and then the most used."""
    return sorted(moves, key=lambda one: (-abs(one.ban.loss) if one.ban and one.ban.matters else 0, -one.taken))


def _need(use: MoveUse) -> str:
    if not (use.ban and use.ban.matters):
        return ""
    return "needed" if use.ban.loss > 0 else "better without"


def _moves(moves: tuple[MoveUse, ...], words: Words) -> Iterator[Block]:
    yield Heading("Moves")
    columns: dict[str, Any] = {
        "seat": lambda one: words.player(one.seat, "{}"),
        "move": lambda one: words.move(one.move),
        "offered": lambda one: count(one.offered),
        "taken": lambda one: percent(one.taken / one.offered),
        "a ban loses": lambda one: _mean(one.ban.loss, one.ban.interval) if one.ban else "",
        "": _need,
    }
    yield filled(columns, by_loss(moves), head_of(moves))
    if tried := [one.ban for one in moves if one.ban]:
        widened = f" These {len(tried)} intervals are widened so that all hold together." if len(tried) > 1 else ""
        yield (
            f"For each ban, {tried[0].games:,} games were played again on the same dice.{widened} The players do not "
            "plan for a ban."
        )


def _blunders(blunders: tuple[Blunder, ...], words: Words) -> Iterator[Block]:
    yield Heading("Where your player loses most against the best one")
    if not blunders:
        yield "No loss was found in its first games."
        return
    columns: dict[str, Any] = {
        "player": lambda one: one.player,
        "plays": lambda one: words.move(one.played),
        "better": lambda one: words.move(one.better),
        "loses": lambda one: f"{roughly(one.loss)} ({one.status})",
        "times": lambda one: count(one.times),
        "after the moves": lambda one: clipped(words.line(one.moves), 120) or "(the start)",
    }
    yield filled(columns, blunders)
    yield Lines(["The first of them:", *blunders[0].position.splitlines()])


def playtest_blocks(playtest: Playtest) -> Iterator[Block]:
    yield _headline(playtest)
    if playtest.lengths:
        yield _seats(playtest)
        yield _spreads(playtest)
        yield "In brackets are 95% intervals for these players' true figures."
    yield from _swapped(playtest)
    if playtest.ladder:
        yield from _ladder(playtest.ladder)
    if playtest.moves:
        yield from _moves(playtest.moves, playtest._words)
    if playtest.blunders is not None:
        yield from _blunders(playtest.blunders, playtest._words)
    yield Lines([*playtest.notes, f"Method: {playtest.method}, with seed {playtest.seed}; {playtest.engine}."])
