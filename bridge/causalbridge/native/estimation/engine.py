"""From a table and an estimand to an estimate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from causalbridge.errors import DataError, QueryError, require_choice
from causalbridge.formats.tables import select_columns
from causalbridge.graph.names import Name, as_names
from causalbridge.native.estimation.contrast import TARGETS, make_contrast, numeric_outcome
from causalbridge.native.estimation.diagnostics import Diagnostics, diagnose
from causalbridge.native.estimation.estimand import Estimand
from causalbridge.native.estimation.methods import METHODS, choose_method
from causalbridge.native.estimation.missing import completeness_weights, with_bystanders
from causalbridge.native.estimation.problem import Fit, Problem
from causalbridge.native.estimation.result import Estimate, Subgroup
from causalbridge.native.estimation.sample import Array, Sample, complete_rows, encode

_TARGETS = {"ate": "average", "att": "treated", "atc": "controls", "control": "controls"}
_SAME_EFFECT = (
    "The effect is linear and the same for every unit. The graph alone does not say so, and if it "
    "fails this is at best the effect on those whom the instrument moves."
)


@dataclass(frozen=True)
class Options:
    """All that `cb.estimate` takes beyond the estimand. `method` is a key of `METHODS`."""

    method: str | None = None
    treatment_value: Any = None
    control_value: Any = None
    outcome_value: Any = None
    target: str = "average"
    categorical: Any = ()
    outcome_learner: Any = None
    treatment_learner: Any = None
    folds: int | None = None
    confidence: float | None = 0.95
    seed: Any = 0
    diagnostics: bool = True

    @classmethod
    def named(cls, method: str | None, options: Mapping[str, Any]) -> Options:
        """The options that a function took as keywords."""
        for name in options:
            require_choice("option", name, [field.name for field in fields(cls)[1:]])
        return cls(method, **options)

    def __post_init__(self) -> None:
        target = str(self.target).lower()
        vars(self).update(
            target=_TARGETS.get(target, target),
            categorical=as_names(self.categorical),
            seed=0 if self.seed is None else self.seed,
        )
        require_choice("target", self.target, TARGETS)
        level: Any = self.confidence
        if level is not None and not (isinstance(level, Real) and 0 < float(level) < 1):
            raise QueryError(
                f"The confidence must lie between 0 and 1, as 0.95 does, not {level!r}."
            )
        for what, value, least in (("seed", self.seed, 0), ("number of folds", self.folds, 2)):
            if value is not None and not (
                isinstance(value, Integral) and least <= int(value) < 2**32
            ):
                raise QueryError(f"The {what} must be a whole number from {least}, not {value!r}.")


def estimate(table: pd.DataFrame, estimand: Estimand, options: Options) -> Estimate:
    estimand.require_no_selection_bias()
    sample, index, rows = _usable_rows(table, estimand, options)
    sample, outcome_value = numeric_outcome(sample, estimand.y, options.outcome_value)
    as_dose = options.method in ("linear", "2sls") or estimand.strategy == "instrument"
    values = options.treatment_value, options.control_value
    contrast = make_contrast(sample, estimand.x, *values, options.target, as_dose)
    if options.confidence and estimand.strategy != "no_effect" and not np.ptp(sample[estimand.y]):
        raise DataError(f"The outcome {estimand.y!r} is constant. Give data in which it varies.")
    problem = Problem(
        sample.as_categories(estimand.x if contrast.has_arms else ()),
        estimand,
        contrast,
        options.outcome_learner,
        options.treatment_learner,
        options.folds and min(options.folds, len(sample)),
        options.seed,
        options.confidence is not None,
    )
    method, reason = choose_method(problem, options.method)
    fit = METHODS[method].fit(problem)
    assumptions = [_SAME_EFFECT * (estimand.strategy == "instrument"), fit.model]
    if rows.rows_dropped:
        why = "depends only on the columns with no gaps" if rows.reweighted else "is down to chance"
        assumptions.append(f"Whether a row is complete {why}.")
    return Estimate(
        fit.value,
        fit.error if problem.wants_error else None,
        _interval(fit, options),
        options.confidence,
        estimand,
        method,
        reason,
        tuple(filter(None, assumptions)),
        options.target,
        contrast.shown(problem.sample, 0),
        contrast.shown(problem.sample, 1),
        outcome_value,
        diagnose(problem, fit, rows) if options.diagnostics else rows,
        None if fit.effects is None else pd.Series(fit.effects, index, name="effect", copy=False),
        tuple(_subgroups(problem, method, options)) if options.diagnostics else (),
    )


def _usable_rows(
    table: pd.DataFrame, estimand: Estimand, options: Options
) -> tuple[Sample, pd.Index, Diagnostics]:
    select_columns(table, options.categorical)
    sample = encode(select_columns(table, estimand.variables), options.categorical)
    complete, missing = complete_rows(sample)
    count = int(np.count_nonzero(complete))
    rows = Diagnostics(count, len(sample) - count, missing)
    if not missing:
        return sample, table.index, rows
    wider = with_bystanders(sample, complete, table, estimand)
    weights = completeness_weights(wider, complete, [n for n in wider.columns if n not in missing])
    sample = sample.take(complete).with_levels_in_use()
    if weights is not None and options.method in ("linear", "2sls", "matching"):
        warning = f"The dropped rows differ from the rest, and {options.method!r} ignores that."
        rows = replace(rows, warnings=(warning,))
    elif weights is not None:
        sample, rows = replace(sample, weights=weights), replace(rows, reweighted=True)
    return sample, table.index[complete], rows


def _interval(fit: Fit, options: Options) -> tuple[float, float] | None:
    return None if options.confidence is None else fit.interval(options.confidence)


def _subgroups(problem: Problem, method: str, options: Options) -> Iterator[Subgroup]:
    """The same estimator within each group. One that lacks the rows for it is left out."""
    for name in problem.estimand.modifiers:
        for group, rows in _groups(problem.sample, name):
            sample = problem.sample.take(rows)
            try:
                problem.contrast.require_rows(sample)
                fit = METHODS[method].fit(replace(problem, sample=sample))
            except DataError:
                continue
            yield Subgroup(name, group, len(sample), fit.value, _interval(fit, options))


def _groups(sample: Sample, name: Name) -> Iterator[tuple[str, Array]]:
    values = sample[name]
    if sample.is_discrete(name):
        for level in np.unique(values):
            yield f"= {sample.label(name, level)}", values == level
        return
    quarters = np.searchsorted(np.quantile(values, [0.25, 0.5, 0.75]), values)
    for rows in (quarters == quarter for quarter in np.unique(quarters)):
        yield f"from {values[rows].min():.4g} to {values[rows].max():.4g}", rows
