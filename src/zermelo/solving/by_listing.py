"""The plan's steps that list every position, and then solve the list."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.model.errors import InputError
from zermelo.model.limits import AT_THE_GAP, CTRL_C, Cause, Exhausted, Limits, out_of_memory
from zermelo.model.numbers import approximate, clipped
from zermelo.model.outcomes import Outcome, Traits
from zermelo.model.results import GameSolution, TableSolution
from zermelo.model.table import Table
from zermelo.solving.tasks import RulesTask
from zermelo.solving.whole_states import give_whole_states

if TYPE_CHECKING:
    from zermelo.engine.kernel_rules import KernelRules
    from zermelo.engine.program import Program
    from zermelo.graph.positions import Graph
    from zermelo.graph.strong_components import Order
    from zermelo.graph.valuation import Valuation
    from zermelo.model.walk import Walk

LARGE = 5_000  # positions; from here on, bounds are made before exact fractions are tried
_SWEEPS_A_GAP = 10_000  # what the sweeps leave undone adds up, within a loop and from one to the next
# Past so many moves a game with no loops goes depth first. With chance that gives only bounds, so it waits longer.
MANY_MOVES, MANY_WITH_CHANCE = 4_000_000, 20_000_000
_LOOKS = 8  # how far along a listing is, is first asked at one part in so many of those
_TO_SOLVE, _TO_WORK_BACK = 28, 3  # bytes a position


def list_if_small(task: RulesTask) -> Outcome[GameSolution]:
    """Gives way where the game is large, and the depth-first method may be able to solve it."""
    before, traits, engine = task.proof.nodes, task.traits, task.workspace.engine
    if not traits.scored or traits.loops or traits.simultaneous or task.steps:
        return list_all(task)

    most: float = MANY_WITH_CHANCE if traits.chance else MANY_MOVES
    if task.limits.budget:
        most = math.inf
    next_look = most / _LOOKS

    def gives_way(moves: int) -> bool:
        nonlocal next_look
        if moves < next_look or engine.loops:
            return False
        next_look = min(2 * moves, most)
        is_too_large = moves >= most * (task.watcher.progress() if task.watcher and traits.chance else 1)
        if is_too_large and task.watcher and task.watcher.judges:
            engine.expect(task.watcher.probes)
        return is_too_large

    try:
        return list_all(task, gives_way)
    except Exhausted as limit:
        if limit.stop.cause is not Cause.MEMORY or engine.refusal or engine.loops:
            raise
        task.proof.nodes = before
        return Outcome(traits=replace(traits, vast=True))


def list_all(task: RulesTask, gives_way: Callable[[int], bool] = lambda moves: False) -> Outcome[GameSolution]:
    from zermelo.graph.listing import list_positions

    before, traits, engine = task.proof.nodes, task.traits, task.workspace.engine

    def work(program: "Program") -> "Graph | None":
        task.proof.nodes = before  # the engine may start the work again
        reserve = _reserve(traits, program.rules)
        return list_positions(program, task.walk, task.share(), task.proof, reserve, gives_way)

    while graph := engine.run(task.walk, work):
        graph.rules = graph.states.rules = task.workspace.frozen_rules
        task.graph, task.order = graph, None
        if found := _traits_of(task, graph):
            return Outcome(traits=found)
        task.graph = task.order = graph = None
        engine.keep_totals()
    task.proof.nodes = before
    return Outcome(traits=replace(traits, vast=True))


def _reserve(game: Traits, rules: "KernelRules") -> int:
    """The bytes a position that solving the list will take."""
    if game.scored and not (game.chance or game.simultaneous or rules.tallied):
        return _TO_WORK_BACK
    return _TO_SOLVE - 4 if rules.weighted else _TO_SOLVE  # weights often shrink


def _traits_of(task: RulesTask, graph: "Graph") -> Traits | None:
    """None if the game's totals have to be part of its positions after all."""
    traits = replace(
        task.traits,
        listed=True,
        chance=graph.has_chance,
        simultaneous=graph.has_tables,
        constant_sum=graph.zero_sum,
        large=len(graph) >= LARGE,
        rewards=graph.rewards is not None,
        long_rewards=graph.rewards is not None and not graph.fits_a_word,
    )
    is_plain = traits.scored and not (traits.chance or traits.simultaneous or graph.totals.paths or task.steps)
    wanted = graph.nbytes + _TO_SOLVE * len(graph)
    has_room = wanted < task.limits.memory
    if is_plain and traits.large and (traits.loops or not has_room):  # retrograde analysis needs no order
        return replace(traits, loops=True)
    if not has_room:
        raise Exhausted(out_of_memory(len(graph), wanted))

    from zermelo.graph.strong_components import ordered

    task.order = ordered(graph, _clock(task))
    traits = replace(traits, loops=bool(task.order.loops))
    return _with_totals_on_loops(task, traits) if traits.loops and graph.totals.paths else traits


