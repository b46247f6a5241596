import ast
import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from hatchling.builders.wheel import WheelBuilder

import causalbridge as cb
from causalbridge.backends.worker import Job, shared_worker
from causalbridge.crosscheck.fuzzing.cases import random_graph
from causalbridge.crosscheck.fuzzing.lanes import Lane
from causalbridge.testing import conformance
from tests.support.corpus import ROOT
from tests.support.planted import PLANTED
from tests.support.unruly import UNRULY

EXAMPLE = ROOT / "examples/networkx_backend"


def output_of(script, **environment):
    command = [sys.executable, script]
    return subprocess.check_output(command, text=True, env=os.environ | environment, timeout=120)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    queries = ["is_adjustment_set", "adjustment_set"]
    return cb.fuzz(
        cases=200, out=tmp_path_factory.mktemp("out"), backends=[PLANTED], queries=queries
    )


def test_a_planted_fault_is_shrunk_to_its_least_graph(planted):
    (row,) = [row for row in planted.rows if "is a mediator" in row.witness]
    assert cb.graph(row.extra["graph"]) == cb.graph("X -> A -> Y")
    assert (row.verdict, row.arguments["z"]) == ("wrong", ("A",))
    assert row.extra["cases"] > 1
    printed = output_of(row.extra["script"], PYTHONPATH=str(ROOT))
    assert "It gives: {A} is valid\nRight: {A} is not valid\nWhy: A is a mediator" in printed


def test_a_fault_that_only_another_hash_seed_shows(planted):
    (row,) = [row for row in planted.rows if row.call == "depends on the hash seed"]
    assert (row.verdict, row.extra["depends_on"]) == ("incomplete", ["hash seed"])
    assert "It gives: no set exists" in output_of(row.extra["script"], PYTHONPATH=str(ROOT))


def test_every_case_is_counted(planted):
    (totals,) = planted.backends
    assert totals["tried"] == sum(sum(call["outcomes"].values()) for call in planted.calls) >= 400
    assert totals["failed"] == sum(row.extra["cases"] for row in planted.rows)


def test_hangs_and_awkward_names():
    rows = {
        r.call: r for r in cb.fuzz(cases=25, backends=[PLANTED], queries="d_separated", seed=1).rows
    }
    hang, crash = rows["hangs on a collider"], rows["trips on a space"]
    assert (hang.status, len(cb.graph(hang.extra["graph"]).edges)) == ("timed_out", 2)
    assert (crash.status, len(cb.graph(crash.extra["graph"]).nodes)) == ("crashed", 2)
    assert "log income" in crash.extra["graph"]


def test_a_slow_call_is_not_said_to_hang():
    lane = Lane(PLANTED, None, 0, 0, [call := ("markov_blanket", "slow on many nodes")], 12)
    progress = lane.start(0).advance(600, set()).progress[call]
    assert 8 in {len(random_graph(Random(f"0 0 {k}")).nodes) for k in range(12)}
    assert (set(progress.outcomes), lane.findings) == ({"right"}, {})


def test_a_batch_pins_a_death_on_its_cause_and_stops_at_a_hang():
    graph = cb.graph(nodes=["fine", "die", "deadlock", "Y"])

    def statuses(*ways):
        jobs = [
            Job("misbehave", graph, cb.DSeparated(way, "Y"), 0.2 if way == "deadlock" else 60)
            for way in ways
        ]
        return [reply.status for reply in shared_worker(UNRULY).call_many(jobs)]

    assert statuses("fine", "die", "fine") == ["answered", "crashed", "answered"]
    assert statuses("fine", "deadlock", "fine") == ["answered", "timed_out"]


def test_a_calls_cases_do_not_depend_on_the_other_calls(planted):
    alone = cb.fuzz(cases=200, backends=[PLANTED], queries="is_adjustment_set")
    assert alone.calls == [call for call in planted.calls if call["query"] == "is_adjustment_set"]


def test_a_second_graph_among_the_arguments_is_shrunk_too():
    (row,) = cb.fuzz(cases=40, backends="pgmpy", queries="markov_equivalent").rows
    assert len(row.arguments["other"].edges) == 3


def test_the_conformance_kit_fails_a_faulty_call():
    checks = {str(check): check for check in conformance(PLANTED)}
    checks["loads"]()
    with pytest.raises(AssertionError, match="A is a mediator"):
        checks["is_adjustment_set: forgets descendants"]()


@pytest.mark.parametrize("backend", ["pgmpy", "dowhy", "causal-learn"])
def test_our_own_adapters_are_lazy_and_convert(backend):
    for check in conformance(backend, cases=30)[:3]:
        check()


def test_a_dask_cluster_finds_the_same(planted):
    from distributed import Client
    from joblib import parallel_config

    settings = {
        "n_workers": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "threads_per_worker": 1,
    }
    with Client(**settings), parallel_config(backend="dask"):
        found = cb.fuzz(
            cases=200, backends=[PLANTED], queries=["is_adjustment_set", "adjustment_set"]
        )
    assert found.calls == planted.calls
    assert [row.witness for row in found.rows] == [row.witness for row in planted.rows]


@pytest.mark.parametrize(
    ("backend", "query", "call", "gives"),
    [
        ("pgmpy", "meek", "apply_meeks_rules", "It gives: {'directed'"),
        ("dowhy", "instruments", "instrumental", "It gives: ['U']"),
        (
            "causal-learn",
            "minimal_separator",
            "Dag.get_sepset",
            "TypeError: GraphUtils.get_sepset()",
        ),
    ],
)
def test_a_script_imports_only_its_library_and_shows_the_fault(
    tmp_path, backend, query, call, gives
):
    found = cb.fuzz(cases=60, out=tmp_path, backends=backend, queries=query)
    script = next(r for r in found.rows if call in r.call and "X1" not in r.extra["graph"]).extra[
        "script"
    ]
    source = Path(script).read_text(encoding="utf-8")
    assert "causalbridge" not in ast.unparse(ast.parse(source))
    assert gives in output_of(script)


def test_the_example_plugin_is_found_conforms_and_gets_no_finding_in_10_000_cases(tmp_path):
    (wheel,) = WheelBuilder(str(EXAMPLE)).build(directory=str(tmp_path), versions=["standard"])

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-m", *map(str, arguments)]
        return subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)

    run("pip", "install", "--no-deps", "--no-index", "--target", "site", wheel)
    assert "4 passed" in run(
        "pytest", "-c", os.devnull, "-p", "no:cacheprovider", EXAMPLE / "test_conformance.py"
    )
    found = json.loads(run("causalbridge", "fuzz", "--backend=networkx", "--cases=5000", "--json"))
    assert found["rows"] == []
    assert sum(call["outcomes"]["right"] for call in found["calls"]) >= 10_000


def test_bad_arguments_name_their_cause(tmp_path):
    with pytest.raises(cb.QueryError, match="discover has no random cases"):
        cb.fuzz(cases=1, queries="discover")
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(cb.QueryError, match="Cannot make the folder"):
        cb.fuzz(cases=1, out=tmp_path / "taken")
