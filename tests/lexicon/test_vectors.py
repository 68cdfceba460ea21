import gzip
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from datasets import Dataset, DatasetDict
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from hypothesis import given
from hypothesis import strategies as st

from hf_textaug import TextAugError
from hf_textaug.lexicon import Resource, Vectors
from hf_textaug.lexicon.vectors.files import read_file

WORDS = ["cat", "dog", "bil", "växjö", "दिल्ली"]
MATRIX = np.array([[1, 0.1, 0], [0.9, 0.3, 0], [0.2, 1, 0], [0, 0.8, 0.5], [-0.1, 0.2, 1]], np.float32)
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, MATRIX, strict=True))


def keyed():
    vectors = KeyedVectors(3)
    vectors.add_vectors(WORDS, MATRIX)
    return vectors


FILES = {
    "word2vec.txt": lambda path: keyed().save_word2vec_format(str(path)),
    "word2vec.bin": lambda path: keyed().save_word2vec_format(str(path), binary=True),
    "word2vec.bin.gz": lambda path: keyed().save_word2vec_format(str(path), binary=True),
    "binary.vec": lambda path: keyed().save_word2vec_format(str(path), binary=True),
    "glove.txt": lambda path: path.write_bytes(GLOVE.encode()),
    "glove.txt.gz": lambda path: path.write_bytes(gzip.compress(GLOVE.encode())),
    "windows.vec": lambda path: path.write_bytes(
        f"5 3\n{GLOVE}\n".replace("\n", " \r\n").encode("utf-8-sig")
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_gensims_neighbours(name, tmp_path, cache):
    FILES[name](tmp_path / name)
    vectors = Vectors.load(tmp_path / name)
    assert vectors.neighbours(WORDS, 3) == [
        [w for w, _ in keyed().most_similar(word, topn=3)] for word in WORDS
    ]
    assert vectors.digest == Vectors.load(keyed()).digest


@pytest.mark.parametrize("lines", [["{}", GLOVE], [GLOVE, "{}"]])
def test_a_glove_token_may_hold_spaces(lines, tmp_path, cache):
    (tmp_path / "glove.txt").write_bytes("".join(lines).format(". . . 1 0.1 0.01\n").encode())
    assert Vectors.load(tmp_path / "glove.txt").neighbours(["cat"], 1) == [[". . ."]]


@given(
    st.lists(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), min_size=1, unique=True),
    st.integers(2, 6),
    st.booleans(),
    st.integers(0, 999),
)
def test_what_gensim_writes_is_read_back(tmp_path_factory, words, dim, binary, seed):
    source, path = KeyedVectors(dim), tmp_path_factory.mktemp("vectors") / "file"
    source.add_vectors(words, np.random.default_rng(seed).normal(size=(len(words), dim)))
    source.save_word2vec_format(str(path), binary=binary)
    found, matrix = read_file(path)
    assert found == words
    assert np.array_equal(matrix, source.vectors)


def test_a_binary_fasttext_model(tmp_path, cache):
    model = FastText([WORDS] * 3, vector_size=4, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "cc.bin"))
    assert np.allclose(Vectors.load(tmp_path / "cc.bin").embed(WORDS)[0], model.wv[WORDS], atol=1e-6)


