"""The adaptive lasso (Zou 2006), by which causal-learn prunes LiNGAM's edges."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import lars_path_gram

Floats = NDArray[np.float64]


def adaptive_lasso(covariance: Floats, rows: int, given: Sequence[int], target: int) -> Floats:
    """The weights of the columns `given`, at the point of the lasso's path with the best BIC."""
    at = [*given, target]
    spread = np.sqrt(covariance.diagonal()[at])
    correlation = covariance[np.ix_(at, at)] / spread / spread[:, None]
    gram, shared = correlation[:-1, :-1], correlation[:-1, -1]
    plain = np.linalg.solve(gram, shared)
    unexplained = 1 - plain @ shared
    # Each column is scaled by its plain weight, and the target to noise of variance 1.
    scale = np.abs(plain)
    noise = math.sqrt(unexplained * rows / (rows - len(given) - 1))
    steps = 4
    while True:
        _, _, path, taken = lars_path_gram(
            shared * scale * rows / noise**2,
            gram * np.outer(scale, scale) * rows / noise**2,
            n_samples=1,
            method="lasso",
            max_iter=steps,
            return_n_iter=True,
        )
        weights: Floats = path.T * scale
        missed = weights - plain
        size = (path != 0).sum(axis=0)
        bic = rows * ((missed @ gram) * missed).sum(axis=1) / noise**2 + math.log(rows) * size
        # Further on, the price of the weights alone would pass the best so far.
        if taken < steps or math.log(rows) * (size[-1] - 1) > bic.min():
            return np.asarray(weights[bic.argmin()] * spread[-1] / spread[:-1])
        steps = max(2 * steps, int(bic.min() / math.log(rows)) + 2)
