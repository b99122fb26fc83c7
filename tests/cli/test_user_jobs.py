"""A search engineer's job and a linked-data engineer's, each from start to end."""

import csv
import io
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from SPARQLWrapper import JSON, SPARQLWrapper

HOUSE = """\ufeff# Ours\r
\r
aeroplane, Airplane \r
   \r
airfoil,aerofoil,,\r
piano = klavier\r
SST, supersonic transport # added later\r
angle of attack, AoA\r
bl => boundary layer\r
"""
THESAURUS = """@prefix : <http://www.w3.org/2004/02/skos/core#> .
<urn:grave> :prefLabel "graves"@en, "haudat"@fi ; :altLabel "tombs"@en .
<urn:cairn> :prefLabel "cairns"@en, "röykkiöt"@fi ; :broader <urn:grave> ."""


def test_a_house_synonym_file_is_merged_with_wordnet_for_a_corpus(cli, wordnet_workspace, tmp_path):
    (tmp_path / "house.txt").write_bytes(HOUSE.encode())
    (tmp_path / "docs.txt").write_text("Two biplanes and an airliner flew over the lake.")
    part = ["--rhs", "airplane", "--rhs", "water", "--rhs", "lake"]
    cli("--home", wordnet_workspace.home, "export", "jsonl", "-o", tmp_path / "wordnet.jsonl", *part)
    assert cli("load", "table", tmp_path / "wordnet.jsonl").code == 0
    assert "--side query" in cli("load", "solr", tmp_path / "house.txt").err
    loaded = cli("load", "solr", tmp_path / "house.txt", "--side", "query")
    assert "line 6 has '='" in loaded.err and "line 7 has a comment" in loaded.err
    assert cli("corpus", "add", "docs", tmp_path / "docs.txt", "--jobs", 1).code == 0

    run = cli("export", "solr", "-o", "-", "--corpus", "docs", "--max-per-term", 2)
    assert run.out.splitlines()[1:] == [
        "aerofoil => aerofoil, airfoil",
        "aeroplane => aeroplane, Airplane",
        "airfoil => airfoil, aerofoil",
        # The house's rule comes before WordNet's heavier ones, of which the cap leaves one.
        "Airplane => Airplane, aeroplane",
        "airplane => airplane, airliner",
        "bl => bl, boundary layer",
        "water => water, lake",
    ]
    assert "2 of house: a stop word in a term (see --keep-stop-words): AoA ⇒ angle of attack; " in run.err


def test_a_thesaurus_is_queried_and_published(cli, workspace, serving, plain_store, tmp_path):
    (tmp_path / "graves.ttl").write_text(THESAURUS, "utf-8")
    assert cli("load", "skos", tmp_path / "graves.ttl").code == 0
    query = """SELECT ?lhs { ?rule lx:relation lx:hypo ; lx:context lx:upward ; lx:lhs/rdfs:label ?lhs ;
        lx:rhs/rdfs:label "haudat"@fi }"""
    expected = [{"lhs": "röykkiöt"}]
    assert cli("sparql", query, "--format", "json").json == expected

    own = (
        "SELECT DISTINCT ?concept { ?rule lx:lhs en:cairns ; lx:senses/lx:lhsSense/skos:exactMatch ?concept }"
    )
    assert workspace.sparql(own) == [{"concept": "urn:cairn"}]

    with serving(workspace) as url, plain_store() as store:
        asked = Request(f"{url}/sparql", urlencode({"query": query}).encode(), {"Accept": "text/csv"})
        with build_opener(ProxyHandler({})).open(asked) as reply:
            assert list(csv.DictReader(io.StringIO(reply.read().decode()))) == expected
        client = SPARQLWrapper(f"{url}/sparql", returnFormat=JSON)
        client.setQuery(query)
        assert [row["lhs"]["value"] for row in client.queryAndConvert()["results"]["bindings"]] == [
            "röykkiöt"
        ]

        assert cli("push", store.url).code == 0
        for endpoint in f"{url}/sparql", store.url:
            elsewhere = "--home", tmp_path / "elsewhere", "--endpoint", endpoint
            assert cli(*elsewhere, "sparql", query, "--format", "json").json == expected
            rules = cli(
                *elsewhere, "rules", "--rhs", "graves", "--context", "downward", "--format", "json"
            ).json
            assert [(rule["lhs"], rule["relation"]) for rule in rules] == [("tombs", "syn")]
