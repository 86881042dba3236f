from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import zermelo
from zermelo.model.limits import Limits
from zermelo.model.numbers import exact, parse, simplest_between, written


@pytest.mark.parametrize(
    "given_, meant",
    [
        (0.1, "1/10"),
        ("90%", "9/10"),
        ("1e7", 10**7),
        ("10_000", 10**4),
        (np.float32(0.1), "1/10"),
        (Decimal("-.5"), "-1/2"),
        (1e30, 10**30),
    ],
)
def test_a_number_means_its_shortest_decimal(given_, meant):
    assert exact(given_) == Fraction(meant)


@pytest.mark.parametrize("text", ["", "1/0", "nan", "inf", "1e999999999", "1..2", "0x10"])
def test_text_that_is_no_finite_number_is_not_read(text):
    assert parse(text) is None


def test_a_number_past_pythons_digit_limit_is_written_and_read_back():
    number = Fraction(10**5000 + 1, 3)
    assert parse(written(number)) == number


@given(st.fractions(-5, 5, max_denominator=40), st.fractions(0, 1, max_denominator=1000))
def test_the_simplest_fraction_is_in_range_and_no_longer_than_an_end(low, span):
    found = simplest_between(low, low + span)
    assert low <= found <= low + span and found.denominator <= low.denominator


def test_a_table_reads_lists_arrays_and_frames_alike():
    rows = [[0.1, 2], [3, -4]]
    frame = pd.DataFrame(rows, index=["a", "b"], columns=["x", "y"])
    assert zermelo.Table(rows).payoffs == zermelo.Table(np.array(rows)).payoffs == zermelo.Table(frame).payoffs
    assert zermelo.Table(frame).actions == (("a", "b"), ("x", "y"))
    assert zermelo.Table(frame, frame.iloc[::-1]).payoffs[1] == [[Fraction(1, 10), 2], [3, -4]]


def test_large_machine_integers_do_not_wrap():
    table = zermelo.Table(np.array([[2**64 - 1, 0]], np.uint64))
    assert table.payoffs[1] == [[1 - 2**64, 0]]


@pytest.mark.parametrize(
    "rows, words",
    [([[1, 2], [3]], "Row 2 has 1"), ([], "dimensions"), ([[1, "x"]], r"\(1, 2\)"), ([[float("nan")]], "finite")],
)
def test_a_bad_table_is_refused_with_its_place(rows, words):
    with pytest.raises(zermelo.InputError, match=words):
        zermelo.Table(rows)


def test_a_misspelt_parameter_is_named():
    with pytest.raises(zermelo.InputError, match='Did you mean "seeds"'):
        zermelo.load("kalah", set={"seed": 3})


@pytest.mark.parametrize(
    "text, size", [("512M", 512 << 20), ("1.5 GiB", 3 << 29), ("64", 64 << 20), (1 << 30, 1 << 30)]
)
def test_memory_is_read_with_or_without_a_unit(text, size):
    assert Limits.of(memory=text).memory == size


def test_a_budget_replaces_the_clock_and_the_threads():
    limits = Limits.of(budget="1e4", threads=8)
    assert (limits.budget, limits.seconds, limits.threads) == (10_000, 0, 1)


def test_the_public_names_are_these():
    assert sorted(zermelo.classics.__all__) == ["bargain", "pirates", "stones"]
    results = "Balance Cost Equilibrium GameSolution Playtest Sweep TableSolution"
    errors = "InputError Interrupted LimitError RulesError ZermeloError"
    names = f"CHANCE TOGETHER Game Impartial Sum Step Table load solve cost balance playtest sweep classics {results} {errors}".split()
    assert sorted(zermelo.__all__) == sorted(names)
    assert all(getattr(zermelo, name) is not None for name in names)
