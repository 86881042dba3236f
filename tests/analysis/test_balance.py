import math
from fractions import Fraction

import numpy as np
import pytest
from best_replies import Mazes, random_maze, worth
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import CASES, TableGraphs, extreme_equilibria, float_saddle
from scipy.optimize import linprog, minimize

import zermelo

pytestmark = pytest.mark.usefixtures("unoptimised")

RPS = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]


@st.composite
def tables(draw, most=4):
    rows, columns, symmetric = draw(st.integers(1, most)), draw(st.integers(1, most)), draw(st.booleans())
    cells = np.random.default_rng(draw(st.integers(0, 10**6))).integers(-1, 2, (rows, rows if symmetric else columns))
    return cells - cells.T if symmetric else cells


def options(rows, player=0, **given_):
    return zermelo.balance(zermelo.Table(rows), **given_).players[player].actions


@given(tables())
def test_ranges_are_the_extremes_over_all_equilibria(cells):
    extremes = extreme_equilibria(cells.tolist(), (-cells).tolist())
    for player in (0, 1):
        shares = zip(*(pair[player] for pair in extremes))
        assert [(one.least, one.most) for one in options(cells, player)] == [
            (min(share), max(share)) for share in shares
        ]


@given(tables(5))
def test_no_equilibrium_has_more_entropy_than_the_shares(cells):
    report = zermelo.balance(zermelo.Table(cells))
    shares = np.array([float(one.share) for one in report.players[0].actions])
    corners = np.array(
        sorted({one.strategies[0] for one in zermelo.solve(zermelo.Table(cells), all=True).equilibria}), float
    )
    # Entropy is concave, so its slope toward the corners bounds how far from the maximum the shares can be.
    slope = -np.log(np.where(shares > 0, shares, 1))
    assert (corners[:, shares == 0] == 0).all() and ((corners - shares) @ slope).max() < 2e-6 and not report.notes


def test_an_irrational_mix_is_matched_to_a_millionth():
    rows = [[1, -1], [-2, 2], [3, -3]]
    best = minimize(
        lambda x: x @ np.log(x),
        np.ones(3) / 3,
        bounds=[(1e-9, 1)] * 3,
        constraints={"type": "eq", "fun": lambda x: [x.sum() - 1, x @ [1, -2, 3]]},
        tol=1e-15,
    ).x
    shares = [one.share for one in options(rows)]
    assert np.abs(np.array(shares, float) - best).max() < 1e-6 and sum(shares) == 1 and np.dot(shares, [1, -2, 3]) == 0


@given(tables())
def test_copying_an_option_changes_nothing_for_the_others_ranges(cells):
    before, after = options(cells), options(np.vstack([cells, cells[:1]]))
    assert [(one.least, one.most) for one in before[1:]] == [(one.least, one.most) for one in after[1:-1]]


@given(tables(5))
def test_slack_ranges_agree_with_scipy(cells):
    floor, rows = float_saddle(cells)[0] - 0.25, len(cells)
    for row, option in enumerate(options(cells, slack="1/4")):
        ends = [
            sign * linprog(sign * np.eye(rows)[row], -cells.T, [-floor] * cells.shape[1], [[1] * rows], [1]).fun
            for sign in (1, -1)
        ]
        assert [float(option.slack_least), float(option.slack_most)] == pytest.approx(ends, abs=1e-7)


@given(tables(5))
def test_a_buff_is_the_least_that_works_and_handicaps_level_the_game(cells):
    report = zermelo.balance(zermelo.Table(cells))
    mine, theirs = (side.actions for side in report.players)
    for row, option in enumerate(mine):
        assert (option.buff is None) == (option.verdict != "dead")
        for amount in (option.buff.least, option.buff.least - Fraction(1, 1000)) if option.buff else ():
            changed = cells.astype(object)
            changed[row] += amount
            changed[:, row % cells.shape[1]] -= amount * report.symmetric
            assert (options(changed)[row].most > 0) == (amount == option.buff.least) and option.buff.share > 0
        if len(cells) > 1:
            assert float(option.ban.loss) == pytest.approx(
                float_saddle(cells)[0] - float_saddle(np.delete(cells, row, 0))[0], abs=1e-9
            )
    levelled = cells + np.array([[one.handicap] for one in mine]) - np.array([one.handicap for one in theirs])
    assert {one.share for one in options(levelled)} == {Fraction(1, len(cells))}


def test_a_dead_option_is_shown_with_what_dominates_it():
    *_, dead = options([[4, 0], [0, 4], [1, 1]])
    assert (dead.verdict, dead.regret, dict(dead.dominated_by)) == (
        "dead",
        1,
        {"1": Fraction(1, 2), "2": Fraction(1, 2)},
    )


