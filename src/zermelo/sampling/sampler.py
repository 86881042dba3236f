"""Drives the tree-search kernel, and reads an estimate out of its tree."""

import hashlib
import math

from zermelo.engine.pacing import slices
from zermelo.engine.program import Program
from zermelo.model.limits import Limits
from zermelo.model.policy import Choice
from zermelo.model.results import shares
from zermelo.model.rules import BOTH
from zermelo.model.walk import Walk
from zermelo.sampling.desk import MAX_PLIES
from zermelo.sampling.estimate import MAX_SAMPLES, Estimate, rough_mix
from zermelo.sampling.mcts import sample
from zermelo.sampling.mcts_tree import ROOT_SPOT, Tree, favourite, make_room, mean, most_nodes

_UNLEARNT = "Nothing was learnt in the time, so the estimate is from tree search's own games, which are nearly random."


def sampled(program: Program, walk: Walk, limits: Limits, samples: int | None) -> Estimate:
    """Sample until `samples` or the clock, and at least once."""
    tree = _planted(program, walk, limits.seed)
    program.run(sample, tree, 0, 0, 0)  # compiles, which is not time spent sampling
    _grow(program, walk, tree, limits.afresh(), min(samples or MAX_SAMPLES, MAX_SAMPLES))
    return _estimate(program, walk, tree)


def _planted(program: Program, walk: Walk, seed: int) -> Tree:
    tree = Tree.of(program)
    control, top = tree.control[0], tree.nodes[0]
    control.seed = int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:7])
    control.count = 1
    tree.spots[ROOT_SPOT].state = walk.state
    top.lower, top.upper = -program.rules.infinity, program.rules.infinity
    return tree


def _grow(program: Program, walk: Walk, tree: Tree, limits: Limits, samples: int) -> None:
    control, top = tree.control[0], tree.nodes[0]
    widest = program.rules.most_moves
    most = most_nodes(program, limits.memory // 2)
    for moves in slices(5000 if program.engine == "compiled" else 50):
        if control.count + widest >= len(tree.nodes):
            make_room(tree, min(2 * (control.count + widest), most))
        crowd = len(tree.nodes) - widest if len(tree.nodes) < most else most + 1  # it pauses there, to grow
        with program.watching(lambda: walk.retrace(tree.trail[ply].move for ply in range(control.plies))):
            program.run(sample, tree, samples, control.moves + moves, crowd)
        stop = limits.stop(f"sampling: {control.samples:,} games")
        if stop or control.samples >= samples or top.lower == top.upper:
            return


def _estimate(program: Program, walk: Walk, tree: Tree) -> Estimate:
    control, top = tree.control[0], tree.nodes[0]
    chosen = 0  # the node whose mean is given: the root, unless one player is to move
    best: list[str] = []
    strategy = None
    with walk:
        if top.children and top.turn >= 0:
            chosen = favourite(program.rules, tree)
            best = walk.retrace([tree.nodes[chosen].move]).labels()[-1:]
        elif top.children and top.turn == BOTH:
            strategy = _mixes(walk, tree)

    notes = [_UNLEARNT]
    if control.endless:
        notes.append(f"{control.endless:,} sampled games ran past {MAX_PLIES:,} moves and were counted as endless.")
    spread = math.sqrt(control.squares / max(control.samples, 1))
    return Estimate(
        mean=mean(program.rules, tree, chosen, 0) / program.scale,
        uncertainty=1.96 * spread / math.sqrt(max(tree.nodes[chosen].visits, 1)) / program.scale,
        samples=control.samples,
        least=program.number(top.lower),
        most=program.number(top.upper),
        best_moves=tuple(best),
        strategy=strategy,
        notes=tuple(notes),
    )


def _mixes(walk: Walk, tree: Tree) -> Choice:
    """At a root where both players pick."""
    top = tree.nodes[0]
    cells = [tree.nodes[top.first + cell] for cell in range(top.children)]
    rows = [cell.row_share for cell in cells[:: top.width]]
    columns = [cell.column_share for cell in cells[: top.width]]
    menus = [[*map(walk.rules.pick_label, menu)] for menu in walk.rules.menus(walk.state)]
    return tuple(shares(menu, rough_mix(weights)) for menu, weights in zip(menus, (rows, columns)))
