"""pgmpy's estimates of an effect: `estimate_ate`, and the regressors of `prediction`."""

from typing import Any

from causalbridge import Graph
from causalbridge.plugin import Unsupported, handles, needs, subsets
from causalbridge.queries.estimation import SETS, EstimateQuery, Setting


def _method(name: str) -> Any:
    """The definition of a call that is this estimator. One that was asked for is left alone."""
    return lambda _, query: {"method": query.method or name}


def _setting(graph: Graph, query: EstimateQuery, method: str) -> Setting:
    if isinstance(setting := query.library_setting(graph, method), str):
        raise Unsupported(setting)
    return setting


@handles(EstimateQuery, "NaiveAdjustmentRegressor", honours=SETS, definition=_method("linear"))
def adjustment_regressor(graph: Graph, query: EstimateQuery) -> float:
    return _regressor("NaiveAdjustmentRegressor", _setting(graph, query, "linear"))


@handles(EstimateQuery, "DoubleMLRegressor", honours=SETS, definition=_method("doubly_robust"))
def double_ml_regressor(graph: Graph, query: EstimateQuery) -> float:
    return _regressor("DoubleMLRegressor", _setting(graph, query, "doubly_robust"), seed=0)


@handles(EstimateQuery, "NaiveIVRegressor", honours=SETS, definition=_method("2sls"))
def iv_regressor(graph: Graph, query: EstimateQuery) -> float:
    setting = _setting(graph, query, "2sls")
    if setting[2].adjustment:
        raise Unsupported("its first stage takes no covariates")
    return _regressor("NaiveIVRegressor", setting)


@handles(
    EstimateQuery,
    "CausalInference.estimate_ate",
    definition=_method("linear"),
    effort=lambda graph, _: subsets(len(graph.nodes), 2e-4 * len(graph.edges)),
)
def estimate_ate(graph: Graph, query: EstimateQuery) -> float:
    from causalbridge_pgmpy.graphs import causal_inference

    graph, table, estimand = _setting(graph, query, "linear")
    if graph.latents & graph.descendants(estimand.x) & graph.ancestors(estimand.y):
        raise Unsupported("it needs a column for each node on a causal path")
    if not all(name in table for name in graph.observed):
        raise Unsupported("it may use any observed node, and needs numbers with no gaps for each")
    inference = causal_inference(graph)
    try:
        return float(inference.estimate_ate(*estimand.x, estimand.y, table))
    except ValueError as error:
        if str(error).startswith("No valid adjustment set"):
            raise Unsupported("it needs a backdoor set for each edge on a causal path") from None
        raise


def _regressor(name: str, setting: Setting, **options: Any) -> float:
    """The mean gap between a regressor's predictions at 1 and at 0, given our sets as roles."""
    from causalbridge_pgmpy.graphs import bare

    graph, table, estimand = setting
    (x,), regressor, dag = estimand.x, needs(f"pgmpy.prediction:{name}"), bare(graph)
    roles = {"adjustment": estimand.adjustment, "instrument": estimand.instruments}
    for role, nodes in (roles | {"exposures": [x], "outcomes": [estimand.y]}).items():
        dag = dag.with_role(role, list(nodes))
    features = table[[x, *estimand.adjustment, *estimand.instruments]]
    fitted = regressor(dag, **options).fit(features, table[estimand.y])
    treated, control = (fitted.predict(features.assign(**{str(x): dose})) for dose in (1.0, 0.0))
    return float((treated - control).mean())
