"""The terms of a model, and its matrix, which is built a block at a time to spare memory."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from causalbridge.graph.names import Name
from causalbridge.native.estimation.sample import Array, Sample

_DENSE_LEVELS = 30
_BLOCK_CELLS = 2**17
_KEPT_CELLS = 2**21


class Factor(NamedTuple):
    """A function of one column, of about unit size."""

    name: Name
    shape: Literal["line", "hinge", "log", "step", "level"]
    at: float
    scale: float = 1.0

    def __call__(self, values: Array) -> Array:
        if self.shape in ("step", "level"):
            return values > self.at if self.shape == "step" else values == self.at
        if self.shape == "log":  # Below `at`, the least value seen, it is flat.
            return np.log(np.maximum(values, self.at) * self.scale)
        line = values - self.at
        line *= self.scale
        return line if self.shape == "line" else np.maximum(line, 0, out=line)


Term: TypeAlias = tuple[Factor, ...]
"""A product of factors. The empty one is the intercept."""


class Design(NamedTuple):
    """A model's columns: one for each level of the `groups`, kept sparse, and then the terms."""

    terms: tuple[Term, ...] = ((),)
    groups: tuple[Name, ...] = ()

    def plus(self, terms: Iterable[Term], groups: Iterable[Name] = ()) -> Design:
        return Design(
            tuple(dict.fromkeys([*self.terms, *terms])),
            tuple(dict.fromkeys([*self.groups, *groups])),
        )


def line(sample: Sample, name: Name) -> Factor:
    values = sample[name]
    part = values[:: len(values) // 2000 + 1]
    spread = float(part.std()) or float(values.std())
    return Factor(name, "line", float(part.mean()), 1 / spread if spread else 1.0)


def levels(sample: Sample, name: Name) -> list[Term]:
    return [(Factor(name, "level", level),) for level in sample.levels[name][1:].tolist()]


def own_terms(sample: Sample, names: Iterable[Name]) -> list[Term]:
    """A line for each number, and an indicator for each category but the first."""
    return [
        term
        for name in names
        for term in (levels(sample, name) if name in sample.labels else [(line(sample, name),)])
    ]


def additive(sample: Sample, covariates: Collection[Name], x: Iterable[Name] = ()) -> Design:
    """The linear model. Treatments come last, so it is they that collinearity shows up in."""
    groups = [n for n in covariates if n in sample.labels and sample.count(n) > _DENSE_LEVELS]
    dense = [name for name in covariates if name not in groups]
    return Design().plus(own_terms(sample, [*dense, *x]), groups)


def product(a: Term, b: Term) -> Term:
    return tuple(sorted(a + b, key=lambda factor: (str(factor.name), factor[1:])))


def involves(term: Term, names: Collection[Name]) -> bool:
    return any(factor.name in names for factor in term)


def evaluate(terms: Collection[Term], sample: Sample, rows: slice = slice(None)) -> Array:
    """The `terms` as the columns of a matrix."""
    matrix = np.empty((len(terms), len(sample.weights[rows])))
    lines: dict[Factor, Array] = {}  # Only these recur often enough to be worth their room.
    for column, term in zip(matrix, terms, strict=True):
        if not term:
            column[:] = 1
        for place, factor in enumerate(term):
            values = lines[factor] if factor in lines else factor(sample[factor.name][rows])
            if factor.shape == "line":
                lines[factor] = values
            np.multiply(column if place else 1.0, values, out=column)
    return matrix.T


class Matrix:
    """A design on a sample. Only a small one is ever held whole."""

    def __init__(self, design: Design, sample: Sample) -> None:
        self.design, self.sample = design, sample
        self.grouped = sum(len(sample.levels[name]) for name in design.groups)
        self.width = self.grouped + len(design.terms)
        self._kept: list[tuple[slice, Any]] = []
        if len(sample) * len(design.terms) <= _KEPT_CELLS:
            self._kept = list(self.blocks())

    def blocks(self) -> Iterator[tuple[slice, Any]]:
        if self._kept:
            yield from self._kept
            return
        size = max(_BLOCK_CELLS // max(len(self.design.terms), 1), 2048)
        for start in range(0, len(self.sample), size):
            rows = slice(start, start + size)
            dense = evaluate(self.design.terms, self.sample, rows)
            yield rows, self._with_groups(dense, rows) if self.grouped else dense

    def times(self, coefficients: Array) -> Array:
        result = np.empty((len(self.sample), *coefficients.shape[1:]), order="F")
        for rows, block in self.blocks():
            result[rows] = block @ coefficients
        return result

    def moments(self, values: Array) -> Array:
        """The transpose of the matrix, times `values`."""
        return np.sum([block.T @ values[rows] for rows, block in self.blocks()], axis=0)

    def _with_groups(self, dense: Array, rows: slice) -> Any:
        from scipy import sparse

        parts = []
        for name in self.design.groups:
            known = self.sample.levels[name]
            entries = np.ones(len(dense)), np.searchsorted(known, self.sample[name][rows])
            starts = np.arange(len(dense) + 1)
            parts.append(sparse.csr_array((*entries, starts), shape=(len(dense), len(known))))
        return sparse.hstack([*parts, sparse.csr_array(dense)], format="csr")


def weighted(block: Any, weights: Array) -> Any:
    """A dense or sparse `block` with each row times its weight."""
    return block * weights[:, None]


def dense(block: Any) -> Array:
    return block if isinstance(block, np.ndarray) else block.toarray()
