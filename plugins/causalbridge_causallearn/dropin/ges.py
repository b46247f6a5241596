"""``ges``: the native forward and backward phases, kept as causal-learn's record."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from causallearn.search.ScoreBased import GES as library

from causalbridge import QueryError
from causalbridge.dropin import (
    Discrete,
    GreedySearch,
    Move,
    Uncovered,
    greedy_search,
    instead_of,
    penalised_likelihood,
    progress,
)
from causalbridge_causallearn.dropin import covered, objects
from causalbridge_causallearn.dropin.objects import ARROW, TAIL


@instead_of(library.ges, covered.GES)
def ges(
    X: Any,
    score_func: str,
    parameters: dict[str, Any] | None,
    node_names: list[str] | None,
    lambda_value: float | None = None,
) -> dict[str, Any]:
    """causal-learn's ``ges``, computed natively. It returns the record of the search."""
    discrete = score_func == "local_score_BDeu"
    columns, nodes = objects.read(X, node_names, categories=discrete)
    size, rows = len(nodes), columns.rows
    if discrete:
        if size < 3:
            raise Uncovered("its prior over structures is not finite")
        # Its prior expects one parent for each node.
        score: Any = Discrete(
            columns.codes, columns.levels, 0, prior=1, edge_cost=math.log(size - 2)
        )
        offset = size * (size - 1) * math.log(1 - 1 / (size - 1))
    else:
        weight = (
            (parameters or {}).get("lambda_value", 0.5) if lambda_value is None else lambda_value
        )
        if not weight >= 0:
            raise QueryError(f"lambda_value must be 0 or more, not {weight!r}.")
        score = penalised_likelihood(columns, cost := weight * math.log(rows))
        # It charges for no variance, and leaves the constant out of the likelihood.
        offset = size * (cost + rows * math.log(2 * math.pi) / 2)

    search = greedy_search(columns, score)
    update1, graphs1 = _recorded(search, search.forward(), nodes)
    update2, graphs2 = _recorded(search, search.backward(), nodes)
    return {
        "update1": update1,
        "update2": update2,
        "G_step1": graphs1,
        "G_step2": graphs2,
        "G": objects.general_graph(nodes, objects.marks_of(search.graph)),
        "score": np.float64(search.total(search.dag()) + offset),
    }


def _recorded(search: GreedySearch, moves: Iterator[Move], nodes: list[Any]) -> tuple[Any, Any]:
    """Each move as Chickering's Insert(x, y, T) or Delete(x, y, H), and the graph after it."""
    updates, graphs, marks = [], [], objects.marks_of(search.graph)
    for x, y, parents, _ in progress(moves, "Greedy search"):
        undirected = np.flatnonzero((marks[y] == TAIL) & (marks[:, y] != ARROW)).tolist()
        if marks[x, y]:
            turned = [node for node in undirected if marks[x, node] and node not in parents]
        else:
            turned = [node for node in undirected if not marks[x, node] and node in parents]
        marks = objects.marks_of(search.graph)
        updates.append([x, y, turned])
        graphs.append(objects.general_graph(nodes, marks))
    return updates, graphs
