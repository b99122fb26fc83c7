import csv

import openpyxl
import pytest

from lexent import InputError
from lexent.evaluation import annotation
from lexent.evaluation.annotation import Imported
from lexent.evaluation.sheets import read_sheet
from lexent.evaluation.tasks import RULES, Item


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
    assert "Only after a yes" in book["how to answer"]["A2"].value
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


def test_every_bad_row_is_named_at_once_up_to_a_limit(studies, filled_rows, save):
    spoiled = [row | {"entails_intermediate": "?"} for row in filled_rows]
    with pytest.raises(InputError, match=r"line 2: .*\n.*line 3: .*\nNothing was saved"):
        studies.desk("s", "a").import_sheet(save(spoiled[:2] + filled_rows[2:]))
    with pytest.raises(InputError, match=r"line 11: .*\nLater rows have faults too"):
        studies.desk("s", "a").import_sheet(save(spoiled))


@pytest.mark.parametrize("mark", ["N/A", "-"])
def test_a_question_that_does_not_apply_may_be_marked_so(studies, filled_rows, save, mark):
    marked = [row | {"entails_hypothesis": row["entails_hypothesis"] or mark} for row in filled_rows]
    assert marked != filled_rows
    assert studies.desk("s", "a").import_sheet(save(marked)) == Imported(14, 0, 0, 0, 0)


def test_a_column_sorted_alone_is_caught_in_any_script(save):
    lake, river = (Item.of(RULES, word, "вода") for word in ("озеро", "река"))
    sheet = save([{"item": lake.id, "lhs": river.text, "rhs": "вода", "label": "lexical"}])
    with pytest.raises(InputError, match="sorted without the others"):
        read_sheet(sheet, RULES, {lake.id: lake, river.id: river})


def test_a_sheet_of_anothers_share_is_refused(studies, filled_rows, save):
    studies.assign("s", ["Ana", "Bo"], overlap=0.3)
    share = {card.item.id for card in studies.desk("s", "Ana").cards()}
    sheet = save([row for row in filled_rows if row["item"] in share])
    with pytest.raises(InputError, match="the items of Ana, and not those of Bo"):
        studies.desk("s", "Bo").import_sheet(sheet)
    with pytest.raises(InputError, match="'ana' has no share"):
        studies.desk("s", "ana").import_sheet(sheet)
    assert studies.agreement("s").annotators == []
    assert studies.desk("s", "Bo").import_sheet(sheet, force=True).new == len(share)


def test_a_mixed_up_import_is_noticed_and_can_be_withdrawn(cli, studies, filled_rows, save, monkeypatch):
    monkeypatch.setattr(annotation, "_TELLING", 14)
    sheet = save(filled_rows)
    assert cli("eval", "import", "s", sheet, "--annotator", "a").err == ""
    remark = cli("eval", "import", "s", sheet, "--annotator", "b").err
    assert "is a's too" in remark
    assert "14 items" in cli(*remark.partition("lexent ")[2].split()).err
    assert [one.name for one in studies.agreement("s").annotators] == ["a"]
    assert "no such answers" in cli("eval", "withdraw", "s", "--annotator", "b", "--all").err
    assert "--item ID or --all" in cli("eval", "withdraw", "s", "--annotator", "a").err
    cli("eval", "withdraw", "s", "--annotator", "a", "--item", filled_rows[0]["item"])
    assert len(studies.desk("s", "a").pending()) == 1
