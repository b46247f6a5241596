"""How far the data bear an estimate out: overlap, balance, instruments, gaps and sensitivity."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from causalbridge.errors import QueryError
from causalbridge.graph.names import Name
from causalbridge.native.estimation.arms import Propensity, unsupported_share
from causalbridge.native.estimation.instrumental import WEAK
from causalbridge.native.estimation.problem import Fit, Problem
from causalbridge.native.estimation.sample import Array, Sample

_BINS = 20
_ROWS = 50_000
_MODEL_ROWS = 3000


@dataclass(frozen=True)
class Overlap:
    """Whether each kind of row could have had either treatment."""

    effective_rows: float
    """The rows of a balanced experiment that would be as precise."""
    unsupported: float | None = None
    """The share of the target with all but no chance of one arm."""
    propensity: tuple[float, float] | None = None
    """The least and the greatest chance of treatment."""
    free_variance: float | None = None
    """For a dose, the share of its variance that the covariates leave for comparison."""
    histogram: tuple[tuple[float, ...], ...] | None = None
    """The share of the treated, then of the controls, in 20 equal bins of propensity, 0 to 1."""


@dataclass(frozen=True)
class Balance:
    """A covariate's standardised gap between the arms, or its correlation with a dose."""

    before: float
    after: float


@dataclass(frozen=True)
class Sensitivity:
    """What an unobserved confounder could do (Chernozhukov, Cinelli et al. 2022)."""

    robustness_value: float
    """The share of both unexplained variances that it must explain to bring the effect to zero."""
    scale: float
    confounded: str

    def bias(self, treatment: float, outcome: float) -> float:
        """The most bias from a confounder that explains these shares of what is unexplained."""
        if not (0 <= treatment < 1 and 0 <= outcome <= 1):
            raise QueryError("A share of variance lies between 0 and 1. Give two such numbers.")
        return self.scale * sqrt(outcome * treatment / (1 - treatment))


