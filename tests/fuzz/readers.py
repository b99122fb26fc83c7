"""Every parser that lexent has, with a small valid sample for each. As a script, it reads files under a cap."""

import gzip
import io
import sys
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pyoxigraph as ox

from lexent.api.fusion import read_word_pairs
from lexent.api.sources import source_named
from lexent.errors import LexentError
from lexent.evaluation import collection, pairs, sheets
from lexent.evaluation.tasks import GENERALITY, Item
from lexent.generality.pairs import read_labelled
from lexent.kg.resource import Resource
from lexent.kg.selection import Selection
from lexent.kg.staging import stage
from lexent.loaders import wikifs, wikitext, xwn
from lexent.loaders.base import LoadEnv
from lexent.loaders.synsets import Link, Synset, Wordnet
from lexent.loaders.taxonomy import Taxonomy
from lexent.ontology.vocabulary import PREFIXES, TURTLE_PREFIXES
from lexent.progress import SILENT
from lexent.queries.prepared import prepare
from lexent.queries.tokens import with_dots_escaped
from lexent.text.documents import Reading, read_documents
from lexent.text.files import open_text
from lexent.text.lists import read_list
from lexent.text.sentences import units
from lexent.text.topics import read_topics
from lexent.text.xml import xml_elements


def load(source, path, **options):
    """All of a load but the index: the digest of the rules."""
    made = source_named("load", source).function()(path, env=LoadEnv(None, SILENT, None), **options)
    with TemporaryDirectory() as folder:
        resource = stage(made, Resource(name="it", top_k=2), Path(folder), SILENT)
    return resource.size and resource.digest


def load_cbc(path):
    (labels := path.with_name("labels.txt")).write_text("cluster,label\nN1,water\n")
    return load("cbc", path, label_file=labels)


def load_snow(path):
    (base := path.with_name("base.txt")).write_text("00000001 03 n 01 thing 0 000 |")
    return load("snow", path, base=base)


def read_xwn(path):
    synsets = {"a": Synset("n", ["lake"]), "b": Synset("n", ["body"])}
    taxonomy = Taxonomy(Wordnet("en", synsets, [Link("a", "hypo", "b")]))
    glosses = xml_elements(path, ["gloss"])
    return [rule for gloss in glosses for rule in xwn.gloss_rules(gloss, xwn.QUALITIES, taxonomy, Counter())]


def read_wikipedia(path):
    pages = wikitext.articles(path, None, None, Counter())
    return [(wikifs.predicate(page.title, text := page.opening()), text.encode()) for page in pages]


def read_corpus(path):
    documents = read_documents(path, "it", Reading())
    return [text.encode() for document in documents for _, text in units(document.text, "sentence", "en")]


def text_of(path):
    with open_text(path) as file:
        return file.read()


def answer(query):
    store = ox.Store()
    store.load(TURTLE_PREFIXES + GRAPH, ox.RdfFormat.TURTLE)
    result = store.query(query, prefixes=PREFIXES)
    if isinstance(result, ox.QuerySolutions):
        names = sorted(variable.value for variable in result.variables)
        return Counter(tuple(row[name] for name in names) for row in result)
    return bool(result) if isinstance(result, ox.QueryBoolean) else set(result)


def run_query(path):
    """A query that the guard lets through must keep its answer when it is reordered."""
    found = answer(prepare(query := text_of(path), ["en"]))
    assert found == answer(with_dots_escaped(query))
    return found


def workbook(path, sheet):
    """A workbook whose one sheet has this XML."""
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, sheet if name.endswith("sheet1.xml") else old.read(name))
    return path


def cells(*texts):
    return "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)


ITEM = Item.of(GENERALITY, "A lake, it seems.", "Water.")
GRAPH = """lx:a lx:lhs en:lake ; lx:rhs en:water ; lx:score 1 . lx:b lx:lhs en:sea ; lx:rhs en:lake .
lx:c lx:lhs en:sea ; lx:rhs en:water ; lx:score 3 . en:lake rdfs:label "lake"@en . en:sea rdfs:label "sea"@en ."""
SHEET = f"""<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
<row r="1">{cells("lhs", "rhs", "score")}</row><row r="2">{cells("lake", "water")}<c r="C2"><v>1.5</v></c></row>
<row r="3">{cells("sea")}</row></sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells></worksheet>"""
TURTLE = f"""{TURTLE_PREFIXES}
lx:a skos:prefLabel "lake"@en, "loch"@en-GB, "lago"@pt ; skos:broader lx:b ; rdfs:subClassOf lx:b, [
  owl:intersectionOf ( lx:Wet [ owl:onProperty lx:hasPart ; owl:someValuesFrom lx:Shore ] ) ] .
lx:b rdfs:label "water" ; skos:definition "wet" . lx:Erie a lx:a . lx:o a owl:Ontology ; owl:versionInfo 2 ."""
RDF_XML = """<?xml version="1.0"?><!DOCTYPE rdf:RDF [<!ENTITY x "urn:x:">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
 xmlns:s="http://www.w3.org/2000/01/rdf-schema#" xml:base="urn:x">
<owl:Class rdf:about="&x;a">
<s:label xml:lang="en">lake</s:label>
<s:comment rdf:datatype="http://www.w3.org/2001/XMLSchema#integer">1</s:comment>
<s:subClassOf rdf:resource="#Water"/>
<owl:unionOf rdf:parseType="Collection"><owl:Class rdf:ID="Tarn"/></owl:unionOf>
</owl:Class>
</rdf:RDF>"""
TABLE = 'lhs,rhs,relation,prior,score\nlake,water,hypo,0.5,1200\n"Mills, Erland",man,instance,,3\nSão Paulo,city,,1,\n'

