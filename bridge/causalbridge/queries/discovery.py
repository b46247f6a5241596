"""Discovery from data. An answer that is a valid graph is never wrong: at most it differs."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

from causalbridge.errors import QueryError
from causalbridge.formats.knowledge import Knowledge, as_knowledge
from causalbridge.graph.names import Name, Names, as_names
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.discovery.settings import METHODS, Settings, spelt
from causalbridge.queries.base import RIGHT, Judgement, Query, describe

if TYPE_CHECKING:
    import pandas as pd

    from causalbridge.native.discovery.dataset import Dataset
    from causalbridge.native.discovery.problem import Problem

__all__ = ["FCI", "GES", "PC", "DirectLiNGAM", "Discover", "Discovery", "ICALiNGAM", "Knowledge"]


@dataclass(frozen=True)
class Discover(Settings, Query["pd.DataFrame", Discovery]):
    """The graph that a method learns from a table. `cb.discover` describes the settings.

    It makes the subclass for its method, so that a handler names the one method that it runs.

    >>> type(Discover("lingam")).__name__
    'DirectLiNGAM'
    """

    name = "discover"
    about = "table"
    seconds = 300.0

    knowledge: Any = field(default=None, kw_only=True)
    categorical: Names | None = field(default=None, kw_only=True)

    def __new__(cls, method: str = "pc", *_: Any, **__: Any) -> Self:
        chosen = _class_for(spelt("method", method, METHODS)) if cls is Discover else cls
        return object.__new__(chosen)  # type: ignore[return-value]

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self) is not _class_for(self.method):
            raise QueryError(f"This query cannot run {self.method}. Make a new Discover for that.")
        listed = None if self.categorical is None else as_names(self.categorical)
        vars(self).update(knowledge=as_knowledge(self.knowledge) or None, categorical=listed)

    def problem(self, table: pd.DataFrame) -> Problem:
        """The search, with its test or score chosen and the columns typed as that needs."""
        from causalbridge.native.discovery.degeneracy import as_numbers
        from causalbridge.native.discovery.independence import choose_test
        from causalbridge.native.discovery.methods_score import choose_score
        from causalbridge.native.discovery.preparation import prepare
        from causalbridge.native.discovery.problem import Problem

        data = prepare(table, categorical=self.categorical)
        settings = Settings(self.method, **self.used())
        known = as_knowledge(self.knowledge).matched(data.names)[0]
        if "score" in self.used():
            return choose_score(Problem(data, settings, known))
        if "test" in self.used():
            if callable(self.test):
                raise QueryError("A test of your own cannot go to a library. Name one of ours.")
            settings = replace(settings, test=choose_test(data, self.test).name)
        else:
            data.require_complete("LiNGAM")
            data = as_numbers(data, "LiNGAM")
        return Problem(data, settings, known)

    def check(self, subject: pd.DataFrame) -> None:
        self.problem(subject)

    def answer(self, subject: pd.DataFrame) -> Discovery:
        problem = self.problem(subject)
        found = problem.solve()
        return replace(
            found, method=self.method, settings=problem.settings.used() | dict(found.settings)
        )

    def judge(self, subject: pd.DataFrame, answer: Discovery) -> Judgement:
        from causalbridge.native.discovery.differences import explain

        problem = self.problem(subject)
        reason = explain(problem, problem.solve(), answer)
        return Judgement("differs", reason) if reason else RIGHT

    def describe(self, answer: Discovery | None) -> str:
        if answer is None:
            return "no valid graph"
        edges = len(answer.graph.edges)
        return describe(answer.graph) if edges <= 4 else f"a graph of {edges:,} edges"

    def plain(self, answer: Discovery) -> Any:
        return {key: part for key, part in answer.to_dict().items() if part}

    def options(self) -> dict[str, Any]:
        # A handler reads the column types from the problem, so every call honours them.
        asked = {*self.used(), "knowledge"}
        values = ((f, getattr(self, f.name)) for f in fields(self) if f.name in asked)
        return {f.name: value for f, value in values if value != f.default}

    def arguments(self) -> dict[str, Any]:
        typed = {"categorical": self.categorical} if self.categorical else {}
        return {"method": self.method} | self.options() | typed


@dataclass(frozen=True)
class PC(Discover):
    method: str = "pc"


@dataclass(frozen=True)
class FCI(Discover):
    method: str = "fci"


@dataclass(frozen=True)
class GES(Discover):
    method: str = "ges"


@dataclass(frozen=True)
class ICALiNGAM(Discover):
    method: str = "ica-lingam"


@dataclass(frozen=True)
class DirectLiNGAM(Discover):
    method: str = "direct-lingam"


def _class_for(method: str) -> type[Discover]:
    return next((each for each in Discover.__subclasses__() if each.method == method), Discover)


def columns(data: Dataset, categories: bool = False) -> dict[Name, Any]:
    """The columns in the user's order, as numbers or as the codes of their `categories`."""
    rows = data.as_categories("A table of counts").codes if categories else data.values
    by_name = dict(zip(data.names, rows, strict=True))
    return {name: by_name[name].copy() for name in data.nodes}


def arrows(problem: Problem) -> tuple[list[tuple[Name, Name]], list[tuple[Name, Name]]]:
    """The required arrows, and those that are forbidden by name or by the tiers."""
    names, (causes, effects) = problem.data.names, problem.forbidden.nonzero()
    forbidden = [(names[a], names[b]) for a, b in zip(causes, effects, strict=True)]
    return list(problem.knowledge.required), forbidden
