"""What every estimator here shares: its own copy of the rows, and a clean start in refuters."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from dowhy.causal_estimator import CausalEstimate, CausalEstimator

import causalbridge as cb
from causalbridge.plugin import Name, require_choice


class Estimate(CausalEstimate):
    """DoWhy's result. For a native estimator, `native` is that of `cb.estimate`."""

    native: Any = None

    def estimate_conditional_effects(
        self, effect_modifiers: Any = None, num_quantiles: int = 5
    ) -> Any:
        estimator = self.estimator
        return estimator._estimate_conditional_effects(
            self._data, estimator._estimate_effect_fn, effect_modifiers, num_quantiles
        )


class Estimator(CausalEstimator):
    """The base of our estimators, and the first base of each of DoWhy's that we mend."""

    def __init__(self, identified_estimand: Any, **params: Any) -> None:
        super().__init__(identified_estimand, **params)
        self._params, self._is_refit = params, False
        self.update_input(1, 0, "ate")

    def __getstate__(self) -> dict[str, Any]:
        """DoWhy keeps its bootstrap in a class that pickle cannot find."""
        kept = vars(self).get("_bootstrap_estimates")
        plain = SimpleNamespace(**kept._asdict()) if kept and hasattr(kept, "_asdict") else kept
        return vars(self) | {"_bootstrap_estimates": plain}

    def get_new_estimator_object(
        self,
        identified_estimand: Any,
        test_significance: Any = False,
        evaluate_effect_strength: bool = False,
        confidence_intervals: Any = None,
    ) -> Estimator:
        """A new estimator. DoWhy makes a deep copy, whose inner ones keep the old estimand."""
        params = copy.deepcopy(self._params) | {
            "test_significance": test_significance,
            "evaluate_effect_strength": evaluate_effect_strength,
            "confidence_intervals": confidence_intervals,
            "need_conditional_estimates": False,
        }
        new = type(self)(identified_estimand, **params)
        new.update_input(self._treatment_value, self._control_value, self._target_units)
        new._is_refit = True
        return new

    def estimate_effect(
        self,
        data: pd.DataFrame,
        treatment_value: Any = None,
        control_value: Any = None,
        target_units: Any = None,
        **_: Any,
    ) -> Estimate:
        """What is left out stays as it was: DoWhy's permutation test passes no values."""
        asked = treatment_value, control_value, target_units
        before = self._treatment_value, self._control_value, self._target_units
        settled = [old if new is None else new for new, old in zip(asked, before, strict=True)]
        if isinstance(settled[2], str):
            require_choice("target_units", settled[2], ("ate", "att", "atc"))
        self.update_input(*settled)
        value, more = self._estimate(data)
        estimand = self._target_estimand
        estimate = Estimate(
            more.pop("data", data),
            estimand.treatment_variable,
            estimand.outcome_variable,
            value,
            estimand,
            self.symbolic_estimator,
            self._control_value,
            self._treatment_value,
            **more,
        )
        estimate.add_estimator(self)
        return estimate

    def estimate_effect_naive(self, data: pd.DataFrame) -> Any:
        """The difference in means, for ``evaluate_effect_strength``."""
        estimand = self._target_estimand
        x, y = data[estimand.treatment_variable], data[estimand.outcome_variable[0]]
        treated, control = (
            y[(x == value).all(axis=1)].mean()
            for value in (self._treatment_value, self._control_value)
        )
        return CausalEstimate(data, None, None, treated - control, None, None, 0, 1)

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        """The value, and any more attributes for the estimate."""
        raise NotImplementedError

    def _rows(self, data: pd.DataFrame, others: Iterable[Name], warn: bool = False) -> pd.DataFrame:
        """A new table of the rows that have the treatment, the outcome and the `others`."""
        estimand = self._target_estimand
        names = [*estimand.treatment_variable, *estimand.outcome_variable, *others]
        gaps = [name for name in dict.fromkeys(names) if name in data and data[name].hasnans]
        rows = (data.dropna(subset=gaps) if gaps else data).copy(deep=False)
        if rows.empty:
            raise cb.DataError(f"No row is complete in the columns {gaps}. Fill them in.")
        if gaps and warn and not self._is_refit:
            warn_of_gaps(len(data) - len(rows), len(data), gaps)
        return rows


def warn_of_gaps(dropped: int, rows: int, names: list[Name]) -> None:
    warnings.warn(
        f"Left out {dropped:,} of {rows:,} rows, for missing values in {names}.", stacklevel=3
    )


def require_usable(rows: pd.DataFrame, estimand: Any) -> None:
    """Raise if DoWhy's estimators would make a number out of nothing."""
    for name in estimand.treatment_variable:
        if (rows[name] == rows[name].iloc[0]).all():
            raise cb.DataError(f"The treatment {name!r} is constant. Give data in which it varies.")
    if not is_numeric(rows[y := estimand.outcome_variable[0]]):
        raise cb.DataError(f"The outcome {y!r} is not numeric. Give it as numbers, or 0 and 1.")
    for name in [*estimand.treatment_variable, y, *estimand.get_adjustment_set()]:
        if rows[name].dtype.kind == "f" and np.isinf(rows[name]).any():
            raise cb.DataError(f"Column {name!r} holds an infinite value. Mend or blank it.")
        if rows[name].dtype.kind in "mM":
            raise cb.DataError(
                f"Column {name!r} holds dates or times, which DoWhy's estimators do not take. "
                "Make it numeric, or leave method_name out."
            )
    for name in estimand.get_adjustment_set():
        if not is_numeric(rows[name]) and rows[name].nunique() > max(len(rows) / 2, 12):
            raise cb.DataError(
                f"Column {name!r} has the type {rows[name].dtype}, so it is taken as categories, "
                "but it differs in most rows. Make it numeric, or merge its categories."
            )


def chosen_rows(data: pd.DataFrame, condition: Any) -> pd.DataFrame:
    """The rows that a function given as ``target_units`` picks."""
    rows = data[np.asarray(condition(data), dtype=bool)]
    if rows.empty:
        raise cb.DataError("The function given as target_units picks no row. Widen it.")
    return rows


def is_numeric(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column))
