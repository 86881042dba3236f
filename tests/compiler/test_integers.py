"""Compiled integers never lie: on any expression they give Python's answer, or fault."""

import itertools
import random

import pytest
from translating import compiled, defined, interpreted

from zermelo.compiler.kernel import Fault

EDGES = [0, 1, -1, 2, -7, 63, 64, 65, 2**31, 2**40, 2**62, -(2**62), 2**63 - 1, -(2**63)]


def expression(chooser, depth):
    if depth == 0:
        return chooser.choice(["a", "b", "a", "b", f"({chooser.choice([*EDGES, 2**63, 2**64 - 1])})"])
    left, right = expression(chooser, depth - 1), expression(chooser, chooser.randrange(depth))
    forms = [f"({left} {sign} {right})" for sign in ("+", "-", "*", "//", "%", "&", "|", "^", "<", "==", "and")]
    forms += [
        f"({left} << {right} % 70)",
        f"({left} >> {right} % 70)",
        f"({left} ** ({right} % 5))",
        f"({left} & 0xFFFF)",
    ]
    forms += [f"(-{left})", f"(~{left})", f"abs({left})", f"max({left}, {right})", f"({left} if a > b else {right})"]
    return chooser.choice(forms)


@pytest.mark.parametrize("seed", range(12))
def test_random_expressions_are_right_or_fault(seed):
    chooser, answered = random.Random(seed), 0
    for _ in range(8):
        text = expression(chooser, 3)
        function = defined(
            f"total = 0\nfor _ in range(2):\n    total = {text}\nreturn total & 0xFFFFFF if b % 2 else total"
        )
        try:
            native = compiled(function)
            answers = {pair: native(*pair) for pair in itertools.product(EDGES, repeat=2)}
        except Exception as refusal:
            assert "past 64 bits" in str(refusal)
            continue
        for pair, answer in answers.items():
            assert answer is Fault or answer == interpreted(function, *pair), (text, pair)
            answered += answer is not Fault
    assert answered > 200


@pytest.mark.parametrize(
    "text, a, b",
    [("a * b", 2**40, 2**40), ("a << b", 1, 64), ("a ** b", 3, 41), ("-a", -(2**63), 0), ("a // b", -(2**63), -1)],
)
def test_an_overflow_faults(text, a, b):
    assert compiled(defined(f"return {text}"))(a, b) is Fault


def test_a_far_shift_and_a_masked_overflow_are_exact():
    assert compiled(defined("return a >> b"))(1024, 65) == 0
    assert compiled(defined("return a << b & 0x7FFFFFFFFFFFFFFF"))(2**40 + 1, 30) == 2**30
