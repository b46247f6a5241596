"""What every query is: arguments, a native answer, and a way to judge another answer."""

from __future__ import annotations

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Set
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from functools import cache
from math import isfinite
from random import Random
from typing import Any, ClassVar, Generic, Literal, Self, TypeAlias, TypeVar

from causalbridge.errors import QueryError, require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import show
from causalbridge.graph.kinds import CAUSAL, Kind
from causalbridge.graph.names import Name, as_names, braces, ordered

S = TypeVar("S")
A = TypeVar("A")

Verdict: TypeAlias = Literal["right", "wrong", "incomplete", "differs", "unchecked"]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    witness: str | None = None
    """Evidence that a person can check by hand. A `wrong` verdict always has it."""


RIGHT = Judgement("right")


def wrong(witness: object) -> Judgement:
    return Judgement("wrong", str(witness))


def incomplete(witness: object) -> Judgement:
    return Judgement("incomplete", str(witness))


class Nodes:
    """A field of a query that is given one name or many, and holds a tuple of names."""

    def __init__(self, default: Any = MISSING) -> None:
        self.default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    # Not `Names`: in a frozen subclass, mypy takes this for the type of the field's value too.
    def __set__(self, query: object, names: tuple[Name, ...] | Any) -> None:
        vars(query)[self.name] = as_names(names)

    def __get__(self, query: object, owner: type) -> tuple[Name, ...]:
        if query is None and self.default is MISSING:
            raise AttributeError(self.name)  # This is how a dataclass learns of no default.
        return self.default if query is None else vars(query)[self.name]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Query(ABC, Generic[S, A]):
    """A question about a subject of type S, with answers of type A.

    A subclass is a frozen dataclass in a module of this folder. Its keyword-only fields are
    options: a library's call is not given a query that sets one, unless its handler says that
    the call honours it.
    """

    name: ClassVar[str]
    """The name of the public function that asks it."""
    about: ClassVar[Literal["graph", "network", "table"]] = "graph"
    kinds: ClassVar[frozenset[Kind]] = CAUSAL
    """The kinds of graph on which it is defined."""
    seconds: ClassVar[float] = 5.0
    """How long a library gets to answer, by default."""

    def check(self, subject: S) -> None:
        """Raise `QueryError` unless this is a sound question about `subject`."""
        if isinstance(subject, Graph):
            subject.require_kind(self.kinds, self.name)
            subject.flat.checked(*self.nodes().values())

    @abstractmethod
    def answer(self, subject: S) -> A:
        """The native engine's answer."""

    @abstractmethod
    def judge(self, subject: S, answer: A) -> Judgement:
        """Judge any answer by evidence. One that differs from ours may well be right."""

    @classmethod
    def battery(cls, subject: S, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        """The few instances that `check` asks, on a subject whose effect of x on y matters."""
        return ()

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[S, Self] | None:
        """A random instance and its subject, made from a DAG or ADMG; `None` if none fits."""
        return None

    @classmethod
    def can_draw(cls) -> bool:
        return any("draw" in vars(base) for base in cls.__mro__ if base is not Query)

    def describe(self, answer: A) -> str:
        """An answer in a few words."""
        return describe(answer)

    def plain(self, answer: A) -> Any:
        """An answer as JSON holds it."""
        return plain(answer)

    def nodes(self) -> dict[str, tuple[Name, ...]]:
        """The arguments that name nodes."""
        declared = {key: value for c in type(self).__mro__[::-1] for key, value in vars(c).items()}
        return {key: vars(self)[key] for key, kind in declared.items() if isinstance(kind, Nodes)}

    def renamed(self, names: Mapping[Name, Name]) -> Self | None:
        """The same question about renamed nodes; `None` if another argument may hold names."""
        nodal = {*self.nodes(), *(k for k, v in self.arguments().items() if isinstance(v, Graph))}
        others = (value for key, value in self.arguments().items() if key not in nodal)
        if not all(isinstance(value, bool | int | float | str | None) for value in others):
            return None
        return replace(self, **{key: renamed(getattr(self, key), names) for key in nodal})

    def options(self) -> dict[str, Any]:
        """The options that are set to something other than their default."""
        values = ((f, getattr(self, f.name)) for f in fields(self) if f.kw_only)
        return {
            f.name: value
            for f, value in values
            if type(value) is not type(f.default) or value != f.default
        }

    def arguments(self) -> dict[str, Any]:
        """The arguments that the public function would be given."""
        required = {f.name: getattr(self, f.name) for f in fields(self) if not f.kw_only}
        return required | self.options()

    def __str__(self) -> str:
        listed = ", ".join(f"{key}={_brief(value)}" for key, value in self.arguments().items())
        return f"{self.name}({listed})"


@dataclass(frozen=True)
class EffectQuery(Query[Graph, A]):
    """A question about the effect of observed treatments x on observed outcomes y."""

    x: Nodes = Nodes()
    y: Nodes = Nodes()

    def check(self, subject: Graph) -> None:
        super().check(subject)
        subject.flat.require_effect(self.x, self.y)

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return [cls(x, y)]

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        effect = draw_effect(graph, rng)
        return effect and (graph, cls(*effect))


def draw_effect(graph: Graph, rng: Random) -> tuple[list[Name], list[Name]] | None:
    """Random observed treatments and outcomes: mostly one of each, mostly with a causal path."""
    observed = [name for name in graph.topological_order() if name not in graph.latents]
    if len(observed) < 2:
        return None
    size = min(len(observed), rng.choices([2, 3, 4], [8, 2, 1])[0])
    split, chosen = rng.randint(1, size - 1), rng.sample(observed, size)
    for _ in range(3 if rng.random() < 0.9 else 0):
        chosen = sorted(rng.sample(observed, size), key=observed.index)
        if chosen[-1] in graph.descendants(chosen[0]):
            break
    return chosen[:split], chosen[split:]


def draw_subset(graph: Graph, rng: Random, without: Iterable[Name]) -> list[Name]:
    """A random set of observed nodes."""
    taken, chance = set(without), rng.uniform(0, 0.6)
    return [name for name in graph.observed if name not in taken and rng.random() < chance]


def stray(graph: Graph, answer: Iterable[Name], taken: Iterable[Name]) -> str | None:
    """Why the nodes of an answer cannot be judged further: one is unknown, or is `taken`."""
    asked_about = set(taken)
    for name in ordered(answer):
        if name not in graph:
            return f"{name!r} is not a node of the graph"
        if name in asked_about:
            return f"it offers {name}, which is itself asked about or excluded"
    return None


@cache
def query_types() -> Mapping[str, type[Query[Any, Any]]]:
    """Every kind of query, by name."""
    found: dict[str, type[Query[Any, Any]]] = {}
    for entry in pkgutil.iter_modules(importlib.import_module(__package__).__path__):
        module = importlib.import_module(f"{__package__}.{entry.name}")
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, Query) and "name" in vars(value):
                found[value.name] = value
    return found


