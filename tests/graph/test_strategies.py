"""A strategy earns the value that is printed beside it, against a best reply."""

from fractions import Fraction

import pytest
from best_replies import BOTH, DICE, Mazes, assured, played, pure_strategies, random_maze
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import CASES, Graphs, random_graph

import zermelo
from zermelo.graph import stochastic_loops
from zermelo.solving import searched

pytestmark = pytest.mark.usefixtures("unoptimised")

COUNT = 50
KINDS = {"turns": (0, 1), "dice": (0, 1, DICE), "picks": (BOTH,), "everything": (0, 1, DICE, BOTH, BOTH)}


@pytest.fixture
def mazes(monkeypatch):
    """Each is a game of its own, and so is interpreted: compiling it would take a hundred times as long."""
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    return lambda kind, count: (Mazes(mazes=(random_maze(seed, 6, KINDS[kind]),)) for seed in range(count))


def assert_earned(game, number=0):
    solution, nodes = zermelo.solve(game, moves=[number]), game.mazes[number]
    least, most = solution.bounds or solution.value[:1] * 2
    assert solution.status != "estimated"
    assert assured(nodes, number, solution.policy, 0) >= least, nodes
    assert assured(nodes, number, solution.policy, 1) <= most, nodes
    if solution.strategy:
        assert solution.strategy == solution.policy[number, 0]
    elif solution.best_moves:
        assert solution.policy[number, 0][solution.turn] == {solution.best_moves[0]: 1}
    return solution


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.thinned(2)
def test_on_random_loops_each_strategy_earns_its_bound(mazes, kind):
    solutions = [assert_earned(game) for game in mazes(kind, COUNT)]
    exact = sum(solution.status == "exact" for solution in solutions)
    assert exact == COUNT if BOTH not in KINDS[kind] else exact > 0.7 * COUNT


@pytest.mark.parametrize("kind", ["dice", "picks", "everything"])
def test_a_strategy_earns_its_bound_where_no_exact_proof_is_sought(monkeypatch, mazes, kind):
    monkeypatch.setattr(stochastic_loops, "MAX_POSITIONS", 0)
    for game in mazes(kind, COUNT // 2):
        assert_earned(game)


@given(st.integers(0, 10**6), st.sampled_from(list(KINDS)), st.booleans())
def test_with_or_without_loops_the_strategy_earns_its_bound(monkeypatch, seed, kind, loops):
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    assert_earned(Mazes(mazes=(random_maze(seed, 6, KINDS[kind], loops=loops),)), 0)


class Compilable(Graphs):
    @property
    def mazes(self):
        return [[(*node, 2) for node in nodes] for nodes in self.graphs]

    def weight(self, state, move):
        return 1


def test_compiled_rules_get_such_strategies_too():
    game = Compilable(graphs=tuple(random_graph(seed, 8, KINDS["dice"], loops=True) for seed in range(20)))
    assert {assert_earned(game, number).engine for number in range(20)} == {"compiled"}


def test_a_strike_is_played_where_waiting_is_worth_as_much_but_never_pays():
    solution = zermelo.solve(zermelo.load(CASES / "faults" / "stall.py"))
    assert solution.value[0] == 1 and solution.strategy[0] == {"strike": 1}


@pytest.mark.interpreted
def test_the_move_that_ends_a_loop_comes_first_and_is_the_policy():
    solution = zermelo.solve(zermelo.load(CASES / "faults" / "loop_first.py"))
    assert (solution.value[0], solution.best_moves, solution.policy[0]) == (1, ("win", "wait"), ({"win": 1}, {}))


@pytest.mark.parametrize("small", [0, searched.SMALL])
def test_a_searched_policy_does_not_stall_on_a_loop_that_the_search_never_met(monkeypatch, small):
    monkeypatch.setattr(searched, "SMALL", small or 1)
    game = zermelo.load(CASES / "faults" / "loop_first.py")
    solution = zermelo.solve(game, value_only=True)
    assert solution.method == "alpha-beta search" and solution.policy[0] == ({"win": 1}, {})


def test_where_only_a_nearly_best_strategy_exists_the_answer_says_how_near():
    """Hide or run: running with a chance e wins with a chance 1 - e, but never running never wins."""
    nodes = ((BOTH, (0, 1, 1, 2), 0, 2), (0, (), 1, 1), (0, (), 0, 1))
    solution = assert_earned(Mazes(mazes=(nodes,)), 0)
    least, most = solution.bounds
    stated = Fraction(" ".join(solution.notes).split("within ")[1].split()[0])
    assert 0.99 < least < most == 1 and most - least <= stated < 1.2 * (most - least)


class Solo(Mazes):
    players = 1


class PaidSolo(Solo):
    score = None

    def payoffs(self, state):
        return [self.node(state)[2]]


@pytest.mark.thorough
@settings(max_examples=150)
@given(st.integers(0, 10**6), st.sampled_from([Solo, PaidSolo]), st.booleans())
def test_one_player_gets_the_best_of_all_their_strategies(seed, rules, loops):
    nodes = random_maze(seed, 6, (0, DICE, BOTH), players=1, loops=loops)
    (nobody,) = pure_strategies(nodes, 1)
    best = max(played(nodes, own, nobody) for own in pure_strategies(nodes, 0))
    solution = zermelo.solve(rules(mazes=(nodes,)), moves=[0])
    assert solution.value == (best,) == (assured(nodes, 0, solution.policy, 0),)


@pytest.mark.parametrize("name, value, pick", [("solo_together", 5, "big"), ("solo_crash", 2, "1")])
def test_a_lone_player_at_a_simultaneous_turn_takes_the_best(run, name, value, pick):
    path = CASES / "faults" / f"{name}.py"
    answer = run("solve", path, "--json").json
    assert (answer["value"], answer["strategy"]) == ([str(value)], [{pick: "1"}])
    balance = run("balance", path, "--json").json
    assert (balance["edge"], balance["play"]["draw_rate"]) == (str(value), "0")
