"""Annotation tools' exports: read, edited with their spans intact, and written in their own shape."""

import ast
import csv
import io
import json

import pandas as pd
import pytest
import yaml
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Examples

WORDS = ["we", "often", "met", "near", "the", "old", "café", "today", "🙂", "no"]
NAMES = {"Ann Berg": "PER", "Tom": "PER", "Växjö": "LOC", "New York City": "LOC"}
SENTENCES = [
    ["we", "often", "met", "Ann Berg", "near", "the", "old", "café", "today"],
    ["the", "old", "🙂", "Tom", "often", "met", "near", "Växjö", "today"],
    ["today", "we", "often", "met", "near", "New York City"],
    ["we", "met", "near", "the", "old", "café"],
]
RANDOM = st.lists(
    st.lists(st.sampled_from([*WORDS, *NAMES]), min_size=1, max_size=8).map(lambda words: ["we", *words]),
    max_size=3,
).map(lambda more: [*SENTENCES[:2], *more])


def spans(parts):
    found, at = [], 0
    for part in parts:
        if part in NAMES:
            found.append((at, at + len(part), NAMES[part]))
        at += len(part) + 1
    return found


def ranges(parts):
    """In tokens, with the end included."""
    text = " ".join(parts)
    return [(text[:start].count(" "), text[:end].count(" "), kind) for start, end, kind in spans(parts)]


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def studio_spans(parts):
    return [
        {"start": a, "end": b, "text": " ".join(parts)[a:b], "labels": [kind]} for a, b, kind in spans(parts)
    ]


def studio(rows):
    def results(parts):
        found = [
            {"id": f"r{n}", "type": "labels", "value": value} for n, value in enumerate(studio_spans(parts))
        ]
        link = {"from_id": "r0", "to_id": "r1", "type": "relation", "labels": ["visits"]}
        return [*found, link] if len(found) > 1 else found

    return json.dumps(
        [
            {
                "id": n,
                "annotations": [{"id": n, "result": results(parts), "prediction": {}, "lead_time": 1.5}],
            }
            | {"drafts": [], "data": {"text": " ".join(parts), "source": "web"}, "meta": {}}
            for n, parts in enumerate(rows)
        ]
    )


def prodigy(parts):
    text, tokens, at = " ".join(parts), [], 0
    for number, word in enumerate(text.split(" ")):
        tokens.append(
            {"text": word, "start": at, "end": at + len(word), "id": number, "ws": at + len(word) < len(text)}
        )
        at += len(word) + 1
    marked = [
        {"start": a, "end": b, "token_start": first, "token_end": last, "label": kind}
        for (a, b, kind), (first, last, _) in zip(spans(parts), ranges(parts), strict=True)
    ]
    return {"text": text, "_input_hash": len(text), "tokens": tokens, "spans": marked, "answer": "accept"}


def table(head, rows):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([head, *rows])
    return out.getvalue()


def tagged(parts):
    for part in parts:
        for place, word in enumerate(part.split(" ")):
            yield word, f"{'I' if place else 'B'}-{NAMES[part]}" if part in NAMES else "O"


def pairs(rows):
    return [(" ".join(parts), {"entities": spans(parts)}) for parts in rows]


def rasa(rows):
    examples = [
        " ".join(f"[{part}]({NAMES[part]})" if part in NAMES else part for part in parts) for parts in rows
    ]
    listed = "".join(f"    - {example}\n" for example in examples)
    synonym = "- synonym: NYC\n  examples: |\n    - the big apple\n"
    return f'version: "3.1"\nnlu:\n- intent: no\n  examples: |\n{listed}{synonym}'


def brat(rows):
    for n, parts in enumerate(rows):
        text = " ".join(parts)
        yield f"in/doc{n}.txt", text + "\n"
        yield (
            f"in/doc{n}.ann",
            "".join(f"T{i}\t{k} {a} {b}\t{text[a:b]}\n" for i, (a, b, k) in enumerate(spans(parts))),
        )


