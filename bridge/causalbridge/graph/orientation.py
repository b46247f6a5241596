"""Moving between a DAG and its class: compelled edges, Meek's rules, a consistent extension."""

import heapq
from array import array
from collections.abc import Iterable, MutableSequence, Sequence
from itertools import combinations

from causalbridge.graph.edges import Edge, edge_between
from causalbridge.graph.flat import Flat
from causalbridge.graph.names import Name
from causalbridge.graph.reach import RUNS
from causalbridge.jit import lean_kernel


def essential_edges(dag: Flat, order: Sequence[int]) -> list[Edge]:
    """The edges of the CPDAG of `dag`, whose topological `order` is given."""
    zeros = array("i", [0])
    free = zeros * len(dag.adjacent)
    _label.run(dag.start, dag.adjacent, array("i", order), free, zeros * len(order))
    names, start, adjacent = dag.names, dag.start, dag.adjacent
    return [
        edge_between(names[adjacent[slot]], "-", "-", child)
        if free[slot]
        else (names[adjacent[slot]], "->", child)
        for child, first, last in zip(names, start[::RUNS], start[1::RUNS], strict=False)
        for slot in range(first, last)
    ]


@lean_kernel
def _label(
    start: Sequence[int],
    adjacent: Sequence[int],
    order: Sequence[int],
    free: MutableSequence[int],
    rank: MutableSequence[int],
) -> None:
    """Set `free` at the slot of each parent whose arrow is reversible (Chickering 1995)."""
    for position in range(len(order)):
        rank[order[position]] = position
    for y in order:
        first, last = start[RUNS * y], start[RUNS * y + 1]
        if first == last:
            continue
        x = adjacent[first]
        for slot in range(first, last):
            if rank[adjacent[slot]] > rank[x]:
                x = adjacent[slot]
        # All of y's arrows are compelled, unless its other parents are all parents of x, and
        # include each whose arrow into x is compelled. Then only those are compelled.
        for slot in range(first, last):
            rank[adjacent[slot]] = ~rank[adjacent[slot]]  # Negative while it is a parent of y.
        shared, covered = 0, True
        for slot in range(start[RUNS * x], start[RUNS * x + 1]):
            shared += rank[adjacent[slot]] < 0
            if rank[adjacent[slot]] >= 0 and not free[slot]:
                covered = False
                break  # Or each child of a hub would read all of the hub's parents.
        reversible = covered and shared == last - first - 1
        if reversible:
            for slot in range(start[RUNS * x], start[RUNS * x + 1]):
                if not free[slot]:
                    rank[adjacent[slot]] = ~rank[adjacent[slot]]
        for slot in range(first, last):
            if rank[adjacent[slot]] < 0:
                rank[adjacent[slot]] = ~rank[adjacent[slot]]
                free[slot] = reversible


class Pattern:
    """A partly directed graph while it is being oriented. Each node is its place in `names`."""

    def __init__(self, names: Sequence[Name], edges: Iterable[Edge] = ()) -> None:
        self.names = names
        self.parents: list[set[int]] = [set() for _ in names]
        self.children: list[set[int]] = [set() for _ in names]
        self.undirected: list[set[int]] = [set() for _ in names]
        self.adjacent: list[set[int]] = [set() for _ in names]
        index = {name: place for place, name in enumerate(names)}
        for a, mark, b in edges:
            self.join(index[a], index[b])
            if mark == "->":
                self.orient(index[a], index[b])

    def join(self, a: int, b: int) -> None:
        for sets in (self.undirected, self.adjacent):
            sets[a].add(b)
            sets[b].add(a)

    def orient(self, a: int, b: int) -> None:
        """Turn a -- b into a -> b."""
        self.undirected[a].remove(b)
        self.undirected[b].remove(a)
        self.children[a].add(b)
        self.parents[b].add(a)

    def edges(self) -> list[Edge]:
        names = self.names
        return [
            edge_between(names[a], "-", ">" if b in self.children[a] else "-", names[b])
            for a in range(len(names))
            for b in sorted(self.adjacent[a] - self.parents[a])
            if a < b or b in self.children[a]
        ]

    def meek_rule(self, a: int, b: int) -> int:
        """Which of Meek's (1995) four rules turns a -- b into a -> b, or 0 if none does."""
        parents, adjacent = self.parents, self.adjacent
        if not parents[a] <= adjacent[b]:
            return 1
        if not self.children[a].isdisjoint(parents[b]):
            return 2
        between = self.undirected[a] & parents[b]
        if any(d not in adjacent[c] for c, d in combinations(between, 2)):
            return 3
        if any((parents[c] & self.undirected[a]) - adjacent[b] for c in between):
            return 4
        return 0

    def close(self, around: Iterable[int] | None = None) -> None:
        """Apply Meek's rules until none fires, starting from the edges `around` these nodes."""
        pending = dict.fromkeys(range(len(self.names)) if around is None else around)
        while pending:
            node, _ = pending.popitem()
            for other in sorted(self.undirected[node]):
                for a, b in ((node, other), (other, node)):
                    if self.meek_rule(a, b):
                        self.orient(a, b)
                        # Every rule that a -> b can serve orients an edge at one of these.
                        pending |= dict.fromkeys([a, b, *sorted(self.children[b])])
                        break

    def extension(self) -> list[Edge] | None:
        """A DAG with the same arrows and no new unshielded collider (Dor and Tarsi 1992)."""
        adjacent = [set(nodes) for nodes in self.adjacent]
        removed = [False] * len(adjacent)
        arrows_out = [len(nodes) for nodes in self.children]
        edges: list[Edge] = []
        # Fewest neighbours first, so that a hub is not examined once for each of its leaves.
        sinks = [(len(nodes), -node) for node, nodes in enumerate(adjacent)]
        heapq.heapify(sinks)
        while sinks:
            degree, sink = heapq.heappop(sinks)
            sink, around = -sink, adjacent[-sink]
            if removed[sink] or arrows_out[sink] or degree != len(around):
                continue
            if all(len(around - adjacent[other]) == 1 for other in self.undirected[sink] & around):
                removed[sink] = True
                for other in sorted(around):
                    edges.append((self.names[other], "->", self.names[sink]))
                    adjacent[other].remove(sink)
                    arrows_out[other] -= other in self.parents[sink]
                    heapq.heappush(sinks, (len(adjacent[other]), -other))
        return edges[::-1] if all(removed) else None
