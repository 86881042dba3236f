import dataclasses
import enum
import pickle
import sys
from fractions import Fraction
from io import StringIO
from typing import NamedTuple

import pytest
from oracles import ROOT

import zermelo
from zermelo.games.kuhn_poker import KuhnPoker
from zermelo.games.liars_dice import LiarsDice
from zermelo.hidden import cfr, quasi_perfect, unfolding
from zermelo.hidden.phrasing import Phrasing
from zermelo.model.limits import OUT_OF_TIME, Exhausted
from zermelo.model.rules import Rules
from zermelo.solving import by_tree

pytestmark = pytest.mark.usefixtures("unoptimised")
RULES = ROOT / "tests" / "cases" / "rules"


def test_kuhn_poker_has_its_published_value_and_replies():
    solution = zermelo.solve(zermelo.load("kuhn-poker"))
    assert (solution.value, solution.concept, solution.regret) == ((Fraction(-1, 18), Fraction(1, 18)), "sequential", 0)
    replies = {seen[-1]: choice[1] for (player, seen), choice in solution.policy.items() if player == 1}
    assert (replies["J check"]["bet"], replies["Q bet"]["call"], replies["K bet"]) == (
        Fraction(1, 3),
        Fraction(1, 3),
        {"call": 1},
    )


def test_leduc_is_solved_exactly_and_regret_bounds_agree(monkeypatch):
    game = zermelo.load("leduc-poker")
    exact, rough = zermelo.solve(game), zermelo.solve(game, gap=0.001, threads=1)
    assert round(float(exact.value[0]), 6) == -0.085606 and exact.concept == "sequential"
    assert rough.bounds[0] <= exact.value[0] <= rough.bounds[1] <= rough.bounds[0] + Fraction(1, 1000)

    monkeypatch.setattr(cfr, "THREADED", 0)
    least, most = zermelo.solve(game, gap=0.01, threads=3).bounds
    assert least <= exact.value[0] <= most <= least + Fraction(1, 100)


@pytest.mark.thorough
def test_liars_dice_has_its_published_value():
    solution = zermelo.solve(zermelo.load(RULES / "liars_dice.py"), seconds=0)
    assert (solution.value[0], solution.concept, solution.engine) == (Fraction(-7, 258), "sequential", "compiled")


def test_a_value_that_was_not_refined_in_time_says_so(monkeypatch):
    solved = quasi_perfect.TwoPlayers.by_program

    def hurried(self, trembles, clock):
        if trembles:
            raise Exhausted(OUT_OF_TIME)
        return solved(self, trembles, clock)

    monkeypatch.setattr(quasi_perfect.TwoPlayers, "by_program", hurried)
    solution = zermelo.solve(zermelo.load("leduc-poker"))
    assert (solution.status, solution.concept, solution.regret) == ("exact", "subgame", 0)
    assert solution.notes[0].startswith("Moves off the path are not vouched for. Time ran out")


def test_a_later_position_does_not_reveal_the_other_card():
    answers = [zermelo.solve(zermelo.load("kuhn-poker"), moves=f"{card} Q bet") for card in "JK"]
    assert answers[0].strategy == answers[1].strategy == ({}, {"fold": Fraction(2, 3), "call": Fraction(1, 3)})


def test_bidding_ones_value_is_an_equilibrium_of_the_second_price_auction():
    solution = zermelo.solve(zermelo.load("auction", set={"second_price": True, "top": 2}), all=True)
    truthful = tuple(Fraction(name == "1,2") for name in solution.actions[0])
    assert any(
        one.strategies == (truthful, truthful) and one.payoffs == (Fraction(1, 4),) * 2 for one in solution.equilibria
    )


def test_no_bidder_gains_by_another_bid_in_an_auction_too_large_for_a_table():
    solution = zermelo.solve(zermelo.load("auction", set={"top": 5}))
    bids = {(one.player, int(one.seen.split()[-1])): one.plays for one in solution.beliefs}
    assert solution.status == "exact" and len(bids) == 10

    for (player, value), mix in bids.items():
        rivals = [(int(bid), share / 5) for other in range(1, 6) for bid, share in bids[1 - player, other].items()]
        wins = [sum(share * Fraction((bid > rival) + (bid >= rival), 2) for rival, share in rivals) for bid in range(6)]
        gains = [(value - bid) * chance for bid, chance in enumerate(wins)]
        assert {gains[int(bid)] for bid in mix} == {max(gains)}


def test_kuhn_poker_for_three_comes_near_its_known_equilibria():
    solution = zermelo.solve(zermelo.load(RULES / "kuhn_for_three.py"))
    assert solution.status == "estimated" and 0 < solution.regret < 1e-4
    assert abs(solution.payoffs[1] + Fraction(1, 48)) < 1e-4 and sum(solution.payoffs) == 0


class Bout(zermelo.Game):
    """Uneven deals, a hand that repeats a card, simultaneous plays and points along the way."""

    def start(self):
        return (), ()

    def turn(self, state):
        return zermelo.CHANCE if len(state[0]) < 2 else zermelo.TOGETHER

    def moves(self, state):
        return [0, 1, 2, 3]

    def weight(self, state, card):
        return Fraction(card, 3)

    def play(self, state, card):
        return (*state[0], card), ()

    def choices(self, state, player):
        return [] if len(state[1]) == 2 else [state[0][player], 2, 1]

    def resolve(self, state, picks):
        return zermelo.Step((state[0], (*state[1], picks)), Fraction((picks[0] - picks[1] + 1) % 3 - 1, 2))

    def sees(self, state, player):
        return state[0][player] if player < len(state[0]) else None, state[1]

    def score(self, state):
        return int(state[1][0][0] == state[0][1])


