"""The sampler on Connect Four, beside OpenSpiel's C++ MCTSBot."""

import pyspiel

import zermelo
from benchmarks.racing import connect_four, fact, race, report, timed
from zermelo.model.limits import Limits
from zermelo.model.results import Detail
from zermelo.sampling.sampler import sampled
from zermelo.solving.solver import Solver

GAMES, THEIR_SIMULATIONS = 100, 2000


def bot(game, simulations, seed):
    return pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, simulations, 1000, True, seed, False)


def main():
    solver, theirs = Solver(zermelo.load("connect-four"), Limits(seconds=0)), pyspiel.load_game("connect_four")

    def sample(walk, samples=None, seconds=0, seed=0):
        return solver.workspace.engine.run(
            walk, lambda program: sampled(program, walk, Limits(seconds=seconds, seed=seed), samples)
        )

    sample(solver.walk(), 1)
    (ours, _), (rivals, _) = race(
        lambda: sample(solver.walk(), 200_000), lambda: bot(theirs, 200_000, 0).step(theirs.new_initial_state()), 3
    )
    report("200,000 simulations", ours, "MCTSBot", rivals, 5)

    points, spent, made = 0, [0.0, 0.0], [0, 0]
    samples = int(
        200_000 / ours * timed(lambda: bot(theirs, THEIR_SIMULATIONS, 0).step(theirs.new_initial_state()), 3)[0] * 0.8
    )
    for number in range(GAMES):
        state, walk, rival = theirs.new_initial_state(), solver.walk(), bot(theirs, THEIR_SIMULATIONS, number)
        while not state.is_terminal():
            side = int(state.current_player() != number % 2)
            movers = (lambda: int(sample(walk, samples, seed=number).best_moves[0]) - 1, lambda: rival.step(state))  # noqa: B023
            seconds, move = timed(movers[side])
            spent[side], made[side] = spent[side] + seconds, made[side] + 1
            state.apply_action(move)
            walk.push(move)
        points += (state.returns()[number % 2] + 1) / 2
    mine, other = (1000 * seconds / moves for seconds, moves in zip(spent, made))
    fact(
        f"{GAMES} games, at {mine:.1f} ms a move against their {other:.1f} ms",
        f"a score of {points / GAMES:.0%}",
        points >= 0.7 * GAMES and mine <= other,
    )

    for name in ("endgame-l1", "midgame-l1", "midgame-l2", "opening-l1"):
        positions, rates = connect_four(name, 200), []
        for budget in (100, 1000, 10_000):
            kept = 0
            for moves, score in positions:
                after = solver.walk([*moves, *sample(solver.walk(moves), budget).best_moves])
                value = solver.solve(after, Detail.VALUE).value[len(moves) % 2]
                kept += (value > 0, value < 0) == (score > 0, score < 0)
            rates.append(f"{kept / len(positions):.1%} at {budget:,}")
        fact(f"`{name}.csv`, the sampled move keeps the win, draw or loss", ", ".join(rates) + " samples")
