"""CBC's clusters, with their labels from a table. Each member of a cluster entails each of its labels.

("{N12 lake, river, pond}"
lake<TAB>0.41
"salt marsh"<TAB>0.2
)
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule
from ..text.files import read_lines
from ..text.tables import read_table
from .base import Columns, Encoding, LoadEnv
from .lin import scored_word

_OPENING = re.compile(r'\("\{([NVA])(\w+)')

#: A cluster's label is a far weaker hypernym than a lexicon's. This is CBC's precision in Mirkin et al. 2009.
PRIOR = 0.33


def load(
    path: Annotated[Path, "The file of clusters."],
    *,
    env: LoadEnv,
    label_file: Annotated[
        Path, "A table with the columns cluster (such as N12) and label, one label to a row."
    ],
    columns: Columns = None,
    encoding: Encoding = None,
) -> Source:
    """Clustering By Committee's clusters, labelled from a table."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for row in read_table(
        label_file, ["cluster", "label"], columns=columns, aliases={"cluster": ["id"]}, encoding=encoding
    ):
        cluster = row.filled("cluster").upper()
        names[f"N{cluster}" if cluster.isdecimal() else cluster].append(row.filled("label"))
    skipped: Counter[str] = Counter()

    def rules() -> Iterator[Rule]:
        seen = set()
        for cluster, word, score in _members(path, encoding):
            seen.add(cluster)
            skipped.update(() if cluster in names else ["a member of a cluster that has no label"])
            for label in names.get(cluster, ()):
                yield Rule(word, label, "hypo", cluster[0].lower(), env.lang, prior=PRIOR, score=score)
        if not seen:
            raise InputError.at(path, None, "no cluster with members here. Is the file empty?")
        if seen.isdisjoint(names):
            raise InputError.at(
                label_file, None, f"it names no cluster of {path.name}. Write them as in N12."
            )
        skipped.update("a labelled cluster that is not in the file" for _ in names.keys() - seen)

    provenance = Provenance(
        title="CBC's labelled clusters",
        citation="Pantel and Lin 2002; Pantel and Ravichandran 2004",
        origin=path.name,
        parameters={"label_file": Path(label_file).name},
    )
    return Source(rules(), provenance, skipped=skipped)


def _members(path: Path, encoding: str | None) -> Iterator[tuple[str, str, float]]:
    cluster = ""
    for number, line in read_lines(path, encoding):
        if opening := _OPENING.match(line):
            cluster = (opening[1] + opening[2]).upper()
        elif not cluster:
            raise InputError.at(
                path, number, f"expected a cluster to open with '(\"{{N1 ', found {line[:60]!r}."
            )
        elif line.strip("() "):
            # Further columns may follow the score.
            yield cluster, *scored_word(path, number, "\t".join(line.split("\t")[:2]))
