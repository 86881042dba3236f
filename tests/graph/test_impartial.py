import functools
import itertools
import operator
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zermelo
from zermelo import Sum, load, solve, sweep
from zermelo.analysis.sweep.grundy_runs import period_of
from zermelo.model.findings import Period

KAYLES_FROM_72 = [4, 1, 2, 8, 1, 4, 7, 2, 1, 8, 2, 7]  # Guy and Smith


class Listed(zermelo.Impartial):
    """Each part has a list of options, and each option a list of smaller parts."""

    table: tuple = ((),)
    parts: tuple = (0,)

    def start(self):
        return Sum(*self.parts)

    def options(self, part):
        return [Sum(*option) for option in self.table[part]]


@st.composite
def listed_games(draw):
    table = [()]
    for size in range(1, draw(st.integers(2, 6))):
        option = st.lists(st.integers(0, size - 1), max_size=2).map(lambda parts: tuple(sorted(parts)))
        table.append(tuple(draw(st.lists(option, max_size=3, unique=True))))
    return tuple(table), tuple(draw(st.lists(st.integers(0, len(table) - 1), max_size=3)))


def afters(table, parts):
    for at, part in enumerate(parts):
        for option in table[part]:
            yield part, option, tuple(sorted(parts[:at] + option + parts[at + 1 :]))


@functools.cache
def mex_of_the_whole(table, parts):
    seen = {mex_of_the_whole(table, after) for *_, after in afters(table, parts)}
    return next(value for value in itertools.count() if value not in seen)


@functools.cache
def wins(table, parts, misere):
    later = [wins(table, after, misere) for *_, after in afters(table, parts)]
    return not all(later) if later else misere


@settings(max_examples=12)
@given(listed_games(), st.booleans())
def test_parts_solved_apart_agree_with_a_search_of_the_whole(unoptimised, game, misere):
    table, parts = game
    found = solve(Listed(table=table, parts=parts, misere=misere))
    winning = {(part, option) for part, option, after in afters(table, parts) if not wins(table, after, misere)}
    assert (found.status, found.value[0]) == ("exact", 1 if wins(table, parts, misere) else -1)
    assert found.grundy == (None if misere else mex_of_the_whole(table, parts))
    if winning:
        assert sorted(move.split(":")[-1] for move in found.best_moves) == sorted(
            "+".join(map(str, option)) or "-" for _, option in winning
        )


def test_kayles_has_its_published_values_and_period(run):
    found = sweep(load("kayles"), vary={"pins": range(200)})
    assert [point.grundy for point in found.points[72:96]] == KAYLES_FROM_72 * 2
    assert found.period == Period(71, 12)
    assert sum(point.nodes for point in found.points) < 2 * solve(load("kayles", set={"pins": 199})).nodes
    assert "seen as far as pins=120, not proved" in run("sweep", "kayles", "--vary", "pins=0..120").out


def test_a_sweeps_columns_follow_its_step(run):
    assert " +18\n" in run("sweep", "subtraction", "--set", "takes=1,40", "--vary", "heap=0..60:2").out


def test_a_sweep_of_what_the_options_read_shares_no_table():
    found = sweep(load("subtraction", set={"heap": 7}), vary={"takes": [(1,), (1, 2), (1, 2, 3)]}, threads=1)
    assert [point.grundy for point in found.points] == [1, 1, 3]


def test_wythoffs_cold_positions_follow_the_golden_ratio():
    points = sweep(load("wythoff"), vary={"first": range(14), "second": range(22)}).points
    cold = [tuple(point.parameters.values()) for point in points if point.grundy == 0]
    golden = [(int(n * (1 + 5**0.5) / 2), int(n * (3 + 5**0.5) / 2)) for n in range(9)]
    assert [pair for pair in cold if pair[0] <= pair[1]] == golden


def test_a_long_subtraction_game_is_compiled():
    found = solve(load("subtraction", set={"heap": 10**6 + 3}))
    assert (found.engine, found.grundy) == ("compiled", [0, 1, 0, 1, 2, 3, 2][(10**6 + 3) % 7])