def seq(rows):
    for name, field in (("seq.in", 0), ("seq.out", 1)):
        yield f"in/{name}", "".join(" ".join(pair[field] for pair in tagged(parts)) + "\n" for parts in rows)
    yield "in/label", "meet\n" * len(rows)


TOOLS = {
    "doccano": lambda rows: {
        "in.jsonl": lines({"id": 1, "text": " ".join(p), "label": spans(p)} for p in rows)
    },
    "spacy": lambda rows: {"in.json": json.dumps(pairs(rows), indent=1)},
    "spacy-lines": lambda rows: {"in.jsonl": lines(pairs(rows))},
    "spacy-python": lambda rows: {"in.py": f"# rows\nTRAIN_DATA = {pairs(rows)!r}\n"},
    "prodigy": lambda rows: {"in.jsonl": lines(map(prodigy, rows))},
    "label-studio": lambda rows: {"in.json": studio(rows)},
    "label-studio-min": lambda rows: {
        "in.json": json.dumps(
            [{"text": " ".join(p), "id": 1, "label": studio_spans(p), "annotator": 1} for p in rows]
        )
    },
    "label-studio-csv": lambda rows: {
        "in.csv": table(
            ["id", "label", "text"], ([1, json.dumps(studio_spans(p)), " ".join(p)] for p in rows)
        )
    },
    "gliner": lambda rows: {
        "in.json": json.dumps([{"tokenized_text": " ".join(p).split(" "), "ner": ranges(p)} for p in rows])
    },
    "rasa": lambda rows: {"in.yml": rasa(rows)},
    "brat": lambda rows: dict(brat(rows)),
    "seq": lambda rows: dict(seq(rows)),
    "word-rows": lambda rows: {
        "in.csv": table(
            ["sentence_id", "words", "labels"], ([n, *t] for n, p in enumerate(rows) for t in tagged(p))
        )
    },
    "kaggle": lambda rows: {
        "in.csv": table(
            ["Sentence #", "Word", "Tag"],
            (
                ["" if i else f"Sentence: {n}", *t]
                for n, p in enumerate(rows)
                for i, t in enumerate(tagged(p))
            ),
        )
    },
    "pandas-lists": lambda rows: {
        "in.csv": table(["tokens", "ner_tags"], (map(list, zip(*tagged(p), strict=True)) for p in rows))
    },
    "tags-first": lambda rows: {
        "in.bio": "".join("".join(f"{t} {w}\n" for w, t in tagged(p)) + "\n" for p in rows)
    },
    "spacy-annotator": lambda rows: {
        "in.json": json.dumps({"classes": ["PER", "LOC"], "annotations": pairs(rows)})
    },
    "germeval": lambda rows: {
        "in.tsv": "".join(
            "#\tn-tv.de\t[2009-10-17]\n"
            + "".join(f"{n}\t{w}\t{t}\tO\n" for n, (w, t) in enumerate(tagged(p), 1))
            + "\n"
            for p in rows
        )
    },
}
SAVED = {
    "clean": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def saved(folder, tool, rows, save="clean"):
    for name, content in TOOLS[tool](rows).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(SAVED[save](content))
    return folder / name.partition("/")[0]


def mentions(data):
    """For each row, the text and the kind of its entities."""
    from hf_textaug.models.inputs.pairs import documents

    rows = Examples.of(data)
    found = documents(rows.table, rows.schema)
    return [[(row.described(entity)["text"], entity.label) for entity in row.entities] for row in found]


def named(rows):
    return [[(part, NAMES[part]) for part in parts if part in NAMES] for parts in rows]


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize("tool", TOOLS)
def test_an_export_is_read_as_people_save_it(tmp_path, tool, save):
    assert mentions(ta.read(saved(tmp_path, tool, SENTENCES, save))) == named(SENTENCES)


@pytest.mark.parametrize("tool", TOOLS)
@settings(max_examples=5)
@given(rows=RANDOM)
def test_copies_keep_their_entities_and_their_lineage(tmp_path_factory, tool, rows):
    source = saved(tmp_path_factory.mktemp("tool"), tool, rows)
    output = source.with_stem("out")
    assert main(["augment", str(source), "-o", str(output), "--method", "random-delete+mention-replace"]) == 0
    more = ta.read(output).sort(["source_index", "copy"])
    found = mentions(more)
    assert found[::2] == named(rows) and more["copy"][:] == [0, 1] * len(rows)
    for own, copy in zip(found[::2], found[1::2], strict=True):
        assert [kind for _, kind in own] == [NAMES[name] for name, _ in copy] == [kind for _, kind in copy]
    texts = Examples.of(more).sentences
    assert texts[0] != texts[1]


@pytest.mark.parametrize("tool", sorted(TOOLS.keys() - {"kaggle", "pandas-lists"}))
def test_rows_are_written_as_they_came(tmp_path, tool):
    def parsed(path):
        if path.is_dir():
            return {file.name: file.read_bytes() for file in path.iterdir()}
        text = path.read_text(encoding="utf-8")
        parsers = {
            ".json": json.loads,
            ".jsonl": lambda text: list(map(json.loads, text.splitlines())),
            ".yml": lambda text: yaml.load(text, yaml.BaseLoader),
            ".py": lambda text: json.dumps(ast.literal_eval(text.partition("= ")[2])),
        }
        return parsers.get(path.suffix, str)(text) if tool != "label-studio-csv" else ta.read(path).to_list()

    source = saved(tmp_path, tool, SENTENCES)
    ta.write(ta.read(source), source.with_stem("out"), like=source)
    assert parsed(source.with_stem("out")) == parsed(source)


@pytest.mark.parametrize("tool", ["doccano", "prodigy", "label-studio", "gliner"])
def test_an_unfitted_augmenter_moves_them_in_map_and_in_a_bare_row(tmp_path, tool):
    rows, edit = ta.read(saved(tmp_path, tool, SENTENCES)), ta.RandomDelete(rate=0.5)
    batched = rows.map(edit, batched=True)
    assert mentions(batched) == named(SENTENCES) and batched[0] != rows[0]
    assert batched.to_list() == rows.map(edit).to_list()
    assert edit(rows[1]) == batched[1]


@pytest.mark.parametrize("tool", ["doccano", "spacy", "label-studio", "gliner", "word-rows"])
def test_a_tagger_is_trained_scored_and_applied(tmp_path, tool):
    source, model = str(saved(tmp_path, tool, SENTENCES * 3)), str(tmp_path / "model")
    task = ["--task", "spans"] if tool == "label-studio" else []  # it has relations too
    assert main(["train", source, "-o", model, "--vectors", "none", "--epochs", "1", *task]) == 0
    assert (
        main(["evaluate", model, source])
        == main(["predict", model, source, "-o", str(tmp_path / "out.jsonl")])
        == 0
    )
    assert len(ta.read(tmp_path / "out.jsonl")["prediction"]) == 12


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        (
            "a.csv",
            "sentence_id,sentence,word,label\n1,a big dog,dog,x\n1,a big dog,big,y\n",
            ["a big dog"] * 2,
        ),
        ("a.csv", "doc_id,sent_id,word,tag,intent\n1,1,a,O,x\n1,1,b,O,x\n2,1,c,O,y\n", ["a b", "c"]),
        ("a.json", '{"review": ["so good", "so bad"], "sentiment": ["pos", "neg"]}', ["so good", "so bad"]),
        ("a.json", '{"train_data": [{"text": "a b"}], "test_data": [{"text": "c d"}]}', ["a b"]),
        ("a.json", '{"question": ["why so"], "order": ["go now", "stop"]}', ["why so", "go now", "stop"]),
        (
            "a.txt",
            "import duties are high\nimport taxes rose\n",
            ["import duties are high", "import taxes rose"],
        ),
    ],
)
def test_files_that_only_resemble_another_shape(tmp_path, name, content, texts):
    (tmp_path / name).write_text(content)
    assert Examples.of(ta.read(tmp_path / name)).sentences == texts


