"""CSV, TSV and xlsx as people save them."""

import gzip
import re
import zipfile

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_textaug.errors import TextAugError
from hf_textaug.io import delimited, input_file, tables, write

ROWS = [
    {"text": "Maten var god, men dyr", "label": "pos"},
    {"text": 'Han sa "nej" i Växjö', "label": "neg"},
    {"text": "NA", "label": "neg"},
]
CLEAN = 'text,label\n"Maten var god, men dyr",pos\n"Han sa ""nej"" i Växjö",neg\nNA,neg\n'
BODY = CLEAN.partition("\n")[2]


def rows_of(path, **options):
    return pa.concat_tables(tables(path, **options)).to_pylist()


@pytest.fixture
def parse(tmp_path):
    def parse(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return rows_of(tmp_path / name, **options)

    return parse


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",\n"),
        "Restaurant reviews,\nExported 2 May, 2024\n\n" + CLEAN,
        "Text, LABEL \n" + BODY,
        BODY,
        'text, label\n"Maten var god, men dyr", pos\n"Han sa ""nej"" i Växjö", neg\nNA, neg\n',
        'text;label\nMaten var god, men dyr;pos\n"Han sa ""nej"" i Växjö";neg\nNA;neg\n',
        'sep=;\ntext;label\nMaten var god, men dyr;pos\nHan sa "nej" i Växjö;neg\nNA;neg\n',
        'text\tlabel\nMaten var god, men dyr\tpos\nHan sa "nej" i Växjö\tneg\nNA\tneg\n',
        'Title\t\n\t\ntext\tlabel\nMaten var god, men dyr\tpos\n\t\n"Han sa ""nej"" i Växjö"\tneg\nNA\tneg\n',
        CLEAN.replace("NA,", "text,label\nNA,"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(parse, content):
    assert parse(content) == ROWS


def test_compressed_files(parse, tmp_path):
    assert parse(gzip.compress(CLEAN.encode("utf-16")), "data.csv.gz") == ROWS
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("export/data.csv", CLEAN)
    assert rows_of(tmp_path / "export.zip") == ROWS
    with pytest.raises(TextAugError, match="cannot be read"):
        parse(gzip.compress(CLEAN.encode())[:-12], "cut.csv.gz")


@pytest.mark.parametrize(
    "texts",
    [
        ['"Best" film ever', "dull"],
        ['"never closed', "dull"],
        ['"opens here', "dull", 'closes here"'],
        ['"a"', 'b "c"'],
    ],
)
def test_stray_quotes_in_a_tsv_are_text(parse, texts):
    content = "text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts)
    assert [row["text"] for row in parse(content, "data.tsv")] == texts


def test_nothing_is_retyped(parse):
    rows = parse("id,text,label,n,x,day\n007,null,1,3,2.0,2024-01-02\n8,12,1.5,,0.25,2024-01-03\n")
    assert rows == [
        {"id": "007", "text": "null", "label": "1", "n": 3, "x": 2.0, "day": "2024-01-02"},
        {"id": "8", "text": "12", "label": "1.5", "n": None, "x": 0.25, "day": "2024-01-03"},
    ]


def test_the_last_row_of_a_long_file_has_a_say_in_the_types(parse, monkeypatch):
    for module in (input_file, delimited):
        monkeypatch.setattr(module, "BLOCK", 64)
    rows = parse("text,label,id\n" + '"one\ntwo",1,5\n' * 100 + "three,2,007\n")
    assert rows == [{"text": "one\ntwo", "label": 1, "id": "5"}] * 100 + [
        {"text": "three", "label": 2, "id": "007"}
    ]


def test_columns_of_a_file_without_a_header(parse):
    assert parse("1,what is it,question\n2,it is a cat,answer\n3,is it so,question\n")[0] == {
        "column_1": 1,
        "text": "what is it",
        "label": "question",
    }
    assert parse("text\nHello, world\nGood, thanks\n") == [{"text": "Hello, world"}, {"text": "Good, thanks"}]
    assert list(parse("review,stars\nA fine film indeed,5\nDull,1\n")[0]) == ["review", "stars"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("good,pos\nbad,neg\n", "--header or --no-header"),
        ("text,label\nfine,pos\nwell, well,neg\n", "line 3: the row has 3 cell"),
        ('text,label\n"a, b",pos\n"open,neg\nfine,pos\n', "line 3: .*--no-quoting"),
        ("text,Text\na,b\n", "two columns are called 'text'"),
        ("\n\n", "holds no rows"),
        ("a fine film,pos\ntext,label\na dull film,neg\n", "the rows above it like data"),
        ("text\nVäxjö\n".encode() + b"it\x92s\n", "the byte 0x92 in .*it.s.* --encoding"),
        ("text,label\na,b\n".encode("utf-16-le"), "--encoding"),
    ],
)
def test_what_is_unclear_is_refused_with_the_way_out(parse, content, message):
    with pytest.raises(TextAugError, match=message):
        parse(content)


@pytest.mark.parametrize("header", [None, True])
def test_rows_above_one_that_resembles_a_header_are_kept(parse, header):
    rows = ["book me a table,order"] * 5
    content = "\n".join(["utterance,intent", *rows, "why so late,question", *rows])
    assert [row["intent"] for row in parse(content, header=header)] == ["order"] * 5 + ["question"] + [
        "order"
    ] * 5
    assert len(parse("A fine film.\nquestion\na dull film\n")) == 3


