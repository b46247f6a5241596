"""What every test of conditional independence offers: one test, many, and the best of many."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from causalbridge.native.discovery.dataset import Dataset, Flags, Floats, Integers

NOBODY = -1
"""Pads a set of columns to the width of its array."""
UNTESTED = -1.0
"""Stands for the p-value of a pair for which there was no set to try."""


class Outcome(NamedTuple):
    """The result of one test. A small p-value is evidence of dependence."""

    p_value: float
    statistic: float | None = None
    dof: float | None = None
    rows: int = 0
    """How many rows had all the values that the test needed."""


class Jobs(NamedTuple):
    """Job k tests the column x[k] against its targets, given subsets of its pool."""

    x: Integers
    pool_start: Integers
    pool: Integers
    target_start: Integers
    target: Integers
    fixed: int = 0
    """This many at the head of each pool are in every subset."""

    @classmethod
    def of(cls, pools: Flags, targets: Flags, x: Integers | None = None) -> Jobs:
        """A job for each row of the two arrays. By default row k is for column k."""
        x = np.arange(len(pools)) if x is None else x
        return cls(x, *_runs(pools), *_runs(targets))

    @property
    def source(self) -> Integers:
        """The x of each target."""
        return self.x.repeat(self.target_start[1:] - self.target_start[:-1])


def _runs(flags: Flags) -> tuple[Integers, Integers]:
    at, width = flags.ravel().nonzero()[0], max(flags.shape[1], 1)
    return at.searchsorted(np.arange(0, len(flags) * width + 1, width)), at % width


class Test(ABC):
    """A test on the columns of `data`, each known by its place."""

    name: str
    budget = 100_000
    """How many tests one column may cost at one size of set, unless the user sets a depth."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self._known: dict[tuple[int, ...], float] = {}

    @abstractmethod
    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        """Test x against y. With too few rows to tell, the p-value is `UNTESTED`."""

    def many(self, x: Integers, y: Integers, sets: Integers) -> Floats:
        """The p-value for each x, y and row of `sets`."""
        known, found = self._known, []
        for a, b, padded in zip(x.tolist(), y.tolist(), sets.tolist(), strict=True):
            key = (min(a, b), max(a, b), *sorted(c for c in padded if c != NOBODY))
            if key not in known:
                known[key] = self.one(key[0], key[1], key[2:]).p_value
            found.append(known[key])
        return np.array(found, dtype=float)

    def best(self, jobs: Jobs, smallest: int, largest: int) -> tuple[Floats, Integers]:
        """For each target, the largest p-value over the sets of these sizes, and that set."""
        p_values = np.full(len(jobs.target), UNTESTED)
        chosen = np.full((len(jobs.target), largest), NOBODY)
        for job, x in enumerate(jobs.x):
            span = slice(*jobs.target_start[job : job + 2])
            pool = jobs.pool[slice(*jobs.pool_start[job : job + 2])]
            if span.start < span.stop and len(pool) >= smallest:
                sets, table = self.every(x, jobs.target[span], pool, smallest, largest, jobs.fixed)
                p_values[span], chosen[span] = table.max(axis=0), sets[table.argmax(axis=0)]
        return p_values, chosen

    def every(
        self, x: int, targets: Integers, pool: Integers, smallest: int, largest: int, fixed: int = 0
    ) -> tuple[Integers, Floats]:
        """The subsets of `pool` of these sizes, and a row of p-values for each."""
        sets = np.append(pool, NOBODY)[_subsets(len(pool), smallest, largest, fixed)]
        rows, columns = (sets[:, :, None] != targets).all(axis=1).nonzero()
        table = np.full((len(sets), len(targets)), UNTESTED)
        table[rows, columns] = self.many(np.full(len(rows), x), targets[columns], sets[rows])
        return sets, table


@lru_cache(64)
def _subsets(count: int, smallest: int, largest: int, fixed: int) -> Integers:
    rows = [
        (*range(fixed), *subset, *[NOBODY] * (largest - size))
        for size in range(smallest, largest + 1)
        for subset in combinations(range(fixed, count), size - fixed)
    ]
    return np.array(rows, dtype=np.intp).reshape(len(rows), largest)
