"""Lays a tree out for regret minimising, so that a round reads its arrays in order.

Where two players know all but each other's hands, the leaves after one public history pair each hand with each hand.
Such a block is found from the leaves alone, and kept as a dense matrix, once for all the blocks that pay the same.
Decisions are sorted by their blocks. So a round reads about one number for each sequence, and no leaves.
"""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.hidden.tree import Tree
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted, Limits

START, HEIGHT, WIDTH, MATRIX, BLOCK = 0, 1, 2, 3, 5  # a block: its members, each player's count and matrix
_LEAST_CELLS = 6
_NONE = np.iinfo(np.int32).max


class Layout(NamedTuple):
    """Sequences and decisions have new numbers. Gains are from 0 to 1 times the chance, or the negatives of those."""

    parents: Ints
    firsts: Ints
    blocks: Ints
    members: Ints  # for each block, player 0's sequences and then player 1's
    matrices: Floats  # a row for each of the other player's sequences
    loose: Ints  # the leaves that are in no block, for each player in turn: their own sequence, then the others'
    gains: Floats  # of those


class Laid(NamedTuple):
    layout: Layout
    places: Ints  # each of the tree's sequences' new number
    lanes: Ints  # by player: where their top decisions start, where each lane does, and the end


def laid_out(tree: Tree, lanes: int, limits: Limits) -> Laid:
    """Below a player's top decisions, no two lanes have a parent in common, so each can have its own thread."""
    blocks = _Blocks(tree, limits)
    order, bounds = _decisions_in_order(tree, blocks.of, lanes)
    limits.tell("laying out the tree")

    decisions = tree.decisions
    widths = np.diff(decisions.firsts)
    firsts = np.cumsum(np.append(tree.players, widths[order]), dtype=np.int32)
    shifts = np.zeros(len(order), np.int32)
    shifts[order] = firsts[:-1] - decisions.firsts[order]
    places = np.arange(decisions.sequences, dtype=np.int32)
    places[tree.players :] += np.repeat(shifts, widths)

    gains = _gains(tree)
    table, members, matrices = blocks.dense(gains, limits)
    loose, loose_gains = _loose(tree, blocks, places, gains, limits)
    layout = Layout(places[decisions.parents[order]], firsts, table, places[members], matrices, loose, loose_gains)
    return Laid(layout, places, bounds)


def least_payoffs(tree: Tree) -> list[Any]:
    return [min(paid) for paid in zip(*{ending.payoffs for ending in tree.endings})]


def _gains(tree: Tree) -> Floats:
    """By player and ending."""
    least = least_payoffs(tree)
    rows = [
        [chance * (paid - low) / tree.spread for paid, low in zip(payoffs, least)] for chance, payoffs in tree.endings
    ]
    gains = np.array(rows, np.float64).T.copy()
    if tree.total is not None:
        gains[1] = -gains[0]
    return gains


@kernel
def _root(links: Ints, sequence: int) -> int:
    while links[sequence] != sequence:
        links[sequence] = links[links[sequence]]
        sequence = links[sequence]
    return sequence


@kernel
def _join(leaves: Ints, links: Ints, counts: Ints, is_last: int) -> None:
    """Each set of sequences is named by its least. At the end, every link goes straight there."""
    for row in range(0, len(leaves), 3):
        one, other = _root(links, leaves[row]), _root(links, leaves[row + 1])
        links[max(one, other)] = min(one, other)
        counts[leaves[row]] += 1
        counts[leaves[row + 1]] += 1
    for sequence in range(len(links) if is_last else 0):
        links[sequence] = links[links[sequence]]


@kernel
def _fill(leaves: Ints, gains: Floats, blocks: Ints, offsets: Ints, cells: Floats) -> None:
    for row in range(0, len(leaves), 3):
        if blocks[leaves[row]] != _NONE:
            cells[offsets[leaves[row]] + offsets[leaves[row + 1]]] += gains[leaves[row + 2]]


