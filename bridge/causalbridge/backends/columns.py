"""A graph beside the table that it describes."""

from collections.abc import Sequence
from typing import Any

from causalbridge.backends.conversion import graph
from causalbridge.graph.core import Graph


def graph_for_columns(source: Any, columns: Sequence[Any]) -> Graph:
    """The graph of `source`. A library's result whose columns had no names takes these."""
    found = graph(source)
    unnamed = found.nodes == tuple(f"X{k + 1}" for k in range(len(columns)))
    # A networkx graph was written by hand, so its X1, X2 and so on are meant.
    if unnamed and not hasattr(source, "is_directed"):
        named = graph(source, nodes=columns)
        return named if len(named.nodes) == len(columns) else found
    return found
