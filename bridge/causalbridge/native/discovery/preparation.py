"""A user's table made ready for discovery: typed, checked, and in an order of its own."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causalbridge.errors import DataError, LimitError, did_you_mean
from causalbridge.formats.tables import as_table
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, Names, as_name, as_names, name_order
from causalbridge.native.discovery.dataset import (
    FEWEST_ROWS,
    MOST_CATEGORIES,
    Dataset,
    Flags,
    Floats,
    categories,
    require_few,
)
from causalbridge.native.discovery.degeneracy import require_distinct, require_varying

FEW_VALUES = 10
"""A column of whole numbers is categorical if it has no more distinct values than this."""
MOST_COLUMNS = 10_000


def prepare(
    data: Any,
    names: Iterable[Name] | None = None,
    categorical: Names | None = None,
    intervened: Sequence[Names | None] | None = None,
) -> Dataset:
    """Type and check `data`: anything that `as_table` takes, or a graph to serve as an oracle.

    `categorical` names the numeric columns that hold categories. By default they are those with
    few values, all whole numbers. `intervened` names, for each row, the columns that were set.
    """
    if isinstance(data, Graph):
        nodes = tuple(name for name in data.observed if name not in data.selected)
        nothing = np.empty((len(nodes), 0))
        ordered = tuple(sorted(nodes, key=name_order))
        return Dataset(ordered, nodes, nothing, np.zeros(len(nodes), bool), oracle=data)
    nodes, matrix, labelled = _numbers(data, names)
    if len(nodes) > MOST_COLUMNS:
        raise LimitError(
            f"There are {len(nodes):,} columns; the limit is {MOST_COLUMNS:,}. Drop some."
        )
    if len(matrix) < FEWEST_ROWS:
        raise DataError(f"There are only {len(matrix)} rows. Give at least {FEWEST_ROWS}.")
    # Names such as X1 and X2 only repeat the order of the columns, so their contents set the order.
    if names is None and not hasattr(data, "columns") and nodes == _numbered(len(nodes)):
        keys: list[Any] = [column.tobytes() for column in matrix[:256].T]
    else:
        keys = list(map(name_order, nodes))
    order = sorted(range(len(nodes)), key=keys.__getitem__)
    ordered, values = tuple(nodes[k] for k in order), _columns(matrix, order)
    if categorical is None:
        chosen = _few_whole_numbers(values)
    else:
        chosen = _flags(ordered, as_names(categorical), "categorical")
    if labelled:
        chosen |= _flags(ordered, labelled, "categorical")
    text = frozenset(name for name, count in labelled.items() if count > 2)
    targets = None if intervened is None else _targets(ordered, intervened, len(matrix))
    dataset = Dataset(ordered, nodes, values, chosen, text, targets)
    require_varying(dataset)
    require_distinct(dataset)
    return dataset


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"X{k + 1}" for k in range(count))


def _numbers(
    data: Any, names: Iterable[Name] | None
) -> tuple[tuple[Name, ...], NDArray[Any], dict[Name, int]]:
    """The names, a numeric matrix, and how many labels each column that is not numeric has."""
    plain = type(data) is np.ndarray and data.ndim == 2 and data.dtype.kind in "fiub"
    if plain and data.size and names is None:
        return _numbered(data.shape[1]), data, {}
    table = as_table(data, names)
    nodes = tuple(map(as_name, table.columns.tolist()))
    kinds = table.dtypes.tolist()
    if all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in kinds):
        return nodes, table.to_numpy(), {}
    matrix, labelled = np.empty(table.shape, order="F"), {}
    for place, (name, (_, column)) in enumerate(zip(nodes, table.items(), strict=True)):
        column = column.infer_objects()
        if column.dtype.kind in "mMc":
            raise DataError(
                f"The column {name!r} holds {column.dtype}. Make it numbers, or drop it."
            )
        if column.dtype.kind in "fiu" or _all_numbers(column):
            matrix[:, place] = column.to_numpy(dtype=float, na_value=np.nan)
            continue
        codes, labels = pd.factorize(column.astype("string"), sort=True)
        amounts = np.asarray(pd.to_numeric(labels, errors="coerce"), dtype=float)
        measured = np.isfinite(amounts).all() and (amounts % 1).any() and column.dtype != "category"
        if measured and len(labels) > FEW_VALUES:  # Numbers that were kept as text.
            matrix[:, place] = np.where(codes < 0, np.nan, amounts[codes])
            continue
        _require_no_word(name, labels, amounts)
        require_few(name, len(labels), min(MOST_CATEGORIES, max(len(table) // 2, FEW_VALUES)))
        matrix[:, place], labelled[name] = np.where(codes < 0, np.nan, codes), len(labels)
    return nodes, matrix, labelled


def _all_numbers(column: pd.Series) -> bool:
    numeric = ("floating", "integer", "mixed-integer-float", "decimal", "empty")
    return pd.api.types.infer_dtype(column) in numeric


def _require_no_word(name: Name, labels: pd.Index, amounts: Floats) -> None:
    words = labels[np.isnan(amounts)]
    if len(labels) - len(words) > max(FEW_VALUES, len(words)) and len(words):
        raise DataError(
            f"The column {name!r} holds numbers, and also {words[0]!r}. "
            "Correct that, or leave the cell empty if the value is missing."
        )


def _columns(matrix: NDArray[Any], order: list[int]) -> Floats:
    """A copy with a row for each column, turned in blocks that stay in the processor's cache."""
    if matrix.flags.f_contiguous:
        return np.ascontiguousarray(matrix.T[order], dtype=np.float64)
    values, step = np.empty(matrix.shape[::-1]), max(2**15 // len(order), 64)
    for first in range(0, len(matrix), step):
        values[:, first : first + step] = matrix[first : first + step].T[order]
    return values


def _few_whole_numbers(values: Floats) -> Flags:
    head = values[:, :32]
    chosen = np.asarray(~(head < np.ceil(head)).any(axis=1))
    for column in chosen.nonzero()[0]:
        found = categories(values[column])[1]
        chosen[column] = len(found) <= FEW_VALUES and (found == np.rint(found)).all()
    return chosen


def _flags(names: tuple[Name, ...], chosen: Iterable[Name], argument: str) -> Flags:
    flags, place = np.zeros(len(names), dtype=bool), {str(n): k for k, n in enumerate(names)}
    for name in chosen:
        if str(name) not in place:
            raise DataError(f"{name!r} in {argument} is not a column. {did_you_mean(name, names)}")
        flags[place[str(name)]] = True
    return flags


def _targets(names: tuple[Name, ...], intervened: Sequence[Names | None], rows: int) -> Flags:
    if len(intervened) != rows:
        raise DataError(
            f"There are {len(intervened):,} interventions for {rows:,} rows. Give one for each "
            "row: the names of the columns that were set, or None."
        )
    regimes: dict[tuple[Name, ...], int] = {}
    regime = [regimes.setdefault(as_names(each), len(regimes)) for each in intervened]
    return np.array([_flags(names, each, "interventions") for each in regimes]).T[:, regime]
