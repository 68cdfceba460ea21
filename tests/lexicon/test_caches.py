import multiprocessing
import os
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors import SafetensorError

from hf_textaug.cache import KeyValueCache, Store
from hf_textaug.lexicon import Vectors
from hf_textaug.lexicon.vectors import neighbours


@given(st.integers(1, 700), st.integers(1, 12), st.integers(0, 99))
def test_neighbours_are_exact_and_the_same_in_any_batch(rows, k, seed):
    rng = np.random.default_rng(seed)
    table, queries = (
        rng.normal(size=(rows, 20)).astype(np.float32),
        rng.normal(size=(9, 20)).astype(np.float32),
    )
    table[rows // 2 :] = table[: rows - rows // 2]  # ties go to the earlier row
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "TABLE_BLOCK", 300)
        patch.setattr(neighbours, "QUERY_BLOCK", 4)
        found = neighbours.nearest(queries, table, k)
    cosines = (neighbours.unit(queries)[:, None].astype(float) * neighbours.unit(table)).sum(axis=2)
    assert [[row for row, _ in near] for near in found] == np.argsort(-cosines, kind="stable")[:, :k].tolist()
    assert found == [neighbours.nearest(query[None], table, k)[0] for query in queries]


def test_the_gpu_routine_finds_the_same_neighbours(monkeypatch):
    table = np.random.default_rng(0).normal(size=(900, 20)).astype(np.float32)
    expected = neighbours.nearest(table[:30], table, 5)
    monkeypatch.setattr(neighbours, "_shortlist", lambda *given: neighbours._shortlist_on_gpu(*given, "cpu"))
    assert neighbours.nearest(table[:30], table, 5) == expected


def test_a_value_is_computed_once(cache):
    asked = []

    def compute(keys):
        asked.append(keys)
        return [ascii(key).encode() for key in keys]

    odd = 'é"\0\n\ud800'
    for keys in ["a", odd, "a", ""], [odd, "b"]:
        values = KeyValueCache("kind", "name").get_or_compute(keys, compute, chunk_size=2)
        assert values == {key: ascii(key).encode() for key in keys}
    assert asked == [["a", odd], [""], ["b"]]


def test_new_values_are_those_of_others_and_come_once(cache):
    ours, theirs = KeyValueCache("kind", "name"), KeyValueCache("kind", "name")
    theirs.put({"a": b"1", "b": b"2"})
    ours.put({"c": b"3"})
    assert ours.new_values() == [b"1", b"2"]
    theirs.put({"d": b"4"})
    assert ours.new_values() == [b"4"]
    assert ours.new_values() == []


def test_a_busy_cache_is_a_miss_and_is_kept(cache, monkeypatch):
    monkeypatch.setattr("hf_textaug.cache.key_value.BUSY_SECONDS", 0.01)
    values = KeyValueCache("kind", "name")
    values.put({"a": b"1"})
    with closing(sqlite3.connect(cache / "kind" / "name.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        values.put({"b": b"2"})
        assert values.get(["a"]) == {}
    assert values.get(["a", "b"]) == {"a": b"1"}


def test_a_cache_that_cannot_be_made_is_a_miss(cache):
    cache.write_text("a file, where the folder should be")
    assert KeyValueCache("kind", "name").get_or_compute(["a"], lambda _: [b"1"], 9) == {"a": b"1"}


def test_no_damaged_byte_gives_an_error_or_a_wrong_value(cache):
    stored = {"a": b"first", "b": b"second"}
    KeyValueCache("kind", "name").put(stored)
    file = cache / "kind" / "name.sqlite"
    intact = file.read_bytes()
    for place in (place for place, byte in enumerate(intact) if byte):
        file.write_bytes(intact[:place] + bytes([intact[place] ^ 0x81]) + intact[place + 1 :])
        values = KeyValueCache("kind", "name")
        assert values.get(stored).items() <= stored.items()
        assert set(values.new_values()) <= set(stored.values())
        values.put({"c": b"third"})


DAMAGE = {
    "cut": lambda data: data[: len(data) // 2],
    "noise": lambda data: b"x" * len(data),
    "one word": lambda data: data.replace(b"dog", b"dig"),
    "last byte": lambda data: data[:-1] + b"\x07",
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.sqlite", "data.json", "*.safetensors", "checksum.json"])
def test_a_damaged_cache_is_rebuilt(pattern, damage, tmp_path, cache):
    (tmp_path / "file").write_text("cat 1 0\ndog 1 0.5\nbus 0 1\n")
    Vectors.load(tmp_path / "file").neighbours(["cat"], 2)
    (file,) = cache.rglob(pattern)
    sound = file.read_bytes()
    file.write_bytes(DAMAGE[damage](sound))
    os.utime(file, (1, 1))  # a clock's tick may be longer than this test
    assert Vectors.load(tmp_path / "file").neighbours(["cat", "bus"], 2) == [["dog", "bus"], ["dog", "cat"]]
    assert pattern in ("*.sqlite", "checksum.json") or file.read_bytes() == sound


def test_a_full_disk_leaves_nothing_half_written(cache, monkeypatch):
    def fail(*_):
        raise SafetensorError("I/O error: No space left on device")

    monkeypatch.setattr("safetensors.numpy.save_file", fail)
    with pytest.raises(OSError, match="No space"):
        Vectors.load({"cat": [1.0]})
    assert not list(cache.rglob("*.json"))


def fill(log):
    def build():
        with log.open("a") as stream:
            stream.write("built\n")
        matrix = np.random.default_rng(0).normal(size=(2000, 16))
        return {"words": [f"w{row}" for row in range(2000)]}, {"matrix": matrix}

    vectors = Vectors._from_store(Store.cached("vectors", "shared", build))
    return [vectors.neighbours(vectors.words[start : start + 20], 3) for start in range(0, 400, 10)]


def record(folder, name):
    (folder / str(name)).write_text(str(fill(folder / "log")))


def test_processes_that_fill_one_cache_build_it_once_and_agree(tmp_path, cache):
    workers = [
        multiprocessing.get_context("fork").Process(target=record, args=(tmp_path, n)) for n in range(3)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(60)
    assert {(tmp_path / str(n)).read_text() for n in range(3)} == {str(fill(tmp_path / "log"))}
    assert (tmp_path / "log").read_text() == "built\n"
