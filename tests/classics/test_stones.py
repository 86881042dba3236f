import functools
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zermelo
from zermelo.classics import stones
from zermelo.games.stones import Stones

piles = st.lists(st.one_of(st.integers(1, 9), st.integers(1, 10**30)), min_size=1, max_size=9).map(tuple)


def after(row):
    merges = {f"merge{at + 1}": (*row[:at], row[at] + row[at + 1], *row[at + 2 :]) for at in range(len(row) - 1)}
    return {"left": row[1:], "right": row[:-1], **merges}


@functools.cache
def exhaustive(row, maximiser):
    return (
        row[0]
        if len(row) == 1
        else (max if maximiser else min)(exhaustive(child, not maximiser) for child in after(row).values())
    )


@settings(max_examples=400)
@given(piles, st.booleans())
def test_the_value_and_every_move_of_the_line_agree_with_exhaustive_play(row, maximiser):
    result = stones(row, maximiser, steps=True)
    assert result.value == exhaustive(row, maximiser) and result.best_move == (result.line or [None])[0]
    for label in result.line:
        row, maximiser = after(row)[label], not maximiser
        assert exhaustive(row, maximiser) == result.value
    assert row == (result.value,)


@pytest.mark.parametrize("row", [(3, 1, 4, 1, 5, 9, 2, 6), (2, 7, 1, 8, 2, 8, 1, 8, 2)])
@pytest.mark.parametrize("maximiser", [False, True])
def test_the_general_engine_agrees_with_the_formula(row, maximiser):
    solution, result = zermelo.solve(Stones(piles=row, maximiser_starts=maximiser)), stones(row, maximiser)
    assert solution.value[0] == result.value and result.best_move in solution.best_moves


def test_the_contest_sample_is_read_from_standard_input():
    done = subprocess.run(
        [sys.executable, "-m", "zermelo", "stones"], input=b"\xef\xbb\xbf\r\n 2  0\r\n\r\n1 2 \r\n", capture_output=True
    )
    assert (done.returncode, done.stdout.strip()) == (0, b"1")


@pytest.mark.parametrize(
    "text, words",
    [
        ("3 0\n1 2", "line 2: 3 piles were announced, but there are 2"),
        ("2 0\n1 2\n7", 'line 3: 2 piles were announced, but there are 3; the first extra one is "7"'),
        ("2 0\n1\n0", "line 3: pile 2 is 0"),
        ("2 0\n1 x", "line 2: pile 2 is 'x'"),
        ("2 5\n1 2", "line 1: k"),
        ("99999999999 0\n1", "the limit is 10,000,000"),
        ("", "ends before the number of piles"),
    ],
)
def test_bad_input_names_the_value_and_the_line(run, write, text, words):
    assert words in run("stones", write("in.txt", text)).refusal
