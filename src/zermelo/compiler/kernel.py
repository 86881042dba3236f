"""Calls a Python function as machine code, compiling it for each new kind of arguments."""

import ctypes
import functools
import sys
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.backend.llvm_text import as_llvm
from zermelo.compiler.backend.machine import Effort, is_built, loaded
from zermelo.compiler.constant_tables import Tables
from zermelo.compiler.frontend.calls import call
from zermelo.compiler.frontend.values import NONE, Array, Const, Num, Rec, Seq, Value, exact
from zermelo.compiler.inference import Inference
from zermelo.compiler.ir.operands import F64, I64, PTR, Parameter, Type
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import Code, Lengthened, Target
from zermelo.compiler.lowering.failures import CLASSES, OVERFLOW, Cause
from zermelo.compiler.memory import Buffer
from zermelo.compiler.shapes import INT, WORD, Scalar, Unsupported
from zermelo.model import watchdog
from zermelo.model.collector import collector_paused
from zermelo.model.errors import ZermeloError

MAX_PASSES = 40
_C_TYPES = {PTR: ctypes.c_void_p, I64: ctypes.c_int64, F64: ctypes.c_double}
_local = threading.local()
Vet = Callable[[], None]


class Built(NamedTuple):
    function: Any
    faults: list[Cause]  # by number
    arena_size: int
    keeper: Any  # keeps the code in memory


