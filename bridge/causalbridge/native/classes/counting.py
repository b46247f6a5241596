"""Count the DAGs of a class by clique picking, and list them.

The count takes polynomial time for a CPDAG (Wienöbst, Bannach and Liśkiewicz 2023). Background
knowledge adds a factor that depends only on the arrows inside one clique (Sharma 2023).
A set of nodes is the bits of an integer.
"""

from collections.abc import Callable, Generator, Iterator
from math import comb, factorial
from typing import Any, TypeAlias

from causalbridge.errors import LimitError
from causalbridge.graph.core import Graph
from causalbridge.native.classes.members import class_of
from causalbridge.native.classes.patterns import Arrow, Orientations
from causalbridge.progress import progress

MAX_SUBPROBLEMS = 300_000

Task: TypeAlias = tuple[Any, ...]
"""A method of `_Counter` and its arguments."""
Count: TypeAlias = Generator[Task, int, int]
"""A count that yields each smaller count it needs, so that no recursion runs deep."""


def count_dags(graph: Graph) -> int:
    pattern = _checked(graph)
    total, seen = 1, set[int]()
    for first in progress(range(len(graph.nodes)), "Counting"):
        if first not in seen and pattern.undirected[first]:
            group = [first]
            seen.add(first)
            for node in group:
                group += sorted(pattern.undirected[node] - seen)
                seen |= pattern.undirected[node]
            total *= _Counter(pattern, group).total()
    return total


def dags(graph: Graph) -> Iterator[Graph]:
    pattern = _checked(graph)
    nodes = [node for node, others in enumerate(pattern.undirected) if others]

    def any_edge() -> Arrow | None:
        return next(((a, min(others)) for a in nodes if (others := pattern.undirected[a])), None)

    return (graph.with_trusted_edges(pattern.edges(), "dag") for _ in pattern.cases(any_edge))


def _checked(graph: Graph) -> Orientations:
    graph.require_kind(("dag", "cpdag", "pdag"), "The list of DAGs")
    class_of(graph)
    return Orientations(graph)


class _Counter:
    """The orientations of a group of nodes that undirected edges join. Its skeleton is chordal."""

    def __init__(self, pattern: Orientations, group: list[int]) -> None:
        bit = {node: 1 << place for place, node in enumerate(group)}
        self.adjacent, self.parents, self.children = (
            [sum(bit.get(other, 0) for other in sets[node]) for node in group]
            for sets in (pattern.adjacent, pattern.parents, pattern.children)
        )
        self.ordered = [a | b for a, b in zip(self.parents, self.children, strict=True)]

    def total(self) -> int:
        edges = sum(others.bit_count() for others in self.adjacent) // 2
        if edges < len(self.adjacent):  # A tree has one orientation for each root.
            return len(self.adjacent)
        return _solve(self.orientations, (1 << len(self.adjacent)) - 1)

    def orientations(self, nodes: int) -> Count:
        """Each orientation is counted at one of the maximal cliques with which it can begin."""
        total = 0
        for clique, taken in self._cliques(nodes):
            # Count the orders of the clique that begin with none of the `taken` sets.
            fresh: dict[int, int] = {}
            for part in (*taken, clique):
                count = yield self.orders, part
                for start, ways in fresh.items():
                    if not _union(self.parents, start) & part & ~start:
                        count -= ways * (yield self.orders, part & ~start)
                fresh[part] = count
            total += count and count * (yield from self._after(nodes & ~clique, clique))
        return total

    def following(self, nodes: int, before: int) -> Count:
        """The orientations of connected `nodes`, whose neighbours `before` all point into them."""
        if _union(self.parents, before) & nodes:
            return 0
        # Only a node that is next to all of them can come first, and they orient no edge among
        # such nodes.
        front = nodes
        for node in _members(before):
            front &= self.adjacent[node]
        count = yield self.orientations, front
        return count * (yield from self._after(nodes & ~front, before | front))

    def orders(self, nodes: int) -> Count:
        """The orders of a clique that keep to its arrows."""
        if not _union(self.parents, nodes) & nodes:
            return factorial(nodes.bit_count())
        part, _ = next(_components(self.ordered, nodes))
        if part != nodes:
            mixes = comb(nodes.bit_count(), part.bit_count())
            return mixes * (yield self.orders, part) * (yield self.orders, nodes & ~part)
        # Nodes with the same children, as in a tier, are alike: try one of them first.
        alike: dict[int, list[int]] = {}
        for node in _members(nodes):
            if not self.parents[node] & nodes:
                alike.setdefault(self.children[node] & nodes, []).append(node)
        total = 0
        for firsts in alike.values():
            total += len(firsts) * (yield self.orders, nodes & ~(1 << firsts[0]))
        return total

    def _after(self, nodes: int, before: int) -> Count:
        total = 1
        for part, around in _components(self.adjacent, nodes):
            total *= yield self.following, part, around & before
        return total

    def _cliques(self, nodes: int) -> list[tuple[int, list[int]]]:
        """Each maximal clique, with the separators inside it on its way to the clique tree's root.

        A search that always takes the node with the most visited neighbours finds that tree.
        """
        cliques: list[tuple[int, list[int]]] = []
        weight = {next(_members(nodes)): 0}
        home: dict[int, int] = {}
        visited = 0
        while weight:
            node = max(weight, key=weight.__getitem__)
            del weight[node]
            earlier = self.adjacent[node] & visited
            if not cliques:
                cliques.append((0, []))
            elif earlier != cliques[-1][0]:
                _, above = cliques[max(home[other] for other in _members(earlier))]
                inside = [part for part in above if part & earlier == part != earlier]
                cliques.append((earlier, [*inside, earlier]))
            cliques[-1] = earlier | 1 << node, cliques[-1][1]
            home[node] = len(cliques) - 1
            visited |= 1 << node
            for other in _members(self.adjacent[node] & nodes & ~visited):
                weight[other] = weight.get(other, 0) + 1
        return cliques


def _solve(method: Callable[[int], Count], nodes: int) -> int:
    known: dict[Task, int] = {}
    stack: list[tuple[Task, Count]] = [((method, nodes), method(nodes))]
    answer: Any = None
    while stack:
        try:
            task = stack[-1][1].send(answer)
        except StopIteration as done:
            answer = known[stack.pop()[0]] = done.value
            continue
        if (answer := known.get(task)) is None:
            stack.append((task, task[0](*task[1:])))
        if len(known) > MAX_SUBPROBLEMS:
            raise LimitError(
                f"Counting these DAGs takes more than {MAX_SUBPROBLEMS:,} subproblems, as a large "
                "clique holds many known arrows. Count the DAGs of the CPDAG for an upper bound."
            )
    return int(answer)


def _members(nodes: int) -> Iterator[int]:
    while nodes:
        node = nodes.bit_length() - 1
        nodes ^= 1 << node
        yield node


def _union(sets: list[int], nodes: int) -> int:
    found = 0
    for node in _members(nodes):
        found |= sets[node]
    return found


def _components(adjacent: list[int], nodes: int) -> Iterator[tuple[int, int]]:
    """Each connected part of `nodes`, with all its neighbours."""
    while nodes:
        part = around = 0
        new = nodes & -nodes
        while new:
            part |= new
            around |= _union(adjacent, new)
            new = around & nodes & ~part
        nodes ^= part
        yield part, around
