"""Identification, the rules of the do-calculus, and the checker of derivations.

Each function takes anything that `cb.graph` takes, and `backend` and `fallback` as `cb.ask` does.
"""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from causalbridge.api.routing import answer
from causalbridge.backends.conversion import graph
from causalbridge.errors import QueryError
from causalbridge.formula.derivation import Derivation
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Names
from causalbridge.native import identification
from causalbridge.native.do_calculus import RuleCheck
from causalbridge.native.identification import Identification
from causalbridge.queries.identification import Identify, RuleApplies

if TYPE_CHECKING:
    from causalbridge.formula.checker import DerivationCheck


def identify(
    g: Any,
    x: Names | None = None,
    y: Names | None = None,
    given: Names = (),
    *,
    backend: str = "native",
    fallback: bool = True,
) -> Identification:
    """Whether observed data determine P(y | do(x), given).

    It is complete: if it finds no formula, there is none. x and y default to the graph's marks.
    On a CPDAG, PDAG, MAG or PAG, the formula holds in every graph of the class.

    Returns
    -------
    Identification
        With `identifiable`, and then a `formula` and its `derivation`, or else a `hedge`. Where
        the graphs of a class differ, it has the `unsettled` edges and a `reason` in place of that.

    Examples
    --------
    >>> identify("X -> M -> Y; X <-> Y", "X", "Y").formula
    sum_{M} P(M | X) sum_{X'} P(Y | M, X') P(X')
    >>> identify("X -> Y; X <-> Y", "X", "Y").identifiable
    False
    """
    if x is None or y is None:
        from causalbridge.crosscheck.battery import named_effect

        x, y = named_effect(g := graph(g), x, y)
    if backend == "native" and type(g) is Graph and g.kind in CAUSAL:
        return identification.identify(g, x, y, given)
    return answer(g, Identify(x, y, given), backend, fallback)


def rule_applies(
    g: Any,
    rule: int,
    y: Names,
    z: Names,
    do: Names = (),
    given: Names = (),
    *,
    backend: str = "native",
    fallback: bool = True,
) -> RuleCheck:
    """Whether a rule of the do-calculus may change z in P(y | do(do), given).

    Rule 1 drops the observation of z, rule 2 turns the action on z into an observation, and rule 3
    drops the action on z. A library answers by its test of separation on the cut graph.

    Returns
    -------
    RuleCheck
        True or false, with the `equation`, the cut `graph`, the `statement` of separation that
        must hold there, and any `path` that stays open.

    Examples
    --------
    >>> check = rule_applies("Z -> X -> Y; Z -> Y", 2, "Y", "X", given="Z")
    >>> check.applies, check.equation
    (True, 'P(Y | do(X), Z) = P(Y | X, Z)')
    >>> check.statement
    '{Y} _||_ {X} | {Z} with the arrows out of {X} cut'
    """
    g, query = graph(g), RuleApplies(rule, y, z, do, given)
    if backend != "native":
        answer(g, query, backend, fallback)  # It raises unless the library is right.
    return query.explained(g)


def check_derivation(g: Any, derivation: Derivation | str | PathLike[str]) -> DerivationCheck:
    """Replay a derivation, and name its first bad step.

    Parameters
    ----------
    derivation
        A `Derivation`, its text, or the `Path` of a file that holds the text.

    Returns
    -------
    DerivationCheck
        True if every step holds. Otherwise it has the `step`, counting from 1, and the `reason`.

    Examples
    --------
    >>> check_derivation("X -> Y", "P(y | do(x)) = P(y | x)  # rule 2")
    Every step holds.
    >>> check_derivation("X -> Y; X <-> Y", "P(y | do(x)) = P(y | x)  # rule 2").step
    1
    """
    from causalbridge.formats.disk import read_text
    from causalbridge.formula.checker import check

    g = graph(g)
    if isinstance(derivation, PathLike):
        derivation = read_text(derivation)
    if isinstance(derivation, str):
        derivation = Derivation.parse(derivation, g.nodes)
    if not isinstance(derivation, Derivation):
        raise QueryError(
            f"A {type(derivation).__name__} is no derivation. "
            "Give its text, a Derivation, or the .derivation of an identifiable effect."
        )
    return check(g, derivation)
