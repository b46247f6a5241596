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
Chains: TypeAlias = list[tuple[Any, Any]]

SUMMED, KEPT = -1, -2
_UNSCORED = -1

_BIT = 4096  # Sizes are whole multiples of 1/_BIT bits, so that no order of adding changes them.
HOPELESS = 50  # Planning stops at a table of 2**HOPELESS cells.
_BLOCK = 512  # The cells of a result whose places in the operands are worked out only once.


@kernel
def choose_order(
    start: Ints, axes: Ints, sizes: Ints, state: Ints, chosen: Ints, attempt: int
) -> tuple[Ints, float, float]:
    """A greedy order for the summed variables, its multiplications, and the most cells it holds.

    Attempt 0 takes the smallest table first, which is quick. Attempt 1 takes the least fill-in.
    Attempt 2 sweeps from the last factor to the first, which suits grids and time series. Later
    attempts shake the scores of attempt 1.
    """
    n = len(sizes)
    bits = np.full(n, 0, np.int64)  # The size of each variable.
    weight = np.full(n, -1, np.int64)  # Its size with its neighbours; -1 if absent or summed.
    score = np.full(n, _UNSCORED, np.int64)
    sweep = np.full(n, 0, np.int64)
    last = np.full(n, -1, np.int64)
    links = [(0, 0) for _ in range(0)]  # (neighbour, the link before), a chain from `last`.
    linked = set(range(0))
    stale = [0 for _ in range(0)]  # numba learns an empty list's type from this form.
    for f in chosen:
        for i in range(start[f], start[f + 1]):
            a = axes[i]
            if state[a] >= 0:
                continue
            if weight[a] < 0:
                bits[a] = weight[a] = int(math.log2(sizes[a]) * _BIT)
                sweep[a] = n - len(stale)
                stale.append(a)
            for b in axes[start[f] : i]:
                if state[b] < 0 and _pair(a, b) not in linked:
                    _link(links, last, linked, weight, bits, a, b)

    order = np.full(len(stale), 0, np.int64)
    near, around = np.full(n, 0, np.int64), np.full(n, 0, np.int64)
    joined = np.full(n, -1, np.int64)  # The last turn that made a table over the variable.
    waiting = np.full(len(stale), 0.0)  # The cells of each turn's result, until it is used.
    uses = [(0, 0) for _ in range(0)]  # (turn, the use before), a chain from `joined`.
    heap = [(0, 0, 0) for _ in range(0)]
    turn, work, held, peak = 0, 0.0, 0.0, 0.0
    while True:
        while stale:
            a = stale.pop()
            if state[a] == SUMMED and score[a] == _UNSCORED and weight[a] >= 0:
                score[a] = weight[a]
                if attempt == 2:
                    score[a] = sweep[a]
                elif attempt and weight[a] > HOPELESS * _BIT:
                    score[a] += 2**50
                elif attempt:
                    count = _neighbours(links, last, weight, a, around)
                    shake = (a + 1) * (a + attempt) % 127 * (attempt - 1) % 127
                    score[a] = _fill(around[:count], linked, bits) * (128 + shake)
                heapq.heappush(heap, (score[a], weight[a], a))
        while heap and heap[0][0] != score[heap[0][2]]:
            heapq.heappop(heap)
        if not heap:
            return order[:turn], work, peak
        v = order[turn] = heapq.heappop(heap)[2]

        table = 2.0 ** (min(weight[v], 1000 * _BIT) / _BIT)
        waiting[turn] = table / sizes[v]
        work += table
        held += waiting[turn]
        peak = max(peak, held + table)
        if weight[v] > HOPELESS * _BIT:
            return order[:turn], work, peak
        use = joined[v]
        while use >= 0:
            earlier, use = uses[use]
            held -= waiting[earlier]
            waiting[earlier] = 0.0

        weight[v], score[v] = -1, _UNSCORED
        for i in range(_neighbours(links, last, weight, v, near)):
            a = near[i]
            weight[a] -= bits[v]
            score[a] = _UNSCORED
            stale.append(a)
            uses.append((turn, joined[a]))
            joined[a] = len(uses) - 1
            for b in near[:i]:
                if _pair(a, b) in linked:
                    continue
                lighter, other = (a, b) if weight[a] < weight[b] else (b, a)
                for k in range(_neighbours(links, last, weight, lighter, around) if attempt else 0):
                    if _pair(around[k], other) in linked:  # The new link spares it some fill-in.
                        score[around[k]] = _UNSCORED
                        stale.append(around[k])
                _link(links, last, linked, weight, bits, a, b)
        turn += 1


def _pair(a: Any, b: Any) -> Any:
    """One number for each unordered pair."""
    return a * (a - 1) // 2 + b if a > b else b * (b - 1) // 2 + a


def _link(
    links: Chains, last: Ints, linked: set[int], weight: Ints, bits: Ints, a: Any, b: Any
) -> None:
    linked.add(_pair(a, b))
    for here, there in ((a, b), (b, a)):
        links.append((there, last[here]))
        last[here] = len(links) - 1
        weight[here] += bits[there]


def _neighbours(links: Chains, last: Ints, weight: Ints, v: Any, out: Ints) -> int:
    """Put in `out` the neighbours of `v` that are not yet summed, and count them."""
    count, link = 0, last[v]
    while link >= 0:
        out[count], link = links[link]
        if weight[out[count]] >= 0:
            count += 1
    return count


def _fill(near: Ints, linked: set[int], bits: Ints) -> Any:
    """The weight of the links that it takes to join all of `near`."""
    fill = 0
    for i in range(len(near)):
        for j in range(i):
            if _pair(near[i], near[j]) not in linked:
                fill += bits[near[i]] + bits[near[j]]
    return fill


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
