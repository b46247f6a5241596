"""FCI (Spirtes, Meek and Richardson 1999; Zhang 2008), which allows for hidden common causes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from causalbridge.graph.edges import End, spell
from causalbridge.graph.names import Name
from causalbridge.native.discovery.colliders import Colliders, Places
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.discovery.skeleton import Skeleton
from causalbridge.native.discovery.testing import Jobs
from causalbridge.native.pag_rules import Marks
from causalbridge.progress import progress


def fci(problem: Problem) -> Discovery:
    skeleton = Skeleton(problem)
    _search_possible_d_sep(skeleton)
    colliders = Colliders(skeleton, problem.settings.colliders)
    marks = _CarefulMarks(skeleton.names, np.argwhere(np.triu(skeleton.adjacent)).tolist())
    marks.ambiguous = colliders.ambiguous
    if problem.knowledge:
        for a, b in np.argwhere(problem.required).tolist():
            marks.orient(a, "-", ">", b)
        # That a does not cause b leaves room for b -> a and for a hidden cause of both.
        for a, b in np.argwhere(problem.forbidden & skeleton.adjacent).tolist():
            marks.orient(a, ">", "o", b)
    chosen = list(colliders.found)
    if problem.settings.colliders == "sepset":
        # No clash exposes a false collider here: it would pass for a hidden cause.
        chosen = colliders.firm
        marks.ambiguous |= colliders.found.keys() - chosen
    for a, b, c in chosen:
        if marks.refusal(a, "o", ">", b) or marks.refusal(c, "o", ">", b):
            marks.ambiguous.add((a, b, c))
            if problem.required[b, a] or problem.required[b, c]:
                triple = colliders.named([(a, b, c)])[0]
                marks.report(f"The tests make {triple} a collider, which the knowledge rules out.")
        else:
            marks.orient(a, "o", ">", b)
            marks.orient(c, "o", ">", b)

    def separates(a: int, b: int, c: int) -> bool:
        return b in skeleton.separations.given(a, c)

    marks.close(separates, selection=problem.settings.selection_bias)
    return Discovery(
        problem.graph(marks.edges(), "pag"),
        settings={"test": skeleton.test.name},
        ambiguous=colliders.named(
            marks.ambiguous | set(marks.colliders()) - colliders.found.keys()
        ),
        conflicts=(*skeleton.conflicts(), *marks.conflicts),
        notes=tuple(skeleton.notes()),
        separations=skeleton.separations,
    )


def _search_possible_d_sep(skeleton: Skeleton) -> None:
    """Take away the edges that only a set with nodes adjacent to neither end can separate.

    If x and y are not adjacent in the MAG, D-Sep(x, y) separates them: the nodes that x reaches by
    paths of colliders, among the ancestors of x and y. So the pool is Possible-D-Sep kept to their
    possible ancestors. Where that holds only neighbours, the adjacency search has settled the edge.
    """
    colliders = Colliders(skeleton, "sepset")
    around = [set(nodes) for nodes in colliders.around]
    # A node that makes a separated pair dependent again is an ancestor of neither.
    firm = set(colliders.firm)
    not_causing = {(b, end) for a, b, c in firm for end in (a, c)}
    causes = [[a for a in nodes if (a, b) not in not_causing] for b, nodes in enumerate(around)]

    def pool(x: int, ancestors: set[int], first: set[int]) -> set[int]:
        steps = [(x, b) for b in first & around[x]]
        seen = set(steps)
        for a, b in steps:
            for c in around[b] & ancestors - {a}:
                if (b, c) not in seen and (c in around[a] or (min(a, c), b, max(a, c)) in firm):
                    seen.add((b, c))
                    steps.append((b, c))
        return {c for _, c in steps} - around[x]

    searches: list[tuple[int, int, set[int]]] = []
    for x, y in np.argwhere(np.triu(skeleton.unseparated)).tolist():
        above_x = _reach(x, causes.__getitem__, {y}) - {x}
        if above_x.isdisjoint(around[y]):
            continue
        above_y = _reach(y, causes.__getitem__, {x}) - {y}
        # A path of colliders from x must begin x <-> b, and b is then an ancestor of y.
        ancestors = above_x | above_y
        sides = [(x, y, pool(x, ancestors, above_y)), (y, x, pool(y, ancestors, above_x))]
        if all(further for _, _, further in sides):
            sides = [(a, b, further | around[a] & ancestors) for a, b, further in sides]
            least = min(len(nodes) for _, _, nodes in sides)
            searches += [side for side in sides if len(side[2]) == least]
    for x, y, nodes in progress(searches, "Possible-D-Sep"):
        members, largest = (
            np.array(sorted(nodes)),
            skeleton.affordable(x, len(nodes), 1, len(nodes)),
        )
        job = Jobs(np.array([x]), np.array([0, len(nodes)]), members, np.arange(2), np.array([y]))
        for size in range(1, largest + 1):
            if skeleton.separate(job, size, size)[0] > skeleton.alpha:
                break


def _reach(start: int, following: Callable[[int], Iterable[int]], avoided: set[int]) -> set[int]:
    reached, seen = [start], {start} | avoided
    for node in reached:
        for other in following(node):
            if other not in seen:
                seen.add(other)
                reached.append(other)
    return set(reached)


class _CarefulMarks(Marks):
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
                above = _reach(x, self.parents, set())
                if y in above:
                    return "an arrow would point into an ancestor"
                below = _reach(y, self._children, set()) if at_x == "-" else ()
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
