"""The plan's steps that learn to play a game that is past the limits, and estimate its value from fresh games."""

import random
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from zermelo.model.limits import CTRL_C, DEFAULT_SECONDS, HURRIED_SECONDS, Limits
from zermelo.model.outcomes import Method, Outcome, Traits
from zermelo.model.policy import Choice, Policy, only
from zermelo.model.results import GameSolution, shares
from zermelo.model.rules import BOTH
from zermelo.model.walk import Walk
from zermelo.solving.by_sampling import NODES_A_SAMPLE, make_ready, tree_searched
from zermelo.solving.by_tree import by_sight
from zermelo.solving.estimating import estimated, with_engine
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.engine.program import Program
    from zermelo.sampling.estimate import Estimate
    from zermelo.sampling.players import Champion, Decider
    from zermelo.sampling.tournament import Tournament

_LEAST_SECONDS = 2  # with less, compiling the learner would take it all
_GAMES = {"compiled": 200, "interpreted": 100}  # that the players' effort leaves time for
_MOST_BUDGETED = {"compiled": 2000, "interpreted": 200}  # games
_LONGER = 50  # the position itself gets so many times the effort of a move in those games
_LISTED_GAMES, _FEWEST = 100, 2
_TELLING = 20  # games; with fewer, the players go again with no thought


def with_nothing_hidden(task: RulesTask) -> Outcome[GameSolution]:
    if _is_hurried(task):
        return Outcome()
    make_ready(task)
    name, notes = task.workspace.engine.name, task.workspace.engine.notes

    # With no luck, tree search often proves a win, and it is likely to be the stronger player.
    searched = tree_searched(task) if _for_tree_search(task.traits) else None
    if task.limits.ctrl_c.pressed:
        task.stop = CTRL_C
    is_settled = searched and (task.stop is CTRL_C or searched.least == searched.most is not None)
    learnt = None if is_settled else _learnt(task, searched)
    found, method = learnt or (searched, Method.TREE_SEARCH)
    if found is None:
        return Outcome(stop=task.stop)

    solution = with_engine(task, estimated(task, found, method), name, notes)
    if task.traits.may_pick and task.traits.players != 2:
        solution = _with_policy(task, solution)
    return Outcome(solution)


def _for_tree_search(game: Traits) -> bool:
    return game.scored and not game.chance and (game.players == 2 or not game.may_pick)


def _learnt(task: RulesTask, searched: "Estimate | None") -> "tuple[Estimate, Method] | None":
    from zermelo.sampling.coach import Coach, rivals, warm_up
    from zermelo.sampling.tournament import Tournament

    workspace, walk, before = task.workspace, task.walk, task.limits.left()
    engine = workspace.engine
    warm_up(engine, walk)
    limits = _own_limits(task.limits, before)
    games = _games(limits, engine.name) or _GAMES[engine.name]
    if workspace.sparring and workspace.champion:
        champion = workspace.champion
    else:
        champion = Coach(engine, walk, limits, task.traits.loops).champion(games)

    def work(program: "Program") -> "Estimate | None":
        tournament = Tournament(program.for_play(), walk, rivals(walk), champion.senses, limits)
        found = _self_played(task, tournament, champion, limits)
        if found is None:
            return None
        if searched:
            found = replace(found, least=searched.least, most=searched.most)
        if searched and (champion.method is Method.TREE_SEARCH or _proves_a_win(searched, walk)):
            return replace(found, best_moves=searched.best_moves, strategy=searched.strategy)
        return _advised(found, tournament, champion, 1 if limits.ctrl_c.pressed else _LONGER)

    found = engine.run(walk, work)
    return (found, champion.method) if found else None


def _proves_a_win(searched: "Estimate", walk: Walk) -> bool:
    with walk:
        turn = walk.rules.turn(walk.state)
    return (turn == 0 and (searched.least or 0) > 0) or (turn == 1 and (searched.most or 0) < 0)


def _with_policy(task: RulesTask, solution: GameSolution) -> GameSolution:
    """An estimate for this kind of game has a policy by history, which holds the position's own play."""
    from zermelo.hidden.information_sets import seen_by
    from zermelo.hidden.sights import SightAnswers

    mixes = dict(enumerate(solution.strategy or ()))
    if solution.best_moves:
        mixes = {task.walk.rules.turn(task.walk.state): {solution.best_moves[0]: Fraction(1)}}
    choices = {
        (seat, seen_by(task.walk.copy(), seat)): only(seat, mix, task.traits.players) for seat, mix in mixes.items()
    }
    return replace(solution, policy=Policy(SightAnswers(task.workspace.frozen_rules, solution, choices)))


def by_what_is_seen(task: RulesTask) -> Outcome[GameSolution]:
    """Play is learnt for the whole game, since the players do not know where they are later."""
    from zermelo.engine.program import Program
    from zermelo.hidden.blind_coach import blind_champion
    from zermelo.hidden.tabled import Tabled
    from zermelo.sampling.match import Cast
    from zermelo.sampling.tournament import Tournament

    if _is_hurried(task):
        return Outcome()
    make_ready(task)
    start, limits = Walk(task.workspace.rules), _own_limits(task.limits, task.limits.left())
    champion = blind_champion(start, task.workspace.engine, limits)
    tournament = Tournament(Program(start.rules), start, Cast(), champion.senses, limits)
    found = _self_played(task, tournament, champion, limits)
    if found is None:
        return Outcome(stop=task.stop)
    solution, decider = estimated(task, found, champion.method), champion.player.decider
    assert decider
    if isinstance(decider, Tabled):
        return by_sight(task, solution, decider.under(task.workspace.frozen_rules))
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
    """How many a node budget pays for. Without one, the clock decides."""
    if limits.budget is None:
        return None
    return min(max(100, limits.budget // NODES_A_SAMPLE), _MOST_BUDGETED[engine])


def _self_played(task: RulesTask, tournament: "Tournament", champion: "Champion", limits: Limits) -> "Estimate | None":
    from zermelo.sampling.fresh_games import self_played

    task.workspace.champion = champion
    games = _games(limits, tournament.program.engine)
    if task.workspace.sparring:  # only the move is wanted
        games, champion = _FEWEST, replace(champion, growth=())
    found = None if limits.ctrl_c.pressed else self_played(tournament, champion, limits, games)
    if found and (games or found.samples >= _TELLING or not champion.player.network):
        return found

    if limits.ctrl_c.pressed:
        task.stop = CTRL_C
        limits = replace(limits.hurried(), seconds=2 * HURRIED_SECONDS)
    if not champion.player.network:
        return found
    quickest = replace(champion, rungs=(replace(champion.player, effort=0),))
    again = self_played(tournament, quickest, limits, games)
    return again if again and (not found or again.samples > found.samples) else found


def _advised(found: "Estimate", tournament: "Tournament", champion: "Champion", times: int) -> "Estimate":
    from zermelo.hidden.information_sets import labels_of
    from zermelo.sampling.estimate import rough_mix
    from zermelo.sampling.referee import Fixture

    walk, rules = tournament.walk, tournament.walk.rules
    player = replace(champion.player, effort=champion.player.effort * times)
    fixture = Fixture((player,) * rules.players, 0)
    with walk:
        menus = rules.deciders(walk.state, rules.moves(walk.state))
        turn = rules.turn(walk.state)

    mixes = []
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
