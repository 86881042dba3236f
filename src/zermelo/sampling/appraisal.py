"""What the network makes of a position, and of each move in one."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats
from zermelo.compiler.builtins.intrinsics import forget, real
from zermelo.compiler.kernel import Ready, native
from zermelo.compiler.marks import compiled_as, kernel, routine
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.engine.program import Compiled, Program
from zermelo.model.rules import BOTH, Rules
from zermelo.networks.fields import Reader, Schema
from zermelo.networks.network import Inputs, Network, add_input, forward
from zermelo.networks.packed_fields import Script, read_packed
from zermelo.sampling.desk import PLAYING, Desk, is_over, outputs_of, pay, play
from zermelo.sampling.regret_matching import Grid, Mixes, cell_odds, match_regrets

_ROUNDS = 32  # of regret matching


class Mind(NamedTuple):
    """One thread's means to value positions."""

    script: Any  # a `Script`, or in the interpreter a `Reader`
    inputs: Inputs
    worths: Floats  # of each of the desk's moves
    mixes: Mixes
    sees_the_end: int  # whether to ask after each move if the game is over, which costs a list of moves

    @classmethod
    def of(cls, program: Program, rules: Rules, schema: Schema, sees_the_end: bool) -> "Mind":
        outputs = outputs_of(program.rules)
        script: Any
        if isinstance(program, Compiled):
            script = Script.of(program, schema, rules.contents)
        else:
            script = Reader(schema, rules.contents)
        worths = np.zeros((2 * program.rules.most_moves + 1) * outputs)
        mixes = Mixes.blank(program.rules.most_moves)
        return cls(script, Inputs.of(schema.room, outputs), worths, mixes, int(sees_the_end))


@routine
@kernel
def _foresee_packed(script: Script, inputs: Inputs, network: Network, which: int, spots: Any, at: int, by: int) -> None:
    inputs.used[0] = 0
    add_input(inputs, by, 1.0)
    read_packed(script, spots[at], inputs)
    forward(network, which, inputs)


def _foresee_compiled(rules: Any, mind: Mind, network: Network, which: int, spots: Any, at: int, by: int) -> None:
    _foresee_packed(mind.script, mind.inputs, network, which, spots, at, by)


_ready: list[tuple[Any, ...]] = [()]  # the interpreter's last network and inputs, which are slow to flatten


@compiled_as(_foresee_compiled)
def _foresee(rules: Any, mind: Mind, network: Network, which: int, spots: Any, at: int, by: int) -> None:
    """What is still to be won from a position, in `mind.inputs.values`. The key `by` says who has just moved."""
    mind.inputs.fill([(by, 1.0), *mind.script.inputs(rules.written(spots[at].state))])
    ready = _ready[0]
    if not ready or ready[0].argument is not network or ready[1].argument is not mind.inputs:
        ready = _ready[0] = Ready(network), Ready(mind.inputs)
    native(forward)(ready[0], which, ready[1])


@kernel
def foresee(rules: KernelRules, desk: Desk, mind: Mind, network: Network, which: int, at: int, turn: int) -> None:
    desk.clerk[0].work += PLAYING
    _foresee(rules, mind, network, which, desk.spots, at, turn - BOTH)


@kernel
def banked(rules: KernelRules, spot: Spot, output: int) -> float:
    found = 0.0
    for player, points in enumerate(rules.banked(spot)):
        if player == output:
            found = real(points) / rules.scale
    return found


class Turn(NamedTuple):
    """A decision whose moves are listed."""

    spot: int
    first: int
    moves: int
    mover: int
    depth: int


@kernel
def appraise_moves(
    rules: KernelRules, desk: Desk, mind: Mind, network: Network, which: int, turn: Turn, at: int
) -> None:
    """Write each move's worth, trying it in the spot `at`. Its share is 1 if it is known to end the game, else 0."""
    outputs = outputs_of(rules)
    for index in range(turn.moves):
        place = turn.first + index
        play(rules, desk, turn.spot, at, turn.first, index)
        if mind.sees_the_end and is_over(rules, desk, at):
            pay(rules, desk.spots, at, mind.worths, place * outputs)
            desk.shares[place] = 1.0
        else:
            foresee(rules, desk, mind, network, which, at, turn.mover)
            for output in range(outputs):
                won = banked(rules, desk.spots[at], output)
                mind.worths[place * outputs + output] = mind.inputs.values[output] + won
            desk.shares[place] = 0.0
        forget()
        desk.clerk[0].plies -= 1


@kernel
def worth_to(rules: KernelRules, worths: Floats, place: int, player: int) -> Any:
    if rules.scored:
        return -worths[place] if player else worths[place]
    return worths[place * rules.players + player]


@kernel
def grid_of(rules: KernelRules, turn: Turn) -> Grid:
    return Grid(turn.first, turn.moves, turn.depth * rules.players, rules.players, outputs_of(rules))


@kernel
def mix_table(rules: KernelRules, desk: Desk, mind: Mind, turn: Turn, place: int) -> None:
    """Find each player's mix at a simultaneous turn. Each cell's share is then its odds, and `place` has the mean."""
    grid, outputs = grid_of(rules, turn), outputs_of(rules)
    match_regrets(mind.mixes, mind.worths, desk.sizes, grid, _ROUNDS)
    desk.clerk[0].work += turn.moves * _ROUNDS // 2
    for cell in range(turn.moves):
        desk.shares[turn.first + cell] = cell_odds(mind.mixes, desk.sizes, grid, cell, -1)
    average(desk, mind, turn, outputs, place)


@kernel
def average(desk: Desk, mind: Mind, turn: Turn, outputs: int, place: int) -> None:
    """Write the mean of the moves' worths, by their shares."""
    for output in range(outputs):
        mean = 0.0
        for index in range(turn.first, turn.first + turn.moves):
            if desk.shares[index] > 0.0:
                mean += desk.shares[index] * mind.worths[index * outputs + output]
        mind.worths[place * outputs + output] = mean
