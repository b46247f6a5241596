"""causal-learn's nodes, graphs and knowledge, made and read in bulk."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphNode import GraphNode

from causalbridge import DataError, QueryError
from causalbridge.dropin import Dataset, checked

TAIL, ARROW = -1, 1


def read(table: Any, names: Iterable[Any] | None, **kinds: bool) -> tuple[Dataset, list[Any]]:
    """The checked columns, and a node for each."""
    if np.ndim(table) != 2:
        raise DataError("The data must have two dimensions. Give one row for each sample.")
    names = [f"X{k + 1}" for k in range(np.shape(table)[1])] if names is None else list(names)
    return checked(table, list(map(str, names)), **kinds), list(map(GraphNode, names))


def read_for_test(table: Any, names: Iterable[Any] | None, test: str) -> tuple[Dataset, list[Any]]:
    return read(table, names, categories=test in ("chisq", "gsq"), gaps=test == "mv_fisherz")


def marks_of(pattern: Any) -> Any:
    """The matrix of a pattern, whose ``[a, b]`` is the mark at a."""
    marks = np.zeros((len(pattern.adjacent),) * 2, dtype=int)
    for node, around in enumerate(pattern.adjacent):
        for other in around:
            marks[node, other] = ARROW if other in pattern.parents[node] else TAIL
    return marks


def general_graph(nodes: Sequence[Any], marks: Any) -> Any:
    """Filled in directly: ``add_edge``, and even the constructor, loop over all ancestors."""
    graph = GeneralGraph([])
    graph.nodes, graph.num_vars, graph.graph = list(nodes), len(nodes), marks
    graph.node_map = {node: place for place, node in enumerate(nodes)}
    graph.dpath = reachable((marks == ARROW) & (marks.T == TAIL)).astype(int)
    return graph


def reachable(steps: Any) -> Any:
    """True at ``[a, b]`` when none or more `steps` lead from a to b."""
    reach, count = steps | np.eye(len(steps), dtype=bool), 0
    while count < (count := int(reach.sum())):
        reach = np.linalg.matrix_power(reach.astype(np.float32), 2) > 0
    return reach


def read_knowledge(knowledge: Any, nodes: Sequence[Any]) -> tuple[Any, Any]:
    """Square arrays, true at ``[a, b]`` when a -> b is required, and when it is forbidden."""
    if knowledge is None:
        return (np.zeros((len(nodes), len(nodes)), dtype=bool),) * 2
    required, forbidden = (
        np.array([[a is not b and holds(a, b) for b in nodes] for a in nodes])
        for holds in (knowledge.is_required, knowledge.is_forbidden)
    )
    for a, b in np.argwhere(required & (forbidden | reachable(required).T)):
        raise QueryError(
            f"The knowledge both requires and rules out {nodes[a]} -> {nodes[b]}. Drop one rule."
        )
    return required, forbidden
