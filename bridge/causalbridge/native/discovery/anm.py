"""The direction of one pair under additive noise (Hoyer et al. 2009).

If y = f(x) + noise, the residuals of y are independent of x, and as a rule not the other way round.
"""

import numpy as np
from scipy.interpolate import BSpline

from causalbridge.errors import DataError
from causalbridge.native.discovery.dataset import Dataset, Floats, listed
from causalbridge.native.discovery.degeneracy import as_numbers
from causalbridge.native.discovery.kernel import kernel_test

FEWEST_ROWS = 20
_PIECES = (1, 2, 3, 4, 6, 9, 13, 20, 30)


def p_values(data: Dataset, x: int, y: int) -> tuple[float, float]:
    """The p-values of x -> y and of y -> x, on the rows that have both."""
    pair = as_numbers(data, "The additive-noise test").values[[x, y]]
    pair = pair[:, ~np.isnan(pair).any(axis=0)]
    if pair.shape[1] < FEWEST_ROWS:
        raise DataError(f"Only {pair.shape[1]} rows have both values. Give at least {FEWEST_ROWS}.")
    if few := [data.names[k] for k, row in zip((x, y), pair, strict=True) if len(set(row)) < 3]:
        raise DataError(
            f"The additive-noise test needs continuous columns, and {listed(few)} has under three "
            "values. Settle this direction by background knowledge or an experiment."
        )
    a, b = (pair - pair.mean(axis=1, keepdims=True)) / pair.std(axis=1, keepdims=True)
    return kernel_test(a, _residuals(b, a)).p_value, kernel_test(b, _residuals(a, b)).p_value


def _residuals(effect: Floats, cause: Floats) -> Floats:
    """What is left by the line or cubic spline that generalised cross-validation prefers."""
    rows, distinct = len(cause), np.unique(cause)
    best = effect - cause * (cause @ effect / rows)
    least = best @ best / (rows - 2) ** 2
    for pieces in _PIECES:
        if pieces + 3 > min(rows / 5, len(distinct) + 1):
            break
        knots = np.pad(np.quantile(distinct, np.linspace(0, 1, pieces + 1)), 3, mode="edge")
        basis = BSpline.design_matrix(cause, knots, 3)
        fit = np.linalg.lstsq((basis.T @ basis).toarray(), basis.T @ effect, rcond=None)[0]
        left = effect - basis @ fit
        if (loss := left @ left / (rows - len(fit)) ** 2) < least:
            best, least = left, loss
    return np.asarray(best)
