"""States of any make go into a spot and out again, and have one key just when they are one position."""

import copy
import dataclasses
from collections import Counter, deque
from fractions import Fraction

from hypothesis import example, given, settings
from hypothesis import strategies as st

import zermelo
from zermelo.compiler.kernel import Compiler
from zermelo.compiler.marks import kernel
from zermelo.compiler.memory import Buffer
from zermelo.compiler.shapes import WORD, Struct
from zermelo.engine.layout import Layout
from zermelo.engine.observing import Observer
from zermelo.model.rules import Rules


@dataclasses.dataclass
class Crate:
    holds: object
    note: int = dataclasses.field(default=0, compare=False)


PLAIN = st.sampled_from([0, 1, 8, 16, -300, None, "a", "b", "made up", "♔x", 0.5, 1.0, -0.0])
KEYS = PLAIN | st.tuples(PLAIN, PLAIN) | st.frozensets(st.sampled_from([0, 8, 16, Fraction(1, 3)]))
STATES = st.recursive(
    KEYS,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.lists(inner, max_size=2).map(deque),
        st.sets(KEYS, max_size=6),
        st.dictionaries(KEYS, inner, max_size=3),
        st.dictionaries(st.integers(0, 3), st.integers(0, 2)).map(Counter),
        st.builds(Crate, inner, st.integers(0, 1)),
    ),
    max_leaves=4,
)


def turned(thing):
    """An equal state, in which whatever may differ does."""
    if isinstance(thing, dict):
        return type(thing)({key: turned(thing[key]) for key in reversed(thing)})
    if isinstance(thing, Crate):
        return Crate(turned(thing.holds), 1 - thing.note)
    if isinstance(thing, set | frozenset):
        return type(thing)(reversed(list(thing)))
    return type(thing)(map(turned, thing)) if isinstance(thing, list | tuple | deque) else thing


@kernel
def _pass_along(spots, count):
    for place in range(count):
        spots[count + place].state = copy.deepcopy(spots[place].state)


@settings(max_examples=25)
@example([0.5, frozenset([0, 8])])
@given(st.lists(STATES, min_size=2, max_size=2))
def test_compiled_code_keeps_a_state_and_its_identity(drawn):
    rules, compiler, layout = Rules(zermelo.load("tic-tac-toe")), Compiler(), Layout()
    states = [rules.contents.held(state) for state in (*map(turned, drawn), *map(turned, map(turned, drawn)))]
    for state in states:
        layout = layout.with_state(state, Observer(rules, compiler.alphabet))
    spot = Struct.of(state=layout.stored_state())
    spots = Buffer(spot, 2 * len(states), compiler.alphabet)
    for place, state in enumerate(states):
        spots[place].state = state

    compiler.run(_pass_along, spots, len(states), quick=True)

    keys = [spots.data[place * spot.size :][: spot.key_words * WORD] for place in range(2 * len(states))]
    for place, state in enumerate(states):
        assert rules.contents.held(spots[len(states) + place].state) == state
        assert [key == keys[place] for key in keys] == [other == state for other in states] * 2
