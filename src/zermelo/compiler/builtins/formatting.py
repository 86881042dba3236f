"""Values as text: `str`, `repr`, `format`, f-strings and `%`."""

import operator
import re
import string
from typing import Any

from zermelo.compiler.builtins.indexing import unpacked
from zermelo.compiler.builtins.operators import joined
from zermelo.compiler.builtins.ownership import require_no_boolean
from zermelo.compiler.builtins.registry import method, rewrites
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import cases, choose
from zermelo.compiler.frontend.protocols import ask, invoke, special
from zermelo.compiler.frontend.routines import specialised
from zermelo.compiler.frontend.values import Box, Const, Num, Value, class_of, described, is_open
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.runtime import strings
from zermelo.compiler.shapes import Unsupported

_SPEC = re.compile(r"(?:(?P<fill>.)?(?P<align>[<>]))?(?P<sign>[+])?(?P<zero>0)?(?P<width>\d*)(?P<kind>[sdbx]?)")
_PERCENT = re.compile(r"%([+]?0?\d*[dx]|-?\d*s)")
_BASES = {"": 10, "d": 10, "b": 2, "x": 16}
_NOTHING = Const("")


def concatenated(code: Code, pieces: list[Value]) -> Value:
    if all(isinstance(piece, Const) for piece in pieces):
        return Const("".join(piece.thing for piece in pieces))  # type: ignore[union-attr]
    return joined(code, str, pieces)


def _shown(code: Code, value: Value, how: Any) -> Value:
    def show(one: Value) -> Value:
        cls = class_of(one)
        if isinstance(one, Const):
            return fold(code, how, one.thing)
        if own := (how is str and special(one, "__str__")) or special(one, "__repr__"):
            return invoke(code, own, one)
        if cls is str:
            return one if how is str else invoke(code, strings.quoted, one)
        if isinstance(one, Num) and cls is bool:
            return choose(code, one.operand, lambda: Const("True"), lambda: Const("False"))
        if cls is int:
            require_no_boolean(code, one)
            return invoke(code, strings.digits, one, Const(10))
        if cls in (tuple, list):
            return invoke(code, strings.listing, one)
        raise Unsupported(f"writing {described(one)} as text")

    if isinstance(value, Box):
        return specialised(code, how, [value], lambda box: cases(code, box, show, many=0))
    return cases(code, value, show, many=0)


@rewrites(str)
def as_string(code: Code, value: Value) -> Value:
    return _shown(code, value, str)


@rewrites(repr)
def as_source(code: Code, value: Value) -> Value:
    return _shown(code, value, repr)


@rewrites(format)
def formatted(code: Code, value: Value, spec: Value = _NOTHING) -> Value:
    if is_open(value):
        return cases(code, value, lambda one: formatted(code, one, spec), many=0)
    if not isinstance(spec, Const) or special(value, "__format__"):
        raise Unsupported("a format that varies")
    if isinstance(value, Const):
        return fold(code, format, value.thing, spec.thing)
    if not spec.thing:
        return as_string(code, value)
    return _laid_out(code, value, spec.thing)


def _laid_out(code: Code, value: Value, spec: str) -> Value:
    """An integer or a string, with the base, sign and width that a format asks for."""
    parts = _SPEC.fullmatch(spec)
    number = class_of(value) in (int, bool)
    if not parts or parts["kind"] not in (_BASES if number else ("", "s")) or not (number or class_of(value) is str):
        raise Unsupported(f"the format {spec!r}")

    text = invoke(code, strings.digits, value, Const(_BASES[parts["kind"]])) if number else value
    if parts["sign"]:
        code.require(number, ValueError)
        text = invoke(code, strings.signed, text)

    width = Const(int(parts["width"] or 0))
    if parts["zero"] and number and not parts["align"]:
        return ask(code, text, "zfill", width)
    align = parts["align"] or (">" if number else "<")
    return ask(code, text, "ljust" if align == "<" else "rjust", width, Const(parts["fill"] or parts["zero"] or " "))


@method("format", str)
def _filled(code: Code, template: Value, *arguments: Value, **named: Value) -> Value:
    if not isinstance(template, Const):
        raise Unsupported("a format that varies")
    fields = list(string.Formatter().parse(template.thing))
    names = [name for _, name, _, _ in fields if name is not None]
    if "" in names and any(name.isdigit() for name in names):  # Python refuses `{}` beside `{0}`
        raise Unsupported(f"the format {template.thing!r}")

    pieces: list[Value] = []
    following = iter(range(len(arguments)))
    given = {str(place): argument for place, argument in enumerate(arguments)} | named
    for text, name, spec, conversion in fields:
        pieces.append(Const(text))
        if name is not None:
            value = given.get(name or str(next(following, -1)))
            if value is None or conversion or "{" in (spec or ""):
                raise Unsupported(f"the format {template.thing!r}")
            pieces.append(formatted(code, value, Const(spec)))
    return concatenated(code, pieces)


def interpolated(code: Code, template: str, given: Value) -> Value:
    if is_open(given):
        return cases(code, given, lambda one: interpolated(code, template, one), many=0)
    parts = _PERCENT.split(template)
    texts, specs = parts[::2], parts[1::2]
    if any("%" in text for text in texts) or not specs:
        raise Unsupported(f"the format {template!r}")
    values = unpacked(code, given, len(specs)) if issubclass(class_of(given), tuple) else [given]
    if len(values) != len(specs):
        code.fail("TypeError")
    pieces: list[Value] = [Const(texts[0])]
    for value, spec, text in zip(values, specs, texts[1:]):
        pieces += _by_percent(code, spec, value), Const(text)
    return concatenated(code, pieces)


def _by_percent(code: Code, spec: str, value: Value) -> Value:
    def as_number(one: Value) -> Value:
        if isinstance(one, Const):  # `%d` takes a float and `format` does not, and their exceptions differ
            return fold(code, operator.mod, f"%{spec}", (one.thing,))
        return formatted(code, one, Const(spec))

    if spec.endswith("s"):
        return formatted(code, as_string(code, value), Const(_as_format(spec)))
    return cases(code, value, as_number, many=0)


def _as_format(spec: str) -> str:
    """The format that pads as a `%s` does."""
    width = spec.strip("-s").lstrip("0")
    if not width:
        return ""
    return f"<{width}" if spec.startswith("-") else f">{width}"
