"""Separation in DAGs and ADMGs, and what follows from it."""

import struct
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from operator import itemgetter, not_
from typing import Any, NamedTuple

from causalbridge.errors import QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, Names, braces, is_collection
from causalbridge.graph.reach import LATENT, REFUSED
from causalbridge.native import separators
from causalbridge.native.separators import PRUNE, SEPARATION


class Independence(NamedTuple):
    """The statement that x and y are independent, given some nodes."""

    x: Name
    y: Name
    given: frozenset[Name]

    def __str__(self) -> str:
        return f"{self.x} _||_ {self.y}" + (f" | {braces(self.given)}" if self.given else "")


def d_separated(graph: Graph, x: Names, y: Names, given: Names = ()) -> bool:
    return graph.flat.search(separators.passes, SEPARATION, x, y, given) is not None


def d_separated_many(graph: Graph, queries: Any) -> list[bool]:
    """`d_separated` for each (x, y, given). Plain queries cross into the kernel together."""
    queries = list(queries) if is_collection(queries) else [queries]
    if (answers := _plain_queries(graph, queries)) is not None:
        return answers
    for query in queries:
        if not isinstance(query, tuple | list) or len(query) not in (2, 3):
            raise QueryError(f"{query!r:.60} is no query. Give a list of (x, y, given).")
    return [d_separated(graph, *query) for query in queries]


def _plain_queries(graph: Graph, queries: list[Any]) -> list[bool] | None:
    """The answers, if every query is a sound one of two names and a collection of names."""
    try:
        xs, ys, givens = zip(*queries, strict=True)
        if not set(map(type, givens)) <= {tuple, list, set, frozenset}:
            return None
        nodes = _packed(itemgetter(*xs, *ys, *chain.from_iterable(givens))(graph.flat.index))
    except (KeyError, TypeError, ValueError):
        return None
    sizes = list(map(len, givens))
    if max(sizes) > len(graph.nodes):
        return None
    separators.each_separates.run(graph.flat.new_board(), nodes, results := _packed(sizes))
    return None if REFUSED in results else list(map(not_, results))


def _packed(numbers: Sequence[int]) -> "array[int]":
    return array("i", struct.pack(f"{len(numbers)}i", *numbers))  # Faster than array("i", numbers).


def minimal_separator(
    graph: Graph, x: Names, y: Names, include: Names = (), exclude: Names = ()
) -> frozenset[Name] | None:
    """Observed nodes that separate x from y, with none to spare; of such sets, the nearest to y."""
    found = graph.flat.search(separators.nearest, SEPARATION | PRUNE, x, y, include, exclude)
    return None if found is None else graph.flat.named(found)


def implied_independencies(graph: Graph) -> Iterator[Independence]:
    """One statement, with a minimal set, for each pair of observed nodes that can be separated."""
    for x, y in combinations(graph.observed, 2):
        if (given := minimal_separator(graph, x, y)) is not None:
            yield Independence(x, y, given)


def markov_blanket(graph: Graph, x: Names, include_latents: bool = False) -> frozenset[Name]:
    """The least set of observed nodes that separates x from all other observed nodes."""
    hidden = 0 if include_latents else LATENT
    return graph.flat.named(graph.flat.search(separators.blanket, hidden, x) or ())
