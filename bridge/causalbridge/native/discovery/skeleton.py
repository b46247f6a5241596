"""The adjacency search of PC-stable (Colombo and Maathuis 2014), which FCI shares."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

import numpy as np

from causalbridge.errors import DataError
from causalbridge.graph.names import Name, braces
from causalbridge.native.discovery.dataset import Flags, Floats, Integers, listed
from causalbridge.native.discovery.independence import choose_test
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Pair, Separation
from causalbridge.native.discovery.testing import NOBODY, UNTESTED, Jobs, Test
from causalbridge.progress import progress


class Separations(Mapping[Pair, Separation]):
    """For each pair that some set separates, the set that did so with the largest p-value."""

    def __init__(self, names: tuple[Name, ...]) -> None:
        self.names = names
        # Each end of a pair keeps its own best set. The p-value is 0 until there is one.
        self._p_value = np.zeros((len(names), len(names)))
        self._row = np.zeros(self._p_value.shape, dtype=np.int32)
        self._sets = np.full((8 * len(names) + 1, 4), NOBODY)
        self._used, self._width = 1, 0  # Row 0 is the empty set.

    def record(self, x: Integers, y: Integers, p_values: Floats, sets: Integers) -> None:
        self._p_value[x, y] = p_values
        first, width = self._used, sets.shape[1]
        if width:
            self._used, self._width = first + len(sets), max(self._width, width)
            rows, columns = self._sets.shape
            if self._used > rows or width > columns:
                more = (0, self._used * (self._used > rows)), (0, max(width - columns, 0))
                self._sets = np.pad(self._sets, more, constant_values=NOBODY)
            self._sets[first : self._used, :width] = sets
        self._row[x, y] = np.arange(first, self._used) if width else 0

    def best(self, x: Integers, y: Integers) -> tuple[Floats, Integers]:
        """For each pair, its p-value and its padded set. A tie goes to x's side."""
        forth, back = self._p_value[x, y], self._p_value[y, x]
        rows = np.where(forth >= back, self._row[x, y], self._row[y, x])
        return np.maximum(forth, back), self._sets[rows, : self._width]

    def given(self, x: int, y: int) -> list[int]:
        x, y = sorted((x, y))
        row = self._row[x, y] if self._p_value[x, y] >= self._p_value[y, x] else self._row[y, x]
        return [column for column in self._sets[row].tolist() if column != NOBODY]

    @cached_property
    def _place(self) -> dict[Name, int]:
        return {name: place for place, name in enumerate(self.names)}

    def __getitem__(self, pair: Pair) -> Separation:
        x, y = map(self._place.__getitem__, pair)
        if not (p_value := max(self._p_value[x, y], self._p_value[y, x])):
            raise KeyError(pair)
        given = frozenset(self.names[column] for column in self.given(x, y))
        return Separation(given, float(p_value))

    def __iter__(self) -> Iterator[Pair]:
        return ((self.names[x], self.names[y]) for x, y in self._pairs())

    def __len__(self) -> int:
        return len(self._pairs())

    def _pairs(self) -> Integers:
        return np.argwhere(np.triu(self._p_value + self._p_value.T))


