"""What loaders of linked sources share: a statement's direction, and the languages to keep."""

from .base import LoadEnv
from .synsets import Link

_SYMMETRIC = frozenset({"syn", "antonym", "similar", "cohypo"})
_READ_BACKWARDS = {"hyper": "^hypo", "mero": "^holo", "^hyper": "hypo", "^mero": "holo"}


def links_of(
    subject: str, kind: str, target: str, subject_word: str | None = None, target_word: str | None = None
) -> list[Link]:
    """The links of one statement. `kind` is what the subject is to the target, or after `^`, the reverse.

    A statement and its converse give equal links, so a set of them holds each fact once.
    """
    kind = _READ_BACKWARDS.get(kind, kind)
    relation = kind.removeprefix("^")
    forwards = Link(subject, relation, target, subject_word, target_word)
    backwards = Link(target, relation, subject, target_word, subject_word)
    if relation in _SYMMETRIC:
        return [forwards, backwards]
    return [backwards if kind.startswith("^") else forwards]


def wants(env: LoadEnv, lang: str) -> bool:
    """Whether a load keeps `lang`: any, unless one is chosen. `pt` and `pt-br` cover each other."""
    shorter, longer = sorted((lang, env.chosen_lang or lang), key=len)
    return f"{longer}-".startswith(f"{shorter}-")