@pytest.mark.parametrize("game", [Bout(), LiarsDice(faces=3)], ids=repr)
@pytest.mark.thinned(2)
def test_compiled_rules_unfold_to_the_interpreters_tree(monkeypatch, game):
    interpreted = zermelo.solve(game)
    monkeypatch.setattr(unfolding, "SMALL_TREE", 0)
    compiled = zermelo.solve(game)
    assert (interpreted.engine, compiled.engine) == ("interpreted", "compiled")
    assert (compiled.nodes, compiled.value, compiled.beliefs) == (
        interpreted.nodes,
        interpreted.value,
        interpreted.beliefs,
    )
    assert list(compiled.policy.items()) == list(interpreted.policy.items())
    assert dict(pickle.loads(pickle.dumps(compiled)).policy) == dict(interpreted.policy)


def test_compiled_sampling_learns_to_bluff(monkeypatch):
    found = zermelo.solve(KuhnPoker(), budget=50)
    assert (found.status, found.engine, found.regret) == ("estimated", "compiled", None)
    assert "Only the bounds are proved" in " ".join(found.notes)
    replies = {seen[-1]: choice[1] for (player, seen), choice in found.policy.items() if player == 1}
    assert abs(replies["J check"]["bet"] - 1 / 3) < 0.1 and abs(replies["Q bet"]["call"] - 1 / 3) < 0.1


def test_a_long_strategy_is_summed_up_by_its_most_reached_decisions(monkeypatch):
    game = zermelo.load("leduc-poker")
    every = {(one.player, frozenset(one.positions.items())): one.reach for one in zermelo.solve(game).beliefs}
    monkeypatch.setattr(by_tree, "LISTED_WHOLE", 0)
    some = zermelo.solve(game).beliefs
    reaches = [every[one.player, frozenset(one.positions.items())] for one in some]
    assert len(every) == 288 and reaches == sorted(every.values(), reverse=True)[:12]


@pytest.mark.parametrize("flags", [[], ["--gap", "0.01"]])
def test_a_saved_strategy_answers_as_the_solve_did(run, flags):
    asked = "leduc-poker", "--moves", "K Q raise", "--json"
    first = run("solve", *asked, *flags, "--save", "l.zs", "--out", "first").json
    again = run("solve", *asked, "--saved", "l.zs", "--out", "again").json
    notes, before = again.pop("notes"), first.pop("notes")
    assert again == first and notes[0] == "The answer was read from l.zs." and notes[2:] == before[1:]
    assert ("the gap that was asked for then" in notes[1]) == bool(flags)
    assert open("first/strategy.csv").read() == open("again/strategy.csv").read()
    assert "rules differ" in run("solve", "kuhn-poker", "--saved", "l.zs").refusal
    assert "rules differ" in run("solve", "nim", "--saved", "l.zs").refusal


def test_a_strategy_that_was_saved_in_format_1_opens():
    folder = ROOT / "tests" / "cases" / "saved-format-1"
    solution = zermelo.solve(zermelo.load(folder / "bluff.py"), saved=folder / "bluff.zermelo", moves="low bet")
    assert (solution.value[0], solution.strategy[1]) == (
        Fraction(1, 3),
        {"fold": Fraction(1, 3), "call": Fraction(2, 3)},
    )


class Leaky(KuhnPoker):
    def moves(self, hand):
        return ["check"] if hand.cards[1:] == ("K",) and not hand.bets else super().moves(hand)


@pytest.mark.parametrize("small", [4000, 0])
def test_positions_that_look_alike_must_offer_the_same_moves(monkeypatch, small):
    monkeypatch.setattr(unfolding, "SMALL_TREE", small)
    with pytest.raises(zermelo.RulesError, match="look the same to player 0.*After the moves: J K"):
        zermelo.solve(Leaky())


class Suit(enum.Enum):
    HEARTS = 1


class Card(NamedTuple):
    rank: int
    suit: Suit


@dataclasses.dataclass(frozen=True)
class View:
    my_hand: frozenset
    top: Card | None
    knocked: bool


@pytest.mark.parametrize(
    ("sight", "words"),
    [
        (None, ""),
        ((None, ()), ""),
        ("K bet", "K bet"),
        (((3, 5), ("check", "bet")), "3, 5; check, bet"),
        ({"pot": 4, "bids": []}, "pot: 4; bids: none"),
        (
            View(frozenset("QJ"), Card(7, Suit.HEARTS), False),
            "my hand: J, Q; top: (rank: 7, suit: HEARTS); knocked: no",
        ),
    ],
)
def test_a_sight_is_put_in_words(sight, words):
    assert Phrasing(Rules(KuhnPoker())).sight(sight) == words


def test_play_shows_bids_by_their_labels(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", StringIO("1x1\nquit\n"))
    shown = run("play", RULES / "liars_dice.py", "--set", "faces=3", "--seed", 1).out
    assert "; 1x1" in shown and "(" not in shown.split("\n", 1)[1]


@pytest.mark.parametrize(
    ("flags", "words"), [(["--gap", "-1"], "0 or more"), (["--concept", "perfect"], "nash, subgame or sequential")]
)
def test_a_bad_flag_is_refused(run, flags, words):
    assert words in run("solve", "kuhn-poker", *flags).refusal
