import shutil
import socket

import pytest

from hf_textaug import TextAugError
from hf_textaug.lexicon import Word, WordNet, WordNetSubstitutes, nltk_data

FILES = {
    "index.noun": "  1 A licence\nbil n 1 0 1 0 00000001\nmotor_vagn n 1 0 1 0 00000001\n",
    "data.noun": "  1 A licence\n00000001 06 n 02 bil 0 motor_vagn 0 000 | ett fordon\n",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wordnet").mkdir()
    for name, content in FILES.items():
        (tmp_path / "wordnet" / name).write_text(content)
    return tmp_path / "wordnet"


@pytest.fixture
def bare_machine(tmp_path, cache, monkeypatch):
    """No NLTK data anywhere. Returns the folder in which NLTK would look."""
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "data")])
    monkeypatch.setattr("hf_textaug.lexicon.english.wordnet.DEBIAN_FOLDER", str(tmp_path / "absent"))
    monkeypatch.setattr(nltk_data, "_unreachable", set())
    (tmp_path / "index.xml").touch()
    monkeypatch.setattr("nltk.downloader.Downloader.DEFAULT_URL", (tmp_path / "index.xml").as_uri())
    return tmp_path / "data"


def test_a_silent_server_is_not_left_to_nltk(bare_machine, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(nltk_data, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr("nltk.download", lambda *_, **__: pytest.fail("NLTK would wait for minutes"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/index.xml"
        monkeypatch.setattr("nltk.downloader.Downloader.DEFAULT_URL", url)
        with pytest.raises(TextAugError, match=r"nltk\.downloader wordnet"):
            WordNet()


def test_without_data_or_network_there_is_one_error_and_one_attempt(bare_machine, monkeypatch):
    attempts = []

    def download(name, **_):
        attempts.append(name)
        raise ValueError("Error loading wordnet: no route to host")

    monkeypatch.setattr("nltk.download", download)
    for _ in range(2):
        with pytest.raises(TextAugError, match=r"nltk\.downloader wordnet.*wordnet-base"):
            WordNet()
    assert attempts == ["wordnet"]


def test_a_downloaded_archive_is_read_in_place(bare_machine, folder, monkeypatch):
    archive = str(bare_machine / "corpora" / "wordnet")
    monkeypatch.setattr(
        "nltk.download", lambda *_, **__: shutil.make_archive(archive, "zip", folder.parent, "wordnet")
    )
    assert WordNet().synonyms("bil") == ["motor vagn"]


def test_a_word_net_of_another_language_travels(folder, cache, elsewhere):
    substitutes = WordNetSubstitutes(wordnet=elsewhere(WordNet(folder)), lang="sv")
    assert substitutes([Word("bil"), Word("hus")]) == [["motor vagn"], []]


def test_a_folder_that_is_no_word_net_is_refused(folder, cache):
    with pytest.raises(TextAugError, match=r"index\.noun"):
        WordNet(folder.parent)
    (folder / "data.noun").write_text("00000001 06 n\n")
    with pytest.raises(TextAugError, match="not in WordNet's format"):
        WordNet(folder)


def test_unfiltered_synonyms_are_those_of_nltks_reader(request):
    request.getfixturevalue("nltk_data")
    from nltk.corpus import wordnet

    words = ["cats", "geese", "running", "better", "quickly", "interview", "Boxes", "xyzzy"]
    for word, found in zip(
        words, WordNetSubstitutes(raw=True, top_k=None)(list(map(Word, words))), strict=True
    ):
        names = [name.replace("_", " ") for synset in wordnet.synsets(word) for name in synset.lemma_names()]
        assert set(found) == {name for name in names if name.lower() != word.lower()}
    with pytest.raises(TextAugError, match="WordNet is English"):
        WordNetSubstitutes(lang="sv")
