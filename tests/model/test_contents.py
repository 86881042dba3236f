"""Every natural state runs, and is one position with any other that holds the same."""

import copy
import datetime
import mmap
import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import Graphs, minimax, random_graph

import zermelo
from zermelo.model.contents import Contents
from zermelo.model.identity import Reach
from zermelo.model.numbers import odds

pytestmark = pytest.mark.usefixtures("unoptimised")

RULES = """import collections, copy, dataclasses, types
import numpy
import zermelo

@dataclasses.dataclass
class Record:
    cells: list
    log: list = dataclasses.field(default_factory=list, compare=False)

class Plain:
    def __init__(self, cells): self.cells = cells

class Slotted:
    __slots__ = ("cells",)
    def __init__(self, cells): self.cells = cells

class Hashed(Plain):
    def __eq__(self, other): return self.cells == other.cells
    def __hash__(self): return hash(tuple(self.cells))

def cells(state):
    return {cells}

class Nim(zermelo.Game):
    def start(self):
        return {start}
    def turn(self, state):
        return int(cells(state)[3])
    def moves(self, state):
        return [(heap, take) for heap in range(3) for take in range(1, cells(state)[heap] + 1)]
    def play(self, state, move):
        state = {copy}
        cells(state)[move[0]] -= move[1]
        cells(state)[3] = 1 - cells(state)[3]
        return state
    def score(self, state):
        return 1 if cells(state)[3] else -1
"""
CHANGING_LINE = 33
STATES = {
    "a list": ("[2, 3, 4, 0]", "state"),
    "a dict": ("{0: 2, 1: 3, 2: 4, 3: 0}", "state"),
    "a Counter": ("collections.Counter({0: 2, 1: 3, 2: 4})", "state"),
    "a defaultdict": ("collections.defaultdict(int, {0: 2, 1: 3, 2: 4, 3: 0})", "state"),
    "a deque": ("collections.deque([2, 3, 4, 0])", "state"),
    "a bytearray": ("bytearray([2, 3, 4, 0])", "state"),
    "an array": ("numpy.array([2, 3, 4, 0])", "state"),
    "a list in a tuple": ("({1, 2}, [2, 3, 4, 0])", "state[1]"),
    "a dataclass": ("Record([2, 3, 4, 0])", "state.cells"),
    "a plain object": ("Plain([2, 3, 4, 0])", "state.cells"),
    "an object with slots": ("Slotted([2, 3, 4, 0])", "state.cells"),
    "a hashable object": ("Hashed([2, 3, 4, 0])", "state.cells"),
    "a namespace": ("types.SimpleNamespace(cells=[2, 3, 4, 0])", "state.cells"),
}


def nim(write, kind, copier="copy.deepcopy(state)"):
    start, cells = STATES[kind]
    return write("nim.py", RULES.format(start=start, cells=cells, copy=copier))


@pytest.mark.parametrize("kind", STATES)
@pytest.mark.thinned(4)
def test_a_state_of_any_kind_gives_the_same_solution_and_the_same_positions(write, kind):
    game = zermelo.load(nim(write, kind))
    solution = zermelo.solve(game)
    assert (solution.value[0], solution.best_moves) == (1, ("(2,3)",))
    assert solution.engine == ("interpreted" if kind == "an array" else "compiled"), solution.notes
    for policy in (solution.policy, pickle.loads(pickle.dumps(solution)).policy):
        assert len(policy) == 110 and policy[game.start()] == ({"(2,3)": 1}, {})
        assert all(type(state) is type(game.start()) and state in policy for state in policy)


@pytest.mark.parametrize(
    "command", ["balance", "cost", "check", "solve --steps", "solve --budget 5", "solve --out out"]
)
@pytest.mark.thinned(3)
def test_every_command_takes_such_a_state(run, write, command):
    name, *flags = command.split()
    answer = run(name, nim(write, "a dataclass"), *flags, "--json", "--seconds", 3).json
    assert answer["status"] in ("exact", "estimated") and not answer.get("faults")


@pytest.mark.parametrize("kind", STATES)
def test_rules_that_change_their_state_get_the_line(run, write, kind):
    assert (
        f"line {CHANGING_LINE}, in play: `play` changes its state in place"
        in run("solve", nim(write, kind, "state")).refusal
    )


def test_a_shallow_copy_that_shares_a_list_is_caught(run, write):
    assert f"line {CHANGING_LINE}, in play" in run("solve", nim(write, "a dataclass", "copy.copy(state)")).refusal


def test_a_change_deep_in_a_listing_to_a_list_of_the_first_state_gets_its_line(monkeypatch):
    class Shared(zermelo.Game):
        def start(self):
            return 0, 0, []

        def turn(self, state):
            return zermelo.CHANCE

        def moves(self, state):
            return range(9) if state[0] < 4 else []

        def play(self, state, move):
            if state[1] + move == 32:
                state[2].append(move)
            return state[0] + 1, state[1] + move, state[2]

        def score(self, state):
            return 0

    monkeypatch.setenv("ZERMELO_INTERPRET", "1")
    with pytest.raises(zermelo.RulesError, match=r"line \d+, in play: `play` changes its state in place here"):
        zermelo.solve(Shared())


