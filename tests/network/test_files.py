import json
import subprocess
import sys
from random import Random

import pandas as pd
import pytest

import causalbridge as cb
from causalbridge.formats import bif
from tests.network import brute
from tests.support.corpus import CORPUS, needs_corpus

TEXT = """network lawn {
}
variable rain {
  type discrete [ 2 ] { yes, no };
}
variable wet {
  type discrete [ 3 ] { dry, damp, soaked };
}
probability ( rain ) {
  table 0.2, 0.8;
}
probability ( wet | rain ) {
  (yes) 0.0, 0.3, 0.7;
  (no) 0.8, 0.1, 0.1;
}
"""
ROWS = "(yes) 0.0, 0.3, 0.7;\n  (no) 0.8, 0.1, 0.1;"
LAWN = cb.Network.from_tables(
    {"rain": {"yes": 0.2, "no": 0.8}, ("wet", "rain"): [[0, 0.3, 0.7], [0.8, 0.1, 0.1]]},
    {"wet": ["dry", "damp", "soaked"]},
)
AWKWARD = cb.Network.from_tables(
    {
        "pay, gross": {"1,000": 0.25, "1_000": 0.25, "(2, 3]": 0.25, 'a "b"; {c} // d': 0.25},
        (7, "pay, gross"): [[0.1, 0.9], [0.2, 0.8], [0.3, 0.7], [1 / 3, 2 / 3]],
        "x": {"only one": 1},
        ("X", 7, "x"): [[[0.5, 0.25, 0.25]], [[0.1, 0.2, 0.7]]],
    },
    {"X": ["très bien", "", True]},
    latents=[7],
    outcomes="X",
    positions={"x": (1, 2)},
)
LINE = cb.Network.from_coefficients({("X", 1): 1 / 3}, {"Z": 5}, {1: 0.5}, latents="X")


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        " ".join(TEXT.split()),
        TEXT.replace(", ", ","),
        TEXT.replace(",", ""),
        TEXT.replace("variable", "// a {note}\nVARIABLE").replace("table", "/* 1;\n */ Table"),
        TEXT.replace("( wet | rain )", "(WET|Rain)"),
        TEXT.replace(ROWS, "(no) 0.8, 0.1, 0.1;\n( yes ) 0, 3e-1, .7;"),
        TEXT.replace(ROWS, "default 0.8, 0.1, 0.1; (yes) 0.0, 0.3, 0.7; property a = b;"),
        TEXT.replace(ROWS, "table 0 .8 .3 .1 .7 .1;").replace("wet | rain", '"wet" "rain"'),
        TEXT.replace("yes, no", '"yes""no"').replace("(no)", '("no")'),
        TEXT.replace("no };", 'no };\n property "position = (1, 2); see //a" ;'),
        TEXT[TEXT.index("probability") :]
        + TEXT[TEXT.index("variable") : TEXT.index("probability")],
    ],
)
def test_the_dialects_of_bif(text, tmp_path):
    (tmp_path / "lawn.bif").write_bytes(text.encode())
    assert cb.read(tmp_path / "lawn.bif") == LAWN


@pytest.mark.parametrize(
    ("yes", "no"), [('"a, b"', '"a"'), ("1,000", "2,000"), ("(0, 1]", "(1, 2)"), ("a b", "a")]
)
def test_states_with_commas_quoted_or_not(yes, no):
    network = bif.parse(TEXT.replace("yes", yes).replace("no", no))
    assert network.states["rain"] == (yes.strip('"'), no.strip('"'))
    assert network.tables["wet"] == LAWN.tables["wet"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[ 3 ]", "[ 4 ]", "Line 6: 'wet' should have 4 states"),
        ("discrete [ 2 ] { yes, no }", "continuous", "type discrete"),
        ("(no) 0.8, 0.1, 0.1;", "", r"Line 12: 'wet' has no row for \(no\)"),
        ("(no)", "(yes)", "two rows"),
        ("(no)", "( yes)", "two rows"),
        ("(no)", "(never)", "one state of each parent"),
        ("0.3, 0.7;", "0.3, 0.7", "one state of each parent"),
        ("0.2, 0.8", "0,2, 0,8", "Decimals take a point"),
        ("0.2, 0.8", "0.2, 0.9", "sum of 1"),
        ("| rain", "| rian", "Did you mean 'rain'"),
        ("( rain )", "( wet )", "twice"),
        ("0.1, 0.1;\n}", "0.1, 0.1;", "Line 12.*braces"),
        ("( rain ) {\n  table", "( rain | wet ) {\n  default", "cycle"),
        ("no };", "no }; property causalbridge = 5 ;", "damaged"),
    ],
)
def test_bad_bif_names_the_cause(old, new, message):
    with pytest.raises(cb.FormatError, match=message):
        bif.parse(TEXT.replace(old, new))


