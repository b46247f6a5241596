"""The LiNGAM classes: the native causal order, then causal-learn's adaptive lasso."""

import warnings
from typing import Any, Self

import numpy as np
from causallearn.search.FCMBased import lingam as library
from sklearn.exceptions import ConvergenceWarning

from causalbridge import DataError
from causalbridge.queries.stages.columns import Dataset
from causalbridge.queries.stages.lingam import adaptive_lasso, direct_order, ica_order
from causalbridge.queries.stages.options import instead_of
from causalbridge_causallearn.dropin import covered, objects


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
        ahead = () if self._Aknw is None else self._partial_orders
        return self._prune(columns, direct_order(columns, ahead), self._Aknw)


class ICALiNGAM(_Native, library.ICALiNGAM):
    """causal-learn's ``ICALiNGAM``, fitted natively."""

    @instead_of(library.ICALiNGAM.fit, covered.ICA_LINGAM)
    def fit(self, X: Any) -> Self:
        """Learn `causal_order_` and `adjacency_matrix_`."""
        columns, _ = objects.read(X, None)
        order, converged = ica_order(columns, self._random_state or 0)
        if not converged:
            message = "ICA did not converge, so the order is doubtful. Try DirectLiNGAM."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self._prune(columns, order)
