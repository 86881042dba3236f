"""Writes a kernel, and the functions and data that it reaches, as LLVM text. Equal IR gives equal text."""

import struct
from collections.abc import Callable
from typing import NamedTuple

from zermelo.compiler.backend import coroutines
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.bodies import Function, Instruction
from zermelo.compiler.ir.operands import (
    F32,
    F64,
    I128,
    LANES,
    PTR,
    VOID,
    Data,
    Label,
    Literal,
    Operand,
    Parameter,
    Slot,
    type_of,
)
from zermelo.compiler.ir.passes import simplified

MAX_INLINE = 4096  # bytes; the optimiser can look into a smaller constant, and a larger one never passes through LLVM
_FOOTER = ['attributes #0 = { nounwind "no-builtins" }', '!0 = !{!"branch_weights", i32 1000000, i32 1}']

# `{0}` is an operand with its type, and `{v[0]}` the same without. `{r}` is the result, `{t}` its type, `{b}` its bits.
_INFIX = {
    ops.ADD: "add",
    ops.SUB: "sub",
    ops.MUL: "mul",
    ops.AND: "and",
    ops.OR: "or",
    ops.XOR: "xor",
    ops.COUNT_ON: "add nsw nuw",
    ops.DIV: "sdiv",
    ops.REM: "srem",
    ops.UREM: "urem",
    ops.SHL: "shl",
    ops.LSHR: "lshr",
    ops.ASHR: "ashr",
}
_FORMS = {operation: f"{{r}} = {name} {{0}}, {{v[1]}}" for operation, name in _INFIX.items()} | {
    ops.ROTATE: "{r} = call {t} @llvm.fshl.{t}({0}, {0}, {1})",
    ops.MIN: "{r} = call {t} @llvm.smin.{t}({0}, {1})",
    ops.MAX: "{r} = call {t} @llvm.smax.{t}({0}, {1})",
    ops.ABS: "{r} = call {t} @llvm.abs.{t}({0}, i1 false)",
    ops.ONES: "{r} = call {t} @llvm.ctpop.{t}({0})",
    ops.LEADING_ZEROS: "{r} = call {t} @llvm.ctlz.{t}({0}, i1 false)",
    ops.USUALLY: "{r} = call i1 @llvm.expect.i1({0}, i1 true)",
    ops.EXTEND: "{r} = sext {0} to {t}",
    ops.PAD: "{r} = zext {0} to {t}",
    ops.TRUNCATE: "{r} = trunc {0} to {t}",
    ops.TO_INTEGER: "{r} = fptosi {0} to {t}",
    ops.TO_SINGLE: "{r} = fptrunc {0} to float",
    ops.TO_DOUBLE: "{r} = fpext {0} to double",
    ops.SPREAD: "{r}.1 = insertelement {t} poison, {0}, i32 0\n"
    "{r} = shufflevector {t} {r}.1, {t} poison, <16 x i32> zeroinitializer",
    ops.TOTAL: "{r} = call reassoc float @llvm.vector.reduce.fadd.v16f32(float -0.0, {0})",
    ops.GATE: "{r}.1 = fcmp ogt {1}, zeroinitializer\n{r} = select <16 x i1> {r}.1, {0}, {t} zeroinitializer",
    ops.SELECT: "{r} = select {0}, {1}, {2}",
    ops.OFFSET: "{r} = getelementptr [{d} x i8], {0}, {1}",
    ops.FRESH: "{r} = getelementptr i8, {0}, i64 0",
    ops.LOAD: "{r} = load {t}, {0}, align 1",
    ops.STORE: "store {1}, {0}, align 1",
    ops.MOVE: "call void @llvm.memmove.p0.p0.i64({0}, {1}, {2}, i1 false)",
    ops.FILL: "call void @llvm.memset.p0.i64({0}, {1}, {2}, i1 false)",
    ops.PREFETCH: "call void @llvm.prefetch.p0({0}, i32 0, i32 3, i32 1)",
    ops.POLL: "{r} = load volatile i64, {0}, align 8",
    ops.ACQUIRE: "fence acquire\n{r} = load atomic i64, {0} acquire, align 8",
    ops.RELEASE: "store atomic {1}, {0} release, align 8",
    ops.SWAP_IF: "{r}.1 = cmpxchg {0}, {1}, {2} acq_rel monotonic, align 8\nfence release\n"
    "{r} = extractvalue {{i64, i1}} {r}.1, 1",
    ops.ACQUIRE_HALF: "{r} = load atomic i32, {0} acquire, align 4",
    ops.RELEASE_HALF: "store atomic {1}, {0} release, align 4",
    ops.CLAIM_HALF: "{r}.1 = cmpxchg {0}, i32 0, {1} acq_rel monotonic, align 4\n"
    "{r} = extractvalue {{i32, i1}} {r}.1, 1",
    ops.RESUME: "call void @llvm.coro.resume({0})",
    ops.FRAME_SIZE: "{r} = call i64 @llvm.coro.size.i64()",
    ops.JUMP: "br {0}",
    ops.BRANCH: "br {0}, {1}, {2}",
    ops.GUARD: "br {0}, {1}, {2}, !prof !0",
    ops.RETURN: "ret {0}",
    ops.SUSPEND: coroutines.SUSPEND,
    ops.UNREACHABLE: "unreachable",
}
_OF_FLOATS = {
    ops.ADD: "{r} = fadd {0}, {v[1]}",
    ops.SUB: "{r} = fsub {0}, {v[1]}",
    ops.MUL: "{r} = fmul {0}, {v[1]}",
    ops.DIV: "{r} = fdiv {0}, {v[1]}",
    ops.ABS: "{r} = call double @llvm.fabs.f64({0})",
    ops.SQRT: "{r} = call {t} @llvm.sqrt.f{b}({0})",
    ops.TO_FLOAT: "{r} = sitofp {0} to double",
}