class _Arena(Buffer):
    """One thread's."""

    def __init__(self) -> None:
        super().__init__(Scalar("int", 1), 0)
        self.is_for_rules = False
        watchdog.alarms[threading.get_ident()] = self

    def ring(self) -> None:
        """A loop that never ends is the first to go, so a call that is only long may still finish."""
        if self.is_for_rules:
            allowed = int.from_bytes(self.data[arena.SPINS_ALLOWED : arena.SPINS_ALLOWED + WORD], sys.byteorder)
            self.write(arena.SPINS_ALLOWED, INT, allowed // 16)


def _own_arena(size: int) -> _Arena:
    """This thread's, with at least so many bytes."""
    if not hasattr(_local, "arena"):
        _local.arena = _Arena()
    own: _Arena = _local.arena
    if own.length < size:
        own.grow(size, arena.ANSWERS + arena.ANSWER_BYTES)
    return own


class Fault(Exception):
    """Compiled code met something that it cannot do exactly, or that raises an exception in Python."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(f"{cause.what} ({cause.place})")
        self.overflowed = cause.what == OVERFLOW


class Ready:
    """An argument that is flattened once for many calls. It keeps its arrays alive."""

    def __init__(self, argument: Any) -> None:
        self.argument = argument
        self.flat: list[Any] = []
        self.kind = _flatten(argument, self.flat)


class Compiler:
    """Compiles kernels that share one alphabet.

    Buffers, NumPy arrays, integers and floats are passed at run time, alone or in named tuples. Any other argument
    is a constant that the code is specialised to. A kernel returns a natural number or None.
    """

    def __init__(self, owner: Any = None, varying: tuple[str, ...] = ()) -> None:
        self.alphabet = Alphabet()
        self._target = Target(self.alphabet, Tables(self.alphabet), owner, varying)
        self.owner, self.varying = owner, varying
        self._effort = Effort.NUMERIC if owner is None else Effort.RULES
        self._built: dict[Hashable, Built] = {}
        self._refused: dict[Hashable, tuple[str, str]] = {}
        self._lock = threading.RLock()
        self.seconds = 0.0  # spent running machine code

    def run(
        self, kernel: Callable[..., Any], *arguments: Any, varying: int = 0, vet: Vet | None = None, quick: bool = False
    ) -> int:
        """`varying` is the address of the owner's varying attributes, a word each.

        `vet` is called before any code that is not in the cache is built, so what it refuses never gets there.
        """
        flat: list[Any] = []
        kinds = tuple(_flatten(argument, flat) for argument in arguments)
        built = self._built.get((kernel, kinds)) or self._build_once(kernel, kinds, vet, quick)
        own = _own_arena(built.arena_size)
        own.is_for_rules = self.owner is not None

        began = time.perf_counter()
        status: int = built.function(own.address, varying, *flat)
        self.seconds += time.perf_counter() - began
        if status < 0:
            raise Fault(built.faults[-status // CLASSES - 1])
        return status

    def lengthen(self, to: Lengthened = Lengthened.PRODUCTS) -> bool:
        """Work in 128 bits from now on, which is slower. False if that is so already."""
        with self._lock:
            if self._target.long >= to:
                return False
            self._target.long = to
            self._built, self._refused = {}, {}
            return True

    def _build_once(self, kernel: Callable[..., Any], kinds: tuple[Any, ...], vet: Vet | None, quick: bool) -> Built:
        """A refusal is remembered too, or rules that do not compile would be translated again at every solve."""
        key = kernel, kinds
        with self._lock:
            if key in self._refused:
                raise Unsupported(*self._refused[key])
            try:
                with watchdog.gauge().compiling():
                    self._built[key] = self._built.get(key) or self._attempt(kernel, kinds, vet, quick)
            except Unsupported as refusal:
                self._refused[key] = refusal.what, refusal.place
                raise
            return self._built[key]

    def _attempt(self, kernel: Callable[..., Any], kinds: tuple[Any, ...], vet: Vet | None, quick: bool) -> Built:
        """Whatever stops the compiler, even a fault of its own, a game's rules can still be interpreted."""
        try:
            with collector_paused():
                code = self._translated(kernel, kinds)
                text, linked = as_llvm(code.kernel)
            effort = Effort.QUICK if quick else self._effort
            if vet and not is_built(text, effort):
                vet()
            engine, address = loaded(text, effort, linked)
        except Exception as error:
            if isinstance(error, Unsupported | ZermeloError) or self.owner is None:
                raise
            raise Unsupported(f"code that the compiler could not handle: {type(error).__name__}") from error

        types = [_C_TYPES[parameter.type] for parameter in code.kernel.parameters]
        function = ctypes.CFUNCTYPE(ctypes.c_int64, *types)(address)
        return Built(function, list(code.faults), arena.size_for(code), engine)

    def _translated(self, kernel: Callable[..., Any], kinds: tuple[Any, ...]) -> Code:
        """Translate until no variable's shape grows any more."""
        inference = Inference()
        for _ in range(MAX_PASSES):
            watchdog.heed_ctrl_c()
            parameters: list[Parameter] = []
            arguments = [_parameter(kind, parameters) for kind in kinds]
            code = Code(self._target, inference, parameters)
            try:
                code.run(_translate, code, kernel, arguments)
            except Unsupported as refusal:
                code.obstacles[refusal.what, refusal.place or code.place] = None
            except RecursionError:
                raise Unsupported("very deep nesting", code.place) from None
            if inference.end_pass() or code.is_hopeless:
                break
        else:
            code.obstacles["a value whose type does not settle", code.place] = None
        if code.obstacles:
            raise _all_of(list(code.obstacles))
        code.write_exits()
        return code


def _all_of(obstacles: list[tuple[str, str]]) -> Unsupported:
    """One refusal that names each obstacle with its line."""
    # A shorter place comes first, so that line 9 is before line 10.
    *earlier, (what, place) = sorted(obstacles, key=lambda one: (len(one[1]), one[1]))
    placed = [str(Unsupported(*one)) for one in earlier]
    return Unsupported("; ".join([*placed, what]), place)


def _translate(code: Code, kernel: Callable[..., Any], arguments: list[Value]) -> None:
    arena.begin(code)
    result = call(code, Const(kernel), arguments, {})
    code.finish(0 if result == NONE else exact(code, result))


def _flatten(argument: Any, flat: list[Any]) -> Hashable:
    """Append what is passed at run time, and return what the code is specialised to."""
    if type(argument) is int or isinstance(argument, float):
        flat.append(argument)
        return I64 if type(argument) is int else F64
    if type(argument) is Ready:
        flat += argument.flat
        return argument.kind
    if isinstance(argument, Buffer):
        flat += argument.address, argument.length
        return "array", argument.shape, argument.shared
    if isinstance(argument, tuple):
        return "record", type(argument), tuple(_flatten(part, flat) for part in argument)
    if hasattr(argument, "__array_interface__"):
        if not argument.flags.c_contiguous or argument.dtype.char not in "fd?bhilq":
            raise TypeError("kernels take contiguous arrays of floats or signed integers")
        flat += argument.__array_interface__["data"][0], argument.size
        return "array", Scalar("float" if argument.dtype.kind == "f" else "int", argument.itemsize), False
    return "constant", argument


def _parameter(kind: Any, parameters: list[Parameter]) -> Value:
    def declare(of: Type, alone: bool = False) -> Parameter:
        parameters.append(Parameter(of, f"p{len(parameters)}", alone))
        return parameters[-1]

    match kind:
        case "array", shape, shared:
            return Seq(Array, shape, declare(PTR, alone=not shared), declare(I64))
        case "record", cls, parts:
            return Rec(cls, tuple(_parameter(part, parameters) for part in parts))
        case "constant", thing:
            return Const(thing)
    return Num("int" if kind is I64 else "float", declare(kind))


_numeric = Compiler()


def native(kernel: Callable[..., Any]) -> Callable[..., int]:
    """Run a numeric kernel as machine code. Arrays are seen flat, and no two may overlap."""
    return functools.partial(_numeric.run, kernel)
