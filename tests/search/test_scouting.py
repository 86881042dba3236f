"""The order of moves is learnt, and no answer may hang on it."""

import everyday
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import Graphs, minimax, random_graph
from real_games import FOLDER

import zermelo
from zermelo.compiler.marks import kernel
from zermelo.engine.picking import Engine
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.networks.changed_fields import changes
from zermelo.search import prover, scouting
from zermelo.search.guide import Guide

GRAPHS = Graphs(graphs=tuple(random_graph(seed, 60) for seed in range(30)))
BREAKTHROUGH = zermelo.load(FOLDER / "breakthrough.py", set={"height": 6})


@pytest.fixture
def from_the_start(monkeypatch):
    """Scouts at once, on every thread, and starts again every few plays."""
    monkeypatch.setattr(prover, "SCOUTING_NODES", {"compiled": 1, "interpreted": 1})
    monkeypatch.setattr(prover, "SOLO_NODES", 0)
    monkeypatch.setattr(scouting, "_FIRST_RUN", 6)


@pytest.mark.parametrize("interpret", ["", "1"])
def test_random_games_with_extra_turns_agree_with_minimax(from_the_start, monkeypatch, interpret):
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)
    value = minimax(GRAPHS)

    @settings(max_examples=30)
    @given(st.integers(0, len(GRAPHS.graphs) - 1), st.integers(0, 5), st.integers(1, 3))
    def agrees(number, seed, threads):
        solution, state = zermelo.solve(GRAPHS, moves=[number], seed=seed, threads=threads), (number, 0)
        best = tuple(str(move) for move in GRAPHS.moves(state) if value(GRAPHS.play(state, move)) == value(state))
        assert (solution.method, solution.value[0], solution.best_moves) == ("alpha-beta search", value(state), best)
        end = Walk(Rules(GRAPHS)).follow([number, *solution.line]).state
        assert not GRAPHS.moves(end) and GRAPHS.score(end) == value(state)

    agrees()


@pytest.mark.parametrize(
    "game",
    [zermelo.load(FOLDER / "dots_and_boxes.py"), everyday.Mancala(), everyday.Whist(), zermelo.load("stones")],
    ids=repr,
)
@pytest.mark.thinned(4)
@pytest.mark.thorough
def test_sets_totals_and_hints_get_the_answers_of_the_plain_search(game, request):
    plain = zermelo.solve(game, threads=1)
    request.getfixturevalue("from_the_start")
    for seed, threads in ((0, 1), (1, 3)):
        scouted = zermelo.solve(game, seed=seed, threads=threads, memory="16M")
        assert (scouted.value, scouted.best_moves, scouted.line) == (plain.value, plain.best_moves, plain.line)
        assert scouted.nodes != plain.nodes and scouted.engine == "compiled"


@pytest.mark.thorough
def test_learning_saves_nodes_and_a_budget_repeats(monkeypatch):
    def nodes(seed):
        solution = zermelo.solve(BREAKTHROUGH, value_only=True, budget=10**8, seed=seed)
        assert solution.value[0] == 1
        return solution.nodes

    monkeypatch.setitem(prover.SCOUTING_NODES, "compiled", 12_345)
    learnt = nodes(0)
    assert nodes(0) == learnt != nodes(1)
    monkeypatch.setattr(Guide, "of", lambda *_: None)
    assert learnt < 0.8 * nodes(0)


@kernel
def add_changes(rules, layout, spots, old, new, sums):
    for row, weight in changes(layout, spots[old], spots[new]):
        sums[row] += weight


@pytest.mark.parametrize("name", ["quarto", "dots_and_boxes", "domineering", "othello", "coins_in_a_row"])
def test_a_childs_inputs_are_its_parents_and_what_changed(name):
    walk = Walk(Rules(zermelo.load(FOLDER / f"{name}.py")))

    def compare(program):
        layout, spots = Guide.of(program, walk, 0, 1 << 23).layout, program.array(program.spot, 4)

        def inputs(old, new):
            sums = np.zeros(layout.rows)
            program.run_once(add_changes, layout, spots, old, new, sums)
            return sums

        game, seen = walk.copy(), set()
        while moves := game.rules.moves(game.state):
            spots[1].state = game.state
            game.push(moves[len(game.steps) % len(moves)])
            spots[2].state = game.state
            assert np.allclose(inputs(0, 1) + inputs(1, 2), inputs(0, 2))
            seen.add(inputs(0, 2).tobytes())
        assert len(seen) == len(game.steps) > 3

    Engine(walk.rules).run(walk, compare)


class Wide(zermelo.Game):
    """The first move wins at once. Every other starts a count that never ends."""

    stake: int = 1

    def start(self):
        return 0

    def turn(self, count):
        return count % 2

    def moves(self, count):
        return [] if count < 0 else [-1, 1] if count == 0 else [1]

    def play(self, count, move):
        return count + move

    def score(self, count):
        return self.stake


@pytest.mark.parametrize("interpret", ["", "1"])
def test_a_game_stops_as_soon_as_the_top_score_is_won(monkeypatch, interpret):
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)
    for stake in range(1, 7):  # from the fourth on, one build reads it as it runs
        solution = zermelo.solve(Wide(stake=stake), value_only=True)
        assert (solution.value[0], solution.method) == (stake, "alpha-beta search") and solution.nodes < 5


class RareHalf(zermelo.Game):
    """Random play does not find the half, so scores are first compiled as whole numbers."""

    def start(self):
        return 0

    def turn(self, depth):
        return 0

    def moves(self, depth):
        return [0, 1, 2] if 0 <= depth < 30 else []

    def play(self, depth, move):
        return depth + 1 if move == 2 else -1

    def score(self, depth):
        return 0.5 if depth == 30 else 0


def test_a_range_is_not_rounded_past_a_score_that_is_still_to_be_seen():
    assert zermelo.solve(RareHalf(), value_only=True).value[0] == 0.5
