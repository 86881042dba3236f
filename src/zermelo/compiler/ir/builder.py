"""Appends instructions to a function. It checks their types, and works out at once what is already known."""

import operator
from typing import Any

from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.bodies import Function, Instruction
from zermelo.compiler.ir.operands import I1, I8, I64, PTR, VOID, Operand, Slot, Type, alike, as_type, type_of, wrapped
from zermelo.compiler.ir.operations import Operation


class Dead(Exception):
    """Control never gets past this point, so there is nothing more to translate on this path."""


class Builder:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.live = True

    def emit(self, operation: Operation, result: Type, *operands: Operand, detail: Any = None) -> Instruction:
        if not self.live:
            raise Dead
        instruction = Instruction(operation, result, operands, detail)
        self.function.body.append(instruction)
        return instruction

    def do(self, operation: Operation, *operands: Operand) -> None:
        self.emit(operation, VOID, *operands)

    def unary(self, operation: Operation, operand: Operand) -> Operand:
        return self.emit(operation, type_of(operand), operand)

    def binary(self, operation: Operation, left: Operand, right: Operand) -> Operand:
        left, right = alike(left, right)
        kind = type_of(left)
        if operation.fold and kind is I64 and isinstance(left, int) and isinstance(right, int):
            return wrapped(operation.fold(left, right))
        return self.emit(operation, kind, left, right)

    def add(self, left: Operand, right: Operand) -> Operand:
        return left if right == 0 and type_of(left) is I64 else self.binary(ops.ADD, left, right)

    def sub(self, left: Operand, right: Operand) -> Operand:
        return self.binary(ops.SUB, left, right)

    def mul(self, left: Operand, right: Operand) -> Operand:
        return self.binary(ops.MUL, left, right)

    def masked(self, operand: Operand, mask: Operand) -> Operand:
        return self.binary(ops.AND, operand, mask)

    def overflows(self, operation: Operation, left: Operand, right: Operand) -> Operand:
        return self.emit(ops.OVERFLOWS, I1, *alike(left, right), detail=operation)

    def resized(self, operand: Operand, wanted: Type, signed: bool = True) -> Operand:
        """An integer in another width. One that is narrowed keeps its low bits."""
        found = type_of(operand)
        if found is wanted:
            return operand
        if isinstance(operand, bool) and not signed:
            return as_type(int(operand), wanted)
        widen = ops.EXTEND if signed else ops.PAD
        return self.emit(widen if wanted.bits > found.bits else ops.TRUNCATE, wanted, operand)

    def reinterpreted(self, operand: Operand, wanted: Type) -> Operand:
        return self.emit(ops.REINTERPRET, wanted, operand)

    def test(self, relation: str, left: Operand, right: Operand) -> Operand:
        left, right = alike(left, right)
        if not isinstance(left, int) or not isinstance(right, int):
            return self.emit(ops.COMPARE, I1, left, right, detail=relation)
        first, second = (one % (1 << 64) if relation[0] == "u" else wrapped(one) for one in (left, right))
        return bool(getattr(operator, relation[-2:])(first, second))

    def pick(self, condition: Operand, yes: Operand, no: Operand) -> Operand:
        yes, no = alike(yes, no)
        if isinstance(condition, bool):
            return yes if condition else no
        return self.emit(ops.SELECT, type_of(yes), as_type(condition, I1), yes, no)

    def both(self, left: Operand, right: Operand) -> Operand:
        if left is False or right is True:
            return left
        return right if right is False or left is True else self.binary(ops.AND, left, right)

    def either(self, left: Operand, right: Operand) -> Operand:
        if left is True or right is False:
            return left
        return right if right is True or left is False else self.binary(ops.OR, left, right)

    def negate(self, condition: Operand) -> Operand:
        return not condition if isinstance(condition, bool) else self.binary(ops.XOR, condition, True)

    def counter(self, start: Operand = 0) -> Slot:
        """A slot of the type of its first value."""
        slot = Slot(-(-type_of(start).bits // 8))
        self.put(slot, start)
        return slot

    def get(self, pointer: Operand, kind: Type = I64) -> Operand:
        return self.emit(ops.LOAD, kind, as_type(pointer, PTR))

    def put(self, pointer: Operand, operand: Operand, kind: Type | None = None) -> None:
        self.emit(ops.STORE, VOID, as_type(pointer, PTR), as_type(operand, kind) if kind else operand)

    def at(self, pointer: Operand, index: Operand, step: int = 1) -> Operand:
        if index == 0:
            return pointer
        return self.emit(ops.OFFSET, PTR, as_type(pointer, PTR), as_type(index, I64), detail=step)

    def move(self, to: Operand, source: Operand, size: Operand) -> None:
        self.do(ops.MOVE, to, source, size)

    def fill(self, pointer: Operand, size: Operand, byte: int = 0) -> None:
        self.do(ops.FILL, pointer, as_type(byte, I8), size)
