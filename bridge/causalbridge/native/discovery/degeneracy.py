"""Columns that would make any search go wrong: constant, duplicate, collinear or out of range."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from causalbridge.errors import DataError
from causalbridge.graph.names import Name
from causalbridge.native.discovery.dataset import (
    FEWEST_ROWS,
    Dataset,
    Floats,
    correlation,
    covariance,
    listed,
)

_COLLINEAR = 1e-10  # The least share of a column's variance that the others must leave unexplained.
_ROUNDING = 1e-4  # The largest share that may be put down to the rounding of decimals.
_LARGEST = 1e100  # Beyond this and its inverse, sums of squares leave the range of floats.


def as_numbers(data: Dataset, what: str) -> Dataset:
    """The data with every column continuous, as `what` needs."""
    if data.text:
        raise DataError(
            f"{what} needs numbers, but there are categories in {listed(data.text)}. "
            "Choose a method for mixed columns, or leave those out."
        )
    if not data.categorical.any():
        return data
    numbers = replace(data, categorical=np.zeros_like(data.categorical))
    require_distinct(numbers)
    return numbers


def require_varying(data: Dataset) -> None:
    """Raise if a column is constant, or its values are too large or small to square."""
    values = data.values
    with np.errstate(all="ignore"):
        # Only a column that begins with a repeat or has an odd mean needs a closer look.
        size = np.abs(data.means)
        ordinary = (np.abs(values[:, 0] - values[:, 1]) > 1e-14 * size) & (size > 1 / _LARGEST)
        ordinary &= size < _LARGEST / data.rows
    constant = []
    for column in (~ordinary).nonzero()[0]:
        name = data.names[column]
        low, high = np.fmin.reduce(values[column]), np.fmax.reduce(values[column])
        top = max(abs(low), abs(high))
        if np.isinf(top):
            raise DataError(f"The column {name!r} has an infinite value. Correct or remove it.")
        if not high / 2 - low / 2 > 1e-15 * top:
            constant.append(name)
        elif not 1 / _LARGEST < top < _LARGEST:
            raise DataError(
                f"The values in {name!r}, of size {top:.0e}, are out of range. Rescale them."
            )
    if constant:
        raise DataError(
            f"A constant or empty column shows nothing about causes: {listed(constant)}. Drop it."
        )


def require_distinct(data: Dataset) -> None:
    """Raise if a column repeats another, or a continuous one is a linear function of others."""
    if data.categorical.any():
        _require_distinct_categories(data)
    if not data.categorical.all():
        _require_independent_amounts(data)


def _require_distinct_categories(data: Dataset) -> None:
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


def _require_independent_amounts(data: Dataset) -> None:
    values = data.values
    if data.incomplete:
        values = values[:, ~np.isnan(values).any(axis=0)]
    size, rows = values.shape
    if rows < FEWEST_ROWS:
        return
    covariances = covariance(values) if data.incomplete else data.covariance
    correlations = correlation(covariances) if data.incomplete else data.correlation
    if _least_share(correlations) > 100 * _ROUNDING:
        return
    # Each column must vary by this share on its own. Categories may fix one another.
    own = np.full(size, _COLLINEAR)
    if rows > 2 * size + 10:  # With fewer, chance alone brings a column close to the others.
        variances = np.maximum(covariances.diagonal(), _LARGEST**-2)
        own += np.minimum(2 * _rounding_variance(values) / variances, _ROUNDING)
    own[data.categorical] = -_COLLINEAR / 100
    for pair in np.argwhere(np.triu(1 - correlations**2 < own + own[:, None], 1)):
        raise _repeated([data.names[k] for k in pair])
    rest = correlations - np.diag(own)
    # With fewer rows, any column is a function of all the others.
    if rows > size + 1 and not _least_share(rest):
        end = bisect_left(range(size + 1), True, 1, key=lambda k: not _least_share(rest[:k, :k]))
        weights = np.abs(np.linalg.eigh(rest[:end, :end])[1][:, 0])
        noise = 10 * np.sqrt(own[:end].max(initial=0))
        involved = [data.names[k] for k in np.flatnonzero(weights > noise * weights.max())]
        raise DataError(
            f"The columns {listed(involved)} are collinear: each is a linear function of the "
            "rest, to within rounding, which hides true edges. Drop one of them."
        )


def _least_share(correlations: Floats) -> float:
    """The least share of a column's variance that those before it leave unexplained."""
    try:
        return float(np.linalg.cholesky(correlations).diagonal().min() ** 2)
    except np.linalg.LinAlgError:
        return 0.0


def _rounding_variance(values: Floats) -> Floats:
    """For each column, the variance of an error in its last decimal. Whole numbers are exact."""
    head, variance = values[:, :64], np.zeros(len(values))
    for decimals in range(6, -1, -1):
        variance[(head.round(decimals) == head).all(axis=1)] = decimals and 100.0**-decimals / 12
    return variance


def _repeated(pair: list[Name]) -> DataError:
    return DataError(f"The columns {listed(pair)} are duplicates, up to units or labels. Drop one.")
