"""From a method name to the estimator that gives what it promises."""

import inspect
from typing import Any

import pandas as pd
from dowhy.causal_estimator import CausalEstimator
from dowhy.causal_estimators import get_class_object

import causalbridge as cb
from causalbridge.plugin import Name, as_names, braces, require_choice
from causalbridge_dowhy.dropin import arms
from causalbridge_dowhy.dropin.estimand import CONDITIONAL_IV, Estimand
from causalbridge_dowhy.dropin.estimator import is_numeric
from causalbridge_dowhy.dropin.graphs import in_order
from causalbridge_dowhy.dropin.identifier import use_instruments
from causalbridge_dowhy.dropin.native import OPTIONS, Discontinuity, NativeEstimator, NoEffect
from causalbridge_dowhy.dropin.regression import GeneralizedLinearModel, LinearRegression
from causalbridge_dowhy.dropin.two_stage import TwoStage

_ADJUSTING = {
    "linear_regression": LinearRegression,
    "generalized_linear_model": GeneralizedLinearModel,
    "propensity_score_matching": arms.PropensityMatching,
    "propensity_score_stratification": arms.PropensityStratification,
    "propensity_score_weighting": arms.PropensityWeighting,
    "distance_matching": arms.DistanceMatching,
    "doubly_robust": arms.DoublyRobust,
}
_LINEAR = ("two_stage_regression", "linear_regression")
_INSTRUMENTAL = ("instrumental_variable", "regression_discontinuity", *_LINEAR)
_NATIVE = ("native", "causalbridge_dowhy.NativeEstimator")
_NATIVE_PARAMS = (
    *("method", *OPTIONS, "iv_instrument_name", "init_params", "fit_params"),
    *inspect.signature(CausalEstimator).parameters,
)


def make_estimator(
    estimand: Estimand,
    method_name: str | None,
    params: dict[str, Any],
    data: pd.DataFrame,
    target_units: Any,
) -> Any:
    """The estimator, with `estimand` as its own. `params` are for its constructor."""
    if estimand.no_directed_path:
        estimand.identifier_method, estimand.backdoor_variables = "backdoor", {"backdoor": []}
        return NoEffect(estimand, **params)
    way, _, name = (method_name or estimand.default_method).partition(".")
    name = name.removeprefix("dowhy.") or "native"
    if "." not in name or name in _NATIVE:
        params = params | params.get("init_params", {})
    if name in _NATIVE and way != "mediation":
        for key in params:
            require_choice("entry of method_params", key, _NATIVE_PARAMS)
    estimand.require(way)
    if way.startswith("iv"):
        _choose_instruments(estimand, params.get("rd_variable_name"), params)
        way = CONDITIONAL_IV if estimand.instruments_given else "iv"
    estimand.set_identifier_method(way)

    if "." in name and name not in _NATIVE:
        return _third_party(estimand, name, params)
    estimator, more = _choice(estimand, way, name, data, target_units)
    return estimator(estimand, **more | params)


def _choice(
    estimand: Estimand, way: str, name: str, data: pd.DataFrame, target_units: Any
) -> tuple[Any, dict[str, Any]]:
    if name in _NATIVE:
        return TwoStage if way == "mediation" else NativeEstimator, {}
    offered = _INSTRUMENTAL if way.startswith("iv") else () if way == "id" else _LINEAR
    require_choice(
        f"estimator for {way!r}:", name, [*(_ADJUSTING if estimand.adjusts else offered), "native"]
    )
    if way.startswith("iv"):
        is_local = name == "regression_discontinuity"
        return Discontinuity if is_local else NativeEstimator, {"method": "2sls"}
    if way == "frontdoor":
        mediators = estimand.frontdoor_variables
        is_simple = len(mediators) == len(estimand.x) == 1 and is_numeric(data[mediators[0]])
        return TwoStage if is_simple else NativeEstimator, {}
    if way == "mediation":
        return TwoStage, {}
    covariates = estimand.get_adjustment_set()
    if name == "doubly_robust" and (not covariates or str(target_units) != "ate"):
        return NativeEstimator, {"method": "doubly_robust"}
    # DoWhy refuses an empty set; and where rows tie, it matches them all to the same one.
    if ("propensity" in name or "matching" in name) and (
        not covariates or ("matching" in name and _mostly_tied(data[covariates]))
    ):
        method = "matching" if covariates else "stratification"
        native = (
            arms.TiedPropensityMatching if covariates and "propensity" in name else NativeEstimator
        )
        return native, {"method": method, "need_conditional_estimates": False}
    return _ADJUSTING[name], {}


def _mostly_tied(covariates: pd.DataFrame) -> bool:
    return bool(covariates.duplicated().mean() > 0.9)


def _third_party(estimand: Estimand, name: str, params: dict[str, Any]) -> Any:
    """EconML's estimators, CausalML's and the user's own run as they do in DoWhy."""
    package, way = name.partition(".")[0], estimand.identifier_method
    takes_instruments = way.startswith("iv") and ".iv." in name
    if package in ("econml", "causalml") and not (estimand.adjusts or takes_instruments):
        raise cb.QueryError(
            f"{name} adjusts for covariates, so it cannot estimate the {way!r} estimand. "
            f"Use 'backdoor.{name}' or '{way}.native'."
        )
    params = params | {f"{package}_estimator": name}
    return get_class_object(package, name)(estimand, **params)


def _choose_instruments(estimand: Estimand, running: Name | None, params: dict[str, Any]) -> None:
    """Keep the instruments that were named, if any were, once the graph has vouched for them."""
    named = list(as_names(running or params.get("iv_instrument_name")))
    if not named and estimand.graph.latents.isdisjoint(estimand.instrumental_variables):
        return
    graph = estimand.graph
    needs = dict(cb.instruments(graph, estimand.x, estimand.y))
    named = named or [name for name in estimand.instrumental_variables if name in needs]
    for name in named or estimand.instrumental_variables:
        if name not in needs:
            raise cb.NotIdentifiable(
                f"{name!r} is not an observed instrument for the effect of {braces(estimand.x)} on "
                f"{braces(estimand.y)}. The graph's are {braces(needs)}."
            )
    if len({needs[name] for name in named}) > 1:
        raise cb.QueryError(
            f"The instruments {braces(named)} must be given different nodes. Name one at a time."
        )
    use_instruments(estimand, named, in_order(graph, needs[named[0]]))
