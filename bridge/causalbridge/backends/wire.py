"""Subjects, queries and answers as JSON, to cross between a worker and its host.

The two may run different versions of Python, numpy and pandas, so nothing is pickled. Beside
plain values, these can cross: tuples, sets, dicts with any keys, numpy arrays, DataFrames, and of
our own classes the dataclasses, named tuples, and those whose `content()` gives their arguments.
"""

import base64
import pkgutil
from collections.abc import Iterable, Mapping, Set
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from causalbridge.errors import BackendError
from causalbridge.graph.core import ROLES, Graph
from causalbridge.graph.names import ordered

_PLAIN = frozenset({type(None), bool, int, float, str})
_COLLECTIONS: dict[type, str] = {list: "list", tuple: "tuple", set: "set", frozenset: "set"}
_class_at = cache(pkgutil.resolve_name)


def encode(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind in _COLLECTIONS:
        parts: Any = [part if type(part) in _PLAIN else encode(part) for part in value]
        return parts if kind is list else {_COLLECTIONS[kind]: parts}
    if kind is Graph and not value.positions and not value.origins:
        roles = {role: ordered(names) for role in ROLES if (names := getattr(value, role))}
        return {"graph": {"edges": value.edges, "nodes": value.nodes, "kind": value.kind} | roles}
    if kind.__module__.startswith("causalbridge."):
        parts = {key: encode(part) for key, part in _arguments(value, kind).items()}
        return {"object": [f"{kind.__module__}:{kind.__qualname__}", parts]}
    if hasattr(value, "iloc") and hasattr(value, "columns"):
        return {"table": [[encode(name), *_column(column)] for name, column in value.items()]}
    if kind.__module__ == "numpy":
        return _array(value) if value.ndim else encode(value.item())
    if kind.__module__.startswith("pandas") and not isinstance(value, Iterable):
        return str(value)  # An interval or a time, as the name of a state.
    if isinstance(value, Mapping):
        return {"dict": [[encode(key), encode(part)] for key, part in value.items()]}
    if isinstance(value, Iterable):
        parts = [encode(part) for part in value]
        if isinstance(value, Set | tuple):
            return {"tuple" if isinstance(value, tuple) else "set": parts}
        return parts
    raise BackendError(f"A {kind.__name__} cannot be sent to or from a backend's process.")


def decode(data: Any) -> Any:
    if type(data) is list:
        return [part if type(part) in _PLAIN else decode(part) for part in data]
    if type(data) in _PLAIN:
        return data
    match data:
        case {"tuple": parts}:
            return tuple(decode(parts))
        case {"set": parts}:
            return frozenset(decode(parts))
        case {"dict": pairs}:
            return dict(decode(pairs))
        case {"graph": content}:
            return Graph(**content)
        case {"object": [path, parts]} if path.startswith("causalbridge."):
            return _class_at(path)(**{key: decode(part) for key, part in parts.items()})
        case {"array": [dtype, shape, content]}:
            import numpy as np

            if dtype == "object":
                return np.array(decode(content), dtype=object).reshape(shape)
            return np.frombuffer(base64.b64decode(content), dtype).reshape(shape).copy()
        case {"table": columns}:
            import pandas as pd

            return pd.DataFrame(
                {
                    name: values if levels is None else pd.Categorical.from_codes(values, levels)
                    for name, values, levels in decode(columns)
                }
            )
    return data


def _arguments(value: Any, kind: Any) -> Mapping[str, Any]:
    if hasattr(value, "content"):
        return value.content()  # type: ignore[no-any-return]
    if is_dataclass(value):
        return {name: getattr(value, name) for name in _parameters(kind)}
    return value._asdict()  # type: ignore[no-any-return]


@cache
def _parameters(kind: Any) -> list[str]:
    return [each.name for each in fields(kind) if each.init]


def _array(array: Any) -> Any:
    if array.dtype == object:
        return {"array": ["object", list(array.shape), encode(array.ravel().tolist())]}
    content = base64.b64encode(array.tobytes()).decode()
    return {"array": [array.dtype.str, list(array.shape), content]}


def _column(column: Any) -> list[Any]:
    if column.dtype == "category":
        return [_array(column.cat.codes.to_numpy()), encode(column.cat.categories.tolist())]
    values = column.to_numpy()
    return [
        _array(column.to_numpy(object, na_value=None) if values.dtype == object else values),
        None,
    ]
