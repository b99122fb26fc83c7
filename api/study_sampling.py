"""The options of a study, checked and turned into its design."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Required, TypedDict, Unpack

from ..errors import InputError, NotFoundError
from ..evaluation.planning import origin_of
from ..evaluation.retrieval import Arm, Check
from ..evaluation.sample import Design, Sample
from ..kg.rule import normal_term
from ..kg.selection import Selection
from ..text.files import StrPath

if TYPE_CHECKING:
    from .workspace import Workspace

SUGGESTED_HYPOTHESES = 25


class SampleOptions(TypedDict, total=False):
    """What a study is made of.

    Attributes:
        hypotheses: A file of lines or TREC topics, or a list. By default, the corpus's own compounds.
        resource: One selection or several, each a row of the report.
        check_context: Selections to evaluate with context checks, each in a row named `S+context`.
        checks: More rows, by name: a selection, and a test of which of its applications to keep.
        per_rule: The most texts to sample for each rule. 10 by default.
        budget: The most items to judge.
        encoding: That of the file of hypotheses.
    """

    corpus: Required[str]
    hypotheses: StrPath | Iterable[str] | None
    resource: str | Selection | Iterable[str | Selection]
    check_context: str | Selection | Iterable[str | Selection]
    checks: Mapping[str, tuple[str | Selection, Check]]
    per_rule: int
    budget: int | None
    seed: int
    encoding: str | None


def design_of(
    workspace: "Workspace", stored: Sample | None, /, **options: Unpack[SampleOptions]
) -> tuple[Design, list[Arm]]:
    """The design that the options describe. With a `stored` sample of it, the corpus may be gone."""
    if unknown := options.keys() - SampleOptions.__annotations__:
        raise InputError.unknown("option", min(unknown), SampleOptions.__annotations__)
    arms = {str(one): Arm(str(one), one) for one in selections_of(options.get("resource", ()))}
    if in_context := selections_of(options.get("check_context", ())):
        from .applying import ContextCheck

        context = ContextCheck(workspace, options["corpus"])
        arms |= {f"{one}+context": Arm(f"{one}+context", one, context) for one in in_context}
    for name, (selection, check) in options.get("checks", {}).items():
        if not name or name in arms:
            raise InputError(f"A checked row needs a name of its own, not {name!r}.")
        arms[name] = Arm(name, Selection.parse(selection), check)

    corpus, given = options["corpus"], options.get("hypotheses")
    known = stored if stored and stored.design.corpus == corpus else None
    hypotheses: Iterable[str]
    if isinstance(given, str | PathLike):
        from ..text.topics import read_topics

        lang = known.origin.lang if known else workspace.corpus.get(corpus).lang
        hypotheses = read_topics(given, options.get("encoding"), lang)
    elif given is not None:
        hypotheses = given
    else:
        hypotheses = known.design.hypotheses if known else _suggested(workspace, corpus)
    design = Design(
        corpus=corpus,
        hypotheses=tuple(dict.fromkeys(map(normal_term, hypotheses))),
        resources=tuple(arms),
        per_rule=options.get("per_rule", 10),
        budget=options.get("budget"),
        seed=options.get("seed", 0),
    )
    return design, list(arms.values())


def remark_on_changes(workspace: "Workspace", old: Sample, arms: Sequence[Arm]) -> None:
    """Say so if the corpus or a resource is no longer what a stored sample was drawn from."""
    try:
        now = origin_of(workspace, workspace.corpus.get(old.design.corpus), arms)
    except NotFoundError:
        return
    changed = [row for row, was in old.origin.resources.items() if now.resources[row].digest != was.digest]
    changed += [old.design.corpus] * (now.corpus_digest != old.origin.corpus_digest)
    if changed:
        workspace.progress.note(
            f"Changed since this study was sampled: {', '.join(changed)}. It goes on with the old sample; "
            "add --resample to draw a new one."
        )


def selections_of(chosen: str | Selection | Iterable[str | Selection]) -> list[Selection]:
    """One selection or several, parsed."""
    return [*map(Selection.parse, [chosen] if isinstance(chosen, str | Selection) else chosen)]


def _suggested(workspace: "Workspace", corpus: str) -> list[str]:
    from ..text.compounds import suggest_compounds

    compounds = suggest_compounds(workspace.corpus.get(corpus), SUGGESTED_HYPOTHESES)
    if not compounds:
        raise InputError(f"The corpus {corpus!r} repeats no compound to use. Name a file with --hypotheses.")
    workspace.progress.note(f"Hypotheses from the corpus's own compounds: {', '.join(compounds)}.")
    return compounds
