"""Least squares and logistic regression, by normal equations summed over blocks of rows."""

from __future__ import annotations

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.special import expit

from causalbridge.native.estimation.sample import Array
from causalbridge.native.estimation.terms import Matrix, dense, weighted

_LEVERAGE_ROWS = 5000
_WARM_UP_ROWS = 50_000


class LeastSquares:
    """Weighted least squares. A column that earlier ones determine gets the coefficient zero."""

    def __init__(self, matrix: Matrix, weights: Array | None = None) -> None:
        self.matrix = matrix
        self.weights = matrix.sample.weights if weights is None else weights
        gram = np.zeros((matrix.width, matrix.width))
        for rows, block in matrix.blocks():
            gram += dense(block.T @ weighted(block, self.weights[rows]))
        size = np.sqrt(gram.diagonal())
        size[size == 0] = 1
        gram /= np.outer(size, size)
        pivots = cholesky(gram + 1e-12 * np.eye(len(gram)), check_finite=False).diagonal()
        self.kept = pivots > 1e-4
        root = cholesky(gram[np.ix_(self.kept, self.kept)], check_finite=False)
        # The matrix times this has orthonormal columns.
        self.whitener = np.zeros((len(gram), len(root)))
        self.whitener[self.kept] = solve_triangular(root, np.eye(len(root)), check_finite=False)
        self.whitener /= size[:, None]

    def solve(self, moments: Array) -> Array:
        return self.whitener @ (self.whitener.T @ moments)

    def coefficients(self, y: Array) -> Array:
        return self.solve(self.matrix.moments((y.T * self.weights).T))

    def residuals(self, y: Array) -> Array:
        return y - self.matrix.times(self.coefficients(y))

    def leverage(self) -> Array:
        leverage = np.empty(len(self.weights))
        for rows, block in self.matrix.blocks():
            for start in range(0, block.shape[0], 2048):
                part = block[start : start + 2048] @ self.whitener
                leverage[rows][start : start + 2048] = np.einsum("ij,ij->i", part, part)
        return leverage * self.weights

    def inflation(self) -> Array | float:
        """What to multiply residuals by, as a fit makes them smaller than the errors (HC2)."""
        count = len(self.weights)
        if count > max(_LEVERAGE_ROWS, 100 * self.matrix.width):
            return float(np.sqrt(count / (count - self.kept.sum())))
        return np.asarray(np.maximum(1 - self.leverage(), 0.01) ** -0.5)


def logistic(matrix: Matrix, y: Array, weights: Array, penalty: float) -> tuple[Array, Array]:
    """The coefficients of a logistic regression and the Hessian there, by Newton's method.

    The ridge `penalty` keeps them finite when the classes can be separated, as small groups can.
    """
    sizes = [20.0] * matrix.grouped + [float(bool(term)) for term in matrix.design.terms]
    ridge = penalty * np.array(sizes) + 1e-8
    coefficients = np.zeros(matrix.width)
    if len(y) > 4 * _WARM_UP_ROWS:
        rows = matrix.sample.at_most(_WARM_UP_ROWS)
        small = Matrix(matrix.design, matrix.sample.take(rows))
        coefficients = logistic(small, y[rows], weights[rows], max(penalty, 0.1))[0]
    step, last = np.zeros(matrix.width), np.zeros(matrix.width)
    for _ in range(60):
        hessian, gradient = np.diag(ridge), -ridge * coefficients
        for rows, block in matrix.blocks():
            chance = expit(block @ coefficients)
            gradient += block.T @ (weights[rows] * (y[rows] - chance))
            hessian += dense(block.T @ weighted(block, weights[rows] * chance * (1 - chance)))
        if gradient @ step < -0.5 * (last @ step):  # The step went far past the maximum.
            step /= 2
            coefficients -= step
            continue
        step, last = cho_solve(cho_factor(hessian, check_finite=False), gradient), gradient
        coefficients += step
        if gradient @ step < 1e-3:  # In squared standard errors, before this last step.
            break
    return coefficients, hessian
