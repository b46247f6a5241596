"""DoWhy's ID algorithm, and the rules of the do-calculus by its test of separation."""

from typing import Any

from causalbridge import Formula, Graph
from causalbridge.plugin import Unsupported, handles
from causalbridge.queries.identification import (
    Identification,
    Identify,
    RuleApplies,
    Term,
    product,
    summed,
)
from causalbridge_dowhy.calls.criteria import check_dseparation
from causalbridge_dowhy.graphs import causal_model


@handles(Identify, 'CausalModel.identify_effect(method_name="id-algorithm")')
def id_algorithm(graph: Graph, query: Identify) -> Identification:
    if query.given:
        raise Unsupported("it takes no conditional effect")
    found = causal_model(graph, query.x, query.y).identify_effect(method_name="id-algorithm")
    return query.claim(graph, formula(found))


@handles(RuleApplies, "graph.check_dseparation")
def rule_applies(graph: Graph, query: RuleApplies) -> bool:
    return check_dseparation(*query.separation(graph))


def formula(expression: Any) -> Formula | None:
    """An ``IDExpression`` as DoWhy prints it, where a `None` anywhere means not identifiable."""
    if expression is None:
        return None
    if isinstance(expression, dict):
        return Term(tuple(expression["outcome_vars"]), tuple(expression["condition_vars"]))
    factors = [formula(part) for part in expression.get_val("prod")]
    if None in factors:
        return None
    return summed(expression.get_val("sum"), product(filter(None, factors)))
