"""Kernels that test and find separating sets.

An adjustment set is a separator too: one that avoids some forbidden nodes, in the graph with
some arrows out of X cut (van der Zander, Liskiewicz and Textor 2019). So one option, the
criterion, makes each kernel serve separation and adjustment alike.
"""

from collections.abc import MutableSequence, Sequence

from causalbridge.graph.reach import (
    ANCESTOR,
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
    add,
    begin,
    finish,
    gather,
    meet,
    select,
    spread,
    walk,
)
from causalbridge.jit import lean_kernel

SEPARATION, ADJUSTMENT, BACKDOOR, BLOCKING = range(4)
CRITERION = 3  # The bits of an option that hold one of those four.
PRUNE, WIDEN = 4, 8

DESCENDANT, CAUSAL, FORBIDDEN, ALLOWED = SPARE, SPARE << 1, SPARE << 2, SPARE << 3


def prepare(board: Board, criterion: int) -> int:
    """Flag the ancestors, which hold every path that matters, and what among them is forbidden.

    Returns the nodes to which the arrows from X are cut.
    """
    spread(board, ANCESTOR, X | Y | GIVEN, PARENTS, 0, 0)
    if criterion == SEPARATION:
        return 0
    if criterion == BACKDOOR:
        spread(board, FORBIDDEN, X, CHILDREN, ANCESTOR, 0)
    if criterion != ADJUSTMENT:
        return TOUCHED
    spread(board, DESCENDANT, X, CHILDREN, ANCESTOR, 0)
    select(board, CAUSAL, Y, DESCENDANT, 0)
    spread(board, CAUSAL, CAUSAL, PARENTS, DESCENDANT, X)
    select(board, CAUSAL, CAUSAL, CAUSAL, X)
    spread(board, FORBIDDEN, CAUSAL, CHILDREN, ANCESTOR, 0)
    return CAUSAL


def _passes(board: Board, size: int, criterion: int) -> int:
    if not begin(board, size, X | Y if criterion else 0):
        return finish(board, REFUSED)
    # Start from the end that is downstream: from there a walk can only go up, and soon stops.
    spread(board, ANCESTOR, X, PARENTS, 0, 0)
    source, goal = (X, Y) if meet(board, Y, ANCESTOR) else (Y, X)
    cut = prepare(board, criterion)
    if criterion and meet(board, GIVEN, FORBIDDEN | LATENT):
        return finish(board, NONE)
    # Among the ancestors, a path through a closed collider can always be traded for an open one.
    connected = walk(board, source, goal, Rules(GIVEN, ANCESTOR, ANCESTOR, X, cut)) != NONE
    return finish(board, NONE if connected else 0)


@lean_kernel
def passes(board: Board, size: int, criterion: int) -> int:
    """The empty set if GIVEN meets the criterion, or else `NONE`."""
    return _passes(board, size, criterion)


@lean_kernel
def each_separates(board: Board, nodes: Sequence[int], sizes: MutableSequence[int]) -> None:
    """Replace each of `sizes`, the size of one query's given set, by what `passes` says of it.

    `nodes` holds each query's x, then each one's y, then all the given sets end to end.
    """
    count = len(sizes)
    taken = 2 * count
    for query in range(count):
        size = sizes[query]
        board.queue[0], board.queue[1] = 4 * nodes[query], 4 * nodes[count + query] + 1
        for k in range(size):
            board.queue[2 + k] = 4 * nodes[taken + k] + 2
        taken += size
        sizes[query] = _passes(board, size + 2, SEPARATION)


@lean_kernel
def shortest_open_path(board: Board, size: int, criterion: int) -> int:
    """An open path from X to Y, as each node times four, plus the marks of the edge before it.

    The marks are 2 for an arrowhead at the node before, and 1 for an arrowhead at this one.
    """
    if not begin(board, size, 0):
        return finish(board, REFUSED)
    cut = prepare(board, criterion)
    spread(board, FOUND, GIVEN, PARENTS, 0, 0)
    place = walk(board, Y, X, Rules(GIVEN, FOUND, ANCESTOR, X, cut))
    if place == NONE:
        return finish(board, NONE)
    # The walk ran from Y, so its trail reads from X. Places only fall along it, and are
    # parked at the far end of the trail until the queue is free.
    length, marks, end = 0, 0, len(board.trail) - 1
    while place >= 0:
        board.trail[end - length] = 4 * (board.queue[place] >> 1) + marks
        marks = 2 * (board.queue[place] & 1) + (board.trail[place] & 1)
        place = board.trail[place] >> 1
        length += 1
    for k in range(length):
        board.queue[k] = board.trail[end - k]
    return finish(board, length)


@lean_kernel
def nearest(board: Board, size: int, option: int) -> int:
    """The set nearest to Y that meets the criterion, holds GIVEN and avoids EXCLUDED.

    With `PRUNE`, only the part of it that X needs: a minimal set (van der Zander and Liskiewicz
    2020). With `WIDEN`, also non-ancestors that say something of Y alone (Runge 2021).
    """
    criterion = option & CRITERION
    if not begin(board, size, X | Y if criterion else 0):
        return finish(board, REFUSED)
    cut = prepare(board, criterion)
    if meet(board, GIVEN, FORBIDDEN | LATENT):
        return finish(board, NONE)
    select(board, ALLOWED, ANCESTOR, ANCESTOR, X | Y | EXCLUDED | FORBIDDEN | LATENT)
    within = ANCESTOR
    if option & WIDEN:
        _allow_outsiders(board, cut)
        within = 0
    if walk(board, Y, X, Rules(ALLOWED, ALLOWED | ANCESTOR, within, X, cut)) != NONE:
        return finish(board, NONE)
    select(board, FOUND, ALLOWED, REACHED | GIVEN, 0)
    if option & PRUNE:
        walk(board, X, 0, Rules(FOUND, ANCESTOR, ANCESTOR, X, cut))
        select(board, FOUND, FOUND, REACHED | GIVEN, 0)
    return finish(board, gather(board, FOUND))


def _allow_outsiders(board: Board, cut: int) -> None:
    """Allow each non-ancestor that the allowed ancestors separate from X."""
    walk(board, X, 0, Rules(ALLOWED, ALLOWED, 0, X, cut))
    spread(board, FORBIDDEN, FORBIDDEN | Y, CHILDREN, 0, 0)
    for node in range(len(board.flags)):
        if not board.flags[node] & (ANCESTOR | REACHED | EXCLUDED | FORBIDDEN | LATENT):
            add(board, node, ALLOWED)


@lean_kernel
def flagged(board: Board, size: int, option: int) -> int:
    """The nodes to which `prepare` gives the flag that `option` holds beside its criterion."""
    if not begin(board, size, 0):
        return finish(board, REFUSED)
    prepare(board, option & CRITERION)
    return finish(board, gather(board, option & ~CRITERION))


@lean_kernel
def blanket(board: Board, size: int, hidden: int) -> int:
    """The nodes that X reaches when all but the `hidden` ones are given."""
    begin(board, size, 0)
    for node in range(len(board.flags)):
        add(board, node, 0)
    select(board, ALLOWED, TOUCHED, TOUCHED, X | hidden)
    walk(board, X, 0, Rules(ALLOWED, ALLOWED, 0, 0, 0))
    select(board, FOUND, ALLOWED, REACHED, 0)
    return finish(board, gather(board, FOUND))
