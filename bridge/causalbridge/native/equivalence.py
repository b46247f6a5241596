"""Markov equivalence: a DAG's class, a pattern's closure, and one member of a class."""

from itertools import combinations
from typing import TypeAlias

from causalbridge.errors import QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import show
from causalbridge.graph.names import Name, ordered
from causalbridge.graph.orientation import Pattern, essential_edges
from causalbridge.native.ancestral import pag

Collider: TypeAlias = tuple[Name, Name, Name]


def cpdag(graph: Graph) -> Graph:
    """The class of a DAG, or of a pattern's extensions. Latent nodes stay in it, marked."""
    dag = graph if graph.kind == "dag" else _member(graph)
    return dag.with_trusted_edges(essential_edges(dag.flat, dag.order), "cpdag")


def meek(graph: Graph) -> Graph:
    """The pattern with every edge oriented that points one way in all of its extensions."""
    _member(graph)
    pattern = Pattern(graph.nodes, graph.edges)
    pattern.close()
    return graph.with_trusted_edges(pattern.edges(), "cpdag" if graph.kind == "cpdag" else "pdag")


def consistent_extension(graph: Graph) -> Graph | None:
    """A DAG with the pattern's arrows and no new unshielded collider, or `None`."""
    edges = Pattern(graph.nodes, graph.edges).extension()
    return None if edges is None else graph.with_trusted_edges(edges, "dag")


def unshielded_colliders(graph: Graph) -> list[Collider]:
    joined = {frozenset(edge[::2]) for edge in graph.edges}
    return [
        (a, node, b)
        for node in ordered(graph.nodes)
        for a, b in combinations(ordered(graph.parents(node)), 2)
        if frozenset((a, b)) not in joined
    ]


def difference_of_classes(first: Graph, second: Graph) -> str | None:
    """One way in which the graphs' independencies among observed nodes differ, or `None`."""
    if odd := set(first.observed) ^ set(second.observed):
        return f"only one of the graphs observes {ordered(odd)[0]}"
    hidden = any(g.latents or g.kind in ("admg", "mag", "pag") for g in (first, second))
    one, other = (set((_pag if hidden else cpdag)(g).edges) for g in (first, second))
    for which, here, there in (("first", one, other), ("second", other, one)):
        if here - there:
            return f"only the class of the {which} graph has {min(map(show, here - there))}"
    return None


def _pag(graph: Graph) -> Graph:
    if graph.kind == "pag":
        return graph
    member = _member(graph) if graph.kind in ("pdag", "cpdag") else graph
    return pag(member.replace(selected=()))


def _member(graph: Graph) -> Graph:
    dag = consistent_extension(graph)
    if dag is None:
        raise QueryError(
            "No DAG has this graph's arrows without a new unshielded collider, so it stands for "
            "no class. Look for an undirected cycle of four or more nodes with no chord, or for "
            "arrows that clash, as in A -> B -- C <- D."
        )
    return dag
