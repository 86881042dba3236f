"""What a seat loses when it may not make a move: the same games are played again without it."""

from collections.abc import Mapping

import numpy as np

from zermelo.analysis.playtest.venue import Venue
from zermelo.model.playtests import BanLoss, MoveUse, move_order
from zermelo.sampling.confidence import Mean
from zermelo.sampling.players import Kind, Player
from zermelo.sampling.referee import Batch, Fixture, Move

MAX_BANS, MAX_GAMES = 40, 20_000
_FEWEST = 30  # games
_WORK = 200_000_000  # units that the bans may take, however few games were asked for
_A_DECISION = {Kind.RANDOM: 20, Kind.GREEDY: 100, Kind.NETWORK: 200, Kind.TREE: 200, Kind.ASKED: 2000}  # units
_INTERPRETED = 50  # times as slow


def uses(counts: Mapping[Move, tuple[int, int]], losses: Mapping[Move, BanLoss]) -> tuple[MoveUse, ...]:
    moves = sorted(counts, key=move_order)
    return tuple(MoveUse(*move, *counts[move], losses.get(move)) for move in moves)


def most_taken(counts: Mapping[Move, tuple[int, int]]) -> list[Move]:
    """A ban on a move that is never taken changes nothing."""
    return sorted((move for move in counts if counts[move][1]), key=lambda move: (-counts[move][1], move))[:MAX_BANS]


def games_a_ban(players: tuple[Player, ...], games: int, length: float, bans: int, compiled: bool) -> int:
    """Together they take as long as twice the playtest's own games, or a few seconds. No clock decides it."""
    decision = sum(_A_DECISION[player.kind] + player.effort for player in players) / len(players)
    work = max(length, 1) * (decision if compiled else decision + _INTERPRETED * _A_DECISION[Kind.RANDOM])
    return min(games, MAX_GAMES, max(_FEWEST, int(max(2 * games, _WORK / work)) // bans))


def ban_losses(venue: Venue, fixture: Fixture, usual: Batch, moves: list[Move], games: int) -> dict[Move, BanLoss]:
    """`usual` has the fixture's own first games."""
    fixtures = [fixture._replace(ban=move, counting=False) for move in moves]
    found = {}
    for move, banned in zip(moves, venue.played(fixtures, range(games), "trying bans")):
        if played := len(banned.lengths):
            before, after = usual.payoffs[:, move[0]], banned.payoffs[:, move[0]]
            span = float(np.ptp(np.append(before, after)))
            loss = Mean((-span, span))
            loss.add(before[:played] - after)
            least, most = loss.interval(len(moves))
            found[move] = BanLoss(loss.mean, (least, most), played, not least <= 0 <= most)
    return found
