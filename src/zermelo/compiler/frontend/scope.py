"""The names of one inlined call."""

import ast
import builtins
import os
from collections.abc import Callable, Hashable, Iterable
from types import FunctionType

from zermelo.compiler.builtins import lists
from zermelo.compiler.frontend.flow import Variable
from zermelo.compiler.frontend.source import (
    Definition,
    is_rebound,
    local_names,
    nested,
    set_by_comprehensions,
    set_from_within,
)
from zermelo.compiler.frontend.values import Lst, Value, lift
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import item_at, new_list, view
from zermelo.compiler.marks import is_kernel
from zermelo.compiler.shapes import Unsupported
from zermelo.model.libraries import is_users_file


class Scope:
    """A name's value is `known` directly until control flow blurs it; from then on it is read from its variable.

    A name that an inner function assigns, or that changes under a coroutine, is `shared`: it lives in a list of one
    item, which can be passed along.
    """

    def __init__(
        self,
        code: Code,
        function: FunctionType,
        node: Definition | None,
        parent: "Scope | None",
        loop: ast.AST | None = None,
    ) -> None:
        """A comprehension's scope has no `node`, and has the comprehension as its `loop`."""
        self.code, self.function, self.node, self.parent = code, function, node, parent
        self._loop = loop
        self.path: Hashable = code.site
        self.kernel = is_kernel(function)
        self.users = is_users_file(function.__code__.co_filename) and not self.kernel
        self._file = os.path.basename(function.__code__.co_filename)
        self.known: dict[str, Value] = {}
        self.names = local_names(node) if node else ()
        shared = (*set_from_within(node), *code.inference.listed(("lasting", node or loop)))
        self.shared = {name: new_list(code, code.cell((self.path, name, "shared"))) for name in shared}
        self.variables = {name: Variable(code, (self.path, name), stored=False) for name in self.names}
        self._never_known = set_by_comprehensions(node)

    def here(self, node: ast.AST) -> Hashable:
        self.code.site = (self.path, id(node))
        if self.users or not self.code.place:
            self.code.place = f"{self._file}, line {getattr(node, 'lineno', '?')}"
        return self.code.site

    def mangled(self, name: str) -> str:
        """A private attribute's name, as Python writes it inside a class."""
        if not name.startswith("__") or name.endswith("__"):
            return name
        names = (known for code in nested(self.function.__code__) for known in code.co_names)
        return next((known for known in names if known.endswith(name)), name)

    def guarded(self, emit: Callable[[], object]) -> bool:
        """Emit an expression or a statement. At an obstacle, record it and carry on, so that one run finds them all.

        Whatever goes wrong with a value that an obstacle has left unknown is no obstacle of its own.
        """
        code = self.code
        unknowns, loops, copies = code.unknowns, code.loops, code.copies
        try:
            emit()
            return True
        except Exception as error:
            if code.attempting:
                raise
            if code.unknowns == unknowns:
                if not isinstance(error, Unsupported):
                    raise
                code.obstacles[error.what, error.place or code.place] = None
                code.inference.number("obstructed", True)  # all is inlined from now on, where each obstacle shows
        code.live, code.loops, code.copies = True, loops, copies
        code.unknowns += 1
        return False

    def bind(self, name: str, value: Value) -> None:
        if name in self.shared:
            lists.truncate(self.code, self.shared[name], 0)
            lists.append(self.code, self.shared[name], value)
            return
        if name in self.variables:
            self.variables[name].set(value)
        if name not in self._never_known:
            self.known[name] = value

    def owner_of(self, name: str) -> "Scope":
        """The scope that a `nonlocal` name, or one that `:=` sets from a comprehension, belongs to."""
        if name in self.names or name in self.shared:
            return self
        if self.parent is None:
            raise Unsupported(f"assigning to `{name}`, which lasts from one call to the next")
        return self.parent.owner_of(name)

    def blur(self, names: Iterable[str]) -> None:
        for name in names:
            self.known.pop(name, None)

    def capture(self, name: str, lasting: bool) -> tuple[Value, bool] | None:
        """A name of this scope or of one around it, and whether it is shared. None for any other name."""
        if name in self.shared:
            return self.shared[name], True
        if name in self.known or name in self.variables:
            may_change = self._loop or (self.node and (name not in self.known or is_rebound(self.node, name)))
            if lasting and may_change:
                self.code.inference.number(("lasting", self.node or self._loop), name)  # the next pass shares it
            return self.read(name), False
        return self.parent.capture(name, lasting) if self.parent else None

    def adopt(self, name: str, value: Value, shared: bool) -> None:
        if shared and isinstance(value, Lst):
            self.shared[name] = value
        else:
            self.known[name] = value

    def read(self, name: str) -> Value:
        code = self.code
        if name in self.known:
            return self.known[name]
        if name in self.shared:
            held = view(code, self.shared[name])
            code.require(code.test("ne", held.length, 0), "a variable with no value")
            return item_at(code, held, 0)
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
        code.fail("NameError")
