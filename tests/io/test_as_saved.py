"""Folders of classes, old encodings, unusual Arrow types and Universal Dependencies."""

import uuid
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.io.values import literal


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


@pytest.mark.parametrize("split", ["", "train/"])
def test_a_folder_for_each_class(tmp_path, split):
    files = {"neg/1.txt": "A dull film.\nI left.\n", "pos/test_2.txt": "A fine film."}
    others = {"test/pos/1.txt": "Unseen.", "train/urls.txt": "none"} if split else {"README": "Reviews."}
    source = folder_of(tmp_path / "in", {split + name: text for name, text in files.items()} | others)
    expected = [{"text": "A dull film.\nI left.", "label": "neg"}, {"text": "A fine film.", "label": "pos"}]
    assert ta.read(source).to_list() == expected
    assert main(["augment", str(source), "-o", str(tmp_path / "out"), "--method", "typos"]) == 0
    more = ta.read(tmp_path / "out").sort(["source_index", "copy"])
    assert (more["label"][:], more["copy"][:]) == (["neg", "neg", "pos", "pos"], [0, 1, 0, 1])


def test_a_class_folder_may_be_called_like_a_split(tmp_path):
    rows = ta.read(folder_of(tmp_path, {"billing/1.txt": "my bill", "training/1.txt": "a course"}))
    assert rows["label"][:] == ["billing", "training"]


@pytest.mark.parametrize("names", [["training.txt"], ["license.txt"], ["training.txt", "test.txt"]])
def test_a_class_file_is_never_dropped(tmp_path, names):
    folder_of(tmp_path, dict.fromkeys(["billing.txt", "refund.txt", *names], "please help me now\n"))
    with pytest.raises(ta.TextAugError, match=names[-1]):
        ta.read(tmp_path)


def test_a_short_first_row_is_not_taken_for_a_header(tmp_path):
    (file := tmp_path / "a.csv").write_text("thanks,gratitude\n" + "where is my order now,order\n" * 6)
    with pytest.raises(ta.TextAugError, match="--no-header"):
        ta.read(file)
    file.write_text(file.read_text().replace("thanks,gratitude", "utterance,intent"))
    assert ta.read(file).column_names == ["utterance", "intent"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Очень хороший фильм"),
        ("cp1250", "Bardzo dobry film, świetna gra aktorów"),
        ("cp1253", "Πολύ καλή ταινία"),
        ("cp1254", "Çok güzel bir film ve başarılı"),
        ("cp1256", "فيلم جيد جدا"),
        ("cp1252", "A naïve film for £5"),
    ],
)
def test_windows_encodings(tmp_path, encoding, text):
    (tmp_path / "a.csv").write_bytes(f"text;label\r\n{text};1\r\n".encode(encoding))
    assert ta.read(tmp_path / "a.csv")[0]["text"] == text


@given(st.lists(st.text("a '\"\\,[é", max_size=4), max_size=30) | st.lists(st.integers(-9, 99), max_size=40))
def test_lists_as_python_and_numpy_print_them(items):
    assert literal(str(items)) == literal(str(np.array(items, object))) == items


def test_a_text_column_of_lists_is_tokens(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\n\"['Mira', 'Holm']\",a\n")
    assert ta.read(tmp_path / "a.csv")[0]["text"] == ["Mira", "Holm"]


def test_excels_own_escapes_stay_text(tmp_path):
    rows = [{"text": "a _x000D_ b _x005F_ c\x01", "label": "x"}]
    ta.write(pa.Table.from_pylist(rows), tmp_path / "a.xlsx")
    assert ta.read(tmp_path / "a.xlsx").to_list() == rows


def test_unusual_parquet_types(tmp_path):
    columns = {
        "text": pa.array(["a big red car"], pa.string_view()),
        "notes": pa.array([[("by", "Ann")]], pa.map_(pa.string(), pa.string())),
        "key": pa.array([uuid.UUID(int=1).bytes], pa.uuid()),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    original, copy = ta.augment(ta.read(tmp_path / "a.parquet"), ta.RandomSwap())
    assert original["text"] == "a big red car" != copy["text"]
    assert (copy["notes"], copy["key"]) == ([{"key": "by", "value": "Ann"}], str(uuid.UUID(int=1)))


@pytest.mark.parametrize("method", ["random-delete+aeda", "random-swap+random-delete"])
def test_copies_are_valid_universal_dependencies(corpora, tmp_path, method):
    sentences = next((corpora / "ud_en_ewt").glob("*.conllu")).read_text(encoding="utf-8").split("\n\n")[:300]
    (tmp_path / "a.conllu").write_text("\n\n".join(sentences) + "\n\n", encoding="utf-8")
    arguments = ["--method", method, "--rate", "0.4"]
    assert main(["augment", str(tmp_path / "a.conllu"), "-o", str(tmp_path / "b.conllu"), *arguments]) == 0
    for row in ta.read(tmp_path / "b.conllu"):
        heads = list(map(int, row["head"]))
        assert [head == 0 for head in heads] == [name == "root" for name in row["deprel"]] and heads.count(
            0
        ) == 1
        for word in range(1, len(heads) + 1):
            for _ in heads:
                word = word and heads[word - 1]
            assert word == 0
        gaps = ["" if "SpaceAfter=No" in notes else " " for notes in row["misc"]]
        text = "".join(token + gap for token, gap in zip(row["tokens"], gaps, strict=True)).rstrip()
        written = next(line for line in row["comments"].splitlines() if line.startswith("# text"))
        assert written.split() == f"# text = {text}".split()


def test_zipped_vectors(tmp_path):
    vectors = KeyedVectors(2)
    vectors.add_vectors(["cat", "dog"], [[1, 0], [0, 1]])
    vectors.save_word2vec_format(str(tmp_path / "a.bin"), binary=True)
    with zipfile.ZipFile(tmp_path / "one.zip", "w") as archive:
        archive.writestr("README", "About these.")
        archive.write(tmp_path / "a.bin", "a.bin")
    assert ta.Vectors.load(tmp_path / "one.zip").embed(["dog"])[0].tolist() == [[0, 1]]
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for name in ("50d.txt", "100d.txt"):
            archive.writestr(name, "cat 1 0\n")
    with pytest.raises(ta.TextAugError, match=r"50d.txt, 100d.txt"):
        ta.Vectors.load(tmp_path / "two.zip")
