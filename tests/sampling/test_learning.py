import inspect
import io

import pytest
from learnable import Drift, Lanes, Pennies, Purse, Signals

import zermelo
from zermelo.sampling import recall
from zermelo.sampling.learner import Learner


@pytest.fixture
def interpreted(monkeypatch):
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")


@pytest.fixture
def trainings(monkeypatch, tmp_path):
    """Counts the times that a network is trained, with no learnt entry in the cache at first."""
    monkeypatch.setattr("zermelo.sampling.recall.cache_folder", lambda: tmp_path)
    found, train = [], Learner.train
    monkeypatch.setattr(Learner, "train", lambda *arguments: found.append(1) or train(*arguments))
    return found


def value(game):
    return float(zermelo.solve(game, value_only=True).value[0])


@pytest.mark.parametrize("kind", [Drift, Purse])
def test_a_lone_player_comes_near_best_play_from_below(kind, unoptimised):
    game = kind(rounds=40, takes=12)
    found, best = zermelo.solve(game, budget=2000), value(game)
    assert (found.status, found.value, found.engine) == ("estimated", None, "compiled")
    assert 0.87 * best < found.estimate < best + found.uncertainty  # random play gets two thirds
    assert len(found.trend) > 2


def test_interpreted_rules_are_learnt_too(interpreted):
    found = zermelo.solve(Drift(), budget=300)
    assert (found.status, found.engine) == ("estimated", "interpreted")
    assert 0.78 * value(Drift()) < found.estimate  # random play gets two thirds


@pytest.mark.parametrize("seats", [2, 3])
def test_each_of_several_players_learns_its_own_good(seats, interpreted):
    report = zermelo.playtest(Lanes(seats=seats, rounds=2), player="learnt", games=40, budget=300)
    paying = [use for use in report.moves if use.move == "-1"]
    assert len(paying) == seats and all(use.taken < use.offered / 20 for use in paying)


def test_self_play_between_two_is_near_the_value(unoptimised):
    game = zermelo.load("pig", set={"goal": 12})
    found, best = zermelo.solve(game, budget=1000), value(game)
    assert found.status == "estimated" and abs(found.estimate - best) < 1.5 * found.uncertainty
    assert found.bounds == (-1, 1)


def test_simultaneous_turns_are_mixed(interpreted):
    report = zermelo.playtest(Pennies(), player="learnt", games=100, budget=300)
    heads = [use.taken / use.offered for use in report.moves if use.move == "heads"]
    assert heads == pytest.approx([1 / 4, 1 / 4], abs=0.12)


class TestHiddenInformation:
    @pytest.mark.thorough
    def test_what_is_seen_is_used(self):
        found = zermelo.solve(Signals(), budget=3000)
        assert found.status == "estimated" and found.estimate > 4  # of 4.5; guessing gets half

    @pytest.mark.parametrize("player", ["greedy", "learnt"])
    @pytest.mark.thinned(2)
    def test_nobody_peeks(self, player):
        class Blindfold(Signals):
            def sees(self, state, player):
                return state[2] and state[2][1]

        least, most = zermelo.playtest(Blindfold(), player=player, games=300, budget=1000).seats[0].interval
        assert least < 2.25 < most


class TestTheCache:
    @pytest.mark.thorough
    def test_it_serves_only_the_same_rules_and_seed(self, interpreted, trainings, write):
        def solved(source, seed=0, **parameters):
            game = zermelo.load(write("drift.py", source), set=parameters)
            return zermelo.solve(game, budget=50, seed=seed), len(trainings)

        source = "import zermelo\n" + inspect.getsource(Drift)
        first = solved(source)
        assert solved("# A comment.\n" + source) == first
        changed = solved(source.replace("points + die)", "points - die)"))
        assert changed[1] == 2 and changed[0].estimate > -3
        assert (solved(source, takes=4)[1], solved(source, seed=1)[1]) == (3, 4)

    def test_a_release_that_changes_the_network_learns_again(self, interpreted, trainings, tmp_path, monkeypatch):
        source = tmp_path / "networks" / "fields.py"
        source.parent.mkdir()
        monkeypatch.setattr(recall, "PACKAGE", tmp_path)
        monkeypatch.setattr(recall, "_our_own_code", recall._our_own_code.__wrapped__)
        for release in ("old", "old", "new"):
            source.write_text(release)
            zermelo.solve(Drift(), budget=50)
        assert len(trainings) == 2

    def test_a_damaged_entry_is_learnt_again_to_the_same_answer(self, interpreted, trainings, tmp_path):
        first = zermelo.solve(Drift(), budget=100)
        for entry in tmp_path.glob("*.learnt"):
            entry.write_bytes(entry.read_bytes()[:-9])
        assert zermelo.solve(Drift(), budget=100) == first and len(trainings) == 2


def test_balance_of_rules_that_are_too_big_is_by_playtest(interpreted):
    report = zermelo.balance(Drift(), budget=300)
    taking = next(ban for ban in report.move_bans if ban.move == "-1")
    assert report.status == report.play.status == taking.status == "estimated"
    assert "learnt players" in " ".join(report.notes) and taking.interval[0] > 10  # with no die there are no points


def test_a_game_in_the_terminal_learns_once(interpreted, trainings, run, write, monkeypatch):
    write("lanes.py", "import zermelo\n" + inspect.getsource(Lanes))
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n1\nquit\n"))
    outcome = run("play", "lanes.py", "--budget", 100, "--seed", 1)
    assert outcome.out.count("Player 1 plays") == 2 and len(trainings) == 1
