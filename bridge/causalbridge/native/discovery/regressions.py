"""Many small regressions, each on the rows that have all its columns."""

import math

import numpy as np

from causalbridge.jit import kernel
from causalbridge.native.discovery.dataset import Dataset, Floats, Integers
from causalbridge.native.discovery.testing import NOBODY, runs

_TINY = 1e-10  # A smaller share of variance is rounding error.


class Regressions:
    """Sums of products over all rows, from which each test takes away the rows with a gap."""

    def __init__(self, data: Dataset) -> None:
        values, owner = data.indicators()
        for part in values:  # One at a time, so that a large table is not copied again.
            present = ~np.isnan(part)
            part -= part.sum(where=present) / max(present.sum(), 1)
            part[~present] = 0
            part /= np.linalg.norm(part) or 1
        self._products = np.pad(values @ values.T, (0, 1))
        self._products[-1, -1] = 1  # The intercept comes last.
        self._first = owner.searchsorted(np.arange(len(data.names) + 1))
        gaps = np.isnan(data.values)
        some = gaps.any(axis=0)
        gap_rows = np.full((some.sum(), len(values) + 1), data.rows**-0.5)
        for place, part in enumerate(values):
            gap_rows[:, place] = part[some]
        self._gaps = gap_rows, *runs(gaps[:, some])
        self._rows = data.rows

    def fit(self, x: Integers, y: Integers, sets: Integers) -> Floats:
        """For each test: the rows; the ranks of the set, and of x and y given the set; and minus
        the log of Wilks's lambda, the share of y's volume that x leaves unexplained."""
        parts = (sets.shape[1] + 2) * len(self._products) / len(self._first) + 1
        lacking = len(self._gaps[2]) / len(self._first) * (sets.shape[1] + 2)
        fit = _fit.sized(len(x) * parts**2 * (parts + lacking))
        tests = np.column_stack((sets, x, y)).astype(np.intp, copy=False)
        return fit(self._products, self._first, self._rows, *self._gaps, tests)


@kernel
def _fit(
    products: Floats,
    first: Integers,
    rows: int,
    gap_rows: Floats,
    gap_start: Integers,
    gap: Integers,
    tests: Integers,
) -> Floats:
    found = np.empty((5, len(tests)))
    room = 1 + tests.shape[1] * (first[1:] - first[:-1]).max()
    at, cells = np.empty(room, dtype=np.intp), np.empty(room)
    left, alone = np.empty((2, room, room))
    taken = np.full(len(gap_rows), -1)
    for test in range(len(tests)):
        at[0], size, x, y, present = len(products) - 1, 1, 0, 0, rows
        for column in tests[test]:
            if column != NOBODY:
                x, y = y, size  # Where the parts of the last two columns begin.
                for part in range(first[column], first[column + 1]):
                    at[size], size = part, size + 1
        for i in range(size):
            for j in range(i + 1):
                left[i, j] = products[at[i], at[j]]
        for column in tests[test]:
            if column != NOBODY:
                for row in gap[gap_start[column] : gap_start[column + 1]]:
                    if taken[row] != test:
                        taken[row], present = test, present - 1
                        for i in range(size):
                            cells[i] = gap_rows[row, at[i]]
                            for j in range(i + 1):
                                left[i, j] -= cells[i] * cells[j]
        found[0, test], found[1, test] = present, _sweep(left, 0, x, size)[0] - 1
        for i in range(y, size):
            for j in range(y, i + 1):
                alone[i, j] = left[i, j]
        rank_y, before = _sweep(alone, y, size, size)
        found[2, test], found[3, test] = _sweep(left, x, y, size)[0], rank_y
        rank_after, after = _sweep(left, y, size, size)
        found[4, test] = math.inf if rank_after < rank_y else max(before - after, 0.0)
    return found


def _sweep(lower: Floats, start: int, stop: int, size: int) -> tuple[int, float]:
    """Regress the later parts on those from `start` to `stop`. Give their rank and log-volume."""
    rank, volume = 0, 0.0
    for k in range(start, stop):
        if lower[k, k] > _TINY:
            rank, volume = rank + 1, volume + math.log(lower[k, k])
            for i in range(k + 1, size):
                slope = lower[i, k] / lower[k, k]
                for j in range(k + 1, i + 1):
                    lower[i, j] -= slope * lower[j, k]
    return rank, volume
