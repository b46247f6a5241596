"""Adjustment sets, frontdoor sets and instruments for the effect of x on y.

Each function takes anything that `cb.graph` takes, and `backend` and `fallback` as `cb.ask` does.
On a CPDAG, PDAG, MAG or PAG, an adjustment set is one that is valid in every graph of the class.
"""

from collections.abc import Iterator
from typing import Any

from causalbridge.api.routing import answer
from causalbridge.backends.conversion import graph
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, Names
from causalbridge.native import adjustment, frontdoor
from causalbridge.native.adjustment import Criterion, Mistake, Preference
from causalbridge.native.classes import adjustment as in_class
from causalbridge.native.instruments import Effect, Instrument
from causalbridge.queries.adjustment import AdjustmentSet, AdjustmentSets, IsAdjustmentSet
from causalbridge.queries.frontdoor import FrontdoorSet, FrontdoorSets
from causalbridge.queries.instruments import Instruments


def is_adjustment_set(
    g: Any,
    x: Names,
    y: Names,
    z: Names = (),
    *,
    criterion: Criterion = "adjustment",
    backend: str = "native",
    fallback: bool = True,
) -> bool:
    """Whether adjusting for z gives the effect of x on y in every model of the graph.

    ``criterion="backdoor"`` asks for Pearl's criterion, which also bars harmless descendants of x.

    Examples
    --------
    >>> is_adjustment_set("X -> M -> Y; X <- Z -> Y", "X", "Y", {"Z"})
    True
    """
    # Here and below: making the query would take longer than answering it.
    if backend == "native" and type(g) is Graph:
        if g.kind in CAUSAL:
            return adjustment.is_adjustment_set(g, x, y, z, criterion)
        return in_class.is_adjustment_set(g, x, y, z, criterion)
    return answer(g, IsAdjustmentSet(x, y, z, criterion=criterion), backend, fallback)


def adjustment_mistake(
    g: Any, x: Names, y: Names, z: Names = (), *, criterion: Criterion = "adjustment"
) -> Mistake | None:
    """Why z is no adjustment set, with the mistake's `kind` and `path`; or `None` if it is one.

    Examples
    --------
    >>> print(adjustment_mistake("X -> M -> Y", "X", "Y", {"M"}))
    M is a mediator: X -> M -> Y
    """
    g, query = graph(g), IsAdjustmentSet(x, y, z, criterion=criterion)
    query.check(g)
    return query.mistake(g)


def adjustment_set(
    g: Any,
    x: Names,
    y: Names,
    prefer: Preference = "minimal",
    *,
    include: Names = (),
    exclude: Names = (),
    criterion: Criterion = "adjustment",
    backend: str = "native",
    fallback: bool = True,
) -> frozenset[Name] | None:
    """One adjustment set, or `None` when none exists. The empty set means: adjust for nothing.

    Parameters
    ----------
    prefer
        ``"minimal"``: no node can be dropped. ``"smallest"``: the fewest nodes. ``"optimal"``:
        the least asymptotic variance. With latents no set need be best in every model; the set
        given is then still valid, and is the best whenever there is one.
    include, exclude
        Nodes that the set must hold, and must not.

    Examples
    --------
    >>> g = "X <- Z -> Y <- P; X -> Y"
    >>> sorted(adjustment_set(g, "X", "Y")), sorted(adjustment_set(g, "X", "Y", "optimal"))
    (['Z'], ['P', 'Z'])
    """
    if backend == "native" and type(g) is Graph and type(include) is tuple and not include:
        if g.kind in CAUSAL:
            return adjustment.adjustment_set(g, x, y, prefer, (), exclude, criterion)
        return in_class.adjustment_set(g, x, y, prefer, (), exclude, criterion)
    query = AdjustmentSet(
        x, y, prefer=prefer, include=include, exclude=exclude, criterion=criterion
    )
    return answer(g, query, backend, fallback)


def adjustment_sets(
    g: Any,
    x: Names,
    y: Names,
    *,
    minimal: bool = True,
    include: Names = (),
    exclude: Names = (),
    criterion: Criterion = "adjustment",
    backend: str = "native",
    fallback: bool = True,
) -> Iterator[frozenset[Name]]:
    """Lazily, each minimal adjustment set; or with ``minimal=False``, each valid one.

    Examples
    --------
    >>> list(adjustment_sets("X <- A -> B -> Y; X -> Y", "X", "Y"))
    [frozenset({'B'}), frozenset({'A'})]
    """
    query = AdjustmentSets(
        x, y, minimal=minimal, include=include, exclude=exclude, criterion=criterion
    )
    return iter(answer(g, query, backend, fallback))


def frontdoor_set(
    g: Any,
    x: Names,
    y: Names,
    *,
    include: Names = (),
    exclude: Names = (),
    backend: str = "native",
    fallback: bool = True,
) -> frozenset[Name] | None:
    """A minimal set that meets Pearl's frontdoor criterion, or `None` when none does.

    Examples
    --------
    >>> frontdoor_set("X -> M -> Y; X <-> Y", "X", "Y")
    frozenset({'M'})
    """
    if backend == "native" and type(g) is Graph and g.kind in CAUSAL:
        return frontdoor.frontdoor_set(g, x, y, include, exclude)
    return answer(g, FrontdoorSet(x, y, include=include, exclude=exclude), backend, fallback)


def frontdoor_sets(
    g: Any,
    x: Names,
    y: Names,
    *,
    include: Names = (),
    exclude: Names = (),
    backend: str = "native",
    fallback: bool = True,
) -> Iterator[frozenset[Name]]:
    """Lazily, each set that meets Pearl's frontdoor criterion.

    Examples
    --------
    >>> sorted(map(sorted, frontdoor_sets("X -> A -> B -> Y; X <-> Y", "X", "Y")))
    [['A'], ['A', 'B'], ['B']]
    """
    return iter(answer(g, FrontdoorSets(x, y, include=include, exclude=exclude), backend, fallback))


def instruments(
    g: Any,
    x: Names,
    y: Names,
    *,
    conditional: bool = True,
    effect: Effect = "total",
    exclude: Names = (),
    backend: str = "native",
    fallback: bool = True,
) -> list[Instrument]:
    """The observed instruments, as ``(instrument, given)``, the unconditional ones first.

    Parameters
    ----------
    conditional
        Whether to offer instruments that are valid only given other nodes.
    effect
        ``"total"``, or ``"direct"`` for the coefficient of the edge x -> y in a linear model.

    Examples
    --------
    >>> print(*instruments("W -> Z -> X -> Y; W -> Y; X <-> Y", "X", "Y"))
    Z given {W}
    """
    query = Instruments(x, y, conditional=conditional, effect=effect, exclude=exclude)
    return answer(g, query, backend, fallback)
