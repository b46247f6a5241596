"""pgmpy's graphs, both ways."""

from typing import Any

import causalbridge as cb
from causalbridge.plugin import ENDS, ROLES, Edge, Name, edge_between, needs, ordered, pattern

_ROLE_NAMES = dict(
    zip(ROLES, ("latents", "exposures", "outcomes", "adjustment", "selected"), strict=True)
)


def to_library(graph: cb.Graph) -> Any:
    """A ``DAG``, ``ADMG``, ``PDAG`` or ``MAG``; for a PAG, an ``AncestralBase``."""
    import pgmpy  # noqa: F401  So that a missing library is not taken for a missing class.

    theirs = bare(graph)
    theirs.graph["kind"] = graph.kind
    if graph.origins:
        theirs.graph["origins"] = dict(graph.origins)
    for role in ROLES[1:] if hasattr(theirs, "with_role") else ():
        theirs.with_role(_ROLE_NAMES[role], ordered(getattr(graph, role)), inplace=True)
    for node, position in graph.positions.items():
        theirs.nodes[node]["pos"] = position
    return theirs


def bare(graph: cb.Graph, kind: str | None = None) -> Any:
    """pgmpy's graph with no role but the latents, as of `kind` if that is given."""

    def marked(wanted: str) -> list[tuple[Name, Name]]:
        return [(a, b) for a, mark, b in graph.edges if mark == wanted]

    # Nodes go in by name, as the constructors drop isolated ones.
    match kind or graph.kind:
        case "dag":
            theirs = needs("pgmpy.base:DAG")()
            theirs.add_nodes_from(graph.nodes)
            theirs.add_edges_from(marked("->"))
        case "admg":
            theirs = needs("pgmpy.base:ADMG")()
            theirs.add_nodes_from(graph.nodes)
            theirs.add_directed_edges(marked("->"))
            theirs.add_bidirected_edges(marked("<->"))
        case "pdag" | "cpdag":
            theirs = needs("pgmpy.base:PDAG")(marked("->"), marked("--"))
            theirs.add_nodes_from(graph.nodes)
        case _:
            theirs = needs(f"pgmpy.base:{'MAG' if graph.kind == 'mag' else 'AncestralBase'}")()
            theirs.add_nodes_from(graph.nodes)
            for a, mark, b in graph.edges:
                theirs.add_edge(a, b, *ENDS[mark])
    theirs.latents = set(graph.latents)
    return theirs


def causal_inference(graph: cb.Graph) -> Any:
    """pgmpy's ``CausalInference`` on a DAG."""
    from pgmpy import models
    from pgmpy.inference import CausalInference

    try:
        return CausalInference(bare(graph))
    except NotImplementedError:  # Before 1.1 it takes only a network.
        network = (getattr(models, "DiscreteBayesianNetwork", None) or models.BayesianNetwork)()
        network.add_nodes_from(graph.nodes)
        network.add_edges_from(edge[::2] for edge in graph.edges)
        network.latents = set(graph.latents)
        return CausalInference(network)


def from_library(obj: Any) -> cb.Graph:
    """The graph of any pgmpy graph or model, fitted discovery estimator, or inference object."""
    for holder in ("causal_graph_", "model"):
        obj = getattr(obj, holder, obj)
    classes = {cls.__name__ for cls in type(obj).__mro__}
    if "SEMGraph" in classes:
        errors = [(a, "<->", b) for a, b in obj.err_graph.edges]
        return cb.Graph([*obj.graph.edges, *errors], list(obj.graph), latents=obj.latents)
    if "Graph" not in classes:
        raise cb.GraphError(f"This {type(obj).__name__} holds no graph. Fit it first.")
    if "DynamicBayesianNetwork" in classes:
        names = {node: f"{node[0]}_{node[1]}" for node in obj}
        return cb.Graph([(names[a], names[b]) for a, b in obj.edges], list(names.values()))

    roles = {
        ours: obj.get_role(theirs)
        for ours, theirs in _ROLE_NAMES.items()
        if hasattr(obj, "get_role")
    }
    graph = cb.Graph(
        _edges(obj, classes),
        list(obj.nodes),
        kind=_kind(obj, classes),
        positions={node: at for node, at in obj.nodes(data="pos") if at is not None},
        **roles | {"latents": getattr(obj, "latents", ())},
    )
    # An edge may have been taken out since the graph was ours.
    origins = obj.graph.get("origins", {})
    graph = graph.with_origins({edge: origins[edge] for edge in graph.edges if edge in origins})
    return pattern(graph) if "PDAG" in classes and obj.graph.get("kind") != "pdag" else graph


def _edges(obj: Any, classes: set[str]) -> list[Edge]:
    if "AncestralBase" in classes:
        return [edge_between(a, marks[a], marks[b], b) for a, b, marks in obj.edges(data="marks")]
    if "ADMG" in classes:
        return [
            (a, "<->" if kind == "bidirected" else "->", b) for a, b, kind in obj.edges(data="type")
        ]
    # An undirected edge is an arc each way. In a DAG that is a cycle, and is reported as one.
    return [
        (a, "--" if "DAG" not in classes and obj.has_edge(b, a) else "->", b) for a, b in obj.edges
    ]


def _kind(obj: Any, classes: set[str]) -> Any:
    if "AncestralBase" in classes:
        return "mag" if "MAG" in classes else "pag"
    return "admg" if "ADMG" in classes else "dag" if "DAG" in classes else "pdag"
