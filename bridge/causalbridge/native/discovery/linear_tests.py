"""Tests of linear dependence: Fisher's z, and its extension to mixed columns."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from causalbridge.jit import kernel
from causalbridge.native.discovery.dataset import Dataset, Floats, Integers
from causalbridge.native.discovery.degeneracy import as_numbers
from causalbridge.native.discovery.regressions import Regressions
from causalbridge.native.discovery.testing import NOBODY, UNTESTED, Jobs, Outcome, Test

_TINY = 1e-13  # A smaller share of variance is rounding error.


class Linear(Test):
    """The degenerate Gaussian test (Andrews, Ramsey and Cooper 2019): a categorical column takes
    part as indicators. Wilks's lambda is judged by Rao's F, exact when one side is one number.

    Each test leaves out the rows that lack one of its values.
    """

    name = "mixed"
    budget = 1_000_000

    @cached_property
    def _regressions(self) -> Regressions:
        return Regressions(self.data)

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        fit = self._regressions.fit(np.array([x]), np.array([y]), np.array([given], dtype=np.intp))
        p_value, statistic = self._judge(fit)
        rows, dof = int(fit[0, 0]), int(fit[2, 0] * fit[3, 0])
        if p_value[0] == UNTESTED:
            return Outcome(UNTESTED, None, dof, rows)
        return Outcome(float(p_value[0]), float(statistic[0]), dof, rows)

    def many(self, x: Integers, y: Integers, sets: Integers) -> Floats:
        fit = self._regressions.fit(np.minimum(x, y), np.maximum(x, y), sets)
        p_values = self._judge(fit)[0]
        # Where the p-values underflow, the best set is still the one that leaves least dependence.
        return np.where(abs(p_values) < 1e-300, 1e-300 / (1 + fit[4]), p_values)

    def _judge(self, fit: Floats) -> tuple[Floats, Floats]:
        from scipy.special import fdtrc

        rows, rank_z, rank_x, rank_y, gain = fit
        dof, spare = rank_x * rank_y, rows - 1 - rank_z - rank_x
        with np.errstate(all="ignore"):
            power = np.sqrt(np.where(dof > 2, (dof**2 - 4) / (rank_x**2 + rank_y**2 - 5), 1))
            below = (spare - (rank_y - rank_x + 1) / 2) * power - (dof - 2) / 2
            statistic = np.expm1(gain / power) * below / dof
            p_values = fdtrc(dof, below, statistic)
        return np.where((dof > 0) & (spare >= rank_y), p_values, UNTESTED), statistic


class FisherZ(Linear):
    """Partial correlation. With no value missing, a search shares its work among the tests."""

    name = "fisher-z"

    def __init__(self, data: Dataset) -> None:
        super().__init__(as_numbers(data, "Fisher's z test"))
        self._complete = not self.data.incomplete
        if self._complete:
            self.budget = 30_000_000

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        if not self._complete:
            return super().one(x, y, given)._replace(dof=None)
        data, size = self.data, len(given)
        job = _single(np.array([x]), np.array([y]), np.array([given], dtype=np.intp))
        p_value, _, z = _weakest.sized(size**3)(data.correlation, data.rows, *job, size, size)
        return Outcome(float(p_value[0]), float(z[0]), None, data.rows)

    def many(self, x: Integers, y: Integers, sets: Integers) -> Floats:
        if not self._complete:
            return super().many(x, y, sets)
        return self.best(_single(x, y, sets), sets.shape[1], sets.shape[1])[0]

    def best(self, jobs: Jobs, smallest: int, largest: int) -> tuple[Floats, Integers]:
        if not self._complete:
            return super().best(jobs, smallest, largest)
        pool = len(jobs.pool) // max(len(jobs.x), 1) + 1
        sets = max(
            math.comb(pool, smallest),
            math.comb(pool, min(largest, pool // 2)) * (smallest < largest),
        )
        search = _weakest.sized(20 * len(jobs.target) * min(sets + 1, 10**6))
        return search(self.data.correlation, self.data.rows, *jobs, smallest, largest)[:2]

    def _judge(self, fit: Floats) -> tuple[Floats, Floats]:
        from scipy.special import erfc

        rows, rank_z, rank_x, rank_y, gain = fit
        free = np.maximum(rows - rank_z - 3, 0)
        z = np.arctanh(np.minimum(np.sqrt(-np.expm1(-gain)), 1 - _TINY)) * np.sqrt(free)
        return np.where(free * rank_x * rank_y > 0, erfc(z / math.sqrt(2)), UNTESTED), z


class StudentT(FisherZ):
    """A search by the exact test of a partial correlation, which is pgmpy's default."""

    def best(self, jobs: Jobs, smallest: int, largest: int) -> tuple[Floats, Integers]:
        from scipy.special import ndtri, stdtr

        p_values, sets = super().best(jobs, smallest, largest)
        tested = p_values > 0
        dof = self.data.rows - 2 - (sets[tested] != NOBODY).sum(axis=1)
        # With z = atanh(r), the t statistic is sinh(z) times the root of its degrees of freedom.
        z = ndtri(p_values[tested] / 2) / np.sqrt(dof - 1)
        p_values[tested] = 2 * stdtr(dof, np.sinh(z) * np.sqrt(dof))
        return p_values, sets


