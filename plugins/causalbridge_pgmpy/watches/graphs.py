"""Parsing, separation and equivalence."""

import re
from itertools import islice, product
from pathlib import Path
from typing import Any

import causalbridge as cb
from causalbridge.plugin import Claim, Unsupported, Watching, as_names, watches
from causalbridge.queries.equivalence import ConsistentExtension, Cpdag, MarkovEquivalent, Meek
from causalbridge.queries.reading import AsWritten, Reading
from causalbridge.queries.separation import (
    DSeparated,
    ImpliedIndependencies,
    Independence,
    MarkovBlanket,
    MinimalSeparator,
)
from causalbridge_pgmpy.watches.criteria import node_set
from causalbridge_pgmpy.watches.subjects import graph_of

_MOST_NODES = 32
"""How many of the nodes with an active trail are judged."""


def _observed_end(graph: cb.Graph, call: Any) -> None:
    if not graph.latents.isdisjoint((call.start, call.end)):
        raise Unsupported("it leaves out a latent end unless include_latents is set")


@watches("pgmpy.base.DAG:DAG.from_dagitty")
def from_dagitty(call: Any) -> Watching:
    text = Path(call.filename).read_text() if call.filename else call.string
    try:
        written = cb.graph(text)
    except cb.BridgeError:  # dagitty allows an undirected edge under "dag".
        written = cb.graph(re.sub(r"^\s*dag", "pdag", text))
    yield _holds((yield written))


@watches("pgmpy.base.DAG:DAG.to_dagitty")
def to_dagitty(call: Any) -> Watching:
    graph = graph_of(call.self)
    written = cb.graph((yield graph.rename({node: str(node) for node in graph.nodes})))
    yield Claim(AsWritten(), AsWritten().answer(written))


@watches("pgmpy.base.ADMG:ADMG.to_dag")
def admg_to_dag(call: Any) -> Watching:
    yield _holds((yield graph_of(call.self)))


def _holds(dag: Any) -> Claim:
    return Claim(AsWritten(), Reading(list(dag.edges()), frozenset(dag.latents)))


@watches("pgmpy.base.DAG:DAG.active_trail_nodes")
def active_trail_nodes(call: Any) -> Watching:
    graph, given = graph_of(call.self), as_names(call.observed)
    found = yield graph
    nodes = graph.nodes if call.include_latents else graph.observed
    for start, active in found.items():
        others = [node for node in nodes if node != start and node not in given]
        if blocked := [node for node in others if node not in active]:
            yield Claim(DSeparated(start, blocked, given), True)
        for node in islice(filter(active.__contains__, others), _MOST_NODES):
            yield Claim(DSeparated(start, node, given), False)


@watches("pgmpy.base.DAG:DAG.local_independencies")
def local_independencies(call: Any) -> Watching:
    found = yield graph_of(call.self)
    for each in found.get_assertions():
        yield Claim(DSeparated(each.event1, each.event2, each.event3), True)


@watches("pgmpy.base.DAG:DAG.is_dconnected")
def is_dconnected(call: Any) -> Watching:
    graph = graph_of(call.self)
    if not getattr(call, "include_latents", False):
        _observed_end(graph, call)
    connected = yield graph
    yield Claim(DSeparated(call.start, call.end, call.observed), not connected)


@watches("pgmpy.base.ADMG:ADMG.is_mseparated")
def is_mseparated(call: Any) -> Watching:
    separated = yield graph_of(call.self)
    yield Claim(DSeparated(call.nodes_u, call.nodes_v, call.conditional_set), bool(separated))


@watches("pgmpy.base.ADMG:ADMG.is_mconnected")
def is_mconnected(call: Any) -> Watching:
    connected = yield graph_of(call.self)
    yield Claim(DSeparated(call.nodes_u, call.nodes_v, call.conditional_set), not connected)


@watches("pgmpy.base.DAG:DAG.minimal_dseparator", none_on="adjacent")
def minimal_dseparator(call: Any) -> Watching:
    graph, any_node = graph_of(call.self), getattr(call, "include_latents", False)
    graph = graph.replace(latents=()) if any_node else graph
    _observed_end(graph, call)
    found = yield graph
    yield Claim(MinimalSeparator(call.start, call.end), node_set(found))


@watches("pgmpy.base.DAG:DAG.get_independencies")
def get_independencies(call: Any) -> Watching:
    if call.latex:
        raise Unsupported("its answer is LaTeX")
    graph = graph_of(call.self)
    found = yield graph.replace(latents=()) if call.include_latents else graph
    yield Claim(
        ImpliedIndependencies(),
        [
            Independence(a, b, frozenset(statement.event3))
            for statement in found.get_assertions()
            for a, b in product(as_names(statement.event1), as_names(statement.event2))
        ],
    )


@watches("pgmpy.base.DAG:DAG.get_markov_blanket")
def dag_blanket(call: Any) -> Watching:
    found = yield graph_of(call.self)
    yield Claim(MarkovBlanket(call.node), node_set(found))


@watches(
    "pgmpy.models.BayesianNetwork:BayesianNetwork.get_markov_blanket",
    "pgmpy.models.DiscreteBayesianNetwork:DiscreteBayesianNetwork.get_markov_blanket",
)
def network_blanket(call: Any) -> Watching:
    found = yield graph_of(call.self)
    yield Claim(MarkovBlanket(call.node, include_latents=True), node_set(found))


@watches("pgmpy.base.ADMG:ADMG.get_markov_blanket")
def admg_blanket(call: Any) -> Watching:
    found = yield graph_of(call.self)
    yield Claim(MarkovBlanket(call.nodes), node_set(found).difference(as_names(call.nodes)))


@watches("pgmpy.base.DAG:DAG.to_pdag")
def to_pdag(call: Any) -> Watching:
    found = yield graph_of(call.self).replace(latents=())
    yield Claim(Cpdag(), graph_of(found).replace(latents=()))


@watches("pgmpy.base.DAG:DAG.is_iequivalent")
def is_iequivalent(call: Any) -> Watching:
    equivalent = yield graph_of(call.self).replace(latents=())
    yield Claim(MarkovEquivalent(graph_of(call.model).replace(latents=())), bool(equivalent))


@watches("pgmpy.base.PDAG:PDAG.apply_meeks_rules")
def apply_meeks_rules(call: Any) -> Watching:
    if not call.apply_r4:
        raise Unsupported("without apply_r4 it promises only three of the rules")
    found = yield graph_of(call.self)
    yield Claim.of_graph(Meek(), lambda: graph_of(call.self if call.inplace else found))


@watches("pgmpy.base.DAG:PDAG.to_dag", "pgmpy.base.PDAG:PDAG.to_dag")
def to_dag(call: Any) -> Watching:
    graph = graph_of(call.self)
    if getattr(call, "required_edges", None) or cb.consistent_extension(graph) is None:
        raise Unsupported("no DAG need extend this graph, and then it orients at will")
    found = yield graph
    yield Claim.of_graph(ConsistentExtension(), lambda: graph_of(found))
