"""XWN's rules and the non-standard relations, from the real parser on a miniature wordnet."""

import pytest

from lexent.downloads.cache import Downloads
from lexent.loaders.base import LoadEnv
from lexent.loaders.gloss_builders import nonstandard_rules, xwn_rules
from lexent.loaders.gloss_parses import parsed_glosses
from lexent.loaders.synsets import Link, Synset, Wordnet
from lexent.loaders.taxonomy import Taxonomy
from lexent.progress import SILENT
from lexent.text.parallel import Workers

GLOSSES = {
    "tarn.n.1": "a small lake in the mountains",
    "Orm.n.1": "one of the rivers of the north",
    "beatification.n.1": "(religion) an act of the Pope",
    "florist.n.1": "someone who sells flowers",
    "venom.n.1": "a poison that causes paralysis; found in snakes",
    "desert.n.1": "a region without water",
    "orphan.n.1": "a child who does not know a parent",
    "iodize.v.1": "treat with iodine",
    "marine.a.1": "of or relating to the sea",
    "arid.a.1": "not wet",
}
PLAIN = """lake.n.1 lake.n.2 small.a.1 mountain.n.1 river.n.1 religion.n.1 act.n.1 pope.n.1 flower.n.1 poison.n.1
paralysis.n.1 snake.n.1 water.n.1 child.n.1 parent.n.1 treat.v.1 iodine.n.1 sea.n.1 wet.a.1 tarn.n.2"""


@pytest.fixture(scope="module")
def parse(downloads, tmp_path_factory):
    glosses = GLOSSES | dict.fromkeys(PLAIN.split(), "")
    synsets = {
        name: Synset(name.split(".")[1], name.split(".")[:1], gloss) for name, gloss in glosses.items()
    }
    links = [Link("tarn.n.1", "hypo", "lake.n.2"), Link("Orm.n.1", "instance", "river.n.1")]
    taxonomy = Taxonomy(Wordnet("en", synsets, links))
    env = LoadEnv(Downloads(tmp_path_factory.mktemp("cache")), SILENT, None)
    model = str(downloads.path("en_core_web_sm"))
    return lambda: (taxonomy, list(parsed_glosses(taxonomy.net, env, model, Workers(1)))), env.downloads.cache


def lines(rules):
    return {f"{rule.lhs} {rule.relation} {rule.rhs}" for rule in rules}


def test_xwn(parse):
    rules = list(xwn_rules(*parse[0]()))
    nouns_and_verbs = {
        "tarn hypo lake",
        "Orm instance river",
        "beatification hypo act",
        "venom hypo poison",
        "orphan hypo child",
        "iodize hypo treat",
    }
    assert lines(rules) == nouns_and_verbs | {"tarn topical small"}
    assert lines(xwn_rules(*parse[0](), modifiers=False)) == nouns_and_verbs
    assert (rules[0].senses[0].lhs, rules[0].senses[0].rhs) == ("tarn.n.1", "lake.n.2")
    assert rules[0].sense_sensitive


def test_nonstandard_relations(parse):
    assert lines(nonstandard_rules(*parse[0]())) == {
        "tarn topical mountain",
        "beatification participant pope",
        "beatification topical religion",
        "florist participant flower",
        "venom consequence paralysis",
        "iodize participant iodine",
        "marine topical sea",
    }


def test_the_glosses_are_parsed_once(parse):
    clauses, cache = parse
    first = clauses()[1]
    written = {path: path.stat().st_mtime_ns for path in cache.rglob("*.zst")}
    assert clauses()[1] == first
    assert written == {path: path.stat().st_mtime_ns for path in cache.rglob("*.zst")} != {}
