"""Random games with hidden information, held to best replies that are found by brute force."""

import itertools
import math
from fractions import Fraction

import numpy
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracles import float_saddle
from random_trees import (
    LUCK,
    Secrets,
    best_reply,
    earned,
    information_sets,
    mixes_of,
    odds_at,
    pure_profiles,
    regret_from,
    seen,
    subgame_roots,
)
from scipy.optimize import linprog

import zermelo
from zermelo.hidden import unfolding
from zermelo.hidden.assessment import completions, judged, made_sequential
from zermelo.hidden.marking import Marker
from zermelo.hidden.reduced_table import reduced_of
from zermelo.model.limits import Limits
from zermelo.solving import by_tree
from zermelo.solving.solver import Solver

SEEDS = st.integers(0, 10**6)
PAYOFFS = st.sampled_from(["zero-sum", "any", "team"])
RARE = Fraction(1, 10**12)


def in_some_best_strategy(game, state, move):
    """By SciPy, over the mixes of the mover's pure strategies that are sure of the value against every pure reply."""
    mover = game.movers[len(state)]

    def pure(player):
        depths = [depth for depth, one in enumerate(game.movers) if one == player]
        keys = {seen(game, one, player) for depth in depths for one in itertools.product("ab", repeat=depth)}
        return [dict(zip(keys, picks)) for picks in itertools.product([{"a": 1}, {"b": 1}], repeat=len(keys))]

    mine, line = pure(mover), (*state, move)
    table = numpy.array([[earned(game, own | reply)[mover] for reply in pure(1 - mover)] for own in mine], float)
    own_turns = [depth for depth in range(len(line)) if game.movers[depth] == mover]
    uses = [all(line[depth] in own[seen(game, line[:depth], mover)] for depth in own_turns) for own in mine]
    floors = [1e-9 - float_saddle(table)[0]] * table.shape[1]
    return linprog(-numpy.array(uses, float), -table.T, floors, [[1] * len(mine)], [1]).fun < -1e-6


def weights_of(belief):
    return {tuple(moves.split()): share for moves, share in belief.positions.items()}


def assert_rational(game, beliefs):
    """Gives the play, which must be best at every information set under the beliefs."""
    keys = [seen(game, next(iter(weights_of(belief))), belief.player) for belief in beliefs]
    mixes, sets = {key: belief.plays for key, belief in zip(keys, beliefs)}, information_sets(game)
    assert mixes.keys() == sets.keys()
    for key, belief in zip(keys, beliefs):
        weights = weights_of(belief)
        assert sorted(weights) == sets[key] and sum(weights.values()) == 1
        paid = sum(share * earned(game, mixes, state)[belief.player] for state, share in weights.items())
        assert best_reply(game, mixes, belief.player, weights) == paid
    return mixes


def assert_consistent(game, solution):
    """Bayes's rule gives nearly the same beliefs for play in which every move is made, the mistakes very rarely."""
    strategy = solution.policy._answers.choices
    trembling = {
        key: {
            move: amount * RARE**order for move, (amount, order) in strategy.trembles(strategy.decision_at(key)).items()
        }
        for key in strategy
    }
    for belief in solution.beliefs:
        weights = weights_of(belief)
        reach = {
            state: math.prod(odds_at(game, trembling, state[:depth])[move] for depth, move in enumerate(state))
            for state in weights
        }
        assert all(abs(reach[state] / sum(reach.values()) - share) < 1e-6 for state, share in weights.items())


@settings(max_examples=150)
@given(SEEDS, st.integers(1, 3), PAYOFFS, st.booleans())
def test_the_answer_is_best_at_every_information_set(seed, seats, paid_as, ragged):
    game = Secrets(seed=seed, seats=seats, paid_as=paid_as, ragged=ragged)
    solution = zermelo.solve(game)
    mixes = mixes_of(solution)
    assert earned(game, mixes) == (solution.value or solution.payoffs)
    assert regret_from(game, mixes) == solution.regret < 1e-4
    assert (solution.status == "exact") == (solution.regret == 0)
    assert solution.concept == "sequential" or (seats == 3 and "not vouched for" in " ".join(solution.notes))
    if solution.concept == "sequential":
        assert assert_rational(game, solution.beliefs) == mixes
        assert_consistent(game, solution)


@settings(max_examples=40)
@given(SEEDS, st.integers(2, 3), PAYOFFS)
def test_a_subgame_perfect_answer_is_an_equilibrium_of_every_subgame(seed, seats, paid_as):
    game = Secrets(seed=seed, seats=seats, paid_as=paid_as, ragged=True)
    solution = zermelo.solve(game, concept="subgame")
    assume(solution.status == "exact")
    assert solution.concept == "subgame"
    assert not any(regret_from(game, mixes_of(solution), root) for root in subgame_roots(game))


@settings(max_examples=40)
@given(SEEDS, st.integers(2, 3), st.booleans())
def test_a_team_gets_the_most_that_any_play_gives(seed, seats, ragged):
    game = Secrets(seed=seed, seats=seats, paid_as="team", ragged=ragged)
    assume(len(information_sets(game)) <= 9)
    assert zermelo.solve(game).value == max(earned(game, mixes) for mixes in pure_profiles(game))


