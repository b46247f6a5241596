"""From the record of a call to its rows."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from causalbridge.backends import wire
from causalbridge.backends.descriptors import AnyQuery, Handler
from causalbridge.backends.registry import NATIVE, registry
from causalbridge.crosscheck.rows import LISTED, Row, judge, no_graph
from causalbridge.errors import BridgeError
from causalbridge.migration.auditing.journal import Site, entries
from causalbridge.migration.auditing.notebooks import CELL
from causalbridge.queries.base import Judgement, Query

_BRIEF = 10_000
"""Characters. Calls that take no more are remembered, so that a repeat is not judged again."""


@dataclass(frozen=True)
class NoQuery(Query[None, None]):
    """The question in the row of a call that could not be put as one."""

    name = ""

    def answer(self, subject: None) -> None:
        return None

    def judge(self, subject: None, answer: None) -> Judgement:
        return Judgement("unchecked")


def rows_of(journal: Iterable[bytes]) -> Iterator[Row]:
    """A row for each claim of each call, and one for each call that cannot be checked."""
    blank = cache(_blank_row)
    subject_of = lru_cache(8)(lambda text: wire.decode(json.loads(text)))

    def rows(site: Site, subject: bytes, claims: bytes) -> list[Row]:
        if isinstance(said := json.loads(claims), str):
            return [replace(blank(site), detail=said)]
        # The program may be running, so nothing here may stop it or write among its output.
        try:
            with warnings.catch_warnings(action="ignore"):
                return [_judged(blank(site), subject_of(subject), *c) for c in wire.decode(said)]
        except Exception as error:
            return [replace(blank(site), detail=f"it could not be judged ({error!r})")]

    remembered = lru_cache(1000)(rows)
    for site, subject, claims in entries(journal):
        yield from (remembered if len(subject) + len(claims) < _BRIEF else rows)(
            site, subject, claims
        )


def _blank_row(site: Site) -> Row:
    file, _, cell = site.file.partition(CELL)
    if Path(file).is_relative_to(Path.cwd()):
        file = os.path.relpath(file)
    place = {"file": file, "line": site.line} | ({"cell": int(cell)} if cell else {})
    return Row(NoQuery(), site.backend, site.version, site.call, "unsupported", extra=place)


def _judged(
    blank: Row, subject: Any, query: AnyQuery, answer: Any, call: str | None, invalid: str | None
) -> Row:
    row = replace(blank, question=query, answer=answer, call=call or blank.call, status="answered")
    if row.backend == NATIVE:
        return replace(row, detail="it is a drop-in, so the native engine answered")
    handler = _handler(row.backend, type(query), row.call)
    try:
        if query.about == "graph":  # The others check by doing the work, as judging does.
            query.check(subject)
        if invalid:
            found = no_graph(invalid)
        elif handler:
            found = judge(handler, subject, query, row.answer)
            subject, query = handler.restate(subject, query)
        else:
            found = query.judge(subject, row.answer)
        right = None if found.verdict in ("right", "unchecked") else _right(subject, query)
    except BridgeError as error:
        return replace(row, detail=str(error))
    note = handler.note if handler else None
    detail = found.witness if found.verdict == "unchecked" else note
    extra = row.extra if right is None else {**row.extra, "right": right}
    return replace(row, verdict=found.verdict, witness=found.witness, detail=detail, extra=extra)


@cache
def _handler(backend: str, query: type[AnyQuery], call: str) -> Handler | None:
    return next((h for h in registry().backend(backend).handlers(query) if h.call == call), None)


def _right(subject: Any, query: AnyQuery) -> str:
    ours = query.answer(subject)
    return query.describe(list(islice(ours, LISTED)) if isinstance(ours, Iterator) else ours)
