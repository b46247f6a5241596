"""Each call as a pgmpy user would write it, for the scripts that show its faults."""

from typing import Any

from causalbridge import Graph, Network
from causalbridge.queries.discovery import arrows

_INFERENCE = "from pgmpy.inference import CausalInference\nreturn CausalInference(graph)."
_OWN_CLASS = ("ADMG", "PDAG", "CausalInference")
# Every version of `CausalInference` takes a network, under one of these names.
_NETWORK = """\
from pgmpy import models
graph = (getattr(models, "DiscreteBayesianNetwork", None) or models.BayesianNetwork)()"""
_ROLES = """\
from pgmpy.identification import {identifier}
graph.with_role("exposures", {xs!r}, inplace=True)
graph.with_role("outcomes", {ys!r}, inplace=True)
"""
_ONE = """\
marked, found = {call}(graph)
return marked.get_role({role!r}) if found else None"""
_ALL = """\
marked, found = {call}(graph)
return [each.get_role({role!r}) for each in marked] if found else None"""
_PATTERN = 'return {{"directed": found.directed_edges, "undirected": found.undirected_edges}}'
_PC = """\
import networkx as nx
import pandas as pd
from pgmpy.causal_discovery import PC, ExpertKnowledge
def oracle(x, y, given, **_):
    return nx.is_d_separator(graph, {{x}}, {{y}}, set(given))
knowledge = ExpertKnowledge(forbidden_edges={forbidden!r}, required_edges={required!r})
search = PC(variant="stable", ci_test=oracle, max_cond_vars=len(graph), expert_knowledge=knowledge,
            enforce_expert_knowledge={enforce}, show_progress=False)
found = search.fit(pd.DataFrame({{name: [0.0, 1.0] for name in {columns!r}}})).causal_graph_
"""

_CALLS = {
    "DAG.is_dconnected": "return {{(a, b): graph.is_dconnected(a, b, {given!r}, True)"
    " for a in {xs!r} for b in {ys!r}}}",
    "ADMG.is_mseparated": "return graph.is_mseparated({xs!r}, {ys!r}, {given!r})",
    "DAG.minimal_dseparator": "return graph.minimal_dseparator({x!r}, {y!r})",
    "DAG.get_independencies": "return graph.get_independencies().get_assertions()",
    "DAG.get_markov_blanket": "return graph.get_markov_blanket({x!r})",
    "ADMG.get_markov_blanket": "return graph.get_markov_blanket({xs!r})",
    "CausalInference.is_valid_adjustment_set": _INFERENCE + "{method}({xs!r}, {ys!r}, {z!r})",
    "CausalInference.is_valid_backdoor_adjustment_set": _INFERENCE
    + "{method}({x!r}, {y!r}, {z!r})",
    **{
        f"CausalInference.get_{what}": _INFERENCE + "{method}({x!r}, {y!r})"
        for what in (
            "minimal_adjustment_set",
            "all_backdoor_adjustment_sets",
            "all_frontdoor_adjustment_sets",
            "ivs",
            "conditional_ivs",
        )
    },
    "Adjustment.validate": _ROLES
    + 'graph.with_role("adjustment", {z!r}, inplace=True)\nreturn Adjustment().validate(graph)',
    'Adjustment(variant="minimal").identify': _ROLES + _ONE,
    'Adjustment(variant="all").identify': _ROLES + _ALL,
    "Frontdoor().identify": _ROLES + _ONE,
    'Frontdoor(variant="all").identify': _ROLES + _ALL,
    "DAG.to_pdag": "found = graph.to_pdag()\n" + _PATTERN,
    "PDAG.apply_meeks_rules(apply_r4=True)": "found = graph.{method}\n" + _PATTERN,
    "PDAG.to_dag": "return graph.to_dag().edges",
    "DAG.is_iequivalent": "other = DAG({other!r})\nother.add_nodes_from(graph)\n"
    "return graph.is_iequivalent(other)",
    "PC.fit": _PC + _PATTERN,
    "PC(enforce_expert_knowledge=True).fit": _PC + _PATTERN,
    "CausalInference.estimate_ate": "import pandas as pd\ndata = pd.DataFrame({data!r})\n"
    + _INFERENCE
    + "estimate_ate({x!r}, {y!r}, data)",
}


