"""Tests that read a correlation matrix: Fisher's z, and its extension to mixed columns."""

import math
from collections.abc import Sequence

import numpy as np

from causalbridge.jit import kernel
from causalbridge.native.discovery.dataset import Dataset, Floats, Integers, correlation, covariance
from causalbridge.native.discovery.testing import NOBODY, UNTESTED, Jobs, Outcome, Test

_TINY = 1e-13  # A smaller share of variance is rounding error.


class FisherZ(Test):
    """Partial correlation. Each test leaves out the rows that lack one of its values."""

    name = "fisher-z"

    def __init__(self, data: Dataset) -> None:
        super().__init__(data.as_numbers("Fisher's z test"))
        self._complete = not self.data.incomplete
        if self._complete:
            self.budget = 30_000_000

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        correlations, rows = _present(self.data.values[[*given, x, y]])
        size = len(given)
        job = _single(np.array([size]), np.array([size + 1]), np.arange(size)[None])
        z = _least_z.sized(size**2)(correlations, rows, *job, size, size)[0]
        return Outcome(float(_p_values.run(z)[0]), float(z[0]), None, rows)

    def many(self, x: Integers, y: Integers, sets: Integers) -> Floats:
        if not self._complete:
            return super().many(x, y, sets)
        return self.best(_single(x, y, sets), sets.shape[1], sets.shape[1])[0]

    def best(self, jobs: Jobs, smallest: int, largest: int) -> tuple[Floats, Integers]:
        if not self._complete:
            return super().best(jobs, smallest, largest)
        width = 1 + len(jobs.pool) / max(len(jobs.x), 1)
        search = _least_z.sized(
            10 * len(jobs.target) * min(width ** min(largest, 8), 2 ** min(width, 30))
        )
        z, sets = search(self.data.correlation, self.data.rows, *jobs, smallest, largest)
        return _p_values.sized(len(z))(z), sets


class Mixed(Test):
    """The degenerate Gaussian test (Andrews, Ramsey and Cooper 2019): a categorical column takes
    part as indicators. Wilks's lambda is judged by Rao's F, exact when one side is one number."""

    name = "mixed"

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self._values, owner = data.indicators()
        self._parts = [np.flatnonzero(owner == k).tolist() for k in range(len(data.names))]
        self._correlation = None if data.incomplete else correlation(covariance(self._values))

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        from scipy.special import fdtrc

        z, x_parts, y_parts = (
            [k for c in given for k in self._parts[c]],
            self._parts[x],
            self._parts[y],
        )
        at = z + x_parts + y_parts
        if self._correlation is None:
            left, rows = _present(self._values[at])
        else:
            left, rows = self._correlation[at][:, at], self.data.rows
        left, rank_z, _ = _sweep(left, len(z))
        _, rank_y, before = _sweep(left[len(x_parts) :, len(x_parts) :], len(y_parts))
        left, rank_x, _ = _sweep(left, len(x_parts))
        _, rank_after, after = _sweep(left, len(y_parts))
        dof, spare = rank_x * rank_y, rows - 1 - rank_z - rank_x
        if not dof or spare < rank_y:
            return Outcome(UNTESTED, None, dof, rows)
        if rank_after < rank_y:  # One determines a part of the other.
            return Outcome(0.0, math.inf, dof, rows)
        power = math.sqrt((dof**2 - 4) / (rank_x**2 + rank_y**2 - 5)) if dof > 2 else 1
        below = (spare - (rank_y - rank_x + 1) / 2) * power - (dof - 2) / 2
        statistic = max(math.expm1((before - after) / power), 0) * below / dof
        return Outcome(float(fdtrc(dof, below, statistic)), statistic, dof, rows)


def _sweep(matrix: Floats, count: int) -> tuple[Floats, int, float]:
    """The covariance of the rest given the first `count`, and the rank and log-volume of those."""
    rank, volume = 0, 0.0
    for _ in range(count):
        pivot, row, matrix = float(matrix[0, 0]), matrix[0, 1:], matrix[1:, 1:]
        if pivot > 1e3 * _TINY:
            matrix = matrix - row[:, None] * (row / pivot)
            rank, volume = rank + 1, volume + math.log(pivot)
    return matrix, rank, volume


