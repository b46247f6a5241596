"""Whether every causal graph of a MAG or PAG shares one formula for an effect.

This is the decision of IDP (Jaber, Zhang and Bareinboim 2019). Q[C] stands for P(C | do(the rest)).
"""

from collections.abc import Collection, Iterable
from typing import TypeAlias

from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name
from causalbridge.native.classes.pags import is_visible

Nodes: TypeAlias = frozenset[Name]


def shares_formula(graph: Graph, x: Collection[Name], y: Collection[Name]) -> bool:
    """The graph must be a MAG, or a PAG with just the marks that its independencies give."""
    regions, everything = _Regions(graph), frozenset(graph.nodes)
    wanted = [(regions.above(y, everything.difference(x)), everything)]
    while wanted:
        target, known = wanted.pop()
        known = regions.narrowed(target, known)
        if known == target:
            continue
        # Q[target] is the product of those of two regions, over that of their overlap.
        firsts = (regions.region(bucket, target) for bucket in regions.buckets(target))
        pairs = ((first, regions.region(target - first, target)) for first in firsts)
        if (pair := next((pair for pair in pairs if target not in pair), None)) is None:
            return False
        first, second = pair
        wanted += [(part, known) for part in (first, second, first & second) if part]
    return True


class _Regions:
    """Searches in the part of a graph that lies `within` some nodes."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.order = graph.topological_order()[::-1]
        visible = {(a, b) for a, mark, b in graph.edges if mark == "->" and is_visible(graph, a, b)}
        self.confoundable = {
            a: [end for end in graph.incident(a) if visible.isdisjoint([(a, end[2]), (end[2], a)])]
            for a in graph.nodes
        }

    def narrowed(self, target: Nodes, known: Nodes) -> Nodes:
        """The least set around `target` whose Q follows from Q[known], a bucket at a time."""
        left, size = set(self.above(target, known)), -1
        while size != (size := len(left)):
            for bucket in self.buckets(frozenset(left)):
                if bucket.isdisjoint(target):
                    ends = (end for node in bucket for end in self.graph.incident(node))
                    children = {other for here, _, other in ends if here != ">"} - bucket
                    if children.isdisjoint(self.component(bucket, left)):
                        left -= bucket
        return frozenset(left)

    def above(self, nodes: Iterable[Name], within: Nodes) -> Nodes:
        """The possible ancestors."""
        return self._spread(nodes, within, ("oo", ">o", ">-"))

    def buckets(self, within: Nodes) -> Iterable[Nodes]:
        """The groups of nodes that edges with two circles join."""
        seen: set[Name] = set()
        for node in self.order:
            if node in within and node not in seen:
                seen |= (bucket := self._spread([node], within, ("oo",)))
                yield bucket

    def component(self, nodes: Nodes, within: Collection[Name]) -> set[Name]:
        """All that hidden confounders may join to `nodes`: by colliders, and no visible edge."""
        found, passed, frontier = set(nodes), set(nodes), list(nodes)
        for node in frontier:
            for here, there, other in self.confoundable[node]:
                if other in within and (node in nodes or here == ">"):
                    found.add(other)
                    if there == ">" and other not in passed:
                        passed.add(other)
                        frontier.append(other)
        return found

    def region(self, nodes: Nodes, within: Nodes) -> Nodes:
        return self._spread(self.component(nodes, within), within, ("oo",))

    def _spread(self, nodes: Iterable[Name], within: Nodes, ends: Collection[str]) -> Nodes:
        found = set(frontier := list(nodes))
        for node in frontier:
            for here, there, other in self.graph.incident(node):
                if here + there in ends and other in within and other not in found:
                    found.add(other)
                    frontier.append(other)
        return frozenset(found)
