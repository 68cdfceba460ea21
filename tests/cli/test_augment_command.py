import csv
import io
import json
import re
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hf_textaug as ta
from hf_textaug.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
REVIEWS, RELATIONS = str(EXAMPLES / "reviews.csv"), str(EXAMPLES / "relations.jsonl")
COMMAND = [sys.executable, "-m", "hf_textaug"]


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_writes_what_python_gives_and_sums_it_up(capsys):
    assert (
        main(["augment", RELATIONS, "-o", "out.jsonl", "--copies", "3", "--seed", "5", "--num-proc", "2"])
        == 0
    )
    ds = ta.read(RELATIONS)
    expected = ta.augment(ds, ta.auto(ds, seed=5), copies=3)
    assert [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()] == expected.to_list()
    assert expected.info.description in capsys.readouterr().err


def test_options_reach_the_augmenter():
    options = "--method random-delete --rate 1 --protect soup --only-label positive --no-original --edits"
    assert main(["augment", REVIEWS, "-o", "out.parquet", *options.split(), "--unprotect", "cues"]) == 0
    rows = pq.read_table("out.parquet").to_pylist()
    assert (len(rows), rows[0]["text"], rows[0]["edits"][0]["old"]) == (12, "soup.", "The ")


def test_a_saved_pipeline_is_a_method():
    ta.Typos(seed=9).save_pretrained("saved")
    assert main(["augment", REVIEWS, "-o", "out.csv", "--method", "saved"]) == 0
    original, copy = list(csv.DictReader(Path("out.csv").read_text().splitlines()))[:2]
    assert copy["text"] == ta.Typos(seed=9).fit(ta.read(REVIEWS))(original, copy=1)["text"]


