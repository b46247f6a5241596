"""Two columns of a table: whether they are independent given others, and which is the cause."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import isclose
from typing import TYPE_CHECKING, TypeVar

from causalbridge.errors import DataError, QueryError
from causalbridge.graph.names import Name, Names, as_names
from causalbridge.native.discovery.settings import TESTS, Settings, spelt
from causalbridge.queries.base import RIGHT, Judgement, Nodes, Query

if TYPE_CHECKING:
    import pandas as pd

    from causalbridge.native.discovery.dataset import Dataset

A = TypeVar("A")


@dataclass(frozen=True)
class _TwoColumns(Query["pd.DataFrame", A]):
    about = "table"
    seconds = 120.0

    x: Nodes = Nodes()
    y: Nodes = Nodes()

    def dataset(self, table: pd.DataFrame) -> tuple[Dataset, list[int]]:
        """Just the columns asked about, and their places: x, y, then any that are given."""
        from causalbridge.formats.tables import select_columns
        from causalbridge.native.discovery.preparation import prepare

        names = [name for group in self.nodes().values() for name in group]
        if len(self.x) != 1 or len(self.y) != 1 or len(set(names)) < len(names):
            raise QueryError(f"{self} must name one x and one y, and no column twice.")
        listed = getattr(self, "categorical", None)
        kept = None if listed is None else [name for name in as_names(listed) if name in names]
        data = prepare(select_columns(table, names), categorical=kept)
        return data, [data.names.index(name) for name in names]


@dataclass(frozen=True)
class IndependenceTest(_TwoColumns[float]):
    """The p-value of the hypothesis that x and y are independent given some other columns."""

    name = "independence_test"

    given: Nodes = Nodes(())
    test: str | None = field(default=None, kw_only=True)
    categorical: Names | None = field(default=None, kw_only=True)

    def chosen(self, table: pd.DataFrame) -> str:
        """The name of the test, which by default follows the columns' types."""
        from causalbridge.native.discovery.independence import choose_test

        name = self.test and spelt("test", self.test, TESTS)
        return choose_test(self.dataset(table)[0], name).name

    def check(self, subject: pd.DataFrame) -> None:
        self.chosen(subject)

    def answer(self, subject: pd.DataFrame) -> float:
        from causalbridge.native.discovery.independence import choose_test

        data, (x, y, *given) = self.dataset(subject)
        outcome = choose_test(data, self.chosen(subject)).one(x, y, given)
        if outcome.p_value < 0:
            raise DataError(f"{outcome.rows} rows are too few for {self}. Add rows or give less.")
        return float(outcome.p_value)

    def judge(self, subject: pd.DataFrame, answer: float) -> Judgement:
        ours, test = self.answer(subject), self.chosen(subject)
        # A library that computes one minus a probability has no digits below this.
        if isclose(answer, ours, rel_tol=1e-6, abs_tol=1e-14):
            return RIGHT
        cause = _CONVENTIONS.get(test, "it computes the test another way")
        return Judgement("differs", f"the native {test} test gives {ours:.6g}; {cause}")


_COUNTING = "libraries differ in continuity corrections and in the freedom of empty cells"
_CONVENTIONS = {
    "chi-square": _COUNTING,
    "g-squared": _COUNTING,
    "kernel": "kernel tests differ in their bandwidths and approximations",
}


@dataclass(frozen=True)
class Direction:
    """Which of two columns causes the other, if noise is added to a function of the cause."""

    x: Name
    y: Name
    p_forward: float
    """The p-value of x -> y: of the hypothesis that the residuals of y are independent of x."""
    p_backward: float
    alpha: float

    @property
    def edge(self) -> tuple[Name, Name] | None:
        """The cause and the effect, if just one direction passes its test."""
        forward, backward = self.p_forward > self.alpha, self.p_backward > self.alpha
        return None if forward == backward else (self.x, self.y) if forward else (self.y, self.x)

    @property
    def cause(self) -> Name | None:
        return self.edge and self.edge[0]

    @property
    def effect(self) -> Name | None:
        return self.edge and self.edge[1]

    def __str__(self) -> str:
        if self.edge:
            finding = f"{self.cause} -> {self.effect}"
        elif self.p_forward > self.alpha:
            finding = "undecided, as both directions fit"
        else:
            finding = "undecided, as neither direction fits"
        return (
            f"{finding} (p = {self.p_forward:.2g} for {self.x} -> {self.y}, "
            f"{self.p_backward:.2g} for {self.y} -> {self.x})"
        )


@dataclass(frozen=True)
class AdditiveNoise(_TwoColumns[Direction]):
    """The direction between x and y, by the independence of the residuals each way."""

    name = "direction"

    alpha: float = field(default=0.01, kw_only=True)

    def check(self, subject: pd.DataFrame) -> None:
        from causalbridge.native.discovery.degeneracy import as_numbers

        Settings(alpha=self.alpha)
        as_numbers(self.dataset(subject)[0], "The additive-noise test")

    def given_p_values(self, forward: float, backward: float) -> Direction:
        (x,), (y,) = self.nodes().values()
        return Direction(x, y, float(forward), float(backward), self.alpha)

    def answer(self, subject: pd.DataFrame) -> Direction:
        from causalbridge.native.discovery.anm import p_values

        data, (x, y) = self.dataset(subject)
        return self.given_p_values(*p_values(data, x, y))

    def judge(self, subject: pd.DataFrame, answer: Direction) -> Judgement:
        ours = self.answer(subject)
        if answer.edge == ours.edge:
            return RIGHT
        return Judgement("differs", f"another regression and kernel test give: {ours}")