#: A file's name, its reader, and its text.
READERS = {
    "rules.csv": (partial(load, "table"), TABLE),
    "rules.csv.gz": (partial(load, "table"), gzip.compress(TABLE.encode(), mtime=0)),
    "rules.tsv": (
        partial(load, "table", tidy=True),
        'Mine\nlhs\trhs\tscore\n"a\nb"\twater\t1,5\n5" disk\t"x, y"\t50%\n',
    ),
    "rules.jsonl": (
        partial(load, "table"),
        r'{"lhs":"a","rhs":"b","context":["upward"],"evidence":"{\"senses\":[[\"x\",\"y\",1,2,3,4,5,6,7,8]]}"}'
        '\n{"lhs":"c","rhs":"b","offensive":true,"lang":"en"}\n{"lhs":"d","rhs":"b","pos":"n","score":7}\n',
    ),
    "rules.json": (
        partial(load, "table"),
        '[{"lhs":"a","rhs":"b"},\n{"lhs":"\\u00e9","rhs":1.10,"prior":null}]',
    ),
    "sheet.xml": (lambda path: load("table", workbook(path.with_suffix(".xlsx"), path.read_bytes())), SHEET),
    "words.csv": (lambda path: [word for _, word in read_list(path)], 'lake\n"Mills, Erland"\nSão Paulo\n'),
    "hypotheses.txt": (read_topics, "# Mine\nWater Pollution\nAIDS in São Paulo\n"),
    "topics.txt": (read_topics, "<top>\n<num> 1\n<title> Topic: Oil &amp; Gas\n<desc> No.\n</top>\n"),
    "score.csv": (read_word_pairs, "lhs,rhs\nlake,water\nSão Paulo,city\n"),
    "labelled.tsv": (pairs.read_pairs, "lhs\trhs\tlabel\nlake\twater\tyes\nsea\tcity\t0.5\n"),
    "gold.csv": (
        collection.read_sentence_pairs,
        'text,hypothesis,gold\n"A lake, it seems.",Water.,generality\n',
    ),
    "answers.csv": (
        partial(sheets.read_sheet, task=GENERALITY, items={ITEM.id: ITEM}),
        f'item,text,{GENERALITY.questions[0].name}\n{ITEM.id},"A lake, it seems.",generality\n',
    ),
    "pairs.csv": (lambda path: read_labelled([path]), "text,hypothesis,generality\nA lake.,Water.,yes\n"),
    "rte.xml": (
        lambda path: read_labelled([path]),
        '<c>\n<pair id="1" entailment="YES">\n<t>A lake &amp; a sea.</t>\n<h>Água.</h>\n</pair>\n</c>\n',
    ),
    "corpus.txt": (
        read_corpus,
        "LAKES\nThe lake by Dr. Lee's old\nmill is deep. It is cold!\n\n湖很深。海很宽。\n",
    ),
    "corpus.csv": (read_corpus, 'id,title,text\n1,Lakes,"One lake, São Paulo. Two seas."\n'),
    "corpus.sgml": (
        read_corpus,
        "<DOC><DOCNO>1</DOCNO>\n<TEXT><P>R&D &amp; <B>a</B> lake&#46;</P></TEXT></DOC>\n",
    ),
    "corpus.html": (read_corpus, "<html><!-- a --><script>x</script><p>A lake.</p><![CDATA[A sea.]]></html>"),
    "synonyms.txt": (
        partial(load, "solr", side="query"),
        '# Mine\ncar, auto\nwater => water, lake|0.8, Mills\\, Erland\n"tv","télé"\n',
    ),
    "skos.ttl": (partial(load, "skos"), TURTLE),
    "rdf.ttl": (partial(load, "rdf", predicate="broader=^holo"), TURTLE),
    "own.ttl": (partial(load, "rdf"), f"{TURTLE_PREFIXES}{GRAPH} lx:a lx:relation lx:hypo ; lx:prior 0.5 ."),
    "rdf.jsonld": (
        partial(load, "rdf"),
        '{"@context":{"s":"http://www.w3.org/2000/01/rdf-schema#"},"@id":"urn:x:Lake","s:subClassOf":'
        '[{"@id":"urn:x:b","s:label":{"@value":"water","@language":"en"}}]}',
    ),
    "rdf.rdf": (partial(load, "rdf"), RDF_XML),
    "owl.owl": (partial(load, "owl"), RDF_XML),
    "owl.owx": (
        partial(load, "owl"),
        '<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="file:///o">\n<SubClassOf>\n'
        '<Class IRI="#Lake"/>\n<Class IRI="#Water"/>\n</SubClassOf>\n</Ontology>',
    ),
    "lmf.xml": (
        partial(load, "lmf"),
        """<LexicalResource><Lexicon language="en">
        <LexicalEntry id="e"><Lemma writtenForm="lake" partOfSpeech="n"/><Sense id="x" synset="a" n="1">
        <Count>3</Count><SenseRelation relType="exemplifies" target="y"/></Sense></LexicalEntry>
        <LexicalEntry id="f"><Lemma writtenForm="água"/><Sense id="y" synset="b"/></LexicalEntry>
        <Synset id="a" members="e"><Definition>wet</Definition><SynsetRelation relType="hypernym" target="b"/>
        </Synset></Lexicon></LexicalResource>""",
    ),
    "conceptnet.txt": (
        partial(load, "conceptnet"),
        '/a/[]\t/r/IsA\t/c/en/lake/n\t/c/en/water\t{"weight": 1.5}\n',
    ),
    "simN.lsp": (partial(load, "lin-prox"), '(water (desc 1e+06) (sims\nlake\t0.25\n"salt marsh"\t0.2\n))\n'),
    "cbc.txt": (load_cbc, '("{N1 lake, pond}"\nlake\t0.4\t17\n"salt marsh"\t0.2\n)\n'),
    "data.noun": (
        load_snow,
        "  1 Licence\n00000100 03 n 01 water 1 000 | wet\n00000200 17 n 02 lake 0 Orm 0 001 @ 00000100 n 0000 |\n",
    ),
    "xwn.xml": (
        read_xwn,
        """<xwn><gloss><synonymSet>lake, loch(a)</synonymSet><text>a body</text>
        <lft quality="GOLD">lake:NN(x1) -> body:NN(x2) or:CC(x1, x2, x3) nn(x3, x4) sea:NN(x4)</lft></gloss></xwn>""",
    ),
    "wiki.xml": (
        read_wikipedia,
        """<mediawiki><page><title>Tarn (lake)</title><ns>0</ns><revision><text>{{Box|a={{b}}}}
[[File:a|[[b]]]]&lt;!-- c --&gt;\n{|\n|d\n|}\nA '''{{nowrap|tarn}}'''&lt;ref&gt;e&lt;/ref&gt; is a
&lt;b&gt;small&lt;/b&gt;&amp;#32;[[Lake|lake]] [urn:f g].\n== H ==</text></revision></page></mediawiki>""",
    ),
    "selection.txt": (
        lambda path: Selection.parse(text_of(path)),
        "wn-d:relation=syn+hypo,depth=3,min-prior=0.4,context=upward,top=5,pos=n,v",
    ),
    "optional.rq": (
        run_query,
        """PREFIX x: <urn:lexent:> SELECT * { ?r x:lhs/rdfs:label ?l ; lx:rhs ?t . # a { comment
        OPTIONAL { ?r lx:score ?s FILTER(?s < 2 && ?s > 0) } FILTER(STR(?l) = 'sea') ?r lx:rhs en:water }""",
    ),
    "union.rq": (
        run_query,
        """SELECT * { ?r lx:lhs ?u { ?r lx:rhs en:lake } UNION { ?r lx:rhs [ rdfs:label "lake"@en ] }
        BIND(?u AS ?b) MINUS { ?r lx:score 1 } VALUES ?u { en:sea sense:a.n.01 } FILTER(?u IN (en:sea)) }""",
    ),
}

if __name__ == "__main__":
    import resource

    # Each file is in a folder that bears its reader's name.
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    for path in map(Path, sys.argv[1:]):
        try:
            READERS[path.parent.name][0](path)
            print("read", flush=True)
        except LexentError as error:
            print(ascii(str(error)[:400]), flush=True)
