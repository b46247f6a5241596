"""Estimates and counterfactuals, and the calls that have no query."""

from itertools import islice, product
from typing import Any

import causalbridge as cb
from causalbridge.plugin import Claim, Unsupported, Watching, as_names, no_query, watches
from causalbridge.queries.estimation import EstimateQuery
from causalbridge.queries.inference import Counterfactual
from causalbridge_dowhy.calls.estimation import METHODS
from causalbridge_dowhy.networks import line_of
from causalbridge_dowhy.watches.graphs import graph_of, in_model

_SAME_EFFECT = {"iv_instrument_name", "weighting_scheme", "num_simulations", "confidence_level"}
"""The `method_params` that leave it estimating the same thing."""
_MOST_VALUES = 32
"""How many values of a table of counterfactuals are judged."""


@watches(*in_model("estimate_effect"))
def estimate_effect(call: Any) -> Watching:
    model, estimand, name = call.self, call.identified_estimand, call.method_name
    method, params = (
        METHODS.get(str(name).replace("general_adjustment.", "backdoor.")),
        call.method_params or {},
    )
    if not method or params.keys() - _SAME_EFFECT:
        raise Unsupported("only DoWhy's own estimators, as they come, are checked")
    if not estimand.estimand_type.value.endswith("ate") or str(call.target_units) != "ate":
        raise Unsupported("only the total effect, averaged over all units, is checked")
    graph, x, y = graph_of(model), estimand.treatment_variable, estimand.outcome_variable
    data, dose = model._data[list(graph.observed)], _dose(call, method)
    products = _products(call, x, data) if method == "linear" else {}
    found = yield graph.replace(nodes=[*graph.nodes, *products])
    if found.value is None:
        raise Unsupported("it gave None, which is its way to say that it found no estimand")
    sets: dict[str, Any]
    if name.startswith("backdoor"):
        sets = {"adjust": [*estimand.get_backdoor_variables(), *products]}
    elif name.startswith("general"):
        sets = {"adjust": [*estimand.get_general_adjustment_variables(), *products]}
    elif name.startswith("iv"):
        chosen = params.get("iv_instrument_name")
        sets = {"instruments": chosen or estimand.get_instrumental_variables()}
    else:
        sets = {"frontdoor": estimand.get_frontdoor_variables()}
    query = EstimateQuery(x, y, data.assign(**products), method=method, **sets)
    handler = f'CausalModel.estimate_effect(method_name="{name}")'
    yield Claim(query, float(found.value) / dose, handler)


def _dose(call: Any, method: str) -> float:
    """A linear effect is judged for one unit of the treatment."""
    import numpy as np

    dose, *others = np.unique(np.subtract(call.treatment_value, call.control_value, dtype=float))
    usual = dose == 1 and not np.any(call.control_value)
    if others or not dose or not (usual or method == "linear"):
        raise Unsupported("these values of the treatment are not checked")
    return float(dose)


def _products(call: Any, treatments: Any, data: Any) -> dict[str, Any]:
    """Its regression's terms for effect modifiers. Centred, they leave the mean effect to x."""
    import pandas as pd

    model, names = call.self, call.effect_modifiers
    if names is None:
        names = model._graph.get_effect_modifiers(model._treatment, model._outcome)
    if not (names := [name for name in as_names(names) if name in model._data]):
        return {}
    modifiers = pd.get_dummies(model._data[names], drop_first=True).astype(float)
    centred = (modifiers - modifiers.mean()).items()
    pairs = product(treatments, centred)
    return {f"{x}:{name}": data[x].astype(float) * column for x, (name, column) in pairs}


@watches("dowhy.gcm.whatif:counterfactual_samples")
def counterfactual_samples(call: Any) -> Watching:
    theirs, seen = call.causal_model.graph, call.observed_data
    if seen is None or any(seen[node].dtype not in ("float64", "int64") for node in theirs):
        raise Unsupported("only observed units, in double precision, are checked")
    equations = {node: _equation(theirs, node) for node in theirs}
    world = yield cb.Network.on(cb.Graph(list(theirs.edges), list(theirs)), equations)
    asked = product(range(len(seen)), [node for node in theirs if node not in call.interventions])
    for row, node in islice(asked, _MOST_VALUES):
        given = {each: float(seen[each].iloc[row]) for each in theirs}
        # An intervention is the program's own function, so it is not called again.
        do = {each: float(world[each].iloc[row]) for each in call.interventions}
        answer = float(world[node].iloc[row])
        yield Claim(Counterfactual(node, given, do), answer, "gcm.counterfactual_samples")


def _equation(graph: Any, node: Any) -> cb.Linear:
    """With every node observed, the noise's distribution does not matter."""
    if not (parents := sorted(graph.predecessors(node))):
        return cb.Linear()
    mechanism = graph.nodes[node]["causal_mechanism"]
    additive = type(mechanism).__name__ == "AdditiveNoiseModel"
    if not (line := line_of(mechanism.prediction_model) if additive else None):
        raise Unsupported(f"only linear models are checked, and that of {node} is not")
    return cb.Linear(dict(zip(parents, line[0], strict=True)), line[1])


@watches(
    *(f"dowhy.causal_model:CausalModel.{m}" for m in ("refute_estimate", "refute_graph", "do")),
    "dowhy.causal_estimator:estimate_effect",
    "dowhy.api.causal_data_frame:CausalAccessor.do",
    "dowhy.gcm.whatif:interventional_samples",
    "dowhy.gcm.whatif:average_causal_effect",
    "dowhy.gcm.falsify:falsify_graph",
)
def others(call: Any) -> Watching:
    yield from no_query(call)
