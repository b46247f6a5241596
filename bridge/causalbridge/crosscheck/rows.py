"""A row: one call's answer to one question, and the verdict on it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from causalbridge import __version__
from causalbridge.backends.descriptors import AnyQuery, Handler, Unsupported
from causalbridge.backends.registry import NATIVE
from causalbridge.backends.worker import Reply, Status, Worker
from causalbridge.errors import BridgeError
from causalbridge.queries.base import Judgement, Verdict, plain, wrong

LISTED = 100
"""How many members of a lazy native answer a row holds."""
_QUICK_SECONDS = 0.2
TOO_SLOW = "it tries every subset, too many here; name the query to run it"


@dataclass(frozen=True)
class Row:
    """One call's answer to one question."""

    question: AnyQuery
    backend: str
    version: str | None
    call: str | None
    status: Status
    verdict: Verdict = "unchecked"
    answer: Any = None
    witness: str | None = None
    detail: str | None = None
    """The error, the reason for no answer, or the definition by which the call was judged."""
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """More keys for the JSON, such as where in a script the call was made."""

    @property
    def query(self) -> str:
        return self.question.name

    @property
    def arguments(self) -> dict[str, Any]:
        return self.question.arguments()

    @property
    def outcome(self) -> str:
        """The verdict if there is an answer, or else the status, in words."""
        return self.verdict if self.status == "answered" else self.status.replace("_", " ")

    @property
    def failed(self) -> bool:
        """Whether the call was wrong, crashed or timed out."""
        return self.verdict == "wrong" or self.status in ("crashed", "timed_out")

    def to_dict(self) -> dict[str, Any]:
        keys = "query arguments backend version call status verdict witness detail".split()  # noqa: SIM905
        answer = None if self.answer is None else self.question.plain(self.answer)
        return {key: plain(getattr(self, key)) for key in keys} | {"answer": answer, **self.extra}


def native_row(subject: Any, query: AnyQuery) -> Row:
    """The native engine's answer, put to the same judge as any other."""
    row = Row(query, NATIVE, __version__, f"causalbridge.{query.name}", "answered")
    answer = query.answer(subject)
    if isinstance(answer, Iterator):
        answer = list(islice(answer, LISTED + 1))
        if len(answer) > LISTED:
            return replace(row, answer=answer[:LISTED], detail=f"the first {LISTED} of more")
    judgement = query.judge(subject, answer)
    return replace(row, answer=answer, verdict=judgement.verdict, witness=judgement.witness)


def library_rows(
    worker: Worker,
    subject: Any,
    query: AnyQuery,
    limit: Callable[[AnyQuery], float],
    quick: bool = False,
) -> Iterator[Row]:
    """A row for each of the backend's calls that answers `query`; or one that says why none."""
    backend = worker.backend
    try:
        handlers = backend.handlers(type(query))
        failure = worker.start()
    except Exception as error:
        handlers, failure = [], Reply("crashed", detail=f"its plugin is broken: {error!r}")
    if not handlers and not failure:
        failure = Reply("unsupported", detail="it has no call for this; the native engine answers")
    if failure:
        yield Row(query, backend.name, worker.version, None, failure.status, detail=failure.detail)
    else:
        yield from (
            library_row(worker, each, subject, query, limit(query), quick) for each in handlers
        )


def library_row(
    worker: Worker,
    handler: Handler,
    subject: Any,
    query: AnyQuery,
    seconds: float,
    quick: bool = False,
) -> Row:
    try:
        question = handler.restate(subject, query)
        if quick and handler.effort and handler.effort(*question) > _QUICK_SECONDS:
            raise Unsupported(TOO_SLOW)
        reply = worker.call(handler.call, *question, seconds)
    except Unsupported as reason:
        reply = Reply("unsupported", detail=str(reason))
    row = Row(query, worker.backend.name, worker.version, handler.call, reply.status)
    if reply.status != "answered":
        return replace(row, detail=reply.detail)
    if reply.invalid:
        judgement = no_graph(reply.invalid)
    else:
        judgement = judge(handler, subject, query, reply.answer)
    return replace(
        row,
        verdict=judgement.verdict,
        witness=judgement.witness,
        answer=reply.answer,
        detail=handler.note,
    )


def no_graph(why: str) -> Judgement:
    return wrong(f"its answer is no valid graph. {why}")


def judge(handler: Handler, subject: Any, query: AnyQuery, answer: Any) -> Judgement:
    """Judge an answer by the call's own definition. One that is right as asked is never wrong."""
    return judge_restated(*handler.restate(subject, query), query, answer)


def judge_restated(subject: Any, its_query: AnyQuery, query: AnyQuery, answer: Any) -> Judgement:
    try:
        judgement = its_query.judge(subject, answer)
        if judgement.verdict == "wrong" and its_query is not query:
            as_asked = query.judge(subject, answer)
            return judgement if as_asked.verdict == "wrong" else as_asked
    except (BridgeError, TypeError, ValueError, AttributeError) as error:
        return Judgement("unchecked", f"the answer could not be judged: {error}")
    return judgement
