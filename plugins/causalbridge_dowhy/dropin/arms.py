"""DoWhy's estimators that compare a treated arm with a control arm, on fresh scores."""

from __future__ import annotations

import warnings
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from dowhy.causal_estimators.distance_matching_estimator import DistanceMatchingEstimator
from dowhy.causal_estimators.propensity_score_matching_estimator import (
    PropensityScoreMatchingEstimator,
)
from dowhy.causal_estimators.propensity_score_stratification_estimator import (
    PropensityScoreStratificationEstimator,
)
from dowhy.causal_estimators.propensity_score_weighting_estimator import (
    PropensityScoreWeightingEstimator,
)
from scipy.spatial import KDTree

import causalbridge as cb
from causalbridge.plugin import Name
from causalbridge_dowhy.dropin.estimator import Estimator, require_usable
from causalbridge_dowhy.dropin.native import NativeEstimator

_OPPOSITE = {"ate": "ate", "att": "atc", "atc": "att"}
_TUNING = {
    *("propensity_score_model", "propensity_score_column", "min_ps_score", "max_ps_score"),
    *("num_strata", "clipping_threshold"),
}
_IMBALANCE = 0.1


class Arms(Estimator):
    """DoWhy takes 1 as treated and 0 as control whatever was asked, so the column is recoded."""

    def fit(
        self, data: pd.DataFrame, effect_modifier_names: list[Name] | None = None, **params: Any
    ) -> Self:
        estimand = self._target_estimand
        x = estimand.treatment_variable
        rows = self._rows(data, estimand.get_adjustment_set(), warn=True)
        require_usable(rows, estimand)
        self._levels = sorted(rows[x[0]].unique().tolist())
        if len(x) > 1 or len(self._levels) > 2:
            raise cb.QueryError(
                f"This method compares two groups, so it needs one binary treatment, and {x} is "
                "not that. Use 'backdoor.linear_regression', or leave method_name out."
            )
        super().fit(self._recoded(rows), **params)
        return self

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        (x,), target = self._target_estimand.treatment_variable, self._target_units
        pair = np.ravel(self._control_value).tolist() + np.ravel(self._treatment_value).tolist()
        if pair not in (self._levels, self._levels[::-1]):
            raise cb.QueryError(
                f"The treatment {x!r} has the values {self._levels}, not {pair}. "
                "Set control_value and treatment_value to them."
            )
        if not isinstance(target, str):
            raise cb.QueryError("This method takes 'ate', 'att' or 'atc' as target_units.")
        sign = 1 if pair == self._levels else -1
        rows = self._rows(data, self._target_estimand.get_adjustment_set())
        asked = self._treatment_value, self._control_value, target
        theirs = super(Estimator, self).estimate_effect(
            self._recoded(rows), target_units=target if sign > 0 else _OPPOSITE[target]
        )
        self.update_input(*asked)
        # DoWhy's interpreters read the scores and strata that it adds to the table.
        return sign * theirs.value, theirs.params | {"data": theirs._data.assign(**{x: rows[x]})}

    def _recoded(self, rows: pd.DataFrame) -> pd.DataFrame:
        estimand = self._target_estimand
        (x,), y = estimand.treatment_variable, estimand.outcome_variable[0]
        # Scores in the table may be left over from another adjustment set or treatment.
        if "propensity_score_column" not in self._params or (x,) != estimand.x:
            stale = self._params.get("propensity_score_column", "propensity_score")
            if stale not in estimand.get_adjustment_set():
                rows = rows.drop(columns=stale, errors="ignore")
        treated = (rows[x] == self._levels[1]).astype(int)
        return rows.assign(**{x: treated, y: rows[y].astype(float)})


