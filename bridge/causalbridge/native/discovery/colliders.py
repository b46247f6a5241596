"""Which unshielded triples are colliders, and how strong the evidence is for each."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from causalbridge.native.discovery.dataset import Flags, Floats, Integers
from causalbridge.native.discovery.result import Triple
from causalbridge.native.discovery.skeleton import Skeleton
from causalbridge.native.discovery.testing import NOBODY, UNTESTED, Jobs, runs

Places: TypeAlias = tuple[int, int, int]
"""An unshielded triple a - b - c, with a < c."""

_SMALL = 3  # Given more columns, a test has too little power to cast doubt on a collider.


class Colliders:
    """The verdict of a `rule` on each unshielded triple of the `skeleton`."""

    def __init__(self, skeleton: Skeleton, rule: str) -> None:
        self.skeleton = skeleton
        adjacent = skeleton.adjacent
        edges = np.divmod(adjacent.ravel().nonzero()[0], max(len(adjacent), 1))
        self.around: list[list[int]] = [[] for _ in adjacent]
        """Each node's neighbours."""
        for node, other in zip(*(ends.tolist() for ends in edges), strict=True):
            self.around[node].append(other)
        a, b, c = self._triples = _unshielded(adjacent, *edges)
        if rule == "max-p":
            self._maximise(a, c)
        p_values, sets = skeleton.separations.best(a, c)
        middles = sets == b[:, None]
        if rule in ("sepset", "max-p"):
            inside, unclear = middles.any(axis=1), np.zeros(len(b), dtype=bool)
        else:
            inside, unclear = self._vote(rule, a, b, c)
            sets[middles] = NOBODY
        unclear |= p_values == 0  # The knowledge took the edge away, and no set would have.
        self.ambiguous = set(_places(a[unclear], b[unclear], c[unclear]))
        chosen = (~(inside | unclear)).nonzero()[0]
        a, b, c, p_values = a[chosen], b[chosen], c[chosen], p_values[chosen]
        doubts = skeleton.test.many(a, c, np.concatenate((sets[chosen], b[:, None]), axis=1))
        if rule == "sepset":  # A middle that improves the separation belongs in the set.
            kept = (doubts <= p_values).nonzero()[0]
            a, b, c, p_values, doubts = a[kept], b[kept], c[kept], p_values[kept], doubts[kept]
        small = min(_SMALL, skeleton.depth or _SMALL)
        doubts = np.maximum(doubts, self._best_p_values(a, b, c, small, with_middle=True))
        ranked = np.lexsort((-p_values, doubts))
        triples = _places(a[ranked], b[ranked], c[ranked])
        self.found = dict(zip(triples, doubts[ranked].tolist(), strict=True))
        """The colliders, surest first, each with the largest p-value seen given its middle."""
        self.firm = [triple for triple, doubt in self.found.items() if doubt <= skeleton.alpha]
        """Those whose ends were dependent in every test that was given the middle."""

    def named(self, triples: Iterable[Places]) -> tuple[Triple, ...]:
        names = self.skeleton.names
        return tuple(Triple(names[a], names[b], names[c]) for a, b, c in sorted(triples))

    def p_values(
        self, depth: int | None = None, mingled: bool = False
    ) -> dict[Places, tuple[float, float]]:
        """For every triple, by its middle, the largest p-value over the sets of an end's
        neighbours that hold the middle, and over those that do not. If `mingled`, one set may
        have neighbours of both ends."""
        most = max(map(len, self.around)) * (1 + mingled)
        largest = most if depth is None else min(most, depth)
        inside, outside = (
            self._best_p_values(*self._triples, largest, with_middle, mingled).tolist()
            for with_middle in (True, False)
        )
        return dict(zip(_places(*self._triples), zip(inside, outside, strict=True), strict=True))

    def _best_p_values(
        self,
        a: Integers,
        b: Integers,
        c: Integers,
        largest: int,
        with_middle: bool,
        mingled: bool = False,
    ) -> Floats:
        if largest < with_middle:
            return np.full(len(a), UNTESTED)
        x, y, middle = np.concatenate((a, c)), np.concatenate((c, a)), np.concatenate((b, b))
        adjacent = self.skeleton.adjacent
        pools = adjacent[x] | adjacent[y] if mingled else adjacent[x]
        pools[np.arange(len(x)), middle] = with_middle
        start, pool = runs(pools)
        if fixed := int(with_middle):  # The middle changes places with the head of its pool.
            pool[pool == middle.repeat(start[1:] - start[:-1])] = pool[start[:-1]]
            pool[start[:-1]] = middle
        jobs = Jobs(x, start, pool, np.arange(len(x) + 1), y, fixed)
        p_values = self.skeleton.test.best(jobs, fixed, largest)[0]
        return np.maximum(p_values[: len(a)], p_values[len(a) :])

    def _largest(self, targets: int) -> int:
        """The size of the largest set of neighbours to try."""
        degrees = list(map(len, self.around))
        most = max(degrees, default=0)
        return most and self.skeleton.affordable(degrees.index(most), most, targets, most)

    def _maximise(self, a: Integers, c: Integers) -> None:
        """Separate each pair by the set of either's neighbours that gives the largest p-value."""
        if len(a):
            targets = self._pairs(a, c)
            largest = self._largest(int(targets.sum(axis=1).max()))
            jobs = Jobs.of(self.skeleton.adjacent, targets)
            so_far = self.skeleton.separations.best(jobs.source, jobs.target)[0]
            self.skeleton.separate(jobs, 0, largest, so_far)

    def _pairs(self, a: Integers, c: Integers) -> Flags:
        pairs = np.zeros_like(self.skeleton.unseparated)
        pairs[a, c] = pairs[c, a] = True
        return pairs

    def _vote(self, rule: str, a: Integers, b: Integers, c: Integers) -> tuple[Flags, Flags]:
        """For each triple, whether the separating sets hold the middle, and whether they split.

        The conservative rule (Ramsey, Zhang and Spirtes 2006) and the majority rule (Colombo and
        Maathuis 2014) ask every set of an end's neighbours. The union rule asks those that the
        adjacency search met, and one that holds the middle is enough.
        """
        skeleton = self.skeleton
        sets: dict[tuple[int, int], set[frozenset[int]]] = {}
        if rule != "union":
            jobs = Jobs.of(skeleton.adjacent, self._pairs(a, c))
            for x, y, given in skeleton.separating(jobs, 0, self._largest(1)):
                sets.setdefault((min(x, y), max(x, y)), set()).add(frozenset(given))
        shares = []
        for x, middle, y in _places(a, b, c):
            votes = sets.get((x, y)) or {frozenset(skeleton.separator(x, y))}
            shares.append(sum(middle in given for given in votes) / len(votes))
        share: Floats = np.array(shares)
        if rule == "majority":
            return share > 0.5, share == 0.5
        return share > 0, (share > 0) & (share < 1)


def _unshielded(
    adjacent: Flags, middle: Integers, end: Integers
) -> tuple[Integers, Integers, Integers]:
    # Pair each edge with the later edges of the same middle.
    slots = np.arange(len(end))
    later = middle.searchsorted(middle, side="right") - slots - 1
    first = slots.repeat(later)
    second = np.arange(len(first)) - (later.cumsum() - later - slots - 1).repeat(later)
    apart = ~adjacent[end[first], end[second]]
    first, second = first[apart], second[apart]
    return end[first], middle[first], end[second]


def _places(a: Integers, b: Integers, c: Integers) -> Iterator[Places]:
    return zip(a.tolist(), b.tolist(), c.tolist(), strict=True)
