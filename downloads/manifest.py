"""The pinned list of public data and models: what each is, where it is published, and its checksum."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError


@dataclass(frozen=True)
class Package:
    """A conda package. `file` is its path in the channel; `size` and `sha256` describe it as published."""

    file: str
    size: int
    sha256: str

    @property
    def file_name(self) -> str:
        return self.file.rpartition("/")[2]


@dataclass(frozen=True)
class Entry:
    """One folder of data. `size` and `sha256` describe it unpacked, so they hold for every source."""

    name: str
    description: str
    licence: str
    size: int
    sha256: str
    package: Package
    folder: str
    """Where it is inside the package."""
    nltk: bool = False
    """Whether it is one of NLTK's corpora."""


@dataclass(frozen=True)
class Manifest:
    """The entries by name, and the two places that publish them."""

    nltk_url: str
    channel: str
    entries: Mapping[str, Entry]

    def entry(self, name: str) -> Entry:
        if name not in self.entries:
            raise InputError.unknown("download", name, self.entries)
        return self.entries[name]


def load_manifest() -> Manifest:
    """Read the manifest that ships with lexent."""
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    packages = {name: Package(**fields) for name, fields in table["packages"].items()}
    entries = {}
    for name, fields in table["nltk"].items():
        folder = f"lib/nltk_data/corpora/{name}"
        entries[name] = Entry(name, package=packages["nltk_data"], folder=folder, nltk=True, **fields)
    for name, fields in table["models"].items():
        entries[name] = Entry(name, package=packages[name], **fields)
    return Manifest(table["nltk_url"], table["channel"], entries)
