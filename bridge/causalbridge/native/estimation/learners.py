"""Predictions for each row from models that never saw it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from causalbridge.errors import QueryError
from causalbridge.graph.names import Name
from causalbridge.native.estimation.fitting import LeastSquares, logistic
from causalbridge.native.estimation.sample import Array, Sample
from causalbridge.native.estimation.selection import PENALTY, logit_weights, select_design
from causalbridge.native.estimation.terms import Matrix, evaluate, line, own_terms
from causalbridge.progress import progress

Predict: TypeAlias = Callable[[Sample], Array]
Train: TypeAlias = Callable[[Sample, Array], Predict]

# Errors in the two models enter a doubly robust estimate only as a product, so more rows than
# this would cost time and gain nothing.
_TRAINING_ROWS = 100_000
_PROBE_ROWS = 20_000


class Automatic:
    """The default learner: selected terms, then boosted trees if any pattern is left over."""

    def __init__(
        self,
        sample: Sample,
        y: Array,
        covariates: Sequence[Name],
        x: Sequence[Name] = (),
        *,
        binary: bool = False,
    ) -> None:
        self.binary = binary
        self.design = select_design(sample, y, covariates, x, binary=binary)
        # Trees have no slope, so they see a treatment only if it is categorical.
        self.features = [*covariates, *(name for name in x if name in sample.labels)]
        rows = sample.at_most(_PROBE_ROWS)
        self.boosted = bool(covariates) and self._trees_help(sample.take(rows), y[rows])
        if self.boosted:  # High powers stood in for what the trees will fit, and run wild in tails.
            tame = (
                t for t in self.design.terms if sum(f.shape in ("line", "hinge") for f in t) < 3
            )
            self.design = self.design._replace(terms=tuple(tame))

    def __call__(self, sample: Sample, y: Array) -> Predict:
        rows = sample.at_most(_TRAINING_ROWS)
        sample, y = sample.take(rows), y[rows]
        coefficients, residuals, weights = self._fit(sample, y)
        trees = self._trees(sample, residuals, weights, 150) if self.boosted else None

        def predict(new: Sample) -> Array:
            score = Matrix(self.design, new).times(coefficients) + (trees(new) if trees else 0)
            return expit(score) if self.binary else score

        return predict

    def _fit(self, sample: Sample, y: Array) -> tuple[Array, Array, Array]:
        matrix = Matrix(self.design, sample)
        if not self.binary:
            coefficients, start = LeastSquares(matrix).coefficients(y), 0
            # The groups carry the intercept, so a level with no rows must be typical, not zero.
            for name in self.design.groups:
                own, codes = coefficients[start:][: len(sample.levels[name])], sample.codes(name)
                own[np.bincount(codes, minlength=len(own)) == 0] = own[codes].mean()
                start += len(own)
            return coefficients, y - matrix.times(coefficients), sample.weights
        coefficients = logistic(matrix, y, sample.weights, PENALTY)[0]
        chance = expit(matrix.times(coefficients))
        variance = logit_weights(chance)
        return coefficients, (y - chance) / variance, variance * sample.weights

    def _trees(self, sample: Sample, residuals: Array, weights: Array, rounds: int) -> Predict:
        from sklearn.ensemble import HistGradientBoostingRegressor

        # Trees cut along one axis at a time, so products help them with curved interactions.
        lines = [line(sample, name) for name in self.features]
        smooth = [factor for factor in lines if not sample.is_discrete(factor.name)]
        terms = [*zip(lines), *(combinations(smooth, 2) if len(smooth) <= 6 else ())]
        # scikit-learn would find the bins itself, but takes seconds when rows have weights.
        ranked = np.sort(evaluate(terms, sample, slice(None, None, len(sample) // 20_000 + 1)).T)
        edges = [np.unique(row[:: len(row) // 250 + 1]) for row in ranked]

        def features(rows: Sample) -> Array:
            return np.column_stack(list(map(np.searchsorted, edges, evaluate(terms, rows).T)))

        unit = float(residuals.std()) or 1.0
        trees = HistGradientBoostingRegressor(
            learning_rate=0.15,
            max_iter=rounds,
            max_leaf_nodes=int(np.clip(len(sample) // 100, 8, 31)),
            l2_regularization=5.0,
            early_stopping=rounds > 20,
            n_iter_no_change=5,
            random_state=0,
        )
        uneven = weights / weights.mean() if np.ptp(weights) else None
        with _few_threads(len(sample)):
            trees.fit(features(sample), residuals / unit, sample_weight=uneven)

        def predict(new: Sample) -> Array:
            with _few_threads(len(new)):
                return np.asarray(unit * trees.predict(features(new)))

        return predict

    def _trees_help(self, sample: Sample, y: Array) -> bool:
        """Whether a few trees grown on half the residuals foretell the other half."""
        if len(y) < 500:
            return False
        _, residuals, weights = self._fit(sample, y)
        half = np.random.default_rng(0).random(len(y)) < 0.6
        trees = self._trees(sample.take(half), residuals[half], weights[half], 8)
        agreement = trees(sample.take(~half)) * (residuals * weights)[~half]
        return bool(agreement.sum() > 2.5 * np.linalg.norm(agreement))


@cache
def _thread_pools() -> Any:
    return ThreadpoolController().select(user_api="openmp")


def _few_threads(rows: int) -> Any:
    """On few rows, threads spend longer waiting for each other than working."""
    return _thread_pools().limit(limits=1 if rows <= _TRAINING_ROWS else None)


def supplied(learner: Any, sample: Sample, names: Sequence[Name], seed: int) -> Train:
    """A scikit-learn estimator, which sees standardised numbers and indicators of categories."""
    from sklearn.base import BaseEstimator, clone, is_classifier

    if isinstance(learner, type) or not (hasattr(learner, "fit") and hasattr(learner, "predict")):
        raise QueryError(
            f"{learner!r} is not a learner. Give a scikit-learn estimator, such as Ridge()."
        )
    classifies = hasattr(learner, "predict_proba")
    if not classifies and isinstance(learner, BaseEstimator) and is_classifier(learner):
        raise QueryError(
            f"{type(learner).__name__} gives classes but no probabilities. "
            "Wrap it in scikit-learn's CalibratedClassifierCV."
        )
    terms = own_terms(sample, names) or [()]

    def train(rows: Sample, y: Array) -> Predict:
        if np.ptp(y) == 0:
            return lambda new: np.full(len(new), y[0])
        model = clone(learner, safe=False)
        if classifies and not np.isin(y, (0, 1)).all():
            raise QueryError(
                f"{type(model).__name__} is a classifier, but what it has to predict is not "
                "binary. Give a regressor."
            )
        for key, value in getattr(model, "get_params", dict)().items():
            if key.endswith("random_state") and value is None:
                model.set_params(**{key: seed})
        model.fit(evaluate(terms, rows), y)
        if classifies:
            return lambda new: model.predict_proba(evaluate(terms, new))[:, 1]
        return lambda new: np.ravel(model.predict(evaluate(terms, new)))

    return train


def cross_fit(
    train: Train,
    sample: Sample,
    y: Array,
    folds: Array,
    worlds: Sequence[Sample] = (),
    among: Array | None = None,
) -> list[Array]:
    """Predict `y` in each of the `worlds`, by default the real one, training `among` some rows."""
    worlds = worlds or [sample]
    predictions = [np.empty(len(sample)) for _ in worlds]
    for held, seen in _splits(folds, among):
        predict = train(sample.take(seen), y[seen])
        for world, prediction in zip(worlds, predictions, strict=True):
            prediction[held] = predict(world.take(held))
    return predictions


def make_folds(strata: Array, count: int | None, seed: int) -> Array:
    """A fold for each row, with each of the `strata` spread evenly over the folds."""
    count = count or (5 if len(strata) <= 50_000 else 2)
    order = np.random.default_rng(seed).permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    folds = np.empty(len(strata), dtype=np.int32)
    folds[order] = np.arange(len(strata)) % count
    return folds


def foreseen(sample: Sample, names: Iterable[Name], folds: Array) -> Array:
    """The rows whose category, in each of the columns `names`, is also in another fold."""
    rows = np.ones(len(sample), dtype=bool)
    for name in names:
        codes = sample.codes(name)
        met = np.zeros((len(sample.levels[name]), folds.max() + 1), dtype=bool)
        met[codes, folds] = True
        rows &= (met.sum(axis=1) > 1)[codes]
    return rows


def _splits(folds: Array, among: Array | None) -> Iterator[tuple[Array, Array]]:
    for fold in progress(range(folds.max() + 1), "Cross-fitting"):
        seen = folds != fold
        yield np.flatnonzero(~seen), np.flatnonzero(seen if among is None else seen & among)