# LLVM leaves a 128-bit division to a library that may not be loaded, but writes a wider one out itself. The operands
# pass through volatile memory, or the optimiser would narrow them again.
_WIDE_SLOT = "%wide = alloca i192, align 8"
_LONG_DIVISION = """{r}.1 = sext {0} to i192
store volatile i192 {r}.1, ptr %wide
{r}.2 = load volatile i192, ptr %wide
{r}.3 = sext {1} to i192
store volatile i192 {r}.3, ptr %wide
{r}.4 = load volatile i192, ptr %wide
{r}.5 = sdiv i192 {r}.2, {r}.4
{r} = trunc i192 {r}.5 to i128"""


def _comparison(step: Instruction) -> str:
    test = f"fcmp o{step.detail[-2:]}" if type_of(step.operands[0]) is F64 else f"icmp {step.detail}"
    return f"{{r}} = {test} {{0}}, {{v[1]}}"


def _overflow(step: Instruction) -> str:
    kind = type_of(step.operands[0]).name
    pair, name = "{{" + kind + ", i1}}", f"llvm.s{_INFIX[step.detail]}.with.overflow.{kind}"
    return f"{{r}}.1 = call {pair} @{name}({{0}}, {{1}})\n{{r}} = extractvalue {pair} {{r}}.1, 1"


def _reinterpretation(step: Instruction) -> str:
    if step.type is PTR:
        cast = "inttoptr"
    elif type_of(step.operands[0]) is PTR:
        cast = "ptrtoint"
    else:
        cast = "bitcast"
    return f"{{r}} = {cast} {{0}} to {{t}}"


def _count_below(step: Instruction) -> str:
    lane = type_of(step.operands[1])
    lanes = 8 * ops.BLOCK // lane.bits
    vector = f"<{lanes} x {lane.name}>"
    return f"""{{r}}.1 = insertelement {vector} poison, {{1}}, i32 0
{{r}}.2 = shufflevector {vector} {{r}}.1, {vector} poison, <{lanes} x i32> zeroinitializer
{{r}}.3 = load {vector}, {{0}}, align 1
{{r}}.4 = icmp ult {vector} {{r}}.3, {{r}}.2
{{r}}.5 = bitcast <{lanes} x i1> {{r}}.4 to i{lanes}
{{r}}.6 = zext i{lanes} {{r}}.5 to i64
{{r}} = call i64 @llvm.ctpop.i64(i64 {{r}}.6)"""


def _call(step: Instruction) -> str:
    arguments = ", ".join(f"{{{place}}}" for place in range(1, len(step.operands)))
    return f"{{r}} = call {{t}} {{v[0]}}({arguments})"


def _switch(step: Instruction) -> str:
    kind = type_of(step.operands[0]).name
    arms = " ".join(f"{kind} {number}, {{{place}}}" for place, number in enumerate(step.detail, 2))
    return f"switch {{0}}, {{1}} [{arms}]"


