"""Every registered augmenter and every layout, for the tests of the guarantees.

A new augmenter joins by being registered. It needs an entry in SETTINGS only if `lang="en"` is not enough.
"""

import os
import random
import re
from dataclasses import fields
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from datasets import ClassLabel, Dataset, List

import hf_textaug as ta
from hf_textaug.augmenters import Augmenter

TOPICS = [
    "car truck bus vehicle automobile",
    "house home cabin apartment building",
    "doctor nurse lawyer teacher attorney",
    "big large huge enormous giant",
    "film movie story picture tale",
    "buy purchase order acquire obtain",
]
ORDINARY = [
    *" ".join(TOPICS).split(),
    *["the", "a", "of", "with", "and", "cars", "bought", "Växjö", "élan", "राजधानी", "re-open"],
]
PROTECTED = ["https://a.example/x?y=1", "bo@a.example", "@bo_1", "{order_id}", "4.50", "👩‍👩‍👧", "B12"]
NEGATIONS = ["not", "never", "don't"]
NAMES = ["Oslo", "Ada Lovelace", "big house", "MAX IV", "नई दिल्ली", "car"]
TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


@cache
def vectors():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(len(TOPICS), 24))
    return ta.Vectors.load(
        {
            w: c + 0.3 * rng.normal(size=24)
            for c, topic in zip(centres, TOPICS, strict=True)
            for w in topic.split()
        }
    )


SETTINGS = {
    "BackTranslate": lambda: {
        "forward": "google-t5/t5-small",
        "backward": "google-t5/t5-small",
        "prefixes": ["summarize: "] * 2,
    },
    "Paraphrase": lambda: {"model": "HuggingFaceTB/SmolLM2-135M-Instruct"},
    "ContextualWords": lambda: {"vectors": None},
    "SimilarityFilter": lambda: {"augmenter": ta.RandomSwap(lang="en", rate=0.1), "threshold": 0.97},
    "Compose": lambda: {
        "steps": [ta.MentionReplace(p=0), ta.RandomSwap(rate=0.4), ta.RandomDelete(rate=0.3), ta.Typos()]
    },
    "OneOf": lambda: {"steps": [ta.RandomDelete(rate=0.5), ta.AEDA()], "weights": [2, 1]},
}
NEED_WORDNET = {"Synonyms", "EDA"}
EDIT_ENTITIES = {"MentionReplace"}
NEED_ENTITIES = {"MentionReplace", "ContextInsert", "ContextCrop", "ContextSplice"}
DROP_CONTEXT = {"ContextCrop", "ContextSplice"}
REWRITE_ROWS = {"BackTranslate", "Paraphrase"}
CHOOSY = {"ClauseSwap", "FittingWords", "Shorten"}  # few rows of random words have a place for these
NEURAL = {"BackTranslate", "ContextualWords", "Paraphrase", "SimilarityFilter"}

ta.Compose  # noqa: B018 (imports every family)
AUGMENTERS = sorted(
    name for name, kind in Augmenter.registry.items() if kind.__module__.startswith("hf_textaug")
)


def build(name, **overrides):
    if name in NEED_WORDNET and not os.environ.get("NLTK_DATA"):
        (pytest.fail if os.environ.get("HF_TEXTAUG_REQUIRE_DATA") else pytest.skip)(
            "needs WordNet: set NLTK_DATA"
        )
    kind = Augmenter.registry[name]
    taken = {setting.name for setting in fields(kind)}
    usual = {"lang": "en"} | ({"vectors": vectors()} if "vectors" in taken else {})
    usual |= {"rate": 0.4} if name != "TSSR" else {}
    return kind(**{k: v for k, v in usual.items() if k in taken} | SETTINGS.get(name, dict)() | overrides)


class Sentence(NamedTuple):
    """Three stretches of words, with two entities between them."""

    parts: list[list[str]]
    label: int

    @property
    def tokens(self):
        return [token for part in self.parts for token in part]

    def ranges(self):
        ends = np.cumsum([len(part) for part in self.parts]).tolist()
        return [(ends[0], ends[1]), (ends[2], ends[3])]

    def offsets(self):
        return [
            (len(" ".join([*self.tokens[:a], ""])), len(" ".join(self.tokens[:b]))) for a, b in self.ranges()
        ]


