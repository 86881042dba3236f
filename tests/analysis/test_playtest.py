import csv
import inspect
import itertools
import json
import math
import os
import random
import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learnable import Drift, Lanes, Purse

import zermelo
from zermelo.analysis.playtest import venue
from zermelo.sampling.confidence import Histogram, Mean, share_interval

pytestmark = pytest.mark.usefixtures("unoptimised")
TIC_TAC_TOE = zermelo.load("tic-tac-toe")


@pytest.fixture
def interpreted(monkeypatch):
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")


class Wager(zermelo.Game):
    """Each player picks one of two like coins or, for player 0, a sure loss. Then player 0 wins `odds` times in 100."""

    odds: int = 70

    def start(self):
        return ()

    def turn(self, state):
        return len(state) if len(state) < 2 else zermelo.CHANCE

    def moves(self, state):
        return [("=1+1", "<b>", "fold"), ("left", "right"), (True, False), ()][len(state)]

    def weight(self, state, move):
        return self.odds if move else 100 - self.odds

    def play(self, state, move):
        return (*state, move)

    def score(self, state):
        return 1 if state[2] and state[0] != "fold" else -1


def first_move(game, view, moves):
    return moves[0]


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


class TestKnownOdds:
    def test_random_tic_tac_toe_has_the_published_odds(self):
        report = zermelo.playtest(TIC_TAC_TOE, player="random", games=200_000)
        first, second = report.seats
        assert (report.status, report.engine, report.games) == ("estimated", "compiled", 200_000)
        assert holds(first.win_interval, 737 / 1260) and holds(first.draw_interval, 8 / 63)
        assert holds(report.edge.interval, 737 / 1260 - 121 / 420) and first.interval[1] - first.interval[0] < 0.01
        assert (first.wins, first.draws, first.mean) == (second.losses, second.draws, -second.mean)
        assert holds(report.lengths.interval, 3203 / 420) and (report.lengths.least, report.lengths.most) == (5, 9)
        assert sum(count for _, count in report.lengths.counts) == report.games

    def test_best_never_loses(self):
        report = zermelo.playtest(TIC_TAC_TOE, player=["random", "best"], games=100)
        assert report.seats[1].losses == 0 < report.seats[1].wins and "plays the solution" in report.notes[0]

    def test_a_stand_in_for_best_is_named(self, interpreted):
        notes = zermelo.playtest(Drift(), games=10, budget=100).notes
        assert "stands in for best" in notes[0] and "not perfect" in notes[1]

    def test_greedy_takes_the_points_that_it_can_see(self, interpreted):
        report = zermelo.playtest(Drift(), player="greedy", games=300)
        assert holds(report.seats[0].interval, 10.5) and report.lengths.most == 3 and report.edge is None

    @pytest.mark.parametrize("odds", [50, 97])
    def test_intervals_cover_the_odds_of_a_game(self, odds):
        seats = [
            zermelo.playtest(Wager(odds=odds), player="random", games=40, seed=seed, threads=1).seats[0]
            for seed in range(60)
        ]
        assert sum(holds(seat.win_interval, odds / 150) for seat in seats) >= 54
        assert sum(holds(seat.interval, odds / 75 - 1) for seat in seats) >= 54

    def test_a_swap_tells_the_seat_from_the_player(self, interpreted):
        def last_move(game, view, moves):
            return moves[-1]

        report = zermelo.playtest(Wager(), player=[first_move, last_move], games=400)
        careful, folding = report.players
        assert holds(report.seats[0].interval, 0.4) and holds(report.edge.interval, -0.3)
        assert holds(careful.interval, 0.7) and (folding.mean, folding.games) == (-careful.mean, 800)

    def test_three_seats_rotate(self, interpreted):
        report = zermelo.playtest(Lanes(seats=3, rounds=1), player=["greedy", "random", "random"], games=200)
        greedy = report.players[0]
        assert greedy.games == 600 and holds(report.edge.interval, 0) and holds(greedy.interval, 2 * (2.5 - 2.5 / 3))

    def test_games_that_never_end_are_counted_apart(self):
        class Trap(zermelo.Game):
            players = 1

            def start(self):
                return 0

            def turn(self, state):
                return 0 if state else zermelo.CHANCE

            def moves(self, state):
                return [(1, 2), (1,), ()][state]

            def play(self, state, move):
                return move

            def score(self, state):
                return 5

        report = zermelo.playtest(Trap(), player="random", games=100)
        assert 30 < report.endless < 70 and report.seats[0].wins == 100 - report.endless and report.seats[0].mean == 5


