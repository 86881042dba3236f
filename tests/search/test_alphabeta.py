import itertools
from concurrent.futures import ThreadPoolExecutor, wait

import everyday
import pytest
from oracles import Graphs, minimax, random_graph

import zermelo
from zermelo.cli.file_commands import STARTER
from zermelo.games import RULES
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.search import crew, prover, transposition

GRAPHS = Graphs(graphs=tuple(random_graph(seed, 30) for seed in range(40)))


@pytest.mark.parametrize("long_line", [1, 1000])
@pytest.mark.parametrize("interpret", ["", "1"])
@pytest.mark.thinned(2)
def test_random_games_with_extra_turns_agree_with_minimax(monkeypatch, interpret, long_line):
    monkeypatch.setattr(prover, "LONG_LINE", long_line)
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)
    value = minimax(GRAPHS)
    for number in range(len(GRAPHS.graphs)):
        solution, state = zermelo.solve(GRAPHS, moves=[number]), (number, 0)
        best = tuple(str(move) for move in GRAPHS.moves(state) if value(GRAPHS.play(state, move)) == value(state))
        assert (solution.method, solution.value[0], solution.best_moves) == ("alpha-beta search", value(state), best)
        end = Walk(Rules(GRAPHS)).follow([number, *solution.line]).state
        assert not GRAPHS.moves(end) and GRAPHS.score(end) == value(state)


@pytest.mark.parametrize("pits, seeds, margin", [(2, 2, -2), (4, 2, 6), (4, 3, 6)])
def test_kalah_has_its_published_margins(pits, seeds, margin):
    assert zermelo.solve(zermelo.load("kalah", set={"pits": pits, "seeds": seeds})).value[0] == margin


@pytest.mark.parametrize(
    "width, height, sign",
    [(4, 4, 0), (5, 4, 0), (6, 4, -1), (7, 4, 0), (4, 5, 0), (5, 5, 0), (6, 5, 0), (4, 6, 0), (5, 6, 0)],
)
@pytest.mark.thinned(12)
def test_connect_four_has_tromps_values(width, height, sign):
    value = zermelo.solve(zermelo.load("connect-four", set={"width": width, "height": height}), value_only=True).value[
        0
    ]
    assert (value > 0) - (value < 0) == sign


@pytest.mark.parametrize("heaps, best", [((3, 4, 5), ("1:2",)), ((3, 5, 7), ("1:1", "2:1", "3:1"))])
def test_nims_best_moves_clear_the_nim_sum(heaps, best):
    searched = type("Searched", (type(zermelo.load("nim")),), {})  # which does not know the nim sum
    assert zermelo.solve(searched(heaps=heaps)).best_moves == best


@pytest.mark.parametrize("name, threads", [("endgame-l1", 1), ("midgame-l1", 2), ("midgame-l2", 2)])
@pytest.mark.thinned(3)
def test_every_public_connect_four_score_is_reproduced(run, public, name, threads):
    path = public / "connect-four" / f"{name}.csv"
    rows = [line.split(",") for line in path.read_text().splitlines()]
    lines = run("solve", "connect-four", "--positions", path, "--value-only", "--threads", threads).out.splitlines()
    assert lines == [f"{int(score) * (-1) ** len(moves.split())}\texact" for moves, score in rows]


NODES = {
    "tic-tac-toe": 2173,
    "nim": 1,
    "kalah": 35065,
    "connect-four": 258637,
    "stones": 851,
    "card-duel": 24489,
    "dice-duel": 447,
    "pig": 1370,
    "centipede": 9,
    "entry": 5,
    "goofspiel": 1038,
    "tian-ji": 20,
    "pursuit": 442,
    "mix-up": 24,
    "kuhn-poker": 58,
    "leduc-poker": 1939,
    "auction": 121,
    "liars-dice": 1147,
    "kayles": 148,
    "subtraction": 122,
    "wythoff": 4942,
}


