"""How far one graph is from another: the structural Hamming distance, precision and recall."""

import math
from collections.abc import Set
from dataclasses import dataclass
from typing import TypeAlias

from causalbridge.errors import QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import ENDS, Edge
from causalbridge.graph.names import Name, name_order, ordered
from causalbridge.native import ancestral, equivalence

Pair: TypeAlias = tuple[Name, ...]


@dataclass(frozen=True)
class Distance:
    """An estimated graph against a reference. A share of nothing is NaN."""

    shd: int
    """The pairs of nodes whose edge is missing, extra or differently marked. Each counts once."""
    adjacency_precision: float
    adjacency_recall: float
    arrowhead_precision: float
    arrowhead_recall: float
    missing: tuple[Edge, ...]
    """The reference's edges between nodes that the estimate does not join."""
    extra: tuple[Edge, ...]
    """The estimate's edges between nodes that the reference does not join."""
    reoriented: tuple[Edge, ...]
    """The estimate's edges where the reference joins the same nodes with other marks."""

    def __str__(self) -> str:
        return (
            f"SHD {self.shd}: {len(self.missing)} missing, {len(self.extra)} extra, "
            f"{len(self.reoriented)} marked differently\n"
            f"adjacencies: precision {self.adjacency_precision:.2f}, "
            f"recall {self.adjacency_recall:.2f}\n"
            f"arrowheads: precision {self.arrowhead_precision:.2f}, "
            f"recall {self.arrowhead_recall:.2f}"
        )


def distance(estimate: Graph, reference: Graph) -> Distance:
    ours, theirs = by_pair(estimate), by_pair(reference)
    changed = [pair for pair in ours if ours[pair] != theirs.get(pair, ours[pair])]
    return Distance(
        len(ours.keys() ^ theirs.keys()) + len(changed),
        *_precision_and_recall(ours.keys(), theirs.keys()),
        *_precision_and_recall(_arrowheads(estimate), _arrowheads(reference)),
        missing=tuple(edge for pair in theirs if pair not in ours for edge in theirs[pair]),
        extra=tuple(edge for pair in ours if pair not in theirs for edge in ours[pair]),
        reoriented=tuple(edge for pair in changed for edge in ours[pair]),
    )


def comparable(estimate: Graph, reference: Graph, as_class: bool) -> tuple[Graph, Graph]:
    """The two graphs over the same nodes, and with `as_class` as the classes that data can show."""
    if reference.latents.difference(estimate.nodes):
        reference = ancestral.mag(
            reference.replace(latents=reference.latents - set(estimate.nodes))
        )
    spelt = {str(name).casefold(): name for name in reference.nodes if name not in estimate}
    for name in estimate.nodes:
        if name not in reference and (near := spelt.get(str(name).casefold())) is not None:
            raise QueryError(f"One graph has {name!r} where the other has {near!r}. Rename one.")
    if estimate.nodes and len(spelt) == len(reference.nodes) > 0:
        raise QueryError(
            f"The graphs share no node: one has {estimate.nodes[0]!r}, and the other "
            f"{reference.nodes[0]!r}. Give both the same names."
        )
    if not as_class:
        return estimate, reference
    hidden = any(graph.kind in ("admg", "mag", "pag") for graph in (estimate, reference))
    return _class_of(estimate, hidden), _class_of(reference, hidden)


def by_pair(graph: Graph) -> dict[Pair, list[Edge]]:
    """The edges between each two joined nodes, in the order of their names."""
    edges: dict[Pair, list[Edge]] = {}
    for edge in sorted(graph.edges, key=lambda edge: edge[1]):
        edges.setdefault(ordered(edge[::2]), []).append(edge)
    return {pair: edges[pair] for pair in in_order(edges.keys())}


def in_order(pairs: Set[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: [*map(name_order, pair)])


def _class_of(graph: Graph, hidden: bool) -> Graph:
    if hidden and graph.kind == "cpdag":
        graph = equivalence.consistent_extension(graph) or graph
    if graph.kind not in ("dag", "admg", "mag"):
        return graph
    return ancestral.pag(graph) if hidden else equivalence.cpdag(graph)


def _arrowheads(graph: Graph) -> set[Pair]:
    """Each arrowhead, as the node at the far end of its edge and the node that it points at."""
    return {
        pair
        for a, mark, b in graph.edges
        for pair, end in zip([(b, a), (a, b)], ENDS[mark], strict=True)
        if end == ">"
    }


def _precision_and_recall(found: Set[Pair], true: Set[Pair]) -> tuple[float, float]:
    both = len(found & true)
    return both / len(found) if found else math.nan, both / len(true) if true else math.nan