def make_query(query: Query[Any, Any] | str, arguments: Mapping[str, Any]) -> Query[Any, Any]:
    """A query from its function's name and arguments; or one already made, with some changed."""
    if not isinstance(query, Query):
        require_choice("query", query, query_types())
    kind = type(query) if isinstance(query, Query) else query_types()[query]
    try:
        return replace(query, **arguments) if isinstance(query, Query) else kind(**arguments)
    except TypeError as error:
        takes = ", ".join(f.name for f in fields(kind)) or "no arguments"
        cause = str(error).partition("() ")[2]
        raise QueryError(f"{kind.name} {cause}. It takes {takes}.") from None


def plain(value: Any) -> Any:
    """`value` as lists, dicts, strings and finite numbers."""
    match value:
        case float() if not isfinite(value):
            return str(value)
        case None | bool() | int() | float() | str():
            return value
        case Graph():
            return {key: plain(part) for key, part in value.content().items() if part}
        case Mapping():
            return {str(key): plain(part) for key, part in value.items()}
        case Set():
            return sorted(map(plain, value), key=lambda part: (type(part).__name__, part))
        case list() | tuple():
            return [plain(part) for part in value]
        case _ if is_dataclass(value):
            return {f.name: plain(getattr(value, f.name)) for f in fields(value)}
        case _ if hasattr(value, "columns"):
            return {"rows": len(value), "columns": plain(list(value.columns))}
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def renamed(value: Any, names: Mapping[Name, Name]) -> Any:
    """An answer or argument, with each name in it that `names` holds replaced."""
    match value:
        case bool():
            return value
        case str() | int():
            return names.get(value, value)
        case Graph():
            return value.rename({old: new for old, new in names.items() if old in value})
        case Mapping():
            return {renamed(key, names): renamed(part, names) for key, part in value.items()}
        case tuple() if hasattr(value, "_fields"):
            return type(value)(*(renamed(part, names) for part in value))
        case list() | tuple() | set() | frozenset():
            return type(value)(renamed(part, names) for part in value)
        case _ if is_dataclass(value) and not isinstance(value, type):
            parts = {f.name: getattr(value, f.name) for f in fields(value) if f.init}
            return replace(value, **{key: renamed(part, names) for key, part in parts.items()})
    return value


def describe(value: Any) -> str:
    match value:
        case None | []:
            return "none"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.6g}"
        case Set():
            return braces(value)
        case Graph():
            return describe([show(edge) for edge in value.edges])
        case list():
            more = f" and {len(value) - 4} more" if len(value) > 4 else ""
            return "; ".join(map(describe, value[:4])) + more
    return str(value)


def _brief(value: Any) -> str:
    if type(value) is tuple and all(isinstance(part, str | int) for part in value):
        return str(value[0]) if len(value) == 1 else braces(value)
    return f"<{len(value)} rows>" if hasattr(value, "columns") else describe(value)
