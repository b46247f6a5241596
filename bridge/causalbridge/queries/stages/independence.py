"""Variants of the native tests that some libraries take by default."""

import numpy as np
from scipy.special import ndtri, stdtr

from causalbridge.native.discovery.count_tests import ChiSquare, GSquared
from causalbridge.native.discovery.dataset import Floats, Integers
from causalbridge.native.discovery.linear_tests import FisherZ
from causalbridge.native.discovery.testing import NOBODY, Jobs

__all__ = ["ChiSquare", "FisherZ", "GSquared", "StudentT", "Yates", "YatesGSquared"]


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


class Yates(ChiSquare):
    yates = True


class YatesGSquared(GSquared):
    yates = True
