"""How a saved solution turns a state into its key, as plain data and back.

Compiled rules keep their packed keys, with the shape that those were made from. Interpreted ones get a digest of the
state's contents.
"""

import dataclasses
import enum
import functools
import hashlib
import math
import numbers
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

from zermelo.compiler import shapes
from zermelo.compiler.alphabet import Alphabet, Word
from zermelo.compiler.marks import MODELS
from zermelo.engine.signature import Signature
from zermelo.engine.totals import Totals
from zermelo.graph.spelling import Spelling
from zermelo.model.contents import Contents
from zermelo.model.game import Turn
from zermelo.model.rules import Rules
from zermelo.model.steps import Scored

DIGEST_BYTES = 16
_RECORDS = {kind.__name__: kind for kind in (*shapes.Shape.__args__, Totals)}
_OURS: tuple[Any, ...] = (*MODELS, tuple, list, str, range, int, bool, SimpleNamespace, Scored, Turn, min, max, sum)


class Unnamed(Exception):
    """A state holds something that another process could not tell."""


class Names:
    """Writes shapes, classes and constants as JSON's values. Reading makes nothing but shapes, and calls no class."""

    def __init__(self, signature: Signature) -> None:
        self._things = signature.things
        self._numbers = {id(thing): number for number, thing in enumerate(self._things)}
        self._known = {thing.__name__: thing for thing in _OURS}

    def written(self, thing: Any) -> Any:
        if isinstance(thing, Word):
            return {"word": thing.text, "number": int(thing)}
        if thing is None or type(thing) in (int, bool, str):
            return thing
        if type(thing) in (tuple, frozenset):
            parts = list(map(self.written, sorted(thing) if type(thing) is frozenset else thing))
            return parts if type(thing) is tuple else {"set": parts}
        if type(thing) in _RECORDS.values():
            fields = {field.name: self.written(getattr(thing, field.name)) for field in dataclasses.fields(thing)}
            return {"record": type(thing).__name__, "fields": fields}
        if isinstance(thing, enum.Enum):
            return {"enum": self.written(type(thing)), "value": _place_in_enum(thing)}
        if id(thing) in self._numbers:
            return {"thing": self._numbers[id(thing)]}
        name = getattr(thing, "__name__", type(thing).__name__)
        if self._known.get(name) is not thing:
            raise Unnamed(name)
        return {"known": name}

    def read(self, data: Any) -> Any:
        match data:
            case list():
                return tuple(map(self.read, data))
            case {"word": text, "number": number}:
                word = Word(number)
                word.text = text
                return word
            case {"set": parts}:
                return frozenset(map(self.read, parts))
            case {"record": kind, "fields": fields}:
                return _RECORDS[kind](**{name: self.read(field) for name, field in fields.items()})
            case {"enum": cls, "value": place}:
                members = self.read(cls)
                return members(place) if issubclass(members, enum.Flag) else members[place]
            case {"thing": number}:
                return self._things[number]
            case {"known": name}:
                return self._known[name]
        return data


def _place_in_enum(member: enum.Enum) -> Any:
    return member.value if isinstance(member, enum.Flag) else member.name


def spelling_as_data(spelling: "Spelling | Digests", names: Names) -> dict[str, Any] | None:
    if isinstance(spelling, Digests):
        return None
    used = {atom for part in shapes.within(spelling.shape) if isinstance(part, shapes.Scalar) for atom in part.atoms}
    return {
        "shape": names.written(spelling.shape),
        "atoms": [[int(atom), names.written(spelling.alphabet.things[atom])] for atom in sorted(used)],
        "bytes": [[[value, hex(number)] for value, number in own.items()] for own in spelling.numbers],
    }


def spelling_from(data: dict[str, Any] | None, rules: Rules, signature: Signature) -> "Spelling | Digests":
    if data is None:
        return Digests(rules, signature)
    names = Names(signature)
    atoms = {number: names.read(thing) for number, thing in data["atoms"]}
    alphabet = Alphabet(atoms.get(number, object()) for number in range(max(atoms, default=-1) + 1))
    codes = [{value: int(number, 16) for value, number in own} for own in data["bytes"]]
    return Spelling(names.read(data["shape"]), alphabet, codes)


class Digests:
    def __init__(self, rules: Rules, signature: Signature) -> None:
        self._rules, self._signature = rules, signature

    @functools.cached_property
    def _contents(self) -> Contents:
        return Contents(self._signature)  # type: ignore[arg-type]  # it reads only `things`

    def __getstate__(self) -> dict[str, Any]:
        return {"_rules": self._rules, "_signature": self._signature}

    def key(self, state: Any) -> int:
        text = self._text(self._contents.snapshot(self._rules.written(state)))
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=DIGEST_BYTES).digest(), "big")

    def _text(self, part: Any) -> str:
        """Equal parts of a snapshot have equal texts."""
        if isinstance(part, tuple):
            return f"({','.join(map(self._text, part))})"
        if isinstance(part, frozenset):
            return f"{{{','.join(sorted(map(self._text, part)))}}}"
        if isinstance(part, enum.Enum):
            return f"{type(part).__qualname__}.{_place_in_enum(part)}"
        if isinstance(part, numbers.Rational) or (isinstance(part, numbers.Real) and math.isfinite(part)):
            number = Fraction(part if isinstance(part, numbers.Rational) else float(part))
            return f"{int(number.numerator):x}/{int(number.denominator):x}"
        if id(part) in self._contents.numbers:
            return f"#{self._contents.numbers[id(part)]}"
        if isinstance(part, type) or callable(part):
            return f"<{part.__name__}>"
        if " at 0x" in (text := ascii(part)):
            raise Unnamed(type(part).__name__)
        return text
