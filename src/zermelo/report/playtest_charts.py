"""The charts of a playtest."""

import collections
import math
from typing import Any

from zermelo.model.playtests import Interval, Playtest, Spread
from zermelo.report.canvas import Panel, Rows
from zermelo.report.chart_parts import (
    BLUE,
    INK,
    LINE_HEIGHT,
    drawable,
    in_percent,
    label_down,
    short_name,
    short_names,
    widest,
)
from zermelo.report.findings_of_play import by_loss

_BINS, _MOVES, _SEATS = 40, 20, 4


def _histogram(title: str, spread: Spread) -> Panel:
    """Bars are centred on their values, and as wide as the least gap between two, or a multiple of it."""
    values, games = [drawable(value) for value, _ in spread.counts], sum(count for _, count in spread.counts)
    reach = values[-1] - values[0]
    gaps = [after - before for before, after in zip(values, values[1:]) if after > before]
    gap = max(min(gaps), reach / 10**6) if gaps else max(1, abs(values[0]) / 10**6)
    step, shares = gap * max(math.ceil(reach / _BINS / gap), 1), collections.Counter[int]()
    for value, (_, count) in zip(values, spread.counts):
        shares[math.floor((value - values[0] + gap / 2) / step)] += count

    def draw(axes: Any) -> None:
        from matplotlib.ticker import MaxNLocator

        middles = [values[0] - gap / 2 + (place + 0.5) * step for place in shares]
        axes.bar(middles, [count / games for count in shares.values()], 0.9 * step, color=BLUE)
        are_whole = all(float(value).is_integer() for value in values)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=are_whole, min_n_ticks=1, steps=[1, 2, 5, 10]))
        in_percent(axes.yaxis, 4)
        axes.set(ylabel="games")
        axes.grid(axis="y")

    return Panel(short_name(title, 48), draw, 280, 140, below=30)


def _dots(title: str, rows: list[tuple[str, float, Interval]], mark: float, are_shares: bool) -> Panel:
    """Each figure with its interval, beside a dashed line at `mark`."""
    names, places = short_names(name for name, _, _ in rows), range(len(rows))

    def draw(axes: Any) -> None:
        starts, ends = ([drawable(interval[side]) for _, _, interval in rows] for side in (0, 1))
        axes.hlines(places, starts, ends, color=INK, linewidth=2)
        axes.plot([drawable(figure) for _, figure, _ in rows], places, "o", color=BLUE, markersize=7)
        axes.axvline(mark, color=INK, linewidth=1, linestyle="dashed")
        label_down(axes, names)
        axes.locator_params("x", nbins=6)
        if are_shares:
            in_percent(axes.xaxis, 6)
        axes.grid(axis="x")

    return Panel(title, draw, 420, LINE_HEIGHT * len(rows), left=widest(names) + 10, right=24, below=30)


def playtest_panels(playtest: Playtest) -> Rows:
    seats = playtest.seats[: 1 if playtest.alone else _SEATS]
    words = playtest._words
    spreads = [(f"{words.player(number, 'Seat {}')}'s score", seat.scores) for number, seat in enumerate(seats)]
    spreads.append(("Decisions in a game", playtest.lengths))
    bars = [_histogram(title, spread) for title, spread in spreads if spread]
    rows = [bars[at : at + 2] for at in range(0, len(bars), 2)]

    if playtest.edge:
        rates = [(one.name, one.win_rate, one.win_interval) for one in (playtest.edge, *playtest.players)]
        rows.append([_dots("Wins, with ties shared. Dashed is even", rates, 1 / len(playtest.seats), True)])
    if playtest.ladder:
        rates = [(f"{one.stronger} v {one.weaker}", one.win_rate, one.interval) for one in playtest.ladder]
        rows.append([_dots("Skill against luck: the stronger's wins", rates, playtest.ladder[0].even, True)])
    tried = ((one, one.ban) for one in by_loss(playtest.moves) if one.ban)
    named = ((f"{words.player(one.seat, 'seat {}')}: {words.move(one.move)}", ban) for one, ban in tried)
    if losses := [(name, ban.loss, ban.interval) for name, ban in named][:_MOVES]:
        rows.append([_dots("What a seat loses without a move", losses, 0, False)])
    return rows
