"""Snow, Jurafsky and Ng's augmented WordNets: the rules are the hyponyms that a base WordNet lacks."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule, normal_term
from ..text.files import read_lines
from .base import Encoding, LoadEnv
from .building import check_english

_UPWARD = {"@": "hypo", "@i": "instance"}


class _Synset(NamedTuple):
    line: int
    words: list[str]
    parents: list[tuple[str, str]]


def load(
    path: Annotated[Path, "The augmented WordNet's data.noun, or a folder that holds it."],
    *,
    env: LoadEnv,
    base: Annotated[
        Path | None, "The WordNet that it extends, which is 2.1 for Snow's. Default: 3.0."
    ] = None,
    encoding: Encoding = None,
) -> Source:
    """The hyponyms that an augmented WordNet, such as Snow's with 30,000 new synsets, adds to its base."""
    check_english(env.lang, "load snow")
    base = None if base is None else Path(base)
    links = list(_links(_data_file(path), encoding))
    if base is None:
        env.progress.note(
            "Comparing with WordNet 3.0. If the file extends another version, name that with --base, "
            "or the differences between the versions become rules too."
        )
    known = {
        (left.lower(), right.lower())
        for lefts, _, rights in _links(
            _data_file(base or env.downloads.path("wordnet")), encoding if base else None
        )
        for left in lefts
        for right in rights
    }
    skipped: Counter[str] = Counter()

    def rules() -> Iterator[Rule]:
        for lefts, relation, rights in links:
            for left in lefts:
                if any((left.lower(), right.lower()) in known for right in rights):
                    skipped["a hyponym that the base WordNet has"] += 1
                else:
                    yield from (Rule(left, right, relation, "n", env.lang) for right in rights)

    provenance = Provenance(
        title="Snow's additions to WordNet",
        citation="Snow, Jurafsky and Ng 2006",
        origin=path.name,
        parameters={"base": base.name if base else "WordNet 3.0"},
    )
    return Source(rules(), provenance, skipped=skipped)


def _data_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    # WordNet for Windows names its files the other way round.
    for pattern in ("data.noun*", "noun.dat", "dict/data.noun*", "dict/noun.dat"):
        if files := sorted(path.glob(pattern)):
            return files[0]
    raise InputError.at(path, None, "no data.noun here. Name the folder of a WordNet's database files.")


def _links(file: Path, encoding: str | None) -> Iterator[tuple[list[str], str, list[str]]]:
    """The words of each synset, its relation to a hypernym, and that one's words."""
    synsets = dict(_synsets(file, encoding))
    if not synsets:
        raise InputError.at(file, None, "no synsets here. Expected a WordNet's data.noun.")
    for synset in synsets.values():
        for relation, offset in synset.parents:
            if offset not in synsets:
                raise InputError.at(
                    file, synset.line, f"no synset is numbered {offset}. Is the file cut short?"
                )
            yield synset.words, relation, synsets[offset].words


def _synsets(file: Path, encoding: str | None) -> Iterator[tuple[str, _Synset]]:
    """NLTK's reader would need the index files too, and offsets that no change of line ends has moved."""
    in_licence = True
    for number, line in read_lines(file, encoding):
        fields = line.partition("|")[0].split()
        # The lines of the licence are numbered, with fewer digits than an offset has.
        if in_licence := in_licence and bool(fields) and fields[0].isdecimal() and len(fields[0]) < 8:
            continue
        try:
            # The number of words has two hexadecimal digits.
            end = 4 + 2 * bytes.fromhex(fields[3].zfill(2))[0]
            pointers = [
                fields[end + 1 + 4 * n : end + 5 + 4 * n] for n in range(min(int(fields[end]), len(fields)))
            ]
            parents = [(_UPWARD[symbol], offset) for symbol, offset, _, _ in pointers if symbol in _UPWARD]
        except (ValueError, IndexError):
            raise InputError.at(
                file, number, f"expected a synset of data.noun, found {line[:60]!r}."
            ) from None
        yield fields[0], _Synset(number, [normal_term(word) for word in fields[4:end:2]], parents)
