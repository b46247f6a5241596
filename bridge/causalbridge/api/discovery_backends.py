"""Put a prepared search or test to a library, or to all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from causalbridge.api.checking import crosscheck
from causalbridge.backends.registry import NATIVE, registry
from causalbridge.crosscheck.ask import ask
from causalbridge.errors import BackendError, QueryError
from causalbridge.graph.core import Graph
from causalbridge.native.discovery.dataset import Dataset
from causalbridge.native.discovery.differences import breaches, explain
from causalbridge.native.discovery.independence import Outcome, choose_test
from causalbridge.native.discovery.methods_score import score_of
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.equivalence import cpdag
from causalbridge.queries.base import Query
from causalbridge.queries.dependence import IndependenceTest
from causalbridge.queries.discovery import Discover, columns
from causalbridge.queries.oracle import OracleFCI, OraclePC
from causalbridge.report.checks import Report


def solve_with(problem: Problem, backend: str, fallback: bool) -> Discovery:
    """The library's graph, with how it differs from ours; or ours, with why the library cannot."""
    ours = problem.solve()
    if lack := _only_native(problem):
        lack = f"{registry().backend(backend).name} {lack}"
        if not fallback:
            raise BackendError(f"{lack}. Allow the fallback to native.")
    else:
        answer = ask(*_question(problem), backend, fallback)
        lack = answer.fallback
    if lack:
        return replace(ours, notes=(*ours.notes, f"The native engine answered, as {lack}."))
    theirs = answer.value if isinstance(answer.value, Discovery) else Discovery(answer.value)
    who = f"{answer.backend} {answer.version}"
    difference = explain(problem, ours, theirs)
    notes = [f"Against the native graph, {difference}."] if difference else []
    notes += [f"The native engine notes: {note}" for note in ours.notes]
    return replace(
        theirs,
        graph=theirs.graph if ours.order else _as_class(theirs.graph),
        settings=ours.settings,
        backend=answer.backend,
        score=None if ours.score is None else score_of(problem, theirs.graph),
        conflicts=tuple(f"In {who}'s graph, {each}." for each in breaches(problem, theirs.graph)),
        notes=tuple(notes),
        provenance={"call": answer.call, "versions": {answer.backend: answer.version}},
    )


def independence_with(
    data: Dataset,
    x: int,
    y: int,
    given: Sequence[int],
    test: str | None,
    backend: str,
    fallback: bool,
) -> Outcome:
    """The library's p-value, which comes with no statistic; or the native outcome."""
    chosen, names = choose_test(data, test), data.names
    ours = chosen.one(x, y, given)
    query = IndependenceTest(
        names[x],
        names[y],
        [names[column] for column in given],
        test=chosen.name,
        categorical=data.named(data.categorical),
    )
    answer = ask(_table(data), query, backend, fallback)
    if answer.backend == NATIVE:
        return ours
    return ours._replace(p_value=answer.value, statistic=None, dof=None)


def check_discovery(
    problem: Problem,
    backends: Iterable[str] | None = None,
    python: Iterable[str] = (),
    timeout: float | None = None,
) -> Report:
    """Run the same search in every library, and say why each graph differs from ours."""
    if lack := _only_native(problem):
        raise QueryError(f"There is nothing to cross-check: each library {lack}.")
    return crosscheck(*_question(problem), backends=backends, python=python, timeout=timeout)


def _as_class(graph: Graph) -> Graph:
    """PC and GES give a class, even when every edge has a direction."""
    if graph.kind != "dag":
        return graph
    return graph.replace(kind="cpdag" if {*cpdag(graph).edges} == {*graph.edges} else "pdag")


def _only_native(problem: Problem) -> str | None:
    if problem.data.intervened is not None:
        return "takes no rows from experiments"
    if (graph := problem.data.oracle) and (graph.selected or problem.settings.depth is not None):
        return "is put to an oracle only with no selected nodes and no depth"
    return "takes no test of your own" if callable(problem.settings.test) else None


def _question(problem: Problem) -> tuple[Any, Query[Any, Any]]:
    data, settings = problem.data, problem.settings
    if data.oracle is not None:
        kind = OraclePC if settings.method == "pc" else OracleFCI
        return data.oracle, kind(knowledge=problem.knowledge)
    kinds = data.named(data.categorical)
    query = Discover(settings.method, categorical=kinds, knowledge=problem.knowledge)
    return _table(data), replace(query, **settings.used())


def _table(data: Dataset) -> pd.DataFrame:
    table = pd.DataFrame(columns(data), copy=False)
    for name in data.text:  # These must not pass for amounts.
        table[name] = table[name].map("level {:03.0f}".format, na_action="ignore")
    return table
