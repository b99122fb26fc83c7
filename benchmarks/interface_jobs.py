"""The jobs of `interfaces.py`, in an order in which each finds what it needs.

A command line, a Python call and an HTTP request are all text, in which `{name}` or `i.name` is one of the `Inputs`.
In a call `g` is the workspace. A request is a method, a path and an expression for its parameters or its JSON body.
"""

import re
from typing import NamedTuple


class Job(NamedTuple):
    size: str
    command: str = ""
    call: str = ""
    request: tuple[str, str, str] | None = None
    needed: bool = False
    """Whether later jobs read what it stores."""

    @property
    def name(self) -> str:
        """The command's own words, or else the route, or else the call."""
        if self.command:
            return " ".join(re.findall(r"^\w+(?: [a-z][\w-]+)?|--depth|--html", self.command))
        return " ".join(self.request[:2]) if self.request else self.call


def _load(source: str, file: str) -> Job:
    return Job(
        "links",
        f"load {source} {{formats}}/{file} --name {source}",
        f"g.load('{source}', i.formats / '{file}', name='{source}')",
    )


def _export(format: str) -> Job:
    return Job(
        "words",
        f"export {format} -o out.{format} {{rhs}}",
        f"g.export('{format}', i.folder / 'out', i.words)",
    )


_SAMPLE = "--corpus english --resource wn-d --hypotheses"
_STUDY = "corpus='english', resource='wn-d', hypotheses="
_PAIRS = "dict(pairs=[dict(text=t, hypothesis=h) for t, h in i.sentence_pairs[:100]])"
_ITEM = "/api/studies/s/items/{item}"

