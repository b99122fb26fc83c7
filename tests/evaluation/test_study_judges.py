import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lexent.errors import DownloadError, InputError, JudgeError
from lexent.evaluation.endpoint_judge import EndpointJudge
from lexent.evaluation.model_judge import ModelJudge, by_length

PAIR = ("Soil pollution harms crops.", "soil pollution")


def completion(content):
    return 200, json.dumps({"choices": [{"message": {"content": content}}]})


@pytest.fixture
def server(oracle):
    """A chat endpoint on loopback. It plays its `script` of replies, and then answers rightly."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            httpd.seen.append((self.path, self.headers["Authorization"], request["model"]))
            text, phrase = request["messages"][-1]["content"].removeprefix("Text: ").split("\nPhrase: ")
            reply = httpd.script.pop(0) if httpd.script else None
            if reply == "hang":
                httpd.finished.wait(30)
                return
            status, body = reply or completion("Yes." if oracle.entails(text, phrase) else "no")
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.seen, httpd.script, httpd.finished = [], [], threading.Event()
        httpd.url = f"http://127.0.0.1:{httpd.server_port}/v1"
        threading.Thread(target=httpd.serve_forever, args=[0.02], daemon=True).start()
        yield httpd
        httpd.finished.set()
        httpd.shutdown()


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    """A real DeBERTa classifier with a few random weights, in a folder."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("model")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefgh"]
    transformers.BertTokenizer(
        {word: n for n, word in enumerate(words)}, model_max_length=64
    ).save_pretrained(folder)
    config = transformers.DebertaV2Config(
        vocab_size=len(words),
        hidden_size=16,
        pooler_hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        relative_attention=True,
        position_buckets=16,
        max_position_embeddings=64,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        initializer_range=0.5,
        id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
        label2id={"contradiction": 0, "entailment": 1, "neutral": 2},
    )
    torch.manual_seed(0)
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    return str(folder)


def test_no_question_is_put_twice_even_after_an_interruption(studies, oracle):
    whole = oracle.scores

    def interrupted(pairs):
        yield from whole(pairs[:5])
        raise KeyboardInterrupt

    oracle.scores = interrupted
    with pytest.raises(KeyboardInterrupt):
        studies.judge("s", oracle)
    oracle.scores = whole
    # 14 first questions, and a second for the 8 distinct texts that pass one.
    assert studies.judge("s", oracle).asked == 14 + 8 - 5
    assert len(oracle.asked) == len(set(oracle.asked)) == 22
    assert studies.judge("s", oracle).asked == 0


def test_scores_equal_the_pipelines(tiny_model):
    from transformers import pipeline

    zero_shot = pipeline("zero-shot-classification", tiny_model, device="cpu")
    for length in (1, 4, 9, 14, 30, 100):
        pairs = [(" ".join(("abcdefgh" * 20)[start : start + length + start]), "a h") for start in range(3)]
        scores = {p: s for batch in ModelJudge(tiny_model, "b {}").scores(pairs) for p, s in batch.items()}
        expected = [
            zero_shot(text, [phrase], hypothesis_template="b {}")["scores"][0] for text, phrase in pairs
        ]
        assert [scores[pair] for pair in pairs] == pytest.approx(expected, abs=1e-4)
        assert max(expected) - min(expected) > 1e-3


def test_a_new_threshold_asks_only_new_questions(cli, arguments, tiny_model):
    judge = ["--model", tiny_model, "--format", "json", "--threshold"]
    report = cli("eval", "run", "s", *arguments, *judge, "1e-9").json
    assert (report["judging"]["labels"], report["resources"]["tight"]["precision"]) == ("model", 1)
    assert cli("eval", "judge", "s", *judge, "0.999999").json[0]["asked"] == 0
    assert cli("eval", "report", "s", "--format", "json").json["resources"]["tight"]["yield"] == 0


def test_a_folder_with_no_model_is_named(tiny_model, tmp_path):
    with pytest.raises(DownloadError, match="Cannot load the model"):
        list(ModelJudge(str(tmp_path)).scores([PAIR]))
    with pytest.raises(InputError, match="needs one"):
        ModelJudge(tiny_model, "no place")


def test_batches_hold_texts_of_like_length():
    assert list(by_length([5, 50, 6, 200, 4], 100)) == [[4, 0, 2], [1], [3]]


def test_without_the_extra_run_stops_at_a_sheet(cli, arguments, workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    run = cli("eval", "run", "s", *arguments)
    sheet = workspace.home / "studies" / "s.csv"
    assert (run.code, len(sheet.read_text("utf-8").splitlines())) == (0, 15)
    assert ".[judge]" in run.err
    assert str(sheet) in run.err

    sheet.write_text(sheet.read_text("utf-8").replace(",,\n", ",yes,yes\n"), "utf-8")
    cli("eval", "run", "s", *arguments)
    assert cli("eval", "import", "s", sheet, "--annotator", "me").code == 0
    assert (
        cli("eval", "run", "s", *arguments, "--format", "json").json["resources"]["tight"]["precision"] == 1
    )


def test_an_endpoint_judges_a_study(cli, arguments, server, monkeypatch, workspace):
    monkeypatch.setenv("LEXENT_JUDGE_API_KEY", "made-up-key")
    server.script = [(429, "slow down"), (503, "busy")]
    report = cli(
        "eval", "run", "s", *arguments, "--api-url", server.url, "--model", "chat", "--format", "json"
    ).json
    assert report["resources"]["tight"]["precision"] == pytest.approx(0.65)
    assert server.seen == [("/v1/chat/completions", "Bearer made-up-key", "chat")] * (22 + 2)
    assert b"made-up-key" not in workspace.eval.get("s").path.read_bytes()


def test_a_failure_keeps_the_answers_so_far(studies, server):
    server.script = [None, None, None, (401, "bad key made-up-key")]
    judge = EndpointJudge(server.url, "chat", "made-up-key", workers=1)
    with pytest.raises(JudgeError, match=r"401: 'bad key …'. Check LEXENT_JUDGE_API_KEY"):
        studies.judge("s", judge)
    assert studies.judge("s", judge).asked == 22 - 3


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("hang", "did not answer"),
        ((500, "broken"), "answered 500"),
        ((307, ""), "answered 307"),
        ((200, "<html>"), "did not send a chat completion"),
        (completion(None), "did not send a chat completion"),
        (completion("Nobody knows"), "not yes or no"),
    ],
)
def test_an_unusable_reply_is_an_error_and_never_a_label(server, reply, message):
    server.script = [reply] * 2
    with pytest.raises(JudgeError, match=message):
        list(
            EndpointJudge(server.url, "chat", timeout=0.3 if reply == "hang" else 30, retries=1).scores(
                [PAIR]
            )
        )
    assert {path for path, *_ in server.seen} <= {"/v1/chat/completions"}


def test_reasoning_before_the_answer_is_passed_over(server):
    server.script = [completion("<think>Yes, perhaps.\nOr not.</think>\n**No**")]
    assert list(EndpointJudge(server.url, "chat").scores([PAIR])) == [{PAIR: 0}]
