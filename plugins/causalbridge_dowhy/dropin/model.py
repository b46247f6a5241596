"""DoWhy's ``CausalModel``, with complete identification and estimates that hold."""

from __future__ import annotations

import copy
import warnings
from typing import Any

import dowhy
import pandas as pd
from dowhy.causal_estimator import estimate_effect
from dowhy.causal_graph import CausalGraph

import causalbridge as cb
from causalbridge.plugin import Name, as_names, braces, did_you_mean
from causalbridge_dowhy.dropin import graphs
from causalbridge_dowhy.dropin.estimand import Estimand
from causalbridge_dowhy.dropin.estimator import Estimator, is_numeric
from causalbridge_dowhy.dropin.identifier import BridgeIdentifier
from causalbridge_dowhy.dropin.methods import make_estimator
from causalbridge_dowhy.dropin.refuters import make_refuter
from causalbridge_dowhy.dropin.regression import GeneralizedLinearModel, LinearRegression
from causalbridge_dowhy.graphs import to_library


class CausalModel(dowhy.CausalModel):
    """Takes what ``dowhy.CausalModel`` takes, and as `graph` anything that `cb.graph` does.

    Attributes
    ----------
    graph
        The `cb.Graph`, in which each node with no column is latent.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> z, x, y = np.random.default_rng(0).normal(size=(3, 5000))
    >>> data = pd.DataFrame({"Z": z, "X": z + x, "Y": 2 * (z + x) + z + y})
    >>> model = CausalModel(data, "X", "Y", graph="Z -> X -> Y; Z -> Y")
    >>> estimand = model.identify_effect()
    >>> print(round(model.estimate_effect(estimand, "backdoor.linear_regression").value, 1))
    2.0
    """

    graph: cb.Graph

    def __init__(
        self,
        data: Any,
        treatment: Any,
        outcome: Any,
        graph: Any = None,
        common_causes: Any = None,
        instruments: Any = None,
        effect_modifiers: Any = None,
        estimand_type: Any = "nonparametric-ate",
        proceed_when_unidentifiable: bool = False,
        missing_nodes_as_confounders: bool = False,
        identify_vars: bool = False,
        **kwargs: Any,
    ) -> None:
        data = cb.as_table(data)
        if not all(isinstance(label, str) for label in data):  # DoWhy joins names as text.
            data = cb.as_table(data, map(str, data))
        x, y, modifiers = _texts(treatment), _texts(outcome), _texts(effect_modifiers)
        _require_columns(data, x + y)
        named = [None if each is None else _texts(each) for each in (common_causes, instruments)]
        flags = proceed_when_unidentifiable, missing_nodes_as_confounders, identify_vars
        with warnings.catch_warnings():  # It would count each bidirected edge, and name nothing.
            warnings.filterwarnings("ignore", r"\d+ variables are assumed unobserved")
            super().__init__(data, x, y, graph, *named, modifiers, estimand_type, *flags, **kwargs)
        self._marked_modifiers = modifiers if graph is None else []
        # Whoever names instruments and no common cause does not mean that there is none.
        self._only_instruments = graph is None and bool(named[1]) and not named[0]
        if graph is None:
            built = self._graph._graph
            self.graph = _hide_aloud(cb.Graph(built.edges, list(built)), data)

    def init_graph(self, graph: Any, identify_vars: bool = False) -> None:
        columns, x, y = list(self._data), self._treatment, self._outcome
        ours = graphs.read_graph(graph, columns)
        if not all(isinstance(name, str) for name in ours.nodes):
            ours = ours.rename({name: str(name) for name in ours.nodes})
        ours = _hide_aloud(ours, self._data)
        cb.AdjustmentSet(x, y).check(ours)
        if self._missing_nodes_as_confounders:
            ours = ours.add([(a, b) for a in columns if a not in ours for b in x + y])
        self.graph, self._marked_modifiers = ours, []
        self._graph = CausalGraph(x, y, to_library(ours), observed_node_names=set(ours.observed))
        if identify_vars:
            self.get_common_causes()
            self.get_instruments()
            self._effect_modifiers: list[Name] = self._effect_modifiers or self._modifiers()

    def get_instruments(self) -> list[Name]:
        estimand = BridgeIdentifier().identify_effect(self.graph, self._treatment, self._outcome)
        self._instruments = [] if estimand.instruments_given else estimand.instrumental_variables
        return list(self._instruments)

    def get_effect_modifiers(self) -> list[Name]:
        self._effect_modifiers = self._modifiers()
        return self._effect_modifiers

    def identify_effect(
        self,
        estimand_type: Any = None,
        method_name: Any = "default",
        proceed_when_unidentifiable: bool | None = None,
        optimize_backdoor: bool = False,
    ) -> Estimand:
        """The estimand. If the effect is not identified, printing the estimand says why."""
        self.identifier = BridgeIdentifier(estimand_type or self._estimand_type, method_name)
        return self.identifier.identify_effect(self.graph, self._treatment, self._outcome)

    def estimate_effect(
        self,
        identified_estimand: Any,
        method_name: str | None = None,
        control_value: Any = 0,
        treatment_value: Any = 1,
        test_significance: Any = None,
        evaluate_effect_strength: bool = False,
        confidence_intervals: Any = False,
        target_units: Any = "ate",
        effect_modifiers: Any = None,
        fit_estimator: bool = True,
        method_params: dict[str, Any] | None = None,
    ) -> Any:
        """The estimate. With no `method_name`, the native engine picks a robust estimator.

        Raises
        ------
        NotIdentifiable
            If the effect is not identified, or not in the way that `method_name` asks.
        """
        if len(self._outcome) > 1:
            raise cb.QueryError("An estimate has one outcome. Make a model for each in turn.")
        if method_name is None and self._only_instruments:
            method_name = "iv.native"
        data, params = self._data.copy(deep=False), method_params or {}
        estimator = None if fit_estimator else self.get_estimator(method_name)
        is_new = estimator is None
        if estimator is None:
            asked = {
                "test_significance": test_significance,
                "evaluate_effect_strength": evaluate_effect_strength,
                "confidence_intervals": confidence_intervals,
            }
            # Its own copy, since the next estimate changes the method of the user's.
            estimand = Estimand.copy_of(identified_estimand, self.graph)
            estimator = make_estimator(estimand, method_name, asked | params, data, target_units)
            self._estimator_cache[method_name] = estimator
        estimand = estimator._target_estimand
        identified_estimand.identifier_method = way = estimand.identifier_method
        if estimand.no_directed_path:
            values = treatment_value, control_value, target_units
            return estimator.fit(data).estimate_effect(data, *values)
        modifiers = self._checked_modifiers(estimand, effect_modifiers)
        return estimate_effect(
            data if isinstance(estimator, Estimator) else data.copy(),  # Others may write to it.
            self._treatment,
            self._outcome,
            way,
            estimator,
            control_value,
            treatment_value,
            target_units,
            modifiers,
            is_new,
            params,
        )

    def do(
        self,
        x: Any,
        identified_estimand: Any,
        method_name: str | None = None,
        fit_estimator: bool = True,
        method_params: dict[str, Any] | None = None,
    ) -> float:
        """The mean outcome with the treatment set to `x`, by one of the regression methods."""
        if identified_estimand.no_directed_path:
            return float(self._data[self._outcome[0]].mean())
        method = method_name or "backdoor.linear_regression"
        usual = self._data[self._treatment].dropna().iloc[0].tolist()
        estimator = self.estimate_effect(
            identified_estimand,
            method,
            usual,
            x,
            fit_estimator=fit_estimator,
            method_params=method_params,
        ).estimator
        if not isinstance(estimator, LinearRegression | GeneralizedLinearModel):
            raise cb.QueryError(
                f"{method!r} gives only differences. Use 'backdoor.linear_regression' or "
                "'backdoor.generalized_linear_model'."
            )
        return float(estimator.do(x, estimator._population))

    def refute_estimate(
        self,
        estimand: Any,
        estimate: Any,
        method_name: str | None = None,
        show_progress_bar: bool = False,
        **kwargs: Any,
    ) -> Any:
        """Refute `estimate`, under the estimand as it stood when the estimate was made."""
        if getattr(estimate, "value", None) is None:
            raise cb.QueryError("There is no estimate to refute. Give one from estimate_effect.")
        refuter = make_refuter(str(method_name), self._data, estimate, kwargs)
        return refuter.refute_estimate(show_progress_bar)

    def refute_graph(self, *args: Any, **kwargs: Any) -> Any:
        """Test the graph's independencies, as DoWhy does."""
        self.graph.require_kind(("dag", "admg"), "refute_graph")
        # DoWhy takes all but whole numbers for continuous, and crashes on text.
        data, coded = self._data, copy.copy(self)
        texts = [name for name in self.graph.observed if not is_numeric(data[name])]
        coded._data = data.assign(**{str(name): pd.factorize(data[name])[0] for name in texts})
        return dowhy.CausalModel.refute_graph(coded, *args, **kwargs)

    def _modifiers(self) -> list[Name]:
        implied = graphs.effect_modifiers(self.graph, self._treatment, self._outcome)
        marked = [name for name in self._marked_modifiers if name not in self.graph.latents]
        return list(dict.fromkeys([*marked, *implied]))

    def _checked_modifiers(self, estimand: Estimand, asked: Any) -> list[Name]:
        """The effect modifiers, less those of the graph if conditioning on them would bias."""
        modifiers: list[Name] = self._modifiers() if asked is None else [*_texts(asked)]
        _require_columns(self._data, modifiers)
        if not estimand.adjusts:
            return modifiers
        covariates = estimand.get_adjustment_set()
        question = estimand.graph, estimand.x, estimand.y
        if not estimand.allows(covariates):
            warning = f"{braces(covariates)} is not an adjustment set in this graph."
            warnings.warn(f"{warning} The estimate is not a causal effect.", stacklevel=3)
        elif modifiers and not estimand.allows(covariates + modifiers):
            if asked is None:
                return []
            nodes = [name for name in covariates + modifiers if name in self.graph]
            raise cb.QueryError(
                f"The effect modifiers {braces(modifiers)} would bias the estimate: "
                f"{cb.adjustment_mistake(*question, nodes)}. Choose others."
            )
        return modifiers


def _hide_aloud(graph: cb.Graph, data: Any) -> cb.Graph:
    seen = cb.hide_unmeasured(graph, data)
    if absent := seen.latents - graph.latents:
        warnings.warn(f"Taken as unobserved, for want of a column: {braces(absent)}.", stacklevel=3)
    return seen


def _texts(names: Any) -> list[str]:
    return [str(name) for name in as_names(list(names) if isinstance(names, dict) else names)]


def _require_columns(data: Any, names: list[Any]) -> None:
    for name in names:
        if name not in data:
            raise cb.DataError(f"The data has no column {name!r}. {did_you_mean(name, data)}")
