"""From the names of players to the players, each made when it is first needed."""

import contextlib
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from zermelo.analysis.playtest.perfect import Perfect
from zermelo.analysis.playtest.written import Written
from zermelo.hidden.blind_coach import blind_champion, blind_greedy
from zermelo.hidden.sights import SightAnswers
from zermelo.hidden.tabled import Tabled
from zermelo.model.errors import InputError, RulesError, suggest
from zermelo.model.limits import DEFAULT_SECONDS
from zermelo.model.outcomes import Method
from zermelo.model.results import GameSolution, Status
from zermelo.model.walk import Walk
from zermelo.sampling.coach import Coach, warm_up
from zermelo.sampling.players import GREEDY, RANDOM, Champion, Kind, Player
from zermelo.solving.solver import Solver

NAMES = ("random", "greedy", "learnt", "best")
Entrant = str | Written
_MOST_SEARCHED = 30_000_000  # nodes; every new position is searched again
_QUICK = 2.0  # seconds
_FEWEST_GAMES = 100  # that the learnt player's effort leaves time for


def seated(entrants: Sequence[Entrant], seats: int, game: str) -> list[Entrant]:
    """One for each seat."""
    for name in entrants:
        if isinstance(name, str) and name not in NAMES:
            raise InputError(f'There is no player "{name}". {suggest(name, NAMES)} Your own is file.py:function.')
    if len(entrants) not in (0, 1, seats):
        room = "1 seat" if seats == 1 else f"{seats} seats"
        raise InputError(
            f"{game} has {room}, but {len(entrants)} players are given. Give one for each, or one for all."
        )
    return list(entrants) if len(entrants) > 1 else list(entrants or ["best"]) * seats


def name_of(entrant: Entrant) -> str:
    return entrant if isinstance(entrant, str) else entrant.name


class Lineup:
    def __init__(self, solver: Solver, walk: Walk, games: int) -> None:
        self._solver, self._walk, self._games = solver, walk, max(games, _FEWEST_GAMES)
        self.notes: list[str] = []
        self.trained: Champion | None = solver.workspace.champion
        self.best_status: Status = "estimated"
        self.stood_in = False  # whether the learnt player plays for best
        self.travels = True  # whether it is cheap to make these players again in another process

    def player(self, entrant: Entrant) -> Player:
        if isinstance(entrant, Written):
            return Player(Kind.ASKED, decider=entrant)
        if entrant == "random":
            return RANDOM
        if entrant == "greedy":
            return self._greedy
        return self.best if entrant == "best" else self.champion.player

    @cached_property
    def scores_early(self) -> bool:
        """Whether the rules give a score before the game is over."""
        with contextlib.suppress(RulesError), self._walk.copy() as walk:
            for _ in walk.wander(random.Random(0), 100):
                walk.rules.payoffs(walk.state)
            return True
        return False

    @cached_property
    def _greedy(self) -> Player:
        if not self.scores_early:
            self.notes.append("These rules have no score before the end, so greedy sees only rewards and final scores.")
        if self._walk.rules.hidden:
            return blind_greedy(self._walk, self._solver.limits, self.scores_early)
        return GREEDY

    @cached_property
    def champion(self) -> Champion:
        self.trained = champion = self.trained or self._coached()
        practice = f", from {champion.games:,} games" if champion.games else ""
        won = ", which beat the learnt network" if champion.method is Method.TREE_SEARCH else practice
        self.notes.append(f"The learnt player uses {champion.method.value}{won}. It is not perfect.")
        return champion

    def _coached(self) -> Champion:
        limits, walk = self._solver.limits, self._walk
        limits = replace(limits, seconds=limits.seconds or (0 if limits.budget else DEFAULT_SECONDS))
        if walk.rules.hidden:
            return blind_champion(walk, self._solver.workspace.engine, limits)
        warm_up(self._solver.workspace.engine, walk)
        return Coach(self._solver.workspace.engine, walk, limits).champion(self._games)

    @cached_property
    def best(self) -> Player:
        player = self._exact()
        if isinstance(player, Player):
            return player
        self._solver.forget()
        self.stood_in = True
        self.notes.append(f"The learnt player stands in for best, since the game was not solved. {player}")
        return self.champion.player

    def _exact(self) -> Player | str:
        """Or why there is none."""
        solver, began = self._solver, time.monotonic()
        try:
            outcome = solver.attempt_unless_hopeless(self._walk)
        except RulesError:
            raise
        except InputError as refusal:
            return str(refusal)
        solution, answers = outcome.solution, outcome.answers
        if not solution or not answers:
            return outcome.stop.advice if outcome.stop else ""
        if outcome.method is Method.ALPHA_BETA and (outcome.nodes > _MOST_SEARCHED or outcome.stop):
            return "Its start was, but a search at every move would take too long."

        self.best_status = solution.status
        self.notes.append(f"best plays the solution by {solution.method}{_nearness(solution)}.")
        if isinstance(answers, SightAnswers):
            return Player(Kind.ASKED, decider=Tabled(answers.choices))
        self.travels = time.monotonic() - began < _QUICK
        return Player(Kind.ASKED, decider=Perfect(solver.limits, solver))


def _nearness(solution: GameSolution) -> str:
    if solution.status == "exact":
        return ""
    if solution.status == "estimated":
        return f", with a regret of {float(solution.regret or 0):.1g}"
    least, most = solution.bounds or (0, 0)
    assert least is not None and most is not None
    return f", to within proved bounds {float(most - least):.1g} apart"
