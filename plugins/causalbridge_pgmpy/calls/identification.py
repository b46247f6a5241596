"""The rules of the do-calculus, by pgmpy's tests of separation."""

from causalbridge import Graph
from causalbridge.plugin import handles
from causalbridge.queries.identification import RuleApplies
from causalbridge_pgmpy.calls.separation import is_dconnected, is_mseparated


@handles(RuleApplies, "DAG.is_dconnected")
def rule_in_dag(graph: Graph, query: RuleApplies) -> bool:
    return is_dconnected(*query.separation(graph))


@handles(RuleApplies, "ADMG.is_mseparated", kinds=("dag", "admg"))
def rule_in_admg(graph: Graph, query: RuleApplies) -> bool:
    return is_mseparated(*query.separation(graph))
