"""The command line. Values stay text here; the library checks them, so that both give the same messages."""

import argparse
import re
import sys
from typing import Any, NoReturn, TypeAlias

from zermelo.cli.streams import put
from zermelo.model.errors import InputError

GAME = "a built-in name, a .py rules file (which is run), a sheet, a .nfg or a .efg"
PLAYER = "one for each seat, or one for all: random, greedy, learnt, best or file.py:function"
Commands: TypeAlias = "argparse._SubParsersAction[_Parser]"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1/2 and -5% are values, not flags

    def print_help(self, file: object = None) -> None:
        put(self.format_help(), sys.stdout)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="zermelo",
        description="Solve games exactly, and see what the solution does to the game.",
        epilog="example:\n  zermelo solve tic-tac-toe",
    )
    top.add_argument("--version", action="store_true", help="show the version")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    _add_solve(commands)
    _add_analyses(commands)
    _add_interactive(commands)
    _add_classics(commands)
    _add_utilities(commands)
    return top


def _command(commands: Commands, name: str, summary: str, example: str, json: bool = True) -> _Parser:
    one = commands.add_parser(
        name,
        help=summary,
        description=summary[0].upper() + summary[1:] + ".",
        epilog=f"example:\n  zermelo {name} {example}".rstrip(),
    )
    if json:
        _flag(one, "--json", "print JSON in place of the report")
    return one


def _flag(group: Any, name: str, summary: str, value: str | None = None, **more: Any) -> None:
    """A switch, unless it has a `value`."""
    more |= {"metavar": value} if value else {"action": "store_true"}
    group.add_argument(name, help=summary, **more)


def _take_a_game(one: _Parser, optional: bool = False, about: str = GAME) -> None:
    one.add_argument("game", metavar="GAME", nargs="?" if optional else None, help=about)

    reading = one.add_argument_group("reading the game")
    roles = "a log's columns: row=NAME,column=NAME,result=NAME; a field's: share=NAME"
    _flag(reading, "--set", "change a parameter of the rules", "K=V", action="append", default=[])
    _flag(reading, "--cells", "read a cell as a number, pair, score, thousands or wins", "HOW")
    _flag(reading, "--out-of", "a chart's cell and its mirror add up to N; `none` reads a plain table", "N")
    _flag(reading, "--columns", roles, "ROLES", action="append", default=[])
    _flag(reading, "--sheet", "the sheet of a workbook, by name or number", "NAME")
    _flag(reading, "--encoding", "the sheet's encoding, such as cp1252", "NAME")
    _flag(reading, "--min-games", "leave out options that played fewer games", "N")

    limits = one.add_argument_group("limits")
    _flag(limits, "--seconds", "time for one position (60; 0 lifts the limit)", "S")
    _flag(limits, "--budget", "count nodes in place of time, on one thread, so that the answer repeats", "NODES")
    _flag(limits, "--seed", "for sampling (0)", "N", default="0")
    _flag(limits, "--threads", "how many cores to use (all)", "N")
    _flag(limits, "--memory", "such as 512M or 8G (2G)", "SIZE")


def _add_solve(commands: Commands) -> None:
    one = _command(
        commands, "solve", "find the value and best play", 'connect-four --set width=5 --set height=4 --moves "3 3"'
    )
    _take_a_game(one)
    _flag(one, "--moves", "play these moves first, by label", "MOVES", default="")
    _flag(one, "--positions", "solve each line of moves in this file, and print a result a line", "FILE")
    _flag(one, "--value-only", "skip the best moves and line")
    _flag(one, "--all", "list every (extreme) equilibrium; with --concept subgame, every subgame-perfect outcome")
    _flag(one, "--concept", "nash, subgame or sequential; for a table also correlated, stable or quantal", "NAME")
    _flag(one, "--rationality", "with --concept quantal: how strongly players prefer what pays more", "L")
    _flag(one, "--draw", "write a picture of the game and its solution, as .svg or .png", "FILE")
    _flag(one, "--gap", "stop once the proved bounds are this close", "X")
    _flag(one, "--steps", "show the working of a small game")
    _flag(one, "--each", "give the value and distance after every move")
    _flag(one, "--fastest", "the side that is ahead ends the game soonest, and the other latest")
    _flag(one, "--whole", "solve every position that can be reached")
    _flag(one, "--save", "solve every position, and write them to this file", "FILE")
    _flag(one, "--saved", "answer from a file that --save wrote", "FILE")
    _flag(one, "--out", "write solution.json and strategy.csv here", "DIR")


