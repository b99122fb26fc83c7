import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from lexent import InputError
from lexent.evaluation.agreement import cohen_kappa, krippendorff_alpha
from lexent.generality.pairs import read_labelled
from lexent.text.tables import read_table

FIRST, SECOND = "entails_intermediate", "entails_hypothesis"

WRITER = """
import sys, lexent
desk = lexent.open().eval.desk("s", sys.argv[1])
cards = desk.cards()
for turn in range(10**6):
    card = cards[turn % len(cards)]
    desk.answer(card.item.id, card.questions[0].name, ["yes", "no"][turn // len(cards) % 2])
    print(turn, flush=True)
"""


def card_for(desk, intermediate, start):
    return next(
        c for c in desk.cards() if c.item.intermediate == intermediate and c.item.text.startswith(start)
    )


def test_the_second_question_follows_a_yes_and_is_not_asked_twice(studies):
    desk = studies.desk("s", "a")
    lake, river = (card_for(desk, f"{word} pollution", "Pollution has").item.id for word in ("lake", "river"))
    with pytest.raises(InputError, match="Unknown question"):
        desk.answer(lake, SECOND, "yes")
    assert desk.answer(lake, FIRST, "yes").question.name == SECOND
    assert desk.answer(lake, SECOND, "yes").question is None
    assert desk.answer(river, FIRST, "yes").answers == {FIRST: "yes", SECOND: "yes"}

    desk.answer(river, SECOND, "no")
    assert desk.card(lake).answers == {FIRST: "yes", SECOND: "no"}
    assert desk.answer(lake, FIRST, "no").answers == {FIRST: "no"}
    assert desk.withdraw(lake).question.name == FIRST
    assert len(desk.pending()) == 13


def test_the_terminal_saves_corrects_and_resumes(cli, studies, monkeypatch):
    desk = studies.desk("s", "a")
    first, second, third = (card.item.id for card in desk.cards()[:3])
    monkeypatch.setattr(sys, "stdin", io.StringIO("what\n\nn\ns\nn\n"))
    run = cli("eval", "annotate", "s", "--annotator", "a")
    assert "2 of 14" in run.err
    assert "tight" not in run.out
    assert [bool(desk.card(id).answers) for id in (first, second, third)] == [True, False, True]

    monkeypatch.setattr(sys, "stdin", io.StringIO("n\nb\ny\nq\n"))
    assert "(was no)" in cli("eval", "annotate", "s", "--annotator", "a").out
    assert "yes" in desk.card(second).answers.values()
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\ny\n"))
    cli("eval", "annotate", "s", "--annotator", "a", "--item", first)
    assert set(desk.card(first).answers.values()) == {"yes"}


def test_work_is_split_with_the_chosen_overlap(studies):
    sizes = studies.assign("s", ["a", "b"], overlap=0.3)
    a, b = ({card.item.id for card in studies.desk("s", name).cards()} for name in "ab")
    assert (len(a | b), len(a & b), sum(sizes.values())) == (14, 4, 18)
    with pytest.raises(InputError, match="split between a, b"):
        studies.desk("s", "c").cards()
    assert sum(studies.assign("s", "abc", overlap=0, votes=2, limit=6).values()) == 12
    with pytest.raises(InputError, match="--overlap"):
        studies.assign("s", "ab", overlap=20)


def test_ties_are_left_out_until_adjudicated(cli, studies, annotate):
    annotate("a")
    annotate("b", wrong=["Noise"])
    agreement = studies.agreement("s")
    first = agreement.questions[0]
    # a says yes to 9 of 10 and b to 8: chance is 0.74.
    assert (first.items, first.agreement, first.kappa) == approx((10, 0.9, (0.9 - 0.74) / 0.26))
    (dispute,) = agreement.disagreements
    assert (dispute.item.text, dispute.label) == ("Noise pollution spoils the lake.", None)
    report = studies.report("s")
    # Water has 4 valid of 4 without the item, or of 5 with it. Steel has 1 of 2.
    assert report.resources["tight"].precision == approx(0.75)
    assert report.notes == [
        "Annotators are tied on 1 item, left out until adjudicated. "
        "Settling them could make the precision 65.0% to 75.0% for tight."
    ]
    assert [(row["applications"], row["tied"]) for row in report.table()] == [(6, 1), (4, 0)]
    printed = cli("eval", "report", "s", "--format", "csv").err
    assert report.notes[0] in printed
    assert "--role adjudicator -o ties.xlsx" in printed

    assert len(annotate("c", role="adjudicator").cards()) == 1
    assert studies.agreement("s").disagreements[0].label == {FIRST: "yes", SECOND: "no"}
    assert studies.report("s").resources["tight"].precision == approx(0.65)


