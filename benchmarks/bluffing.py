"""Games with hidden information, beside OpenSpiel, LiteEFG and HiGHS. Exploitability is half the gap."""

import contextlib
import io
import json
import os
import tempfile
from fractions import Fraction
from unittest import mock

import highspy
import numpy as np
import pyspiel
from scipy import sparse

import zermelo
from benchmarks.racing import ROOT, ZERMELO, fact, process, report, timed
from zermelo.games.leduc_poker import RANKS, LeducPoker
from zermelo.hidden.sequence_form import whole_form
from zermelo.model.limits import Limits
from zermelo.solving.solver import Solver

RULES = ROOT / "tests" / "cases" / "rules"
GAP, LIARS_VALUE = 0.002, Fraction(-7, 258)
DECK = [rank + suit for rank in RANKS for suit in "hs"]


class SuitedLeduc(LeducPoker):
    """Six different cards, as OpenSpiel deals them. The built-in game deals ranks, for a tree a fifth the size."""

    weight = None

    def moves(self, hand):
        return [card for card in DECK if card not in hand.cards] if self.dealing(hand) else super().moves(hand)

    def score(self, hand):
        return super().score(hand._replace(cards=tuple(card[0] for card in hand.cards)))


def tree_size(state):
    return 1 + sum(tree_size(state.child(action)) for action in state.legal_actions())


def solved(*arguments, repeats=1):
    seconds, memory, output = process(ZERMELO, "solve", *arguments, "--json", repeats=repeats)
    return seconds, memory, json.loads(output)


def by_openspiel(game):
    """The time of its rounds alone, without its set-up or the checks that tell when to stop; and its value."""
    solver, seconds = pyspiel.CFRPlusSolver(game), 0
    while not seconds or pyspiel.exploitability(game, solver.average_policy()) > GAP / 2:
        seconds += timed(lambda: [solver.evaluate_and_update_policy() for _ in range(20)])[0]
    return seconds, pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)[0]


def by_lite_efg(game):
    """The time to read a tree that it has written before, and that of its rounds of discounted CFR."""
    import LiteEFG
    from LiteEFG.baselines import DCFR

    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, HOME=home):
        with contextlib.redirect_stdout(io.StringIO()):
            LiteEFG.OpenSpielEnv(game)
            graph = DCFR.graph()
        (written,) = (entry.path for entry in os.scandir(os.path.join(home, "game_instances")))
        reading, tree = timed(lambda: LiteEFG.FileEnv(written))
    reading += timed(lambda: tree.set_graph(graph))[0]

    average, rounds = graph.current_strategy("average-iterate"), 0
    while not rounds or sum(tree.exploitability(average, "last-iterate")) > GAP:
        rounds += timed(lambda: [graph.update_graph(tree) for _ in range(10)])[0]
        tree.update_strategy(average)
    return reading, rounds


def by_highs(game):
    """The usual sequence-form program, in floats: the time of the simplex method alone, and the value."""
    form = whole_form(Solver(game, Limits()).tree())
    matrix, height = {(0, 0): 1}, form.count + len(form.decisions)  # the columns are numbered as the rows are
    for (mine, theirs), paid in form.leaves.items():
        matrix[theirs, mine] = -float(paid[1])
    matrix[1, 1] = 1
    lower, upper, least = np.full(height, -np.inf), np.zeros(height), np.zeros(height)
    lower[0] = upper[0] = 1
    least[1] = -np.inf
    for place, decision in enumerate(form.decisions, form.count):
        for sequence, sign in ((decision.parent, -1), *((move, 1) for move in decision.sequences)):
            matrix[(sequence, place) if decision.player else (place, sequence)] = sign
        (least if decision.player else lower)[place] = -np.inf if decision.player else 0

    full = sparse.coo_array((list(matrix.values()), tuple(zip(*matrix))), (height, height)).tocsr()
    rows, columns = np.flatnonzero(np.diff(full.indptr)), np.unique(full.indices)
    part, highs = full[rows][:, columns], highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "solver": "simplex"}.items():
        highs.setOptionValue(option, value)
    highs.addVars(len(columns), least[columns], np.full(len(columns), np.inf))
    highs.changeColCost(1, -1)
    highs.addRows(len(rows), lower[rows], upper[rows], part.nnz, part.indptr[:-1], part.indices, part.data)
    return timed(highs.run)[0], -highs.getInfo().objective_function_value


