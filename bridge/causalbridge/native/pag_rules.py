"""Zhang's (2008) ten rules, which complete a PAG once its unshielded colliders are marked."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import combinations
from typing import TypeAlias

from causalbridge.graph.edges import Edge, End, edge_between
from causalbridge.graph.names import Name

Separates: TypeAlias = Callable[[int, int, int], bool | None]
"""Whether the middle node is in the sets that separate the other two. None if that is unknown."""


class Marks:
    """A PAG while it is being oriented. Each node is its place in `names`.

    Where a rule asks for an uncovered path, a walk is accepted. The proofs of soundness hold for
    walks too, and a walk is found in polynomial time.
    """

    def __init__(self, names: Sequence[Name], pairs: Iterable[Sequence[int]]) -> None:
        self.names = names
        self.end: list[dict[int, End]] = [{} for _ in names]  # end[a][b] stands at a.
        for a, b in pairs:
            self.end[a][b] = self.end[b][a] = "o"
        self.heads: list[set[int]] = [set() for _ in names]  # Whose edges point into each node.
        self.leaving: list[set[int]] = [
            set() for _ in names
        ]  # The same, for a tail at the far end.
        self.ambiguous: set[tuple[int, int, int]] = set()  # Triples that no rule may lean on.
        self._changed = dict.fromkeys(range(len(names)))

    def orient(self, a: int, at_a: End, at_b: End, b: int) -> None:
        """Put these marks in place of the edge's circles. A circle asks for no change."""
        for here, mark, there in ((a, at_a, b), (b, at_b, a)):
            if mark != "o" and self.end[here][there] == "o":
                self.end[here][there] = mark
                if mark == ">":
                    self.heads[here].add(there)
                else:
                    self.leaving[there].add(here)
                self._changed[a] = self._changed[b] = None

    def edges(self) -> list[Edge]:
        names, end = self.names, self.end
        return [
            edge_between(names[a], end[a][b], end[b][a], names[b])
            for a in range(len(names))
            for b in sorted(end[a])
            if a < b
        ]

    def parents(self, node: int) -> set[int]:
        return self.heads[node] & self.leaving[node]

    def circles(self, node: int) -> list[int]:
        return [other for other, mark in self.end[node].items() if mark == "o"]

    def uncovered(self, a: int, b: int, c: int) -> bool:
        """Whether the triple is unshielded and not in doubt."""
        return a != c and c not in self.end[a] and (min(a, c), b, max(a, c)) not in self.ambiguous

    def close(self, separates: Separates, *, selection: bool = True) -> None:
        """Apply the rules until none fires. Only `selection` bias calls for rules 5 to 7."""
        nodes = self._on_cycles()
        while self._changed:
            changed, self._changed = self._changed, {}
            for node in changed:
                for other in self.end[node]:
                    self._local_rules(node, other, selection)
                    self._local_rules(other, node, selection)
            # The other rules search along paths, so each waits until the cheaper ones are done.
            if not self._changed:
                for node in nodes:
                    self._rule_4(node, separates)
            if not self._changed and selection:
                for node in nodes:
                    self._rule_5(node)
            if not self._changed:
                rank = self._ranks(nodes)
                for node in nodes:
                    self._rules_9_and_10(node, rank)

    def _on_cycles(self) -> list[int]:
        """The nodes left when leaves are pruned. Each path that a rule seeks closes a cycle."""
        degree = [len(around) for around in self.end]
        leaves = [node for node, count in enumerate(degree) if count == 1]
        for leaf in leaves:
            for other in self.end[leaf]:
                degree[other] -= 1
                if degree[other] == 1:
                    leaves.append(other)
        return [node for node, count in enumerate(degree) if count > 1]

    def _ranks(self, nodes: list[int]) -> dict[int, int]:
        """Numbers for the `nodes` that never fall along a possibly directed path."""
        end, group, kept = self.end, dict[int, int](), set(nodes)
        for first in nodes:
            members = [first]
            for a in members:
                if a not in group:
                    group[a] = first
                    members += [b for b in kept & end[a].keys() if ">" not in end[a][b] + end[b][a]]
        later: dict[int, list[int]] = {first: [] for first in group.values()}
        waiting = dict.fromkeys(later, 0)
        for b in nodes:
            for a in kept & self.heads[b]:
                if end[a][b] != ">":
                    later[group[a]].append(group[b])
                    waiting[group[b]] += 1
        order = [first for first, count in waiting.items() if not count]
        for first in order:
            for following in later[first]:
                waiting[following] -= 1
                if not waiting[following]:
                    order.append(following)
        place = {first: place for place, first in enumerate(order)}
        return {node: place.get(first, len(order)) for node, first in group.items()}

    def _local_rules(self, b: int, c: int, selection: bool) -> None:
        """The rules that settle a circle at b, on its edge to c, from the edges beside it."""
        end, heads = self.end, self.heads
        if end[b][c] != "o":
            return
        if any(self.uncovered(a, b, c) for a in heads[b]):  # Rule 1
            self.orient(b, "-", ">", c)
        elif self._rule_2(b, c) or self._rule_3(b, c):
            self.orient(b, ">", "o", c)
        elif (selection and self._rules_6_and_7(b, c)) or self._rule_8(b, c):
            self.orient(b, "-", "o", c)

    def _rule_2(self, b: int, c: int) -> bool:
        end = self.end
        return any(end[a].get(c) == ">" and "-" in (end[c][a], end[a][b]) for a in self.heads[b])

    def _rule_3(self, b: int, c: int) -> bool:
        sides = [a for a in self.heads[b] if self.end[c].get(a) == "o"]
        return any(self.uncovered(a, c, d) for a, d in combinations(sides, 2))

    def _rule_4(self, b: int, separates: Separates) -> None:
        end = self.end
        for c in self.circles(b):
            for a in sorted(end[b].keys() & self.heads[c]):
                if (end[a][b], end[a][c]) != (">", "-"):
                    continue
                start = self._discriminating_start(a, b, c)
                verdict = None if start is None else separates(start, b, c)
                if verdict is None:
                    continue
                if verdict:
                    self.orient(b, "-", ">", c)
                else:
                    self.orient(a, ">", ">", b)
                    self.orient(b, ">", ">", c)
                break

    def _discriminating_start(self, a: int, b: int, c: int) -> int | None:
        """The far end of a shortest discriminating path ... a, b, c for b."""
        end, colliders, seen = self.end, [a], {a, b, c}
        for collider in colliders:
            for before in sorted(self.heads[collider] - seen):
                if c not in end[before]:
                    return before
                if (end[before][collider], end[before][c], end[c][before]) == (">", "-", ">"):
                    seen.add(before)
                    colliders.append(before)
        return None

    def _rule_5(self, a: int) -> None:
        """An edge on an uncovered cycle with no arrowhead is undirected."""
        end = self.end
        for b in self.circles(a):
            if a < b and end[b][a] == "o":
                steps = self._steps(a, b, lambda u, v: ">" not in (end[u][v], end[v][u]))
                if any(v == a and self.uncovered(u, a, b) for u, v in steps):
                    self.orient(a, "-", "-", b)

    def _rules_6_and_7(self, b: int, c: int) -> bool:
        end = self.end
        return any(
            end[b][a] == "-" or (end[b][a] == "o" and self.uncovered(a, b, c))
            for a in self.leaving[b]
        )

    def _rule_8(self, b: int, c: int) -> bool:
        end = self.end
        return end[c][b] == ">" and any(
            end[b].get(a) == "-" and end[a][b] != "-" and end[c][a] == ">" for a in self.leaving[c]
        )

    def _rules_9_and_10(self, a: int, rank: dict[int, int]) -> None:
        """a o-> c is a -> c if two uncovered ways out of a both lead to c or a parent of c."""
        end = self.end
        targets = [c for c in self.circles(a) if end[c][a] == ">" and c in rank]
        last = max((rank[c] for c in targets), default=0)

        def possibly_directed(u: int, v: int) -> bool:
            return end[u][v] != ">" and end[v][u] != "-" and v in rank and rank[v] <= last

        ways = [b for b in end[a] if possibly_directed(a, b)] if targets else []
        if len(ways) < 2:
            return
        ways_to: dict[int, set[int]] = {}
        for way in ways:
            for _, node in self._steps(a, way, possibly_directed):
                ways_to.setdefault(node, set()).add(way)
        for c in targets:
            leading = set().union(*(ways_to.get(goal, ()) for goal in (c, *self.parents(c))))
            if any(self.uncovered(b, a, d) for b, d in combinations(leading, 2)):
                self.orient(a, "-", ">", c)

    def _steps(
        self, a: int, b: int, allowed: Callable[[int, int], bool]
    ) -> Collection[tuple[int, int]]:
        """Each step of the uncovered walks that begin a, b and go on by `allowed` steps."""
        steps, seen = [(a, b)], {(a, b)}
        for u, v in steps:
            for w in self.end[v]:
                if (v, w) not in seen and allowed(v, w) and self.uncovered(u, v, w):
                    seen.add((v, w))
                    steps.append((v, w))
        return steps
