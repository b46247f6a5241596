"""Probabilities and estimates, and the calls that have no query."""

from itertools import islice, product
from typing import Any

import causalbridge as cb
from causalbridge.plugin import Claim, Unsupported, Watching, no_query, watches
from causalbridge.queries.dependence import IndependenceTest
from causalbridge.queries.estimation import EstimateQuery
from causalbridge.queries.inference import Probability
from causalbridge_pgmpy.calls.discovery import TESTS
from causalbridge_pgmpy.watches.criteria import inference
from causalbridge_pgmpy.watches.subjects import graph_of, network_of

_TESTS = {theirs: ours for ours, theirs in TESTS.items()}
_MOST_CELLS = 32
"""How many entries of a distribution are judged."""


@watches(
    "pgmpy.inference.ExactInference:VariableElimination.query",
    "pgmpy.inference.ExactInference:BeliefPropagation.query",
    *inference("query"),
)
def query(call: Any) -> Watching:
    if getattr(call, "virtual_evidence", None):
        raise Unsupported("it is given virtual evidence")
    network, do = network_of(call.self.model), getattr(call, "do", None)
    given = {node: _state(network, node, seen) for node, seen in (call.evidence or {}).items()}
    if do and call.adjustment_set is not None:
        graph = network.graph.replace(latents=())
        if given or not cb.is_adjustment_set(graph, list(do), call.variables, call.adjustment_set):
            raise Unsupported("the set that it is told to adjust for need not give the effect")
    found = yield network
    for factor in found.values() if isinstance(found, dict) else [found]:
        states = [enumerate(factor.state_names[node]) for node in factor.variables]
        for cell in islice(product(*states), _MOST_CELLS):
            at, event = zip(*cell, strict=True)
            asked = dict(zip(factor.variables, event, strict=True))
            yield Claim(Probability(asked, given, do), float(factor.values[at]))  # type: ignore[arg-type]


def _state(network: cb.Network, node: Any, seen: Any) -> Any:
    """It takes what is no state's name for a state's number."""
    states = network.states.get(node, ())
    return states[seen] if seen not in states and seen in range(len(states)) else seen


@watches(
    "pgmpy.models.BayesianNetwork:BayesianNetwork.get_state_probability",
    "pgmpy.models.DiscreteBayesianNetwork:DiscreteBayesianNetwork.get_state_probability",
)
def get_state_probability(call: Any) -> Watching:
    found = yield network_of(call.self)
    yield Claim(Probability(call.states), float(found))


@watches(
    *(f"pgmpy.ci_tests._base:_BaseCITest.{m}" for m in ("__call__", "is_independent", "run_test"))
)
def independence_test(call: Any) -> Watching:
    if (test := _TESTS.get(type(call.self).__name__)) is None:
        raise Unsupported(f"only these are compared: {', '.join(_TESTS)}")
    names = [call.X, call.Y, *call.Z]
    yield call.self.data[names]
    counted = None if test == "fisher-z" else names
    query = IndependenceTest(call.X, call.Y, call.Z, test=test, categorical=counted)
    yield Claim(query, float(call.self.p_value_), "ci_tests")


@watches(*inference("estimate_ate"))
def estimate_ate(call: Any) -> Watching:
    if (
        call.estimator_type != "linear"
        or call.estimand_strategy != "smallest"
        or vars(call).get("kwargs")
    ):
        raise Unsupported("only its default estimator and strategy are checked")
    effect = yield graph_of(call.self)
    yield Claim(EstimateQuery(call.X, call.Y, call.data), float(effect))


@watches(
    "pgmpy.estimators.HillClimbSearch:HillClimbSearch.estimate",
    "pgmpy.estimators.TreeSearch:TreeSearch.estimate",
    "pgmpy.estimators.MmhcEstimator:MmhcEstimator.estimate",
    "pgmpy.estimators.ExhaustiveSearch:ExhaustiveSearch.estimate",
    "pgmpy.inference.ExactInference:VariableElimination.map_query",
    "pgmpy.inference.ApproxInference:ApproxInference.query",
    "pgmpy.base.DAG:DAG.from_lavaan",
    "pgmpy.inference.ExactInference:BeliefPropagation.map_query",
    "pgmpy.models.BayesianNetwork:BayesianNetwork.predict",
    "pgmpy.models.BayesianNetwork:BayesianNetwork.predict_probability",
    "pgmpy.models.DiscreteBayesianNetwork:DiscreteBayesianNetwork.predict",
    "pgmpy.models.DiscreteBayesianNetwork:DiscreteBayesianNetwork.predict_probability",
    "pgmpy.base.ADMG:ADMG.get_ancestors",
    "pgmpy.base.AncestralBase:AncestralBase.from_dagitty",
    "pgmpy.base.MAG:MAG.has_inducing_path",
)
def others(call: Any) -> Watching:
    yield from no_query(call)
