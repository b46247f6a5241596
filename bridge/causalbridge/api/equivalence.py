"""Graphs that stand for a class of graphs, and the ways between them.

Each function takes anything that `cb.graph` takes, and `backend` and `fallback` as `cb.ask` does.
"""

from typing import Any

from causalbridge.api.routing import answer
from causalbridge.backends.conversion import graph
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Names
from causalbridge.queries.equivalence import (
    ConsistentExtension,
    Cpdag,
    Mag,
    MarkovEquivalent,
    Meek,
    Pag,
)


def cpdag(g: Any, *, backend: str = "native", fallback: bool = True) -> Graph:
    """The CPDAG of a DAG. Latent nodes stay in it; for the class over observed nodes use `pag`.

    Examples
    --------
    >>> cpdag("A -> B -> C")
    <Graph cpdag: A -- B; B -- C>
    """
    return answer(g, Cpdag(), backend, fallback)


def meek(g: Any, *, backend: str = "native", fallback: bool = True) -> Graph:
    """A PDAG with every edge oriented that Meek's four rules can orient.

    Examples
    --------
    >>> meek("A -> B -- C")
    <Graph pdag: A -> B; B -> C>
    """
    return answer(g, Meek(), backend, fallback)


def consistent_extension(g: Any, *, backend: str = "native", fallback: bool = True) -> Graph | None:
    """One DAG with a PDAG's arrows and no new unshielded collider, or `None` if there is none.

    The members of a class disagree about effects, so never estimate from an arbitrary one.

    Examples
    --------
    >>> consistent_extension("A -- B -- C -- D -- A") is None
    True
    """
    return answer(g, ConsistentExtension(), backend, fallback)


def markov_equivalent(
    g: Any, other: Any, *, backend: str = "native", fallback: bool = True
) -> bool:
    """Whether two graphs imply the same independencies among the same observed nodes.

    Examples
    --------
    >>> markov_equivalent("A -> B -> C", "A <- B -> C")
    True
    """
    return answer(g, MarkovEquivalent(graph(other)), backend, fallback)


def mag(g: Any, *, selected: Names = (), backend: str = "native", fallback: bool = True) -> Graph:
    """The MAG of a DAG or ADMG over its observed nodes, in a sample `selected` on some nodes.

    Examples
    --------
    >>> mag(graph("A -> B <- U -> C", latents="U"))
    <Graph mag: A -> B; B <-> C>
    """
    return answer(g, Mag(selected=selected), backend, fallback)


def pag(g: Any, *, selected: Names = (), backend: str = "native", fallback: bool = True) -> Graph:
    """The PAG of a DAG, ADMG or MAG: what its independencies alone can show.

    Examples
    --------
    >>> pag(graph("X <- U -> Y", latents="U"))
    <Graph pag: X o-o Y>
    """
    return answer(g, Pag(selected=selected), backend, fallback)
