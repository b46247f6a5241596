"""The user's graph matched to the data's columns, and what DoWhy reads off a graph."""

from collections.abc import Iterable, Sequence
from typing import Any

import causalbridge as cb
from causalbridge.plugin import Name, graph_for_columns


def read_graph(source: Any, columns: Sequence[Name]) -> cb.Graph:
    """The graph of `source`. A class with nothing left to orient is its one DAG."""
    graph = graph_for_columns(source, columns)
    if graph.kind in ("cpdag", "pdag") and all(edge[1] == "->" for edge in graph.edges):
        return graph.replace(kind="dag")
    return graph


def is_class(graph: cb.Graph) -> bool:
    """Whether the graph stands for several causal graphs."""
    return graph.kind not in ("dag", "admg")


def possible_descendants(graph: cb.Graph, x: Sequence[Name]) -> frozenset[Name]:
    """The nodes that `x` may cause: those reached with no step against an arrowhead."""
    if not is_class(graph):
        return graph.descendants(x)
    reached, waiting = set(x), list(x)
    while waiting:
        for here, _, other in graph.incident(waiting.pop()):
            if here != ">" and other not in reached:
                reached.add(other)
                waiting.append(other)
    return frozenset(reached)


def causal_nodes(graph: cb.Graph, x: Sequence[Name], y: Sequence[Name]) -> frozenset[Name]:
    """The nodes after `x` on its causal paths to `y`."""
    return (graph.descendants(x) & graph.ancestors(y, not_past=x)).difference(x)


def effect_modifiers(graph: cb.Graph, x: Sequence[Name], y: Sequence[Name]) -> list[Name]:
    """DoWhy's rule: the causes of `y` that neither cause `x` nor come of it."""
    if is_class(graph):
        return []
    others = graph.ancestors(y) - graph.ancestors(x) - graph.descendants(x) - graph.latents
    return in_order(graph, others.difference(y))


def in_order(graph: cb.Graph, nodes: Iterable[Name]) -> list[Name]:
    """`nodes` in the graph's order, which no hash seed changes."""
    wanted = set(nodes)
    return [name for name in graph.nodes if name in wanted]
