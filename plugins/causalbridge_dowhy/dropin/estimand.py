"""DoWhy's estimand, which also knows its graph and why a way of identifying fails."""

from __future__ import annotations

import copy
from collections import UserDict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from dowhy.causal_identifier import IdentifiedEstimand

import causalbridge as cb
from causalbridge.plugin import Name, braces, require_choice
from causalbridge_dowhy.dropin.reasons import why_not

CONDITIONAL_IV = "iv_conditional"
"""The key under which an estimator promises to condition on `Estimand.instruments_given`."""


class Expression(UserDict[str, Any]):
    """An entry of ``estimands``, made when first read: sympy is slower than identification."""

    def __init__(self, make: Callable[..., dict[str, Any]], *arguments: Any) -> None:
        self.make = partial(make, *arguments)

    @cached_property
    def data(self) -> dict[str, Any]:  # type: ignore[override]
        return self.make()


class Estimand(IdentifiedEstimand):
    """An ``IdentifiedEstimand`` that survives a refuter's deep copy whole.

    Attributes
    ----------
    graph, x, y
        The question. Refuters rename ``treatment_variable`` and ``outcome_variable``, never these.
    instruments_given
        What the instruments must be conditioned on.
    added_covariates
        What a refuter has added to an estimand that has no adjustment set of its own.
    """

    def __init__(
        self, identifier: Any, graph: cb.Graph, x: Sequence[Name], y: Sequence[Name], kind: Any
    ) -> None:
        super().__init__(identifier, list(x), list(y), kind, estimands={}, backdoor_variables={})
        self.graph, self.x, self.y = graph, tuple(x), tuple(y)
        self.general_adjustment_variables: dict[str, list[Name]] = {}
        self.instruments_given: list[Name] = []
        self.added_covariates: list[Name] = []

    @classmethod
    def copy_of(cls, estimand: IdentifiedEstimand, graph: cb.Graph) -> Estimand:
        """A copy of ours or DoWhy's own that an estimate may keep and change."""
        if not isinstance(estimand, IdentifiedEstimand):
            raise cb.QueryError("The first argument is an estimand. Get one from identify_effect.")
        ours = cls(None, graph, estimand.treatment_variable, estimand.outcome_variable, None)
        ours.__dict__.update((k, v) for k, v in vars(estimand).items() if v is not None)
        return copy.deepcopy(ours)

    @property
    def adjusts(self) -> bool:
        """Whether the method in use is covariate adjustment."""
        return str(self.identifier_method).startswith(("backdoor", "general"))

    @property
    def default_method(self) -> str:
        """The first way that identifies the effect. Instruments, which assume more, come last."""
        ways = ("backdoor", "general_adjustment", "frontdoor", "mediation", "id", "iv")
        offered = [way for way in ways if way in self.estimands]
        return next((way for way in offered if self.estimands[way] is not None), offered[0])

    def require(self, method: str) -> None:
        """Raise unless `method` identifies the effect."""
        if self.no_directed_path:
            return
        if method not in self.estimands:
            require_choice("start of method_name for this estimand:", method, self.estimands)
        if self.estimands[method] is None:
            raise cb.NotIdentifiable(why_not(self, method))

    def allows(self, covariates: Sequence[Name]) -> bool:
        """Whether adjusting for `covariates` gives the effect. Any outside the graph are noise."""
        nodes = [name for name in covariates if name in self.graph]
        return cb.is_adjustment_set(self.graph, self.x, self.y, nodes)

    def set_identifier_method(self, identifier_name: str) -> None:
        """DoWhy calls this before each estimate, so a stock model too raises and gives no None."""
        self.require(identifier_name)
        if identifier_name == "iv" and self.instruments_given:
            raise cb.QueryError(
                f"The instruments {braces(self.instrumental_variables)} hold only given "
                f"{braces(self.instruments_given)}, which DoWhy's estimators would ignore. Use "
                "causalbridge_dowhy.CausalModel, or the method name "
                f"'{CONDITIONAL_IV}.causalbridge_dowhy.NativeEstimator'."
            )
        super().set_identifier_method(identifier_name)
        if self.graph.selected and not self.no_directed_path:
            self._require_no_selection_bias(identifier_name)

    def _require_no_selection_bias(self, way: str) -> None:
        from causalbridge.dropin import Estimand as Native

        given = tuple(name for name in self.get_adjustment_set() if name in self.graph)
        native = partial(Native, x=self.x, y=self.y[0], graph=self.graph)
        if self.adjusts:
            estimand = native("adjustment", adjustment=given)
        elif way == "frontdoor":
            estimand = native("frontdoor", mediators=tuple(self.frontdoor_variables))
        elif way.startswith("iv"):
            movers, given = tuple(self.instrumental_variables), tuple(self.instruments_given)
            estimand = native("instrument", adjustment=given, instruments=movers)
        else:
            estimand = native("formula")
        estimand.require_no_selection_bias()

    def get_adjustment_set(self, key: str | None = None) -> Any:
        """The covariates of the method in use, or of `key`."""
        key = key or (self.identifier_method if self.adjusts else None)
        if key is None and self.identifier_method == CONDITIONAL_IV:
            return self.instruments_given + self.added_covariates
        return self._sets(key).get(key or self.default_backdoor_id, []) + self.added_covariates

    def set_adjustment_set(self, variables_arr: list[Name], key: str | None = None) -> None:
        if key is None and self.identifier_method and not self.adjusts:
            known = self.get_adjustment_set()
            self.added_covariates += [name for name in variables_arr if name not in known]
        else:
            key = key or self.identifier_method or "backdoor"
            self._sets(key)[key] = variables_arr

    if not hasattr(IdentifiedEstimand, "get_adjustment_set"):  # Their names before DoWhy 0.13.
        get_backdoor_variables, set_backdoor_variables = get_adjustment_set, set_adjustment_set

    def _sets(self, key: str | None) -> Any:
        is_general = str(key).startswith("general")
        return self.general_adjustment_variables if is_general else self.backdoor_variables

    def __deepcopy__(self, memo: dict[int, Any]) -> Estimand:
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if name not in ("identifier", "graph", "estimands"):
                setattr(twin, name, copy.deepcopy(value, memo))
        twin.estimands = dict(self.estimands or {})
        return twin

    def __str__(
        self, only_target_estimand: bool = False, show_all_backdoor_sets: bool = False
    ) -> str:
        if self.no_directed_path:
            return str(super().__str__())
        method, shown = self.default_method, copy.copy(self)
        hidden = [CONDITIONAL_IV, "general1", *([] if method in ("id", "iv") else ["id"])]
        if not only_target_estimand:
            shown.estimands = {k: v for k, v in self.estimands.items() if k not in hidden}
        shown.default_backdoor_id = None  # DoWhy marks a default only among numbered sets.
        text = str(IdentifiedEstimand.__str__(shown, only_target_estimand, show_all_backdoor_sets))
        if (self.estimands[method] is None or method == "iv") and not only_target_estimand:
            failed = "id" if "id" in self.estimands else method
            text += f"\n### Not identified\n{why_not(self, failed)}\n"
        return text
