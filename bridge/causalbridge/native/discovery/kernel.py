"""A kernel test of conditional independence, for relations that are not linear.

It is KCI (Zhang, Peters, Janzing and Schölkopf 2011) on low-rank factors of the kernel matrices,
as in RCoT (Strobl, Zhang and Visweswaran 2019). The factors come from a pivoted Cholesky
decomposition and not from random features, so it needs no seed. Time is linear in the rows.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import chdtrc

from causalbridge.native.discovery.dataset import Dataset, Floats
from causalbridge.native.discovery.testing import UNTESTED, Outcome, Test

_TESTED_RANK, _GIVEN_RANK = 8, 200
_FEWEST_ROWS = 20
_CACHED_NUMBERS = 2**25


class Kernel(Test):
    """Each test leaves out the rows that lack one of its values."""

    name = "kernel"
    budget = 5_000

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self._values, self._owner = data.indicators()
        room = _CACHED_NUMBERS // data.rows
        self._features = lru_cache(room // _TESTED_RANK)(lambda x: _features(self._rows([x])))
        self._basis = lru_cache(max(room // _GIVEN_RANK, 1))(lambda z: _basis(self._rows(z)))

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        if np.isnan(self.data.means[[x, y, *given]]).any():
            found = kernel_test(self._rows([x]), self._rows([y]), self._rows(given))
        else:
            found = _outcome(self._features(x), self._features(y), self._basis(tuple(given)))
        return found._replace(p_value=self.when_fixed) if found.dof == 0 else found

    def _rows(self, columns: Sequence[int]) -> Floats:
        return self._values[np.isin(self._owner, columns)]


def kernel_test(x: Floats, y: Floats, z: Floats | None = None) -> Outcome:
    """Test x against y given z. Each is one column of values, or has a row for each column."""
    x, y = np.atleast_2d(x, y)
    z = x[:0] if z is None else np.atleast_2d(z)
    present = ~np.isnan(np.vstack([x, y, z])).any(axis=0)
    if present.sum() < _FEWEST_ROWS:
        return Outcome(UNTESTED, rows=int(present.sum()))
    return _outcome(_features(x[:, present]), _features(y[:, present]), _basis(z[:, present]))


def _outcome(x: Floats, y: Floats, basis: Floats) -> Outcome:
    rows = x.shape[1]
    if rows < _FEWEST_ROWS:
        return Outcome(UNTESTED, rows=rows)
    x, y = x - x @ basis.T @ basis, y - y @ basis.T @ basis
    # A row that the regression fits closely has small residuals, whose products vary too little.
    room = np.maximum(1 - np.einsum("ij,ij->j", basis, basis), 1e-3)
    statistic = float(np.square(x @ y.T).sum())
    products = (x[:, None] * (y / np.sqrt(room))).reshape(-1, rows)
    # Under independence the statistic is a sum of chi-squares, weighted by the eigenvalues of
    # this matrix. Three moments fit one chi-square to it (Hall 1983; Buckley and Eagleson 1988).
    spread = products @ products.T
    first, second, third = (
        np.trace(spread),
        np.vdot(spread, spread),
        np.vdot(spread @ spread, spread),
    )
    if first < 1e-12 * rows:  # The columns given fix x or y.
        return Outcome(1.0, 0.0, 0, rows)
    dof = float(second**3 / third**2)
    p_value = chdtrc(dof, max(dof + (statistic - first) * math.sqrt(dof / second), 0))
    return Outcome(float(p_value), statistic / rows, dof, rows)


def _features(values: Floats) -> Floats:
    return _factor(_standard(values), _TESTED_RANK, 1e-3)


def _basis(values: Floats) -> Floats:
    """Orthonormal rows that span the constants, the `values` and smooth functions of them."""
    rows = values.shape[1]
    span = np.ones((1, rows))
    if len(values):
        standard = _standard(values)
        rank = min(_GIVEN_RANK, 25 * len(values) ** 2, rows // 5)
        span = np.vstack([span, standard, _factor(standard, rank, 1e-7)])
    sizes, directions = np.linalg.eigh(span @ span.T)
    kept = sizes > 1e-12 * sizes[-1]
    basis: Floats = (directions[:, kept] / np.sqrt(sizes[kept])).T @ span
    return basis


def _standard(values: Floats) -> Floats:
    spread = values.std(axis=1, keepdims=True)
    standard: Floats = (values - values.mean(axis=1, keepdims=True)) / np.where(spread, spread, 1)
    return standard


def _factor(points: Floats, rank: int, tolerance: float) -> Floats:
    """At most `rank` rows F, with F'F close to the Gaussian kernel matrix of the `points`."""
    points = points / math.sqrt(len(points))
    norms = np.square(points).sum(axis=0)
    factor, left = np.empty((rank, len(norms))), np.ones(len(norms))
    # Favouring the centre keeps a few outliers from using up the rank.
    weight = 1 / (1 + norms) ** 2
    for k in range(rank):
        pivot = int((left * weight).argmax())
        if left[pivot] < tolerance:
            return factor[:k]
        similarity = np.exp(points[:, pivot] @ points - (norms + norms[pivot]) / 2)
        factor[k] = (similarity - factor[:k, pivot] @ factor[:k]) / math.sqrt(left[pivot])
        left -= factor[k] ** 2
    return factor
