"""The way from a public function to its answer."""

from typing import Any

from causalbridge.backends.conversion import subject_for
from causalbridge.queries.base import A, Query


def answer(source: Any, query: Query[Any, A], backend: str, fallback: bool) -> A:
    """The checked answer of `backend`. The native one costs no import of the plugin host."""
    subject = subject_for(query.about, source)
    if backend == "native":
        query.check(subject)
        return query.answer(subject)
    from causalbridge.crosscheck.ask import ask

    return ask(subject, query, backend, fallback).value
