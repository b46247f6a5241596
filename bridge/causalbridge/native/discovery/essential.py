"""An equivalence class that a search edits one edge at a time, and completes again nearby."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from causalbridge.graph.names import Name
from causalbridge.graph.orientation import Pattern
from causalbridge.native.discovery.scores import Columns

Step: TypeAlias = tuple[int, int]


class Move(NamedTuple):
    """Take a DAG of the class in which `y` has these `parents`, and add or drop x -> y.

    To turn y -> x round, `x_parents` gives the parents of `x` in that DAG as well.
    """

    x: int
    y: int
    parents: Columns
    x_parents: Columns | None = None


class EssentialGraph(Pattern):
    """The DAGs that share a skeleton and colliders, and that keep each arrow that is `fixed`."""

    def __init__(self, names: Sequence[Name], fixed: Callable[[int, int], bool]) -> None:
        super().__init__(names)
        self.fixed = fixed
        self._reached: dict[tuple[int, Columns, int | None], dict[int, int]] = {}

    def parent_sets(self, node: int) -> Iterator[Columns]:
        """The parents that `node` may have: its own, with a clique of its undirected neighbours."""
        pending = [(frozenset(self.parents[node]), sorted(self.undirected[node]))]
        while pending:
            parents, others = pending.pop()
            yield parents
            for k, other in enumerate(others):
                joined = [each for each in others[k + 1 :] if each in self.adjacent[other]]
                pending.append((parents | {other}, joined))

    def cycle(self, move: Move) -> list[Step]:
        """A path from y to x that the move would close into a cycle, or an empty list."""
        x, y, parents, x_parents = move
        if x in parents or not (self.parents[x] or self.undirected[x]):
            return []
        if x_parents is None:
            came_from = self._reach(y, parents, None)
        else:  # Every neighbour of x that is not its parent comes after it.
            came_from = self._reach(y, parents | (self.undirected[x] - x_parents), x)
        path = []
        while x in came_from:
            path.append((came_from[x], x))
            x = came_from[x]
        return path

    def apply(self, move: Move) -> tuple[set[int], list[Step]]:
        """Make a move that closes no cycle, unless no DAG has the parents that it asks for.

        Give the nodes whose parent sets may have changed, and the steps that paths have lost.
        """
        x, y, parents, x_parents = move
        region = self._region(x, y)
        before = [(set(self.parents[node]), set(self.undirected[node])) for node in region]
        possible = self._pin(y, parents) and (x_parents is None or self._pin(x, x_parents))
        if possible:
            if x in parents:
                self._cut(x, y)
            else:
                if x_parents is not None:
                    self._cut(y, x)
                self.join(x, y)
                self.orient(x, y)
        self.complete(region)
        if not possible:
            return set(), []
        self._reached.clear()
        lost: list[Step] = []
        changed = {x, y} | (self.undirected[x] & self.undirected[y])
        for node, (had_parents, had_undirected) in zip(region, before, strict=True):
            if self.undirected[node] != had_undirected or self.parents[node] != had_parents:
                changed |= {node} | (self.undirected[node] ^ had_undirected)
                had = had_parents | had_undirected
                lost += [(tail, node) for tail in had - self.parents[node] - self.undirected[node]]
        return changed, lost

    def complete(self, region: Sequence[int]) -> None:
        """Keep, of the arrows into `region`, those that every DAG of the class has."""
        loose = [(parent, node) for node in region for parent in self._loose(node)]
        for parent, node in loose:
            self._cut(parent, node)
            self.join(parent, node)
        self.close(region)

    def _reach(self, start: int, barred: Columns, skipped: int | None) -> dict[int, int]:
        """The step into each node that may descend from `start`, but for the step to `skipped`."""
        key = start, barred, skipped
        if key not in self._reached:
            first = (self.children[start] | self.undirected[start]) - barred - {skipped}
            came_from = self._reached[key] = dict.fromkeys(first, start)
            reached, children, undirected = list(first), self.children, self.undirected
            for node in reached:
                either = undirected[node]
                for after in children[node] | either if either else children[node]:
                    if after not in came_from and after not in barred and after != start:
                        came_from[after] = node
                        reached.append(after)
        return self._reached[key]

    def _loose(self, node: int) -> list[int]:
        """The parents whose arrows are neither in an unshielded collider nor fixed."""
        parents = self.parents[node]
        return [
            parent
            for parent in parents
            if len(parents - self.adjacent[parent]) == 1 and not self.fixed(parent, node)
        ]

    def _region(self, x: int, y: int) -> list[int]:
        """The nodes whose incoming arrows a change between `x` and `y` may alter."""
        region = [x, y, *sorted(self.children[x] & self.children[y])]
        seen = set(region)
        for node in region:
            for after in (*self.children[node], *self.undirected[node]):
                if after not in seen:
                    seen.add(after)
                    if self.undirected[after] or self._loose(after):
                        region.append(after)
        return region

    def _pin(self, node: int, parents: Columns) -> bool:
        """Narrow the class to the DAGs in which `node` has these `parents`, if there are any."""
        while self.undirected[node]:
            other = min(self.undirected[node])
            tail, head = (other, node) if other in parents else (node, other)
            self.orient(tail, head)
            self.close([tail, head, *self.children[head]])
        return self.parents[node] == parents

    def _cut(self, parent: int, child: int) -> None:
        self.children[parent].remove(child)
        self.parents[child].remove(parent)
        self.adjacent[parent].remove(child)
        self.adjacent[child].remove(parent)
