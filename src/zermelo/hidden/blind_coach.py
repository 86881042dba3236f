"""Finds the strongest player for a game with hidden information: a table by sampled CFR, or else a network."""

from collections.abc import Callable, Iterator

from zermelo.engine.program import Program
from zermelo.hidden.mccfr import Regrets
from zermelo.hidden.sight_network import SightLearner
from zermelo.model.limits import Limits
from zermelo.model.outcomes import Method
from zermelo.model.walk import Walk
from zermelo.sampling.allowance import Allowance
from zermelo.sampling.coach import DUEL, TRAINING
from zermelo.sampling.duel import lead
from zermelo.sampling.learner import STAGES
from zermelo.sampling.match import Cast
from zermelo.sampling.players import Champion, Decider, Kind, Player, Senses
from zermelo.sampling.recall import recalled
from zermelo.sampling.referee import Fixture, seed_of
from zermelo.sampling.tournament import Tournament

_A_MOVE = 2  # units of work
_NEW = 0.03  # of moves: where more lead to a history that was never met, a table will not do
_A_ROUND, _GREEDY_ROUNDS = 128, 60  # decisions, and rounds


def blind_champion(start: Walk, limits: Limits) -> Champion:
    return recalled(start, limits, ("by sight",), lambda: _coached(start, limits))


def _coached(start: Walk, limits: Limits) -> Champion:
    table, allowance = Regrets(start, limits), Allowance(limits, TRAINING, compiled=False)

    def fill_in() -> int:
        before = table.plies
        table.practise()
        return table.plies - before + 1

    stages = _stages(fill_in, table.player, allowance, lambda: table.fits(limits.memory // 2))
    first = next(stages)
    known, plies = len(table.known), table.plies
    second = next(stages)
    if len(table.known) - known <= _NEW * (table.plies - plies):
        return _champion(Method.SAMPLED_CFR, [first, second, *stages], table.games)

    tabled = _champion(Method.SAMPLED_CFR, [first, second], table.games)
    learner = SightLearner(start, seed_of(limits.seed, "training"), limits.memory // 4)
    allowance = Allowance(limits, TRAINING * 0.75, compiled=False)
    networks = list(_stages(lambda: learner.practise(_A_ROUND), learner.player, allowance, lambda: True))
    sighted = _champion(Method.SIGHT_NETWORK, networks, learner.games)

    tournament = Tournament(Program(start.rules), start, Cast(), Senses(), limits)
    fixture = Fixture((tabled.player,) * start.rules.players, seed_of(limits.seed, "duel"))
    ahead = lead(tournament, fixture, sighted.player, tabled.player, Allowance(limits, DUEL, compiled=False))
    return sighted if ahead >= 0 else tabled


def _stages(
    practise: Callable[[], int], player: Callable[[], Decider], allowance: Allowance, has_room: Callable[[], bool]
) -> Iterator[Decider]:
    """The player as it is each time that the training has doubled."""
    for stage in range(STAGES):
        while has_room() and allowance.used < 2.0 ** (stage + 1 - STAGES):
            allowance.spend(_A_MOVE * practise())
            allowance.is_late("learning from what each player sees")
        yield player()


def _champion(method: Method, stages: list[Decider], games: int) -> Champion:
    growth = tuple(Player(Kind.ASKED, decider=decider) for decider in stages)
    return Champion(method, growth[::-1], growth, games=games)


def blind_greedy(start: Walk, limits: Limits, scores_early: bool) -> Player:
    """Trying a move would show what is hidden, so it learns what each one scores at once from random games."""
    learner = SightLearner(start, seed_of(limits.seed, "greedy"), limits.memory // 4, True, scores_early)
    for _ in range(_GREEDY_ROUNDS):
        learner.practise(_A_ROUND)
        limits.tell("learning what each move scores")
    return Player(Kind.ASKED, decider=learner.player())
