"""What every estimator takes, and what it gives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from causalbridge.native.estimation.contrast import Contrast
from causalbridge.native.estimation.estimand import Estimand
from causalbridge.native.estimation.sample import Array, Sample


@dataclass(frozen=True)
class Problem:
    sample: Sample
    estimand: Estimand
    contrast: Contrast
    outcome_learner: Any = None
    treatment_learner: Any = None
    folds: int | None = None
    seed: int = 0
    wants_error: bool = True

    @property
    def y(self) -> Array:
        return self.sample[self.estimand.y]


@dataclass(frozen=True)
class Fit:
    value: float
    error: float
    model: str
    """What the estimator assumes, beyond the graph."""
    loadings: Array | None = None
    """How much each row's outcome counts: the value moves by the mean of these times a change."""
    residuals: Array | None = None
    effects: Array | None = None
    propensities: tuple[Array, Array] | None = None
    instrument_f: float | None = None
    overidentification_p: float | None = None
    exact_interval: Callable[[float], tuple[float, float]] | None = None

    def interval(self, confidence: float) -> tuple[float, float]:
        if self.exact_interval:
            return self.exact_interval(confidence)
        freedom = 1e6
        if self.loadings is not None and (squares := self.loadings**2).any():
            # An error that rests on a few heavy rows is itself uncertain (Satterthwaite).
            freedom = max(squares.sum() ** 2 / (squares @ squares) - 1, 2)
        margin = float(stdtrit(freedom, 0.5 + confidence / 2)) * self.error
        return self.value - margin, self.value + margin


def standard_error(influence: Array) -> float:
    return float(np.linalg.norm(influence)) / len(influence)
