"""The kinds of graph, and what each one demands of its edges."""

from collections.abc import Collection, Iterator
from typing import Literal, TypeAlias

from causalbridge.errors import GraphError, did_you_mean
from causalbridge.graph.edges import ENDS, Edge, edge_between, show
from causalbridge.graph.flat import Flat
from causalbridge.graph.names import Name
from causalbridge.graph.orientation import Pattern, essential_edges
from causalbridge.graph.reach import (
    ANCESTOR,
    CHILDREN,
    FOUND,
    PARENTS,
    SIBLINGS,
    Board,
    X,
    Y,
    begin,
    closure,
    finish,
    gather,
    spread,
)
from causalbridge.jit import lean_kernel

Kind: TypeAlias = Literal["dag", "admg", "pdag", "cpdag", "mag", "pag"]

MARKS: dict[Kind, frozenset[str]] = {
    "dag": frozenset({"->"}),
    "admg": frozenset({"->", "<->"}),
    "cpdag": frozenset({"->", "--"}),
    "pdag": frozenset({"->", "--"}),
    "mag": frozenset({"->", "<->", "--"}),
    "pag": frozenset(ENDS),
}
CAUSAL: frozenset[Kind] = frozenset({"dag", "admg"})
"""The kinds that state one causal structure. The others stand for a class of them."""


def settle_kind(kind: Kind | None, edges: Collection[Edge], flat: Flat) -> Kind:
    """Check the edges against `kind`, or with no kind choose the narrowest that fits them."""
    if kind is None:
        marks = {mark for _, mark, _ in edges}
        kind = next(each for each, allowed in MARKS.items() if marks <= allowed)
        if kind == "cpdag" and (
            any(_doubled_edges(edges)) or any(_incomplete_pattern(edges, flat))
        ):
            kind = "pdag"
    elif not isinstance(kind, str) or kind not in MARKS:
        raise GraphError(f"Unknown kind of graph {kind!r}. {did_you_mean(kind, MARKS)}")
    for fault in _faults(kind, edges, flat):
        raise GraphError(f"This is not a valid {kind.upper()}: {fault}.")
    return kind


def _faults(kind: Kind, edges: Collection[Edge], flat: Flat) -> Iterator[str]:
    for edge in edges:
        if edge[1] not in MARKS[kind]:
            yield f"it cannot hold the edge {show(edge)}. Change the edge or the kind"
        if edge[0] == edge[2]:
            yield f"the edge {show(edge)} joins a node to itself. Remove it"
    if kind not in CAUSAL:
        yield from _doubled_edges(edges)
    if kind == "cpdag":
        yield from _incomplete_pattern(edges, flat)
    # FCI on a finite sample often gives a PAG that is the class of no MAG. It must still be
    # possible to read, draw and edit, so only the queries that rely on the class refuse it.
    if kind == "mag":
        yield from _arrows_into_undirected(edges)
        yield from _inducing_paths(edges, flat)


def _doubled_edges(edges: Collection[Edge]) -> Iterator[str]:
    first: dict[frozenset[Name], Edge] = {}
    for edge in edges:
        other = first.setdefault(frozenset(edge[::2]), edge)
        if other != edge:
            yield f"{show(other)} and {show(edge)} join the same nodes. Keep one"


def _incomplete_pattern(edges: Collection[Edge], flat: Flat) -> Iterator[str]:
    member = Pattern(flat.names, edges).extension() if all(a != b for a, _, b in edges) else None
    if member is None:
        yield "no DAG has its edges and no other unshielded collider. Call it a PDAG"
        return
    dag, present = Flat(flat.names, member, frozenset()), set(edges)
    for edge in essential_edges(dag, dag.topological_order()):
        if edge not in present:
            yield f"the class of its DAGs has {show(edge)}. Change that edge, or call it a PDAG"


def _arrows_into_undirected(edges: Collection[Edge]) -> Iterator[str]:
    into = {edge[k]: edge for edge in edges for k in (0, 2) if ENDS[edge[1]][k // 2] == ">"}
    for edge in edges:
        a, mark, b = edge
        if mark == "--" and (a in into or b in into):
            arrow = into.get(a) or into[b]
            yield f"{show(arrow)} points into an end of {show(edge)}. Change one of them"


def _inducing_paths(edges: Collection[Edge], flat: Flat) -> Iterator[str]:
    """Where a sibling of a node is its ancestor, or two nodes with no edge cannot be separated.

    The second takes a wholly bidirected path, on which the neighbour of each end is an ancestor of
    the other end. So both concern only the descendants of the siblings of a node with parents.
    """
    names, joined = flat.names, {frozenset(edge[::2]) for edge in edges}
    for district in districts(flat):
        ends = {node for node in district if flat.run(node, PARENTS)} if district[1:] else set()
        for node in sorted(ends):
            a, siblings = names[node], [names[other] for other in flat.run(node, SIBLINGS)]
            below = ends.intersection(flat.search(closure, CHILDREN, siblings) or ())
            if node in below:
                above = flat.named(flat.search(closure, PARENTS, a) or ())
                b = next(name for name in siblings if name in above)
                edge = show(edge_between(a, ">", ">", b))
                yield f"it has {edge}, yet {b} is an ancestor of {a}. Change one"
            for other in sorted(other for other in below if other > node):
                b = names[other]
                if frozenset((a, b)) not in joined and other in ancestral_district(flat, a, b):
                    yield f"no set separates {a} from {b}, yet they have no edge. Add {a} <-> {b}"


def districts(flat: Flat) -> list[list[int]]:
    """The groups of nodes that bidirected edges join."""
    groups: list[list[int]] = []
    grouped: set[int] = set()
    for node, name in enumerate(flat.names):
        if node not in grouped:
            alone = not flat.run(node, SIBLINGS)
            groups.append([node] if alone else sorted(flat.search(closure, SIBLINGS, name) or ()))
            grouped.update(groups[-1])
    return groups


def ancestral_district(flat: Flat, node: Name, *others: Name) -> Collection[int]:
    """The district of `node` among the ancestors of itself and the `others`."""
    return flat.search(_ancestral_district, 0, node, others) or ()


@lean_kernel
def _ancestral_district(board: Board, size: int, _: int) -> int:
    begin(board, size, 0)
    spread(board, ANCESTOR, X | Y, PARENTS, 0, 0)
    spread(board, FOUND, X, SIBLINGS, ANCESTOR, 0)
    return finish(board, gather(board, FOUND))
