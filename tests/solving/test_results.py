"""Whatever method made a result, it pickles, copies and answers by position in the same way."""

import copy
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace

import everyday
import numpy
import pytest
from best_replies import Mazes, random_maze
from hypothesis import given, settings
from hypothesis import strategies as st
from learnable import Drift, Signals
from oracles import CASES, ROOT, Graphs
from rewarding import Maze

import zermelo
from zermelo.model.outcomes import Method
from zermelo.solving import searched
from zermelo.solving.plan import PLAN, Role
from zermelo.solving.solver import Solver

pytestmark = pytest.mark.usefixtures("unoptimised")

THREE = [[[3, 0], [0, 2]], [[0, 1], [1, 0]]], [[[0, 2], [1, 0]], [[1, 0], [0, 3]]], [[[0, 1], [2, 0]], [[3, 0], [0, 1]]]
LARGE_TABLE = numpy.random.default_rng(2).integers(-9, 10, (15, 15))
DETOUR = (0, (2, 1), 0), (0, (), 5), *((1, (at + 1,), 0) for at in range(2, 40)), (0, (), 0)


class Detour(Graphs):
    def score(self, state):
        return 1 if self.node(state)[2] else 0


SOLVES = {
    Method.LINEAR_PROGRAM: ("rock-paper-scissors", {}, {}),
    Method.FLOAT_PROGRAM: (zermelo.Table(LARGE_TABLE), {}, {"seconds": 1e-9}),
    Method.BEST_REPLIES: ("chicken", {}, {}),
    Method.LEMKE_HOWSON: (zermelo.Table([[2, 0], [0, 1]], [[0, 1], [3, 0]]), {}, {}),
    Method.NUMERICAL_SEARCH: (zermelo.Table(*THREE), {}, {}),
    Method.VERTICES: ("chicken", {}, {"all": True}),
    Method.SUPPORTS: (zermelo.Table(*THREE), {}, {"all": True}),
    Method.CORRELATED: ("chicken", {}, {"concept": "correlated"}),
    Method.STABLE: ("chicken", {}, {"concept": "stable"}),
    Method.GRUNDY: ("kayles", {"pins": 6}, {}),
    Method.ALPHA_BETA: ("stones", {}, {}),
    Method.SHORT_WIN: (Detour(graphs=(DETOUR,)), {}, {"budget": 10}),
    Method.SUBGAME_PERFECT: ("centipede", {}, {}),
    Method.INDUCTION: ("tian-ji", {}, {}),
    Method.DEPTH_FIRST: ("nim", {}, {"whole": True}),
    Method.SHORTEST_PATHS: (Maze(), {}, {}),
    Method.RETROGRADE: ("pursuit", {}, {}),
    Method.ROUNDED_INDUCTION: ("goofspiel", {}, {"moves": "1 1+4"}),
    Method.ITERATION: ("mix-up", {}, {}),
    Method.PROVED_ITERATION: ("pig", {"goal": 4}, {}),
    Method.SEQUENCE_FORM: ("kuhn-poker", {}, {}),
    Method.CFR: ("kuhn-poker", {}, {}),
    Method.LEMKE: ("auction", {}, {}),
    Method.TREE_SEARCH: ("kalah", {}, {"seconds": 1e-3}),
    Method.NETWORK: (Drift(), {}, {"budget": 5}),
    Method.SIGHT_NETWORK: (Signals(), {}, {"budget": 100}),
    Method.SAMPLED_CFR: ("kuhn-poker", {}, {"budget": 50}),
}
SQUEEZED = {Method.CFR: "hidden.unfolding.MAX_KEPT_NODES", Method.ROUNDED_INDUCTION: "graph.induction.MAX_BITS"}
SQUEEZED[Method.DEPTH_FIRST] = "solving.by_listing.MANY_MOVES"


def test_every_method_that_gives_a_solution_is_tried_here():
    assert {step.method for step in PLAN if step.role is not Role.SURVEY} - {Method.LISTING} <= set(SOLVES)


