"""Tables in memory and in files."""

import gzip
import subprocess
import sys
from random import Random

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import causalbridge as cb
from causalbridge.formats import table_files
from causalbridge.formats.tables import as_table, find_columns, hide_unmeasured, select_columns
from tests.support.corpus import CORPUS, needs_corpus

CLEAN = pd.DataFrame({"age": [34, 51, 29], "pay": [1200.5, np.nan, -0.25], "é": ["a", "None", "b"]})
CSV = "age,pay,é\n34,1200.5,a\n51,,None\n29,-0.25,b\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cb.read_table(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",,", ",#DIV/0!,"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " | "),
        CSV.replace(",", ", "),
        CSV.replace(",,", ",*,").replace(",", "   "),
        CSV.replace(",,", ",.,"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",,", ",NA,").replace(",", " ").replace(".", ","),
        CSV.replace("1200.5", '"1,200.5"'),
        CSV.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CSV.replace("-", "\u2212"),
        CSV.replace("\n", ",\n"),
        CSV.replace("\n", ",\n").replace("é,", "é"),
        CSV.replace("\n", "\n\n,,\n"),
        "sep=;\n" + CSV.replace(",", ";"),
        "Survey of 2020\n\n" + CSV + "\nSource: the office\n",
        "Survey,,\n,,\n" + CSV,
        "Survey, wave one, final\n\n" + CSV,
        "# made by a script, v2, in May\n# do not edit\n" + CSV.replace("51", "# late\n51"),
        CSV.replace("29", "age,pay,é\n29"),
        CSV + "Total,1200.25,\nMean:,600.125,\n\nSource: the office\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_table(read, text):
    pd.testing.assert_frame_equal(read(text), CLEAN)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.parquet", lambda path: CLEAN.set_index("age").to_parquet(path)),
        ("t.DTA", lambda path: CLEAN.to_stata(path, write_index=False, version=118)),
        ("t.xlsx", lambda path: CLEAN.to_excel(path, index=False, startrow=2, startcol=1)),
        ("t.tsv.gz", lambda path: CLEAN.to_csv(path, sep="\t", index=False)),
    ],
)
def test_other_formats(tmp_path, name, write):
    write(tmp_path / name)
    pd.testing.assert_frame_equal(cb.read_table(tmp_path / name), CLEAN, check_dtype=False)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("0.5 1\n2.5 3\n", {"X1": [0.5, 2.5], "X2": [1, 3]}),
        ("# a b\n0.5 1\n2.5 3\n", {"a": [0.5, 2.5], "b": [1, 3]}),
        ("# a,b\n0.5,1\n2.5,3\n", {"a": [0.5, 2.5], "b": [1, 3]}),
        ("0,1\n0.5,1\n2.5,3\n", {"0": [0.5, 2.5], "1": [1, 3]}),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', {"Unnamed: 0": [1, 2], "a": [5, 7], "b": [6, 8]}),
        ('a,b\n1,"x;y"\n2,z;w\n', {"a": [1, 2], "b": ["x;y", "z;w"]}),
        ("May, 2\na, kg;b\n1,5;2\n2,5;3\n", {"a, kg": [1.5, 2.5], "b": [2, 3]}),
        ("M,0.5\nF,1.5\nM,2\n", {"X1": ["M", "F", "M"], "X2": [0.5, 1.5, 2]}),
        (",a\n0,5\n1,7\n", {"Unnamed: 0": [0, 1], "a": [5, 7]}),
        ("dose\n0,5\n1,25\n", {"dose": [0.5, 1.25]}),
        ("a,b\n\nyes,no\nno,no\n", {"a": ["yes", "no"], "b": ["no", "no"]}),
        ("a,b\n\nyes,no\n", {"a": ["yes"], "b": ["no"]}),
        ('a,b\n"x\ny",1\nz,2\nw,3\n', {"a": ["x\ny", "z", "w"], "b": [1, 2, 3]}),
    ],
)
def test_other_layouts(read, text, columns):
    assert read(text).to_dict("list") == columns


def test_empty_text_in_stata_is_missing(tmp_path):
    pd.DataFrame({"a": ["x", "", "y"]}).to_stata(tmp_path / "t.dta")
    assert cb.read_table(tmp_path / "t.dta").a.isna().tolist() == [False, True, False]


def test_an_unclear_comma_is_asked_about(read):
    with pytest.raises(cb.FormatError, match="'1,200' in column 'b'"):
        read("a;b\n1;1,200\n")
    assert read("a;b\n1;1,200\n", decimal=",").b[0] == 1.2
    assert read("a;b\n1;1,200\n", decimal=".").b[0] == 1200


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "empty"),
        ("a,b,a\n1,2,3\n", "t.csv", "two columns are named 'a'"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "t.csv", "more cells"),
        ("a,b\n" + "1,2\n" * 300 + "3,4,5\n", "t.csv", "more cells"),
        ("a b c\n1 2 3\n4   6\n7 8 9\n", "t.txt", "fewer cells"),
        (CSV.encode("utf-16"), "t.csv", "UTF-8"),
        (CSV.encode("cp1252"), "t.csv", "UTF-8"),
        (gzip.compress(CSV.encode())[:-9], "t.gz", "Cannot read"),
        (CSV, "t.xlsx", "Cannot read"),
        (CSV, "t.parquet", "Cannot read"),
        (CSV, "t.xls", "Save it as"),
    ],
    ids=range(11),
)
def test_a_bad_file_names_the_cause(read, content, name, message):
    with pytest.raises(cb.FormatError, match=message):
        read(content, name)


