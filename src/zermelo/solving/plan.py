"""Every method in the order that it is tried, with the games that it accepts."""

import enum
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from zermelo.model.limits import CTRL_C, REFUSED, Cause, Exhausted, Stop
from zermelo.model.outcomes import Method, Outcome, Traits
from zermelo.model.watchdog import Abandoned
from zermelo.solving import (
    by_descent,
    by_grundy,
    by_learning,
    by_listing,
    by_sampling,
    by_search,
    by_short_wins,
    by_table,
    by_tree,
)
from zermelo.solving.tasks import Task


class Role(enum.IntEnum):
    SEARCH = enum.auto()  # proves one position, and looks at no more than it must
    SURVEY = enum.auto()  # proves nothing yet, but builds what the next methods need, and finds the game's traits
    PROOF = enum.auto()
    FALLBACK = enum.auto()  # what is still proved once a method has stopped
    SAMPLE = enum.auto()


class Step(NamedTuple):
    method: Method
    role: Role
    accepts: Callable[[Traits], bool]
    run: Callable[[Any], Outcome[Any]]


def _open(game: Traits) -> bool:
    return not game.table and not game.hidden


def _lucky(game: Traits) -> bool:
    """Whether best play can have more than one result."""
    return game.chance or game.simultaneous


def _listed_zero_sum(game: Traits) -> bool:
    return _open(game) and game.listed and game.constant_sum


def _listed_plain(game: Traits) -> bool:
    return _listed_zero_sum(game) and not _lucky(game) and not game.long_rewards


def _for_subgames(game: Traits) -> bool:
    """A small game with `payoffs` is solved the same way whether or not they happen to sum to zero."""
    return _open(game) and game.listed and not game.loops and not (game.constant_sum and (game.scored or game.large))


def _hidden_tree(game: Traits) -> bool:
    return game.hidden and game.listed


def _for_tree_search(game: Traits) -> bool:
    return _open(game) and (game.players == 2 or not game.may_pick)


