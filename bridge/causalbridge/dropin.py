"""What a plugin needs to give its library's own calls a native engine.

`cb.discover` settles conflicts in its own way. With these the caller takes each step in its
library's order, and a column is known by its place in the table. This module loads numpy and scipy.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any, TypeAlias

import numpy as np

from causalbridge.errors import DataError
from causalbridge.formats.knowledge import Knowledge
from causalbridge.native.classes.pags import is_visible
from causalbridge.native.discovery.colliders import Colliders
from causalbridge.native.discovery.count_tests import ChiSquare, GSquared, Yates, YatesGSquared
from causalbridge.native.discovery.dataset import Dataset, Flags, listed
from causalbridge.native.discovery.degeneracy import as_numbers
from causalbridge.native.discovery.essential import Move
from causalbridge.native.discovery.fci import complete_fci
from causalbridge.native.discovery.ges import GreedySearch
from causalbridge.native.discovery.linear_tests import FisherZ, StudentT
from causalbridge.native.discovery.lingam import direct_order, ica_order, standardised
from causalbridge.native.discovery.orientation import Orientation
from causalbridge.native.discovery.pc import known_arrows
from causalbridge.native.discovery.preparation import prepare
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.scores import Discrete, GaussianBIC, Score
from causalbridge.native.discovery.settings import Settings
from causalbridge.native.discovery.skeleton import Skeleton
from causalbridge.native.discovery.testing import Test
from causalbridge.native.estimation.estimand import Estimand
from causalbridge.network.packed import Packed
from causalbridge.progress import progress, showing_progress

__all__ = [
    "ChiSquare",
    "Colliders",
    "Covered",
    "Dataset",
    "Discrete",
    "Estimand",
    "FisherZ",
    "Function",
    "GSquared",
    "GreedySearch",
    "Move",
    "Orientation",
    "Packed",
    "Skeleton",
    "StudentT",
    "Uncovered",
    "Yates",
    "YatesGSquared",
    "adjacency_search",
    "anything",
    "bars_if",
    "checked",
    "complete_fci",
    "covers",
    "direct_order",
    "greedy_search",
    "ica_order",
    "instead_of",
    "is_visible",
    "known_arrows",
    "penalised_likelihood",
    "progress",
    "standardised",
]

Covered: TypeAlias = Mapping[str, Collection[Any] | Callable[[Any], Any]]
"""For each parameter that is computed natively, its values or a test of them."""
Function: TypeAlias = Callable[..., Any]


class Uncovered(Exception):
    """A native function found, before it did anything, that the call is the library's."""


def anything(_: object) -> bool:
    return True


def bars_if(wanted: object) -> AbstractContextManager[None]:
    """A block that hides the progress bars unless they are `wanted`."""
    return nullcontext() if wanted else showing_progress(False)


def covers(covered: Covered, library: Signature, arguments: Mapping[str, Any]) -> bool:
    """Whether each argument is `covered`. One that is not listed must be the library's default,
    so an option that a later release adds is never ignored."""
    parameters = library.parameters

    def allowed(name: str, value: Any) -> bool:
        if parameters[name].kind is Parameter.VAR_KEYWORD and name not in covered:
            return not value
        rule = covered.get(name, [parameters[name].default])
        if callable(rule):
            return bool(rule(value))
        return not getattr(value, "ndim", 0) and value in rule

    return all(allowed(name, value) for name, value in arguments.items())


def instead_of(library: Function, covered: Covered) -> Callable[[Function], Function]:
    """Give a native function the signature and defaults of the `library`'s.

    It is passed the arguments that it names. The library is called instead if an argument is not
    `covered`, or if the native function raises `Uncovered`.
    """
    theirs = signature(library)

    def decorate(native: Function) -> Function:
        wanted = signature(native).parameters

        @wraps(native)
        def call(*positional: Any, **named: Any) -> Any:
            bound = theirs.bind(*positional, **named)
            bound.apply_defaults()
            if covers(covered, theirs, bound.arguments):
                with suppress(Uncovered), bars_if(bound.arguments.get("show_progress", True)):
                    return native(**{k: v for k, v in bound.arguments.items() if k in wanted})
            return library(*positional, **named)

        vars(call).update(__signature__=theirs)
        home = f"{library.__module__}.{library.__qualname__}"
        call.__doc__ = f"{native.__doc__ or ''}\n\nThe parameters are those of {home}."
        return call

    return decorate


def checked(
    table: Any, names: Sequence[str], *, categories: bool = False, gaps: bool = False
) -> Dataset:
    """The columns, all as numbers or all as `categories`. Constant, repeated and collinear ones
    are refused, and so are missing values unless `gaps`."""
    data = prepare(table, names, categorical=names if categories else ())
    if data.incomplete and not gaps:
        raise DataError(f"Values are missing in {listed(data.incomplete)}. Drop or fill the rows.")
    if not categories:
        data = as_numbers(data, "This test or score")
    place = {name: k for k, name in enumerate(data.names)}
    return replace(data, names=data.nodes, values=data.values[[place[n] for n in data.nodes]])


def adjacency_search(
    test: Test, alpha: float, depth: int | None = None, apart: Flags | None = None
) -> Skeleton:
    """PC-stable's search under the libraries' union rule, never cut short but by `depth`. The
    pairs held `apart` get no edge, whatever the `test` says."""
    depth = len(test.data.names) if depth is None else depth
    settings = Settings(alpha=alpha, test=test.name, depth=depth, colliders="union")
    apart = apart if apart is not None and apart.any() else None
    return Skeleton(Problem(test.data, settings, Knowledge()), apart, test)


def greedy_search(data: Dataset, score: Score, least: float = 0) -> GreedySearch:
    """A search from the empty graph that takes no gain below `least`. No phase has run yet."""
    free = np.zeros((score.size, score.size), dtype=bool)
    return GreedySearch(data.names, [score] * score.size, free, free, least=least)


def penalised_likelihood(data: Dataset, cost: float) -> Score:
    """The log-likelihood, Gaussian or of categories, less `cost` for each parameter."""
    if data.categorical.all():
        return Discrete(data.codes, data.levels, cost)
    if data.rows <= len(data.names) + 1:
        raise DataError(
            f"With {len(data.names):,} columns and only {data.rows:,} rows, the score would reward "
            "almost any parent. Add rows, or use PC."
        )
    return GaussianBIC(data.covariance, data.rows, cost)