@dataclass(frozen=True, repr=False)
class Diagnostics:
    """The checks of one estimate. One that does not apply, or was skipped, is `None` or empty."""

    rows: int
    rows_dropped: int
    missing: Mapping[Name, int]
    reweighted: bool = False
    overlap: Overlap | None = None
    balance: Mapping[Name, Balance] | None = None
    instrument_f: float | None = None
    overidentification_p: float | None = None
    sensitivity: Sensitivity | None = None
    warnings: tuple[str, ...] = ()

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each check as a label and a sentence."""
        gaps = ", ".join(f"{name}: {count:,}" for name, count in self.missing.items())
        dropped = f"; {self.rows_dropped:,} dropped for missing values ({gaps})" if gaps else ""
        yield "Rows", f"{self.rows:,}{dropped}" + "; the rest reweighted to match" * self.reweighted
        if overlap := self.overlap:
            spread = (
                "propensity from {:.3f} to {:.3f}".format(*overlap.propensity)
                if overlap.propensity
                else f"the covariates leave {overlap.free_variance:.0%} of the treatment's variance"
            )
            yield "Overlap", f"{spread}; worth {overlap.effective_rows:,.0f} randomised rows"
        if self.balance:
            before, after = (
                max(abs(getattr(gap, when)) for gap in self.balance.values())
                for when in ("before", "after")
            )
            yield "Balance", f"largest imbalance {before:.2f} before adjusting, {after:.2f} after"
        if self.instrument_f is not None:
            agreement = self.overidentification_p
            spare = "" if agreement is None else f"; overidentification p = {agreement:.2g}"
            yield "Instruments", f"first-stage F = {self.instrument_f:,.1f}{spare}"
        if found := self.sensitivity:
            yield (
                "Sensitivity",
                (
                    f"to erase the effect, an unobserved confounder must explain "
                    f"{found.robustness_value:.0%} of what is unexplained in {found.confounded}"
                ),
            )
        for warning in self.warnings:
            yield "Warning", warning

    def __repr__(self) -> str:
        return "\n".join(f"{label}: {text}" for label, text in self.lines())


def diagnose(problem: Problem, fit: Fit, rows: Diagnostics) -> Diagnostics:
    """Add the checks of a fit to those of its `rows`."""
    found = replace(
        rows,
        instrument_f=fit.instrument_f,
        overidentification_p=fit.overidentification_p,
        sensitivity=_sensitivity(problem, fit),
    )
    if problem.estimand.strategy == "adjustment" and fit.loadings is not None:
        overlap, balance = _overlap(problem, fit, fit.loadings), _balance(problem, fit.loadings)
        found = replace(found, overlap=overlap, balance=balance)
    return replace(found, warnings=(*rows.warnings, *_warnings(problem, found)))


def _sensitivity(problem: Problem, fit: Fit) -> Sensitivity | None:
    if fit.loadings is None or fit.residuals is None:
        return None
    scale = float(np.linalg.norm(fit.loadings) * np.linalg.norm(fit.residuals)) / len(fit.loadings)
    # The root of r^2 / (1 - r) = (value / scale)^2, written so that the scale may be zero.
    size = abs(fit.value)
    share = 2 * size / (size + sqrt(size**2 + 4 * scale**2)) if size else 0.0
    cause = {"frontdoor": "mediators", "instrument": "instrument"}
    confounded = f"the {cause.get(problem.estimand.strategy, 'treatment')} and the outcome"
    return Sensitivity(share, scale, confounded)


def _overlap(problem: Problem, fit: Fit, loadings: Array) -> Overlap:
    sample, contrast = problem.sample, problem.contrast
    power = float(loadings @ loadings) / len(sample)
    if not contrast.has_arms:
        # With no covariates the loadings would be the centred dose over its variance.
        treated, control, scale = contrast.worlds(sample)
        least = sum(
            (scale * (treated[x][0] - control[x][0])) ** 2 / sample[x].var() for x in contrast.x
        )
        free = min(float(least / power), 1.0) if power else 1.0
        return Overlap(len(sample) * free, free_variance=free)
    chances = fit.propensities
    if chances is None:
        rarest = min(map(np.mean, contrast.arms(sample)))
        sample = sample.take(sample.at_most(int(max(_MODEL_ROWS, 300 / rarest))))
        chances = Propensity(replace(problem, sample=sample, treatment_learner=None)).chances()
    arms = contrast.arms(sample)
    unsupported = unsupported_share(replace(problem, sample=sample), chances)
    span = float(chances[0].min()), float(chances[0].max())
    bins = np.minimum(chances[0] * _BINS, _BINS - 1).astype(np.int8)
    counts = (np.bincount(bins[arm], minlength=_BINS) for arm in arms)
    histogram = tuple(tuple((each / max(int(each.sum()), 1)).tolist()) for each in counts)
    return Overlap(4 * len(loadings) / power, unsupported, span, histogram=histogram)


def _balance(problem: Problem, loadings: Array) -> dict[Name, Balance]:
    rows = slice(None, None, len(loadings) // _ROWS + 1)
    sample, contrast = problem.sample.take(rows), problem.contrast
    if contrast.has_arms:
        treated, control = contrast.arms(sample)
        raw = treated / max(treated.mean(), 1e-9) - control / max(control.mean(), 1e-9)
    else:
        dose = sample[contrast.x[0]]
        raw, loadings = (dose - dose.mean()) / dose.std(), loadings / loadings.std()
    return {
        name: Balance(_gap(sample, name, raw), _gap(problem.sample, name, loadings))
        for name in problem.estimand.adjustment
    }


def _gap(sample: Sample, name: Name, weights: Array) -> float:
    """The weighted mean of a standardised column; for categories, of the worst one's indicator."""
    if name in sample.labels:
        codes = sample.codes(name)
        share = np.bincount(codes) / len(codes)
        gaps = np.bincount(codes, weights) / len(codes) / np.sqrt(share * (1 - share) + 1e-12)
        return float(gaps[np.abs(gaps).argmax()])
    centred = sample[name] - sample[name].mean()
    spread = np.linalg.norm(centred) * sqrt(len(centred))
    return float(weights @ centred / spread) if spread else 0.0


def _warnings(problem: Problem, found: Diagnostics) -> Iterator[str]:
    sample, overlap = problem.sample, found.overlap
    if overlap and (overlap.unsupported or 0) > 0.1:
        yield (
            f"Poor overlap: {overlap.unsupported:.0%} of the rows had all but no chance of one "
            "treatment, so positivity fails and their effect is extrapolated."
        )
    if overlap and overlap.free_variance is not None and overlap.free_variance < 0.01:
        yield "Poor overlap: the covariates all but determine the treatment."
    if found.instrument_f is not None and found.instrument_f < WEAK:
        robust = " The interval allows for that." * (len(problem.contrast.x) == 1)
        yield f"Weak instrument: first-stage F is under {WEAK:g}. The value may be far off.{robust}"
    if found.overidentification_p is not None and found.overidentification_p < 0.01:
        yield "The instruments disagree: one is invalid, or the effect differs between units."
    for name, pair in problem.contrast.values.items():
        if min(pair) < sample[name].min() or max(pair) > sample[name].max():
            yield f"A value compared is outside the range of {name}, so the effect is extrapolated."
