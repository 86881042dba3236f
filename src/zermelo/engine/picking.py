"""Compiles a game's rules where that works, and interprets them where it does not."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, TypeVar

from zermelo.compiler.runtime.running_sums import LOOKED_AT
from zermelo.compiler.shapes import Unsupported
from zermelo.engine.factoring import is_only_added_to
from zermelo.engine.program import Allowance, Compiled, Program, Stumble, neighbourhood
from zermelo.engine.rehearsal import look_further
from zermelo.engine.score_range import score_range
from zermelo.engine.study import FROM_DATA, LOCK, changed_numbers, place_of, study_of, varying_values
from zermelo.engine.totals import Path, Totals
from zermelo.model.game import parameters
from zermelo.model.results import EngineName
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk

Answer = TypeVar("Answer")
MAX_REGROWTHS = 12
_TRIAL = 1.0  # seconds
_FOR_BUILDING, _LEAST_FOR_BUILDING = 0.7, 4.0  # a share of the clock; seconds


class Engine:
    """Picks and, when compiled code faults, repicks the program for one game."""

    def __init__(self, rules: Rules, varying: tuple[str, ...] = (), seconds: float = 0) -> None:
        """With a clock of so many `seconds`, a state that keeps growing is not compiled for again and again."""
        self.rules = rules
        self._barred = frozenset[Path]()
        self._patience = max(_FOR_BUILDING * seconds, _LEAST_FOR_BUILDING) if seconds else math.inf

        guessed = () if varying else changed_numbers(rules)
        if _may_derive_attributes(rules):
            self._prepare(())
        elif guessed:
            self._prepare(guessed, _TRIAL)
        else:
            self._prepare(_fitting_a_word(rules, varying))

    def _prepare(self, varying: tuple[str, ...], seconds: float = math.inf) -> None:
        self._allowance = Allowance(seconds)
        self._study = study_of(self.rules, varying, self._barred)
        self.turns, self.seems_alone = self._study.turns, self._study.seems_alone
        self.refusal = "the setting ZERMELO_INTERPRET" if os.environ.get("ZERMELO_INTERPRET") else self._study.refusal
        self._program = Program(self.rules)
        self._varying = varying
        self._values = varying_values(self.rules, varying)

    @property
    def name(self) -> EngineName:
        return "interpreted" if self.refusal else "compiled"

    @property
    def loops(self) -> bool:
        return self._study.loops

    @property
    def score_range(self) -> tuple[Fraction | None, Fraction | None]:
        """A study serves every value of the parameters that vary, and the range may hang on them."""
        return score_range(self.rules) if self._varying else self._study.score_range

    @property
    def has_extreme_scores(self) -> bool:
        return self._study.has_extreme_scores

    @property
    def totals(self) -> Totals:
        """What the program now in use leaves out of a position."""
        return Totals.of_steps(self.rules) if self.refusal else self._study.layout.totals

    def expect(self, states: Iterable[Any]) -> None:
        """Make room for such states now, which saves compiling again when they are met."""
        if self.refusal:
            return
        with contextlib.suppress(Unsupported):
            for state in states:
                self._study.holding(state)

    def keep_totals(self, suspect: Walk | None = None) -> None:
        """From now on they are part of a position: those that are looked at in this one, or else all."""
        paths = self.totals.paths
        looked_at = [path for path in paths if suspect and not is_only_added_to(path, [suspect])]
        self._barred = self._barred.union(looked_at or paths)
        self._prepare(self._varying, self._allowance.seconds)

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"Interpreted, so slower, because of {self.refusal}.",) if self.refusal not in ("", FROM_DATA) else ()

    def _current(self, walk: Walk) -> Program:
        study = self._study
        with LOCK:
            if not self.refusal:
                study.holding(walk.state)
            layout = None if self.refusal else study.layout
            if getattr(self._program, "layout", None) is not layout:
                self._program = Program(self.rules) if self.refusal else Compiled(study, self._values, self._allowance)
            return self._program

    def run(self, walk: Walk, work: Callable[[Program], Answer]) -> Answer:
        """Do `work`, from the start again whenever the layout has to grow or the interpreter has to take over."""
        regrowths = 0
        wasted = 0.0  # seconds that went on building code which then had to be built again
        while True:
            program, compiler = None, self._study.compiler
            began, had_run = time.monotonic(), compiler.seconds
            try:
                program = self._current(walk)
                return work(program)
            except Unsupported as refusal:
                self._give_up(f"{refusal.what} ({refusal.place or place_of(self.rules, 'play')})")
            except Stumble as stumble:
                regrowths += 1
                stumbled = time.monotonic()
                wasted += max(stumbled - began - (compiler.seconds - had_run), 0)
                if stumble.fault.startswith(LOOKED_AT):
                    self.keep_totals(stumble.walk)
                elif regrowths > MAX_REGROWTHS or wasted > self._patience or not self._learnt_from(stumble, program):
                    self._give_up(stumble.fault)
                wasted += time.monotonic() - stumbled

    def _learnt_from(self, stumble: Stumble, program: Program | None) -> bool:
        """Whether the rules are worth compiling again. A fault of their own is raised here, with its line."""
        study = self._study
        try:
            with LOCK:
                study.learn(neighbourhood(stumble.walk))
                if study.layout is not getattr(program, "layout", None):
                    study.learn(look_further(stumble.walk))  # to build again costs far more than to look
                    return True
        except Unsupported:
            return False
        return stumble.overflowed and not self._varying and study.lengthened()

    def _give_up(self, reason: str) -> None:
        """Code for any value of the parameters gives way to code for these values, then to code that keeps the totals
        in a position, and that to the interpreter.
        """
        if self._varying:
            self._prepare(())
        elif self.totals.paths and not self.totals.by_hand:
            self.keep_totals()
        else:
            self.refusal = reason


def _may_derive_attributes(rules: Rules) -> bool:
    """An attribute that `__init__` derives from a parameter would be frozen into the code with its first value."""
    return any("__init__" in vars(base) for base in type(rules.game).__mro__[:-2])


def _fitting_a_word(rules: Rules, names: tuple[str, ...]) -> tuple[str, ...]:
    """Those of these parameters that compiled code can read at run time."""
    values = parameters(rules.game)
    integers = [name for name in names if name != "players" and type(values.get(name)) in (int, bool)]
    return tuple(name for name in integers if abs(values[name]) < 1 << 62)