@pytest.mark.parametrize(
    ("file", "lang", "column"),
    [
        ("semeval2010_task8/TRAIN_FILE.TXT", "en", "sentence"),
        ("absabank_imm/train.jsonl", "sv", "text"),
        ("indore_hi/hindi_indore.tsv", "hi", "sentence"),
        ("wnut17/wnut17train.conll", "en", "tokens"),
    ],
)
def test_real_corpora_are_augmented_with_no_resource_named(corpora, file, lang, column):
    assert (
        main(["augment", str(corpora / file), "-o", "out.parquet", "--method", "edda", "--lang", lang]) == 0
    )
    texts = pq.read_table("out.parquet")[column].to_pylist()
    assert texts[::2] == ta.read(corpora / file).to_dict()[column]
    assert sum(a != b for a, b in zip(texts[::2], texts[1::2], strict=True)) > 0.85 * len(texts) / 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([REVIEWS, "--method", "random-swop"], "Did you mean 'random-swap'"),
        ([REVIEWS, "--text", "body"], "Unknown column 'body'"),
        ([REVIEWS, "--method", "edda"], "--lang"),
        ([REVIEWS, "--method", "edda", "--vectors", "./missing.vec"], "missing.vec"),
        ([REVIEWS, "--rate", "0.5"], "takes no --rate"),
        ([REVIEWS, "--copies", "1000000"], "from 0 to 1,000"),
        (["broken.csv"], "Row 1: '<e1>Oslo is big' lacks a </e1>"),
        (["missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_gives_one_message_and_no_output(capsys, arguments, message):
    Path("broken.csv").write_text("text,label\nall is fine,a\n<e1>Oslo is big,b\n")
    assert main(["augment", *arguments, "-o", "out.csv"]) == 1
    assert re.fullmatch(rf"hf-textaug: .*{re.escape(message)}.*\n", capsys.readouterr().err)
    assert files() == ["broken.csv"]


def test_nothing_is_overwritten_unasked():
    Path("in.csv").write_text("text,label\nbig red car,a\n")
    Path("out.csv").write_text("mine")
    assert (
        main(["augment", "in.csv", "-o", "out.csv"])
        == main(["augment", "in.csv", "-o", "in.csv", "--overwrite"])
        == 1
    )
    assert (Path("out.csv").read_text(), Path("in.csv").read_text()) == (
        "mine",
        "text,label\nbig red car,a\n",
    )
    assert main(["augment", "in.csv", "-o", "out.csv", "--overwrite"]) == 0


def test_preview_shows_edits_and_defuses_control_characters(capsys):
    Path("in.jsonl").write_text(json.dumps({"text": "big car \x1b[2J", "label": "\x1b]0;x"}))
    assert main(["preview", "in.jsonl", "--method", "random-swap", "--copies", "1", "--color", "always"]) == 0
    shown = capsys.readouterr().out
    assert "\x1b[32;1m" in shown and r"\x1b[2J" in shown
    assert "\x1b" not in re.sub(r"\x1b\[[\d;]+m", "", shown)


def test_two_processes_write_parts_that_equal_one_result_and_a_rerun_does_only_the_missing():
    options = [RELATIONS, "--method", "mention-replace", "--copies", "2"]
    assert main(["augment", *options, "-o", "whole.parquet"]) == 0
    options += ["-o", "parts", "--part-rows", "5"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = (
        f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port} -m hf_textaug"
    )
    command = [sys.executable, "-m", "accelerate.commands.launch", *launch.split(), "augment", *options]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "Process 0: 14 rows in" in log and "Process 1: 10 rows in" in log
    assert pq.read_table("parts").to_pylist() == pq.read_table("whole.parquet").to_pylist()

    parts = sorted(Path("parts").iterdir())
    parts.pop(2).unlink()
    written = [part.stat().st_mtime_ns for part in parts]
    assert main(["augment", *options]) == 0
    assert written == [part.stat().st_mtime_ns for part in parts]
    assert ta.read("parts").to_list() == pq.read_table("whole.parquet").to_pylist()
    assert main(["augment", *options, "--seed", "1"]) == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_old_output(stop):
    pq.write_table(pa.table({"text": ["one two three four"] * 200_000}), "in.parquet")
    Path("out.csv").write_text("old")
    options = [
        "augment",
        "in.parquet",
        "-o",
        "out.csv",
        "--overwrite",
        "--method",
        "typos",
        "--copies",
        "100",
    ]
    with subprocess.Popen(
        [*COMMAND, *options],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(part.stat().st_size for part in Path().glob(".partial-*/*")):
            time.sleep(0.02)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode in (130, -signal.SIGKILL)
    assert Path("out.csv").read_text() == "old"
    assert stop == signal.SIGKILL or files() == ["in.parquet", "out.csv"]


def limited(kind, amount, *arguments):
    options = {"capture_output": True, "text": True, "timeout": 120}
    return subprocess.run(
        [*COMMAND, *arguments], preexec_fn=lambda: resource.setrlimit(kind, (amount, amount)), **options
    )


def test_a_full_disk_leaves_no_output():
    main(["preview", REVIEWS, "--method", "typos"])  # compiles the kernels, whose cache is a file too
    done = limited(
        resource.RLIMIT_FSIZE,
        100_000,
        "augment",
        REVIEWS,
        "-o",
        "out.csv",
        "--method",
        "typos",
        "--copies",
        "500",
    )
    assert (done.returncode, files()) == (1, [])
    assert "too large" in done.stderr and "Traceback" not in done.stderr


def test_a_text_past_the_limit_is_refused_under_a_cap_on_memory():
    Path("in.jsonl").write_text(json.dumps({"text": "word " * 2_100_000}))
    done = limited(resource.RLIMIT_DATA, 2 << 30, "augment", "in.jsonl", "-o", "out.csv", "--method", "typos")
    assert done.returncode == 1 and "limit" in done.stderr and "Traceback" not in done.stderr


def test_importing_and_help_load_no_heavy_library():
    code = (
        "import sys, hf_textaug as ta, hf_textaug.cli as cli; cli.build_parser();"
        "assert not {'numpy', 'numba', 'pyarrow'} & sys.modules.keys(); ta.RandomSwap(lang='sv')('en röd bil');"
        "assert not {'torch', 'transformers', 'gensim', 'nltk', 'datasets', 'spacy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_preview_escapes_what_the_output_cannot_encode(tmp_path):
    (file := tmp_path / "rows.csv").write_text("text,label\nZoë ate here.,good\n", encoding="utf-8")
    with redirect_stdout(io.TextIOWrapper(printed := io.BytesIO(), "ascii", write_through=True)):
        assert main(["preview", str(file), "--method", "none"]) == 0
        assert rb"Zo\xeb ate here." in printed.getvalue()
