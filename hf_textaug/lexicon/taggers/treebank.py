"""The words and tags of a CoNLL-U treebank, and a tagger's weights from them."""

import random
from pathlib import Path

from ...cache.store import Content
from ...errors import TextAugError
from .tags import UNIVERSAL


def read_treebank(path: Path) -> list[list[tuple[str, str]]]:
    import fsspec

    sentences: list[list[tuple[str, str]]] = []
    try:
        with fsspec.open(str(path), "rt", compression="infer", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip() or line.startswith("#"):
                    continue
                fields = [field.strip() for field in line.split("\t")]
                if len(fields) > 3 and not fields[0].isdigit() and fields[0][:1].isdigit():
                    continue  # a range such as 1-2, whose words follow, or an empty node such as 1.1
                if len(fields) < 4 or not fields[0].isdigit() or fields[3] not in UNIVERSAL:
                    raise ValueError(f"line {number} is not ID, FORM, LEMMA and a Universal tag between tabs")
                if fields[0] == "1" or not sentences:
                    sentences.append([])
                sentences[-1].append((fields[1], fields[3]))
        if not sentences:
            raise ValueError("it holds no sentence")
    except (ValueError, OSError, EOFError) as error:
        raise TextAugError(
            f"Cannot read the treebank {path}: {error}. Give a CoNLL-U file in UTF-8."
        ) from error
    return sentences


def train_perceptron(paths: list[Path], epochs: int, seed: int) -> Content:
    """The weights of NLTK's tagger, learnt from these treebanks."""
    from nltk.tag import perceptron

    sentences = [sentence for path in paths for sentence in read_treebank(path)]
    tagger = perceptron.PerceptronTagger(load=False)
    state = random.getstate()  # NLTK shuffles with the global generator
    random.seed(seed)
    try:
        tagger.train(sentences, nr_iter=epochs)
    finally:
        random.setstate(state)
    weights = {feature: row for feature, row in tagger.model.weights.items() if row}
    return {"weights": weights, "tagdict": tagger.tagdict, "classes": sorted(tagger.classes)}, {}
