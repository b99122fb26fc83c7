"""`apply` on real WordNet, with the real parser and embedding model."""

import csv
import gc
import io
import json
import os
import subprocess
import sys

import pytest
from msgspec.structs import replace

import lexent
from lexent import InputError, NotFoundError
from lexent.api import applying
from lexent.inference.applying_checks import Checker, Trial
from lexent.inference.context_model import FITTED
from lexent.kg.chains import join, single_steps
from lexent.kg.rule import Rule
from lexent.progress import Progress
from lexent.text.embeddings import Embedder


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def terms(workspace, text, **options):
    return {found.term: found for found in workspace.apply(text, **options)}


@pytest.fixture
def own(workspace, load_rules, wordnet_workspace):
    """A few rules of a user's own. The models are shared with other tests, since they are slow to load."""
    load_rules("lhs,rhs,relation\nlay,produce,untyped\nlake,water,hypo\ndog,pet,hypo\nhot dog,food,hypo\n")
    workspace.parser = wordnet_workspace.parser
    workspace.contexts.vectors = wordnet_workspace.contexts.vectors
    return workspace


@pytest.mark.parametrize(
    ("text", "given", "withheld"),
    [
        ("Mammals are warm-blooded", ["whale", "dog"], ["animal"]),
        ("I saw a mammal", ["animal"], ["whale"]),
        ("He does not own a dog", ["poodle", "domestic dog"], ["mammal"]),
        ("He owns a dog", ["mammal"], ["poodle", "andiron", "sausage"]),
        ("She left without a car", ["sedan", "automobile"], ["vehicle"]),
        ("Exactly two cars stopped", ["automobile"], ["sedan", "vehicle"]),
        ("The fish is not alive", ["dead"], []),
        ("The fish is alive", [], ["dead"]),
        ("He did not see the woman", [], ["man"]),
        ("He ate two hot dogs", [], ["canine"]),
        ("He ate a hot dog with mustard on a bun", ["food"], ["canine", "show-off"]),
        ("They book a room", ["reserve"], ["publication"]),
        ("The whole house was damp", ["porch"], []),
        ("It rained throughout France", ["Paris"], []),
        ("The house was damp", [], ["porch"]),
        ("The whole house was a gift", [], ["porch"]),
        ("He did not paint the whole house", [], ["porch"]),
        ("They ship the goods", ["transport"], ["vessel"]),
        ("She flew to Turkey", ["country"], ["poultry"]),
        ("They lay on the beach", ["lie down"], ["put"]),
        ("The bank raised the interest rate on loans", ["financial institution"], ["slope"]),
        ("We moored the canoe at the muddy bank of the river", ["slope"], ["financial institution"]),
    ],
)
def test_what_a_sentence_entails(wordnet_workspace, text, given, withheld):
    found = terms(wordnet_workspace, text)
    assert [term for term in given + withheld if term in found] == given


@pytest.mark.parametrize(
    ("text", "entails"),
    [
        ("The hens lay eggs", True),
        ("The eggs that the hens lay were brown", True),
        ("they lay on the beach", False),
        ("They lay on the beach.", False),
        ("They lay there two hours", False),
    ],
)
def test_a_rule_without_senses_needs_its_own_verb(own, text, entails):
    assert ("produce" in terms(own, text)) is entails


def test_a_rule_without_senses_is_likelier_where_its_right_side_fits(own):
    hens, table = (
        terms(own, text, min_likelihood=0)["produce"].likelihood
        for text in ("The hens lay eggs", "He laid his head on the pillow")
    )
    assert hens > table


def test_an_application_names_its_span_rule_and_polarity(wordnet_workspace):
    found = wordnet_workspace.apply("It rained. Mammals are warm-blooded.")
    whale = next(one for one in found if one.term == "whale")
    assert (whale.sentence, whale.span, whale.start, whale.end) == (2, "Mammals", 0, 7)
    assert (str(whale.rule), whale.rule.relation, whale.rule.steps) == ("mammal ⇒ whale", "hyper", 4)
    # The word has one sense, so context adds nothing to the chain's own prior.
    assert (whale.polarity, whale.likelihood) == ("downward", pytest.approx(whale.rule.prior, abs=1e-3))
    weights = [one.weight for one in found if one.sentence == 2]
    assert weights == sorted(weights, reverse=True)


def test_usual_terms_come_first(wordnet_workspace):
    assert {"animal", "water"} <= {one.term for one in wordnet_workspace.apply("A dog swam in the lake")[:12]}


