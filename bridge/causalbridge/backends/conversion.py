"""From anything that holds a graph to ours, and from ours to a library's own object."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Set
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causalbridge.errors import BackendError, GraphError, LossError, QueryError, did_you_mean
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Names, as_names

if TYPE_CHECKING:
    from causalbridge.backends.descriptors import Converter
    from causalbridge.network.core import Network

_FILE_NAME = re.compile(r"[^\n{}<>;]*\.(dagitty|dot|gv|gml|txt|json|csv|tsv|bif|gz)", re.IGNORECASE)
_FOR_TABLES = " For an adjacency matrix use from_matrix, and for rows of edges a list of the rows."


def graph(source: Any = (), nodes: Names = (), latents: Names = (), **more: Any) -> Graph:
    """Make a `Graph` from whatever holds one.

    Parameters
    ----------
    source
        Text in any format that `read` knows, or bare edges such as ``"X -> M -> Y; X <-> Y"``; the
        path of a file; ``(a, b)`` or ``(a, mark, b)`` tuples; a dict from each node to its
        children; or a graph, model or result of networkx, pgmpy, DoWhy, causal-learn or ours.
    nodes
        More nodes, such as isolated ones. For a library's result whose columns had no names, and
        so are X1, X2 and so on, these are the columns' names.
    latents
        More nodes that are unobserved.
    **more
        Any other keyword of `Graph`, such as `kind`, `treatments`, `outcomes` or `positions`.

    Examples
    --------
    >>> graph("U -> X -> Y; U -> Y", latents="U")
    <Graph dag: U -> X; X -> Y; U -> Y, latent: U>
    """
    added, hidden = as_names(nodes), as_names(latents)
    if type(source) is not Graph and _is_edges(source):
        return Graph(source, added, latents=hidden, **more)
    found = _graph_in(source, added)
    if added or hidden or more:
        return found.replace(nodes=added + found.nodes, latents=found.latents.union(hidden), **more)
    return found


def as_network(source: Any) -> Network:
    """Make a `Network` from a file or a library's model that has tables or coefficients."""
    found = load(source)
    if isinstance(found, Graph):
        raise QueryError(
            "This is a graph with no tables or coefficients. Give a Network, a BIF file or a "
            "library's fitted model."
        )
    return found


def load(source: Any) -> Graph | Network:
    """`source` as a `Network` if it has parameters, or else as a `Graph`."""
    if isinstance(source, Graph) or type(source).__module__ == "causalbridge.network.core":
        return source  # type: ignore[no-any-return]
    if _is_path(source):
        from causalbridge.formats.files import read

        return read(Path(source))
    converter, theirs = _recognise(source)
    if converter and converter.networks:
        found: Network | None = import_module(converter.networks).from_library(theirs)
        if found is not None:
            return found
    return graph(source)


def subject_for(about: str, source: Any) -> Any:
    """`source` as the thing that a query is about: a graph, a network or a table."""
    if about == "table":
        from causalbridge.formats.tables import as_table

        return as_table(source)
    if about == "graph":
        return source if type(source) is Graph else graph(source)
    return as_network(source)


def convert(obj: Any, to: str, *, allow_loss: bool = False) -> Any:
    """Give a library's own object for a graph or network.

    Parameters
    ----------
    obj
        A `Network`, or anything that `graph` takes.
    to
        ``"pgmpy"``, ``"dowhy"``, ``"causal-learn"``, ``"networkx"``, or a plugin's name.
    allow_loss
        Go on even if the library's object cannot hold everything. Otherwise `LossError` lists
        what would go.

    Examples
    --------
    >>> list(convert("X -> Y", "networkx").edges)
    [('X', 'Y')]
    """
    from causalbridge.formats.losses import require_lossless

    converters = _converters()
    if not isinstance(to, str) or to not in converters:
        raise BackendError(f"There is no converter to {to!r}. {did_you_mean(to, converters)}")
    converter, ours = converters[to], load(obj)
    try:
        if not isinstance(ours, Graph):
            if converter.networks:
                return import_module(converter.networks).to_library(ours, allow_loss=allow_loss)
            if not allow_loss:
                raise LossError(
                    f"{to} would lose the network's tables or coefficients. "
                    "Convert its .graph, or pass allow_loss=True."
                )
            ours = ours.graph
        module = import_module(converter.graphs)
        theirs = module.to_library(ours)
    except ModuleNotFoundError as error:
        mend = "`causalbridge doctor` says how to install it."
        raise BackendError(f"{error.name} is not installed. {mend}") from None
    if not allow_loss:
        require_lossless(ours, module.from_library(theirs), to)
    return theirs


def _graph_in(source: Any, names: tuple[Any, ...]) -> Graph:
    if isinstance(source, Graph):
        return source
    if _is_path(source):
        return graph(load(source))
    if isinstance(source, str):
        from causalbridge.formats.files import parse

        return graph(parse(source))
    if isinstance(getattr(source, "graph", None), Graph):
        return source.graph  # type: ignore[no-any-return]
    converter, theirs = _recognise(source)
    if converter:
        return _with_names(import_module(converter.graphs).from_library(theirs), names)
    if isinstance(source, Mapping):
        return Graph([(a, b) for a in source for b in as_names(source[a])], list(source))
    hint = _FOR_TABLES if hasattr(source, "shape") else ""
    raise GraphError(
        f"Cannot make a graph from a {type(source).__name__}. Give text, a Path, a list of edges, "
        f"or a graph of networkx, pgmpy, DoWhy or causal-learn.{hint}"
    )


def _with_names(found: Graph, names: tuple[Any, ...]) -> Graph:
    unnamed = found.nodes == tuple(f"X{k + 1}" for k in range(len(names)))
    if unnamed and set(names) != set(found.nodes):
        return found.rename(dict(zip(found.nodes, names, strict=True)))
    return found


def _is_path(source: Any) -> bool:
    return isinstance(source, os.PathLike) or bool(
        isinstance(source, str) and "--" not in source.split() and _FILE_NAME.fullmatch(source)
    )


def _is_edges(source: Any) -> bool:
    if isinstance(source, list | tuple):
        row = source[0] if source else ()
        return isinstance(row, list | tuple | str | int) or getattr(row, "ndim", 0) == 1
    is_view = isinstance(source, Set) or hasattr(source, "__next__")
    return is_view and isinstance(source, Iterable)


def _recognise(source: Any) -> tuple[Converter | None, Any]:
    """The library's object and its converter, known by the names of classes and so by no import."""
    # Some results are a tuple or a dict with the graph inside.
    inside = (
        source.values() if type(source) is dict else source[:1] if type(source) is tuple else ()
    )
    for each in (source, *inside):
        for cls in type(each).__mro__:
            package = cls.__module__.partition(".")[0]
            if package != "builtins":
                for converter in _converters().values():
                    if package in converter.packages:
                        return converter, each
    return None, None


def _converters() -> dict[str, Converter]:
    from causalbridge.backends.descriptors import Converter
    from causalbridge.backends.registry import registry

    networkx = Converter("networkx", ("networkx",), "causalbridge.backends.networkx")
    return registry().converters | {"networkx": networkx}
