"""A discrete network as flat arrays, and the search for the tables that a query needs."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from causalbridge.formula.contraction import Factors
from causalbridge.formula.elimination import KEPT, SUMMED, Floats, Ints
from causalbridge.graph.names import Name
from causalbridge.jit import kernel
from causalbridge.network.mechanisms import Table

# Cells that underflow add less than 1e-290 to a sum, so a larger sum than this has lost nothing.
_SAFE = 1e-200


class Packed:
    """The tables of a network. Node v is variable v, and its table is factor v."""

    def __init__(self, tables: Mapping[Name, Table], index: Mapping[Name, int]) -> None:
        self.index = index
        cells = [table.probabilities for table in tables.values()]
        scopes = [[index[name] for name in (*table.parents, n)] for n, table in tables.items()]
        self.factors = Factors(scopes, cells, [each.shape[-1] for each in cells])
        self._first_state = np.cumsum([0, *self.factors.sizes], dtype=np.int64)
        self._avoidable = np.concatenate(
            [each.reshape(-1, each.shape[-1]).min(axis=0) == 0 for each in cells]
        )

    def weights(
        self,
        kept: Sequence[Name],
        given: Mapping[Name, int],
        do: Mapping[Name, int],
        whole: bool = False,
    ) -> tuple[Floats, float]:
        """Weights w, flat over `kept`, and s such that w * exp(s) is P(kept, given | do).

        Unless `whole`, that holds only up to a positive constant. The three must not overlap.
        """
        index, factors = self.index, self.factors
        places = [index[name] for name in kept]
        request = [(place, KEPT, 1) for place in places]
        request += [(index[name], state, 1) for name, state in given.items()]
        request += [(index[name], state, 0) for name, state in do.items()]
        state, chosen = _needed.run(
            factors.start,
            factors.axes,
            self._first_state,
            self._avoidable,
            np.array(request, np.int64).reshape(-1, 3),
            whole,
        )
        weights = factors.sum_product(state, chosen, places)
        if max(weights.tolist()) > _SAFE:
            return weights, 0.0
        logs = factors.sum_product(state, chosen, places, logs=True)
        scale = float(logs.max())
        return (weights, 0.0) if scale == -np.inf else (np.exp(logs - scale), scale)


@kernel
def _needed(
    start: Ints,
    axes: Ints,
    first_state: Ints,
    avoidable: NDArray[np.bool_],
    request: Ints,
    whole: bool,
) -> tuple[Ints, Ints]:
    """The state of each variable, and the factors that bear on the request.

    A row of `request` holds a node, its state, and whether its table still applies. Only ancestors
    count. Of those, a group of tables that shares no free variable with the kept nodes is a
    constant, which matters only if it might be zero: if it holds evidence that is `avoidable`.
    """
    nodes = len(start) - 1
    state = np.full(nodes, SUMMED, np.int64)
    group = np.full(nodes, -1, np.int64)  # A forest over the nodes reached; each tree is a group.
    found = np.empty(nodes, np.int64)
    count = 0
    for k in range(len(request)):
        v = request[k, 0]
        state[v], group[v] = request[k, 1], v
        if request[k, 2]:
            found[count] = v
            count += 1
    asked = count
    done = 0
    while done < count:
        v = found[done]
        done += 1
        for i in range(start[v], start[v + 1] - 1):
            parent = axes[i]
            if group[parent] < 0:
                group[parent] = found[count] = parent
                count += 1
            if state[parent] < 0:
                group[_root(group, parent)] = _root(group, v)

    wanted = np.zeros(nodes, np.bool_)
    for v in found[:asked]:
        if whole or state[v] == KEPT or avoidable[first_state[v] + state[v]]:
            wanted[_root(group, v)] = True
    chosen = 0
    for k in range(count):
        if wanted[_root(group, found[k])]:
            found[chosen] = found[k]
            chosen += 1
    return state, found[:chosen]


def _root(group: Ints, v: int) -> int:
    while group[v] != v:
        group[v] = group[group[v]]
        v = group[v]
    return v