def _add_analyses(commands: Commands) -> None:
    one = _command(
        commands,
        "cost",
        "report what best play costs, in computation and in variety",
        "--branching 6 --depth 20 --matrix rock-paper-scissors",
    )
    _take_a_game(one, optional=True)
    _flag(one, "--branching", "moves in a position", "B")
    _flag(one, "--depth", "moves in a game", "D")
    _flag(one, "--matrix", "a table whose variety to measure", "SHEET")
    _flag(one, "--config", "JSON or TOML with nodeBudget, handSize, turnLimit, playerActions and enemyStances", "FILE")
    _flag(one, "--out", "write cost.json, cost.csv and cost.svg here", "DIR")

    one = _command(commands, "balance", "find the dead options, and what to change", "rock-paper-scissors --slack 0.1")
    _take_a_game(one)
    _flag(one, "--slack", "also range over strategies that guarantee within X of the value", "X")
    _flag(one, "--rationality", "also show what imperfect players pick; 0 is at random", "L")
    _flag(one, "--field", "a file of usage shares, to find what beats them", "FILE")
    _flag(one, "--moves", "for rules: play these moves first", "MOVES", default="")
    _flag(one, "--saved", "for rules: read their values from a file that `solve --save` wrote", "FILE")
    _flag(one, "--out", "write balance.json, balance.csv and balance.html here", "DIR")

    one = _command(commands, "sweep", "solve every combination of some parameters", "dice-duel --vary health=2..4")
    _take_a_game(one)
    _flag(
        one,
        "--vary",
        "a parameter, or a sheet's row:column, and its values: 1..9, 0..1:0.25 or a,b",
        "K=VALUES",
        action="append",
        required=True,
    )
    _flag(one, "--target", "rank the settings by how near player 0's value is to X", "X")
    _flag(one, "--player", f"measure by playtest, with {PLAYER}", "NAME", action="append", default=[])
    _flag(one, "--games", "with --player: games for each setting (1000)", "N")
    _flag(one, "--scheduler", "run on the Dask cluster at this address", "ADDRESS")
    _flag(one, "--out", "save the points here as they finish, then sweep.json, sweep.csv and sweep.svg", "DIR")

    one = _command(commands, "playtest", "play many games between players", "pig --player best --player greedy")
    _take_a_game(one, about="built-in rules, a .py rules file (which is run), or a .efg")
    _flag(one, "--player", f"{PLAYER} (best)", "NAME", action="append", default=[])
    _flag(one, "--games", "how many to play (1000)", "N")
    _flag(one, "--ladder", "measure skill against luck")
    _flag(one, "--scheduler", "run on the Dask cluster at this address", "ADDRESS")
    _flag(one, "--out", "write playtest.json, playtest.csv, moves.csv and playtest.html here", "DIR")


def _add_interactive(commands: Commands) -> None:
    one = _command(commands, "play", "play against the solution in the terminal", "tic-tac-toe --as 1", json=False)
    _take_a_game(one)
    _flag(one, "--as", "the player that you are (0)", "PLAYER", default="0", dest="seat")
    _flag(one, "--saved", "play from a file that `solve --save` wrote", "FILE")
    one.set_defaults(seed=None)

    one = _command(
        commands, "explore", "click through the solution, or edit a sheet, in the browser", "tic-tac-toe", json=False
    )
    _take_a_game(one)
    _flag(one, "--port", "serve on this port of 127.0.0.1 (a free one)", "N", default="0")
    _flag(one, "--saved", "answer from a file that `solve --save` wrote", "FILE")
    _flag(one, "--no-browser", "only print the address")
    one.set_defaults(seed=None)


def _add_classics(commands: Commands) -> None:
    one = _command(commands, "stones", "solve merging stones, from the contest format", "examples/stones.txt --steps")
    one.add_argument(
        "file", metavar="FILE", nargs="?", default="-", help="`n k`, then n piles; standard input by default"
    )
    _flag(one, "--steps", "show the reason and a best line")

    one = _command(commands, "pirates", "split the pirates' gold", "5 100 --quorum majority")
    one.add_argument("numbers", metavar="N COINS", nargs="*", help="how many pirates, and how many coins")
    _flag(one, "--quorum", "half, majority, or a share such as 2/3 (half)", "Q", default="half")
    _flag(one, "--no-proposer-vote", "the proposer has no vote")
    _flag(one, "--peaceful", "an equal offer buys a vote")
    _flag(one, "--savings", "coins that each pirate owns already", "S", default="0")
    _flag(one, "--whole-pot", "a voter who is offered everything accepts")
    _flag(
        one, "--ties", "what voters expect of equal bribes: known, cautious or random (known)", "HOW", default="known"
    )
    _flag(one, "--number-from", "the first proposer is pirate 1 (first) or pirate N (last)", "END", default="first")
    _flag(one, "--all", "list every equilibrium split, and count them")
    _flag(one, "--steps", "show the induction from one pirate upward")
    _flag(one, "--judge", "answer the contest format, from FILE or standard input", "FILE", nargs="?", const="-")

    one = _command(commands, "bargain", "split a pie by alternating offers", "--discount 0.9 --units 100")
    _flag(one, "--discount", "what a round of delay multiplies a payoff by: 0.9, 9/10 or 90%%", "D", required=True)
    _flag(one, "--second-discount", "the second player's, if it differs", "D")
    _flag(one, "--units", "the pie splits only into N whole units", "N")
    _flag(one, "--rounds", "there are only T offers", "T")
    _flag(one, "--steps", "show the offers and thresholds")


def _add_utilities(commands: Commands) -> None:
    _command(commands, "games", "list the built-in games and their parameters", "")

    one = _command(commands, "new", "write a starter rules file", "my_game")
    one.add_argument("name", metavar="NAME", help="the file to write, with or without .py")

    one = _command(commands, "check", "look for faults in a game's rules", "kalah")
    _take_a_game(one)

    one = _command(commands, "convert", "write a game as .nfg, .efg, .csv or .json", "kuhn-poker kuhn.efg")
    _take_a_game(one)
    one.add_argument("target", metavar="OUT", help="the file to write; its ending picks the format")
