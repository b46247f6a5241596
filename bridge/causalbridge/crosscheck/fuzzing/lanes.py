"""One lane of a fuzzing run: a backend's calls, taken in turn, for a few seconds at a time."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from random import Random
from time import perf_counter
from typing import TypeAlias

from causalbridge.backends.descriptors import Backend, Handler
from causalbridge.backends.worker import Worker, shared_worker
from causalbridge.crosscheck.fuzzing.cases import Case, random_case, variant
from causalbridge.crosscheck.fuzzing.shrinking import shrink
from causalbridge.crosscheck.rows import Row, library_row
from causalbridge.graph.core import Graph

Call: TypeAlias = tuple[str, str]
"""The names of a query and of a call."""
Signature: TypeAlias = tuple[str, str, str, str]
"""A call, an outcome, and the gist of the evidence. Cases that share one are duplicates."""

FAULTS = ("wrong", "incomplete", "crashed", "timed out")
CHANGES = ("names", "order", "hash seed")

# A call on a few nodes takes milliseconds. One that misses the first limit is tried again, with
# the second if it is known to hang, or else with the third before it is called a hang.
_QUICK_SECONDS, _AGAIN_SECONDS, HANG_SECONDS = 0.2, 0.6, 3.0
# Calls take turns by the time that they have used, each call counting for at least this. So
# quick calls get equal numbers of cases, and slow or hanging ones only an equal share of time.
_LEAST_CHARGE = 0.01
_VARIANT_CHANCE = 0.15


@dataclass(frozen=True)
class Finding:
    """One fault, in its smallest case."""

    case: Case
    row: Row
    depends_on: tuple[str, ...] = ()
    """The harmless changes that were seen to make it come or go."""


@dataclass
class Lane:
    """All that a lane knows between its turns. It can be sent to another machine and back."""

    backend: Backend
    python: str | None
    number: int
    """Sets this lane's cases and hash seeds apart from those of others on the same backend."""
    seed: int
    calls: list[Call]
    quota: float
    """The most cases for each call."""
    version: str | None = None
    failure: Row | None = None
    reseeds: bool = True
    tallies: dict[Call, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    duplicates: Counter[Signature] = field(default_factory=Counter)
    findings: dict[Signature, Finding] = field(default_factory=dict)
    used: dict[Call, float] = field(default_factory=lambda: defaultdict(float))
    drawn: Counter[Call] = field(default_factory=Counter)
    seconds: float = 0.0
    """Spent on cases that came back in time, not counting shrinking."""
    library_seconds: float = 0.0
    """The part of `seconds` that the library's calls took."""

    @property
    def open_calls(self) -> list[Call]:
        return [] if self.failure else [c for c in self.calls if self.drawn[c] < self.quota]

    def start(self, budget: float) -> Lane:
        """Load the library. A second copy, for another hash seed, must be worth its loading."""
        worker, began = self._worker(2 * self.number), perf_counter()
        if failure := worker.start():
            query = self.backend.handlers()[0].query
            asked = next(filter(None, (random_case(query, Random(k)) for k in range(100)))).query
            self.failure = Row(asked, self.backend.name, worker.version, None, failure.status)
            self.failure = replace(self.failure, detail=failure.detail)
        self.version, self.reseeds = worker.version, perf_counter() - began < budget / 10
        return self

    def advance(self, seconds: float, known: set[Signature]) -> Lane:
        """Try cases for so long. Faults already `known` are counted, and not shrunk again."""
        handlers = {(each.query.name, each.call): each for each in self.backend.handlers()}
        deadline = perf_counter() + seconds
        while perf_counter() < deadline and (calls := self.open_calls):
            call, began = min(calls, key=self.used.__getitem__), perf_counter()
            self.drawn[call] += 1
            # The case depends on nothing that timing could change.
            rng = Random(f"{self.seed} {self.number} {call[0]} {self.drawn[call]}")
            case = random_case(handlers[call].query, rng, 2 * self.number)
            self.seconds += perf_counter() - began
            faults = [self._try(handlers[call], case)]
            change = rng.choice(CHANGES if self.reseeds else CHANGES[:2])
            if case and rng.random() < _VARIANT_CHANCE and (twin := variant(case, change, rng)):
                faults.append(self._try(handlers[call], twin))
            self.used[call] += max(perf_counter() - began, _LEAST_CHARGE)
            unstable = (
                (change,) if faults[1:] and (faults[0] is None) != (faults[1] is None) else ()
            )
            for fault in filter(None, faults):
                self._record(handlers[call], replace(fault, depends_on=unstable), known)
        return self

    def _try(self, handler: Handler, case: Case | None) -> Finding | None:
        call = (handler.query.name, handler.call)
        if case is None:
            self.tallies[call]["skipped"] += 1
            return None
        worker = self._worker(case.hash_seed)
        worker.start()
        began, busy = perf_counter(), worker.busy
        row = self._run(handler, case)
        if row.status != "timed_out":
            self.seconds += perf_counter() - began
            self.library_seconds += worker.busy - busy
        else:
            hangs = signature(case, row) in self.duplicates
            row = self._run(handler, case, _AGAIN_SECONDS if hangs else HANG_SECONDS)
        self.tallies[call][row.outcome] += 1
        return Finding(case, row) if row.outcome in FAULTS else None

    def _record(self, handler: Handler, fault: Finding, known: set[Signature]) -> None:
        kind = signature(fault.case, fault.row)
        self.duplicates[kind] += 1
        if kind in self.findings:
            seen = {*self.findings[kind].depends_on, *fault.depends_on}
            self.findings[kind] = replace(self.findings[kind], depends_on=tuple(sorted(seen)))
        elif kind not in known:
            self.findings[kind] = self._shrunk(handler, fault)

    def _shrunk(self, handler: Handler, fault: Finding) -> Finding:
        kind = signature(fault.case, fault.row)

        def fails(case: Case) -> bool:
            return signature(case, self._run(handler, case)) == kind

        as_given, _ = handler.restate(fault.case.subject, fault.case.query)
        case = shrink(replace(fault.case, subject=as_given), fails)
        row = self._run(handler, case, HANG_SECONDS)
        return replace(fault, case=case, row=row) if signature(case, row) == kind else fault

    def _run(self, handler: Handler, case: Case, seconds: float = _QUICK_SECONDS) -> Row:
        return library_row(self._worker(case.hash_seed), handler, case.subject, case.query, seconds)

    def _worker(self, hash_seed: int) -> Worker:
        return shared_worker(self.backend, self.python, hash_seed)


def signature(case: Case, row: Row) -> Signature:
    """What is left of a row without its names and numbers."""
    text = "" if row.status == "timed_out" else row.witness or row.detail or ""
    for name in case.graph.nodes:
        if len(str(name)) > 2:
            text = text.replace(str(name), "")
    if isinstance(row.answer, Graph):  # Which marks were confused says which rule is at fault.
        gist = re.findall(r"no edge|<->|o->|o-o|o--|->|--", text)
    else:
        gist = re.findall(r"\b[A-Za-z][a-z]{2,}[A-Za-z]*\b", re.split(r": \S+ <?-", text)[0])[:3]
    return row.query, row.call or "", row.outcome, " ".join(gist)
