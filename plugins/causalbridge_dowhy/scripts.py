"""Each call as a DoWhy user would write it, for the scripts that show its faults."""

from typing import Any

from causalbridge import Graph

_GRAPH = """\
import networkx as nx
graph = nx.DiGraph()
graph.add_nodes_from({nodes!r})
graph.add_edges_from({edges!r})
"""
_TEST = """\
from dowhy.graph import {function}
return {function}(graph, {x!r}, {y!r}, {z!r})"""
_ESTIMAND = """\
import pandas as pd
from dowhy import CausalModel
data = pd.DataFrame(0.0, range(2), {observed!r})  # A node with no column is latent.
estimand = CausalModel(data, {x!r}, {y!r}, graph=graph).{call}
return {answer}"""
_ANSWERS = {
    "adjustment_set": 'estimand.get_backdoor_variables() if estimand.estimands["backdoor"] else None',
    "adjustment_sets": "list(estimand.backdoor_variables.values())",
    "identify": "estimand",
}


def script(call: str, subject: Any, query: Any) -> str | None:
    if not isinstance(subject, Graph) or query.name == "estimate":
        return None
    if query.name == "rule_applies":
        subject, query = query.separation(subject)
    edges = [edge[::2] for edge in subject.edges]
    built = _GRAPH.format(nodes=list(subject.nodes), edges=edges)
    ends = {"x": list(query.x), "y": list(query.y)}
    if call.startswith("graph."):
        z = list(query.given if query.name == "d_separated" else query.z)
        return built + _TEST.format(function=call.removeprefix("graph."), z=z, **ends)
    identify, _, getter = call.removeprefix("CausalModel.").partition(".")
    answer = f"estimand.{getter}()" if getter else _ANSWERS.get(query.name)
    observed = list(subject.observed)
    return answer and built + _ESTIMAND.format(
        observed=observed, call=identify, answer=answer, **ends
    )
