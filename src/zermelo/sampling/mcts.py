"""Monte Carlo tree search, as a kernel: UCT at a player's turn, regret matching at a simultaneous one.

Each node also keeps proved bounds on player 0's score, so that wins and losses are backed up as facts.
"""

from collections.abc import Iterable
from typing import Any

from zermelo.compiler.builtins.intrinsics import forget, real, root
from zermelo.compiler.marks import kernel
from zermelo.engine.hashing import below
from zermelo.engine.kernel_rules import KernelRules, Move
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.sampling.desk import MAX_PLIES, PLAYING, drawn, list_moves, play_move
from zermelo.sampling.mcts_tree import GRAIN, MAX_PATH, ROOT_SPOT, Node, Tree, expand, mean, outclassed

_EXPLORATION = 1.5
_MIXING = 0.1


@kernel
def sample(rules: KernelRules, tree: Tree, samples: int, moves: int, nodes: int) -> None:
    """Run until any of the counts is reached or the root is proved."""
    control, top = tree.control[0], tree.nodes[0]
    while control.samples < samples and control.moves < moves and control.count < nodes and top.lower < top.upper:
        forget()
        control.side, control.depth, control.plies = ROOT_SPOT, 0, 0
        control.moves, control.work = control.moves + 1, control.work + PLAYING
        _descend(rules, tree)
        _back_up(rules, tree)
        control.samples += 1


@kernel
def _step(rules: KernelRules, tree: Tree) -> None:
    """Play the move that has been put next on the trail."""
    control = tree.control[0]
    side = 1 if control.side == 0 else 0
    control.plies += 1
    play_move(rules, tree.spots, control.side, side, tree.trail, control.plies - 1)
    control.side, control.moves, control.work = side, control.moves + 1, control.work + PLAYING
    forget()


@kernel
def _options(rules: KernelRules, tree: Tree) -> tuple[int, int]:
    """List the current position's moves, and give their count and whose turn it is."""
    control = tree.control[0]
    count, turn = 0, OVER
    if rules.narrowed and not rules.over(tree.spots[control.side].state):
        turn = rules.turn(tree.spots[control.side].state)
        count = _listed(tree, rules.candidates(tree.spots[control.side].state)) if turn >= 0 else 0
    if not count:
        count, turn = list_moves(rules, tree.spots, control.side, tree.options, tree.odds, 0)
    control.work += count
    return count, turn


@kernel
def _listed(tree: Tree, moves: Iterable[Move]) -> int:
    count = 0
    for move in moves:
        assert count < len(tree.options), "too many moves"
        tree.options[count].move = move
        count += 1
    return count


@kernel
def _descend(rules: KernelRules, tree: Tree) -> None:
    """Follow the tree to a leaf, then play on at random. Leaves the payoffs in `tree.payoffs`."""
    control = tree.control[0]
    inside = True  # the tree
    while control.plies < MAX_PLIES:
        index = tree.path[control.depth]
        node = tree.nodes[index]
        if inside and node.lower == node.upper:
            tree.payoffs[0] = real(node.lower)
            return
        if not inside or node.children == 0:
            count, turn = _options(rules, tree)
            if turn == OVER:
                state = tree.spots[control.side].state
                for player, paid in enumerate((rules.score(state),) if rules.scored else rules.payoffs(state)):
                    tree.payoffs[player] = real(paid)
                    if inside and rules.scored:
                        node.lower, node.upper = paid, paid
                return
            if rules.bounded:
                least, most = rules.bounds(tree.spots[control.side].state)
                if inside and index:
                    node.lower, node.upper = least, most
                if least == most and (index or not inside):
                    tree.payoffs[0] = real(least)
                    return
            room = control.count + count <= len(tree.nodes) and control.depth < MAX_PATH
            inside = inside and room and (node.visits > 0 or index == 0)
            if not inside:
                pick = drawn(control, tree.odds, 0, count) if turn == DICE else below(control, count)
                tree.trail[control.plies].move = tree.options[pick].move
                _step(rules, tree)
                continue
            width = rules.width(tree.spots[control.side].state) if rules.simultaneous and turn == BOTH else 1
            expand(rules, tree, node, count, turn, width)

        control.depth += 1
        tree.path[control.depth] = node.first + _select(rules, tree, node)
        tree.trail[control.plies].move = tree.nodes[tree.path[control.depth]].move
        _step(rules, tree)

    control.endless += 1
    for player in range(len(tree.payoffs)):
        tree.payoffs[player] = 0.0


