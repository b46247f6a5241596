"""How much a graph owes to its settings and to chance: sweeps and the bootstrap, through joblib."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel

from causalbridge.errors import DataError
from causalbridge.graph.edges import Edge
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery, edge_shares
from causalbridge.progress import progress

T = TypeVar("T")
Solver: TypeAlias = Callable[[Problem], Discovery]


def sweep(solve: Solver, problems: Sequence[Problem], n_jobs: int | None) -> list[Discovery]:
    runs = _repeat(solve, [(problem,) for problem in problems], n_jobs)
    return list(progress(runs, "Sweep", len(problems)))


def bootstrap(
    solve: Solver, problem: Problem, found: Discovery, resamples: int, n_jobs: int | None
) -> Discovery:
    """`found`, with how often each edge comes back when the rows are drawn again."""
    runs = _repeat(_resampled, [(solve, problem, draw) for draw in range(resamples)], n_jobs)
    outcomes = list(progress(runs, "Bootstrap", resamples))
    graphs = [edges for edges in outcomes if not isinstance(edges, str)]
    notes = found.notes
    if failures := [reason for reason in outcomes if isinstance(reason, str)]:
        if not graphs:
            raise DataError(f"No resample could be used. {failures[0]}")
        notes += (f"{len(failures)} of {resamples} resamples were left out. {failures[0]}",)
    shares = edge_shares(graphs)
    shares |= {edge: 0.0 for edge in found.graph.edges if edge not in shares}
    return replace(found, frequencies=shares, notes=notes)


def _resampled(solve: Solver, problem: Problem, draw: int) -> tuple[Edge, ...] | str:
    """The edges of one resample, which has its own seed wherever it runs, or why there are none."""
    data = problem.data
    rows = np.random.default_rng([problem.settings.seed or 0, draw]).integers(
        0, data.rows, data.rows
    )
    try:
        return solve(replace(problem, data=data.take(rows))).graph.edges
    except DataError as error:
        return str(error)


def _repeat(
    function: Callable[..., T], calls: list[tuple[object, ...]], n_jobs: int | None
) -> Iterator[T]:
    """The results in order, as they come if joblib's active backend can hand them over so."""
    backend, _ = parallel.get_active_backend()
    run = Parallel(n_jobs, return_as="generator" if backend.supports_return_generator else "list")
    yield from run(delayed(function)(*arguments) for arguments in calls)
