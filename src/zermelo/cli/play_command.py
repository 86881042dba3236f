"""`play`: the conversation in the terminal."""

import secrets
import sys
from argparse import Namespace

from zermelo.analysis.play.matches import Sparring
from zermelo.api import solver_for
from zermelo.cli.game_commands import limits, loaded, tell_reading
from zermelo.cli.output import say
from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError, listed
from zermelo.model.game import words_of
from zermelo.model.limits import Limits
from zermelo.model.numbers import whole
from zermelo.model.oneshot import as_rules
from zermelo.model.rules import DICE
from zermelo.report.blocks import figure, mixture
from zermelo.report.solutions import moves_text

THINKING_SECONDS = 5


def play(options: Namespace) -> None:
    if sys.stdin is None:
        raise InputError("Standard input is closed, and `play` reads your moves from it.")
    options.seed = secrets.randbelow(1_000_000) if options.seed is None else options.seed
    game = loaded(options)
    tell_reading(game)
    game = as_rules(game)
    words = words_of(game)
    is_named = options.seat in words.players and not options.seat.isdecimal()
    seat = words.players.index(options.seat) if is_named else whole(options.seat, "--as", 0, game.players - 1)
    if options.seconds is None and options.budget is None:
        options.seconds = THINKING_SECONDS
    own = Limits.of(**limits(options))
    with enforced(own):
        match = Sparring(solver_for(game, own, options.saved), seat)
        say(f"You are {words.player(seat, 'player {}')} (seed {options.seed}). Type a move, hint, undo or quit.")
        _play_out(match)
        say(_review(match))


def _play_out(match: Sparring) -> None:
    seat, words = match.seat, words_of(match.rules.game)
    while (payoffs := match.payoffs) is None:
        menu, label = match.menus().get(seat), None
        if menu and list(menu.values()) != [None]:
            label = _ask(match, list(menu))
            if label is None:
                break
            if not label:
                continue
        picks = match.step(label)
        if match.rules.hidden and not match.rules.from_data and seat not in match.menus() and match.payoffs is None:
            say(match.view())  # a sight between the person's turns may not be shown again
        for player, pick in picks.items():
            if player != seat and not match.rules.hidden and pick != "-":
                mover = "Chance gives" if player == DICE else f"{words.player(player)} plays"
                say(f"{mover} {words.move(pick)}.")
    if payoffs is not None:
        say(f"\n{match.view()}\nThe game is over. You get {figure(payoffs[seat])}.")


def _ask(match: Sparring, labels: list[str]) -> str | None:
    """A legal move; an empty string after an undo; None to stop."""
    moves = listed(map(words_of(match.rules.game).move, labels), 100)
    say(f"\n{match.view()}\nMoves: {moves}")
    while True:
        say("> ", end="")
        line = _typed()
        word = "".join(line.split())
        alike = [word] if word in labels else [label for label in labels if label.casefold() == word.casefold()]
        if len(alike) == 1:
            return alike[0]
        if not line or word.lower() in ("quit", "q", "exit"):
            return None
        if word.lower() == "undo":
            if match.undo():
                return ""
            say("There is nothing to undo.")
        elif word.lower() == "hint":
            say(_hint(match))
        else:
            say(f'"{word}" is not a legal move. The moves are: {moves}; or hint, undo, quit.')


def _typed() -> str:
    try:
        return sys.stdin.readline()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Standard input cannot be read: {error}.") from None


def _hint(match: Sparring) -> str:
    solution, words = match.solution(match.walk), words_of(match.rules.game)
    if solution.strategy or not solution.best_moves:
        return f"Hint: {mixture(words.mix(match.advice(match.seat)))} ({solution.status})."
    best, distance = match.fastest(match.walk)
    ending = "" if distance is None else f" With best play the game ends in {moves_text(distance)}."
    return f"Hint: {' or '.join(map(words.move, best))} ({solution.status}).{ending}"


def _review(match: Sparring) -> str:
    slip, judged = match.review()
    if not slip:
        if judged:
            return "None of your moves lost value."
        return "No loss of value was proved, but some positions were past the limits."

    words = words_of(match.rules.game)
    played, better = words.move(slip.label), " or ".join(map(words.move, slip.better))
    if slip.before is None:
        return (
            f"You left the solution at move {slip.number}: with what you had seen, it plays {better}, "
            f'and never "{played}".'
        )
    first = "You lost the value" if judged else "Of the moves that could be judged, you first lost value"
    return (
        f'{first} at move {slip.number}: "{played}" took it from {figure(slip.before)} to {figure(slip.after)}. '
        f"Best was {better}."
    )