@settings(max_examples=20)
@given(SEEDS, st.integers(2, 3), PAYOFFS)
def test_what_regret_minimising_claims_is_true(seed, seats, paid_as):
    game = Secrets(seed=seed, seats=seats, paid_as=paid_as, ragged=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unfolding, "MAX_KEPT_NODES", 0)
        patch.setattr(by_tree, "_MEASURED", 100 * (seed % 2))
        solution = zermelo.solve(game, gap=0.01, budget=200)
    mixes = mixes_of(solution)
    assert solution.concept == "nash" and 0 <= solution.regret - regret_from(game, mixes) < 1e-9
    if solution.status == "bounded":
        total, (least, most) = sum(earned(game, mixes)), solution.bounds
        assert least <= total - best_reply(game, mixes, 1, {(): 1}) <= best_reply(game, mixes, 0, {(): 1}) <= most


def outcome_of(game, mixes, state=()):
    if state in game.paid:
        return {state: 1}
    after = ((share, outcome_of(game, mixes, (*state, move))) for move, share in odds_at(game, mixes, state).items())
    return {leaf: share * chance for share, leaves in after for leaf, chance in leaves.items()}


def plans_of(game, mixes):
    """Each player's own moves that their pure play can come to, named as `actions` names them."""

    def following(player, parent):
        for key, (state, *_) in sets.items():
            own = [depth for depth in range(len(state)) if game.movers[depth] == player]
            if key[0] == player and (own and (seen(game, state[: own[-1]], player), state[own[-1]]) or None) == parent:
                (move,) = mixes[key]
                yield from (move, *following(player, (key, move)))

    sets = information_sets(game)
    return tuple(",".join(following(player, None)) or "-" for player in range(game.seats))


@settings(max_examples=30)
@given(SEEDS, st.integers(2, 3), st.booleans())
def test_marks_agree_with_brute_force(seed, seats, is_open):
    game = Secrets(seed=seed, seats=seats, paid_as="any", ragged=True, open=is_open)
    assume(len(information_sets(game)) <= 7)
    solution, roots = zermelo.solve(game, all=True), subgame_roots(game)
    perfect = {
        plans_of(game, one) for one in pure_profiles(game) if not any(regret_from(game, one, at) for at in roots)
    }
    for one in solution.equilibria:
        pure = tuple(names[mix.index(1)] for names, mix in zip(solution.actions, one.strategies) if 1 in mix)
        assert seats == 3 or None not in (one.subgame_perfect, one.sequential)
        assert not (pure in perfect and one.subgame_perfect is False)
        assert not (is_open and {one.subgame_perfect, one.sequential} == {True, False})
        if one.sequential:
            assert one.subgame_perfect and earned(game, assert_rational(game, one.beliefs)) == one.payoffs


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.thinned(3)
def test_the_exact_search_for_beliefs_finds_whatever_guessing_does(seed):
    games = (Secrets(seed=one, paid_as="any", ragged=True) for one in itertools.count(seed, 1000))
    tree = next(one for game in games if len(set((one := Solver(game, Limits()).tree()).decisions.players)) == 2)
    reduced, clock = reduced_of(tree), Limits(seconds=0)
    form = reduced.form
    marker = Marker(tree, form, clock)
    for one in zermelo.solve(reduced.table(), all=True).equilibria[:6]:
        profile = reduced.profile(one.strategies)
        sequential, perfect = (completer.completed(profile) for completer in marker._completers)
        guesses = list(completions(form, profile, 10, clock))
        assert judged(form, sequential).is_sequential if sequential else not made_sequential(form, profile, 10, clock)
        assert marker._is_perfect(perfect) if perfect else not (sequential or any(map(marker._is_perfect, guesses)))
        assert all(reduced.mixes(found) == reduced.mixes(profile) for found in (sequential, perfect) if found)


@settings(max_examples=40)
@given(SEEDS, st.integers(1, 3), st.booleans())
def test_every_subgame_perfect_outcome_is_listed(seed, seats, is_open):
    game = Secrets(seed=seed, seats=seats, paid_as="any", ragged=True, open=is_open)
    assume(len(information_sets(game)) <= 8)
    roots, listed = subgame_roots(game), zermelo.solve(game, all=True, concept="subgame").equilibria
    perfect = [one for one in pure_profiles(game) if not any(regret_from(game, one, root) for root in roots)]
    outcomes = {frozenset(outcome_of(game, one).items()): earned(game, one) for one in perfect}
    assert set(outcomes.values()) <= {one.payoffs for one in listed}
    assert not is_open or sorted(outcomes.values()) == sorted(one.payoffs for one in listed)


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.booleans())
def test_balance_counts_the_decisions_that_have_one_right_move(seed, zero_sum):
    game = Secrets(seed=seed, paid_as="zero-sum" if zero_sum else "any")
    assume(max(map(game.movers.count, (0, 1))) <= 2)  # or the pure strategies are too many
    mixes, decisions, narrow = mixes_of(zermelo.solve(game)), 0, 0

    def reach(state, without=None):
        odds = (
            LUCK[move] if mover is None else mixes[seen(game, state[:depth], mover)].get(move, 0)
            for depth, (move, mover) in enumerate(zip(state, game.movers))
            if mover is None or mover != without
        )
        return math.prod(odds, start=Fraction(1))

    for depth, mover in enumerate(game.movers):
        states = list(itertools.product("ab", repeat=depth)) if mover is not None else []
        for state in filter(reach, states):
            alike = {one: reach(one, mover) for one in states if seen(game, one, mover) == seen(game, state, mover)}
            decisions += reach(state)
            if len({sum(paid) for paid in game.paid.values()}) == 1:
                alone = not all(in_some_best_strategy(game, state, move) for move in "ab")
            else:
                alone = len({best_reply(game, mixes, mover, alike, move) for move in "ab"}) == 2
            narrow += reach(state) * alone
    assert zermelo.balance(game).play.one_right_move == (narrow / decisions if decisions else None)
