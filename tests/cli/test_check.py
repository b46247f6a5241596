import json
import os
import subprocess
import sys

import pytest

import causalbridge as cb
from causalbridge.cli import main
from tests.support.corpus import CORPUS, ROOT, needs_corpus

EXAMPLE = ROOT / "examples/smoking.dagitty"
LIBRARIES = {"pgmpy", "dowhy", "causal-learn"}


@pytest.fixture
def run(capsys):
    def command(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return command


def test_the_report_leads_with_the_answer_and_fits_a_screen(run):
    status, out, _ = run("check", EXAMPLE)
    assert status == 0
    assert out.startswith("Effect of Smoking on Cancer: adjust for {Age, Pollution}")
    assert "Tar is a mediator: Smoking -> Tar -> Cancer" in out
    assert "Advertising is latent" in out
    assert len(out.splitlines()) <= 30


@pytest.mark.parametrize(
    ("backend", "query", "call"),
    [
        ("pgmpy", "implied_independencies", "DAG.get_independencies"),
        ("dowhy", "adjustment_set", 'identify_effect(method_name="efficient-adjustment")'),
    ],
)
def test_the_battery_says_what_it_skips_and_naming_the_query_runs_it(backend, query, call):
    graph = cb.graph(" -> ".join("ABCDEFGHIXMY")).replace(treatments="X", outcomes="Y")
    battery = cb.crosscheck(graph, backends=backend)
    assert {row.status for row in battery if row.call == call} == {"unsupported"}
    assert "skipped as slow" in battery.text()
    named = cb.crosscheck(graph, query, backends=backend, timeout=60)
    assert {row.verdict for row in named if row.call == call} == {"right"}


def test_json_rows_and_strict(run):
    arguments = ["check", EXAMPLE, "--json", "--strict", "--timeout", 60, "-z"]
    status, out, _ = run(*arguments, "Age,Pollution,Tar")
    rows = json.loads(out)["rows"]
    assert status == 1
    assert {row["backend"] for row in rows} == {"native", *LIBRARIES}
    wrong = next(row for row in rows if row["verdict"] == "wrong")
    assert wrong == {
        "query": "is_adjustment_set",
        "arguments": {"x": ["Smoking"], "y": ["Cancer"], "z": ["Age", "Pollution", "Tar"]},
        "backend": "pgmpy",
        "version": "1.1.2",
        "call": "CausalInference.is_valid_adjustment_set",
        "status": "answered",
        "verdict": "wrong",
        "answer": True,
        "witness": "Tar is a mediator: Smoking -> Tar -> Cancer",
        "detail": None,
    }
    lacking = next(row for row in rows if row["backend"] == "causal-learn")
    assert (lacking["status"], lacking["verdict"]) == ("unsupported", "unchecked")
    assert run(*arguments, "Age", "-z", "Income")[0] == 0


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Smoking -> Y", "-x smokng -y Y", "Did you mean 'Smoking'"),
        ("X -> Y", "-x X -y X", "named twice"),
        ("X -> Y", "-x X", "No outcome is named"),
        ("X -> Y", "-x X -y Y --latent X", "treatment 'X' is latent"),
        ("X -> Y", "-x X -y Y --given Y", "named twice"),
        ("X o-> Y", "-x X -y Y --query frontdoor_set", "not defined on a graph of kind PAG"),
        ("X -> Y", "--query adjustmnt_set", "Did you mean 'adjustment_set'"),
        ("X -> Y", "--backend dowy", "Did you mean 'dowhy'"),
        ("X -> Y", "--timeout 0", "positive number"),
        ("dag {\n X -> -> Y }", "", "line 2, column 7"),
        ("X -> Y -> X", "", "cycle"),
        (None, "", "g.txt"),
    ],
)
def test_bad_input_gives_one_message(run, tmp_path, text, options, message):
    if text:
        (tmp_path / "g.txt").write_text(text)
    status, out, err = run("check", tmp_path / "g.txt", *options.split())
    assert (status, out) == (2, "")
    assert message.lower() in err.lower()
    assert "Traceback" not in err


def test_integer_names_on_the_command_line(run, tmp_path):
    cb.write([(0, 1), (0, 2), (1, 2)], tmp_path / "g.json")
    _, out, _ = run("check", tmp_path / "g.json", "-x", 1, "-y", 2, "--backend", "native")
    assert out.startswith("Effect of 1 on 2: adjust for {0}")


def test_names_stay_text_in_the_notebook_and_the_terminal():
    name = "<script>\x1b[2J"
    report = cb.crosscheck([(name, "X"), (name, "Y"), ("X", "Y")], x="X", y="Y", backends=[])
    assert "<script>" not in report._repr_html_()
    assert "&lt;script&gt;" in report._repr_html_()
    assert "\x1b" not in str(report)


def test_a_name_outside_the_terminals_encoding_is_escaped(tmp_path):
    (path := tmp_path / "g.txt").write_text("X -> 死亡; X <- Z -> Y", encoding="utf-8")
    command = [sys.executable, "-m", "causalbridge", "convert", path, "--to", "dagitty"]
    narrow = os.environ | {"PYTHONIOENCODING": "ascii:surrogateescape"}
    assert rb"\u6b7b\u4ea1" in subprocess.check_output(command, env=narrow)


def test_convert(run, tmp_path):
    assert run("convert", EXAMPLE, tmp_path / "g.dot")[0] == 0
    assert cb.read(tmp_path / "g.dot") == cb.read(EXAMPLE)
    assert cb.graph(run("convert", EXAMPLE, "--to", "gml")[1]) == cb.read(EXAMPLE)
    status, _, err = run("convert", EXAMPLE, tmp_path / "g.csv")
    assert (status, (tmp_path / "g.csv").exists()) == (2, False)
    assert "Advertising" in err


def test_doctor(run):
    backends = json.loads(run("doctor", "--json")[1])["backends"]
    assert {each["backend"] for each in backends if each["works"] and each["version"]} >= LIBRARIES


def test_import_and_help_load_nothing_heavy():
    code = """
import contextlib, sys, causalbridge as cb, causalbridge.cli
with contextlib.suppress(SystemExit):
    causalbridge.cli.main(["--help"])
cb.crosscheck, cb.adjustment_set("X -> Y", "X", "Y")
print({"pgmpy", "dowhy", "causallearn", "numba", "numpy", "pandas", "scipy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


def test_every_public_name_loads():
    assert all(getattr(cb, name) is not None for name in cb.__all__)
    assert all(map(callable, [cb.graph, cb.crosscheck]))


@needs_corpus
@pytest.mark.parametrize(
    "name", ["dagitty/shrier_2008.dagitty", "dot/citcom_lr91.dot", "gml/dowhy_falsify_g_true.gml"]
)
def test_published_graphs_reach_all_three_libraries(run, name):
    rows = json.loads(run("check", CORPUS / name, "--json", "--timeout", 1)[1])["rows"]
    assert {row["backend"] for row in rows if row["verdict"] == "right"} >= LIBRARIES
    assert all(row["witness"] for row in rows if row["verdict"] == "wrong")
