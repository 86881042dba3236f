"""Compares compiled rules with the interpreter, position by position."""

from typing import Any

from zermelo.compiler.shapes import INT, Struct
from zermelo.engine.program import Program
from zermelo.model.errors import RulesError
from zermelo.model.rules import DICE, MAX_MOVES, OVER, Walk


def _inspect(rules: Any, spots: Any, options: Any, facts: Any) -> int:
    """Writes each move with its weight and the state after it; then the turn, and the payoffs or the hints."""
    state, count = spots[0].state, 0
    for move in rules.moves(state):
        options[count].move = move
        options[count].weight = rules.weight(state, move) if rules.turn(state) == DICE else 1
        if options[count].weight:
            spots[1 + count].state = rules.play(state, move)
        count += 1
    facts[0] = rules.turn(state) if count else OVER
    if count == 0:
        for player, paid in enumerate(rules.payoffs(state)):
            facts[1 + player] = paid
    elif rules.bounded:
        facts[1], facts[2] = rules.bounds(state)
    if count and rules.keyed:
        facts[3] = rules.key(state)
    return count


def differences(program: Program, walks: list[Walk]) -> None:
    """Raises at the first position where the two differ."""
    if program.engine == "interpreted":
        return
    reference = Program(walks[0].rules)
    arrays = [
        (
            one.array(one.spot, MAX_MOVES + 1),
            one.array(Struct.of(move=one.move, weight=INT), MAX_MOVES),
            one.array(INT, 104),
        )
        for one in (program, reference)
    ]
    for walk in walks:
        program.admit(walk)
        views = []
        for one, (spots, options, facts) in zip((program, reference), arrays):
            spots[0].state = walk.state
            with one.watching(lambda: walk):  # noqa: B023 - called at once
                count = one.run(_inspect, spots, options, facts)
            rules, moves = walk.rules, [(options[at].move, options[at].weight) for at in range(count)]
            numbers = rules.players if not count else 2 * rules.bounded
            views.append(
                {
                    "moves and weights": moves,
                    "next states": [spots[1 + at].state for at, (_, weight) in enumerate(moves) if weight],
                    "turn": facts[0],
                    "payoffs or bounds": [_within(program, one.number(facts[1 + at])) for at in range(numbers)],
                    "key": facts[3] if count and rules.keyed else None,
                }
            )
        for what, compiled in views[0].items():
            if compiled != views[1][what]:
                with walk:
                    raise RulesError(
                        f"compiled and interpreted rules differ in their {what}: {compiled!r} against "
                        f"{views[1][what]!r}"
                    )


def _within(program: Program, number: Any) -> Any:
    """Compiled code treats a bound past its range as no bound."""
    return None if number is None or abs(number) * program.scale >= program.rules.infinity else number
