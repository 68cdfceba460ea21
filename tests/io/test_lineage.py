"""`source_index` and `copy` come back from every format that is written."""

import gzip
import random
import shutil

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_textaug.errors import TextAugError
from hf_textaug.io import input_file, read, side_file, tables, write

LARGEST = 2**63 - 1


def rows_of(path, **options):
    return pa.concat_tables(tables(path, **options)).to_pylist()


def tagged(text):
    return {"tokens": text.split(), "ner_tags": ["O"] * len(text.split())}


def plain(text):
    return {"text": text}


def marked(text):
    return {"sentence": f"<e1>a</e1> {text} <e2>b</e2>"}


def copies(row=plain, texts=("a b", "b a", "c d", "d c")):
    return [row(text) | {"source_index": i // 2, "copy": i % 2} for i, text in enumerate(texts)]


def saved(path, rows, **options):
    write(pa.Table.from_pylist(rows), path, **options)
    return path


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("name", "row", "beside"),
    [
        ("a.txt", plain, True),
        ("a.txt.zip", plain, True),
        ("a.conll", tagged, True),
        ("a.conll.gz", tagged, True),
        ("a.txt", marked, True),
        ("a.txt", lambda text: marked(text) | {"relation": "Other"}, False),
        ("a.conll", lambda text: tagged(text) | {"comments": "# genre = news"}, False),
        ("a.iob2", tagged, False),
        ("a.conllu", lambda text: {"tokens": text.split()}, False),
        *((f"a.{suffix}", plain, False) for suffix in ("csv", "xlsx", "jsonl", "parquet")),
    ],
)
def test_any_lineage_comes_back(tmp_path, name, row, beside):
    # No originals, gaps among the copies, and a first row that never was augmented.
    lineage = [(None, None), (7, 2), (7, 5), (2**53 + 1, 1), (LARGEST, 3)]
    rows = [row(f"w {i}") | {"source_index": s, "copy": c} for i, (s, c) in enumerate(lineage)]
    path = saved(tmp_path / name, rows)
    assert names_in(tmp_path) == ([name, f"{name}.lineage"] if beside else [name])
    assert read(path).select_columns(list(rows[0])).to_list() == rows
    assert list(read(path, streaming=True)) == rows_of(path)


@pytest.mark.parametrize(("name", "row"), [("a.txt", plain), ("a.conll", tagged)])
def test_the_main_file_is_the_same_without_lineage_and_a_stale_side_file_goes(tmp_path, name, row):
    path = saved(tmp_path / name, copies(row))
    content = path.read_bytes()
    write(read(path).remove_columns(["source_index", "copy"]), path, overwrite=True)
    assert (path.read_bytes(), names_in(tmp_path)) == (content, [name])


@pytest.mark.parametrize("tags", [[0, 1], [0.5, 1.0], [True, False], ["O", None], None])
def test_tags_that_are_read_back_as_other_values_keep_their_entries(tmp_path, tags):
    rows = copies(tagged)
    rows = [row | {"ner_tags": tags} for row in rows[:3]] + [rows[3] | {"ner_tags": tags or ["O", "O"]}]
    assert read(saved(tmp_path / "a.conll", rows))["source_index"] == [0, 0, 1, 1]


def test_lines_that_look_like_another_format_stay_lines(tmp_path):
    rows = copies(texts=["text", "1 a\tb", "1 b\ta"])
    assert rows_of(saved(tmp_path / "a.txt", rows)) == rows


@pytest.mark.parametrize(("name", "row", "gap"), [("a.txt", plain, "\n"), ("a.conll", tagged, "\n\n")])
@given(
    texts=st.lists(st.sampled_from(["a b", "b a", "å", "c d e"]), min_size=1, max_size=12),
    untouched=st.integers(0, 6),
    dropped=st.integers(0, 2),
)
def test_rows_find_their_entries_after_shuffling_filtering_and_saving_on_windows(
    tmp_path_factory, name, row, gap, texts, untouched, dropped
):
    rows = copies(row, texts)
    path = saved(tmp_path_factory.mktemp("moved") / name, rows)
    blocks = path.read_text(encoding="utf-8").removesuffix(gap).split(gap)
    moved = list(range(untouched, len(rows)))
    random.Random(0).shuffle(moved)
    order = [*range(min(untouched, len(rows))), *moved][: max(len(rows) - dropped, 1)]
    path.write_text("".join(blocks[i] + gap for i in order), encoding="utf-8-sig", newline="\r\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(input_file.batches, "__defaults__", (3,))
        patch.setattr(side_file, "ROWS", 2)
        found = rows_of(path)
    # Equal rows cannot be told apart, so they take their entries in the order in which they were written.
    waiting = {text: [rows[i] for i in range(len(rows)) if texts[i] == text] for text in texts}
    assert found == [waiting[texts[i]].pop(0) for i in order]


def test_a_row_that_is_repeated_by_hand_keeps_its_source(tmp_path):
    path = saved(tmp_path / "a.txt", copies())
    path.write_text("d c\nb a\nd c\n")
    assert read(path)["source_index"] == [1, 0, 1]


def test_an_edited_row_is_refused_and_the_advice_works(tmp_path):
    path = saved(tmp_path / "a.conll", copies(tagged))
    path.write_text(path.read_text().replace("d\tO\nc", "d\tB-PER\nc"))
    with pytest.raises(TextAugError, match=r"row 4 \('d c.*no entry.*delete a.conll.lineage"):
        read(path)
    (tmp_path / "a.conll.lineage").unlink()
    assert read(path).column_names == ["tokens", "ner_tags"]


def test_lineage_follows_a_file_that_is_packed_or_linked(tmp_path):
    path = saved(tmp_path / "a.txt", copies())
    (tmp_path / "link.txt").symlink_to(path)
    assert rows_of(tmp_path / "link.txt") == copies()
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()
    assert rows_of(tmp_path / "a.txt.gz") == copies()


def test_files_that_differ_in_compression_keep_their_own_side_files(tmp_path):
    saved(tmp_path / "a.txt", copies())
    saved(tmp_path / "a.txt.gz", [plain("other words")])
    assert (rows_of(tmp_path / "a.txt"), rows_of(tmp_path / "a.txt.gz")) == (copies(), [plain("other words")])


def test_in_a_folder_a_side_file_holds_no_rows(tmp_path):
    saved(tmp_path / "train.conll", copies(tagged))
    saved(tmp_path / "test.conll", [tagged("x y")])
    assert (rows_of(tmp_path), rows_of(tmp_path, split="test")) == (copies(tagged), [tagged("x y")])


def test_a_damaged_side_file_gives_one_message_and_never_a_wrong_source(tmp_path):
    path = saved(tmp_path / "a.txt", copies())
    side = tmp_path / "a.txt.lineage"
    whole = side.read_bytes()
    other = saved(tmp_path / "b.parquet", copies()).read_bytes()
    for content in (b"", b"words\n", whole[:-9], other):
        side.write_bytes(content)
        with pytest.raises(TextAugError, match=r"a\.txt\.lineage, which says .* is damaged"):
            rows_of(path)
    for i in range(len(whole)):
        side.write_bytes(whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :])
        try:
            assert rows_of(path) == copies()
        except TextAugError as error:
            assert "a.txt.lineage" in str(error)


def test_a_failed_write_leaves_both_old_files(tmp_path):
    path = saved(tmp_path / "a.txt", copies())
    parts = [pa.Table.from_pylist(copies(texts=[text])) for text in ("fine", "line\nbreak")]
    with pytest.raises(TextAugError, match="line break"):
        write(parts, path, overwrite=True)
    assert (rows_of(path), names_in(tmp_path)) == (copies(), ["a.txt", "a.txt.lineage"])


def test_notes_count_however_late_they_begin(tmp_path):
    path = saved(tmp_path / "a.iob2", [tagged("x y")] * 8000)
    with path.open("ab") as out, saved(tmp_path / "b.iob2", copies(tagged)).open("rb") as more:
        shutil.copyfileobj(more, out)
    assert read(path)["source_index"][7999:] == [None, 0, 0, 1, 1]
