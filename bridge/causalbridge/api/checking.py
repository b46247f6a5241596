"""Ask one library, ask them all, or see whether they work here."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from causalbridge.backends.conversion import load, subject_for
from causalbridge.backends.descriptors import AnyQuery, Backend
from causalbridge.crosscheck import ask as asking
from causalbridge.crosscheck.ask import Answer
from causalbridge.crosscheck.battery import Effect, Question, battery, named_effect, telling_effect
from causalbridge.crosscheck.doctor import examine
from causalbridge.crosscheck.run import broken_rows, run, workers_for
from causalbridge.errors import QueryError, require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Names
from causalbridge.queries.base import make_query, query_types
from causalbridge.report.checks import Report
from causalbridge.report.health import Health


def ask(
    g: Any,
    query: AnyQuery | str,
    backend: str | Backend = "native",
    *,
    fallback: bool = True,
    timeout: float | None = None,
    **arguments: Any,
) -> Answer[Any]:
    """One backend's answer to one query, with its origin.

    The library runs in a worker process, and its answer is checked before it is handed over.

    Parameters
    ----------
    query
        A query, or the name of a query function, whose `arguments` then follow as keywords.
    fallback
        Whether the native engine answers for a backend that lacks the query. The answer's
        `backend` is then ``"native"``, and its `fallback` says why.
    timeout
        Seconds for the library's call. The default is 5 for a query about a graph.

    Raises
    ------
    WrongAnswer
        If the answer fails its check. The message has the witness.
    BackendError
        If the library is missing, crashes or times out, or lacks the query with no fallback.

    Examples
    --------
    >>> answer = ask("X -> Y; X <- Z -> Y", "adjustment_set", x="X", y="Y")
    >>> answer.value, answer.backend
    (frozenset({'Z'}), 'native')
    """
    query = make_query(query, arguments)
    return asking.ask(subject_for(query.about, g), query, backend, fallback, _limit(timeout))


def crosscheck(
    g: Any,
    query: AnyQuery | str | Iterable[AnyQuery] | None = None,
    *,
    x: Names | None = None,
    y: Names | None = None,
    backends: Iterable[str | Backend] | str | None = None,
    python: Iterable[str] | str = (),
    timeout: float | None = None,
    **arguments: Any,
) -> Report:
    """Put a query to every call of every library that answers it, and judge each answer.

    Parameters
    ----------
    query
        A query or several; or the name of a query function, with its `arguments` as keywords.
        With a name alone, that query's part of the battery. With none, the whole battery.
    x, y
        The treatment and outcome: by default those that the graph marks. If it marks none, the
        battery probes an effect of its own choosing, and the report says so.
    backends
        By default, all.
    python
        The interpreters of other environments, whose libraries are checked too.
    timeout
        Seconds for each call. The default is 5 for a query about a graph, and 1 for a library
        that has already timed out twice.

    Examples
    --------
    >>> report = crosscheck("X -> M -> Y", "is_adjustment_set", x="X", y="Y", z="M", backends=[])
    >>> [(row.backend, row.answer, row.verdict) for row in report.rows]
    [('native', False, 'right')]
    """
    report, questions = _plan(g, query, x, y, arguments)
    for subject, question in questions:
        question.check(subject)
    workers = workers_for(backends, python)
    rows = run(questions, workers, _limit(timeout), quick=query is None)
    queries = [question for _, question in questions]
    return report.filled(chain(rows, broken_rows(queries[0]) if backends is None else ()), queries)


def doctor(
    backends: Iterable[str | Backend] | str | None = None, python: Iterable[str] | str = ()
) -> Health:
    """Each backend's version, whether it works here, the mend if not, and its known faults."""
    return Health(examine(workers_for(backends, python)))


def _plan(
    g: Any, query: Any, x: Names | None, y: Names | None, arguments: dict[str, Any]
) -> tuple[Report, list[Question]]:
    if isinstance(query, str):
        require_choice("query", query, query_types())
    if query is None and arguments:
        raise QueryError(f"{min(arguments)}= is an argument of a query, but no query is named.")
    named_alone = isinstance(query, str) and not arguments and query_types()[query].about != "table"
    if query is None or named_alone:
        return _plan_battery(load(g), query, x, y)
    if isinstance(query, str):
        kind = query_types()[query]
        if (
            kind.about == "graph"
            and {"x", "y"} <= kind.__dataclass_fields__.keys()
            and None in (x, y)
        ):
            g = subject_for("graph", g)
            x, y = named_effect(g, x, y)
        ends = {key: names for key, names in (("x", x), ("y", y)) if names is not None}
        queries = [make_query(query, ends | arguments)]
    else:
        listed = query if isinstance(query, Iterable) else [query]
        queries = [make_query(each, arguments) for each in listed]
        if not queries:
            raise QueryError("The list of queries is empty. Give one, or None for the battery.")
    subjects = {about: subject_for(about, g) for about in {each.about for each in queries}}
    return Report(subjects.get("graph")), [(subjects[each.about], each) for each in queries]


def _plan_battery(
    source: Any, only: str | None, x: Names | None, y: Names | None
) -> tuple[Report, list[Question]]:
    is_graph = isinstance(source, Graph)
    subjects = {"graph": source} if is_graph else {"graph": source.graph, "network": source}
    graph = subjects["graph"]
    guessed = x is None and y is None and not (graph.treatments or graph.outcomes)
    effect: Effect | None = telling_effect(graph) if guessed else named_effect(graph, x, y)
    questions = battery(subjects, effect, only)
    if only and not questions:
        ends = dict(zip("xy", effect or (), strict=False))
        wanted = query_types()[only].__dataclass_fields__
        asked = make_query(only, {key: names for key, names in ends.items() if key in wanted})
        questions = [(subject_for(asked.about, source), asked)]
    if not questions:
        raise QueryError(f"No query is defined on a graph of kind {graph.kind.upper()}.")
    return Report(graph, effect, guessed), questions


def _limit(timeout: float | None) -> float | None:
    if timeout is not None and not 0 < timeout < 1e6:
        raise QueryError(f"The timeout must be a positive number of seconds, not {timeout}.")
    return timeout