def test_only_trusted_annotators_vote(studies, annotate):
    gold = annotate("lead", role="gold", limit=4)
    studies.assign("s", "abc", overlap=1)
    annotate("a")
    for careless in "bc":
        annotate(careless, wrong=[" "])
    scores = {one.name: (one.gold, one.trust, one.trusted) for one in studies.agreement("s").annotators}
    known = 14 - len(gold.pending())
    assert scores == {"a": (known, 1, True), "b": (known, 0, False), "c": (known, 0, False)}
    assert studies.report("s").resources["tight"].precision == approx(0.65)
    assert studies.report("s", min_trust=0).resources["tight"].precision != approx(0.65)


def test_gold_items_reach_every_annotator(studies, annotate):
    gold = {card.item.id for card in annotate("lead", role="gold", limit=3).cards() if card.answers}
    assert gold != {card.item.id for card in studies.desk("s", "a").cards()[: len(gold)]}
    studies.assign("s", "ab", overlap=0)
    assert all(gold <= {card.item.id for card in studies.desk("s", name).cards()} for name in "ab")


def test_kappa_is_undefined_when_both_always_say_yes():
    assert cohen_kappa([("yes", "yes")] * 5) is None
    assert krippendorff_alpha([["yes", "yes"]] * 5) is None


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc"))))
def test_kappa_equals_scikit_learns(pairs):
    from sklearn.metrics import cohen_kappa_score

    pairs = [*pairs, ("a", "b")]
    assert cohen_kappa(pairs) == approx(cohen_kappa_score(*zip(*pairs, strict=True)))


def test_alpha_with_missing_answers():
    # 8 pairable answers, 5 a and 3 b. Unlike ordered pairs within units: 4/2 + 0 + 0. Overall: 30/7.
    assert krippendorff_alpha(["aab", "aaa", "bb", "a"]) == approx(1 - 2 / (30 / 7))


def test_acknowledged_answers_survive_two_writers_and_a_kill(studies):
    writers = {
        name: subprocess.Popen([sys.executable, "-c", WRITER, name], stdout=subprocess.PIPE) for name in "ab"
    }
    for writer in writers.values():
        for _ in range(20):
            assert writer.stdout.readline()
    for name, writer in writers.items():
        with writer:
            writer.kill()
            last = max([19, *map(int, writer.stdout.read().split())])
        cards = studies.desk("s", name).cards()
        # The turn after the last acknowledged one may have been saved too, over the oldest of these.
        for turn in range(last - len(cards) + 2, last + 1):
            card = cards[turn % len(cards)]
            assert card.answers[card.questions[0].name] == ["yes", "no"][turn // len(cards) % 2]


def test_threads_share_a_study(studies, annotate):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(annotate, "abcd"))
    agreement = studies.agreement("s")
    assert [one.judged for one in agreement.annotators] == [14] * 4
    assert [(one.alpha, one.kappa) for one in agreement.questions if len(one.judges) == 4] == [(1, None)] * 2


def test_sentence_pairs_become_a_labelled_set(cli, workspace, tmp_path):
    source = tmp_path / "pairs.csv"
    source.write_text(
        "text,hypothesis,gold\nA pug barks.,A dog barks.,generality\nA car stops.,An auto stops.,\n"
        "A cat naps.,A dog barks.,\nA rose fades.,A plant fades.,\nA rose\u00a0fades.,A plant fades.,\n",
        "utf-8",
    )
    assert "4 pairs" in cli("eval", "collect", "g", source).err
    right = {"A pug": "generality", "A car": "entailment", "A cat": "other", "A ros": "generality"}
    for name, mistakes in {
        "a": {},
        "b": {},
        "c": {"A ros": "other"},
        "d": dict.fromkeys(right, "other"),
    }.items():
        desk = workspace.eval.desk("g", name)
        for card in desk.pending():
            desk.answer(card.item.id, "label", (right | mistakes)[card.item.text[:5]])
    assert cli("eval", "labels", "g", "-o", tmp_path / "set.tsv").code == 0
    rows = read_table(tmp_path / "set.tsv", ["text", "hypothesis", "generality", "votes", "support"])
    assert {
        row["text"][:5]: (row.flag("generality"), row["votes"], row.number("support")) for row in rows
    } == {
        "A pug": (True, "3", 1),
        "A car": (False, "3", 1),
        "A ros": (True, "3", approx(2 / 3)),
    }
    assert sorted(pair.generality for pair in read_labelled([tmp_path / "set.tsv"]).pairs) == [
        False,
        True,
        True,
    ]
    assert "evaluates no resource" in cli("eval", "report", "g").err
