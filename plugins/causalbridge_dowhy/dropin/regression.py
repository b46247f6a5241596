"""DoWhy's regression estimators, right for any contrast, target and effect modifier."""

from __future__ import annotations

import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from dowhy.causal_estimators.generalized_linear_model_estimator import (
    GeneralizedLinearModelEstimator,
)
from dowhy.causal_estimators.linear_regression_estimator import LinearRegressionEstimator
from scipy.special import chdtrc

import causalbridge as cb
from causalbridge.plugin import Name, as_names, did_you_mean
from causalbridge_dowhy.dropin.estimator import Estimator, chosen_rows, is_numeric, require_usable


class _Regression(Estimator):
    """DoWhy gives an effect modifier an interaction with the treatment, but no term of its own.

    That model is kept, so that the numbers are DoWhy's, unless the missing terms change them.
    """

    def fit(self, data: pd.DataFrame, effect_modifier_names: list[Name] | None = None) -> Self:
        self._fitted = rows = self._prepared(data, effect_modifier_names or [], warn=True)
        require_usable(rows, self._target_estimand)
        self.__dict__.pop("_fuller", None)
        super().fit(rows, effect_modifier_names)
        return self

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        rows = self._prepared(data, self._effect_modifier_names)
        self._require_values()
        self._population = population = self._target_rows(rows)
        if self._is_biased():
            self._target_estimand = self._fuller._target_estimand
            self.fit(self._fitted, self._effect_modifier_names)
        self._require_estimable()
        more = {"intercept": self.model.params.iloc[0]}
        if self.need_conditional_estimates:
            more["conditional_estimates"] = self._estimate_conditional_effects(population)
        return self._effect(), more

    def _effect(self) -> Any:
        treated = self._do(self._treatment_value, self._population)
        return treated - self._do(self._control_value, self._population)

    def _do(self, x: Any, data_df: Any = None) -> Any:
        """DoWhy 0.11 takes these in the other order, even from its own ``do``."""
        return self.interventional_outcomes(data_df, x).mean()

    def _require_estimable(self) -> None:
        """With collinear columns statsmodels splits the effect among them, and says nothing."""
        features = self.model.model.exog
        if self.model.df_model + 1 < features.shape[1]:
            wanted = self._contrasts(self).sum(axis=0)
            reached = features.T @ np.linalg.lstsq(features.T, wanted, rcond=None)[0]
            if not np.allclose(reached, wanted, atol=1e-6):
                raise cb.DataError(
                    f"The covariates determine {self._target_estimand.treatment_variable}, so its "
                    "effect cannot be told from theirs. Give data in which it varies by itself."
                )

    def _prepared(self, data: pd.DataFrame, modifiers: list[Name], warn: bool = False) -> Any:
        estimand = self._target_estimand
        rows = self._rows(data, [*estimand.get_adjustment_set(), *modifiers], warn)
        # DoWhy casts the treatment values to the column's type, which would make 0.5 into 0.
        for name in [*estimand.treatment_variable, *estimand.outcome_variable]:
            if is_numeric(rows[name]):
                rows[name] = rows[name].astype(float)
        return rows

    def _values(self) -> dict[Name, tuple[Any, Any]]:
        """The treated and the control value of each treatment."""
        x = self._target_estimand.treatment_variable
        treated, control = (
            [value] * len(x) if np.ndim(value) == 0 else list(value)
            for value in (self._treatment_value, self._control_value)
        )
        if not len(treated) == len(control) == len(x):
            raise cb.QueryError(f"Give one treatment value and one control value for each of {x}.")
        return dict(zip(x, zip(treated, control, strict=True), strict=True))

    def _require_values(self) -> None:
        for name, pair in self._values().items():
            if not is_numeric(column := self._fitted[name]):
                known = column.unique().tolist()
                for value in (value for value in pair if value not in known):
                    raise cb.QueryError(
                        f"The treatment {name!r} never has the value {value!r}. Set "
                        f"treatment_value and control_value. {did_you_mean(value, known)}"
                    )

    def _target_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        target, modifiers = self._target_units, self._effect_modifier_names
        is_linear = isinstance(self, LinearRegressionEstimator)
        if callable(target):
            return chosen_rows(rows, target)
        if isinstance(target, pd.DataFrame):
            needed = modifiers if is_linear else [*modifiers, *self._observed_common_causes_names]
            if absent := [name for name in needed if name not in target]:
                raise cb.DataError(f"The table given as target_units lacks {absent}. Add them.")
            filler = rows.iloc[[0] * len(target)]
            return filler.assign(**{name: target[name].to_numpy() for name in needed})
        if target == "ate" or (is_linear and not self._are_tied(modifiers, ())):
            return rows
        arm = [rows[name] == pair[target == "atc"] for name, pair in self._values().items()]
        if not (members := np.all(arm, axis=0)).any():
            raise cb.QueryError(f"No row has the value that {target!r} averages over. Use 'ate'.")
        return rows[members]

    def _are_tied(self, modifiers: list[Name], others: Any) -> bool:
        """Whether the graph lets the modifiers depend on the treatment or on the `others`."""
        graph, x = self._target_estimand.graph, self._target_estimand.x
        known = {name for name in [*x, *others] if name in graph}
        return bool(modifiers) and not (
            all(name in graph for name in modifiers) and cb.d_separated(graph, modifiers, known)
        )

    @property
    def _loose_modifiers(self) -> list[Name]:
        covariates = self._observed_common_causes_names
        return [name for name in self._effect_modifier_names if name not in covariates]

    @cached_property
    def _fuller(self) -> Any:
        """The same model, with a term for each effect modifier."""
        estimand = copy.deepcopy(self._target_estimand)
        estimand.set_adjustment_set(estimand.get_adjustment_set() + self._loose_modifiers)
        return self.get_new_estimator_object(estimand).fit(
            self._fitted, self._effect_modifier_names
        )

    def _is_biased(self) -> bool:
        if not self._are_tied(self._loose_modifiers, self._observed_common_causes_names):
            return False
        plain, fuller = (
            each.model.t_test(self._contrasts(each).sum(axis=0)) for each in (self, self._fuller)
        )
        return bool(abs(plain.effect - fuller.effect).item() > 2 * plain.sd.item())

    def _contrasts(self, estimator: Any) -> Any:
        """For each treatment, the mean change that it makes in the estimator's features."""
        rows = self._population if self._effect_modifier_names else self._population[:1]

        def features(name: Name, value: Any) -> Any:
            changed = rows.copy(deep=False)
            changed[name] = pd.Series(value, rows.index, rows[name].dtype)
            return estimator._build_features(changed).mean(axis=0)

        return np.array([features(n, a) - features(n, b) for n, (a, b) in self._values().items()])

    def _estimate_conditional_effects(
        self,
        data: pd.DataFrame,
        estimate_effect_fn: Any = None,
        effect_modifier_names: Any = None,
        num_quantiles: int | None = None,
    ) -> pd.Series:
        names = as_names(effect_modifier_names or self._effect_modifier_names)
        if not names:
            raise cb.QueryError("There is no effect modifier. Name one in effect_modifiers.")
        rows, model = self._prepared(data, self._effect_modifier_names), self
        if self._loose_modifiers and fits_better(self._fuller.model, self.model):
            model = self._fuller
        treated, control = (
            np.asarray(model.interventional_outcomes(rows, value))
            for value in (self._treatment_value, self._control_value)
        )
        count = num_quantiles or self.num_quantiles_to_discretize_cont_cols
        groups = [self._groups(rows[name].reset_index(drop=True), count) for name in names]
        return pd.Series(treated - control).groupby(groups, observed=True).mean()

    def _groups(self, column: pd.Series, count: int) -> pd.Series:
        if not is_numeric(column):
            return column
        groups = pd.qcut(column, count, duplicates="drop") if column.nunique() > 2 else column
        return groups.rename(f"{self.TEMP_CAT_COLUMN_PREFIX}{column.name}")


