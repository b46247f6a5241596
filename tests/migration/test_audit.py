"""Audit finds faults at their lines, and leaves the program and the libraries as they were."""

import json
import os
import runpy
import subprocess
import sys
import threading
import traceback
import warnings
from importlib import import_module
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest
from causallearn.search.ConstraintBased.PC import pc
from dowhy import CausalModel
from pgmpy import causal_discovery
from pgmpy.base import DAG
from pgmpy.inference import CausalInference

import causalbridge as cb
from causalbridge.backends.registry import registry
from causalbridge.backends.watches import watches_of
from causalbridge.migration.auditing import recording
from causalbridge.migration.auditing.judging import rows_of
from causalbridge.migration.auditing.taps import defined_in

CHAIN = [("X", "M"), ("M", "Y")]
PROGRAMS = Path(__file__).with_name("audited")
UNDIRECTED = 'graph [node [id 0 label "X"] node [id 1 label "Y"] edge [source 0 target 1]]'

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")


def audited(name):
    with cb.audit() as report:
        runpy.run_path(str(PROGRAMS / name))
    return report


def marked_lines(name, mark):
    lines = (PROGRAMS / name).read_text().splitlines()
    return {number for number, line in enumerate(lines, 1) if line.endswith(f"# {mark}")}


def command(*arguments, cwd, **more):
    run = [sys.executable, "-m", "causalbridge", "audit", *arguments]
    return subprocess.run(run, cwd=cwd, capture_output=True, timeout=200, **more)


def table(*names):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(50, len(names))), columns=names)


def test_each_fault_is_found_at_its_line():
    report = audited("faulty.py")
    assert {row.extra["line"] for row in report.failures} == marked_lines("faulty.py", "wrong")
    unchecked = {row.extra["line"] for row in report if row.verdict == "unchecked"}
    assert unchecked == marked_lines("faulty.py", "not checked")
    for evidence in (
        "M is a mediator: X -> M -> Y",
        "U is latent",
        "sum_{U}",
        "right:  not identifiable",
        "it drops X <-> Y",
        "it drops Z -> X; Z -> Y",
        "it drops exposure_a -> X and invents _a -> X",
        "it takes as observed U",
        "ignores the evidence",
    ):
        assert evidence in str(report)
    assert json.loads(json.dumps(report.to_dict()))["rows"][0]["file"].endswith("faulty.py")


def test_every_answer_of_a_correct_program_is_right():
    report = audited("correct.py")
    assert all(row.verdict == "right" for row in report), report
    assert {row.extra["line"] for row in report} == marked_lines("correct.py", "right")


def test_only_the_outermost_call_is_recorded():
    with cb.audit() as report:
        CausalInference(DAG([*CHAIN, ("Z", "X")])).get_all_frontdoor_adjustment_sets("X", "Y")
    assert [row.call for row in report] == ["CausalInference.get_all_frontdoor_adjustment_sets"]


def test_an_answer_is_judged_on_the_graph_as_it_then_was():
    dag, given = DAG(CHAIN), ["M"]
    with cb.audit() as report:
        dag.is_dconnected("X", "Y", given)
        dag.add_edge("X", "Y")
        given.clear()
    assert [(row.verdict, row.answer) for row in report] == [("right", True)]


def test_names_taken_earlier_and_other_threads_are_heard():
    ask, search = DAG(CHAIN).is_dconnected, pc
    with cb.audit() as outer, cb.audit() as inner:
        thread = threading.Thread(target=lambda: ask("X", "Y"))
        thread.start()
        thread.join()
        search(table("a", "b").to_numpy(), show_progress=False)
    assert [row.call for row in outer] == [row.call for row in inner] == ["DAG.is_dconnected", "pc"]


def test_all_is_restored_after_an_error_which_shows_no_frame_of_ours():
    def state():
        function = DAG.is_dconnected
        return function, function.__code__, function.__kwdefaults__, dict(vars(function))

    before, finders = state(), list(sys.meta_path)
    with pytest.raises(ValueError, match="nowhere") as raised, cb.audit() as report:
        DAG(CHAIN).is_dconnected("X", "Y", ["nowhere"])
    assert (state(), sys.meta_path) == (before, finders)
    assert [frame.name for frame in traceback.extract_tb(raised.tb)][1] == "is_dconnected"
    assert "not checked  DAG.is_dconnected: it raised ValueError" in str(report)