JOBS = [
    Job("", "resources", "g.resources()", ("GET", "/api/resources", "{}")),
    Job("", "fetch wordnet", "g.downloads.fetch('wordnet')"),
    Job("words", "rules {rhs} --format json", "g.rules(i.words)", ("GET", "/api/rules", "dict(rhs=i.words)")),
    Job(
        "depth",
        "rules --rhs {word} --depth {n_depth} --context upward --format json",
        "g.rules(i.word, depth=i.n['depth'], context='upward')",
        ("GET", "/api/rules", "dict(rhs=i.word, depth=i.n['depth'], context='upward')"),
    ),
    Job(
        "depth",
        "explain {word} '{far}'",
        "g.explain(i.word, i.far)",
        ("GET", "/api/explain", "dict(lhs=i.word, rhs=i.far)"),
    ),
    Job(
        "words",
        "sparql '{query}' --format csv",
        "g.sparql(i.query)",
        ("GET", "/sparql", "dict(query=i.query)"),
    ),
    Job("words", call="g.to_networkx(i.words)"),
    Job("words", call="list(g.to_rdflib().query(i.query))"),
    *map(_export, ["csv", "turtle", "solr"]),
    Job("", "validate wordnet", "g.validate('wordnet')"),
    Job(
        "pairs",
        "score {word_pair_file}",
        "g.score(i.word_pairs)",
        ("POST", "/api/score", "dict(pairs=[dict(lhs=a, rhs=b) for a, b in i.word_pairs[:1000]])"),
    ),
    Job("pairs", "eval pairs {word_pair_file}", "g.eval.pairs(i.word_pair_file)"),
    Job(
        "sentences",
        "apply --file {sentence_file} --format csv",
        "list(g.apply_each(i.sentences))",
        ("GET", "/api/apply", "dict(text=' '.join(i.sentences[:30]))"),
    ),
    Job(
        "pairs",
        "entails --file {sentence_pair_file}",
        "list(g.entailment.pairs(i.sentence_pairs))",
        ("POST", "/api/entails", _PAIRS),
    ),
    Job(
        "",
        "generality pair 'A poodle barks.' 'A dog barks.'",
        "g.generality.pair('A poodle barks.', 'A dog barks.')",
    ),
    Job(
        "pairs",
        "generality classify {sentence_pair_file}",
        "list(g.generality.classify(i.sentence_pairs))",
        ("POST", "/api/generality", _PAIRS),
    ),
    Job(
        "pairs",
        "generality benchmark {sentence_pair_file} --method aiss --level content",
        "g.generality.benchmark(i.sentence_pair_file, method='aiss', level='content')",
    ),
    Job("sides", "generality order --file {sides}", "g.generality.order(i.sides.read_text().split())"),
    Job("texts", "corpus add mine {corpus}", "g.corpus.add('mine', i.corpus)", needed=True),
    Job("", "corpus list", "g.corpus.list()"),
    Job("texts", "corpus search mine {word}", "g.corpus.search('mine', [i.word])"),
    Job("texts", "corpus multiwords mine", "g.corpus.multiwords('mine')"),
    Job(
        "parses",
        "corpus parse mine --limit {n_parses}",
        "g.corpus.parse('mine', limit=i.n['parses'])",
    ),
    Job(
        "items",
        f"eval sample s {_SAMPLE} {{hypotheses}} --budget {{n_items}}",
        f"g.eval.sample('s', {_STUDY}i.hypotheses, budget=i.n['items'])",
        needed=True,
    ),
    Job(
        "items",
        "eval export s --annotator a -o sheet.csv",
        "g.eval.desk('s', 'a').export_sheet(i.folder / 'sheet.csv')",
        needed=True,
    ),
    Job(
        "items",
        "eval import s {sheet} --annotator a",
        "g.eval.desk('s', 'a').import_sheet(i.sheet)",
        needed=True,
    ),
    Job(
        "items",
        call="g.eval.desk('s', 'b').pending(50)",
        request=("GET", "/api/studies/s/items", "dict(annotator='b')"),
    ),
    Job("items", request=("GET", _ITEM, "dict(annotator='b')")),
    Job("items", request=("PUT", _ITEM, "dict(annotator='b', question='entails_intermediate', choice='no')")),
    Job("items", request=("DELETE", _ITEM, "dict(annotator='b')")),
    Job("items", "eval report s", "g.eval.report('s')", ("GET", "/api/studies/s/report", "{}")),
    Job("items", "eval report s --html report.html", request=("GET", "/studies/s/report", "{}")),
    Job("items", "eval agreement s", "g.eval.agreement('s')"),
    Job("items", "eval labels s -o labels.csv", "g.eval.labels('s')"),
    Job("items", "eval assign s --annotator a --annotator b", "g.eval.assign('s', ['a', 'b'])"),
    Job("items", "eval list", "g.eval.list()", ("GET", "/api/studies", "{}")),
    Job("items", "eval learn s --judged-only", "g.eval.learn('s', judged_only=True)"),
    Job("items", "eval withdraw s --annotator a --all", "g.eval.desk('s', 'a').withdraw_all()"),
    Job(
        "judged",
        f"eval run m {_SAMPLE} {{few_hypotheses}} --per-rule 50 --budget {{n_judged}}",
        f"g.eval.run('m', {_STUDY}i.few_hypotheses, per_rule=50, budget=i.n['judged'])",
    ),
    Job("pairs", "eval collect c {sentence_pair_file}", "g.eval.collect('c', i.sentence_pair_file)"),
    Job("items", "eval remove s --force", "g.eval.remove('s', force=True)"),
    Job("sides", "build fused --only-rhs {sides}", "g.build('fused', only_rhs=i.sides)"),
    Job(
        "texts",
        "build lin-prox --corpus mine --min-count 20 --top-k 5",
        "g.build('lin-prox', corpus='mine', min_count=20, top_k=5)",
    ),
    Job(
        "texts",
        "build subsumption --corpus mine --threshold 0.3",
        "g.build('subsumption', corpus='mine', threshold=0.3)",
    ),
    Job("texts", "corpus remove mine", "g.corpus.remove('mine')"),
    _load("skos", "skos.ttl"),
    _load("rdf", "skos.ttl"),
    _load("owl", "owl.ttl"),
    _load("lmf", "lmf.xml"),
    _load("conceptnet", "conceptnet.csv"),
    _load("solr", "solr.txt"),
    _load("lin-dep", "lin.txt"),
    Job("sentences", "load wikifs {abstracts}", "g.load('wikifs', i.abstracts)"),
    Job("rules", "load table {table}", "g.load('table', i.table)", needed=True),
    Job("rules", "remove mine", "g.remove('mine')"),
    Job("", request=("GET", "/health", "{}")),
]
