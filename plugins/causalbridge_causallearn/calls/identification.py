"""The rules of the do-calculus, by causal-learn's test of separation."""

from itertools import product

from causalbridge import Graph
from causalbridge.plugin import handles
from causalbridge.queries.identification import RuleApplies
from causalbridge_causallearn.graphs import build


@handles(RuleApplies, "GeneralGraph.is_dseparated_from")
def rule_applies(graph: Graph, query: RuleApplies) -> bool:
    cut, question = query.separation(graph)
    theirs, nodes = build(cut, as_dag=False)
    given = [nodes[name] for name in question.given]
    pairs = product(question.x, question.y)
    return all(theirs.is_dseparated_from(nodes[a], nodes[b], given) for a, b in pairs)