@pytest.mark.parametrize("name", RULES)
@pytest.mark.thinned(2)
def test_the_node_count_is_the_recorded_one(name, monkeypatch):
    """A change to the search shows here. If it is meant, record the new counts."""
    monkeypatch.setattr("zermelo.solving.by_short_wins._FIRST_LOOK", float("inf"))  # it goes by the clock
    smaller = {"connect-four": {"width": 5, "height": 5}, "card-duel": {"turn_limit": 5}, "pig": {"goal": 10}}
    smaller["liars-dice"] = {"faces": 3}
    assert zermelo.solve(zermelo.load(name, set=smaller.get(name)), value_only=True, threads=1).nodes == NODES[name]


@pytest.mark.parametrize(
    "game",
    [everyday.Mancala(), everyday.Whist(), zermelo.load("connect-four", set={"width": 6, "height": 4})],
    ids=repr,
)
@pytest.mark.thinned(2)
def test_threads_change_neither_the_value_nor_the_best_moves(game, monkeypatch):
    monkeypatch.setattr(prover, "SOLO_NODES", 0)
    alone, together = zermelo.solve(game, threads=1), zermelo.solve(game, threads=4, memory="16M")
    assert (together.value, together.best_moves, together.line) == (alone.value, alone.best_moves, alone.line)


def test_a_table_in_which_every_key_collides_gives_the_same_answer(monkeypatch):
    game = everyday.Fences(edges=9)
    monkeypatch.setattr(transposition, "_FIRST_BUCKETS", 1)
    monkeypatch.setattr(transposition, "_TURNOVER", 10**9)
    assert zermelo.solve(game).value[0] == minimax(game)(game.start())


class Twice(Graphs):
    def moves(self, state):
        return [*super().moves(state), *super().moves(state)[:1]]


def test_a_move_that_is_listed_twice_does_not_spoil_the_line():
    game = Twice(graphs=(((0, (1,), 0), (0, (2, 3), 0), (0, (), -1), (0, (), 1)),))
    assert zermelo.solve(game, moves="0").line == ("0", "1")


def test_a_line_too_long_for_the_stack_is_listed_instead(write):
    game = zermelo.load(write("race.py", STARTER.format(name="Race")), set={"stones": 100_001, "most": 1})
    solution = zermelo.solve(game, value_only=True, memory="16M")
    assert (solution.value[0], solution.method) == (1, "backward induction")


def test_a_game_a_million_moves_deep_is_solved(write):
    game = zermelo.load(write("race.py", STARTER.format(name="Race")), set={"stones": 10**6 + 1, "most": 1})
    solution = zermelo.solve(game, value_only=True)
    assert (solution.value[0], solution.engine, solution.method) == (1, "compiled", "alpha-beta search")


@pytest.mark.parametrize("budget", [1, 100, 5000])
def test_bounds_at_a_budget_hold_the_true_value(budget):
    solution = zermelo.solve(zermelo.load("kalah"), budget=budget)
    assert solution.status == "estimated" and solution.value is None and solution.nodes <= budget
    assert solution.bounds[0] <= 6 <= solution.bounds[1] and "--budget" in solution.notes[0]


def test_the_policy_of_a_searched_game_is_read_by_position():
    policy = zermelo.solve(everyday.Noughts()).policy
    assert policy[tuple("XX OO    ")] == ({"2": 1}, {})
    assert len(policy) == 5478 - 958  # the positions in which the game is not over


def test_the_leading_thread_is_not_halted_by_helpers_that_finish_their_share_first(monkeypatch):
    class Eager(ThreadPoolExecutor):
        def submit(self, work, *arguments):
            future = super().submit(work, *arguments)
            wait([future])
            return future

    starved, work = [], crew.Crew._work

    def watched(self, number, table, *rest):
        done = work(self, number, table, *rest)
        if table.shared and number == 0:
            starved.append(done.nodes == 0)
        return done

    monkeypatch.setattr(prover, "SOLO_NODES", 0)
    monkeypatch.setattr(crew, "ThreadPoolExecutor", Eager)
    monkeypatch.setattr(prover, "slices", lambda *_: itertools.repeat(100))
    monkeypatch.setattr(crew.Crew, "_work", watched)
    assert zermelo.solve(everyday.Mancala(), threads=2, value_only=True).value[0] == 6
    assert sum(starved) < len(starved) / 2
