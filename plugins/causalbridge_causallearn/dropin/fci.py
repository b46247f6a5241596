"""``fci``: the native PAG, as a ``GeneralGraph`` and its annotated edges."""

from typing import Any

import numpy as np
from causallearn.graph.Edge import Edge
from causallearn.search.ConstraintBased import FCI as library

import causalbridge as cb
from causalbridge.queries.stages.adjacency import Adjacencies
from causalbridge.queries.stages.options import instead_of
from causalbridge.queries.stages.pags import arrow_properties, partial_ancestral_graph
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
    required, forbidden = objects.known_arrows(background_knowledge, nodes)
    test, apart = covered.TESTS[independence_test_method](columns), forbidden & forbidden.T
    search = Adjacencies(test, alpha, None if depth == -1 else depth, apart)
    pag = partial_ancestral_graph(search, required, forbidden)

    marks = cb.to_matrix(pag, "causal-learn", allow_loss=True).to_numpy(int, copy=True)
    graph = objects.general_graph(nodes, marks)
    graph.set_pag(True)
    for place, node in enumerate(nodes):
        node.add_attribute("id", place)
    edges = {(a, b): graph.get_edge(nodes[a], nodes[b]) for a, b in np.argwhere(np.triu(marks))}
    for a, b, direct, visible in arrow_properties(pag):
        edges[min(a, b), max(a, b)].properties += [
            Edge.Property.dd if direct else Edge.Property.pd,
            Edge.Property.nl if visible else Edge.Property.pl,
        ]
    return graph, list(edges.values())
