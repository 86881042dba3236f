"""Packed keys, threads and the memory limit change no answer."""

import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from real_games import FOLDER

import zermelo
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph import breadth_first, depth_first, intervals, key_order
from zermelo.graph.codebook import Codebook, pack_anew
from zermelo.graph.key_table import KeyTable
from zermelo.search import prover
from zermelo.solving import by_descent, by_listing


@kernel
def _packed(book, keys, row):
    return pack_anew(book, keys, 0, row, True) + 0


@settings(max_examples=30)
@given(st.lists(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-2, 2), min_size=3, max_size=3), min_size=2))
def test_different_states_get_different_keys_and_a_key_never_changes(rows):
    rows = np.array(rows, np.int64)
    book, keys = Codebook.of(rows[0].tobytes(), 1 << 24), []
    for row in rows:
        assert native(_packed)(book, key := np.zeros(book.room, np.int32), row)
        keys.append(int.from_bytes(key.tobytes(), "little"))
    assert keys == [sum(own[byte] for own, byte in zip(book.as_numbers(), row.tobytes())) for row in rows]
    assert len(set(keys)) == len(np.unique(rows, axis=0))


class Walkers(zermelo.Game):
    """Two walkers on wide tracks, so that keys outgrow a word while the game is solved."""

    length: int = 60
    dice: bool = False

    def start(self):
        return 0, 0, 0, 0, 0

    def turn(self, state):
        return zermelo.CHANCE if self.dice and state[4] == 2 else state[4] % 2

    def moves(self, state):
        return [] if max(state[:2]) >= self.length else [1, 2, 5]

    def play(self, state, step):
        first, second = (state[0], state[1] + step) if state[4] else (state[0] + step, state[1])
        return first, second, first**5 * 7919, second**5 * -104729, (state[4] + 1) % 3

    def score(self, state):
        return state[0] % 7 - state[1] % 5


def test_threads_list_the_same_positions_in_the_same_order(monkeypatch):
    monkeypatch.setattr(breadth_first, "_WORTH_SHARING", 5)
    monkeypatch.setattr(breadth_first, "_LANE_BYTES", 0)
    alone, together = (zermelo.solve(Walkers(), whole=True, threads=threads) for threads in (1, 4))
    assert alone == together and list(alone.policy.items()) == list(together.policy.items())
    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    plain = zermelo.solve(Walkers(), whole=True)
    assert (plain.positions, plain.value, list(plain.policy)) == (alone.positions, alone.value, list(alone.policy))


def test_threads_going_depth_first_agree_with_a_listing(monkeypatch):
    listed = zermelo.solve(Walkers(), whole=True)
    monkeypatch.setattr(by_listing, "MANY_MOVES", 0)
    monkeypatch.setattr(depth_first, "_SOLO_NODES", 0)
    deep = zermelo.solve(Walkers(), whole=True, threads=4)
    assert "depth first" in deep.method and (deep.positions, len(deep.policy)) == (listed.positions, len(listed.policy))
    for state in list(listed.policy)[::97]:
        assert deep.at(state).moves == listed.at(state).moves


def test_with_chance_a_full_table_keeps_the_costly_positions_and_still_proves_bounds(monkeypatch):
    game = Walkers(dice=True)
    exact = zermelo.solve(game, whole=True)
    monkeypatch.setattr(by_listing, "MANY_WITH_CHANCE", 0)
    monkeypatch.setattr(KeyTable, "bytes_each", lambda self, width: (2 << 30) / (0.8 * exact.positions))
    monkeypatch.setattr(by_descent, "_A_POSITION", 1 << 40)
    monkeypatch.setattr(breadth_first.BreadthFirst, "finished", lambda *_: None)
    forgetful = zermelo.solve(game, threads=2)
    assert forgetful.nodes > exact.nodes
    for twin in (forgetful, pickle.loads(pickle.dumps(forgetful))):
        for state in list(exact.policy)[::900]:
            least, most = twin.at(state).bounds or (twin.at(state).value[0],) * 2
            assert least <= exact.at(state).value[0] <= most < least + 1e-11
    with pytest.raises(zermelo.LimitError, match="too many positions"):
        len(forgetful.policy)


