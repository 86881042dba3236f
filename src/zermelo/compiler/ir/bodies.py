"""Instructions, and the functions that hold them. An instruction stands for its own result."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from zermelo.compiler.ir.operands import PTR, Label, Operand, Parameter, Slot, Type, Typed
from zermelo.compiler.ir.operations import OFFSET, STORE, Operation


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


def needed(function: Function) -> list[Instruction | Label]:
    """The body, less results that nothing reads and stores to slots that nothing reads."""
    stores: dict[Slot, list[Instruction]] = defaultdict(list)
    waiting: list[Instruction] = []
    for step in function.body:
        if isinstance(step, Label) or step.operation.pure:
            continue
        slot = _slot_under(step.operands[0]) if step.operation is STORE else None
        (waiting if slot is None else stores[slot]).append(step)

    kept = set(waiting)
    while waiting:
        for operand in waiting.pop().operands:
            if isinstance(operand, Instruction) and operand not in kept:
                kept.add(operand)
                waiting.append(operand)
            elif isinstance(operand, Slot) and operand in stores:
                kept.update(stores[operand])
                waiting += stores.pop(operand)
    return [step for step in function.body if step in kept or isinstance(step, Label)]


def _slot_under(pointer: Operand) -> Slot | None:
    while isinstance(pointer, Instruction) and pointer.operation is OFFSET:
        pointer = pointer.operands[0]
    return pointer if isinstance(pointer, Slot) else None