def test_a_warning_still_names_the_programs_line():
    with cb.audit(), warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        CausalInference(DAG(CHAIN)).is_valid_backdoor_adjustment_set("X", "Y")
    assert heard[-1].filename == __file__


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: DAG([("U", "X")], latents={"U"}).is_dconnected("X", "U"), "latent end"),
        (lambda: DAG(CHAIN).is_dconnected("X", "Y", ["X"]), "'X'"),
        (lambda: DAG([((0, 1), (0, 2))]).is_dconnected((0, 1), (0, 2)), "string or an integer"),
        (lambda: CausalInference(DAG(CHAIN)).is_valid_adjustment_set(iter("X"), "Y", []), "once"),
        (lambda: CausalModel(table("X", "Y"), "X", "Y", UNDIRECTED), "both ways"),
        (lambda: CausalModel(table("X", "Y"), "X", "Y", "graph { X -- Y }"), "both ways"),
        (lambda: CausalModel(table("X", "Y"), "X", "Y", "digraph {X -> Y [dir=back]}"), "draws"),
    ],
)
def test_a_convention_or_an_unsound_question_is_never_called_wrong(call, reason):
    with cb.audit() as report:
        call()
    assert [row.verdict for row in report] == ["unchecked"]
    assert reason in report.rows[0].detail


def test_a_table_past_the_limit_is_not_recorded(monkeypatch):
    monkeypatch.setattr(recording, "MOST_CELLS", 99)
    with cb.audit() as report:
        pc(table("a", "b").to_numpy(), show_progress=False)
    assert "over 99 cells" in report.rows[0].detail


def test_a_drop_in_is_not_taken_for_the_library():
    from causalbridge_pgmpy import CausalInference

    with cb.audit() as report:
        CausalInference(DAG(CHAIN)).is_valid_backdoor_adjustment_set("X", "Y", ["M"])
    assert [(row.backend, row.answer) for row in report] == [("native", False)]


def test_each_watch_names_a_function_of_the_current_releases():
    missing = {
        watch.call
        for backend in registry().backends.values()
        for watch in watches_of(backend)
        if "PNL" not in watch.module  # It needs torch.
        and not defined_in(import_module(watch.module), watch.call)
    }
    assert {call for call in missing if not call.startswith("BayesianNetwork.")} == {"PDAG.to_dag"}


def test_a_loop_records_its_graph_once_and_a_line_has_a_limit(tmp_path, monkeypatch):
    dag, journal = DAG([*CHAIN, ("a long name", "X")]), tmp_path / "journal"
    monkeypatch.setattr(recording, "MOST_BYTES", 20_000)
    with recording.recording(registry().backends.values(), journal):
        for _ in range(200):
            dag.is_dconnected("X", "Y")
    lines = journal.read_bytes().splitlines()
    rows = list(rows_of(lines))
    assert sum(b"a long name" in line for line in lines) == 1
    assert (len(rows), rows[9].verdict, "have filled" in rows[-1].detail) == (200, "right", True)


def test_audit_adds_nothing_to_the_log(caplog):
    def logged():
        caplog.clear()
        causal_discovery.PC(n_jobs=1, show_progress=False).fit(table("a", "b"))
        return caplog.messages

    caplog.set_level("DEBUG", "pgmpy")
    with cb.audit() as report:
        under = logged()
    assert (under, report.summary()) == (logged(), "1 answer: 1 right.")


