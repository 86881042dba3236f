"""What is done to a finished function before LLVM sees it."""

from collections import defaultdict
from typing import Any

from zermelo.compiler.ir.bodies import Function, Instruction
from zermelo.compiler.ir.operands import PTR, Label, Operand, Slot
from zermelo.compiler.ir.operations import FRESH, LOAD, OFFSET, STORE

Steps = list[Instruction | Label]


def simplified(function: Function) -> Steps:
    steps = _needed(function.body)
    _move_to_slots(steps)
    return steps


def _move_to_slots(steps: Steps) -> None:
    """New memory whose address goes nowhere becomes a slot, which LLVM can keep in registers.

    An instruction stands for its latest result, so one slot serves every turn of a loop.
    """
    instructions = [step for step in steps if isinstance(step, Instruction)]
    private: set[Any] = {step for step in instructions if step.operation is FRESH}
    for step in instructions:
        for operand in step.operands[1:] if step.operation in (LOAD, STORE, OFFSET) else step.operands:
            if isinstance(operand, Instruction) and operand.type is PTR:
                private.discard(_base_of(operand))
    for step in private:
        step.operands = (Slot(step.detail),)


def _needed(steps: Steps) -> Steps:
    """The body, less results that nothing reads and stores to slots that nothing reads."""
    stores: dict[Slot, list[Instruction]] = defaultdict(list)
    waiting: list[Instruction] = []
    for step in steps:
        if isinstance(step, Label) or step.operation.pure:
            continue
        base = _base_of(step.operands[0]) if step.operation is STORE else None
        if isinstance(base, Slot):
            stores[base].append(step)
        else:
            waiting.append(step)

    kept = set(waiting)
    while waiting:
        for operand in waiting.pop().operands:
            if isinstance(operand, Instruction) and operand not in kept:
                kept.add(operand)
                waiting.append(operand)
            elif isinstance(operand, Slot) and operand in stores:
                kept.update(stores[operand])
                waiting += stores.pop(operand)
    return [step for step in steps if step in kept or isinstance(step, Label)]


def _base_of(pointer: Operand) -> Operand:
    while isinstance(pointer, Instruction) and pointer.operation is OFFSET:
        pointer = pointer.operands[0]
    return pointer
