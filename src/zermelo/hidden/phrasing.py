"""What a player sees, in words."""

import dataclasses
import enum
import random
import re
from collections.abc import Callable, Mapping, Sequence, Set, ValuesView
from functools import cached_property
from typing import Any

from zermelo.hidden.atlas import Key
from zermelo.model.contents import bare, hashes
from zermelo.model.game import words_of
from zermelo.model.game_tree import Node
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk

NOTHING = "none"
_GAMES, _PLIES = 20, 50


class Phrasing:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def sight(self, sight: Any) -> str:
        """Empty where nothing is seen."""
        sight = bare(sight)
        parts = self._parts(sight)
        if parts is None:
            return "" if sight is None else _word(sight)
        return "; ".join(parts) if any(part != NOTHING for part in parts) else ""

    def _parts(self, thing: Any) -> list[str] | None:
        """None for a thing that is one word, or that has its own way to be written."""
        if isinstance(thing, str | enum.Enum) or _defines(thing, "__str__"):
            return None
        if named := _fields(thing):
            return [f"{name}: {self._inner(value)}" for name, value in named]
        if isinstance(thing, ValuesView):
            return self._parts(list(thing))
        if isinstance(thing, Set):
            return [", ".join(sorted(map(self._inner, thing))) or NOTHING]
        if isinstance(thing, Sequence):
            is_flat = all(self._parts(part) is None for part in thing)
            words = [self._inner(part) for part in thing]
            return [", ".join(words)] if is_flat and set(words) - {NOTHING} else words
        return [] if isinstance(thing, Mapping) else None

    def _inner(self, thing: Any) -> str:
        parts = self._parts(thing)
        if parts is None:
            return _word(thing)
        if _fields(thing):
            return f"({', '.join(parts)})"
        if isinstance(thing, Sequence) and thing and hashes(tuple(thing)) and all(map(self._labels.get, thing)):
            return ", ".join(map(self._labels.__getitem__, thing))
        return " / ".join(parts) or NOTHING

    @cached_property
    def _labels(self) -> dict[Any, str]:
        """Of moves that are tuples. They come from other games than the one in play, so they give nothing away."""
        rules, chooser, found = self._rules, random.Random(0), dict[Any, str]()
        if not rules.has("label"):
            return found
        for _ in range(_GAMES):
            with Walk(rules) as walk:
                for moves in walk.wander(chooser, _PLIES):
                    for _, menu in rules.deciders(walk.state, moves):
                        found |= {move: rules.label(move) for move in menu if isinstance(move, tuple) and hashes(move)}
        return found

    def history(self, seen: Sequence[Any]) -> str:
        """Without what a later sight says again."""
        kept: list[str] = []
        for words in filter(None, map(self.sight, reversed(seen))):
            if not kept or not _is_within(words, kept[-1]):
                kept.append(words)
        return " | ".join(reversed(kept))

    def in_a_file(self, decision: Node) -> str:
        """A name for a tree that is written out, or none."""
        seen: Any = decision.seen
        if self._rules.from_data:
            return words_of(self._rules.game).decisions.get((decision.turn, seen[-1]), "") if seen else ""
        return self.history(seen) if self._rules.hidden else ""

    def names(self, keys: list[Key]) -> list[str]:
        """For each player, the shortest kind of name that tells their decisions apart."""
        if self._rules.from_data:
            return [words_of(self._rules.game).decision(player, seen[-1]) for player, seen in keys]
        kinds: tuple[Callable[[Any], str], ...] = (
            lambda seen: self.history(seen[-1:]),
            self.history,
            lambda seen: " | ".join(self.sight(sight) or "-" for sight in seen),
        )
        found: dict[Key, str] = {}
        for player in {player for player, _ in keys}:
            own = [key for key in keys if key[0] == player]
            for kind in kinds:
                names = [kind(seen) for _, seen in own]
                if len(set(names)) == len(own):
                    break
            found.update(zip(own, names))
        return [found[key] or "nothing" for key in keys]


def _fields(thing: Any) -> list[tuple[str, Any]]:
    if isinstance(thing, Mapping):
        return [(_word(name), value) for name, value in thing.items()]
    if dataclasses.is_dataclass(thing):
        names = [one.name for one in dataclasses.fields(thing)]
    else:
        names = getattr(thing, "_fields", None) or (vars(thing) if _is_plain_object(thing) else [])
    return [(name.replace("_", " ").strip(), getattr(thing, name)) for name in names]


def _is_plain_object(thing: Any) -> bool:
    return not _defines(thing, "__repr__") and hasattr(thing, "__dict__")


def _defines(thing: Any, method: str) -> bool:
    return getattr(type(thing), method) is not getattr(object, method)


def _word(thing: Any) -> str:
    if thing is None:
        return NOTHING
    if isinstance(thing, bool):
        return "yes" if thing else "no"
    return thing.name if isinstance(thing, enum.Enum) else str(thing) or NOTHING


def _is_within(earlier: str, later: str) -> bool:
    words = iter(re.findall(r"\w+", later))
    return all(word in words for word in re.findall(r"\w+", earlier) if word != NOTHING)
