"""The plan's steps that learn to play a game that is past the limits, and estimate its value from fresh games."""

import random
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from zermelo.model.limits import CTRL_C, DEFAULT_SECONDS, Limits
from zermelo.model.outcomes import Method, Outcome
from zermelo.model.policy import Choice, only
from zermelo.model.results import GameSolution, shares
from zermelo.model.rules import BOTH, Walk
from zermelo.solving.by_sampling import NODES_A_SAMPLE, estimated, let_go
from zermelo.solving.by_tree import by_sight
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.engine.program import Program
    from zermelo.sampling.estimate import Estimate
    from zermelo.sampling.players import Champion, Decider
    from zermelo.sampling.tournament import Tournament

_LEAST_SECONDS = 2  # with less, compiling the learner would take it all
_GAMES = {"compiled": 200, "interpreted": 100}  # that the players' effort leaves time for
_MOST_BUDGETED = {"compiled": 2000, "interpreted": 200}  # games
_LONGER = 100  # the position itself gets so many times the effort of a move in those games
_LISTED_GAMES = 100


def with_nothing_hidden(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.sampling.coach import Coach, rivals, warm_up
    from zermelo.sampling.tournament import Tournament

    if _is_hurried(task):
        return Outcome()
    let_go(task)
    engine, walk, before = task.workspace.engine, task.walk, task.limits.left()
    name, notes = engine.name, engine.notes  # `engine` goes with `nodes`, so it describes the exact method
    warm_up(engine, walk)
    limits = _own_limits(task.limits, before)
    champion = Coach(engine, walk, limits, task.traits.loops).champion(_games(limits, name) or _GAMES[name])

    def work(program: "Program") -> "Estimate | None":
        tournament = Tournament(program.for_play(), walk, rivals(walk), champion.senses, limits)
        found = _self_played(task, tournament, champion, limits)
        return found and _with_move(task, found, tournament, champion, limits)

    found = engine.run(walk, work)
    if found is None:
        return Outcome(stop=task.stop)
    if engine.name != name:
        notes = (f"The learner was interpreted, so slower, because of {engine.refusal}.",)
    solution = estimated(task, found, champion.method)
    return Outcome(replace(solution, engine=name, notes=solution.notes + notes))


def by_what_is_seen(task: RulesTask) -> Outcome[GameSolution]:
    """Play is learnt for the whole game, since the players do not know where they are later."""
    from zermelo.engine.program import Program
    from zermelo.hidden.blind_coach import blind_champion
    from zermelo.hidden.mccfr import Tabled
    from zermelo.sampling.match import Cast
    from zermelo.sampling.tournament import Tournament

    if _is_hurried(task):
        return Outcome()
    let_go(task)
    start, limits = Walk(task.workspace.rules), _own_limits(task.limits, task.limits.left())
    champion = blind_champion(start, limits)
    found = _self_played(
        task, Tournament(Program(start.rules), start, Cast(), champion.senses, limits), champion, limits
    )
    if found is None:
        return Outcome(stop=task.stop)
    solution, decider = estimated(task, found, champion.method), champion.player.decider
    assert decider
    if isinstance(decider, Tabled):
        return by_sight(task, solution, decider.policy(start.rules.players))
    return by_sight(task, solution, _choices_met(start, decider), decider)


def _is_hurried(task: RulesTask) -> bool:
    return task.stop is CTRL_C or 0 < task.limits.seconds < _LEAST_SECONDS


def _own_limits(limits: Limits, before_compiling: float) -> Limits:
    """The time that is left. The learner's compiling is not counted, up to a sixth of the limit."""
    if not limits.seconds:
        return replace(limits.afresh(), seconds=0 if limits.budget else DEFAULT_SECONDS)
    seconds = max(min(before_compiling, limits.left() + limits.seconds / 6), limits.seconds / 20)
    return replace(limits.afresh(), seconds=seconds)


def _games(limits: Limits, engine: str) -> int | None:
    return limits.budget and min(max(100, limits.budget // NODES_A_SAMPLE), _MOST_BUDGETED[engine])


def _self_played(task: RulesTask, tournament: "Tournament", champion: "Champion", limits: Limits) -> "Estimate | None":
    from zermelo.sampling.fresh_games import self_played

    task.workspace.champion, games = champion, _games(limits, tournament.program.engine)
    if not limits.ctrl_c.pressed and (found := self_played(tournament, champion, limits, games)):
        return found
    if limits.ctrl_c.pressed:
        task.stop, limits = CTRL_C, replace(limits.hurried(), seconds=1)
    quickest = replace(champion.player, effort=0)
    return self_played(tournament, replace(champion, rungs=(quickest,)), limits, games) if quickest.network else None


def _with_move(
    task: RulesTask, found: "Estimate", tournament: "Tournament", champion: "Champion", limits: Limits
) -> "Estimate":
    """Tree search gives the move if it is the stronger, or if it proves a win. What it proves is kept."""
    from zermelo.sampling.coach import rivals
    from zermelo.sampling.sampler import sampled

    walk, by_tree = task.walk, champion.method is Method.TREE_SEARCH
    if limits.ctrl_c.pressed:
        return _advised(found, tournament, champion, 0)
    if not rivals(walk).searches or not (by_tree or (task.traits.scored and not task.traits.chance)):
        return _advised(found, tournament, champion, _LONGER)

    seconds = limits.seconds and min(max(limits.left(), limits.seconds / 50), limits.seconds / 10)
    samples = limits.budget and max(100, limits.budget // NODES_A_SAMPLE)
    searched = sampled(tournament.program, walk, replace(limits, seconds=seconds), samples)
    found = replace(found, least=searched.least, most=searched.most)
    with walk:
        turn = walk.rules.turn(walk.state)
    assured = searched.least if turn == 0 else searched.most and -searched.most
    if by_tree or (assured is not None and (assured > 0 or searched.least == searched.most)):
        return replace(found, best_moves=searched.best_moves, strategy=searched.strategy)
    return _advised(found, tournament, champion, _LONGER)


def _advised(found: "Estimate", tournament: "Tournament", champion: "Champion", times: int) -> "Estimate":
    from zermelo.hidden.information_sets import labels_of
    from zermelo.sampling.estimate import rough_mix
    from zermelo.sampling.referee import Fixture

    walk, player = tournament.walk, replace(champion.player, effort=champion.player.effort * times)
    fixture, mixes = Fixture((player,) * walk.rules.players, 0), []
    with walk:
        menus, turn = walk.rules.deciders(walk.state, walk.rules.moves(walk.state)), walk.rules.turn(walk.state)
    for seat, menu in menus:
        advice = tournament.referee.advice(fixture, walk, seat, len(menu))
        mixes.append(shares(labels_of(walk, menu), rough_mix(advice.odds)))
    if turn == BOTH:
        return replace(found, strategy=tuple(mixes))
    return replace(found, best_moves=tuple(label for mix in mixes for label in mix))


def _choices_met(start: Walk, decider: "Decider") -> dict[Any, Choice]:
    """A network has an answer for every history, so those of a few games are listed."""
    from zermelo.hidden.information_sets import seen_by
    from zermelo.hidden.sights import liked_by

    rules, chooser, choices = start.rules, random.Random(0), dict[Any, Choice]()
    for _ in range(_LISTED_GAMES):
        with start.copy() as walk:
            while (moves := rules.moves(walk.state)) and len(walk.steps) < 1000 and len(choices) < 10 * _LISTED_GAMES:
                picks = []
                for seat, menu in rules.deciders(walk.state, moves):
                    choices[seat, seen_by(walk, seat)] = only(seat, liked_by(decider, walk, seat), rules.players)
                    picks.append(menu[decider.picks(walk, seat, menu, -1, chooser)[0]])
                walk.push_picks(picks, chooser, moves)
    return choices