class _Blocks:
    def __init__(self, tree: Tree, limits: Limits) -> None:
        self._tree = tree
        count = tree.decisions.sequences
        self.of = np.full(count, _NONE, np.int32)  # each sequence's block
        self._sizes = np.zeros((0, 2), np.int64)
        self._members = np.zeros(0, np.int32)
        if tree.players != 2:
            return
        links, counts = np.arange(count, dtype=np.int32), np.zeros(count, np.int32)
        for leaves in tree.leaves:
            limits.tell("laying out the tree")
            native(_join)(leaves, links, counts, int(leaves is tree.leaves[-1]))

        used = np.flatnonzero(counts).astype(np.int32)
        sides = np.append(np.array([0, 1], np.int8), np.repeat(tree.decisions.players, np.diff(tree.decisions.firsts)))
        sets = (np.cumsum((links == np.arange(count)) & (counts > 0), dtype=np.int32) - 1)[links[used]]
        halves = 2 * sets + sides[used]
        sizes = np.bincount(halves).reshape(-1, 2)
        cells = sizes.prod(axis=1)
        is_dense = (cells >= _LEAST_CELLS) & (np.bincount(sets, counts[used]) >= cells)  # a leaf is counted twice

        kept = is_dense[sets]
        self.of[used[kept]] = (np.cumsum(is_dense, dtype=np.int32) - 1)[sets[kept]]
        self._sizes, self._members = sizes[is_dense], used[kept][np.argsort(halves[kept], kind="stable")]

    def dense(self, gains: Floats, limits: Limits) -> tuple[Ints, Ints, Floats]:
        """The table of blocks, their members and their matrices."""
        table = np.zeros((len(self._sizes), BLOCK), np.int64)
        if not len(table):
            return table, self._members, np.zeros(0)
        counts = self._sizes.sum(axis=1)
        table[:, START] = np.cumsum(counts) - counts
        table[:, HEIGHT : WIDTH + 1] = self._sizes

        shapes = self._by_shape()
        offsets = self._offsets(shapes, table)
        firsts = self._kinds(shapes, gains[0], offsets, limits)
        if self._tree.total is None:
            seconds = self._kinds(shapes, gains[1], offsets, limits)
        else:
            seconds = [(-distinct, which) for distinct, which in firsts]
        firsts = [(distinct.transpose(0, 2, 1), which) for distinct, which in firsts]

        matrices, end = [], 0
        for player, kinds in enumerate((firsts, seconds)):
            for blocks, (distinct, which) in zip(shapes, kinds):
                table[blocks, MATRIX + player] = end + which * distinct[0].size
                matrices.append(distinct.ravel())
                end += distinct.size
        return table, self._members, np.concatenate(matrices)

    def _by_shape(self) -> list[Ints]:
        """The blocks of each height and width."""
        order = np.lexsort(self._sizes.T)
        changes = np.diff(self._sizes[order], axis=0).any(axis=1)
        return np.split(order, np.flatnonzero(changes) + 1)

    def _offsets(self, shapes: list[Ints], table: Ints) -> Ints:
        """A leaf's cell is at the sum of its sequences' offsets. The same cell of all blocks of a shape lies together,
        since that is the order in which one deal's leaves come.
        """
        offsets, start = np.zeros(len(self.of), np.int64), 0
        for blocks in shapes:
            height, width = self._sizes[blocks[0]].tolist()
            count = len(blocks)
            members = self._members[table[blocks, START, None] + np.arange(height + width)]
            offsets[members[:, :height]] = start + np.arange(count)[:, None] + np.arange(height) * width * count
            offsets[members[:, height:]] = np.arange(width) * count
            start += height * width * count
        return offsets

    def _kinds(self, shapes: list[Ints], gains: Floats, offsets: Ints, limits: Limits) -> list[tuple[Any, Ints]]:
        """For each shape, its different matrices, and which of them each block has."""
        cells, found = np.zeros(int(self._sizes.prod(axis=1).sum())), []
        for leaves in self._tree.leaves:
            limits.tell("laying out the tree")
            native(_fill)(leaves, gains, self.of, offsets, cells)
        for blocks in shapes:
            height, width = self._sizes[blocks[0]].tolist()
            own, cells = np.split(cells, [height * width * len(blocks)])
            distinct, which = _distinct_columns(own.reshape(-1, len(blocks)))
            found.append((distinct.T.reshape(-1, height, width), which))
        return found


