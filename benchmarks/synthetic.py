"""Made-up rules with the shape of real ones: a few terms have many rules, and most have few."""

import random
from pathlib import Path

RELATIONS = ["hypo", "hypo", "syn", "hyper", "similar", "holo"]


def word(number: int) -> str:
    """A distinct pronounceable word for each number."""
    syllables = []
    while number or len(syllables) < 3:
        number, digit = divmod(number, 70)
        syllables.append("bdfgklmnprstvz"[digit // 5] + "aeiou"[digit % 5])
    return "".join(syllables)


def write_rules(path: Path, size: int, seed: int = 0) -> int:
    """Write a TSV file of about `size` distinct rules in no order, and return the number of terms."""
    generator, terms = random.Random(seed), max(size // 12, 100)
    words = [word(number) for number in range(terms)]
    with path.open("w") as file:
        file.write("lhs\trhs\trelation\tscore\n")
        for _ in range(size):
            lhs, rhs = generator.choice(words), words[int(terms * generator.random() ** 1.5)]
            file.write(f"{lhs}\t{rhs}\t{generator.choice(RELATIONS)}\t{generator.random():.5f}\n")
    return terms
