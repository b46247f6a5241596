"""Whatever a library does, it costs one row."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb
from causalbridge.backends import hooks, wire
from causalbridge.backends.registry import Registry, registry
from causalbridge.backends.worker import Worker
from tests.support.corpus import ROOT
from tests.support.unruly import UNRULY

GRAPH = cb.graph(nodes=["spin", "spin in C", "deadlock", "swallow", "die", "exit", "raise"])
GRAPH = GRAPH.add(nodes=["chatter", "lie", "seed", "fine", "Y"])


def rows(*ways, backend=UNRULY, **options):
    report = cb.crosscheck(
        GRAPH, [cb.DSeparated(way, "Y") for way in ways], backends=[backend], **options
    )
    return [row for row in report.rows if row.backend != "native"]


@pytest.mark.parametrize(
    ("way", "expected", "evidence"),
    [
        ("spin", "timed out", "no answer in 0.3 s"),
        ("spin in C", "timed out", "no answer in 0.3 s"),
        ("deadlock", "timed out", "no answer"),
        ("swallow", "timed out", "no answer"),
        ("die", "crashed", "status 3. last words"),
        ("exit", "crashed", "SystemExit: giving up"),
        ("raise", "crashed", "unterminated subpattern"),
        ("chatter", "right", ""),
        ("lie", "wrong", "no path is open"),
    ],
)
def test_the_next_call_is_unharmed(way, expected, evidence):
    bad, good = rows(way, "fine", timeout=0.3 if expected == "timed out" else 60)
    assert (bad.outcome, good.outcome) == (expected, "right")
    assert evidence in (bad.witness or bad.detail or "")


def test_a_missing_library_is_a_row_with_the_install_command():
    missing = replace(UNRULY, name="absent", requirement="absent>=2", imports=("no_such_module",))
    (row,) = rows("fine", backend=missing)
    assert (row.status, row.verdict) == ("not_installed", "unchecked")
    assert 'pip install "absent>=2"' in row.detail
    (checkup,) = cb.doctor([missing]).backends
    assert (checkup.works, checkup.mend) == (False, row.detail)
    with pytest.raises(cb.BackendError, match="absent is not installed"):
        cb.ask(GRAPH, cb.DSeparated("fine", "Y"), missing)


def test_a_library_that_fails_to_load_is_broken(tmp_path, monkeypatch):
    (tmp_path / "rotten.py").write_text("import no_such_dependency")
    monkeypatch.syspath_prepend(tmp_path)
    (checkup,) = cb.doctor([replace(UNRULY, name="rotten", imports=("rotten",))]).backends
    assert checkup.status == "broken"
    assert "no_such_dependency" in checkup.mend


def test_a_broken_plugin_is_reported_and_harms_no_other(tmp_path):
    (info := tmp_path / "bad-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: bad\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[causalbridge]\nbad = bad_plugin\n")
    (tmp_path / "bad_plugin.py").write_text("1 / 0")
    code = (
        "from causalbridge.backends.registry import *; r = registry(); print(*r.backends, r.broken)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert "pgmpy" in printed
    assert "bad_plugin failed to load (ZeroDivisionError" in printed


def test_hooks_are_documented_and_builtins_are_ordinary_plugins():
    specs = [value for name, value in vars(hooks).items() if name.startswith("causalbridge_")]
    assert len(specs) == 2
    assert all(spec.__doc__ for spec in specs)
    from causalbridge_pgmpy import plugin

    (fresh := Registry()).add(plugin)
    assert fresh.backends == {"pgmpy": registry().backend("pgmpy")}


def test_the_hash_seed_is_the_workers_own():
    def text_hash(seed):
        worker = Worker(UNRULY, hash_seed=seed)
        try:
            return worker.call("misbehave", GRAPH, cb.DSeparated("seed", "Y"), 60).detail
        finally:
            worker.close()

    assert text_hash(0) == text_hash(0) != text_hash(1)


def test_threads_get_their_own_answers():
    ways = ["lie", "fine", "raise"] * 5
    with ThreadPoolExecutor(5) as pool:
        outcomes = [found[0].outcome for found in pool.map(lambda w: rows(w, timeout=60), ways)]
    assert outcomes == ["wrong", "right", "crashed"] * 5


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("way", ["spin", "spin in C"])
def test_a_worker_does_not_outlive_a_killed_host(way):
    code = f"""
import causalbridge as cb
from causalbridge.backends.worker import Worker
from tests.support.unruly import UNRULY
worker = Worker(UNRULY); worker.start(); print(worker._process._popen.pid, flush=True)
worker.call("misbehave", cb.graph(nodes=[{way!r}, "Y"]), cb.DSeparated({way!r}, "Y"), 2)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, cwd=ROOT) as host:
        status = ROOT / f"/proc/{int(host.stdout.readline())}/cmdline"
        time.sleep(0.3)
        host.kill()
    for _ in range(300):
        try:
            if not status.read_bytes():
                return
        except OSError:
            return
        time.sleep(0.1)
    pytest.fail("the worker is still running")


def test_values_cross_the_wire_whole():
    graph = cb.graph([(1, "1"), (1, "<->", "é")], latents="é", positions={1: (0.1, 2)})
    values = [graph, cb.AdjustmentSet(1, "1", exclude="é"), {("a", 1): frozenset({2})}, None]
    assert wire.decode(wire.encode(values)) == values
    table = pd.DataFrame({"a": [0.1, np.nan], 2: [True, False], "c": pd.Categorical(["u", "t"])})
    pd.testing.assert_frame_equal(wire.decode(wire.encode(table)), table)
