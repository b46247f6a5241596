"""Let the complete rows stand for the incomplete ones that they resemble."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit, xlogy

from causalbridge.errors import DataError, LimitError
from causalbridge.formats.tables import select_columns
from causalbridge.graph.names import Name, ordered
from causalbridge.native.estimation.estimand import Estimand
from causalbridge.native.estimation.fitting import logistic
from causalbridge.native.estimation.sample import Array, Sample, encode
from causalbridge.native.estimation.selection import PENALTY, select_design
from causalbridge.native.estimation.terms import Matrix


def with_bystanders(sample: Sample, table: pd.DataFrame, estimand: Estimand) -> Sample:
    """`sample` with the outcome's other causes and effects, which may decide what is missing."""
    if (graph := estimand.graph) is None:
        return sample
    related = (graph.ancestors(estimand.y) | graph.descendants(estimand.y)) - graph.latents
    for name in ordered(related.difference(sample.columns)):
        with suppress(DataError, LimitError):  # The estimate does not need it, so it may be unfit.
            more = encode(select_columns(table, [name]))
            if np.isfinite(more[name]).all():
                sample = Sample(
                    {**sample.columns, **more.columns},
                    sample.weights,
                    {**sample.levels, **more.levels},
                    {**sample.labels, **more.labels},
                )
    return sample


def completeness_weights(sample: Sample, complete: Array, whole: list[Name]) -> Array | None:
    """One over each complete row's chance of being so, if the `whole` columns tell of it."""
    if not whole or np.count_nonzero(~complete) < 10:
        return None
    event = 1.0 * complete
    matrix = Matrix(select_design(sample, event, whole, binary=True), sample)
    chance = expit(matrix.times(logistic(matrix, event, sample.weights, PENALTY)[0]))
    gain = _log_likelihood(event, chance) - _log_likelihood(event, event.mean())
    if not chdtrc(max(matrix.width - 1, 1), 2 * gain) < 0.001:
        return None
    weights: Array = 1 / np.maximum(chance[complete], 0.02 * event.mean())
    return weights / weights.mean()


def _log_likelihood(event: Array, chance: Array | float) -> float:
    return float(np.sum(xlogy(event, chance) + xlogy(1 - event, 1 - chance)))
