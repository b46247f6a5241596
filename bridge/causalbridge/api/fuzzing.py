"""Look for faults in the libraries, with no hints."""

import math
import os
from collections.abc import Iterable
from pathlib import Path

from causalbridge.backends.descriptors import Backend
from causalbridge.crosscheck.fuzzing.campaign import plan_lanes, rounds
from causalbridge.crosscheck.run import workers_for
from causalbridge.errors import QueryError, require_choice
from causalbridge.queries.base import query_types
from causalbridge.report.findings import Findings


def fuzz(
    seconds: float | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    *,
    cases: int | None = None,
    backends: Iterable[str | Backend] | str | None = None,
    python: Iterable[str] | str = (),
    queries: Iterable[str] | str | None = None,
    jobs: int | None = None,
) -> Findings:
    """Send random graphs and queries to every wired call, and shrink each fault to a small case.

    It runs on all cores. Inside ``joblib.parallel_config(backend="dask")`` it runs on the cluster.

    Parameters
    ----------
    seconds
        How long to run once the libraries are loaded: 60, or no limit if `cases` is given.
    seed
        Fixes each call's sequence of cases. How far along it a run gets depends on the machine.
    out
        A folder for the scripts, one for each finding.
    cases
        Stop after so many cases for each call. The result is then the same on any machine.
    backends, python
        As for `crosscheck`.
    queries
        The names of the queries to try; by default all that can be drawn at random.
    jobs
        How many cores to fill. Each library gets a process however few they are.

    Examples
    --------
    >>> found = fuzz(cases=60, backends="dowhy", queries="instruments")
    >>> [row.witness for row in found.rows if "latent" in row.witness]
    ['U is latent, so it cannot be measured']
    """
    for name, value in (("seconds", seconds), ("cases", cases), ("jobs", jobs)):
        if value is not None and not value > 0:
            raise QueryError(f"{name} must be a positive number, not {value}.")
    drawable = [name for name, query in query_types().items() if query.can_draw()]
    names = [queries] if isinstance(queries, str) else list(queries or drawable)
    for name in names:
        if name in query_types() and name not in drawable:
            raise QueryError(f"{name} has no random cases. Ask it with check, on your own input.")
        require_choice("query", name, drawable)
    lanes = plan_lanes(workers_for(backends, python), names, seed, cases, jobs)
    folder = None if out is None else Path(out)
    if folder:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            why = f"Cannot make the folder {folder}: {error.strerror}."
            raise QueryError(f"{why} Name another for the scripts.") from None
    try:
        for latest in rounds(lanes, seconds or (math.inf if cases else 60)):
            lanes = latest
    except KeyboardInterrupt as interruption:
        for lane in lanes:
            lane.quota = 0  # Stops those that run in this process.
        vars(interruption)["report"] = Findings.of(lanes, folder)
        raise
    return Findings.of(lanes, folder)
