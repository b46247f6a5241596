"""The value of a formula on discrete data or a network of tables.

NaN marks a cell that is undefined because it divides by zero. Zero times such a cell is zero, so
an empty stratum matters only if it carries weight.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from causalbridge.errors import DataError, QueryError
from causalbridge.formula.contraction import Factor, Table, contract, require_room
from causalbridge.formula.expression import (
    Binder,
    Formula,
    Mean,
    Ratio,
    Term,
    Variable,
    factors_of,
    node_of,
)
from causalbridge.formula.frequencies import Frequencies
from causalbridge.formula.sources import Axis, Marginals, Scope, Source
from causalbridge.graph.names import Name

Place: TypeAlias = dict[Any, int]
"""A position on each of some axes."""

_ROUNDING = 1e-12


class PositivityError(DataError):
    """The value depends on a stratum that the data leave empty. `stratum` holds its states."""

    stratum: Mapping[Name, Any]


def evaluate(formula: Formula, data: Any, values: Mapping[Any, Any], weights: Any) -> float:
    if unset := _unset(formula, values):
        raise QueryError(f"No state is given for {', '.join(map(str, unset))}. Add it to values.")
    return float(_evaluate(formula, data, values, weights)[0].item())


def tabulate(formula: Formula, data: Any, values: Mapping[Any, Any], weights: Any) -> pd.Series:
    if not (unset := _unset(formula, values)):
        raise QueryError("Every free variable has a state, so there is no table. Use evaluate().")
    table, source = _evaluate(formula, data, values, weights)
    states = [source.states[node_of(variable)] for variable in unset]
    index = pd.MultiIndex.from_product(states, names=unset)
    flat = index if len(unset) > 1 else index.get_level_values(0)
    return pd.Series(table.ravel(), flat, name="probability").sort_index()


def _unset(formula: Formula, values: Mapping[Any, Any]) -> list[Variable]:
    if not hasattr(values, "keys"):
        raise QueryError(f"values must map names to states, as in {{'X': 1}}, not {values!r}.")
    return sorted(formula.free.difference(values.keys()), key=str)


def _evaluate(
    formula: Formula, data: Any, values: Mapping[Any, Any], weights: Any
) -> tuple[Table, Source]:
    source: Source
    if hasattr(type(data), "simulate"):  # A Network, which lies in a layer above this one.
        if weights is not None:
            raise QueryError("A network has no rows to weight. Leave out weights, or give data.")
        source = Marginals(data, _nodes(formula))
    else:
        source = Frequencies(data, _nodes(formula), weights)
    unset = _unset(formula, values)
    settled = sorted(formula.free.difference(unset), key=str)
    axes = [source.fixed({v: values[v] for v in settled}), *map(source.every_state, unset)]
    scope = {variable: axis for axis in axes for variable in axis.codes}
    require_room(prod(axis.size for axis in axes), len(unset))
    evaluator = _Evaluator(source)
    table = _aligned(evaluator.value(formula, scope), axes)
    if np.isnan(table).any():
        raise evaluator.blame(formula, scope, _first(axes, np.isnan(table)))
    return table, source


def _nodes(formula: Formula) -> Iterable[Name]:
    if isinstance(formula, Term | Binder):
        yield from map(node_of, formula.variables if isinstance(formula, Term) else formula.over)
    for part in formula.parts:
        yield from _nodes(part)


class _Evaluator:
    def __init__(self, source: Source) -> None:
        self.source = source

    def value(self, formula: Formula, scope: Scope) -> Factor:
        """A table over the axes of the free variables."""
        match formula:
            case Term(outcome, given, do):
                joint = self.source.weight(outcome + given, scope, do)
                return _divide(joint, self.source.weight(given, scope, do))
            case Ratio(numerator, denominator):
                return _divide(self.value(numerator, scope), self.value(denominator, scope))
        keep = tuple(dict.fromkeys(scope[v] for v in sorted(formula.free, key=repr)))
        inner, factors = self._inside(formula, scope)
        if isinstance(formula, Mean):
            weight = self.source.weight(formula.over, inner)
            axes, table = _sum_product(factors, (*keep, *weight.variables))
            sides = np.nan_to_num(table), np.isfinite(table).astype(float)
            above, below = (contract([Factor(axes, side), weight], keep) for side in sides)
            return _divide(Factor(keep, above), Factor(keep, below))
        return _sum_product(factors, keep)

    def blame(self, formula: Formula, scope: Scope, place: Place) -> PositivityError:
        """Follow an undefined cell of `formula` down to the stratum that is empty."""
        if isinstance(formula, Term):
            return self._failure(formula.given, scope, place, f"{formula} is undefined")
        if isinstance(formula, Ratio):
            for part in formula.parts:
                if np.isnan(_at(self.value(part, scope), place).table):
                    return self.blame(part, scope, place)
            below = formula.denominator
            return self._failure(sorted(below.free, key=str), scope, place, f"{below} is zero")
        inner, factors = self._inside(formula, scope)
        if isinstance(formula, Mean):
            factors.append(self.source.weight(formula.over, inner))
        factors = [_at(factor, place) for factor in factors]
        parts = factors_of(formula.body if isinstance(formula, Binder) else formula)
        part, (axes, _), weight = next(
            (part, factor, weight)
            for part, factor in zip(parts, factors, strict=False)
            if (gaps := np.isnan(factor.table)).any()
            and (weight := gaps * contract(_filled(factors, 1), factor.variables)).any()
        )
        return self.blame(part, inner, place | _first(axes, weight))

    def _inside(self, formula: Formula, scope: Scope) -> tuple[Scope, list[Factor]]:
        """The scope inside a sum, mean or product, and the value of each factor there."""
        if not isinstance(formula, Binder):
            return scope, [self.value(part, scope) for part in formula.parts]
        parts = factors_of(formula.body)
        # A combination that never occurs has probability zero, so a sum can leave it out.
        outcomes = [part.outcome for part in parts if isinstance(part, Term)]
        inner, left = dict(scope), dict.fromkeys(formula.over)
        for outcome in [formula.over] if isinstance(formula, Mean) else outcomes:
            if together := [variable for variable in outcome if variable in left]:
                inner.update({v: axis for axis in self.source.axes(together) for v in axis.codes})
                for variable in together:
                    del left[variable]
        inner.update({variable: self.source.every_state(variable) for variable in left})
        factors = [self.value(part, inner) for part in parts]
        idle = {variable: inner[variable] for variable in formula.over}
        for variable in formula.body.free:
            idle.pop(variable, None)
        return inner, factors + [Factor((axis,), np.ones(axis.size)) for axis in idle.values()]

    def _failure(
        self, variables: Iterable[Variable], scope: Scope, place: Place, what: str
    ) -> PositivityError:
        stratum = {
            node_of(v): self.source.states[node_of(v)][scope[v].codes[v][place[scope[v]]]]
            for v in variables
        }
        states = ", ".join(f"{node} = {state!r}" for node, state in stratum.items())
        error = PositivityError(
            f"Positivity fails: {what}, because the stratum {states} is empty. "
            "Collect data there, or merge states. Continuous columns need binning, or cb.estimate."
        )
        error.stratum = stratum
        return error


def _sum_product(factors: list[Factor], keep: tuple[Any, ...]) -> Factor:
    """A cell is undefined if it matters what stands in for the undefined cells that it sums."""
    table = contract(_filled(factors, 0), keep)
    if any(np.isnan(factor.table).any() for factor in factors):
        most = contract(_filled(factors, 1), keep)
        table = np.where(most > table * (1 + _ROUNDING), np.nan, table)
    return Factor(keep, table)


def _filled(factors: list[Factor], stand_in: float) -> list[Factor]:
    return [Factor(axes, np.where(np.isnan(table), stand_in, table)) for axes, table in factors]


def _divide(above: Factor, below: Factor) -> Factor:
    axes = cast(tuple[Axis, ...], tuple(dict.fromkeys(above.variables + below.variables)))
    require_room(prod(axis.size for axis in axes), len(axes))
    divisor = _aligned(below, axes)
    return Factor(axes, np.asarray(_aligned(above, axes) / np.where(divisor > 0, divisor, np.nan)))


def _aligned(factor: Factor, axes: Sequence[Axis]) -> Table:
    """The table, shaped to broadcast along `axes`."""
    order = [factor.variables.index(axis) for axis in axes if axis in factor.variables]
    shape = [axis.size if axis in factor.variables else 1 for axis in axes]
    return factor.table.transpose(order).reshape(shape)


def _at(factor: Factor, place: Place) -> Factor:
    index = tuple(place.get(axis, slice(None)) for axis in factor.variables)
    rest = tuple(axis for axis in factor.variables if axis not in place)
    return Factor(rest, np.asarray(factor.table[index]))


def _first(axes: Sequence[Any], table: Any) -> Place:
    """The place of the largest cell."""
    return dict(zip(axes, map(int, np.unravel_index(np.argmax(table), table.shape)), strict=True))
