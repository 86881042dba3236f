"""Finds the syntax tree of a live function, and makes sure that it is the code that the interpreter runs."""

import ast
import functools
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType

from zermelo.compiler.shapes import Unsupported

Definition = ast.FunctionDef | ast.Lambda


def definition(function: FunctionType) -> Definition:
    code = function.__code__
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
    found = [
        node
        for node in definitions
        if (getattr(node, "name", "<lambda>"), _first_line(node)) == (code.co_name, code.co_firstlineno)
    ]
    return found[0] if len(found) == 1 else None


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


def _first_line(node: Definition) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _own(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes below this one that belong to the same function."""
    for child in ast.iter_child_nodes(node):
        yield child
        if isinstance(child, ast.comprehension):
            yield from (inner for part in (child.iter, *child.ifs) for inner in (part, *_own(part)))
        elif not isinstance(child, Definition):
            yield from _own(child)


@functools.lru_cache(maxsize=8192)
def assigned(node: ast.AST) -> tuple[str, ...]:
    """The local names that are bound somewhere inside a node."""
    names = []
    for child in _own(node):
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            names.append(child.id)
        elif isinstance(child, ast.FunctionDef | ast.MatchAs) and child.name:
            names.append(child.name)
    return tuple(dict.fromkeys(names))


@functools.lru_cache(maxsize=1024)
def is_generator(node: Definition) -> bool:
    return any(isinstance(child, ast.Yield | ast.YieldFrom) for child in _own(node))
