"""The model judge beside the transformers zero-shot pipeline, with the same model on the same questions.

    python benchmarks/judging.py HYPOTHESES_FILE [--home WORKSPACE] [--items 200]

The workspace needs wordnet and the corpus english. The pipeline is given only the questions that lexent asks,
so the ratio leaves out what lexent saves by not asking the others.
"""

import random
import time
from collections.abc import Callable
from pathlib import Path

import torch
from harness import arguments, show
from transformers import pipeline

import lexent
from lexent.api.study_sampling import design_of
from lexent.evaluation.model_judge import DEFAULT_MODEL, ModelJudge
from lexent.evaluation.planning import make_sample

BATCH = 16


def measured(name: str, call: Callable[[], list[float]]) -> tuple[str, float, float, list[float]]:
    wall, cpu = time.perf_counter(), time.process_time()
    scores = call()
    return name, time.perf_counter() - wall, time.process_time() - cpu, scores


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("hypotheses", type=Path)
    parser.add_argument("--items", type=int, default=200)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    workspace = lexent.open(options.home)
    design, arms = design_of(
        workspace, None, corpus="english", hypotheses=options.hypotheses, resource="wn-d"
    )
    _, items = make_sample(workspace, workspace.corpus.get("english"), design, arms)
    pairs = sorted({(item.text, item.intermediate) for item in items})
    pairs = random.Random(0).sample(pairs, min(options.items, len(pairs)))

    judge = ModelJudge(options.model)
    zero_shot = pipeline("zero-shot-classification", options.model, dtype=torch.float32, device="cpu")
    by_phrase: dict[str, list[str]] = {}
    for text, phrase in pairs:
        by_phrase.setdefault(phrase, []).append(text)

    def ours() -> list[float]:
        scores = {pair: score for batch in judge.scores(pairs) for pair, score in batch.items()}
        return [scores[pair] for pair in pairs]

    def theirs(batch: int) -> list[float]:
        # One call takes one set of labels, so only the texts of one phrase can share a batch.
        scores = {
            (answer["sequence"], phrase): answer["scores"][0]
            for phrase, texts in by_phrase.items()
            for answer in zero_shot(texts, [phrase], hypothesis_template=judge.template, batch_size=batch)
        }
        return [scores[pair] for pair in pairs]

    list(judge.scores(pairs[:2]))
    zero_shot(pairs[0][0], ["warming up"])
    runs = [
        measured("lexent", ours),
        measured("pipeline", lambda: theirs(1)),
        measured(f"pipeline, batch_size={BATCH}", lambda: theirs(BATCH)),
    ]
    _, our_wall, our_cpu, our_scores = runs[0]
    print(f"{len(pairs)} questions, {options.model}, {torch.get_num_threads()} threads")
    show(
        [
            {
                "judge": name,
                "questions/s": len(pairs) / wall,
                "questions/CPU s": len(pairs) / cpu,
                "time ratio": wall / our_wall,
                "CPU ratio": cpu / our_cpu,
                "same verdicts": sum(
                    (a >= judge.threshold) == (b >= judge.threshold)
                    for a, b in zip(scores, our_scores, strict=True)
                )
                / len(pairs),
            }
            for name, wall, cpu, scores in runs
        ]
    )


if __name__ == "__main__":
    main()