@kernel
def _select(rules: KernelRules, tree: Tree, node: Node) -> Any:
    control = tree.control[0]
    if node.turn == DICE:
        ticket = below(control, tree.nodes[node.first + node.children - 1].weight)
        return sum(1 for index in range(node.children) if tree.nodes[node.first + index].weight <= ticket)
    if rules.simultaneous and node.turn == BOTH:
        return _matched(tree, node, 0) * node.width + _matched(tree, node, 1)
    # The scores' scale is learnt. Their deviation alone would shrink as play settles, and end all exploring.
    spread = max(root(control.squares / max(control.samples, 1)), control.widest / 4) + 1e-9
    reach = _EXPLORATION * spread * root(0.7 * node.visits.bit_length())
    best, highest = 0, -1e300
    for index in range(node.children):
        child = tree.nodes[node.first + index]
        if not outclassed(node, child):
            if child.visits == 0:
                return index
            promise = mean(rules, tree, node.first + index, node.turn) + reach / root(child.visits)
            if promise > highest:
                best, highest = index, promise
    return best


@kernel
def _matched(tree: Tree, node: Node, player: int) -> int:
    """Draw a pick in proportion to its regret. A pick's figures live in the first cell of its row or column."""
    count, step = (node.width, 1) if player else (node.children // node.width, node.width)
    total, control = 0.0, tree.control[0]
    for index in range(count):
        head = tree.nodes[node.first + index * step]
        total += head.column_regret if player else head.row_regret
    ticket, pick = below(control, GRAIN) / GRAIN, 0
    for index in range(count):
        head = tree.nodes[node.first + index * step]
        share = (head.column_regret if player else head.row_regret) / total if total > 0.0 else 1.0 / count
        if player:
            head.column_share += share
        else:
            head.row_share += share
        pick = index if ticket >= 0.0 else pick
        ticket -= (1.0 - _MIXING) * share + _MIXING / count
    return pick


@kernel
def _regret(rules: KernelRules, tree: Tree, node: Node, cell: int) -> None:
    row, column = cell // node.width, cell % node.width
    for other in range(node.children // node.width):
        gain = mean(rules, tree, node.first + other * node.width + column, 0) - mean(rules, tree, node.first + cell, 0)
        head = tree.nodes[node.first + other * node.width]
        head.row_regret = max(head.row_regret + gain, 0.0)
    for other in range(node.width):
        gain = mean(rules, tree, node.first + row * node.width + other, 1) - mean(rules, tree, node.first + cell, 1)
        head = tree.nodes[node.first + other]
        head.column_regret = max(head.column_regret + gain, 0.0)


@kernel
def _back_up(rules: KernelRules, tree: Tree) -> None:
    control = tree.control[0]
    surprise = tree.payoffs[0] - tree.totals[0] / max(tree.nodes[0].visits, 1)
    control.squares, control.widest = control.squares + surprise * surprise, max(control.widest, abs(surprise))

    proving = True
    for depth in range(control.depth, -1, -1):
        index = tree.path[depth]
        node = tree.nodes[index]
        if rules.scored and proving and node.children:
            proving = _prove(tree, node)
        elif depth == control.depth:
            proving = node.lower > -rules.infinity or node.upper < rules.infinity
        if rules.scored:
            tree.payoffs[0] = min(max(tree.payoffs[0], real(node.lower)), real(node.upper))
        node.visits += 1
        for player in range(len(tree.payoffs)):
            tree.totals[index * len(tree.payoffs) + player] += tree.payoffs[player]
        if rules.simultaneous and node.turn == BOTH and depth < control.depth:
            _regret(rules, tree, node, tree.path[depth + 1] - node.first)


@kernel
def _prove(tree: Tree, node: Node) -> Any:
    """Tighten a node's bounds from its children's. True if they moved."""
    lower, upper = tree.nodes[node.first].lower, tree.nodes[node.first].upper
    for index in range(node.first + 1, node.first + node.children):
        child = tree.nodes[index]
        lower = max(lower, child.lower) if node.turn == 0 else min(lower, child.lower)
        upper = min(upper, child.upper) if node.turn == 1 else max(upper, child.upper)
    moved = lower > node.lower or upper < node.upper
    node.lower, node.upper = max(node.lower, lower), min(node.upper, upper)
    return moved