class TestIntervals:
    @pytest.mark.parametrize("games, share", list(itertools.product([10, 100, 1000], [0.002, 0.03, 0.3, 0.5])))
    def test_a_share_is_covered(self, games, share):
        covering = (wins for wins in range(games + 1) if holds(share_interval(wins, games), share))
        assert sum(math.comb(games, wins) * share**wins * (1 - share) ** (games - wins) for wins in covering) > 0.92

    def test_a_skewed_mean_is_covered(self):
        covered = 0
        for scores in np.random.default_rng(0).geometric(0.1, (1000, 50)):
            mean = Mean()
            mean.add(scores)
            covered += holds(mean.interval(), 10)
        assert 930 < covered < 1000

    @given(st.lists(st.lists(st.integers(-99, 99), min_size=1), min_size=2))
    def test_batches_add_up_to_the_whole(self, batches):
        histogram, whole = Histogram(), np.concatenate(batches)
        for batch in batches:
            histogram.add(np.array(batch, float))
        spread = histogram.spread()
        assert (spread.mean, spread.deviation) == pytest.approx((whole.mean(), whole.std(ddof=1)), abs=1e-9)
        assert spread.quartiles == tuple(np.quantile(whole, [0.25, 0.5, 0.75], method="inverted_cdf"))


class TestMoves:
    def test_a_ban_costs_what_the_move_is_worth(self):
        report = zermelo.playtest(Wager(), player="random", games=3000)
        uses = {use.move: use for use in report.moves}
        assert all(use.offered == 3000 for use in report.moves) and uses["left"].taken + uses["right"].taken == 3000
        assert holds(uses["fold"].ban.interval, 1.4 * (2 / 3 - 1)) and uses["fold"].ban.matters
        assert holds(uses["<b>"].ban.interval, 1.4 * (2 / 3 - 1 / 2)) and not uses["left"].ban.matters

    def test_a_move_that_only_goes_with_winning_is_worth_nothing(self, interpreted):
        class Gloat(Wager):
            def turn(self, state):
                return 0 if state else zermelo.CHANCE

            def moves(self, state):
                return (True, False) if not state else () if state[1:] else ("cheer" if state[0] else "sigh", "nod")

            def score(self, state):
                return 1 if state[0] else -1

        moves = zermelo.playtest(Gloat(), player="random", games=200).moves
        assert [(use.move, use.ban.loss, use.ban.matters) for use in moves][0] == ("cheer", 0, False)

    @pytest.mark.interpreted
    def test_the_ladder_tells_skill_from_luck(self, interpreted):
        class Luck(Lanes):
            def play(self, state, move):
                return super().play(state, 1 if self.turn(state) != zermelo.CHANCE else move)

        skill, luck = (
            zermelo.playtest(kind(rounds=2), player="random", games=200, ladder=True, budget=100).ladder
            for kind in (Lanes, Luck)
        )
        assert skill[-1].weaker == "random" and skill[-1].interval[0] > 0.5
        assert [rung.win_rate for rung in luck] == [0.5] * 4


class TestOwnPlayers:
    def test_the_worst_blunder_comes_first_with_its_exact_loss(self):
        worst = zermelo.playtest(TIC_TAC_TOE, player=[first_move, "random"], games=60).blunders[0]
        values = [zermelo.solve(TIC_TAC_TOE, moves=[*worst.moves, move]).value for move in (worst.better, worst.played)]
        assert worst.loss == values[0][worst.seat] - values[1][worst.seat] == 2 and worst.status == "exact"

    @pytest.mark.parametrize("kind", [Drift, Purse])
    @pytest.mark.thinned(2)
    def test_with_no_solution_a_loss_is_shown_by_play(self, kind):
        def contrary(game, view, moves):
            return -1 if view[2] < 3 else 0

        game = kind(rounds=40, takes=12)
        worst = zermelo.playtest(game, player=contrary, games=20, budget=2000).blunders[0]
        better, played = (
            zermelo.solve(game, moves=[*worst.moves, one]).value[0] for one in (worst.better, worst.played)
        )
        assert worst.status == "estimated" and better > played and abs(better - played - worst.loss) < 2

    def test_it_need_not_know_of_bans(self, interpreted):
        def stubborn(game, view, moves):
            return "left" if view else moves[moves.index("<b>")]

        uses = {use.move: use for use in zermelo.playtest(Wager(), player=stubborn, games=300).moves}
        assert holds(uses["<b>"].ban.interval, 0.7) and uses["left"].ban.loss == 0

    def test_with_hidden_cards_it_sees_only_its_own(self):
        views = set()

        def folding(game, view, moves):
            views.add(view)
            return moves[0]

        report = zermelo.playtest(zermelo.load("kuhn-poker"), player=[folding, "best"], games=200)
        known = {seen for _, seen in zermelo.solve(zermelo.load("kuhn-poker")).policy}
        assert views <= known and "K" in report.blunders[0].position

    @pytest.mark.parametrize(
        "body, words",
        [
            ("return 1 // 0", ["ZeroDivisionError", "line 4"]),
            ("return 'ten'", ["'ten'", "line 4"]),
            ("raise SystemExit", ["SystemExit", "line 4"]),
        ],
    )
    def test_a_fault_is_named_with_its_line_and_the_moves(self, run, write, body, words):
        write("bot.py", f"def bot(game, view, moves):\n    if len(moves) > 6:\n        return moves[0]\n    {body}\n")
        refusal = run("playtest", "tic-tac-toe", "--player", "bot.py:bot").refusal
        assert all(word in refusal for word in ["bot.py", "1 2 3", *words])

    def test_a_player_may_not_change_the_state(self, interpreted):
        class Listed(Wager):
            def start(self):
                return []

            def play(self, state, move):
                return [*state, move]

        with pytest.raises(zermelo.RulesError, match="changed the state"):
            zermelo.playtest(Listed(), player=lambda game, view, moves: view.append(0) or moves[0])

    def test_its_own_dice_repeat_and_leave_the_callers_alone(self, interpreted):
        def wild(game, view, moves):
            return random.choice(moves)

        before = random.getstate()
        first, again = (zermelo.playtest(Wager(), player=wild, games=50) for _ in range(2))
        assert first == again and random.getstate() == before and all(use.taken for use in first.moves)


