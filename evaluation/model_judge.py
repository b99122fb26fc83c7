"""A judge that runs a Hugging Face entailment model on this machine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import DownloadError, InputError, needs_extra
from ..progress import SILENT, Progress
from ..text.batches import by_length
from .deberta import shorten
from .judging import Pair

# Chosen on public labelled data by benchmarks/judge_agreement.py.
DEFAULT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
DEFAULT_TEMPLATE = "This text mentions {}."
DEFAULT_THRESHOLD = 0.8

MAX_TOKENS = 512
_BATCH_TOKENS = 1536


@dataclass(frozen=True)
class ModelJudge:
    """Asks an entailment model, named or in a folder, whether a text entails `template` filled with a phrase.

    Its scores are those of the transformers zero-shot pipeline. The model loads when first needed.
    """

    model: str = DEFAULT_MODEL
    template: str = DEFAULT_TEMPLATE
    threshold: float = DEFAULT_THRESHOLD
    progress: Progress = SILENT

    def __post_init__(self) -> None:
        if self.template.count("{}") != 1:
            raise InputError(f"The template needs one {{}} for the phrase, as in {DEFAULT_TEMPLATE!r}.")
        if not 0 < self.threshold < 1:
            raise InputError(f"The threshold is a probability between 0 and 1, not {self.threshold}.")

    @classmethod
    def of(
        cls, model: str | None, template: str | None, threshold: float | None, progress: Progress = SILENT
    ) -> "ModelJudge":
        """A judge with the default for each setting that is None."""
        return cls(
            DEFAULT_MODEL if model is None else model,
            DEFAULT_TEMPLATE if template is None else template,
            DEFAULT_THRESHOLD if threshold is None else threshold,
            progress,
        )

    @property
    def name(self) -> str:
        """The model and the template."""
        return f"{self.model} with “{self.template}”"

    def scores(self, pairs: Sequence[Pair]) -> Iterator[Mapping[Pair, float]]:
        """The probability of entailment, against contradiction, for each pair."""
        tokenizer, network = self._loaded
        import torch

        encoded = tokenizer(
            [text for text, _ in pairs],
            [self.template.replace("{}", phrase) for _, phrase in pairs],
            truncation="longest_first",
            max_length=min(tokenizer.model_max_length, MAX_TOKENS),
        )
        entailment = _entailment_label(network.config.label2id, self.model)
        contrast = [-1 if entailment == 0 else 0, entailment]
        for batch in by_length([len(ids) for ids in encoded["input_ids"]], _BATCH_TOKENS):
            inputs = tokenizer.pad(
                {k: [rows[i] for i in batch] for k, rows in encoded.items()}, return_tensors="pt"
            )
            with torch.inference_mode():
                logits = network(**inputs.to(network.device)).logits
            scores = logits[:, contrast].float().softmax(dim=1)[:, 1].tolist()
            yield {pairs[index]: score for index, score in zip(batch, scores, strict=True)}

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        with needs_extra("judge", "Judging with a model"):
            import torch
            import transformers

        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            tokenizer, network = self._read(local=True)
        except InputError:
            raise
        except (OSError, ValueError):
            if not Path(self.model).is_dir():
                self.progress.note(
                    f"Fetching {self.model} from Hugging Face. Its page there gives its licence."
                )
            try:
                tokenizer, network = self._read(local=False)
            except InputError:
                raise
            except (OSError, ValueError) as error:
                raise DownloadError(
                    f"Cannot load the model {self.model!r}: {str(error).splitlines()[0]} "
                    "Give --model the name of an entailment model on Hugging Face, or a folder that holds one."
                ) from error
        shorten(network)
        return tokenizer, network.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def _read(self, local: bool) -> tuple[Any, Any]:
        import torch
        from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

        options: dict[str, Any] = {"local_files_only": local, "trust_remote_code": False}
        _entailment_label(AutoConfig.from_pretrained(self.model, **options).label2id, self.model)
        # Some models are stored in half precision, which most processors run many times slower.
        network = AutoModelForSequenceClassification.from_pretrained(
            self.model, dtype=torch.float32, **options
        )
        return AutoTokenizer.from_pretrained(self.model, **options), network


def _entailment_label(labels: Mapping[str, int], model: str) -> int:
    for label, index in labels.items():
        if label.lower().startswith("entail"):
            return int(index)
    raise InputError(
        f"{model} is not an entailment model: its labels are {', '.join(labels)}. "
        "Choose one that was trained on natural language inference."
    )
