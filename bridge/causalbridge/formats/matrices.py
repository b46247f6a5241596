"""Adjacency matrices. Programs disagree on what a cell means, so the convention is always named."""

import math
from collections.abc import Iterable
from typing import Any

from causalbridge.errors import BridgeError, FormatError, did_you_mean
from causalbridge.formats.losses import loss_error, require_lossless
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import ENDS, End, spell
from causalbridge.graph.kinds import Kind
from causalbridge.graph.names import Name, as_name

Cells = tuple[float, float]
Code = dict[Cells, tuple[str, ...]]
"""For the cells (m[a, b], m[b, a]), the marks of the edges as read from a to b."""

_HIDDEN = 9  # Stands for the NaN with which LiNGAM's variants mark a hidden common cause.


def _by_ends(codes: dict[End, int], cell_is_at_row: bool) -> Code:
    return {
        (codes[a], codes[b]) if cell_is_at_row else (codes[b], codes[a]): (spell(a, b),)
        for a in codes
        for b in codes
    }


CONVENTIONS: dict[str, Code] = {
    "adjacency": {(1, 0): ("->",), (0, 1): ("<-",), (1, 1): ("--",)},
    "causal-learn": _by_ends({"-": -1, ">": 1, "o": 2}, cell_is_at_row=True)
    | {(4, 5): ("->", "<->"), (5, 4): ("<-", "<->"), (4, 4): ("--", "<->")},
    "lingam": {(0, 1): ("->",), (1, 0): ("<-",), (_HIDDEN, _HIDDEN): ("<->",)},
    "pcalg-cpdag": {(0, 1): ("->",), (1, 0): ("<-",), (1, 1): ("--",)},
    "pcalg-pag": _by_ends({"o": 1, ">": 2, "-": 3}, cell_is_at_row=False),
}


def from_matrix(
    matrix: Any, convention: str, names: Iterable[Name] | None = None, kind: Kind | None = None
) -> Graph:
    """The graph that a square matrix stands for.

    Parameters
    ----------
    matrix
        An array, nested lists, a sparse matrix or a DataFrame.
    convention
        "adjacency" (the row is the parent), "lingam" (the row is the child), "causal-learn",
        "pcalg-cpdag" or "pcalg-pag". The first two take any weight but zero as an edge.
    names
        One for each row. By default a DataFrame's labels, or else 0, 1, 2 and so on.
    kind
        By default the narrowest that fits the edges, and for "pcalg-pag" a PAG.

    Examples
    --------
    >>> from_matrix([[0, 0], [0.8, 0]], "lingam", names=["X", "Y"])
    <Graph dag: X -> Y>
    """
    code = _code(convention)
    labels, cells = _cells(matrix, names)
    edges = []
    for a, b in sorted({(min(place), max(place)) for place in cells}):
        pair = cells.get((a, b), 0), cells.get((b, a), 0)
        marks = code.get(_unweighted(pair, convention))
        if a == b or not marks:
            here, there = labels[a], labels[b]
            fitting = [name for name, other in CONVENTIONS.items() if a != b and pair in other]
            raise FormatError(
                f"The cells [{here!r}, {there!r}] = {pair[0]:g} and [{there!r}, {here!r}] = "
                f"{pair[1]:g} are no edge in the {convention!r} convention. Correct them"
                + (f", or name the convention {fitting[0]!r}." if fitting else ".")
            )
        edges += [(labels[a], mark, labels[b]) for mark in marks]
    return Graph(edges, labels, kind=kind or ("pag" if convention == "pcalg-pag" else None))