class Ring(zermelo.Game):
    """One loop of thousands of positions, from each of which a die leaves, for a prize, or goes on."""

    def start(self):
        return 0, 0

    def turn(self, state):
        return (0, 1, zermelo.CHANCE)[state[1]]

    def moves(self, state):
        return [] if state[1] == 3 else [1, 2, 7]

    def play(self, state, step):
        if state[1] == 2 and step == 7:
            return zermelo.Step((state[0], 3), state[0] % 3)
        return (state[0] * 5 + step) % 1009, (state[1] + 1) % 3

    def score(self, state):
        return state[0] % 11 - 5


def test_bounds_from_a_compact_copy_on_two_threads_hold_the_values_of_plain_iteration():
    values = np.zeros((3, 1009))
    places = np.arange(1009)
    onward = [(places * 5 + step) % 1009 for step in (1, 2, 7)]
    for _ in range(200):
        values[2] = (values[0, onward[0]] + values[0, onward[1]] + places % 3 + places % 11 - 5) / 3
        values[1] = values[2][onward].min(axis=0)
        values[0] = values[1][onward].max(axis=0)
    solution = zermelo.solve(Ring(), threads=2, whole=True)
    assert solution.positions > 1.5 * intervals.SMALLEST
    for state in list(solution.policy)[::50]:
        here = solution.at(state)
        least, most = here.bounds or (here.value[0],) * 2
        assert least - 1e-13 <= values[state[::-1]] <= most + 1e-13 and most - least < 1e-11


@pytest.mark.thorough
def test_a_table_is_read_in_the_order_of_its_keys_a_part_at_a_time(monkeypatch, tmp_path):
    monkeypatch.setattr(key_order, "_PART_BYTES", 5000)
    whole = zermelo.solve(Walkers(), save=tmp_path / "walkers")
    saved = zermelo.solve(Walkers(), saved=tmp_path / "walkers")
    assert dict(saved.policy.items()).keys() == dict(whole.policy.items()).keys()


@pytest.mark.parametrize("name", ["kalah", "pursuit"])
@pytest.mark.thinned(2)
def test_past_the_memory_limit_a_whole_solve_says_how_far_it_got(run, name, monkeypatch):
    monkeypatch.setattr("zermelo.model.gauge._FLOOR", 1 << 30)  # the solver's own count is what is tested
    flags = ["--set", "width=60", "--set", "height=60"] if name == "pursuit" else []
    message = run("solve", name, *flags, "--whole", "--memory", "16M").refusal
    assert re.search(r"not solved whole.* at [\d,]{7,} positions.* more than \d+ MiB.*--memory", message)


def best_of_the_row(coins):
    worths = np.zeros(len(coins) + 1, np.int64)
    for length in range(1, len(coins) + 1):
        worths = np.maximum(coins[: len(worths) - 1] - worths[1:], coins[length - 1 :] - worths[:-1])
    return int(worths[0])


@pytest.mark.parametrize("fits", [True, False])
@pytest.mark.thinned(2)
def test_a_search_that_revisits_gives_way_and_goes_on_if_the_whole_game_does_not_fit(fits, monkeypatch):
    monkeypatch.setattr(prover, "_PATIENCE", 0)
    monkeypatch.setattr(prover, "_MOST_VISITS", 1)
    if not fits:
        monkeypatch.setattr(KeyTable, "make_room", lambda *_: False)
    game = zermelo.load(FOLDER / "coins_in_a_row.py", set={"n": 400})
    solution = zermelo.solve(game)
    assert solution.value[0] == best_of_the_row(np.array(type(game).play.__globals__["A"][:400]))
    assert solution.method == ("backward induction, depth first" if fits else "alpha-beta search")
