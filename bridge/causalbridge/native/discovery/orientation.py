"""Directing the edges of a skeleton on evidence that may clash, and never into a cycle."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

from causalbridge.graph.names import Name
from causalbridge.graph.orientation import Pattern

Arrow: TypeAlias = tuple[int, int]


class Orientation(Pattern):
    """The skeleton with these neighbours `around` each node. The first arrow on an edge stays."""

    def __init__(self, names: Sequence[Name], around: Sequence[Collection[int]]) -> None:
        super().__init__(names)
        self.adjacent, self.undirected = list(map(set, around)), list(map(set, around))
        self.barred: set[Arrow] = set()
        """Arrows that are never drawn."""

    def direct(self, a: int, b: int) -> bool:
        """Turn a -- b into a -> b if that may be done, and say whether it was."""
        done = b in self.undirected[a] and (a, b) not in self.barred and not self.leads(b, (a,))
        if done:
            self.orient(a, b)
        return done

    def collide(self, a: int, b: int, c: int, partly: bool = False) -> bool:
        """Make a -> b <- c, less any barred arrow, and say whether it fitted. If one arrow would
        close a cycle, the other is drawn only if the collider may stand `partly`."""
        ends = [end for end in (a, c) if (end, b) not in self.barred]
        fits = not self.leads(b, ends)
        for end in self.undirected[b].intersection(ends):
            if fits:
                self.orient(end, b)
            elif partly:
                self.direct(end, b)
        return fits

    def sweep(self, rules: int, new_colliders: bool = True) -> None:
        """Apply Meek's first `rules` in the libraries' order, until none fires. Where they clash,
        the order of the nodes decides.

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

    def leads(self, start: int, goals: Iterable[int]) -> bool:
        """Whether a directed path runs from `start` to one of the `goals`."""
        children, parents = self.children, self.parents
        if not children[start]:
            return False
        below, above = {start}, set(goals)
        down, up = [start], list(above)
        while down and up:  # From both ends in turn, so the smaller side bounds the work.
            if not above.isdisjoint(further := children[down.pop()] - below):
                return True
            below |= further
            down += further
            if not below.isdisjoint(further := parents[up.pop()] - above):
                return True
            above |= further
            up += further
        return False

    def _later_rule(self, a: int, b: int) -> int:
        """`meek_rule`, passing over the first rule, which may have been held back."""
        parents, self.parents[a] = self.parents[a], set()
        rule = self.meek_rule(a, b)
        self.parents[a] = parents
        return rule
