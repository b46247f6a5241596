"""A graph beside the table that it describes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from causalbridge.backends.conversion import graph
from causalbridge.errors import DataError, QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, as_name

if TYPE_CHECKING:
    import pandas as pd


def matched(source: Any, data: Any) -> tuple[Graph, pd.DataFrame]:
    """The graph and the table, where the one that has no names takes those of the other."""
    import numpy as np

    from causalbridge.formats.tables import as_table

    if hasattr(source, "columns") or source is None:
        raise QueryError("Give a graph first, and then the data. cb.discover learns one from data.")
    if isinstance(data, str) and not isinstance(source, Iterator) and data in graph(source):
        raise QueryError(f"{data!r} stands where the data go. Name the nodes with x= and y=.")
    found = graph_for_columns(source, list(table := as_table(data)))
    if isinstance(data, np.ndarray) and data.ndim == 2 and all(type(n) is int for n in found.nodes):
        table = as_table(table, range(table.shape[1]))
    return found, table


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
