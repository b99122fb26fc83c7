import pytest

import lexent

RULES = """lhs,rhs,relation
poodle,dog,hypo
dog,animal,hypo
pork,meat,hypo
sea lion,animal,hypo
sofa,couch,syn
mammal,whale,hyper
wing,bird,mero
dead,alive,antonym
nobody,somebody,hypo
"""

# `>` entails one way, `=` both ways, and `#` neither way.
ANY_READING = """
I saw a poodle > I saw an animal
I saw a whale > I saw a mammal
I saw two sea lions > I saw two animals
I sat on a sofa = I sat on a couch
I saw a wing # I saw a bird
I saw a dog # I saw a cat
I did not see a dog > I did not see a poodle
I didn't see any mammals > I didn't see any whales
I saw a big dog in the park > I saw a dog
I saw no dog > I saw no big dog in the park
Every dog is eating pork > Every poodle is eating meat
No alien died without eating pork > No alien died without eating meat
If you see a dog, you will eat pork > If you see a poodle, you will eat meat
Exactly two dogs ate pork # Exactly two dogs ate meat
Exactly two dogs sat on a sofa = Exactly two dogs sat on a couch
At most two dogs ate meat > At most two poodles ate pork
At most two dogs ate meat > At most five dogs ate meat
Five dogs ate meat > At least three dogs ate meat
All dogs ate meat > Some dogs ate meat
All dogs ate meat > Most dogs ate meat
No dogs ate meat # Some dogs ate meat
I saw a dog and a cat > I saw a dog
I saw a dog > I saw a dog or a cat
I never saw a dog or a cat > I never saw a dog
I saw a dog # I did not see a dog
I saw a man without a dog > I saw a man
He has no dog = He does not have a dog
I saw a fake gun # I saw a gun
He probably saw a dog # He saw a dog
The dog is dead > The dog is not alive
The dog is dead # The dog is alive
The dog bit the man # The man bit the dog
Nobody came # Somebody came
We stay home > We stay home if it rains
He did not try to win # He tried not to win
He denied stealing a car # He stole a car
He plans to buy a dog # He buys a dog
She bought a toy and a dog > She bought a dog
He turned off the light = He turned the light off
In the park, a small dog ate pork > A dog ate pork in the park
The price is 5 dollars # The price is 3 dollars
It was -5 degrees # It was 5 degrees
He paid $5 # He paid €5
Prices rose sharply > Prices are rising
The US army left > The army left
"""
PARSED = """
Dogs are friendly > Poodles are friendly
Dogs and cats are friendly > Dogs are friendly
The dog bit the man = The man was bitten by the dog
The dog bit the man # The dog was bitten by the man
Not all poodles bark > Not all dogs bark
It is false that he owns a dog > It is false that he owns a poodle
She gave the boy a book = She gave a book to the boy
Tom and Mary sang = Mary and Tom sang
A man who is tall is singing = A tall man is singing
I ate chicken soup # I ate chicken
Tom insisted that Mary left # Mary left
The man who does not own a dog ate pork > The man who does not own a poodle ate meat
"""


@pytest.fixture(scope="module")
def entailment(tmp_path_factory):
    home = tmp_path_factory.mktemp("entailment")
    (home / "rules.csv").write_text(RULES)
    with lexent.open(home) as workspace:
        workspace.load("table", home / "rules.csv")
        yield workspace.entailment


def cases(lines):
    for line in lines.strip().splitlines():
        sign = next(sign for sign in ">=#" if sign in line)
        first, second = (f"{side}." for side in line.split(f" {sign} "))
        yield (first, second), sign != "#"
        yield (second, first), sign == "="


@pytest.mark.parametrize(
    ("lines", "parse"), [(ANY_READING, False), (ANY_READING + PARSED[1:], True)], ids=["order", "parse"]
)
def test_verdicts(entailment, lines, parse):
    expected = dict(cases(lines))
    proofs = entailment.pairs(expected, parse=parse)
    assert [
        proof for proof, verdict in zip(proofs, expected.values(), strict=True) if proof.entails != verdict
    ] == []


def test_the_proof_names_each_step(cli, load_rules):
    load_rules(RULES)
    found = cli(
        "entails", "No dog ate meat", "No poodle ate fresh meat", "--no-parse", "--format", "json"
    ).json
    assert found["entails"] is True
    assert [tuple(step.values()) for step in found["proof"]] == [
        ("dog", "poodle", "narrower", "downward", "no", True, "poodle ⇒ dog"),
        ("", "fresh", "inserted", "downward", "no", True, "a modifier more"),
    ]
    assert "which needs a downward context" in cli("entails", "A dog ate", "A poodle ate", "--no-parse").out


def test_a_file_is_decided_in_order(cli, load_rules, tmp_path):
    load_rules("lhs,rhs,relation\ncão,animal,hypo\n", lang="pt")
    rows = [
        "Vi um cão,Vi um animal",
        "Não vi um cão,Não vi um animal",
        "Não vi nenhum animal,Não vi nenhum cão",
        ",Vi",
    ]
    (tmp_path / "pairs.csv").write_text("\n".join(["text,hypothesis", *rows]), "utf-8")
    found = cli("entails", "--file", tmp_path / "pairs.csv", "--format", "json").json
    assert [row["entails"] for row in found] == [True, False, True, False]
    assert found[1]["text"] == "Não vi um cão"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["one"], "or else --file"),
        (["a", "b", "--file", "x"], "or else --file"),
        (["a", "b", "--lang", "fi"], "negations"),
    ],
)
def test_mistakes(cli, arguments, message):
    run = cli("entails", *arguments)
    assert run.code == 1
    assert message in run.err


def test_with_wordnet(wordnet_workspace):
    lines = """
    A man plays a guitar > Someone plays an instrument
    He did not buy an animal > He did not buy a poodle
    I saw a sea lion # I saw a lion
    I saw a black cat > I saw a cat
    I saw a polar bear > I saw a bear
    A man buys bread > A man buys food
    """
    expected = dict(cases(lines))
    proofs = wordnet_workspace.entailment.pairs(expected, parse=False)
    assert dict(zip(expected, (proof.entails for proof in proofs), strict=True)) == expected
