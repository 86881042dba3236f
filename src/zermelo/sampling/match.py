"""Whole games between seated players, as a kernel. A game's dice and each seat's luck depend only on its number."""

from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array, Ints
from zermelo.compiler.builtins.intrinsics import forget, real, words
from zermelo.compiler.marks import compiled_as, kernel
from zermelo.engine.hashing import below, stirred
from zermelo.engine.kernel_rules import KernelRules, Score
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.networks.network import Network
from zermelo.sampling.appraisal import Mind, Turn
from zermelo.sampling.choosing import Menu, Pick, chosen, like_by_search, like_by_worth, like_greedily, menu_of
from zermelo.sampling.desk import START, Desk, advance, drawn, listed
from zermelo.sampling.look_ahead import WIDEST, Frame, Sight, look_ahead
from zermelo.sampling.mcts_tree import Tree
from zermelo.sampling.players import Kind

DONE, PAUSED, NEW_MOVE, ASKING, ADVISED = range(5)
ENDLESS = -1  # a game's length
MAX_LABELS = 1 << 14
LABEL_SLOTS, HABIT_SLOTS = 1 << 16, 1 << 18
MOST_LIKED = 62  # an answer that is kept is a mask of picks
_RANDOM, _GREEDY, _NETWORK, _TREE, _ASKED = map(int, Kind)


class Cast(NamedTuple):
    """What the kernel is compiled for."""

    thinks: bool = False  # networks
    searches: bool = False
    greedy: bool = False
    scores_early: bool = True  # whether the rules give a score before the end


class Umpire:
    seed: int  # the dice
    base: int  # the seed of all the games
    first: int
    game: int
    last: int
    begun: int
    decisions: int
    longest: int  # moves
    counting: int  # whether to count the moves that are offered and taken
    banned: int  # a label's number, or 0
    known: int  # how many moves have labels
    advising: int  # 1 more than the seat whose liking is wanted, with no move made
    seat: int  # with `NEW_MOVE` or `ASKING`: for whom, and what
    cell: int
    together: int
    place: int
    code: int


class Seat:
    seed: int
    kind: int
    which: int
    effort: int
    steady: int
    answer: int  # 1 more than its pick
    barred: int


class Entry:
    code: int
    number: int


class Sheet(NamedTuple):
    umpire: Array[Umpire]
    seats: Array[Seat]
    picks: Array[Pick]
    labels: Any  # from a seat's move to its label's number: an open-addressed table, or in the interpreter a function
    numbers: Ints  # those of the menus' picks
    offered: Ints  # by label
    taken: Ints
    habits: Array[Entry]  # from a position to what a steady player answered there
    payoffs: Array[Score]  # by game and player
    lengths: Ints  # by game, in decisions


class Means(NamedTuple):
    """What players think with. Those that the cast does not need are None."""

    mind: Mind
    frames: Array[Frame]
    network: Network
    usual: float
    tree: Tree


@kernel
def play_games(rules: KernelRules, cast: Cast, desk: Desk, sheet: Sheet, means: Means, work: int) -> int:
    """Play until the games are done, so much more work is, or Python has to be asked."""
    clerk, umpire = desk.clerk[0], sheet.umpire[0]
    until = clerk.work + work
    while umpire.game < umpire.last:
        if clerk.work >= until:
            return PAUSED
        if not umpire.begun:
            _begin(rules, desk, sheet)
        count, mover = listed(rules, desk, clerk.side, 0, 0)
        turn, move = Turn(clerk.side, 0, count, mover, 0), 0
        if mover == OVER or clerk.plies >= umpire.longest:
            _finish(rules, desk, sheet, mover == OVER)
            continue
        if mover == DICE:
            move = drawn(umpire, desk.shares, 0, count)
        else:
            first, last = (0, rules.players) if mover == BOTH else (mover, mover + 1)
            for seat in range(first, last):
                if status := _prepare(desk, sheet, turn, menu_of(rules, desk, turn, seat)):
                    return status
            for seat in range(first, last):
                menu = menu_of(rules, desk, turn, seat)._replace(barred=sheet.seats[seat].barred)
                move += menu.stride * _pick(rules, cast, desk, sheet, means, turn, menu)
                if umpire.advising == seat + 1:
                    return ADVISED
            umpire.decisions += 1
        advance(rules, desk, move)
    return DONE


@kernel
def _begin(rules: KernelRules, desk: Desk, sheet: Sheet) -> None:
    clerk, umpire = desk.clerk[0], sheet.umpire[0]
    clerk.side, clerk.plies = START, 0
    umpire.begun, umpire.decisions = 1, 0
    umpire.seed = stirred(stirred(umpire.base, umpire.game), 0)
    for seat in range(rules.players):
        sheet.seats[seat].seed, sheet.seats[seat].answer = stirred(umpire.seed, seat), 0


@kernel
def _finish(rules: KernelRules, desk: Desk, sheet: Sheet, has_ended: bool) -> None:
    """An endless game pays only what its steps have."""
    umpire, spot = sheet.umpire[0], desk.spots[desk.clerk[0].side]
    row = umpire.game - umpire.first
    for player in range(rules.players):
        sheet.payoffs[row * rules.players + player] = 0
    if has_ended:
        for player, paid in enumerate(rules.payoffs(spot.state)):
            sheet.payoffs[row * rules.players + player] = paid
    elif rules.stepped:
        for player, paid in enumerate(rules.banked(spot)):
            sheet.payoffs[row * rules.players + player] = paid
            if rules.scored and rules.players == 2:
                sheet.payoffs[row * rules.players + 1] = -paid
    forget()
    sheet.lengths[row] = umpire.decisions if has_ended else ENDLESS
    umpire.game, umpire.begun = umpire.game + 1, 0


