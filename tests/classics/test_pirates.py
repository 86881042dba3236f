import itertools
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zermelo.classics import pirates
from zermelo.classics.pirate_gold import least_under_half


def outcomes(
    count, coins, quorum="half", no_proposer_vote=False, peaceful=False, savings=0, whole_pot=False, ties="known"
):
    """Every equilibrium outcome, by trying every proposal from the cheapest up."""

    def proposals(cost, voters):
        for cuts in itertools.combinations_with_replacement(range(cost + 1), max(voters - 1, 0)):
            yield tuple(b - a for a, b in itertools.pairwise((0, *cuts, cost)))[:voters]

    def best(crew, prospects):
        pot, voters = coins + (count - crew) * savings, crew - no_proposer_vote
        for cost in range(pot + savings + 1):
            passing = set()
            for offers in proposals(cost, crew - 1):
                settle = [peaceful or (whole_pot and offer == pot + savings) for offer in offers]
                yes = (not no_proposer_vote) + sum(
                    p is None or o > p or (o == p and s) for o, p, s in zip(offers, prospects, settle)
                )
                if crew == 1 or (
                    2 * yes > voters
                    if quorum == "majority"
                    else yes >= Fraction("1/2" if quorum == "half" else quorum) * voters
                ):
                    passing.add((pot - cost, *offers))
            if passing:
                return passing
        return None

    found, prospects = {()}, {()}
    for crew in range(1, count + 1):
        choices = {before: best(crew, before) for before in prospects}
        if ties == "known":
            found = prospects = {one for before, passing in choices.items() for one in passing or [(None, *before)]}
        elif passing := next(iter(choices.values())):
            summary = min if ties == "cautious" else lambda shares: Fraction(sum(shares), len(shares))
            found, prospects = passing, {tuple(map(summary, zip(*passing)))}
        else:
            found, prospects = ({(None, *one) for one in side} for side in (found, prospects))
    return found


def agrees(result, found):
    ranges = [tuple(None if None in shares else end(shares) for shares in zip(*found)) for end in (min, max)]
    return result.shares in found and [result.least, result.most] == ranges


rules = st.fixed_dictionaries(
    {
        "quorum": st.sampled_from(["half", "majority", "2/3", "1/3", "1"]),
        "savings": st.sampled_from([0, 0, 1]),
        "ties": st.sampled_from(["known", "cautious", "random"]),
        **dict.fromkeys(("no_proposer_vote", "peaceful", "whole_pot"), st.booleans()),
    }
)


@settings(max_examples=500)
@given(st.integers(1, 7), st.integers(0, 6), rules)
def test_any_mix_of_rules_agrees_with_trying_every_proposal(count, coins, given_):
    assert agrees(pirates(count, coins, **given_, steps=True), outcomes(count, coins, **given_))


MAJORITY = {"quorum": "majority"}
KNOWN = [
    *(
        (len(split.split()), 100, {}, split)
        for split in ("100 0", "99 0 1", "99 0 1 0", "98 0 1 0 1", "96 0 1 0 1 0 1 0 1 0")
    ),
    (5, 1, {}, "- 0 1 0 0, - 0 0 1 0"),
    *((len(split.split()), 100, MAJORITY, split) for split in ("- 100", "100 0 0", "98 0 1 1")),
    (5, 100, MAJORITY, "97 0 1 2 0, 97 0 1 0 2"),
    (5, 1, MAJORITY, "0 0 0 1 0, 0 0 0 0 1"),
    (6, 100, MAJORITY, "96 0 1 2 0 1, 96 0 1 2 1 0"),
    (6, 100, MAJORITY | {"ties": "cautious"}, "97 0 1 0 1 1"),
    (5, 100, {"quorum": "2/3"}, "95 0 1 2 2"),
    (5, 100, {"peaceful": True}, "100 0 0 0 0"),
    *(
        (count, 1000, MAJORITY | {"whole_pot": True}, split)
        for count, split in enumerate(("0 1000", "999 1 0", "997 0 2 1", "997 0 1 0 2"), 2)
    ),
    (5, 100, {"savings": 1}, "98 0 1 0 1"),
    (5, 1, {"savings": 1}, "-1 0 1 0 1"),
    (7, 1, {"savings": 1}, "- 0 0 1 0 1 0"),
]


