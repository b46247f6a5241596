"""Effects through mediators, as products of coefficients."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from dowhy.causal_estimator import CausalEstimator
from dowhy.causal_identifier import EstimandType

import causalbridge as cb
from causalbridge.plugin import Name
from causalbridge_dowhy.dropin.estimator import Estimator, chosen_rows
from causalbridge_dowhy.dropin.regression import (
    GeneralizedLinearModel,
    LinearRegression,
    fits_better,
)


class TwoStage(Estimator):
    """DoWhy's two-stage regression, for any number of mediators and any treatment values.

    The indirect effect sums, over the mediators, the change that the treatment makes in each times
    the effect of one more unit of it. The direct effect is the rest of the total. If the treatment
    clearly changes that second effect, the indirect effect is the one under treatment (Pearl 2001).
    """

    def fit(self, data: pd.DataFrame, effect_modifier_names: list[Name] | None = None) -> Self:
        estimand = self._target_estimand
        x, y = estimand.treatment_variable, estimand.outcome_variable
        before = estimand.mediation_first_stage_confounders["backdoor"]
        after = estimand.mediation_second_stage_confounders["backdoor"]
        # Each stage averages over the modifiers, which is sound only if the treatment misses them.
        self._effect_modifier_names = [
            name
            for name in effect_modifier_names or ()
            if name in estimand.graph and cb.d_separated(estimand.graph, name, estimand.x)
        ]
        rows, mediators = self._prepared(data, warn=True)
        self._first = [self._stage("first", rows, x, [name], before) for name in mediators]
        self._second = self._stage("second", rows, mediators, y, after)
        self._interacts = False
        if isinstance(self._second, _MENDED) and set(x) <= set(after):
            fuller = self._stage("second", rows, mediators, y, after, x)
            if fits_better(fuller.model, self._second.model):
                self._second, self._interacts = fuller, True
        steps = " + ".join(str(stage.symbolic_estimator) for stage in self._first)
        self.symbolic_estimator = f"({steps})*({self._second.symbolic_estimator})"
        self._total = None
        if estimand.estimand_type == EstimandType.NONPARAMETRIC_NDE:
            self._total = self._stage("second", rows, x, y, estimand.backdoor_variables["backdoor"])
            total = self._total.symbolic_estimator
            self.symbolic_estimator = f"({total}) - ({self.symbolic_estimator})"
        return self

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        rows, mediators = self._prepared(data)
        values = self._treatment_value, self._control_value

        def effect(stage: Any, treated: Any, control: Any, target: Any) -> Any:
            return stage.estimate_effect(
                rows, treatment_value=treated, control_value=control, target_units=target
            ).value

        target = self._target_units
        # The treated are not the rows whose mediator is 1, so the second stage takes all rows.
        wider = "ate" if isinstance(target, str) else target
        estimand = self._target_estimand
        if self._interacts and estimand.identifier_method == "mediation":
            x = estimand.treatment_variable
            wider = chosen_rows(rows, wider) if callable(wider) else wider
            wider = (rows if isinstance(wider, str) else wider).assign(
                **dict(zip(x, np.broadcast_to(values[0], len(x)).tolist(), strict=True))
            )
        units = np.eye(len(mediators)).tolist() if len(mediators) > 1 else [1]
        indirect = sum(
            effect(first, *values, target) * effect(self._second, unit, 0, wider)
            for first, unit in zip(self._first, units, strict=True)
        )
        return (effect(self._total, *values, target) - indirect if self._total else indirect), {}

    def _prepared(self, data: pd.DataFrame, warn: bool = False) -> tuple[pd.DataFrame, list[Name]]:
        """The complete rows, and the mediators' columns with each category as one."""
        estimand = self._target_estimand
        names = estimand.mediator_variables or estimand.frontdoor_variables
        stages = estimand.mediation_first_stage_confounders["backdoor"]
        stages = stages + estimand.mediation_second_stage_confounders["backdoor"]
        rows = self._rows(data, names + stages + self._effect_modifier_names, warn)
        mediators = pd.get_dummies(rows[names], drop_first=True, dtype=float)
        return rows.assign(**mediators), list(mediators)

    def _stage(
        self,
        which: str,
        rows: pd.DataFrame,
        x: list[Name],
        y: list[Name],
        given: list[Name],
        modifiers: Sequence[Name] = (),
    ) -> Any:
        estimand = copy.deepcopy(self._target_estimand)
        estimand.treatment_variable, estimand.outcome_variable = x, y
        estimand.backdoor_variables = {"backdoor": given + estimand.added_covariates}
        estimand.identifier_method, estimand.added_covariates = "backdoor", []
        model = self._params.get(f"{which}_stage_model") or LinearRegression
        if isinstance(model, CausalEstimator):
            stage = model.get_new_estimator_object(estimand)
        else:
            ours = (each for each in _MENDED if issubclass(each, model))
            stage = next(ours, model)(estimand, **self._params)
        stage.need_conditional_estimates = False
        return stage.fit(rows, effect_modifier_names=[*self._effect_modifier_names, *modifiers])


_MENDED = LinearRegression, GeneralizedLinearModel
