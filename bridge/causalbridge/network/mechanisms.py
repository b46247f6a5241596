"""How a node follows from its parents: a table of probabilities, or a linear equation."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from causalbridge.errors import GraphError, QueryError, did_you_mean
from causalbridge.formula.elimination import Floats
from causalbridge.graph.names import (
    Name,
    Names,
    as_mapping,
    as_name,
    as_names,
    is_collection,
    name_order,
)

State: TypeAlias = Hashable

SLACK = 0.0100001
"""How far from 1 a row may sum. Published tables are rounded, some to two places."""


@dataclass(frozen=True, init=False, eq=False)
class Table:
    """P(node | parents). `probabilities` has an axis for each parent, and last one for the node."""

    states: tuple[State, ...]
    probabilities: Floats
    parents: tuple[Name, ...]

    def __init__(self, states: Iterable[State], probabilities: ArrayLike, parents: Names = ()):
        try:
            cells = np.array(probabilities, dtype=np.float64, order="C")
        except (TypeError, ValueError, OverflowError) as error:
            raise GraphError(f"A table needs rows of numbers, all of one length: {error}") from None
        cells += 0.0  # No -0.0.
        cells.flags.writeable = False  # And a view of it cannot be made writeable again.
        vars(self).update(
            states=as_states(states), probabilities=cells.view(), parents=as_names(parents)
        )

    @cached_property
    def deterministic(self) -> bool:
        """Whether the parents leave nothing to chance."""
        return bool((np.count_nonzero(self.probabilities, axis=-1) == 1).all())

    @property
    def slack(self) -> float:
        """How far from 1 the sum of a row can be."""
        return float(abs(self.probabilities.sum(axis=-1) - 1).max())

    def place(self, node: Name, state: Any) -> int:
        """Where `state` is among the states. Files hold text, so 1 finds "1" and "1" finds 1."""
        try:
            return self._places[state]
        except (KeyError, TypeError):
            spelt = [k for k, each in enumerate(self.states) if str(each) == str(state)]
        if len(spelt) != 1:
            hint = did_you_mean(state, self.states)
            raise QueryError(f"{node!r} has no state {state!r}. {hint}")
        return spelt[0]

    def check(self, node: Name, tables: Mapping[Name, Table]) -> None:
        """Raise unless this is a distribution of `node` for each setting of its parents."""
        if len(self._places) < max(len(self.states), 1):
            raise GraphError(f"{node!r} has the states {self.states}. Give it some, each once.")
        axes = [tables[parent].states for parent in self.parents]
        shape = (*map(len, axes), len(self.states))
        if self.probabilities.shape != shape:
            raise GraphError(
                f"The table of {node!r} has shape {self.probabilities.shape}, and needs {shape}: "
                f"an axis for each of {[*self.parents, node]}, as long as its list of states."
            )
        totals = self.probabilities.sum(axis=-1)
        sound = (abs(totals - 1) <= SLACK) & (self.probabilities.min(axis=-1) >= 0)
        if not sound.all():
            row = np.unravel_index(np.argmin(sound), totals.shape)
            where = setting({p: s[k] for p, s, k in zip(self.parents, axes, row, strict=True)})
            raise GraphError(
                f"The probabilities of {node!r}{f' given {where}' if where else ''} are "
                f"{self.probabilities[row].tolist()}. Make them non-negative, with a sum of 1."
            )

    def __eq__(self, other: object) -> bool:
        return self._identity == other._identity if isinstance(other, Table) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.states, self.probabilities, self.parents)

    @cached_property
    def _places(self) -> dict[State, int]:
        return {state: place for place, state in enumerate(self.states)}

    @property
    def _identity(self) -> tuple[object, ...]:
        axes = sorted(range(len(self.parents)), key=lambda k: name_order(self.parents[k]))
        cells = self.probabilities.transpose([*axes, len(axes)]).tobytes()
        return self.states, frozenset(self.parents), cells


@dataclass(frozen=True, init=False)
class Linear:
    """node = `intercept` + the sum of each coefficient times its parent + N(0, `sd` ** 2)."""

    coefficients: Mapping[Name, float]
    intercept: float
    sd: float

    def __init__(
        self, coefficients: Mapping[Name, float] | None = None, intercept: float = 0, sd: float = 1
    ):
        given = as_mapping(coefficients, "coefficients", "{'X': 2.0}")
        slopes = {as_name(name): _finite(value) for name, value in given.items()}
        vars(self).update(
            coefficients=MappingProxyType(slopes), intercept=_finite(intercept), sd=_finite(sd)
        )
        if self.sd < 0:
            raise GraphError(f"A standard deviation cannot be {sd}. Give 0 or more.")

    @property
    def parents(self) -> tuple[Name, ...]:
        return tuple(self.coefficients)

    def __hash__(self) -> int:
        return hash((frozenset(self.coefficients.items()), self.intercept, self.sd))

    def __reduce__(self) -> tuple[Any, ...]:
        return Linear, (dict(self.coefficients), self.intercept, self.sd)


Mechanism: TypeAlias = Table | Linear


def as_states(states: Iterable[State]) -> tuple[State, ...]:
    if not is_collection(states) or isinstance(states, set | frozenset):
        raise GraphError(f"Give the states in order, as in ['no', 'yes'], not as {states!r:.60}.")
    try:
        hash(listed := tuple(map(plain, states)))
    except TypeError as error:
        raise GraphError(f"A state must be a value such as a word or a number: {error}.") from None
    return listed


def plain(state: Any) -> State:
    """`state` as Python's own type, if it is one of numpy's."""
    value: State = state.item() if isinstance(state, np.generic) else state
    return value


def setting(values: Mapping[Name, Any]) -> str:
    """Values as people write them.

    >>> setting({"X": 1, "smoke": "yes"})
    'X=1, smoke=yes'
    """
    shown = [
        f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in values.items()
    ]
    return ", ".join(shown[:12]) + (f" and {len(shown) - 12} more" if len(shown) > 12 else "")


def as_number(value: Any) -> float:
    """`value` as a float, or NaN if it is no number."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _finite(value: Any) -> float:
    if not math.isfinite(number := as_number(value)):
        raise GraphError(f"A linear equation takes finite numbers, not {value!r}.")
    return number
