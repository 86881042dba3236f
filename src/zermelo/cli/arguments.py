"""The command line. Values stay text here; the library checks them, so that both give the same messages."""

import argparse
import re
import sys
from typing import Any, NoReturn

from zermelo.cli.streams import put
from zermelo.model.errors import InputError

GAME = "a built-in name, a .py rules file (which is run), a sheet, a .nfg or a .efg"
PLAYER = "one for each seat, or one for all: random, greedy, learnt, best or file.py:function"


class _Parser(argparse.ArgumentParser):
    def __init__(self, *names: Any, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1/2 and -5% are values, not flags

    def print_help(self, file: object = None) -> None:
        put(self.format_help(), sys.stdout)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    top = _Parser(
        "zermelo",
        description="Solve games exactly, and see what the solution does to the game.",
        epilog="example:\n  zermelo solve tic-tac-toe",
        **style,
    )
    top.add_argument("--version", action="store_true", help="show the version")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    def command(
        name: str, summary: str, example: str, game: str | None = None, limits: bool = True
    ) -> argparse.ArgumentParser:
        one = commands.add_parser(
            name,
            help=summary,
            description=summary[0].upper() + summary[1:] + ".",
            epilog=f"example:\n  zermelo {name} {example}".rstrip(),
            **style,
        )
        if name not in ("play", "explore"):
            one.add_argument("--json", action="store_true", help="print JSON in place of the report")
        if game:
            one.add_argument("game", metavar="GAME", nargs="?" if game == "optional" else None, help=GAME)
            reading = one.add_argument_group("reading the game")
            reading.add_argument(
                "--set", action="append", default=[], metavar="K=V", help="change a parameter of the rules"
            )
            reading.add_argument(
                "--cells", metavar="HOW", help="read a cell as a number, pair, score, thousands or wins"
            )
            reading.add_argument(
                "--out-of", metavar="N", help="a chart's cell and its mirror add up to N; `none` reads a plain table"
            )
            reading.add_argument(
                "--columns",
                action="append",
                default=[],
                metavar="ROLES",
                help="a log's columns: row=NAME,column=NAME,result=NAME; a field's: share=NAME",
            )
            reading.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook, by name or number")
            reading.add_argument("--encoding", metavar="NAME", help="the sheet's encoding, such as cp1252")
            reading.add_argument("--min-games", metavar="N", help="leave out options that played fewer games")
        if game and limits:
            group = one.add_argument_group("limits")
            group.add_argument("--seconds", metavar="S", help="time for one position (60; 0 lifts the limit)")
            group.add_argument(
                "--budget",
                metavar="NODES",
                help="count nodes in place of time, on one thread, so that the answer repeats",
            )
            group.add_argument("--seed", default="0", metavar="N", help="for sampling (0)")
            group.add_argument("--threads", metavar="N", help="how many cores to use (all)")
            group.add_argument("--memory", metavar="SIZE", help="such as 512M or 8G (2G)")
        return one

    def flag(one: argparse.ArgumentParser, name: str, summary: str, value: str | None = None, **more: Any) -> None:
        more |= {"metavar": value} if value else {"action": "store_true"}
        one.add_argument(name, help=summary, **more)

    one = command(
        "solve", "find the value and best play", 'connect-four --set width=5 --set height=4 --moves "3 3"', "needed"
    )
    flag(one, "--moves", "play these moves first, by label", "MOVES", default="")
    flag(one, "--positions", "solve each line of moves in this file, and print a result a line", "FILE")
    flag(one, "--value-only", "skip the best moves and line")
    flag(one, "--all", "list every (extreme) equilibrium; with --concept subgame, every subgame-perfect outcome")
    flag(one, "--concept", "nash, subgame or sequential; for a table also correlated, stable or quantal", "NAME")
    flag(one, "--rationality", "with --concept quantal: how strongly players prefer what pays more", "L")
    flag(one, "--draw", "write a picture of the game and its solution, as .svg or .png", "FILE")
    flag(one, "--gap", "stop once the proved bounds are this close", "X")
    flag(one, "--steps", "show the working of a small game")
    flag(one, "--each", "give the value and distance after every move")
    flag(one, "--fastest", "the side that is ahead ends the game soonest, and the other latest")
    flag(one, "--whole", "solve every position that can be reached")
    flag(one, "--save", "solve every position, and write them to this file", "FILE")
    flag(one, "--saved", "answer from a file that --save wrote", "FILE")
    flag(one, "--out", "write solution.json and strategy.csv here", "DIR")

    one = command(
        "cost",
        "report what best play costs, in computation and in variety",
        "--branching 6 --depth 20 --matrix rock-paper-scissors",
        "optional",
    )
    flag(one, "--branching", "moves in a position", "B")
    flag(one, "--depth", "moves in a game", "D")
    flag(one, "--matrix", "a table whose variety to measure", "SHEET")
    flag(one, "--config", "JSON or TOML with nodeBudget, handSize, turnLimit, playerActions and enemyStances", "FILE")
    flag(one, "--out", "write cost.json, cost.csv and cost.svg here", "DIR")

    one = command("balance", "find the dead options, and what to change", "rock-paper-scissors --slack 0.1", "needed")
    flag(one, "--slack", "also range over strategies that guarantee within X of the value", "X")
    flag(one, "--rationality", "also show what imperfect players pick; 0 is at random", "L")
    flag(one, "--field", "a file of usage shares, to find what beats them", "FILE")
    flag(one, "--moves", "for rules: play these moves first", "MOVES", default="")
    flag(one, "--saved", "for rules: read their values from a file that `solve --save` wrote", "FILE")
    flag(one, "--out", "write balance.json, balance.csv and balance.html here", "DIR")

    one = command("sweep", "solve every combination of some parameters", "dice-duel --vary health=2..4", "needed")
    flag(
        one,
        "--vary",
        "a parameter, or a sheet's row:column, and its values: 1..9, 0..1:0.25 or a,b",
        "K=VALUES",
        action="append",
        required=True,
    )
    flag(one, "--target", "rank the settings by how near player 0's value is to X", "X")
    flag(one, "--player", f"measure by playtest, with {PLAYER}", "NAME", action="append", default=[])
    flag(one, "--games", "with --player: games for each setting (1000)", "N")
    flag(one, "--scheduler", "run on the Dask cluster at this address", "ADDRESS")
    flag(one, "--out", "save the points here as they finish, then sweep.json, sweep.csv and sweep.svg", "DIR")

    one = command("playtest", "play many games between players", "pig --player best --player greedy", "needed")
    flag(one, "--player", f"{PLAYER} (best)", "NAME", action="append", default=[])
    flag(one, "--games", "how many to play (1000)", "N")
    flag(one, "--ladder", "measure skill against luck")
    flag(one, "--scheduler", "run on the Dask cluster at this address", "ADDRESS")
    flag(one, "--out", "write playtest.json, playtest.csv, moves.csv and playtest.html here", "DIR")

    one = command("play", "play against the solution in the terminal", "tic-tac-toe --as 1", "needed")
    flag(one, "--as", "the player that you are (0)", "PLAYER", default="0", dest="seat")
    flag(one, "--saved", "play from a file that `solve --save` wrote", "FILE")
    one.set_defaults(seed=None)

    one = command("explore", "click through the solution, or edit a sheet, in the browser", "tic-tac-toe", "needed")
    flag(one, "--port", "serve on this port of 127.0.0.1 (a free one)", "N", default="0")
    flag(one, "--saved", "answer from a file that `solve --save` wrote", "FILE")
    flag(one, "--no-browser", "only print the address")
    one.set_defaults(seed=None)

    one = command("stones", "solve merging stones, from the contest format", "examples/stones.txt --steps")
    one.add_argument(
        "file", metavar="FILE", nargs="?", default="-", help="`n k`, then n piles; standard input by default"
    )
    flag(one, "--steps", "show the reason and a best line")

    one = command("pirates", "split the pirates' gold", "5 100 --quorum majority")
    one.add_argument("numbers", metavar="N COINS", nargs="*", help="how many pirates, and how many coins")
    flag(one, "--quorum", "half, majority, or a share such as 2/3 (half)", "Q", default="half")
    flag(one, "--no-proposer-vote", "the proposer has no vote")
    flag(one, "--peaceful", "an equal offer buys a vote")
    flag(one, "--savings", "coins that each pirate owns already", "S", default="0")
    flag(one, "--whole-pot", "a voter who is offered everything accepts")
    flag(one, "--ties", "what voters expect of equal bribes: known, cautious or random (known)", "HOW", default="known")
    flag(one, "--number-from", "the first proposer is pirate 1 (first) or pirate N (last)", "END", default="first")
    flag(one, "--all", "list every equilibrium split, and count them")
    flag(one, "--steps", "show the induction from one pirate upward")
    flag(one, "--judge", "answer the contest format, from FILE or standard input", "FILE", nargs="?", const="-")

    one = command("bargain", "split a pie by alternating offers", "--discount 0.9 --units 100")
    flag(one, "--discount", "what a round of delay multiplies a payoff by: 0.9, 9/10 or 90%%", "D", required=True)
    flag(one, "--second-discount", "the second player's, if it differs", "D")
    flag(one, "--units", "the pie splits only into N whole units", "N")
    flag(one, "--rounds", "there are only T offers", "T")
    flag(one, "--steps", "show the offers and thresholds")

    command("games", "list the built-in games and their parameters", "")
    command("new", "write a starter rules file", "my_game").add_argument(
        "name", metavar="NAME", help="the file to write, with or without .py"
    )
    command("check", "look for faults in a game's rules", "kalah", "needed")
    one = command("convert", "write a game as .nfg, .efg, .csv or .json", "kuhn-poker kuhn.efg", "needed")
    one.add_argument("target", metavar="OUT", help="the file to write; its ending picks the format")
    return top