def _single(x: Integers, y: Integers, sets: Integers) -> Jobs:
    """Jobs whose pools are the `sets`, so that each holds one test of the full size."""
    each = np.arange(len(x) + 1)
    return Jobs(x, each * sets.shape[1], sets.ravel(), each, y)


@kernel
def _weakest(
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
) -> tuple[Floats, Integers, Floats]:
    """For each target: the largest p-value over the subsets of the pool, that subset, and its z.

    Subsets are visited depth first. Each step adds one row to a Cholesky factor that the pool,
    the targets and x all share, so that a test costs a few multiplications.
    """
    least, dof = np.full(len(target), math.inf), np.zeros(len(target))
    chosen = np.full((len(target), largest), NOBODY)
    room = 0
    for job in range(len(xs)):
        count = pool_start[job + 1] - pool_start[job] + target_start[job + 1] - target_start[job]
        room = max(room, count + 1)
    column = np.empty(room, dtype=np.intp)  # x, then the targets, then the pool from last to first.
    factor, variance, shared = np.empty((3, largest + 1, room))
    path, free = np.empty((2, largest + 1), dtype=np.intp)
    for job in range(len(xs)):
        first, targets = target_start[job], target_start[job + 1] - target_start[job]
        depth, free[0] = 0, rows - 3
        step = targets + pool_start[job + 1] - pool_start[job]
        if not targets or step - targets < smallest:
            continue
        column[0] = xs[job]
        for k in range(1, step + 1):
            column[k] = target[first + k - 1] if k <= targets else pool[pool_start[job] + step - k]
        for k in range(step + 1):
            variance[0, k], shared[0, k] = 1.0, correlations[column[0], column[k]]
        while True:
            if depth >= smallest and free[depth] > 0 and variance[depth, 0] > _TINY:
                for k in range(targets):
                    # To fourth order in r, z^2 is dof r^2 / (1 - 2 r^2 / 3), which needs no log.
                    square, left = shared[depth, k + 1] ** 2, variance[depth, k + 1]
                    below = left * variance[depth, 0] - square * (2 / 3)
                    if left > _TINY and square * free[depth] < least[first + k] * below:
                        least[first + k], dof[first + k] = square * free[depth] / below, free[depth]
                        for d in range(largest):
                            chosen[first + k, d] = column[path[d]] if d < depth else NOBODY
            while depth >= 0 and (depth == largest or step - targets < max(smallest - depth, 1)):
                depth = depth - 1 if depth > fixed else -1
                step = path[depth] - 1
            if depth < 0:
                break
            pivot, count = column[step], step if depth + 1 < largest else targets + 1
            useful = pivot != NOBODY and variance[depth, step] > _TINY
            scale = 1 / math.sqrt(variance[depth, step]) if useful else 0.0
            for k in range(count):
                factor[depth, k] = correlations[pivot, column[k]] * scale
            for d in range(depth):
                weight = factor[d, step] * scale
                for k in range(count):
                    factor[depth, k] -= weight * factor[d, k]
            for k in range(count):
                left = variance[depth, k] - factor[depth, k] ** 2
                variance[depth + 1, k] = -1.0 if column[k] == pivot else left
                shared[depth + 1, k] = shared[depth, k] - factor[depth, k] * factor[depth, 0]
            path[depth], free[depth + 1] = step, free[depth] - (pivot != NOBODY)
            depth, step = depth + 1, step - 1
    p_values = np.full(len(target), UNTESTED)
    for k in range(len(target)):
        if dof[k]:
            r = min(math.sqrt(least[k] / (dof[k] + least[k] * (2 / 3))), 1 - _TINY)
            least[k] = math.log((1 + r) / (1 - r)) * math.sqrt(dof[k]) / 2
            p_values[k] = math.erfc(least[k] / math.sqrt(2))
    return p_values, chosen, least
