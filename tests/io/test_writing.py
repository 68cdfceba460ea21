"""Output appears whole or not at all, and nothing is lost on the way."""

import signal
import subprocess
import sys

import pyarrow as pa
import pytest

from hf_textaug.errors import TextAugError
from hf_textaug.io import check_output, read, tables, write

TABLE = pa.table({"text": ["good", "bad"], "label": [1, 0]})
WRITER = """
import os, resource, signal, sys
import pyarrow as pa
from hf_textaug.io import write

def tables():
    yield pa.table({"text": ["some words"] * 20_000})
    exec(sys.argv[2])
    yield pa.table({"text": ["some words"] * 20_000})

write(tables(), sys.argv[1], overwrite=True)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", -9),
        ("signal.default_int_handler(signal.SIGINT, None)", -signal.SIGINT),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))", 1),
    ],
    ids=["kill", "ctrl-c", "full disk"],
)
def test_a_fault_leaves_the_old_output(tmp_path, fault, status):
    path = tmp_path / "out.csv"
    path.write_text("old")
    assert (
        subprocess.run([sys.executable, "-c", WRITER, path, fault], capture_output=True).returncode == status
    )
    assert path.read_text() == "old"
    assert status == -9 or list(tmp_path.iterdir()) == [path]


def test_output_is_replaced_on_request_and_the_input_never(tmp_path):
    path = tmp_path / "data" / "a.csv"
    write(TABLE, path)
    with pytest.raises(TextAugError, match="--overwrite"):
        write(TABLE, path)
    write(TABLE.slice(1), path, overwrite=True)
    assert path.read_text() == "text,label\nbad,0\n"
    (tmp_path / "link.csv").symlink_to(path)
    for output, source in [(tmp_path / "link.csv", path), (path.parent, path), (path, path.parent)]:
        with pytest.raises(TextAugError, match="would overwrite the input"):
            check_output(output, overwrite=True, inputs=[source])


def test_class_labels_keep_their_names(tmp_path):
    from datasets import ClassLabel, Dataset, Features, List, Value

    features = Features(tokens=List(Value("string")), ner_tags=List(ClassLabel(names=["O", "B-PER"])))
    ds = Dataset.from_dict({"tokens": [["hi"], ["Eva", "ran"]], "ner_tags": [[0], [1, 0]]}, features)
    write(ds.select([1]), tmp_path / "a.conll")
    assert (tmp_path / "a.conll").read_text() == "Eva\tB-PER\nran\tO\n\n"
    write(ds, tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet").features == features

    features = Features(text=Value("string"), label=ClassLabel(names=["neg", "pos"]))
    write(Dataset.from_dict({"text": ["a", "b"], "label": [1, -1]}, features), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "text,label\na,pos\nb,\n"


def test_class_labels_keep_their_names_in_parquet_files_and_lists_of_fixed_length(tmp_path):
    from datasets import ClassLabel, Dataset, Features, List, Value

    label = ClassLabel(names=["neg", "pos"])
    features = Features(text=Value("string"), label=label, votes=List(label, length=2))
    write(
        Dataset.from_dict({"text": ["a"], "label": [1], "votes": [[1, 0]]}, features), tmp_path / "a.parquet"
    )
    for data in (tables(tmp_path / "a.parquet"), read(tmp_path / "a.parquet", streaming=True)):
        write(data, tmp_path / "a.jsonl", overwrite=True)
        assert read(tmp_path / "a.jsonl")[0] == {"text": "a", "label": "pos", "votes": ["pos", "neg"]}


def test_copies_get_ids_of_their_own_in_semeval_files(tmp_path):
    row = {"id": 7, "sentence": "<e1>a</e1> <e2>b</e2>", "relation": "Other", "source_index": 0}
    write(pa.Table.from_pylist([row | {"copy": 0}, row | {"copy": 1}]), tmp_path / "a.txt")
    assert read(tmp_path / "a.txt")["id"] == [1, 2]


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("a.txt", {"sentence": "<e1>a</e1> <e2>b</e2>", "relation": "Other", "comment": "see 4"}),
        ("a.iob2", {"tokens": ["Eva"], "ner_tags": ["B-PER"], "comments": "# genre = news"}),
        ("a.conllu", {"tokens": ["Eva"], "upos": ["PROPN"]}),
    ],
)
def test_copies_stay_tied_to_their_source_in_formats_without_columns(tmp_path, name, row):
    table = pa.Table.from_pylist([row | {"source_index": 4, "copy": copy} for copy in (0, 1)])
    write(table, tmp_path / name)
    assert read(tmp_path / name).select_columns(table.column_names).to_list() == table.to_pylist()


@pytest.mark.parametrize(
    ("table", "name", "message"),
    [
        (TABLE, "a.txt", "no place for the column 'label'"),
        (TABLE, "a.conll", "no place for the column 'text'"),
        (TABLE, "a.doc", "End it in .csv"),
        (pa.table({"tokens": [["a\tb"]], "ner_tags": [["O"]]}), "a.conll", "Row 0: .*tab"),
        (pa.table({"text": ["a" * 40_000]}), "a.xlsx", "32,767 characters"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, table, name, message):
    with pytest.raises(TextAugError, match=message):
        write(table, tmp_path / name)
    assert not list(tmp_path.iterdir())
