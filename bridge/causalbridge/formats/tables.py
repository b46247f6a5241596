"""Tables of data: whatever the user has as a DataFrame, and the column of each node."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from causalbridge.errors import DataError, did_you_mean
from causalbridge.formats.table_files import HINT, read_table
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name

__all__ = ["as_table", "find_columns", "hide_unmeasured", "read_table", "select_columns"]


def as_table(data: Any, names: Iterable[Hashable] | None = None) -> pd.DataFrame:
    """`data` as a DataFrame that may share its memory, so never write to it.

    It takes a pandas, polars or Arrow table, a 2-D or structured array, a dict of columns, a list
    of rows or a path. `names` replaces the column names; an array's are otherwise X1, X2 and so on.

    >>> list(as_table(np.eye(2)))
    ['X1', 'X2']
    """
    table = _frame(data)
    if names is not None:
        labels: list[Hashable] = [names] if isinstance(names, str) else list(names)
        if len(labels) != table.shape[1]:
            raise DataError(
                f"There are {len(labels)} names for {table.shape[1]} columns. Give one for each."
            )
        table = _relabelled(table, labels)
    if table.empty:
        lacking = "rows" if table.shape[1] else "columns"
        listed = ", ".join(map(str, table.columns[:10]))
        raise DataError(
            f"The table is empty: it has no {lacking}{listed and f' under {listed}'}. Add data."
        )
    if not table.columns.is_unique:
        label = Counter(table.columns).most_common(1)[0][0]
        raise DataError(f"Two columns are named {label!r}. Rename or remove one.")
    return table


def find_columns(table: pd.DataFrame, nodes: Iterable[Name]) -> dict[Name, Hashable]:
    """The label of each node's column. Nodes that have none are left out.

    An integer matches its digits. A near miss raises, lest a misspelt node pass for a latent one.

    >>> find_columns(as_table({"1": [0], "age": [30]}), [1, "age", "U"])
    {1: '1', 'age': 'age'}
    """
    nodes = list(nodes)
    exact = {label: label for label in table.columns}
    found = {node: exact[node] for node in nodes if node in exact}
    if len(found) == len(nodes):
        return found
    spare = [label for label in exact if label not in found]
    by_text = {_text(label): label for label in spare}
    found |= {n: by_text[_text(n)] for n in nodes if n not in found and _text(n) in by_text}
    taken = set(found.values())
    by_letters = {_letters(label): label for label in spare if label not in taken}
    for node in nodes:
        if node not in found and _letters(node) in by_letters:
            raise DataError(
                f"The node {node!r} has no column, but {by_letters[_letters(node)]!r} differs "
                "only by letter case or spacing. Rename one to match, or mark the node as latent."
            )
    return {node: found[node] for node in nodes if node in found}


def select_columns(table: pd.DataFrame, nodes: Iterable[Name]) -> pd.DataFrame:
    """The columns of `nodes`, under the nodes' names. Each must have one."""
    nodes = list(nodes)
    found = find_columns(table, nodes)
    for node in nodes:
        if node not in found:
            hints = did_you_mean(node, table.columns) + table.attrs.get(HINT, "")
            raise DataError(f"The data has no column {node!r}. {hints}")
    return pd.DataFrame({node: table[label] for node, label in found.items()}, copy=False)


def hide_unmeasured(graph: Graph, table: pd.DataFrame) -> Graph:
    """`graph` with each node that has no column marked latent. A latent node stays latent."""
    unmeasured = set(graph.observed).difference(find_columns(table, graph.observed))
    return graph.replace(latents=graph.latents | unmeasured) if unmeasured else graph


def _frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # A lazy polars frame.
        data = data.collect()
    if hasattr(data, "to_pandas"):
        return pd.DataFrame(data.to_pandas())
    if not isinstance(data, Mapping | np.ndarray | list | tuple):
        raise DataError(
            f"A {type(data).__name__} is not a table. Give a pandas or polars DataFrame, "
            "a 2-D array, a dict of columns or the path of a file."
        )
    try:
        table = pd.DataFrame(dict(data) if isinstance(data, Mapping) else data, copy=False)
    except (ValueError, TypeError) as error:
        raise DataError(
            f"The data does not make a table ({error}). Give columns of one length."
        ) from error
    if isinstance(table.columns, pd.RangeIndex) and not isinstance(data, Mapping):
        table = _relabelled(table, [f"X{k + 1}" for k in range(table.shape[1])])
    return table


def _relabelled(table: pd.DataFrame, labels: list[Hashable]) -> pd.DataFrame:
    view = table.copy(deep=False)
    view.columns = labels
    return view


def _text(name: Hashable) -> str:
    return unicodedata.normalize("NFC", str(name))


def _letters(name: Hashable) -> str:
    return "".join(_text(name).casefold().replace("_", " ").split())
