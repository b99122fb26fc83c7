import csv

import openpyxl
import pytest

from lexent import InputError
from lexent.evaluation.annotation import Imported


@pytest.fixture
def save(tmp_path):
    def write(rows, **dialect):
        path = tmp_path / "sheet.csv"
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, rows[0], **dialect)
            writer.writeheader()
            writer.writerows(rows)
        return path

    return write


def test_a_sheet_is_blind_and_keeps_formulas_as_text(filled_rows):
    columns = ["item", "text", "intermediate", "hypothesis", "entails_intermediate", "entails_hypothesis"]
    assert list(filled_rows[0]) == columns
    assert sum(row["text"].startswith("'=") for row in filled_rows) == 1
    hypotheses = [row["hypothesis"] for row in filled_rows]
    assert hypotheses not in (sorted(hypotheses), sorted(hypotheses, reverse=True))


def test_a_resorted_sheet_imports_once(studies, filled_rows, save):
    desk = studies.desk("s", "a")
    assert desk.import_sheet(save(filled_rows)) == Imported(14, 0, 0, 0, 0)
    shouted = [
        row | {"entails_intermediate": f" {row['entails_intermediate'].upper()}"} for row in filled_rows
    ]
    assert desk.import_sheet(save(shouted[::-1], delimiter=";")) == Imported(0, 0, 14, 0, 0)
    assert studies.report("s").resources["tight"].precision == pytest.approx(0.65)


def test_a_sheet_that_lost_its_header_is_read_by_its_columns(cli, filled_rows, save):
    path = save(filled_rows)
    path.write_bytes(path.read_bytes().partition(b"\n")[2])
    command = "eval", "import", "s", path, "--annotator", "a", "--format", "json"
    assert "--columns" in cli(*command).err
    assert cli(*command, "--columns", ",".join(filled_rows[0])).json[0]["new"] == 14


def test_blank_cells_are_not_judged_and_erase_nothing(studies, filled_rows, save):
    desk = studies.desk("s", "a")
    soil = [row for row in filled_rows if "Soil" in row["text"]]
    partial = [
        soil[0] | {"entails_hypothesis": ""},
        soil[1] | {"entails_hypothesis": "", "entails_intermediate": ""},
    ]
    assert desk.import_sheet(save(partial)) == Imported(1, 0, 0, 1, 1)
    assert len(desk.pending()) == 14
    desk.import_sheet(save(filled_rows))
    assert desk.import_sheet(save(partial)) == Imported(0, 0, 1, 1, 0)
    assert desk.import_sheet(save([soil[0] | {"entails_intermediate": "no"}])) == Imported(0, 1, 0, 0, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"entails_hypothesis": "maybe"}, "'maybe'. Write yes or no"),
        ({"item": "a-000"}, "no item 'a-000'"),
        ({"text": "Some other sentence."}, "sorted without the others"),
        ({"entails_intermediate": "", "entails_hypothesis": "yes"}, "entails_intermediate is blank"),
    ],
)
def test_a_bad_cell_names_its_row_and_nothing_is_saved(studies, filled_rows, save, change, message):
    filled_rows.sort(key=lambda row: "Soil" in row["text"])
    filled_rows[-1] |= change
    with pytest.raises(InputError, match=f"line 15: .*{message}"):
        studies.desk("s", "a").import_sheet(save(filled_rows))
    assert len(studies.desk("s", "a").pending()) == 14


def test_two_rows_that_contradict_each_other_are_refused(studies, filled_rows, save):
    row = next(row for row in filled_rows if "Soil" in row["text"])
    with pytest.raises(InputError, match=r"line 3: .*other answers on line 2"):
        studies.desk("s", "a").import_sheet(save([row, row | {"entails_intermediate": "no"}]))


def test_a_workbook_goes_out_and_comes_back(cli, studies, tmp_path):
    path = tmp_path / "sheet.xlsx"
    assert cli("eval", "export", "s", "--annotator", "a", "-o", path).code == 0
    book = openpyxl.load_workbook(path)
    assert book.active.column_dimensions["B"].width == 70
    for row in book.active.iter_rows(min_row=2):
        assert row[1].data_type == "s"
        row[4].value, row[5].value = True, "Yes"
    book.save(path)
    assert cli("eval", "import", "s", path, "--annotator", "a", "--format", "json").json[0]["new"] == 14
    assert cli("eval", "report", "s", "--format", "json").json["resources"]["tight"]["yield"] == 7


def test_answers_that_were_not_imported_are_not_overwritten(studies, filled_rows, save):
    desk, path = studies.desk("s", "a"), save(filled_rows)
    with pytest.raises(InputError, match="Import it"):
        desk.export_sheet(path)
    desk.import_sheet(path)
    assert desk.export_sheet(path) == 14
    assert desk.import_sheet(path) == Imported(0, 0, 14, 0, 0)
    assert desk.export_sheet(path, pending=True) == 0


def test_a_models_sheet_is_reported_as_a_models(studies, filled_rows, save):
    studies.desk("s", "some-llm", role="model").import_sheet(save(filled_rows))
    assert studies.report("s").judging.statement.startswith("Model-labelled: labels by a model (some-llm)")
