import itertools
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

import zermelo
from zermelo import Table, load, solve
from zermelo.report import canvas

CASES = Path(__file__).parent.parent / "cases"
NAMES = ["Rock", "Paper", "Scissors"]
CYCLE = Table([[0, -1, 2], [2, 0, -1], [-1, 2, 0]], [[0, 2, -1], [-1, 0, 2], [2, -1, 0]], actions=[NAMES, NAMES])


def texts(svg):
    return [one.text for one in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture
def drawn(tmp_path, monkeypatch):
    """Gives Matplotlib's figure."""
    figures, make = [], canvas._figure
    monkeypatch.setattr(canvas, "_figure", lambda rows: figures.append(make(rows)) or figures[-1])

    def draw(game, **options):
        solve(load(game) if isinstance(game, str | Path) else game, draw=tmp_path / "picture.svg", **options)
        return figures[-1]

    return draw


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("battle-of-the-sexes", {}),
        ("chicken", {"concept": "correlated"}),
        ("stag-hunt", {"concept": "stable"}),
        (CYCLE, {"concept": "stable"}),
        ("stag-hunt", {"concept": "quantal"}),
        ("kuhn-poker", {}),
        ("goofspiel", {}),
        (CASES / "trees" / "beer-quiche.efg", {}),
    ],
)
def test_no_text_overlaps_another_or_leaves_the_picture(drawn, game, options):
    from matplotlib.text import Text

    figure = drawn(game, **options)
    figure.draw_without_rendering()
    labels = [*figure.texts]
    for axes in figure.axes:
        labels += [*axes.texts, *(axes.get_legend().findobj(Text) if axes.get_legend() else ())]
        labels += [axes.xaxis.label, axes.yaxis.label]
    boxes = [(one.get_text(), one.get_window_extent()) for one in labels if one.get_text()]
    assert [
        name for name, box in boxes if not (figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max))
    ] == []
    assert [(one, other) for (one, a), (other, b) in itertools.combinations(boxes, 2) if a.overlaps(b)] == []


def test_a_tree_has_the_chosen_moves_in_bold(drawn):
    (axes,) = drawn(CASES / "trees" / "empty-threat.efg").axes
    solution = solve(load(CASES / "trees" / "empty-threat.efg"))
    bold = {text.get_text() for text in axes.texts if text.get_weight() == "bold"}
    assert bold == {solution._words.move(move) for one in solution.beliefs for move in one.plays}


def test_only_best_replies_are_underlined(drawn):
    table, _ = drawn("prisoners-dilemma").axes
    assert len(table.lines) == 4


def test_the_best_reply_diagram_marks_each_equilibrium(drawn):
    _, diagram = drawn("battle-of-the-sexes").axes
    (dots,) = (line for line in diagram.lines if line.get_label() == "equilibrium")
    assert dots.get_xydata().tolist() == [[0, 0], [0.6, 0.4], [1, 1]]


@pytest.mark.parametrize("game", ["tic-tac-toe", "pursuit"])
def test_a_large_or_endless_tree_is_folded(run, game):
    assert run("solve", game, "--draw", "tree.svg").status == 0
    assert any("folded" in text for text in texts(Path("tree.svg").read_text()))


def test_names_stay_text(tmp_path):
    names = ["<b>&", "$x$ 剣"]
    solve(Table([[1, 0], [0, 1]], actions=[names, names]), draw=tmp_path / "t.svg")
    assert {"<b>& [1/2]", "$x$ 剣 [1/2]"} <= set(texts((tmp_path / "t.svg").read_bytes()))


def test_a_png_is_written(run):
    assert run("solve", "chicken", "--draw", "new/chicken.PNG").status == 0
    assert Path("new/chicken.PNG").read_bytes().startswith(b"\x89PNG")


def test_another_kind_of_file_is_refused_before_the_work(run):
    assert ".svg or .png" in run("solve", "connect-four", "--draw", "tree.pdf").refusal


def test_a_notebook_shows_tables_trees_and_results():
    tree = zermelo.load(CASES / "trees" / "beer-quiche.efg")
    assert set(NAMES) <= set(texts(CYCLE._repr_html_()))
    assert "The tree" in texts(tree._repr_html_())
    assert "chosen moves in bold" in solve(tree)._repr_html_()
    assert "Replicator flow" in solve(CYCLE, concept="stable")._repr_html_()
