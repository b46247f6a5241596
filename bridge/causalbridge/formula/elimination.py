"""The kernels of variable elimination: choose an order, then multiply and sum in that order.

Variables are numbers. Factor f spans ``axes[start[f]:start[f + 1]]``, and its cells begin at
``cells[offset[f]]`` in row-major order. ``state[v]`` is the state that v is fixed at, or else
`SUMMED` or `KEPT`.
"""

import heapq
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from causalbridge.jit import kernel

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

SUMMED, KEPT = -1, -2

_BIT = 4096  # Sizes are whole multiples of 1/_BIT bits, so that no order of adding changes them.
HOPELESS = 50  # Planning stops at a table of 2**HOPELESS cells.
_BLOCK = 512  # The cells of a result whose places in the operands are worked out only once.


@kernel
def choose_order(
    start: Ints, axes: Ints, sizes: Ints, state: Ints, chosen: Ints, attempt: int
) -> tuple[Ints, float, float]:
    """A greedy order for the summed variables, its multiplications, and the most cells it holds.

    Attempt 0 takes the smallest table first, which is quick. Attempt 1 takes the least fill-in,
    and later attempts shake those scores.
    """
    local = np.full(len(sizes), -1, np.int64)
    variables = np.empty(len(sizes), np.int64)
    bits = np.empty(len(sizes), np.int64)  # Of a variable's states.
    weight = np.empty(len(sizes), np.int64)  # Of the table over a variable and its neighbours.
    near = [{0} for _ in range(0)]
    for f in chosen:
        for i in range(start[f], start[f + 1]):
            v = axes[i]
            if state[v] >= 0:
                continue
            if local[v] < 0:
                local[v] = a = len(near)
                variables[a] = v
                bits[a] = weight[a] = int(math.log2(sizes[v]) * _BIT)
                near.append({a})
            for j in range(start[f], i):
                if state[axes[j]] < 0:
                    _link(near, weight, bits, local[v], local[axes[j]])

    order = np.empty(len(near), np.int64)
    score = np.full(len(near), -1, np.int64)
    message = np.empty(len(near), np.float64)  # The cells that summing a variable leaves behind.
    inbox = [[0 for _ in range(0)] for _ in near]
    heap = [(0, 0, 0) for _ in range(0)]
    stale = set(range(len(near)))
    done, work, held, peak = 0, 0.0, 0.0, 0.0
    while True:
        for a in stale:
            if state[variables[a]] == SUMMED:
                score[a] = _fill(near, weight, bits, a, attempt) if attempt else weight[a]
                heapq.heappush(heap, (score[a], weight[a], a))
        while heap and heap[0][0] != score[heap[0][2]]:
            heapq.heappop(heap)
        if not heap:
            return order[:done], work, peak
        v = heapq.heappop(heap)[2]
        score[v] = -1
        order[done] = variables[v]
        done += 1

        table = 2.0 ** min(weight[v] / _BIT, 1000.0)
        message[v] = table / sizes[variables[v]]
        work += table
        held += message[v]
        peak = max(peak, held + table)
        if weight[v] > HOPELESS * _BIT:
            return order[:done], work, peak
        for sender in inbox[v]:
            held -= message[sender]
            message[sender] = 0.0

        near[v].discard(v)
        stale = near[v].copy()
        for a in near[v]:
            near[a].discard(v)
            weight[a] -= bits[v]
            inbox[a].append(v)
        for a in near[v]:
            for b in near[v]:
                if a < b and _link(near, weight, bits, a, b) and attempt:
                    for common in near[a]:
                        if common in near[b]:
                            stale.add(common)


def _link(near: list[set[Any]], weight: Ints, bits: Ints, a: Any, b: Any) -> bool:
    """Make `a` and `b` neighbours, and say whether that is new."""
    if b in near[a]:
        return False
    near[a].add(b)
    near[b].add(a)
    weight[a] += bits[b]
    weight[b] += bits[a]
    return True


def _fill(near: list[set[Any]], weight: Ints, bits: Ints, v: Any, attempt: int) -> Any:
    """The weight of the links that summing `v` would add."""
    if weight[v] > HOPELESS * _BIT:
        return 2**50 + weight[v]
    fill = 0
    for a in near[v]:
        around = near[a]
        for b in near[v]:
            if a < b and b not in around:
                fill += bits[a] + bits[b]
    shake = (v + 1) * (v + attempt) * 7919 * attempt % 127 if attempt > 1 else 0
    return fill * (128 + shake)


