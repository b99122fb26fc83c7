"""The stored form of a corpus: its files, and the manifest that describes them."""

from pathlib import Path

import msgspec

from ..errors import StorageError
from ..storage import check_version
from .sentences import Unit

FORMAT_VERSION = 1

MANIFEST = "corpus.json"
INDEX = "index"

STRINGS = ("texts", "sources", "forms", "lemmas")
"""Files of UTF-8 lines."""

ARRAYS = {
    # One entry a word.
    "lemma_ids": "<i4",
    "form_ids": "<i4",
    "gaps": "u1",
    # One entry a text. Offsets have one more, for the end.
    "offsets": "<i8",
    "texts_offsets": "<i8",
    "source_ids": "<i4",
    "lines": "<i8",
    # One entry a source, and one a form.
    "sources_offsets": "<i8",
    "form_lemmas": "<i4",
}
"""Files of raw numbers, with their types."""


class CorpusInfo(msgspec.Struct, frozen=True):
    """What a corpus is. `digest` covers texts, sources and lemmas, and `text_digest` the texts alone."""

    version: int
    name: str
    lang: str
    unit: Unit
    texts: int
    words: int
    lemmas: int
    digest: str
    text_digest: str


class _Versioned(msgspec.Struct):
    version: int


def read_info(path: Path, name: str) -> CorpusInfo:
    """Read a manifest, refusing one from a later release."""
    data = path.read_bytes()
    try:
        check_version(
            f"The corpus {name!r}", msgspec.json.decode(data, type=_Versioned).version, FORMAT_VERSION
        )
        # The folder names the corpus, so that one can be copied or renamed by hand.
        return msgspec.structs.replace(msgspec.json.decode(data, type=CorpusInfo), name=name)
    except msgspec.DecodeError as error:
        raise damaged(name, error) from error


def damaged(name: str, cause: object) -> StorageError:
    """The error for a corpus whose files are not as they were written."""
    return StorageError(
        f"The corpus {name!r} is damaged ({cause}). Build it again with: lexent corpus add {name}"
    )
