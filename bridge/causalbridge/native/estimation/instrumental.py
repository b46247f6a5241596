"""Two-stage least squares, with covariates."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.special import chdtrc, fdtri

from causalbridge.errors import DataError
from causalbridge.graph.names import braces
from causalbridge.native.estimation.fitting import LeastSquares
from causalbridge.native.estimation.problem import Fit, Problem, standard_error
from causalbridge.native.estimation.sample import Array
from causalbridge.native.estimation.selection import select_design
from causalbridge.native.estimation.terms import Design, Matrix, additive, evaluate, own_terms

WEAK = 10.0
"""A first-stage F below this marks an instrument as weak (Staiger and Stock 1997)."""


def two_stage(problem: Problem) -> Fit:
    """The textbook estimator, in which the covariates enter linearly."""
    controls = additive(problem.sample, problem.estimand.adjustment)
    model = "The instrument or the outcome is linear in the covariates."
    return _fit(problem, controls, model if problem.estimand.adjustment else "")


def flexible_two_stage(problem: Problem) -> Fit:
    """The same, with each term of the covariates that an instrument or the outcome depends on."""
    sample, covariates = problem.sample, problem.estimand.adjustment
    if not covariates:
        return two_stage(problem)
    controls = additive(sample, covariates)
    for target in [*evaluate(own_terms(sample, problem.estimand.instruments), sample).T, problem.y]:
        controls = controls.plus(*select_design(sample, target, covariates))
    return _fit(problem, controls, "The selected terms describe the covariates' part.")


def _fit(problem: Problem, controls: Design, model: str) -> Fit:
    sample, estimand = problem.sample, problem.estimand
    own, partial_out = own_terms(sample, estimand.x), LeastSquares(Matrix(controls, sample))
    y, x = partial_out.residuals(problem.y), partial_out.residuals(evaluate(own, sample))
    z = partial_out.residuals(evaluate(own_terms(sample, estimand.instruments), sample))
    root = np.sqrt(sample.weights)
    y, x, z = y * root, x * root[:, None], z * root[:, None]
    sizes, axes = np.linalg.eigh(z.T @ z)
    varies = sizes > 1e-9 * len(y)
    z = z @ (axes[:, varies] / np.sqrt(sizes[varies]))  # Orthonormal from here on.
    first = z.T @ x
    freedom = len(y) - partial_out.kept.sum() - z.shape[1]
    if freedom < 1 or not z.size or np.linalg.matrix_rank(first, tol=1e-7) < len(own):
        raise DataError(
            f"The instruments {braces(estimand.instruments)} do not move {braces(estimand.x)} in "
            f"these {len(y):,} rows. Each treatment, or each category but one, needs an instrument "
            "that varies apart from the covariates."
        )
    treated, control, scale = problem.contrast.worlds(sample)
    change = scale * (evaluate(own, treated, slice(1)) - evaluate(own, control, slice(1)))[0]
    solver = np.linalg.pinv(first)
    coefficients = solver @ (z.T @ y)
    errors = y - x @ coefficients
    loadings = z @ (change @ solver) * len(y)
    strength = _first_stage_f(x, z, freedom)
    weak = strength < WEAK and len(own) == 1
    return Fit(
        float(change @ coefficients),
        standard_error(loadings * errors) * float(np.sqrt(len(y) / freedom)),
        model,
        loadings,
        y - z @ (z.T @ y),
        instrument_f=strength,
        overidentification_p=_hansen_p(z, first, errors),
        exact_interval=partial(_anderson_rubin, y, x[:, 0] / change[0], z, freedom)
        if weak
        else None,
    )


def _first_stage_f(x: Array, z: Array, freedom: int) -> float:
    """For one treatment the effective F of Montiel Olea and Pflueger; else Cragg and Donald's."""
    first = z.T @ x
    left = x - z @ first
    if x.shape[1] == 1:
        noise = float(np.sum((z * left) ** 2)) * len(x) / freedom
        return float(np.sum(first**2)) / max(noise, 1e-12)
    worst = np.linalg.eigvals(np.linalg.solve(first.T @ first, left.T @ left)).real.max()
    return float(freedom / z.shape[1] / max(worst, 1e-12))


def _hansen_p(z: Array, first: Array, errors: Array) -> float | None:
    """The p-value of the test that spare instruments agree with each other."""
    if not (spare := first.shape[0] - first.shape[1]):
        return None
    scores = (z @ np.linalg.svd(first)[0][:, -spare:]) * errors[:, None]
    total = scores.sum(axis=0)
    return float(chdtrc(spare, total @ np.linalg.pinv(scores.T @ scores) @ total))


def _anderson_rubin(
    y: Array, x: Array, z: Array, freedom: int, level: float
) -> tuple[float, float]:
    """The effects that leave the instruments unrelated to the outcome, however weak they are."""
    both = np.column_stack([y, x])
    explained = (z.T @ both).T @ (z.T @ both)
    critical = fdtri(z.shape[1], freedom, level) * z.shape[1] / freedom
    (c, b), (_, a) = explained - critical * (both.T @ both - explained)
    if a <= 0 or b * b < a * c:
        return -np.inf, np.inf
    half = np.sqrt(b * b - a * c)
    return float((b - half) / a), float((b + half) / a)