def liars_dice():
    rules, peer = RULES / "liars_dice.py", pyspiel.load_game("liars_dice")
    ours, _, found = solved(rules, "--gap", GAP, "--threads", 1, repeats=4)
    least, most = map(Fraction, found["bounds"])
    assert found["nodes"] == tree_size(peer.new_initial_state()) and least <= LIARS_VALUE <= most <= least + GAP
    theirs, value = by_openspiel(peer)
    assert abs(value - LIARS_VALUE) < GAP
    work = f"Liar's dice, {found['nodes']:,} nodes, to 0.001, the whole command"
    report(work, ours, "CFRPlusSolver", theirs, 40)
    try:
        reading, rounds = by_lite_efg(peer)
        report(work, ours, f"LiteEFG, of which {rounds:.3g} s are rounds", reading + rounds, 1)
    except ImportError:
        fact("LiteEFG", "not installed")

    theirs, value = by_highs(zermelo.load(rules))
    assert abs(value - LIARS_VALUE) < 1e-7
    for concept in ("sequential", "nash"):
        ours, _, found = solved(rules, "--threads", 1, "--concept", concept)
        assert (Fraction(found["value"][0]), found["concept"]) == (LIARS_VALUE, concept)
        report(f"the same exactly, {concept}", ours, "HiGHS alone, in floats", theirs, 0.1)


def leduc():
    peer = pyspiel.load_game("leduc_poker")
    ours, found = timed(lambda: zermelo.solve(SuitedLeduc(), gap=GAP, threads=1, value_only=True), 4)
    theirs, value = by_openspiel(peer)
    assert found.nodes == tree_size(peer.new_initial_state())
    assert abs(value + 0.085606) < GAP and found.bounds[0] <= -0.085606 <= found.bounds[1]
    report(f"Leduc with suits, {found.nodes:,} nodes, to 0.001", ours, "CFRPlusSolver", theirs, 50)
    seconds, exact = timed(lambda: zermelo.solve(zermelo.load("leduc-poker")), 2)
    fact("Leduc without suits, exactly", f"{seconds:.2f} s", exact.concept == "sequential")


def growth():
    """Memory is the command's peak, less that of the same rules with a tiny tree."""
    _, base, _ = solved("liars-dice", "--set", "faces=4", "--gap", GAP, repeats=2)
    for dice, faces in (("1,1", 7), ("2,1", 5), ("1,1", 9), ("2,1", 6)):
        settings = "liars-dice", "--set", f"dice={dice}", "--set", f"faces={faces}"
        solved(*settings, "--budget", 20_000, "--seconds", 1)  # compiles
        seconds, memory, found = solved(*settings, "--gap", GAP)
        least, most = map(Fraction, found["bounds"]) if found["status"] == "bounded" else (0, 1)
        each = (memory - base) * 2**20 / found["nodes"]
        figure = f"{found['nodes']:,} nodes to 0.001 in {seconds:.1f} s, {memory:,} MiB, {each:.0f} bytes a node"
        fact(f"dice={dice}, faces={faces}", figure, most - least <= GAP and each <= 64)


def main():
    leduc()
    liars_dice()
    growth()
    seconds, _, found = solved(RULES / "kuhn_for_three.py")
    regret = float(Fraction(found["regret"]))
    fact("Kuhn poker for three", f"a regret of {regret:.1e} in {seconds:.1f} s", regret <= 1e-4)