@pytest.mark.parametrize("interpret", ["", "1"])
@pytest.mark.parametrize("method", SOLVES, ids=lambda method: method.name)
@pytest.mark.thinned(3)
def test_a_result_pickles_and_copies_with_its_policy(monkeypatch, method, interpret):
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)
    if method in SQUEEZED:
        monkeypatch.setattr(f"zermelo.{SQUEEZED[method]}", 0)
    game, parameters, options = SOLVES[method]
    solution = zermelo.solve(zermelo.load(game, set=parameters) if isinstance(game, str) else game, **options)
    assert solution.method.startswith(method.value) or (interpret and method is Method.DEPTH_FIRST)

    twins = [pickle.loads(pickle.dumps(solution)), copy.copy(solution), copy.deepcopy(solution)]
    entries = dict(getattr(solution, "policy", None) or {})
    twins.append(pickle.loads(pickle.dumps(solution)))  # once more, now that it has been used
    for twin in twins:
        assert twin == solution and getattr(twin, "dominance", None) == getattr(solution, "dominance", None)
        if entries:
            assert isinstance(twin.policy, Mapping) and len(twin.policy) == len(entries)
            assert dict(twin.policy.items()) == entries == {key: twin.policy[key] for key in entries}
            assert not any(stranger in twin.policy for stranger in ("nowhere", None, (), (99, 99), 10**30, []))


def test_the_other_results_and_the_errors_pickle_too():
    entry = zermelo.load("entry")
    for result in (zermelo.balance(entry), zermelo.cost(entry), zermelo.sweep(entry, vary={"monopoly": [3]})):
        assert pickle.loads(pickle.dumps(result)) == result == copy.deepcopy(result)
    assert pickle.loads(pickle.dumps(zermelo.Interrupted(result))).result == result
    with pytest.raises(zermelo.LimitError) as caught:
        zermelo.solve(zermelo.load("kalah"), all=True, budget=10)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_rules_from_a_file_or_a_function_come_along_to_another_process(run, tmp_path):
    class Local(everyday.Chomp):
        pass

    run("new", "race"), run("convert", "kuhn-poker", "kuhn.efg")
    games = (
        zermelo.load("race.py"),
        zermelo.load(CASES / "faults" / "stall.py"),
        zermelo.load("kuhn.efg"),
        Local(rows=2),
    )
    solutions = [zermelo.solve(game) for game in games]
    (tmp_path / "race.py").unlink()
    program = (
        "import pickle, sys; print([sorted(map(repr, one.policy.items())) for one in pickle.load(sys.stdin.buffer)])"
    )
    command = [sys.executable, "-c", program]
    printed = subprocess.check_output(command, input=pickle.dumps(solutions), cwd=ROOT / "tests").decode()
    assert printed.strip() == str([sorted(map(repr, one.policy.items())) for one in solutions])


@pytest.mark.parametrize("small", [True, False])
def test_a_searched_policy_has_the_same_keys_and_moves_before_and_after_len(monkeypatch, small):
    if not small:
        monkeypatch.setattr(searched, "SMALL", 10)
    solution = zermelo.solve(everyday.Noughts(), moves="4")
    states = [tuple("    X    "), tuple("O   X   X"), tuple("XO       "), tuple("OO XXX   "), "junk", 7]
    before = [solution.policy.get(state) for state in states]
    assert len(solution.policy) > 1000 and [solution.policy.get(state) for state in states] == before
    assert [one is not None for one in before] == [True, True, not small, False, False, False]
    assert before[0] == ({}, {solution.best_moves[0]: 1})
    assert all(solution.policy[state] == choice for state, choice in list(solution.policy.items())[::40])


@pytest.mark.parametrize("name, small", [("nim", 10**6), ("nim", 1), ("dice-duel", 1)])
def test_looking_up_every_position_makes_no_more_solvers_than_looking_up_one(monkeypatch, name, small):
    states, made, real = list(zermelo.solve(zermelo.load(name)).policy), [], Solver.__init__
    monkeypatch.setattr(searched, "SMALL", small)
    policy = zermelo.solve(zermelo.load(name)).policy
    policy[states[0]]
    monkeypatch.setattr(Solver, "__init__", lambda *arguments: made.append(real(*arguments)))
    assert all(state in policy for state in states) and not made