def test_the_best_reply_to_a_field(run, write):
    reply = run(
        "balance",
        "rock-paper-scissors",
        "--field",
        write("f.csv", "deck;usage\nRock;50%\npaper;25%\nscissors;25%\n"),
        "--json",
    ).json["field_reply"]
    assert (reply["best"], reply["gain"]) == (["paper"], "1/4")
    assert 'Did you mean "paper"' in run("balance", "rock-paper-scissors", "--field", write("f.csv", "papr,1")).refusal
    for share in ("n/a", "", "about 3"):
        assert (
            "row 2 (rock)"
            in run(
                "balance", "rock-paper-scissors", "--field", write("f.csv", f"deck,share\nrock,{share}\npaper,1")
            ).refusal
        )


def test_few_matches_are_noise_and_many_are_not(write):
    def rates(scale, seed=0):
        pairs = {"A,B": (6, 4), "A,C": (7, 3), "B,C": (5, 5)}
        text = "deck,versus,won,lost\n" + "".join(
            f"{pair},{won * scale},{lost * scale + 1}\n" for pair, (won, lost) in pairs.items()
        )
        return [
            one.viable_rate for one in zermelo.balance(zermelo.load(write("m.csv", text)), seed=seed).players[0].actions
        ]

    assert rates(1000) == [1, 0, 0] and rates(1) == rates(1) != rates(1, seed=1) and 0.1 < rates(1)[1] < 0.9


def test_a_table_that_is_not_zero_sum_gets_ranges_over_its_equilibria():
    stag, _ = zermelo.balance(zermelo.load("stag-hunt")).players[0].actions
    assert (stag.share, stag.least, stag.most) == (Fraction(3, 4), 0, 1)


def test_the_race_has_one_right_move_for_the_winner(run):
    run("new", "race")
    report = zermelo.balance(zermelo.load("race.py", set={"stones": 5}))
    assert [(one.name, one.verdict, one.regret) for one in report.players[0].actions] == [
        ("1", "must", 0),
        ("2", "dead", 2),
        ("3", "dead", 2),
    ]
    assert (report.edge, report.play.status, report.play.length, report.play.draw_rate) == (1, "exact", 3, 0)
    assert report.play.one_right_move == Fraction(5, 8)  # 1 + 2/3 of the 2 + 2/3 decisions with a choice
    assert {ban.move: ban.loss for ban in report.move_bans if ban.player == 0} == {"1": 2, "2": 2, "3": 2}
    assert report.never_needed == ((), ("1", "2", "3"))


@pytest.mark.parametrize(
    "name, edge",
    [
        ("kuhn-poker", Fraction(-1, 18)),
        ("tian-ji", -1),
        ("entry", 0),
        ("pursuit", 1),
        ("goofspiel", 0),
        ("mix-up", pytest.approx(0.0836, abs=1e-4)),
    ],
)
@pytest.mark.thinned(2)
def test_every_kind_of_rules_is_balanced(name, edge):
    report = zermelo.balance(zermelo.load(name))
    assert report.edge == edge and report.play.length > 1 and any(ban.loss > 0 for ban in report.move_bans)


@pytest.mark.interpreted
def test_equally_good_moves_are_all_right_whichever_the_strategy_uses():
    assert zermelo.balance(zermelo.load(CASES / "faults" / "indifferent.py")).play.one_right_move == 0
    tables = {
        (1, 1, 1, 1): 0,
        (1, 1, 2, 2): Fraction(1, 2),
        (1, 2, 2, 1): 0,
        (1, 1, 1, 2): Fraction(1, 2),
    }  # children of one 2x2 turn
    for cells, narrow in tables.items():
        game = TableGraphs(graphs=(((3, cells, 0), (0, (), 1), (0, (), 0)),))
        assert zermelo.balance(game, moves="0").play.one_right_move == narrow


@pytest.mark.interpreted
def test_endless_play_has_no_length(run):
    play = run("balance", "pursuit", "--set", "width=3", "--set", "height=3", "--json").json["play"]
    assert (play["length"], play["draw_rate"]) == (None, 1)
    assert "It can go on for ever" in run("balance", "pursuit", "--set", "width=3", "--set", "height=3").out
    (point,) = zermelo.sweep(zermelo.load("pursuit", set={"width": 3}), vary={"height": [3]}, threads=1).points
    assert (point.length, point.draw_rate) == (None, 1)


def test_a_long_game_is_not_taken_for_an_endless_one(run):
    run("new", "race")
    play = zermelo.balance(zermelo.load("race.py", set={"stones": 1500, "most": 1})).play
    assert (play.status, play.length, play.draw_rate) == ("exact", 1500, 0)


@pytest.mark.interpreted
@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_forced_play_lasts_and_draws_as_its_chain_does(monkeypatch, seed):
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    nodes = [
        (turn, children if turn else children[:1], 1, 1) for turn, children, _, _ in random_maze(seed, 6, (0, 0, 2))
    ]
    odds = {at: [Fraction(1, len(node[1]))] * len(node[1]) for at, node in enumerate(nodes) if node[1]}
    ending = worth(nodes, odds)
    play = zermelo.balance(Mazes(mazes=(tuple(nodes),)), moves="0").play
    assert (play.length == math.inf) == (ending < 1) and play.draw_rate == pytest.approx(1 - ending, abs=1e-6)
