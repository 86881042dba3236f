"""Instructions, and the functions that hold them. An instruction stands for its own result."""

from dataclasses import dataclass, field
from typing import Any

from zermelo.compiler.ir.operands import PTR, Label, Operand, Parameter, Type, Typed
from zermelo.compiler.ir.operations import Operation


@dataclass(eq=False, slots=True)
class Instruction(Typed):
    operation: Operation
    type: Type
    operands: tuple[Operand, ...]
    detail: Any = None


@dataclass(eq=False)
class Function(Typed):
    """It returns a status, which is a word.

    A coroutine takes its frame from `arena`, at the offset that `top` points to. It leaves its status where `result`
    points, and its handle in the word after that.
    """

    parameters: tuple[Parameter, ...]
    coroutine: bool = False
    body: list[Instruction | Label] = field(default_factory=list)
    type: Type = PTR
