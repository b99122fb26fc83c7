import csv
import io
import re
from html.parser import HTMLParser

import pytest

from lexent.evaluation.documents import html, latex, markdown
from lexent.evaluation.figures import draw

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


def test_figures_are_written_for_a_paper(cli, report, tmp_path):
    assert cli("eval", "report", "s", "--figures", tmp_path / "figures").code == 0
    starts = {path.name: path.read_bytes()[:4] for path in (tmp_path / "figures").iterdir()}
    marks = {"pdf": b"%PDF", "svg": b"<?xm", "png": b"\x89PNG"}
    assert starts == {
        f"s-{name}.{kind}": mark for name in ("performance", "sweep") for kind, mark in marks.items()
    }
    assert draw(report, "svg")["sweep"] == (tmp_path / "figures" / "s-sweep.svg").read_bytes()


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