def test_a_policy_is_of_the_game_as_it_was_solved():
    for name, parameter in (("nim", {"heaps": (1,)}), ("pursuit", {"width": 2})):
        game = zermelo.load(name)
        solution, reference = zermelo.solve(game), dict(zermelo.solve(zermelo.load(name)).policy)
        vars(game).update(parameter)
        assert dict(solution.policy) == reference


def test_a_policy_that_is_read_after_a_global_has_changed_says_so():
    winning = [1]

    class Pick(Graphs):
        def score(self, state):
            return state[1] == winning[0]

    solution = zermelo.solve(Pick(graphs=(((0, (1, 2), 0), (0, (), 0), (0, (), 0)),)), moves="0")
    winning[0] = 2
    with pytest.raises(zermelo.RulesError, match="rules have changed"):
        solution.policy[0, 0]


def without_the_list(solution):
    return replace(solution, actions=None, equilibria=None, notes=())


def test_all_leaves_the_incumbent_sharing(run):
    plain, listed = (run("solve", "entry", "--moves", "enter", *flag, "--json").json for flag in ([], ["--all"]))
    assert listed["best_moves"] == ["share"] and len(listed["equilibria"]) == 3
    assert {key for key in plain if plain[key] != listed[key]} == {"actions", "equilibria", "notes"}


class Paid(Mazes):
    score = None

    def payoffs(self, state):
        return self.node(state)[2], self.node(state)[3]


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from([Mazes, Paid]), st.sampled_from(["", "0"]))
def test_all_only_adds_the_list(monkeypatch, seed, rules, moves):
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    game = rules(mazes=(random_maze(seed, 4, (0, 1, 2, 3), loops=False),))
    plain, listed = zermelo.solve(game, moves=moves), zermelo.solve(game, moves=moves, all=True)
    assert listed.equilibria and without_the_list(listed) == without_the_list(plain) and listed.policy == plain.policy


@pytest.mark.thorough
def test_a_type_checker_knows_the_arguments_and_the_result_of_solve(write, tmp_path):
    from mypy import api

    lines = [
        "import zermelo",
        "zermelo.solve(zermelo.Table([[1]]), seconds=1, all=True).maximin",
        "zermelo.solve(zermelo.Game(), moves='1 2').best_moves",
        "zermelo.solve(zermelo.load('nim'), budget=10).value",
        "zermelo.solve(zermelo.Game(), second=1)",
        "zermelo.solve(zermelo.Game(), value_only='yes')",
        "zermelo.solve(zermelo.Game()).maximin",
    ]
    report, _, _ = api.run([str(write("use.py", "\n".join(lines))), "--cache-dir", str(ROOT / ".mypy_cache")])
    assert {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line} == {5, 6, 7}, report


BY_SET = """import zermelo

WORTH = {name: len(name) for name in ("a", "bb", "ccc", "dddd", "eeeee", "ffffff")}

class Pick(zermelo.Game):
    def start(self): return ()
    def turn(self, picks): return 0 if len(picks) == 2 else zermelo.TOGETHER
    def choices(self, picks, player): return set() if picks else set(WORTH)
    def resolve(self, picks, both): return both
    def moves(self, picks): return set(WORTH) if len(picks) == 2 else []
    def play(self, picks, name): return (*picks, name)
    def score(self, picks): return WORTH[picks[0]] + WORTH[picks[1]] - WORTH[picks[2]]
"""


def test_a_pickled_policy_names_the_right_moves_where_sets_have_another_order(write):
    saved = write("saved", pickle.dumps(zermelo.solve(zermelo.load(write("pick.py", BY_SET))).policy))
    script = f"import pickle; policy = pickle.load(open({str(saved)!r}, 'rb')); print([*map(list, policy[()] + policy['a', 'bb'])])"
    for seed in ("1", "2"):
        printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        assert printed.decode().strip() == "[['ffffff'], ['a'], ['a'], []]"
