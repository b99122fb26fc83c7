"""How well and how fast `load wikifs` finds what Wikipedia's first sentences say their subjects are.

    python benchmarks/wikifs.py [--wcl FILE] [--dump FILE] [--part tune]

FILE for --wcl holds the definitions of the WCL data set (Navigli, Velardi and Ruiz-Martínez 2010), whose authors
marked the hypernyms. Half of its titles, by hash, are for tuning, and the other half for reporting.
"""

import argparse
import re
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path
from xml.sax.saxutils import escape

import mwparserfromhell

import lexent
from lexent.loaders import wikifs
from lexent.loaders.base import LoadEnv
from lexent.loaders.nominals import genus
from lexent.loaders.wikitext import Article
from lexent.text.files import open_binary
from lexent.text.lemmas import Analyzer
from lexent.text.parse_store import worker_parser
from lexent.text.xml import xml_elements


def definitions(path: Path, part: str):
    """Each definition as an article, with the head of each hypernym marked in it."""
    lines = path.read_text("utf-8").splitlines()
    for sentence, tagged in zip(lines[::2], lines[1::2], strict=True):
        title = tagged.split("\t")[0].rpartition(":")[0]
        if (zlib.crc32(title.encode()) % 2 == 0) == (part == "tune"):
            marked = [span.split() for span in re.findall(r"<HYPER>(.*?)</HYPER>", tagged)]
            heads = [head for span in marked if (head := marked_head(span))]
            yield Article(title, sentence.removeprefix("# ").replace("TARGET", title)), heads


def marked_head(span: list[str]) -> str:
    """The last word of a marked phrase before any preposition."""
    end = next((at for at, token in enumerate(span) if at and re.search("_(IN|TO)_", token)), len(span))
    return span[end - 1].rpartition("_")[2] if span else ""


def quality(path: Path, part: str, parser, show_errors: bool) -> None:
    analyzer = Analyzer("en")

    def head(phrase: str) -> str:
        return (analyzer.lemmas(phrase) or [""])[-1]

    totals = Counter()
    for article, marked in definitions(path, part):
        gold = set(map(head, marked))
        found = {head(rule.rhs) for rule in wikifs.article_rules([article], parser, "en", Counter())}
        totals.update(right=len(gold & found), found=len(found), gold=len(gold))
        totals.update(hit=bool(gold & found), answered=bool(found), definitions=1)
        if show_errors and gold != found:
            print(sorted(gold), sorted(found), wikifs.without_brackets(article.lead)[:170])
    print(f"WCL, {part} part: {totals['definitions']} definitions")
    for unit, right, found, gold in [
        ("head", "right", "found", "gold"),
        ("definition", "hit", "answered", "definitions"),
    ]:
        precision, recall = totals[right] / totals[found], totals[right] / totals[gold]
        print(f"  by {unit:<11} precision {precision:.1%}  recall {recall:.1%}")


def plain_way(path: Path, parser) -> None:
    """Strip each lead section with mwparserfromhell, and parse its whole first sentence."""
    pages = (page for page in xml_elements(path, ["page"]) if page.find("redirect") is None)
    leads = (mwparserfromhell.parse(page.findtext("revision/text").partition("\n==")[0]) for page in pages)
    for parse in parser.parse_all(lead.strip_code().strip().partition(". ")[0][:1000] for lead in leads):
        genus(parse)


def speed(dump: Path, env: LoadEnv, parser, jobs: int) -> None:
    pages = [page for page in xml_elements(dump, ["page"]) if page.find("redirect") is None]
    body = "".join(
        f"<page><title>{escape(page.findtext('title'))}</title>"
        f"<revision><text>{escape(page.findtext('revision/text'))}</text></revision></page>"
        for page in pages
    )
    print(f"{dump.name}: {len(pages)} articles of {len(body) / len(pages) / 1000:.0f} kB on average")

    def timed(label: str, count: int, work, clock=time.process_time) -> None:
        start = clock()
        work()
        print(f"  {label:<46}{count / (clock() - start):6.0f} articles/s")

    def load(path: Path, jobs: int = 1) -> None:
        for _ in wikifs.load(path, env=env, jobs=jobs).rules:
            pass

    load(dump)
    with tempfile.TemporaryDirectory() as folder, open_binary(dump) as packed:
        plain = Path(folder, "plain.xml")
        plain.write_bytes(packed.read())
        timed("lexent, one core, as given", len(pages), lambda: load(dump))
        timed("lexent, one core, unpacked", len(pages), lambda: load(plain))
        timed("mwparserfromhell and spaCy, one core, unpacked", len(pages), lambda: plain_way(plain, parser))
        if jobs > 1:
            copies = max(1, 5000 // len(pages))
            plain.write_text(f"<mediawiki>{body * copies}</mediawiki>", "utf-8")
            label = f"lexent, {jobs} jobs, unpacked, {copies} copies, wall"
            timed(label, len(pages) * copies, lambda: load(plain, jobs), time.perf_counter)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--wcl", type=Path)
    options.add_argument("--part", choices=["tune", "report"], default="report")
    options.add_argument("--errors", action="store_true", help="print each definition that is not all right")
    options.add_argument("--dump", type=Path)
    options.add_argument("--jobs", type=int, default=2)
    options.add_argument("--home", type=Path)
    given = options.parse_args()
    workspace = lexent.open(given.home)
    parser = worker_parser("en_core_web_sm", workspace.downloads.cache)
    if given.wcl:
        quality(given.wcl, given.part, parser, given.errors)
    if given.dump:
        speed(given.dump, LoadEnv(workspace.downloads, workspace.progress, workspace), parser, given.jobs)


if __name__ == "__main__":
    main()
