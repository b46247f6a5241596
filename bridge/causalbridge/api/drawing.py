"""Pictures of graphs."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from causalbridge.backends.conversion import graph
from causalbridge.errors import QueryError, require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge, as_edge, edge_between, show
from causalbridge.graph.names import Names, as_name
from causalbridge.report.drawing.core import Drawing
from causalbridge.report.drawing.layers import Direction
from causalbridge.report.drawing.scene import Scene


def draw(
    g: Any,
    x: Names | None = None,
    y: Names | None = None,
    *,
    adjusted: Names | None = None,
    path: Any = None,
    path_label: str | None = None,
    against: Any = None,
    direction: Direction | None = None,
    title: str | None = None,
    legend: bool = True,
) -> Drawing:
    """Draw a graph. The result shows itself in a notebook, and has `svg`, `mermaid` and `save`.

    Parameters
    ----------
    x, y, adjusted
        The treatment, the outcome and the nodes adjusted for: by default those that `g` marks.
    path
        What to highlight: a path or a mistake that another function returned, text such as
        ``"X <- Z -> Y"``, the nodes in order, or edges. `path_label` names it in the legend.
    against
        Another graph. What only one of the two has is marked + or -.
    direction
        ``"right"`` or ``"down"`` lays the graph out afresh. By default saved positions are
        kept, and without any the direction is the one that fits a page better.

    Examples
    --------
    >>> picture = draw("X -> Y; X <- Z -> Y", "X", "Y", path="X <- Z -> Y")
    >>> picture, picture.svg[:4]
    (<Drawing of 3 nodes and 3 edges>, '<svg')
    """
    g = graph(g)
    require_choice("direction", direction, [None, "right", "down"])
    given = {"treatments": x, "outcomes": y, "adjusted": adjusted}
    if roles := {
        role: g.flat.checked(names)[0] for role, names in given.items() if names is not None
    }:
        g = g.replace(**roles)
    scene = Scene(g, _edges(g, path), None if against is None else graph(against), path_label)
    return Drawing(scene, direction, legend, title)


def _edges(g: Graph, path: Any) -> frozenset[Edge]:
    path = getattr(path, "path", path)
    if path is None:
        return frozenset()
    if isinstance(path, str):
        spelt = {str(name): name for name in g.nodes}
        path = [(spelt.get(str(a), a), m, spelt.get(str(b), b)) for a, m, b in graph(path).edges]
    path = getattr(path, "edges", path)
    if not isinstance(path, Iterable):
        raise QueryError(f"{path!r} is not a path. Give its nodes in order, or its edges.")
    steps = list(path)
    if all(isinstance(step, tuple | list) for step in steps):
        edges = frozenset(map(as_edge, steps))
        if absent := edges.difference(g.edges):
            raise QueryError(f"The graph has no edge {min(map(show, absent))}. Check the path.")
        return edges
    return frozenset(_step(g, a, b) for a, b in pairwise(steps))


def _step(g: Graph, a: Any, b: Any) -> Edge:
    (a,), (b,) = g.flat.checked(as_name(a), as_name(b))
    found = [edge_between(a, here, there, b) for here, there, end in g.incident(a) if end == b]
    if not found:
        raise QueryError(f"No edge joins {a!r} and {b!r}. Give the path's nodes in order.")
    if found[1:]:
        choices = " or ".join(map(show, found))
        raise QueryError(f"The path may take {choices}. Write it out with its arrows.")
    return found[0]