@pytest.mark.parametrize("count, coins, given_, splits", KNOWN)
def test_the_known_splits(count, coins, given_, splits):
    found = {tuple(None if share == "-" else int(share) for share in split.split()) for split in splits.split(",")}
    assert agrees(pirates(count, coins, **given_), found)


@pytest.mark.parametrize(
    "count, coins, given_, kept",
    [
        (5, 1000, {}, 998),
        (200, 1000, {}, 901),
        (500, 1000, {}, 751),
        (100, 100, {}, 51),
        (201, 100, {}, 0),
        (5, 10, MAJORITY, 7),
        (6, 100, MAJORITY | {"ties": "random"}, 95),
        (10, 100, MAJORITY | {"no_proposer_vote": True}, 93),
    ],
)
def test_what_the_proposer_is_known_to_keep(count, coins, given_, kept):
    assert pirates(count, coins, **given_).shares[0] == kept


def test_ten_pirates_without_the_proposers_vote_have_fifteen_outcomes():
    found = outcomes(10, 100, "majority", no_proposer_vote=True)
    assert len(found) == 15 and agrees(pirates(10, 100, quorum="majority", no_proposer_vote=True), found)


def test_a_proposer_lives_at_two_hundred_plus_a_power_of_two():
    assert pirates(500, 100).thrown == tuple(range(1, 45))
    assert pirates(500, 100, number_from="last").thrown == tuple(range(500, 456, -1))
    assert [count - 200 for count in range(199, 270) if not pirates(count, 100).thrown] == [
        -1,
        0,
        1,
        2,
        4,
        8,
        16,
        32,
        64,
    ]


def test_the_judges_formula_agrees_with_the_induction():
    for count, coins in itertools.product(range(1, 45), range(9)):
        assert pirates(count, coins).least == tuple(
            least_under_half(count, coins, pirate) for pirate in range(count, 0, -1)
        )


def test_the_command_speaks_the_contest_format_and_json(run, write):
    assert (
        run("pirates", "--judge", write("in.txt", "4\r\n3 100 2\r\n4 100 2\r\n5 100 5\r\n\r\n5 1 5")).out
        == "0\n1\n98\nThrown\n"
    )
    answer = run("pirates", 2, 100, "--quorum", "majority", "--json").json
    assert answer["shares"] == answer["least"] == answer["most"] == [None, "100"]
    assert pirates(5, 100).voters == (1, 3, 5)


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("0 100", "pirates is 0"),
        ("5 -1", "coins is -1"),
        ("5 9 --quorum 3/2", '"3/2"'),
        ("10000000 1", "limit is 20,000"),
        ("5", "Give the number"),
    ],
)
def test_bad_arguments_are_named(run, arguments, words):
    assert words in run("pirates", *arguments.split()).refusal


@settings(max_examples=300)
@given(st.integers(1, 7), st.integers(0, 6), rules)
def test_all_lists_each_split_that_trying_every_proposal_finds(count, coins, given_):
    result, found = pirates(count, coins, **given_, all=True), outcomes(count, coins, **given_)
    assert (set(result.splits), result.split_count, len(result.splits)) == (found, len(found), len(found))


def test_five_pirates_who_need_a_majority_have_two_splits(run):
    found = run("pirates", 5, 100, "--quorum", "majority", "--all", "--json").json
    assert sorted(map(" ".join, found["splits"])) == ["97 0 1 0 2", "97 0 1 2 0"]


@pytest.mark.thorough
def test_a_long_crews_table_starts_with_those_who_are_paid(run):
    out = run("pirates", 500, 100, "--all").out
    assert "(100 pirates)" in out.split("most\n")[1].splitlines()[0]
    assert "its list is incomplete" in out
