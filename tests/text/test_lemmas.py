"""Words, lemmas and stop words."""

import pickle
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexent.text.lemmas import MAX_WORD, Analyzer, Gap
from lexent.text.sentences import Document
from lexent.text.shards import analyse_shard
from lexent.text.stopwords import function_word_test, stop_words

ANALYZERS = {lang: Analyzer(lang) for lang in ("en", "pt", "xx")}
ENGLISH = ANALYZERS["en"]


@pytest.mark.parametrize(
    ("word", "lemma"),
    [
        ("doses", "dose"),
        ("was", "be"),
        ("us", "we"),
        ("Us", "we"),
        ("US", "us"),
        ("AIDS", "aids"),
        ("LAKES", "lake"),
        ("Americans", "american"),
        ("wives", "wife"),
        ("goddess", "goddess"),
        ("1990s", "1990s"),
        ("007", "007"),
        ("bodies of water", "body of water"),
        ("e-mails", "e-mail"),
        ("", ""),
    ],
)
def test_english_lemmas(word, lemma):
    assert ENGLISH.lemma(word) == lemma


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I can't, cannot and won’t.", "I ca n't can not and wo n’t"),
        ("O'Brien's dogs' 1,000.5 U.S.-made C++ AT&T", "O'Brien 's dogs 1,000.5 U.S. made C++ AT&T"),
        ("body_of_water 水污染 हिन्दी", "body of water 水 污 染 हिन्दी"),
    ],
)
def test_words(text, words):
    assert [token.text for token in ENGLISH.tokens(text)] == words.split()


def test_negation_has_one_lemma():
    assert ENGLISH.lemmas("can't cannot don’t") == ["can", "not", "can", "not", "do", "not"]


def test_gaps():
    gaps = [token.gap for token in ENGLISH.tokens('Hot-dog stand, he said: "No"')]
    assert gaps == [Gap.OPENING, Gap.NONE, Gap.NONE, Gap.PAUSE, Gap.NONE, Gap.OPENING]


def test_portuguese_with_a_region_and_decomposed_accents():
    text = unicodedata.normalize("NFD", "Uma mulher bebeu águas")
    assert Analyzer("pt-BR").lemmas(text) == ["um", "mulher", "beber", "água"]


def test_a_language_with_no_dictionary_is_lower_cased():
    assert not ANALYZERS["xx"].has_dictionary
    assert ANALYZERS["xx"].lemmas("Lakes ARE wet") == ["lakes", "are", "wet"]


def test_a_huge_word_is_cut():
    assert [len(word) for word in ENGLISH.lemmas("q" * 250)] == [MAX_WORD, MAX_WORD, 50]


def test_an_analyzer_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(ENGLISH)).lemma("lakes") == "lake"


FRAGMENTS = [*"aAIé1.,'’-_ \t\xa0\"(&+#水\u0301\xad\x1c", "n't", "'s", "cannot", "Lakes", "U.S.", " ", " "]


@settings(max_examples=300)
@given(
    st.lists(
        st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join) | st.text(max_size=8), max_size=4
    ),
    st.sampled_from(["en", "xx"]),
)
def test_bulk_analysis_equals_token_by_token(lines, lang):
    shard = analyse_shard([Document("file", "\n".join(lines))], lang, "line")
    texts = shard.texts.decode().split("\n")[:-1]
    tokens = [ANALYZERS[lang].tokens(text) for text in texts]
    assert all(text[t.start : t.end] == t.text for text, row in zip(texts, tokens, strict=True) for t in row)
    assert shard.lengths.tolist() == [len(row) for row in tokens]
    stored = [
        (shard.forms[f], shard.lemmas[f], gap) for f, gap in zip(shard.form_ids, shard.gaps, strict=True)
    ]
    assert stored == [(t.text, t.lemma, t.gap) for row in tokens for t in row]
    indexed = [line.split() for line in shard.index_lines.split("\n")[:-1]]
    assert indexed == [[t.lemma for t in row] for row in tokens]


def test_stop_words(downloads):
    assert {"the", "would", "n't"} <= stop_words("en-GB", downloads)
    assert "lake" not in stop_words("en", downloads)
    assert {"de", "não"} <= stop_words("pt", downloads)
    assert stop_words("xx", downloads) == frozenset()


def test_function_words_need_no_download():
    assert [function_word_test("pt")(word) for word in ("de", "lago")] == [True, False]
    assert not function_word_test("xx")("de")


def test_the_dictionarys_old_spellings_and_false_inflections_are_corrected():
    words = "growing played playing thinking developed travelling gone loaves opera weed"
    assert Analyzer().lemmas(words) == "grow play play think develop travel go loaf opera weed".split()  # noqa: SIM905