_WORKED_OUT: dict[ops.Operation, Callable[[Instruction], str]] = {
    ops.COMPARE: _comparison,
    ops.OVERFLOWS: _overflow,
    ops.REINTERPRET: _reinterpretation,
    ops.COUNT_BELOW: _count_below,
    ops.CALL: _call,
    ops.SWITCH: _switch,
}


def _form(step: Instruction, in_coroutine: bool) -> str:
    operation = step.operation
    if operation in _WORKED_OUT:
        return _WORKED_OUT[operation](step)
    if step.type in (F64, F32, LANES) and operation in _OF_FLOATS:
        return _OF_FLOATS[operation]
    if step.type is I128 and operation is ops.DIV:
        return _LONG_DIVISION
    return coroutines.RETURN if in_coroutine and operation is ops.RETURN else _FORMS[operation]


class Written(NamedTuple):
    text: str
    linked: tuple[tuple[bytes, str], ...]  # the constants that LLVM never sees, each with its name


def as_llvm(kernel: Function) -> Written:
    return _Writer(kernel).written()


class _Writer:
    """Names are given in the order that things are met."""

    def __init__(self, kernel: Function) -> None:
        self._kernel = kernel
        self._functions = [kernel]
        self._names: dict[object, str] = {kernel: "@kernel"}
        self._data: dict[tuple[bytes, bool], str] = {}
        self._slots: list[Slot] = []

    def written(self) -> Written:
        lines = []
        for function in self._functions:  # grows as it is read
            lines += self._defined(function)
        for (content, linked), name in self._data.items():
            lines.append(f"@{name} = {'external constant i8' if linked else _inline(content)}, align 8")
        linked_data = tuple((content, name) for (content, linked), name in self._data.items() if linked)
        return Written("\n".join(lines + _FOOTER), linked_data)

    def _defined(self, function: Function) -> list[str]:
        self._slots, body = [], []
        for step in simplified(function):
            body.append(f"{self._name(step)[1:]}:" if isinstance(step, Label) else self._line(step, function))
        entry = [f"{self._name(slot)} = alloca [{slot.size} x i8], align 8" for slot in self._slots]
        if function.coroutine:
            body = [coroutines.BEGIN, *body, coroutines.END]
        return [self._header(function), _WIDE_SLOT, *entry, *body, "}"]

    def _header(self, function: Function) -> str:
        parameters = (f"{one.type.name}{' noalias' if one.alone else ''} %{one.name}" for one in function.parameters)
        signature = f"{self._name(function)}({', '.join(parameters)})"
        if function.coroutine:
            return f"define internal ptr {signature} presplitcoroutine #0 {{"
        return f"define {'' if function is self._kernel else 'internal '}i64 {signature} #0 {{"

    def _line(self, step: Instruction, function: Function) -> str:
        bare = [self._name(operand) for operand in step.operands]
        typed = [f"{type_of(operand).name} {name}" for operand, name in zip(step.operands, bare)]
        result = self._name(step) if step.type is not VOID or step.operation is ops.SUSPEND else ""
        form = _form(step, function.coroutine)
        return form.format(*typed, v=bare, r=result, t=step.type.name, b=step.type.bits, d=step.detail)

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, int | float):
            return _number(operand)
        if operand not in self._names:
            self._names[operand] = self._new_name(operand)
        return self._names[operand]

    def _new_name(self, operand: Operand) -> str:
        match operand:
            case Parameter(name=name):
                return f"%{name}"
            case Literal(value=value):
                return "null" if operand.type is PTR else str(value)
            case Data(content, linked):
                key = content, linked or len(content) > MAX_INLINE
                return "@" + self._data.setdefault(key, f"table{len(self._data)}")
            case Function():
                self._functions.append(operand)
                return f"@f{len(self._functions)}"
            case Slot():
                self._slots.append(operand)
        return f"%r{len(self._names)}"


def _number(literal: float) -> str:
    if isinstance(literal, bool):
        return "true" if literal else "false"
    return f"0x{struct.pack('>d', literal).hex()}" if isinstance(literal, float) else str(int(literal))


def _inline(content: bytes) -> str:
    escaped = "".join(f"\\{byte:02x}" for byte in content)
    return f'private constant [{len(content)} x i8] c"{escaped}"'
