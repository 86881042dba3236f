import itertools
from types import SimpleNamespace

import pytest
from learnable import Drift

import zermelo
from zermelo.model.outcomes import Method
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.sampling.probes import scattered
from zermelo.solving import lookout


class Task:
    """An exact method with a minute to go, that holds one position in `rarity`."""

    def __init__(self, game, method, rarity=1):
        self.walk, self.method = Walk(Rules(game)), method
        self.sampling, self.whole, self.short_win = True, True, None
        self.limits = SimpleNamespace(seconds=60, left=lambda: 50)
        self.proof = SimpleNamespace(
            positions=10_000, holding=lambda states: [not index % rarity for index in range(len(states))]
        )


@pytest.fixture
def verdict(monkeypatch):
    """After twenty seconds, by a clock of the test's own, at 2,000 nodes a second."""
    ticks = itertools.count()
    monkeypatch.setattr(lookout, "time", SimpleNamespace(monotonic=lambda: next(ticks) / 2))

    def watched(task):
        watcher = lookout.Lookout(task)
        return next(filter(None, (watcher.verdict(1000 * tick) for tick in range(1, 41))), None)

    return watched


def test_a_method_gives_way_only_if_it_holds_few_of_the_positions(verdict):
    game = Drift(rounds=40, takes=12)
    assert verdict(Task(game, Method.DEPTH_FIRST, rarity=5)) is None
    assert "gave its time to learning" in verdict(Task(game, Method.DEPTH_FIRST, rarity=100)).advice


def test_a_listing_is_given_more_doubt(verdict):
    game = Drift(rounds=40, takes=12)
    assert verdict(Task(game, Method.LISTING, rarity=100)) is None
    assert "gave its time to learning" in verdict(Task(game, Method.LISTING, rarity=1000)).advice


def test_a_search_whose_lines_merge_is_left_to_run(verdict):
    assert verdict(Task(zermelo.load("connect-four"), Method.ALPHA_BETA)) is None


def test_a_search_of_a_vast_tree_gives_way(verdict):
    class Spelling(zermelo.Game):
        def start(self):
            return ()

        def turn(self, state):
            return len(state) % 2

        def moves(self, state):
            return range(20) if len(state) < 40 else ()

        def play(self, state, move):
            return (*state, move)

        def score(self, state):
            return sum(state) % 3 - 1

    assert "10^52 ways" in verdict(Task(Spelling(), Method.ALPHA_BETA)).advice


def test_a_corner_where_games_linger_does_not_crowd_the_probes():
    class Lingering(zermelo.Game):
        """Twelve bits are chosen, and then the player may wait for ever."""

        def start(self):
            return ()

        def turn(self, state):
            return 0

        def moves(self, state):
            return () if state == "over" else ("wait", "over") if state == "wait" or len(state) == 12 else (0, 1)

        def play(self, state, move):
            return move if isinstance(move, str) else (*state, move)

        def score(self, state):
            return 0

    probes = scattered(Walk(Rules(Lingering())), 10)
    assert len(probes) == len(set(probes)) > 100
