"""A separator with the fewest nodes, as a minimum cut."""

from collections.abc import Collection

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Name


def smallest_separator(
    graph: Graph,
    x: Collection[Name],
    y: Collection[Name],
    include: Collection[Name],
    allowed: Collection[Name],
    cut: Collection[Edge],
) -> frozenset[Name]:
    """The fewest `allowed` nodes that, with `include`, separate x from y once `cut` is gone.

    Some such set must exist. Of the smallest, this is the nearest to y.
    """
    # Flow follows open walks. Each node has four gates: one in and one out for edges with an
    # arrowhead at it, and likewise for tails. Only head in to head out, the collider, avoids the
    # narrow way from tail in to tail out.
    ancestors = graph.ancestors([*x, *y, *include])
    gate = {name: 4 * k for k, name in enumerate(n for n in graph.nodes if n in ancestors)}
    head_in, head_out, tail_in, tail_out = range(4)
    source, sink = 4 * len(gate), 4 * len(gate) + 1
    wide = len(gate) + 1
    arcs = [(source, gate[name] + tail_out, wide) for name in y]
    arcs += [(gate[name] + tail_in, sink, wide) for name in x]
    for name, at in gate.items():
        ways = [(head_in, head_out), (head_in, tail_in), (tail_out, head_out)]
        arcs += [(at + a, at + b, wide) for a, b in ways]
        if name not in include:
            arcs.append((at + tail_in, at + tail_out, 1 if name in allowed else wide))
    for edge in graph.edges:
        a, mark, b = edge
        if a in gate and b in gate and edge not in cut:
            into_a, out_of_a = (tail_in, tail_out) if mark == "->" else (head_in, head_out)
            arcs.append((gate[a] + out_of_a, gate[b] + head_in, wide))
            arcs.append((gate[b] + head_out, gate[a] + into_a, wide))

    tails, heads, widths = np.array(arcs, dtype=np.int32).T
    network = csr_array((widths, (tails, heads)), shape=(sink + 1, sink + 1))
    residual = (network - maximum_flow(network, source, sink).flow) > 0
    near = set(breadth_first_order(residual, source, return_predecessors=False).tolist())
    narrows = (n for n, at in gate.items() if at + tail_in in near and at + tail_out not in near)
    return frozenset(narrows).union(include)
