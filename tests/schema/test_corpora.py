"""No entity, marker or tag is damaged in any row of the public corpora."""

import re

import pytest
from augmenters.matrix import vectors

import hf_textaug as ta

RELATIONS = {
    "semeval2010_task8/TRAIN_FILE.TXT": "en",
    "semeval2010_task8/TEST_FILE_FULL.TXT": "en",
    "kbp37/train.txt": "en",
    "kbp37/dev.txt": "en",
    "kbp37/test.txt": "en",
    "indore_hi/hindi_indore.tsv": "hi",
}


def everything(lang):
    steps = [kind(lang=lang, rate=0.3) for kind in (ta.RandomSwap, ta.RandomDelete, ta.Typos, ta.AEDA)]
    edda = ta.EDDA(vectors=vectors(), lang=lang, rate=0.3)
    return ta.Compose([ta.ContextSplice(lang=lang, p=0.5), edda, ta.ContextCrop(lang=lang, p=0.5), *steps])


def check(ds, lang, column, entities):
    original = ds.to_list()
    for aug, keeps_text in ((everything(lang), True), (ta.MentionReplace(lang=lang, rate=1), False)):
        copies = ta.augment(ds, aug, keep_original=False).to_list()
        for before, after in zip(original, copies, strict=True):
            old, new = entities(before), entities(after)
            assert old == new if keeps_text else [kind for kind, _ in old] == [kind for kind, _ in new]
        changed = sum(before[column] != after[column] for before, after in zip(original, copies, strict=True))
        assert changed > (0.95 if keeps_text else 0.3) * len(ds)


@pytest.mark.parametrize("file", RELATIONS)
def test_relations(corpora, file):
    def entities(row):
        pieces = re.split(r"(</?e[12]>)", row["sentence"])
        return [(m, pieces[2 * i + 2] if "/" not in m else "") for i, m in enumerate(pieces[1::2])]

    check(ta.read(corpora / file), RELATIONS[file], "sentence", entities)


@pytest.mark.parametrize("file", ["wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"])
def test_wnut(corpora, file):
    def entities(row):
        found = []
        for token, tag, before in zip(
            row["tokens"], row["ner_tags"], ["O", *row["ner_tags"][:-1]], strict=True
        ):
            if tag.startswith("I-") and before[2:] == tag[2:]:
                found[-1][1].append(token)
            elif tag != "O":
                found.append((tag, [token]))
        return found

    check(ta.read(corpora / "wnut17" / file), "en", "tokens", entities)


def test_malayalam_words_move_whole(corpora):
    texts = ta.read(corpora / "inltk_headlines_ml").to_dict()["text"]
    words = re.compile(r"[\u0d00-\u0d7f\u200c\u200d]+")
    for text, variant in zip(texts, ta.RandomSwap(rate=0.5)(texts), strict=True):
        assert sorted(words.findall(text)) == sorted(words.findall(variant))
