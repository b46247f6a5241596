"""The discover command."""

import json

import pytest

import causalbridge as cb
from causalbridge.cli import main
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.simulated import five_nodes


@pytest.fixture
def data(tmp_path):
    five_nodes("gamma").assign(id=lambda t: "row " + t.index.astype(str)).to_csv(
        tmp_path / "five.csv", index=False
    )
    return tmp_path / "five.csv"


def run(capsys, *arguments):
    status = main(["discover", *map(str, arguments)])
    printed = capsys.readouterr()
    return status, json.loads(printed.out) if "--json" in arguments else printed.out + printed.err


def test_a_sweep_with_a_bootstrap_a_reference_and_an_output(capsys, data):
    truth, output = data.with_name("truth.dagitty"), data.with_name("found.dagitty")
    truth.write_text("dag { A -> C -> D; A -> D; B -> D; E }")
    options = ["--alpha", "0.01,0.05", "--bootstrap", 5, "--truth", truth, "-o", output]
    status, content = run(capsys, data, "--drop", "id", *options, "--json")
    assert (status, content["distance"]["shd"], len(content["sweep"]["runs"])) == (0, 0, 2)
    assert ["A", "--", "C"] in content["graph"]["edges"]
    assert cb.read(output) == cb.cpdag(cb.read(truth))
    text = run(capsys, data, "--drop", "id", *options)[1]
    assert "In all 2 runs over alpha: A -- C" in text
    assert "joined in 100%" in text


def test_a_true_arrow_from_the_knowledge_is_no_error(capsys, data):
    truth, known = data.with_name("truth.dagitty"), data.with_name("known.txt")
    truth.write_text("dag { A -> C -> D; A -> D; B -> D; E }")
    cb.Knowledge(required=["A -> C"]).write(known)
    content = run(capsys, data, "--drop", "id", "--knowledge", known, "--truth", truth, "--json")[1]
    assert content["distance"]["shd"] == 0


def test_methods_side_by_side(capsys, data):
    status, text = run(capsys, data, "--drop", "id", "--method", "pc,ges,lingam")
    assert (status, text.split()[1:4]) == (0, ["pc", "ges", "direct-lingam"])


def test_check_adds_a_row_for_the_library(capsys, data):
    options = ["--drop", "id", "--check", "--backend", "causal-learn", "--strict", "--json"]
    status, content = run(capsys, data, *options)
    rows = [row for row in content["rows"] if row["backend"] == "causal-learn"]
    assert status == 0
    assert {row["status"] for row in rows} == {"answered"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "'id' has 2,000 categories"),
        (["--drop", "ID"], "'id'"),
        (["--drop", "id", "--alpha", "2"], "between 0 and 1"),
        (["--drop", "id", "--knowledge", "absent.txt"], "Cannot read absent.txt"),
        (["--drop", "id", "-m", "pc,ges", "--check"], "one method"),
    ],
)
def test_bad_input_exits_with_2(capsys, data, options, message):
    status, text = run(capsys, data, *options)
    assert status == 2
    assert message in text


def test_the_output_never_replaces_the_data(capsys, data):
    before = data.read_bytes()
    assert run(capsys, data, "--drop", "id", "-o", data)[0] == 2
    assert data.read_bytes() == before


ABALONE = "Len=Length,Hei=Height,WhW=Whole,ShkW=Shucked,VisW=Viscera,ShlW=Shell"


@needs_corpus
@pytest.mark.parametrize("method", ["pc", "fci", "ges"])
@pytest.mark.parametrize(
    ("table", "knowledge", "renaming"),
    [
        ("sachs/*continuous.txt", "sachs/sachs*knowledge.txt", ""),
        ("sachs/*discrete.txt", "sachs/tiers*", ""),
        ("auto-mpg/*categories.txt", "auto-mpg/*knowledge.txt", ""),
        ("airfoil*/*continuous.txt", "airfoil*/*knowledge.txt", ""),
        ("abalone/*3.txt", "abalone/*knowledge.txt", ""),
        ("abalone/*3.txt", "abalone/*knowledge.txt", ABALONE),
    ],
)
def test_published_data_obey_their_knowledge(capsys, method, table, knowledge, renaming):
    (table,), (knowledge,) = ((CORPUS / "tetrad").glob(pattern) for pattern in (table, knowledge))
    options = ["--knowledge", knowledge, "-m", method, *(["--rename", renaming] * bool(renaming))]
    status, content = run(capsys, table, *options, "--json")
    known = cb.Knowledge(**content["provenance"]["knowledge"])
    tier = {name: place for place, names in enumerate(known.tiers) for name in names}
    possible = {(a, b) for a, mark, b in content["graph"]["edges"] if mark != "<->"}
    possible |= {(b, a) for a, mark, b in content["graph"]["edges"] if mark in ("--", "o-o")}
    assert status == 0
    assert possible >= set(known.required)
    assert possible.isdisjoint(known.forbidden)
    assert not [(a, b) for a, b in possible if tier.get(a, -1) > tier.get(b, 9)]
    lacking = set(known.names) - set(content["graph"]["nodes"])
    assert any("the data lack" in conflict for conflict in content["conflicts"]) == bool(lacking)
