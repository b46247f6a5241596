"""causal-learn's graphs and results, both ways."""

from typing import Any

import causalbridge as cb
from causalbridge.plugin import ROLES, Name, fresh_name, pattern

# What causal-learn has no field for rides in its own `attributes`, under these keys.
_OURS, _ORIGINS = "causalbridge", "causalbridge origins"


def to_library(graph: cb.Graph) -> Any:
    """A ``GeneralGraph``, as its searches return."""
    # Its table of ancestors comes out right only if each arrow follows those into its tail.
    arrows = [(a, b) for b in graph.topological_order() for a in graph.parents(b)]
    theirs, nodes = build(graph, arrows)
    theirs.attributes |= {_OURS: graph.kind, _ORIGINS: dict(graph.origins)}
    theirs.pattern, theirs.pag = graph.kind in ("pdag", "cpdag"), graph.kind == "pag"
    for name, node in nodes.items():
        roles = [role for role in ROLES[1:] if name in getattr(graph, role)]
        node.add_attribute(_OURS, {"name": name, "roles": roles, "at": graph.positions.get(name)})
    return theirs


def build(
    graph: cb.Graph, arrows: list[tuple[Name, Name]] | None = None, as_dag: bool = False
) -> tuple[Any, dict[Name, Any]]:
    """A ``GeneralGraph`` or ``Dag``, and its nodes by name. The `arrows` are added in order."""
    from causallearn.graph.Dag import Dag
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.graph.NodeType import NodeType

    taken = set(graph.nodes)
    nodes = {
        n: GraphNode(n if isinstance(n, str) else fresh_name(str(n), taken)) for n in graph.nodes
    }
    for name in graph.latents:
        nodes[name].set_node_type(NodeType.LATENT)
    theirs = (Dag if as_dag else GeneralGraph)(list(nodes.values()))
    for a, b in arrows or [(a, b) for a, mark, b in graph.edges if mark == "->"]:
        theirs.add_directed_edge(nodes[a], nodes[b])
    if any(mark != "->" for _, mark, _ in graph.edges):  # `add_edge` drops some marks in silence.
        theirs.graph[:] = cb.to_matrix(graph, "causal-learn", allow_loss=True)
    return theirs, nodes


def from_library(obj: Any) -> cb.Graph:
    """The graph of a ``GeneralGraph``, a ``Dag``, or the result of a search or of LiNGAM."""
    if hasattr(obj, "G"):  # The result of `pc` or `cdnod`.
        marks = obj.G.graph
        if ((marks == 1) & (marks.T == 1)).any():
            raise cb.GraphError(
                "This search marked clashing colliders with <->, which no class of DAGs holds. "
                "Run it with another uc_priority."
            )
        return pattern(from_library(obj.G))
    if (weights := getattr(obj, "adjacency_matrix_", None)) is not None:
        return cb.from_matrix(weights, "lingam", [f"X{k + 1}" for k in range(len(weights))])
    if not hasattr(obj, "node_map"):
        raise cb.GraphError(
            f"This {type(obj).__name__} holds no one graph. Fit it first, or give its matrix to "
            "from_matrix."
        )
    kept = [node.get_all_attributes().get(_OURS, {}) for node in obj.get_nodes()]
    names = [_name(node, ours) for node, ours in zip(obj.get_nodes(), kept, strict=True)]
    kind: Any = "pag" if getattr(obj, "pag", False) else None
    try:
        graph = cb.from_matrix(obj.graph, "causal-learn", names, obj.attributes.get(_OURS, kind))
    except cb.GraphError:  # It may have been edited since it was ours.
        graph = cb.from_matrix(obj.graph, "causal-learn", names, kind)
    by_name = dict(zip(names, kept, strict=True))
    origins = obj.attributes.get(_ORIGINS, {})
    return graph.replace(
        origins={edge: origins[edge] for edge in graph.edges if edge in origins},
        latents=[
            n
            for n, node in zip(names, obj.get_nodes(), strict=True)
            if node.get_node_type().name == "LATENT"
        ],
        positions={name: ours["at"] for name, ours in by_name.items() if ours.get("at")},
        **{role: [n for n in names if role in by_name[n].get("roles", ())] for role in ROLES[1:]},
    )


def _name(node: Any, ours: dict[str, Any]) -> Any:
    """The node's name: an integer again if it was one, and has not been renamed since."""
    was = ours.get("name")
    return (
        was if isinstance(was, int) and str(was) == node.get_name().rstrip("_") else node.get_name()
    )
