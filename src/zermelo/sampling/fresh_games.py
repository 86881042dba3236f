"""The estimate that a champion gives: the mean of new games against itself."""

from collections.abc import Iterator

from zermelo.engine.program import Compiled
from zermelo.engine.score_range import rough_score_range
from zermelo.model.limits import Limits
from zermelo.model.rules import Rules
from zermelo.sampling.allowance import Allowance
from zermelo.sampling.coach import PLAY
from zermelo.sampling.confidence import Mean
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
    scores = final.payoffs[:, 0]
    if len(scores) < 2:
        return None
    stages = [played(player, games or _MOST, _TREND).payoffs[:, 0] for player in champion.growth]
    mean = Mean(rough_score_range(tournament.walk.rules))
    mean.add(scores)
    return Estimate(
        mean=mean.mean,
        uncertainty=max(abs(end - mean.mean) for end in mean.interval()),
        samples=len(scores),
        notes=tuple(_notes(final, champion, tournament.walk.rules)),
        trend=tuple(float(stage.mean()) for stage in stages) if min(map(len, stages), default=0) > 1 else None,
    )


def _notes(final: Batch, champion: Champion, rules: Rules) -> Iterator[str]:
    if champion.games:
        yield f"They learnt from {champion.games:,} other games."
    if rules.players > 1 and not rules.scored:
        yield f"By seat, the means are {', '.join(format(mean, '.4g') for mean in final.payoffs.mean(axis=0))}."
    if endless := int((final.lengths == ENDLESS).sum()):
        yield f"{endless:,} of the games ran past {champion.longest:,} moves, and were counted as endless."
