"""Sentence embeddings from an ONNX model, on the processor."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DownloadError, InputError, LexentError, needs_extra
from ..progress import SILENT, Progress
from .batches import by_length

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

MAX_TOKENS = 256
"""The word pieces read of one text, as in the default model's training. The rest is ignored."""

_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_NETWORK = "onnx/model.onnx"
_BATCH_TOKENS = 512
_LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "tokenizers")

Vectors = NDArray[np.float32]


def installed() -> bool:
    """Whether the `context` extra is there."""
    return all(find_spec(library) for library in _LIBRARIES)


def unit(vectors: Vectors) -> Vectors:
    """Scale a vector, or each row, to length 1, so that a dot product is a cosine."""
    scaled: Vectors = vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-24)
    return scaled


@dataclass(frozen=True)
class Encoded:
    """One text as the model reads it: a vector for each word piece, and its range of characters."""

    pieces: Vectors
    offsets: Sequence[tuple[int, int]]

    @cached_property
    def whole(self) -> Vectors:
        """The unit vector of the text."""
        return unit(self.pieces.mean(axis=0))

    def span(self, start: int, end: int) -> Vectors:
        """The unit vector of the words in a range of characters, in context; the text's if none was read."""
        rows = [at for at, (first, last) in enumerate(self.offsets) if first < end and last > start]
        return unit(self.pieces[rows].mean(axis=0)) if rows else self.whole


class Embedder:
    """A mean-pooled sentence model, loaded on first use.

    Args:
        model: A name on Hugging Face, or a folder, with `tokenizer.json` and `onnx/model.onnx`.
    """

    def __init__(self, model: str | None = None, progress: Progress = SILENT) -> None:
        self.model = model or DEFAULT_MODEL
        self.progress = progress

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text, as rows in order. Repeated texts are read once."""
        distinct = list(dict.fromkeys(texts))
        vectors = {distinct[at]: encoded.whole for at, encoded in self.encode(distinct)}
        return np.stack([vectors[text] for text in texts]) if texts else np.zeros((0, 0), np.float32)

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[int, Encoded]]:
        """Each text's position and its vectors, shortest text first."""
        if not texts:
            return
        tokenizer, session = self.tokenizer, self._session
        wanted = [given.name for given in session.get_inputs()]
        tokenized = [tokenizer.encode(text) for text in texts]
        for batch in by_length([len(tokens) for tokens in tokenized], _BATCH_TOKENS):
            ids = np.zeros((len(batch), len(tokenized[batch[-1]])), np.int64)
            mask = np.zeros_like(ids)
            for row, at in enumerate(batch):
                ids[row, : len(tokenized[at])] = tokenized[at].ids
                mask[row, : len(tokenized[at])] = 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            states = session.run(None, {name: inputs[name] for name in wanted})[0]
            for row, at in enumerate(batch):
                yield at, Encoded(states[row, : len(tokenized[at])], tokenized[at].offsets)

    def input_table(self) -> Vectors:
        """The vector that the model starts from for each word piece."""
        with self._loading():
            import onnx

            size = self.tokenizer.get_vocab_size()
            for tensor in onnx.load(self._file(_NETWORK)).graph.initializer:
                if len(tensor.dims) == 2 and tensor.dims[0] >= size:
                    return onnx.numpy_helper.to_array(tensor).astype(np.float32)
            raise ValueError("it has no table of word pieces")

    @cached_property
    def key(self) -> str:
        """A file name that tells this model from any other, and from an earlier one in the same folder."""
        network = self._file(_NETWORK).resolve()
        state = f"{network} {network.stat().st_size} {network.stat().st_mtime_ns}"
        return hashlib.sha256(state.encode()).hexdigest()[:16]

    @cached_property
    def tokenizer(self) -> Any:
        with self._loading():
            from tokenizers import Tokenizer

            tokenizer = Tokenizer.from_file(str(self._file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        with self._loading():
            import onnxruntime

            options = onnxruntime.SessionOptions()
            # Idle threads that spin would take the processor from the parser.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
                options.intra_op_num_threads = int(threads)
            return onnxruntime.InferenceSession(self._file(_NETWORK), options, ["CPUExecutionProvider"])

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            with needs_extra("context", "Embedding text"):
                yield
        except LexentError:
            raise
        except Exception as error:  # The libraries raise classes with no narrower base.
            raise InputError(f"Cannot load the embedding model {self.model!r}: {error}") from error

    def _file(self, name: str) -> Path:
        if (folder := Path(self.model)).is_dir():
            for candidate in (folder / name, folder / Path(name).name):
                if candidate.is_file():
                    return candidate
            raise InputError(f"The folder {folder} has no {name}, so it is not an ONNX embedding model.")
        with needs_extra("context", "Embedding text"):
            from huggingface_hub import hf_hub_download, try_to_load_from_cache

        revision = _REVISION if self.model == DEFAULT_MODEL else None
        try:
            if isinstance(cached := try_to_load_from_cache(self.model, name, revision=revision), str):
                return Path(cached)
            self.progress.note(
                f"Fetching {name} of {self.model} from Hugging Face. Its page there gives its licence."
            )
            return Path(hf_hub_download(self.model, name, revision=revision))
        except (OSError, ValueError) as error:
            raise DownloadError(
                f"Cannot fetch the embedding model {self.model!r}: {str(error).splitlines()[0]} "
                "Give the name of an ONNX sentence model on Hugging Face, or a folder that holds one."
            ) from error
