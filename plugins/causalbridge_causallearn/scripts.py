"""Each call as a causal-learn user would write it, for the scripts that show its faults."""

from typing import Any

from causalbridge import Graph
from causalbridge.queries.discovery import arrows

_GRAPH = """\
from causallearn.graph.{cls} import {cls}
from causallearn.graph.GraphNode import GraphNode
node = {{name: GraphNode(name) for name in {nodes!r}}}
graph = {cls}(list(node.values()))
for a, b in {directed!r}:
    graph.add_directed_edge(node[a], node[b])
"""
_UNDIRECTED = """\
from causallearn.graph.Edge import Edge
from causallearn.graph.Endpoint import Endpoint
for a, b in {!r}:
    graph.add_edge(Edge(node[a], node[b], Endpoint.TAIL, Endpoint.TAIL))
"""
_EDGES = "\nreturn [str(edge) for edge in found.get_graph_edges()]"
_CALLS = {
    "is_dseparated_from": "given = [node[name] for name in {given!r}]\n"
    "return all(graph.is_dseparated_from(node[a], node[b], given) for a in {x!r} for b in {y!r})",
    "get_sepset": "found = graph.get_sepset(node[{x[0]!r}], node[{y[0]!r}])\n"
    "return found and [each.get_name() for each in found]",
    "dag2cpdag": "from causallearn.utils.DAG2CPDAG import dag2cpdag\nfound = dag2cpdag(graph)"
    + _EDGES,
    "pdag2dag": "from causallearn.utils.PDAG2DAG import pdag2dag\nfound = pdag2dag(graph)" + _EDGES,
    "dag2pag": "from causallearn.utils.DAG2PAG import dag2pag\n"
    "found = dag2pag(graph, [node[name] for name in {latents!r}])" + _EDGES,
    "Dag.dag2pag": "found = graph.dag2pag([node[name] for name in {observed!r}])" + _EDGES,
}
_SEARCH = """\
import networkx as nx
import numpy as np
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.{module} import {call}
from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge
observed, latent = {observed!r}, {latents!r}
place = (observed + latent).index
truth = nx.DiGraph([(place(a), place(b)) for a, b in {directed!r}])
truth.add_nodes_from(range(len(observed + latent)))
known = {knowledge}
data = np.zeros((len(observed), len(observed)))  # The graph answers the tests.
found = {call}(data, {test}="d_separation", true_dag=truth, background_knowledge=known,
               node_names=observed, show_progress=False){result}"""


def script(call: str, subject: Any, query: Any) -> str | None:
    if not isinstance(subject, Graph):
        return None
    if query.name == "rule_applies":
        subject, query = query.separation(subject)
    values: dict[str, Any] = {key: list(names) for key, names in query.nodes().items()} | {
        "directed": [edge[::2] for edge in subject.edges if edge[1] == "->"],
        "observed": list(subject.observed),
        "latents": [name for name in subject.nodes if name in subject.latents],
    }
    if call in ("pc", "fci"):
        return _search(call, query.problem(subject), values)
    if not (asking := _CALLS.get(call) or _CALLS.get(call.partition(".")[2])):
        return None
    cls = "GeneralGraph" if call.startswith(("GeneralGraph", "pdag")) else "Dag"
    built = _GRAPH.format(cls=cls, nodes=list(subject.nodes), **values)
    if undirected := [edge[::2] for edge in subject.edges if edge[1] == "--"]:
        built += _UNDIRECTED.format(undirected)
    return built + asking.format(**values)


def _search(call: str, problem: Any, values: dict[str, Any]) -> str:
    additions = [
        f"\nknown.add_{kind}_by_node(GraphNode({a!r}), GraphNode({b!r}))"
        for kind, pairs in zip(("required", "forbidden"), arrows(problem), strict=True)
        for a, b in pairs
    ]
    test, result = ("indep_test", ".G") if call == "pc" else ("independence_test_method", "[0]")
    knowledge = "".join(["BackgroundKnowledge()", *additions]) if additions else "None"
    values |= {"observed": list(problem.data.nodes), "knowledge": knowledge}
    return (
        _SEARCH.format(module=call.upper(), call=call, test=test, result=result, **values) + _EDGES
    )
