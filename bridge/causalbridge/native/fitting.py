"""The tables or coefficients of a DAG, from data."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from causalbridge.errors import DataError, QueryError, require_choice
from causalbridge.formats.tables import as_table, find_columns, select_columns
from causalbridge.formula.contraction import require_room
from causalbridge.formula.frequencies import encode
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, braces
from causalbridge.network.building import in_order
from causalbridge.network.core import Network
from causalbridge.network.mechanisms import Linear, State, Table, as_number, setting
from causalbridge.progress import progress

_MOST_LEVELS = 20  # A column of more whole numbers than this is a quantity, not a list of states.

Coded = tuple[Any, list[State]]
"""The place of each row's state, and the states."""


def fit(graph: Graph, data: Any, kind: str | None, prior: float) -> Network:
    graph.require_kind(["dag"], "Fitting a network")
    require_choice("kind of network", kind, [None, "discrete", "linear"])
    if not 0 <= as_number(prior) < math.inf:
        raise QueryError(f"`prior` is a count to add to each cell, 0 or more, and not {prior!r}.")
    table = as_table(data)
    if hidden := graph.latents.difference(find_columns(table, graph.nodes)):
        raise DataError(
            f"No data shows the latent {braces(hidden)}, so no network can be fitted. "
            "For an effect, use cb.estimate."
        )
    table = select_columns(table, graph.nodes)
    for node, missing in table.isna().sum().items():
        if missing:
            raise DataError(f"{node!r} is missing in {missing:,} rows. Fill or drop those rows.")
    nodes = progress(graph.nodes, "Fitting")
    if (kind or _kind(table)) == "discrete":
        coded = {node: _coded(node, table[node]) for node in graph.nodes}
        tables = {n: _table(n, graph.parents(n), coded, float(prior)) for n in nodes}
        return Network.on(graph, tables)
    if prior:
        raise QueryError("`prior` applies to discrete tables only. Leave it out.")
    numbers = {node: _numbers(node, table[node]) for node in graph.nodes}
    return Network.on(graph, {n: _line(n, graph.parents(n), numbers) for n in nodes})


def _kind(table: pd.DataFrame) -> str:
    continuous = [
        node
        for node, column in table.items()
        if column.dtype.kind in "iuf"
        and ((column % 1 != 0).any() or column.nunique() > _MOST_LEVELS)
    ]
    if 0 < len(continuous) < table.shape[1]:
        discrete = next(node for node in table if node not in continuous)
        raise DataError(
            f"{continuous[0]!r} looks continuous and {discrete!r} discrete, and a network is all "
            "one or the other. Bin the continuous columns, or pass kind='linear' or 'discrete'."
        )
    return "linear" if continuous else "discrete"


def _coded(node: Name, column: pd.Series) -> Coded:
    codes, found = encode(column, node)
    states = found if isinstance(column.dtype, pd.CategoricalDtype) else in_order(found)
    place = {state: k for k, state in enumerate(states)}
    return np.array([place[state] for state in found])[codes], states


def _table(
    node: Name, parents: tuple[Name, ...], coded: Mapping[Name, Coded], prior: float
) -> Table:
    codes, states = zip(*(coded[name] for name in (*parents, node)), strict=True)
    shape = tuple(map(len, states))
    require_room(math.prod(shape), len(shape))
    cells = np.ravel_multi_index(codes, shape)
    counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape) + prior
    totals = counts.sum(axis=-1, keepdims=True)
    if not totals.all():
        row = np.unravel_index(totals.argmin(), totals.shape)
        where = setting({parent: states[k][row[k]] for k, parent in enumerate(parents)})
        raise DataError(
            f"No row has {where}, so the data does not say what {node!r} does there. "
            "Pass prior=1 to add one count to every cell, or merge rare states."
        )
    return Table(states[-1], counts / totals, parents)


def _numbers(node: Name, column: pd.Series) -> Any:
    try:
        return np.asarray_chkfinite(column.to_numpy(dtype=np.float64))
    except (TypeError, ValueError):
        raise DataError(f"A linear network needs finite numbers in {node!r}. Recode it.") from None


def _line(node: Name, parents: tuple[Name, ...], numbers: Mapping[Name, Any]) -> Linear:
    """Least squares, with the unbiased variance of the residuals."""
    columns = np.array([numbers[name] for name in (*parents, node)])
    means, spare = columns.mean(axis=1), columns.shape[1] - len(columns)
    if spare < 1:
        raise DataError(f"Fitting {node!r} takes more than {len(columns)} rows. Add data.")
    varies = np.ptp(columns[:-1], axis=1).all()
    columns -= means[:, None]
    causes, effect = columns[:-1].T, columns[-1]
    scales = np.linalg.norm(causes, axis=0) if varies else np.ones(len(parents))
    slopes, _, rank, _ = np.linalg.lstsq(causes / scales, effect, rcond=1e-10)
    if not varies or rank < len(parents):
        raise DataError(
            f"Of the parents {braces(parents)} of {node!r}, one is constant or a combination of "
            "the others, so their coefficients are not determined. Remove it."
        )
    slopes /= scales
    sd = float(np.linalg.norm(effect - causes @ slopes)) / math.sqrt(spare)
    return Linear(dict(zip(parents, slopes, strict=True)), means[-1] - means[:-1] @ slopes, sd)
