import random
from dataclasses import replace

import pytest
from oracles import Graphs, minimax, random_graph

import zermelo
from zermelo.engine.picking import Engine
from zermelo.games.ordered_duel import DECK
from zermelo.hidden.mccfr import sampled_blindly
from zermelo.model.limits import Limits
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.sampling.sampler import sampled


def sample(game, moves="", samples=3000):
    walk = Walk(Rules(game)).follow(moves)
    return Engine(walk.rules).run(walk, lambda program: sampled(program, walk, Limits(seconds=0), samples))


@pytest.mark.thorough
def test_the_same_seed_and_budget_give_the_same_answer(monkeypatch):
    game = zermelo.load("card-duel")
    first, again, other = (zermelo.solve(game, budget=3000, seed=seed) for seed in (1, 1, 2))
    assert first == again and first.estimate != other.estimate
    assert (first.status, first.engine, first.seed, first.samples) == (
        "estimated",
        "compiled",
        1,
        300,
    ) and first.uncertainty > 0


def test_compiled_and_interpreted_sampling_draw_the_same_games(monkeypatch):
    compiled = sample(zermelo.load("dice-duel"), samples=300)
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    assert sample(zermelo.load("dice-duel"), samples=300) == replace(compiled, mean=pytest.approx(compiled.mean))


def test_proofs_are_backed_up_through_extra_turns():
    game = Graphs(graphs=tuple(random_graph(seed, 14) for seed in range(30)))
    value = minimax(game)
    proved = 0
    for number in range(30):
        found, truth = sample(game, [number]), value((number, 0))
        assert (found.least is None or found.least <= truth) and (found.most is None or truth <= found.most)
        kept = value(game.play((number, 0), int(found.best_moves[0])))
        assert kept == truth or (
            kept * truth > 0 and found.least != found.most
        )  # a proved win beats a likely larger one
        proved += found.least == found.most == truth
    assert proved > 15


def test_a_win_in_one_is_taken_and_a_loss_in_one_is_blocked():
    game = zermelo.load("tic-tac-toe")
    assert sample(game, "1 4 2 5", 200).best_moves == sample(game, "1 5 2", 200).best_moves == ("3",)


def test_chance_is_sampled_by_its_weights():
    game = Graphs(graphs=(((2, (1, 2, 3), 0), (0, (), 6), (0, (), 0), (0, (), -6)),))
    found = sample(game, "0", 20_000)
    assert abs(found.mean + 2) < 2 * found.uncertainty < 0.2 and (found.least, found.most) == (-6, 6)


def test_a_simultaneous_turn_gets_a_mix_near_the_equilibrium():
    found = sample(zermelo.load("goofspiel", set={"cards": 3}), "3", 50_000)
    assert all(mix["3"] > 0.9 and sum(mix.values()) == 1 for mix in found.strategy)


def test_sampling_with_hidden_cards_hangs_on_what_is_seen_alone():
    found = sampled_blindly(Walk(Rules(zermelo.load("kuhn-poker"))), Limits(seconds=0), 10_000)
    assert len(found.policy) == 12 and abs(found.mean + 1 / 18) < 2 * found.uncertainty
    game = zermelo.load("leduc-poker")
    against_jack, against_king = (zermelo.solve(game, moves=f"Q {card}", budget=1000) for card in "JK")
    assert against_jack.status == "estimated" and against_jack.strategy == against_king.strategy is not None


@pytest.mark.thorough
def test_the_card_duel_switches_to_sampling_as_it_grows():
    statuses = [
        zermelo.solve(zermelo.load("card-duel", set={"turn_limit": turns}), budget=50_000).status for turns in (3, 20)
    ]
    assert statuses == ["exact", "estimated"]


def test_a_shuffled_duel_draws_each_card_once_a_deck():
    game, chooser = zermelo.load("card-duel", set={"shuffled": True, "health": 999, "turn_limit": 40}), random.Random(0)
    state, drawn = game.start(), []
    while moves := list(game.moves(state)):
        move = chooser.choice(moves)
        if game.turn(state) == zermelo.CHANCE and not game.is_first_deal(state) and state.turns % 2 == 0:
            drawn.append(move)
        state = game.play(state, move)
    assert sorted(drawn[: len(DECK)]) == list(range(len(DECK))) != drawn[: len(DECK)]
