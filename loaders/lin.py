"""Lin's distributional thesauri. An entry's head is the right side, and each neighbour a left side.

(head (desc 1.0372e+06) (sims
neighbour<TAB>0.25
"two words"<TAB>0.2
))
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule, normal_term
from ..text.files import files_in, read_lines
from .base import Encoding, LoadEnv

_HEAD = re.compile(r"\((.*\S)\s+\(desc\s+\S+\)\s*\(sims")
_FILE_POS = {"simn": "n", "simv": "v", "sima": "a"}
_BYTES_A_PAIR = 20
_DISK_BYTES_A_RULE = 800
_RULES_A_MINUTE = 1_300_000


def load_dep(path: Path | None = None, *, env: LoadEnv, encoding: Encoding = None) -> Source:
    """Lin's dependency thesaurus: 9.9M scored pairs, fetched unless PATH names its files or their folder."""
    provenance = Provenance(
        title="Lin's dependency-based thesaurus",
        licence="" if path else "Distributed with NLTK by permission of Dekang Lin",
        citation="Lin 1998",
        origin=path.name if path else "lin_thesaurus",
    )
    return _source(path or env.downloads.path("lin_thesaurus"), provenance, env, encoding)


def load_prox(path: Path, *, env: LoadEnv, encoding: Encoding = None) -> Source:
    """Lin's proximity thesaurus, from its file or a folder of its files."""
    provenance = Provenance(title="Lin's proximity-based thesaurus", citation="Lin 1998", origin=path.name)
    return _source(path, provenance, env, encoding)


def _source(path: Path, provenance: Provenance, env: LoadEnv, encoding: str | None) -> Source:
    if not (files := files_in(path, lambda file: re.search(r"\.lsp\b|^sim", file.name.lower()))):
        raise InputError.at(path, None, "no thesaurus here. Expected files such as simN.lsp.")
    pairs = sum(file.stat().st_size for file in files if file.exists()) // _BYTES_A_PAIR
    if pairs > _RULES_A_MINUTE and not env.top_k and env.only_rhs is None:
        env.progress.note(
            f"This is about {pairs / 1e6:.0f} million rules: some {pairs / _RULES_A_MINUTE:.0f} minutes on two cores "
            f"and {pairs * _DISK_BYTES_A_RULE / 1e9:.0f} GB of disk. --top-k 50 or --only-rhs FILE loads a part."
        )
    return Source(_rules(files, env, encoding), provenance)


def _term(written: str) -> str:
    quoted = len(written) > 2 and written[0] == written[-1] == '"'
    return written[1:-1] if quoted else written


def _rules(files: Sequence[Path], env: LoadEnv, encoding: str | None) -> Iterator[Rule]:
    for file in files:
        pos = _FILE_POS.get(file.name.partition(".")[0].lower(), "")
        for head, lines in _entries(file, encoding):
            if env.only_rhs is not None and normal_term(head).lower() not in env.only_rhs:
                continue
            neighbours = [scored_word(file, *line) for line in lines]
            if env.top_k and len(neighbours) > env.top_k:
                # One more than is wanted, in case the head is its own neighbour.
                floor = sorted(score for _, score in neighbours)[-env.top_k - 1]
                neighbours = [pair for pair in neighbours if pair[1] >= floor]
            for word, score in neighbours:
                yield Rule(word, head, "similar", pos, env.lang, score=score)


def scored_word(file: Path, number: int, line: str) -> tuple[str, float]:
    """The word, quoted or not, and the score on a line."""
    try:
        word, score = line.rsplit(None, 1)
        return _term(word), float(score)
    except ValueError:
        raise InputError.at(file, number, f"expected a word and a score, found {line[:60]!r}.") from None


def _entries(file: Path, encoding: str | None) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each head, with its neighbours' numbered lines."""
    lines = read_lines(file, encoding)
    for number, line in lines:
        if not (opening := _HEAD.fullmatch(line)):
            raise InputError.at(file, number, f"expected '(word (desc N) (sims', found {line[:60]!r}.")
        neighbours = []
        for neighbour in lines:
            if neighbour[1] == "))":
                break
            neighbours.append(neighbour)
        else:
            raise InputError.at(file, number, "this entry has no closing '))'. Is the file cut short?")
        yield _term(opening[1]), neighbours
