"""Importing this registers every rewrite, stand-in and model."""

# ruff: noqa: F401
from zermelo.compiler.builtins import copying, for_models, formatting, iterators, library, packing, reflection, tallies
from zermelo.compiler.runtime import (
    byte_strings,
    complex_numbers,
    counters,
    deques,
    dicts,
    floats,
    list_methods,
    rationals,
    regexes,
    sets,
    standard_library,
)
