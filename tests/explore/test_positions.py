import functools
import json
import threading
from fractions import Fraction

import pytest
from exploring import Visitor, rows
from oracles import ROOT

import zermelo
from zermelo.analysis.play import appraising

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@functools.cache
def noughts(mine, theirs):
    """By brute force: what the mover gets, and in how many moves."""
    if any(theirs >= set(line) for line in LINES):
        return -1, 0
    ends = [noughts(theirs, mine | {cell}) for cell in range(9) if cell not in mine | theirs]
    if not ends:
        return 0, 0
    value = max(-after for after, _ in ends)
    return value, 1 + (max if value < 0 else min)(moves for after, moves in ends if -after == value)


@pytest.mark.parametrize("moves", ["1 2", "5 2 1", "1 5 9"])
def test_each_move_has_its_value_and_distance_and_the_best_is_first(moves):
    cells = [int(label) - 1 for label in moves.split()]
    theirs, mine = frozenset(cells[::-2]), frozenset(cells[-2::-2])
    with Visitor("tic-tac-toe") as visitor:
        found = rows(visitor.solved(moves))
    expected = {str(cell + 1): noughts(theirs, mine | {cell}) for cell in range(9) if cell not in cells}
    words = {-1: ("wins 1", "good"), 0: ("draws", "even"), 1: ("loses 1", "bad")}
    assert {label: (row["result"], row["tone"], int(row["distance"].split()[0])) for label, row in found.items()} == {
        label: (*words[value], distance + 1) for label, (value, distance) in expected.items()
    }
    best = min(expected.values())[0]
    assert {label for label, row in found.items() if row.get("mark")} == {
        label for label in expected if expected[label][0] == best
    }
    value, distance = noughts(mine, theirs)
    assert expected[next(iter(found))] == (-value, distance - 1)


def test_a_blunder_is_marked_on_a_first_visit_to_a_late_position():
    with Visitor("tic-tac-toe") as visitor:
        view = visitor.solved("1 2 3")
        assert visitor.solved("1 2 3 5 8")["tree"] and "<svg" in visitor.ask("tree", moves=[*"12358"])["svg"]
    assert [made["blunder"] for made in view["history"]] == ["", "Player 1 gives away 1", "Player 0 gives away 1"]
    assert [point["height"] for point in view["chart"][0]["points"]] == [0, 0, 1, 0] and not view["tree"]


@pytest.mark.interpreted
def test_best_play_makes_progress_where_play_can_loop():
    game = zermelo.load(ROOT / "tests/cases/rules/three_mens_morris.py")
    distance, moves = zermelo.solve(game, fastest=True).distance, []
    with Visitor(game) as visitor:
        while visitor.solved(" ".join(moves))["menus"] and len(moves) <= distance:
            moves += visitor.ask("reply", moves=moves, players=["best", "best"])["labels"]
    assert len(moves) == distance


class Gamble(zermelo.Game):
    """Take 2, or roll for 0, 6 or 100, which never comes."""

    stake: int = 2
    name: str = "plain"
    file: str = "a/b.txt"
    players = 1

    def start(self):
        return {"step": "start", "won": 0}

    def turn(self, state):
        return zermelo.CHANCE if state["step"] == "roll" else 0

    def moves(self, state):
        firsts = ["take", "roll", "break"] if self.stake == 1 else ["take", "roll"]
        return {"start": firsts, "roll": [0, 6, 100], "over": []}[state["step"]]

    def weight(self, state, move):
        return {0: 1, 6: 3, 100: 0}[move]

    def play(self, state, move):
        if move == "break":
            raise ValueError("a slip")
        return {"step": "roll" if move == "roll" else "over", "won": {"take": self.stake, "roll": 0}.get(move, move)}

    def score(self, state):
        return state["won"]