def test_a_change_that_only_best_play_reaches_is_caught():
    class Rare(zermelo.Game):
        def start(self):
            return [0]

        def turn(self, state):
            return 0

        def moves(self, state):
            return range(5) if 0 <= state[0] < 40 else ()

        def play(self, state, move):
            if state[0] == 30 and move == 3:
                state[0] = 39
            return [state[0] + 1 if move == 3 else -1]

        def score(self, state):
            return state[0]

    with pytest.raises(zermelo.RulesError, match=rf"line {Rare.play.__code__.co_firstlineno + 2}, in play.* 3 3 3"):
        zermelo.solve(Rare())


class Side:
    pass


WHITE, BLACK = Side(), Side()


def test_constants_that_hold_the_same_are_still_different():
    class Pick(zermelo.Game):
        def start(self):
            return [None, 0]

        def turn(self, state):
            return 0

        def moves(self, state):
            return [[0, 1], [0], []][state[1]]

        def play(self, state, move):
            return [state[0] or (WHITE, BLACK)[move], state[1] + 1]

        def score(self, state):
            return int(state[0] is BLACK)

    assert zermelo.solve(Pick(), steps=True).best_moves == ("1",)


def test_an_extensions_object_is_not_taken_for_an_empty_one():
    class Clock(datetime.date):
        __hash__ = None

    class Sealed(mmap.mmap):
        pass

    held = Contents(Reach()).held
    assert held(Clock(2000, 1, 1)) == held(Clock(2000, 1, 1)) != held(Clock(2000, 1, 2))
    assert held(Sealed(-1, 1)) != held(Sealed(-1, 1))


def test_a_sight_may_be_a_list():
    class Listed(type(zermelo.load("kuhn-poker"))):
        def sees(self, hand, player):
            return super().sees(hand, player).split()

    solution = zermelo.solve(Listed())
    assert solution.value[0] == Fraction(-1, 18) and all(key in solution.policy for key in solution.policy)


DATA = st.recursive(
    st.integers(0, 2) | st.sampled_from("ab"),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.tuples(inner, inner)
        | st.dictionaries(st.integers(0, 2), inner, max_size=2)
        | st.sets(st.integers(0, 2))
    ),
    max_leaves=4,
)


@given(st.lists(DATA, min_size=2, max_size=8))
def test_two_states_are_one_position_just_when_python_calls_them_equal(states):
    held = [Contents(Reach()).held(eval(repr(state))) for state in states]
    assert [[one == other for one in held] for other in held] == [[one == other for one in states] for other in states]
    assert held == [Contents(Reach()).held(copy.deepcopy(eval(repr(state)))) for state in states]


def test_one_list_in_two_places_is_not_two_lists():
    held, row = Contents(Reach()).held, [0]
    assert held([row, row]) != held([[0], [0]]) and held([row, row]) == held(copy.deepcopy([row, row]))
    assert held({"a": 1, "b": 2}) == held({"b": 2, "a": 1})


@given(st.integers(1, 5000), st.integers(1, 50_000))
def test_a_float_that_was_a_simple_fraction_is_that_fraction_as_a_weight(top, bottom):
    assert odds(top / bottom) == Fraction(top, bottom)
    assert all(odds(1 - (1 - 10**-places)) == Fraction(1, 10**places) for places in range(1, 10))
    assert odds(1 - bottom / (bottom + top)) == Fraction(top, bottom + top)
    assert odds(0.123456789012) == Fraction("0.123456789012")


@pytest.mark.parametrize("interpret", ["", "1"])
@pytest.mark.parametrize(
    "given_", [(1 / 6, 2 / 6, 3 / 6), (0.1, 0.2, 0.3), (Fraction(1, 7), Fraction(2, 7), Fraction(3, 7))]
)
@pytest.mark.thinned(2)
def test_probabilities_give_what_whole_weights_give(monkeypatch, interpret, given_):
    monkeypatch.setenv("ZERMELO_INTERPRET", interpret)

    class Likely(Graphs):
        def weight(self, state, move):
            return given_[move]

    graphs = tuple(random_graph(seed, 15, (0, 1, 2, 2)) for seed in range(8))
    value = minimax(Graphs(graphs=graphs))
    solutions = [zermelo.solve(Likely(graphs=graphs), moves=[number]) for number in range(8)]
    assert [one.value[0] for one in solutions] == [value((number, 0)) for number in range(8)]
    assert solutions[0].engine == ("interpreted" if interpret else "compiled")

    sampled = zermelo.solve(
        Likely(graphs=(((2, (1, 2, 3), 0), (0, (), 6), (0, (), 0), (0, (), -6)),)), moves="0", budget=1
    )
    assert abs(sampled.estimate + 2) < 2 * sampled.uncertainty


@pytest.mark.parametrize("weight", [-0.5, float("nan"), float("inf"), "1/2", None])
def test_a_weight_that_is_no_number_from_zero_up_is_refused(weight):
    class Odd(Graphs):
        def weight(self, state, move):
            return weight

    with pytest.raises(zermelo.RulesError, match="`weight` returned"):
        zermelo.solve(Odd(graphs=(((2, (1, 1), 0), (0, (), 1)),)))
