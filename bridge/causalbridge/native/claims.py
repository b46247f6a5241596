"""The independencies that a graph claims of the columns of a table."""

from collections.abc import Collection, Iterator
from itertools import combinations, permutations
from typing import Literal, TypeAlias, get_args

from causalbridge.errors import QueryError, require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, braces, ordered
from causalbridge.native.classes.members import class_of
from causalbridge.native.paths import Path, open_path
from causalbridge.native.separation import Independence, d_separated, minimal_separator

Basis: TypeAlias = Literal["minimal", "parents", "local", "single"]
BASES: tuple[Basis, ...] = get_args(Basis)


class Implications:
    """What `graph` implies of its `measured` nodes, in data that its selected nodes selected."""

    def __init__(self, graph: Graph, measured: Collection[Name]) -> None:
        members = class_of(graph)
        self.selection = (*ordered(graph.selected), *members.selection)
        self.nodes = [n for n in graph.observed if n in measured and n not in graph.selected]
        hidden = set(members.member.nodes).difference(self.nodes, self.selection)
        self.member = members.member.replace(latents=hidden)

    def listed(self, basis: Basis) -> Iterator[Independence]:
        require_choice("basis", basis, BASES)
        if basis == "minimal":
            return self._minimal()
        return self._single() if basis == "single" else self._given_parents(basis)

    def open_path(self, x: Name, y: Name, given: Collection[Name]) -> Path | None:
        return open_path(self.member, x, y, (*given, *self.selection))

    def _minimal(self) -> Iterator[Independence]:
        for x, y in combinations(self.nodes, 2):
            if (given := minimal_separator(self.member, x, y, self.selection)) is not None:
                yield Independence(x, y, given.difference(self.selection))

    def _single(self) -> Iterator[Independence]:
        for x, y in combinations(self.nodes, 2):
            for z in self.nodes:
                if z not in (x, y) and d_separated(self.member, x, y, (z, *self.selection)):
                    yield Independence(x, y, frozenset([z]))

    def _given_parents(self, basis: Basis) -> Iterator[Independence]:
        dag = self.member.latent_projection()
        if self.selection or any(mark != "->" for _, mark, _ in dag.edges):
            hidden = self.member.latents
            raise QueryError(
                f"The basis {basis!r} needs a graph with no hidden confounder and no selection"
                f"{f', and {braces(hidden)} is not measured' if hidden else ''}. Use 'minimal'."
            )
        parents = {node: frozenset(dag.parents(node)) for node in self.nodes}
        if basis == "local":
            barred = {node: dag.descendants(node) | parents[node] for node in self.nodes}
            pairs = permutations(self.nodes, 2)
            return (Independence(x, y, parents[x]) for x, y in pairs if y not in barred[x])
        sets = ((x, y, parents[x] | parents[y]) for x, y in combinations(self.nodes, 2))
        return (Independence(x, y, given) for x, y, given in sets if given.isdisjoint((x, y)))
