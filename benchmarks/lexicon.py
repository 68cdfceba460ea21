"""The quality of the default resources, as docs/languages.md reports it.

python benchmarks/lexicon.py DATA [--vectors en_core_web_lg] [--swedish sv_core_news_lg] [--samples]
"""

import argparse
import csv
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from tables import record

import hf_textaug as ta
from hf_textaug.lexicon import VectorSubstitutes, Word
from hf_textaug.lexicon.english import word_forms
from hf_textaug.lexicon.frequency import common_words
from hf_textaug.lexicon.taggers.treebank import read_treebank
from hf_textaug.lexicon.vectors.neighbours import unit

OPEN_CLASSES = "NOUN", "PROPN", "VERB", "ADJ", "ADV"
CORPORA = {
    "SemEval": "semeval2010_task8/TEST_FILE_FULL.TXT",
    "SST-2": "sst2/stsa.binary.test",
    "Banking77": "banking77/test.csv",
    "TREC": "trec6/TREC.test",
    "KBP37": "kbp37/test.txt",
}


def english_vectors(sources: dict[str, ta.Vectors]) -> None:
    """WordNet, which SimilarWords never consults, as the judge of its candidates."""
    from nltk.corpus import wordnet

    opposites = defaultdict(set)
    for synset in wordnet.all_synsets():
        for lemma in synset.lemmas():
            opposites[lemma.name()].update(other.name() for other in lemma.antonyms())

    def lemmas(word: str) -> set[str]:
        return {word, *word_forms.readings(word).values()}

    words = common_words("en", 6000)[::2]
    against = {word: set().union(*(opposites[lemma] for lemma in lemmas(word))) for word in words}
    for name, vectors in sources.items():
        cells = {"English vectors": f"`{name}`"}
        for raw in False, True:
            found = VectorSubstitutes(vectors=vectors, lang="en", raw=raw)(list(map(Word, words)))
            pairs = [(word, others) for word, others in zip(words, found, strict=True) if others]
            alike = [bool(set(wordnet.synsets(w)) & set(wordnet.synsets(others[0]))) for w, others in pairs]
            leaks = [any(lemmas(other) & against[w] for other in others) for w, others in pairs if against[w]]
            cells.setdefault("The best candidate is a synonym", f"{np.mean(alike):.1%}")
            cells["The same with `raw=True`" if raw else "An opposite is among five"] = (
                f"{np.mean(leaks):.1%}"
            )
        record("english-vectors", cells)


def swedish_vectors(data: Path, sources: list[ta.Vectors]) -> None:
    with (data / "supersim/similarity_test.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    rows = [row for row in rows if (sources[0].lookup([row["word_1"], row["word_2"]]) >= 0).all()]
    for vectors in sources:
        first, second = (unit(vectors.embed([row[side] for row in rows])[0]) for side in ("word_1", "word_2"))
        score = spearmanr((first * second).sum(axis=1), [float(row["label"]) for row in rows]).statistic
        print(f"{vectors}: Spearman {score:.2f} on {len(rows)} SuperSim pairs")


def taggers(data: Path) -> None:
    ewt, swedish = "ud_en_ewt/en_ewt-ud-dev.conllu", "ud_sv_talbanken/sv_talbanken-ud-{}.conllu"
    trained = ta.Tagger.from_treebank(data / swedish.format("dev"))
    cases = [
        ("textblob", "textblob", ewt),
        ("nltk", "nltk", ewt),
        ("trained", trained, swedish.format("test")),
    ]
    for name, source, file in cases:
        gold = read_treebank(data / file)
        tagged = ta.Tagger.load(source).tag([[word for word, _ in sentence] for sentence in gold])
        pairs = zip(
            (tag for tags in tagged for tag in tags), (tag for s in gold for _, tag in s), strict=True
        )
        print(
            f"{name}: {np.mean([tag == true for tag, true in pairs if true in OPEN_CLASSES]):.1%} on {file}"
        )


def texts(file: Path) -> list[str]:
    rows = ta.read(file).to_dict()
    return rows.get("sentence") or rows["text"]


def samples(data: Path) -> None:
    """Rows to be read and labelled. No setting was chosen on them."""
    for title, name in CORPORA.items():
        rows = texts(data / name)
        edited = np.mean(np.not_equal(rows, ta.Synonyms(lang="en")(rows)))
        record("synonyms", {"Test file": "Rows that `Synonyms` edits", title: f"{edited:.0%}"})
    cases = [
        (ta.Synonyms(lang="en"), CORPORA["SemEval"], 0),
        (ta.SimilarWords(lang="en"), "semeval2010_task8/TRAIN_FILE.TXT", 6000),
    ]
    for aug, name, start in cases:
        rows = texts(data / name)
        random.Random(0).shuffle(rows)
        edited = list(zip(rows, aug(rows), strict=True))
        print(f"{aug} edits {np.mean([old != new for old, new in edited]):.0%} of the rows")
        for old, new in [(old, new) for old, new in edited[start:] if old != new][:100]:
            print(f"- {old}\n+ {new}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--vectors", nargs="*", default=[], help="English vectors to set beside the default")
    parser.add_argument("--swedish", nargs="*", default=[], help="Swedish vectors to set beside the default")
    parser.add_argument("--samples", action="store_true", help="print outputs to read, and nothing else")
    args = parser.parse_args()
    if args.samples:
        samples(args.data)
    else:
        others = {Path(name).name: ta.Vectors.load(name) for name in args.vectors}
        english_vectors({"default": ta.Vectors.default("en")} | others)
        swedish_vectors(args.data, [ta.Vectors.default("sv"), *map(ta.Vectors.load, args.swedish)])
        taggers(args.data)
