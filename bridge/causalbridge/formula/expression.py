"""The `Formula` type: probabilities, and their products, ratios and sums.

A variable is a node's name. A sum hides any outer variable of the same name, as an inner scope
does in Python, and the printer shows that with a prime. So formulas nest with no renaming, and
no bound variable can capture a free one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from causalbridge.errors import QueryError
from causalbridge.graph.names import Name, as_name, is_collection

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Primed:
    """Another variable that ranges over the states of `node`, such as X'."""

    node: Name
    primes: int = 1

    def __str__(self) -> str:
        return str(self.node) + "'" * self.primes


Variable: TypeAlias = Name | Primed
Variables: TypeAlias = Variable | Iterable[Variable]


def node_of(variable: Variable) -> Name:
    return variable.node if isinstance(variable, Primed) else variable


class Formula:
    """An immutable probability expression. Formulas combine with ``*`` and ``/``.

    Examples
    --------
    >>> adjustment = Sum("Z", P("Y", given=["X", "Z"]) * P("Z"))
    >>> print(adjustment)
    sum_{Z} P(Y | X, Z) P(Z)
    >>> sorted(adjustment.free)
    ['X', 'Y']
    """

    __slots__ = ()

    @property
    def parts(self) -> tuple[Formula, ...]:
        """The formulas directly inside this one."""
        return ()

    def with_parts(self, parts: list[Formula]) -> Formula:
        return self

    @property
    def free(self) -> frozenset[Variable]:
        """The variables on which the value depends."""
        return frozenset().union(*[part.free for part in self.parts])

    def terms(self) -> Iterator[Term]:
        """Each probability, from left to right."""
        for part in self.parts:
            yield from part.terms()

    def evaluate(self, data: Any, values: Mapping[Any, Any], weights: Any = None) -> float:
        """The value on discrete `data`, with each probability taken as a relative frequency.

        Parameters
        ----------
        data
            A DataFrame with a column for each node in the formula, or a discrete `Network`.
        values
            The state of each free variable. Other keys are ignored.
        weights
            The column that holds each row's count or probability. With it, `data` can be a
            joint distribution.

        Raises
        ------
        PositivityError
            If the value depends on a stratum with no data. The message names the stratum.

        Examples
        --------
        >>> import pandas as pd
        >>> data = pd.DataFrame({"X": [0, 1, 1], "Y": [0, 0, 1], "n": [4, 1, 3]})
        >>> P("Y", given="X").evaluate(data, {"X": 1, "Y": 1}, weights="n")
        0.75
        """
        from causalbridge.formula.evaluation import evaluate

        return evaluate(self, data, values, weights)

    def tabulate(
        self, data: Any, values: Mapping[Any, Any] | None = None, weights: Any = None
    ) -> pd.Series:
        """As `evaluate`, for every state of the free variables that `values` leaves out."""
        from causalbridge.formula.evaluation import tabulate

        return tabulate(self, data, {} if values is None else values, weights)

    def to_latex(self) -> str:
        from causalbridge.formula.printing import LATEX, render

        return render(self, LATEX)

    def to_sympy(self) -> Any:
        """The sympy expression, in which a variable X takes the states 0 to ``|X| - 1``."""
        from causalbridge.formula.symbolic import to_sympy

        return to_sympy(self)

    @staticmethod
    def parse(text: str, nodes: Iterable[Name] | None = None) -> Formula:
        """Read a formula as it prints. Given the `nodes`, names may be in any letter case."""
        from causalbridge.formula.parsing import parse_formula

        return parse_formula(text, nodes)

    def __mul__(self, other: Formula) -> Formula:
        return product([self, other]) if isinstance(other, Formula) else NotImplemented

    def __truediv__(self, other: Formula) -> Formula:
        return Ratio(self, other) if isinstance(other, Formula) else NotImplemented

    def __repr__(self) -> str:
        from causalbridge.formula.printing import TEXT, render

        return render(self, TEXT)

    def _repr_latex_(self) -> str:
        return f"${self.to_latex()}$"


