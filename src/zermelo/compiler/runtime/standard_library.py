"""`operator`, `functools.reduce`, and the integer functions of `math`."""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from zermelo.compiler.marks import STAND_INS, stands_in_for

STAND_INS.update(
    {
        operator.add: lambda left, right: left + right,
        operator.sub: lambda left, right: left - right,
        operator.mul: lambda left, right: left * right,
        operator.truediv: lambda left, right: left / right,
        operator.floordiv: lambda left, right: left // right,
        operator.mod: lambda left, right: left % right,
        operator.pow: lambda left, right: left**right,
        operator.and_: lambda left, right: left & right,
        operator.or_: lambda left, right: left | right,
        operator.xor: lambda left, right: left ^ right,
        operator.lshift: lambda left, right: left << right,
        operator.rshift: lambda left, right: left >> right,
        operator.lt: lambda left, right: left < right,
        operator.le: lambda left, right: left <= right,
        operator.gt: lambda left, right: left > right,
        operator.ge: lambda left, right: left >= right,
        operator.eq: lambda left, right: left == right,
        operator.ne: lambda left, right: left != right,
        operator.neg: lambda value: -value,
        operator.invert: lambda value: ~value,
        operator.abs: lambda value: abs(value),
        operator.truth: lambda value: bool(value),
        operator.is_: lambda left, right: left is right,
        operator.is_not: lambda left, right: left is not right,
        operator.concat: lambda left, right: left + right,
        operator.not_: lambda value: not value,
        operator.getitem: lambda items, key: items[key],
        operator.contains: lambda items, item: item in items,
    }
)


@stands_in_for(functools.reduce)
def reduce(function: Callable[[Any, Any], Any], items: Iterable[Any], /, *initial: Any) -> Any:
    assert len(initial) < 2
    started = len(initial) == 1
    if started:
        total = initial[0]
    for item in items:
        total = function(total, item) if started else item
        started = True
    return total


@stands_in_for(math.prod)
def prod(factors: Iterable[Any], /, *, start: Any = 1) -> Any:
    product = start
    for factor in factors:
        product = product * factor
    return product


@stands_in_for(math.perm)
def perm(count: int, taken: int | None = None, /) -> int:
    length = count if taken is None else taken
    assert count >= 0 and length >= 0
    if length > count:
        return 0
    assert length <= 20  # any more are past 64 bits
    return prod(range(count - length + 1, count + 1))


@stands_in_for(math.factorial)
def factorial(count: int, /) -> int:
    return perm(count)


@stands_in_for(math.comb)
def comb(count: int, taken: int, /) -> int:
    assert count >= 0 and taken >= 0
    if taken > count:
        return 0
    ways = 1
    for step in range(min(taken, count - taken)):
        ways = ways * (count - step) // (step + 1)
    return ways


@stands_in_for(math.isqrt)
def isqrt(number: int, /) -> int:
    assert number >= 0
    root = 0
    for place in range(number.bit_length() // 2, -1, -1):
        larger = root | 1 << place
        if larger <= number // larger:
            root = larger
    return root


def power_modulo(base: int, exponent: int, modulus: int) -> int:
    assert exponent >= 0 and modulus != 0
    result, square = 1 % modulus, base % modulus
    for place in range(exponent.bit_length()):
        result = result * square % modulus if exponent >> place & 1 else result
        square = square * square % modulus
    return result


@stands_in_for(math.lcm)
def lcm(*numbers: int) -> int:
    multiple = 1
    for number in numbers:
        multiple = abs(multiple // (math.gcd(multiple, number) or 1) * number)
    return multiple