@kernel
def eliminate(
    start: Ints,
    axes: Ints,
    offset: Ints,
    cells: Floats,
    sizes: Ints,
    state: Ints,
    chosen: Ints,
    order: Ints,
    kept: Ints,
    logs: bool,
) -> Floats:
    """The product of the `chosen` factors, summed in `order`, flat over the `kept` variables.

    With `logs`, the cells and the result are logarithms.
    """
    # Variables go by rank from here on. A table's layout lists (rank, stride), lowest rank first.
    rank = np.empty(len(sizes), np.int64)
    end = len(order)
    size = np.empty(end + len(kept), np.int64)
    for r in range(len(size)):
        v = order[r] if r < end else kept[len(size) - 1 - r]
        rank[v] = r
        size[r] = sizes[v]

    # Each table waits, smallest first, for the first of its variables to be summed.
    one = np.full(1, 0.0 if logs else 1.0), np.empty((0, 2), np.int64)
    tables = [one]
    heap = [(end, 1, 0)]
    for f in chosen:
        layout = np.empty((start[f + 1] - start[f], 2), np.int64)
        first, stride, free, count = offset[f], 1, 0, 1
        for i in range(start[f + 1] - 1, start[f] - 1, -1):
            v = axes[i]
            if state[v] >= 0:
                first += state[v] * stride
            else:
                k = free
                while k and layout[k - 1, 0] > rank[v]:
                    layout[k, 0], layout[k, 1] = layout[k - 1, 0], layout[k - 1, 1]
                    k -= 1
                layout[k, 0], layout[k, 1] = rank[v], stride
                free += 1
                count *= sizes[v]
            stride *= sizes[v]
        heapq.heappush(heap, (min(layout[0, 0], end) if free else end, count, len(tables)))
        tables.append((cells[first:], layout[:free]))

    while True:
        turn, _, a = heapq.heappop(heap)
        left, right = tables[a], one
        if heap and heap[0][0] == turn:
            b = heapq.heappop(heap)[2]
            right, tables[b] = tables[b], one
        summing = turn < end and heap[0][0] != turn
        tables[a] = result, layout = _multiply(left, right, size, summing, logs)
        if not heap:
            return result
        heapq.heappush(heap, (min(layout[0, 0], end) if len(layout) else end, len(result), a))


def _multiply(
    left: tuple[Floats, Ints], right: tuple[Floats, Ints], size: Ints, summing: bool, logs: bool
) -> tuple[Floats, Ints]:
    """The product of two tables. With `summing`, its lowest variable is summed out."""
    (a, of_a), (b, of_b) = left, right
    layout = np.empty((len(of_a) + len(of_b), 2), np.int64)
    steps = np.zeros((len(layout) + 1, 3), np.int64)  # States, and strides in a and b, by axis.
    steps[0, 0] = 1  # Row 0 is the summed axis.
    i = j = free = inner = 0
    count = block = 1
    while i < len(of_a) or j < len(of_b):
        r = min(
            of_a[i, 0] if i < len(of_a) else len(size), of_b[j, 0] if j < len(of_b) else len(size)
        )
        row = 0
        if i + j or not summing:
            layout[free, 0], layout[free, 1] = r, count
            count *= size[r]
            row = free = free + 1
            if block < _BLOCK:
                inner, block = free, count
        steps[row, 0] = size[r]
        if i < len(of_a) and of_a[i, 0] == r:
            steps[row, 1] = of_a[i, 1]
            i += 1
        if j < len(of_b) and of_b[j, 0] == r:
            steps[row, 2] = of_b[j, 1]
            j += 1

    within, blocks = (
        _places(steps, 1, inner + 1, block),
        _places(steps, inner + 1, free + 1, count // block),
    )
    result = np.full(count, -np.inf if logs else 0.0)
    for n in range(len(blocks)):
        out = result[n * block :]
        for k in range(steps[0, 0]):
            x = a[int(blocks[n, 0]) + k * steps[0, 1] :]
            y = b[int(blocks[n, 1]) + k * steps[0, 2] :]
            if logs:
                for c in range(block):
                    out[c] = np.logaddexp(out[c], x[within[c, 0]] + y[within[c, 1]])
            else:
                for c in range(block):
                    out[c] += x[within[c, 0]] * y[within[c, 1]]
    return result, layout[:free]


def _places(steps: Ints, first: int, last: int, count: int) -> NDArray[np.uint32]:
    """Where each of the `count` cells over some axes lies in the two operands.

    Unsigned, which spares the inner loop a test for negative indices.
    """
    places = np.empty((count, 2), np.uint32)
    places[0, 0] = places[0, 1] = 0
    filled = 1
    for row in range(first, last):
        for c in range(filled, filled * steps[row, 0]):
            places[c, 0] = places[c - filled, 0] + steps[row, 1]
            places[c, 1] = places[c - filled, 1] + steps[row, 2]
        filled *= steps[row, 0]
    return places
