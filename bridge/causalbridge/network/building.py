"""Mechanisms from nested dicts, from functions of noise, or at random."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from random import Random
from typing import Any

import numpy as np

from causalbridge.errors import GraphError, LimitError, did_you_mean
from causalbridge.formula.contraction import require_room
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, as_name
from causalbridge.network.mechanisms import Linear, State, Table, as_states, setting

_MOST_CALLS = 2**22  # Of one function, to make its table.

States = Mapping[Name, Iterable[State]]


def from_tables(tables: Mapping[Any, Any], states: States) -> dict[Name, Table]:
    families = _families(tables, states)
    made: dict[Name, Table] = {}
    for node in _causal_order({node: parents for node, (parents, _) in families.items()}):
        parents, body = families[node]
        body = _by_label(body, parents)
        axes = [made[parent].states for parent in parents]
        if isinstance(body, Mapping):
            rows: list[Any] = _rows(node, parents, axes, body) if parents else [body]
            named = [row for row in rows if isinstance(row, Mapping)]
            own = dict.fromkeys(states.get(node) or (state for row in named for state in row))
            for state in (state for row in named for state in row if state not in own):
                raise GraphError(f"{node!r} has no state {state!r}. {did_you_mean(state, own)}")
            rows = [[r.get(s, 0) for s in own] if isinstance(r, Mapping) else r for r in rows]
            cells = Table((), rows).probabilities
            cells = cells.reshape(*map(len, axes), cells.size // len(rows))
        else:
            own, cells = dict.fromkeys(states.get(node, ())), Table((), body).probabilities
        made[node] = Table(own or range(np.atleast_1d(cells).shape[-1]), cells, parents)
    return {node: made[node] for node in families}


def from_functions(
    functions: Mapping[Any, Callable[..., State]], noise: Mapping[Name, Any], states: States
) -> dict[Name, Table]:
    families = {
        node: (parents or _parameters(node, function), function)
        for node, (parents, function) in _families(functions, states).items()
    }
    made = from_tables(noise, {})
    for node in (node for node in families if node in made):
        raise GraphError(f"{node!r} is both noise and a function. Rename one of them.")
    everyone = {node: table.parents for node, table in made.items()}
    everyone |= {node: parents for node, (parents, _) in families.items()}
    for node in (node for node in _causal_order(everyone) if node in families):
        parents, function = families[node]
        axes = [made[parent].states for parent in parents]
        if (calls := math.prod(map(len, axes))) > _MOST_CALLS:
            raise LimitError(
                f"The parents of {node!r} have {calls:,} settings, and the limit is "
                f"{_MOST_CALLS:,}. Split its function into steps with fewer parents each."
            )
        values = as_states([function(*row) for row in product(*axes)])
        listed = states.get(node) or in_order(values)
        own = {state: k for k, state in enumerate(listed)}
        for value in (value for value in values if value not in own):
            raise GraphError(f"The function of {node!r} gives {value!r}. Add that to its states.")
        require_room(calls * len(own), len(parents) + 1)
        cells = np.equal.outer([own[value] for value in values], np.arange(len(own)))
        made[node] = Table(own, cells.reshape(*map(len, axes), -1), parents)
    return {node: made[node] for node in everyone}


def random_tables(graph: Graph, rng: Random) -> dict[Name, Table]:
    """Binary tables with no zeros, to two places so that a person can check sums by hand."""
    tables = {}
    for node in graph.nodes:
        parents = graph.parents(node)
        percents = [rng.randint(5, 95) for _ in range(2 ** len(parents))]
        cells = np.reshape([[100 - p, p] for p in percents], (2,) * (len(parents) + 1))
        tables[node] = Table([0, 1], cells / 100, parents)
    return tables


def random_equations(graph: Graph, rng: Random) -> dict[Name, Linear]:
    def weight() -> float:
        return rng.choice([-1, 1]) * rng.randint(3, 15) / 10

    return {
        node: Linear({parent: weight() for parent in graph.parents(node)}, weight(), abs(weight()))
        for node in graph.nodes
    }


def in_order(values: Iterable[Any]) -> list[State]:
    """The distinct `values`: sorted if they can be, and otherwise as they come."""
    distinct = list(dict.fromkeys(values))
    try:
        return sorted(distinct)
    except TypeError:
        return distinct


def graph_of(parents: Mapping[Name, Sequence[Name]], **roles: Any) -> Graph:
    """The DAG with these `parents`, each of which must be a key too."""
    edges = [(parent, node) for node, above in parents.items() for parent in above]
    for parent, node in edges:
        if parent not in parents:
            raise GraphError(
                f"{parent!r} is a parent of {node!r}, and has no table or equation of its own. "
                + did_you_mean(parent, parents)
            )
    return Graph(edges, list(parents), kind="dag", **roles)


def _causal_order(parents: Mapping[Name, Sequence[Name]]) -> Sequence[Name]:
    return graph_of(parents).topological_order()


def _families(
    bodies: Mapping[Any, Any], states: States
) -> dict[Name, tuple[tuple[Name, ...], Any]]:
    """Each node's parents and body, from keys that are a node or (node, parent, ...)."""
    if not isinstance(bodies, Mapping):
        raise GraphError(f"Give a dict with an entry for each node, not {type(bodies).__name__}.")
    families = {}
    for key, body in bodies.items():
        node, *parents = map(as_name, key if isinstance(key, tuple) and key else [key])
        if node in families:
            raise GraphError(f"{node!r} is defined twice. A key is a node, then its parents.")
        families[node] = tuple(parents), body
    for node in (node for node in states if node not in families):
        raise GraphError(f"States are given for {node!r}, no node. {did_you_mean(node, families)}")
    return families


def _by_label(body: Any, parents: Sequence[Name] = ()) -> Any:
    """A Series or DataFrame as dicts. As an array it would lose which number is which state's."""
    if not hasattr(body, "to_dict"):
        return body
    if not body.index.is_unique or not getattr(body, "columns", body.index).is_unique:
        raise GraphError("A table gives two rows or columns one label. Label each with its state.")
    if len(parents) > 1 and set(body.index.names) == set(parents):
        body = body.reorder_levels(list(parents))
    return body.to_dict("index") if body.ndim == 2 else body.to_dict()


def _rows(
    node: Name, parents: Sequence[Name], axes: Sequence[Sequence[State]], body: Mapping[Any, Any]
) -> list[Any]:
    rows = []
    for row in product(*axes):
        key = row[0] if len(row) == 1 and row not in body else row
        if key not in body:
            where = setting(dict(zip(parents, row, strict=True)))
            raise GraphError(f"The table of {node!r} has no row for {where}. Add the key {key!r}.")
        rows.append(_by_label(body[key]))
    if len(body) > len(rows):
        raise GraphError(
            f"The table of {node!r} has {len(body)} rows for {len(rows)} settings of its parents. "
            "Remove the rows for states that they do not have."
        )
    return rows


def _parameters(node: Name, function: Any) -> tuple[Name, ...]:
    if not callable(function):
        raise GraphError(f"{node!r} needs a function of its parents, not {function!r}.")
    parameters = inspect.signature(function).parameters.values()
    return tuple(each.name for each in parameters if each.default is each.empty)