def test_blocked_applications_say_why(wordnet_workspace):
    text = "He does not own a dog"
    found = wordnet_workspace.apply(text, blocked=True)
    reasons = {one.term: one.blocked for one in found if one.span == "dog"}
    assert reasons["mammal"] == "logical context: downward (not), and the rule needs upward"
    assert reasons["andiron"].startswith("lexical context: the sense andiron.n.01 has a chance of 0.0")
    assert reasons["chase"] == "part of speech: the rule is for the verb"
    assert [one for one in found if not one.blocked] == wordnet_workspace.apply(text)


def test_a_hypothesis_picks_its_terms_and_their_sense(wordnet_workspace):
    text = "Sewage from the factory has caused pollution of the lake"
    assert list(terms(wordnet_workspace, text, hypothesis="Water pollution")) == ["water"]
    fits, misfits = (
        terms(wordnet_workspace, "The foundry closed", hypothesis=phrase, min_likelihood=0)[
            "plant"
        ].likelihood
        for phrase in ("industrial plant", "flowering plant")
    )
    assert fits > 2 * max(misfits, FITTED.fit_floor)


def test_a_chain_that_ends_with_no_sense_is_no_likelier_than_its_last_rule_would_be(wordnet_workspace):
    context, hypothesis = wordnet_workspace.contexts.get("en"), "water pollution"
    (capital,) = wordnet_workspace.rules(lhs="Sydney", rhs="state capital")
    alone = Rule("Sydney", "water", prior=0.3, contexts=("upward",))
    ((_, (direct, at, target, _)),) = Checker(context).attempts(
        [Trial(0, "Fires reached Sydney", alone)], hypothesis
    )
    chain = join(single_steps(capital)[0], single_steps(replace(alone, lhs="state capital"))[0])
    assert context.towards([chain], at, target) <= context.towards(direct, at, target) < FITTED.fit_floor


def test_a_hypothesis_of_one_term_means_any_of_its_senses(wordnet_workspace):
    assert list(terms(wordnet_workspace, "Mammals are warm-blooded", hypothesis="whale")) == ["whale"]
    assert wordnet_workspace.apply("I saw a mammal", hypothesis="whale") == []


def test_offensive_terms_are_left_out_unless_asked_for(wordnet_workspace):
    options = {"min_likelihood": 0, "blocked": True, "depth": 1}
    usual, kept = (
        terms(wordnet_workspace, "No woman came", keep_offensive=keep, **options) for keep in (False, True)
    )
    assert any(one.rule.offensive for one in kept.values())
    assert not any(one.rule.offensive for one in usual.values())


def test_selections_and_depth_narrow_the_rules(wordnet_workspace):
    for options in ({"resource": "wn-d"}, {"depth": 1}):
        found = terms(wordnet_workspace, "He owns a dog", **options)
        assert "canine" in found
        assert "mammal" not in found
    assert {one.rule.relation for one in wordnet_workspace.apply("He owns a dog", relation="syn")} == {"syn"}


def test_sentences_give_the_same_alone_and_together(wordnet_workspace):
    texts = ["The bank was closed.", "No dog barked.", "The children swam in the lake near the bank."]
    together = [*wordnet_workspace.apply_each(texts)]
    for text, found in zip(texts, together, strict=True):
        alone = {(one.term, one.start): one.likelihood for one in wordnet_workspace.apply(text)}
        assert {(one.term, one.start): one.likelihood for one in found} == pytest.approx(alone, abs=2e-4)


def test_other_processes_parse_a_long_text_to_the_same_result(own, monkeypatch):
    monkeypatch.setattr(applying, "_SENTENCES_AT_A_TIME", 2)
    texts = [
        "I saw a lake.",
        "I saw no lake.",
        "The hens lay eggs.",
        "They lay on the beach.",
        "My dog barked.",
    ]
    usual = gc.get_threshold()
    alone = [*own.apply_each(texts, jobs=1)]
    assert [[(one.sentence, one.term) for one in found] for found in alone] == [
        [(1, "water")],
        [],
        [(3, "produce")],
        [],
        [(5, "pet")],
    ]
    monkeypatch.setattr(own.parser, "parse_all", None)
    assert [*own.apply_each(texts, jobs=2)] == alone
    assert gc.get_threshold() == usual


