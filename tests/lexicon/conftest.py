import pytest


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, for tests that fill, damage or count what is in it."""
    monkeypatch.setenv("HF_TEXTAUG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Save a resource and restore it as another machine would: from a moved folder, with an empty cache."""
    import json

    from hf_textaug.lexicon import Resource

    def round_trip(resource):
        (tmp_path / "saved").mkdir()
        spec = json.dumps(resource.save(tmp_path / "saved"))
        folder = (tmp_path / "saved").rename(tmp_path / "moved")
        texts = [spec, *(file.read_text() for file in folder.rglob("*.json"))]
        assert not any(str(tmp_path) in text for text in texts)
        monkeypatch.setenv("HF_TEXTAUG_CACHE", str(tmp_path / "other cache"))
        return Resource.restore(json.loads(spec), folder)

    return round_trip