class TestWhereItIsPlayed:
    def test_threads_and_engines_give_the_same_results(self, monkeypatch):
        one, two = (zermelo.playtest(Wager(), player="random", games=600, threads=count) for count in (1, 2))
        monkeypatch.setenv("ZERMELO_INTERPRET", "1")
        slow = zermelo.playtest(Wager(), player="random", games=600, threads=1)
        assert one == two and (one.engine, one.seats, one.moves) == ("compiled", slow.seats, slow.moves)

    @pytest.mark.thorough
    def test_processes_give_the_same_results(self, write, monkeypatch):
        bot = write("bot.py", "import random\ndef bot(game, view, moves):\n    return random.choice(moves)\n")
        options = {"player": f"{bot}:bot", "games": 30}
        here, started, locally = zermelo.playtest(TIC_TAC_TOE, threads=1, **options), [], venue.locally
        monkeypatch.setattr(venue, "locally", lambda *arguments: started.append(1) or locally(*arguments))
        monkeypatch.setattr(venue, "_WATCHED", 0)
        monkeypatch.setattr(venue, "_WORTH_SENDING", -1)
        assert zermelo.playtest(TIC_TAC_TOE, threads=2, **options) == here and started


class TestTheCommand:
    def test_out_writes_files_in_which_text_stays_text(self, run, write, tmp_path):
        write("wager.py", "import zermelo\n" + inspect.getsource(Wager))
        answer = run("playtest", "wager.py", "--player", "random", "--out", "out", "--json").json
        out = tmp_path / "out"
        page, moves = (out / "playtest.html").read_text(), (out / "moves.csv").read_text(encoding="utf-8-sig")
        assert json.loads((out / "playtest.json").read_text())["seats"] == answer["seats"]
        assert "<svg" in page and "&lt;b&gt;" in page and "<b>" not in page and "src=" not in page
        assert "'=1+1" in {row["move"] for row in csv.DictReader(moves.splitlines())}

    def test_one_game_with_no_known_range_shows_no_interval(self, run, write, interpreted):
        write("drift.py", "import zermelo\n" + inspect.getsource(Drift))
        assert "(all alike)" in run("playtest", "drift.py", "--player", "random", "--games", 1).out

    def test_the_balance_of_a_game_too_big_is_by_learnt_play(self, run, write):
        write("drift.py", "import zermelo\n" + inspect.getsource(Drift))
        report = " ".join(run("balance", "drift.py", "--set", "rounds=40", "--budget", 300).out.split())
        assert report.startswith("Best play gets at least about") and "too big to solve" in report
        assert "Learnt play" in report and "ends at 0 in" in report and "edge" not in report

    def test_what_a_player_prints_stays_out_of_the_json(self, run, write):
        write("bot.py", "print('hello')\ndef bot(game, view, moves):\n    print('hm')\n    return moves[0]\n")
        outcome = run("playtest", "tic-tac-toe", "--player", "bot.py:bot", "--games", 3, "--json")
        assert outcome.json["games"] == 3 and "hello\nhm\n" in outcome.err

    def test_ctrl_c_reports_the_games_so_far(self, interpreted):
        calls = itertools.count()

        def stopping(game, view, moves):
            if next(calls) == 2000:
                os.kill(os.getpid(), signal.SIGINT)
            return moves[0]

        with pytest.raises(KeyboardInterrupt) as stop:
            zermelo.playtest(Wager(), player=stopping, games=10**6, threads=1)
        assert 0 < stop.value.result.games < 10**5 and "Ctrl-C" in stop.value.result.notes[-1]

    @pytest.mark.parametrize(
        "arguments, words",
        [
            ("tic-tac-toe --player gredy", 'Did you mean "greedy"'),
            ("tic-tac-toe --player best --player best --player best", "2 seats"),
            ("tic-tac-toe --player none.py:bot", "none.py"),
            ("tic-tac-toe --games 0", "--games"),
            ("rock-paper-scissors", "table"),
        ],
    )
    def test_bad_input_is_refused(self, run, arguments, words):
        assert words in run("playtest", *arguments.split()).refusal
