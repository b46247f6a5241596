"""One MAG of a PAG, and the arrows of either that no hidden confounder can accompany."""

from typing import NoReturn

from causalbridge.errors import GraphError, QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import ENDS, Edge, spell
from causalbridge.graph.names import Name
from causalbridge.graph.orientation import Pattern
from causalbridge.native.ancestral import pag
from causalbridge.native.pag_rules import Marks


def shows_selection(graph: Graph) -> Edge | None:
    """An edge of a MAG or PAG that only selection bias can make."""
    return next((edge for edge in graph.edges if edge[1] in ("--", "o--")), None)


def completed(graph: Graph) -> Graph:
    """The PAG with the marks that follow from its own, as after an edge was directed by hand."""
    marks = _marks(graph)
    marks.close(lambda *_: None, selection=shows_selection(graph) is not None)
    return graph.with_trusted_edges(marks.edges(), "pag")


def one_mag(graph: Graph, complete: Graph) -> Graph:
    """A MAG with the marks of the PAG `graph`, given its `complete` form (Zhang 2008, theorem 2).

    It raises unless all such MAGs imply the same independencies. The PAG may have more marks than
    those independencies give.
    """
    fixed = [edge for edge in complete.edges if edge[1] in ("<->", "--")]
    loose: list[Edge] = [
        (b, "->", a) if mark == "o--" else (a, "--" if mark == "o-o" else "->", b)
        for a, mark, b in complete.edges
        if mark not in ("<->", "--")
    ]
    arrows = Pattern(graph.nodes, loose).extension()
    if arrows is None:
        _refuse("its circles cannot be directed without a cycle or a new unshielded collider")
    try:
        member = graph.replace(edges=arrows + fixed, kind="mag")
    except GraphError as error:
        _refuse(f"with its circles directed, {str(error).partition(': ')[2].rpartition('. ')[0]}")

    stated, known, found = _marks(graph), _marks(complete).end, _marks(member)
    for b, heads in enumerate(found.heads):
        for a in sorted(heads - stated.heads[b]):
            for c in (c for c in sorted(heads) if found.uncovered(a, b, c)):
                collider = f"{graph.nodes[a]} *-> {graph.nodes[b]} <-* {graph.nodes[c]}"
                _refuse(f"its marks force the collider {collider}, which it does not show")
    for a, ends in enumerate(_marks(pag(member)).end):
        for b, end in ends.items():
            if end != "o" and known[a][b] != end:
                edge = f"{graph.nodes[a]} {spell(known[a][b], known[b][a])} {graph.nodes[b]}"
                _refuse(f"its independencies depend on the circle in {edge}")
    return member


def is_visible(graph: Graph, cause: Name, effect: Name) -> bool:
    """Whether the marks rule out a hidden confounder beside the arrow (Zhang 2008, definition 8).

    They do if a node with no edge to `effect` points into `cause`, directly or through colliders
    that are all parents of `effect`.
    """
    around = {other for _, _, other in graph.incident(effect)}
    colliders, unseen = [cause], set(graph.parents(effect)) - {cause}
    for node in colliders:
        for here, there, other in graph.incident(node):
            if here == ">" and other not in around:
                return True
            if here == there == ">" and other in unseen:
                unseen.remove(other)
                colliders.append(other)
    return False


def _marks(graph: Graph) -> Marks:
    index = graph.flat.index
    marks = Marks(graph.nodes, ((index[a], index[b]) for a, _, b in graph.edges))
    for a, mark, b in graph.edges:
        marks.orient(index[a], *ENDS[mark], index[b])
    return marks


def _refuse(reason: str) -> NoReturn:
    raise QueryError(
        f"This PAG is not known to stand for a class of MAGs: {reason}. FCI on a finite sample can "
        "give such a graph. Change those edges, or discover again with more data or another alpha."
    )
