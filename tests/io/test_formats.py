"""JSON, CoNLL, SemEval, lines and folders."""

import json
import pickle
import subprocess
import sys

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_textaug.errors import TextAugError
from hf_textaug.io import formats, input_file, read, tables, write

ROWS = [{"text": "good", "label": 1}, {"text": "bad", "label": 0}]
SICK = "pair_ID sentence_A sentence_B relatedness_score entailment_judgment"


def rows_of(path, **options):
    return pa.concat_tables(tables(path, **options)).to_pylist()


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode())
    return folder / name


@pytest.mark.parametrize(
    "document",
    [
        ROWS,
        {"version": 1, "data": ROWS},
        {"train": ROWS, "test": ROWS[:1]},
        {"Text": ["good", "bad"], "label": [1, 0]},
        {"text": {"0": "good", "1": "bad"}, "label": {"0": 1, "1": 0}},
        {"columns": ["text", "label"], "data": [["good", 1], ["bad", 0]]},
    ],
)
def test_shapes_of_json(tmp_path, document):
    assert rows_of(saved(tmp_path, "a.json", json.dumps(document, indent=1))) == ROWS


def test_opennre_is_json_lines_in_a_txt_file(tmp_path):
    row = {"token": ["A", "b"], "h": {"pos": [0, 1]}, "t": {"pos": [1, 2]}, "relation": "r"}
    assert rows_of(saved(tmp_path, "wiki80_train.txt", f"{json.dumps(row)}\n" * 2)) == [row, row]


VALUE = st.recursive(
    st.one_of(st.booleans(), st.integers(), st.floats(-9, 9), st.sampled_from(["007", "2024-01-02", 'å"\n'])),
    lambda inner: st.lists(inner, max_size=3) | st.fixed_dictionaries({"k": inner}),
    max_leaves=4,
)


@settings(max_examples=100)
@given(values=st.lists(VALUE, min_size=2, max_size=5), block=st.sampled_from([40, 4000]))
def test_json_values_of_any_mixture_are_written_back_as_they_were(tmp_path_factory, values, block):
    folder = tmp_path_factory.mktemp("json")
    content = "".join(json.dumps({"text": "a", "x": value}, ensure_ascii=False) + "\n" for value in values)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(input_file, "BLOCK", block)
        patch.setattr(input_file.InputFile, "head", content.split("\n"))
        write(tables(saved(folder, "in.jsonl", content)), folder / "out.jsonl")
    assert (folder / "out.jsonl").read_text() == content


def test_mixed_values_reach_a_dataset_as_they_are(tmp_path):
    ds = read(saved(tmp_path, "a.jsonl", '{"text": "a", "x": 1}\n{"text": "b", "x": 1.5}\n'))
    assert [repr(value) for value in ds["x"]] == ["1", "1.5"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "b",}', "line 2: this is not valid JSON"),
        ('{"text": "b", "text": "c"}', "line 2: .*'text' stands twice"),
        ('{"text": "\\ud83d"}', "surrogate"),
        ("[1]", "must be an object"),
        ('{"x": ' + "[" * 40 + "]" * 40 + "}", "more than 32 deep"),
    ],
)
def test_bad_json_is_named(tmp_path, line, message):
    with pytest.raises(TextAugError, match=message):
        rows_of(saved(tmp_path, "a.jsonl", f'{{"text": "a"}}\n{line}\n'))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_endless_nesting_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    path = saved(tmp_path, "a.jsonl", '{"text": "a"}\n' * 400_000 + '{"text": ' + "[" * 5_000_000 + "\n")
    code = (
        "import resource, sys; from hf_textaug.io import tables;"
        "resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30)); list(tables(sys.argv[1]))"
    )
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, timeout=120)
    assert "line 400001: lists and objects are nested more than 32 deep" in done.stderr


def test_conll_2003(tmp_path):
    content = "-DOCSTART- -X- -X- O\n\nEU NNP B-NP B-ORG\nsaid VBD B-VP O\n\n# # O O\n"
    rows = rows_of(saved(tmp_path, "eng.testa", content))
    assert rows[0] == {
        "tokens": ["EU", "said"],
        "pos_tags": ["NNP", "VBD"],
        "chunk_tags": ["B-NP", "B-VP"],
        "ner_tags": ["B-ORG", "O"],
    }
    assert rows[1]["tokens"] == ["#"]
    with pytest.raises(TextAugError, match="line 3: the line has 1 field"):
        rows_of(saved(tmp_path, "a.conll", "a\tO\nb\tO\nc\n"))