@pytest.mark.interpreted
def test_a_chance_turn_has_its_odds_and_rolls_by_them():
    with Visitor(Gamble()) as visitor:
        start, view = visitor.solved(), visitor.solved("roll")
        rolled = [visitor.ask("reply", moves=["roll"])["labels"][0] for _ in range(200)]
        assert visitor.ask("reply", players=["greedy"])["labels"] == ["take"]
    assert [(row["label"], row["result"], row["cost"]) for row in rows(start).values()] == [
        ("roll", "gets 4.5", ""),
        ("take", "gets 2", "2.5"),
    ]
    assert view["fields"] == [["step", "roll"], ["won", "0"]]
    assert {label: row["share"] for label, row in rows(view).items()} == {"0": "1/4 (25.0%)", "6": "3/4 (75.0%)"}
    assert set(rolled) == {"0", "6"} and 130 < rolled.count("6") < 170


@pytest.mark.interpreted
def test_parameters_change_but_never_to_a_path():
    with Visitor(Gamble()) as visitor:
        assert next(iter(rows(visitor.solved(set={"stake": "5", "name": "other"})))) == "take"
        assert [one["fixed"] for one in visitor.ask("game")["parameters"]] == [False, False, True]
        for settings in {"name": "../secret"}, {"name": "os.system('x')"}, {"file": "word"}:
            assert "--set" in visitor.refusal("position", set=settings)
        assert "whole number" in visitor.refusal("position", set={"stake": "1.5"})


def test_a_fault_in_the_rules_is_named_and_the_server_lives_on():
    with Visitor(Gamble()) as visitor:
        failed = visitor.until(lambda view: view["work"]["state"] == "failed", set={"stake": "1"})
        assert "in play: ValueError: a slip" in failed["work"]["message"] and "take" in rows(failed)
        assert "a slip. After the moves: break" in visitor.refusal("position", moves=["break"], set={"stake": "1"})
        assert '"fly", is not legal' in visitor.refusal("position", moves=["fly"])
        assert "4.5" in visitor.solved()["headline"]


def test_a_simultaneous_turn_has_its_table_and_a_pick_is_judged_against_the_mix():
    game = zermelo.load(ROOT / "examples/skirmish.py")
    solution = zermelo.solve(game, each=True)
    with Visitor(game) as visitor:
        later, view = visitor.solved("1 2"), visitor.solved()
        assert visitor.ask("reply", picks={"0": "4"}, players=["best", "best"])["labels"] in (["4", "2"], ["4", "4"])
        assert "a pick for each player" in visitor.refusal("position", moves=["1"])
    values = {one.move: one.value[0] for one in solution.moves}
    table = view["table"]
    assert [list(map(Fraction, row)) for row in table["cells"]] == [
        [values[f"{row['label']}+{column['label']}"] for column in table["columns"]] for row in table["rows"]
    ]
    assert [row["share"] for row in rows(view).values()] == ["9/17 (52.9%)", "8/17 (47.1%)", "never", "never"]
    loss = solution.value[0] - sum(share * values[f"1+{label}"] for label, share in solution.strategy[1].items())
    assert later["history"][0]["blunder"] == f"Player 0 gives away {loss}"


def test_a_saved_solution_answers_and_nothing_is_solved(tmp_path, monkeypatch):
    zermelo.solve(zermelo.load("tic-tac-toe"), save=tmp_path / "saved")
    monkeypatch.setattr("zermelo.solving.solver.follow", None)
    with Visitor("tic-tac-toe", saved=tmp_path / "saved") as visitor:
        assert rows(visitor.solved("1 2"))["5"]["distance"] == "5 moves"


