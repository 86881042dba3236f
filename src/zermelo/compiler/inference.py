"""What the passes of one translation learn. It only grows, and the pass in which it does not gets built."""

from collections.abc import Hashable
from typing import Any

from zermelo.compiler.joins import Cell


class Inference:
    def __init__(self) -> None:
        self._cells: dict[Hashable, Cell] = {}
        self._topics: dict[Hashable, dict[Any, int]] = {}
        self._consulted: set[Hashable] = set()
        self._grown = False

    def cell(self, site: Hashable, stored: bool = True) -> Cell:
        found = self._cells.get(site)
        if found is None:
            found = self._cells[site] = Cell(stored)
        return found

    def number(self, topic: Hashable, entry: Hashable) -> int:
        """An entry's place on a list, such as that of a class's attributes. It is added if it is new."""
        entries = self._topics.setdefault(topic, {})
        if entry not in entries:
            entries[entry] = len(entries)
            self._grown |= topic in self._consulted
        return entries[entry]

    def listed(self, topic: Hashable) -> list[Any]:
        self._consulted.add(topic)
        return list(self._topics.get(topic, ()))

    def end_pass(self) -> bool:
        """Whether the pass learnt nothing that would have changed it."""
        settled = not self._grown and not any(cell.changed for cell in self._cells.values())
        self._grown = False
        self._consulted.clear()
        for cell in self._cells.values():
            cell.changed = False
        return settled
