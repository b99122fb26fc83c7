import pytest

from lexent import InputError, NotFoundError, Selection

RULES = """lhs,rhs,relation,pos,prior
lake,water,hypo,n,0.9
sea,water,hypo,n,0.8
H2O,water,syn,n,0.7
irrigate,water,syn,v,0.6
liquid,water,hyper,n,0.9
Turkey,country,instance,n,0.9
turkey,bird,hypo,n,0.9
glasses,eyewear,hypo,n,0.9
glass,container,hypo,n,0.9
body of water,place,hypo,n,0.9
São Paulo,city,instance,n,0.9
"""


@pytest.fixture
def graph(workspace, load_rules):
    load_rules(RULES)
    load_rules(
        "lhs,rhs,relation,score\nair,water,similar,0.3\nsoil,water,similar,0.2\nair,gas,similar,0.1\n", "near"
    )
    return workspace


def lefts(rules):
    return [rule.lhs for rule in rules]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["lake", "sea", "H2O", "irrigate", "liquid", "air", "soil"]),
        ({"limit": 2}, ["lake", "sea"]),
        ({"relation": ["Synonym", "hyper"]}, ["H2O", "irrigate", "liquid"]),
        ({"context": "downward"}, ["H2O", "irrigate", "liquid"]),
        ({"relation": "syn", "pos": "noun"}, ["H2O"]),
        ({"min_prior": 0.8}, ["lake", "sea", "liquid"]),
        ({"resource": "near:top=1"}, ["air"]),
        ({"resource": "near:min-score=0.25"}, ["air"]),
        ({"resource": "mine:relation=syn,top=1"}, ["H2O"]),
        ({"resource": ["mine:top=1", "mine:relation=hypo", "near"]}, ["lake", "sea", "air", "soil"]),
        ({"resource": "mine:relation=syn+hypo", "relation": "hyper"}, []),
        ({"lhs": ["sea", "air"]}, ["sea", "air"]),
        ({"lang": "pt"}, []),
    ],
)
def test_filters(graph, filters, expected):
    assert lefts(graph.rules(rhs="water", **filters)) == expected


def test_top_counts_per_right_side_also_when_asking_by_the_left(graph):
    assert [rule.rhs for rule in graph.rules(lhs="air", resource="near:top=1")] == ["gas", "water"]
    assert graph.rules(lhs="soil", resource="near:top=1") == []
    assert graph.rules(lhs="irrigate", resource="mine:relation=syn,top=1") == []
    assert lefts(graph.rules(lhs="H2O", rhs="water", resource="mine:relation=syn,top=1")) == ["H2O"]


@pytest.mark.parametrize(
    ("typed", "terms"),
    [
        ("Lake", ["lake"]),
        ("lakes", ["lake"]),
        (" body_of  water", ["body of water"]),
        ("bodies of water", ["body of water"]),
        ("sa\u0303o paulo", ["São Paulo"]),
        ("h2o", ["H2O"]),
        ("Turkey", ["Turkey"]),
        ("turkeys", ["turkey"]),
        ("TURKEY", ["Turkey", "turkey"]),
        ("glasses", ["glasses"]),
        ("", []),
    ],
)
def test_a_word_finds_its_entry(graph, typed, terms):
    assert sorted(lefts(graph.rules(lhs=typed))) == graph.entry(typed) == terms


def test_an_exact_entry_with_no_rules_on_that_side_is_not_replaced_by_a_guess(graph, load_rules):
    load_rules("lhs,rhs\ngobbler,turkey\n", "more")
    assert graph.rules(rhs="Turkey") == []


def test_a_word_and_its_plural_give_each_rule_once(graph):
    assert lefts(graph.rules(lhs=["lake", "lakes", "Lake"])) == ["lake"]
    assert graph.rules(lhs=[]) == []
    assert graph.rules(lhs="lakes", exact=True) == []


def test_a_long_list_of_terms_is_answered_whole(workspace, load_rules):
    load_rules("lhs,rhs\n" + "".join(f"a{n},b{n}\n" for n in range(450)))
    assert len(workspace.rules([f"B{n}" for n in range(450)])) == len(workspace.rules()) == 450


def test_languages_are_kept_apart(workspace, load_rules):
    load_rules("lhs,rhs,lang\nlago,real,pt_BR\nactual,real,en\n")
    assert lefts(workspace.rules("real")) == ["actual", "lago"]
    assert lefts(workspace.rules("real", lang="pt")) == ["lago"]
    assert lefts(workspace.rules("real", lang="en-GB")) == ["actual"]
    assert workspace.rules("real", lang="pt-PT") == []


@pytest.mark.parametrize(
    ("filters", "error", "message"),
    [
        ({"resource": "absent"}, NotFoundError, "Loaded: mine, near"),
        ({"resource": "mine:topp=1"}, InputError, "Choose from: relation"),
        ({"resource": "mine:top=x"}, InputError, "not a whole number"),
        ({"relation": "kin"}, InputError, "Unknown relation 'kin'"),
        ({"min_prior": 7}, InputError, "from 0 to 1"),
        ({"min_prior": float("nan")}, InputError, "from 0 to 1"),
        ({"depth": 0}, InputError, "depth runs from 1"),
        ({"relations": "syn"}, InputError, "Unknown filter 'relations'"),
    ],
)
def test_mistakes_are_named(graph, filters, error, message):
    with pytest.raises(error, match=message):
        graph.rules("water", **filters)


def test_the_papers_wordnet_is_a_selection_that_can_be_narrowed():
    selection = Selection.parse("wn-d:sense=1,relation=hypo+hyper")
    assert (selection.resource, selection.relation, selection.pos, selection.sense) == (
        "wordnet",
        {"hypo"},
        {"n"},
        1,
    )


def test_a_restricted_load_keeps_the_best_and_refuses_what_it_lacks(workspace, load_rules):
    resource = load_rules("lhs,rhs,score\na,x,0.1\nb,x,0.3\nc,X,0.2\nd,y,0.9\n", top_k=1, only_rhs=["x"])
    assert [str(rule) for rule in workspace.rules()] == ["b ⇒ x", "c ⇒ X"]
    assert resource.restrictions == "top 1 per right side, 1 right side only"
    workspace.require_coverage("mine", ["X"])
    for selection, terms, message in [
        ("mine", "y", "lacks y"),
        ("mine:top=2", "x", "top-k"),
        ("mine:depth=2", "x", "chains"),
    ]:
        with pytest.raises(InputError, match=message):
            workspace.require_coverage(selection, [terms])


def test_views(graph):
    from rdflib import Literal, URIRef
    from rdflib.namespace import RDFS

    assert graph.to_networkx("water", relation="hypo")["lake"]["water"][0]["prior"] == 0.9
    view = graph.to_rdflib()
    graph.remove("mine")
    assert view.value(URIRef("urn:lexent:term:en:lake"), RDFS.label) == Literal("lake", lang="en")
    assert len(view.query("SELECT * { ?rule lx:rhs en:water }")) == 7
