from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zermelo.classics import bargain

discounts = st.sampled_from([Fraction(text) for text in ("0", "1/3", "1/2", "3/4", "4/5", "9/10", "1")])


def stage(later, mine, theirs, units):
    """Every equilibrium of a round, by trying every offer, reply and continuation: (proposer, responder, agreed now)."""
    refused = {(b * mine, a * theirs, False) for a, b, _ in later}
    possible = [
        {one for one in refused if one[1] >= offer}
        | ({(units - offer, offer, True)} if any(one[1] <= offer for one in refused) else set())
        for offer in range(units + 1)
    ]
    assured = max(min(ends)[0] for ends in possible)
    return {one for ends in possible for one in ends if one[0] >= assured}


def summary(outcomes):
    now = [first for first, _, agreed in outcomes if agreed]
    return min(now), max(now), not all(agreed for _, _, agreed in outcomes)


@settings(max_examples=400)
@given(discounts, discounts, st.integers(1, 12), st.integers(1, 7))
def test_a_finite_game_in_units_agrees_with_exhaustive_play(first, second, units, rounds):
    outcomes = {(0, 0, False)}
    for number in reversed(range(rounds)):
        outcomes = stage(outcomes, *((second, first) if number % 2 else (first, second)), units)
    result = bargain(first, second_discount=second, units=units, rounds=rounds, steps=True)
    assert (result.least, result.most, result.delay) == summary(outcomes)


@given(discounts, discounts, st.integers(1, 12))
def test_an_endless_game_in_units_agrees_with_shrinking_the_set_of_all_splits(first, second, units):
    outcomes = {(mine, units - mine, True) for mine in range(units + 1)} | {(0, 0, False)}
    for _ in range(30):
        outcomes = stage(stage(outcomes, second, first, units), first, second, units)
        outcomes = (
            {one for one in outcomes if one[2]}
            | set(sorted(outcomes)[:3])
            | set(sorted(outcomes, key=lambda one: one[1])[:3])
        )
    result = bargain(first, second_discount=second, units=units, steps=True)
    assert (result.least, result.most) == summary(outcomes)[:2]


@pytest.mark.parametrize(
    "first, second, least, most",
    [
        (0.5, 0.5, 66, 67),
        (0.9, 0.9, 50, 55),
        (0.95, 0.95, 42, 60),
        (0.98, 0.98, 50, 51),
        (0.99, 0.99, 0, 100),
        (0.999, 0.999, 0, 100),
        (1, 1, 0, 100),
        (0.9, 0.8, 70, 72),
    ],
)
def test_the_known_ranges(first, second, least, most):
    result = bargain(first, second_discount=second, units=100)
    assert (result.least, result.most, result.shares) == (least, most, (most, 100 - most))


@given(discounts.filter(lambda one: one < 1), discounts)
def test_long_finite_games_approach_the_endless_one(first, second):
    endless, long = (bargain(first, second_discount=second, rounds=rounds, steps=True).shares for rounds in (None, 400))
    assert endless[0] == (1 - second) / (1 - first * second) and abs(long[0] - endless[0]) < 1e-8 and sum(long) == 1


def test_a_discount_is_the_same_number_however_it_is_written(run):
    assert [run("bargain", "--discount", text, "--json").json["shares"] for text in ("0.9", "9/10", "90%")] == [
        ["10/19", "9/19"]
    ] * 3
    assert [bargain("0.9", rounds=rounds).shares[0] for rounds in (1, 2, 3)] == [1, Fraction(1, 10), Fraction(91, 100)]


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("1", "no single answer"),
        ("1.5", "--discount is 1.5"),
        ("x", "'x'"),
        ("0.5 --rounds 1e9", "limit"),
        ("0.5 --units 0", "--units is 0"),
    ],
)
def test_bad_arguments_are_named(run, arguments, words):
    assert words in run("bargain", "--discount", *arguments.split()).refusal


def test_a_hundredth_as_the_unit_is_a_hundred_units(run):
    asked = ("bargain", "--discount", "0.9", "--json", "--units")
    assert run(*asked, "0.01").json == run(*asked, "100").json
    assert "--units" in run(*asked, "0.3").refusal
