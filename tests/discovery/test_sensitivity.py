"""Sweeps and the bootstrap, in one process and on a Dask cluster."""

import joblib
import numpy as np
import pytest

import causalbridge as cb
from tests.support.simulated import five_nodes, linear_table


def weak_link():
    return linear_table({("A", "B"): 1, ("B", "C"): 0.07}, "ABC", 400, seed=1)


def test_a_sweep_holds_each_single_run():
    levels = [1e-6, 0.01, 0.6]
    found = cb.discover(weak_link(), alpha=levels)
    singles = [cb.discover(weak_link(), alpha=alpha) for alpha in levels]
    assert list(found.sweep.runs) == singles
    assert found.graph == singles[0].graph
    edges = [set(single.graph.edges) for single in singles]
    assert set(found.sweep.common) == set.intersection(*edges)
    assert set(found.sweep.any) == set.union(*edges) != set.intersection(*edges)
    assert found.sweep.common_adjacencies == (("A", "B"),)


def test_a_sweep_over_scores_and_penalties():
    found = cb.discover(five_nodes() > 0, "ges", score=["bic", "mixed"], penalty=np.array([1, 500]))
    assert [(run.settings["score"], run.settings["penalty"]) for run in found.sweep.runs] == [
        (score, penalty) for score in ("discrete-bic", "mixed-bic") for penalty in (1, 500)
    ]
    assert found.sweep.any
    assert not found.sweep.common


def test_the_bootstrap_tells_a_strong_edge_from_a_weak_one():
    found = cb.discover(weak_link(), alpha=0.1, bootstrap=60)
    joined = found.adjacency_frequencies
    assert joined["A", "B"] == 1
    assert 0 < joined["B", "C"] < 0.9
    assert found.frequencies == cb.discover(weak_link(), alpha=0.1, bootstrap=60).frequencies
    assert (
        found.frequencies != cb.discover(weak_link(), alpha=0.1, bootstrap=60, seed=1).frequencies
    )


@pytest.mark.parametrize("test", ["fisher-z", "mixed", "kernel"])
def test_a_column_that_is_constant_in_a_resample_has_no_edge_there(test):
    table = weak_link().assign(rare=np.arange(400) == 0)
    assert cb.discover(table, test=test, bootstrap=8).adjacency_frequencies["A", "B"] == 1


def test_a_dask_cluster_gives_the_serial_results():
    from distributed import Client, LocalCluster

    def study():
        return cb.discover(weak_link(), alpha=[0.01, 0.3], bootstrap=12, seed=5, n_jobs=jobs)

    jobs = 1
    serial = study()
    jobs = 2
    place = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **place) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        spread = study()
        ran = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(ran.values()) > 0
    assert spread == serial
