"""A two-player table with a designer's changes, which are kept as a list so that any of them can be undone."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from zermelo.analysis.balance.optimal_set import is_symmetric
from zermelo.analysis.balance.options import of_one_equilibrium, standing
from zermelo.model.errors import InputError
from zermelo.model.findings import Balance
from zermelo.model.limits import Limits
from zermelo.model.numbers import clipped, parse, plain
from zermelo.model.table import Table

MOST_ENUMERATED = 8  # options a side, of a table that is not constant-sum, for all its equilibria to be found at once
_LONGEST = 100  # digits
Pair = tuple[Fraction, Fraction]
Place = tuple[str, int, int]


class Edit(NamedTuple):
    """A cell is a row and a column. A buff or ban is a player and an option, and replaces the option's last one."""

    kind: Literal["cell", "buff", "ban"]
    first: int
    second: int
    text: str  # as it was typed; a ban is lifted by an empty one

    @property
    def place(self) -> Place:
        return self.kind, self.first, self.second


class Fault(NamedTuple):
    text: str
    message: str


class Draft:
    """In a mirrored table both players have the same options, so a change to one side is made to both."""

    def __init__(self, table: Table, edits: Iterable[Edit] = (), may_mirror: bool = True) -> None:
        self.original, self.names = table, table.actions
        self.first_cells: list[list[Pair]] = [list(zip(*rows)) for rows in zip(*table.payoffs)]
        self.total = sum(self.first_cells[0][0], Fraction(0)) if table.constant_sum else None
        is_one_list = table.constant_sum and self.names[0] == self.names[1]
        self.mirrored = may_mirror and is_one_list and is_symmetric(table.numerators[0])
        self.cells = [list(row) for row in self.first_cells]
        self._first_unplayed = {pair for one, other in table.source.unplayed for pair in ((one, other), (other, one))}
        self.unplayed = set(self._first_unplayed)  # they count as even, before any buff
        self.buffs: dict[tuple[int, int], Fraction] = {}
        self.bans: set[tuple[int, int]] = set()
        self.faults: dict[Place, Fault] = {}  # edits that could not be made, until another takes their place
        for edit in edits:
            self._make(edit)

    def kept(self, player: int) -> list[int]:
        return [option for option in range(len(self.names[player])) if (player, option) not in self.bans]

    @cached_property
    def out_of(self) -> Fraction | None:
        """Of a chart whose cells are wins out of a total."""
        total = Fraction(self.original.source.out_of or 0)
        return total if total and are_within(self.first_cells, total) else None

    def is_blank(self, row: int, column: int) -> bool:
        return (row, column) in self.unplayed and self.cells[row][column] == self.first_cells[row][column]

    def table(self) -> Table:
        rows, columns = self.kept(0), self.kept(1)
        payoffs = [[[self.cells[row][column][player] for column in columns] for row in rows] for player in (0, 1)]
        names = [self.names[0][row] for row in rows], [self.names[1][column] for column in columns]
        source = replace(self.original.source, notes=(), reading=None, matches={}, games={}, unplayed=())
        return Table(*payoffs, actions=names).read_from(source)

    def standing(self, limits: Limits) -> Balance:
        table = self.table()
        if table.constant_sum or max(table.shape) <= MOST_ENUMERATED:
            return standing(table, limits)[0]
        return of_one_equilibrium(table, limits)

    def _make(self, edit: Edit) -> None:
        sides = self.original.shape if edit.kind == "cell" else (2, self.original.shape[edit.first == 1])
        if not (0 <= edit.first < sides[0] and 0 <= edit.second < sides[1]):
            raise InputError(f"The sheet has no place for the {edit.kind} at {edit.first}, {edit.second}.")
        self.faults.pop(edit.place, None)
        # A refused ban has no text to mend, so the next edit clears it.
        self.faults = {place: fault for place, fault in self.faults.items() if place[0] != "ban"}
        change = {"cell": self._set_cell, "buff": self._buff, "ban": self._ban}[edit.kind]
        try:
            change(edit.first, edit.second, edit.text.strip())
        except InputError as error:
            self.faults[edit.place] = Fault(edit.text, f"{self._name_of(edit)}: {error}")

    def _name_of(self, edit: Edit) -> str:
        if edit.kind == "cell":
            return f"{self.names[0][edit.first]} against {self.names[1][edit.second]}"
        return f"The {edit.kind} of {self.names[edit.first][edit.second]}"

    def _set_cell(self, row: int, column: int, text: str) -> None:
        pair, is_cleared = {(row, column), (column, row)}, not text and (row, column) in self._first_unplayed
        paid = self._unplayed_cell(row, column) if is_cleared else self._payoffs_in(text)
        if self.mirrored and row == column and paid != self.first_cells[row][column]:
            raise InputError("an option is always even with itself.")
        self._put(row, column, paid)
        self.unplayed = self.unplayed | pair if is_cleared else self.unplayed - pair
        if self.mirrored:
            self.faults.pop(("cell", column, row), None)

    def _unplayed_cell(self, row: int, column: int) -> Pair:
        mine, theirs = self.first_cells[row][column]
        lead = self.buffs.get((0, row), 0) - self.buffs.get((0, column), 0)
        return mine + lead, theirs - lead

    def _put(self, row: int, column: int, paid: Pair) -> None:
        self.cells[row][column] = paid
        if self.mirrored:
            even = self.first_cells[0][0]
            self.cells[column][row] = 2 * even[0] - paid[0], 2 * even[1] - paid[1]

    def _payoffs_in(self, text: str) -> Pair:
        is_bracketed = text.startswith("(") and text.endswith(")")
        if self.total is None or (is_bracketed and not self.mirrored):
            parts = (text[1:-1] if is_bracketed else text).split(",")
            if len(parts) != 2:
                raise InputError(f'"{clipped(text)}" is not two payoffs. Write them as in (3, 2).')
            return _number(parts[0].strip()), _number(parts[1].strip())
        number = self._in_the_charts_unit(text, least=0)
        return number, self.total - number

    def _in_the_charts_unit(self, text: str, least: int) -> Fraction:
        """There a percentage is of the total, and `least` is a multiple of it."""
        number, out_of = _number(text), self.out_of
        if out_of is None:
            return number
        if text.endswith("%"):
            number *= out_of
        if not least * out_of <= number <= out_of:
            span = f"{100 * least}% to 100%" if out_of == 1 else f"{plain(least * out_of)} to {plain(out_of)}"
            raise InputError(f"{clipped(text)} is not from {span}.")
        return number

    def _buff(self, player: int, option: int, text: str) -> None:
        """It is added to all of the option's payoffs, and in a constant-sum table taken from the other player's."""
        amount = self._in_the_charts_unit(text, least=-1) if text else Fraction(0)
        gain = amount - self.buffs.get((player, option), 0)
        self.buffs[player, option] = amount
        loss = 0 if self.total is None else gain
        for other in range(len(self.names[1 - player])):
            row, column = (other, option) if player else (option, other)
            if gain and not (self.mirrored and row == column):
                mine, theirs = self.cells[row][column]
                self._put(row, column, (mine - loss, theirs + gain) if player else (mine + gain, theirs - loss))

    def _ban(self, player: int, option: int, text: str) -> None:
        places = {(0, option), (1, option)} if self.mirrored else {(player, option)}
        if text and self.kept(player) == [option]:
            raise InputError("it is the last option.")
        self.bans = self.bans | places if text else self.bans - places


def are_within(cells: list[list[Pair]], out_of: Fraction) -> bool:
    return all(0 <= paid[0] <= out_of for row in cells for paid in row)


def _number(text: str) -> Fraction:
    number = parse(text) if len(text) <= _LONGEST else None
    if number is None:
        raise InputError(f'"{clipped(text)}" is not a number. Write one as in 5.5, 1/3 or 55%.')
    if max(abs(number.numerator), number.denominator) > 10**_LONGEST:
        raise InputError(f"{clipped(text)} has more than {_LONGEST} digits.")
    return Fraction(number)
