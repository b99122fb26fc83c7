"""A researcher's whole job, from a messy spreadsheet to a table and a figure. The labels are made up."""

import csv
import shlex
from pathlib import Path

import openpyxl
import pytest

GLOSSARY = [
    ["Glossary, second draft"],
    [],
    ["Term", "Means", "Kind of link"],
    ["Lakes", "Water", "is-a"],
    ["lake", "water", "Hyponym"],
    [],
    ["Rivers", "Waters", "Is a"],
    ["Output", "Production", "Synonym"],
]
LOAD = "load table glossary.xlsx --column lhs=Term --column rhs=Means --column 'relation=Kind of link'"
SAMPLE = "eval sample paper --corpus tiny --hypotheses topics.txt --resource glossary --resource loose"


def save_workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def filled(path, entails, yes, no):
    """A sheet's header, and its rows answered and sorted by text."""
    header, *rows = openpyxl.load_workbook(path).active.values
    answered = []
    for item, text, intermediate, hypothesis, *_ in sorted(rows, key=lambda row: row[1]):
        first, second = entails(text, intermediate), entails(text, hypothesis)
        answers = [yes, yes if second else no] if first else [no, "n/a"]
        answered.append([item, text, intermediate, hypothesis, *answers])
    return [header, *answered]


def test_from_a_spreadsheet_to_a_table_and_a_figure(cli, arguments, oracle, tmp_path, monkeypatch):
    def run(line):
        done = cli(*shlex.split(line))
        assert done.code == 0, done.err
        return done

    def suggested(done, verb):
        return next(line.partition("lexent ")[2] for line in done.err.splitlines() if f"eval {verb}" in line)

    monkeypatch.chdir(tmp_path)
    save_workbook("glossary.xlsx", GLOSSARY)
    run(LOAD)
    assert "keep 3 rules of glossary from" in run(SAMPLE).err
    run(f"{LOAD} --tidy")
    assert "--tidy" not in run(f"{SAMPLE} --resample").err

    exported = run("eval export paper --annotator 'a_b & 50%' -o a.xlsx")
    save_workbook("a.xlsx", filled("a.xlsx", oracle.entails, True, "n"))
    run(suggested(exported, "import"))
    run("eval export paper --annotator b -o b.xlsx")
    rows = filled(
        "b.xlsx", lambda text, phrase: oracle.entails(text, phrase) or "Noise" in text, "Y", "FALSE"
    )
    with Path("b.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([*rows, [""] * 6])
    run("eval import paper b.csv --annotator b")

    agreement = run("eval agreement paper")
    assert "Tied: 1." in agreement.err
    exported = run(suggested(agreement, "export"))
    save_workbook("ties.xlsx", filled("ties.xlsx", oracle.entails, "yes", "no"))
    run(suggested(exported, "import"))

    report = run("eval report paper --title glossary=Ours --table resources -o table.tex --figures figures")
    assert "tie" not in report.err
    # Precision is the mean of 4/5 and 1/2, and recall-share that of 3/5 and 1/2.
    row = next(line for line in Path("table.tex").read_text("utf-8").splitlines() if line.startswith("Ours"))
    assert [cell.split()[0] for cell in row.split("&")] == ["Ours", "65.0", "65.0", "55.0", "4", "2", "7"]
    marks = {"pdf": b"%PDF", "svg": b"<?xm", "png": b"\x89PNG"}
    assert {path.name: path.read_bytes()[:4] for path in Path("figures").iterdir()} == {
        f"paper-{name}.{kind}": mark for name in ("performance", "sweep") for kind, mark in marks.items()
    }


@pytest.mark.parametrize(
    ("rules", "warning"),
    [("Lake,water", "keep 1 rule of mine from"), ("lake,puddle", "No rule of mine retrieves a text")],
)
def test_a_row_that_cannot_do_well_says_why(workspace, options, load_rules, rules, warning):
    load_rules(f"lhs,rhs\nParis,water\nCones,Body\n{rules}\n")
    plan = workspace.eval.sample("s", **options | {"resource": "mine"})
    assert warning in plan.warnings[0]
    assert workspace.eval.report("s").notes == plan.warnings
