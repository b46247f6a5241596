"""Data on which a linear estimate has one right value, so that another is provably wrong.

If the covariances in a table are exactly those of a linear model of the graph, then every valid
least-squares or instrumental estimate equals the sum over causal paths of their coefficients.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name

Coefficients: TypeAlias = Mapping[tuple[Name, Name], float]


def example_coefficients(graph: Graph) -> Coefficients:
    """Round numbers for the edges, bidirected ones as latent causes, and the same each time."""
    edges = graph.canonical_dag().edges
    tenths = np.random.default_rng(0).integers(3, 10, len(edges)).tolist()
    return {(a, b): tenth / 10 for (a, _, b), tenth in zip(edges, tenths, strict=True)}


def example_table(graph: Graph) -> pd.DataFrame:
    """Rows from the example model, whose noises have mean one and no covariance at all."""
    dag, coefficients = graph.canonical_dag(), example_coefficients(graph)
    draws = np.random.default_rng(0).normal(size=(100 + 4 * len(dag.nodes), len(dag.nodes)))
    noises = 1 + np.linalg.qr(draws - draws.mean(axis=0))[0].T * np.sqrt(len(draws))
    columns = dict(zip(dag.nodes, noises, strict=True))
    for node in dag.topological_order():
        columns[node] += sum(coefficients[p, node] * columns[p] for p in dag.parents(node))
    return pd.DataFrame({node: columns[node] for node in dag.observed})


def exact_coefficients(graph: Graph, table: pd.DataFrame) -> Coefficients | None:
    """The linear model of a DAG with no latents that has the table's very covariances, if any."""
    values = table[list(graph.nodes)].to_numpy(float)
    centred = dict(zip(graph.nodes, (values - values.mean(axis=0)).T, strict=True))
    coefficients: dict[tuple[Name, Name], float] = {}
    noises = []
    for node in graph.nodes:
        causes = np.array([centred[p] for p in graph.parents(node)]).reshape(-1, len(table)).T
        fitted = np.linalg.lstsq(causes, centred[node], rcond=None)[0]
        coefficients |= {
            (p, node): float(c) for p, c in zip(graph.parents(node), fitted, strict=True)
        }
        noises.append(centred[node] - causes @ fitted)
    if (np.std(noises, axis=1) <= 1e-6 * values.std(axis=0)).any():
        return None
    return coefficients if np.allclose(np.corrcoef(noises), np.eye(len(noises)), 0, 1e-9) else None


def path_sum(graph: Graph, coefficients: Coefficients, x: Name, y: Name) -> float:
    effects = {x: 1.0}
    for node in graph.topological_order():
        if node != x:
            effects[node] = sum(coefficients[p, node] * effects[p] for p in graph.parents(node))
    return effects[y]
