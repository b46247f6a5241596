"""PC (Spirtes and Glymour 1991): the skeleton, then knowledge, colliders and Meek's rules."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

import numpy as np

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.kinds import Kind
from causalbridge.graph.names import Name
from causalbridge.graph.orientation import Pattern
from causalbridge.native.discovery.colliders import Colliders, Places
from causalbridge.native.discovery.dataset import Flags
from causalbridge.native.discovery.orientation import Arrow, Orientation
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.discovery.skeleton import Skeleton


@lru_cache(4)  # Every run of a sweep or a bootstrap has the same nodes.
def _without_edges(nodes: tuple[Name, ...]) -> Graph:
    return Graph((), nodes)


def pc(problem: Problem) -> Discovery:
    apart = problem.forbidden & problem.forbidden.T if problem.knowledge else None
    skeleton = Skeleton(problem, apart if apart is not None and apart.any() else None)
    known = known_arrows(skeleton, problem.required, problem.forbidden) if problem.knowledge else []
    colliders = Colliders(skeleton, problem.settings.colliders)
    pattern = _CarefulPattern(colliders, known)
    pattern.place_colliders(problem)
    pattern.propagate()
    pattern.find_unwanted_colliders()
    return Discovery(
        _without_edges(problem.data.nodes).with_trusted_edges(pattern.edges(), pattern.kind()),
        settings={"test": skeleton.test.name},
        ambiguous=colliders.named(colliders.ambiguous | pattern.disputed),
        conflicts=(*skeleton.conflicts(), *pattern.conflicts),
        notes=tuple(skeleton.notes()),
        separations=skeleton.separations,
    )


def known_arrows(skeleton: Skeleton, required: Flags, forbidden: Flags) -> list[Arrow]:
    """The edges that the knowledge directs. One that is forbidden one way, and would close a cycle
    the other way, leaves the `skeleton`: left undirected, it could only be read as forbidden."""
    adjacent, arrows = skeleton.adjacent, list[Arrow]()
    pattern = Orientation(skeleton.names, [row.nonzero()[0].tolist() for row in adjacent])
    for stated in required, forbidden.T & ~required:
        for a, b in np.argwhere(stated & adjacent).tolist():
            if pattern.direct(a, b):
                arrows.append((a, b))
            else:
                skeleton.hold_apart(a, b)
    return arrows


class _CarefulPattern(Orientation):
    """A pattern for evidence that may contradict itself. It stays acyclic and reports clashes."""

    def __init__(self, colliders: Colliders, known: Iterable[Arrow]) -> None:
        super().__init__(colliders.skeleton.names, colliders.around)
        self.colliders = colliders
        self.known = set(known)
        for a, b in self.known:
            self.orient(a, b)
        self.disputed: set[Places] = set()
        self.conflicts: list[str] = []

    def place_colliders(self, problem: Problem) -> None:
        colliders, priority = self.colliders, problem.settings.priority
        if priority in ("first", "last"):  # By the user's order of columns, as causal-learn does.
            column = {name: place for place, name in enumerate(problem.data.nodes)}
            at = [column[name] for name in self.names]
            order = sorted(colliders.found, key=lambda t: (at[t[1]], *sorted((at[t[0]], at[t[2]]))))
            order = order if priority == "first" else order[::-1]
        else:
            order = list(colliders.found)
        if priority == "ambiguous":
            self._freeze_stand_offs([t for t in colliders.firm if not self._overruled(t)])
        for triple in order:
            if self.known and self._overruled(triple):
                self._report(triple, "The tests make {} a collider, which the knowledge rules out.")
            # A collider that a later one overwrites keeps its other arrow.
            elif not self.collide(*triple, partly=priority == "last"):
                self.disputed.add(triple)

    def propagate(self) -> None:
        """Meek's rules, in rounds, so that an edge pulled both ways is seen to be."""
        doubted: dict[int, list[Arrow]] = {}
        for a, b, c in self.colliders.ambiguous | self.disputed:
            doubted.setdefault(b, []).append((a, c))
        pending: Iterable[int] = range(len(self.names))
        while pending:
            arrows = {e for a in pending for b in self.undirected[a] for e in ((a, b), (b, a))}
            implied = {e for e in arrows - self.barred if self._implied(*e, doubted.get(e[0], ()))}
            pending = touched = set[int]()
            for a, b in sorted(implied):
                if b not in self.undirected[a] or (a, b) in self.barred:
                    continue
                if self.leads(b, (a,)):  # A test may err, but no DAG has a cycle.
                    a, b = b, a
                    self.conflicts.append(
                        f"{self.names[a]} -> {self.names[b]} goes against the arrows around it, "
                        "but the other direction makes a cycle."
                    )
                elif (b, a) in implied:
                    if not self.leads(a, (b,)):
                        self._freeze(a, b, "the arrows around it imply both directions")
                    continue
                self.orient(a, b)
                touched.update((a, b), self.children[b])

    def find_unwanted_colliders(self) -> None:
        """Arrows that each had a reason can meet where the tests found no collider."""
        found, unclear = self.colliders.found, self.colliders.ambiguous
        for b, parents in enumerate(self.parents):
            for a, c in combinations(sorted(parents), 2):
                if c in self.adjacent[a] or (a, b, c) in found or (a, b, c) in unclear:
                    continue
                if {(a, b), (c, b)} <= self.known:
                    self._report((a, b, c), "The knowledge makes {} a collider; the tests do not.")
                else:
                    self.disputed.add((a, b, c))

    def kind(self) -> Kind:
        """A CPDAG is a chain graph with chordal parts, whose arrows are all protected by a collider
        or by one of Meek's rules (Andersson, Madigan and Perlman 1997)."""
        parents, undirected = self.parents, self.undirected
        if any(parents[a] != parents[b] for a, around in enumerate(undirected) for b in around):
            return "pdag"
        for b, sources in enumerate(parents):
            if not all(
                len(sources - self.adjacent[a]) > 1 or self.meek_rule(a, b) for a in sources
            ):
                return "pdag"
        inner = [node for node, around in enumerate(undirected) if len(around) > 1]
        edges: list[Edge] = [
            (a, "--", b) for a in inner for b in undirected[a] if len(undirected[b]) > 1
        ]
        return (
            "cpdag" if len(inner) < 4 or Pattern(inner, edges).extension() is not None else "pdag"
        )

    def _overruled(self, triple: Places) -> bool:
        a, b, c = triple
        return (b, a) in self.known or (b, c) in self.known

    def _freeze_stand_offs(self, firm: list[Places]) -> None:
        arrows = {(end, b) for a, b, c in firm for end in (a, c)}
        for a, b, c in firm:
            for end in (a, c):
                if (b, end) in arrows:
                    self.disputed.add((a, b, c))
                    self._freeze(
                        min(b, end),
                        max(b, end),
                        "colliders point into both its ends, as with a hidden cause",
                    )

    def _implied(self, a: int, b: int, doubted: Iterable[Arrow]) -> bool:
        """Whether a rule gives a -> b. Each leans on triples whose middle is a, so for the moment
        the ends of the `doubted` ones count as adjacent."""
        for x, y in doubted:
            self.adjacent[x].add(y)
            self.adjacent[y].add(x)
        rule = self.meek_rule(a, b)
        for x, y in doubted:
            self.adjacent[x].remove(y)
            self.adjacent[y].remove(x)
        return rule > 0

    def _freeze(self, a: int, b: int, reason: str) -> None:
        if (a, b) not in self.barred:
            self.barred |= {(a, b), (b, a)}
            self.conflicts.append(f"{self.names[a]} -- {self.names[b]} has no direction: {reason}.")

    def _report(self, triple: Places, message: str) -> None:
        self.disputed.add(triple)
        self.conflicts.append(message.format(self.colliders.named([triple])[0]))
