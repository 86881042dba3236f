"""The estimate that a champion gives: the mean of new games against itself."""

import math

from zermelo.engine.program import Compiled
from zermelo.model.limits import Limits
from zermelo.sampling.allowance import Allowance
from zermelo.sampling.coach import PLAY
from zermelo.sampling.estimate import Estimate
from zermelo.sampling.match import ENDLESS
from zermelo.sampling.players import Champion, Player
from zermelo.sampling.referee import Batch, Fixture, seed_of
from zermelo.sampling.tournament import Tournament

_MOST = 200_000  # games
_TREND = 0.005  # of the limits, for each stage


def self_played(tournament: Tournament, champion: Champion, limits: Limits, games: int | None) -> Estimate | None:
    """So many games, or those that the clock allows. None if not even two are finished."""

    def played(player: Player, count: int, share: float) -> Batch:
        fixture = Fixture((player,) * tournament.walk.rules.players, seed_of(limits.seed, "fresh"), champion.longest)
        allowance = Allowance(limits, share, isinstance(tournament.program, Compiled))
        return tournament.results(fixture, range(count), allowance, "playing fresh games")

    final = played(champion.player, games or _MOST, PLAY)
    scores, endless = final.payoffs[:, 0], int((final.lengths == ENDLESS).sum())
    if len(scores) < 2:
        return None
    stages = [played(player, games or _MOST, _TREND).payoffs[:, 0] for player in champion.growth]
    note = f"{endless:,} of the games ran past {champion.longest:,} moves, and were counted as endless."
    return Estimate(
        mean=float(scores.mean()),
        uncertainty=1.96 * float(scores.std(ddof=1)) / math.sqrt(len(scores)),
        samples=len(scores),
        notes=(note,) if endless else (),
        trend=tuple(float(stage.mean()) for stage in stages) if min(map(len, stages), default=0) > 1 else None,
    )