class Skeleton:
    """Which pairs keep an edge. Making one runs the search.

    A pair that the knowledge joins, or holds `apart`, is tested like any other: its separating
    set decides colliders, and a disagreement is reported.
    """

    def __init__(
        self, problem: Problem, apart: Flags | None = None, test: Test | None = None
    ) -> None:
        self.problem, self.names, self.apart = problem, problem.data.names, apart
        self.alpha, self.depth = problem.settings.alpha, problem.settings.depth
        self.test = test or choose_test(problem.data, problem.settings.test)
        self.separations = Separations(self.names)
        self.unseparated = ~np.eye(len(self.names), dtype=bool)
        self._levels: list[Flags] = []
        """The adjacencies when each size of set was tried. Kept only for the union rule."""
        self._cut_short: dict[int, int] = {}
        for size in progress(self._sizes(), "Adjacency search"):
            self._search(size)

    @property
    def adjacent(self) -> Flags:
        if not self.problem.knowledge and self.apart is None:
            return self.unseparated
        joined = self.unseparated | self.problem.required | self.problem.required.T
        return joined if self.apart is None else joined & ~self.apart

    def hold_apart(self, x: int, y: int) -> None:
        """Take the edge away on the word of the knowledge."""
        if self.apart is None:
            self.apart = np.zeros_like(self.unseparated)
        self.apart[x, y] = self.apart[y, x] = True

    def separate(
        self, jobs: Jobs, smallest: int, largest: int, beyond: Floats | float = 0
    ) -> Floats:
        """Run the `jobs` and give their p-values. Each that passes alpha, and is `beyond` the best
        so far, takes its edge away."""
        p_values, sets = self.test.best(jobs, smallest, largest)
        found = (p_values > np.maximum(self.alpha, beyond)).nonzero()[0]
        if len(found):
            x, y = jobs.source[found], jobs.target[found]
            self.separations.record(x, y, p_values[found], sets[found])
            self.unseparated[x, y] = self.unseparated[y, x] = False
        return p_values

    def remove(self, x: int, y: int, pool: Collection[int], smallest: int = 1) -> bool:
        """Take the edge away if a subset of the `pool` separates its ends, small ones first."""
        members, ends = np.array(sorted(pool), dtype=np.intp), np.array([0, len(pool)])
        job = Jobs(np.array([x]), ends, members, np.arange(2), np.array([y]))
        sizes = range(smallest, self.affordable(x, len(pool), 1, len(pool)) + 1)
        return any(self.separate(job, size, size)[0] > self.alpha for size in sizes)

    def separating(
        self, jobs: Jobs, smallest: int, largest: int
    ) -> Iterator[tuple[int, int, list[int]]]:
        """Each x and y of the `jobs` with each set that separates them."""
        source = jobs.source
        for at, sets, table in self.test.every(jobs, smallest, largest):
            rows, columns = (table > self.alpha).nonzero()
            x, y = source[at[rows]].tolist(), jobs.target[at[rows]].tolist()
            given = [[k for k in each if k != NOBODY] for each in sets[rows, columns].tolist()]
            yield from zip(x, y, given, strict=True)

    @cached_property
    def pooled(self) -> dict[tuple[int, int], set[int]]:
        """Under the union rule, for (x, y), the union of the sets of x's neighbours that took
        their edge away, if any did. A pair that the empty set separates is left out."""
        pooled: dict[tuple[int, int], set[int]] = {}
        if self._levels:
            sets = self.separations.best(*np.indices(self.unseparated.shape).reshape(2, -1))[1]
            sizes = (sets != NOBODY).sum(axis=1).reshape(self.unseparated.shape)
            for size, pools in enumerate(self._levels[1:], 1):
                for x, y, given in self.separating(Jobs.of(pools, sizes == size), size, size):
                    pooled.setdefault((x, y), set()).update(given)
        return pooled

    def separator(self, x: int, y: int) -> set[int]:
        """The best set that separates the two, or under the union rule all that were met."""
        met = {*self.pooled.get((x, y), ()), *self.pooled.get((y, x), ())}
        return met or set(self.separations.given(x, y))

    def affordable(self, node: int, pool: int, targets: int, largest: int) -> int:
        """The largest size, up to `largest`, at which the tests of one node are within budget."""
        if self.depth is not None:
            return min(largest, self.depth)
        for size in range(1, min(largest, pool // 2) + 1):
            if math.comb(pool, size) * targets > self.test.budget:
                self._cut_short.setdefault(node, size - 1)
                return size - 1
        return largest

    def conflicts(self) -> Iterator[str]:
        """Where the tests disagree with what the knowledge says of an edge."""
        for a, b in self.problem.knowledge.required:
            if found := self.separations.get((a, b)):
                yield (
                    f"{a} -> {b} is required and was kept, but the two test as independent "
                    f"given {braces(found.given)} (p = {found.p_value:.2g})."
                )
        if self.apart is not None:
            for x, y in np.argwhere(np.triu(self.apart & self.unseparated)):
                yield (
                    f"The knowledge allows no edge between {self.names[x]} and {self.names[y]}, "
                    "so there is none, but no set makes them independent."
                )

    def notes(self) -> Iterator[str]:
        if incomplete := self.problem.data.incomplete:
            yield (
                f"Values are missing in {listed(incomplete)}, so each test used the rows that had "
                "its columns. If the values decide which are missing, some edges may be spurious."
            )
        if self._cut_short:
            crowded = listed(self.names[node] for node in self._cut_short)
            yield (
                f"There were too many sets to try at {crowded}, so not all those of more than "
                f"{min(self._cut_short.values())} columns were tried. Some edges may be spurious. "
                "Set depth to search further."
            )

    def _sizes(self) -> Iterator[int]:
        for size in range(len(self.names) - 1):
            self._degrees = self.adjacent.sum(axis=1)
            # A target is no part of its own set, unless the knowledge took it out of the pool.
            most = int(self._degrees.max()) - (self.apart is None)
            if size > (most if self.depth is None else min(most, self.depth)):
                return
            yield size

    def _search(self, size: int) -> None:
        pools, targets = self.adjacent, self.unseparated
        if self.problem.settings.colliders == "union":
            self._levels.append(pools.copy())
        if not size:
            nodes = np.arange(len(targets))
            jobs = Jobs.of(pools[:, :0], nodes[:, None] < nodes)
            for k in (self.separate(jobs, 0, 0) == UNTESTED).nonzero()[0]:
                pair = listed([self.names[jobs.source[k]], self.names[jobs.target[k]]])
                raise DataError(
                    f"Too few rows have values for both of {pair} to test them. "
                    "Add rows, or drop one of the columns."
                )
            if not self.problem.settings.separate_fixed:
                # From here on, a column that the set fixes is no sign that an edge is absent.
                self.test.when_fixed = UNTESTED
            return
        most = int(self._degrees.max())
        if math.comb(most, min(size, most // 2)) * len(targets) > self.test.budget:
            costs = zip(self._degrees.tolist(), targets.sum(axis=1).tolist(), strict=True)
            within = [self.affordable(n, *cost, size) == size for n, cost in enumerate(costs)]
            targets = targets & np.array(within)[:, None]
        self.separate(Jobs.of(pools, targets), size, size)
