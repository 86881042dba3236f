"""Compiled steps down a tree, which number what each player has seen and the decisions that they meet.

A history is an earlier one and a step. A step is the player's own move, if they made one, and the words in which their
sight differs from the last. So a sight that repeats all that went before costs no more than one that has only the news.
"""

from typing import NamedTuple

from zermelo.compiler.arrays import Array, Ints
from zermelo.compiler.builtins.intrinsics import forget, words
from zermelo.compiler.marks import kernel
from zermelo.engine.kernel_rules import KernelRules, MoveSpot, SightSpot, Spot
from zermelo.hidden.interning import COUNT, CROWDED, Pool, interned, next_run
from zermelo.model.rules import BOTH, DICE, MAX_MOVES, OVER

# What a kernel returns. From NEEDS_ROOM to NEW_MENU, the driver acts and then the position is entered again.
GO_ON, DONE, NEEDS_ROOM, TOO_WIDE, TOO_DEEP, NEW_MENU, OTHER_MOVES, FORGETS = range(8)
# A menu's route: each decider's offer, the counts of moves and of the last decider's, then a row for each move.
OFFER, MOVES, COLUMNS, HEAD = 0, 2, 3, 4
PLACE, LABEL, ROW = 0, 1, 3
WITNESS, DECISION, NOTES = 0, 1, 2  # of a history
PLAYER, PARENT, FIRST, OFFERED, FACTS = range(5)  # of a decision
WITNESS_WORDS = 3


class Control:
    depth: int
    entered: int  # whether the position at that depth has been
    nodes: int
    kept: int  # nodes, and then leaves, that have been written since the driver took them
    leaves: int
    menus: int  # that have routes
    decisions: int
    sequences: int
    witnesses: int
    culprit: int  # the decision that does not fit
    seed: int
    games: int


class Frame:
    first: int  # of its moves
    listed: int  # moves, as the rules gave them
    turn: int
    route: int
    count: int  # moves, each once
    next: int
    place: int  # of the move that is being played, among the rules' own
    total: int  # of the weights
    chance: int
    witness: int  # -1 until it is one


class Seat:
    """A player at a position."""

    history: int
    sequence: int
    label: int  # of their move that led here, or -1
    decision: int


class Track(NamedTuple):
    control: Array[Control]
    frames: Array[Frame]
    seats: Array[Seat]  # a row for each depth
    spots: Array[Spot]
    sights: Array[SightSpot]  # a row of nothing, then one for each depth
    moves: Array[MoveSpot]
    weights: Ints  # for each of `moves`
    menus: Pool
    route_starts: Ints
    routes: Ints
    steps: Pool
    histories: Pool
    latest: Ints  # each player's last history
    notes: Ints
    facts: Ints
    played: Pool  # moves that lead to a witness
    witnesses: Ints


@kernel
def is_crowded(track: Track) -> bool:
    """Whether the next position might not fit."""
    pools = track.menus.tally[CROWDED] | track.steps.tally[CROWDED] | track.histories.tally[CROWDED]
    witnesses = track.control[0].witnesses + len(track.frames)
    return bool(pools | track.played.tally[CROWDED]) or witnesses * WITNESS_WORDS > len(track.witnesses)


@kernel
def enter(rules: KernelRules, track: Track, depth: int) -> int:
    """List the position's moves, and note what the players see and decide there. At the end, nothing is noted."""
    frame, state, count = track.frames[depth], track.spots[depth].state, 0
    for move in rules.moves(state):
        if frame.first + count == len(track.moves):
            assert count <= MAX_MOVES, "too many moves"
            return TOO_WIDE
        track.moves[frame.first + count].move = move
        count += 1
    frame.listed, frame.count, frame.next, frame.witness = count, count, 0, -1 if depth else 0
    frame.turn = rules.turn(state) if count else OVER
    if frame.turn == OVER:
        return GO_ON
    if depth + 1 == len(track.frames):
        return TOO_DEEP
    if frame.turn == DICE:
        _weigh(rules, track, depth)
    elif not _find_route(rules, track, depth):
        return NEW_MENU

    status = GO_ON
    for player in range(rules.players):
        track.sights[(depth + 1) * rules.players + player].sight = rules.sees(state, player)
        _note_history(rules, track, depth, player)
        if status == GO_ON and frame.turn in (player, BOTH):
            status = _note_decision(rules, track, depth, player)
    return status


@kernel
def _weigh(rules: KernelRules, track: Track, depth: int) -> None:
    frame, state = track.frames[depth], track.spots[depth].state
    unit, frame.total = rules.odds_unit(state), 0
    for index in range(frame.first, frame.first + frame.listed):
        track.weights[index] = rules.weight_in(state, track.moves[index].move, unit)
        frame.total += track.weights[index]
    assert frame.total, "weights that are all 0"


