"""Turns constant strings, which are atoms, into runs of code points and back."""

import itertools
import struct
from collections.abc import Callable
from dataclasses import replace

from zermelo.compiler.alphabet import Word, words_in
from zermelo.compiler.frontend.values import Const, Num, Seq, Value
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import I64, Data, Label, Operand, Slot, integer_of
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.shapes import WORD, letter_of, size_of

_CODECS = {1: "ascii", 2: "utf-16-le", 4: "utf-32-le"}


def as_text(code: Code, value: Const | Num) -> Seq:
    """A string that is a constant, or one of several."""
    if isinstance(value, Const):
        return _constant(str.__str__(value.thing))
    words = words_in(value.atoms)
    joined = _constant("".join(word.text for word in words))
    row = code.at(_spans(words), code.add(value.operand, -words[0]), 2 * WORD)
    lengths = {len(word.text) for word in words}
    length = lengths.pop() if len(lengths) == 1 else code.get(code.at(row, WORD))
    return replace(joined, pointer=code.at(joined.pointer, code.get(row), size_of(joined.item)), length=length)


def _spans(words: list[Word]) -> Data:
    """For each number from the first word's to the last's: where it starts in the joined text, and its length."""
    lengths = [len(word.text) for word in words]
    spans: dict[int, tuple[int, int]] = dict(zip(words, zip(itertools.accumulate(lengths, initial=0), lengths)))
    rows = (spans.get(number, (0, 0)) for number in range(words[0], words[-1] + 1))
    return Data(b"".join(struct.pack("qq", *row) for row in rows))


def _constant(text: str) -> Seq:
    letter = letter_of(text)
    return Seq(str, letter, Data(text.encode(_CODECS[letter.size], "surrogatepass")), len(text))


def _letter(code: Code, text: Seq, index: Operand) -> Operand:
    size = size_of(text.item)
    return code.resized(code.get(code.at(text.pointer, index, size), integer_of(size)), I64, signed=False)


def as_word(code: Code, text: Seq, atoms: frozenset[int], fault: str) -> Num:
    """The one of these atoms that is equal to the text. It is a fault if none is."""
    found, done = Slot(WORD), Label()
    words = words_in(atoms)
    single = {ord(word.text): word for word in words if len(word.text) == 1}
    longer = [word for word in words if len(word.text) != 1]

    def by_letter() -> None:
        arms = {point: Label() for point in single}
        other = Label()
        code.switch(_letter(code, text, 0), arms, other)
        for point, label in arms.items():
            code.start(label)
            code.put(found, single[point])
            code.jump(done)
        code.start(other)

    def attempt(index: Operand) -> None:
        number = code.get(code.at(Data(struct.pack(f"{len(longer)}q", *longer)), index, WORD))
        word, differs = as_text(code, Num("atom", number, frozenset(longer))), Label()
        code.exit_if(code.test("ne", word.length, text.length), differs)
        code.repeat(
            text.length,
            lambda at: code.exit_if(code.test("ne", _letter(code, word, at), _letter(code, text, at)), differs),
        )
        code.put(found, number)
        code.jump(done)
        code.start(differs)

    if single:
        code.when(code.test("eq", text.length, 1), by_letter)
    if longer:
        code.repeat(len(longer), attempt)
    code.run(code.fail, fault)
    code.resume(done)
    return Num("atom", code.get(found), frozenset(words))


def switch_atoms(
    code: Code, value: Num, groups: list[list[int]], visit: Callable[[Num], object], rest: Callable[[Num], object]
) -> None:
    """Emit `visit` once for each group of atoms, and `rest` once for all else that the value may be."""
    mixed = value.kind == "mixed"
    other, done = Label(), Label()
    labels = [Label() for _ in groups]
    number = code.binary(ops.ASHR, value.operand, 1) if mixed else value.operand
    arms = {2 * atom + 1 if mixed else atom: label for group, label in zip(groups, labels) for atom in group}
    code.switch(value.operand, arms, other)
    for group, label in zip(groups, labels):
        code.start(label)
        code.run(visit, Num("atom", number, frozenset(group)))
        code.jump(done)

    code.start(other)
    if left := value.atoms.difference(*groups):
        code.run(rest, replace(value, atoms=left))
    elif mixed:
        code.run(rest, Num("int", number, blurred=value.blurred))
    else:
        code.leave(ops.UNREACHABLE)
    code.resume(done)


def each_stray(code: Code, value: Num, kept: frozenset[int], text: bool, visit: Callable[[Value], object]) -> None:
    """Visit each atom that is not `kept` as a constant. Strings stay atoms or, with `text`, go at once as text."""
    strays = sorted(value.atoms - kept)
    words: list[int] = [*words_in(strays)]
    groups = [[atom] for atom in strays if atom not in words]
    if text and words:
        groups.append(words)

    def stray(group: Num) -> None:
        first = min(group.atoms)
        visit(as_text(code, group) if first in words else Const(code.alphabet.things[first]))

    if groups:
        switch_atoms(code, value, groups, stray, visit)
    else:
        visit(value)


def letters(text: Seq) -> Seq:
    """A string's code points."""
    return Seq(tuple, text.item, text.pointer, text.length)
