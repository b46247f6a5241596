"""What a plugin declares for `audit`: how a program's own call reads as one of our queries."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

from causalbridge.backends.descriptors import AnyQuery, Backend, Unsupported, load_all
from causalbridge.errors import GraphError


class Claim(NamedTuple):
    """What a library's result says, as the answer to a query."""

    query: AnyQuery
    answer: Any
    call: str | None = None
    """The handler by whose definition to judge it, where that is not the function's own name."""
    invalid: str | None = None
    """Why the answer is no valid graph, if it is not."""

    @classmethod
    def of_graph(cls, query: AnyQuery, convert: Callable[[], Any]) -> "Claim":
        """The claim of a result that `convert` may find to be no valid graph."""
        try:
            return cls(query, convert())
        except GraphError as error:
            return cls(query, None, invalid=str(error))


Watching: TypeAlias = Generator[Any, Any, None]
F = TypeVar("F", bound=Callable[[Any], Watching])


@dataclass(frozen=True)
class Watch:
    """One function or method of a library. `watches` makes them."""

    module: str
    call: str
    read: Callable[[Any], Watching]
    none_on: str | None


_watches: list[Watch] = []


def watches(*targets: str, none_on: str | None = None) -> Callable[[F], F]:
    """Mark a generator as the way to read the calls of each ``"module:qualified.name"``.

    It gets the call's arguments as attributes, with defaults filled in. It first yields the
    subject, such as the graph, and is sent the library's result. Then it yields each `Claim`. It
    changes nothing, and raises `Unsupported` for a call that cannot be checked.

    Parameters
    ----------
    targets
        Where each function is defined. One that the installed version lacks is passed over.
    none_on
        Words in the error by which the library says that no answer exists. `None` is sent then.
    """

    def register(read: F) -> F:
        for target in targets:
            module, call = target.split(":")
            _watches.append(Watch(module, call, read, none_on))
        return read

    return register


def no_query(call: Any) -> Watching:
    """Delegate to this for a call that `audit` can only list as not checked."""
    raise Unsupported("causalbridge has no query for it")
    yield


def watches_of(backend: Backend) -> list[Watch]:
    modules = load_all(backend.watches) if backend.watches else []
    return [watch for watch in _watches if watch.read.__module__ in modules]
