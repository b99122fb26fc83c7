import numpy as np
import pytest

from lexent import InputError
from lexent.text.embedding_cache import KeptVectors
from lexent.text.embeddings import Embedder
from lexent.text.word_vectors import WordVectors


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


def test_vectors_follow_meaning_and_not_the_batch(embedder):
    vectors = embedder.embed(["lake", "pond", "income tax", "lake", "word " * 1000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert vectors[3] == pytest.approx(embedder.embed(["lake"])[0], abs=1e-5)
    assert len(embedder.embed([])) == 0


def test_a_span_is_read_in_its_context(embedder):
    texts = ["the bank of the river", "the bank of the stream", "the bank lent us money"]
    river, stream, money = (encoded.span(4, 8) for _, encoded in sorted(embedder.encode(texts)))
    assert river @ stream > river @ money


def test_a_model_loads_from_a_folder(embedder, tmp_path):
    folder = embedder._file("tokenizer.json").parent
    assert Embedder(str(folder)).embed(["lake"]) == pytest.approx(embedder.embed(["lake"]))
    with pytest.raises(InputError, match=r"has no tokenizer\.json"):
        Embedder(str(tmp_path)).embed(["lake"])
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("junk")
    with pytest.raises(InputError, match="Cannot load the embedding model"):
        Embedder(str(tmp_path)).embed(["lake"])
    with pytest.raises(InputError, match="Cannot load the embedding model"):
        Embedder(str(tmp_path)).input_table()


def test_word_vectors_follow_meaning_and_survive_a_damaged_file(embedder, tmp_path, monkeypatch):
    bags = [["the", "lake"], ["lake"], ["pond"], ["tax"], [], ["\x00"]]
    fresh = WordVectors(embedder, tmp_path).bags(bags)
    padded, lake, pond, tax, *empty = fresh
    assert padded @ lake > 0.99
    assert lake @ pond > lake @ tax + 0.2
    assert not np.any(empty)
    with monkeypatch.context() as patch:
        patch.setattr(embedder, "input_table", None)
        assert (WordVectors(embedder, tmp_path).bags(bags) == fresh).all()
    (kept,) = tmp_path.glob("*.npy")
    kept.write_bytes(kept.read_bytes()[:5000])
    assert (WordVectors(embedder, tmp_path).bags(bags) == fresh).all()


def test_kept_vectors_are_read_back_and_survive_a_damaged_file(embedder, tmp_path, monkeypatch):
    texts = ["lake", "x'); DROP TABLE vectors; --", "lake"]
    fresh = KeptVectors(embedder, tmp_path).embed(texts)
    assert fresh == pytest.approx(embedder.embed(texts), abs=1e-3)
    with monkeypatch.context() as patch:
        patch.setattr(embedder, "embed", None)
        assert (KeptVectors(embedder, tmp_path).embed(texts) == fresh).all()
    next(tmp_path.glob("*.sqlite")).write_bytes(b"junk" * 1000)
    assert (KeptVectors(embedder, tmp_path).embed(texts) == fresh).all()