def test_a_gensim_name_is_downloaded_once(tmp_path, cache, monkeypatch):
    FILES["word2vec.bin.gz"](tmp_path / "got.gz")
    asked = []
    monkeypatch.setattr(
        "gensim.downloader.load", lambda name, **_: asked.append(name) or str(tmp_path / "got.gz")
    )
    assert [Vectors.load("glove-wiki-gigaword-50").words for _ in range(2)] == [WORDS, WORDS]
    assert asked == ["glove-wiki-gigaword-50"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"cat 1 2\ndog 3 4\nbus 5\n", "line 3"),
        (b"3 2\ncat 1 2\n", "promises 3 words"),
        (b"cat 1 nan\n", "'cat' is not finite"),
        (b"text,label\ngood film,1\n", "line 1"),
        (b"2 300\ncat \x00\x01\x02", "Cannot read vectors"),
        (pickle.dumps({}), "pickle"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_cached(content, message, tmp_path, cache):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(TextAugError, match=message):
        Vectors.load(tmp_path / "file")
    assert not list(cache.rglob("*.json"))


def test_missing_vectors_name_the_fix():
    with pytest.raises(TextAugError, match=r"Vectors\.train"):
        Vectors.default("ml")
    with pytest.raises(TextAugError, match="no vectors at"):
        Vectors.load("absent/glove.txt")
    with pytest.raises(TextAugError, match="spacy download xx_core_news_md"):
        Vectors.load("xx_core_news_md")
    with pytest.raises(TextAugError, match="language code"):
        Vectors.default("Swedish")


def test_lookup_tries_other_casings_and_compositions(cache):
    vectors = Vectors.load({"apple": [1, 0], "Apple": [0, 1], "Växjö": [1, 1]})
    assert vectors.lookup(["Apple", "APPLE", "va\u0308xjo\u0308", "pear"]).tolist() == [1, 0, 2, -1]
    embedded, found = vectors.embed(["pear", "Apple"])
    assert embedded.tolist() == [[0, 0], [0, 1]] and found.tolist() == [False, True]


def test_a_file_is_converted_once_and_mapped_without_heavy_imports(tmp_path, cache):
    FILES["word2vec.bin"](tmp_path / "file")
    vectors = Vectors.load(tmp_path / "file")
    before = pickle.dumps(vectors)
    assert isinstance(vectors.matrix, np.memmap) and vectors.neighbours(["cat"], 1) == [["dog"]]
    assert pickle.dumps(vectors) == before and len(before) < 1000
    assert pickle.loads(before).matrix is vectors.matrix
    code = f"""import sys; from hf_textaug.lexicon import Vectors
print({vectors!r}.digest, {{"gensim", "nltk", "spacy", "torch"}} & sys.modules.keys())"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == [vectors.digest, "set()"]


def test_a_changed_file_is_read_again(tmp_path, cache):
    (tmp_path / "file").write_text("cat 1 2\n")
    old = Vectors.load(tmp_path / "file")
    (tmp_path / "file").write_text("cat 1 2.5\n")
    new = Vectors.load(tmp_path / "file")
    assert new.digest != old.digest and new.matrix.tolist() == [[1, 2.5]]


def test_own_vectors_travel_with_what_is_saved(cache, elsewhere):
    vectors = Vectors.load(keyed())
    restored = elsewhere(vectors)
    assert restored == vectors and restored.words == WORDS and np.array_equal(restored.matrix, MATRIX)


@pytest.mark.parametrize(
    ("spec", "change", "message"),
    [
        ({"files": "../elsewhere"}, {}, "outside"),
        ({"colour": "red"}, {}, "Unknown settings"),
        ({"type": "Vektors"}, {}, "Did you mean 'Vectors'"),
        ({}, {"format_version": 2}, "format version 2"),
        ({}, {"words": ["cat"]}, "do not fit"),
    ],
)
def test_saved_vectors_from_a_stranger_are_checked(spec, change, message, tmp_path, cache):
    saved = Vectors.load(keyed()).save(tmp_path)
    file = tmp_path / saved["files"] / "data.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(TextAugError, match=message):
        Resource.restore(saved | spec, tmp_path)


def test_word2vec_learns_a_language_without_resources_from_the_training_split(cache):
    rng = np.random.default_rng(0)
    groups = [["പൂച്ച", "നായ", "പശു"], ["കാർ", "ബസ്", "ലോറി"]]
    texts = [" ".join(rng.choice(groups[row % 2], 6)) + "." for row in range(200)]
    splits = DatasetDict(
        train=Dataset.from_dict({"text": texts}), test=Dataset.from_dict({"text": ["x x x"]})
    )
    vectors = Vectors.train(splits, dim=16, epochs=60)
    assert sorted(vectors.words) == sorted(groups[0] + groups[1])
    assert set(vectors.neighbours(["പൂച്ച"], 2)[0]) == {"നായ", "പശു"}
    with pytest.raises(TextAugError, match="min_count"):
        Vectors.train(["too little text"])


def test_the_default_is_saved_by_name(tmp_path):
    vectors = Vectors.default("en-GB")
    assert "lawyer" in vectors.neighbours(["attorney"], 3)[0]
    assert Resource.restore(vectors.save(tmp_path), tmp_path) == vectors
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("lang", "word", "near"), [("sv", "ofta", "vanligtvis"), ("hi", "युद्ध", "जंग")])
def test_a_multilingual_encoder_gives_vectors(lang, word, near):
    from hf_textaug.lexicon.frequency import common_words
    from hf_textaug.lexicon.vectors.makers import MULTILINGUAL_ENCODER

    vectors = Vectors.from_encoder(MULTILINGUAL_ENCODER, words=[word, near, *common_words(lang, 150)])
    assert near in vectors.neighbours([word], 3)[0]


def test_spacy_vectors_are_put_in_order_of_frequency(spacy_english):
    vectors = Vectors.load(spacy_english)
    assert vectors.words[0] == "the" and vectors.lang == "en"
    assert len(set(vectors.lookup(["attorney", "Attorney", "ATTORNEY"]))) == 1
    assert "lawyer" in vectors.neighbours(["Attorney"], 2)[0]


def test_floret_vectors_equal_spacys_for_any_word(spacy_swedish):
    from spacy.vocab import Vocab

    vocab, words = Vocab().from_disk(spacy_swedish / "vocab"), ["och", "Växjö", "kaffekoppshandtag", "i"]
    vectors = Vectors.load(spacy_swedish)
    assert np.allclose(vectors.embed(words)[0], [vocab.get_vector(word) for word in words], atol=1e-5)
    assert "utmärkt" in vectors.neighbours(["bra"], 5)[0]


def test_a_frames_rows_are_the_corpus_and_not_its_column_names():
    frame = Dataset.from_dict({"text": ["the cat sleeps", "the dog sleeps"], "label": [0, 1]}).to_pandas()
    assert sorted(Vectors.train(frame, dim=4).words) == ["sleeps", "the"]
