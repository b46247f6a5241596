"""One answer from one backend, checked before it is handed over."""

from dataclasses import dataclass
from typing import Any, Generic

from causalbridge import __version__
from causalbridge.backends.descriptors import Backend
from causalbridge.backends.registry import NATIVE, registry
from causalbridge.backends.worker import shared_worker
from causalbridge.crosscheck.rows import Row, library_rows
from causalbridge.errors import BackendError, WrongAnswer
from causalbridge.queries.base import A, Query


@dataclass(frozen=True)
class Answer(Generic[A]):
    """An answer, and where it came from."""

    value: A
    backend: str
    """The backend that gave it: ``"native"`` after a fallback."""
    version: str | None
    call: str | None
    fallback: str | None = None
    """Why the backend that was asked did not answer, if it did not."""


def ask(
    subject: Any,
    query: Query[Any, A],
    backend: str | Backend = NATIVE,
    fallback: bool = True,
    seconds: float | None = None,
) -> Answer[A]:
    query.check(subject)
    lack = None
    if backend != NATIVE:
        worker = shared_worker(registry().backend(backend))
        reasons = []
        # The first call that takes the question decides. Trying others after a failure would
        # hide it.
        for row in library_rows(worker, subject, query, lambda _: seconds or query.seconds):
            if row.status != "unsupported":
                _require_sound(row)
                if row.verdict == "differs" or query.judge(subject, row.answer).verdict == "right":
                    return Answer(row.answer, row.backend, row.version, row.call)
            why = row.detail or "it answers under another definition"
            reasons.append(f"{row.call}: {why}" if row.call else "it has no such call")
        lack = f"{worker.backend.name} cannot answer {query} ({'; '.join(reasons)})"
        if not fallback:
            raise BackendError(f"{lack}. Use another backend, or allow the fallback to native.")
    return Answer(query.answer(subject), NATIVE, __version__, f"causalbridge.{query.name}", lack)


def _require_sound(row: Row) -> None:
    who = " ".join(filter(None, [row.backend, row.version, row.call]))
    mend = 'Use backend="native" for the right answer.'
    if row.status == "not_installed":
        raise BackendError(f"{row.backend} is not installed. {row.detail}")
    if row.status != "answered":
        raise BackendError(f"{who} {row.status.replace('_', ' ')}: {row.detail}. {mend}")
    if row.verdict in ("wrong", "incomplete", "unchecked"):
        said = row.question.describe(row.answer)
        raise WrongAnswer(
            f"{who} answered {row.question} with: {said}. "
            f"That is {row.verdict}: {row.witness}. {mend}"
        )
