"""The marks of a PAG, set on evidence that may contradict itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from causalbridge.graph.edges import End, spell
from causalbridge.graph.names import Name
from causalbridge.native.discovery.colliders import Places
from causalbridge.native.pag_rules import Marks


def reach(start: int, following: Callable[[int], Iterable[int]], avoided: set[int]) -> set[int]:
    reached, seen = [start], {start} | avoided
    for node in reached:
        for other in following(node):
            if other not in seen:
                seen.add(other)
                reached.append(other)
    return set(reached)


class CarefulMarks(Marks):
    """Marks for evidence that may contradict itself. They stay ancestral, and report each clash."""

    def __init__(self, names: Sequence[Name], pairs: Iterable[Sequence[int]]) -> None:
        super().__init__(names, pairs)
        self.conflicts: dict[str, None] = {}

    def orient(self, a: int, at_a: End, at_b: End, b: int) -> None:
        if reason := self.refusal(a, at_a, at_b, b):
            x, y = self.names[a], self.names[b]
            self.report(f"The marks {x} {spell(at_a, at_b)} {y} were not set: {reason}.")
        else:
            super().orient(a, at_a, at_b, b)

    def report(self, conflict: str) -> None:
        self.conflicts[conflict] = None

    def refusal(self, a: int, at_a: End, at_b: End, b: int) -> str | None:
        """Why the edge cannot take these marks, if it cannot."""
        end = self.end
        now = end[a][b], end[b][a]
        if any(
            "o" not in (old, new) and old != new for old, new in zip(now, (at_a, at_b), strict=True)
        ):
            return "other evidence says the opposite"
        at_a, at_b = now[0] if at_a == "o" else at_a, now[1] if at_b == "o" else at_b
        if (at_a, at_b) == now:
            return None
        for x, at_x, at_y, y in ((a, at_a, at_b, b), (b, at_b, at_a, a)):
            selected = at_x == at_y == "-" or any(end[x][z] == "-" for z in self.leaving[x])
            if selected and (at_x == ">" or self.heads[x]):
                return "an arrow would point into an undirected edge"
            if at_y == ">":
                above = reach(x, self.parents, set())
                if y in above:
                    return "an arrow would point into an ancestor"
                below = reach(y, self._children, set()) if at_x == "-" else ()
                if any(w in self.heads[v] for w in below for v in above & self.end[w].keys()):
                    return "an arrow would point into an ancestor"
        return None

    def colliders(self) -> Iterator[Places]:
        for b, sources in enumerate(self.heads):
            yield from (
                (a, b, c) for a, c in combinations(sorted(sources), 2) if c not in self.end[a]
            )

    def _children(self, node: int) -> list[int]:
        return [b for b, mark in self.end[node].items() if mark == "-" and node in self.heads[b]]
