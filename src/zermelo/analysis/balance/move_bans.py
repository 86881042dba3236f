"""What each move is worth having: the game is solved again without it."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from zermelo.analysis.variants import without
from zermelo.model.findings import Balance, MoveBan
from zermelo.model.limits import OUT_OF_TIME, Limits
from zermelo.model.numbers import approximate
from zermelo.model.playtests import move_order
from zermelo.model.results import Detail, GameSolution, Status, noted
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver

MAX_BANS = 200
_GAMES, _PLIES = 100, 200  # of random play, which finds the moves that best play never meets
_COMMITTED = "A loss below 0 is a gain: the others know that the move is banned, and change their play."

Moves = dict[tuple[int, str], Any]  # by player and label


def with_bans(report: Balance, walk: Walk, solution: GameSolution, met: Moves, limits: Limits) -> Iterator[Balance]:
    """The report, with ever more bans. A move that costs nothing to lose is one that best play never needs."""
    moves = met | _met_at_random(walk, limits.seed)
    keys = sorted(moves, key=move_order)
    variant = without(walk, tuple(moves[key] for key in keys))

    bans: list[MoveBan] = []
    for which, (player, label) in enumerate(keys):
        if which == MAX_BANS or limits.left() <= 0:
            advice = f"The limit is {MAX_BANS}." if which == MAX_BANS else OUT_OF_TIME.advice
            report = noted(report, f"Only {which} of {len(keys)} moves were tried for a ban. {advice}")
            break
        yield replace(report, move_bans=tuple(bans))
        limits.tell(f"trying bans: {which} of {len(keys)}")
        own = replace(limits.rest(1), varying=("player", "which"), progress=None)
        solver = Solver(variant(player=player, which=which), own)
        after = solver.solve(solver.walk(), Detail.VALUE)
        if solution.value and after.value:
            bans.append(MoveBan(player, label, "exact", solution.value[player] - after.value[player]))
        elif player == 0 or walk.rules.scored:
            bans.append(_rough_ban(player, label, solution, after))

    if any(ban.loss < 0 and ban.status == "exact" for ban in bans):
        report = noted(report, _COMMITTED)
    needless = [ban for ban in bans if ban.loss <= 0 and ban.status != "estimated"]
    never = tuple(tuple(ban.move for ban in needless if ban.player == player) for player in range(walk.rules.players))
    yield replace(report, move_bans=tuple(bans), never_needed=never)


def _met_at_random(start: Walk, seed: int) -> Moves:
    rules, chooser = start.rules, random.Random(seed)
    met: Moves = {}
    for _ in range(_GAMES):
        with start.copy() as walk:
            for moves in walk.wander(chooser, _PLIES):
                for player, menu in rules.deciders(walk.state, moves):
                    met.update({(player, rules.label(move)): move for move in menu if move is not None})
    return met


def _rough_ban(player: int, label: str, usual: GameSolution, banned: GameSolution) -> MoveBan:
    """From what player 0 gets, which is all that an estimate tells."""
    before, after = (approximate(one.value[0]) if one.value else one.estimate or 0.0 for one in (usual, banned))
    loss = after - before if player else before - after
    status: Status = "estimated" if banned.status == "estimated" else "bounded"
    return MoveBan(player, label, status, round(loss, 9) + 0.0)  # adding 0.0 takes the sign off a zero
