"""LiNGAM's causal order, and weights by the adaptive lasso (Zou 2006)."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.linear_model import lars_path_gram

from causalbridge.errors import DataError
from causalbridge.formats.knowledge import Knowledge
from causalbridge.native.discovery import lingam
from causalbridge.native.discovery.dataset import Dataset, Floats


def direct_order(data: Dataset, ahead: Iterable[Sequence[int]] = ()) -> list[int]:
    """DirectLiNGAM's order, with the first of each pair `ahead` of the second."""
    before = np.zeros((len(data.names),) * 2, dtype=bool)
    for a, b in ahead:
        before[a, b] = a != b
    # It refuses a cycle, which no order could keep.
    Knowledge(required=[(data.names[a], data.names[b]) for a, b in np.argwhere(before)])
    return lingam.direct_order(_standard(data), before)


def ica_order(data: Dataset, seed: int) -> tuple[list[int], bool]:
    """ICA-LiNGAM's order, and whether the unmixing converged."""
    return lingam.ica_order(_standard(data), np.zeros((len(data.names),) * 2, dtype=bool), seed)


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


def _standard(data: Dataset) -> Floats:
    if data.rows < len(data.names) + 2:
        raise DataError(f"LiNGAM needs {len(data.names) + 2} rows or more here. Add rows.")
    return (data.values - data.means[:, None]) / np.sqrt(data.covariance.diagonal())[:, None]
