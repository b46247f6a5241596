"""Cases a second for each backend, and the share of the CPU time that is ours."""

import math
import os
import signal
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from traceback import walk_stack
from unittest.mock import patch

from benchmarks.timing import Result
from causalbridge.backends.registry import registry
from causalbridge.backends.worker import close_workers
from causalbridge.crosscheck.fuzzing.cases import Draw
from causalbridge.crosscheck.fuzzing.lanes import Lane

WARM_UP, GRAPHS, SAMPLED = 80, 200, 60


def results() -> Iterator[Result]:
    for name in ("pgmpy", "dowhy", "causal-learn"):
        backend = registry().backend(name)
        calls = [(h.query.name, h.call) for h in backend.handlers() if h.query.can_draw()]
        # The loop of `cb.fuzz`, less what it pays once: loading, compiling and shrinking.
        lane = Lane(backend, None, 0, 0, calls, WARM_UP, shrinks=False).start(0)
        with patch.dict(os.environ, CAUSALBRIDGE_JIT="always"):  # As a run has, some seconds in.
            before = _totals(lane.advance(math.inf, set()))
        lane.quota += GRAPHS
        after = _totals(lane.advance(math.inf, set()))
        cases, own, handlers = (b - a for a, b in zip(before, after, strict=True))
        close_workers()
        total, adapter = own + handlers, handlers * _adapter_share(lane)
        yield Result(
            f"fuzz {name}",
            f"{cases:,.0f} cases of {len(calls)} calls",
            total / cases,
            note=f"{cases / total:,.0f} cases a CPU second, hangs apart. Drawing, sending and "
            f"judging take {own / total:.0%}, and the adapter's conversions {adapter / total:.0%}",
        )


def _totals(lane: Lane) -> tuple[float, float, float]:
    outcomes = sum((each.outcomes for each in lane.progress.values()), Counter())
    idle = sum(outcomes[word] for word in ("skipped", "unsupported", "timed out"))
    return outcomes.total() - idle, lane.own_seconds, lane.library_seconds


def _adapter_share(lane: Lane) -> float:
    """The share of the handlers' time with no frame of the library on the stack, by sampling."""
    library, samples = lane.backend.imports[0].partition(".")[0], Counter[bool]()

    def sample(_: int, frame: object) -> None:
        modules = (each.f_globals.get("__name__", "") for each, _ in walk_stack(frame))
        samples[any(module.partition(".")[0] == library for module in modules)] += 1

    handlers = [
        handler
        for handler in lane.backend.handlers()
        if handler.query.can_draw()
        and not lane.progress[handler.query.name, handler.call].outcomes["timed out"]
    ]
    questions = []
    for draw in (Draw(f"0 0 {index}", 0, ()) for index in range(2 * SAMPLED)):
        for handler in handlers:
            with suppress(Exception):  # No case fits, or the call does not take it.
                case, _ = draw.cases(handler.query)
                questions.append((handler, handler.restate(case.subject, case.query)))
    signal.signal(signal.SIGPROF, sample)
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        for position, (handler, question) in enumerate(questions):
            if position == len(questions) // 2:  # The first half warms up.
                signal.setitimer(signal.ITIMER_PROF, 0.002, 0.002)
            with suppress(Exception):
                handler.run(*question)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return samples[False] / samples.total()


if __name__ == "__main__":
    print(*results(), sep="\n")