def test_the_network_reads_only_texts_that_may_lead_to_a_hypothesis(own, monkeypatch):
    read, encode = [], Embedder.encode
    monkeypatch.setattr(Embedder, "encode", lambda self, texts: read.extend(texts) or encode(self, texts))
    text = "My dog barked. Sewage has spoiled the lake."
    assert list(terms(own, text)) == ["pet", "water"]
    assert read == []
    assert list(terms(own, text, hypothesis="water pollution")) == ["water"]
    assert "Sewage has spoiled the lake." in read
    assert "My dog barked." not in read


def test_a_phrase_hides_its_words_and_new_rules_are_seen(own, load_rules):
    assert list(terms(own, "He ate a hot dog")) == ["food"]
    load_rules("lhs,rhs,relation\nfood,thing,hypo\nthing,food,hypo\nhot dog,burger,cohypo\n", "more")
    found = terms(own, "He ate a hot dog", blocked=True)
    assert (found["thing"].rule.via, found["thing"].blocked) == (("food",), None)
    assert found["burger"].blocked == "logical context: a cohypo rule holds in none"


def test_without_the_extra_priors_and_word_order_are_used(workspace, load_rules, monkeypatch):
    load_rules("lhs,rhs,relation,prior\nlake,water,hypo,0.7\n")
    monkeypatch.setattr(applying.embeddings, "installed", lambda: False)
    monkeypatch.setattr(applying, "find_spec", lambda name: None)
    bare = lexent.open(workspace.home, progress=(progress := Notes()))
    assert [(one.term, one.likelihood) for one in bare.apply("I saw two lakes")] == [("water", 0.7)]
    assert bare.apply("I did not see a lake") == []
    assert len(progress.notes) == 1
    assert 'pip install ".[context]"' in progress.notes[0]


def test_another_language(workspace, load_rules):
    load_rules("lhs,rhs,relation\nlago,água,hypo\n", lang="pt")
    assert [one.span for one in workspace.apply("Ele viu os lagos")] == ["lagos"]
    assert workspace.apply("Ele não viu o lago") == []
    with pytest.raises(InputError, match="--lang: pt"):
        workspace.apply("a lake", lang="en")


def test_an_empty_workspace_says_how_to_fill_it(workspace):
    with pytest.raises(NotFoundError, match="lexent load wordnet"):
        workspace.apply("a lake")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a lake \udcff", {}, "not valid Unicode"),
        ("a lake", {"hypothesis": " "}, "hypothesis is empty"),
        ("a lake", {"min_likelihood": 2}, "from 0 to 1"),
        ("a lake", {"depth": 0}, "depth runs from 1"),
        ("a lake", {"jobs": 0}, "--jobs is 0"),
        ("a lake", {"colour": 2}, "Unknown option"),
    ],
)
def test_bad_input(own, text, options, message):
    with pytest.raises(InputError, match=message):
        own.apply(text, **options)


def test_odd_text_is_only_text(own):
    assert own.apply("") == own.apply("...") == []
    assert len(own.apply("the lake " * 600)) == 600
    assert list(terms(own, 'The lake x" } DROP ALL # <b> \\ 😀 dried')) == ["water"]


def test_the_command(own, cli, tmp_path):
    path = tmp_path / "sentences.txt"
    path.write_text("I saw a lake.\n\nI saw no lake.\nMy dog barked.\n", "utf-8-sig")
    rows = csv.DictReader(io.StringIO(cli("apply", "--file", path, "--blocked", "--format", "csv").out))
    assert [(row["sentence"], row["term"], row["polarity"], bool(row["blocked"])) for row in rows] == [
        ("1", "water", "upward", False),
        ("2", "water", "downward", True),
        ("3", "pet", "upward", False),
    ]
    listed = cli("apply", "--file", path, "--format", "json")
    assert [(row["sentence"], row["term"]) for row in listed.json] == [(1, "water"), (3, "pet")]
    assert listed.out == json.dumps(listed.json, indent=2, ensure_ascii=False) + "\n"
    nothing = cli("apply", "I saw no lake", "--format", "json")
    assert (nothing.json, "--blocked" in nothing.err) == ([], True)
    assert "Give either a text" in cli("apply").err


def test_output_does_not_depend_on_the_hash_seed(wordnet_workspace):
    code = (
        "import sys; sys.modules['spacy'] = sys.modules['onnxruntime'] = None\n"
        "from lexent.cli.main import main; main(sys.argv[1:])"
    )
    command = [
        sys.executable,
        "-c",
        code,
        "--home",
        wordnet_workspace.home,
        "apply",
        "The cats drink no milk",
    ]
    first, second = (
        subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first.stdout == second.stdout
    assert b"feline" in first.stdout
    assert b"'context' extra" in first.stderr
