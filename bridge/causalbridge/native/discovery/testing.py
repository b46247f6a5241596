"""What every test of conditional independence offers: one test, many, and the best of many."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from causalbridge.native.discovery.dataset import Dataset, Flags, Floats, Integers

NOBODY = -1
"""Pads a set of columns to the width of its array."""
UNTESTED = -1.0
"""Stands for the p-value of a pair for which there was no set to try."""

_BATCH = 2**16  # Tests that are set out in memory at a time.
_Block: TypeAlias = tuple[Integers, Integers]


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
        return cls(x, *runs(pools), *runs(targets))

    @property
    def source(self) -> Integers:
        """The x of each target."""
        return self.x.repeat(self.target_start[1:] - self.target_start[:-1])


def runs(flags: Flags) -> tuple[Integers, Integers]:
    """Where each row's run starts, and the columns that are true, row after row."""
    at, width = flags.ravel().nonzero()[0], max(flags.shape[1], 1)
    return at.searchsorted(np.arange(0, len(flags) * width + 1, width)), at % width


class Test(ABC):
    """A test on the columns of `data`, each known by its place."""

    name: str
    budget = 100_000
    """How many tests one column may cost at one size of set, unless the user sets a depth."""
    when_fixed = 1.0
    """The p-value when the columns given leave x or y no room to vary."""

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
        for targets, sets, table in self.every(jobs, smallest, largest):
            p_values[targets] = table.max(axis=1)
            chosen[targets] = sets[np.arange(len(sets)), table.argmax(axis=1)]
        return p_values, chosen

    def every(
        self, jobs: Jobs, smallest: int, largest: int
    ) -> Iterator[tuple[Integers, Integers, Floats]]:
        """In blocks: places in ``jobs.target``, the sets of each, and the p-value of each set."""
        source = jobs.source
        for batch in _batches(_blocks(jobs, smallest, largest)):
            cells = [
                (sets != jobs.target[at, None, None]).all(axis=2).nonzero() for at, sets in batch
            ]
            at = np.concatenate([at[cell[0]] for (at, _), cell in zip(batch, cells, strict=True)])
            given = np.concatenate(
                [sets[cell] for (_, sets), cell in zip(batch, cells, strict=True)]
            )
            p_values = self.many(source[at], jobs.target[at], given)
            for (at, sets), cell in zip(batch, cells, strict=True):
                table = np.full(sets.shape[:2], UNTESTED)
                table[cell], p_values = np.split(p_values, [len(cell[0])])
                yield at, sets, table


def _blocks(jobs: Jobs, smallest: int, largest: int) -> Iterator[_Block]:
    """Targets whose pools are of one size, each with the subsets of its pool."""
    job = np.arange(len(jobs.x)).repeat(np.diff(jobs.target_start))
    first, sizes = jobs.pool_start[job], np.diff(jobs.pool_start)[job]
    pool = np.append(jobs.pool, NOBODY)
    for size in np.unique(sizes[sizes >= smallest]).tolist():
        subsets, targets = (
            _subsets(size, smallest, largest, jobs.fixed),
            np.flatnonzero(sizes == size),
        )
        step = max(_BATCH // len(subsets), 1)
        for at in np.split(targets, range(step, len(targets), step)):
            yield at, pool[np.where(subsets == NOBODY, NOBODY, first[at, None, None] + subsets)]


def _batches(blocks: Iterable[_Block]) -> Iterator[list[_Block]]:
    batch, tests = [], 0
    for block in blocks:
        batch.append(block)
        if (tests := tests + block[1].shape[0] * block[1].shape[1]) >= _BATCH:
            yield batch
            batch, tests = [], 0
    if batch:
        yield batch


@lru_cache(64)
def _subsets(count: int, smallest: int, largest: int, fixed: int) -> Integers:
    rows = [
        (*range(fixed), *subset, *[NOBODY] * (largest - size))
        for size in range(smallest, min(largest, count) + 1)
        for subset in combinations(range(fixed, count), size - fixed)
    ]
    return np.array(rows, dtype=np.intp).reshape(len(rows), largest)
