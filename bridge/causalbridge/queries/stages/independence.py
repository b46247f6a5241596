"""Variants of the native tests that some libraries take by default."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, ndtri, stdtr, xlogy

from causalbridge.native.discovery.count_tests import ChiSquare, GSquared
from causalbridge.native.discovery.dataset import Floats, Integers
from causalbridge.native.discovery.linear_tests import FisherZ
from causalbridge.native.discovery.testing import NOBODY, Jobs, Outcome, Test

__all__ = ["ChiSquare", "FisherZ", "GSquared", "StudentT", "Test", "Yates", "YatesGSquared"]


class StudentT(FisherZ):
    """The exact test of a partial correlation."""

    def best(self, jobs: Jobs, smallest: int, largest: int) -> tuple[Floats, Integers]:
        p_values, sets = super().best(jobs, smallest, largest)
        tested = p_values > 0
        dof = self.data.rows - 2 - (sets[tested] != NOBODY).sum(axis=1)
        # With z = atanh(r), the t statistic is sinh(z) times the root of its degrees of freedom.
        z = ndtri(p_values[tested] / 2) / np.sqrt(dof - 1)
        p_values[tested] = 2 * stdtr(dof, np.sinh(z) * np.sqrt(dof))
        return p_values, sets


class Yates(Test):
    """Pearson's statistic, with Yates's correction in each stratum that is two by two."""

    name = "chi-square"

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        codes, levels, rows = self.data.codes, self.data.levels, self.data.rows
        cell, strata = np.zeros(rows, dtype=np.intp), 1
        for column in given:
            cell, strata = cell * levels[column] + codes[column], strata * levels[column]
            if strata > rows:  # Number only the strata that occur.
                cell, strata = np.unique(cell, return_inverse=True)[1], rows
        cell = (cell * levels[x] + codes[x]) * levels[y] + codes[y]
        counts = np.bincount(cell, minlength=strata * levels[x] * levels[y])
        counts = counts.reshape(-1, levels[x], levels[y])
        counts = counts[counts.any(axis=(1, 2))]
        by_x, by_y = counts.sum(axis=2), counts.sum(axis=1)
        expected = by_x[:, :, None] * (by_y / by_y.sum(axis=1, keepdims=True))[:, None]
        dof = ((by_x > 0).sum(axis=1) - 1) * ((by_y > 0).sum(axis=1) - 1)
        moved = counts + (expected - counts).clip(-0.5, 0.5) * (dof == 1)[:, None, None]
        statistic = self._statistic(moved[expected > 0], expected[expected > 0])
        # With no degree of freedom, nothing shows independence.
        return Outcome(float(chdtrc(dof.sum(), max(statistic, 0))) if dof.any() else 0.0)

    def _statistic(self, counts: Floats, expected: Floats) -> float:
        return float(((counts - expected) ** 2 / expected).sum())


class YatesGSquared(Yates):
    name = "g-squared"

    def _statistic(self, counts: Floats, expected: Floats) -> float:
        return float(2 * xlogy(counts, counts / expected).sum())
