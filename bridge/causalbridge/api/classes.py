"""Classes of graphs: their DAGs, the edges that leave an effect open, and the effects they allow.

Each function takes anything that `cb.graph` takes, such as a library's result of discovery.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from causalbridge.backends.conversion import graph
from causalbridge.crosscheck.battery import named_effect
from causalbridge.errors import require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Names
from causalbridge.native.classes import counting, effects
from causalbridge.queries.estimation import SETS

if TYPE_CHECKING:
    from causalbridge.native.classes.possible import PossibleEffects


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


def possible_effects(
    g: Any,
    data: Any,
    x: Names | None = None,
    y: Names | None = None,
    method: str | None = None,
    **options: Any,
) -> PossibleEffects:
    """Each effect that a CPDAG or PDAG allows, with the arrows that lead to it.

    DAGs that share an effect make one case, and the class is never listed. A graph that settles
    the effect has a single case.

    Parameters
    ----------
    g, data, x, y, method, **options
        As for `estimate`, except that each case chooses its own sets.

    Returns
    -------
    PossibleEffects
        A sequence, by rising `value`. Each item also has an `interval` and its `orientations`.
        The sequence has the `edges` to settle, and the `bounds` of the values.

    Raises
    ------
    NotIdentifiable
        If no case can be estimated; or if a MAG or PAG leaves room for a hidden confounder, as no
        list can then hold every possible effect.

    Examples
    --------
    >>> import numpy as np
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    >>> found = possible_effects("X -- Y", {"X": x, "Y": 0.7 * x + noise}, "X", "Y")
    >>> [(round(each.value, 1), each.orientations) for each in found]
    [(0.0, (('Y', '->', 'X'),)), (0.7, (('X', '->', 'Y'),))]
    """
    from causalbridge.api.estimation import estimate, question
    from causalbridge.native.classes.possible import estimate_cases

    # No one set suits every case.
    offered = [name for name in estimate.__kwdefaults__ or () if name not in SETS]
    for name in options:
        require_choice("option", name, offered)
    named, table, wish = question(g, data, x, y)
    return estimate_cases(
        named, wish.x, wish.y, lambda case: estimate(case, table, wish.x, wish.y, method, **options)
    )
