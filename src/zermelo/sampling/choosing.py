"""How each kind of compiled player chooses, as kernels. They all leave their liking for each pick of a menu."""

from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array, Floats
from zermelo.compiler.builtins.intrinsics import forget, real
from zermelo.compiler.marks import compiled_as, kernel
from zermelo.engine.hashing import below, uniform
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.model.rules import BOTH
from zermelo.sampling.appraisal import Mind, Turn, banked, grid_of, mix_table, worth_to
from zermelo.sampling.desk import AHEAD, Desk, is_over, outputs_of, pay, play
from zermelo.sampling.mcts import sample
from zermelo.sampling.mcts_tree import ROOT_SPOT, Tree, expand, favourite, mean, replant
from zermelo.sampling.regret_matching import match_regrets

_NEVER = -1e300
_A_LITTLE = 1e-9


class Pick:
    worth: float
    liking: float
    odds: float  # in a mix


class Menu(NamedTuple):
    """One player's part of a turn. Pick k is move number k * stride, in which the others all pick their first."""

    seat: int
    size: int
    stride: int
    base: int  # the number of picks that earlier players have
    barred: int  # a pick that is not allowed, or -1


@kernel
def menu_of(rules: KernelRules, desk: Desk, turn: Turn, seat: int) -> Menu:
    if not rules.simultaneous or turn.mover != BOTH:
        return Menu(seat, turn.moves, 1, 0, -1)
    stride, base = turn.moves, 0
    for player in range(seat):
        stride, base = stride // int(desk.sizes[player]), base + int(desk.sizes[player])
    size = int(desk.sizes[seat])
    return Menu(seat, size, stride // size, base, -1)


@kernel
def chosen(source: Any, picks: Array[Pick], menu: Menu) -> int:
    """Draw from the mix if there is one, and else take one of the best liked picks."""
    total, best, highest, ties = 0.0, 0, -1e308, 0
    for index in range(menu.size):
        if index != menu.barred:
            total += picks[index].odds
            if picks[index].liking >= highest:
                ties = ties + 1 if picks[index].liking == highest else 1
                if ties == 1 or below(source, ties) == 0:
                    best, highest = index, picks[index].liking
    if total > 0.01:
        ticket = uniform(source) * total
        for index in range(menu.size):
            if index != menu.barred and ticket >= 0.0 and picks[index].odds > 0.0:
                best, ticket = index, ticket - picks[index].odds
    return best


@kernel
def like_by_worth(rules: KernelRules, desk: Desk, mind: Mind, picks: Array[Pick], turn: Turn, menu: Menu) -> None:
    """After a look-ahead."""
    together = rules.simultaneous and turn.mover == BOTH
    if together:
        mix_table(rules, desk, mind, turn, turn.moves)
    for index in range(menu.size):
        pick = picks[index]
        if together:
            pick.worth = mind.mixes.worths[menu.base + index]
            pick.liking, pick.odds = pick.worth, mind.mixes.shares[menu.base + index]
        else:
            pick.worth = worth_to(rules, mind.worths, index, menu.seat)
            pick.liking = pick.worth if desk.shares[index] > 0.0 else _NEVER
            pick.odds = 0.0


def _pay_if_it_can(rules: KernelRules, spots: Array[Spot], at: int, worths: Floats, place: int) -> bool:
    pay(rules, spots, at, worths, place)
    return True


@compiled_as(_pay_if_it_can)
def _paid_early(rules: KernelRules, spots: Array[Spot], at: int, worths: Floats, place: int) -> bool:
    """Rules need not have a score for a game that is not over."""
    try:
        return _pay_if_it_can(rules, spots, at, worths, place)
    except Exception:
        return False


@kernel
def like_greedily(
    rules: KernelRules, desk: Desk, mind: Mind, picks: Array[Pick], turn: Turn, menu: Menu, scores_early: bool
) -> None:
    """By the score after the move, as if the game ended there. A win that does end it comes before an equal score."""
    outputs = outputs_of(rules)
    for index in range(turn.moves):
        play(rules, desk, turn.spot, AHEAD, 0, index)
        if is_over(rules, desk, AHEAD):
            pay(rules, desk.spots, AHEAD, mind.worths, index * outputs)
            for place in range(index * outputs, (index + 1) * outputs):
                mind.worths[place] *= 1.0 + _A_LITTLE
        elif not scores_early or not _paid_early(rules, desk.spots, AHEAD, mind.worths, index * outputs):
            for output in range(outputs):
                mind.worths[index * outputs + output] = banked(rules, desk.spots[AHEAD], output)
        forget()
        desk.clerk[0].plies -= 1

    together = rules.simultaneous and turn.mover == BOTH
    if together:
        match_regrets(mind.mixes, mind.worths, desk.sizes, grid_of(rules, turn), 0)
    for index in range(menu.size):
        worth = mind.mixes.worths[menu.base + index] if together else worth_to(rules, mind.worths, index, menu.seat)
        picks[index].worth, picks[index].liking, picks[index].odds = worth, worth, 0.0


@kernel
def like_by_search(
    rules: KernelRules, desk: Desk, tree: Tree, picks: Array[Pick], turn: Turn, menu: Menu, effort: int
) -> None:
    """By a tree search of its own."""
    control, top = tree.control[0], tree.nodes[0]
    together = rules.simultaneous and turn.mover == BOTH
    left_out = -1 if together else menu.barred
    replant(rules, tree)
    tree.spots[ROOT_SPOT].state = desk.spots[turn.spot].state
    control.seed = desk.clerk[0].seed

    count = 0
    for index in range(turn.moves):
        if index != left_out:
            tree.options[count].move = desk.moves[index].move
            count += 1
    assert count < len(tree.nodes), "more moves than there is memory for"
    expand(rules, tree, top, count, turn.mover, int(desk.sizes[rules.players - 1]) if together else 1)

    while control.work <= effort and top.lower < top.upper:
        sample(rules, tree, control.samples + 1, 1 << 62, 1 << 62)
    desk.clerk[0].work += control.work
    control.plies = 0

    best = -1 if together else favourite(rules, tree)
    for index in range(menu.size):
        child = index - 1 if 0 <= left_out <= index else index
        node = top.first + child * menu.stride
        pick = picks[index]
        pick.worth, pick.liking, pick.odds = 0.0, 1.0 if node == best else 0.0, 0.0
        if together:
            pick.odds = tree.nodes[node].column_share if menu.seat else tree.nodes[node].row_share
            pick.liking, pick.worth = pick.odds, _mean_against_the_other(rules, tree, menu, index)
        elif index != left_out:
            pick.worth = real(mean(rules, tree, node, menu.seat)) / rules.scale


@kernel
def _mean_against_the_other(rules: KernelRules, tree: Tree, menu: Menu, index: int) -> float:
    top, total, visits = tree.nodes[0], 0.0, 0
    for cell in range(top.children):
        if cell // menu.stride % menu.size == index:
            total += mean(rules, tree, top.first + cell, menu.seat) * tree.nodes[top.first + cell].visits
            visits += tree.nodes[top.first + cell].visits
    return total / max(visits, 1) / rules.scale
