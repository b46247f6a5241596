"""Data made ready for discovery: typed, checked, and in an order that the user's cannot change."""

from __future__ import annotations

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causalbridge.errors import DataError, LimitError, did_you_mean
from causalbridge.formats.tables import as_table
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, Names, as_name, as_names, name_order

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.intp]

FEW_VALUES = 10
"""A column of whole numbers is categorical if it has no more distinct values than this."""
MOST_CATEGORIES = 200
MOST_COLUMNS = 10_000
FEWEST_ROWS = 5

_COLLINEAR = 1e-10  # The least share of a column's variance that the others must leave unexplained.
_BLOCK = 2**20  # Numbers handled at a time, so that no second copy of a large table is made.


@dataclass(frozen=True, eq=False)
class Dataset:
    """Columns of numbers. Each column is known by its place in `names`."""

    names: tuple[Name, ...]
    """In the canonical order."""
    nodes: tuple[Name, ...]
    """The same names in the user's order."""
    values: Floats
    """A row for each column. Text is numbered in sorted order, and a missing value is NaN."""
    categorical: Flags
    text: frozenset[Name] = frozenset()
    """The columns whose numbers stand for three or more labels, and mean nothing as amounts."""
    intervened: Flags | None = None
    """Shaped like `values`: true where an experiment set the value."""
    oracle: Graph | None = field(default=None, repr=False)
    """The graph that stands in for data. There are then no rows."""

    @property
    def rows(self) -> int:
        return int(self.values.shape[1])

    @cached_property
    def means(self) -> Floats:
        """NaN for a column with a missing value."""
        return np.asarray(self.values.sum(axis=1) / max(self.rows, 1))

    @cached_property
    def incomplete(self) -> list[Name]:
        """The columns with a missing value."""
        return self.named(np.isnan(self.means))

    @cached_property
    def covariance(self) -> Floats:
        """Divided by the number of rows."""
        return covariance(self.values, self.means)

    @cached_property
    def correlation(self) -> Floats:
        return correlation(self.covariance)

    @cached_property
    def codes(self) -> NDArray[np.int16]:
        """Each categorical column's categories as 0, 1, ..., and -1 where a value is missing."""
        codes = np.zeros(self.values.shape, dtype=np.int16)
        for column in np.flatnonzero(self.categorical):
            numbers, found = _categories(self.values[column])
            _require_few(self.names[column], len(found))
            codes[column] = numbers
        return codes

    @cached_property
    def levels(self) -> Integers:
        """How many categories each column has: 0 for a continuous one."""
        return np.where(self.categorical, self.codes.max(axis=1) + 1, 0).astype(np.intp)

    def indicators(self) -> tuple[Floats, Integers]:
        """The values with each categorical column as indicators of its categories but the first,
        and the column that each row belongs to."""
        blocks = [
            np.where(codes < 0, np.nan, codes == np.arange(1, max(count, 2))[:, None])
            if count
            else values[None]
            for values, codes, count in zip(self.values, self.codes, self.levels, strict=True)
        ]
        return np.vstack(blocks), np.repeat(np.arange(len(blocks)), [len(b) for b in blocks])

    def named(self, chosen: Flags) -> list[Name]:
        return [self.names[column] for column in chosen.nonzero()[0].tolist()]

    def take(self, rows: NDArray[Any]) -> Dataset:
        """These rows, unchecked: a column may have become constant."""
        intervened = None if self.intervened is None else self.intervened[:, rows]
        values = np.ascontiguousarray(self.values[:, rows])
        return replace(self, values=values, intervened=intervened)

    def as_numbers(self, what: str) -> Dataset:
        """The data with every column continuous, as `what` needs."""
        if self.text:
            raise DataError(
                f"{what} needs numbers, but there are categories in {listed(self.text)}. "
                "Choose a method for mixed columns, or leave those out."
            )
        if not self.categorical.any():
            return self
        numbers = replace(self, categorical=np.zeros_like(self.categorical))
        require_distinct(numbers)
        return numbers

    def as_categories(self, what: str) -> Dataset:
        """The data with every column categorical, as `what` needs."""
        if self.categorical.all():
            return self
        most = min(MOST_CATEGORIES, self.rows // 2)
        if many := self.named(
            ~self.categorical & np.array([len(pd.unique(column)) > most for column in self.values])
        ):
            raise DataError(
                f"{what} needs categories, but there are continuous values in {listed(many)}. "
                "Choose a method for mixed columns, or cut those into ranges."
            )
        return replace(self, categorical=np.ones_like(self.categorical))

    def require_complete(self, what: str) -> None:
        if self.incomplete:
            raise DataError(
                f"{what} cannot use rows with missing values, and there are some in "
                f"{listed(self.incomplete)}. Drop or fill them, or use PC or FCI."
            )

    def digest(self) -> str:
        """The SHA-256 of the names and values, whatever the order of the columns."""
        digest = hashlib.sha256(repr(self.names).encode())
        if self.oracle is not None:
            digest.update(repr(sorted(self.oracle.edges, key=repr)).encode())
        digest.update(self.values.ravel().data)
        if self.intervened is not None:
            digest.update(self.intervened.ravel().data)
        return digest.hexdigest()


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
    _require_varying(dataset)
    require_distinct(dataset)
    return dataset


def covariance(values: Floats, means: Floats | None = None) -> Floats:
    means = values.mean(axis=1) if means is None else means
    plain: Floats = values @ values.T / values.shape[1] - np.multiply.outer(means, means)
    if (means**2 < 100 * plain.diagonal()).all():  # Centring first would save few digits.
        return plain
    step = max(_BLOCK // len(values), 2048)
    total = np.zeros((len(values), len(values)))
    for first in range(0, values.shape[1], step):
        centred = values[:, first : first + step] - means[:, None]
        total += centred @ centred.T
    total /= values.shape[1]
    return total


def correlation(covariances: Floats) -> Floats:
    """A constant column is correlated with nothing."""
    spread = np.sqrt(covariances.diagonal())
    scale = 1 / np.where(spread > 0, spread, np.inf)
    correlations: Floats = covariances * np.multiply.outer(scale, scale)
    correlations.flat[:: len(scale) + 1] = 1
    return correlations


def listed(names: Iterable[Name]) -> str:
    shown = [repr(name) for name in sorted(names, key=name_order)]
    return ", ".join(shown[:12]) + (f" and {len(shown) - 12} more" if len(shown) > 12 else "")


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
        _require_labels(name, labels, len(table))
        matrix[:, place], labelled[name] = np.where(codes < 0, np.nan, codes), len(labels)
    return nodes, matrix, labelled


def _all_numbers(column: pd.Series) -> bool:
    numeric = ("floating", "integer", "mixed-integer-float", "decimal", "empty")
    return pd.api.types.infer_dtype(column) in numeric


def _require_labels(name: Name, labels: pd.Index, rows: int) -> None:
    words = labels[pd.isna(pd.to_numeric(labels, errors="coerce"))]
    if len(labels) - len(words) > max(FEW_VALUES, len(words)) and len(words):
        raise DataError(
            f"The column {name!r} holds numbers, and also {words[0]!r}. "
            "Correct that, or leave the cell empty if the value is missing."
        )
    _require_few(name, len(labels), min(MOST_CATEGORIES, max(rows // 2, FEW_VALUES)))


def _require_few(name: Name, count: int, most: int = MOST_CATEGORIES) -> None:
    if count > most:
        raise DataError(
            f"The column {name!r} has {count:,} categories, too many to learn from. "
            "Drop it if it only names the rows; otherwise merge categories or make it numbers."
        )


def _columns(matrix: NDArray[Any], order: list[int]) -> Floats:
    """A copy with a row for each column, turned in blocks that stay in the processor's cache."""
    if matrix.flags.f_contiguous:
        return np.ascontiguousarray(matrix.T[order], dtype=np.float64)
    values, step = np.empty(matrix.shape[::-1]), max(2**15 // len(order), 64)
    for first in range(0, len(matrix), step):
        values[:, first : first + step] = matrix[first : first + step].T[order]
    return values


def _categories(values: Floats) -> tuple[Integers, Floats]:
    """The place of each value among the distinct ones, or -1 if it is missing, and those values."""
    if (
        values.min() >= 0
        and values.max() < 256
        and ((small := values.astype(np.intp)) == values).all()
    ):
        present = np.bincount(small) > 0  # Counting is several times faster than hashing.
        return (present.cumsum() - 1)[small], np.flatnonzero(present).astype(float)
    places, found = pd.factorize(values, sort=True)
    return places, found


def _few_whole_numbers(values: Floats) -> Flags:
    head = values[:, :32]
    chosen = np.asarray(~(head < np.ceil(head)).any(axis=1))
    for column in chosen.nonzero()[0]:
        found = _categories(values[column])[1]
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


def _require_varying(data: Dataset) -> None:
    values = data.values
    with np.errstate(all="ignore"):
        # Only a column that begins with a repeat or sums to no number needs a closer look.
        doubtful = (values[:, 0] == values[:, 1]) | ~np.isfinite(data.means)
    constant = []
    for column in doubtful.nonzero()[0]:
        present = values[column][~np.isnan(values[column])]
        if np.isinf(present).any():
            name = data.names[column]
            raise DataError(f"The column {name!r} has an infinite value. Correct or remove it.")
        if (present == present[:1]).all():
            constant.append(data.names[column])
    if constant:
        raise DataError(
            f"A constant or empty column shows nothing about causes: {listed(constant)}. Drop it."
        )


def require_distinct(data: Dataset) -> None:
    """Raise if a column repeats another, or a continuous one is a linear function of others."""
    alike: dict[bytes, list[int]] = {}
    for column in data.categorical.nonzero()[0].tolist():
        codes = data.codes[column].astype(np.intp)
        # Only columns whose categories are of the same sizes can be one another relabelled.
        others = alike.setdefault(np.sort(np.bincount(codes + 1)[1:]).tobytes(), [])
        for other in others:
            pairs = codes * 256 + data.codes[other]
            if all(
                len(set(pairs[:n].tolist())) == len(set(codes[:n].tolist())) for n in (32, None)
            ):
                raise _repeated([data.names[other], data.names[column]])
        others.append(column)
    names = data.named(~data.categorical)
    if len(names) < 2:
        return
    rows = data.rows
    if len(names) == len(data.names) and not data.incomplete:
        correlations = data.correlation
    else:
        values = data.values[~data.categorical]
        values = values[:, ~np.isnan(values).any(axis=0)]
        if (rows := values.shape[1]) < FEWEST_ROWS:
            return
        correlations = correlation(covariance(values))
    if not np.isfinite(correlations).all():
        huge = listed(data.named(np.nanmax(np.abs(data.values), axis=1) > 1e140))
        raise DataError(f"The values in {huge} are too large to square. Rescale them.")
    if rows > len(names) + 1 and _full_rank(correlations):
        return
    for pair in np.argwhere(np.triu(correlations**2 > 1 - _COLLINEAR, 1)):
        raise _repeated([names[k] for k in pair])
    if rows > len(names) + 1:  # With fewer rows, any column is a function of all the others.
        size = 1 + bisect_left(
            range(1, len(names) + 1), True, key=lambda k: not _full_rank(correlations[:k, :k])
        )
        weights = np.abs(np.linalg.eigh(correlations[:size, :size])[1][:, 0])
        involved = [names[k] for k in np.flatnonzero(weights > 1e-4 * weights.max())]
        raise DataError(
            f"The columns {listed(involved)} are collinear: each is a linear function of the "
            "rest, which hides true edges. Drop one of them."
        )


def _full_rank(correlations: Floats) -> bool:
    try:
        return bool(np.linalg.cholesky(correlations).diagonal().min() ** 2 > _COLLINEAR)
    except np.linalg.LinAlgError:
        return False


def _repeated(pair: list[Name]) -> DataError:
    return DataError(f"The columns {listed(pair)} are duplicates, up to units or labels. Drop one.")