class LinearRegression(_Regression, LinearRegressionEstimator):
    """Its tests are of the contrast that was asked for, where DoWhy's are of one coefficient."""

    def _effect(self) -> Any:
        return self._contrasts(self).sum(axis=0) @ self.model.params.to_numpy()

    def _estimate_confidence_intervals(self, confidence_level: float, method: Any = None) -> Any:
        return self._test_of_fixed_effect().conf_int(1 - confidence_level)

    def _estimate_std_error(self, method: Any = None) -> Any:
        return np.ravel(self._test_of_fixed_effect().sd)

    def _test_significance(self, estimate_value: float, method: Any = None) -> dict[str, Any]:
        return {"p_value": np.ravel(self.model.t_test(self._contrasts(self)).pvalue)}

    def _test_of_fixed_effect(self) -> Any:
        if self._effect_modifier_names:
            raise NotImplementedError("With effect modifiers, use method='bootstrap'.")
        return self.model.t_test(self._contrasts(self))


class GeneralizedLinearModel(_Regression, GeneralizedLinearModelEstimator):
    pass


def fits_better(fuller: Any, plain: Any) -> bool:
    """Whether the added terms of a statsmodels fit gain more likelihood than chance would give."""
    freedom = max(fuller.df_model - plain.df_model, 1)
    return bool(chdtrc(freedom, max(2 * (fuller.llf - plain.llf), 0)) < 0.001)
