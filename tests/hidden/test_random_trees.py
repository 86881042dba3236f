"""Random games with hidden information, held to best replies that are found by brute force."""

import itertools
import math
import random
from fractions import Fraction

import numpy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracles import float_saddle
from scipy.optimize import linprog

import zermelo


class Secrets(zermelo.Game):
    """Two moves a position. What is done at each depth, who sees it, and the payoffs all come from the seed."""

    seed: int = 0
    seats: int = 2
    zero_sum: bool = True

    def __init__(self, **values):
        super().__init__(**values)
        chooser, self.players = random.Random(self.seed), self.seats
        self.movers = [chooser.choice([*range(self.seats), None]) for _ in range(4)]
        self.shown = [[chooser.random() < 0.4 for _ in range(self.seats)] for _ in self.movers]
        self.paid = {}
        for end in itertools.product("ab", repeat=4):
            paid = [chooser.randint(-2, 2) for _ in range(self.seats)]
            self.paid[end] = (paid[0], -paid[0]) if self.zero_sum and self.seats == 2 else tuple(paid)

    def start(self):
        return ()

    def turn(self, state):
        return zermelo.CHANCE if self.movers[len(state)] is None else self.movers[len(state)]

    def moves(self, state):
        return "ab" if len(state) < 4 else ""

    def weight(self, state, move):
        return 2 if move == "a" else 1

    def play(self, state, move):
        return (*state, move)

    def sees(self, state, player):
        return state[-1] if state and self.shown[len(state) - 1][player] else None

    def payoffs(self, state):
        return self.paid[state]


def seen(game, state, player):
    """The key of `policy`, as the manual gives it."""
    sights = [None]
    for depth, move in enumerate(state):
        sights += [move] if game.movers[depth] == player else []
        sights.append(game.sees(state[: depth + 1], player))
    return player, tuple(sights)


def earned(game, mixes, state=()):
    if len(state) == 4:
        return game.paid[state]
    mover = game.movers[len(state)]
    odds = {"a": Fraction(2, 3), "b": Fraction(1, 3)} if mover is None else mixes[seen(game, state, mover)]
    paid = [[share * one for one in earned(game, mixes, (*state, move))] for move, share in odds.items()]
    return tuple(map(sum, zip(*paid)))


def best_reply(game, mixes, player, states, fixed=None):
    """The most that a player can earn from some weighted positions that look alike, perhaps with their move fixed."""
    depth = len(next(iter(states)))
    if depth == 4:
        return sum(chance * game.paid[state][player] for state, chance in states.items())
    mover, totals = game.movers[depth], []
    for own in (fixed or "ab") if mover == player else [None]:
        groups = {}
        for state, chance in states.items():
            luck = {"a": Fraction(2, 3), "b": Fraction(1, 3)}
            odds = {own: 1} if own else luck if mover is None else mixes[seen(game, state, mover)]
            for move, share in odds.items():
                groups.setdefault(seen(game, (*state, move), player), {})[(*state, move)] = chance * share
        totals.append(sum(best_reply(game, mixes, player, group) for group in groups.values()))
    return max(totals)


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


def mixes_of(solution):
    return {key: choice[key[0]] for key, choice in solution.policy.items()}


@given(st.integers(0, 10**6), st.integers(1, 3), st.booleans())
def test_nobody_gains_by_leaving_the_policy_and_it_earns_the_value(seed, seats, zero_sum):
    game = Secrets(seed=seed, seats=seats, zero_sum=zero_sum)
    solution = zermelo.solve(game)
    if solution.status != "exact":
        assert seats == 3  # an equilibrium of three can be irrational
        return
    mixes = mixes_of(solution)
    assert earned(game, mixes) == solution.value
    assert tuple(best_reply(game, mixes, player, {(): 1}) for player in range(seats)) == solution.value


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans())
def test_balance_counts_the_decisions_that_have_one_right_move(seed, zero_sum):
    game = Secrets(seed=seed, zero_sum=zero_sum)
    assume(max(map(game.movers.count, (0, 1))) <= 2)  # or the pure strategies are too many
    mixes, decisions, narrow = mixes_of(zermelo.solve(game)), 0, 0

    def reach(state, without=None):
        odds = (
            Fraction(game.weight(state, move), 3)
            if mover is None
            else mixes[seen(game, state[:depth], mover)].get(move, 0)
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