def to_matrix(graph: Graph, convention: str, allow_loss: bool = False) -> Any:
    """The graph as a DataFrame, with the nodes as the labels of its rows and columns.

    Parameters
    ----------
    graph
        The graph.
    convention
        See `from_matrix`.
    allow_loss
        Leave out roles, positions and edges that the matrix cannot hold. By default they raise
        `LossError`.

    Examples
    --------
    >>> to_matrix(Graph([("X", "o->", "Y")]), "pcalg-pag")
       X  Y
    X  0  2
    Y  1  0
    """
    import numpy as np
    import pandas as pd

    if not isinstance(graph, Graph):
        raise FormatError(f"Expected a Graph, not a {type(graph).__name__}. Use cb.graph first.")
    cells_for = {frozenset(marks): cells for cells, marks in _code(convention).items()}
    index = graph.flat.index
    pairs: dict[tuple[int, int], set[str]] = {}
    for a, mark, b in graph.edges:
        (i, at_i), (j, at_j) = sorted(zip((index[a], index[b]), ENDS[mark], strict=True))
        pairs.setdefault((i, j), set()).add(spell(at_i, at_j))
    matrix = np.zeros((len(index), len(index)), float if convention == "lingam" else int)
    for (i, j), marks in pairs.items():
        arrow = cells_for.get(frozenset(marks - {"<->"}), (0, 0))
        matrix[i, j], matrix[j, i] = cells_for.get(frozenset(marks), arrow)
    if convention == "lingam":
        matrix[matrix == _HIDDEN] = np.nan
    if not allow_loss:
        try:
            # No matrix states its kind: whoever reads one names that too.
            returned = from_matrix(matrix, convention, graph.nodes, graph.kind)
        except BridgeError:
            raise loss_error(f"the {convention} matrix", "edges that it has no code for") from None
        require_lossless(graph, returned, f"the {convention} matrix")
    return pd.DataFrame(matrix, index=list(index), columns=list(index))


def _unweighted(pair: Cells, convention: str) -> Cells:
    """The code that a pair of weights stands for. Two weights are one edge only if they agree."""
    a, b = pair
    if convention == "lingam" and math.isnan(a) and math.isnan(b):
        return _HIDDEN, _HIDDEN
    if convention not in ("adjacency", "lingam") or math.isnan(a + b):
        return pair
    return (1, 1) if a == b else (math.nan, math.nan) if a and b else (bool(a), bool(b))


def _code(convention: str) -> Code:
    if not isinstance(convention, str) or convention not in CONVENTIONS:
        raise FormatError(
            f"Unknown convention {convention!r}. {did_you_mean(convention, CONVENTIONS)}"
        )
    return CONVENTIONS[convention]


def _cells(
    matrix: Any, names: Iterable[Name] | None
) -> tuple[list[Name], dict[tuple[int, int], float]]:
    """The name of each row, and the cells that are not zero."""
    import numpy as np

    if hasattr(matrix, "columns"):
        matrix = _aligned(matrix)
        names = matrix.columns if names is None else names
    try:
        array = matrix.tocsr() if hasattr(matrix, "tocsr") else np.asarray(matrix, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise FormatError(
            "The matrix must be rows of numbers, all of one length. If its first column holds the "
            "names, make that the index."
        ) from None
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise FormatError(f"The matrix must be square, but its shape is {array.shape}.")
    size = array.shape[0]
    if not isinstance(names, Iterable | None) or isinstance(names, set | frozenset):
        raise FormatError(f"Give the names as a list in the order of the rows, not {names!r:.60}.")
    labels = [as_name(name) for name in (range(size) if names is None else names)]
    if len(labels) != size or len(set(labels)) != size:
        raise FormatError(
            f"The matrix has {size} rows, but {len(set(labels))} different names among "
            f"{len(labels)}. Give each row its own."
        )
    rows, columns = array.nonzero()
    values = np.asarray(array[rows, columns], dtype=float).ravel() if len(rows) else rows
    places = zip(rows.tolist(), columns.tolist(), strict=True)
    return labels, dict(zip(places, values.tolist(), strict=True))


def _aligned(frame: Any) -> Any:
    """`frame` with its rows in the order of its columns, if they are labelled."""
    rows = [str(label) for label in getattr(frame, "index", frame.columns)]
    columns = [str(label) for label in frame.columns]
    if rows == columns or len(rows) != len(columns):
        return frame
    if sorted(rows) == sorted(columns):
        place = {label: k for k, label in enumerate(rows)}
        return frame.iloc[[place[label] for label in columns]]
    numbered = [str(k) for k in range(len(rows) + 1)]
    if columns == numbered[:-1]:
        return frame.set_axis(frame.index, axis="columns")
    if rows in (numbered[:-1], numbered[1:]):
        return frame
    odd = min(set(rows) ^ set(columns), default=rows[0])
    raise FormatError(f"The rows and columns differ in the label {odd!r}. Label them alike.")
