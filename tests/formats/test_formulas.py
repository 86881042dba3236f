"""Workbooks that a script wrote have formulas that nobody has worked out."""

import zipfile

import openpyxl
import pytest
from odf import opendocument, table, text

ROWS = [["", "a", "b", "c"], ["a", 5, 7, 4], ["b", "=10-C2", 5, 6], ["c", 6, 4, 5]]


def workbook(path, result, is_stale):
    book = openpyxl.Workbook()
    book.calculation.fullCalcOnLoad = is_stale
    for row in ROWS:
        book.active.append(row)
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).replace(b"<v />", b"<v></v>") for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(b"</f><v></v>", b"</f>" + result))
    return path


@pytest.mark.parametrize("result, is_stale", [(b"", False), (b"<v></v>", True), (b"<v/>", False), (b"<v>0</v>", True)])
def test_a_formula_with_no_result_is_refused_by_its_place(run, tmp_path, result, is_stale):
    message = run("solve", workbook(tmp_path / "t.xlsx", result, is_stale)).refusal
    assert 'row 3 (b), column B (a): "=10-C2"' in message and "no saved result" in message


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_saved_result_is_read(run, tmp_path, is_stale):
    answer = run("solve", workbook(tmp_path / "t.xlsx", b"<v>3</v>", is_stale), "--json").json
    assert answer["equilibria"][0]["strategies"][0] == ["1/4", "1/4", "1/2"]


def test_the_same_holds_in_an_open_document(run, tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="one")
    for row in ROWS:
        sheet.addElement(line := table.TableRow())
        for value in map(str, row):
            line.addElement(cell := table.TableCell(formula=f"of:{value}") if "=" in value else table.TableCell())
            if "=" not in value:
                cell.addElement(text.P(text=value))
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "t.ods")
    assert "no saved result" in run("solve", tmp_path / "t.ods").refusal


def test_a_number_far_from_the_table_is_named(run, write):
    sheet = write("t.csv", ",a,b,,,\na,1,2,,,2024\nb,3,0,,,\n")
    assert 'column F: "2024" stands apart' in run("solve", sheet).refusal
