"""networkx as a converter like any other."""

from typing import Any

from causalbridge.formats.networkx import from_networkx
from causalbridge.formats.networkx import to_networkx as to_library
from causalbridge.graph.core import Graph

__all__ = ["from_library", "to_library"]


def from_library(g: Any) -> Graph:
    """The graph in `g`. A node with the attribute ``bidirected=True`` stands for such an edge.

    That is how an ADMG goes to a library that takes only DAGs, and comes back.
    """
    graph = from_networkx(g)
    flagged = (node for node, flag in g.nodes(data="bidirected") if flag and node in graph.latents)
    ends = {
        n: graph.children(n)
        for n in flagged
        if len(graph.children(n)) == len(graph.incident(n)) == 2
    }
    if not ends:
        return graph
    graph = graph.remove(nodes=list(ends)).add((a, "<->", b) for a, b in ends.values())
    origins = g.graph.get("origins", {})
    return graph.with_origins({edge: origins[edge] for edge in graph.edges if edge in origins})