class _Propensity(Arms):
    """By default DoWhy shrinks the coefficients of small columns, clips scores and drops strata.

    Its number is kept unless that moves it beyond noise from the same estimator without them.
    """

    native_method: ClassVar[str]

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        if self._is_refit and self._params.get("is_native"):
            return self._native(data).value, {}
        value, more = super()._estimate(data)
        if self._is_refit or not _TUNING.isdisjoint(self._params):
            return value, more
        native, rows = self._native(data), self._recoded(more["data"])
        (x,), y = native.estimand.x, native.estimand.y
        noise = max(native.standard_error, np.linalg.norm(rows.groupby(x)[y].sem()))
        self._params["is_native"] = abs(value - native.value) > 2 * noise
        if self._params["is_native"]:
            warnings.warn(
                f"DoWhy's default penalty and trimming would give {value:.4g}. "
                f"The native estimator, which has neither, gives {native.value:.4g} and is used.",
                stacklevel=2,
            )
            return native.value, more | {"native": native}
        return value, more

    def _native(self, data: pd.DataFrame) -> Any:
        estimand = self._target_estimand
        return cb.estimate(
            None,
            self._rows(data, covariates := estimand.get_adjustment_set()),
            estimand.treatment_variable,
            estimand.outcome_variable,
            self.native_method,
            adjust=covariates,
            treatment_value=self._treatment_value,
            control_value=self._control_value,
            target=self._target_units,
            confidence=None if self._is_refit else 0.95,
            diagnostics=not self._is_refit,
        )

    def estimate_propensity_score_column(self, data: pd.DataFrame) -> None:
        """Score these rows. DoWhy scores those that it was fitted on."""
        chances = self.propensity_score_model.predict_proba(self._features(data))
        data[self.propensity_score_column] = chances[:, 1]

    def _features(self, data: pd.DataFrame) -> Any:
        covariates = data[self._observed_common_causes_names]
        if hasattr(self, "_encode"):
            return self._encode(covariates, "observed_common_causes")
        return pd.get_dummies(covariates).reindex(
            columns=self._observed_common_causes.columns, fill_value=0
        )


class PropensityMatching(_Propensity, PropensityScoreMatchingEstimator):
    native_method = "matching"


class TiedPropensityMatching(NativeEstimator):
    """Native matching, whose estimate also has the `propensity_scores` that scripts plot."""

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        value, more = super()._estimate(data)
        estimand = self._target_estimand
        if not self._is_refit and data[estimand.treatment_variable].nunique().tolist() == [2]:
            rows = self._rows(data, estimand.get_adjustment_set())
            scorer = PropensityMatching(estimand, **self._params).fit(rows)
            if scorer.propensity_score_column not in (rows := scorer._recoded(rows)):
                scorer.estimate_propensity_score_column(rows)
            more["propensity_scores"] = rows[scorer.propensity_score_column]
        return value, more


class PropensityStratification(_Propensity, PropensityScoreStratificationEstimator):
    native_method = "stratification"


class PropensityWeighting(_Propensity, PropensityScoreWeightingEstimator):
    native_method = "weighting"


try:
    from dowhy.causal_estimators.doubly_robust_estimator import DoublyRobustEstimator
except ModuleNotFoundError:  # Before DoWhy 0.14, the native estimator stands in.
    DoublyRobust: Any = NativeEstimator
else:
    DoublyRobust = type("DoublyRobust", (Arms, DoublyRobustEstimator), {})


class DistanceMatching(Arms, DistanceMatchingEstimator):
    _observed_common_causes: pd.DataFrame

    def fit(
        self, data: pd.DataFrame, effect_modifier_names: list[Name] | None = None, **params: Any
    ) -> Self:
        """Exact matching is one more coordinate, too wide to cross. DoWhy's fails or is skipped."""
        super().fit(data)
        self._fit_params = params
        rows = self._rows(data, self._target_estimand.get_adjustment_set())
        points = self._observed_common_causes.set_axis(rows.index).astype(float)
        if "distance_metric" not in self._params:
            treated = rows[self._target_estimand.treatment_variable[0]] == self._levels[1]
            points = _in_fair_units(points, treated.to_numpy(bool))
        if exact := params.get("exact_match_cols"):
            cells = rows.groupby(exact, observed=True, dropna=False)
            if (cells[self._target_estimand.treatment_variable[0]].nunique() < 2).any():
                raise cb.DataError(
                    f"Some values of {exact} occur in one arm only, so they have no exact match. "
                    "Drop those rows, or match exactly on fewer columns."
                )
            points["exact match"] = cells.ngroup() * (1 + np.ptp(points.to_numpy(), axis=0).sum())
        self._observed_common_causes = points
        return self


def _in_fair_units(points: pd.DataFrame, treated: Any) -> pd.DataFrame:
    """The points standardised, if in their own units a small column would go unmatched."""
    standard = points / points.std().replace(0, 1)

    def imbalance(space: pd.DataFrame) -> float:
        gaps = []
        for arm in treated, ~treated:
            nearest = KDTree(space[~arm]).query(space[arm])[1]
            gaps.append(standard[arm].mean() - standard[~arm].iloc[nearest].mean())
        return float(np.abs(gaps).max())

    return standard if imbalance(points) > imbalance(standard) + _IMBALANCE else points
