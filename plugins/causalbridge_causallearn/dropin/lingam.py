"""The LiNGAM classes: the native causal order, then causal-learn's adaptive lasso."""

import warnings
from typing import Any, Self

import numpy as np
from causallearn.search.FCMBased import lingam as library
from sklearn.exceptions import ConvergenceWarning

from causalbridge import DataError, Knowledge
from causalbridge.dropin import Dataset, direct_order, ica_order, instead_of, standardised
from causalbridge_causallearn.dropin import covered, objects
from causalbridge_causallearn.dropin.lasso import adaptive_lasso


class _Native:
    """What the two share."""

    _causal_order: list[int]

    def _prune(self, columns: Dataset, order: list[int], paths: Any = None) -> Self:
        weights = np.zeros((len(order), len(order)))
        for place, target in enumerate(order):
            if given := [k for k in order[:place] if paths is None or paths[target, k] != 0]:
                found = adaptive_lasso(columns.covariance, columns.rows, given, target)
                weights[target, given] = found
        self._causal_order, self._adjacency_matrix = order, weights
        return self


class DirectLiNGAM(_Native, library.DirectLiNGAM):
    """causal-learn's ``DirectLiNGAM``, fitted natively."""

    @instead_of(library.DirectLiNGAM.fit, covered.DIRECT_LINGAM)
    def fit(self, X: Any) -> Self:
        """Learn `causal_order_` and `adjacency_matrix_`."""
        columns, nodes = objects.read(X, None)
        if self._Aknw is not None and self._Aknw.shape != (len(nodes), len(nodes)):
            raise DataError(
                f"prior_knowledge has the shape {self._Aknw.shape}, and the data have "
                f"{len(nodes)} columns. Give it a row and a column for each."
            )
        before = np.zeros((len(nodes), len(nodes)), dtype=bool)
        for a, b in () if self._Aknw is None else self._partial_orders:
            before[a, b] = a != b
        # It refuses a cycle, which no order could keep.
        Knowledge(required=[(columns.names[a], columns.names[b]) for a, b in np.argwhere(before)])
        return self._prune(columns, direct_order(standardised(columns), before), self._Aknw)


class ICALiNGAM(_Native, library.ICALiNGAM):
    """causal-learn's ``ICALiNGAM``, fitted natively."""

    @instead_of(library.ICALiNGAM.fit, covered.ICA_LINGAM)
    def fit(self, X: Any) -> Self:
        """Learn `causal_order_` and `adjacency_matrix_`."""
        columns, nodes = objects.read(X, None)
        free = np.zeros((len(nodes), len(nodes)), dtype=bool)
        order, converged = ica_order(standardised(columns), free, self._random_state or 0)
        if not converged:
            message = "ICA did not converge, so the order is doubtful. Try DirectLiNGAM."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self._prune(columns, order)
