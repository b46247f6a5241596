"""Weighted counts of the states in a table of data."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causalbridge.errors import DataError, QueryError, did_you_mean
from causalbridge.formula.contraction import Factor, require_room
from causalbridge.formula.expression import Variable, node_of
from causalbridge.formula.sources import Axis, Codes, Scope, Source
from causalbridge.graph.names import Name


class Frequencies(Source):
    """The columns of `data` for some nodes."""

    def __init__(self, data: Any, nodes: Iterable[Name], weights: Any) -> None:
        if not hasattr(data, "columns") and not isinstance(data, Mapping):
            raise DataError(
                f"The data must be a DataFrame or a Network, not a {type(data).__name__}."
            )
        labels: dict[str, list[Any]] = {}
        for label in getattr(data, "columns", data):
            labels.setdefault(str(label), []).append(label)
        self.codes: dict[Name, Codes] = {}
        self.states: dict[Name, list[Any]] = {}
        for node in dict.fromkeys(nodes):
            self.codes[node], self.states[node] = encode(_column(data, labels, node), node)
        rows = max(map(len, self.codes.values()), default=1)
        self.weights = (
            np.ones(rows) if weights is None else _weights(_column(data, labels, weights))
        )
        if any(len(codes) != len(self.weights) for codes in self.codes.values()):
            raise DataError("The columns differ in length. Give each a value in every row.")
        if not self.weights.any():
            raise DataError("The data have no rows, or none with any weight. Give some that have.")

    def code(self, node: Name, state: Any) -> int:
        if np.ndim(state) or pd.isna(state) or state not in self.states[node]:
            raise DataError(
                f"No row has {node} = {state!r}, so positivity fails or the state is misspelt. "
                + did_you_mean(state, self.states[node])
            )
        return self.states[node].index(state)

    def axes(self, variables: Iterable[Variable]) -> list[Axis]:
        """One axis of the combinations in the data, which grows with the rows and no faster."""
        columns = {variable: self.codes[node_of(variable)] for variable in variables}
        _, rows = np.unique(_joint_codes(list(columns.values())), return_index=True)
        return [Axis({variable: codes[rows] for variable, codes in columns.items()}, len(rows))]

    def weight(self, seen: Sequence[Variable], scope: Scope, do: Sequence[Variable] = ()) -> Factor:
        if do:
            raise QueryError("Data alone give no probability with do(). Use cb.identify first.")
        groups: dict[Axis, list[Variable]] = {}
        for variable in seen:
            groups.setdefault(scope[variable], []).append(variable)
        require_room(prod(axis.size for axis in groups), len(seen))
        cell, wanted = np.zeros(len(self.weights), np.intp), np.ones(len(self.weights), bool)
        shape, positions = [], []
        for axis, group in groups.items():
            # With the axis first, its combinations get the lowest codes.
            codes = _joint_codes([np.append(axis.codes[v], self.codes[node_of(v)]) for v in group])
            positions.append(codes[: axis.size])
            shape.append(size := int(positions[-1].max()) + 1)
            wanted &= codes[axis.size :] < size
            cell = cell * size + codes[axis.size :]
        table = np.bincount(cell[wanted], self.weights[wanted], prod(shape)).reshape(shape)
        return Factor(tuple(groups), np.asarray(table[np.ix_(*positions)], float))


def _joint_codes(columns: list[Codes]) -> Codes:
    """A code for each row's combination, numbered as they first appear."""
    joint, size = np.zeros(len(columns[0]), np.intp), 1
    for column in columns:
        if size * (states := int(column.max()) + 1) > 2**62:
            joint, size = pd.factorize(joint)[0], len(joint)
        joint, size = joint * states + column, size * states
    return np.asarray(pd.factorize(joint)[0])


def _column(data: Any, labels: Mapping[str, list[Any]], name: Any) -> pd.Series:
    if np.ndim(name):
        raise DataError("weights must name a column. Add them to the data, and give its name.")
    found = labels.get(str(name))
    if not found:
        raise DataError(f"The data have no column {name!r}. {did_you_mean(name, labels)}")
    if len(found) > 1:
        raise DataError(f"The data have {len(found)} columns named {name!r}. Keep one.")
    column = data[found[0]]
    if np.ndim(column) != 1:
        raise DataError(f"The column {name!r} must be a list with one value for each row.")
    return column if isinstance(column, pd.Series) else pd.Series(np.asarray(column), name=name)


def encode(column: pd.Series, node: Name) -> tuple[Codes, list[Any]]:
    """The place of each row's state, and the states."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, states = column.cat.codes.to_numpy(np.intp), column.cat.categories
    else:
        try:
            codes, states = pd.factorize(column)
        except TypeError as error:
            raise DataError(f"The column {node!r} needs one state in each cell: {error}.") from None
    if missing := np.count_nonzero(codes < 0):
        raise DataError(
            f"The column {node!r} is missing in {missing:,} of {len(codes):,} rows. "
            "Drop those rows, or fill them in."
        )
    return codes, states.tolist()


def _weights(column: pd.Series) -> NDArray[np.float64]:
    weights = np.asarray(pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan))
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise DataError(
            f"The weights in {column.name!r} must be finite numbers, none below zero. Mend them."
        )
    # Scaling by a power of two is exact, and then no sum overflows.
    return np.asarray(np.ldexp(weights, -np.frexp(weights.max(initial=0))[1]))
