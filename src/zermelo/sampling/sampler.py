"""Drives the tree-search kernel, and reads an estimate out of its tree."""

import hashlib
import math

from zermelo.engine.pacing import slices
from zermelo.engine.program import Program
from zermelo.model.limits import Limits
from zermelo.model.results import shares
from zermelo.model.rules import BOTH
from zermelo.model.walk import Walk
from zermelo.sampling.desk import MAX_PLIES
from zermelo.sampling.estimate import MAX_SAMPLES, Estimate, rough_mix
from zermelo.sampling.mcts import Tree, favourite, make_room, mean, most_nodes, sample

_UNLEARNT = "Nothing was learnt in the time, so the estimate is from tree search's own games, which are nearly random."


def sampled(program: Program, walk: Walk, limits: Limits, samples: int | None) -> Estimate:
    """Sample until `samples` or the clock, and at least once."""
    tree, rules, most = Tree.of(program), program.rules, most_nodes(program, limits.memory // 2)
    control, top = tree.control[0], tree.nodes[0]
    control.seed, control.count = int.from_bytes(hashlib.sha256(str(limits.seed).encode()).digest()[:7]), 1
    tree.spots[2].state, top.lower, top.upper = walk.state, -rules.infinity, rules.infinity
    samples = min(samples or MAX_SAMPLES, MAX_SAMPLES)
    program.run(sample, tree, 0, 0, 0)  # compiles, which is not time spent sampling
    limits = limits.afresh()
    for moves in slices(5000 if program.engine == "compiled" else 50):
        if control.count + rules.most_moves >= len(tree.nodes):
            make_room(tree, min(2 * (control.count + rules.most_moves), most))
        crowd = len(tree.nodes) - rules.most_moves if len(tree.nodes) < most else most + 1  # it pauses there, to grow
        with program.watching(lambda: walk.retrace(tree.trail[ply].move for ply in range(control.plies))):
            program.run(sample, tree, samples, control.moves + moves, crowd)
        stop = limits.stop(f"sampling: {control.samples:,} games")
        if stop or control.samples >= samples or top.lower == top.upper:
            break
    chosen, best, strategy = 0, list[str](), None
    with walk:
        if top.children and top.turn >= 0:
            chosen = favourite(rules, tree)
            best = walk.retrace([tree.nodes[chosen].move]).labels()[-1:]
        elif top.children and top.turn == BOTH:
            cells = [tree.nodes[top.first + cell] for cell in range(top.children)]
            weights = (
                [cell.row_share for cell in cells[:: top.width]],
                [cell.column_share for cell in cells[: top.width]],
            )
            menus = [[*map(walk.rules.pick_label, menu)] for menu in walk.rules.menus(walk.state)]
            strategy = tuple(shares(menu, rough_mix(own)) for menu, own in zip(menus, weights))
    spread = math.sqrt(control.squares / max(control.samples, 1))
    endless = f"{control.endless:,} sampled games ran past {MAX_PLIES:,} moves and were counted as endless."
    return Estimate(
        mean=mean(rules, tree, chosen, 0) / program.scale,
        uncertainty=1.96 * spread / math.sqrt(max(tree.nodes[chosen].visits, 1)) / program.scale,
        samples=control.samples,
        least=program.number(top.lower),
        most=program.number(top.upper),
        best_moves=tuple(best),
        strategy=strategy,
        notes=(_UNLEARNT, endless) if control.endless else (_UNLEARNT,),
    )
