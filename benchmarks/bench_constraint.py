"""PC and FCI beside the fastest peers: time, distance from the true graph, and memory."""

import random
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd

import causalbridge as cb
from benchmarks.random_graphs import sparse
from benchmarks.timing import Result, cpu_seconds, once

FIRST_SEED, ALPHA = 31400, 0.01


def results() -> Iterator[Result]:
    warnings.simplefilter("ignore")
    yield _race("PC, Fisher-z", "pc", 20, 1000, _small_peer(), 2, seeds=30)
    yield _race("PC, Fisher-z", "pc", 100, 5000, "andrey", 10, seeds=10)
    yield _race("PC, Fisher-z", "pc", 500, 5000, "andrey", 10, seeds=3)
    yield _race("PC, chi-square", "pc", 50, 5000, "andrey", 3, seeds=20, discrete=True)
    yield _race("FCI", "fci", 100, 5000, "andrey", 5, seeds=5)
    yield _race("FCI", "fci", 500, 5000, "andrey", 5, seeds=1)
    for size, rows in ((2000, 5000), (50, 1_000_000)):
        command = [sys.executable, "-m", __spec__.name, str(size), str(rows)]
        seconds, peak = map(float, subprocess.check_output(command).split())
        note = f"peak memory {peak / 1e9:.2f} GB with the data, against a limit of 2"
        yield Result("PC, Fisher-z", f"p={size:,}, n={rows:,}", seconds, note=note)


def _small_peer() -> str:
    """tetrad-port is the fastest on small tables, but does not build everywhere."""
    return "tetrad-port" if find_spec("tetrad_port") else "andrey"


def _race(
    job: str,
    method: str,
    size: int,
    rows: int,
    name: str,
    target: float,
    seeds: int,
    discrete: bool = False,
) -> Result:
    ours = partial(cb.discover, method=method, alpha=ALPHA)
    peer, read = _tetrad() if name == "tetrad-port" else _andrey(method, discrete)
    times: dict[Any, list[float]] = {ours: [], peer: []}
    errors: dict[Any, list[int]] = {ours: [], peer: []}
    apart = 0
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        table, dag = _model(size, rows, seed, discrete)
        truth, graphs = cb.cpdag(dag) if method == "pc" else cb.pag(dag), []
        for engine, edges in ((ours, lambda found: found.graph.edges), (peer, read)):
            found: list[Any] = []
            call = partial(_keep, engine, table, found)
            first = once(call)
            warm_up = 0.7 if seed == FIRST_SEED else 0
            slow = engine is peer and first > 0.5
            times[engine].append(first if slow else cpu_seconds(call, warm_up, measure=0.1))
            graphs.append(_by_pair(edges(found[0])))
            errors[engine].append(_distance(graphs[-1], _by_pair(truth.edges)))
        apart += len(graphs[0].keys() ^ graphs[1].keys())
    if method == "pc" and name == "andrey" and apart:
        raise AssertionError(f"{job}: the skeletons differ in {apart} edges")
    note = (
        f"mean SHD {mean(errors[ours]):.1f} against {mean(errors[peer]):.1f}; "
        f"skeletons differ in {apart / seeds:.1f} edges (seeds: {seeds})"
    )
    shape = f"p={size}, n={rows:,}"
    return Result(job, shape, mean(times[ours]), name, mean(times[peer]), target, note)


def _keep(engine: Callable[[Any], Any], table: Any, found: list[Any]) -> None:
    found[:] = [engine(table)]


def _model(size: int, rows: int, seed: int, discrete: bool = False) -> tuple[Any, cb.Graph]:
    """A linear model with shuffled columns. Discrete ones are cut into thirds when made."""
    rng = np.random.default_rng(seed)
    place = rng.permutation(size).tolist()
    edges = [(place[a], place[b]) for a, b in sparse(size, random.Random(seed))]
    dag, values = cb.Graph(edges, range(size)), rng.standard_normal((size, rows))
    for node in place:
        for parent in dag.parents(node):
            values[node] += rng.uniform(0.3, 1) * rng.choice([-1, 1]) * values[parent]
        if discrete:
            values[node] = np.digitize(values[node], np.quantile(values[node], [1 / 3, 2 / 3]))
    names = {node: f"X{node}" for node in range(size)}
    return pd.DataFrame(values.T, columns=list(names.values()), copy=False), dag.rename(names)


def _by_pair(edges: Any) -> dict[frozenset[str], Any]:
    """The peers' edges may form cycles, so each is put in canonical form on its own."""
    return {frozenset(edge[::2]): cb.Graph([edge]).edges for edge in edges}


def _distance(found: dict[Any, Any], truth: dict[Any, Any]) -> int:
    return sum(found.get(pair) != truth.get(pair) for pair in found.keys() | truth.keys())


def _andrey(method: str, discrete: bool) -> tuple[Any, Any]:
    import andrey

    def search(table: Any) -> Any:
        test = "chisq" if discrete else "fisherz"
        return getattr(andrey, method)(table.to_numpy(), alpha=ALPHA, indep_test=test)

    def edges(found: Any) -> list[Any]:
        marks = found.structure.to_numpy()
        spelling = {11: "--", 12: "->", 13: "--o", 21: "<-", 22: "<->", 23: "<-o"}
        spelling |= {31: "o--", 32: "o->", 33: "o-o"}
        pairs = np.argwhere(np.triu(marks))
        return [(f"X{a}", spelling[10 * marks[a, b] + marks[b, a]], f"X{b}") for a, b in pairs]

    return search, edges


def _tetrad() -> tuple[Any, Any]:
    from tetrad_port import TetradPort

    def edges(found: Any) -> list[Any]:
        spelling = {"-->": "->", "---": "--", "<->": "<->"}
        return [(a, spelling[mark], b) for a, mark, b in map(str.split, found[0]["edges"])]

    return partial(TetradPort().run_pc, alpha=ALPHA), edges


def _report_peak(size: int, rows: int) -> None:
    import resource

    table = _model(size, rows, FIRST_SEED)[0]
    cb.discover(table.iloc[:5000, :200])  # Loading the compiled kernels is not timed.
    seconds = once(partial(cb.discover, table))
    unit = 1 if sys.platform == "darwin" else 1024
    print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)


if __name__ == "__main__":
    if sys.argv[1:]:
        _report_peak(*map(int, sys.argv[1:]))
    else:
        for result in results():
            print(result, flush=True)
