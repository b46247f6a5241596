"""From the record of a call to its rows."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from causalbridge.backends import wire
from causalbridge.backends.descriptors import AnyQuery, Handler
from causalbridge.backends.registry import NATIVE, registry
from causalbridge.crosscheck.rows import LISTED, Row, judge, no_graph
from causalbridge.errors import BridgeError
from causalbridge.migration.auditing.programs import CELL
from causalbridge.queries.base import Judgement, Query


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
    last, subject = None, None
    for record in map(json.loads, journal):
        backend = NATIVE if record["ours"] else record["backend"]
        version = None if record["ours"] else record["version"]
        row = Row(NoQuery(), backend, version, record["call"], "unsupported", extra=_place(record))
        if "unchecked" in record:
            yield replace(row, detail=record["unchecked"])
            continue
        if record["subject"] != last:  # A loop mostly asks about one graph, which is indexed once.
            last, subject = record["subject"], wire.decode(record["subject"])
        for query, answer, call, invalid in wire.decode(record["claims"]):
            claimed = replace(row, question=query, answer=answer, call=call or row.call)
            yield _judged(replace(claimed, status="answered"), subject, invalid)


def _place(record: Any) -> dict[str, Any]:
    file, _, cell = record["file"].partition(CELL)
    if Path(file).is_relative_to(Path.cwd()):
        file = os.path.relpath(file)
    return {"file": file, "line": record["line"]} | ({"cell": int(cell)} if cell else {})


def _judged(row: Row, subject: Any, invalid: str | None) -> Row:
    if row.backend == NATIVE:
        return replace(row, detail="it is a drop-in, so the native engine answered")
    query, handler = row.question, _handler(row)
    try:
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
    extra = {**row.extra, "right": right}
    return replace(row, verdict=found.verdict, witness=found.witness, detail=detail, extra=extra)


def _handler(row: Row) -> Handler | None:
    handlers = registry().backend(row.backend).handlers(type(row.question))
    return next((handler for handler in handlers if handler.call == row.call), None)


def _right(subject: Any, query: AnyQuery) -> str:
    ours = query.answer(subject)
    return query.describe(list(islice(ours, LISTED)) if isinstance(ours, Iterator) else ours)
