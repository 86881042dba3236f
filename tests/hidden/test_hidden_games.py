from fractions import Fraction

import pytest

import zermelo
from zermelo.games.kuhn_poker import KuhnPoker
from zermelo.hidden import sequence_program
from zermelo.hidden.cfr import minimize_regret
from zermelo.hidden.sequence_form import sequence_form
from zermelo.model.limits import Limits
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk


def test_kuhn_poker_has_its_published_value_and_replies():
    solution = zermelo.solve(zermelo.load("kuhn-poker"))
    assert solution.value == (Fraction(-1, 18), Fraction(1, 18))
    replies = {seen[-1]: choice[1] for (player, seen), choice in solution.policy.items() if player == 1}
    assert (replies["J check"]["bet"], replies["Q bet"]["call"], replies["K bet"]) == (
        Fraction(1, 3),
        Fraction(1, 3),
        {"call": 1},
    )


def test_leduc_is_solved_exactly_and_regret_bounds_agree():
    game = zermelo.load("leduc-poker")
    value = zermelo.solve(game).value[0]
    assert round(float(value), 6) == -0.085606
    _, least, most, _ = minimize_regret(sequence_form(Walk(Rules(game)), Limits()), Limits(), Fraction(1, 1000))
    assert least <= value <= most <= least + Fraction(1, 1000)


def test_a_tree_too_large_for_the_program_gets_bounds(monkeypatch):
    monkeypatch.setattr(sequence_program, "MAX_PROGRAM", 0)
    solution = zermelo.solve(zermelo.load("kuhn-poker"))
    assert solution.status == "bounded" and solution.bounds[0] <= Fraction(-1, 18) <= solution.bounds[1] < -0.0555


def test_the_reduced_table_gives_the_same_value():
    assert zermelo.solve(zermelo.load("kuhn-poker"), all=True).value[0] == Fraction(-1, 18)


def test_a_later_position_does_not_reveal_the_other_card():
    answers = [zermelo.solve(zermelo.load("kuhn-poker"), moves=f"{card} Q bet") for card in "JK"]
    assert answers[0].strategy == answers[1].strategy == ({}, {"fold": Fraction(2, 3), "call": Fraction(1, 3)})


def test_bidding_ones_value_is_an_equilibrium_of_the_second_price_auction():
    solution = zermelo.solve(zermelo.load("auction", set={"second_price": True, "top": 2}), all=True)
    truthful = tuple(Fraction(name == "1,2") for name in solution.actions[0])
    assert any(
        one.strategies == (truthful, truthful) and one.payoffs == (Fraction(1, 4),) * 2 for one in solution.equilibria
    )


class Leaky(KuhnPoker):
    def moves(self, hand):
        return ["check"] if hand.cards[1:] == ("K",) and not hand.bets else super().moves(hand)


def test_positions_that_look_alike_must_offer_the_same_moves():
    with pytest.raises(zermelo.RulesError, match="look the same to player 0.*After the moves: J K"):
        zermelo.solve(Leaky())
