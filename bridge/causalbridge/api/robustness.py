"""What if the graph is wrong? Test it on data, and see which single mistakes would matter."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import isnan
from numbers import Integral
from typing import TYPE_CHECKING, Any

from causalbridge.backends.columns import matched
from causalbridge.backends.conversion import graph as as_graph
from causalbridge.backends.registry import registry
from causalbridge.crosscheck.ask import ask
from causalbridge.crosscheck.battery import named_effect
from causalbridge.errors import BackendError, QueryError, require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Names, ordered
from causalbridge.native.claims import Basis
from causalbridge.native.separation import Independence
from causalbridge.queries.falsification import TestGraph

if TYPE_CHECKING:  # Without data, neither pandas nor an estimator is loaded.
    import pandas as pd

    from causalbridge.native.discovery.settings import CustomTest
    from causalbridge.native.estimation.estimand import Estimand
    from causalbridge.native.estimation.result import Estimate
    from causalbridge.native.falsification import GraphTest
    from causalbridge.native.fragility import EdgeSensitivity

_FDR = ("bh", "fdr_bh", "benjamini-hochberg")


def test_graph(
    g: Any,
    data: Any,
    *,
    alpha: float = 0.05,
    test: str | CustomTest | None = None,
    correction: str | None = "holm",
    basis: Basis = "minimal",
    categorical: Names | None = None,
    backend: str = "native",
    fallback: bool = True,
) -> GraphTest:
    """Test on `data` the independencies that a graph of any kind implies.

    Parameters
    ----------
    g, data
        As for `estimate`. A node with no column is latent.
    alpha
        The chance, at most, of rejecting a true graph; with ``"fdr"``, the expected share of
        violations that are false.
    test, categorical
        As for `discover`. By default each statement gets the test that suits its columns, and a
        violation that may be that test's fault must also fail one that assumes less.
    correction
        ``"holm"``, ``"bonferroni"``, ``"fdr"`` (Benjamini and Hochberg) or `None`.
    basis
        ``"minimal"``: each pair that can be separated, given a minimal set. ``"parents"``: given
        the parents of both, which allows Fisher's C. ``"local"``: each node and non-descendant,
        given the node's parents. ``"single"``: every statement with one node given.
    backend, fallback
        A library to choose and test the statements. If it cannot, the native engine does, unless
        `fallback` is false.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 1000))
    >>> data = {"A": a, "B": a + b, "C": a + b + c}
    >>> test_graph("A -> B -> C", data).rejected
    False
    >>> [claim.statement for claim in test_graph("A -> B <- C", data).violations]
    ['A _||_ C']
    """
    from causalbridge.native import falsification
    from causalbridge.native.discovery.settings import Settings

    settings, (graph, table) = Settings(alpha=alpha, test=test), matched(g, data)
    correction = "fdr" if (word := str(correction).lower()) in _FDR else word
    require_choice("correction", correction, falsification.CORRECTIONS)
    implied = falsification.implications(graph, table)
    theirs, notes = None, list[str]()
    if backend != "native":
        query = TestGraph(table, basis=basis, test=None if callable(test) else test)
        theirs = _from_library(graph, query, backend, fallback, callable(test) or categorical)
        notes += [] if theirs else [f"The tests are native, since {backend} cannot give them."]
    asked = list(theirs) if theirs else falsification.statements(implied, basis)
    claims = []
    if asked:
        tests = falsification.tester(table, asked, settings.test, categorical)
        claims = tests.claims(asked)
        if theirs:
            claims = [
                replace(claim, p_value=None if claim.p_value is None or isnan(p) else p)
                for claim, p in zip(claims, theirs.values(), strict=True)
            ]
        claims = falsification.corrected(claims, settings.alpha, correction)
        claims, more = falsification.despite_gaps(claims, implied, table)
        notes += more
        if test is None and not theirs:
            claims, more = falsification.confirmed(claims, tests, settings.alpha, correction)
            notes += more
    unmeasured = ordered(set(graph.observed) - graph.selected - set(implied.nodes))
    notes += falsification.remarks(claims, unmeasured, len(table))
    return falsification.GraphTest(
        tuple(claims),
        settings.alpha,
        correction,
        basis,
        len(table),
        unmeasured,
        tuple(notes),
        backend if theirs else "native",
    )


test_graph.__test__ = False  # type: ignore[attr-defined]  # Or pytest collects it on import.


def edge_sensitivity(
    g: Any,
    data: Any = None,
    x: Names | None = None,
    y: Names | None = None,
    method: str | None = None,
    *,
    adjust: Names | None = None,
    frontdoor: Names | None = None,
    instruments: Names | None = None,
    limit: int = 500,
    estimates: int = 25,
    **options: Any,
) -> EdgeSensitivity:
    """Which single mistake in the graph would invalidate the analysis, and what to do then.

    The edits are each added, removed or reversed edge and each added hidden confounder. An edge
    whose origin is an experiment is not in doubt.

    Parameters
    ----------
    g, x, y
        A graph of any kind that settles the effect, one or more treatments, and one outcome.
    data
        If given, each remedy is estimated, to show how far the answer would move.
    method, adjust, frontdoor, instruments, **options
        As for `estimate`; they choose the analysis at stake. A remedy of another kind, such as a
        frontdoor set, gets its own default method.
    limit, estimates
        The most edits to find a remedy for, and the most remedies to estimate. Those nearest to x
        and y are taken, and the result's `notes` state any cut-off.

    Raises
    ------
    NotIdentifiable
        If the graph as it stands does not give the effect, or not by the set that is named.

    Examples
    --------
    >>> found = edge_sensitivity("Z -> X; Z -> Y; X -> Y", x="X", y="Y")
    >>> for threat in found.threats:
    ...     print(threat.edit, "|", threat.path, "|", threat.advice)
    a hidden confounder X <-> Y | X <-> Y | the effect is not identifiable
    reversing X -> Y | X <- Y | there is no effect
    reversing Z -> X | X -> Z -> Y | use adjustment for nothing
    """
    from causalbridge.native import threats
    from causalbridge.native.estimation.estimand import Wish

    for name, value, least in (("limit", limit, 1), ("estimates", estimates, 0)):
        if not isinstance(value, Integral) or value < least:
            raise QueryError(f"{name} must be a whole number from {least}, not {value!r}.")
    if data is None:
        if options:
            raise QueryError(f"Without data there is no use for {min(options)}=. Leave it out.")
        xs, ys = named_effect(graph := as_graph(g), x, y)
        if len(ys) > 1:
            raise QueryError(
                "The sensitivity is of an effect on one outcome. Ask for each in turn."
            )
        wish, estimate = Wish(xs, ys[0]), None
    else:
        from causalbridge.api.estimation import question

        graph, table, wish = question(g, data, x, y)
        estimate = _estimator(table, method, options)
    wish = wish.fixing(None, adjust, frontdoor, instruments)
    if method is not None:
        from causalbridge.native.estimation.methods import parse_method

        wish = replace(wish, strategy=parse_method(method)[0])
    found = threats.edge_sensitivity(graph, wish, int(limit))
    return threats.with_estimates(found, estimate, int(estimates)) if estimate else found


def _estimator(
    table: pd.DataFrame, method: str | None, options: dict[str, Any]
) -> Callable[[Estimand], Estimate]:
    from causalbridge.native.estimation import engine
    from causalbridge.native.estimation.methods import parse_method

    plain = engine.Options.named(None, {"diagnostics": False} | options)
    strategy, estimator = parse_method(method)
    return lambda estimand: engine.estimate(
        table, estimand, replace(plain, method=estimator if estimand.strategy == strategy else None)
    )


def _from_library(
    graph: Graph, query: TestGraph, backend: str, fallback: bool, ours_alone: object
) -> dict[Independence, float] | None:
    """The library's statements with their p-values, if it gives them."""
    registry().backend(backend)
    answer = None if ours_alone else ask(graph, query, backend, fallback)
    if answer and not answer.fallback and answer.value.tests:
        return {Independence(x, y, frozenset(z)): p for x, y, z, p in answer.value.tests}
    if not fallback:
        raise BackendError(f"{backend} gives no p-values with these options. Allow the fallback.")
    return None
