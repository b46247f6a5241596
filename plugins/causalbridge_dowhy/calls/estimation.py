"""DoWhy's estimators, each given the same set as the native engine."""

from functools import partial
from typing import Any

from causalbridge import Graph
from causalbridge.plugin import Unsupported, handles, subsets
from causalbridge.queries.estimation import SETS, EstimateQuery
from causalbridge.queries.instruments import Instruments

METHODS = {
    "backdoor.linear_regression": "linear",
    "backdoor.propensity_score_weighting": "weighting",
    "backdoor.propensity_score_matching": "matching",
    "backdoor.propensity_score_stratification": "stratification",
    "iv.instrumental_variable": "2sls",
    "frontdoor.two_stage_regression": "frontdoor",
}


def _definition(method: str, graph: Graph, query: EstimateQuery) -> dict[str, Any]:
    """On example data, use the instruments that DoWhy would pick, so a user can repeat the call."""
    fixed = {"method": query.method or method}
    if method != "2sls" or query.data is not None or query.instruments is not None:
        return fixed
    parents = {parent for x in query.x for parent in graph.parents(x)}
    valid = Instruments(query.x, query.y, conditional=False).answer(graph)
    if not (own := [node for node, _ in valid if node in parents]):
        raise Unsupported("no parent of the treatment is an instrument")
    return fixed | {"instruments": own}


def _register(method_name: str, method: str) -> None:
    @handles(
        EstimateQuery,
        f'CausalModel.estimate_effect(method_name="{method_name}")',
        honours=SETS,
        definition=partial(_definition, method),
        effort=lambda graph, _: subsets(max(map(len, map(graph.parents, graph.nodes))), 1e-4),
    )
    def estimate_effect(graph: Graph, query: EstimateQuery) -> float:
        from causalbridge_dowhy.graphs import causal_model

        if isinstance(setting := query.library_setting(graph, method), str):
            raise Unsupported(setting)
        _, table, estimand = setting
        if "propensity" in method_name and not estimand.adjustment:
            raise Unsupported("it needs at least one covariate")
        if "propensity" in method_name and table[estimand.x[0]].nunique() > 2:
            raise Unsupported("it needs a binary treatment")
        table = table[list(estimand.variables)].copy()
        model = causal_model(graph_of(estimand), estimand.x, query.y, table)
        identified = model.identify_effect(proceed_when_unidentifiable=True)
        return float(model.estimate_effect(identified, method_name=method_name).value)


def graph_of(estimand: Any) -> Graph:
    """The smallest graph in which DoWhy can find no set but the one that is compared."""
    (x,), y = estimand.x, estimand.y
    if estimand.strategy == "adjustment":
        return Graph([(x, y), *((z, end) for z in estimand.adjustment for end in (x, y))])
    if estimand.adjustment or len(estimand.mediators) > 1:
        raise Unsupported("it takes no covariates, and one mediator at most")
    arrows = [(x, m) for m in estimand.mediators] + [(m, y) for m in estimand.mediators or [x]]
    return Graph([*arrows, *((z, x) for z in estimand.instruments), (x, "<->", y)])


for _call in METHODS.items():
    _register(*_call)
