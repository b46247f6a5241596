"""Each score against its textbook formula."""

from itertools import combinations
from math import lgamma, log, prod

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from causalbridge.native.discovery.scores import Discrete, GaussianBIC, MixedBIC

ROWS, COST, LEVELS = 60, 1.7, np.array([2, 3, 5, 7])
rng = np.random.default_rng(0)
NUMBERS = rng.normal(size=(ROWS, 6)) @ rng.normal(size=(6, 6)) * [1, 1e3, 1e-3, 1, 5, 1]
CODES = (rng.integers(0, 3, (ROWS, 4)) + rng.integers(0, 7, (ROWS, 1))) % LEVELS


def regression_bic(owner):
    def local(node, parents):
        y = NUMBERS[:, owner == node]
        x = np.column_stack([np.ones(ROWS), NUMBERS[:, np.isin(owner, parents)]])
        left = y - x @ np.linalg.lstsq(x, y, rcond=None)[0]
        fit = multivariate_normal(cov=left.T @ left / ROWS).logpdf(left).sum()
        return fit - COST * y.shape[1] * (x.shape[1] + (y.shape[1] + 1) / 2)

    return local


def strata(node, parents):
    table = pd.DataFrame(CODES).assign(everyone=0)
    return [rows[node].value_counts() for _, rows in table.groupby(["everyone", *parents])]


def discrete_bic(node, parents):
    fit = sum(n * log(n / counts.sum()) for counts in strata(node, parents) for n in counts)
    return fit - COST * prod(LEVELS[list(parents)]) * (LEVELS[node] - 1)


def bdeu(node, parents):
    share = 3 / prod(LEVELS[list(parents)])
    cell = share / LEVELS[node]
    return sum(
        lgamma(share) - lgamma(share + sum(c)) + sum(lgamma(cell + n) - lgamma(cell) for n in c)
        for c in strata(node, parents)
    )


BLOCKS = np.array([0, 1, 2, 3, 3, 3])
CASES = {
    "gaussian": (
        GaussianBIC(np.cov(NUMBERS.T, ddof=0), ROWS, COST),
        regression_bic(np.arange(6)),
    ),
    "mixed": (MixedBIC(np.cov(NUMBERS.T, ddof=0), BLOCKS, ROWS, COST), regression_bic(BLOCKS)),
    "discrete": (Discrete(CODES.T, LEVELS, COST), discrete_bic),
    "bdeu": (Discrete(CODES.T, LEVELS, 0, prior=3), bdeu),
}


@pytest.mark.parametrize("name", CASES)
def test_scores_and_gains_follow_the_formula(name):
    score, formula = CASES[name]
    for node in range(4):
        others = [other for other in range(4) if other != node]
        for parents in (each for size in range(4) for each in combinations(others, size)):
            own = formula(node, parents)
            assert score.local(node, frozenset(parents)) == pytest.approx(own, abs=1e-5)
            gains = [formula(node, sorted({*parents} ^ {other})) - own for other in others]
            assert score.gains(node, frozenset(parents))[others] == pytest.approx(gains, abs=1e-5)
