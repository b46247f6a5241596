"""``fci``: the native PAG, as a ``GeneralGraph`` and its annotated edges."""

from typing import Any

import networkx as nx
import numpy as np
from causallearn.graph.Edge import Edge
from causallearn.search.ConstraintBased import FCI as library

import causalbridge as cb
from causalbridge.dropin import adjacency_search, complete_fci, instead_of, is_visible
from causalbridge_causallearn.dropin import covered, objects


@instead_of(library.fci, covered.FCI)
def fci(
    dataset: Any,
    independence_test_method: str,
    alpha: float,
    depth: int,
    background_knowledge: Any,
    node_names: list[str] | None,
) -> tuple[Any, list[Any]]:
    """causal-learn's ``fci``, computed natively. It returns a ``GeneralGraph`` and its edges."""
    columns, nodes = objects.read_for_test(dataset, node_names, independence_test_method)
    required, forbidden = objects.read_knowledge(background_knowledge, nodes)
    test, apart = covered.TESTS[independence_test_method](columns), forbidden & forbidden.T
    search = adjacency_search(test, alpha, None if depth == -1 else depth, apart)
    pag = complete_fci(search, required, forbidden, beyond_colliders=True).graph

    marks = cb.to_matrix(pag, "causal-learn", allow_loss=True).to_numpy(int, copy=True)
    graph = objects.general_graph(nodes, marks)
    graph.set_pag(True)
    for place, node in enumerate(nodes):
        node.add_attribute("id", place)
    edges = {(a, b): graph.get_edge(nodes[a], nodes[b]) for a, b in np.argwhere(np.triu(marks))}
    onward = nx.DiGraph((marks != 0) & (marks != objects.ARROW))
    for a, b in np.argwhere((marks == objects.TAIL) & (marks.T == objects.ARROW)).tolist():
        onward.remove_edge(a, b)
        indirect = nx.has_path(onward, a, b)
        onward.add_edge(a, b)
        edges[min(a, b), max(a, b)].properties += [
            Edge.Property.pd if indirect else Edge.Property.dd,
            Edge.Property.nl if is_visible(pag, pag.nodes[a], pag.nodes[b]) else Edge.Property.pl,
        ]
    return graph, list(edges.values())
