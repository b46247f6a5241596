"""The rows and columns that an estimate uses, as arrays of numbers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causalbridge.errors import DataError, LimitError
from causalbridge.graph.names import Name

Array: TypeAlias = NDArray[Any]

MAX_LEVELS = 2000
FEW_LEVELS = 12


@dataclass(frozen=True)
class Sample:
    """Columns of floats with no gaps. They may share the user's memory, so never write to them."""

    columns: Mapping[Name, Array]
    weights: Array  # With mean one.
    levels: Mapping[Name, Array]  # The sorted values of each column that could be discrete.
    labels: Mapping[Name, list[Any]]  # For each categorical column, what each level stands for.

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, name: Name) -> Array:
        return self.columns[name]

    def take(self, rows: Array | slice) -> Sample:
        columns = {name: values[rows] for name, values in self.columns.items()}
        weights = self.weights[rows]
        even = self.weights.strides == (0,)
        weights = np.broadcast_to(1.0, len(weights)) if even else weights / weights.mean()
        return replace(self, columns=columns, weights=weights)

    def at_most(self, count: int) -> Array | slice:
        """Up to `count` rows drawn evenly, and the same ones each time."""
        if len(self) <= count:
            return slice(None)
        return np.sort(np.random.default_rng(0).choice(len(self), count, replace=False))

    def setting(self, values: Mapping[Name, Array | float]) -> Sample:
        """This sample with some columns added or replaced."""
        changed = {name: np.broadcast_to(value, len(self)) for name, value in values.items()}
        return replace(self, columns={**self.columns, **changed})

    def as_categories(self, names: Iterable[Name]) -> Sample:
        """This sample with the values of some discrete columns taken as unordered."""
        added = {name: list(map(plain_number, self.levels[name])) for name in names}
        return replace(self, labels=added | dict(self.labels))

    def with_levels_in_use(self) -> Sample:
        """This sample without the levels that only dropped rows had."""
        used = {name: np.isin(known, pd.unique(self[name])) for name, known in self.levels.items()}
        return replace(
            self,
            levels={name: known[used[name]] for name, known in self.levels.items()},
            labels={name: list(compress(known, used[name])) for name, known in self.labels.items()},
        )

    def label(self, name: Name, value: float) -> Any:
        """A value of a column, as the user's table has it."""
        if name in self.labels:
            return self.labels[name][int(np.searchsorted(self.levels[name], value))]
        return plain_number(value)

    def count(self, name: Name) -> float:
        """How many values a column takes: infinitely many if it is continuous."""
        return len(self.levels[name]) if name in self.levels else np.inf

    def is_discrete(self, name: Name) -> bool:
        return name in self.labels or self.count(name) <= FEW_LEVELS

    def codes(self, name: Name) -> Array:
        return np.searchsorted(self.levels[name], self[name])

    def cells(self, names: Iterable[Name]) -> Array:
        """A number from zero up for each combination of the discrete columns `names`."""
        cells = np.zeros(len(self), dtype=np.intp)
        for name in names:
            cells = pd.factorize(cells * len(self.levels[name]) + self.codes(name))[0]
        return cells


def encode(table: pd.DataFrame, categorical: Collection[Name] = ()) -> Sample:
    """`table` as a sample, with NaN still in its gaps."""
    columns, levels, labels = {}, {}, {}
    for name, column in table.items():
        numbers = None if name in categorical else _numbers(name, column)
        if numbers is None:
            codes, labels[name] = _categories(name, column)
            columns[name] = np.where(codes < 0, np.nan, codes)
            levels[name] = np.arange(len(labels[name]), dtype=float)
        else:
            columns[name] = numbers
            if (found := _levels(numbers)) is not None:
                levels[name] = found
    return Sample(columns, np.broadcast_to(1.0, len(table)), levels, labels)


def complete_rows(sample: Sample) -> tuple[Array, dict[Name, int]]:
    """Which rows have no gap, and how many gaps each column has that has any."""
    complete, missing = np.ones(len(sample), dtype=bool), {}
    for name, values in sample.columns.items():
        if not (finite := np.isfinite(values)).all():
            if np.isinf(values).any():
                raise DataError(f"Column {name!r} holds an infinite value. Mend or blank it.")
            complete &= finite
            missing[name] = len(values) - int(finite.sum())
    if not complete.any():
        worst = max(missing, key=missing.__getitem__)
        raise DataError(
            f"No row is complete: column {worst!r} is missing in {missing[worst]:,} of "
            f"{len(sample):,} rows. Fill it in, or mark the node as latent."
        )
    return complete, missing


def plain_number(value: float) -> float:
    return int(value) if float(value).is_integer() else float(value)


def _numbers(name: Name, column: pd.Series) -> Array | None:
    """The column as floats, or None if it holds categories."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if column.dtype.kind in "mM":
        column = (column - column.min()).dt.total_seconds()
    if column.dtype.kind not in "biuf":
        codes, cells = _factorize(name, column)
        parsed = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").to_numpy(float)
        words = np.isnan(parsed)
        if not words.any():
            return np.append(parsed, np.nan)[codes]
        if words.all() and len(cells) > FEW_LEVELS:
            dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
            if not dates.hasnans:
                return np.append((dates - dates.min()).total_seconds(), np.nan)[codes]
        stray = np.append(words, False)[codes]
        many = (~words).sum() > max(0 if (parsed[~words] % 1).any() else FEW_LEVELS, words.sum())
        if not words.all() and (many or stray.mean() < 0.02):
            raise DataError(
                f"Column {name!r} holds numbers, but also the text {cells[words.argmax()]!r} in "
                f"row {stray.argmax() + 1}. Mend or blank that cell, or declare the column "
                "categorical."
            )
        return None
    if isinstance(column.dtype, np.dtype):
        return np.asarray(column.to_numpy(), dtype=float)
    return np.asarray(column.to_numpy(float, na_value=np.nan))


def _factorize(name: Name, column: pd.Series) -> tuple[Array, list[Any]]:
    try:
        codes, cells = pd.factorize(column, sort=True)
    except TypeError as error:
        raise DataError(f"Column {name!r} must hold numbers or text ({error}). Mend it.") from error
    return codes, cells.tolist()


def _categories(name: Name, column: pd.Series) -> tuple[Array, list[Any]]:
    codes, labels = _factorize(name, column)
    if len(labels) > MAX_LEVELS:
        raise LimitError(
            f"Column {name!r} has {len(labels):,} categories, and the limit is {MAX_LEVELS:,}. "
            "Merge some, or make the column numeric."
        )
    if len(labels) > max(FEW_LEVELS, len(column) / 2):
        raise DataError(
            f"Column {name!r} holds text, such as {labels[0]!r}, with {len(labels):,} different "
            f"values in {len(column):,} rows. Make it numeric, or merge its categories."
        )
    return codes, labels


def _levels(values: Array) -> Array | None:
    """The values of a column that has few of them, or holds whole numbers that may be codes."""
    for part in (values[:50], values[: 4 * MAX_LEVELS], values):
        found = pd.unique(part)
        found = found[~np.isnan(found)]
        if len(found) > (MAX_LEVELS if (found == np.round(found)).all() else FEW_LEVELS):
            return None
    return np.sort(np.asarray(found))
