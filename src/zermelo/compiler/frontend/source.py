"""Finds the syntax tree of a live function, and makes sure that it is the code that the interpreter runs."""

import ast
import functools
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from zermelo.compiler.shapes import Unsupported

Definition = ast.FunctionDef | ast.Lambda
_NAMES = {"With": "`with`", "Global": "`global`", "ClassDef": "a class inside a function"}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def unsupported(node: ast.AST) -> Unsupported:
    return Unsupported(_NAMES.get(type(node).__name__) or f"`{ast.unparse(node).splitlines()[0][:40]}`")


def definition(function: FunctionType) -> Definition:
    return _definition(function, function.__code__)


@functools.lru_cache(maxsize=1024)
def _definition(function: FunctionType, code: CodeType) -> Definition:
    for _ in range(2):
        source = "".join(linecache.getlines(code.co_filename, function.__globals__))
        if found := _find(source, code):
            return found
        linecache.checkcache(code.co_filename)
    raise Unsupported(f"the source of {function.__qualname__}, which is missing or has changed since it was imported")


@functools.lru_cache(maxsize=1024)
def _find(source: str, code: CodeType) -> Definition | None:
    try:
        tree, definitions, codes = _parsed(source)
    except (SyntaxError, ValueError):
        return None
    # A notebook compiles a cell one statement at a time, which can give other bytecode than the whole would.
    if code not in codes and not any(code in _compiled(ast.Module([part], [])) for part in tree.body):
        return None
    found = [node for node in definitions if _heading(node) == (code.co_name, code.co_firstlineno)]
    return found[0] if len(found) == 1 else _lambda_at(code, found)


def _lambda_at(code: CodeType, candidates: list[Definition]) -> Definition | None:
    """Of several lambdas on one line, the outermost whose whole body is one of the code's expressions."""
    spans = [((line, start), (last, end)) for line, last, start, end in code.co_positions() if start != end]

    def covers(node: Definition) -> bool:
        if not isinstance(node, ast.Lambda):
            return False
        body = node.body
        return ((body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)) in spans

    return min(filter(covers, candidates), key=lambda node: node.col_offset, default=None)


@functools.lru_cache(maxsize=64)
def _parsed(source: str) -> tuple[ast.Module, list[Definition], list[CodeType]]:
    tree = ast.parse(source)
    return tree, [node for node in ast.walk(tree) if isinstance(node, Definition)], _compiled(tree)


def _compiled(tree: ast.Module) -> list[CodeType]:
    with warnings.catch_warnings(action="ignore"):
        return list(nested(compile(tree, "<rules>", "exec", dont_inherit=True)))


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _heading(node: Definition) -> tuple[str, int]:
    """The name and the first line that its code has."""
    return getattr(node, "name", "<lambda>"), min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


@functools.lru_cache(maxsize=8192)
def own_nodes(node: ast.AST) -> list[ast.AST]:
    """The nodes below this one that belong to the same function."""
    found, waiting = [], list(ast.iter_child_nodes(node))[::-1]
    while waiting:
        found.append(child := waiting.pop())
        if isinstance(child, ast.comprehension):
            waiting += reversed((child.iter, *child.ifs))
        elif not isinstance(child, Definition | ast.Name | ast.Constant):
            waiting += list(ast.iter_child_nodes(child))[::-1]
    return found


@functools.lru_cache(maxsize=8192)
def assigned(node: ast.AST) -> tuple[str, ...]:
    """The local names that are bound somewhere inside a node."""
    names = []
    for child in own_nodes(node):
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            names.append(child.id)
        elif isinstance(child, ast.FunctionDef | ast.MatchAs | ast.MatchStar) and child.name:
            names.append(child.name)
        elif isinstance(child, ast.alias):
            names.append(child.asname or child.name.partition(".")[0])
    return tuple(dict.fromkeys(names))


@functools.lru_cache(maxsize=1024)
def is_generator(node: Definition) -> bool:
    return any(isinstance(child, ast.Yield | ast.YieldFrom) for child in own_nodes(node))


@functools.lru_cache(maxsize=1024)
def outer_names(node: Definition) -> frozenset[str]:
    """The names that a function declares `nonlocal`."""
    return frozenset(name for child in own_nodes(node) if isinstance(child, ast.Nonlocal) for name in child.names)


@functools.lru_cache(maxsize=1024)
def local_names(node: Definition) -> tuple[str, ...]:
    return tuple(name for name in assigned(node) if name not in outer_names(node))


@functools.lru_cache(maxsize=1024)
def set_from_within(node: Definition | None) -> tuple[str, ...]:
    """A function's own names that an inner function may assign."""
    if node is None or not any(isinstance(child, ast.FunctionDef) for child in own_nodes(node)):
        return ()
    declared = {name for child in ast.walk(node) if isinstance(child, ast.Nonlocal) for name in child.names}
    own = [*local_names(node), *(child.arg for child in ast.walk(node.args) if isinstance(child, ast.arg))]
    return tuple(name for name in dict.fromkeys(own) if name in declared)