def test_a_models_suggestions_are_never_lent(tmp_path):
    wrong = {"start": 0, "end": 2, "text": "we", "labels": ["PER"]}
    tasks = [
        task | {"predictions": [{"result": [{"value": wrong}]}]} for task in json.loads(studio(SENTENCES[:1]))
    ]
    (tmp_path / "in.json").write_text(json.dumps(tasks))
    assert (
        mentions(ta.augment(ta.read(tmp_path / "in.json"), ta.MentionReplace(), 3))
        == named(SENTENCES[:1]) * 4
    )


def test_prodigys_tokens_and_hashes_follow(tmp_path):
    row = prodigy(SENTENCES[1])
    head, child = row["spans"]
    row["relations"] = [{"head": 3, "child": 7, "head_span": head, "child_span": child, "label": "visits"}]
    edit = ta.Compose([ta.RandomDelete(rate=0.5), ta.MentionReplace(mentions={"PER": ["Ann Berg"]})])
    new = ta.augment(Dataset.from_list([row]), edit)[1]
    words = [token["text"] for token in new["tokens"]]
    assert words == new["text"].split() == [new["text"][t["start"] : t["end"]] for t in new["tokens"]]
    assert [words[s["token_start"] : s["token_end"] + 1] for s in new["spans"]] == [
        ["Ann", "Berg"],
        ["Växjö"],
    ]
    (link,) = new["relations"]
    assert [link["head_span"], link["child_span"]] == new["spans"] and words[link["head"]] == "Berg"
    assert new["_input_hash"] != row["_input_hash"]


