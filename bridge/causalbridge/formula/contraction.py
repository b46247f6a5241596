"""Sums of products of tables, planned first so that one too large for memory is never begun."""

import heapq
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from causalbridge.errors import LimitError

Table: TypeAlias = NDArray[np.float64]

MAX_CELLS = 2**27
"""The largest table that is ever made: 1 GiB."""


class Factor(NamedTuple):
    """A table with one axis for each of its distinct variables."""

    variables: tuple[Hashable, ...]
    table: Table


class Elimination(NamedTuple):
    """Multiply the factors at `places` and sum down to `variables`. The result is a new factor."""

    places: tuple[int, ...]
    variables: tuple[Hashable, ...]


def contract(factors: Iterable[Factor], keep: Sequence[Hashable] = ()) -> Table:
    """The product of `factors`, summed over all variables but `keep`, which are its axes.

    >>> rain = Factor(("R",), np.array([0.8, 0.2]))
    >>> wet = Factor(("R", "W"), np.array([[1.0, 0.0], [0.25, 0.75]]))
    >>> contract([rain, wet], keep=["W"]).round(2).tolist()
    [0.85, 0.15]
    """
    pool = dict(enumerate(factors))
    sizes = {
        variable: size
        for variables, table in pool.values()
        for variable, size in zip(variables, table.shape, strict=True)
    }
    steps = plan([factor.variables for factor in pool.values()], sizes, keep)
    for place, (places, variables) in enumerate(steps, len(pool)):
        pool[place] = _multiply([pool.pop(each) for each in places], variables)
    return pool.popitem()[1].table


def plan(
    scopes: Sequence[Sequence[Hashable]], sizes: Mapping[Hashable, int], keep: Sequence[Hashable]
) -> list[Elimination]:
    """Always sum out next the variable whose factors span the smallest table."""
    live = dict(enumerate(scopes))
    holders: dict[Hashable, set[int]] = {}
    for place, scope in live.items():
        for variable in scope:
            holders.setdefault(variable, set()).add(place)
    kept = set(keep)
    summed = [variable for variable in holders if variable not in kept]
    rank = {variable: k for k, variable in enumerate(summed)}

    def span(variable: Hashable) -> dict[Hashable, int]:
        return {each: sizes[each] for place in sorted(holders[variable]) for each in live[place]}

    cost = {variable: math.prod(span(variable).values()) for variable in summed}
    heap = sorted((cells, rank[variable]) for variable, cells in cost.items())
    steps: list[Elimination] = []
    while heap:
        cells, k = heapq.heappop(heap)
        if cost.get(variable := summed[k]) != cells:
            continue
        joined, places = span(variable), holders.pop(variable)
        require_room(cells, len(joined))
        del cost[variable], joined[variable]
        result = len(scopes) + len(steps)
        steps.append(Elimination(tuple(sorted(places)), tuple(joined)))
        live[result] = tuple(joined)
        for place in places:
            del live[place]
        for other in joined:
            holders[other] -= places
            holders[other].add(result)
            if other in cost:
                cost[other] = math.prod(span(other).values())
                heapq.heappush(heap, (cost[other], rank[other]))
    require_room(math.prod(sizes[variable] for variable in keep), len(keep))
    return [*steps, Elimination(tuple(live), tuple(keep))]


def require_room(cells: int, variables: int) -> None:
    """Raise `LimitError` if a table of so many `cells` is too large."""
    if cells > MAX_CELLS:
        raise LimitError(
            f"This needs a table of {Decimal(cells):.3g} cells over {variables} variables "
            f"({Decimal(8 * cells) / 2**30:.3g} GiB), and the limit is {MAX_CELLS:,} cells. "
            "Ask about fewer variables, or merge some of their states."
        )


def _multiply(factors: list[Factor], variables: tuple[Hashable, ...]) -> Factor:
    product = Factor((), np.ones(()))
    factors.sort(key=lambda factor: factor.table.size)
    for k, factor in enumerate(factors, 1):
        axes = {v: axis for axis, v in enumerate(dict.fromkeys(product[0] + factor[0]))}
        out = variables if k == len(factors) else tuple(axes)
        left, right, result = ([axes[v] for v in scope] for scope in (product[0], factor[0], out))
        product = Factor(out, np.asarray(np.einsum(product[1], left, factor[1], right, result)))
    return product