def test_a_long_solve_gives_estimates_and_can_be_left_or_stopped(monkeypatch):
    monkeypatch.setattr(appraising, "_FIRST_TRY", 0.1)
    monkeypatch.setattr(appraising, "_LONGEST_GLANCE", 0.02)
    with Visitor("connect-four", seconds=0, threads=1) as visitor:
        view = visitor.until(
            lambda view: "mark" in view["menus"][0]["rows"][0] and "searching" in view["work"]["progress"]
        )
        assert {row["status"] for row in rows(view).values()} == {"estimated"} and "(estimated)" in view["headline"]

        won = visitor.until(lambda view: "mark" in view["menus"][0]["rows"][0], "1 2 1 2 1 2")
        assert next(iter(rows(won))) == "1" and "(exact)" in won["headline"]

        visitor.until(lambda view: view["work"]["state"] == "working" and view["work"]["progress"])
        visitor.ask("stop")
        assert "(estimated)" in visitor.until(lambda view: view["work"]["state"] == "stopped")["headline"]
        assert visitor.ask("position", again=True, urgent=True)["work"]["state"] == "working"
    for thread in threading.enumerate():
        if thread.name.startswith("zermelo explore"):
            thread.join(60)
            assert not thread.is_alive()


class Secret(zermelo.Game):
    """Player 1 is dealt a word, and player 0 guesses it."""

    slips: bool = False

    def start(self):
        return ()

    def turn(self, state):
        return [zermelo.CHANCE, 1, 0, 0][len(state)]

    def moves(self, state):
        return [["aardvark", "zebra"], ["wink", "nod"], ["first", "last"], []][len(state)]

    def play(self, state, move):
        return (*state, move)

    def sees(self, state, player):
        return state if player else len(state)

    def show(self, state):
        return repr(state)

    def score(self, state):
        if self.slips:
            raise KeyError(state)
        return 1 if (state[0] == "zebra") == (state[2] == "last") else -1


def test_a_seat_receives_the_same_whatever_is_hidden():
    with Visitor(Secret()) as visitor:
        views = [visitor.solved(deal=deal) | {"work": None} for deal in range(12)]
        ends = [visitor.solved("first", deal=deal) for deal in range(12)]
        assert [visitor.solved("first", deal=deal)["turn"] for deal in range(12)] == [end["turn"] for end in ends]
        assert any(word in visitor.solved(seat=1)["shown"] for word in ("aardvark", "zebra"))
    assert all(view == views[0] for view in views) and set(rows(views[0])) == {"first", "last"}
    assert {end["turn"] for end in ends} == {"The game is over. You get 1.", "The game is over. You get -1."}
    assert not any(word in json.dumps(ends) for word in ("aardvark", "zebra", "wink", "nod"))


def test_a_fault_in_a_deal_is_told_to_the_terminal_alone():
    with Visitor(Secret(slips=True)) as visitor:
        message = visitor.refusal("position", moves=["first"], random=True)
        failed = visitor.until(lambda view: view["work"]["state"] == "failed")
    assert "terminal" in message and "first" not in message and "KeyError" in visitor.told[0]
    assert failed["work"]["message"] == message and "a random player" in failed["turn"]


def test_a_seat_is_advised_by_the_solution():
    with Visitor("kuhn-poker") as visitor:
        views = [visitor.solved(seat=1, deal=deal) for deal in range(150)]
    calls = {rows(view)["call"]["share"] for view in views if "call" in rows(view)}
    assert calls == {"never", "1/3 (33.3%)", "100.0%"}
    assert "loses 1/18" in views[0]["headline"]


class Trap(zermelo.Game):
    players = 1

    def start(self):
        return "start"

    def turn(self, place):
        return 0

    def moves(self, place):
        return {"start": ["pit", "same", "twin", "home"], "pit": ["pit"]}.get(place, [])

    def play(self, place, move):
        return zermelo.Step(move, -1 if move == "home" else -2)

    def label(self, move):
        return {"twin": "same", "home": "same#2"}.get(move, move)

    def score(self, place):
        return 0


@pytest.mark.interpreted
def test_a_way_to_pay_for_ever_is_the_worst_move_and_no_label_hides_another():
    with Visitor(Trap()) as visitor:
        start, fallen = visitor.solved(), visitor.solved("pit")
    assert [row["result"] for row in rows(start).values()] == [
        "gets -1",
        "gets -2",
        "gets -2",
        "may lose without limit",
    ]
    assert "no value" in fallen["headline"] and "without limit" in fallen["history"][0]["blunder"]
