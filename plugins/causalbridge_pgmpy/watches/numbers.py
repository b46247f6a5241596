"""Probabilities and estimates, and the calls that have no query."""

from itertools import islice, product
from typing import Any

from causalbridge.plugin import Claim, Unsupported, Watching, no_query, watches
from causalbridge.queries.estimation import EstimateQuery
from causalbridge.queries.inference import Probability
from causalbridge_pgmpy import networks
from causalbridge_pgmpy.graphs import from_library
from causalbridge_pgmpy.watches.criteria import inference

_MOST_CELLS = 32
"""How many entries of a distribution are judged."""


@watches(
    "pgmpy.inference.ExactInference:VariableElimination.query",
    "pgmpy.inference.ExactInference:BeliefPropagation.query",
    *inference("query"),
)
def query(call: Any) -> Watching:
    if getattr(call, "virtual_evidence", None) or getattr(call, "adjustment_set", None):
        raise Unsupported("it is given virtual evidence or a set to adjust for")
    network = networks.from_library(call.self.model)
    if network is None or network.kind != "discrete":
        raise Unsupported("only discrete Bayesian networks are checked")
    found = yield network
    for factor in found.values() if isinstance(found, dict) else [found]:
        states = [enumerate(factor.state_names[node]) for node in factor.variables]
        for cell in islice(product(*states), _MOST_CELLS):
            at, event = zip(*cell, strict=True)
            asked = dict(zip(factor.variables, event, strict=True))
            given, do = call.evidence, getattr(call, "do", None)
            yield Claim(Probability(asked, given, do), float(factor.values[at]))  # type: ignore[arg-type]


@watches(*inference("estimate_ate"))
def estimate_ate(call: Any) -> Watching:
    if call.estimator_type != "linear" or call.estimand_strategy != "smallest":
        raise Unsupported("only its default estimator and strategy are checked")
    effect = yield from_library(call.self)
    yield Claim(EstimateQuery(call.X, call.Y, call.data), float(effect))


@watches(
    "pgmpy.estimators.HillClimbSearch:HillClimbSearch.estimate",
    "pgmpy.estimators.TreeSearch:TreeSearch.estimate",
    "pgmpy.estimators.MmhcEstimator:MmhcEstimator.estimate",
    "pgmpy.estimators.ExhaustiveSearch:ExhaustiveSearch.estimate",
    "pgmpy.inference.ExactInference:VariableElimination.map_query",
    "pgmpy.inference.ApproxInference:ApproxInference.query",
    "pgmpy.base.DAG:DAG.from_lavaan",
    "pgmpy.base.DAG:DAG.active_trail_nodes",
    "pgmpy.base.DAG:DAG.local_independencies",
    "pgmpy.base.MAG:MAG.has_inducing_path",
)
def others(call: Any) -> Watching:
    yield from no_query(call)
