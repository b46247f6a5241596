"""Linear models with non-Gaussian noise: a causal order, then the parents and their weights."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalbridge.errors import DataError
from causalbridge.native.discovery.dataset import (
    Dataset,
    Flags,
    Floats,
    correlation,
    covariance,
    listed,
)
from causalbridge.native.discovery.scores import Columns, GaussianBIC
from causalbridge.progress import progress

# The numbers in one batch of pairs, few enough to stay in the processor's cache.
_BATCH = 2**16


def standardised(data: Dataset, fewest_rows: int = 0) -> Floats:
    """The columns with mean 0 and variance 1, if LiNGAM can use them."""
    if data.rows < (least := max(fewest_rows, len(data.names) + 2)):
        raise DataError(f"LiNGAM needs at least {least} rows here, not {data.rows}. Add rows.")
    spread = np.sqrt(data.covariance.diagonal())
    if constant := data.named(spread <= 1e-14 * np.abs(data.means)):
        raise DataError(f"LiNGAM cannot use a constant column: {listed(constant)}. Drop it.")
    return (data.values - data.means[:, None]) / spread[:, None]


def direct_order(standard: Floats, before: Flags) -> list[int]:
    """DirectLiNGAM (Shimizu et al. 2011): take the most exogenous column, regress it out, repeat.

    `standard` has a standardised row for each column, and ``before[a, b]`` puts a ahead of b.
    """
    rest = np.arange(len(standard))
    against = np.zeros(before.shape)
    order: list[int] = []
    for _ in progress(range(len(rest) - 1), "DirectLiNGAM"):
        root = _most_exogenous(standard, before[np.ix_(rest, rest)].sum(axis=0) == 0, against)
        order.append(int(rest[root]))
        cause = standard[root]
        rest, standard = np.delete(rest, root), np.delete(standard, root, axis=0)
        against = np.delete(np.delete(against, root, axis=0), root, axis=1)
        standard -= np.outer(standard @ cause / len(cause), cause)
        standard /= np.sqrt(np.einsum("ij,ij->i", standard, standard) / len(cause))[:, None]
    return [*order, int(rest[0])]


def _most_exogenous(standard: Floats, allowed: Flags, against: Floats) -> int:
    """The allowed row with the least evidence against its being a cause of each of the others.

    The evidence is a sum of squares, so a partial sum that passes the best whole one rules a row
    out. `against` holds each pair's last known term, to try the damning ones first, and is updated.
    """
    size, rows = standard.shape
    single = standard.astype(np.float32)
    slopes = standard @ standard.T / rows
    own = _negentropy(single.copy())
    unknown = ~np.eye(size, dtype=bool)

    def measure(i: NDArray[np.intp], j: NDArray[np.intp]) -> None:
        """The pairwise likelihood ratio (Hyvärinen and Smith 2013), positive where i causes j."""
        step = max(1, _BATCH // rows)
        for first in range(0, len(i), step):
            a, b = i[first : first + step], j[first : first + step]
            slope = slopes[a, b, None]
            ratio = own[a] - own[b] + _residual_negentropy(standard, single, b, a, slope)
            ratio -= _residual_negentropy(standard, single, a, b, slope)
            against[a, b], against[b, a] = np.minimum(ratio, 0) ** 2, np.maximum(ratio, 0) ** 2
        unknown[i, j] = unknown[j, i] = False

    best = int(np.where(allowed, against.sum(axis=1), np.inf).argmin())
    width = 1
    while allowed.sum() > 1:
        (others,) = unknown[best].nonzero()
        measure(np.full_like(others, best), others)
        evidence = np.where(unknown, 0, against).sum(axis=1)
        allowed = allowed & (evidence <= evidence[best])
        (rivals,) = (allowed & unknown.any(axis=1)).nonzero()
        if not len(rivals):
            return int(np.where(allowed, evidence, np.inf).argmin())
        promise = np.where(unknown[rivals], against[rivals] + 1e-12 * slopes[rivals] ** 2, -1)
        i, j = rivals.repeat(width), np.argsort(-promise, axis=1)[:, :width].ravel()
        measure(i[unknown[i, j]], j[unknown[i, j]])
        width = min(2 * width, size)
        finished = allowed & ~unknown.any(axis=1)
        best = int(np.where(finished, against.sum(axis=1), np.inf).argmin())
    return int(allowed.argmax())


def _residual_negentropy(
    standard: Floats,
    single: NDArray[np.float32],
    effect: NDArray[np.intp],
    cause: NDArray[np.intp],
    slope: Floats,
) -> Floats:
    variance = np.maximum(1 - slope**2, 1e-300)
    # Single precision would lose a residual that is tiny beside its column.
    source: NDArray[Any] = single if variance.min() > 1e-4 else standard
    residual = source[cause]
    residual *= -slope.astype(source.dtype)
    residual += source[effect]
    residual /= np.sqrt(variance).astype(source.dtype)
    return _negentropy(residual.astype(np.float32, copy=False))


def _negentropy(u: NDArray[np.float32]) -> Floats:
    """How far each standardised row is from Gaussian (Hyvärinen 1998). It overwrites `u`."""
    rows = u.shape[1]
    bell = u * u
    bell *= -0.5
    # The floor spares exp its slow path, which it takes near underflow.
    np.exp(np.maximum(bell, -30, out=bell), out=bell)
    odd = np.einsum("ij,ij->i", u, bell).astype(float) / rows
    np.abs(u, out=u)
    np.exp(np.maximum(np.multiply(u, -2, out=bell), -30, out=bell), out=bell)
    bell += 1
    u += np.log(bell, out=bell)
    log_cosh = u.sum(axis=1).astype(float) / rows - math.log(2)
    negentropy: Floats = 79.047 * (log_cosh - 0.37457) ** 2 + 7.4129 * odd**2
    return negentropy


def ica_order(standard: Floats, before: Flags, seed: int) -> tuple[list[int], bool]:
    """ICA-LiNGAM (Shimizu et al. 2006): the order, and whether the unmixing converged."""
    from scipy.optimize import linear_sum_assignment
    from sklearn.decomposition import fastica
    from sklearn.exceptions import ConvergenceWarning

    size, rows = standard.shape
    variances, axes = np.linalg.eigh(standard @ standard.T / rows)
    whitening = axes / np.sqrt(variances) @ axes.T
    # Whitened columns lie near their own noises already, so the search starts close to them.
    start = np.eye(size) + np.random.default_rng(seed).normal(0, 0.1 / size**0.5, (size, size))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        _, rotation, _, turns = fastica(
            (whitening @ standard).astype(np.float32).T,
            whiten=False,
            fun=_contrast,
            w_init=start.astype(np.float32),
            max_iter=(most := 500),
            compute_sources=False,
            return_n_iter=True,
        )
    unmixing = np.abs(rotation @ whitening) + np.finfo(float).tiny
    unmixing = unmixing[linear_sum_assignment(np.log(unmixing.T), maximize=True)[1]]
    # An entry's sampling error grows with its column's, so measure it in those units.
    pull = (unmixing / np.linalg.norm(whitening, axis=0)) ** 2
    np.fill_diagonal(pull, 0)
    order: list[int] = []
    rest = np.ones(size, dtype=bool)
    for _ in range(size):
        free = rest & ~before[rest].any(axis=0)
        order.append(int(np.where(free, pull[:, rest].max(axis=1), np.inf).argmin()))
        rest[order[-1]] = False
    return order, turns < most


def _contrast(sources: Floats) -> tuple[Floats, Floats]:
    """The derivative of log cosh, and the mean of its own derivative."""
    slope = np.tanh(sources, out=sources)
    return slope, 1 - np.einsum("ij,ij->i", slope, slope) / slope.shape[1]


def select_parents(
    score: GaussianBIC, order: Sequence[int], required: Flags, forbidden: Flags
) -> list[Columns]:
    """Each node's parents among those before it, by stepwise search from the full regression."""
    chosen: list[Columns] = [frozenset()] * len(order)
    earlier = np.zeros(len(order), dtype=bool)
    for node in order:
        allowed, needed = earlier & ~forbidden[:, node], required[:, node]
        drop = score.gains(node, _columns(allowed))
        parents = _columns(needed | (allowed & (drop < 0)))
        while (gains := np.where(allowed & ~needed, score.gains(node, parents), 0)).max() > 1e-6:
            parents ^= {int(gains.argmax())}
        chosen[node] = parents
        earlier[node] = True
    return chosen


def regress(correlations: Floats, dag: Sequence[Columns]) -> Floats:
    """The least-squares weights of standardised columns, at ``[parent, child]``."""
    weights = np.zeros_like(correlations)
    for node, parents in enumerate(dag):
        at = sorted(parents)
        weights[at, node] = np.linalg.solve(correlations[np.ix_(at, at)], correlations[at, node])
    return weights


def normality(residuals: Floats) -> Floats:
    """For each row, the p-value of D'Agostino and Pearson's test that it is Gaussian."""
    from scipy.stats import normaltest

    return np.asarray(normaltest(residuals, axis=1).pvalue)


def independence(residuals: Floats) -> Floats:
    """For each two rows, the p-value of a test that their sizes do not rise and fall together."""
    from scipy.special import ndtr

    sizes = np.tanh(np.abs(residuals) / residuals.std(axis=1, keepdims=True))
    together = correlation(covariance(sizes))
    np.fill_diagonal(together, 0)
    return np.asarray(2 * ndtr(-np.abs(together) * math.sqrt(residuals.shape[1])))


def _columns(flags: Flags) -> Columns:
    return frozenset(np.flatnonzero(flags).tolist())