@kernel
def code_of(struct: Any, salt: int) -> Any:
    code = salt * 0x2545F4914F6CDD1D
    for word in words(struct):
        code = (code ^ word) * 0x1E3779B97F4A7C15
        code ^= (code >> 32) & 0xFFFFFFFF
    return code


def _looked_up(desk: Desk, sheet: Sheet, turn: Turn, seat: int, cell: int) -> int:
    umpire, together = sheet.umpire[0], 1 if turn.mover == BOTH else 0
    code = code_of(desk.moves[cell], 2 * seat + together)
    place = code & LABEL_SLOTS - 1
    while sheet.labels[place].number and sheet.labels[place].code != code:
        place = place + 1 & LABEL_SLOTS - 1
    number: int = sheet.labels[place].number
    if number:
        return number
    umpire.seat, umpire.cell, umpire.together, umpire.place, umpire.code = seat, cell, together, place, code
    return 0 if umpire.known < LABEL_SLOTS // 2 else MAX_LABELS


@compiled_as(_looked_up)
def _label_number(desk: Desk, sheet: Sheet, turn: Turn, seat: int, cell: int) -> int:
    """0 where Python has yet to give the move its label, and `MAX_LABELS` where there are too many."""
    number: int = sheet.labels(seat, desk.moves[cell].move, turn.mover == BOTH)
    return number


@kernel
def _prepare(desk: Desk, sheet: Sheet, turn: Turn, menu: Menu) -> int:
    """All that may need Python, before anything is counted. It can be done again, and gives 0 once it is through."""
    umpire, seat = sheet.umpire[0], sheet.seats[menu.seat]
    seat.barred = -1
    if umpire.counting or umpire.banned:
        for index in range(menu.size):
            number = _label_number(desk, sheet, turn, menu.seat, index * menu.stride)
            if not number:
                return NEW_MOVE
            sheet.numbers[menu.base + index] = number
            if number == umpire.banned and menu.size > 1:
                seat.barred = index
    if seat.kind != _ASKED or seat.answer or menu.size == 1:
        return 0
    umpire.seat, umpire.code = menu.seat, 0
    if seat.steady and turn.mover != BOTH and (liked := _habit(desk, sheet, turn)):
        seat.answer = 1 + one_of(seat, liked)
        return 0
    return ASKING


def _kept_habit(desk: Desk, sheet: Sheet, turn: Turn) -> int:
    umpire = sheet.umpire[0]
    umpire.code = code_of(desk.spots[turn.spot], 1) | 1 << 40
    entry = sheet.habits[umpire.code & HABIT_SLOTS - 1]
    return entry.number if entry.code == umpire.code else 0


@compiled_as(_kept_habit)
def _habit(desk: Desk, sheet: Sheet, turn: Turn) -> int:
    """The picks that were answered when this position was last met, if they are still known."""
    return 0


@kernel
def one_of(source: Any, mask: int) -> int:
    for _ in range(below(source, mask.bit_count())):
        mask &= mask - 1
    return (mask & -mask).bit_length() - 1


@kernel
def _pick(rules: KernelRules, cast: Cast, desk: Desk, sheet: Sheet, means: Means, turn: Turn, menu: Menu) -> int:
    umpire, seat = sheet.umpire[0], sheet.seats[menu.seat]
    pick = 0
    if seat.kind == _RANDOM:
        pick = below(seat, menu.size)
        if pick == menu.barred:
            pick = (pick + 1 + below(seat, menu.size - 1)) % menu.size
    elif seat.kind == _ASKED:
        pick, seat.answer = max(seat.answer - 1, 0), 0
    elif menu.size > 1:
        desk.clerk[0].seed = stirred(seat.seed, below(seat, 2))
        _think(rules, cast, desk, sheet, means, turn, menu)
        pick = chosen(desk.clerk[0], sheet.picks, menu)
    if umpire.counting and menu.size > 1:
        for index in range(menu.size):
            sheet.offered[sheet.numbers[menu.base + index]] += 1
        sheet.taken[sheet.numbers[menu.base + pick]] += 1
    return pick


@kernel
def _think(rules: KernelRules, cast: Cast, desk: Desk, sheet: Sheet, means: Means, turn: Turn, menu: Menu) -> None:
    seat = sheet.seats[menu.seat]
    if cast.thinks and seat.kind == _NETWORK:
        width = turn.moves if sheet.umpire[0].advising and turn.moves <= 64 else WIDEST
        sight = Sight(seat.which, real(seat.effort), means.usual, width)
        barred = -1 if turn.mover == BOTH else menu.barred
        look_ahead(rules, desk, means.mind, means.frames, means.network, sight, turn, barred)
        like_by_worth(rules, desk, means.mind, sheet.picks, turn, menu)
    if cast.searches and seat.kind == _TREE:
        like_by_search(rules, desk, means.tree, sheet.picks, turn, menu, seat.effort)
    if cast.greedy and seat.kind == _GREEDY:
        like_greedily(rules, desk, means.mind, sheet.picks, turn, menu, cast.scores_early)
