"""The checker's own test of separation: Lauritzen's, in the moral graph of the ancestors.

It looks only as far as it must, since a long proof asks thousands of local questions.
"""

import heapq
from collections.abc import Set
from typing import NamedTuple

from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name


class OrderedGraph:
    """A graph, and each node's height: lower than that of its parents."""

    def __init__(self, graph: Graph) -> None:
        self.height = {node: -k for k, node in enumerate(graph.topological_order())}
        self.parents = {node: graph.parents(node) for node in graph.nodes}
        self.children = {node: graph.children(node) for node in graph.nodes}
        self.siblings = {node: graph.siblings(node) for node in graph.nodes}


class Cut(NamedTuple):
    """A graph with no arrowhead at `no_heads`, and no arrow out of `no_tails`."""

    graph: OrderedGraph
    no_heads: Set[Name]
    no_tails: Set[Name]

    def parents(self, node: Name) -> list[Name]:
        parents = () if node in self.no_heads else self.graph.parents[node]
        return [parent for parent in parents if parent not in self.no_tails]


class Ancestors:
    """Some nodes and their ancestors, found from the bottom up and only as high as is asked."""

    def __init__(self, cut: Cut, nodes: Set[Name]) -> None:
        self.cut, self.found = cut, set(nodes)
        self.heap = sorted((cut.graph.height[node], node) for node in nodes)

    def __contains__(self, node: Name) -> bool:
        height = self.cut.graph.height
        while node not in self.found and self.heap and self.heap[0][0] < height[node]:
            for parent in self.cut.parents(heapq.heappop(self.heap)[1]):
                if parent not in self.found:
                    self.found.add(parent)
                    heapq.heappush(self.heap, (height[parent], parent))
        return node in self.found


def connected(cut: Cut, a: Set[Name], b: Set[Name], given: Set[Name]) -> bool:
    """Whether a path joins a to b around `given`, once each ancestor's family is joined up.

    A bidirected edge counts as a parent of both its ends, so it joins their two families.
    """
    graph, ancestors = cut.graph, Ancestors(cut, a | b | given)
    reached, joined = set(a), set[Name]()
    stack = list(a)
    while stack:
        node = stack.pop()
        families = [node, *(() if node in cut.no_tails else graph.children[node])]
        for child in families:
            if child not in joined and child not in cut.no_heads and child in ancestors:
                joined.add(child)
                families += graph.siblings[child]
                members = {child, *cut.parents(child)} - given - reached
                reached |= members
                stack += members
    return not reached.isdisjoint(b)
