"""Scores of a node given its parents. Larger is better, and equivalent DAGs score alike.

Each is the difference of one function of a set of columns: the family's, less the parents'.
"""

import math
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from causalbridge.jit import kernel
from causalbridge.native.discovery.dataset import Floats

Integers: TypeAlias = NDArray[np.integer]
Columns: TypeAlias = frozenset[int]

# Keeps a determinant positive when one column's categories fix another's.
_RIDGE = 1e-12


class Score(ABC):
    """A decomposable score over `size` columns and `rows` rows."""

    def __init__(self, size: int, rows: float) -> None:
        self.size, self.rows = size, rows
        self.joint = lru_cache(2**18)(self._joint)
        self.known_gains = lru_cache(2**24 // size)(self.gains)

    def local(self, node: int, parents: Columns) -> float:
        return self.joint(parents | {node}) - self.joint(parents)

    def gains(self, node: int, parents: Columns) -> Floats:
        """For each column, the gain of making it a parent, or of dropping it if it is one."""
        changed = [
            self.local(node, parents ^ {other}) if other != node else -np.inf
            for other in range(self.size)
        ]
        return np.array(changed, dtype=np.float64) - self.local(node, parents)

    @abstractmethod
    def _joint(self, columns: Columns) -> float:
        """The score of a model in which the `columns` all depend on one another."""


class MixedBIC(Score):
    """The degenerate Gaussian score (Andrews, Ramsey and Cooper 2019).

    A categorical column takes part as indicators of all its categories but one. `owner` gives the
    column that each row of `covariance` belongs to, and `cost` is the price of one parameter.
    """

    def __init__(self, covariance: Floats, owner: Integers, rows: float, cost: float) -> None:
        super().__init__(int(owner[-1]) + 1, rows)
        self.spread = np.sqrt(np.maximum(np.diag(covariance), np.finfo(float).tiny))
        self.correlation = covariance / self.spread / self.spread[:, None]
        np.fill_diagonal(self.correlation, 1 + _RIDGE)
        self.cost = cost
        self._own = (2 * np.log(self.spread) + math.log(2 * math.pi * math.e)).tolist()
        self._first = np.searchsorted(owner, np.arange(self.size + 1)).tolist()

    def _joint(self, columns: Columns) -> float:
        at = [k for c in sorted(columns) for k in range(self._first[c], self._first[c + 1])]
        volume = np.linalg.slogdet(self.correlation.take(at, 0).take(at, 1))[1]
        volume += sum(self._own[k] for k in at)
        return float(-self.rows / 2 * volume - self.cost * len(at) * (len(at) + 3) / 2)


class GaussianBIC(MixedBIC):
    """The log-likelihood of a linear Gaussian model, less `cost` for each parameter."""

    def __init__(self, covariance: Floats, rows: float, cost: float) -> None:
        super().__init__(covariance, np.arange(len(covariance)), rows, cost)

    def gains(self, node: int, parents: Columns) -> Floats:
        at = np.array(sorted(parents), dtype=np.intp)
        cross = self.correlation.take(at, 0)
        among = cross.take(at, 1)
        precision = np.linalg.inv(among) if len(at) > 1 else 1 / among
        slopes = precision @ cross
        left = np.maximum(1 + _RIDGE - np.einsum("ij,ij->j", cross, slopes), _RIDGE)
        shared = self.correlation[node] - slopes[:, node] @ cross
        # The factor by which each change multiplies the node's residual variance.
        factor = np.maximum(1 - shared * shared / (left * left[node]), _RIDGE)
        factor[at] = 1 + slopes[:, node] ** 2 / (precision.diagonal() * left[node])
        gains: Floats = np.log(factor) * (-self.rows / 2) - self.cost
        gains[at] += 2 * self.cost
        gains[node] = -np.inf
        return gains


class Discrete(Score):
    """BDeu with a `prior` of that many rows. With no prior, BIC with `cost` for each parameter.

    `codes` has a row for each column, holding numbers below that column's `levels`. Each edge
    costs `edge_cost` besides.
    """

    def __init__(
        self, codes: Integers, levels: Integers, cost: float, prior: float = 0, edge_cost: float = 0
    ) -> None:
        super().__init__(*codes.shape)
        self.codes = np.ascontiguousarray(codes, dtype=np.int32)
        self.levels = levels.astype(np.int64)
        self.cost, self.prior, self.edge_cost = float(cost), float(prior), edge_cost
        self._extended = lru_cache(2**23 // self.size)(self._extend)

    def local(self, node: int, parents: Columns) -> float:
        return super().local(node, parents) - self.edge_cost * len(parents)

    def gains(self, node: int, parents: Columns) -> Floats:
        changed = self._extended(parents | {node}) - self._extended(parents)
        changed -= self.edge_cost * (len(parents) + 1)
        for parent in parents:
            changed[parent] = self.local(node, parents - {parent})
        changed[node] = -np.inf
        return changed - self.local(node, parents)

    def _joint(self, columns: Columns) -> float:
        nothing = np.zeros((1, self.codes.shape[1]), dtype=np.int32)
        return float(self._tables(columns, nothing, np.ones(1, dtype=np.int64))[0])

    def _extend(self, columns: Columns) -> Floats:
        return self._tables(columns, self.codes, self.levels)

    def _tables(self, columns: Columns, codes: Integers, levels: Integers) -> Floats:
        """The joint score of the `columns` with each row of `codes` in turn."""
        cell, used = np.zeros(codes.shape[1], dtype=np.int64), 1
        for column in sorted(columns):
            cell = cell * self.levels[column] + self.codes[column]
            used *= int(self.levels[column])
            if used > len(cell):  # Number only the cells that occur.
                seen, cell = np.unique(cell, return_inverse=True)
                used = len(seen)
        cells = math.prod(float(self.levels[column]) for column in columns) * levels
        fit = _fit_tables.sized(codes.size)(cell, used, codes, levels, self.prior / cells)
        return fit - self.cost * cells


@kernel
def _fit_tables(
    cell: Integers, used: int, codes: Integers, levels: Integers, priors: Floats
) -> Floats:
    fit = np.zeros(len(codes))
    for column in range(len(codes)):
        counts = np.zeros(used * levels[column], dtype=np.int32)
        values, width, prior = codes[column], np.uint64(levels[column]), priors[column]
        for row in range(len(cell)):
            counts[np.uint64(cell[row]) * width + np.uint64(values[row])] += 1
        empty = math.lgamma(prior) if prior else 0.0
        for count in counts:
            if count:
                fit[column] += (
                    math.lgamma(count + prior) - empty if prior else count * math.log(count)
                )
    return fit
