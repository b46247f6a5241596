"""One lane of a fuzzing run: a backend's calls, taken in turn, for a few seconds at a time."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random
from time import perf_counter, thread_time
from typing import Any, TypeAlias

from causalbridge.backends.descriptors import AnyQuery, Backend, Handler, Unsupported
from causalbridge.backends.server import spelling
from causalbridge.backends.worker import Job, Reply, Worker, shared_worker
from causalbridge.crosscheck.fuzzing.cases import CHANGES, Case, Draw, random_case
from causalbridge.crosscheck.fuzzing.faults import FAULTS, Finding, Signature, signature
from causalbridge.crosscheck.fuzzing.shrinking import shrink
from causalbridge.crosscheck.rows import Row, judge_restated, library_row, no_graph
from causalbridge.queries.base import Judgement

Call: TypeAlias = tuple[str, str]
"""The names of a query and of a call."""

HANG_SECONDS = 3.0
# A case gets so many times the call's slowest answer, and at least `_FIRST_SECONDS`; or at least
# `_BRIEF_SECONDS` once the call is known to hang. One that proves merely slow gets `_SLOW_SECONDS`.
_PATIENCE, _BRIEF_SECONDS, _FIRST_SECONDS, _SLOW_SECONDS = 10, 0.15, 1.0, 60.0
# Calls take turns by the time that they have used, each case counting for at least this. So
# quick calls keep in step and share their graphs, and slow ones get only an equal share of time.
_LEAST_CHARGE, _LEEWAY_SECONDS = 0.005, 0.1
_GRAPHS_A_TURN = 8


@dataclass
class Progress:
    """How one call's cases have gone."""

    outcomes: Counter[str] = field(default_factory=Counter)
    drawn: int = 0
    spent: float = 0.0
    slowest: float = 0.0

    @property
    def charge(self) -> float:
        return max(self.spent, self.drawn * _LEAST_CHARGE)

    @property
    def hangs(self) -> bool:
        return "timed out" in self.outcomes

    @property
    def limit(self) -> float:
        least = _BRIEF_SECONDS if self.hangs else _FIRST_SECONDS
        return min(max(_PATIENCE * self.slowest, least), HANG_SECONDS)


