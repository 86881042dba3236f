"""`games`, `new` and `convert`."""

import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zermelo.cli.output import say, show
from zermelo.formats.files import write_whole
from zermelo.formats.loading import built_in
from zermelo.games import RULES, TABLES
from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError, LimitError
from zermelo.model.game import parameters, words_of
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.report.blocks import setting
from zermelo.report.data import csv_text, json_text

STARTER = '''from typing import NamedTuple

import zermelo


class Heap(NamedTuple):
    """A position. Tuples, lists, dicts and objects of your own will do as well."""

    left: int
    mover: int


class {name}(zermelo.Game):
    """Take 1 to `most` stones. Whoever takes the last one wins."""

    stones: int = 21  # annotated fields are what --set and --vary change
    most: int = 3

    def start(self):
        return Heap(self.stones, 0)

    def turn(self, heap):
        return heap.mover

    def moves(self, heap):
        """No moves means that the game is over."""
        return range(1, min(self.most, heap.left) + 1)

    def play(self, heap, take):
        return Heap(heap.left - take, 1 - heap.mover)

    def score(self, heap):
        """What player 0 wins from player 1, once the game is over."""
        return -1 if heap.mover == 0 else 1
'''


def games(options: Namespace) -> None:
    found: list[dict[str, Any]] = []
    for name in RULES:
        rules = built_in(name)
        found.append({"name": name, "kind": "rules", "about": rules.__doc__, "parameters": parameters(rules())})
    found += [{"name": name, "kind": "table", "about": about, "parameters": {}} for name, (about, *_) in TABLES.items()]
    if options.json:
        show({"games": found}, options)
        return

    for game in found:
        settings = " ".join(f"{name}={setting(value)}" for name, value in game["parameters"].items())
        title = f"{game['name']}  {settings}".rstrip()
        say(f"{title}\n    {game['about']}")


def _wrote(path: Path, options: Namespace, advice: str = "") -> None:
    if options.json:
        show({"path": str(path)}, options)
    else:
        say(f"Wrote {path}.{advice}")


def new(options: Namespace) -> None:
    path = Path(options.name if options.name.endswith(".py") else f"{options.name}.py")
    if path.exists():
        raise InputError(f"{path} exists already, and was left as it is. Give another name.")
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", path.stem))
    usable = name.isidentifier() and name not in ("Heap", "NamedTuple", "True", "False", "None")
    write_whole({path: STARTER.format(name=name if usable else "MyGame")})
    _wrote(path, options, f" Try: zermelo solve {path}")


def convert(options: Namespace) -> None:
    from zermelo.cli.game_commands import limits, loaded, tell_reading

    target, game = Path(options.target), loaded(options)
    if target.suffix.lower() not in (".efg", ".nfg", ".csv", ".json"):
        raise InputError(f"{target} must end in .nfg, .efg, .csv or .json.")
    if target.exists() and Path(options.game).exists() and target.samefile(options.game):
        raise InputError(f"{target} is the file being read. Give another name.")
    own = Limits.of(**limits(options))
    try:
        with enforced(own):
            text = _converted(game, target.suffix.lower(), Path(options.game).stem, own)
    except Exhausted as limit:
        raise LimitError(f"The game's tree is too large to convert. {limit.stop.advice}") from None
    write_whole({target: text})
    _wrote(target, options)
    tell_reading(game)


def _timely(nodes: Iterator[Any], limits: Limits) -> Iterator[Any]:
    for count, node in enumerate(nodes):
        limits.check(f"writing the tree: {count:,} nodes", count)
        yield node


def _converted(game: Any, suffix: str, title: str, limits: Limits) -> str:
    from zermelo.formats.gambit.efg import efg_text
    from zermelo.formats.gambit.nfg import nfg_text
    from zermelo.hidden.information_sets import Observer, unfold
    from zermelo.hidden.phrasing import Phrasing
    from zermelo.hidden.reduced_table import table_of
    from zermelo.hidden.unfolding import interpreted_tree
    from zermelo.model.oneshot import as_rules
    from zermelo.model.table import Table

    if suffix == ".efg":
        with Walk(Rules(as_rules(game))) as walk:
            nodes = _timely(unfold(Observer(walk), []), limits)
        return efg_text(nodes, walk.rules.player_names, title, words_of(game), Phrasing(walk.rules).in_a_file)
    table = game if isinstance(game, Table) else table_of(interpreted_tree(Walk(Rules(game)), limits), words_of(game))
    return nfg_text(table, title) if suffix == ".nfg" else _sheet_text(table, suffix)


def _sheet_text(table: Any, suffix: str) -> str:
    if len(table.shape) != 2:
        raise InputError(f"A sheet holds two players, but this game has {len(table.shape)}. Convert it to .nfg.")
    mine, theirs = table.payoffs
    zero_sum = not (table.numerators[0] + table.numerators[1]).any()
    if suffix == ".json":
        return json_text({"actions": table.actions, "row": mine} | ({} if zero_sum else {"column": theirs})) + "\n"
    cells = mine if zero_sum else [[f"({one}, {other})" for one, other in zip(*rows)] for rows in zip(mine, theirs)]
    return csv_text([["", *table.actions[1]], *([name, *row] for name, row in zip(table.actions[0], cells))])
