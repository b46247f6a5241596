"""Sums of products of tables, planned first so that one too large for memory is never begun."""

import math
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from itertools import accumulate, chain
from typing import NamedTuple, TypeAlias

import numpy as np

from causalbridge.errors import LimitError
from causalbridge.formula.elimination import (
    HOPELESS,
    KEPT,
    SUMMED,
    Floats,
    Ints,
    choose_order,
    eliminate,
)

Table: TypeAlias = Floats

MAX_CELLS = 2**27
"""The largest table that is ever returned: 1 GiB."""

_MOST_HELD = 2 * MAX_CELLS  # In all the tables that a sum holds at once.
_ATTEMPTS = 24
_PLANNING = 4000  # An attempt at an order costs about this many multiplications for each factor.


class Factor(NamedTuple):
    """A table with one axis for each of its distinct variables."""

    variables: tuple[Hashable, ...]
    table: Table


def contract(factors: Iterable[Factor], keep: Sequence[Hashable] = ()) -> Table:
    """The product of `factors`, summed over all variables but `keep`, which are its axes.

    >>> rain = Factor(("R",), np.array([0.8, 0.2]))
    >>> wet = Factor(("R", "W"), np.array([[1.0, 0.0], [0.25, 0.75]]))
    >>> contract([rain, wet], keep=["W"]).round(2).tolist()
    [0.85, 0.15]
    """
    factors = list(factors)
    sizes = {v: n for scope, table in factors for v, n in zip(scope, table.shape, strict=True)}
    number = {variable: k for k, variable in enumerate(sizes)}
    scopes = [[number[variable] for variable in factor.variables] for factor in factors]
    packed = Factors(scopes, [factor.table for factor in factors], list(sizes.values()))
    kept = [number[variable] for variable in keep]
    state = np.full(len(sizes), SUMMED, np.int64)
    state[kept] = KEPT
    cells = packed.sum_product(state, np.arange(len(factors), dtype=np.int64), kept)
    return cells.reshape([sizes[variable] for variable in keep])


class Factors:
    """Tables over numbered variables. Table f has one axis for each variable of ``scopes[f]``."""

    def __init__(
        self, scopes: Sequence[Sequence[int]], tables: Sequence[Floats], sizes: Sequence[int]
    ) -> None:
        self.start = _ints([0, *accumulate(map(len, scopes))])
        self.axes = _ints(list(chain.from_iterable(scopes)))
        self.offset = _ints([0, *accumulate(table.size for table in tables)])
        self.cells = np.concatenate([[], *tables], axis=None, dtype=np.float64)
        self.sizes = _ints(sizes)

    def order(self, state: Ints, chosen: Ints) -> tuple[Ints, float]:
        """An order of elimination and its cost. The search lasts while it can repay itself."""
        problem = self.start, self.axes, self.sizes, state, chosen
        order, work, peak = choose_order.sized(50 * len(chosen))(*problem, 0)
        for attempt in range(1, _ATTEMPTS):
            in_vain = attempt > 2 and peak > 2.0**HOPELESS
            if in_vain or (work < 2 * attempt * _PLANNING * len(chosen) and peak <= _MOST_HELD):
                break
            other = choose_order.sized(500 * len(chosen))(*problem, attempt)
            if (other[2] > _MOST_HELD, other[1]) < (peak > _MOST_HELD, work):
                order, work, peak = other
        if peak > _MOST_HELD:
            at_least = "at least " if peak > 2.0**HOPELESS else ""
            raise LimitError(
                f"The exact sum would hold {at_least}{peak:.3g} cells "
                f"at once ({peak / 2**27:.3g} GiB), and the limit is {_MOST_HELD // 2**27} GiB. "
                "Ask about fewer variables, or merge some of their states."
            )
        return order, work

    def sum_product(
        self, state: Ints, chosen: Ints, kept: Sequence[int], logs: bool = False
    ) -> Floats:
        """The product of the `chosen` factors, flat over `kept`, or with `logs` its logarithm.

        `state` fixes each variable at a state, or marks it `SUMMED` or `KEPT`.
        """
        result = math.prod(int(self.sizes[v]) for v in kept)
        require_room(result, len(kept))
        order, work = self.order(state, chosen)
        cells = self.cells
        if logs:
            with np.errstate(divide="ignore"):
                cells = np.log(cells)
        return eliminate.sized(3 * (work + result))(
            self.start,
            self.axes,
            self.offset,
            cells,
            self.sizes,
            state,
            chosen,
            order,
            _ints(kept),
            logs,
        )


def require_room(cells: int, variables: int) -> None:
    """Raise `LimitError` if a table of so many `cells` is too large."""
    if cells > MAX_CELLS:
        raise LimitError(
            f"This needs a table of {Decimal(cells):.3g} cells over {variables} variables "
            f"({Decimal(8 * cells) / 2**30:.3g} GiB), and the limit is {MAX_CELLS:,} cells. "
            "Ask about fewer variables, or merge some of their states."
        )


def _ints(numbers: Sequence[int]) -> Ints:
    return np.array(numbers, np.int64)
