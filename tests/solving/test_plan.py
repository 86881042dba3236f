"""The plan goes on from what a method met, and says truly why it stopped."""

import os
import signal
import time

import pytest
from oracles import Graphs

import zermelo
from zermelo.model.limits import Cause, Limits, listener
from zermelo.model.outcomes import Method
from zermelo.solving.solver import Solver


def outcome(game, **limits):
    solver = Solver(zermelo.load(game) if isinstance(game, str) else game, Limits.of(**limits))
    return solver.outcome(solver.walk())


class Corridor(Graphs):
    """Random games are over before the last room, so only the search finds what is there."""

    def start(self):
        return 0, 0


@pytest.mark.parametrize(
    "room, trait, method",
    [((2, (101, 102), 0), "chance", Method.INDUCTION), ((1, (99, 101), 0), "loops", Method.RETROGRADE)],
)
def test_a_trait_that_the_search_meets_is_returned_and_the_plan_goes_on(room, trait, method):
    game = Corridor(graphs=((*((0, (step + 1,), 0) for step in range(100)), room, (0, (), 4), (0, (), 1)),))
    assert not getattr(Solver(game, Limits()).traits, trait)
    found = outcome(game)
    assert getattr(found.traits, trait) and found.method is method and found.stop is None
    assert found.solution.value[0] == (2 if trait == "chance" else 0)


@pytest.mark.parametrize(
    "game, limits, cause",
    [
        ("kalah", {"budget": 100}, Cause.NODES),
        ("connect-four", {"seconds": 0.05}, Cause.TIME),
        ("pig", {"memory": "16M", "budget": 10**6}, Cause.MEMORY),
        ("mix-up", {}, Cause.SIZE),
    ],
)
def test_the_outcome_says_why_it_stopped(game, limits, cause, unoptimised, monkeypatch):
    monkeypatch.setattr("zermelo.solving.by_learning._is_hurried", lambda task: True)
    monkeypatch.setattr("zermelo.solving.by_sampling.NODES_A_SAMPLE", 10**4)
    found = outcome(game, **limits)
    assert found.stop.cause is cause and found.stop.advice in found.solution.notes


@pytest.fixture
def press_at():
    """Press Ctrl-C once, when the progress first says these words."""
    tokens = []

    def arm(words):
        pressed = []

        def hear(doing):
            if words in doing and not pressed:
                pressed.append(signal.raise_signal(signal.SIGINT))

        tokens.append(listener.set(hear))

    yield arm
    listener.reset(tokens[0])
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    "game, options, words, status",
    [
        ("connect-four", {}, "searching", "estimated"),
        ("pig", {}, "listing", "estimated"),
        ("goofspiel", {"moves": "1 1+4"}, "solving exactly", "bounded"),
        ("leduc-poker", {}, "unfolding", "estimated"),
        ("leduc-poker", {}, "linear program", "bounded"),
        ("connect-four", {"budget": 1000}, "sampling", "estimated"),
        ("chicken", {"all": True}, "listing vertices", "exact"),
        ("entry", {"all": True}, "listing vertices", "exact"),
    ],
)
def test_ctrl_c_gives_what_is_known_whatever_is_running(press_at, monkeypatch, game, options, words, status):
    monkeypatch.setattr("zermelo.model.interrupts.PATIENCE", 60)  # on a slow machine the result would be given up
    press_at(words)
    with pytest.raises(zermelo.Interrupted) as caught:
        zermelo.solve(zermelo.load(game), **options)
    assert caught.value.result.status == status


def test_ctrl_c_reaches_a_rule_that_never_returns():
    class Stuck(Corridor):
        def moves(self, state):
            if state[1] == 99:
                os.kill(os.getpid(), signal.SIGINT)
                deadline = time.monotonic() + 60
                while time.monotonic() < deadline:
                    pass
                raise AssertionError("Ctrl-C never got through")
            return [0]

        def play(self, state, move):
            return 0, state[1] + 1

        def turn(self, state):
            return 0

    with pytest.raises(KeyboardInterrupt):
        zermelo.solve(Stuck())


def test_engine_describes_the_exact_method_when_only_the_sampler_is_interpreted():
    class Hinted(type(zermelo.load("dice-duel"))):
        def candidates(self, state):
            try:
                return list(self.moves(state))
            finally:
                os.getpid()

    solution = zermelo.solve(Hinted(), budget=100)
    assert (solution.status, solution.engine) == ("estimated", "compiled")
    assert solution.notes[-1].startswith("The sampler was interpreted")


def test_a_solver_that_was_stopped_answers_the_next_question_in_full():
    from zermelo.model.limits import Limits
    from zermelo.solving.solver import Solver

    def hear(doing):
        if "solving exactly" in doing and not heard:
            heard.append(doing)
            solver.limits.ctrl_c.pressed = True

    heard, solver = [], Solver(zermelo.load("goofspiel", set={"cards": 3}), Limits(progress=hear))
    with pytest.raises(KeyboardInterrupt):
        solver.attempt(solver.walk())
    solver.limits.ctrl_c.pressed = False
    assert solver.attempt(solver.walk()).solution.value == (0, 0)
