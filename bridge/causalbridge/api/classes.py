"""Classes of graphs: their DAGs, the edges that leave an effect open, and the effects they allow.

Each function takes anything that `cb.graph` takes, such as a library's result of discovery.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from causalbridge.backends.conversion import graph
from causalbridge.crosscheck.battery import named_effect
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Names
from causalbridge.native.classes import counting, effects


def count_dags(g: Any) -> int:
    """How many DAGs a CPDAG or PDAG stands for, found without listing them.

    A DAG stands for itself alone. For the size of its class, count ``cb.cpdag(g)``.

    Examples
    --------
    >>> count_dags("A -- B -- C"), count_dags("A -- B -- C -- A")
    (3, 6)
    """
    return counting.count_dags(graph(g))


def dags(g: Any) -> Iterator[Graph]:
    """Lazily, each DAG with the arrows of a CPDAG or PDAG and no other unshielded collider.

    Examples
    --------
    >>> list(dags("A -- B -> C"))
    [<Graph dag: A -> B; B -> C>, <Graph dag: B -> A; B -> C>]
    """
    return counting.dags(graph(g))


def unsettled_edges(
    g: Any, x: Names | None = None, y: Names | None = None, given: Names = ()
) -> list[Edge]:
    """The edges at x on which the graphs of a class differ about the effect of x on y.

    In a CPDAG or PDAG they are undirected, and once they are directed all its DAGs agree. In a MAG
    or PAG a hidden confounder may lie at each. x and y default to the graph's marks.

    Examples
    --------
    >>> unsettled_edges("A -- X -- B -- Y", "X", "Y")
    [('B', '--', 'X')]
    """
    g = graph(g)
    return effects.unsettled_edges(g, *g.flat.checked(*named_effect(g, x, y), given))
