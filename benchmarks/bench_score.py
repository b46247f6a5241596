"""GES and the two LiNGAMs beside the fastest peers: time, and distance from the true graph.

On wide data our default penalty is above the peer's, so GES is also run at the peer's own.
"""

import random
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from statistics import mean
from typing import Any

import andrey
import lingam
import numpy as np

import causalbridge as cb
from benchmarks.random_graphs import sparse
from benchmarks.timing import Result, cpu_seconds, once

FIRST_SEED = 27100

Peer = Callable[[Any], list[Any]]
"""Takes the data, and gives edges between the columns' places."""


def results() -> Iterator[Result]:
    warnings.simplefilter("ignore")
    ges, direct = _andrey(andrey.ges), _andrey(andrey.direct_lingam)
    ica = _andrey(partial(andrey.ica_lingam, random_state=0))
    yield _race("GES", "ges", 20, 1000, "andrey", ges, 2, seeds=20)
    yield _race("GES", "ges", 100, 5000, "andrey", ges, 3, seeds=10)
    yield _race("GES", "ges", 500, 5000, "andrey", ges, 3, seeds=2)
    yield _race("GES, penalty=1", "ges", 100, 5000, "andrey", ges, 3, seeds=10, penalty=1)
    yield _race("GES, penalty=1", "ges", 500, 5000, "andrey", ges, 3, seeds=1, penalty=1)
    yield _race("DirectLiNGAM", "direct-lingam", 20, 1000, "andrey", direct, 2, seeds=10)
    yield _race("DirectLiNGAM", "direct-lingam", 100, 5000, "andrey", direct, 3, seeds=1)
    yield _race("ICA-LiNGAM", "ica-lingam", 20, 1000, "andrey", ica, 2, seeds=20)
    yield _race("ICA-LiNGAM", "ica-lingam", 100, 5000, "lingam", _lingam, 2, seeds=1)


def _race(
    job: str,
    method: str,
    size: int,
    rows: int,
    name: str,
    peer: Peer,
    target: float,
    seeds: int,
    **settings: Any,
) -> Result:
    def ours(data: Any) -> Any:
        return cb.discover(data, method, names=range(data.shape[1]), **settings)

    times: dict[Any, list[float]] = {ours: [], peer: []}
    errors: dict[Any, list[int]] = {ours: [], peer: []}
    for engine in times:
        # Imports and compilation are not timed.
        cpu_seconds(partial(engine, _model(20, 1000, 0, method)[0]), warm_up=2, measure=0)
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            data, truth = _model(size, rows, seed, method)
            found: list[Any] = []
            times[engine].append(once(partial(_keep, engine, data, found)))
            errors[engine].append(cb.compare_graphs(found[0], truth).shd)
    note = f"mean SHD {mean(errors[ours]):.1f} against {mean(errors[peer]):.1f} (seeds: {seeds})"
    shape = f"p={size}, n={rows:,}"
    return Result(job, shape, mean(times[ours]), name, mean(times[peer]), target, note)


def _keep(engine: Callable[[Any], Any], data: Any, found: list[Any]) -> None:
    found.append(engine(data))


def _model(size: int, rows: int, seed: int, method: str) -> tuple[Any, cb.Graph]:
    """Data with shuffled columns, and the most that the method can learn of its graph."""
    rng = np.random.default_rng(seed)
    place = rng.permutation(size).tolist()
    edges = [(place[a], place[b]) for a, b in sparse(size, random.Random(seed))]
    weights = np.zeros((size, size))
    for edge in edges:
        weights[edge] = rng.uniform(0.3, 1) * rng.choice([-1, 1])
    shape = rows, size
    noise = rng.normal(size=shape) if method == "ges" else rng.uniform(-1.7, 1.7, shape)
    dag = cb.Graph(edges, range(size))
    return noise @ np.linalg.inv(np.eye(size) - weights), cb.cpdag(dag) if method == "ges" else dag


def _andrey(search: Callable[[Any], Any]) -> Peer:
    marks = {"directed": "->", "undirected": "--"}
    return lambda data: [(a, marks[k], b) for a, b, k in search(data).structure.oriented_edges()]


def _lingam(data: Any) -> list[Any]:
    weights = lingam.ICALiNGAM(random_state=0).fit(data).adjacency_matrix_
    return list(np.argwhere(weights.T).tolist())


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
