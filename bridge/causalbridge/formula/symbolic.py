"""Formulas as sympy expressions."""

from collections.abc import Iterable
from typing import Any

import sympy

from causalbridge.formula.expression import Binder, Formula, Mean, Ratio, Term, Variable, node_of
from causalbridge.formula.printing import Scope


def to_sympy(formula: Formula) -> Any:
    """Each probability becomes ``P(Y, given(Z), do(X))``, with undefined functions.

    >>> to_sympy(Formula.parse("sum_Z P(Y | X, Z) P(Z)"))
    Sum(P(Z)*P(Y, given(X, Z)), (Z, 0, |Z| - 1))
    """
    return _convert(formula, Scope.of(formula.free))


def _convert(formula: Formula, scope: Scope) -> Any:
    def symbols(variables: Iterable[Variable]) -> list[Any]:
        return [sympy.Symbol(scope.spell(variable)) for variable in variables]

    match formula:
        case Term(outcome, given, do):
            behind = {"given": given, "do": do}
            calls = [sympy.Function(word)(*symbols(each)) for word, each in behind.items() if each]
            return sympy.Function("P")(*symbols(outcome), *calls)
        case Binder(over, body):
            scope = scope.binding(over)
            sizes = [sympy.Symbol(f"|{node_of(v)}|", integer=True, positive=True) for v in over]
            limits = [(v, 0, size - 1) for v, size in zip(symbols(over), sizes, strict=True)]
            weighted = Term(over) * body if isinstance(formula, Mean) else body
            return sympy.Sum(_convert(weighted, scope), *limits)
        case Ratio(numerator, denominator):
            return _convert(numerator, scope) / _convert(denominator, scope)
    return sympy.Mul(*(_convert(factor, scope) for factor in formula.parts))
