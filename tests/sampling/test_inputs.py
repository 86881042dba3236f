"""Compiled code reads from a state's bytes the same network inputs that Python reads from the object."""

import random
from pathlib import Path

import pytest

import zermelo
from zermelo.compiler.marks import kernel
from zermelo.model.limits import Limits
from zermelo.networks.fields import Reader, Schema
from zermelo.networks.network import Network
from zermelo.sampling.appraisal import Mind, foresee
from zermelo.sampling.desk import START, Desk
from zermelo.solving.solver import Solver

RULES = Path(__file__).parent.parent / "cases" / "rules"


@kernel
def read(rules, desk, mind, network):
    foresee(rules, desk, mind, network, 0, START, 0)


@pytest.mark.parametrize("name", ["deck_builder", "game_2048", "shut_the_box", "ur", "breakthrough"])
@pytest.mark.thinned(2)
def test_both_engines_see_a_state_alike(name, unoptimised):
    solver = Solver(zermelo.load(RULES / f"{name}.py"), Limits())
    rules, walks = solver.rules, []
    for seed in range(12):
        with solver.walk() as walk:
            walks += [walk.copy() for _ in walk.wander(random.Random(seed), 30)]
    states = [rules.written(walk.state) for walk in walks]
    schema = Schema.of(states, rules.contents)

    def packed_inputs(program, walk):
        assert program.engine == "compiled"
        mind = Mind.of(program, rules, schema, False)
        program.run(read, Desk.of(program, walk), mind, Network.blank(1))
        used = slice(1, mind.inputs.used[0])
        return sorted(zip(mind.inputs.keys[used].tolist(), mind.inputs.weights[used].tolist()))

    for walk, state in list(zip(walks, states))[::17]:
        packed = solver.workspace.engine.run(walk, lambda program, walk=walk: packed_inputs(program, walk))
        plain = sorted(Reader(schema, rules.contents).inputs(state))
        assert [key for key, _ in packed] == [key for key, _ in plain]
        assert [weight for _, weight in packed] == pytest.approx([weight for _, weight in plain], abs=1e-5)
