"""FCI after the adjacency search, with the further tests that causal-learn also makes."""

from collections.abc import Iterator, Sequence

import numpy as np

from causalbridge.graph.core import Graph
from causalbridge.native.classes.pags import is_visible
from causalbridge.native.discovery.dataset import Flags
from causalbridge.native.discovery.fci import _CarefulMarks, _reach, _search_possible_d_sep
from causalbridge.queries.stages.adjacency import Adjacencies

__all__ = ["arrow_properties", "partial_ancestral_graph"]


def partial_ancestral_graph(search: Adjacencies, required: Flags, forbidden: Flags) -> Graph:
    """The PAG over the columns' places. A `required` arrow only directs an edge that is there."""
    joined = search.unseparated.copy()
    _search_beyond_colliders(search, _colliders(search, required, forbidden))
    _search_possible_d_sep(search)  # The search above alone is not complete.
    for x, y in np.argwhere(joined & ~search.unseparated).tolist():
        search.pooled[x, y] = set(search.separations.given(x, y))
    marks = _colliders(search, required, forbidden)

    def separates(a: int, b: int, c: int) -> bool:
        given = search.separator(a, c)
        return b in given or search.test.one(a, c, [*sorted(given), b]).p_value > search.alpha

    marks.close(separates)
    return Graph(marks.edges(), range(len(search.names)), kind="pag")


def arrow_properties(pag: Graph) -> Iterator[tuple[int, int, bool, bool]]:
    """Each a -> b, whether no other path may lead from a to b, and whether it is visible."""
    onward = [[int(b) for here, _, b in pag.incident(a) if here != ">"] for a in pag.nodes]
    for a, steps in enumerate(onward):
        for b in map(int, pag.children(a)):
            direct = all(b not in _reach(c, onward.__getitem__, {a}) for c in steps if c != b)
            yield a, b, direct, is_visible(pag, a, b)


def _colliders(search: Adjacencies, required: Flags, forbidden: Flags) -> _CarefulMarks:
    adjacent = search.adjacent
    marks = _CarefulMarks(range(len(adjacent)), np.argwhere(np.triu(adjacent)).tolist())
    for a, b in np.argwhere(required & adjacent).tolist():
        marks.orient(a, "-", ">", b)
    # That a does not cause b leaves room for b -> a and for a hidden cause of both.
    for a, b in np.argwhere(forbidden & adjacent).tolist():
        marks.orient(a, ">", "o", b)
    for a, b, c in search.triples():
        refused = marks.refusal(a, "o", ">", b) or marks.refusal(c, "o", ">", b)
        if search.unseparated[a, c] or (refused and search.is_collider(a, b, c)):
            marks.ambiguous.add((a, b, c))
        elif search.is_collider(a, b, c):
            marks.orient(a, "o", ">", b)
            marks.orient(c, "o", ">", b)
    return marks


def _search_beyond_colliders(search: Adjacencies, marks: _CarefulMarks) -> None:
    """Test each edge given its neighbours and the nodes just past a collider that may be an
    ancestor. An oracle needs few of these tests, but on data they take false edges away."""
    onward: Sequence[list[int]] = [[b for b in end if end[b] != ">"] for end in marks.end]
    below = [_reach(node, onward.__getitem__, set()) for node in range(len(onward))]
    for edge in np.argwhere(np.triu(search.adjacent)).tolist():
        for x, y in edge, edge[::-1]:
            near = marks.end[x].keys() - {y}
            past = {c for b in near if x in marks.heads[b] for c in marks.heads[b]} - {x, y} - near
            past = {
                c
                for c in past
                if any({x, c} & below[b] for b in marks.end[c].keys() & (near | past))
            }
            if past and search.remove(x, y, near | past):
                break
