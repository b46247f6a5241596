"""What every backend has to do. Each check raises `AssertionError` with the reason."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from causalbridge.backends.conversion import convert, graph
from causalbridge.backends.descriptors import Backend, Handler
from causalbridge.backends.registry import NATIVE, registry
from causalbridge.backends.worker import shared_worker
from causalbridge.crosscheck.fuzzing.cases import random_graph
from causalbridge.crosscheck.fuzzing.lanes import Lane
from causalbridge.errors import LossError, QueryError
from causalbridge.report.checks import evidence


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[], None]

    def __call__(self) -> None:
        self.run()

    def __str__(self) -> str:
        return self.name


def conformance(backend: str | Backend, cases: int = 200, seed: int = 0) -> list[Check]:
    """The checks for a backend: that it loads, is lazy, converts, and is right in each call."""
    if backend == NATIVE:
        raise QueryError("The native engine is the judge here. Name a library's backend.")
    if not isinstance(cases, int) or cases < 1:
        raise QueryError(f"cases must be a positive whole number, not {cases!r}.")
    backend = registry().backend(backend)
    checks = [
        Check("loads", partial(_loads, backend)),
        Check("imports its library lazily", partial(_is_lazy, backend)),
    ]
    if backend.name in registry().converters:
        checks.append(Check("converts", partial(_converts, backend.name, cases, seed)))
    return checks + [
        Check(f"{each.query.name}: {each.call}", partial(_is_right, backend, each, cases, seed))
        for each in backend.handlers()
        if each.query.can_draw()
    ]


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise AssertionError(reason)


def _loads(backend: Backend) -> None:
    worker = shared_worker(backend)
    failure = worker.start()
    _require(not failure, f"The library does not load: {failure and failure.detail}")
    _require(worker.version, f"No installed distribution is named {backend.distribution!r}.")
    names = [(each.query.name, each.call) for each in backend.handlers()]
    _require(names, f"{backend.calls} holds no handler.")
    _require(len(set(names)) == len(names), "Two handlers of one query have the same call's name.")


def _is_lazy(backend: Backend) -> None:
    code = (
        "import sys; sys.path[:] = sys.argv[2:]\n"
        "from causalbridge.backends.descriptors import Backend\n"
        "from causalbridge.backends.registry import registry\n"
        "registry(); Backend('', '', '', (), sys.argv[1]).handlers(); print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, backend.calls, *sys.path], text=True
    )
    eager = {name.partition(".")[0] for name in backend.imports} & set(loaded.split())
    _require(
        eager <= sys.stdlib_module_names, f"Import {eager} inside the handlers, not above them."
    )


def _converts(name: str, cases: int, seed: int) -> None:
    rng, whole = Random(seed), 0
    for ours in (random_graph(rng) for _ in range(cases)):
        try:
            theirs = convert(ours, name)
        except LossError:
            continue
        _require(graph(theirs) == ours, f"cb.graph does not recognise what {ours} became.")
        whole += 1
    _require(whole, "Every conversion lost something.")


def _is_right(backend: Backend, handler: Handler, cases: int, seed: int) -> None:
    call = (handler.query.name, handler.call)
    lane = Lane(backend, None, 0, seed, [call], cases).start(600).advance(600, set())
    faults = (
        f"{found.row.outcome}: {found.case.query} of {found.case.graph}: {evidence(found.row)}"
        for found in lane.findings.values()
    )
    _require(not lane.findings, "\n".join(faults))
    outcomes = lane.progress[call].outcomes
    _require(outcomes["right"], f"No case was answered and judged: {outcomes}")
