"""Where each node is drawn."""

import math
from collections.abc import Collection, Mapping, Sequence

from causalbridge.errors import GraphError
from causalbridge.graph.names import Name, among, as_mapping


def as_positions(
    positions: Mapping[Name, Sequence[float]] | None, nodes: Collection[Name]
) -> dict[Name, tuple[float, float]]:
    given = as_mapping(positions, "positions", "{'X': (0, 1)}")
    return {name: _point(name, given[name]) for name in among(nodes, list(given), "positions")}


def _point(name: Name, position: Sequence[float]) -> tuple[float, float]:
    try:
        x, y = map(float, position)
    except (TypeError, ValueError, OverflowError):
        x = y = math.nan
    if not math.isfinite(x + y):
        raise GraphError(f"The position of {name!r} must be two finite numbers, not {position!r}.")
    return x, y
