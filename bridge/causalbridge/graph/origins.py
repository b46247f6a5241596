"""Where the belief in each edge comes from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, get_args

from causalbridge.errors import GraphError, did_you_mean
from causalbridge.graph.edges import Edge, as_edge, show

Origin: TypeAlias = Literal["expert", "discovered", "experiment"]
Origins: TypeAlias = str | Mapping[Any, str] | Iterable[tuple[Sequence[Any], str]]
"""An origin for each of some edges, or one for all."""

ORIGINS: tuple[Origin, ...] = get_args(Origin)


def as_origins(origins: Origins | None, edges: Sequence[Edge]) -> dict[Edge, Origin]:
    """The checked `origins`, in the order of the `edges`."""
    if origins is None:
        return {}
    if isinstance(origins, str):
        return dict.fromkeys(edges, _as_origin(origins))
    try:
        pairs = list(origins.items() if isinstance(origins, Mapping) else dict(origins).items())
    except (TypeError, ValueError):
        raise GraphError("Give the origins as a dict such as {('X', 'Y'): 'expert'}.") from None
    stated = {as_edge(edge): _as_origin(origin) for edge, origin in pairs}
    if not stated:
        return {}
    if absent := stated.keys() - set(edges):
        raise GraphError(
            f"{min(map(show, absent))} has an origin, but is not an edge. Add it, or mend it."
        )
    return {edge: stated[edge] for edge in edges if edge in stated}


def carried(origins: Mapping[Edge, Origin], edges: Sequence[Edge]) -> dict[Edge, Origin]:
    """The origins that the `edges` of an edited graph inherit.

    An expert or an experiment vouches for an edge with its marks. A discovered edge stays so when
    its marks change, since the data is still the only reason for it.
    """
    if not origins:
        return {}
    gone = origins.keys() - set(edges)
    remarked = {frozenset(edge[::2]) for edge in gone if origins[edge] == "discovered"}
    return {
        edge: origins.get(edge, "discovered")
        for edge in edges
        if edge in origins or frozenset(edge[::2]) in remarked
    }


def _as_origin(value: object) -> Origin:
    text = str(value).strip().lower()
    if text not in ORIGINS:
        raise GraphError(f"{value!r} is not an origin of an edge. {did_you_mean(value, ORIGINS)}")
    return text