def _distinct_columns(cells: Floats) -> tuple[Floats, Ints]:
    """Columns are matched by a blend of their cells, and then compared whole."""
    blend = np.einsum("c,cb->b", np.sqrt(np.arange(2.0, len(cells) + 2) + np.pi), cells)
    _, firsts, which = np.unique(blend, return_index=True, return_inverse=True)
    twins, differs = firsts[which], np.zeros(len(blend), bool)
    for rows in np.array_split(cells, min(len(cells), 1 + cells.size // 1_000_000)):
        differs |= (rows != rows[:, twins]).any(axis=0)
    strays = np.flatnonzero(differs)
    which[strays] = len(firsts) + np.arange(len(strays))
    return cells[:, np.append(firsts, strays)], which


def _loose(tree: Tree, blocks: _Blocks, places: Ints, gains: Floats, limits: Limits) -> tuple[Ints, Floats]:
    leaves = np.concatenate([part[blocks.of[part[:, 0]] == _NONE] for part in tree.leaves])
    if len(leaves) * tree.players * (4 * tree.players + 20) > limits.memory:
        raise Exhausted(OUT_OF_MEMORY)
    loose = np.zeros((tree.players, len(leaves), tree.players), np.int32)
    found = np.zeros((tree.players, len(leaves)))
    for player in range(tree.players):
        limits.tell("laying out the tree")
        order = np.argsort(places[leaves[:, player]], kind="stable")
        for column in range(tree.players):
            loose[player, :, column] = places[leaves[order, (player + column) % tree.players]]
        found[player] = gains[player][leaves[order, -1]]
    return loose, found


class _Survey(NamedTuple):
    parents: Ints
    firsts: Ints
    depths: Ints  # by sequence, as the next two are
    sizes: Ints  # how many sequences follow it
    blocks: Ints  # its own block, or if that is less, the least of those that follow it
    keys: Ints  # each decision's least block


@kernel
def _survey(found: _Survey) -> None:
    for decision in range(len(found.parents)):
        for move in range(found.firsts[decision], found.firsts[decision + 1]):
            found.depths[move] = found.depths[found.parents[decision]] + 1
    for decision in range(len(found.parents) - 1, -1, -1):
        parent, key = found.parents[decision], _NONE
        for move in range(found.firsts[decision], found.firsts[decision + 1]):
            found.sizes[parent] += 1 + found.sizes[move]
            key = min(key, found.blocks[move])
        found.keys[decision], found.blocks[parent] = key, min(key, found.blocks[parent])


def _decisions_in_order(tree: Tree, blocks: Ints, lanes: int) -> tuple[Ints, Ints]:
    players, parents, firsts = tree.decisions[:3]
    found = _Survey(
        parents, firsts, np.zeros_like(blocks), np.zeros_like(blocks), blocks.copy(), np.zeros_like(parents)
    )
    native(_survey)(found)
    depths = found.depths[parents]
    groups = players.astype(np.int32) * (1 + lanes)
    if lanes > 1:
        groups += _lanes(tree, found, depths, lanes)
    order = np.lexsort((found.keys, np.diff(firsts), depths, groups)).astype(np.int32)
    starts = np.searchsorted(groups[order], np.arange(tree.players)[:, None] * (1 + lanes) + np.arange(2 + lanes))
    return order, starts


def _lanes(tree: Tree, found: _Survey, depths: Ints, lanes: int) -> Ints:
    """Each decision's lane, from 1; or 0 for a top one. The top is as shallow as leaves the lanes about even."""
    decisions, assigned = tree.decisions, np.zeros(len(depths), np.int32)
    owners = decisions.owners()
    for player in range(tree.players):
        own, is_cut = decisions.players == player, False
        for depth in range(1, int(depths[own].max(initial=0)) + 1):
            level = np.flatnonzero(own & (depths == depth))
            if is_cut:
                assigned[level] = assigned[owners[decisions.parents[level]]]
                continue
            roots, which = np.unique(decisions.parents[level], return_inverse=True)
            sizes = found.sizes[roots].astype(np.int64)
            if is_cut := bool(sizes.max() * 4 * lanes <= sizes.sum()):
                assigned[level] = (1 + (np.cumsum(sizes) - sizes) * lanes // sizes.sum())[which]
    return assigned
