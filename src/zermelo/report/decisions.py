"""The part of a report that has a tree's decisions, the beliefs there, and the marks of its equilibria."""

from collections.abc import Iterator, Sequence
from typing import Any

from zermelo.model.numbers import clipped
from zermelo.model.own_words import Words
from zermelo.model.results import Belief, Equilibrium, GameSolution, Shares
from zermelo.report.blocks import MAX_ROWS, Block, Grid, figure, filled, mixture, percent

_SUMMARY = 12  # decisions
_POSITIONS, _MOVES = 3, 5
_MARKS = {True: "yes", False: "no", None: "undecided"}


def decision_blocks(solution: GameSolution) -> Iterator[Block]:
    beliefs, words = list(solution.beliefs or ()), solution._words
    if not beliefs:
        return
    total = len(solution.policy) if solution.policy is not None and solution.policy.by_sight else len(beliefs)
    if is_long := total > MAX_ROWS:
        for one in beliefs:
            if one._is_current and (believed := _believed(one, words)):
                yield f"{words.player(one.player)} believes that the moves were: {believed}"
        beliefs = sorted((one for one in beliefs if one.reach), key=lambda one: -(one.reach or 0))[:_SUMMARY]
        yield f"The most reached of {total:,} decisions; --out saves them all."
    columns: dict[str, Any] = {
        "player": lambda one: words.player(one.player, "{}"),
        "sees": lambda one: clipped(one.seen, 60),
        "reached": _reached,
        "plays": lambda one: _played(words.mix(one.plays)),
        "believes the moves were": lambda one: "" if is_long else _believed(one, words),
    }
    yield filled(columns, beliefs)


def _reached(belief: Belief) -> str:
    if belief.reach is None:
        return ""
    return percent(belief.reach) if belief.reach else "never"


def _played(mix: Shares) -> str:
    if len(mix) <= _MOVES and all(share.denominator < 1000 for share in mix.values()):
        return mixture(mix)
    likeliest = sorted(mix, key=lambda label: -mix[label])[:_MOVES]
    shown = [f"{percent(mix[label])} {label}" for label in likeliest if mix[label] >= 0.005 or label == likeliest[0]]
    if len(shown) < len(mix):
        shown.append("others")
    return " + ".join(shown)


def _believed(belief: Belief, words: Words) -> str:
    """Empty where the player knows the position."""
    if not belief.positions or len(belief.positions) == 1:
        return ""
    possible = sorted((pair for pair in belief.positions.items() if pair[1]), key=lambda pair: -pair[1])
    parts = [f"{words.line(moves.split()) or 'none'} ({figure(share)})" for moves, share in possible[:_POSITIONS]]
    if len(possible) > _POSITIONS:
        parts.append(f"{len(possible) - _POSITIONS:,} more")
    return " or ".join(parts)


def with_marks(grid: Grid, equilibria: Sequence[Equilibrium], words: Words) -> Grid:
    """Beliefs on the path follow from the play, so only the others are shown."""
    rows = []
    for row, one in zip(grid.rows, equilibria):
        held = ((belief.seen, _believed(belief, words)) for belief in one.beliefs or () if not belief.reach)
        beliefs = clipped("; ".join(f"{seen}: {believed}" for seen, believed in held if believed), 160)
        rows.append([*row, _MARKS[one.subgame_perfect], _MARKS[one.sequential], beliefs])
    header = [*grid.header, "subgame-perfect", "sequential", "beliefs off the path"]
    if any(row[-1] for row in rows):
        return Grid(header, rows)
    return Grid(header[:-1], [row[:-1] for row in rows])
