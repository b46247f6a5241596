"""A fuzzing run: lanes on every core, in rounds, so that what is found is never lost."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from time import perf_counter

from causalbridge.backends.descriptors import Backend
from causalbridge.backends.worker import Worker
from causalbridge.crosscheck.fuzzing.faults import Signature
from causalbridge.crosscheck.fuzzing.lanes import Lane
from causalbridge.errors import QueryError
from causalbridge.progress import progress

_ROUND_SECONDS = 10.0


def plan_lanes(
    workers: Sequence[Worker],
    queries: Collection[str],
    seed: int,
    cases: int | None,
    jobs: int | None,
) -> list[Lane]:
    """At least one lane for each backend and interpreter, and enough to fill the cores."""
    from joblib import effective_n_jobs

    calls = {
        worker: [
            (handler.query.name, handler.call)
            for handler in worker.backend.handlers()
            if handler.query.name in queries and handler.query.can_draw()
        ]
        for worker in workers
    }
    workers = [worker for worker in workers if calls[worker]]
    if not workers:
        raise QueryError("None of these backends has a call for any of these queries.")
    # A counted run has one lane each, so that its result does not depend on the machine.
    each = 1 if cases else math.ceil(effective_n_jobs(jobs or -1) / len(workers))
    return [
        Lane(worker.backend, worker.python, number, seed, calls[worker], cases or math.inf)
        for worker in workers
        for number in range(each)
    ]


def rounds(lanes: list[Lane], seconds: float) -> Iterator[list[Lane]]:
    """Yield the lanes after each round. The clock starts once the libraries are loaded."""
    from joblib import Parallel, delayed

    # The libraries run in processes of their own, so threads are enough, unless the caller has
    # chosen another backend for joblib, such as Dask.
    with Parallel(n_jobs=len(lanes), prefer="threads") as parallel:
        yield (lanes := parallel(delayed(Lane.start)(lane, seconds) for lane in lanes))
        deadline = perf_counter() + seconds

        def spans() -> Iterator[float]:
            while (left := deadline - perf_counter()) > 0 and any(n.open_calls for n in lanes):
                yield min(left, _ROUND_SECONDS)

        total = math.ceil(seconds / _ROUND_SECONDS) if math.isfinite(seconds) else None
        for span in progress(spans(), "rounds", total):
            known: dict[tuple[Backend, str | None], set[Signature]] = defaultdict(set)
            for lane in lanes:
                known[lane.backend, lane.python].update(lane.findings)
            turns = (delayed(Lane.advance)(n, span, known[n.backend, n.python]) for n in lanes)
            yield (lanes := parallel(turns))
