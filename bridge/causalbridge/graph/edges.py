"""Edges: two names, and a mark that shows what stands at each end."""

from typing import Any, Literal, TypeAlias

from causalbridge.errors import GraphError
from causalbridge.graph.names import Name, as_name, is_collection, name_order

Mark: TypeAlias = Literal["->", "<->", "--", "o->", "o-o", "o--"]
Edge: TypeAlias = tuple[Name, Mark, Name]
End: TypeAlias = Literal["-", ">", "o"]
"""A tail, an arrowhead or a circle."""

ENDS: dict[Mark, tuple[End, End]] = {
    "->": ("-", ">"),
    "<->": (">", ">"),
    "--": ("-", "-"),
    "o->": ("o", ">"),
    "o-o": ("o", "o"),
    "o--": ("o", "-"),
}
_MARKS = {ends: mark for mark, ends in ENDS.items()}
_SPELLINGS: dict[str, tuple[End, End]] = {
    **{str(mark): ends for mark, ends in ENDS.items()},
    "<-": (">", "-"),
    "<-o": (">", "o"),
    "--o": ("-", "o"),
}
_SPELLING_OF = {ends: spelling for spelling, ends in _SPELLINGS.items()}


def edge_between(a: Name, at_a: End, at_b: End, b: Name) -> Edge:
    """The one way to write the edge with these ends.

    >>> edge_between("A", ">", "o", "B")
    ('B', 'o->', 'A')
    """
    if (at_a, at_b) not in _MARKS or (at_a == at_b and name_order(b) < name_order(a)):
        return b, _MARKS[at_b, at_a], a
    return a, _MARKS[at_a, at_b], b


def spell(at_a: End, at_b: End) -> str:
    """The mark as read from a to b, which may be a mirrored one such as ``<-``."""
    return _SPELLING_OF[at_a, at_b]


def as_edge(edge: Any) -> Edge:
    """``(a, b)`` or ``(a, mark, b)`` as a canonical edge. Mirrored marks such as ``<-`` will do."""
    match edge:
        case (a, b):
            return as_name(a), "->", as_name(b)
        case (a, str(mark), b) if mark in _SPELLINGS:
            return edge_between(as_name(a), *_SPELLINGS[mark], as_name(b))
        case _ if getattr(edge, "ndim", 0) == 1:  # A row of an array.
            return as_edge(edge.tolist())
    raise GraphError(
        f"{edge!r} is not an edge. Write (a, b) or (a, mark, b), "
        f"where the mark is one of {' '.join(ENDS)}."
    )


def as_edges(edges: Any) -> tuple[Edge, ...]:
    """Canonical edges without repeats. A set is sorted."""
    if not is_collection(edges):
        raise GraphError(f"Give the edges as a list such as [('X', 'Y')], not {edges!r:.60}.")
    unique = tuple(dict.fromkeys(map(as_edge, edges)))
    return tuple(sorted(unique, key=repr)) if isinstance(edges, set | frozenset) else unique


def show(edge: Edge) -> str:
    return " ".join(map(str, edge))