# Each step imports its own solver when it runs, so that a table never waits for the compiler to load.
# fmt: off
PLAN = (
    Step(Method.LINEAR_PROGRAM, Role.PROOF, lambda g: g.table and g.constant_sum, by_table.program),
    Step(Method.BEST_REPLIES, Role.PROOF, lambda g: g.table and g.pure, by_table.best_replies),
    Step(Method.LEMKE_HOWSON, Role.PROOF, lambda g: g.table and g.players == 2, by_table.lemke_howson),
    Step(Method.NUMERICAL_SEARCH, Role.PROOF, lambda g: g.table and g.players > 2, by_table.numerical_search),
    Step(Method.FLOAT_PROGRAM, Role.FALLBACK, lambda g: g.table and g.constant_sum, by_table.floats),

    Step(Method.GRUNDY, Role.PROOF, lambda g: g.impartial, by_grundy.solve),
    Step(Method.ALPHA_BETA, Role.SEARCH, lambda g: _open(g) and g.scored and not _lucky(g), by_search.prove),
    Step(Method.DEPTH_FIRST, Role.SEARCH, lambda g: g.revisits, by_descent.in_place_of_search),
    Step(Method.ALPHA_BETA, Role.SEARCH, lambda g: g.revisits, by_search.prove),
    Step(Method.LISTING, Role.SURVEY, _open, by_listing.list_if_small),
    Step(Method.DEPTH_FIRST, Role.PROOF, lambda g: g.vast, by_descent.descend),
    Step(Method.LISTING, Role.SURVEY, lambda g: g.vast, by_listing.list_all),
    Step(Method.LISTING, Role.PROOF, lambda g: g.listed and g.loops and not g.constant_sum, by_listing.refuse),
    Step(Method.SUBGAME_PERFECT, Role.PROOF, _for_subgames, by_listing.subgames),
    Step(Method.SHORTEST_PATHS, Role.PROOF, lambda g: _listed_plain(g) and g.costs, by_listing.retrograde),
    Step(Method.RETROGRADE, Role.PROOF, lambda g: _listed_plain(g) and g.loops, by_listing.retrograde),
    Step(Method.INDUCTION, Role.PROOF, _listed_plain, by_listing.retrograde),
    Step(Method.ITERATION, Role.SURVEY, lambda g: _listed_zero_sum(g) and (g.loops or g.large), by_listing.bound),
    Step(Method.PROVED_ITERATION, Role.PROOF, lambda g: _listed_zero_sum(g) and g.loops, by_listing.prove_loops),
    Step(Method.INDUCTION, Role.PROOF, lambda g: _listed_zero_sum(g) and not g.loops, by_listing.induction),
    Step(Method.SHORT_WIN, Role.FALLBACK, by_short_wins.accepts, by_short_wins.after_a_stop),
    Step(Method.ALPHA_BETA, Role.FALLBACK, lambda g: _open(g) and g.scored, by_search.proved_so_far),
    Step(Method.DEPTH_FIRST, Role.FALLBACK, lambda g: g.vast, by_descent.bounds),
    Step(Method.ITERATION, Role.FALLBACK, lambda g: _listed_zero_sum(g) and g.loops, by_listing.bounds),
    Step(Method.ROUNDED_INDUCTION, Role.FALLBACK, lambda g: _listed_zero_sum(g) and not g.loops, by_listing.bounds),

    Step(Method.UNFOLDING, Role.SURVEY, lambda g: g.hidden, by_tree.unfold),
    Step(Method.CFR, Role.PROOF, lambda g: _hidden_tree(g) and g.constant_sum, by_tree.to_the_gap),
    Step(Method.SEQUENCE_FORM, Role.PROOF, _hidden_tree, by_tree.exactly),
    Step(Method.CFR, Role.FALLBACK, _hidden_tree, by_tree.regret),

    Step(Method.NETWORK, Role.SAMPLE, _open, by_learning.with_nothing_hidden),
    Step(Method.SIGHT_NETWORK, Role.SAMPLE, lambda g: g.hidden, by_learning.by_what_is_seen),
    Step(Method.TREE_SEARCH, Role.SAMPLE, _for_tree_search, by_sampling.tree_search),
    Step(Method.SAMPLED_CFR, Role.SAMPLE, lambda g: not g.table, by_sampling.blind_play),
)
# fmt: on


def follow(task: Task, roles: Collection[Role] = frozenset(Role)) -> Outcome[Any]:
    """Run each method that accepts the game as it is known by then, until one gives a solution."""
    for step in PLAN:
        if not (step.accepts(task.traits) and step.role in roles and _is_due(step.role, task.stop)):
            continue
        task.method = step.method
        outcome = _run(step, task)
        task.traits, task.stop = outcome.traits or task.traits, outcome.stop or task.stop
        if outcome.solution is not None:
            stop = task.stop if step.role in (Role.FALLBACK, Role.SAMPLE) else outcome.stop
            return Outcome(outcome.solution, stop, task.traits, outcome.answers, task.method, task.proof.nodes)
    return Outcome(stop=task.stop, traits=task.traits, nodes=task.proof.nodes)


def _is_due(role: Role, stop: Stop | None) -> bool:
    if role is Role.FALLBACK:
        return stop is not None
    spent = stop is not None and stop.cause is not Cause.SIZE
    return spent if role is Role.SAMPLE else not spent


def _run(step: Step, task: Task) -> Outcome[Any]:
    try:
        return step.run(task)
    except Exhausted as limit:
        return Outcome(stop=limit.stop)
    except MemoryError:
        return Outcome(stop=REFUSED)
    except Abandoned:
        raise
    except KeyboardInterrupt:  # from code that never looks at the limits, such as the rules or the compiler
        if task.stop is CTRL_C:
            raise
        return Outcome(stop=CTRL_C)