def test_a_conllu_copy_gets_its_own_id_and_text(tmp_path):
    word = "\t_\tX\t_\t_\t0\troot\t_\t_\n"
    content = f"# sent_id = s1\n# text = Hi!\n1\tHi{word}2\t!{word}\n"
    (row,) = rows_of(saved(tmp_path, "a.conllu", content))
    write(
        pa.Table.from_pylist([row | {"copy": 0}, row | {"copy": 1, "tokens": ["Yo", "!"]}]),
        tmp_path / "b.conllu",
    )
    copy = content.replace("s1", "s1-copy1").replace("Hi!", "Yo !").replace("Hi", "Yo")
    assert (tmp_path / "b.conllu").read_text() == content + copy


WORD = st.text(st.sampled_from('a1#="-_.å\u0939\xa0\u2028'), min_size=1, max_size=4)
TAGGED = st.lists(st.tuples(WORD, st.sampled_from(["O", "B-x", "I-x"])), min_size=1, max_size=4)


@pytest.mark.parametrize("name", ["a.conll", "a.iob2"])
@given(sentences=st.lists(TAGGED, min_size=1, max_size=4))
def test_conll_round_trip(tmp_path_factory, name, sentences):
    rows = [{"tokens": [w for w, _ in pairs], "ner_tags": [t for _, t in pairs]} for pairs in sentences]
    path = tmp_path_factory.mktemp("conll") / name
    write(pa.Table.from_pylist(rows), path)
    assert rows_of(path) == rows


@given(words=st.lists(WORD, min_size=1, max_size=4), labelled=st.booleans())
def test_semeval_round_trip(tmp_path_factory, words, labelled):
    labels = {"relation": "Cause-Effect(e1,e2)", "comment": "see: this"} if labelled else {}
    rows = [{"id": i + 9, "sentence": f"{w} <e1>a</e1> <e2>b</e2>{w}", **labels} for i, w in enumerate(words)]
    path = tmp_path_factory.mktemp("semeval") / "a.txt"
    write(pa.Table.from_pylist(rows), path)
    assert rows_of(path) == rows