def test_a_module_that_closes_descriptors_forks_and_moves(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/edges.py").write_text("EDGES = [('X', 'M'), ('M', 'Y')]")
    script = """
        import multiprocessing, os, sys
        print(sys.argv, sys.path, __spec__.name, "numpy" in sys.modules, flush=True)
        from pgmpy.base import DAG
        from .edges import EDGES

        def ask(given):
            return DAG(EDGES).is_dconnected("X", "Y", given)

        os.closerange(3, 100)
        os.chdir("study")
        with open("kept", "w+") as first, open("kept", "a") as second:
            print(ask([]), repr(first.read()), flush=True)
        if os.name == "posix":
            with multiprocessing.get_context("fork").Pool(2) as pool:
                print(pool.map(ask, [[], ["M"]]))
    """
    (tmp_path / "study/__main__.py").write_text(dedent(script))
    plain = subprocess.run([sys.executable, "-m", "study", "-m"], cwd=tmp_path, capture_output=True)
    under = command("-m", "study", "-m", cwd=tmp_path)
    assert (under.stdout, under.returncode) == (plain.stdout, 0)
    assert (b"3 right." if os.name == "posix" else b"1 right.") in under.stderr


WORKERS = """
import multiprocessing, sys
from joblib import Parallel, delayed
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode

a, b = GraphNode("a"), GraphNode("b")
dag = Dag([a, b])
dag.is_dseparated_from(a, b, [])  # heard

def ask(given):
    return dag.is_dseparated_from(a, b, given)  # heard

if __name__ == "__main__":
    if sys.argv[1] == "joblib":
        print(Parallel(2)([delayed(ask)([]), delayed(dag.is_dseparated_from)(a, b, [])]))  # joblib
    else:
        with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:  # pool
            print(pool.apply(ask, [[]]), pool.apply(dag.is_dseparated_from, [a, b, []]))
"""


@pytest.mark.parametrize("kind", ["spawn", "joblib", *["forkserver"] * (os.name == "posix")])
def test_workers_are_heard_however_they_start(tmp_path, kind):
    (tmp_path / "main.py").write_text(WORKERS)
    report = cb.audit_program(tmp_path / "main.py", [kind])
    marks = "# heard", "# joblib" if kind == "joblib" else "# pool"
    lines = [n for n, line in enumerate(WORKERS.split("\n"), 1) if line.endswith(marks)]
    assert (sorted(row.extra["line"] for row in report), report.status) == (lines, 0)


def test_the_magics_on_which_a_notebook_depends(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/helper.py").write_text("import sys\ngiven = sys.argv[1]")
    cells = [
        "%%bash\necho it's (",
        "folder = 'inner'\nif folder:\n    %cd $folder\n    !pip install \\\n      nothing",
        "%run helper.py 7\n%env SIZE=3\nwords = !echo a=b\nlen?\ntwo = %time 1 + 1",
        "get_ipython().run_line_magic('matplotlib', 'inline')\nimport asyncio, os",
        "await asyncio.sleep(0)\nprint(given, os.environ['SIZE'], words, two)",
        "1 / 0",
        "print('too far')",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": text} for text in cells]}
    (tmp_path / "study.ipynb").write_text(json.dumps(notebook))
    done = command("study.ipynb", cwd=tmp_path, text=True)
    assert (done.stdout, done.returncode) == ("7 3 ['a=b'] 2\n", 1)
    assert "#cell2: !pip install" in done.stderr
    assert '#cell6", line 1' in done.stderr
    assert "auditing" not in done.stderr


def test_output_arguments_and_exit_are_the_scripts_own(tmp_path):
    (tmp_path / "beside.py").write_text("EDGES = [('X', 'M'), ('M', 'Y')]")
    script = """
        import atexit, pickle, sys
        from beside import EDGES
        from pgmpy.base import DAG
        from pgmpy.inference import CausalInference

        def ask():
            print(CausalInference(DAG(EDGES)).is_valid_backdoor_adjustment_set("X", "Y"))

        atexit.register(pickle.loads(pickle.dumps(ask)))
        print(sys.argv, __name__, __file__, sys.path, input(), sorted(globals()))
        sys.stdout.buffer.write(b"\\xff\\r\\n")
        sys.exit(7)
    """
    (tmp_path / "main.py").write_text(dedent(script))
    arguments = ["./main.py", "--json", "a b", "--", "-h"]
    options = {"cwd": tmp_path, "input": b"typed\n"}
    plain = subprocess.run([sys.executable, *arguments], capture_output=True, **options)
    under = command(*arguments, **options)
    assert (under.stdout, under.returncode) == (plain.stdout, 7)
    assert under.stderr.startswith(plain.stderr)
    assert b"1 answer: 1 right." in under.stderr


def test_a_notebook_with_json_and_strict(tmp_path):
    cells = [
        ("markdown", "# Is M a control?"),
        ("code", "pip install x\n!echo skipped\nfrom pgmpy.inference import CausalInference"),
        ("code", "%%bash\nls *"),
        ("code", 'from pgmpy.base import DAG\ntext = """\n% kept\n"""\ndisplay(text.strip())'),
        (
            "code",
            "%%time\nci = CausalInference(DAG([('X', 'M'), ('M', 'Y')]))\n"
            "%time ci.is_valid_backdoor_adjustment_set('X', 'Y', ['M'])",
        ),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": [text]} for kind, text in cells]}
    (tmp_path / "study.ipynb").write_text(json.dumps(notebook))
    done = command("--json", "--strict", "study.ipynb", cwd=tmp_path, text=True)
    (row,) = json.loads(done.stdout)["rows"]
    assert (row["file"], row["cell"], row["line"], row["verdict"]) == ("study.ipynb", 5, 3, "wrong")
    assert done.returncode == 1
    for said in ("% kept", "#cell2: !echo skipped", "#cell3: %%bash"):
        assert said in done.stderr


@pytest.mark.parametrize("script", ["def f():\n    1 / 0\nf()", "x = (", "import os; os._exit(3)"])
def test_a_failing_script_fails_as_it_would_alone(tmp_path, script):
    (tmp_path / "main.py").write_text(script)
    plain = subprocess.run([sys.executable, "main.py"], cwd=tmp_path, capture_output=True)
    under = command("main.py", cwd=tmp_path)
    assert under.returncode == plain.returncode
    assert under.stderr.startswith(plain.stderr)


@pytest.mark.parametrize(("name", "cause"), [("no.py", "not a file"), ("a.ipynb", "not a note")])
def test_what_cannot_run_is_refused(tmp_path, name, cause):
    (tmp_path / "a.ipynb").write_text("print(1)")
    done = command(name, cwd=tmp_path, text=True)
    assert (done.returncode, cause in done.stderr) == (2, True)
