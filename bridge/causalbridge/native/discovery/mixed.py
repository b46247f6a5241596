"""The test for mixed columns: a linear model, confirmed with curves where lines cannot fit."""

from collections.abc import Sequence

import numpy as np

from causalbridge.native.discovery.dataset import Dataset, Flags, Floats, Integers
from causalbridge.native.discovery.linear_tests import Linear
from causalbridge.native.discovery.testing import NOBODY, UNTESTED, Jobs, Outcome, Test

_TINY = 1e-9  # A smaller share of variance is rounding error.
_INDICES = 2  # The linear predictions of each side that get curves.
_CALM = 0.2  # A larger p-value shows no dependence that would need confirming.
_PLAIN = 1e-6  # A smaller p-value on some of the rows spares the others.
_FEW_ROWS = 1500


class Mixed(Test):
    """A chance is no straight line in a continuous column, and what lines miss of two categorical
    columns looks like dependence. So between those, dependence must also show given curves."""

    name, budget = Linear.name, Linear.budget

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self._linear = Linear(data)

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        first = self._linear.one(x, y, given)
        asked = np.array([x]), np.array([y]), np.array([given], dtype=np.intp)
        if self._doubted(*asked, np.array([first.p_value]))[0]:
            p_value, statistic = self._curved(x, y, given)
            if p_value > first.p_value:
                return first._replace(p_value=p_value, statistic=statistic)
        return first

    def many(self, x: Integers, y: Integers, sets: Integers) -> Floats:
        return self._confirmed(x, y, sets, self._linear.many(x, y, sets))

    def best(self, jobs: Jobs, smallest: int, largest: int) -> tuple[Floats, Integers]:
        """Curves cost a pass over the rows, so only the best set by lines gets them."""
        p_values, sets = self._linear.best(jobs, smallest, largest)
        return self._confirmed(jobs.source, jobs.target, sets, p_values), sets

    def _doubted(self, x: Integers, y: Integers, sets: Integers, p_values: Floats) -> Flags:
        categorical = self.data.categorical
        continuous = (~categorical[sets] & (sets != NOBODY)).any(axis=1)
        dependent = (p_values != UNTESTED) & (p_values < _CALM)
        return np.asarray(categorical[x] & categorical[y] & continuous & dependent)

    def _confirmed(self, x: Integers, y: Integers, sets: Integers, p_values: Floats) -> Floats:
        for k in np.flatnonzero(self._doubted(x, y, sets, p_values)):
            key = (*sorted((x[k], y[k])), *sorted(sets[k, sets[k] != NOBODY]))
            if key not in self._known:
                self._known[key] = self._curved(key[0], key[1], key[2:])[0]
            p_values[k] = max(p_values[k], self._known[key])
        return p_values

    def _curved(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float]:
        """Zeros if some of the rows bear the lines out, so that their verdict stands."""
        rows = np.flatnonzero(~np.isnan(self.data.values[[x, y, *given]]).any(axis=0))
        step = len(rows) // _FEW_ROWS
        while step > 1:
            if _curved_test(self.data, rows[::step], x, y, given)[0] < _PLAIN:
                return 0.0, 0.0
            step //= 6
        return _curved_test(self.data, rows, x, y, given)


def _curved_test(
    data: Dataset, rows: Integers, x: int, y: int, given: Sequence[int]
) -> tuple[float, float]:
    """The p-value, and chi-square for each degree of freedom, of the correlations that are left
    when each side is fitted by broken lines in the linear predictions of both."""
    from scipy.special import chdtrc

    parts = [_parts(data, column, rows) for column in (x, y, *given)]
    sides, linear = parts[:2], _basis(np.vstack(parts[2:]))
    knots = int(np.clip(len(rows) ** (1 / 3) / 2, 1, 12))
    indices = [np.linalg.svd(side @ linear.T, full_matrices=False)[2][:_INDICES] for side in sides]
    bends = []
    for index in np.vstack(indices) @ linear:
        places = np.sort(index)[np.arange(1, knots + 1) * len(rows) // (knots + 1)]
        bends.append(np.maximum(index - places[:, None], 0))
    design = _basis(np.vstack([linear, *bends]))
    a, b = (_orthonormal(side - side @ design.T @ design) for side in sides)
    dof, spare = len(a) * len(b), len(rows) - len(design) - 1
    if not dof or spare < 10 * (len(a) + len(b)):  # Too few rows for curves.
        return 0.0, 0.0
    # Both sides vary most in the same rows, which widens the correlations (Rao and Scott 1981).
    noise = max(float((a**2).sum(axis=0) @ (b**2).sum(axis=0)), dof / spare)
    ratio = float(((a @ b.T) ** 2).sum() / noise)
    return float(chdtrc(dof, ratio * dof)), ratio


def _parts(data: Dataset, column: int, rows: Integers) -> Floats:
    if count := data.levels[column]:
        return _basis(1.0 * (data.codes[column, rows] == np.arange(1, count)[:, None]))
    return _basis(data.values[column, rows][None])


def _basis(values: Floats) -> Floats:
    """Orthonormal rows that span the centred rows of `values`."""
    values = values - values.mean(axis=1, keepdims=True)
    sizes = np.sqrt(np.einsum("ij,ij->i", values, values))
    return _orthonormal(values / np.where(sizes > 0, sizes, 1)[:, None])


def _orthonormal(values: Floats) -> Floats:
    variances, axes = np.linalg.eigh(values @ values.T)
    kept = variances > _TINY
    return np.asarray((axes[:, kept] / np.sqrt(variances[kept])).T @ values)
