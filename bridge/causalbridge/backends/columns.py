"""A graph beside the table that it describes."""

from collections.abc import Iterator, Sequence
from typing import Any

from causalbridge.backends.conversion import graph
from causalbridge.errors import DataError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, as_name


def graph_for_columns(source: Any, columns: Sequence[Any]) -> Graph:
    """The graph of `source`. A result of discovery on a bare array takes the columns' names."""
    found = graph(source)
    nodes = found.nodes
    if not (columns and _is_named_by_place(source, nodes)):
        return found
    if nodes == tuple(name for name in columns if name in nodes):
        return found
    if len(nodes) != len(columns) or set(nodes) == set(columns):
        raise DataError(
            f"The result names its nodes X1 to {nodes[-1]} by their places, and it is not clear "
            "which columns those are. Give cb.graph(result, nodes=names), or cb.graph(result) to "
            "match by name."
        )
    return found.rename(dict(zip(nodes, map(as_name, columns), strict=True)))


def _is_named_by_place(source: Any, nodes: tuple[Name, ...]) -> bool:
    """In text, edges and the graphs of networkx and pgmpy, names such as X1 are meant."""
    numbered = nodes == tuple(f"X{k + 1}" for k in range(len(nodes)))
    if not numbered or isinstance(source, Iterator) or hasattr(source, "is_directed"):
        return False
    return "X1" not in graph(source, nodes=list(range(len(nodes))))
