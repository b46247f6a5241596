"""The frontdoor formula, for any number of mediators."""

from __future__ import annotations

import numpy as np

from causalbridge.native.estimation.fitting import LeastSquares
from causalbridge.native.estimation.problem import Fit, Problem, standard_error
from causalbridge.native.estimation.regression import g_formula_with_influence, require_variation
from causalbridge.native.estimation.selection import select_design
from causalbridge.native.estimation.terms import Design, Matrix, evaluate


def frontdoor(problem: Problem) -> Fit:
    """Model the outcome, average the treatment out of that model, and see what moves the rest.

    The averaged model is a function of the mediators, on which the effect of the treatment is
    not confounded. So no model of the mediators' joint distribution is needed.
    """
    sample, contrast, y = problem.sample, problem.contrast, problem.y
    x, covariates, mediators = contrast.x, problem.estimand.adjustment, problem.estimand.mediators
    design = select_design(sample, y, [*covariates, *mediators], x)
    outcome = LeastSquares(Matrix(design, sample))
    require_variation(outcome, x)
    coefficients, grouped = outcome.coefficients(y), outcome.matrix.grouped

    # Each term is a part in the treatment times the rest. The first is replaced by its mean.
    parts = [tuple(factor for factor in term if factor.name in x) for term in design.terms]
    rests = tuple(tuple(factor for factor in term if factor.name not in x) for term in design.terms)
    rest = Matrix(Design(rests, design.groups), sample)
    averaged = np.zeros(len(y))
    shares = {}
    for part in dict.fromkeys(parts):
        members = np.array([not part] * grouped + [each == part for each in parts])
        actual = evaluate([part], sample)[:, 0]
        if contrast.target != "average":
            held = contrast.worlds(sample)[:2][contrast.target == "controls"]
            mean, model = evaluate([part], held)[:, 0], None
        elif part:
            model = LeastSquares(Matrix(select_design(sample, actual, covariates), sample))
            mean = actual - model.residuals(actual)
        else:
            mean, model = actual, None
        shares[part] = members, actual, mean, model
        averaged += mean * rest.times(coefficients * members)

    second = select_design(sample, averaged, covariates, x)
    fit, influence = g_formula_with_influence(sample, averaged, second, contrast, "")
    assert fit.loadings is not None
    moments = np.zeros(len(coefficients))
    for members, actual, mean, model in shares.values():
        moments += members * rest.moments(fit.loadings * mean)
        if model:
            pull = model.matrix.moments(fit.loadings * rest.times(coefficients * members))
            influence += model.matrix.times(model.solve(pull)) * (actual - mean) * sample.weights
    loadings = outcome.matrix.times(outcome.solve(moments)) * sample.weights
    residuals = y - outcome.matrix.times(coefficients)
    influence += loadings * residuals * outcome.inflation()
    assumed = "The selected curves and interactions describe the outcome and the mediators."
    return Fit(fit.value, standard_error(influence), assumed, loadings, residuals)
