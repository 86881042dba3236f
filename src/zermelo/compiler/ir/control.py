"""Branches and loops. A path that cannot be taken is never written."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.bodies import Function
from zermelo.compiler.ir.builder import Builder, Dead
from zermelo.compiler.ir.operands import I1, VOID, Label, Operand, as_type
from zermelo.compiler.ir.operations import Operation


class Control(Builder):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.loops = 0  # how many are open

    def leave(self, operation: Operation, *operands: Operand, detail: Any = None) -> None:
        """End the block."""
        self.emit(operation, VOID, *operands, detail=detail)
        self.live = False
        for operand in operands:
            if isinstance(operand, Label):
                operand.used = True

    def jump(self, label: Label) -> None:
        if self.live:
            self.leave(ops.JUMP, label)

    def branch(self, condition: Operand, yes: Label, no: Label) -> None:
        if isinstance(condition, bool):
            self.jump(yes if condition else no)
        else:
            self.leave(ops.BRANCH, as_type(condition, I1), yes, no)

    def switch(self, operand: Operand, arms: dict[int, Label], other: Label) -> None:
        self.leave(ops.SWITCH, operand, other, *arms.values(), detail=tuple(arms))

    def finish(self, status: Operand) -> None:
        self.leave(ops.RETURN, status)

    def never(self, label: Label) -> None:
        """A block that no run reaches, such as the default of a switch that has every arm."""
        self.start(label)
        self.leave(ops.UNREACHABLE)

    def start(self, label: Label) -> bool:
        """Fall into a block, and say whether anything reaches it."""
        self.jump(label)
        self.live = label.used
        if label.used:
            self.function.body.append(label)
        return self.live

    def resume(self, label: Label) -> None:
        if not self.start(label):
            raise Dead

    def run(self, emit: Callable[..., object], *arguments: Any) -> None:
        """Emit one path, which may come to a dead end."""
        if not self.live:
            return
        try:  # noqa: SIM105 - `suppress` would be a twentieth of all translation
            emit(*arguments)
        except Dead:
            pass

    def when(self, condition: Operand, emit: Callable[[], object]) -> None:
        if condition is False and self.live:
            return
        yes, after = Label(), Label()
        self.branch(condition, yes, after)
        self.start(yes)
        self.run(emit)
        self.resume(after)

    def fork(self, condition: Operand, yes: Callable[[], object], no: Callable[[], object]) -> None:
        first, second, after = Label(), Label(), Label()
        self.branch(condition, first, second)
        for label, emit in ((first, yes), (second, no)):
            self.start(label)
            self.run(emit)
            self.jump(after)
        self.resume(after)

    def exit_if(self, condition: Operand, target: Label) -> None:
        after = Label()
        self.branch(condition, target, after)
        self.resume(after)

    @contextlib.contextmanager
    def looping(self) -> Iterator[Label]:
        """Repeat the body until it jumps to the label."""
        head, done = Label(), Label()
        self.resume(head)
        self.loops += 1
        with contextlib.suppress(Dead):
            yield done
        self.loops -= 1
        self.jump(head)
        self.resume(done)

    def repeat(self, count: Operand, body: Callable[[Operand], object]) -> None:
        slot = self.counter()
        with self.looping() as done:
            index = self.get(slot)
            self.exit_if(self.test("sge", index, count), done)
            self.put(slot, self.binary(ops.COUNT_ON, index, 1))
            body(index)
