"""Put questions to all backends at once, each in its own worker."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from queue import SimpleQueue

from causalbridge.backends.descriptors import AnyQuery, Backend
from causalbridge.backends.registry import NATIVE, registry
from causalbridge.backends.worker import Worker, shared_worker
from causalbridge.crosscheck.battery import Question
from causalbridge.crosscheck.rows import Row, library_rows, native_row

# A library that has timed out this often on a graph gets a fifth of the time for each later
# call. That bounds the wait on a graph too large for its exponential searches.
_PATIENCE = 2


def workers_for(
    backends: Iterable[str | Backend] | str | None = None, python: Iterable[str] | str = ()
) -> list[Worker]:
    """A worker for each backend, by default all, in this interpreter and in each `python`."""
    names = [backends] if isinstance(backends, str) else backends
    chosen = registry().backends if names is None else names
    others = python if isinstance(python, Iterable) and not isinstance(python, str) else [python]
    return [
        shared_worker(registry().backend(backend), interpreter)
        for interpreter in (None, *map(str, others))
        for backend in dict.fromkeys(chosen)
        if backend != NATIVE
    ]


def run(
    questions: Sequence[Question],
    workers: Sequence[Worker],
    seconds: float | None = None,
    quick: bool = False,
) -> Iterator[Row]:
    """Yield each row as it is finished. `quick` skips the calls that are sure to be slow."""
    finished: SimpleQueue[Row | BaseException | None] = SimpleQueue()
    abandoned = threading.Event()

    def drive(worker: Worker) -> None:
        try:
            for row in _rows_of(worker, questions, seconds, quick):
                if abandoned.is_set():
                    break
                finished.put(row)
        except BaseException as error:
            finished.put(error)
        finished.put(None)

    threads = [threading.Thread(target=drive, args=[worker], daemon=True) for worker in workers]
    try:
        for thread in threads:
            thread.start()
        yield from (native_row(*question) for question in questions)
        for _ in threads:
            while (row := finished.get()) is not None:
                if isinstance(row, BaseException):
                    raise row
                yield row
    finally:
        abandoned.set()


def broken_rows(query: AnyQuery) -> list[Row]:
    """A row for each plugin that failed to load, so that none goes missing in silence."""
    return [
        Row(query, name, None, None, "crashed", detail=why)
        for name, why in registry().broken.items()
    ]


def _rows_of(
    worker: Worker, questions: Sequence[Question], seconds: float | None, quick: bool
) -> Iterator[Row]:
    timeouts = 0

    def limit(query: AnyQuery) -> float:
        return seconds or query.seconds / (5 if timeouts >= _PATIENCE else 1)

    for subject, query in questions:
        for row in library_rows(worker, subject, query, limit, quick):
            timeouts += row.status == "timed_out"
            yield replace(row, extra={"python": worker.python}) if worker.python else row
