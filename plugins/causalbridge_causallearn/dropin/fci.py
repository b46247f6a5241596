"""``fci``: the native PAG, as a ``GeneralGraph`` and its annotated edges."""

from typing import Any

import numpy as np
import pandas as pd
from causallearn.graph.Edge import Edge
from causallearn.search.ConstraintBased import FCI as library

import causalbridge as cb
from causalbridge.queries.stages.options import instead_of
from causalbridge.queries.stages.pags import is_visible
from causalbridge_causallearn.dropin import covered, objects
from causalbridge_causallearn.dropin.objects import ARROW, TAIL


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
    names = columns.names
    required, forbidden = (
        [(names[a], names[b]) for a, b in np.argwhere(arrows).tolist()]
        for arrows in objects.known_arrows(background_knowledge, nodes)
    )

    def search(required: list[Any]) -> Any:
        return cb.discover(
            pd.DataFrame(columns.values.T, columns=names),
            "fci",
            alpha=alpha,
            test=covered.TESTS[independence_test_method].name,
            depth=None if depth == -1 else depth,
            colliders="union",
            knowledge=cb.Knowledge(required, forbidden),
            categorical=columns.named(columns.categorical),
        )

    found = search(required)
    # In causal-learn a required edge is directed if the tests keep it, and is not added.
    if (kept := [pair for pair in required if pair not in found.separations]) != required:
        found = search(kept)
    marks = cb.to_matrix(found.graph, "causal-learn", allow_loss=True).to_numpy(int, copy=True)
    graph = objects.general_graph(nodes, marks)
    graph.set_pag(True)
    for place, node in enumerate(nodes):
        node.add_attribute("id", place)
    return graph, _edges(graph, found.graph)


def _edges(graph: Any, pag: cb.Graph) -> list[Any]:
    """The edges. Each arrow says whether it is surely direct, and surely has no hidden cause."""
    marks, edges = graph.graph, []
    steps = (marks != 0) & (marks != ARROW)
    onward = [np.flatnonzero(row).tolist() for row in steps]
    for pair in np.argwhere(np.triu(marks)).tolist():
        edges.append(edge := graph.get_edge(*(graph.nodes[k] for k in pair)))
        a, b = graph.node_map[edge.node1], graph.node_map[edge.node2]
        if (marks[a, b], marks[b, a]) == (TAIL, ARROW):
            reached = [node for node in onward[a] if node != b]
            seen = {a, *reached}
            for node in reached:
                reached += (further := set(onward[node]) - seen)
                seen |= further
            visible = is_visible(pag, pag.nodes[a], pag.nodes[b])
            edge.properties += [
                Edge.Property.pd if b in seen else Edge.Property.dd,
                Edge.Property.nl if visible else Edge.Property.pl,
            ]
    return edges
