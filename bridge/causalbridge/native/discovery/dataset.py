"""Columns of numbers as discovery sees them, with their moments and categories."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causalbridge.errors import DataError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, name_order

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.intp]

MOST_CATEGORIES = 200
FEWEST_ROWS = 5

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
            numbers, found = categories(self.values[column])
            require_few(self.names[column], len(found))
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


def require_few(name: Name, count: int, most: int = MOST_CATEGORIES) -> None:
    if count > most:
        raise DataError(
            f"The column {name!r} has {count:,} categories, too many to learn from. "
            "Drop it if it only names the rows; otherwise merge categories or make it numbers."
        )


def categories(values: Floats) -> tuple[Integers, Floats]:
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