def test_floats_and_empty_results_in_a_workbook(tmp_path):
    write(pa.table({"text": ["a", "b"], "x": [1.0, 2.5], "note": ["EMPTY", "c"]}), tmp_path / "a.xlsx")
    formula = b'<c r="C2" t="str"><f>IF(1,"")</f><v/></c>'
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'<c r="C2".*?</c>', formula, old.read(name)))
    assert rows_of(tmp_path / "b.xlsx")[0] == {"text": "a", "x": 1.0, "note": ""}


def test_options_settle_it(parse):
    assert len(parse("good,pos\nbad,neg\n", header=False)) == 2
    assert parse("text\nХорошо\n".encode("cp1251"), encoding="cp1251") == [{"text": "Хорошо"}]
    with pytest.raises(TextAugError, match="Did you mean 'header'"):
        parse(CLEAN, headers=True)


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Reviews")
    for row in (["Reviews"], [], ["Text", "label", "id"], ["=) nice", 1, "007"], [], [2024, 0]):
        sheet.append(row)
    book.save(tmp_path / "data.xlsx")
    expected = [{"text": "=) nice", "label": 1, "id": "007"}, {"text": "2024", "label": 0, "id": ""}]
    assert rows_of(tmp_path / "data.xlsx") == expected
    with pytest.raises(TextAugError, match="Choose from: Sheet, Reviews"):
        rows_of(tmp_path / "data.xlsx", sheet="Data")


def test_a_formula_is_written_as_text(tmp_path):
    table = pa.table({"text": ["=1+1"]})
    write(table, tmp_path / "out.xlsx")
    write(table, tmp_path / "out.csv")
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert (tmp_path / "out.csv").read_text() == "text\n=1+1\n"


TEXT = st.text(st.sampled_from("ab1 ,;|\"'\n\r\\=å\u0939\u2028\x1b\ufeff"), max_size=12)
ROW = st.fixed_dictionaries(
    {
        "text": TEXT,
        "label": st.integers(0, 3),
        "id": st.sampled_from(["007", "x"]),
        "tokens": st.lists(TEXT, min_size=1, max_size=2),
    }
)


@pytest.mark.parametrize(
    "name", ["a.csv", "a.tsv", "a.xlsx", "a.csv.xz", "a.jsonl.zst", "a.json.zip", "a.parquet"]
)
@given(rows=st.lists(ROW, min_size=1, max_size=5))
def test_what_is_written_is_read_back(tmp_path_factory, name, rows):
    path = tmp_path_factory.mktemp("round") / name
    write(pa.Table.from_pylist(rows), path)
    assert rows_of(path) == rows


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@given(texts=st.lists(st.sampled_from(["", " ", "\xa0", "a, b", 'c "d"', "e\n\nf"]), min_size=1, max_size=6))
def test_one_column_with_empty_cells_is_read_back(tmp_path_factory, name, texts):
    path = tmp_path_factory.mktemp("single") / name
    write(pa.table({"text": texts}), path)
    assert rows_of(path) == rows_of(path, empty_rows=True) == [{"text": text} for text in texts]


@pytest.mark.parametrize("block", [4, 4000])
@pytest.mark.parametrize(("name", "top"), [("a.csv", "text\n"), ("a.tsv", "Title\n\ntext\n"), ("a.txt", "")])
def test_blank_lines_between_rows_are_rows_on_request(parse, monkeypatch, name, top, block):
    content = top + "\nfine film\n\n \n\n\n\n\ndull film\n\n\n\n\n\n \n"
    monkeypatch.setattr(input_file.InputFile, "head", content.split("\n"))
    for module in (input_file, delimited):
        monkeypatch.setattr(module, "BLOCK", block)
    assert [row["text"] for row in parse(content, name)] == ["fine film", "dull film"]
    found = [row["text"] for row in parse(content, name, empty_rows=True)]
    assert found == ["", "fine film", *[""] * 6, "dull film"]


def test_blank_rows_of_a_sheet_and_of_a_wider_table(parse, tmp_path):
    write(pa.table({"text": ["a", None, "", "b", None]}), tmp_path / "a.xlsx")
    assert [row["text"] for row in rows_of(tmp_path / "a.xlsx")] == ["a", "b"]
    assert [row["text"] for row in rows_of(tmp_path / "a.xlsx", empty_rows=True)] == ["a", "", "", "b"]
    assert parse(CLEAN.replace("\n", "\n\n"), empty_rows=True) == ROWS


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    "header",
    [
        "premise,hypothesis,label",
        "sentence1,sentence2,score",
        "question,sentence,label",
        "text,text_pair,label",
    ],
)
def test_headers_of_pairs(parse, header, name):
    assert parse(f"{header}\nquestion,b,yes\n", name) == [
        dict(zip(header.split(","), ["question", "b", "yes"], strict=True))
    ]


@pytest.mark.parametrize(
    "first", ["Wow\t3\tee00x99", "So good, thanks\t6,9,27\tee00x99", '"Hm\t1,2\tee00x99']
)
def test_a_first_row_with_rare_labels_and_an_id_is_no_header(parse, first):
    rest = "".join(f"It was a good day\t{i % 2},22\tee00x{i}\n" for i in range(10, 30))
    rows = parse(f"{first}\n{rest}", "a.tsv")
    assert (len(rows), rows[0]) == (
        21,
        dict(zip(["text", "label", "column_3"], first.split("\t"), strict=True)),
    )


def test_numbers_too_large_for_int64_stay_text(parse):
    assert parse(f"text,a,b\nx,{2**63 - 1},{2**63}\n") == [{"text": "x", "a": 2**63 - 1, "b": str(2**63)}]