@kernel
def _find_route(rules: KernelRules, track: Track, depth: int) -> bool:
    """Labels are Python's to make, so each new list of moves goes to the driver once."""
    frame, at = track.frames[depth], next_run(track.menus)
    track.menus.words[at] = rules.width(track.spots[depth].state) if frame.turn == BOTH else 0
    for index in range(frame.first, frame.first + frame.listed):
        for word in words(track.moves[index]):
            at += 1
            track.menus.words[at] = word
    menu = interned(track.menus, at + 1)
    if menu >= track.control[0].menus:
        return False
    frame.route = track.route_starts[menu]
    frame.count = track.routes[frame.route + MOVES]
    return True


@kernel
def _note_history(rules: KernelRules, track: Track, depth: int, player: int) -> None:
    row, steps, histories = depth * rules.players + player, track.steps, track.histories
    seat, before, now = track.seats[row], words(track.sights[row]), words(track.sights[row + rules.players])
    at = next_run(steps)
    steps.words[at] = seat.label
    for index in range(len(now)):
        if now[index] != before[index]:
            steps.words[at + 1], steps.words[at + 2] = index, now[index] ^ before[index]
            at += 2
    key = seat.history << 32 | interned(steps, at + 1)

    # Histories mostly come again in the order that they first came, and to look there spares a miss of the cache.
    count, history = histories.tally[COUNT], track.latest[player] + 1
    last = min(count, history + rules.players)
    while history < last and histories.words[history] != key:
        history += 1
    if history >= last:
        histories.words[count] = key
        history = interned(histories, count + 1)
    if history == count:
        track.notes[history * NOTES + WITNESS] = _witness(track, depth)
        track.notes[history * NOTES + DECISION] = -1
    seat.history = track.latest[player] = history


@kernel
def _witness(track: Track, depth: int) -> int:
    control, known = track.control[0], depth
    while track.frames[known].witness < 0:
        known -= 1
    for level in range(known, depth):
        frame, at = track.frames[level], next_run(track.played)
        track.played.words[at] = int(frame.turn == BOTH)
        for word in words(track.moves[frame.first + frame.place]):
            at += 1
            track.played.words[at] = word
        row = control.witnesses * WITNESS_WORDS
        track.witnesses[row], track.witnesses[row + 1] = frame.witness, frame.place
        track.witnesses[row + 2] = interned(track.played, at + 1)
        track.frames[level + 1].witness = control.witnesses
        control.witnesses += 1
    return track.frames[depth].witness


@kernel
def _note_decision(rules: KernelRules, track: Track, depth: int, player: int) -> int:
    control, frame, seat = track.control[0], track.frames[depth], track.seats[depth * rules.players + player]
    second = frame.turn == BOTH and player == 1
    offer, columns = track.routes[frame.route + OFFER + int(second)], track.routes[frame.route + COLUMNS]
    decision = track.notes[seat.history * NOTES + DECISION]
    if decision < 0:
        decision = track.notes[seat.history * NOTES + DECISION] = control.decisions
        row = decision * FACTS
        track.facts[row + PLAYER], track.facts[row + PARENT] = player, seat.sequence
        track.facts[row + FIRST], track.facts[row + OFFERED] = control.sequences, offer
        control.decisions += 1
        control.sequences += columns if second else frame.count // columns
    seat.decision = control.culprit = decision
    if track.facts[decision * FACTS + OFFERED] != offer:
        return OTHER_MOVES
    return GO_ON if track.facts[decision * FACTS + PARENT] == seat.sequence else FORGETS


@kernel
def follow(rules: KernelRules, track: Track, depth: int, choice: int) -> None:
    """Play a move: a chance outcome by its place, or else by its place on the route."""
    frame, child = track.frames[depth], track.frames[depth + 1]
    row = frame.route + HEAD + choice * ROW
    frame.place = choice if frame.turn == DICE else track.routes[row + PLACE]
    child.first = frame.first + frame.listed
    for player in range(rules.players):
        seat, onward = track.seats[depth * rules.players + player], track.seats[(depth + 1) * rules.players + player]
        onward.history, onward.sequence, onward.label = seat.history, seat.sequence, -1
        if frame.turn == player:
            onward.sequence = track.facts[seat.decision * FACTS + FIRST] + choice
            onward.label = track.routes[row + LABEL]
        elif rules.simultaneous and frame.turn == BOTH:
            columns = track.routes[frame.route + COLUMNS]
            pick = choice % columns if player else choice // columns
            onward.sequence = track.facts[seat.decision * FACTS + FIRST] + pick
            onward.label = track.routes[row + LABEL + player]
    forget()
    track.spots[depth + 1].state = rules.play(track.spots[depth].state, track.moves[frame.first + frame.place].move)
    forget()
