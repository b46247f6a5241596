"""A graph's arrows as flat arrays, and the way in and out of the kernels that search them."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import TypeAlias

from causalbridge.errors import GraphError, QueryError, did_you_mean
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Name, Names, as_names
from causalbridge.graph.reach import (
    CHILDREN,
    LATENT,
    PARENTS,
    REFUSED,
    RUNS,
    SIBLINGS,
    Board,
)
from causalbridge.jit import Kernel

Search: TypeAlias = Kernel[[Board, int, int], int]
"""Takes a board, the size of the request and an option; returns the size of its answer."""

_SEQUENCES = (tuple, list, frozenset, set)


class Flat:
    """The directed and bidirected edges of a graph, with each node as its place in `names`."""

    def __init__(
        self, names: tuple[Name, ...], edges: Iterable[Edge], latents: frozenset[Name]
    ) -> None:
        self.names = names
        self.latents = latents
        self.index = index = {name: place for place, name in enumerate(names)}
        runs: list[list[int]] = [[] for _ in range(RUNS * len(names))]
        for a, mark, b in edges:
            if mark in ("->", "<->"):
                forth, back = (CHILDREN, PARENTS) if mark == "->" else (SIBLINGS, SIBLINGS)
                runs[RUNS * index[a] + forth].append(index[b])
                runs[RUNS * index[b] + back].append(index[a])
        self.start = array("i", accumulate(map(len, runs), initial=0))
        self.adjacent = array("i", chain.from_iterable(runs))
        # Each search borrows a board, so threads never share one. A search that is interrupted
        # does not return its board.
        self.idle: list[Board] = []

    def run(self, node: int, run: int) -> Sequence[int]:
        """The parents, siblings or children of `node`."""
        return self.adjacent[self.start[RUNS * node + run] : self.start[RUNS * node + run + 1]]

    def new_board(self) -> Board:
        flags = array("i", [0]) * len(self.names)
        for name in self.latents:
            flags[self.index[name]] = LATENT
        room = array("i", [0]) * (4 * len(self.names) + 4)
        return Board(self.start, self.adjacent, flags, room[: len(flags) + 1], room, room[:])

    def search(self, kernel: Search, option: int, *sets: Names) -> Sequence[int] | None:
        """Run `kernel` on up to four `sets`: X, Y, GIVEN and EXCLUDED."""
        try:
            board = self.idle.pop()
        except IndexError:
            board = self.new_board()
        request, index = board.queue, self.index
        size = role = 0
        try:
            for names in sets:
                if type(names) is str or type(names) is int:
                    request[size] = 4 * index[names] + role
                    size += 1
                elif type(names) in _SEQUENCES:
                    for name in names:  # type: ignore[union-attr]
                        request[size] = 4 * index[name] + role
                        size += 1
                else:  # An iterator would be spent by the time that a refusal is explained.
                    self.idle.append(board)
                    return self.search(kernel, option, *map(as_names, sets))
                role += 1
        except IndexError:  # Only repeats can overfill the request.
            return self.search(kernel, option, *self.checked(*sets))
        except (KeyError, TypeError):
            self.checked(*sets)
            raise
        found = kernel.run(board, size, option)
        answer = request[:found] if found >= 0 else None
        self.idle.append(board)
        if found == REFUSED:
            self.require_effect(*self.checked(*sets)[:2])
        return answer

    def named(self, nodes: Iterable[int]) -> frozenset[Name]:
        return frozenset(map(self.names.__getitem__, nodes))

    def place(self, name: Name) -> int:
        try:
            return self.index[name]
        except (KeyError, TypeError):
            hint = did_you_mean(name, self.names)
            raise QueryError(f"The graph has no node {name!r}. {hint}") from None

    def checked(self, *sets: Names) -> list[tuple[Name, ...]]:
        """The `sets` as tuples, if every name is known and none is in two of them."""
        groups = [as_names(names) for names in sets]
        seen: set[Name] = set()
        for name in chain.from_iterable(groups):
            self.place(name)
            if name in seen:
                raise QueryError(
                    f"{name!r} is named twice: x, y and the nodes given, adjusted for or excluded "
                    "must not overlap. Take it out of one of them."
                )
            seen.add(name)
        return groups

    def require_effect(self, x: Sequence[Name], y: Sequence[Name]) -> None:
        """Raise unless there is a treatment and an outcome, and both are observed."""
        if not x or not y:
            raise QueryError(f"{'y' if x else 'x'} is empty. Name at least one node.")
        for role, names in (("treatment", x), ("outcome", y)):
            for name in names:
                if name in self.latents:
                    raise QueryError(
                        f"The {role} {name!r} is latent, so no data can show this effect. "
                        "Choose an observed node, or remove its latent mark."
                    )

    def topological_order(self) -> list[int]:
        """Parents before children. Raises with a cycle if there is one."""
        start = self.start
        waiting = [start[k + 1] - start[k] for k in range(PARENTS, len(start) - 1, RUNS)]
        order = [node for node, count in enumerate(waiting) if not count]
        for node in order:
            for child in self.run(node, CHILDREN):
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        if len(order) < len(waiting):
            cycle = " -> ".join(str(self.names[node]) for node in self._cycle(waiting))
            raise GraphError(f"The graph has a cycle: {cycle}. Remove or reverse one of its edges.")
        return order

    def _cycle(self, waiting: list[int]) -> list[int]:
        # A node that still waits has a parent that still waits, so going up must come round.
        node = next(node for node, count in enumerate(waiting) if count)
        visited: dict[int, int] = {}
        while node not in visited:
            visited[node] = len(visited)
            node = next(parent for parent in self.run(node, PARENTS) if waiting[parent])
        return [node, *reversed(list(visited)[visited[node] :])]