def script(call: str, subject: Any, query: Any) -> str | None:
    if isinstance(subject, Network):
        return _probability(call, subject, query.spelt_as_in(subject))
    if call not in _CALLS:
        return None
    if query.name == "rule_applies":
        subject, query = query.separation(subject)
    identifier = "Frontdoor" if call.startswith("Frontdoor") else "Adjustment"
    values: dict[str, Any] = {key: list(names) for key, names in query.nodes().items()}
    for end in values.keys() & {"x", "y"}:
        values |= {f"{end}s": values[end], end: values[end][0]}
    if hasattr(query, "other"):
        values["other"] = _pairs(query.other, "->")
    if query.name == "oracle_pc":
        required, forbidden = arrows(problem := query.problem(subject))
        values |= {"required": required, "forbidden": forbidden, "enforce": "enforce" in call}
        values["columns"] = list(problem.data.nodes)
    if query.name == "estimate":
        subject, table, estimand = query.library_setting(subject, "linear")
        subject = subject.remove(nodes=set(subject.nodes) - subject.ancestors(estimand.variables))
        values["data"] = table.round(4).to_dict("list")
    values |= {"identifier": identifier, "role": identifier.lower(), "call": call}
    owner = call.partition(".")[0]
    built = _graph(subject, owner if owner in _OWN_CLASS else subject.kind.upper())
    return f"{built}\n{_CALLS[call].format(method=call.partition('.')[2], **values)}"


def _pairs(graph: Graph, mark: str) -> list[Any]:
    return [edge[::2] for edge in graph.edges if edge[1] == mark]


def _graph(graph: Graph, cls: str) -> str:
    directed = _pairs(graph, "->")
    arguments = f"{directed!r}, {_pairs(graph, '--')!r}" if cls == "PDAG" else ""
    made = f"from pgmpy.base import {cls}\ngraph = {cls}({arguments})"
    lines = [
        _NETWORK if cls == "CausalInference" else made,
        f"graph.add_nodes_from({list(graph.nodes)!r})",
    ]
    if cls == "ADMG":
        lines.append(f"graph.add_directed_edges({directed!r})")
        lines.append(f"graph.add_bidirected_edges({_pairs(graph, '<->')!r})")
    elif cls != "PDAG":
        lines.append(f"graph.add_edges_from({directed!r})")
    if graph.latents:
        lines.append(f"graph.latents = set({[n for n in graph.nodes if n in graph.latents]!r})")
    return "\n".join(lines)


def _probability(call: str, network: Network, query: Any) -> str:
    engine = call.partition(".")[0]
    lines = [
        "from pgmpy.factors.discrete import TabularCPD",
        f"from pgmpy.inference import {engine}",
        _graph(network.graph, "CausalInference"),
    ]
    for node, table in network.tables.items():
        *counts, size = table.probabilities.shape
        columns = table.probabilities.reshape(-1, size).T.tolist()
        states = {name: list(network.states[name]) for name in (node, *table.parents)}
        arguments = ", ".join(map(repr, [node, size, columns, list(table.parents), counts, states]))
        lines.append(f"graph.add_cpds(TabularCPD({arguments}))")
    do = f", do={dict(query.do)!r}" if query.do else ""
    asked = f"{list(query.event)!r}{do}, evidence={dict(query.given)!r}, show_progress=False"
    lines.append(f"joint = {engine}(graph).query({asked})")
    lines.append(f"return joint.get_value(**{dict(query.event)!r})")
    return "\n".join(lines)
