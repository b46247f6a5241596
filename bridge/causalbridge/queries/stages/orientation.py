"""Orienting a skeleton first come, first served, as the libraries do, but never into a cycle."""

from collections.abc import Container, Iterable, Sequence
from typing import TypeAlias

from causalbridge.graph.orientation import Pattern

Arrow: TypeAlias = tuple[int, int]


class Orientation(Pattern):
    """The skeleton with these neighbours `around` each node. No `barred` arrow is ever drawn."""

    def __init__(self, around: Sequence[set[int]], barred: Container[Arrow] = ()) -> None:
        super().__init__(range(len(around)))
        self.barred = barred
        self.adjacent, self.undirected = list(map(set, around)), list(map(set, around))

    def direct(self, a: int, b: int) -> bool:
        """Turn a -- b into a -> b if that may be done, and say whether it was."""
        if done := b in self.undirected[a] and self._allows(a, b):
            self.orient(a, b)
        return done

    def collide(self, triples: Iterable[tuple[int, int, int]]) -> None:
        """Make each a -> b <- c in turn, unless the arrows so far rule out either half."""
        for a, b, c in triples:
            if self._allows(a, b) and self._allows(c, b):
                self.direct(a, b)
                self.direct(c, b)

    def propagate(self, rules: int, new_colliders: bool = True) -> None:
        """Sweep with each of Meek's first `rules` in turn, until none fires.

        Without `new_colliders`, the first rule leaves an edge that would make one.
        """
        steps = [
            (a, b)
            for ends in (self.undirected, self.parents)
            for b in range(len(ends))
            for a in sorted(ends[b])
        ]
        changed = True
        while changed:
            changed = False
            for a, b in steps:
                for c in sorted(self.undirected[b] - self.adjacent[a] - {a}):
                    harmless = new_colliders or self.parents[c] <= self.adjacent[b]
                    changed |= a in self.parents[b] and harmless and self.direct(b, c)
            for rule in range(2, rules + 1):
                for a, b in steps:
                    if b in self.undirected[a] and self._later_rule(a, b) == rule:
                        changed |= self.direct(a, b)

    def _later_rule(self, a: int, b: int) -> int:
        """`meek_rule`, passing over the first rule, which may have been held back."""
        parents, self.parents[a] = self.parents[a], set()
        rule = self.meek_rule(a, b)
        self.parents[a] = parents
        return rule

    def _allows(self, a: int, b: int) -> bool:
        below, seen = [b], {b}
        for node in below:
            below += self.children[node] - seen
            seen |= self.children[node]
        return a not in seen and (a, b) not in self.barred
