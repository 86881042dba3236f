"""How far the end is: `distance`, `each`, `fastest`, puzzles, and `at`."""

import csv
import io

import pandas
import pytest
import rewarding
from oracles import ROOT, Graphs, random_graph
from real_games import FOLDER
from rewarding import hurrying

import zermelo
from zermelo.graph import retrograde
from zermelo.solving import by_listing, endings

pytestmark = pytest.mark.usefixtures("unoptimised")


def with_no_rewards(nodes):
    return [(*node, (0,) * len(node[1])) for node in nodes]


def expected(nodes, players=2):
    """Each position's value and distance."""
    nodes = with_no_rewards(nodes)
    values = rewarding.to_come_on_loops(nodes)
    return [
        (value, rewarding.distances(nodes, values, hurrying(value, players))[at]) for at, value in enumerate(values)
    ]


@pytest.mark.parametrize("way", ["listed", "in rounds", "depth first", "searched"])
@pytest.mark.thinned(2)
def test_each_move_has_its_distance_and_the_fastest_keep_to_it(way, monkeypatch):
    if way == "in rounds":
        monkeypatch.setattr(retrograde, "_WITH_PARENTS", 1 << 40)
    monkeypatch.setattr(by_listing, "MANY_MOVES", 0 if way == "depth first" else 10**9)
    monkeypatch.setattr(endings, "SMALL", 1 if way == "searched" else endings.SMALL)
    graphs = tuple(random_graph(seed, 30, loops=way in ("listed", "in rounds")) for seed in range(30))
    for number, nodes in enumerate(graphs):
        known, children = expected(nodes), nodes[0][1]
        options = {"each": way != "searched", "whole": way == "depth first"}
        solution = zermelo.solve(Graphs(graphs=graphs), moves=[number], fastest=True, **options)
        assert (solution.value[0], solution.distance) == known[0]
        if solution.moves:
            assert [(move.value[0], move.distance) for move in solution.moves] == [known[child] for child in children]
        if solution.distance:
            nearer = known[0][0], solution.distance - 1
            assert solution.best_moves == tuple(str(move) for move, to in enumerate(children) if known[to] == nearer)
            assert len(solution.line) == solution.distance


def test_a_lone_player_hurries_even_to_a_loss():
    class Alone(Graphs):
        players = 1

    graphs = tuple(random_graph(seed, 20, (0,)) for seed in range(20))
    graphs = tuple(tuple((turn, children, -abs(score) // 4) for turn, children, score in nodes) for nodes in graphs)
    for number, nodes in enumerate(graphs):
        solution = zermelo.solve(Alone(graphs=graphs), moves=[number])
        assert (solution.value[0], solution.distance) == expected(nodes, players=1)[0]


def test_a_mate_is_not_one_of_many_equal_moves():
    game = zermelo.load(FOLDER / "rook_ending.py", set={"size": 5})
    whole = zermelo.solve(game, whole=True)
    nearly_over = whole.line[:-3]
    assert len(zermelo.solve(game, moves=nearly_over).best_moves) > 5
    fastest = zermelo.solve(game, moves=nearly_over, fastest=True)
    assert fastest.distance == 3 and len(fastest.best_moves) < 3 and len(fastest.line) == 3


def test_the_eight_puzzle_has_its_published_counts():
    """Two positions take 31 moves. Its rules do not say that it has one player."""
    solution = zermelo.solve(zermelo.load(FOLDER / "eight_puzzle.py"), whole=True)
    assert (solution.distance, solution.shortest_solutions, solution.positions) == (31, 40, 181_440)
    assert solution.at_distance[:5] + solution.at_distance[-3:] == (1, 2, 4, 8, 16, 760, 221, 2)


def test_two_faces_of_the_cube_have_their_published_count(run):
    flags = "--set", "faces=UR", "--set", "scramble=R U2 R'", "--whole"
    answer = run("solve", ROOT / "examples" / "pocket_cube.py", *flags, "--json").json
    assert (answer["positions"], answer["line"], answer["shortest_solutions"]) == (29_160, ["R", "U2", "R'"], 1)
    assert sum(answer["at_distance"]) == 29_160 and answer["at_distance"][:3] == [1, 6, 18]


def test_the_report_lists_each_move_with_the_fastest_first(run):
    out = run("solve", "tic-tac-toe", "--moves", "1 2 5 3", "--each", "--fastest").out
    assert "Best move for player 0: 9\n" in out and "the game ends in 1 move." in out
    assert [line.split() for line in out.splitlines() if line.startswith("  ")][1] == ["9", "1", "0"]


def test_a_game_too_large_to_list_still_has_each_value_and_a_short_win(monkeypatch):
    monkeypatch.setattr(endings, "SMALL", 100)
    game, moves = zermelo.load("nim", set={"heaps": "1,1,9"}), ""
    solution = zermelo.solve(game, moves=moves, each=True, budget=10**6)
    best = tuple(move.move for move in solution.moves if move.value == solution.value)
    assert best == solution.best_moves and len(solution.moves) == 11
    assert zermelo.solve(game, fastest=True).distance == 3


def test_with_chance_each_outcome_has_a_value_and_no_distance():
    solution = zermelo.solve(zermelo.load("pig", set={"goal": 4}), moves="roll", each=True, fastest=True)
    assert sum(move.value[0] for move in solution.moves) / 6 == solution.value[0]
    assert solution.distance is None and "no one distance" in solution.notes[-1]


def test_at_answers_after_a_search_too_and_refuses_a_stranger():
    game = zermelo.load("tic-tac-toe")
    solution, state = zermelo.solve(game), game.play(game.start(), next(iter(game.moves(game.start()))))
    here = solution.at(state)
    assert (here.value, here.distance, len(here.moves), here.turn) == ((0, 0), 8, 8, 1)
    with pytest.raises(zermelo.InputError, match="cannot be reached"):
        solution.at("nowhere")
    with pytest.raises(zermelo.LimitError, match="not solved in full"):
        zermelo.solve(zermelo.load("kalah"), budget=100).at(state)


@pytest.mark.interpreted
def test_the_strategy_has_values_distances_and_a_column_for_each_field(run, tmp_path):
    run("solve", FOLDER / "dots_and_boxes.py", "--set", "rows=1", "--set", "cols=1", "--out", "out")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out" / "strategy.csv").read_text())))
    assert list(rows[0])[5:] == ["value", "estimate", "distance", "edges", "state.player", "margin"]
    assert {(row["value"], int(row["distance"]) + row["edges"].count("(")) for row in rows} == {("-1", 4)}


def test_a_blackjack_chart_is_one_pivot_away(run, tmp_path):
    run("solve", FOLDER / "blackjack.py", "--set", "double=true", "--out", "out")
    rows = pandas.read_csv(tmp_path / "out" / "strategy.csv").query("`me.cards` == 2 and not `me.ace`")
    chart = rows.pivot(index="me.hard", columns="dealer.hard", values="move")
    assert (chart.loc[16, 10], chart.loc[13, 4], chart.loc[11, 6]) == ("hit", "stand", "double")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rock-paper-scissors", "--each"], "--each is for the positions of rules"),
        (["kuhn-poker", "--fastest"], "hidden information"),
        (["kalah", "--whole", "--budget", 1000], "not solved whole, after 1,000 nodes. The node budget"),
    ],
)
def test_what_cannot_be_asked_is_refused(run, arguments, words):
    assert words in run("solve", *arguments).refusal
