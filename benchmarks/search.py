"""Connect Four positions. Every solver is warm, is handed positions that are set up, and keeps its table."""

import bitbully
import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

import zermelo
from benchmarks.racing import connect_four, report, timed
from zermelo.model.limits import Limits
from zermelo.model.results import Detail
from zermelo.solving.batches import solve_each
from zermelo.solving.questions import Question
from zermelo.solving.solver import Solver


def ours(positions, threads):
    game = zermelo.load("connect-four")
    for moves, _ in positions[:3]:
        zermelo.solve(game, moves=moves, value_only=True)
    solver = Solver(game, Limits.of(seconds=0, threads=threads))
    walks = [solver.walk(moves) for moves, _ in positions]
    seconds, solutions = timed(lambda: list(solve_each(solver, walks, Question(Detail.VALUE))))
    assert [one.value[len(moves) % 2] for one, (moves, _) in zip(solutions, positions)] == [
        score for _, score in positions
    ]
    return seconds


def by_bitbully(positions):
    agent, boards = (
        bitbully.BitBully(opening_book=None),
        [bitbully.Board([int(move) - 1 for move in moves]) for moves, _ in positions],
    )
    seconds, scores = timed(lambda: [agent.mtdf(board) for board in boards])
    assert scores == [score for _, score in positions]
    return seconds


def by_openspiel(positions):
    game, states = pyspiel.load_game("connect_four"), []
    for moves, _ in positions:
        states.append(game.new_initial_state())
        for move in moves:
            states[-1].apply_action(int(move) - 1)
    seconds, signs = timed(lambda: [alpha_beta_search(game, state, maximum_depth=42)[0] for state in states])
    assert signs == [(score > 0) - (score < 0) for _, score in positions]
    return seconds


def main():
    positions = connect_four("endgame-l1")
    mine, theirs = map(min, zip(*((ours(positions, 1), by_openspiel(positions)) for _ in range(3))))
    report("`endgame-l1.csv`", mine, "OpenSpiel", theirs, 100)
    for name, count in (("midgame-l2", 1000), ("opening-l2", 300)):
        positions = connect_four(name, count)
        theirs = by_bitbully(positions)
        report(f"`{name}.csv`, {count} positions, one thread", ours(positions, 1), "BitBully", theirs, 1)
        report(f"`{name}.csv`, {count} positions, two threads", ours(positions, 2), "BitBully", theirs, 1.4)
