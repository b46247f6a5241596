"""Testing a graph beside pgmpy, and edge sensitivity beside a rebuilt graph for each edit."""

import random
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, permutations

import numpy as np
import pandas as pd

import causalbridge as cb
from benchmarks.random_graphs import deep, sparse
from benchmarks.timing import Result, cpu_seconds, once

ROWS = 2_000


def results() -> Iterator[Result]:
    for size in (10, 30, 100):
        graph, table = _model(sparse, size)
        yield _testing(graph, table)
    for shape in (sparse, deep):
        for size in (10, 30, 100):
            yield from _sensitivity(*_model(shape, size), f"{size} nodes, {shape.__name__}")


def _model(shape, size):
    edges = [(f"V{a}", f"V{b}") for a, b in shape(size, random.Random(size))]
    graph, rng = cb.Graph(edges, [f"V{k}" for k in range(size)]), np.random.default_rng(size)
    columns = {}
    for node in graph.nodes:
        causes = (rng.uniform(-0.7, 0.7) * columns[parent] for parent in graph.parents(node))
        columns[node] = sum(causes) + rng.normal(size=ROWS)
    return graph, pd.DataFrame(columns)


def _testing(graph, table):
    from pgmpy.metrics import ImpliedCIs

    model, found = cb.convert(graph, "pgmpy"), []
    metric = ImpliedCIs(ci_test="fisher_z", show_progress=False)
    theirs = once(lambda: found.append(metric.evaluate(X=table, causal_graph=model)))
    ours = {frozenset((c.x, c.y)): c for c in cb.test_graph(graph, table).claims}
    assert len(ours) == len(found[0])
    for x, y, given, p_value in found[0].itertuples(index=False):
        claim = ours[frozenset((x, y))]
        assert set(given) != set(claim.given) or abs(claim.p_value - p_value) < 1e-6
    seconds = cpu_seconds(partial(cb.test_graph, graph, table, test="fisher-z"))
    default = cpu_seconds(partial(cb.test_graph, graph, table))
    note = f"Fisher's z in both; {default * 1e3:.3g} ms by default, which retests each violation"
    size = f"{len(graph.nodes)} nodes, {len(ours):,} tests, {ROWS:,} rows"
    return Result("Test a graph", size, seconds, "pgmpy ImpliedCIs", theirs, 2, note)


def _sensitivity(graph, table, size):
    y = max(graph.nodes, key=lambda node: len(graph.ancestors(node)))
    causes = [node for node in graph.nodes if node in graph.ancestors(y)]
    x = causes[len(causes) * 2 // 3 - 1]
    found, spoiling = cb.edge_sensitivity(graph, x=x, y=y), []
    theirs = once(lambda: spoiling.extend(_rebuilding(graph, x, y, found.estimand.adjustment)))
    assert len(spoiling) == len(found.edits)
    seconds = cpu_seconds(partial(cb.edge_sensitivity, graph, None, x, y))
    counts = f"{len(found.edits):,} of {found.tried:,} edits spoil the set"
    note = f"{counts}; remedies for {len(found.threats):,}, and none from the peer"
    yield Result("Edge sensitivity", size, seconds, "rebuilding", theirs, note=note)
    found = cb.edge_sensitivity(graph, table, x, y)
    seconds = once(partial(cb.edge_sensitivity, graph, table, x, y))
    estimated = sum(group[0].estimate is not None for group in found.groups)
    note = f"{estimated} of {len(found.groups)} remedies estimated"
    yield Result("Edge sensitivity with data", f"{size}, {ROWS:,} rows", seconds, note=note)


def _rebuilding(graph, x, y, z):
    """The edited graphs in which z is not valid."""
    added = [
        *permutations(graph.nodes, 2),
        *((a, "<->", b) for a, b in combinations(graph.nodes, 2)),
    ]
    edits = [partial(graph.add, [edge]) for edge in added]
    for edit in edits + [partial(graph.orient, b, a) for a, _, b in graph.edges]:
        with suppress(cb.GraphError):
            if not cb.is_adjustment_set(edited := edit(), x, y, z):
                yield edited.edges[-1]


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
