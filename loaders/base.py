"""What every loader and builder is given. Each is a function that returns a `Source`:

    def load(path: Path, *, env: LoadEnv, encoding: Encoding = None) -> Source

`path` is left out by one that reads no file, and defaults to None where the file is optional. A builder that
reads text takes `corpus: Corpus`. Every other parameter, annotated with its help, becomes an option of its command.
"""

from dataclasses import dataclass
from typing import Annotated

from ..downloads.cache import Downloads
from ..kg.graph import RuleGraph
from ..progress import Progress

Encoding = Annotated[str | None, "The file's encoding, if it is not UTF-8."]
Columns = Annotated[str | None, "For a file with no header: its columns in order, with - for one to skip."]
Jobs = Annotated[int | None, "How many processes to use. Default: one a core."]
Scheduler = Annotated[str | None, "Run on the Dask cluster whose scheduler has this address."]
Model = Annotated[str | None, "An installed spaCy model, or a model's folder. Default: en_core_web_sm."]


@dataclass(frozen=True)
class LoadEnv:
    """The surroundings of one load.

    Attributes:
        graph: The rules that are loaded already.
        chosen_lang: The language that the user named, if any.
        top_k: The graph applies this restriction itself. A loader may use it to save work.
        only_rhs: Likewise. The right sides are normalised and in lower case.
    """

    downloads: Downloads
    progress: Progress
    graph: RuleGraph
    chosen_lang: str | None = None
    top_k: int | None = None
    only_rhs: frozenset[str] | None = None

    @property
    def lang(self) -> str:
        """The language of terms that do not state theirs."""
        return self.chosen_lang or "en"
