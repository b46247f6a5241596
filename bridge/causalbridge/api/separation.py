"""Separation and paths.

Each function takes anything that `cb.graph` takes, and `backend` and `fallback` as `cb.ask` does.
On a CPDAG, PDAG, MAG or PAG, an answer holds in every graph of the class.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from causalbridge.api.routing import answer
from causalbridge.backends.conversion import graph
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, Names
from causalbridge.native import separation as native
from causalbridge.native.classes import separation as in_class
from causalbridge.native.classes.members import class_fault, class_of
from causalbridge.native.paths import Path
from causalbridge.queries.separation import (
    DSeparated,
    ImpliedIndependencies,
    Independence,
    MarkovBlanket,
    MinimalSeparator,
    Paths,
)


def d_separated(
    g: Any, x: Names, y: Names, given: Names = (), *, backend: str = "native", fallback: bool = True
) -> bool:
    """Whether `given` blocks every path between x and y: m-separation, on a mixed graph.

    Examples
    --------
    >>> d_separated("A -> C <- B", "A", "B"), d_separated("A -> C <- B", "A", "B", given="C")
    (True, False)
    """
    # Making the query would take longer than answering it.
    if backend == "native" and type(g) is Graph:
        if g.kind in CAUSAL:
            return native.d_separated(g, x, y, given)
        return in_class.d_separated(g, x, y, given)
    return answer(g, DSeparated(x, y, given), backend, fallback)


def d_separated_many(g: Any, queries: Iterable[tuple[Names, Names, Names]]) -> list[bool]:
    """`d_separated` for each ``(x, y, given)``, natively, and several times faster than a loop.

    Examples
    --------
    >>> d_separated_many("A -> B -> C", [("A", "C", []), ("A", "C", ["B"])])
    [False, True]
    """
    g = graph(g)
    if class_fault(g) or class_of(g).selection:
        return [d_separated(g, *query) for query in queries]
    return native.d_separated_many(class_of(g).member, queries)


def paths(
    g: Any, x: Names, y: Names, given: Names = (), *, backend: str = "native", fallback: bool = True
) -> Iterator[Path]:
    """Each path from x to y, lazily, with its `kind`, whether it `is_open`, and `blocked_by`.

    Examples
    --------
    >>> for path in paths("X -> Y; X <- Z -> Y", "X", "Y", given="Z"):
    ...     print(path, path.kind, path.blocked_by)
    X -> Y causal ()
    X <- Z -> Y backdoor ('Z is given, and is not a collider',)
    """
    return iter(answer(g, Paths(x, y, given), backend, fallback))


def minimal_separator(
    g: Any,
    x: Names,
    y: Names,
    *,
    include: Names = (),
    exclude: Names = (),
    backend: str = "native",
    fallback: bool = True,
) -> frozenset[Name] | None:
    """Observed nodes that separate x from y, with none to spare; or `None` if none do.

    Examples
    --------
    >>> minimal_separator("A -> B -> C -> D", "A", "D", exclude="C")
    frozenset({'B'})
    """
    return answer(g, MinimalSeparator(x, y, include=include, exclude=exclude), backend, fallback)


def implied_independencies(
    g: Any, *, backend: str = "native", fallback: bool = True
) -> Iterator[Independence]:
    """Lazily, one ``(x, y, given)`` for each pair of observed nodes that can be separated.

    Examples
    --------
    >>> print(*implied_independencies("A -> B -> C"))
    A _||_ C | {B}
    """
    return iter(answer(g, ImpliedIndependencies(), backend, fallback))


def markov_blanket(
    g: Any,
    x: Names,
    *,
    include_latents: bool = False,
    backend: str = "native",
    fallback: bool = True,
) -> frozenset[Name]:
    """The least set of observed nodes that separates x from all other observed nodes.

    With `include_latents`, every node counts as observed.

    Examples
    --------
    >>> sorted(markov_blanket("A -> X -> C <- B; C -> D", "X"))
    ['A', 'B', 'C']
    """
    return answer(g, MarkovBlanket(x, include_latents=include_latents), backend, fallback)
