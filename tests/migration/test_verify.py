"""`migrate --verify`. Set CAUSALBRIDGE_OLD_PYTHON to an environment with pgmpy 0.1 to run all."""

import json
import os
import sys
from pathlib import Path

import pytest

import causalbridge as cb
from causalbridge.cli import main

OLD = os.environ.get("CAUSALBRIDGE_OLD_PYTHON")
PROGRAMS = Path(__file__).with_name("programs")

MODULE = """
from pgmpy.base import DAG
from pgmpy.inference import CausalInference

inference = CausalInference(DAG([("X", "M"), ("M", "Y")]))
"""
SCRIPT = """
from study.model import inference

print(inference.is_valid_adjustment_set(["X"], ["Y"], []))
print(inference.is_valid_adjustment_set(["X"], ["Y"], ["M"]))
"""
WRITER = """
import pathlib
from causallearn.search.ConstraintBased.PC import pc
from . import NAME

pathlib.Path(NAME).write_text(pc.__module__)
"""
# It stands for a release that treats the same code differently.
UNSTEADY = """
import pathlib
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.PC import pc

a, b = GraphNode("a"), GraphNode("b")
dag = Dag([a, b])
if pathlib.Path("ran").exists():
    dag.add_directed_edge(a, b)
pathlib.Path("ran").touch()
dag.is_dseparated_from(a, b, [])
"""


def test_rewritten_modules_stand_in_before_they_are_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("study").mkdir()
    for name, text in {"study/__init__.py": "", "study/model.py": MODULE, "go.py": SCRIPT}.items():
        Path(name).write_text(text)
    options = ["--to", "bridge", "--verify", "--python", sys.executable, "--json"]
    assert main(["migrate", "go.py", "study", *options]) == 0
    (run,) = json.loads(capsys.readouterr().out)["verified"]
    assert [each["outcome"] for each in run["answers"]] == ["same", "mended"]
    assert Path("study/model.py").read_text() == MODULE


def test_a_changed_answer_fails_and_nothing_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("go.py").write_text(UNSTEADY)
    options = ["--to", "bridge", "--verify", "--python", sys.executable, "--write"]
    assert main(["migrate", "go.py", *options]) == 1
    assert "changed: d_separated(x=a, y=b, given={}) was no, is yes" in capsys.readouterr().out
    assert Path("go.py").read_text() == UNSTEADY


def test_a_packages_module_runs_as_one_and_leaves_the_originals_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study").mkdir()
    Path("study/__init__.py").write_text("NAME = 'out.txt'")
    Path("study/go.py").write_text(WRITER)
    with pytest.raises(cb.BridgeError, match="not a program"):
        cb.migrate("study/go.py", verify="nowhere")
    assert not Path("out.txt").exists()
    result = cb.migrate("study/go.py", to="bridge", verify=sys.executable)
    assert result.changed
    assert result.verified
    assert Path("out.txt").read_text().startswith("causallearn.")


@pytest.mark.parametrize(
    ("text", "passes"),
    [("print(1)", True), ("import os; print(os.getpid())", False), ("1/0", False)],
)
def test_with_no_answers_the_output_and_the_exit_decide(tmp_path, text, passes):
    (tmp_path / "go.py").write_text(text)
    assert cb.migrate(tmp_path / "go.py", verify=sys.executable).verified == passes


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--verify"], "go together"), (["--verify", "--python", "nowhere"], "not a program")],
)
def test_bad_options(tmp_path, capsys, options, message):
    (tmp_path / "go.py").touch()
    assert main(["migrate", str(tmp_path / "go.py"), *options]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.skipif(not OLD, reason="CAUSALBRIDGE_OLD_PYTHON names no old environment")
def test_against_an_old_release():
    assert cb.migrate(PROGRAMS / "bayesian_model_query.py", verify=OLD).verified
    assert not cb.migrate(PROGRAMS / "silent" / "latent_node.py", verify=OLD).verified


def test_a_notebook(tmp_path):
    cells = ["pip install pgmpy", MODULE, 'inference.is_valid_adjustment_set(["X"], ["Y"], [])']
    notebook = {"cells": [{"cell_type": "code", "source": text} for text in cells]}
    (path := tmp_path / "study.ipynb").write_text(json.dumps(notebook))
    (run,) = cb.migrate(path, to="bridge", verify=sys.executable).verifications
    assert ([pair.outcome for pair in run.pairs], run.passed) == (["same"], True)


def test_a_worker_runs_the_rewritten_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("go.py").write_text("""
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_all_start_methods, get_context
from causallearn.search.ConstraintBased.PC import pc

def work():
    with open("seen", "a") as seen:
        print(pc.__module__.split(".")[0], __file__.endswith("go.py"), file=seen)

if __name__ == "__main__":
    method = "forkserver" if "forkserver" in get_all_start_methods() else "spawn"
    ProcessPoolExecutor(1, get_context(method)).submit(work).result()
""")
    assert main(["migrate", "go.py", "--to", "bridge", "--verify", "--python", sys.executable]) == 0
    assert Path("seen").read_text() == "causalbridge_causallearn True\ncausallearn True\n"