def sentences(count, seed=0):
    rng = random.Random(seed)

    def stretch(least):
        kinds = rng.choices(
            [ORDINARY, PROTECTED, NEGATIONS, [",", "!"]], [16, 2, 1, 1], k=rng.randint(least, 6)
        )
        return [rng.choice(kind) for kind in kinds]

    def name():
        return rng.choice(NAMES).split()

    made = [
        Sentence([stretch(0), name(), stretch(1), name(), stretch(0)], rng.randrange(2)) for _ in range(count)
    ]
    for sentence in made[100::10]:  # chance gives no phrase that could be left out
        sentence.parts[-1].extend(["house", "with", "the", "car"])
    return made


def _marked(s):
    first, second = ("e1", "e2") if s.label else ("e2", "e1")
    a, x, b, y, c = map(" ".join, s.parts)
    return {"sentence": f"{a} <{first}>{x}</{first}> {b} <{second}>{y}</{second}> {c}".strip()}


def _spans(s):
    spans = [
        {"start": a, "end": b, "label": kind}
        for (a, b), kind in zip(s.offsets(), ("PER", "LOC"), strict=True)
    ]
    return {"text": " ".join(s.tokens), "entities": spans}


def _span_lists(s):
    row = _spans(s)
    return row | {
        "entities": {key: [span[key] for span in row["entities"]] for key in ("start", "end", "label")}
    }


def _answers(s):
    answers = {
        "text": [" ".join(s.parts[1]), " ".join(s.parts[3])],
        "answer_start": [a for a, _ in s.offsets()],
    }
    return {"context": " ".join(s.tokens), "question": "Who bought a car?", "answers": answers}


def _tags(s):
    tags = ["O"] * len(s.tokens)
    for (a, b), kind in zip(s.ranges(), ("PER", "LOC"), strict=True):
        tags[a:b] = [f"B-{kind}"] + [f"I-{kind}"] * (b - a - 1)
    return {"tokens": s.tokens, "ner_tags": tags, "lengths": [len(token) for token in s.tokens]}


def _bmes(s):
    tags = ["O"] * len(s.tokens)
    for (a, b), kind in zip(s.ranges(), ("PER", "LOC"), strict=True):
        tags[a:b] = [f"{letter}_{kind}" for letter in ("S" if b - a == 1 else "B" + "M" * (b - a - 2) + "E")]
    return {"tokens": s.tokens, "ner_tags": tags}


def _bmes_entities(row):
    letters = "".join(tag[0] for tag in row["ner_tags"])
    assert len(letters) == len(row["tokens"]) and re.fullmatch("(O|S|BM*E)*", letters)
    return [" ".join(row["tokens"][slice(*found.span())]) for found in re.finditer("S|BM*E", letters)]


def _extra_lists(s):
    """`salience` has a value for each token. `shelves` has not, though in some rows it is as long by chance."""
    chance = len(s.tokens) % 3 == 0
    shelves = [f"shelf {n}" for n in range(len(s.tokens) if chance else 2)]
    return _tags(s) | {"salience": [len(token) / 2 for token in s.tokens], "shelves": shelves}


def _extra_list_entities(row):
    assert row["salience"] == [length / 2 for length in row["lengths"]]
    return _tag_entities(row)


def _echo(s):
    """Another text about a sentence's first entity."""
    return f"the large film of doctor ({' '.join(s.parts[1])}) and huge story"


def _pair(s):
    row = _spans(s)
    return {"premise": row["text"], "hypothesis": _echo(s), "entities": row["entities"]}


def _pair_entities(row):
    found = [row["premise"][e["start"] : e["end"]] for e in row["entities"]]
    assert found[0] in row["hypothesis"]
    return found


def _chat(s):
    turns = [("system", "buy a big car"), ("user", _marked(s)["sentence"]), ("assistant", _echo(s))]
    return {
        "messages": [{"role": role, "content": content} for role, content in turns],
        "source": "a big house",
    }


def _chat_entities(row):
    system, user, assistant = (turn["content"] for turn in row["messages"])
    found = _marked_entities(user)
    # The other turns change only with an entity that they repeat.
    assert f"({found[0]})" in assistant and assistant.startswith("the large film of doctor")
    assert system.startswith("buy a") and row["source"] == "a big house"
    return found


