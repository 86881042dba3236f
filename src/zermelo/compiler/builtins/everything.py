"""Importing this registers every rewrite, stand-in and model."""

# ruff: noqa: F401
from zermelo.compiler.builtins import (
    copying,
    for_models,
    formatting,
    iterators,
    library,
    methods,
    packing,
    record_functions,
    reflection,
    tallies,
)
from zermelo.compiler.runtime import (
    byte_strings,
    complex_numbers,
    counters,
    deques,
    dict_views,
    dicts,
    floats,
    iterator_tools,
    list_methods,
    ordered_lists,
    rationals,
    regexes,
    sets,
    standard_library,
)
