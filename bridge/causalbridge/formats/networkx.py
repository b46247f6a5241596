"""networkx graphs, with marks, origins, roles, positions and the kind as attributes."""

from typing import Any

from causalbridge.errors import GraphError
from causalbridge.formats.attributes import arcs, assemble, flags
from causalbridge.graph.core import Graph


def from_networkx(g: Any) -> Graph:
    """The graph that `g` holds. An edge with no "mark" is directed, or undirected if `g` is."""
    if not hasattr(g, "is_directed"):
        raise GraphError(f"A {type(g).__name__} is no graph. Give networkx's graph itself.")
    plain = "->" if g.is_directed() else "--"
    edges = [(a, data.get("mark", plain), b) for a, b, data in g.edges(data=True)]
    arrows = {(a, b) for a, mark, b in edges if mark == "->" and a != b}
    for a, mark, b in edges:
        if mark == "->" and (b, a) in arrows:
            raise GraphError(
                f"The graph has a cycle: {a} -> {b} -> {a}. Remove one of the two edges, or give "
                'both the attribute mark="--" if they stand for an undirected edge, or mark="<->" '
                "for a hidden common cause."
            )
    origins = ((e, of) for e, (*_, of) in zip(edges, g.edges(data="origin"), strict=True) if of)
    return assemble(dict(g.nodes(data=True)), edges, g.graph.get("kind"), origins)


def to_networkx(graph: Graph) -> Any:
    """A `DiGraph`, or for an ADMG a `MultiDiGraph`, from which `from_networkx` recovers `graph`.

    >>> g = to_networkx(Graph([("U", "X"), ("X", "<->", "Y")], latents="U"))
    >>> g.nodes["U"], list(g.edges(data="mark"))
    ({'observed': 'no'}, [('U', 'X', None), ('X', 'Y', '<->'), ('Y', 'X', '<->')])
    """
    import networkx as nx

    g = (nx.MultiDiGraph if graph.kind == "admg" else nx.DiGraph)(kind=graph.kind)
    for name in graph.nodes:
        data: dict[str, Any] = {"observed": "no" if name in graph.latents else "yes"}
        data |= {flag: True for flag in flags(graph, name) if flag != "latent"}
        if name in graph.positions:
            data["pos"] = graph.positions[name]
        g.add_node(name, **data)
    g.add_edges_from(arcs(graph))
    return g
