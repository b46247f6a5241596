"""Adjust by modelling the outcome: the g-formula, and its double machine learning forms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from causalbridge.errors import DataError
from causalbridge.graph.names import Name, fresh_name
from causalbridge.native.estimation.contrast import Contrast
from causalbridge.native.estimation.fitting import LeastSquares
from causalbridge.native.estimation.learners import Automatic, cross_fit, make_folds, supplied
from causalbridge.native.estimation.problem import Fit, Problem, standard_error
from causalbridge.native.estimation.sample import Array, Sample
from causalbridge.native.estimation.terms import (
    Design,
    Matrix,
    Term,
    additive,
    evaluate,
    involves,
    own_terms,
    product,
)
from causalbridge.progress import progress

_RESAMPLES = 50


def linear(problem: Problem) -> Fit:
    """Ordinary least squares, with the treatment times each effect modifier."""
    design = interacted(problem.sample, problem, problem.estimand.modifiers)
    model = "The outcome is linear in the treatment and the covariates."
    return g_formula(problem.sample, problem.y, design, problem.contrast, model)


def regression(problem: Problem) -> Fit:
    """The g-formula, with a linear model in which every covariate may modify the effect."""
    if problem.outcome_learner is not None:
        return _learnt_g_formula(problem)
    sample = with_few_values_as_categories(problem)
    design = interacted(sample, problem, problem.estimand.adjustment, jointly=True)
    model = "At each value of the treatment, the outcome is linear in the covariates."
    if not problem.contrast.has_arms:
        model = "The outcome is linear in the treatment, the covariates and their products with it."
    return g_formula(sample, problem.y, design, problem.contrast, model)


def dose_response(problem: Problem) -> Fit:
    """The g-formula on every term that the outcome or a treatment depends on (double selection)."""
    if problem.outcome_learner is not None or problem.treatment_learner is not None:
        return _partially_linear(problem)
    sample, x, covariates = problem.sample, problem.contrast.x, problem.estimand.adjustment
    targets = [(evaluate([term], sample)[:, 0], ()) for term in own_terms(sample, x)]
    design = Design()
    for target, doses in [*targets, (problem.y, x)]:
        learner = Automatic(sample, target, covariates, doses)
        if learner.boosted:  # What the trees found joins the model as one more covariate.
            folds = make_folds(np.zeros(len(sample), bool), problem.folds, problem.seed)
            typical = sample.setting({name: np.sort(sample[name])[len(sample) // 2] for name in x})
            name = fresh_name("boosted", sample.columns.keys())
            sample = sample.setting({name: cross_fit(learner, sample, target, folds, [typical])[0]})
            design = design.plus(own_terms(sample, [name]))
        design = design.plus(*learner.design)
    model = "The curves and interactions that were selected describe the outcome."
    return g_formula(sample, problem.y, design, problem.contrast, model)


def with_few_values_as_categories(problem: Problem) -> Sample:
    """The sample for models that select no terms, where a code must not pass for a quantity."""
    sample = problem.sample
    return sample.as_categories(filter(sample.is_discrete, problem.estimand.adjustment))


def interacted(
    sample: Sample, problem: Problem, modifiers: Sequence[Name], jointly: bool = False
) -> Design:
    """The linear model with each treatment times the `modifiers`, and `jointly` each other."""
    x = problem.contrast.x
    design = additive(sample, problem.estimand.adjustment, x)
    own = [term for term in design.terms if involves(term, x)]
    others = [term for term in design.terms if involves(term, modifiers)]
    pairs = [(a, b) for a, b in combinations(own, 2) if jointly and a[0].name != b[0].name]
    return design.plus(product(*pair) for pair in [*pairs, *((a, b) for a in own for b in others)])


def g_formula(sample: Sample, y: Array, design: Design, contrast: Contrast, model: str) -> Fit:
    """Fit `design` by least squares, and average the change that the treatment makes in it."""
    return g_formula_with_influence(sample, y, design, contrast, model)[0]


def g_formula_with_influence(
    sample: Sample, y: Array, design: Design, contrast: Contrast, model: str
) -> tuple[Fit, Array]:
    fixed = [term for term in design.terms if not involves(term, contrast.x)]
    moved = [term for term in design.terms if involves(term, contrast.x)]
    fit = LeastSquares(Matrix(Design((*fixed, *moved), design.groups), sample))
    require_variation(fit, contrast.x)
    coefficients, population = fit.coefficients(y), contrast.population(sample)
    effects, moments = np.empty(len(y)), np.zeros(fit.matrix.width)
    treated, control, scale = contrast.worlds(sample)
    for start in range(0, len(y), 2**14):
        rows = slice(start, start + 2**14)
        change = evaluate(moved, treated, rows) - evaluate(moved, control, rows)
        effects[rows] = change @ (scale * coefficients[-len(moved) :])
        moments[-len(moved) :] += scale * (population[rows] @ change)
    value = float(moments @ coefficients) / len(y)
    residuals, loadings = fit.matrix.times(np.column_stack([coefficients, fit.solve(moments)])).T
    np.subtract(y, residuals, out=residuals)
    loadings *= sample.weights
    influence = loadings * residuals * fit.inflation() + population * (effects - value)
    return Fit(value, standard_error(influence), model, loadings, residuals, effects), influence


def require_variation(fit: LeastSquares, names: Sequence[Name]) -> None:
    """Raise if the other columns determine one of `names`, or leave no row to spare."""
    matrix = fit.matrix
    if fit.kept.sum() >= len(matrix.sample):
        raise DataError(
            f"{len(matrix.sample)} rows are too few to estimate the effect of {names[0]!r} with "
            f"{matrix.width} coefficients. Give more data."
        )
    for term, kept in zip(matrix.design.terms, fit.kept[matrix.grouped :], strict=True):
        if not kept and _is_own(term, names) and np.ptp(evaluate([term], matrix.sample)):
            raise DataError(
                f"Column {term[0].name!r} is an exact function of the other columns in the model, "
                "so its effect cannot be told from theirs. Give data in which it varies by itself."
            )


def require_own_variation(problem: Problem) -> None:
    design = additive(problem.sample, problem.estimand.adjustment, problem.contrast.x)
    require_variation(LeastSquares(Matrix(design, problem.sample)), problem.contrast.x)


def _is_own(term: Term, names: Sequence[Name]) -> bool:
    return len(term) == 1 and term[0].name in names and term[0].shape in ("line", "level")


def _learnt_g_formula(problem: Problem) -> Fit:
    names = [*problem.contrast.x, *problem.estimand.adjustment]
    train = supplied(problem.outcome_learner, problem.sample, names, problem.seed)

    def average(sample: Sample) -> tuple[float, Array]:
        predict = train(sample, sample[problem.estimand.y])
        treated, control, scale = problem.contrast.worlds(sample)
        effects = scale * (predict(treated) - predict(control))
        return float(np.mean(effects * problem.contrast.population(sample))), effects

    count, random = len(problem.sample), np.random.default_rng(problem.seed)
    value, effects = average(problem.sample)
    # A learner has no weights on the rows, so the diagnostics read those of the linear model.
    plain = regression(replace(problem, outcome_learner=None))
    model = "The learner predicts the outcome without bias."
    fit = replace(plain, value=value, model=model, effects=effects)
    if not problem.wants_error:
        return fit
    again = [
        average(problem.sample.take(random.integers(count, size=count)))[0]
        for _ in progress(range(_RESAMPLES), "Bootstrap")
    ]
    return replace(fit, error=float(np.nanstd(again, ddof=1)))


def _partially_linear(problem: Problem) -> Fit:
    """Regress what the covariates leave of the outcome on what they leave of the treatment."""
    sample, contrast, covariates = problem.sample, problem.contrast, problem.estimand.adjustment
    folds = make_folds(np.zeros(len(sample), bool), problem.folds, problem.seed)

    def unexplained(target: Array, learner: object) -> Array:
        train = (
            Automatic(sample, target, covariates)
            if learner is None
            else supplied(learner, sample, covariates, problem.seed)
        )
        return target - cross_fit(train, sample, target, folds)[0]

    require_own_variation(problem)
    own = own_terms(sample, contrast.x)
    left = [unexplained(column, problem.treatment_learner) for column in evaluate(own, sample).T]
    modifiers = evaluate([(), *own_terms(sample, problem.estimand.modifiers)], sample)
    treated, control, scale = contrast.worlds(sample)
    change = scale * (evaluate(own, treated) - evaluate(own, control))
    regressors, change = (
        (each[:, :, None] * modifiers[:, None, :]).reshape(len(sample), -1)
        for each in (np.column_stack(left), change)
    )
    y = unexplained(problem.y, problem.outcome_learner)
    inverse = np.linalg.pinv(regressors.T @ regressors)
    coefficients = inverse @ (regressors.T @ y)
    effects, residuals = change @ coefficients, y - regressors @ coefficients
    loadings = regressors @ (inverse @ change.sum(axis=0))
    error = standard_error(loadings * residuals + effects - effects.mean())
    model = "The effect is linear in the treatment, and varies only with the effect modifiers."
    return Fit(float(effects.mean()), error, model, loadings, residuals, effects)
