"""The rules of the do-calculus, by causal-learn's test of separation."""

from causalbridge import Graph
from causalbridge.plugin import handles
from causalbridge.queries.identification import RuleApplies
from causalbridge_causallearn.calls.criteria import separated


@handles(RuleApplies, "GeneralGraph.is_dseparated_from")
def rule_applies(graph: Graph, query: RuleApplies) -> bool:
    return separated(*query.separation(graph))
