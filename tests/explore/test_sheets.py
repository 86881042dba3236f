import pytest
from exploring import Visitor
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import ROOT

import zermelo
from zermelo.analysis.balance.options import standing
from zermelo.model.limits import Limits
from zermelo.model.numbers import parse
from zermelo.report.blocks import percent

HEROES = ROOT / "examples/heroes.csv"
NUMBERS = st.sampled_from(["0", "1", "0.25", "1/3", "55%"])
SHEETS = [
    HEROES,
    ROOT / "examples/duel.csv",
    ROOT / "examples/league.csv",
    ROOT / "tests/cases/sheets/unplayed-pair-chart.csv",
]
SHEETS += ["rock-paper-scissors", "prisoners-dilemma"]


@pytest.mark.parametrize("sheet", SHEETS, ids=lambda sheet: str(sheet).rpartition("/")[2])
@settings(max_examples=12)
@given(data=st.data())
def test_the_download_has_the_cells_and_verdicts_of_the_page(sheet, tmp_path_factory, data):
    table = zermelo.load(sheet)
    visitor, places = Visitor(table), st.integers(0, min(table.shape) - 1)
    cells = NUMBERS if table.constant_sum else st.builds("({}, {})".format, NUMBERS, NUMBERS)
    mirrored = visitor.ask("game")["mirrored"]
    players = st.integers(0, 0 if mirrored else 1)
    kinds = st.one_of(
        st.tuples(st.just("cell"), places, places, cells).filter(lambda edit: not mirrored or edit[1] != edit[2]),
        st.tuples(st.just("buff"), players, places, st.sampled_from(["0.01", "-1/30", ""])),
        st.tuples(st.just("ban"), players, st.just(0), st.sampled_from(["yes", ""])),
    )
    edits = data.draw(st.lists(kinds, max_size=5))
    view, path = visitor.ask("sheet", edits=edits), tmp_path_factory.mktemp("download") / "changed.csv"
    path.write_text(visitor.ask("download", edits=edits)["text"], encoding="utf-8")

    reread, sides = zermelo.load(path), [view["sides"][0], view["sides"][-1]]
    rows, columns = ([at for at, option in enumerate(side) if not option["banned"]] for side in sides)
    for row, paid in zip(rows, reread.payoffs[0], strict=True):
        shown = [view["cells"][row][column]["full"].strip("()").split(",")[0] for column in columns]
        assert [parse(text) if text else number for text, number in zip(shown, paid, strict=True)] == paid
    for side, found in zip(view["sides"], standing(reread, Limits.of())[0].players):
        assert [(one["verdict"], one["share"]) for one in side if not one["banned"]] == [
            (option.verdict, percent(option.share)) for option in found.actions
        ]


def test_a_buff_brings_a_dead_option_in_and_what_changed_is_marked():
    before = HEROES.read_bytes()
    view = Visitor(HEROES).ask("sheet", edits=[["buff", 0, 3, "1"], ["buff", 0, 3, "0.063"]])
    cleric = view["sides"][0][3]
    assert (cleric["verdict"], cleric["share"], cleric["verdict_was"], cleric["share_was"]) == (
        "must",
        "66.7%",
        "dead",
        "0.0%",
    )
    marked = {(row, column) for row in range(5) for column in range(5) if "was" in view["cells"][row][column]}
    assert marked == {pair for other in (0, 1, 2, 4) for pair in ((3, other), (other, 3))}
    assert "verdict_was" not in view["sides"][0][4] and HEROES.read_bytes() == before


@pytest.mark.parametrize(
    "text, why", [("six", "not a number"), ("", "not a number"), ("11", "not from 0 to 10"), ("1e999", "100 digits")]
)
def test_a_bad_cell_is_named_and_loses_no_other_edit(text, why):
    visitor, edits = Visitor(HEROES), [["cell", 0, 1, "7"], ["cell", 0, 1, text], ["cell", 2, 3, "1"]]
    view = visitor.ask("sheet", edits=edits)
    (fault,) = view["faults"]
    assert (fault["place"], fault["text"]) == (["cell", 0, 1], text)
    assert fault["message"].startswith("Knight against Mage: ") and why in fault["message"]
    assert [view["cells"][row][column]["text"] for row, column in ((1, 0), (3, 2))] == ["3", "9"]
    assert "Knight against Mage" in visitor.refusal("download", edits=edits)
    assert visitor.ask("sheet", edits=[*edits, ["cell", 1, 0, "2"]])["faults"] == []


def test_the_last_option_cannot_be_banned():
    view = Visitor("rock-paper-scissors").ask("sheet", edits=[["ban", 0, option, "yes"] for option in range(3)])
    assert [one["banned"] for one in view["sides"][0]] == [True, True, False] and "last" in view["faults"][0]["message"]


def test_a_large_table_of_pairs_claims_only_one_equilibrium():
    grid = [[int(row == column) for column in range(9)] for row in range(9)]
    view = Visitor(zermelo.Table(grid, grid)).ask("sheet")
    assert {one["verdict"] for one in view["sides"][0]} == {"used", "unused"} and "one equilibrium" in view["legend"]


def test_a_name_that_looks_like_a_formula_stays_text_in_the_download():
    table = zermelo.Table([[1, 2], [3, 0]], actions=[["=1+1", "b"], ["c", "d"]])
    assert Visitor(table).ask("download") == {"name": "sheet-changed.csv", "text": ",c,d\n'=1+1,1,2\nb,3,0\n"}


def test_a_table_that_comes_to_look_like_a_chart_downloads_as_the_same_game(write):
    rows = [[5, 6, 3, 9], [4, 5, 7, 1], [7, 6, 5, 2], [8, 3, 3, 7]]
    visitor = Visitor(zermelo.Table(rows, actions=["abcd", "abcd"]))
    text = visitor.ask("download", edits=[["ban", 0, 3, "yes"], ["ban", 1, 3, "yes"]])["text"]
    assert zermelo.load(write("changed.csv", text)).payoffs[0] == [row[:3] for row in rows[:3]]


def test_a_percentage_is_of_the_charts_total_and_a_buff_keeps_to_its_range():
    view = Visitor(HEROES).ask("sheet", edits=[["cell", 0, 1, "55%"], ["buff", 0, 2, "20"], ["buff", 0, 4, "9"]])
    assert view["cells"][0][1]["text"] == "5.5" and "not from -10 to 10" in view["faults"][0]["message"]
    assert "outside 0 to 10" in view["headline"]


def test_an_unplayed_pair_stays_so_under_a_buff_and_can_be_cleared_again():
    table = zermelo.load(ROOT / "tests/cases/sheets/unplayed-pair-chart.csv")
    visitor, (row, column) = Visitor(table), table.source.unplayed[0]
    assert "Unplayed" in visitor.ask("sheet", edits=[["buff", 0, row, "1%"]])["headline"]
    view = visitor.ask("sheet", edits=[["cell", row, column, "60%"], ["cell", column, row, ""]])
    assert view == visitor.ask("sheet")


def test_edits_that_were_made_to_other_options_are_refused():
    stamp = Visitor("chicken").ask("game")["stamp"]
    assert "other options" in Visitor(HEROES).refusal("sheet", edits=[["ban", 0, 0, "yes"]], stamp=stamp)
