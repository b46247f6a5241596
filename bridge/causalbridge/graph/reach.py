"""The two searches under every graphical criterion: `spread` along edges, `walk` along open paths.

A set of nodes is one bit of each node's flags. Only nodes that a search touches are ever read or
cleared, so a query costs what it visits, however large the graph. Everything here stays in the
subset of Python that numba compiles.
"""

from collections.abc import MutableSequence
from typing import NamedTuple

from causalbridge.jit import lean_kernel

# Each node's neighbours lie in three runs, so that any two adjacent runs are one range.
PARENTS, SIBLINGS, CHILDREN, RUNS = 0, 1, 2, 3

X, Y, GIVEN, EXCLUDED = 1, 2, 4, 8  # The caller's four sets.
LATENT = 1 << 4  # The only flag that outlives a search.
TOUCHED = 1 << 5
BY_TAIL, BY_HEAD = 1 << 6, 1 << 7  # The end of the edge by which a walk arrived.
REACHED = BY_TAIL | BY_HEAD
ANCESTOR = 1 << 8
FOUND = 1 << 9
SPARE = 1 << 10  # This bit and those above it are each criterion's own.

NONE, REFUSED = -1, -2  # What a kernel returns in place of the size of a set.


class Board(NamedTuple):
    """A graph as flat arrays, with room for one search."""

    start: MutableSequence[int]  # Run r of node v is adjacent[start[3v + r] : start[3v + r + 1]].
    adjacent: MutableSequence[int]
    flags: MutableSequence[int]
    touched: MutableSequence[int]  # How many nodes were touched, then those nodes.
    queue: MutableSequence[int]  # Carries the request in, the search's frontier, the answer out.
    trail: MutableSequence[int]  # For each place in the queue, how the walk got there.


class Rules(NamedTuple):
    """Where a walk may go. Each field is a set of nodes."""

    blocking: int  # Closed as a non-collider.
    colliders: int  # Open as a collider.
    within: int = 0  # A single bit, or 0 for anywhere.
    cut_from: int = 0  # An arrow from one of these ...
    cut_to: int = 0  # ... to one of these is absent. Neither may hold the bit `within`.


def begin(board: Board, size: int, observed: int) -> bool:
    """Flag the requested sets, and say whether they are sound.

    They are not if two overlap, X or Y is empty, or a node of the sets `observed` is latent.
    """
    sound, roles = True, 0
    for k in range(size):
        node, role = board.queue[k] >> 2, 1 << (board.queue[k] & 3)
        clashes = (X | Y | GIVEN | EXCLUDED) & ~role | (LATENT if role & observed else 0)
        if board.flags[node] & clashes:
            sound = False
        roles |= role
        add(board, node, role)
    return sound and roles & (X | Y) == X | Y


def finish(board: Board, result: int) -> int:
    """Clear the board for the next search, and pass `result` on."""
    for k in range(1, board.touched[0] + 1):
        board.flags[board.touched[k]] &= LATENT
    board.touched[0] = 0
    return result


def add(board: Board, node: int, bits: int) -> None:
    if not board.flags[node] & TOUCHED:
        board.touched[0] += 1
        board.touched[board.touched[0]] = node
    board.flags[node] |= bits | TOUCHED


def select(board: Board, into: int, among: int, also: int, unless: int) -> None:
    """Make `into` the nodes that are in one of `among`, one of `also` and none of `unless`."""
    for k in range(1, board.touched[0] + 1):
        node = board.touched[k]
        flags = board.flags[node]
        chosen = (flags & among != 0) & (flags & also != 0) & (flags & unless == 0)
        board.flags[node] = flags | into if chosen else flags & ~into


def gather(board: Board, sets: int) -> int:
    """Put the nodes of `sets` in the queue, and count them."""
    size = 0
    for k in range(1, board.touched[0] + 1):
        board.queue[size] = board.touched[k]
        size += board.flags[board.touched[k]] & sets != 0
    return size


def meet(board: Board, these: int, those: int) -> bool:
    """Whether some node is in one of `these` and one of `those`."""
    for k in range(1, board.touched[0] + 1):
        flags = board.flags[board.touched[k]]
        if flags & these and flags & those:
            return True
    return False


def spread(board: Board, into: int, seeds: int, run: int, within: int, stops: int) -> None:
    """Add to `into` the seeds, and all that they reach along `run` without leaving `within`.

    A node of `stops` is reached but not passed, unless it is a seed.
    """
    start, adjacent, flags, queue = board.start, board.adjacent, board.flags, board.queue
    size = gather(board, seeds)
    for k in range(size):
        flags[queue[k]] |= into
    while size:
        size -= 1
        node = queue[size]
        for slot in range(start[RUNS * node + run], start[RUNS * node + run + 1]):
            other = adjacent[slot]
            if flags[other] & (within | into) == within:
                add(board, other, into)
                if not flags[other] & stops:
                    queue[size] = other
                    size += 1


def walk(board: Board, sources: int, goal: int, rules: Rules) -> int:
    """Flag as `REACHED` what open walks from `sources` reach, nearest first (Bayes-Ball).

    Stops at the first node of `goal` and returns its place in the queue, or else `NONE`.
    """
    size = launch(board, sources)
    launched, place = size, 0
    while place < size:
        node, by_head = board.queue[place] >> 1, board.queue[place] & 1
        flags = board.flags[node]
        if flags & goal:
            return place
        down = place < launched or not flags & rules.blocking
        up = flags & rules.colliders != 0 if by_head else down
        size = step(board, place, size, up, down, rules)
        place += 1
    return NONE


def launch(board: Board, sources: int) -> int:
    """Forget the last walk and queue the `sources` of a new one. Returns the queue's size."""
    select(board, REACHED, sources, sources, 0)
    size = gather(board, sources)
    for k in range(size):
        board.queue[k] *= 2
        board.trail[k] = NONE
    return size


def step(board: Board, place: int, size: int, up: bool, down: bool, rules: Rules) -> int:
    """Queue the neighbours of the node at `place`, and return the queue's new size.

    `up` leaves by the edges with an arrowhead at the node, and `down` by those with a tail.
    """
    start, adjacent, flags = board.start, board.adjacent, board.flags
    node = board.queue[place] >> 1
    siblings, children = start[RUNS * node + SIBLINGS], start[RUNS * node + CHILDREN]
    first = start[RUNS * node] if up else children
    last = start[RUNS * node + RUNS] if down else children
    cut_parents = rules.cut_from if flags[node] & rules.cut_to else 0
    cut_children = rules.cut_to if flags[node] & rules.cut_from else 0
    for slot in range(first, last):
        other, by_head = adjacent[slot], slot >= siblings
        arrival = BY_HEAD if by_head else BY_TAIL
        cut = cut_children if slot >= children else 0 if by_head else cut_parents
        if flags[other] & (rules.within | arrival | cut) == rules.within:
            add(board, other, arrival)
            board.queue[size] = 2 * other + by_head
            board.trail[size] = 2 * place + (slot < children)
            size += 1
    return size


@lean_kernel
def closure(board: Board, size: int, run: int) -> int:
    """What X reaches along `run` without passing a node of Y."""
    begin(board, size, 0)
    spread(board, FOUND, X, run, 0, Y)
    return finish(board, gather(board, FOUND))
