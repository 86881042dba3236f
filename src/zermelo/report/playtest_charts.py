"""The charts of a playtest."""

import collections
import math

from zermelo.model.playtests import Interval, Playtest, Spread
from zermelo.report.chart_parts import BLUE, Spec, data, field, short_names
from zermelo.report.findings_of_play import by_loss

_BINS, _MOVES, _SEATS = 40, 20, 4


def _histogram(title: str, spread: Spread) -> Spec:
    """Bars are centred on their values, and as wide as the usual gap between two."""
    values, games = [value for value, _ in spread.counts], sum(count for _, count in spread.counts)
    gap = min((after - before for before, after in zip(values, values[1:])), default=1)
    step, shares = gap * max(math.ceil((values[-1] - values[0]) / _BINS / gap), 1), collections.Counter[int]()
    for value, count in spread.counts:
        shares[math.floor((value - values[0] + gap / 2) / step)] += count
    starts = ((values[0] - gap / 2 + place * step, count) for place, count in shares.items())
    bars = ({"from": start + 0.05 * step, "to": start + 0.95 * step, "share": count / games} for start, count in starts)
    return {
        "title": title,
        "width": 280,
        "height": 140,
        "data": data(bars),
        "mark": {"type": "rect", "color": BLUE},
        "encoding": {
            "x": field("from", "quantitative", scale={"zero": False}, axis={"tickCount": 5, "tickMinStep": gap}),
            "x2": {"field": "to"},
            "y": field("share", "quantitative", "games", axis={"format": "%", "tickCount": 4}),
            "y2": {"datum": 0},
        },
    }


def _dots(title: str, rows: list[tuple[str, float, Interval]], mark: float, style: str = "") -> Spec:
    """Each figure with its interval, beside a dashed line at `mark`."""
    names = short_names(name for name, _, _ in rows)
    points = [{"name": name, "at": at, "from": ends[0], "to": ends[1]} for name, (_, at, ends) in zip(names, rows)]
    across = field("from", "quantitative", axis={"format": style, "tickCount": 6}, scale={"zero": False})
    down = field("name", "nominal", sort=None)
    line = {"x": across, "x2": {"field": "to"}, "y": down}
    return {
        "title": title,
        "width": 420,
        "height": {"step": 20},
        "layer": [
            {"data": data(points), "mark": {"type": "rule", "strokeWidth": 2}, "encoding": line},
            {
                "data": data(points),
                "mark": {"type": "point", "filled": True, "size": 60, "color": BLUE, "opacity": 1},
                "encoding": {"x": field("at", "quantitative"), "y": down},
            },
            {
                "data": data([{"at": mark}]),
                "mark": {"type": "rule", "strokeDash": [4, 3]},
                "encoding": {"x": field("at", "quantitative")},
            },
        ],
    }


def playtest_specs(playtest: Playtest) -> list[Spec]:
    seats = playtest.seats[: 1 if playtest.alone else _SEATS]
    words = playtest._words
    spreads = [(f"{words.player(number, 'Seat {}')}'s score", seat.scores) for number, seat in enumerate(seats)]
    spreads.append(("Decisions in a game", playtest.lengths))
    bars = [_histogram(title, spread) for title, spread in spreads if spread]
    charts: list[Spec] = [{"hconcat": bars[at : at + 2]} for at in range(0, len(bars), 2)]

    if playtest.edge:
        rates = [(one.name, one.win_rate, one.win_interval) for one in (playtest.edge, *playtest.players)]
        charts.append(_dots("Wins, with ties shared. Dashed is even", rates, 1 / len(playtest.seats), "%"))
    if playtest.ladder:
        rates = [(f"{one.stronger} v {one.weaker}", one.win_rate, one.interval) for one in playtest.ladder]
        charts.append(_dots("Skill against luck: the stronger's wins", rates, playtest.ladder[0].even, "%"))
    tried = ((one, one.ban) for one in by_loss(playtest.moves) if one.ban)
    named = ((f"{words.player(one.seat, 'seat {}')}: {words.move(one.move)}", ban) for one, ban in tried)
    if losses := [(name, ban.loss, ban.interval) for name, ban in named][:_MOVES]:
        charts.append(_dots("What a seat loses without a move", losses, 0))
    return charts