def _with_totals_on_loops(task: RulesTask, traits: Traits) -> Traits | None:
    from zermelo.graph import reward_loops
    from zermelo.graph.reward_loops import OnLoops

    graph, order = _listing(task)
    kind = reward_loops.on_loops(graph, order)
    # Endless play pays 0 whatever a total in the state has come to, so then the total is more than a term.
    counts = not graph.totals.by_hand and any(map(any, graph.totals.terms))
    if kind is OnLoops.GAINS:
        raise _paying_loop(task, *reward_loops.paying_move(graph, order))
    if kind is OnLoops.COSTS:
        task.stalling = reward_loops.free_to_stall(graph)
        if counts and task.stalling.any():
            raise _free_loop(task, int(task.stalling.argmax()))
        task.graph = reward_loops.without_hopeless(graph, task.stalling, _clock(task))
        if task.graph.hopeless is not None and task.graph.hopeless[0]:
            raise InputError(f"{graph.rules.name} has no value here: however it is played, it may cost for ever.")
        return replace(traits, costs=True)
    return None if kind is OnLoops.CANCELLING or (counts and reward_loops.can_be_endless(graph)) else traits


def _paying_loop(task: RulesTask, position: int, choice: int) -> InputError:
    graph, _ = _listing(task)
    walk, place = _way_to(task, position)
    with walk:
        label = walk.rules.label_at(walk.state, graph.moves(position)[choice])
    return InputError(
        f'{graph.rules.name} has a reward on a loop: the move "{label}", {place}, changes the score and can come round '
        "again. That is solved only for one player, where no move on a loop gains; a turn limit in the state would end "
        "the loop."
    )


def _free_loop(task: RulesTask, position: int) -> InputError:
    return InputError(
        f"{task.workspace.rules.name} has loops that cost, and {_way_to(task, position)[1]} play can also go on for "
        "ever at no cost. That pays 0 whatever the total in the state, which is not solved. Return the points as "
        "zermelo.Step, so that endless play keeps them, or give every move on a loop a cost."
    )


def _way_to(task: RulesTask, position: int) -> tuple["Walk", str]:
    from zermelo.graph.positions import Finders

    edges = _listing(task)[0].edges
    walk = Finders(edges.first, edges.targets).route(task.walk, position)
    return walk, f"after the moves {clipped(' '.join(walk.labels()), 300)}" if walk.steps else "at the start"


def refuse(task: RulesTask) -> Outcome[GameSolution]:
    raise InputError(
        f"{task.workspace.rules.name} has positions that repeat and payoffs that are not zero-sum between two players. "
        "No method here solves that kind of game; a turn limit in the state would make it one that can be."
    )


def subgames(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.graph.subgame_perfect import Subgame

    return _read(task, Subgame(*_listing(task), _clock(task), _one_equilibrium))


def retrograde(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.graph.relaxation import Relaxation
    from zermelo.graph.retrograde import Retrograde

    assert task.graph
    if task.traits.rewards:
        return _read(task, Relaxation(*_listing(task), task.stalling, _clock(task)))
    return _read(task, Retrograde(task.graph, _clock(task)))


def induction(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.graph.induction import Induction

    return _read(task, Induction(*_listing(task), _clock(task)))


def bound(task: RulesTask, limits: Limits | None = None) -> Outcome[GameSolution]:
    from zermelo.graph.intervals import intervals
    from zermelo.graph.stochastic_loops import Bounded
    from zermelo.graph.stochastic_paths import path_intervals

    graph, order = _listing(task)
    limits = limits or _clock(task)
    if limits.gap and task.traits.large and not (task.traits.costs or task.whole):
        rough = Bounded(graph, order, intervals(graph, order, limits, approximate(limits.gap) / _SWEEPS_A_GAP))
        least, most = rough.bounds(0)
        if most - least <= limits.gap:
            rough.notes += (AT_THE_GAP.advice,)
            return _read(task, rough)
    if task.traits.costs:
        task.bounded = Bounded(graph, order, path_intervals(graph, order, task.stalling, limits))
    else:
        task.bounded = Bounded(graph, order, intervals(graph, order, limits))
    return Outcome()


def prove_loops(task: RulesTask) -> Outcome[GameSolution]:
    assert task.bounded
    stop = task.bounded.make_exact(_clock(task))
    return Outcome(stop=stop) if stop else _read(task, task.bounded)


def bounds(task: RulesTask) -> Outcome[GameSolution]:
    assert task.stop
    if not task.traits.large and not task.traits.loops:
        bound(task, task.limits.hurried() if task.stop is CTRL_C else _clock(task).afresh())
    if task.bounded is None:
        return Outcome()
    task.bounded.notes += (task.stop.advice,)
    return _read(task, task.bounded)


def _listing(task: RulesTask) -> tuple["Graph", "Order"]:
    assert task.graph and task.order
    return task.graph, task.order


def _clock(task: RulesTask) -> Limits:
    """The budget counts the positions that are listed, and not the work on them."""
    return replace(task.share(), budget=None)


def _one_equilibrium(table: Table, limits: Limits) -> TableSolution:
    from zermelo.solving.table_solver import solve_part

    return solve_part(table, limits)


def _read(task: RulesTask, valuation: "Valuation") -> Outcome[GameSolution]:
    from zermelo.graph.answers import ListedAnswers, working

    engine = task.workspace.engine
    answers = ListedAnswers(valuation, task.method, engine.name, engine.notes)
    if not task.traits.costs:
        give_whole_states(answers, valuation.graph.totals, task.walk.state, task.limits)
    with task.walk:
        solution = answers.described(0, task.walk.state, task.detail)
        if task.steps:
            solution = replace(solution, steps=tuple(working(answers, _listing(task)[1])))
    return Outcome(solution, answers=answers)
