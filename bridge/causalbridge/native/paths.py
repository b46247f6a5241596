"""Paths: what kind each is, whether it is open, and what blocks it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge, as_edge, spell
from causalbridge.graph.names import Name, Names, as_names
from causalbridge.native import separators


@dataclass(frozen=True)
class Path:
    """A path as read from its first node, such as ``X <- Z -> Y``."""

    nodes: tuple[Name, ...]
    marks: tuple[str, ...]
    blocked_by: tuple[str, ...] = ()
    """Each reason why the path is blocked, in words."""

    @property
    def kind(self) -> Literal["causal", "backdoor", "non-causal"]:
        if all(mark == "->" for mark in self.marks):
            return "causal"
        return "backdoor" if self.marks[0].startswith("<") else "non-causal"

    @property
    def is_open(self) -> bool:
        return not self.blocked_by

    @property
    def colliders(self) -> tuple[Name, ...]:
        return tuple(
            node
            for node, (before, after) in zip(self.nodes[1:], pairwise(self.marks), strict=False)
            if before.endswith(">") and after.startswith("<")
        )

    @property
    def edges(self) -> tuple[Edge, ...]:
        return tuple(map(as_edge, zip(self.nodes, self.marks, self.nodes[1:], strict=False)))

    def __str__(self) -> str:
        steps = (f" {mark} {node}" for mark, node in zip(self.marks, self.nodes[1:], strict=True))
        return f"{self.nodes[0]}{''.join(steps)}"


def open_path(
    graph: Graph, x: Names, y: Names, given: Names = (), criterion: int = separators.SEPARATION
) -> Path | None:
    """A shortest open path from x to y, among those that `criterion` wants blocked."""
    steps = graph.flat.search(separators.shortest_open_path, criterion, x, y, given)
    if steps is None:
        return None
    marks = ("--", "->", "<-", "<->")
    return Path(tuple(graph.nodes[s >> 2] for s in steps), tuple(marks[s & 3] for s in steps[1:]))


def directed_path(graph: Graph, start: Names, end: Names, avoid: Names = ()) -> Path | None:
    """A shortest directed path from `start` to `end` that passes no node of `avoid`."""
    ends, barred = set(as_names(end)), set(as_names(avoid))
    frontier = list(as_names(start))
    came_from: dict[Name, Name | None] = dict.fromkeys(frontier)
    for node in frontier:
        if node in ends:
            nodes = [node]
            while (before := came_from[nodes[-1]]) is not None:
                nodes.append(before)
            return Path(tuple(reversed(nodes)), ("->",) * (len(nodes) - 1))
        for child in graph.children(node):
            if child not in came_from and child not in barred:
                came_from[child] = node
                frontier.append(child)
    return None


def paths(graph: Graph, x: Names, y: Names, given: Names = ()) -> Iterator[Path]:
    """Every path from x to y with no other node of x or y on it."""
    starts, ends, conditioned = graph.flat.checked(x, y, given)
    blocking, opening = frozenset(conditioned), graph.ancestors(conditioned)
    return (
        _with_blockers(path, blocking, opening)
        for start in starts
        for path in _simple_paths(graph, start, set(ends), set(starts))
    )


def _simple_paths(graph: Graph, start: Name, ends: set[Name], taken: set[Name]) -> Iterator[Path]:
    # A node that led nowhere stays dead until a node that led somewhere is freed. That keeps
    # the wait between two paths polynomial (Johnson 1975).
    nodes, marks = [start], list[str]()
    exits = [iter(graph.incident(start))]
    dead: set[Name] = set()
    fruitful = 0  # So many nodes at the start of the path have led to an end.
    while exits:
        for here, there, other in exits[-1]:
            if other in ends:
                fruitful = len(nodes)
                yield Path((*nodes, other), (*marks, spell(here, there)))
            elif other not in taken and other not in dead:
                taken.add(other)
                nodes.append(other)
                marks.append(spell(here, there))
                exits.append(iter(graph.incident(other)))
                break
        else:
            exits.pop()
            del marks[-1:]
            taken.remove(last := nodes.pop())
            if fruitful > len(nodes):
                fruitful = len(nodes)
                dead.clear()
            else:
                dead.add(last)


def _with_blockers(path: Path, given: Collection[Name], opening: Collection[Name]) -> Path:
    colliders = set(path.colliders)
    reasons = [
        f"{node} is a collider, and neither it nor a descendant is given"
        if node in colliders
        else f"{node} is given, and is not a collider"
        for node in path.nodes[1:-1]
        if (node not in opening if node in colliders else node in given)
    ]
    return replace(path, blocked_by=tuple(reasons))