@functools.lru_cache(maxsize=1024)
def set_by_comprehensions(node: Definition | None) -> frozenset[str]:
    loops = [child for child in (own_nodes(node) if node else ()) if isinstance(child, _COMPREHENSIONS)]
    return frozenset(child.target.id for loop in loops for child in own_nodes(loop) if isinstance(child, ast.NamedExpr))


@functools.lru_cache(maxsize=1024)
def captured(outermost: FunctionType, node: Definition) -> tuple[str, ...]:
    """The names that a nested function takes from the functions around it."""
    heading = _heading(node)
    codes = (code for code in nested(outermost.__code__) if (code.co_name, code.co_firstlineno) == heading)
    mentioned = {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}
    return tuple(sorted({free for code in codes for free in code.co_freevars} & mentioned))


@functools.lru_cache(maxsize=1024)
def only_passes_on(node: Definition, name: str) -> bool:
    """Whether a function does nothing with its `**name` but write it after another `**`."""
    uses = sum(isinstance(child, ast.Name) and child.id == name for child in ast.walk(node))
    keywords = [child.value for child in ast.walk(node) if isinstance(child, ast.keyword) and child.arg is None]
    tables = [child for child in ast.walk(node) if isinstance(child, ast.Dict)]
    keywords += [value for table in tables for key, value in zip(table.keys, table.values) if key is None]
    return uses == sum(isinstance(value, ast.Name) and value.id == name for value in keywords)


def literal_set(function: FunctionType, node: ast.Set) -> frozenset[Any] | None:
    """The frozenset that Python made in advance for a display of literals, whose order that display starts from."""
    if any(isinstance(child, ast.Name | ast.Starred) for child in ast.walk(node)):
        return None
    try:
        members = frozenset(eval(compile(ast.Expression(node), "<set>", "eval"), {"__builtins__": {}}))
    except Exception:
        return None
    constants = (constant for code in nested(function.__code__) for constant in code.co_consts)
    spelling = sorted(map(repr, members))
    return next((one for one in constants if type(one) is frozenset and sorted(map(repr, one)) == spelling), None)


@functools.lru_cache(maxsize=1024)
def is_rebound(node: Definition, name: str) -> bool:
    """Whether one of a function's names may be given a value more than once in a call."""
    parameters = [child.arg for child in ast.walk(node.args) if isinstance(child, ast.arg)]
    statements = node.body if isinstance(node, ast.FunctionDef) else [node.body]
    binders = [one for one in statements if name in assigned(one) or getattr(one, "name", None) == name]
    once = all(isinstance(one, ast.Assign | ast.AnnAssign | ast.FunctionDef) for one in binders)
    return len(binders) + (name in parameters) > 1 or not once


@functools.lru_cache(maxsize=1024)
def read_before_its_loop(node: Any) -> str | None:
    """Such a name is the comprehension's own, and not the one outside it."""
    clauses: list[ast.comprehension] = node.generators
    unbound = {name for clause in clauses for name in _names(clause.target)}
    for depth, clause in enumerate(clauses):
        early = _names(clause.iter) & unbound if depth else set()
        unbound -= _names(clause.target)
        if early := early.union(*(_names(test) & unbound for test in clause.ifs)):
            return min(early)
    return None


def _names(node: ast.AST) -> set[str]:
    """Less those that a comprehension or function inside it binds for itself."""
    if isinstance(node, ast.Name):
        return {node.id}
    found = set[str]().union(*map(_names, ast.iter_child_nodes(node)))
    if isinstance(node, _COMPREHENSIONS):
        own = (name for clause in node.generators for name in _names(clause.target))
        return found.difference(own) | _names(node.generators[0].iter)
    return found - {one.arg for one in node.args.args} if isinstance(node, ast.Lambda) else found


@functools.lru_cache(maxsize=1024)
def as_function(node: ast.GeneratorExp) -> ast.FunctionDef:
    """A generator expression as Python runs it: a generator that is given the outermost iterable."""
    body: ast.stmt = ast.Expr(ast.Yield(node.elt))
    for depth, clause in reversed(list(enumerate(node.generators))):
        for test in reversed(clause.ifs):
            body = ast.If(test, [body], [])
        body = ast.For(clause.target, clause.iter if depth else ast.Name(".0", ast.Load()), [body], [])
    function: Any = ast.parse("def generator(items): pass").body[0]
    function.name = "<genexpr>"
    function.args.args[0].arg = ".0"
    function.body = [body]
    return ast.fix_missing_locations(ast.copy_location(function, node))  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=256)
def as_try(node: ast.With) -> ast.Try:
    """`with suppress(...)`, written out."""
    call: Any = node.items[0].context_expr
    handler = ast.ExceptHandler(ast.Tuple(call.args, ast.Load()), None, [ast.Pass()])
    return ast.fix_missing_locations(ast.copy_location(ast.Try(node.body, [handler], [], []), node))
