"""AISs on 5,000 pairs with all eight measures, against one SciPy sparse product a pair; and one pair, cold.

    python benchmarks/generality_speed.py [FILE...]

The pairs are those of the files, by default RTE-1 to 3. The workspace needs wordnet and the corpus english.
The products are given their matrix ready-made, while lexent's time includes counting from the corpus.
"""

import time
from itertools import cycle, islice

import numpy as np
from harness import LEXENT, arguments, run, show
from scipy.sparse import csr_array

import lexent
from lexent.generality.infosimba import aiss
from lexent.generality.levels import LEVELS, bags
from lexent.generality.measures import PAPER_MEASURES, Table
from lexent.generality.pairs import read_pairs
from lexent.text.counts import Counts
from lexent.text.stopwords import stop_words

PAIR = ["A poodle is not swimming in a cold lake", "A dog is not swimming in the water"]


def incidence(corpus):
    shape = len(corpus), len(corpus.vocabulary)
    matrix = csr_array(
        (np.ones(len(corpus.lemma_ids), bool), corpus.lemma_ids, corpus.offsets), shape
    ).T.tocsr()
    matrix.sum_duplicates()
    return csr_array((np.ones(matrix.nnz, np.int32), matrix.indices, matrix.indptr), matrix.shape)


def by_products(corpus, matrix, pairs):
    single, sums = np.diff(matrix.indptr).astype(float), []
    for pair in pairs:
        text, hypothesis = (sorted({corpus.lemma_id(lemma) for (lemma,) in bag} - {None}) for bag in pair)
        joint = (matrix[text] @ matrix[hypothesis].T).toarray().astype(float)
        table = Table(*np.meshgrid(single[text], single[hypothesis], indexing="ij"), joint, len(corpus))
        sums.append(
            [[measure(table).sum(), measure(table.swapped).sum()] for measure in PAPER_MEASURES.values()]
        )
    return np.array(sums).transpose(1, 2, 0)


def cpu(call, *given):
    start = time.process_time()
    return call(*given), time.process_time() - start


def main():
    parser = arguments(__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--pairs", type=int, default=5000)
    parser.add_argument(
        "--sample", type=int, default=1, help="time the products on every so-manyth pair, and scale"
    )
    options = parser.parse_args()
    workspace = lexent.open(options.home)
    files = options.files or sorted(workspace.downloads.path("rte").glob("*.xml"))
    pairs = list(islice(cycle(pair[:2] for file in files for pair in read_pairs(file)), options.pairs))
    corpus = workspace.corpus.get("english")
    counts, matrix, rows = Counts(corpus), incidence(corpus), []
    for level in LEVELS[:2]:
        terms = bags(
            counts, (side for pair in pairs for side in pair), level, stop_words("en", workspace.downloads)
        )
        sides = [(terms[text], terms[hypothesis]) for text, hypothesis in pairs]
        ours, seconds = cpu(aiss, counts, sides, list(PAPER_MEASURES.values()))
        theirs, others = cpu(by_products, corpus, matrix, sides[:: options.sample])
        np.testing.assert_allclose(np.array(ours)[:, :, :: options.sample], theirs, rtol=1e-6, atol=1e-9)
        others *= options.sample
        rows.append(
            {"level": level, "lexent CPU s": seconds, "products CPU s": others, "ratio": others / seconds}
        )
    show(rows)
    command = [*LEXENT, "--home", options.home, "generality"]
    commands = {
        "pair": (["pair", *PAIR], 5),
        "pair --method aiss": (["pair", *PAIR, "--method", "aiss"], 5),
        "benchmark --method aiss --level all": (
            ["benchmark", *files, "--method", "aiss", "--level", "all"],
            1,
        ),
    }
    runs = {name: run([*command, *words], repeat) for name, (words, repeat) in commands.items()}
    print()
    show(
        [{"cold command": name, "seconds": done.seconds, "MB": done.megabytes} for name, done in runs.items()]
    )


if __name__ == "__main__":
    main()
