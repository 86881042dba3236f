"""The names of one inlined call."""

import ast
import builtins
from collections.abc import Hashable, Iterable
from pathlib import PurePath
from types import FunctionType

from zermelo.compiler.backend.code import Code
from zermelo.compiler.frontend.flow import Variable
from zermelo.compiler.frontend.values import Value, lift
from zermelo.compiler.marks import is_kernel
from zermelo.model.libraries import is_users_file


class Scope:
    """A name's value is `known` directly until control flow blurs it; from then on it is read from its variable."""

    def __init__(self, code: Code, function: FunctionType, names: Iterable[str], parent: "Scope | None") -> None:
        self.code, self.function, self.parent = code, function, parent
        self.path: Hashable = code.site
        self.kernel = is_kernel(function)
        self.users = is_users_file(function.__code__.co_filename) and not self.kernel
        self.file = PurePath(function.__code__.co_filename).name
        self.variables = {name: Variable(code, (self.path, name), stored=False) for name in names}
        self.known: dict[str, Value] = {}

    def here(self, node: ast.AST) -> Hashable:
        self.code.site = (self.path, id(node))
        if self.users or not self.code.place:
            self.code.place = f"{self.file}, line {getattr(node, 'lineno', '?')}"
        return self.code.site

    def bind(self, name: str, value: Value) -> None:
        if name in self.variables:
            self.variables[name].set(value)
        self.known[name] = value

    def blur(self, names: Iterable[str]) -> None:
        for name in names:
            self.known.pop(name, None)

    def read(self, name: str) -> Value:
        if name in self.known:
            return self.known[name]
        if name in self.variables:
            return self.variables[name].get()
        if self.parent:
            return self.parent.read(name)
        function = self.function
        if name in function.__code__.co_freevars and function.__closure__:
            return lift(function.__closure__[function.__code__.co_freevars.index(name)].cell_contents, self.kernel)
        for names in (function.__globals__, vars(builtins)):
            if name in names:
                return lift(names[name], self.kernel)
        self.code.fail("NameError")
