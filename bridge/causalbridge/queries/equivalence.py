"""Equivalence classes: CPDAG, Meek's rules, extensions, MAG and PAG."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from random import Random
from typing import Self

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge, show
from causalbridge.graph.kinds import CAUSAL, MARKS, Kind
from causalbridge.graph.names import Name, braces
from causalbridge.native import ancestral, equivalence
from causalbridge.queries.base import RIGHT, Judgement, Nodes, Query, describe, incomplete, wrong

_PATTERNS: frozenset[Kind] = frozenset({"dag", "pdag", "cpdag"})


@dataclass(frozen=True)
class _OneGraph(Query[Graph, Graph]):
    """A query with just one right graph for its answer."""

    def judge(self, subject: Graph, answer: Graph) -> Judgement:
        return compare(answer, self.answer(subject), self.name.upper())

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return [cls()]

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        return graph.canonical_dag(), cls()


@dataclass(frozen=True)
class Cpdag(_OneGraph):
    """The CPDAG: an edge is directed where every equivalent DAG has it so."""

    name = "cpdag"
    kinds = _PATTERNS

    def answer(self, subject: Graph) -> Graph:
        return equivalence.cpdag(subject)

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return [cls()] if subject.kind == "dag" else []


@dataclass(frozen=True)
class _Ancestral(_OneGraph):
    _: KW_ONLY
    selected: Nodes = Nodes(())
    """Nodes on which the sample was selected. As everywhere, the graph's own marks do not count."""

    def _marked(self, graph: Graph) -> Graph:
        return (
            graph if graph.selected == set(self.selected) else graph.replace(selected=self.selected)
        )


@dataclass(frozen=True)
class Mag(_Ancestral):
    """The MAG over the observed nodes."""

    name = "mag"

    def answer(self, subject: Graph) -> Graph:
        return ancestral.mag(self._marked(subject))

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return ()


@dataclass(frozen=True)
class Pag(_Ancestral):
    """The PAG over the observed nodes: a circle where equivalent MAGs differ."""

    name = "pag"
    kinds = CAUSAL | {"mag"}

    def answer(self, subject: Graph) -> Graph:
        return ancestral.pag(self._marked(subject))


@dataclass(frozen=True)
class Meek(_OneGraph):
    """A pattern with every edge oriented that Meek's four rules can orient."""

    name = "meek"
    kinds = _PATTERNS

    def answer(self, subject: Graph) -> Graph:
        return equivalence.meek(subject)

    def judge(self, subject: Graph, answer: Graph) -> Judgement:
        return compare(answer, self.answer(subject), "closure", undirected_is_incomplete=True)

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        open_to_it = subject.kind != "dag" and equivalence.consistent_extension(subject)
        return [cls()] if open_to_it else []

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        dag = _all_observed(graph)
        pinned = {(end, c[1]) for c in equivalence.unshielded_colliders(dag) for end in c[::2]}
        return _loosened(dag, rng, keep=pinned), cls()


@dataclass(frozen=True)
class ConsistentExtension(Query[Graph, Graph | None]):
    """A DAG with the pattern's arrows and no new unshielded collider, or `None`."""

    name = "consistent_extension"
    kinds = _PATTERNS

    def answer(self, subject: Graph) -> Graph | None:
        return equivalence.consistent_extension(subject)

    def judge(self, subject: Graph, answer: Graph | None) -> Judgement:
        if answer is None:
            ours = self.answer(subject)
            return RIGHT if ours is None else incomplete(f"this DAG extends it: {describe(ours)}")
        before, after = _by_pair(subject), _by_pair(answer)
        for pair in sorted(before | after, key=braces):
            was, now = before.get(pair), after.get(pair)
            if not (was and now and now[1] == "->" and (was == now or was[1] == "--")):
                return wrong(
                    f"it has {_shown(now, pair)} where the pattern has {_shown(was, pair)}"
                )
        known = equivalence.unshielded_colliders(subject)
        for a, node, b in equivalence.unshielded_colliders(answer):
            if (a, node, b) not in known:
                return wrong(f"it makes a new unshielded collider: {a} -> {node} <- {b}")
        return RIGHT

    def describe(self, answer: Graph | None) -> str:
        return "no extension exists" if answer is None else describe(answer)

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return [cls()] if subject.kind != "dag" else []

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        return _loosened(_all_observed(graph), rng, keep=set()), cls()


@dataclass(frozen=True)
class MarkovEquivalent(Query[Graph, bool]):
    """Does `other` imply the same independencies among the same observed nodes?"""

    name = "markov_equivalent"
    kinds = frozenset(MARKS)
    other: Graph

    def answer(self, subject: Graph) -> bool:
        return equivalence.difference_of_classes(subject, self.other) is None

    def judge(self, subject: Graph, answer: bool) -> Judgement:
        difference = equivalence.difference_of_classes(subject, self.other)
        if answer == (difference is None):
            return RIGHT
        return wrong(difference or "both graphs have the same adjacencies and the same colliders")

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        if subject.kind == "dag" and not subject.latents:
            yield cls(equivalence.consistent_extension(equivalence.cpdag(subject)) or subject)
            yield cls(subject.replace(edges=[edge[::-1] for edge in subject.edges]))

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        dag = _all_observed(graph)
        # Edges that follow a slightly different order often make an equivalent graph.
        rank = {name: k + rng.uniform(0, 2) for k, name in enumerate(dag.topological_order())}
        edges = [sorted(edge[::2], key=rank.__getitem__) for edge in dag.edges]
        return dag, cls(dag.replace(edges=rng.sample(edges, len(edges))))


def compare(
    answer: Graph, right: Graph, what: str, undirected_is_incomplete: bool = False
) -> Judgement:
    """Judge a graph by its edges. A library may drop isolated nodes without fault."""
    theirs, ours = _by_pair(answer), _by_pair(right)
    judgement = RIGHT
    for pair in sorted(theirs | ours, key=braces):
        has, should = theirs.get(pair), ours.get(pair)
        if has != should:
            witness = f"it has {_shown(has, pair)} where the {what} has {_shown(should, pair)}"
            if not (undirected_is_incomplete and has and should and has[1] == "--"):
                return wrong(witness)
            judgement = incomplete(witness)
    return judgement


def _by_pair(graph: Graph) -> dict[frozenset[Name], Edge]:
    return {frozenset(edge[::2]): edge for edge in graph.edges}


def _shown(edge: Edge | None, pair: frozenset[Name]) -> str:
    return show(edge) if edge else f"no edge in {braces(pair)}"


def _all_observed(graph: Graph) -> Graph:
    plain = graph.kind == "dag" and not graph.latents
    return graph if plain else graph.canonical_dag().replace(latents=())


def _loosened(dag: Graph, rng: Random, keep: set[tuple[Name, Name]]) -> Graph:
    chance = rng.uniform(0, 0.5)
    edges = [
        (a, "->" if (a, b) in keep or rng.random() < chance else "--", b) for a, _, b in dag.edges
    ]
    return dag.replace(edges=edges, kind="pdag")
