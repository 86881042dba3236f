"""Exceptions and faults. A handler in the same function is a jump; anything else returns a status below zero."""

import contextlib
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn, cast

from zermelo.compiler.inference import Inference
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.bodies import Function
from zermelo.compiler.ir.builder import Dead
from zermelo.compiler.ir.control import Control
from zermelo.compiler.ir.operands import Label, Operand

CLASSES = 256  # a failure's status is minus this times the fault's number, less its exception class's number if any
OVERFLOW = "an integer past 64 bits"

Failure = str | type[Exception]  # the rules can catch a class; any other fault is for the interpreter to look into


class Cause(NamedTuple):
    what: str
    place: str


@dataclass(frozen=True)
class Handler:
    """Where an exception of these classes goes. With no label it becomes a fault, which nothing catches."""

    classes: tuple[type, ...]
    label: Label | None


@dataclass(frozen=True)
class Context:
    """What surrounds the code that is being written. A loop's body has its own again inside an inlined generator."""

    handlers: tuple[Handler, ...] = ()
    inlining: tuple[Any, ...] = ()

    def uncaught(self, cls: type = Exception) -> "Context":
        return Context((*self.handlers, Handler((cls,), None)), self.inlining)


class Fallible(Control):
    def __init__(self, kernel: Function, inference: Inference) -> None:
        super().__init__(kernel)
        self.kernel, self.inference = kernel, inference
        self.faults: dict[Cause, int] = {}
        self.place = ""  # the source line being translated, for messages
        self.context = Context()
        self._exits: dict[Function, dict[int, Label]] = {}

    @property
    def is_called(self) -> bool:
        """Whether this is a function that others call, and so may catch what it raises."""
        return self.function is not self.kernel

    @contextlib.contextmanager
    def inside(self, context: Context) -> Iterator[None]:
        outer, self.context = self.context, context
        try:
            yield
        finally:
            self.context = outer

    def require(self, condition: Operand, failure: Failure) -> None:
        """Fail unless the condition holds. If nothing catches that, the caller asks the interpreter what happened."""
        if condition is True:
            return
        if condition is False:
            self.fail(failure)
        fine = Label()
        self.leave(ops.GUARD, condition, fine, self._way_out(failure))
        self.start(fine)

    def fail(self, failure: Failure) -> NoReturn:
        self.leave(ops.JUMP, self._way_out(failure))
        raise Dead

    def pass_on(self, status: Operand) -> None:
        """Go on if a function returned 0. Otherwise its failure happens here."""
        fine, failed = Label(), Label()
        self.leave(ops.GUARD, self.test("eq", status, 0), fine, failed)
        self.start(failed)
        raised = self.masked(self.sub(0, status), CLASSES - 1)
        for number, cls in enumerate(self.inference.listed("exceptions") if self.context.handlers else (), 1):
            if self._handler(cls):
                self.require(self.test("ne", raised, number), cls)
        self.finish(status)
        self.start(fine)

    def write_exits(self) -> None:
        """End the function with a block for each of its failures."""
        for status, label in self._exits.pop(self.function, {}).items():
            self.start(label)
            self.finish(-status)

    def _handler(self, cls: type) -> Handler | None:
        return next((one for one in reversed(self.context.handlers) if issubclass(cls, one.classes)), None)

    def _way_out(self, failure: Failure) -> Label:
        if not self.live:
            raise Dead
        if isinstance(failure, str):
            return self._exit(self._status_of(failure))
        handler = self._handler(failure)
        if handler and handler.label:
            return handler.label
        status = self._status_of(failure.__name__)
        if not handler and self.is_called:  # a caller may catch it
            status += 1 + self.inference.number("exceptions", cast(Hashable, failure))
        return self._exit(status)

    def _status_of(self, what: str) -> int:
        return CLASSES * self.faults.setdefault(Cause(what, self.place), len(self.faults) + 1)

    def _exit(self, status: int) -> Label:
        return self._exits.setdefault(self.function, {}).setdefault(status, Label())
