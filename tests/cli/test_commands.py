import json
import signal
import subprocess
import sys
from fractions import Fraction

import pexpect
import pytest

import zermelo
from zermelo.analysis.play.matches import Sparring
from zermelo.cli.file_commands import STARTER
from zermelo.games import RULES, TABLES
from zermelo.model.limits import Limits
from zermelo.model.oneshot import as_rules
from zermelo.solving.solver import Solver

COMMANDS = "solve cost balance sweep play explore stones pirates bargain games new check convert".split()


def terminal(*arguments):
    return pexpect.spawn(sys.executable, ["-m", "zermelo", *map(str, arguments)], encoding="utf-8", timeout=120)


def test_a_new_file_solves_and_is_never_overwritten(run):
    assert run("new", "my-game").status == 0
    answer = run("solve", "my-game.py", "--set", "stones=30", "--moves", "1", "--json").json
    assert {key: answer[key] for key in ("status", "value", "bounds", "best_moves", "engine")} == {
        "status": "exact",
        "value": ["-1", "1"],
        "bounds": None,
        "best_moves": ["1"],
        "engine": "compiled",
    }
    assert "exists already" in run("new", "my-game").refusal


def test_games_lists_every_game_with_its_parameters(run):
    assert [game["name"] for game in run("games", "--json").json["games"]] == [*RULES, *TABLES]
    assert "heaps=3,4,5" in run("games").out


@pytest.mark.parametrize("name", [*RULES, *TABLES])
@pytest.mark.thinned(3)
def test_every_built_in_game_gets_a_report_that_gives_its_status(run, name, unoptimised):
    status = run("solve", name, "--budget", 5000, "--json").json["status"]
    assert f"({status})" in run("solve", name, "--budget", 5000).out.splitlines()[0]


def test_positions_are_answered_a_line_each(run, write):
    path = write("p.csv", "\ufeff1 2,1\r\n\r\n5,0\r\n1 4 2 5 3\r\n")
    assert run("solve", "tic-tac-toe", "--positions", path).out.splitlines() == [
        "1\texact\t4 5 7",
        "0\texact\t1 3 7 9",
        "1\texact",
    ]
    assert [
        json.loads(line)["value"]
        for line in run("solve", "tic-tac-toe", "--positions", path, "--json").out.splitlines()
    ] == [["1", "-1"], ["0", "0"], ["1", "-1"]]
    assert "line 2: Move 2" in run("solve", "tic-tac-toe", "--positions", write("p.csv", "1\n1 1\n")).refusal


@pytest.mark.parametrize(
    "arguments, words",
    [
        (
            ["solve", "tic-tac-toe", "--moves", "5 5"],
            'Move 2, "5", is not legal. The legal moves are: 1, 2, 3, 4, 6, 7, 8, 9.',
        ),
        (["solve", "tictactoe"], 'Did you mean "tic-tac-toe"'),
        (["solve", "missing.csv"], "missing.csv cannot be read"),
        (["solve", "nim", "--set", "heaps=3,x"], "'x'"),
        (["solve", "nim", "--set", "heaps=-1"], "negative"),
        (["solve", "kalah", "--set", "empty_capture=maybe"], "true or false"),
        (["solve", "nim", "--seconds", "-1"], "--seconds"),
        (["solve", "nim", "--memory", "lots"], "--memory"),
        (["solve", "nim", "--threads", "0"], "--threads"),
        (["solve", "chicken", "--moves", "1"], "is a table"),
        (["solve", "nim", "--out", "/dev/null/x"], "cannot be written"),
        (["solve", "nim", "--fast"], "--fast"),
        (["convert", "pursuit", "p.efg"], "repeats"),
        (["resolve"], "resolve"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, words):
    assert words in run(*arguments).refusal


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("def turn(self, heap):", "def turn(self, heap)", "rules.py, line 22: SyntaxError"),
        ("import zermelo", "import zermelo, nothing_such", "rules.py, line 3, in <module>: ModuleNotFoundError"),
        ("zermelo.Game", "object", "one subclass of zermelo.Game"),
        ("def score", "def scor", "no method named score"),
        (
            "return Heap(heap.left - take, 1 - heap.mover)",
            "return Heap(heap.left - take + 0 // (heap.left - 19), 1 - heap.mover)",
            "rules.py, line 30, in play: ZeroDivisionError",
        ),
    ],
)
def test_a_fault_in_the_rules_names_its_line(run, write, old, new, words):
    assert words in run("solve", write("rules.py", STARTER.format(name="Race").replace(old, new))).refusal