@dataclass(frozen=True, slots=True, repr=False)
class Term(Formula):
    """P(outcome | do(do), given). `P` makes one from names, and checks them."""

    outcome: tuple[Variable, ...]
    given: tuple[Variable, ...] = ()
    do: tuple[Variable, ...] = ()

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.outcome + self.given + self.do

    @property
    def free(self) -> frozenset[Variable]:
        return frozenset(self.outcome + self.given + self.do)

    def terms(self) -> Iterator[Term]:
        yield self


@dataclass(frozen=True, slots=True, repr=False)
class Product(Formula):
    factors: tuple[Formula, ...]

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.factors

    def with_parts(self, parts: list[Formula]) -> Formula:
        return product(parts)


@dataclass(frozen=True, slots=True, repr=False)
class Ratio(Formula):
    numerator: Formula
    denominator: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.numerator, self.denominator

    def with_parts(self, parts: list[Formula]) -> Formula:
        return Ratio(*parts)


@dataclass(frozen=True, slots=True, repr=False, init=False)
class Binder(Formula):
    """A formula that binds the variables `over` in its `body`."""

    over: tuple[Variable, ...]
    body: Formula

    def __init__(self, over: Variables, body: Formula) -> None:
        object.__setattr__(self, "over", as_variables(over))
        object.__setattr__(self, "body", as_formula(body))

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.body,)

    def with_parts(self, parts: list[Formula]) -> Formula:
        return self if parts[0] is self.body else type(self)(self.over, *parts)

    @property
    def free(self) -> frozenset[Variable]:
        return self.body.free.difference(self.over)


class Sum(Binder):
    """The sum of `body` over every state of some variables."""

    __slots__ = ()


class Mean(Binder):
    """The sum over R of P(R) times `body`, for a body that the graph says is the same for all R.

    So any state of R would do, and on data those at which `body` is undefined are left out.
    """

    __slots__ = ()


ONE = Product(())
_PLAIN = (str, int, Primed)


def P(outcome: Variables, given: Variables = (), do: Variables = ()) -> Term:
    """A probability.

    >>> P("Y", given="Z", do="X")
    P(Y | do(X), Z)
    """
    term = Term(as_variables(outcome), as_variables(given), as_variables(do))
    if not term.outcome:
        raise QueryError("A probability needs an outcome. Name at least one node before the bar.")
    if len(set(map(node_of, term.variables))) < len(term.variables):
        raise QueryError(f"{term} names a node twice. Give each node one place in it.")
    return term


def as_formula(formula: object) -> Formula:
    if not isinstance(formula, Formula):
        raise QueryError(f"{formula!r} is not a formula. Make one with P() or Formula.parse().")
    return formula


def as_variables(variables: Variables) -> tuple[Variable, ...]:
    if type(variables) is not tuple and not is_collection(variables):
        variables = [variables]  # type: ignore[list-item]
    elif isinstance(variables, set | frozenset):
        variables = sorted(variables, key=repr)
    return tuple(dict.fromkeys([v if type(v) in _PLAIN else as_name(v) for v in variables]))


def factors_of(formula: Formula) -> tuple[Formula, ...]:
    return formula.factors if isinstance(formula, Product) else (formula,)


def product(factors: Iterable[Formula]) -> Formula:
    """The flat product, or the factor itself if there is only one."""
    flat: list[Formula] = []
    for factor in factors:
        if type(factor) is Product:
            flat += factor.factors
        else:
            flat.append(factor)
    return flat[0] if len(flat) == 1 else Product(tuple(flat))


def summed(over: Iterable[Variable], body: Formula) -> Formula:
    """The sum, or `body` itself if there is nothing to sum over."""
    return Sum(variables, body) if (variables := tuple(over)) else body
