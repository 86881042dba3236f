"""The scorings that count matches: wins and losses, each side's wins, or wins of games played."""

from collections.abc import Iterator
from dataclasses import replace

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import Score, as_count
from zermelo.formats.sheets.columns import Column
from zermelo.formats.sheets.scorings import Form, Rank, Result, Scoring, has_no_result
from zermelo.formats.sheets.sides import Sides
from zermelo.model.errors import InputError
from zermelo.model.numbers import whole

_DECIDED = titles.WINS | titles.LOSSES
_NUMBERINGS = {"game", "match", "round", "set", "bout", "trial"}  # in the singular they number the rows


def count_in(cell: str, column: Column) -> int:
    return int(cell) if cell.isdecimal() and len(cell) < 20 else whole(as_count(cell), column.name)


def _is_count(cell: str) -> bool:
    return isinstance(as_count(cell), int)


def games_columns(columns: list[Column]) -> list[Column]:
    """Those that say how many games a row stands for."""
    return [column for column in columns if _is_titled_as_games(column) and column.mostly(_is_count)]


def _is_titled_as_games(column: Column) -> bool:
    words = column.words
    if words & (_DECIDED | titles.DRAWS | titles.ASIDES) or column.title.casefold() in _NUMBERINGS:
        return False
    is_plain = words <= titles.GAMES | (titles.FILLERS - {"no", "number"})
    return bool(words & {"n", "num"} or (is_plain and words & titles.GAMES))


def counts(sides: Sides, columns: list[Column]) -> Iterator[Scoring]:
    """A title with any other word, such as `w_ace` or `draw_size`, is of something else."""
    plain = _DECIDED | titles.DRAWS | titles.GAMES | titles.FILLERS | titles.SIDES | titles.MARKS
    plain |= sides.row.words | sides.column.words
    numbers = [
        one
        for one in columns
        if one.words and one.words <= plain - {"id"} and (one.mostly(_is_count) or len(one.values) == 1)
    ]
    drawn = next((one for one in numbers if one.words & titles.DRAWS and one.numeric), None)
    decided = [one for one in numbers if _counts_wins(one, sides)]
    won = [one for one in decided if not sides.speaks_of_second(one)]
    lost = [one for one in decided if one not in won]

    def subject(column: Column) -> titles.Words:
        return column.words - _DECIDED - titles.MARKS - sides.marks[0] - sides.marks[1]

    pairs = [
        (one, other)
        for one in won
        for other in lost
        if subject(one) == subject(other) and (one.mostly(_is_count) or other.mostly(_is_count))
    ]
    rank = _rank(sides, won, lost)
    yield from (replace(counted(one, other, drawn), rank=rank) for one, other in pairs)
    if len(decided) == 1 and decided[0].numeric and not decided[0].words & titles.WINNERS:
        is_a_flag = decided[0].values <= {"0", "1"}
        if sides.are_mirrored and not is_a_flag:
            yield replace(_wins_alone(decided[0]), flipped=not won)
        if not (is_a_flag and sides.meet_again):
            for total in games_columns(columns):
                yield replace(of_played(decided[0], total, drawn), flipped=not won)


def _counts_wins(column: Column, sides: Sides) -> bool:
    if column.words & titles.DRAWS or (column.words & titles.WINNERS and sides.side_of(column.words) is None):
        return False
    return bool(column.words & _DECIDED) or bool(
        column.words & titles.GAMES and sides.side_of(column.words) is not None
    )


def _rank(sides: Sides, won: list[Column], lost: list[Column]) -> Rank:
    if sides.by_outcome and not any(one.words == {"won"} for one in won):
        return Rank.GUESS  # each side's sets or games, beside who won
    if len(won) > 1 and len(lost) > 1 and any(one.sample != won[0].sample for one in won):
        return Rank.GUESS  # each side's record so far
    is_each_sides = any(sides.side_of(one.words) is not None for one in won)
    is_one_match = all(len(cell) == 1 for one in (*won, *lost) for cell in one.values)
    return Rank.GAMES if is_one_match and (sides.meet_again or is_each_sides) else Rank.COUNTS


def _wins_alone(won: Column) -> Scoring:
    def read(_: str, __: str, wins: str) -> Result | None:
        return None if has_no_result(wins) else Score(count_in(wins, won), 0, 0)

    return Scoring(Form.COUNTS, Rank.WORDS, won.name, f'"{won.name}" counts wins over the other', (won,), read)


def counted(won: Column, lost: Column, drawn: Column | None = None) -> Scoring:
    columns = (won, lost, *([drawn] if drawn else []))

    def read(_: str, __: str, wins: str, losses: str, draws: str = "") -> Result | None:
        if has_no_result(wins, losses, draws):
            return None
        return Score(count_in(wins, won), count_in(losses, lost), count_in(draws, drawn) if drawn and draws else 0)

    meaning = ", ".join(f'"{one.name}" counts {what}' for one, what in zip(columns, ("wins", "losses", "draws")))
    return Scoring(Form.COUNTS, Rank.COUNTS, "+".join(one.name for one in columns), meaning, columns, read)


def of_played(won: Column, played: Column, drawn: Column | None = None) -> Scoring:
    def read(_: str, __: str, wins: str, games: str, draws: str = "") -> Result | None:
        if has_no_result(wins):
            return None
        mine, even = count_in(wins, won), count_in(draws, drawn) if drawn and draws else 0
        if mine + even > count_in(games, played):
            raise InputError(f"{played.name} is {games}, which is fewer than were won or drawn.")
        return Score(mine, count_in(games, played) - mine - even, even)

    meaning = f'"{won.name}" counts wins, of "{played.name}"' + (f', and "{drawn.name}" draws' if drawn else "")
    columns = (won, played, *([drawn] if drawn else []))
    return Scoring(Form.COUNTS, Rank.COUNTS, f"{won.name}/{played.name}", meaning, columns, read)