@given(st.lists(st.integers(0, 10**15), min_size=1, max_size=5))
def test_nim_answers_any_heaps_with_every_winning_move(heaps):
    total = functools.reduce(operator.xor, heaps)
    found = solve(load("nim", set={"heaps": (*heaps, 1 << 60)}))
    assert (found.status, found.grundy, found.value) == ("exact", total ^ 1 << 60, (1, -1))
    assert found.best_moves == (f"{len(heaps) + 1}:{(1 << 60) - total}",)


def test_nim_by_its_sum_agrees_with_its_rules():
    searched = type("Searched", (type(load("nim")),), {})
    for heaps in (1, 2, 3), (3, 5, 7), (0, 4, 4), (2,), (0,):
        by_sum, by_rules = solve(load("nim", set={"heaps": heaps})), solve(searched(heaps=heaps))
        assert (by_sum.value, by_sum.best_moves) == (by_rules.value, by_rules.best_moves)


class Ring(zermelo.Impartial):
    def start(self):
        return 5

    def options(self, heap):
        return [heap - 1] if heap > 2 else [4]


@pytest.mark.parametrize("misere", [False, True])
def test_options_that_loop_are_refused_by_name(misere):
    with pytest.raises(zermelo.RulesError, match="options of Ring loop: 4 -> 3 -> 2 -> 4"):
        solve(Ring(misere=misere))


class Endless(zermelo.Impartial):
    def start(self):
        return 0

    def options(self, heap):
        yield heap + 1


@pytest.mark.thorough
def test_options_without_end_stop_at_a_limit():
    assert solve(Endless(), budget=20_000).status != "exact"


class Words(zermelo.Impartial):
    """Clear two neighbouring pegs, which is Dawson's Kayles."""

    pegs: int = 12

    def start(self):
        return "o" * self.pegs

    def options(self, row):
        return (Sum(row[:at], row[at + 2 :]) for at in range(len(row) - 1))


@pytest.mark.interpreted
def test_parts_need_not_be_numbers():
    found = sweep(Words(), vary={"pegs": range(17)})
    assert [point.grundy for point in found.points] == [0, 0, 1, 1, 2, 0, 3, 1, 1, 0, 3, 3, 2, 2, 4, 0, 5]


def test_a_fault_in_the_options_names_its_line(run, write):
    rules = "import zermelo\nclass G(zermelo.Impartial):\n def start(self): return 3\n def options(self, n): return [n * n // n - 1]\n"
    assert "line 4" in run("solve", write("g.py", rules)).refusal


@pytest.mark.parametrize(
    "command",
    [
        ["solve", "--each", "--fastest"],
        ["solve", "--whole"],
        ["solve", "--moves", "1+3"],
        ["balance"],
        ["cost"],
        ["check"],
        ["playtest", "--games", "20", "--player", "best", "--player", "random"],
    ],
)
@pytest.mark.interpreted
def test_every_command_takes_an_impartial_game(run, command):
    assert run(command[0], "kayles", "--set", "pins=5", *command[1:], "--json").json["status"] in ("exact", "estimated")


def test_an_impartial_solution_is_saved_pickled_and_converted(run):
    assert run("solve", "kayles", "--set", "pins=6", "--save", "k.zsol").status == 0
    assert run("solve", "kayles", "--set", "pins=6", "--saved", "k.zsol", "--json").json["value"] == ["1", "-1"]
    assert "differ" in run("solve", "subtraction", "--saved", "k.zsol").refusal
    assert run("solve", "kayles", "--set", "pins=6", "--set", "misere=true", "--saved", "k.zsol").refusal
    assert run("convert", "kayles", "k.efg", "--set", "pins=4").status == 0
    assert run("solve", "k.efg", "--json").json["best_moves"] == ["1+1"]
    assert pickle.loads(pickle.dumps(solve(load("kayles")))).grundy == 2


@given(st.lists(st.integers(0, 2), max_size=4), st.lists(st.integers(0, 2), min_size=1, max_size=4), st.integers(0, 30))
def test_a_period_that_is_named_holds_from_its_start(head, cycle, length):
    values = head + (cycle * 30)[:length]
    period = period_of(values)
    assert period or length < 12
    if period:
        assert values[period.start + period.length :] == values[period.start : -period.length]
        assert period.start == 0 or values[period.start - 1] != values[period.start - 1 + period.length]
