"""Separation in a graph of any kind. Every member of a class gives the same answers."""

from collections.abc import Iterator
from itertools import combinations

from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, Names, as_names
from causalbridge.native import paths, separation
from causalbridge.native.classes.members import class_of
from causalbridge.native.separation import Independence


def d_separated(graph: Graph, x: Names, y: Names, given: Names = ()) -> bool:
    members = class_of(graph, x := as_names(x), y := as_names(y), given := as_names(given))
    return separation.d_separated(members.member, x, y, given + members.selection)


def open_path(graph: Graph, x: Names, y: Names, given: Names = ()) -> paths.Path | None:
    members = class_of(graph, x := as_names(x), y := as_names(y), given := as_names(given))
    path = paths.open_path(members.member, x, y, given + members.selection)
    return members.path(path.nodes) if path and graph.kind not in CAUSAL else path


def minimal_separator(
    graph: Graph, x: Names, y: Names, include: Names = (), exclude: Names = ()
) -> frozenset[Name] | None:
    x, y, include, exclude = map(as_names, (x, y, include, exclude))
    members = class_of(graph, x, y, include, exclude)
    found = separation.minimal_separator(members.member, x, y, include + members.selection, exclude)
    return found and found.difference(members.selection)


def implied_independencies(graph: Graph) -> Iterator[Independence]:
    if not (members := class_of(graph)).selection:
        return separation.implied_independencies(members.member)
    found = ((x, y, minimal_separator(graph, x, y)) for x, y in combinations(graph.observed, 2))
    return (Independence(x, y, given) for x, y, given in found if given is not None)


def markov_blanket(graph: Graph, x: Names, include_latents: bool = False) -> frozenset[Name]:
    members = class_of(graph)
    blanket = separation.markov_blanket(members.member, x, include_latents)
    return blanket.difference(members.selection)
