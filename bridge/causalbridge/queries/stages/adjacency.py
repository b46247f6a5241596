"""PC-stable's adjacency search, with all the evidence that a rule for colliders may ask for."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

import numpy as np

from causalbridge.formats.knowledge import Knowledge
from causalbridge.native.discovery.dataset import Flags
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.settings import Settings
from causalbridge.native.discovery.skeleton import Skeleton
from causalbridge.native.discovery.testing import NOBODY, Jobs, Test


class Adjacencies(Skeleton):
    """Making one runs the search. The pairs held `apart` get no edge, whatever the `test` says."""

    def __init__(
        self, test: Test, alpha: float, depth: int | None = None, apart: Flags | None = None
    ) -> None:
        names = test.data.names
        pairs = [] if apart is None else np.argwhere(apart).tolist()
        knowledge = Knowledge(forbidden=[(names[a], names[b]) for a, b in pairs])
        depth = len(names) if depth is None else depth
        settings = Settings(alpha=alpha, test=test.name, depth=depth, colliders="union")
        super().__init__(Problem(test.data, settings, knowledge), apart if pairs else None, test)
        self.pooled = self._pooled()
        """For (x, y), the union of the sets of x's neighbours that took their edge away, if any
        did. A pair that the empty set separates is left out."""

    def neighbours(self) -> list[set[int]]:
        return [set(np.flatnonzero(row).tolist()) for row in self.adjacent]

    def triples(self) -> Iterator[tuple[int, int, int]]:
        """Each a - b - c with a < c and no edge between them, by b, then a, then c."""
        for b, ends in enumerate(around := self.neighbours()):
            pairs = combinations(sorted(ends), 2)
            yield from ((a, b, c) for a, c in pairs if c not in around[a])

    def separator(self, x: int, y: int) -> set[int]:
        """Every column in a set that took the edge away."""
        return {*self.pooled.get((x, y), ()), *self.pooled.get((y, x), ())}

    def is_collider(self, a: int, b: int, c: int) -> bool:
        """Whether some set separates a from c, and none that does holds b."""
        return not self.unseparated[a, c] and b not in self.separator(a, c)

    def largest_p_values(
        self, a: int, b: int, c: int, pools: Iterable[Collection[int]]
    ) -> tuple[float, float]:
        """The largest p-value of a against c over the subsets of each pool: with b, and without."""
        found = np.full(2, -1.0)
        for pool in pools:
            for fixed in 0, 1:
                members = [b] * fixed + sorted(set(pool) - {b})
                job = _job(a, c, members, fixed)
                if (largest := min(len(members), self.depth or 0)) >= fixed:
                    found[fixed] = max(found[fixed], self.test.best(job, fixed, largest)[0][0])
        return found.item(1), found.item(0)

    def remove(self, x: int, y: int, pool: Collection[int]) -> bool:
        """Take the edge away if two or more of the `pool` separate its ends, fewest first."""
        sizes = range(2, min(len(pool), self.depth or 0) + 1)
        job = _job(x, y, sorted(pool))
        return any(self.separate(job, size, size)[0] > self.alpha for size in sizes)

    def _pooled(self) -> dict[tuple[int, int], set[int]]:
        pooled: dict[tuple[int, int], set[int]] = {}
        sets = self.separations.best(*np.indices(self.unseparated.shape).reshape(2, -1))[1]
        sizes = (sets != NOBODY).sum(axis=1).reshape(self.unseparated.shape)
        for size, pools in enumerate(self.levels[1:], 1):
            jobs = Jobs.of(pools, sizes == size)
            pairs = list(zip(jobs.source.tolist(), jobs.target.tolist(), strict=True))
            for at, subsets, p_values in self.test.every(jobs, size, size):
                rows, columns = (p_values > self.alpha).nonzero()
                for k, given in zip(
                    at[rows].tolist(), subsets[rows, columns].tolist(), strict=True
                ):
                    pooled.setdefault(pairs[k], set()).update(given)
        return pooled


def _job(x: int, y: int, pool: list[int], fixed: int = 0) -> Jobs:
    members = np.array(pool, dtype=np.intp)
    return Jobs(
        np.array([x]), np.array([0, len(pool)]), members, np.arange(2), np.array([y]), fixed
    )
