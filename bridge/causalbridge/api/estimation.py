"""The size of an effect, from a graph and data."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

import pandas as pd

from causalbridge.backends.columns import matched
from causalbridge.backends.registry import registry
from causalbridge.crosscheck.ask import ask
from causalbridge.crosscheck.battery import named_effect
from causalbridge.errors import BackendError, QueryError
from causalbridge.formats.tables import find_columns, hide_unmeasured, select_columns
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Names, as_names
from causalbridge.native.estimation import alternatives, engine
from causalbridge.native.estimation.diagnostics import Diagnostics
from causalbridge.native.estimation.estimand import Wish, choose_estimand
from causalbridge.native.estimation.methods import parse_method
from causalbridge.native.estimation.result import Comparison, Estimate
from causalbridge.queries.estimation import EstimateQuery


def estimate(
    g: Any,
    data: Any,
    x: Names | None = None,
    y: Names | None = None,
    method: str | None = None,
    *,
    adjust: Names | None = None,
    frontdoor: Names | None = None,
    instruments: Names | None = None,
    modifiers: Names = (),
    treatment_value: Any = None,
    control_value: Any = None,
    outcome_value: Any = None,
    target: str = "average",
    categorical: Names = (),
    outcome_learner: Any = None,
    treatment_learner: Any = None,
    folds: int | None = None,
    confidence: float | None = 0.95,
    seed: int | None = 0,
    diagnostics: bool = True,
    backend: str = "native",
    fallback: bool = True,
) -> Estimate:
    """Estimate the effect of `x` on `y`, with an interval and diagnostics.

    Parameters
    ----------
    g
        Any graph or discovery result. A node with no column is latent. A class gives an estimate
        only if all its members agree. With `None`, the sets named below are taken on trust.
    data
        A pandas or polars table, an array, a dict of columns or a path. It is never changed.
    x, y
        One or more treatments, and one outcome. By default, those that the graph marks.
    method
        By default the graph and the data decide. With an adjustment set: ``"doubly_robust"``,
        ``"stratification"``, ``"regression"``, ``"linear"``, ``"weighting"`` or ``"matching"``.
        Otherwise ``"frontdoor"``, ``"plug_in"``, ``"simulation"``, ``"instrument"`` or ``"2sls"``.
    adjust, frontdoor, instruments
        The sets to use, which are checked against the graph. Beside `frontdoor` or `instruments`,
        `adjust` is what they are conditioned on.
    modifiers
        Nodes across which the effect may vary. The result has `.subgroups` for each.
    treatment_value, control_value
        What to compare; for several treatments, a list or dict. By default the two values of a
        binary treatment, and one more unit of a dose.
    outcome_value
        Estimate the effect on the probability of this value of the outcome.
    target
        ``"average"``, ``"treated"`` or ``"controls"``.
    categorical
        Columns of numbers that are mere codes.
    outcome_learner, treatment_learner
        scikit-learn estimators to use in place of the built-in models. They are cloned.
    folds
        For cross-fitting: by default 5, or 2 above 50,000 rows.
    confidence
        The level of the interval, or `None` for no interval.
    seed
        Fixes the folds, resamples and learners.
    diagnostics
        If false, only the rows are counted, and no subgroups are estimated.
    backend, fallback
        A library to give the value, which comes with no interval. It takes a method and sets, but
        no other option. If it cannot answer, the native engine does, unless `fallback` is false.

    Raises
    ------
    NotIdentifiable
        If the graph does not identify the effect, or not by the method or set that is given.
    DataError
        If the data cannot serve. The message names the column.

    Examples
    --------
    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> z = random.normal(size=5000)
    >>> x = random.random(5000) < 1 / (1 + np.exp(1 - z**2 / 2))
    >>> data = {"Z": z, "X": x, "Y": 2 * x + z**2 + random.normal(size=5000)}
    >>> result = estimate("Z -> X; Z -> Y; X -> Y", data, "X", "Y")
    >>> round(result.value, 1), result.estimand
    (2.0, adjustment for {Z})
    """
    strategy, estimator = parse_method(method)
    bare = Graph(nodes=as_names(x) + as_names(y))
    known, table, wish = question(bare if g is None else g, data, x, y, modifiers)
    graph, wish = (
        None if g is None else known,
        wish.fixing(strategy, adjust, frontdoor, instruments),
    )
    z, mediators, movers = wish.adjustment, wish.mediators, wish.instruments
    select_columns(table, [*(z or ()), *(mediators or ()), *(movers or ())])
    options = engine.Options(
        estimator,
        treatment_value,
        control_value,
        outcome_value,
        target,
        categorical,
        outcome_learner,
        treatment_learner,
        folds,
        confidence,
        seed,
        diagnostics,
    )
    result = engine.estimate(table, choose_estimand(graph, wish), options)
    if backend != "native":
        plain = graph is not None and not wish.modifiers and options == engine.Options(estimator)
        query = EstimateQuery(
            wish.x,
            wish.y,
            table,
            method=estimator,
            adjust=z,
            frontdoor=mediators,
            instruments=movers,
        )
        result = _from_library(result, graph if plain else None, query, backend, fallback)
    for warning in result.diagnostics.warnings if diagnostics else ():
        warnings.warn(warning, stacklevel=2)
    return result


def compare_estimates(
    g: Any,
    data: Any,
    x: Names | None = None,
    y: Names | None = None,
    method: str | None = None,
    *,
    limit: int = 5,
    **options: Any,
) -> Comparison:
    """Estimate one effect from several valid sets, side by side.

    If the graph and the models are right they all estimate the same number, so a gap is evidence
    against one of those.

    Parameters
    ----------
    g, data, x, y, method
        As for `estimate`. A method keeps the comparison to its own kind of set.
    limit
        The most minimal adjustment sets, frontdoor sets and instruments to try, of each kind.
    **options
        The arguments of `estimate` from `treatment_value` on.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, x, y = np.random.default_rng(0).normal(size=(4, 2000))
    >>> data = {"A": a, "B": a + b, "X": a + x, "Y": 2 * (a + x) + a + b + y}
    >>> found = compare_estimates("A -> X; A -> B; B -> Y; X -> Y", data, "X", "Y")
    >>> [each.estimand for each in found], found.agree
    ([adjustment for {B}, adjustment for {A}, instrument {A} given {B}], True)
    """
    strategy, estimator = parse_method(method)
    graph, table, wish = question(g, data, x, y)
    if not isinstance(limit, int) or limit < 1:
        raise QueryError(f"The limit must be a whole number from 1, not {limit!r}.")
    chosen = engine.Options.named(estimator, options)
    return alternatives.compare(graph, table, replace(wish, strategy=strategy), chosen, limit)


def _from_library(
    ours: Estimate, graph: Graph | None, query: EstimateQuery, backend: str, fallback: bool
) -> Estimate:
    registry().backend(backend)
    if graph is None and not fallback:
        raise BackendError(
            f"{backend} needs a graph, and takes no such options. Allow the fallback."
        )
    answer = graph and ask(graph, query, backend, fallback)
    if not answer or answer.fallback:
        return replace(ours, reason=f"{ours.reason} (native, since {backend} cannot answer)")
    rows = ours.diagnostics
    return replace(
        ours,
        value=answer.value,
        method=f"{answer.backend} {answer.version} {answer.call}",
        reason=f"as asked; the native estimate is {ours.value:.6g}",
        diagnostics=Diagnostics(rows.rows, rows.rows_dropped, rows.missing),
        standard_error=None,
        interval=None,
        confidence=None,
        effects=None,
        assumptions=(),
    )


def question(
    g: Any, data: Any, x: Names | None, y: Names | None, modifiers: Names = ()
) -> tuple[Graph, pd.DataFrame, Wish]:
    """The graph with its unmeasured nodes latent, the table, and what is asked of them."""
    known, table = matched(g, data)
    xs, ys = named_effect(known, x, y)
    if len(ys) > 1:
        raise QueryError("An estimate has one outcome. Ask for each in turn.")
    select_columns(table, xs + ys + as_names(modifiers))
    columns = find_columns(table, known.observed)
    gappy = tuple(node for node, label in columns.items() if table[label].hasnans)
    wish = Wish(xs, ys[0], modifiers=as_names(modifiers), gappy=gappy)
    return hide_unmeasured(known, table), table, wish
