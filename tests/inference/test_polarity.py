import pytest

from lexent.inference.polarity import Polarity, marks
from lexent.text.parsing import Parser

SIGNS = {"↑": Polarity.upward, "↓": Polarity.downward, "=": Polarity.neither}

MARKED = [
    "Mammals↓ are warm-blooded↑.",
    "I saw a mammal↑.",
    "Dogs↑ are running in the park↑.",
    "A whale↓ is a mammal↑.",
    "Whales↓ do not eat↓ grass↓.",
    "He does not own↓ a dog↓.",
    "The man↑ who does not own a dog↓ is eating an apple↑.",
    "He did not eat the apple↓, but he drank the milk↑.",
    "She doesn't smoke↓ and she drinks vodka↑.",
    "He didn't buy a car↓ because he had a bicycle↑.",
    "It is not tea↓ but coffee↑ that I want.",
    "He neither smokes↓ nor drinks beer↓.",
    "Tom↑ hardly ever listens to music↓.",
    "He no longer owns a car↓.",
    "Every dog↓ ate meat↑.",
    "All of the dogs↓ ate meat↑.",
    "Any dog↓ can eat meat↑.",
    "Not every dog↑ barks↓.",
    "Not many campers↓ have caught a cold↓.",
    "None of the dogs↓ ate meat↓.",
    "Neither the dog↓ nor the cat↓ ate meat↓.",
    "Few dogs↓ barked↓.",
    "A few dogs↑ barked↑.",
    "At most three dogs↓ chased cats↓.",
    "At least three dogs↑ chased cats↑.",
    "Exactly five students= brought nuts=.",
    "Most students= bought a book↑.",
    "Only dogs= eat bones↓.",
    "He is the tallest boy= in the school=.",
    "A man↑ with no shirt↓ is riding↑ a horse↑.",
    "There is no man↓ playing a guitar↓.",
    "He ate nothing but apples↑.",
    "She left↑ without a coat↓.",
    "If you touch a wire↓, you will receive a shock↑.",
    "My children↑ refuse to eat fish↓.",
    "He is too weak↑ to lift a box↓.",
    "He did not refuse to eat fish↑.",
    "No alien↓ died↓ without eating pork↑.",
    "Every cook↓ who is not a man↑ ran↑.",
    "If no dog↑ barks, the cat↑ sleeps.",
    "If nobody leaves without a coat↓, we will stay↑.",
]


@pytest.fixture(scope="module")
def parser(downloads):
    return Parser(downloads)


def unmarked(sentence):
    """The sentence without its signs, and the polarity of the word that ends at each marked place."""
    text, expected = "", {}
    for character in sentence:
        if character in SIGNS:
            expected[len(text)] = SIGNS[character]
        else:
            text += character
    return text, expected


@pytest.mark.parametrize("sentence", MARKED)
def test_polarity_from_the_parse(parser, sentence):
    text, expected = unmarked(sentence)
    parse = parser.parse(text)
    found = {
        token.start + len(token.form): mark.polarity for token, mark in zip(parse, marks(parse), strict=True)
    }
    assert {end: found[end] for end in expected} == expected


def test_a_mark_names_its_operators(parser):
    parse = parser.parse("No alien died without eating pork.")
    found = dict(zip(parse.forms, marks(parse), strict=True))
    assert (found["pork"].reason, found["pork"].negated) == ("no, without", False)
    assert (found["died"].reason, found["died"].negated) == ("no", True)


def test_an_empty_text_has_no_marks(parser):
    assert marks(parser.parse("")) == []
