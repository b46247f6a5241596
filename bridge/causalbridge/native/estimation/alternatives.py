"""Estimate one effect in each of the ways that the graph allows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd

from causalbridge.errors import DataError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import ordered
from causalbridge.native.adjustment import adjustment_sets
from causalbridge.native.estimation.engine import Options, estimate
from causalbridge.native.estimation.estimand import Estimand, Wish, causal_graph, choose_estimand
from causalbridge.native.estimation.result import Comparison
from causalbridge.native.frontdoor import frontdoor_sets
from causalbridge.native.instruments import instruments
from causalbridge.progress import progress


def compare(
    graph: Graph, table: pd.DataFrame, wish: Wish, options: Options, limit: int
) -> Comparison:
    """The default estimate, and up to `limit` more of each strategy."""
    graph = causal_graph(graph, wish)
    first = choose_estimand(graph, wish)
    estimates, skipped = [estimate(table, first, options)], {}
    if first.strategy == "no_effect":
        return Comparison(tuple(estimates), {})
    others = {repr(each): each for each in _estimands(graph, wish, limit)}
    others.pop(repr(first), None)
    for name, estimand in progress(others.items(), "Estimating", len(others)):
        try:
            estimates.append(estimate(table, estimand, options))
        except DataError as error:
            skipped[name] = str(error)
    return Comparison(tuple(estimates), skipped)


def _estimands(graph: Graph, wish: Wish, limit: int) -> Iterator[Estimand]:
    x, y = wish.x, wish.y
    kinds = {
        "adjustment": (replace(wish, adjustment=ordered(z)) for z in adjustment_sets(graph, x, y)),
        "frontdoor": (
            replace(wish, mediators=ordered(m))
            for m in frontdoor_sets(graph, x, y, (), set(graph.nodes) - graph.ancestors(y) - set(x))
        ),
        "instrument": (
            replace(wish, instruments=(name,), adjustment=ordered(given))
            for name, given in instruments(graph, x, y)
        ),
    }
    for strategy, wishes in kinds.items():
        if wish.strategy in (None, strategy):
            yield from (choose_estimand(graph, each) for each in islice(wishes, limit))