def test_what_an_annotator_rejected_is_no_label():
    rows = [
        {"text": f"row {n}", "label": "ab"[n % 2], "answer": "reject" if n > 3 else "accept"}
        for n in range(6)
    ]
    said = []
    quick = ta.models.Settings(vectors="none", epochs=1, dev_share=0)
    model = ta.models.fit(Dataset.from_list(rows), settings=quick, say=said.append).classifier
    assert "4 training and 2 unlabelled" in said[0]
    assert model.score(rows) == model.score(rows[:4])


def test_label_studios_choices_are_the_label(tmp_path):
    tasks = [
        {"data": {"review": text}, "annotations": [{"result": [{"value": {"choices": [text]}}]}]}
        for text in "ab"
    ]
    (tmp_path / "in.json").write_text(json.dumps(tasks))
    rows = Examples.of(ta.read(tmp_path / "in.json"))
    assert rows.sentences == rows.targets == ["a", "b"]


def test_rasas_notes_and_line_ends(tmp_path):
    marked = 'to [NYC]{"entity": "city", "value": "New York", "role": "goal"} or [LA](city:Los Angeles)'
    (tmp_path / "in.yml").write_text(
        f"nlu:\n- intent: fly\n  examples:\n  - text: |\n      {marked}\n    metadata: {{a: b}}"
    )
    (row,) = rows = ta.read(tmp_path / "in.yml")
    assert row["text"] == "to NYC or LA" and [e["value"] for e in row["entities"]] == [
        "New York",
        "Los Angeles",
    ]
    ta.write(rows, tmp_path / "out.yml")
    assert ta.read(tmp_path / "out.yml")[0] == row


def test_brat_keeps_relations_broken_spans_and_notes(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"Report\r\nthe left and right arm of Ann hurt")
    notes = "T1\tPart 12 16;27 30\tleft arm\nT2\tPER 34 37\tAnn\nR1\tof Arg1:T1 Arg2:T2\nA1\tNegated T1\n"
    (tmp_path / "a.ann").write_text(notes)
    ta.write(ta.read(tmp_path / "a.txt"), tmp_path / "out", format="brat")
    assert (tmp_path / "out/a.ann").read_text() == notes
    (tmp_path / "a.ann").write_text("T1\tPER 0 3\tAnn\n")
    with pytest.raises(ta.TextAugError, match=r"a.ann, line 1.*'Ann' at 0 3"):
        ta.read(tmp_path / "a.ann")


