"""Pearl's frontdoor criterion on sets, in linear time (Wienöbst et al. 2024)."""

from collections.abc import Iterator

from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, Names
from causalbridge.graph.reach import (
    ANCESTOR,
    BY_TAIL,
    CHILDREN,
    EXCLUDED,
    FOUND,
    GIVEN,
    LATENT,
    NONE,
    PARENTS,
    REACHED,
    REFUSED,
    SPARE,
    TOUCHED,
    Board,
    Rules,
    X,
    Y,
    begin,
    finish,
    gather,
    launch,
    meet,
    select,
    spread,
    step,
    walk,
)
from causalbridge.jit import lean_kernel
from causalbridge.native import listing
from causalbridge.native.paths import directed_path, open_path
from causalbridge.native.separators import BLOCKING

USABLE, UPSTREAM, DOWNSTREAM = SPARE, SPARE << 1, SPARE << 2


def frontdoor_set(
    graph: Graph, x: Names, y: Names, include: Names = (), exclude: Names = ()
) -> frozenset[Name] | None:
    """A minimal frontdoor set, or `None`. It is empty when x has no causal path to y."""
    found = graph.flat.search(_minimal, 0, x, y, include, exclude)
    return None if found is None else graph.flat.named(found)


def frontdoor_sets(
    graph: Graph, x: Names, y: Names, include: Names = (), exclude: Names = ()
) -> Iterator[frozenset[Name]]:
    """Every frontdoor set."""
    xs, ys, inside, outside = graph.flat.checked(x, y, include, exclude)

    def find(include: listing.Nodes, exclude: listing.Nodes) -> frozenset[Name] | None:
        return frontdoor_set(graph, xs, ys, include, exclude)

    return listing.all_sets(find, set(graph.observed).difference(xs, ys), inside, outside)


def frontdoor_mistake(graph: Graph, x: Names, y: Names, z: Names) -> str | None:
    """Which of the criterion's three conditions z fails, with a path; or `None`."""
    xs, ys, zs = graph.flat.checked(x, y, z)
    for node in zs:
        if node in graph.latents:
            return f"{node} is latent"
    if path := directed_path(graph, xs, ys, avoid=zs):
        return f"a causal path goes round the set: {path}"
    if zs and (path := open_path(graph, xs, zs, (), BLOCKING)):
        return f"a backdoor path from the treatment to the set is open: {path}"
    if zs and (path := open_path(graph.cut_outgoing(zs), zs, ys, xs)):
        return f"the treatment leaves a backdoor path from the set to the outcome open: {path}"
    return None


@lean_kernel
def _minimal(board: Board, size: int, _: int) -> int:
    if not begin(board, size, X | Y):
        return finish(board, REFUSED)
    spread(board, ANCESTOR, X | Y | GIVEN, PARENTS, 0, 0)
    walk(board, X, 0, Rules(0, 0, ANCESTOR, X, TOUCHED))
    select(board, USABLE, ANCESTOR, ANCESTOR, X | Y | EXCLUDED | LATENT | REACHED)
    _drop_those_confounded_with_y(board)
    select(board, FOUND, GIVEN, GIVEN, USABLE)
    spread(board, UPSTREAM, Y, PARENTS, 0, USABLE | X)
    if meet(board, FOUND, FOUND) or meet(board, X, UPSTREAM):
        return finish(board, NONE)

    # The usable nodes are now the largest set. Keep those with a way of their own to Y, and of
    # them the first that X meets, and any that a backdoor path from one kept could go through.
    select(board, USABLE, USABLE, UPSTREAM | GIVEN, 0)
    spread(board, DOWNSTREAM, X, CHILDREN, ANCESTOR, USABLE)
    select(board, FOUND, USABLE, DOWNSTREAM | GIVEN, 0)
    size, place = launch(board, FOUND), 0
    while place < size:
        flags, by_head = board.flags[board.queue[place] >> 1], board.queue[place] & 1
        up = flags & (USABLE | X) != 0 if by_head else not flags & X
        size = step(board, place, size, up, not flags & (USABLE | X), Rules(0, 0, ANCESTOR, 0, 0))
        place += 1
    select(board, FOUND, USABLE, REACHED, 0)
    return finish(board, gather(board, FOUND))


def _drop_those_confounded_with_y(board: Board) -> None:
    """Walk from Y given X. A usable node bars the way, until the walk comes to its back door."""
    size, place = launch(board, Y), 0
    while place < size:
        node, by_head = board.queue[place] >> 1, board.queue[place] & 1
        if by_head:
            board.flags[node] &= ~USABLE
        flags = board.flags[node]
        if flags & X:
            size = step(board, place, size, by_head == 1, False, Rules(0, 0, ANCESTOR, 0, 0))
        elif not flags & USABLE:
            size = step(board, place, size, flags & BY_TAIL != 0, True, Rules(0, 0, ANCESTOR, 0, 0))
        place += 1
