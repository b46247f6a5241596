"""Ctrl-C in each long command leaves no process, no damaged file, and the rows so far."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends signals to a process group")

HANGING = "D -> X -> C <- D; Y"
WAITING = """
import pathlib, time
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode
a, b = GraphNode("a"), GraphNode("b")
Dag([a, b]).is_dseparated_from(a, b, [])
pathlib.Path("ready").touch()
time.sleep(600)
"""
ASK = "-x X -y Y --given C --backend causal-learn --timeout 600"
OLD_CODE = "from pgmpy.models import BayesianModel\n" + "BayesianModel([]).add_edge(1, 2)\n" * 300


def data(folder, rows, columns):
    values = np.random.default_rng(0).normal(size=(rows, columns)).cumsum(axis=1)
    names = ["X", "Y", *(f"Z{k}" for k in range(columns - 2))]
    pd.DataFrame(values.round(3), columns=names).to_csv(folder / "data.csv", index=False)


def project(folder):
    (folder / "code").mkdir()
    for k in range(500):
        (folder / "code" / f"script{k}.py").write_text(OLD_CODE)


# Each command, what it needs, and how many seconds of CPU show that it is under way.
COMMANDS = {
    f"check g.txt {ASK} --json": (None, 3),
    "fuzz --seconds 600 --backend causal-learn --jobs 2 --json": (None, 7),
    "discover data.csv --bootstrap 1000000 --jobs 2 -o kept.json": ((500, 10), 6),
    "estimate front.txt data.csv -x X -y Z9 --method formula": ((200_000, 12), 1.2),
    "report --data data.csv -x X -y Y -o kept.html": ((2000, 20), 2),
    "migrate code --write": (project, 2),
    "audit --json waiting.py": (None, None),
}


def family(process):
    try:
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def cpu_seconds(process):
    total = 0
    for each in family(process):
        try:
            total += sum(each.cpu_times()[:2])
        except psutil.NoSuchProcess:
            continue
    return total


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stopped(command, folder, stop):
    needs, seconds = COMMANDS[command]
    if needs:
        needs(folder) if callable(needs) else data(folder, *needs)
    chain = " -> ".join(["Y", "Z0", "X", *(f"Z{k}" for k in range(1, 10))])
    texts = {"g.txt": HANGING, "kept.json": "kept", "kept.html": "kept", "waiting.py": WAITING}
    for name, text in (texts | {"front.txt": f"{chain}; Y <-> X; Y <-> Z9"}).items():
        (folder / name).write_text(text)
    before = files(folder)
    process = psutil.Popen(
        [sys.executable, "-m", "causalbridge", *command.split()],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell that runs the tests in the background has them ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while cpu_seconds(process) < seconds if seconds else not (folder / "ready").exists():
            assert process.poll() is None, process.communicate()
            time.sleep(0.05)
        started = family(process)
        stop(process.pid)
        output, errors = process.communicate(timeout=60)
        psutil.wait_procs(started, timeout=20)
        assert [p.cmdline() for p in started if p.is_running() and p.status() != "zombie"] == []
    finally:
        for each in family(process):
            each.kill()
    (folder / "ready").unlink(missing_ok=True)
    # Python itself ends by the signal if it came during an `exec`. A shell shows that as 130 too.
    assert process.returncode in (130, -signal.SIGINT), errors
    assert files(folder) == before
    assert errors.endswith("causalbridge: interrupted\n")
    return output, errors


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split()[0])
def test_ctrl_c(command, tmp_path):
    output, errors = stopped(command, tmp_path, lambda pid: os.killpg(pid, signal.SIGINT))
    assert "Traceback" not in errors or command.startswith("audit")  # There it is the script's.
    if "--json" in command:
        report = json.loads(output)
        assert report["calls"] if command.startswith("fuzz") else report["rows"]


def test_a_request_to_terminate_is_taken_as_ctrl_c(tmp_path):
    output, _ = stopped(
        "audit --json waiting.py", tmp_path, lambda pid: os.kill(pid, signal.SIGTERM)
    )
    assert [row["verdict"] for row in json.loads(output)["rows"]] == ["right"]