@dataclass
class _Trial:
    handler: Handler
    progress: Progress
    case: Case
    judged: list[tuple[object, AnyQuery, Any, Judgement]]
    """Shared by the trials of one case, as its calls mostly give the same answer."""
    twin_of: _Trial | None = None
    change: str = ""
    fault: Row | None = None

    def judge(self, subject: object, query: AnyQuery, answer: Any) -> Judgement:
        for earlier in self.judged:
            with suppress(ValueError):  # A plugin's answer may hold arrays.
                if earlier[0] is subject and earlier[1:3] == (query, answer):
                    return earlier[3]
        judgement = judge_restated(subject, query, self.case.query, answer)
        self.judged.append((subject, query, answer, judgement))
        return judgement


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
    """The most graphs for each call."""
    shrinks: bool = True
    version: str | None = None
    failure: Row | None = None
    reseeds: bool = True
    progress: dict[Call, Progress] = field(default_factory=lambda: defaultdict(Progress))
    duplicates: Counter[Signature] = field(default_factory=Counter)
    findings: dict[Signature, Finding] = field(default_factory=dict)
    library_seconds: float = 0.0
    """The CPU time of the handlers, on cases that came back."""
    own_seconds: float = 0.0
    """The CPU time of drawing, sending and judging the cases, in both processes."""

    @property
    def open_calls(self) -> list[Call]:
        calls = [] if self.failure else self.calls
        return [call for call in calls if self.progress[call].drawn < self.quota]

    def start(self, budget: float) -> Lane:
        """Load the library. A second copy, for another hash seed, must be worth its loading."""
        worker, began = self._worker(2 * self.number), perf_counter()
        if failure := worker.start():
            query = next(each.query for each in self.backend.handlers() if each.query.can_draw())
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
            began = thread_time()
            trials = list(self._next_trials({call: handlers[call] for call in calls}))
            for hash_seed in {trial.case.hash_seed for trial in trials}:
                self._try([trial for trial in trials if trial.case.hash_seed == hash_seed])
            self.own_seconds += thread_time() - began
            self._record(trials, known)
        return self

    def _next_trials(self, handlers: dict[Call, Handler]) -> Iterator[_Trial]:
        """A few more graphs, for the call whose turn it is and for all that are level with it."""
        first = min((self.progress[call] for call in handlers), key=lambda each: each.charge)
        level = [
            (handler, each)
            for call, handler in handlers.items()
            if (each := self.progress[call]).drawn == first.drawn
            and each.charge <= first.charge + _LEEWAY_SECONDS
        ]
        changes = CHANGES if self.reseeds else CHANGES[:2]
        for index in range(first.drawn, int(min(first.drawn + _GRAPHS_A_TURN, self.quota))):
            # A case depends on nothing that timing could change.
            draw = Draw(f"{self.seed} {self.number} {index}", 2 * self.number, changes)
            judged: dict[int, list[Any]] = defaultdict(list)
            for handler, progress in level:
                progress.drawn += 1
                case, twin = draw.cases(handler.query)
                if case is None:
                    progress.outcomes["skipped"] += 1
                    continue
                yield (trial := _Trial(handler, progress, case, judged[id(case)]))
                if twin:
                    yield _Trial(handler, progress, twin, judged[id(twin)], trial, draw.change)

    def _try(self, trials: Sequence[_Trial]) -> None:
        worker, asked = self._worker(trials[0].case.hash_seed), []
        # Most calls take the same kinds, so each graph is converted, and then sent, only once.
        taken: dict[tuple[int, frozenset[str]], object] = {}
        for trial in trials:
            key = id(trial.case.subject), frozenset(trial.handler.kinds)
            try:
                subject = taken.get(key, trial.case.subject)
                taken[key], query = trial.handler.restate(subject, trial.case.query)
                asked.append((trial, taken[key], query))
            except Unsupported:
                trial.progress.outcomes["unsupported"] += 1
        overhead = worker.overhead
        while asked:
            jobs = [Job(t.handler.call, subject, q, t.progress.limit) for t, subject, q in asked]
            replies = worker.call_many(jobs)
            last = asked[len(replies) - 1][0]
            if replies[-1].status == "timed_out" and not (last.progress.hangs or self._hangs(last)):
                replies[-1] = worker.call(*jobs[len(replies) - 1]._replace(seconds=_SLOW_SECONDS))
            for question, reply in zip(asked, replies, strict=False):
                self._judge(*question, reply)
            del asked[: len(replies)]
        self.own_seconds += worker.overhead - overhead

    def _judge(self, trial: _Trial, subject: object, its_query: AnyQuery, reply: Reply) -> None:
        handler, progress, query = trial.handler, trial.progress, trial.case.query
        began = thread_time()
        verdict, witness, detail = "unchecked", None, reply.detail
        if reply.status == "answered":
            judgement = (
                no_graph(reply.invalid)
                if reply.invalid
                else trial.judge(subject, its_query, reply.answer)
            )
            verdict, witness, detail = judgement.verdict, judgement.witness, handler.note
        who = self.backend.name, self.version, handler.call
        row = Row(query, *who, reply.status, verdict, reply.answer, witness, detail)  # type: ignore[arg-type]
        waited = progress.limit if reply.status == "timed_out" else reply.seconds
        progress.spent += waited + thread_time() - began
        progress.slowest = max(progress.slowest, reply.seconds)
        progress.outcomes[row.outcome] += 1
        self.library_seconds += reply.seconds
        trial.fault = row if row.outcome in FAULTS else None

    def _record(self, trials: Sequence[_Trial], known: set[Signature]) -> None:
        unstable = {
            id(trial if trial.fault else trial.twin_of): (trial.change,)
            for trial in trials
            if trial.twin_of and (trial.fault is None) != (trial.twin_of.fault is None)
        }
        for trial in trials:
            if trial.fault is None:
                continue
            fault = Finding(trial.case, trial.fault, unstable.get(id(trial), ()))
            self.duplicates[kind := signature(fault.case, fault.row)] += 1
            if kind not in self.findings and kind not in known:
                self.findings[kind] = (self.shrinks and self._shrunk(trial, fault)) or fault
            elif kind in self.findings and fault.depends_on:
                seen = {*self.findings[kind].depends_on, *fault.depends_on}
                self.findings[kind] = replace(self.findings[kind], depends_on=tuple(sorted(seen)))

    def _hangs(self, trial: _Trial) -> bool:
        """Whether a case that timed out is more than slow: the least slow case never answers."""
        row = Row(
            trial.case.query, self.backend.name, self.version, trial.handler.call, "timed_out"
        )
        if found := self._shrunk(trial, Finding(trial.case, row)):
            self.findings[signature(found.case, found.row)] = found
        return found is not None

    def _shrunk(self, trial: _Trial, fault: Finding) -> Finding | None:
        """The fault in its smallest case; `None` if that case does not bear it out."""
        kind = signature(fault.case, fault.row)
        limit = _BRIEF_SECONDS if fault.row.status == "timed_out" else trial.progress.limit

        def run(case: Case, seconds: float = limit) -> Row:
            worker = self._worker(case.hash_seed)
            return library_row(worker, trial.handler, case.subject, case.query, seconds)

        as_given, _ = trial.handler.restate(fault.case.subject, fault.case.query)
        case = shrink(replace(fault.case, subject=as_given), lambda c: signature(c, run(c)) == kind)
        case = case.renamed(spelling(case.subject)) or case  # Its script has to make the same call.
        row = run(case, HANG_SECONDS)
        return replace(fault, case=case, row=row) if signature(case, row) == kind else None

    def _worker(self, hash_seed: int) -> Worker:
        return shared_worker(self.backend, self.python, hash_seed)
