"""Let the complete rows stand for the incomplete ones that they resemble."""

from __future__ import annotations

from contextlib import suppress
from operator import itemgetter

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

_MOST_BYSTANDERS = 50


def with_bystanders(
    sample: Sample, complete: Array, table: pd.DataFrame, estimand: Estimand
) -> Sample:
    """`sample` with those other causes and effects of the outcome that go with the gaps."""
    if (graph := estimand.graph) is None:
        return sample
    related = (graph.ancestors(estimand.y) | graph.descendants(estimand.y)) - graph.latents
    names, telling = ordered(related.difference(sample.columns)), []
    for name in names:
        with suppress(DataError, LimitError):  # The estimate does not need it, so it may be unfit.
            more = encode(select_columns(table, [name]))
            if np.isfinite(more[name]).all():
                p_value = _unrelated(more, name, complete)
                telling += [(p_value, more)] * (p_value < 0.05 / len(names))
    for _, more in sorted(telling, key=itemgetter(0))[:_MOST_BYSTANDERS]:
        sample = Sample(
            {**sample.columns, **more.columns},
            sample.weights,
            {**sample.levels, **more.levels},
            {**sample.labels, **more.labels},
        )
    return sample


def _unrelated(sample: Sample, name: Name, complete: Array) -> float:
    """The p-value for one share of complete rows in each category, or range, of a column."""
    if sample.is_discrete(name):
        cells = sample.codes(name)
    else:
        cuts = np.quantile(sample[name], [0.05, 0.25, 0.5, 0.75, 0.95])
        cells = np.unique(cuts).searchsorted(sample[name])
    sizes, excess = np.bincount(cells), np.bincount(cells, complete - complete.mean())
    statistic = np.sum(excess**2 / np.maximum(sizes, 1)) / complete.var()
    return float(chdtrc(max(np.count_nonzero(sizes) - 1, 1), statistic))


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