@given(texts=st.lists(WORD.map("w {}z".format), min_size=2, max_size=4))
def test_lines_with_labels_before_or_after(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("lines")
    for name, line, label in [
        ("v1_train.hi", "{}\tborn_in\nnewline\n", {"label": "born_in"}),
        ("v1_test1.hi", "{}\nnewline\n", {}),
        ("sst.train", "1 {}\n", {"label": 1}),
        ("trec.label", "NUM:dist {}\r\n", {"label": "NUM:dist"}),
        ("fasttext.txt", "__label__spam {}\n", {"label": "spam"}),
        ("plain.txt", "{}\n\n", {}),
    ]:
        path = saved(folder, name, "".join(map(line.format, texts)))
        assert rows_of(path) == [{"text": text, **label} for text in texts]


def test_a_numbered_list_has_no_labels(tmp_path):
    assert rows_of(saved(tmp_path, "a.txt", "3 cats sat\n4 dogs ran\n"))[0] == {"text": "3 cats sat"}


PIECES = ["text", "label", "a b", "O", "1", "<e1>", "#", *'\n\n\t, ;"{}[]:\r']


@pytest.mark.parametrize(
    "format", [None, "csv", "json", "conll", "semeval", "iecsil", "labelled-lines", "xlsx"]
)
@settings(max_examples=150)
@given(content=st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_file_is_read_or_refused_in_words(tmp_path_factory, format, content):
    path = saved(tmp_path_factory.getbasetemp(), f"junk-{format}.txt", content)
    try:
        assert pa.concat_tables(tables(path, format=format)).num_columns
    except TextAugError as error:
        assert str(path) in str(error)


def test_folders(tmp_path):
    from datasets import Dataset, DatasetDict

    ds = Dataset.from_list(ROWS).class_encode_column("label")
    DatasetDict(train=ds, test=ds.select([1])).save_to_disk(tmp_path / "saved")
    assert read(tmp_path / "saved").features == ds.features
    assert read(tmp_path / "saved", split="test").to_list() == ROWS[1:]
    with pytest.raises(TextAugError, match="Choose from: train, test"):
        read(tmp_path / "saved", split="dev")

    for name, content in [("classes/ham.txt", "hello there\n"), ("classes/spam.txt", "buy now\n")]:
        (tmp_path / "classes").mkdir(exist_ok=True)
        saved(tmp_path, name, content)
    assert read(tmp_path / "classes")["label"] == ["ham", "spam"]

    for part in ("train-0", "train-1", "dev"):
        write(ds, tmp_path / "parts" / f"{part}.parquet")
    assert (len(read(tmp_path / "parts")), len(read(tmp_path / "parts", split="validation"))) == (4, 2)


@pytest.mark.parametrize("names", [("bus.txt", "train.txt"), ("train.csv", "train_old.csv")])
def test_a_folder_whose_split_is_unclear_is_refused(tmp_path, names):
    for name in names:
        saved(tmp_path, name, "text\nhello there\n")
    with pytest.raises(TextAugError, match=", ".join(names)):
        rows_of(tmp_path)


def test_a_hub_name_goes_to_datasets(hub):
    configs = [{"config_name": lang, "data_files": f"{lang}.csv"} for lang in ("en", "sv")]
    hub.repos["datasets/team/reviews"] = {
        "README.md": f"---\nconfigs: {configs}\n---\n".encode(),
        "en.csv": b"text,label\nother,1\n",
        "sv.csv": b"text,label\ngood,1\nbad,0\n",
    }
    assert rows_of("team/reviews", config="sv") == ROWS
    with pytest.raises(TextAugError, match=r"no file or folder 'team/other'.*doesn't exist on the Hub"):
        read("team/other")
    with pytest.raises(TextAugError, match=r"no file or folder 'train.csv'\.$"):
        read("train.csv")


def test_streaming_gives_the_same_rows_and_features(tmp_path):
    path = saved(tmp_path, "a.csv", "text,label\ngood,1\nbad,0\n")
    stream = read(path, streaming=True)
    assert (list(stream), stream.features) == (ROWS, read(path).features)
    write(stream, tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == path.read_text()


def test_every_format_that_is_written_is_read():
    assert set(formats.WRITERS) <= set(formats.READERS)


@pytest.mark.parametrize(
    ("name", "count", "columns"),
    [
        ("semeval2010_task8/TRAIN_FILE.TXT", 8000, "sentence relation"),
        ("semeval2010_task8/TEST_FILE.txt", 2717, "sentence"),
        ("kbp37/train.txt", 15917, "sentence relation"),
        ("indore_hi/hindi_indore.tsv", 6963, "sentence relation"),
        ("inltk_headlines_ml", 6296, "text label"),
        ("dalaj_v1", 4730, "split"),
        ("absabank_imm/train.jsonl", 3898, "text label"),
        ("trec6/TREC.train", 5452, "text label"),
        ("sst2/stsa.binary.train", 6920, "text label"),
        ("banking77/train.csv", 10003, "text category"),
        ("wnut17/wnut17train.conll", 3394, "tokens ner_tags"),
        ("wnut17/emerging.test.annotated", 1287, "tokens ner_tags"),
        ("uner_sv_talbanken/sv_talbanken-ud-dev.iob2", 504, "tokens ner_tags"),
        ("ud_en_ewt/en_ewt-ud-dev.conllu", 2001, "tokens upos"),
    ],
)
def test_public_corpora_are_read_whole(corpora, name, count, columns):
    table = pa.concat_tables(tables(corpora / name))
    assert len(table) == count
    assert all(table[column].null_count == 0 for column in columns.split())


def test_quotes_in_public_tsv_files_survive(corpora):
    path = corpora / "indore_hi/hindi_indore.tsv"
    lines = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    assert ["\t".join(row.values()) for row in rows_of(path)] == lines
    tsv, jsonl = (rows_of(corpora / f"absabank_imm/test.{suffix}") for suffix in ("tsv", "jsonl"))
    assert [(row["text"], row["label"]) for row in tsv] == [(row["text"], row["label"]) for row in jsonl]


def test_a_token_that_is_a_column_name_makes_no_header(tmp_path):
    assert rows_of(saved(tmp_path, "a.txt", "A\tO\nquestion\tO\n\nEva\tB-PER\n"))[0]["tokens"] == [
        "A",
        "question",
    ]


def test_a_stream_can_be_pickled_resumed_and_read_from_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "a.csv", "text,label\ngood,1\nbad,0\n")
    stream = pickle.loads(pickle.dumps(read("a.csv", streaming=True)))
    monkeypatch.chdir(tmp_path.parent)
    assert next(iter(stream)) == ROWS[0]
    stream.load_state_dict(stream.state_dict())
    assert list(stream) == ROWS[1:]


def parallel_files(folder, texts, slots=None, labels=None):
    folder.mkdir(exist_ok=True)
    for name, content in {"seq.in": texts, "seq.out": slots, "label": labels}.items():
        if content is not None:
            saved(folder, name, content)
    return folder


@given(
    sentences=st.lists(TAGGED.filter(lambda pairs: pairs[0][0].strip()), min_size=1, max_size=4),
    end=st.sampled_from(["\n", " \r\n"]),
)
def test_parallel_files_with_slots(tmp_path_factory, sentences, end):
    rows = [{"tokens": [w for w, _ in s], "slots": [t for _, t in s], "intent": "fly"} for s in sentences]
    texts, slots = ("".join(" ".join(row[key]) + end for row in rows) for key in ("tokens", "slots"))
    labels = end.join(["fly"] * len(rows))
    assert rows_of(parallel_files(tmp_path_factory.mktemp("seq"), texts + "\n", slots, labels)) == rows


def test_splits_of_parallel_files(tmp_path):
    for name in ("train", "train_5", "valid"):
        parallel_files(tmp_path / name, f"{name} text\n", labels="007\n")
    for split, name in [(None, "train"), ("train_5", "train_5"), ("valid", "valid"), ("dev", "valid")]:
        assert rows_of(tmp_path, split=split) == [{"text": f"{name} text", "label": "007"}]
    assert rows_of(tmp_path, split="validation") == rows_of(tmp_path / "valid")
    with pytest.raises(TextAugError, match="Choose from: train, train_5, valid"):
        rows_of(tmp_path, split="train_10")
    assert rows_of(parallel_files(tmp_path / "numbers", "good\n\nbad\n", labels="1\n\n0\n")) == ROWS
    (tmp_path / "numbers/seq.in").rename(tmp_path / "numbers/seq.IN")
    assert rows_of(tmp_path / "numbers") == ROWS
    assert rows_of(parallel_files(tmp_path / "bare", "a b\n")) == [{"text": "a b"}]


@pytest.mark.parametrize(
    ("slots", "labels", "message"),
    [
        (None, "x\n\n", r"seq\.in, line 2: the file has 2 lines and label has 1"),
        (None, "x\ny\nz\n", r"label, line 3: the file has 3 lines and seq\.in has 2"),
        ("O O\nO O\n", "x\ny\n", r"seq\.out, line 2: the line has 2 tag.*1 token"),
    ],
)
def test_parallel_files_that_disagree_are_refused(tmp_path, slots, labels, message):
    with pytest.raises(TextAugError, match=message):
        rows_of(parallel_files(tmp_path, "a b\nc\n", slots, labels))


@pytest.mark.parametrize(
    ("name", "split", "count", "columns"),
    [
        ("sick/SICK_train.txt", None, 4500, SICK),
        ("sick/SICK_trial.txt", None, 500, SICK),
        ("sick/SICK_test_annotated.txt", None, 4927, SICK),
        ("goemotions/train.tsv", None, 43410, "text label column_3"),
        ("goemotions/dev.tsv", None, 5426, "text label column_3"),
        ("goemotions/test.tsv", None, 5427, "text label column_3"),
        ("atis/train", None, 4478, "tokens slots intent"),
        ("atis", "validation", 500, "tokens slots intent"),
        ("banking77_5shot/train_5", None, 385, "text label"),
        ("banking77_5shot", "train_5", 385, "text label"),
        ("banking77_5shot", "valid", 1540, "text label"),
        ("clinc150", None, 15000, "text label"),
    ],
)
def test_public_pairs_emotions_and_intents(corpora, name, split, count, columns):
    table = pa.concat_tables(tables(corpora / name, split=split))
    assert (len(table), table.column_names) == (count, columns.split())


@pytest.mark.parametrize("size", [50, 200])
def test_parts_of_goemotions_read_like_the_whole(corpora, tmp_path, size):
    path = corpora / "goemotions/dev.tsv"
    whole, lines = rows_of(path), path.read_bytes().splitlines(keepends=True)
    for start in range(0, len(lines) - size, size):
        (tmp_path / "part.tsv").write_bytes(b"".join(lines[start : start + size]))
        # A part in which no row has two labels has a column of numbers.
        found = [row | {"label": str(row["label"])} for row in rows_of(tmp_path / "part.tsv")]
        assert found == whole[start : start + size]
        unquoted = "".join("\t".join(row.values()) + "\n" for row in found)
        assert len(rows_of(saved(tmp_path, "part.tsv", unquoted))) == size
