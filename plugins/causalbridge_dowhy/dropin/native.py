"""The native engine as one of DoWhy's estimators."""

from __future__ import annotations

from typing import Any, Self

import pandas as pd
from scipy.special import ndtr

import causalbridge as cb
from causalbridge.plugin import Name
from causalbridge_dowhy.dropin.estimator import Estimator, chosen_rows, is_numeric, warn_of_gaps

OPTIONS = ("outcome_value", "categorical", "outcome_learner", "treatment_learner", "folds", "seed")


class NativeEstimator(Estimator):
    """`cb.estimate` on the sets of an estimand from `identify_effect`.

    Its method name is ``"<key>.causalbridge_dowhy.NativeEstimator"``, in a stock model too, and
    ``"<key>.native"`` in ours. ``method_params`` takes `method`, `outcome_value`, `categorical`,
    `outcome_learner`, `treatment_learner`, `folds` and `seed`, as `cb.estimate` does.
    """

    def fit(self, data: pd.DataFrame, effect_modifier_names: list[Name] | None = None) -> Self:
        estimand = self._target_estimand
        if not hasattr(estimand, "graph") or "mediation" in estimand.estimands:
            raise cb.QueryError(
                "This estimator needs a total or controlled direct effect, from identify_effect "
                "or CausalModel of causalbridge_dowhy."
            )
        if estimand.identifier_method is None:  # It was not called through estimate_effect.
            estimand.require(way := estimand.default_method)
            estimand.identifier_method = way
        modifiers = [name for name in effect_modifier_names or () if name in data]
        usable = estimand.adjusts and estimand.allows(estimand.get_adjustment_set() + modifiers)
        self._effect_modifier_names = modifiers if usable else []
        self.estimating_instrument_names = estimand.instrumental_variables
        return self

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        self._data, self._results = data, dict[float, Any]()
        if self._is_refit:
            self.symbolic_estimator = ""
            return self._run(None).value, {}
        result = self._result(self.confidence_level)
        self.symbolic_estimator = str(result)
        if result.diagnostics.rows_dropped:
            warn_of_gaps(result.diagnostics.rows_dropped, len(data), [*result.diagnostics.missing])
        groups = {(each.modifier, each.group): each.value for each in result.subgroups}
        conditional = pd.Series(groups) if groups else None
        return result.value, {"native": result, "conditional_estimates": conditional}

    def _result(self, confidence: float) -> Any:
        if confidence not in self._results:
            self._results[confidence] = self._run(confidence)
        return self._results[confidence]

    def _run(self, confidence: float | None) -> Any:
        estimand, data, target = self._target_estimand, self._data, self._target_units
        if isinstance(target, pd.DataFrame):
            raise cb.QueryError("This method takes a name or a function as target_units.")
        if callable(target):
            data, target = chosen_rows(data, target), "ate"
        x, y = estimand.treatment_variable, estimand.outcome_variable
        graph = None if self._is_refit else estimand.graph  # It lacks the columns of refuters.
        options = {name: self._params[name] for name in OPTIONS if name in self._params}
        method, added = self._params.get("method"), estimand.added_covariates
        if estimand.adjusts:
            options["adjust"] = estimand.get_adjustment_set()
            options["modifiers"] = self._effect_modifier_names
        elif estimand.identifier_method == "frontdoor":
            options |= {"frontdoor": estimand.frontdoor_variables, "adjust": added}
        elif estimand.identifier_method == "id":
            # A refuter's columns take the places of the nodes, and its noise is made discrete.
            stand_ins = dict(zip(estimand.x + estimand.y, x + y, strict=True))
            columns = {node: data[name] for node, name in stand_ins.items()}
            data = data.assign(**columns, **{name: data[name] > 0 for name in added})
            x, y, method = estimand.x, estimand.y, method or "plug_in"
            graph = cb.identify(estimand.graph, x, y).graph
            graph = graph.add([(name, node) for name in added for node in x + y])
        else:
            options["instruments"] = estimand.instrumental_variables
            options["adjust"], target = estimand.instruments_given + added, "ate"
        values: Any = self._treatment_value, self._control_value
        if list(map(str, values)) == ["1", "0"]:
            values = tuple(zip(*(_one_unit(data[name]) for name in x), strict=True))
        options["treatment_value"], options["control_value"] = values
        first = not (self._is_refit or self._results)
        return cb.estimate(
            graph, data, x, y, method,
            target=target, confidence=confidence, diagnostics=first, **options,
        )  # fmt: skip

    def _estimate_confidence_intervals(
        self, confidence_level: float, method: Any = None, **options: Any
    ) -> Any:
        _leave_to_bootstrap(options)
        return self._result(confidence_level).interval

    def _estimate_std_error(self, method: Any = None, **options: Any) -> Any:
        _leave_to_bootstrap(options)
        return self._result(self.confidence_level).standard_error

    def _test_significance(
        self, estimate_value: float, method: Any = None, **options: Any
    ) -> dict[str, Any]:
        _leave_to_bootstrap(options)
        error = max(self._estimate_std_error(), 1e-300)
        return {"p_value": float(2 * ndtr(-abs(estimate_value) / error))}


class Discontinuity(NativeEstimator):
    """DoWhy's regression discontinuity: the instrument's estimate within a band of its values."""

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        (name,) = self._target_estimand.instrumental_variables
        middle, width = self._params.get("rd_threshold_value"), self._params.get("rd_bandwidth")
        if middle is None or width is None:
            raise cb.QueryError("Give rd_threshold_value and rd_bandwidth in method_params.")
        return super()._estimate(data[data[name].between(middle - width, middle + width)])


class NoEffect(Estimator):
    """Zero, which is the effect when the graph has no causal path."""

    symbolic_estimator = "0"

    def fit(self, data: pd.DataFrame, effect_modifier_names: list[Name] | None = None) -> Self:
        self._effect_modifier_names: list[Name] = []
        return self

    def _estimate(self, data: pd.DataFrame) -> tuple[Any, dict[str, Any]]:
        return 0.0, {}

    def _estimate_confidence_intervals(
        self, confidence_level: float, method: Any = None, **_: Any
    ) -> Any:
        return 0.0, 0.0

    def _estimate_std_error(self, method: Any = None, **_: Any) -> float:
        return 0.0

    def _test_significance(
        self, estimate_value: float, method: Any = None, **_: Any
    ) -> dict[str, Any]:
        return {"p_value": 1.0}


def _leave_to_bootstrap(options: dict[str, Any]) -> None:
    """Options such as ``num_simulations`` ask for resampling, which DoWhy does on this signal."""
    if options:
        raise NotImplementedError


def _one_unit(column: pd.Series) -> tuple[Any, Any]:
    """DoWhy's default of 1 against 0, moved to where the data is. None leaves it to the engine."""
    if not is_numeric(column):
        return None, None
    least, most = float(column.min()), float(column.max())
    if least <= 0 and most >= 1:
        return 1, 0
    return (least + 1, least) if column.nunique() == 2 else (None, None)
