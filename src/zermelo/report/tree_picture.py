"""A game's tree, from left to right. A move's name stands above its line, and the next player's name below it."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from zermelo.model.game_tree import Branch, Sketch
from zermelo.model.own_words import Words
from zermelo.model.rules import DICE, OVER
from zermelo.report.blocks import figure, short_share
from zermelo.report.canvas import Panel, text_width
from zermelo.report.chart_parts import INK, PLAYER_COLOURS, short_name, widest

_ROW, _FAN, _PAD = 30, 26, 9
_FAINT = "#999"


class _Placed(NamedTuple):
    node: Sketch
    depth: int
    y: float
    children: tuple["_Placed", ...]

    def with_all_below(self) -> Iterator["_Placed"]:
        yield self
        for child in self.children:
            yield from child.with_all_below()


def _placed(node: Sketch, depth: int, rows: Iterator[int]) -> _Placed:
    children = tuple(_placed(branch.node, depth + 1, rows) for branch in node.branches)
    y = (children[0].y + children[-1].y) / 2 if children else (next(rows) + 0.5) * _ROW
    return _Placed(node, depth, y, children)


def _colour(turn: int) -> str:
    return INK if turn < 0 else PLAYER_COLOURS[turn % len(PLAYER_COLOURS)]


def _marker(node: Sketch) -> str:
    if not node.branches:
        return "<"
    return "s" if node.turn == DICE else "o"


class _Tree:
    def __init__(self, root: Sketch, words: Words) -> None:
        self._words = words
        self.nodes = list(_placed(root, 0, itertools.count()).with_all_below())
        members: dict[Hashable, list[_Placed]] = defaultdict(list)
        for one in self.nodes:
            if one.node.turn >= 0:
                members[one.node.turn, one.node.seen].append(one)
        self.sets = {key: group for key, group in members.items() if len(group) > 1}
        self._numbers = {key: number for number, key in enumerate(self.sets, 1)}

        self._xs = [text_width(self._name(root)) + _PAD]
        for depth in range(max(one.depth for one in self.nodes)):
            self._xs.append(self._xs[-1] + self._room_after(depth))
        self.width = max(self._xs[one.depth] + _PAD + text_width(self._ending(one.node)) for one in self.nodes)

    def _room_after(self, depth: int) -> float:
        level = [one.node for one in self.nodes if one.depth == depth]
        texts = [self._ending(node) for node in level]
        for node in level:
            texts += (text for branch in node.branches for text in (self._move(node, branch), self._name(branch.node)))
        return _FAN + widest(texts) + 2 * _PAD

    def _name(self, node: Sketch) -> str:
        if node.turn < 0:
            return "chance" if node.turn == DICE else ""
        key = node.turn, node.seen
        own = self._words.decisions.get((node.turn, node.seen[0])) if isinstance(node.seen, tuple) and node.seen else ""
        tags = [short_name(own, 18)] if own else []
        if key in self.sets:
            tags.append(f"#{self._numbers[key]}")
        name = short_name(self._words.player(node.turn), 18)
        return f"{name} ({' '.join(tags)})" if tags else name

    def _move(self, node: Sketch, branch: Branch) -> str:
        name = short_name(self._words.move(branch.label))
        is_mixed = branch.share and (branch.share < 1 or node.turn == DICE)
        return f"{name}  [{short_share(branch.share)}]" if branch.share and is_mixed else name

    def _ending(self, node: Sketch) -> str:
        if node.branches:
            return ""
        payoffs = ", ".join(map(figure, node.payoffs or ()))
        return payoffs if node.turn == OVER else f"... {payoffs}"

    def draw(self, axes: Any) -> None:
        for one in self.nodes:
            self._draw_node(axes, one)
            for branch, child in zip(one.node.branches, one.children):
                self._draw_branch(axes, one, branch, child)
        for group in self.sets.values():
            for upper, lower in itertools.pairwise(group):
                if self._has_a_clear_way(upper, lower):
                    style = {"color": _colour(upper.node.turn), "linestyles": (0, (4, 3)), "linewidth": 1.2}
                    axes.vlines(self._xs[upper.depth], upper.y, lower.y, **style)

    def _has_a_clear_way(self, upper: _Placed, lower: _Placed) -> bool:
        is_blocked = any(one.depth == upper.depth and upper.y < one.y < lower.y for one in self.nodes)
        return upper.depth == lower.depth and not is_blocked

    def _draw_node(self, axes: Any, one: _Placed) -> None:
        node, x, colour = one.node, self._xs[one.depth], _colour(one.node.turn)
        if node.turn != OVER:
            fill = colour if node.branches else "white"
            axes.plot(x, one.y, _marker(node), color=colour, markerfacecolor=fill, zorder=3)
            axes.text(x - _PAD + 2, one.y + 3, self._name(node), color=colour, ha="right", va="top")
        if not node.branches:
            axes.text(x + _PAD - 2, one.y, self._ending(node), va="center")

    def _draw_branch(self, axes: Any, parent: _Placed, branch: Branch, child: _Placed) -> None:
        x, is_chosen = self._xs[parent.depth], parent.node.turn != DICE and bool(branch.share)
        style = (
            {"color": _colour(parent.node.turn), "linewidth": 2.6} if is_chosen else {"color": _FAINT, "linewidth": 1}
        )
        axes.plot([x, x + _FAN, self._xs[child.depth]], [parent.y, child.y, child.y], **style)
        weight = "bold" if is_chosen else "normal"
        axes.text(x + _FAN + 4, child.y - 2, self._move(parent.node, branch), va="bottom", weight=weight)


def _key(tree: _Tree, root: Sketch, players: list[str]) -> Iterator[str]:
    yield short_name(f"Payoffs are in the order {', '.join(players)}.", 100)
    if tree.sets:
        yield "Decisions with the same # are one information set."
    if folded := [one.node for one in tree.nodes if one.node.turn != OVER and not one.children]:
        valued = ", with its value where that is known" if any(node.payoffs for node in folded) else ""
        yield f"A triangle is a part that is folded{valued}."
    if root.left_out:
        yield f"{root.left_out:,} more first moves are left out."


def tree_panel(title: str, root: Sketch, words: Words, players: int) -> Panel:
    tree, height = _Tree(root, words), root.leaves * _ROW
    key = list(_key(tree, root, [words.player(player) for player in range(players)]))

    def draw(axes: Any) -> None:
        tree.draw(axes)
        axes.text(0, height + 8, "\n".join(key), va="top", color="#555", linespacing=1.4)
        axes.set(xlim=(0, tree.width), ylim=(height, 0))
        axes.set_axis_off()

    return Panel(title, draw, tree.width, height, 0, max(8, widest(key) - tree.width), below=12 + 15 * len(key))