def _present(values: Floats) -> tuple[Floats, int]:
    """The correlations over the rows that have every value, and the number of those rows."""
    values = values[:, ~np.isnan(values).any(axis=0)]
    if not values.size:
        return np.eye(len(values)), 0
    return correlation(covariance(values)), values.shape[1]


def _single(x: Integers, y: Integers, sets: Integers) -> Jobs:
    """Jobs whose pools are the `sets`, so that each holds one test of the full size."""
    each = np.arange(len(x) + 1)
    return Jobs(x, each * sets.shape[1], sets.ravel(), each, y)


@kernel
def _p_values(z: Floats) -> Floats:
    p_values = np.empty(len(z))
    for k in range(len(z)):
        p_values[k] = math.erfc(z[k] / math.sqrt(2)) if z[k] < math.inf else UNTESTED
    return p_values


@kernel
def _least_z(
    correlations: Floats,
    rows: int,
    xs: Integers,
    pool_start: Integers,
    pool: Integers,
    target_start: Integers,
    target: Integers,
    fixed: int,
    smallest: int,
    largest: int,
) -> tuple[Floats, Integers]:
    """For each target, the least |z| over the subsets of the pool, and the subset that gives it.

    Subsets are visited depth first. Each step adds one row to a Cholesky factor that the pool,
    the targets and x all share, so that a test costs a few multiplications.
    """
    least = np.full(len(target), math.inf)
    chosen = np.full((len(target), largest), NOBODY)
    room = 0
    for job in range(len(xs)):
        count = pool_start[job + 1] - pool_start[job] + target_start[job + 1] - target_start[job]
        room = max(room, count + 1)
    column = np.empty(room, dtype=np.intp)  # The pool, then the targets, then x.
    factor, variance, shared = np.empty((3, largest + 1, room))
    path, free = np.empty((2, largest + 1), dtype=np.intp)
    for job in range(len(xs)):
        size, first = pool_start[job + 1] - pool_start[job], target_start[job]
        x = size + target_start[job + 1] - first
        if x == size or size < smallest:
            continue
        for k in range(x):
            column[k] = pool[pool_start[job] + k] if k < size else target[first + k - size]
            variance[0, k], shared[0, k] = 1.0, correlations[xs[job], column[k]]
        column[x], variance[0, x], shared[0, x] = xs[job], 1.0, 1.0
        depth, step, free[0] = 0, 0, rows - 3
        while True:
            if depth >= smallest and free[depth] > 0:
                for k in range(size, x):
                    place, both = first + k - size, variance[depth, k] * variance[depth, x]
                    square = shared[depth, k] ** 2
                    # A correlation is less than its z, so few sets need the logarithm.
                    if min(variance[depth, k], variance[depth, x]) > _TINY and (
                        square * free[depth] < least[place] * both
                    ):
                        r = min(math.sqrt(square / both), 1 - _TINY)
                        z = math.log1p(2 * r / (1 - r)) ** 2 * free[depth] / 4
                        if z < least[place]:
                            least[place] = z
                            for d in range(largest):
                                chosen[place, d] = column[path[d]] if d < depth else NOBODY
            while depth >= 0 and (depth == largest or size - step < max(smallest - depth, 1)):
                depth = depth - 1 if depth > fixed else -1
                step = path[depth] + 1
            if depth < 0:
                break
            pivot = column[step]
            useful = pivot != NOBODY and variance[depth, step] > _TINY
            scale = 1 / math.sqrt(variance[depth, step]) if useful else 0.0
            for k in range(x, step if depth + 1 < largest else size - 1, -1):
                entry = correlations[pivot, column[k]]
                for d in range(depth):
                    entry -= factor[d, step] * factor[d, k]
                factor[depth, k] = entry = entry * scale
                variance[depth + 1, k] = -1 if column[k] == pivot else variance[depth, k] - entry**2
                shared[depth + 1, k] = shared[depth, k] - entry * factor[depth, x]
            path[depth], free[depth + 1] = step, free[depth] - (pivot != NOBODY)
            depth, step = depth + 1, step + 1
    return np.sqrt(least), chosen
