import csv
import io
import re
import subprocess
from html.parser import HTMLParser

import pytest

from lexent import InputError
from lexent.evaluation.documents import html, markdown
from lexent.evaluation.figures import draw
from lexent.evaluation.latex import latex

NASTY = "<script>alert(1)</script> & 100% | _x_ $y$ \\input{z}"


@pytest.fixture
def report(studies, annotate):
    annotate(NASTY)
    return studies.report("s")


def test_the_page_is_self_contained_and_text_stays_text(report):
    tags, words = [], []

    class Reader(HTMLParser):
        handle_data = words.append

        def handle_starttag(self, tag, attributes):
            tags.append((tag, dict(attributes)))

    Reader().feed(html(report))
    assert not {"script", "link", "iframe"} & {tag for tag, _ in tags}
    assert [attributes["src"][:18] for tag, attributes in tags if tag == "img"] == ["data:image/svg+xml"] * 2
    assert all(attributes["href"].startswith("#") for tag, attributes in tags if tag == "a")
    assert NASTY in words


@pytest.mark.parametrize("render", [html, markdown, latex])
def test_every_document_states_how_the_study_was_made(report, render):
    text = render(report)
    digest = report.origin.resources["tight"].digest[:12]
    for fact in ("seed 0", "Corpus tiny: 14 texts", "loaded whole", digest, "Labels by people", "65.0"):
        assert fact in text


def test_markdown_and_latex_escape_text(report):
    from markdown_it import MarkdownIt

    rendered = MarkdownIt().enable("table").render(markdown(report, ["annotators"]))
    assert "<td>&lt;script&gt;alert(1)&lt;/script&gt; &amp; 100% | _x_ $y$ \\input{z}</td>" in rendered
    assert r"\& 100\% \textbar{} \_x\_ \$y\$ \textbackslash{}input\{z\} & 14 &" in latex(
        report, ["annotators"]
    )


def test_latex_compiles_whatever_the_names(studies, report, tmp_path, program):
    titles = {"tight": "a_b & 50% $x^2$ #{~}\\", "loose": "[é ą α 水\n\n*]"}
    studies.report("s", titles=titles).write(tmp_path / "tables.tex")
    paper = (
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{tables}\end{document}"
    )
    command = [
        program("pdflatex", "texlive-latex-recommended"),
        "-halt-on-error",
        "-draftmode",
        "-no-shell-escape",
        "-jobname=paper",
        paper,
    ]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120
    )
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


def test_a_latex_table_says_that_a_model_labelled_it_and_adds_no_prose(studies, oracle):
    studies.judge("s", oracle)
    before, _, table = latex(studies.report("s"), ["resources"]).partition(r"\begin{table*}")
    assert all(line.startswith(("%", r"\providecommand")) for line in before.splitlines() if line)
    assert re.search(r"\\caption{.* Model-labelled\.}", table)


def test_titles_name_the_rows_everywhere(cli, studies, options, oracle):
    studies.run("t", judge=oracle, **options | {"resource": ["tight:top=1", "loose"]})
    printed = cli("eval", "report", "t", "--table", "all", "--title", "tight:top=1=Ours").out
    assert "Ours: tight:top=1, tight, 5 rules" in printed
    assert printed.count("tight:top=1") == 1
    assert "Choose from: tight:top=1, loose" in cli("eval", "report", "t", "--title", "tight=Ours").err
    assert "ROW=TITLE" in cli("eval", "report", "t", "--title", "Ours").err
    assert "same title" in cli("eval", "report", "t", "--title", "tight:top=1=loose").err


def test_a_report_is_written_in_the_format_of_its_name(report, tmp_path):
    starts = {"tex": b"% Needs", "md": b"# Study", "json": b"{", "csv": b"resource,precision,", "xlsx": b"PK"}
    for suffix, start in starts.items():
        report.write(tmp_path / f"r.{suffix}", "resources")
        assert (tmp_path / f"r.{suffix}").read_bytes().startswith(start)
    with pytest.raises(InputError, match=r"End it with one of \.tex"):
        report.write(tmp_path / "r.docx")
    with pytest.raises(InputError, match="holds one table"):
        report.write(tmp_path / "r.csv", "all")


def test_equal_reports_give_equal_figures(report):
    assert draw(report, "pdf") == draw(report, "pdf")


def test_the_command_prints_each_format(cli, report):
    tight = cli("eval", "report", "s", "--format", "json").json["resources"]["tight"]
    assert [
        tight[key] for key in ("precision", "weighted_precision", "recall_share", "yield")
    ] == pytest.approx([0.65, 0.65, 0.55, 4])
    rows = list(
        csv.DictReader(
            io.StringIO(cli("eval", "report", "s", "--table", "hypotheses", "--format", "csv").out)
        )
    )
    assert [row["precision"] for row in rows[:3]] == ["0.8", "0.5", ""]
    assert re.search(r"tight +65\.0 \[", cli("eval", "report", "s", "--table", "all").out)
    assert "it needs more labels" in cli("eval", "report", "s", "--table", "rule-kinds").out
    assert "Choose from: all, resources" in cli("eval", "report", "s", "--table", "nope").err


def test_a_study_with_no_texts_still_reports(cli, workspace, options, tmp_path):
    workspace.eval.sample("none", **options | {"hypotheses": ["moon cheese"]})
    result = cli("eval", "report", "none", "--format", "json", "--html", tmp_path / "r.html").json[
        "resources"
    ]["tight"]
    assert (result["precision"], result["recall_share"], result["yield"]) == (None, None, 0)
    assert cli("eval", "agreement", "none").code == 0
