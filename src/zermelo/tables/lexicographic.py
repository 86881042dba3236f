"""Floats propose a basis for a linear program whose limits and gains are both polynomials in a very large number.

No float could hold such a number, so the terms are taken one at a time. For each term of the gains, the limits' terms
are met in turn: what is positive under one term is free under the next. Then whatever would lose under that term of the
gains is held at 0 for good. Every program on the way is well scaled, and starts from the basis before.
"""

from collections.abc import Sequence
from typing import Any

import highspy
import numpy as np

from zermelo.model.limits import Limits
from zermelo.tables.highs import last_basis, run, simplex
from zermelo.tables.lemke import Problem

_NOTHING = 1e-9


class Proposer:
    """For a problem with a skew-symmetric matrix, which is a program and its dual. Nothing here is trusted."""

    def __init__(self, problem: Problem, variables: Sequence[int]) -> None:
        """`variables` are the z of the program itself. The others' w are its constraints."""
        self._variables = np.array(variables, np.int32)
        self._constraints = np.setdiff1d(np.arange(len(problem.columns), dtype=np.int32), self._variables)
        self._highs = highs = simplex(_NOTHING)

        rows = {index: row for row, index in enumerate(self._constraints.tolist())}
        columns = [problem.columns[variable] for variable in variables]
        starts = np.cumsum([0, *map(len, columns[:-1])])
        places = np.array([rows[index] for column in columns for index in column], np.int32)
        entries = np.array([float(entry) for column in columns for entry in column.values()])
        width, height = len(variables), len(rows)
        highs.addRows(height, np.full(height, -np.inf), np.zeros(height), 0, [], [], [])
        highs.addCols(
            width, np.zeros(width), np.zeros(width), np.full(width, np.inf), len(places), starts, places, entries
        )

    def basis(self, constants: list[Any], clock: Limits) -> set[int] | None:
        """The z that are in use, or None where floats fail."""
        terms = _terms(constants)
        limits = [term for term in terms[:, self._constraints] if term.any()]
        costs = [term for term in terms[:, self._variables] if term.any()]
        held = np.zeros(len(constants), bool)  # the variables, then the constraints' slacks
        for cost in costs:
            self._highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost)
            free = np.zeros_like(held)
            for limit in limits:
                if not self._solved(limit, held, free, clock):
                    return None
                solution = self._highs.getSolution()
                free |= np.concatenate([solution.col_value, limit - np.array(solution.row_value)]) > 10 * _NOTHING
            held |= np.abs(np.concatenate([solution.col_dual, solution.row_dual])) > 10 * _NOTHING

        used, binding = last_basis(self._highs)
        return {*self._variables[used].tolist(), *self._constraints[binding].tolist()}

    def _solved(self, limit: Any, held: Any, free: Any, clock: Limits) -> bool:
        highs, width = self._highs, len(self._variables)
        lowest, highest = np.where(free, -np.inf, 0.0), np.where(held, 0.0, np.inf)
        highs.changeColsBounds(width, np.arange(width, dtype=np.int32), lowest[:width], highest[:width])
        highs.changeRowsBounds(
            len(limit), np.arange(len(limit), dtype=np.int32), limit - highest[width:], limit - lowest[width:]
        )
        run(highs, clock)
        return bool(highs.getModelStatus() == highspy.HighsModelStatus.kOptimal and highs.getBasis().valid)


def _terms(polynomials: list[Any]) -> Any:
    """A row of floats for each power, the highest first."""
    terms = np.zeros((1 + max(one.degree() for one in polynomials), len(polynomials)))
    for place, polynomial in enumerate(polynomials):
        for power, coefficient in enumerate(polynomial.coeffs()):
            if coefficient:
                terms[power, place] = float(coefficient)
    return terms[::-1]
