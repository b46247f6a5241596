"""The DAGs of a PDAG: the paths that are causal in some of them, and case splits over its edges."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import TypeAlias

from causalbridge.errors import QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge, edge_between, show
from causalbridge.graph.names import Name
from causalbridge.graph.orientation import Pattern

Arrow: TypeAlias = tuple[int, int]
Trail: TypeAlias = tuple[int, "Trail | None"]
"""A node, and the way by which a search came to it."""

_MOST_EDGES_SHOWN = 12


class Orientations(Pattern):
    """A PDAG closed under Meek's rules, so that each undirected edge can point either way."""

    def __init__(self, graph: Graph) -> None:
        self._made: list[Arrow] = []
        super().__init__(graph.nodes, graph.edges)
        if graph.kind == "pdag":
            self.close()

    def orient(self, a: int, b: int) -> None:
        super().orient(a, b)
        self._made.append((a, b))

    def cases(self, choose: Callable[[], Arrow | None]) -> Iterator[list[Edge]]:
        """Orient the edge that `choose` names, each way in turn, until it names none.

        Yields the choices of each case, while this pattern is in the state that they lead to.
        """
        chosen: list[tuple[Arrow, int, bool]] = []
        while True:
            arrow, last = choose(), False
            if arrow is None:
                yield [(self.names[a], "->", self.names[b]) for (a, b), _, _ in chosen]
                last = True
                while last:
                    if not chosen:
                        return
                    arrow, size, last = chosen.pop()
                    self._undo(size)
                assert arrow
                arrow, last = (arrow[1], arrow[0]), True
            chosen.append((arrow, len(self._made), last))
            self.orient(*arrow)
            self.close([*arrow, *sorted(self.children[arrow[1]])])

    def possible_descendants(self, nodes: Iterable[int]) -> Collection[int]:
        return self._unshielded(nodes, self.children, ()).keys()

    def unsettled_paths(self, x: Sequence[int], y: Sequence[int]) -> list[list[int]]:
        """For each undirected edge by which a causal path to y may leave x, a shortest such path.

        The effect is the same in every DAG exactly if there is none (Perković 2020).
        """
        paths = []
        for start in (node for node in x if self.undirected[node]):
            # A path that passes a parent of its start would close a cycle.
            trails = self._unshielded(y, self.parents, self.parents[start].union(x))
            for step in sorted(self.undirected[start] & trails.keys()):
                paths.append([start])
                trail: Trail | None = trails[step]
                while trail:
                    node, trail = trail
                    paths[-1].append(node)
        return paths

    def next_to_settle(self, x: Sequence[int], y: Sequence[int]) -> Arrow | None:
        """The edge to split on, so that no two cases share an effect (Guo and Perković 2021)."""
        path = min(self.unsettled_paths(x, y), key=len, default=None)
        return (path[0], path[1]) if path else None

    def _unshielded(
        self, sources: Iterable[int], arrows: list[set[int]], avoid: Collection[int]
    ) -> dict[int, Trail]:
        """What unshielded paths reach along `arrows` and undirected edges, nearest first.

        With background knowledge only these are sure to be directed in some DAG: in A -- B -- C
        with C -> A, no path leads from A to C (Perković, Kalisch and Maathuis 2017).
        """
        queue: list[Trail] = [(node, None) for node in sources if node not in avoid]
        reached: dict[int, Trail] = {}
        untried: dict[int, set[int]] = {}
        for trail in queue:
            node, before = trail
            if node not in reached:
                reached[node] = trail
                untried[node] = {n for n in arrows[node] | self.undirected[node] if n not in avoid}
            steps = untried[node]
            untried[node] = steps & self.adjacent[before[0]] if before else set()
            if before and before[0] in steps:
                untried[node].add(before[0])
            queue += [(step, trail) for step in sorted(steps - untried[node])]
        return reached

    def _undo(self, size: int) -> None:
        while len(self._made) > size:
            a, b = self._made.pop()
            self.children[a].remove(b)
            self.parents[b].remove(a)
            self.join(a, b)


def one_dag(graph: Graph) -> Graph:
    """A DAG of the PDAG. If it has none, the error shows a least part that has none."""
    edges = Pattern(graph.nodes, graph.edges).extension()
    if edges is None:
        raise QueryError(
            "This PDAG stands for no DAG: each way to direct the edges in "
            f"{listed(_conflict(graph))} makes a cycle or a new unshielded collider. Discovery on "
            "a finite sample can give such a graph. Direct or remove one of those edges, with "
            "Graph.orient or Graph.remove."
        )
    return graph.with_trusted_edges(edges, "dag")


def shielded(graph: Graph) -> Graph | None:
    """The PDAG with the edges that let its clashing undirected edges point either way, if any do.

    In A -> B -- C <- D, either direction makes a collider that the graph denies. With A -> C and
    D -> B neither does. A formula that is right with more edges is right with fewer, so one for the
    new class holds whichever way B -- C points, and also if a hidden cause joins the two.
    """
    names, seen, added = graph.nodes, set[int](), list[Edge]()
    pattern = Pattern(names, graph.edges)
    for first in range(len(names)):
        if first in seen:
            continue
        part = [first]
        seen.add(first)
        for node in part:
            part += sorted(pattern.undirected[node] - seen)
            seen |= pattern.undirected[node]
        parents = set().union(*(pattern.parents[node] for node in part)).difference(part)
        wanted = [(a, True, b) for a in sorted(parents) for b in part]
        lines: list[Edge] = [(a, "--", b) for a in part for b in pattern.undirected[a] if a < b]
        if Pattern(part, lines).extension() is None:  # It has a cycle with no chord.
            wanted += [(a, False, b) for a, b in combinations(part, 2)]
        added += [
            edge_between(names[a], "-", ">" if directed else "-", names[b])
            for a, directed, b in wanted
            if b not in pattern.adjacent[a]
        ]
    wider = graph.with_trusted_edges([*graph.edges, *added], "pdag")
    # No direction may follow from an edge that was only added.
    sound = Pattern(names, wider.edges).extension() is not None
    return wider if sound and set(Orientations(wider).edges()) == set(wider.edges) else None


def listed(edges: Sequence[Edge]) -> str:
    more = len(edges) - _MOST_EDGES_SHOWN
    shown = ", ".join(map(show, edges[:_MOST_EDGES_SHOWN]))
    return f"{shown} and {more} more" if more > 0 else shown


def _conflict(graph: Graph) -> list[Edge]:
    """Drop runs of nodes, ever shorter, for as long as the rest have no DAG."""

    def among(nodes: Sequence[Name]) -> list[Edge]:
        inside = set(nodes)
        return [edge for edge in graph.edges if edge[0] in inside and edge[2] in inside]

    kept, run = graph.nodes, len(graph.nodes)
    while run > 1:
        run = (run + 1) // 2
        for start in reversed(range(0, len(kept), run)):
            rest = kept[:start] + kept[start + run :]
            if Pattern(rest, among(rest)).extension() is None:
                kept = rest
        if len(kept) > 4 * _MOST_EDGES_SHOWN * run:  # A long cycle, which no cut will shorten.
            break
    return among(kept)
