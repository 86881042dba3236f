"""Finds the strongest player for a game with hidden information: a table by sampled CFR, or else a network."""

import bisect
from collections.abc import Callable, Iterator

from zermelo.engine.picking import Engine
from zermelo.engine.program import Compiled, Program
from zermelo.hidden.compiled_mccfr import CompiledRegrets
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
# Of moves: where more lead to a decision that was never met, a table may not do. Compiled rules get through more games
# in the same time, but each decision needs as many visits.
_NEW = {False: 0.03, True: 0.002}
_WIDEST = 20_000  # things that a player may see next, each of which is replayed when a table is first read
_A_ROUND, _GREEDY_ROUNDS = 128, 60  # decisions, and rounds


def blind_champion(start: Walk, engine: Engine, limits: Limits) -> Champion:
    return recalled(start, limits, ("by sight",), lambda: _coached(start, engine, limits))


def _tabled(program: Program, start: Walk, limits: Limits) -> tuple[Champion | None, bool]:
    """The table's player, unless it would be slow and of little use; and whether the table suffices."""
    table = CompiledRegrets(program, start, limits) if isinstance(program, Compiled) else Regrets(start, limits)
    compiled = isinstance(table, CompiledRegrets)
    table.practise()  # so that compiling is not counted as training
    allowance = Allowance(limits, TRAINING, compiled)
    growth = [(0, 0)]  # moves played, and decisions met

    def fill_in() -> int:
        before = table.plies
        table.practise()
        growth.append((table.plies, table.decisions))
        return table.plies - before + 1

    stages = _stages(fill_in, table.player, allowance, lambda: table.fits(limits.memory // 2))
    early = [next(stages), next(stages)]
    if _has_levelled_off(growth, table.plies, table.decisions, _NEW[compiled]):
        return _champion(Method.SAMPLED_CFR, [*early, *stages], table.games), True
    if isinstance(table, CompiledRegrets) and table.atlas().widest > _WIDEST:
        return None, False
    return _champion(Method.SAMPLED_CFR, early, table.games), False


def _has_levelled_off(growth: list[tuple[int, int]], plies: int, decisions: int, rate: float) -> bool:
    """Whether new decisions came at no more than this rate in the later half of the moves."""
    halfway = max(bisect.bisect_left(growth, (plies // 2, 0)) - 1, 0)
    plies_then, decisions_then = growth[halfway]
    return decisions - decisions_then <= rate * (plies - plies_then)


def _coached(start: Walk, engine: Engine, limits: Limits) -> Champion:
    tabled, suffices = engine.run(start, lambda program: _tabled(program, start, limits))
    if tabled and suffices:
        return tabled

    learner = SightLearner(start, seed_of(limits.seed, "training"), limits.memory // 4)
    allowance = Allowance(limits, TRAINING * 0.75, compiled=False)
    networks = list(_stages(lambda: learner.practise(_A_ROUND), learner.player, allowance, lambda: True))
    sighted = _champion(Method.SIGHT_NETWORK, networks, learner.games)
    if not tabled:
        return sighted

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
    learner = SightLearner(
        start, seed_of(limits.seed, "greedy"), limits.memory // 4, greedy=True, scores_early=scores_early
    )
    for _ in range(_GREEDY_ROUNDS):
        learner.practise(_A_ROUND)
        limits.tell("learning what each move scores")
    return Player(Kind.ASKED, decider=learner.player())