@pytest.mark.parametrize("interpret", ["", "1"])
@pytest.mark.parametrize("turn", ["heap.mover", "zermelo.CHANCE"])
def test_an_exception_deep_in_a_search_gives_moves_that_lead_to_it(run, write, monkeypatch, turn, interpret):
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)
    rules = (
        STARTER.format(name="Race")
        .replace("= 21", "= 900")
        .replace("return heap.mover", f"return {turn}")
        .replace("return range(1,", "return range(1 + 0 // (heap.left - 100),")
    )
    message = run("solve", write("rules.py", rules)).refusal
    assert "line 27, in moves: ZeroDivisionError" in message
    moves = message.split("After the moves: ")[1].split()
    assert "..." in moves or sum(map(int, moves)) == 800


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(run, capsys, command):
    with pytest.raises(SystemExit):
        run(command, "--help")
    assert f"example:\n  zermelo {command}" in capsys.readouterr().out


@pytest.mark.parametrize("arguments, heavy", [(["pirates", "5", "9"], "numpy"), (["solve", "chicken"], "llvmlite")])
def test_light_commands_do_not_load_heavy_libraries(arguments, heavy):
    program = f"import sys, zermelo.cli.main as m; m.main({arguments}); sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_a_long_run_shows_progress_and_ctrl_c_prints_what_is_known():
    process = terminal("solve", "connect-four", "--json")
    process.expect(r"searching: [\d,]+ nodes")
    process.kill(signal.SIGINT)
    process.expect(r"\{.*\}")
    answer = json.loads(process.after)
    assert answer["status"] != "exact" and Fraction(answer["bounds"][0]) <= 1 <= Fraction(answer["bounds"][1])
    assert process.wait() == 130


def converse(process, *lines):
    said = ""
    for line in lines:
        process.expect_exact("\n> ")
        said += process.before
        process.sendline(line)
    said += process.read()
    assert process.wait() == 0
    return said


@pytest.mark.interpreted
def test_play_offers_hint_and_undo_and_names_the_losing_move():
    said = converse(terminal("play", "nim", "--set", "heaps=1,2"), "hint", "9:9", "undo", "2:1", "undo", "2:2")
    for words in (
        "Hint: 2:1 (exact)",
        '"9:9" is not a legal move',
        "nothing to undo",
        "You get -1",
        'at move 1: "2:2" took it from 1 to -1. Best was 2:1',
    ):
        assert words in said


def test_play_never_shows_the_other_players_card():
    said = converse(terminal("play", "kuhn-poker", "--seed", 3), "hint", "bet")
    assert len({word for word in said.split() if word in "JQK"}) == 1 and "The game is over" in said


@pytest.mark.interpreted
def test_play_uses_the_sampler_past_the_budget():
    said = converse(terminal("play", "connect-four", "--budget", 2000, "--as", 1), "hint", "4", "quit")
    assert said.count("Player 0 plays") == 2 and "(estimated)" in said and "past the limits" in said


@pytest.mark.parametrize("name", [*RULES, *TABLES])
@pytest.mark.thinned(2)
def test_every_built_in_game_can_be_played_by_its_hints(name, unoptimised):
    game = zermelo.load(name, set={"goal": 10} if name == "pig" else None)
    match = Sparring(Solver(as_rules(game) if name in TABLES else game, Limits.of(budget=5000)), 0)
    while match.payoffs is None and len(match.walk.steps) < 60:
        assert isinstance(match.view(), str)
        match.step(next(iter(match.advice(0))) if 0 in match.menus() else None)
    assert match.walk.steps and match.review()[0] is None


def test_mixed_strategies_are_drawn_by_their_shares():
    match, picks = Sparring(Solver(as_rules(zermelo.Table([[3, 0], [0, 1]])), Limits()), 0), []
    for _ in range(2000):
        picks.append(match.step("1")[1])
        match.undo()
    assert 440 < picks.count("1") < 560  # 1/4 of them, within three standard deviations


def test_input_that_is_likely_a_slip_is_remarked_on(run, write):
    rates = write("rates.csv", ",a,b,c\na,50%,40%,55%\nb,60%,50%,45%\nc,45%,55%,50%\n")
    assert "Write a win rate as 40% or 0.4." in run("sweep", rates, "--vary", "a:b=40,60", "--threads", "1").out
    assert "outside" not in run("sweep", rates, "--vary", "a:b=40%..60%:10%", "--threads", "1").out
    assert "Column maximin 0.45" in run("solve", rates).out
    assert "row 1 were not used" in run("solve", write("pairs.csv", ",L,R\nU,3,1,0,0\nD,0,0,1,3\n")).out
    assert "See `zermelo balance --help`" in run("balance", rates, "--steps").refusal
