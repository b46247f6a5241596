"""Lazy listings with polynomial delay, each built on a function that finds one set."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from causalbridge.graph.names import Name, ordered

Nodes: TypeAlias = tuple[Name, ...]
Find: TypeAlias = Callable[[Nodes, Nodes], frozenset[Name] | None]
"""Takes the nodes to include and those to exclude, and gives a set or `None`."""


def minimal_sets(nearest: Find, include: Nodes, exclude: Nodes) -> Iterator[frozenset[Name]]:
    """Every minimal separator, given a way to find the one nearest to a fixed side.

    Any other lies beyond it, and so leaves out one of its members. Branching on the first member
    left out reaches each set once (after Takata 2010).
    """

    def beyond(found: frozenset[Name], kept: Nodes, barred: Nodes) -> Iterator[_Branch]:
        for member in ordered(found.difference(kept)):
            further = nearest(include, (*barred, member))
            if further is not None and further.issuperset(kept):
                yield further, kept, (*barred, member)
            kept += (member,)

    return _explore(nearest(include, exclude), include, exclude, beyond)


def all_sets(
    find: Find, candidates: Iterable[Name], include: Nodes, exclude: Nodes
) -> Iterator[frozenset[Name]]:
    """Every set that `find` accepts, by branching on the first candidate where it differs."""
    pool = ordered(candidates)

    def others(found: frozenset[Name], inside: Nodes, outside: Nodes) -> Iterator[_Branch]:
        settled = {*inside, *outside}
        for node in (node for node in pool if node not in settled):
            taken, left = ((*inside, node), outside), (inside, (*outside, node))
            same, different = (taken, left) if node in found else (left, taken)
            if (other := find(*different)) is not None:
                yield other, *different
            inside, outside = same

    return _explore(find(include, exclude), include, exclude, others)


_Branch: TypeAlias = tuple[frozenset[Name], Nodes, Nodes]


def _explore(
    first: frozenset[Name] | None,
    include: Nodes,
    exclude: Nodes,
    branches: Callable[[frozenset[Name], Nodes, Nodes], Iterator[_Branch]],
) -> Iterator[frozenset[Name]]:
    stack = [] if first is None else [iter([(first, include, exclude)])]
    while stack:
        if branch := next(stack[-1], None):
            yield branch[0]
            stack.append(branches(*branch))
        else:
            stack.pop()
