"""Tests that count: chi-square and G-squared, summed over the strata of the columns given."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from causalbridge.jit import kernel
from causalbridge.native.discovery.dataset import Dataset, Floats, Integers
from causalbridge.native.discovery.testing import NOBODY, UNTESTED, Outcome, Test


class ChiSquare(Test):
    """Pearson's statistic. Categories that a stratum lacks add nothing to the degrees of freedom.

    Each test leaves out the rows that lack one of its values.
    """

    name = "chi-square"
    budget = 300_000
    yates = False
    """Whether to correct for continuity in the strata that are two by two."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data := data.as_categories(f"The {self.name} test"))
        # A missing value is one more category, whose cells are counted and then passed over.
        self._levels, gaps = data.levels, data.codes < 0
        self._widths = self._levels + gaps.any(axis=1)
        self._codes = np.where(gaps, self._levels[:, None], data.codes).astype(np.uint8)

    def one(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        sets = np.array([given], dtype=np.intp)
        p_value, statistic, dof, rows = self._outcomes(np.array([x]), np.array([y]), sets)
        return Outcome(float(p_value[0]), float(statistic[0]), int(dof[0]), int(rows[0]))

    def many(self, x: Integers, y: Integers, sets: Integers) -> Floats:
        # Sorted, a test that is asked from both ends runs once, and neighbours share their strata.
        tests = np.column_stack((np.maximum(x, y), np.minimum(x, y), sets))
        tests = tests[order := np.lexsort(tests.T)]
        new = np.ones(len(tests), dtype=bool)
        new[1:] = (tests[1:] != tests[:-1]).any(axis=1)
        y, x, sets = (np.ascontiguousarray(tests[new, part]) for part in (0, 1, slice(2, None)))
        p_values = np.empty(len(tests))
        p_values[order] = self._outcomes(x, y, sets)[0][new.cumsum() - 1]
        return p_values

    def _outcomes(self, x: Integers, y: Integers, sets: Integers) -> tuple[Floats, ...]:
        count = _statistics.sized(len(x) * self.data.rows)
        form = self.name == "g-squared", self.yates
        statistic, dof, rows = count(self._codes, self._levels, self._widths, x, y, sets, *form)
        # With no degree of freedom, the columns given fix x or y, or there are too few rows.
        tails = chdtrc(np.maximum(dof, 1), np.maximum(statistic, 0))
        p_values = np.where(dof > 0, tails, self.when_fixed)
        return np.where(rows > 1, p_values, UNTESTED), statistic, dof, rows


class GSquared(ChiSquare):
    """The likelihood-ratio statistic."""

    name = "g-squared"


class Yates(ChiSquare):
    yates = True


class YatesGSquared(GSquared):
    yates = True


@kernel
def _statistics(
    codes: NDArray[np.uint8],
    levels: Integers,
    widths: Integers,
    xs: Integers,
    ys: Integers,
    sets: Integers,
    logs: bool,
    yates: bool,
) -> Floats:
    """Each test's statistic, degrees of freedom and rows. Tests in a row with the same x and the
    same set share the work of sorting the rows into strata."""
    found = np.zeros((3, len(xs)))
    cell = np.empty(codes.shape[1], dtype=np.uint32)
    by_x, by_y = np.empty((2, widths.max()))
    counts, strata = np.empty(0, dtype=np.int32), 0
    for test in range(len(xs)):
        x, y = xs[test], ys[test]
        fresh = test == 0 or x != xs[test - 1]
        for k in range(sets.shape[1]):
            fresh = fresh or sets[test, k] != sets[test - 1, k]
        if fresh:
            strata = _stratify(codes, levels, widths, sets[test], cell)
            _refine(cell, codes[x], widths[x])
        span = strata * widths[x]
        if len(counts) < span * widths[y]:
            counts = np.empty(span * widths[y], dtype=np.int32)
        counts[: span * widths[y]] = 0
        values, stride = codes[y], np.uint32(span)
        for row in range(len(cell)):
            counts[np.uint32(values[row] * stride + cell[row])] += 1
        for corner in range(widths[x], span, widths[x]):  # Stratum 0 holds the rows with gaps.
            by_x[:], by_y[:], total = 0, 0, 0
            for j in range(levels[y]):
                for i in range(levels[x]):
                    count = counts[j * span + corner + i]
                    by_x[i] += count
                    by_y[j] += count
                    total += count
            seen_x = seen_y = 0
            for i in range(levels[x]):
                seen_x += by_x[i] > 0
            for j in range(levels[y]):
                seen_y += by_y[j] > 0
            slack = 0.5 if yates and seen_x == seen_y == 2 else 0.0
            for j in range(levels[y]):
                for i in range(levels[x]):
                    if by_x[i] and by_y[j]:
                        expected = by_x[i] * by_y[j] / total
                        seen = float(counts[j * span + corner + i])
                        seen += min(max(expected - seen, -slack), slack)
                        if not logs:
                            found[0, test] += (seen - expected) ** 2 / expected
                        elif seen:
                            found[0, test] += 2 * seen * math.log(seen / expected)
            found[1, test] += (seen_x - 1) * (seen_y - 1) if total else 0
            found[2, test] += total
    return found


def _stratify(
    codes: NDArray[np.uint8],
    levels: Integers,
    widths: Integers,
    given: Integers,
    cell: NDArray[np.uint32],
) -> int:
    """Number each row's stratum from 1, or 0 if it has a gap. Returns a bound on the numbers."""
    cell[:], strata, gaps = 0, 1, False
    for column in given:
        if column != NOBODY:
            _refine(cell, codes[column], widths[column])
            strata *= widths[column]
            gaps = gaps or widths[column] > levels[column]
            if strata > len(cell):  # Number only the strata that occur.
                numbers, strata = np.zeros(strata, dtype=np.uint32), 0
                for row in range(len(cell)):
                    if not numbers[cell[row]]:
                        strata += 1
                        numbers[cell[row]] = strata
                    cell[row] = numbers[cell[row]] - 1
    for row in range(len(cell)):
        cell[row] += 1
    for column in given:
        if gaps and column != NOBODY:
            for row in range(len(cell)):
                cell[row] *= codes[column, row] < levels[column]
    return strata + 1


def _refine(cell: NDArray[np.uint32], values: NDArray[np.uint8], width: int) -> None:
    for row in range(len(cell)):
        cell[row] = cell[row] * np.uint32(width) + values[row]
