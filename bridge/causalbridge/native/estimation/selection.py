"""Find the curves, steps, categories and interactions that a model needs beyond the linear.

Terms are added greedily, as in MARS (Friedman 1991). One stays if it is clearly significant and
also lowers the leave-one-out error, which a term that fits only an outlier does not.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from math import prod

import numpy as np
from scipy.special import expit

from causalbridge.graph.names import Name
from causalbridge.native.estimation.fitting import LeastSquares, logistic
from causalbridge.native.estimation.sample import FEW_LEVELS, Array, Sample
from causalbridge.native.estimation.terms import (
    Design,
    Factor,
    Matrix,
    Term,
    additive,
    evaluate,
    involves,
    levels,
    line,
    own_terms,
    product,
)

PENALTY = 0.05
"""The ridge penalty of a logistic model whose terms were selected."""

_ROUNDS = 5
_PRODUCTS = 60
_TERMS_A_ROUND = 20
_CELLS = 5_000_000
# The chi-square statistic that a term must reach. The more of a kind are tried, the higher.
_MODIFIER_COST, _CURVE_COST, _PRODUCT_COST = 5.0, 8.0, 13.0


def select_design(
    sample: Sample,
    y: Array,
    covariates: Sequence[Name],
    x: Sequence[Name] = (),
    *,
    binary: bool = False,
) -> Design:
    """A design for `y`. It is continuous in each numeric treatment `x`, so it has a slope."""
    names = [*covariates, *x]
    doses = [name for name in x if name not in sample.labels]
    if not any(sample.count(name) > 2 for name in doses) and (full := saturated(sample, names)):
        return full
    design = additive(sample, covariates, x)
    rows = sample.at_most(int(np.clip(_CELLS / (12 * len(names) + _PRODUCTS), 3000, 50_000)))
    sample, y = sample.take(rows), y[rows]
    numeric = [name for name in names if name not in sample.labels and sample.count(name) > 2]
    curves = [term for name in numeric for term in _curves(sample, name)]
    codes = [name for name in numeric if name not in x and sample.count(name) < len(y) / 4]
    for stage in range(_ROUNDS):
        fit, residuals = working_fit(Matrix(design, sample), y, binary)
        if fit.kept.sum() > len(y) / 4 or residuals.std() <= 1e-9 * y.std():
            break
        # A column with many whole values is first given the chance to be a curve.
        eligible = [name for name in codes if stage or sample.count(name) <= FEW_LEVELS]
        if found := [name for name in eligible if _is_categorical(fit, residuals, name)]:
            codes = [name for name in codes if name not in found]
            design = design.plus(*additive(sample.as_categories(found), found))
            fit, residuals = working_fit(Matrix(design, sample), y, binary)
        steps = [_best_step(fit, residuals, name) for name in numeric if name not in x]
        steps += [
            _best_step(fit, residuals, factor.name, term[:k] + term[k + 1 :], factor.at)
            for term in design.terms
            for k, factor in enumerate(term)
            if factor.shape == "step"
        ]
        costs = dict.fromkeys(curves, _CURVE_COST) | dict.fromkeys(steps, _PRODUCT_COST)
        costs = _products(fit, residuals, [*design.terms[1:], *costs], x) | costs
        picked = _forward(fit, residuals, costs, binary)
        design = design.plus(picked)
        if not picked and (stage or not codes):
            break
    return design


def saturated(sample: Sample, names: Sequence[Name]) -> Design | None:
    """A term for each combination of values, if they are few and each has rows enough."""
    count = prod(map(sample.count, names))
    if count > 64 or (np.bincount(sample.cells(names), minlength=int(count)) < 10).any():
        return None
    terms: list[Term] = [()]
    for name in names:
        own = own_terms(sample, [name]) if sample.count(name) == 2 else levels(sample, name)
        terms += [product(term, added) for added in own for term in terms]
    return Design(tuple(terms))


def working_fit(matrix: Matrix, y: Array, binary: bool) -> tuple[LeastSquares, Array]:
    """The fit as least squares, with its residuals: for a logistic one, on the scale of logits."""
    weights = matrix.sample.weights
    if not binary:
        fit = LeastSquares(matrix)
        return fit, fit.residuals(y)
    chance = expit(matrix.times(logistic(matrix, y, weights, PENALTY)[0]))
    variance = logit_weights(chance)
    fit = LeastSquares(matrix, weights * variance)
    return fit, fit.residuals((y - chance) / variance)


def logit_weights(chance: Array) -> Array:
    """The variance of each outcome, with a floor that keeps one surprise from ruling a fit."""
    usual = float(chance.mean())
    return np.asarray(np.maximum(chance * (1 - chance), 0.02 * min(usual, 1 - usual) + 1e-12))


def _curves(sample: Sample, name: Name) -> Iterator[Term]:
    values, straight = sample[name], line(sample, name)
    yield straight, straight
    yield straight, straight, straight
    knots = np.quantile(values, [0.02, *np.linspace(0.1, 0.9, 9), 0.98], method="nearest")
    for knot in np.unique(knots).tolist():
        yield (Factor(name, "hinge", knot, straight.scale),)
    if (least := float(values.min())) > 0:
        yield (Factor(name, "log", least, 1 / float(knots[5])),)


def _best_step(
    fit: LeastSquares, residuals: Array, name: Name, times: Term = (), near: float | None = None
) -> Term:
    """The step at which the residuals jump most, or the best new place for one that is `near`."""
    sample = fit.matrix.sample
    order = np.argsort(sample[name])
    values, other = sample[name][order], evaluate([times], sample)[order, 0]
    totals = np.cumsum((fit.weights * residuals)[order] * other)
    sizes = np.cumsum(fit.weights[order] * other**2)
    if near is None:
        gain = totals**2 / (sizes * (sizes[-1] - sizes) + sizes[-1])
    else:
        old = np.searchsorted(values, near) - 1
        gain = (totals - totals[old]) ** 2 / (abs(sizes - sizes[old]) + fit.weights.mean())
    place = int(np.argmax(gain[:-1] * (values[1:] > values[:-1])))
    return product(times, (Factor(name, "step", float(values[place : place + 2].mean())),))


def _is_categorical(fit: LeastSquares, residuals: Array, name: Name) -> bool:
    """Whether the residuals differ between the values of a column, by analysis of variance."""
    codes = fit.matrix.sample.codes(name)
    totals, sizes = np.bincount(codes, fit.weights * residuals), np.bincount(codes, fit.weights)
    between = (totals[sizes > 0] ** 2 / sizes[sizes > 0]).sum()
    freedom = max(int(np.count_nonzero(sizes)) - 2, 1)
    noise = (fit.weights @ residuals**2 - between) / (len(codes) - freedom)
    return bool(between > noise * (freedom + 3 * np.sqrt(2 * freedom)))


def _products(
    fit: LeastSquares, residuals: Array, partners: list[Term], x: Collection[Name]
) -> dict[Term, float]:
    """The products of a term in the model and a partner that go best with the residuals."""
    sample = fit.matrix.sample
    parents = [term for term in fit.matrix.design.terms if 0 < len(term) < 3]
    a, b = evaluate(parents, sample), evaluate(partners, sample)
    a -= a.mean(axis=0)
    b -= b.mean(axis=0)
    gain = ((a.T * (fit.weights * residuals)) @ b) ** 2
    gain /= (a.T**2 * fit.weights) @ np.square(b, out=b) + 1e-9
    costs: dict[Term, float] = {}
    for place in np.argsort(-gain, axis=None)[:_PRODUCTS].tolist():
        parent, partner = parents[place // len(partners)], partners[place % len(partners)]
        costs[product(parent, partner)] = _PRODUCT_COST
    own = [term for term in parents if len(term) == 1 and term[0].shape in ("line", "level")]
    pairs = [(a, b) for a in own if involves(a, x) for b in own if a[0].name != b[0].name]
    return costs | {product(*pair): _MODIFIER_COST for pair in pairs[: 2 * _PRODUCTS]}


def _forward(
    fit: LeastSquares, residuals: Array, costs: dict[Term, float], binary: bool
) -> list[Term]:
    terms, root = list(costs), np.sqrt(fit.weights)
    candidates = evaluate(terms, fit.matrix.sample)
    candidates *= fit.weights[:, None]
    known = fit.whitener.T @ fit.matrix.moments(candidates)
    candidates /= root[:, None]
    whole = np.einsum("ij,ij->j", candidates, candidates)
    new = whole - (known**2).sum(axis=0)  # The part of each that the model does not yet span.
    residuals, leverage = residuals * root, fit.leverage()
    overlap, cost = candidates.T @ residuals, np.array(list(costs.values()))
    picked: dict[Term, Array] = {}
    for _ in range(_TERMS_A_ROUND if terms else 0):
        noise = 1.0 if binary else residuals @ residuals / (len(root) - fit.kept.sum())
        gain = np.where(new > 1e-6 * whole, overlap**2 / np.maximum(new, 1e-12), 0)
        best = int(np.argmax(gain - cost * noise))
        if gain[best] <= cost[best] * noise:
            break
        cost[best] = np.inf
        direction = candidates[:, best] - root * fit.matrix.times(fit.whitener @ known[:, best])
        for earlier in picked.values():
            direction -= (direction @ earlier) * earlier
        direction /= np.linalg.norm(direction)
        size = direction @ residuals
        after = residuals - size * direction, leverage + direction**2
        if _left_out_error(*after) < _left_out_error(residuals, leverage) - size**2 / 4:
            picked[terms[best]], (residuals, leverage) = direction, after
            shared = candidates.T @ direction
            overlap -= size * shared
            new -= shared**2
    return list(picked)


def _left_out_error(residuals: Array, leverage: Array) -> float:
    errors = residuals / np.maximum(1 - leverage, 1e-3)
    return float(errors @ errors)
