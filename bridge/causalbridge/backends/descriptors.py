"""What a plugin declares: backends, their handlers, and converters. None imports its library."""

import importlib
import pkgutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeAlias, TypeVar

from causalbridge.errors import BackendError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, Names, as_names
from causalbridge.queries.base import Query

AnyQuery: TypeAlias = Query[Any, Any]
Definition: TypeAlias = Mapping[str, Any] | Callable[[Any, Any], Mapping[str, Any]]
F = TypeVar("F", bound=Callable[[Any, Any], Any])


class Unsupported(BackendError):
    """Raised by a handler whose call cannot take this question, with the reason."""


@dataclass(frozen=True)
class Handler:
    """One public call of a library that answers one query. `handles` makes them."""

    query: type[AnyQuery]
    call: str
    run: Callable[[Any, Any], Any]
    kinds: Collection[str]
    honours: Collection[str]
    definition: Definition = field(hash=False)
    note: str | None
    effort: Callable[[Any, Any], float] | None

    def restate(self, subject: Any, query: AnyQuery) -> tuple[Any, AnyQuery]:
        """The subject as the call takes it, and the question as its documentation defines it."""
        if isinstance(subject, Graph) and subject.kind not in self.kinds:
            if subject.kind != "admg" or "dag" not in self.kinds:
                raise Unsupported(f"it takes no {subject.kind.upper()}")
            subject = subject.canonical_dag()
        fixed = self.definition(subject, query) if callable(self.definition) else self.definition
        for option in query.options():
            if option not in self.honours and option not in fixed:
                raise Unsupported(f"it has no option like {option}=")
        return subject, replace(query, **fixed) if fixed else query


_handlers: list[Handler] = []


def handles(
    query: type[AnyQuery],
    call: str,
    *,
    kinds: Collection[str] = ("dag",),
    honours: Collection[str] = (),
    definition: Definition | None = None,
    note: str | None = None,
    effort: Callable[[Any, Any], float] | None = None,
) -> Callable[[F], F]:
    """Mark ``function(subject, query)`` as the way to put `query` to one call of a library.

    The function converts, calls, and translates conventions. It never repairs an answer. It
    raises `Unsupported` for a question that the call cannot take. A `GraphError` from it means
    that the library's answer is no valid graph. Any other exception is the library's crash.

    Parameters
    ----------
    query
        The class of the query.
    call
        The library's public name as its users write it, with any option that selects behaviour.
    kinds
        The kinds of graph that it takes. One that takes DAGs gets an ADMG as a DAG with latents.
    honours
        The query's options that the function passes on.
    definition
        Values of the query's fields under which it asks what the call's own documentation
        promises, or a function of the subject and the query that gives them. The answer is
        judged by this.
    note
        That definition in words, shown beside each answer.
    effort
        For a call that tries every subset of nodes: roughly how many seconds it will take on a
        subject and query. The battery, which has to be quick, skips it where that is long.
    """

    def register(function: F) -> F:
        _handlers.append(
            Handler(query, call, function, kinds, honours, definition or {}, note, effort)
        )
        return function

    return register


def needs(path: str) -> Any:
    """The library's object at ``"module:name"``. Raises `Unsupported` if this version lacks it."""
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        missing = getattr(error, "name", None) or ""
        if isinstance(error, ImportError) and not path.startswith(missing):
            raise  # The library is there, but something that it imports is not.
        raise Unsupported(f"this version has no {path.replace(':', '.')}") from None


def single(query: Any) -> tuple[Name, Name]:
    """The query's x and y, for a call that takes one of each."""
    if len(query.x) > 1 or len(query.y) > 1:
        raise Unsupported("it takes one node for x and one for y")
    return query.x[0], query.y[0]


def measured(graph: Graph, nodes: Names | None) -> list[Name]:
    """The `nodes`, for a call that validates a set and takes no heed of which are latent."""
    if not graph.latents.isdisjoint(names := as_names(nodes)):
        raise Unsupported("it does not ask whether the set can be measured")
    return list(names)


def subsets(nodes: int, seconds_each: float) -> float:
    """The `effort` of trying every subset of so many nodes."""
    return float(2 ** min(nodes, 60)) * seconds_each


@dataclass(frozen=True)
class Backend:
    """A library that answers queries.

    Attributes
    ----------
    name
        What users pass as ``backend=``.
    distribution
        The library's name to pip, which gives its version.
    requirement
        What to install when it is missing.
    imports
        The library's modules, which a worker loads before any call's clock starts.
    calls
        The module, or package of modules, that holds the handlers. They import the library
        inside their functions.
    scripts
        Optionally, ``"module:function"`` for bug reports. Given a call's name, a subject and a
        query, the function gives lines of Python that import the library, make the call and
        ``return`` its answer; or `None` for a call that it does not cover.
    rules
        Optionally, ``"module:name"`` of the `Rules` by which `migrate` updates old code.
    watches
        Optionally, the module or package whose `watches` tell `audit` how to read a program.
    """

    name: str
    distribution: str
    requirement: str
    imports: tuple[str, ...]
    calls: str
    scripts: str | None = None
    watches: str | None = None
    rules: str | None = None

    @property
    def install_command(self) -> str:
        return f'pip install "{self.requirement}"'

    def handlers(self, query: type[AnyQuery] | None = None) -> list[Handler]:
        """The handlers for one kind of query, or for all, in the order written."""
        return [each for each in _handlers_in(self.calls) if query in (None, each.query)]


@cache
def _handlers_in(calls: str) -> list[Handler]:
    return [each for name in load_all(calls) for each in _handlers if each.run.__module__ == name]


def load_all(package: str) -> list[str]:
    """Import a module, or a package and its modules, and give their names."""
    inside = pkgutil.iter_modules(getattr(importlib.import_module(package), "__path__", []))
    return [package, *(importlib.import_module(f"{package}.{m.name}").__name__ for m in inside)]


@dataclass(frozen=True)
class Converter:
    """The way between a library's objects and ours.

    Attributes
    ----------
    name
        What users pass to `cb.convert` as `to`.
    packages
        The top-level packages whose objects it reads.
    graphs
        A module with ``to_library(graph)`` and ``from_library(obj) -> Graph``. `to_library` keeps
        what it can and raises for no loss: the core reads the result back to find any.
    networks
        The same for a `Network`, if the library has graphs with parameters.
    """

    name: str
    packages: tuple[str, ...]
    graphs: str
    networks: str | None = None
