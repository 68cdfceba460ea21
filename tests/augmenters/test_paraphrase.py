"""`Paraphrase`, against a scripted server and a real one, both on the loopback interface."""

import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from datasets import Dataset

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.inference import chat
from hf_textaug.inference.checkpoint import Checkpoint
from hf_textaug.inference.generation import generate

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "The <e1>storm</e1> did not cause a <e2>flood</e2>."


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_TEXTAUG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(chat, "FIRST_PAUSE", 0)


@pytest.fixture
def server():
    """Each request takes the next of `script`, and the last one stays: a reply, or a dict that says more."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            served.requests.append({**body, "key": self.headers["Authorization"], "time": time.monotonic()})
            step = served.script.pop(0) if len(served.script) > 1 else served.script[0]
            step = step if isinstance(step, dict) else {"text": step}
            time.sleep(step.get("sleep", 0))
            choice = {"finish_reason": step.get("end", "stop"), "message": {"content": step.get("text")}}
            content = {"error": self.headers["Authorization"]} if "status" in step else {"choices": [choice]}
            self.send_response(step.get("status", 200))
            self.send_header("Retry-After", step.get("wait", "0"))
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *_):
            pass

    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.requests, served.url = [], f"http://127.0.0.1:{served.server_port}/v1"
    served.paraphrase = lambda *script: (
        setattr(served, "script", [*script]) or ta.Paraphrase(model="m", base_url=served.url)
    )
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (
            '"That storm did not lead to any flood."',
            "That <e1>storm</e1> did not lead to any <e2>flood</e2>.",
        ),
        ("The gale did not lead to a flood.", TEXT),
        ("The storm led to a flood.", TEXT),
        ("Sure: That storm did not bring a flood.", "That <e1>storm</e1> did not bring a <e2>flood</e2>."),
        ("That storm did not bring a flood.\nAnything else?", TEXT),
        ("I am sorry, but I cannot help with that.", TEXT),
        ("", TEXT),
        ({"text": None}, TEXT),
        ({"text": "That storm did not bring a flood", "end": "length"}, TEXT),
        ({"text": "That storm did not bring a flood", "end": "content_filter"}, TEXT),
    ],
)
def test_a_reply_is_realigned_or_dropped(reply, expected, server, caplog):
    assert server.paraphrase(reply)(TEXT) == expected
    assert f"kept {int(expected != TEXT)} of 1" in caplog.text


ROWS = Dataset.from_dict(
    {
        "text": [
            "book my flight now",
            "book a seat today",
            "cancel my flight now",
            "cancel a seat today",
            "hi there",
        ],
        "label": ["booking", "booking", "cancelling", "cancelling", "greeting"],
    }
)


def test_the_prompt_knows_the_label_and_its_rival_and_a_lost_label_is_dropped(server):
    fitted = server.paraphrase("cancel the flight now", "please book my trip").fit(ROWS)
    assert [fitted(ROWS[0], copy=copy)["text"] for copy in (1, 2)] == [ROWS[0]["text"], "please book my trip"]
    prompt = server.requests[0]["messages"][0]["content"]
    assert '"booking"' in prompt and "book a seat today" in prompt and '"cancelling"' in prompt


def test_a_polite_refusal_is_no_rewrite(server):
    text = "Why was my card payment declined?"
    assert server.paraphrase("Sorry, I am unable to help with that.")(text) == text


def test_a_rerun_asks_nothing(server):
    for _ in range(2):
        server.paraphrase("a new text")(["the old text", "one more text"])
    assert len(server.requests) == 2


def test_requests_run_side_by_side(server):
    server.paraphrase({"text": "a new text", "sleep": 0.5})(
        [f"the {word} text" for word in ("a", "b", "c", "d")]
    )
    assert server.requests[-1]["time"] - server.requests[0]["time"] < 0.5


def test_a_rate_limit_is_honoured_and_a_slow_reply_asked_for_again(server, monkeypatch):
    monkeypatch.setattr(chat, "TIMEOUT", 0.5)
    script = {"status": 429, "wait": "1"}, {"sleep": 1, "text": "too late now"}, "a new text"
    assert server.paraphrase(*script)("the old text") == "a new text"
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1


@pytest.mark.parametrize(("status", "asked", "message"), [(503, 4, "no reply in 4"), (401, 1, "refused")])
def test_a_failure_ends_in_one_message_without_the_key(status, asked, message, server, monkeypatch):
    monkeypatch.setenv(chat.KEY_VARIABLE, "sk-secret")
    with pytest.raises(ta.TextAugError, match=message) as raised:
        server.paraphrase({"status": status})("the old text")
    assert [request["key"] for request in server.requests] == ["Bearer sk-secret"] * asked
    assert "secret" not in str(raised.getrepr(style="native"))


def test_the_hubs_token_is_not_sent(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    server.paraphrase("a new text")("the old text")
    assert "secret" not in server.requests[0]["key"]


def test_no_saved_pipeline_names_a_server(server, tmp_path):
    with pytest.raises(ta.TextAugError, match="may not name a server"):
        ta.Compose([server.paraphrase("")]).save_pretrained(tmp_path)
    ta.Typos().save_pretrained(tmp_path)
    saved = json.loads((file := tmp_path / "augmenter.json").read_text())
    saved["augmenter"] = {"type": "Paraphrase", "settings": {"base_url": server.url}}
    file.write_text(json.dumps(saved))
    with pytest.raises(ta.TextAugError, match="may not name a server"):
        ta.Augmenter.from_pretrained(tmp_path)
    with pytest.raises(ta.TextAugError, match="no key"):
        ta.Paraphrase(model="m", base_url="http://me:secret@127.0.0.1/v1")


def test_the_command_against_a_real_server(tmp_path, caplog):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    texts = ["How do I reset my password?", "The food at this place was wonderful.", "Where is my new card?"]
    (tmp_path / "in.txt").write_text("\n".join(texts))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as served:
        try:
            while socket.socket().connect_ex(("127.0.0.1", port)):
                assert served.poll() is None
                time.sleep(0.5)
            options = f"--method paraphrase --model {MODEL} --base-url http://127.0.0.1:{port}/v1 --lang en"
            assert (
                main(["augment", str(tmp_path / "in.txt"), "-o", str(tmp_path / "out.csv"), *options.split()])
                == 0
            )
        finally:
            served.kill()
    assert set(ta.read(tmp_path / "out.csv")["text"]) > set(texts) and "of 3 rewrites" in caplog.text


def test_a_local_model_gives_the_same_rewrites_in_any_batch(tmp_path, monkeypatch):
    texts, aug = (
        [TEXT, "The food at this place was wonderful."],
        ta.Paraphrase(model=MODEL, lang="en"),
    )
    together = aug(texts)
    monkeypatch.setenv("HF_TEXTAUG_CACHE", str(tmp_path / "other"))
    assert together == [aug(text) for text in texts] != texts


def test_chats_that_share_their_beginning_get_the_replies_that_they_would_alone():
    asked = [
        ("Answer in one word.", "France"),
        ("Be brief.", "the country Italy"),
        ("Answer in one word.", "old Japan"),
    ]
    chats = [
        [
            {"role": "system", "content": rule},
            {"role": "user", "content": f"What is the capital of {country}?"},
        ]
        for rule, country in asked
    ]
    checkpoint = Checkpoint(MODEL)
    model, tokenizer = checkpoint.model("AutoModelForCausalLM"), checkpoint.tokenizer()
    replies = generate(checkpoint, chats, [0] * 3, [16] * 3, 0)
    for messages, reply in zip(chats, replies, strict=True):
        inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt").to(
            model.device
        )
        new = model.generate(**inputs, do_sample=False, max_new_tokens=16)[0, inputs["input_ids"].shape[1] :]
        assert reply == (
            tokenizer.decode(new, skip_special_tokens=True) if new[-1] == tokenizer.eos_token_id else ""
        )
    assert "Paris" in replies[0]