def test_a_short_text_for_a_vast_table_is_refused():
    names = [f"v{k}" for k in range(40)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}" for name in names)
    with pytest.raises(cb.LimitError):
        bif.parse(f"{text} probability (v0 | {', '.join(names[1:])}) {{ default .5 .5; }}")


@pytest.mark.parametrize("name", ["a.bif", "a.BIF.gz", "a.json", "a.json.gz"])
def test_round_trips(name, tmp_path):
    rng = Random(0)
    for network in (AWKWARD, *(brute.random_network(rng, zeros=0.2) for _ in range(10))):
        cb.write(network, tmp_path / name)
        returned = cb.read(tmp_path / name)
        assert (returned, returned.graph.positions) == (network, network.graph.positions)


def test_pgmpy_reads_even_awkward_names():
    from pgmpy.readwrite import BIFReader

    theirs = cb.as_network(BIFReader(string=bif.render(AWKWARD)).get_model())
    for ours, read in zip(AWKWARD.tables.values(), theirs.tables.values(), strict=True):
        assert read.probabilities.tolist() == ours.probabilities.tolist()
    assert cb.as_network(BIFReader(string=bif.render(LAWN)).get_model()) == LAWN


def test_we_read_what_pgmpy_writes():
    from pgmpy.readwrite import BIFWriter

    network = LAWN.replace({"rain": cb.Table(["(0, 1]", "1,5"], [0.2, 0.8])})
    assert bif.parse(str(BIFWriter(cb.convert(network, "pgmpy")))) == network


def test_an_edit_to_a_state_outranks_the_recorded_spelling():
    text = bif.render(cb.Network.from_tables({"A": [0.5, 0.5]}))
    assert bif.parse(text.replace("{ 0, 1 }", "{ off, on }")).states["A"] == ("off", "on")


def test_losses_are_refused(tmp_path):
    binned = cb.Network.from_tables({"A": {pd.Interval(0, 1): 1}})
    for network, name, lost in [
        (LAWN, "a.dot", "tables"),
        (LINE, "a.gml", "coefficients"),
        (binned, "a.json", "states of 'A'"),
        (binned, "a.bif", "states of 'A'"),
    ]:
        with pytest.raises(cb.LossError, match=lost):
            cb.write(network, tmp_path / name)
        assert not (tmp_path / name).exists()
    cb.write(LAWN, tmp_path / "a.dot", allow_loss=True)
    assert cb.read(tmp_path / "a.dot") == LAWN.graph
    for other in (LINE, LAWN.graph):
        with pytest.raises(cb.FormatError, match="discrete tables"):
            cb.write(other, tmp_path / "a.bif")


def test_linear_networks_in_json(tmp_path):
    cb.write(LINE, path := tmp_path / "a.json")
    assert cb.read(path) == LINE
    document = json.loads(path.read_text())
    for change, message in [({"edges": []}, "do not fit"), ({"equations": [{"node": 1}]}, "keys")]:
        path.write_text(json.dumps(document | change))
        with pytest.raises(cb.BridgeError, match=message):
            cb.read(path)


def test_a_path_serves_as_a_network_or_a_graph(tmp_path):
    (path := tmp_path / "lawn.bif").write_text(TEXT)
    assert cb.probability(str(path), {"wet": "dry"}) == pytest.approx(0.64)
    assert cb.graph(path) == cb.graph(TEXT) == cb.graph(LAWN) == cb.graph("rain -> wet")


def test_graph_files_load_no_numpy(tmp_path):
    code = (
        "import sys, causalbridge as cb; cb.write(cb.graph('A -> B'), 'a.json'); cb.read('a.json');"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@needs_corpus
def test_the_published_networks_load_and_survive_writing():
    networks = [cb.read(path) for path in (CORPUS / "bif").iterdir()]
    sizes = [8, 11, 20, 27, 37, 70, 76, 223, 441, 724, 1041]
    assert sorted(len(network.graph.nodes) for network in networks) == sizes
    assert all(bif.parse(bif.render(network)) == network for network in networks)
