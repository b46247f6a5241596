"""Adjust by making treated and control rows alike: strata, weights, matches, doubly robust.

Each of these gives every row a weight, and most add a model of the outcome to mend what the
weights leave unbalanced. They share one formula, and so one standard error.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from causalbridge.errors import DataError
from causalbridge.graph.names import braces
from causalbridge.native.estimation.fitting import logistic
from causalbridge.native.estimation.learners import (
    Automatic,
    cross_fit,
    foreseen,
    make_folds,
    supplied,
)
from causalbridge.native.estimation.problem import Fit, Problem, standard_error
from causalbridge.native.estimation.regression import (
    regression,
    require_own_variation,
    with_few_values_as_categories,
)
from causalbridge.native.estimation.sample import Array
from causalbridge.native.estimation.terms import Matrix, additive

Pair: TypeAlias = tuple[Array, Array]
"""Something of the treated arm, then of the control arm."""

_LOGISTIC = "The log odds of treatment are linear in the covariates"
_EXTREME = 0.02  # A chance of an arm under this share of the usual one is all but none.
_NO_OVERLAP = 0.9


class Propensity:
    """The chance of each arm, as that of being in either times that of being treated if so."""

    def __init__(self, problem: Problem, automatic: bool = False) -> None:
        self.problem, self.automatic = problem, automatic
        self.arms = problem.contrast.arms(problem.sample)
        self.either = self.arms[0] | self.arms[1]
        self._models: list[tuple[Matrix, Array]] = []
        self.if_either = self._chance(self.arms[0], self.either)
        if self.if_either[self.arms[0]].min() > self.if_either[self.arms[1]].max():
            require_own_variation(problem)
        self.of_either = None if self.either.all() else self._chance(self.either, None)

    def chances(self) -> Pair:
        either = 1.0 if self.of_either is None else self.of_either
        return either * self.if_either, either * (1 - self.if_either)

    def odds(self) -> Pair:
        """For each arm, how many rows of the target one of its rows stands for."""
        chances, target = self.chances(), self.problem.contrast.target
        if (share := unsupported_share(self.problem, chances)) > _NO_OVERLAP:
            raise DataError(
                f"The covariates all but determine {braces(self.problem.contrast.x)}: {share:.0%} "
                "of the rows have nothing like them in the other arm. Give data in which the arms "
                "overlap, or extrapolate with the method 'regression'."
            )
        # A learner can give a row no chance of its own arm, so it gets the floor of Gruber et al.
        # 2022, which vanishes as the sample grows.
        count = len(self.either)
        floor = 1e-9 if self._models else min(10 / (np.sqrt(count) * np.log(count)), 0.2)
        wanted = 1.0 if target == "average" else chances[target == "controls"]
        treated, control = (
            np.ones(len(arm))
            if chance is wanted
            else wanted / np.maximum(chance, floor * arm.mean())
            for chance, arm in zip(chances, self.arms, strict=True)
        )
        return treated, control

    def correction(self, influence: Array) -> Array | float:
        """What fitting the logistic models adds to the `influence` of a weighted mean."""
        target, surprise = self.problem.contrast.target, self.arms[0] - self.if_either
        # For each model: how a row's log weight moves with its logit, and the row's score.
        shift = 0 if target == "average" else (target == "treated") - self.if_either
        parts = [(shift - surprise, surprise * self.either)]
        if self.of_either is not None:
            parts.append(
                ((self.of_either - 1) * (target == "average"), self.either - self.of_either)
            )
        return sum(
            score * matrix.times(np.linalg.solve(hessian, matrix.moments(influence * slope)))
            for (matrix, hessian), (slope, score) in zip(self._models, parts, strict=False)
        )

    def _chance(self, event: Array, among: Array | None) -> Array:
        problem, covariates = self.problem, self.problem.estimand.adjustment
        sample, among = problem.sample, None if among is None or among.all() else among
        if problem.treatment_learner is not None:
            train = supplied(problem.treatment_learner, sample, covariates, problem.seed)
        elif self.automatic:
            rows = slice(None) if among is None else among
            train = Automatic(sample.take(rows), 1.0 * event[rows], covariates, binary=True)
        else:
            sample = with_few_values_as_categories(problem)
            matrix = Matrix(additive(sample, covariates), sample)
            weights = sample.weights if among is None else sample.weights * among
            coefficients, hessian = logistic(matrix, event, weights, 1e-4)
            self._models.append((matrix, hessian))
            return expit(matrix.times(coefficients))  # type: ignore[no-any-return]
        predicted = cross_fit(train, sample, 1.0 * event, _folds(problem), among=among)[0]
        return np.clip(predicted, 0, 1)


def unsupported_share(problem: Problem, chances: Pair) -> float:
    """The share of the target with all but no chance of an arm that it is compared with."""
    sample, contrast = problem.sample, problem.contrast
    arms = contrast.arms(sample)
    rare = [chance < _EXTREME * arm.mean() for chance, arm in zip(chances, arms, strict=True)]
    lacking = {"treated": rare[1], "controls": rare[0]}.get(contrast.target, rare[0] | rare[1])
    return float(contrast.population(sample)[lacking].sum() / len(sample))


def doubly_robust(problem: Problem) -> Fit:
    """Augmented inverse-probability weighting, cross-fitted (Chernozhukov et al. 2018)."""
    sample, contrast, covariates = problem.sample, problem.contrast, problem.estimand.adjustment
    y, folds, arms = problem.y, _folds(problem), contrast.arms(sample)
    categories = [name for name in covariates if name in sample.labels]
    if problem.outcome_learner is None:
        binary = sample.count(problem.estimand.y) == 2 and y.min() == 0 and y.max() == 1
        learner = Automatic(sample, y, covariates, contrast.x, binary=binary)
        if binary and learner.design.groups:
            # Logistic models shrink small groups together, and two that do so share one bias.
            learner = Automatic(sample, y, covariates, contrast.x)
        categories += learner.design.groups
        treated, control = cross_fit(learner, sample, y, folds, contrast.worlds(sample)[:2])
    else:
        train = supplied(problem.outcome_learner, sample, covariates, problem.seed)
        treated, control = (cross_fit(train, sample, y, folds, among=arm)[0] for arm in arms)
    propensity = Propensity(problem, automatic=True)
    residuals = y - np.where(arms[0], treated, control)
    model = "The model of the outcome or that of the treatment is right."
    # Neither model can adjust a row whose category it never saw, so other rows stand for it.
    odds, known = propensity.odds(), foreseen(sample, categories, folds)
    if all(known[arm].any() for arm in arms):
        odds = odds[0] * known, odds[1] * known
    fit = _augmented(problem, odds, treated - control, residuals, model)
    return replace(fit, propensities=propensity.chances())


def weighting(problem: Problem) -> Fit:
    """Inverse-probability weighting, with the weights of each arm scaled to sum to one."""
    propensity, y = Propensity(problem), problem.y
    loadings = _loadings(problem, propensity.odds())
    treated, control = (np.where(arm, loadings, 0) @ y / len(y) for arm in propensity.arms)
    residuals = y - np.where(propensity.arms[0], treated, -control)
    influence = loadings * residuals
    if problem.wants_error:
        influence += propensity.correction(influence)
    model = _LOGISTIC if problem.treatment_learner is None else "The treatment's model is right"
    error, chances = standard_error(influence), propensity.chances()
    return Fit(
        float(treated + control), error, f"{model}.", loadings, residuals, propensities=chances
    )


def stratification(problem: Problem) -> Fit:
    """Compare within each combination of discrete covariates, or else strata of the propensity."""
    if (cells := exact_strata(problem, least=1)) is None:
        return _on_propensity(problem, _stratum_weights)
    sample, y = problem.sample, problem.y
    arms, wanted = problem.contrast.arms(sample), problem.contrast.population(sample)
    sizes = [np.bincount(cells, sample.weights * arm)[cells] for arm in arms]
    treated, control = (
        np.bincount(cells, sample.weights * arm * y)[cells] / size
        for arm, size in zip(arms, sizes, strict=True)
    )
    wanted, everyone = (np.bincount(cells, each)[cells] for each in (wanted, sample.weights))
    own = np.where(arms[0], *(np.bincount(cells, arm)[cells] for arm in arms))
    residuals = (y - np.where(arms[0], treated, control)) * np.sqrt(own / np.maximum(own - 1, 1))
    weights = wanted / sizes[0], wanted / sizes[1]
    fit = _augmented(problem, weights, treated - control, residuals, "")
    return replace(fit, propensities=(sizes[0] / everyone, sizes[1] / everyone))


def matching(problem: Problem) -> Fit:
    """Match on the propensity, with replacement and all ties (Abadie and Imbens 2011)."""
    return _on_propensity(problem, _match_counts)


def exact_strata(problem: Problem, least: int) -> Array | None:
    """The stratum of each row, if covariates are discrete and each stratum has both arms."""
    sample, covariates = problem.sample, problem.estimand.adjustment
    if not all(name in sample.levels for name in covariates):
        return None
    cells = sample.cells(covariates)
    filled = all(np.bincount(cells, arm).min() >= least for arm in problem.contrast.arms(sample))
    return cells if filled else None


def _on_propensity(problem: Problem, weigh: Callable[[Array, Array, Array], Array]) -> Fit:
    propensity, wanted = Propensity(problem), problem.contrast.population(problem.sample)
    treated, control = (
        weigh(1 / odds if problem.contrast.target == "average" else 1 / (1 + odds), arm, wanted)
        for odds, arm in zip(propensity.odds(), propensity.arms, strict=True)
    )
    outcome = regression(problem)
    assert outcome.effects is not None and outcome.residuals is not None
    model = f"{_LOGISTIC}, or else the outcome is linear in them within each arm."
    fit = _augmented(problem, (treated, control), outcome.effects, outcome.residuals, model)
    return replace(fit, propensities=propensity.chances())


def _match_counts(score: Array, arm: Array, wanted: Array) -> Array:
    donors, ties = np.unique(score[arm], return_counts=True)
    nearest = np.searchsorted((donors[1:] + donors[:-1]) / 2, score)
    return (np.bincount(nearest, wanted, len(donors)) / ties)[nearest]


def _stratum_weights(score: Array, arm: Array, wanted: Array) -> Array:
    count = max(5, round(len(score) ** (1 / 3)))
    edges = np.quantile(score, np.arange(1, count) / count)
    # A stratum with none of this arm joins the next.
    filled = np.unique(np.searchsorted(edges, score[arm]))
    strata = np.searchsorted(edges[filled[:-1]], score)
    return (np.bincount(strata, wanted) / np.bincount(strata, arm))[strata]


def _loadings(problem: Problem, weights: Pair) -> Array:
    loadings = np.zeros(len(problem.sample))
    for arm, weight, sign in zip(
        problem.contrast.arms(problem.sample), weights, (1, -1), strict=True
    ):
        share = weight * arm * problem.sample.weights
        loadings += share * (sign / share.mean())
    return loadings


def _augmented(
    problem: Problem, weights: Pair, effects: Array, residuals: Array, model: str
) -> Fit:
    loadings, population = _loadings(problem, weights), problem.contrast.population(problem.sample)
    value = float(population @ effects + loadings @ residuals) / len(effects)
    error = standard_error(population * (effects - value) + loadings * residuals)
    return Fit(value, error, model, loadings, residuals, effects)


def _folds(problem: Problem) -> Array:
    treated, control = problem.contrast.arms(problem.sample)
    return make_folds(treated + np.int8(2) * control, problem.folds, problem.seed)
