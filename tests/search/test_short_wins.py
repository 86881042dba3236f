import functools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import Graphs, random_graph

import zermelo
from zermelo.engine.picking import Engine
from zermelo.model.limits import Limits
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.search.short_wins import LONGEST, ShortWin, deepening
from zermelo.solving import by_short_wins, lookout

GRAPHS = Graphs(graphs=tuple(random_graph(seed, 14, loops=True) for seed in range(60)))


@functools.cache
def sure_gain(state, player, moves):
    """By brute force: what the player can be sure of within so many moves, or 0."""
    if not GRAPHS.moves(state):
        return max(GRAPHS.score(state) * (1 - 2 * player), 0)
    if not moves:
        return 0
    gains = [sure_gain(GRAPHS.play(state, move), player, moves - 1) for move in GRAPHS.moves(state)]
    return max(gains) if GRAPHS.turn(state) == player else min(gains)


@pytest.mark.parametrize("interpret", ["", "1"])
def test_on_random_loops_each_win_is_real_and_the_last_is_the_value(monkeypatch, interpret):
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)
    rules, winners = Rules(GRAPHS), set()
    engine = Engine(rules)

    @settings(max_examples=40)
    @given(st.integers(0, len(GRAPHS.graphs) - 1))
    def agrees(number):
        walk, gains = Walk(rules).follow([number]), {0: math.inf, 1: math.inf}
        found = engine.run(walk, lambda program: list(deepening(program, walk, Limits(), gains)))
        wins, floor = [one for one in found if isinstance(one, ShortWin)], 0
        for player, gain, line in wins:
            end, after = walk.retrace(line).state, walk.after(line[0]).state
            assert (
                sure_gain(walk.state, player, len(line) - 1) <= floor < gain <= sure_gain(after, player, len(line) - 1)
            )
            assert gain <= sure_gain(walk.state, player, len(line)) and sure_gain(end, player, 0) >= gain
            floor = gain
            winners.add(player)
        assert floor == max(sure_gain(walk.state, player, LONGEST) for player in (0, 1))

    agrees()
    assert winners == {0, 1} and engine.name == ("interpreted" if interpret else "compiled")


class Row(zermelo.Game):
    """Three in a row, on a line too long to search. Two neighbours with room on both sides cannot be stopped."""

    held: tuple = (20, 21)
    mover: int = 0

    def start(self):
        return sum(1 << cell for cell in self.held), 1 << 10, self.mover

    def turn(self, state):
        return state[2]

    def has_three(self, cells):
        return cells & cells >> 1 & cells >> 2

    def moves(self, state):
        if self.has_three(state[0]) or self.has_three(state[1]):
            return []
        return [cell for cell in range(60) if not (state[0] | state[1]) >> cell & 1]

    def play(self, state, cell):
        return (state[0], state[1] | 1 << cell, 0) if state[2] else (state[0] | 1 << cell, state[1], 1)

    def score(self, state):
        return 1 if self.has_three(state[0]) else -1 if self.has_three(state[1]) else 0


class Endless(zermelo.Game):
    """The first move counts up for ever. The second leads to a win of 2, unless the other side pays 3 for it."""

    def start(self):
        return 0, 0

    def turn(self, state):
        return state[0] % 2

    def moves(self, state):
        return [] if state[1] > 1 else ["pay", "wait"] if state[1] else ["count"] if state[0] else ["count", "threaten"]

    def play(self, state, move):
        return state[0] + 1, {"count": 0, "threaten": 1, "wait": 2, "pay": 3}[move]

    def score(self, state):
        return state[1]


def test_a_short_win_in_an_endless_game_is_a_bound_with_its_line():
    solution = zermelo.solve(Endless(), budget=3000, seconds=1)
    assert (solution.status, solution.bounds, solution.best_moves) == ("estimated", (2, None), ("threaten",))
    assert solution.notes[-1] == f"Player 0 can force a gain of 2 or more in 2 moves: {' '.join(solution.line)}"


class Cornered(Endless):
    """Player 0 loses in two moves: 3 by the first move, and only 1 by the second, unless it is let go on for ever."""

    def moves(self, state):
        return [["rash", "wary"], ["end", "count"]][state[0]] if state[0] < 2 else ["count"] * (state[1] == 0)

    def play(self, state, move):
        return state[0] + 1, {"rash": -3, "wary": -1, "end": state[1], "count": 0}[move]


@pytest.mark.interpreted
def test_the_losers_move_is_not_taken_from_the_winners_line():
    solution = zermelo.solve(Cornered(), budget=3000, seconds=1)
    assert solution.bounds[1] == -1 and solution.best_moves == ("wary",)


def test_a_short_win_of_the_top_score_is_exact_under_a_budget():
    solution = zermelo.solve(Row(held=(40,)), budget=3_000_000)
    assert (solution.status, solution.value, len(solution.line)) == ("exact", (1, -1), 3)
    assert solution.line[0] in ("39", "41") and solution.line[0] in solution.best_moves
    assert "There may be more best moves" in solution.notes[1]


def test_it_is_found_beside_a_search_that_has_no_limit(monkeypatch):
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    monkeypatch.setattr(by_short_wins, "_FIRST_LOOK", 0)
    monkeypatch.setattr(by_short_wins, "_SHARES", {"interpreted": 0.9})
    solution = zermelo.solve(Row(held=(40,)), seconds=0, value_only=True)
    assert (solution.value, solution.method, solution.best_moves) == ((1, -1), "a search for a short win", None)


class Doomed(Row):
    """The other side has to move first, and may also wait."""

    def moves(self, state):
        return ["wait", *moves] if (moves := super().moves(state)) else []

    def play(self, state, cell):
        return (state[0], state[1], 1 - state[2]) if cell == "wait" else super().play(state, cell)


def test_a_hopeless_method_gives_way_and_a_lost_side_has_every_move(monkeypatch):
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    monkeypatch.setattr(by_short_wins, "_FIRST_LOOK", 0)
    monkeypatch.setattr(lookout, "_STEADY", 0.05)
    monkeypatch.setattr(lookout.Lookout, "progress", lambda _: 1e-9)
    solution = zermelo.solve(Doomed(mover=1), seconds=1000)
    assert (solution.value, len(solution.best_moves), len(solution.line)) == ((1, -1), 58, 2)
    assert solution.notes[0] == "It is a forced win in 2 moves."


def test_rules_are_not_built_again_once_building_has_used_up_the_clock(monkeypatch):
    from zermelo.engine import picking
    from zermelo.engine.program import Stumble

    def work(program):
        if program.engine == "compiled":
            raise Stumble(Walk(rules), "a state of a new shape")
        return builds

    rules, builds = Rules(zermelo.load("tic-tac-toe")), []
    monkeypatch.setattr(Engine, "_learnt_from", lambda *_: not builds.append(1))
    monkeypatch.setattr(picking, "_LEAST_FOR_BUILDING", 0)
    assert Engine(rules, seconds=1e-9).run(Walk(rules), work) == []
    assert len(Engine(rules).run(Walk(rules), work)) == picking.MAX_REGROWTHS
