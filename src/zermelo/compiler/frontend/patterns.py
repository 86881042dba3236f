"""The patterns of `match`."""

import ast
from collections.abc import Callable, Sequence

from zermelo.compiler.builtins.comparisons import each_case, equal, ordered, truth
from zermelo.compiler.builtins.indexing import subscript, unpacked
from zermelo.compiler.builtins.ownership import identical
from zermelo.compiler.builtins.searching import contains
from zermelo.compiler.builtins.sequences import length
from zermelo.compiler.classes import is_collection
from zermelo.compiler.frontend.attributes import attribute
from zermelo.compiler.frontend.flow import Merge
from zermelo.compiler.frontend.protocols import invoke
from zermelo.compiler.frontend.source import assigned, unsupported
from zermelo.compiler.frontend.values import NONE, Const, Rec, Value, class_of, described, fields_of, integer
from zermelo.compiler.ir.operands import Label, Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.shapes import Unsupported

_MATCH_THEMSELVES = (bool, int, float, str, tuple, list, dict, set, frozenset)


class Matcher:
    """Control goes on if the pattern matches, and to `miss` if not. What it captures is for the caller to bind."""

    def __init__(self, code: Code, value_of: Callable[[ast.expr], Value], miss: Label) -> None:
        self._code, self._value_of, self._miss = code, value_of, miss
        self.captures: list[tuple[str, Value]] = []

    def _only_if(self, condition: Operand) -> None:
        self._code.exit_if(self._code.negate(condition), self._miss)

    def _capture(self, name: str | None, subject: Value) -> None:
        if name:
            self.captures.append((name, subject))

    def match(self, pattern: ast.pattern, subject: Value) -> None:
        code = self._code
        match pattern:
            case ast.MatchValue(value):
                self._only_if(equal(code, subject, self._value_of(value)))
            case ast.MatchSingleton(thing):
                self._only_if(identical(code, subject, Const(thing)))
            case ast.MatchAs(inner, name):
                if inner:
                    self.match(inner, subject)
                self._capture(name, subject)
            case ast.MatchStar(name):
                self._capture(name, subject)
            case ast.MatchOr(options):
                self._any_of(options, subject, assigned(pattern))
            case ast.MatchSequence(parts):
                self._sequence(parts, subject)
            case ast.MatchClass():
                self._instance(pattern, subject)
            case ast.MatchMapping(keys, parts, None):
                self._only_if(truth(code, invoke(code, isinstance, subject, Const(dict))))
                for key, part in zip(map(self._value_of, keys), parts):
                    self._only_if(contains(code, subject, key))
                    self.match(part, subscript(code, subject, key))
            case _:
                raise unsupported(pattern)

    def _any_of(self, options: list[ast.pattern], subject: Value, names: tuple[str, ...]) -> None:
        """Each option captures the same names."""
        code, merge = self._code, Merge(self._code)

        def attempt(option: ast.pattern, miss: Label) -> None:
            matcher = Matcher(code, self._value_of, miss)
            matcher.match(option, subject)
            captured = dict(matcher.captures)
            merge.add(Rec(tuple, tuple(captured[name] for name in names)) if names else NONE)

        for option in options:
            other = Label()
            code.run(attempt, option, other)
            code.start(other)
        code.jump(self._miss)
        self.captures += zip(names, fields_of(merge.finish()) or ())

    def _sequence(self, parts: list[ast.pattern], subject: Value) -> None:
        code = self._code
        star = next((at for at, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)

        def fits(one: Value) -> Operand:
            if isinstance(one, Const) and isinstance(one.thing, Sequence) and not is_collection(one.thing):
                raise Unsupported(f"matching {described(one)}")
            if not issubclass(class_of(one), Sequence) or issubclass(class_of(one), str):
                return False
            size = integer(length(code, one))
            if star is None:
                return equal(code, size, Const(len(parts)))
            return ordered(code, "GtE", size, Const(len(parts) - 1))

        self._only_if(each_case(code, subject, fits, 0))
        for part, item in zip(parts, unpacked(code, subject, len(parts), star)):
            self.match(part, item)

    def _instance(self, pattern: ast.MatchClass, subject: Value) -> None:
        code, cls = self._code, self._value_of(pattern.cls)
        if not isinstance(cls, Const):
            raise unsupported(pattern)
        self._only_if(truth(code, invoke(code, isinstance, subject, cls)))
        if cls.thing in _MATCH_THEMSELVES and len(pattern.patterns) == 1 and not pattern.kwd_attrs:
            self.match(pattern.patterns[0], subject)
            return
        names = getattr(cls.thing, "__match_args__", ())
        if len(pattern.patterns) > len(names):
            code.fail("TypeError")
        for name, part in [*zip(names, pattern.patterns), *zip(pattern.kwd_attrs, pattern.kwd_patterns)]:
            self.match(part, attribute(code, subject, name))