def _marked_entities(text):
    return [match[2] for match in re.finditer(r"<(e[12])>([^<]*)</\1>", text)]


def _quoted(s):
    first, second = (" ".join(s.parts[i]) for i in (1, 3))
    return _marked(s) | ({"head": first, "tail": second} if s.label else {"head": second, "tail": first})


def _quoted_entities(row):
    assert f"<e1>{row['head']}</e1>" in row["sentence"] and f"<e2>{row['tail']}</e2>" in row["sentence"]
    return _marked_entities(row["sentence"])


def _tacred(s):
    (a, b), (c, d) = s.ranges()
    return {"token": s.tokens, "subj_start": a, "subj_end": b - 1, "obj_start": c, "obj_end": d - 1}


def _opennre(s, column, places):
    h, t = ({"name": " ".join(s.parts[i]), "pos": list(pos)} for i, pos in zip((1, 3), places, strict=True))
    return {column: s.tokens if column == "token" else " ".join(s.tokens), "h": h, "t": t}


def _tag_entities(row):
    tags = [TAGS[tag] if isinstance(tag, int) else tag for tag in row["ner_tags"]]
    assert len(tags) == len(row["tokens"]) == len(row["lengths"])
    entities = []
    for token, tag, before in zip(row["tokens"], tags, ["O", *tags], strict=False):
        if tag.startswith("I-"):
            assert before[2:] == tag[2:]
            entities[-1] += " " + token
        elif tag != "O":
            entities.append(token)
    return entities


def _answer_entities(row):
    found = [row["context"][a : a + len(t)] for t, a in zip(*row["answers"].values(), strict=True)]
    assert found == row["answers"]["text"]
    return found


def _opennre_entities(row):
    glue, units = (" ", row["token"]) if "token" in row else ("", row["text"])
    found = [glue.join(units[slice(*row[side]["pos"])]) for side in "ht"]
    assert found == [row[side]["name"] for side in "ht"]
    return found


# For each layout: how a sentence is written, and how its entities are read back without the package's help.
LAYOUTS = {
    "plain": (lambda s: {"text": " ".join(s.tokens)}, lambda row: []),
    "markers": (_marked, lambda row: _marked_entities(row["sentence"])),
    "spans": (_spans, lambda row: [row["text"][e["start"] : e["end"]] for e in row["entities"]]),
    "span lists": (
        _span_lists,
        lambda row: [
            row["text"][a:b] for a, b in zip(row["entities"]["start"], row["entities"]["end"], strict=True)
        ],
    ),
    "answers": (_answers, _answer_entities),
    "tags": (_tags, _tag_entities),
    "numbered tags": (
        lambda s: _tags(s) | {"ner_tags": list(map(TAGS.index, _tags(s)["ner_tags"]))},
        _tag_entities,
    ),
    "bmes": (_bmes, _bmes_entities),
    "extra lists": (_extra_lists, _extra_list_entities),
    "pair": (_pair, _pair_entities),
    "chat": (_chat, _chat_entities),
    "quoted": (_quoted, _quoted_entities),
    "tacred": (
        _tacred,
        lambda row: [
            " ".join(row["token"][row[f"{s}_start"] : row[f"{s}_end"] + 1]) for s in ("subj", "obj")
        ],
    ),
    "opennre tokens": (lambda s: _opennre(s, "token", s.ranges()), _opennre_entities),
    "opennre text": (lambda s: _opennre(s, "text", s.offsets()), _opennre_entities),
}


@cache
def dataset(layout, count, seed=0):
    rows = [
        LAYOUTS[layout][0](s) | {"label": s.label, "id": f"r{i}"}
        for i, s in enumerate(sentences(count, seed))
    ]
    ds = Dataset.from_list(rows).cast_column("label", ClassLabel(names=["no", "yes"]))
    return ds.cast_column("ner_tags", List(ClassLabel(names=TAGS))) if layout == "numbered tags" else ds


def text_column(row):
    return next(
        name
        for name in ("text", "sentence", "context", "tokens", "token", "premise", "messages")
        if name in row
    )


def words(row):
    text = row["messages"][1]["content"] if "messages" in row else row[text_column(row)]
    return text if isinstance(text, list) else re.sub(r"</?e[12]>", "", text).split()
