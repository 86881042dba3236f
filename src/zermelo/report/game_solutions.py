"""The report of `solve` for rules: the answer first, then the evidence."""

import math
from collections.abc import Iterator
from typing import Any

from zermelo.model.errors import listed
from zermelo.model.numbers import written
from zermelo.model.own_words import Words
from zermelo.model.results import Equilibrium, GameSolution, MoveValue, Shares
from zermelo.report.blocks import MAX_ROWS, Block, Grid, Heading, Lines, count, figure, filled, plural, roughly
from zermelo.report.decisions import decision_blocks, with_marks
from zermelo.report.solutions import (
    MAX_LISTED,
    bounds_text,
    closing,
    equilibria_grid,
    left_out_of,
    mixes_grid,
    moves_text,
    verdict,
)

_LONGEST_LINE = 100  # moves
_MAX_DISTANCES = 2 * MAX_ROWS


def game_blocks(solution: GameSolution) -> Iterator[Block]:
    players = len(solution.value or solution.payoffs or solution.strategy or solution.actions or (0, 1))
    names = list(map(solution._words.player, range(players)))
    yield verdict(solution, names)
    yield Lines([*_self_play_facts(solution), *_position_facts(solution), *_distance_facts(solution)])

    if solution.moves:
        yield from _each_move(solution, solution.moves)
    if solution.at_distance:
        yield from _distances(solution.at_distance)
    if solution.strategy:
        yield _movers_mixes(solution.strategy, names, solution._words)
    yield from decision_blocks(solution)
    if solution.equilibria and solution.lists_all:
        yield from _every_equilibrium(solution, solution.equilibria, names)
    yield from closing(solution, _method(solution))


def one_line(solution: GameSolution) -> str:
    """For a file of positions: player 0's value, the status, and any best moves."""
    if solution.value:
        value = written(solution.value[0])
    elif solution.estimate is not None:
        value = f"~{solution.estimate:.6g}"
    else:
        value = "?"
    return "\t".join([value, solution.status, " ".join(solution.best_moves or ())]).rstrip()


def _self_play_facts(solution: GameSolution) -> Iterator[str]:
    if solution.status != "estimated" or solution.regret is not None:
        return
    noise = f" Luck may have moved it by {solution.uncertainty:.2g} (95%)." if solution.uncertainty else ""
    yield f"The estimate is from {solution.samples:,} games.{noise}"
    if solution.trend:
        means = ", ".join(map(roughly, solution.trend))
        yield f"As their training doubled and doubled again, quick versions of these players got {means}."


def _position_facts(solution: GameSolution) -> Iterator[str]:
    words = solution._words
    if solution.turn is None and solution.status == "exact":
        yield "The game is over."

    is_unproved = solution.seed is not None and solution.regret is None  # as a move can be, beside a proved value
    if solution.best_moves:
        kind = "Sampled move" if is_unproved else plural("Best move", len(solution.best_moves))
        mover = words.player(int(solution.turn or 0), "player {}")
        yield f"{kind} for {mover}: {listed(map(words.move, solution.best_moves), 60)}"
    if solution.line and solution.status != "estimated" and not is_unproved:
        rest = f" ... ({len(solution.line):,} moves)" if len(solution.line) > _LONGEST_LINE else ""
        yield f"Best line: {words.line(solution.line[:_LONGEST_LINE])}{rest}"

    if solution.grundy is not None:
        yield f"The Grundy value is {solution.grundy:,}, so whoever moves {'wins' if solution.grundy else 'loses'}."
    if solution.turn == "chance":
        yield "Chance moves first. --moves picks a later position, and --out saves the whole strategy."


def _distance_facts(solution: GameSolution) -> Iterator[str]:
    if solution.distance and len(solution.value or ()) == 1:
        ways = solution.shortest_solutions
        tally = {None: "", 1: " It is the only one."}.get(ways, f" There are {count(ways)} that short.")
        yield f"The shortest solution takes {moves_text(solution.distance)}.{tally}"
    elif solution.distance:
        yield f"With fastest play the game ends in {moves_text(solution.distance)}."
    if solution.positions is not None:
        yield f"All {solution.positions:,} positions are solved."


def _each_move(solution: GameSolution, moves: tuple[MoveValue, ...]) -> Iterator[Block]:
    words, mover = solution._words, solution.turn
    ordered = sorted(moves, key=lambda one: _rank(one, mover)) if isinstance(mover, int) else moves
    general = any(one.value and (len(one.value) > 2 or len(one.value) == 2 and sum(one.value)) for one in moves)
    worth = "payoffs" if general else f"value to {words.player(0, 'player {}')}"
    columns: dict[str, Any] = {
        "move": lambda one: words.move(one.move),
        worth: lambda one: _worth(one, general),
        "moves left": lambda one: "" if one.distance is None else f"{one.distance:,}",
    }
    yield filled(columns, ordered[:MAX_LISTED])
    yield from left_out_of(moves)


def _rank(move: MoveValue, mover: int) -> tuple[Any, ...]:
    """The mover's best first, and of those the fastest; or the slowest, where the mover is behind."""
    if move.value:
        far = math.inf if move.distance is None else move.distance
        is_ahead = move.value[mover] == max(move.value)
        return -move.value[mover], (far if is_ahead else -far)
    sure = move.bounds and move.bounds[mover]  # the bounds are player 0's, so player 1 is sure of the upper one
    if sure is None or mover > 1:
        return math.inf, 0
    return (sure if mover else -sure), 0


def _worth(move: MoveValue, general: bool) -> str:
    if move.value:
        return ", ".join(map(figure, move.value)) if general else figure(move.value[0])
    return bounds_text(move.bounds) or "none proved"


def _distances(at_distance: tuple[int, ...]) -> Iterator[Block]:
    rows = [[str(distance), f"{found:,}"] for distance, found in enumerate(at_distance[:_MAX_DISTANCES])]
    yield Grid(["distance", "positions"], rows)
    if len(at_distance) > _MAX_DISTANCES:
        yield f"The farthest position is {moves_text(len(at_distance) - 1)} from the end; --json has every count."


def _movers_mixes(strategy: tuple[Shares, ...], names: list[str], words: Words) -> Grid:
    movers = [player for player, mix in enumerate(strategy) if mix]
    return mixes_grid(
        [names[player] for player in movers],
        [map(words.move, strategy[player]) for player in movers],
        [strategy[player].values() for player in movers],
    )


def _every_equilibrium(
    solution: GameSolution, equilibria: tuple[Equilibrium, ...], names: list[str]
) -> Iterator[Block]:
    words, found = solution._words, len(equilibria)
    grid = equilibria_grid(names, [list(map(words.move, side)) for side in solution.actions or ()], equilibria)
    if solution.lists_all == "subgame":
        yield Heading(f"{found:,} subgame-perfect {plural('outcome', found)}")
        yield grid
    else:
        yield Heading(f"{found:,} {'equilibria' if found > 1 else 'equilibrium'} of the reduced table")
        yield with_marks(grid, equilibria, words)
    yield from left_out_of(equilibria)


def _method(solution: GameSolution) -> str:
    work = "1 node" if solution.nodes == 1 else f"{solution.nodes:,} nodes"
    if solution.samples and solution.seed is None:
        work += f", {solution.samples:,} rounds"
    elif solution.samples:
        work += f", {solution.samples:,} samples with seed {solution.seed}"
    return f"Method: {solution.method}; {work}; {solution.engine}."