def test_limits(read, tmp_path, monkeypatch):
    with pytest.raises(cb.LimitError, match="characters"):
        read("1," * table_files.MAX_LINE)
    monkeypatch.setattr(table_files, "MAX_BYTES", 1000)
    monkeypatch.setattr(table_files, "MAX_CELLS", 8)
    CLEAN.to_excel(tmp_path / "t.xlsx")
    CLEAN.to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"1,2\n" * 1000))
    for name in ("t.xlsx", "t.parquet", "t.gz"):
        with pytest.raises(cb.LimitError):
            cb.read_table(tmp_path / name)


def test_damaged_text_never_trips_our_own_code(read):
    rng = Random(0)
    for _ in range(300):
        text = list(CSV[: rng.randint(1, len(CSV))])
        for _ in range(rng.randint(1, 8)):
            text[rng.randrange(len(text))] = rng.choice([*',;\t "\n#.-1', "", "\n\n"])
        try:
            assert read("".join(text)).columns.is_unique
        except cb.FormatError as error:
            assert isinstance(error.__cause__, pd.errors.ParserError | None), "".join(text)


@needs_corpus
def test_the_data_files_of_tetrad_and_causal_learn():
    patterns = ["tetrad/*/*.continuous.txt", "tetrad/*/*.mixed*.txt", "causal-learn/data_*.txt"]
    paths = [path for pattern in patterns for path in CORPUS.glob(pattern)]
    assert len(paths) >= 7
    for path in [*paths, CORPUS / "causal-learn/bnlearn/asia.txt"]:
        expected = pd.read_csv(path, sep=r"\s+", na_values="*")
        pd.testing.assert_frame_equal(cb.read_table(path), expected, check_dtype=False)


def test_tables_in_memory_are_neither_copied_nor_changed():
    array = np.arange(6.0).reshape(3, 2)
    assert np.shares_memory(as_table(array).X1.to_numpy(), array)
    assert as_table(CLEAN) is CLEAN
    assert list(as_table(CLEAN, ["a", "b", "c"])) == ["a", "b", "c"] != list(CLEAN)
    assert as_table(pl.LazyFrame({"a": [1]})).to_dict("list") == {"a": [1]}


@pytest.mark.parametrize(
    "data", [None, {}, {"a": [1], "b": [1, 2]}, np.zeros((2, 2, 2)), CLEAN[["age", "age"]]]
)
def test_what_is_no_table(data):
    with pytest.raises(cb.DataError):
        as_table(data)


def test_nodes_find_their_columns():
    table = as_table({"1": [0], 2: [0], "e\u0301": [0], "Blood pressure": [0], "x": [0]})
    assert find_columns(table, [1, "2", "é", "U", "x", "X"]) == {
        1: "1",
        "2": 2,
        "é": "e\u0301",
        "x": "x",
    }
    assert list(select_columns(table, [1, "2"])) == [1, "2"]
    assert hide_unmeasured(cb.graph([("U", "x"), (1, "x")], latents=[1]), table).latents == {"U", 1}
    with pytest.raises(cb.DataError, match="'Blood pressure' differs"):
        find_columns(table, ["blood_pressure"])


def test_a_category_named_total_is_data(read):
    assert len(read("surgery,days\ntotal,9\npartial,4\ntotal,8\n")) == 3


def test_a_last_row_with_gaps_is_no_note(read):
    assert read("arm,y\nyes,1\nno,2\n,3\nno,\nSource: a trial\n").y.fillna(0).tolist() == [
        1,
        2,
        3,
        0,
    ]


def test_a_wrapped_heading(read):
    table = read('"blood\r\npressure",size\r\n1,5" nail\r\n3,4" nail\r\n')
    assert table.to_dict("list") == {"blood pressure": [1, 3], "size": ['5" nail', '4" nail']}


def test_the_table_is_found_behind_a_cover_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["A trial"]}).to_excel(book, sheet_name="Cover", index=False)
        CLEAN.to_excel(book, sheet_name="People", index=False)
        pd.DataFrame({"X": [0, 1], "Y": [1, 3]}).to_excel(book, sheet_name="Trial", index=False)
    assert list(cb.read_table(path)) == list(CLEAN)
    with pytest.raises(cb.DataError, match=r"no column 'X'.*'Trial'.*--sheet"):
        cb.estimate("X -> Y", path, "X", "Y")


CAPPED = """
import resource, sys
import causalbridge as cb
read, used = cb.read_table, int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        read(path)
    except cb.LimitError:
        print("refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_a_file_past_a_limit_is_refused_in_little_room(tmp_path):
    (tmp_path / "rows.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**22) * 4000)
    (tmp_path / "line.csv.gz").write_bytes(gzip.compress(b"1," * 2**23) * 8)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "stray.xlsx")
    printed = subprocess.check_output(
        [sys.executable, "-c", CAPPED, *tmp_path.iterdir()], text=True
    )
    assert printed.split() == ["refused"] * 3