def test_a_folder_with_other_files_is_never_replaced(tmp_path):
    source = saved(tmp_path, "brat", SENTENCES)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/thesis.txt").write_text("mine")
    with pytest.raises(ta.TextAugError, match=r"thesis.txt"):
        ta.write(ta.read(source), tmp_path / "out", like=source, overwrite=True)


def test_fewrel_and_atis_need_no_option(corpora, tmp_path):
    source = corpora / "fewrel_nyt/val_nyt.json"
    rows = ta.read(source)
    assert (ta.Schema.infer(rows).task, len(rows)) == ("relation", 2500)
    assert main(["augment", str(source), "-o", str(tmp_path / "more.json")]) == 0
    more, given = (json.loads(path.read_bytes()) for path in (tmp_path / "more.json", source))
    for relation, own in given.items():
        assert [row["h"][2][0] for row in more[relation][::2]] == [row["h"][2][0] for row in own]
        for name, _, (places, *_), row in ((*row["t"], row) for row in more[relation]):
            assert " ".join(row["tokens"][place] for place in places).lower() == name.lower()
    assert ta.Schema.infer(ta.read(corpora / "atis")).task == "tags"


def test_ranges_of_tokens_show_whether_they_include_their_end():
    for extra in (0, 1):
        rows = [
            {
                "tokens": " ".join(p).split(" "),
                "entities": [{"start": a, "end": b + extra, "type": k} for a, b, k in ranges(p)],
            }
            for p in SENTENCES * 3
        ]
        assert mentions(ta.augment(Dataset.from_list(rows), ta.RandomDelete(rate=0.5)))[1::2] == named(
            SENTENCES * 3
        )


def test_a_frame_of_words_comes_back_as_one(tmp_path):
    frame = pd.read_csv(saved(tmp_path, "word-rows", SENTENCES))
    more = ta.augment(frame, ta.RandomSwap())
    assert len(more) == 2 * len(frame) and more["sentence_id"].nunique() == 2 * len(SENTENCES)


@pytest.mark.parametrize(
    "markup",
    [
        "[New York City](city)",
        '[New York City]{"entity": "home town"}',
        "[E1] big storm [/E1]",
        '<loc kind="big city">New York City</loc>',
        "[city : new york city]",
        "{{user name}}",
        "((small words))",
        "(New York City)[city]",
        "【small words here】",
        "%(count)d",
        "[MASK]",
    ],
)
def test_inline_markup_survives(markup):
    text = f"please fly them to {markup} before the evening"
    for edit in (
        ta.Typos(rate=1),
        ta.RandomDelete(rate=0.5),
        ta.RandomSwap(rate=1),
        ta.AEDA(rate=1),
        ta.ChangeCase(),
    ):
        variants = edit.variants(text, 6)
        assert all(markup in variant for variant in variants) and set(variants) != {text}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", "<s>hello there</s>"),
        ("a.txt", '<?xml version="1.0"?>\n<corpus>\n<s>hello there</s>\n</corpus>'),
        ("a.txt", "intents:\n  greet:\n    - hello there\n"),
        ("a.yml", "stories:\n- story: hello there\n"),
        ("a.md", "## intent:greet\n- hello there\n## intent:bye\n- see you"),
        ("a.py", "rows = load()\n"),
        ("a.txt", "T1\tPER 0 3\tAnn\nT2\tPER 8 11\tTom\n"),
        ("a.tsv", "#FORMAT=WebAnno TSV 3.3\n#T_SP=NamedEntity\n\n#Text=Ann\n1-1\t0-3\tAnn\tPER\n"),
        ("a.csv", "word,tag\nAnn,B-PER\nran,O\n\nwe,O\n"),
    ],
)
def test_what_is_not_understood_is_never_read_as_lines(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(ta.TextAugError, match=r"Save |--format|sentence_id"):
        ta.read(tmp_path / name)


def test_a_tuple_that_holds_more_than_a_span_is_refused():
    with pytest.raises(ta.TextAugError, match="is no span"):
        ta.RandomSwap()({"text": "we met Tom", "entities": [(7, 10, "Tom", "PER")]})
