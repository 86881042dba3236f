"""Hashes and random numbers for kernels. Masks keep the interpreter's integers equal to the machine's."""

from typing import Any

from zermelo.compiler.marks import kernel

_GOLDEN = 0x1E3779B97F4A7C15
_STIR = 0x2545F4914F6CDD1D
LOW, _WIDE = 0x7FFFFFFF, 0x7FFFFFFFFFFFFFFF


@kernel
def mixed(words: Any) -> int:
    """31 well-stirred bits from a tuple of integers."""
    code = 0
    for word in words:
        code = (code ^ word) * _GOLDEN
        code ^= (code >> 32) & 0xFFFFFFFF
    return (code * _STIR >> 33) & LOW


@kernel
def slot(code: int, count: int) -> int:
    """A 31-bit hash scaled to `range(count)`. Larger hashes get larger slots, so growing a table reads it in order."""
    return code * count >> 31


@kernel
def below(source: Any, count: int) -> int:
    """A random number in `range(count)`, from the linear congruential generator whose state is `source.seed`."""
    source.seed = (source.seed * 6364136223846793005 + 1442695040888963407) & _WIDE
    return slot(source.seed >> 32, count) if count <= LOW else int(source.seed >> 8) % count


@kernel
def stirred(code: int, number: int) -> int:
    """63 well-stirred bits from two integers."""
    code = (code * _STIR + number + 1) & _WIDE
    code = (code ^ code >> 31) * _GOLDEN & _WIDE
    return code ^ code >> 29


@kernel
def uniform(source: Any) -> float:
    """A random number from 0 up to 1."""
    return below(source, 1 << 50) / (1 << 50)
