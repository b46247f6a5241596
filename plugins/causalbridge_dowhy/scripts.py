"""Each call as a DoWhy user would write it, for the scripts that show its faults."""

from typing import Any

from causalbridge import Graph
from causalbridge_dowhy.calls.estimation import METHODS, graph_of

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
_ESTIMATE = """\
import pandas as pd
from dowhy import CausalModel
data = pd.DataFrame({data!r})
model = CausalModel(data, {x!r}, {y!r}, graph=graph)
return model.estimate_effect(model.identify_effect(), method_name={method!r}).value"""
_ANSWERS = {
    "adjustment_set": 'estimand.estimands["backdoor"] and estimand.get_backdoor_variables()',
    "adjustment_sets": "list(estimand.backdoor_variables.values())",
    "identify": "estimand",
}


def script(call: str, subject: Any, query: Any) -> str | None:
    if not isinstance(subject, Graph):
        return None
    if query.name == "estimate":
        return _estimate(call, subject, query)
    if query.name == "rule_applies":
        subject, query = query.separation(subject)
    built = _built(subject)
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


def _built(dag: Graph) -> str:
    return _GRAPH.format(nodes=list(dag.nodes), edges=[edge[::2] for edge in dag.edges])


def _estimate(call: str, graph: Graph, query: Any) -> str:
    method = call.split('"')[1]
    _, table, estimand = query.library_setting(graph, METHODS[method])
    data = table[list(estimand.variables)].round(4).to_dict("list")
    asking = _ESTIMATE.format(data=data, x=list(query.x), y=list(query.y), method=method)
    return _built(graph_of(estimand).canonical_dag()) + asking
