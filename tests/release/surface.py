"""Describes what a program can be written against, so that one release can be held to another.

`python tests/release/surface.py` prints the description. A release's own is kept in `tests/cases/releases`.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import shlex
import shutil
import tempfile
from pathlib import Path

import zermelo
from zermelo.cli.arguments import parser
from zermelo.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMANDS = [
    "solve examples/heroes.csv --steps",
    "solve prisoners-dilemma --all",
    "solve nim",
    "solve tian-ji",
    "solve entry --all",
    "solve kalah --budget 100",
    "solve kuhn-poker --moves 'J Q'",
    "cost nim --matrix examples/duel.csv",
    "balance examples/heroes.csv --slack 0.1 --field examples/field.csv",
    "balance entry",
    "sweep entry --vary monopoly=3..4 --threads 1",
    "stones examples/stones.txt --steps",
    "pirates 5 100",
    "bargain --discount 0.9 --units 10",
    "check entry",
    "games",
    "new race",
    "convert entry entry.efg",
]
POLICIES = {
    "searched": ("nim", {"heaps": (1, 2)}),
    "listed": ("entry", {}),
    "simultaneous": ("tian-ji", {}),
    "looping": ("pursuit", {"width": 2, "height": 2}),
    "hidden": ("kuhn-poker", {}),
    "hidden, not zero-sum": ("auction", {"top": 2}),
}
_MAPS_OF_NAMES = {"strategy", "by", "dominated_by", "parameters", "payoffs"}


def exported():
    functions = {f"classics.{name}": getattr(zermelo.classics, name) for name in zermelo.classics.__all__}
    return {name: getattr(zermelo, name) for name in zermelo.__all__} | functions


def names():
    """Each exported name, with its public attributes and the exported classes that it is a kind of."""
    found = {}
    for name, thing in exported().items():
        found[name] = []
        if isinstance(thing, type):
            fields = [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
            found[name] += sorted(one for one in {*dir(thing), *fields} - set(dir(Exception)) if one[0] != "_")
            bases = (base for base in thing.__mro__ if base.__module__ == "builtins" or base in exported().values())
            found[name] += [f"is a {base.__name__}" for base in bases]
    return found


def arguments():
    found = {}
    for name, thing in exported().items():
        if inspect.isfunction(thing) or thing in (zermelo.Table, zermelo.Equilibrium):
            found[name] = []
            for place, one in enumerate(inspect.signature(thing).parameters.values()):
                where = "keyword" if one.kind is one.KEYWORD_ONLY else f"place {place}"
                default = "no default" if one.default is one.empty else f"default {one.default!r}"
                found[name].append(f"{one.name}, {where}, {default}")
    return found


def flags():
    commands = next(action for action in parser()._actions if action.dest == "command").choices
    return {
        name: [
            f"{flag}, {'a switch' if action.nargs == 0 else 'a value'}, default {action.default!r}"
            for action in command._actions
            for flag in action.option_strings or [action.metavar]
        ]
        for name, command in commands.items()
    }


def _paths(data, path):
    """Each key by its path, and again with its type where it is not null."""
    yield path
    if data is not None:
        yield f"{path}: {type(data).__name__}"
    if isinstance(data, list) and not path.endswith(".notes"):
        for item in data:
            yield from _paths(item, f"{path}[]")
    elif isinstance(data, dict) and path.rpartition(".")[2].rstrip("[]") not in _MAPS_OF_NAMES:
        for key, item in data.items():
            yield from _paths(item, f"{path}.{key}")


def json_keys():
    found = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(EXAMPLES, "examples")
        for command in COMMANDS:
            with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as printed:
                assert main([*shlex.split(command), "--json"]) == 0, command
            found[command] = sorted(set(_paths(json.loads(printed.buffer.getvalue()), "")))
    return found


def policy_keys():
    return {
        kind: sorted(map(repr, zermelo.solve(zermelo.load(name, set=values)).policy))
        for kind, (name, values) in POLICIES.items()
    }


PARTS = {part.__name__: part for part in (names, arguments, flags, json_keys, policy_keys)}

if __name__ == "__main__":
    print(json.dumps({name: part() for name, part in PARTS.items()}, indent=1))
