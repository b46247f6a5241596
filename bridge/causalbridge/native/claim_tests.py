"""Statements of independence put to data: the test that suits each, and the size of each effect."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from causalbridge.graph.names import Name, ordered
from causalbridge.native.discovery.dataset import Dataset, Floats, Integers
from causalbridge.native.discovery.independence import Outcome, Test, choose_test
from causalbridge.native.discovery.kernel import kernel_test
from causalbridge.native.discovery.settings import CustomTest
from causalbridge.native.estimation.fitting import LeastSquares
from causalbridge.native.estimation.sample import encode
from causalbridge.native.estimation.selection import select_design
from causalbridge.native.estimation.terms import Matrix
from causalbridge.native.separation import Independence
from causalbridge.progress import progress

_MEASURES = {
    "fisher-z": "partial correlation",
    "mixed": "partial correlation",
    "chi-square": "Cramér's V",
    "g-squared": "Cramér's V",
}
_BATCH = 2**20  # Cells of correlation matrices that are inverted at a time.
_QUICK_ROWS = 5000
_ROWS_A_DEGREE = 20  # With fewer, a statistic on counts runs above its chi-square distribution.


@dataclass(frozen=True)
class Claim:
    """A statement that x and y are independent given some nodes, and what the data say of it.

    Attributes
    ----------
    p_value, adjusted
        Before and after the correction for multiple testing; `None` if the rows are too few.
    effect_size, measure
        The strength of the dependence, from 0 to 1, and the name of that scale.
    second_p_value
        From a test that assumes less, if the first found a violation and might be at fault.
    """

    x: Name
    y: Name
    given: tuple[Name, ...]
    test: str
    rows: int
    p_value: float | None
    effect_size: float | None
    dof: float | None = None
    adjusted: float | None = None
    second_p_value: float | None = None
    violated: bool = False

    @property
    def nodes(self) -> tuple[Name, ...]:
        return self.x, self.y, *self.given

    @property
    def statement(self) -> str:
        return str(Independence(self.x, self.y, frozenset(self.given)))

    @property
    def measure(self) -> str:
        return _MEASURES.get(self.test, "equivalent correlation")

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"given": list(self.given), "measure": self.measure}

    def __str__(self) -> str:
        if self.adjusted is None:
            return f"{self.statement}: too few rows to test"
        p = "p < 1e-300" if self.adjusted < 1e-300 else f"p = {self.adjusted:.2g}"
        return f"{self.statement}: {self.measure} {self.effect_size:.2f}, {p}"


class Tester:
    """Tests on `data`: by default, for each statement the one that suits its columns."""

    def __init__(self, data: Dataset, test: str | CustomTest | None) -> None:
        self.data, self.test = data, test
        self._categorical = set(data.named(data.categorical))
        self._made: dict[Any, tuple[Test, dict[Name, int]]] = {}

    def claims(self, statements: Sequence[Independence]) -> list[Claim]:
        """The statements with their p-values, in the same order."""
        asked = [(x, y, *ordered(given)) for x, y, given in statements]
        alike: dict[tuple[Any, int], list[tuple[Name, ...]]] = {}
        for names in asked:
            alike.setdefault((self.test or self._suited(names), len(names)), []).append(names)
        found: dict[tuple[Name, ...], Claim] = {}
        singly = []
        for (name, size), group in alike.items():
            if name == "fisher-z" and not self.data.incomplete:
                for first in range(0, len(group), step := max(_BATCH // size**2, 1)):
                    batch = group[first : first + step]
                    found.update(zip(batch, self._correlations(batch), strict=True))
            else:
                singly += [(name, names) for names in group]
        for name, names in progress(singly, "Testing"):
            found[names] = self._one(name, names)
        return [found[names] for names in asked]

    def second_opinion(self, claim: Claim, level: float) -> float | None:
        """The p-value of a test that assumes less, if this one's assumptions can matter.

        Outliers fool the linear tests, and so does a curved relation with what is given. Rare
        categories fool Pearson's statistic, and small strata fool any statistic on counts.
        """

        def p_values(*tests: str) -> Iterator[float]:
            found = (self._one(test, claim.nodes).p_value for test in tests)
            return (p_value for p_value in found if p_value is not None)

        if claim.test == "chi-square":
            sparse = claim.given and (claim.dof or 0) * _ROWS_A_DEGREE > claim.rows
            return max(p_values("g-squared", *["kernel"] * bool(sparse)), default=None)
        quick = self._few.second_opinion(claim, level) if self._few else None
        if quick is not None and quick <= level / 100:  # So clear that the other rows are spared.
            return quick
        if not claim.given:  # Ranks are then as safe as a kernel, and far stronger on a trend.
            return min(p_values("kernel", "ranks"), default=None)
        smooth = next(p_values("kernel"), None)
        if smooth is None or smooth > level:
            return smooth
        return max(smooth, self._given_fits(claim))

    @cached_property
    def _few(self) -> Tester | None:
        if self.data.rows <= 2 * _QUICK_ROWS:
            return None
        rows = np.random.default_rng(0).choice(self.data.rows, _QUICK_ROWS, replace=False)
        return Tester(self.data.take(rows), self.test)

    def _given_fits(self, claim: Claim) -> float:
        """The kernel test given only what the given columns foretell of x and of y.

        A smooth kernel misses part of a step, a logarithm or a code, and takes it for dependence.
        """
        data = self.data
        places = [data.names.index(name) for name in claim.nodes]
        rows = data.values[places][:, ~np.isnan(data.values[places]).any(axis=0)]
        ranks = pd.DataFrame(rows[:2]).rank(axis=1).to_numpy()
        codes = [k for k, name in enumerate(claim.given) if name in self._categorical]
        sample = encode(pd.DataFrame(rows[2:].T)).as_categories(codes)
        designs = (select_design(sample, each, list(sample.columns)) for each in ranks)
        fits = [
            each - LeastSquares(Matrix(design, sample)).residuals(each)
            for design, each in zip(designs, ranks, strict=True)
        ]
        x, y = (
            1.0 * (values == np.unique(values)[1:, None]) if name in self._categorical else ranked
            for name, values, ranked in zip(claim.nodes[:2], rows[:2], ranks, strict=True)
        )
        return kernel_test(x, y, np.array(fits)).p_value

    def _suited(self, names: tuple[Name, ...]) -> str:
        if self._categorical.isdisjoint(names):
            return "fisher-z"
        return "chi-square" if self._categorical.issuperset(names) else "mixed"

    def _test(self, name: str | CustomTest) -> tuple[Test, dict[Name, int]]:
        """The test, on just the columns that it will be asked about, and their places."""
        if name == "ranks" and name not in self._made:
            data, ranks = self.data, pd.DataFrame(self.data.values).rank(axis=1).to_numpy()
            self._made[name] = choose_test(replace(data, values=ranks), "mixed"), _places(data)
        elif name not in self._made:
            data, kept = self.data, self.data.categorical ^ (name == "fisher-z")
            if not (self.test or name in ("mixed", "kernel") or kept.all()):
                names = tuple(data.named(kept))
                text = data.text.intersection(names)
                data = Dataset(names, names, data.values[kept], data.categorical[kept], text)
            self._made[name] = choose_test(data, name), _places(data)
        return self._made[name]

    def _one(self, name: str | CustomTest, names: tuple[Name, ...]) -> Claim:
        test, place = self._test(name)
        x, y, *given = map(place.__getitem__, names)
        outcome = test.one(x, y, given)
        claim = Claim(names[0], names[1], names[2:], test.name, outcome.rows, None, None)
        if outcome.p_value < 0:
            return claim
        size = _effect_size(test, outcome, x, y, given)
        return replace(claim, p_value=outcome.p_value, effect_size=size, dof=outcome.dof)

    def _correlations(self, batch: list[tuple[Name, ...]]) -> list[Claim]:
        test, place = self._test("fisher-z")
        at = np.array([[place[name] for name in names] for names in batch], dtype=np.intp)
        p_values = test.many(*map(np.ascontiguousarray, (at[:, 0], at[:, 1], at[:, 2:])))
        sizes = np.zeros(len(at))
        sizes[p_values >= 0] = _partial_correlations(test.data.correlation, at[p_values >= 0])
        return [
            Claim(x, y, (*given,), test.name, test.data.rows, *((p, r) if p >= 0 else (None, None)))
            for (x, y, *given), p, r in zip(batch, p_values.tolist(), sizes.tolist(), strict=True)
        ]


def _places(data: Dataset) -> dict[Name, int]:
    return {name: place for place, name in enumerate(data.names)}


def _partial_correlations(correlations: Floats, at: Integers) -> Floats:
    inverse = np.linalg.inv(correlations[at[:, :, None], at[:, None, :]])
    sizes: Floats = np.abs(inverse[:, 0, 1]) / np.sqrt(inverse[:, 0, 0] * inverse[:, 1, 1])
    return sizes


def _effect_size(test: Test, outcome: Outcome, x: int, y: int, given: list[int]) -> float:
    statistic, dof, rows = outcome.statistic or 0, outcome.dof or 0, outcome.rows
    if test.name in ("chi-square", "g-squared"):
        # Less its mean under independence, or else many strata would look like a large effect.
        narrower = max(int(test.data.levels[[x, y]].min()) - 1, 1)
        return min(math.sqrt(max(statistic - dof, 0) / (rows * narrower)), 1)
    if test.name == "mixed":
        widths = np.maximum(test.data.levels - 1, 1)
        spare = max(rows - int(widths[given].sum() + widths[[x, y]].max()) - 1, 1)
        spare *= int(widths[[x, y]].min())
        return math.sqrt(1 - spare / (statistic * dof + spare))
    if test.name != "fisher-z":
        statistic = -NormalDist().inv_cdf(max(outcome.p_value / 2, 1e-300))
    return math.tanh(abs(statistic) / math.sqrt(max(rows - len(given) - 3, 1)))
