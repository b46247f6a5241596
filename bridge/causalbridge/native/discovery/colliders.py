"""Which unshielded triples are colliders, and how strong the evidence is for each."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from causalbridge.native.discovery.dataset import Flags, Floats, Integers
from causalbridge.native.discovery.result import Triple
from causalbridge.native.discovery.skeleton import Skeleton
from causalbridge.native.discovery.testing import NOBODY, Jobs

Places: TypeAlias = tuple[int, int, int]
"""An unshielded triple a - b - c, with a < c."""


class Colliders:
    """The verdict of a `rule` on each unshielded triple of the `skeleton`."""

    def __init__(self, skeleton: Skeleton, rule: str) -> None:
        self.skeleton = skeleton
        adjacent = skeleton.adjacent
        self.around: list[list[int]] = [[] for _ in adjacent]
        """Each node's neighbours."""
        for a, b in zip(*(each.tolist() for each in adjacent.nonzero()), strict=True):
            self.around[a].append(b)
        a, b, c = _unshielded(adjacent)
        if rule == "max-p":
            self._maximise(a, c)
        if rule in ("sepset", "max-p"):
            inside = (skeleton.separations.sets(a, c) == b[:, None]).any(axis=1)
            unclear = np.zeros_like(inside)
        else:
            inside, unclear = self._vote(rule, a, b, c)
        p_values = skeleton.separations.p_value[a, c]
        unclear |= p_values == 0  # The knowledge took the edge away, and no set would have.
        self.ambiguous = set(_places(a, b, c, unclear))
        chosen = ~(inside | unclear)
        self.found = dict(zip(_places(a, b, c, chosen), p_values[chosen].tolist(), strict=True))
        """The colliders, each with the p-value that separated its ends."""
        self.doubt: dict[Places, float] = {}
        """For each collider, the largest p-value seen for its ends given its middle too."""
        if self.found:
            a, b, c = a[chosen], b[chosen], c[chosen]
            sets = np.column_stack((skeleton.separations.sets(a, c), b))
            sets[:, :-1][sets[:, :-1] == b[:, None]] = NOBODY
            self.doubt = dict(zip(self.found, skeleton.test.many(a, c, sets).tolist(), strict=True))

    def ranked(self) -> list[Places]:
        """The colliders, first those whose middle makes their ends most clearly dependent."""
        doubt, found = self.doubt, self.found
        return sorted(found, key=lambda triple: (doubt[triple], -found[triple]))

    def reexamine(self, triples: list[Places]) -> None:
        """Raise the doubt of these colliders to the largest over the sets of an end's neighbours
        that hold the middle."""
        if not triples:
            return
        ends = np.array([(a, c) for a, _, c in triples])
        pools = [
            [b, *(other for other in self.around[end] if other != b)]
            for a, b, c in triples
            for end in (a, c)
        ]
        starts = np.array([*accumulate(map(len, pools), initial=0)])
        members = np.array([member for pool in pools for member in pool])
        jobs = Jobs(ends.ravel(), starts, members, np.arange(len(starts)), ends[:, ::-1].ravel(), 1)
        p_values = self.skeleton.test.best(jobs, 1, self._largest(1) or 1)[0]
        for triple, pair in zip(triples, p_values.reshape(-1, 2).tolist(), strict=True):
            self.doubt[triple] = max(self.doubt[triple], *pair)

    def named(self, triples: Iterable[Places]) -> tuple[Triple, ...]:
        names = self.skeleton.names
        return tuple(Triple(names[a], names[b], names[c]) for a, b, c in sorted(triples))

    def _largest(self, targets: int) -> int:
        """The size of the largest set of neighbours to try."""
        hub = max(range(len(self.around)), key=lambda node: len(self.around[node]))
        pool = len(self.around[hub])
        return self.skeleton.affordable(hub, pool, targets, pool)

    def _maximise(self, a: Integers, c: Integers) -> None:
        """Separate each pair by the set of either's neighbours that gives the largest p-value."""
        if len(a):
            pools = self.skeleton.adjacent
            targets = np.zeros_like(pools)
            targets[a, c] = targets[c, a] = True
            largest = self._largest(int(targets.sum(axis=1).max()))
            self.skeleton.separate(Jobs.of(pools, targets), 0, largest)

    def _vote(self, rule: str, a: Integers, b: Integers, c: Integers) -> tuple[Flags, Flags]:
        """For each triple, whether the separating sets hold the middle, and whether they split.

        The conservative rule (Ramsey, Zhang and Spirtes 2006) and the majority rule (Colombo and
        Maathuis 2014) ask every set of an end's neighbours. The union rule asks those that the
        adjacency search met, and one that holds the middle is enough.
        """
        pairs = sorted(set(zip(a.tolist(), c.tolist(), strict=True)))
        largest = self._largest(1) if pairs else 0
        sets = {pair: set(self._separating(rule, *pair, largest)) for pair in pairs}
        shares = []
        for x, middle, y in zip(a.tolist(), b.tolist(), c.tolist(), strict=True):
            votes = sets[x, y] or {frozenset(self.skeleton.separations.given(x, y))}
            shares.append(sum(middle in given for given in votes) / len(votes))
        share: Floats = np.array(shares)
        if rule == "majority":
            return share > 0.5, share == 0.5
        return share > 0, (share > 0) & (share < 1) & (rule == "conservative")

    def _separating(self, rule: str, a: int, c: int, largest: int) -> Iterator[frozenset[int]]:
        skeleton, smallest, pools = self.skeleton, 0, self.skeleton.adjacent
        if rule == "union":
            smallest = largest = len(skeleton.separations.given(a, c))
            pools = skeleton.levels[min(largest, len(skeleton.levels) - 1)]
        for x, y in ((a, c), (c, a)):
            pool = pools[x].nonzero()[0]
            sets, table = skeleton.test.every(
                x, np.array([y]), pool, smallest, min(largest, len(pool))
            )
            for given in sets[table[:, 0] > skeleton.alpha].tolist():
                yield frozenset(given) - {NOBODY}


def _unshielded(adjacent: Flags) -> tuple[Integers, Integers, Integers]:
    middle, end = adjacent.nonzero()
    # Pair each edge with the later edges of the same middle.
    slots = np.arange(len(end))
    later = middle.searchsorted(middle, side="right") - slots - 1
    first = slots.repeat(later)
    second = np.arange(len(first)) - (later.cumsum() - later - slots - 1).repeat(later)
    apart = ~adjacent[end[first], end[second]]
    first, second = first[apart], second[apart]
    return end[first], middle[first], end[second]


def _places(a: Integers, b: Integers, c: Integers, chosen: Flags) -> Iterator[Places]:
    return zip(a[chosen].tolist(), b[chosen].tolist(), c[chosen].tolist(), strict=True)
