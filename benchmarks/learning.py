"""Learnt play with the default limits, against known values and rivals, and the speed of a playtest."""

import json
import random

import pyspiel

import zermelo
from benchmarks.racing import ROOT, ZERMELO, fact, process, race, report, timed
from benchmarks.sampling import THEIR_SIMULATIONS, bot
from zermelo.analysis.playtest.lineup import Lineup
from zermelo.analysis.playtest.trial import Trial
from zermelo.analysis.playtest.venue import Court
from zermelo.model.limits import Limits
from zermelo.sampling.coach import rivals
from zermelo.sampling.referee import Fixture
from zermelo.sampling.sampler import sampled
from zermelo.solving.solver import Solver

RULES = ROOT / "tests" / "cases" / "rules"
GAMES, ROLLOUTS, DUEL_SAMPLES = 200, 500_000, 1500
DECK_BUILDER = 28.61


def solved(name, *settings):
    """A first, short run compiles the rules."""
    command = [ZERMELO, "solve", RULES / f"{name}.py", *(f"--set={one}" for one in settings), "--json"]
    process(*command, "--seconds", 15, "--seed", 1)
    seconds, _, output = process(*command)
    answer = json.loads(output)
    words = (
        f"{answer['estimate']:.4g} +/- {answer['uncertainty']:.2g}, from {answer['samples']} games, in {seconds:.0f} s"
    )
    return answer["estimate"], words


def played(game, players, games):
    solver = Solver(game, Limits.of())
    return Trial(solver, solver.walk(), players, games, solver.limits.threads, None).run(banning=False)


def lone_players():
    estimate, words = solved("yahtzee")
    fact("Yahtzee, of 245.87", words, estimate >= 230)
    estimate, words = solved("game_2048", "n=3", "goal=512")
    fact("2048 on 3x3, the chance of 512", words, estimate >= 0.5)
    mean = played(zermelo.load(RULES / "deck_builder.py"), ["learnt"], 20_000).seats[0].mean
    fact(f"the deck-builder with no solving, of {DECK_BUILDER}", f"{mean:.2f}", mean >= 0.99 * DECK_BUILDER)


def ur():
    learnt = played(zermelo.load(RULES / "ur.py", set={"pieces": 3}), ["learnt", "best"], 5000).players[0]
    least, most = learnt.win_interval
    words = f"{learnt.win_rate:.1%} ({least:.1%} to {most:.1%}) of {learnt.games:,} games"
    fact("Ur with 3 pieces, against exact play", words, learnt.win_rate >= 0.49)


def learnt_player(solver):
    """A function from a walk to the learnt player's move, on one thread."""
    start = solver.walk()
    champion = Lineup(solver, start, GAMES).champion
    court = Court(solver.workspace.engine, start, rivals(start), champion.senses, Limits(seconds=0))

    def move(walk, seed):
        fixture, moves = Fixture((champion.player,) * 2, seed, champion.longest), walk.rules.moves(walk.state)
        seat = walk.rules.turn(walk.state)
        odds = court.using(lambda tournament: tournament.referee.advice(fixture, walk, seat, len(moves))).odds
        return moves[odds.index(max(odds))]

    move(start, 0)
    return move, champion.method.value


def match(solver, ours, theirs, games):
    """Our share of the points, and each side's milliseconds a move. A pair of games shares two random moves."""
    points, spent, made = 0.0, [0.0, 0.0], [0, 0]
    for number in range(games):
        walk, seat, chooser = solver.walk(), number % 2, random.Random(number // 2)
        while moves := walk.rules.moves(walk.state):
            if len(walk.steps) < 2 or len(moves) == 1:
                walk.push(chooser.choice(moves))
                continue
            side = int(walk.rules.turn(walk.state) != seat)
            seconds, move = timed(lambda: (ours, theirs)[side](walk, number))  # noqa: B023
            spent[side], made[side] = spent[side] + seconds, made[side] + 1
            walk.push(move)
        payoff = walk.rules.payoffs(walk.state)[seat]
        points += 1 if payoff > 0 else 0.5 if payoff == 0 else 0
    return points / games, *(1000 * seconds / moves for seconds, moves in zip(spent, made))


def tree_search(solver, samples):
    def move(walk, seed):
        limits = Limits(seconds=0, seed=seed, memory=1 << 26)
        found = solver.workspace.engine.run(walk, lambda program: sampled(program, walk, limits, samples))
        return next(one for one in walk.rules.moves(walk.state) if walk.rules.label(one) == found.best_moves[0])

    return move


def connect_four():
    solver, game = Solver(zermelo.load("connect-four"), Limits.of()), pyspiel.load_game("connect_four")

    def theirs(walk, seed):
        state = game.new_initial_state()
        for _, column in walk.steps:
            state.apply_action(column)
        return bot(game, THEIR_SIMULATIONS, seed).step(state)

    ours, method = learnt_player(solver)
    before, *_ = match(solver, tree_search(solver, 2 * THEIR_SIMULATIONS), theirs, GAMES)
    score, mine, other = match(solver, ours, theirs, GAMES)
    words = f"{score:.0%} by {method}, at {mine:.1f} ms a move against {other:.1f}; tree search alone gets {before:.0%}"
    fact("Connect Four against MCTSBot", words, score >= before)


def card_duel():
    solver = Solver(zermelo.load("card-duel"), Limits.of())
    ours, method = learnt_player(solver)
    score, mine, other = match(solver, ours, tree_search(solver, DUEL_SAMPLES), GAMES)
    words = f"{score:.0%} by {method}, at {mine:.1f} ms a move against {other:.1f}"
    fact("the card duel against tree search alone", words, score >= 0.6 and mine <= other)


def random_games():
    game, peer = zermelo.load("connect-four"), pyspiel.load_game("connect_four")

    def ours():
        solver = Solver(game, Limits.of(threads=1))
        return Trial(solver, solver.walk(), ["random"], ROLLOUTS, 1, None).run(banning=False)

    def theirs():
        """One simulation, whose only leaf is the start, runs all the rollouts inside C++."""
        rollouts = pyspiel.RandomRolloutEvaluator(ROLLOUTS, 0)
        searcher = pyspiel.MCTSBot(peer, rollouts, 2.0, 1, 1000, False, 0, False)
        return searcher.mcts_search(peer.new_initial_state()).total_reward

    (mine, found), (other, mean) = race(ours, theirs, 3)
    assert abs((found.seats[0].wins - found.seats[0].losses) / ROLLOUTS - mean) < 0.01
    report(f"{ROLLOUTS:,} random games of Connect Four", mine, "OpenSpiel's rollouts", other, 3)

    command = ZERMELO, "playtest", "connect-four", "--player", "random", "--games"
    (_, few, _), (seconds, many, _) = process(*command, 10**6), process(*command, 2 * 10**7)
    words = f"{seconds:.0f} s and {many} MiB, against {few} MiB for a million"
    fact("20 million of them, on every core", words, many < 1.1 * few)


def main():
    for part in (random_games, card_duel, connect_four, ur, lone_players):
        part()
