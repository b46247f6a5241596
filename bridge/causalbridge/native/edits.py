"""Single edits to a DAG or ADMG, and which of them would spoil an estimand.

A new edge opens a path just if one of its ends can be reached from each side of a separation. So
a few searches of the graph as it stands decide all n² additions, as outer products.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge, edge_between, show
from causalbridge.graph.names import Name
from causalbridge.graph.origins import Origin
from causalbridge.graph.reach import (
    BY_HEAD,
    BY_TAIL,
    GIVEN,
    Board,
    Rules,
    X,
    begin,
    finish,
    gather,
    walk,
)
from causalbridge.jit import lean_kernel
from causalbridge.native.adjustment import causal_nodes, first_causal_edges
from causalbridge.native.estimation.estimand import Estimand, Group

Flags: TypeAlias = NDArray[np.bool_]
Action: TypeAlias = Literal["confound", "add", "reverse", "remove"]

_PHRASES = {
    "confound": "a hidden confounder {}",
    "add": "a further edge {}",
    "reverse": "reversing {}",
    "remove": "removing {}",
}


@dataclass(frozen=True, slots=True)
class Edit:
    """One way in which a graph may be wrong. `edge` is the new edge, or the one as it is drawn."""

    action: Action
    edge: Edge
    origin: Origin | None = None

    def apply(self, graph: Graph) -> Graph:
        """The graph that would then be true."""
        a, _, b = self.edge
        edges = [edge for edge in graph.edges if edge != self.edge]
        if self.action != "remove":
            edges.append((b, "->", a) if self.action == "reverse" else self.edge)
        return graph.with_trusted_edges(edges, "admg" if self.action == "confound" else graph.kind)

    def __str__(self) -> str:
        return _PHRASES[self.action].format(show(self.edge)) + (
            f" ({self.origin})" if self.origin else ""
        )


class Sorted(NamedTuple):
    """The edits to a graph, by what is known of each without making it."""

    total: int
    """All that leave no cycle, and spare the edges from experiments."""
    spoiling: list[Edit]
    doubtful: list[Edit]
    """Those that have to be made to tell. The rest are harmless."""


def sort_edits(graph: Graph, estimand: Estimand) -> Sorted:
    search = _Search(graph, estimand)
    search.run()
    below = np.array([search.flags(graph.descendants(name)) for name in graph.nodes])
    arrows, ties = ~below.T, np.triu(np.ones_like(below), 1)
    index, changes = graph.flat.index, list(_changes(graph, below))
    for a, mark, b in graph.edges:
        if mark == "->":
            arrows[index[a], index[b]] = False
        else:
            ties[index[a], index[b]] = ties[index[b], index[a]] = False

    def additions(new_arrows: Flags, new_ties: Flags) -> list[Edit]:
        names = graph.nodes
        return [
            Edit("confound", edge_between(names[a], ">", ">", names[b]))
            for a, b in np.argwhere(ties & (new_ties | new_ties.T)).tolist()
        ] + [
            Edit("add", (names[a], "->", names[b]))
            for a, b in np.argwhere(arrows & new_arrows).tolist()
        ]

    # A graph with an edge fewer allows no new model, so only an instrument can suffer by it.
    harmless = () if estimand.strategy == "instrument" else ("remove",)
    return Sorted(
        int(arrows.sum() + ties.sum()) + len(changes),
        additions(search.arrows & ~search.open_arrows, search.ties),
        [e for e in changes if e.action not in harmless and e.edge[0] in search.relevant]
        + additions(search.open_arrows, search.open_ties),
    )


def _changes(graph: Graph, below: Flags) -> Iterator[Edit]:
    index = graph.flat.index
    for edge in graph.edges:
        a, mark, b = edge
        if (origin := graph.origins.get(edge)) != "experiment":
            yield Edit("remove", edge, origin)
            others = [index[child] for child in graph.children(a) if child != b]
            if mark == "->" and not below[others, index[b]].any():
                yield Edit("reverse", edge, origin)


class _Search:
    """At [a, b]: whether a -> b spoils the estimand, whether a <-> b does, or that it is open."""

    def __init__(self, graph: Graph, estimand: Estimand) -> None:
        self.graph, self.estimand = graph, estimand
        self.x, self.y, self.given = estimand.x, (estimand.y,), estimand.adjustment
        self.relevant = graph.ancestors(estimand.variables)
        size = len(graph.nodes)
        self.arrows, self.ties, self.open_arrows, self.open_ties = np.zeros((4, size, size), bool)

    def run(self) -> None:
        match self.estimand.strategy:
            case "no_effect":
                self.arrows |= self._new_causal_paths()
            case "adjustment":
                self._cut_effect(self.x)
                if len(self.x) == 1:
                    self._settle_new_causal_paths()
            case "instrument":
                self._cut_effect(self.estimand.instruments)
            case "frontdoor":
                self._frontdoor()
            case "formula":
                relevant = self.flags(self.relevant)
                self.open_arrows[:, relevant] = True
                self.open_ties |= np.outer(relevant, relevant)

    def flags(self, names: Iterable[Name]) -> Flags:
        flags = np.zeros(len(self.graph.nodes), bool)
        flags[[self.graph.flat.index[name] for name in names]] = True
        return flags

    def _between(self, tails: Iterable[Name], heads: Iterable[Name]) -> Flags:
        return np.outer(self.flags(tails), self.flags(heads))

    def _new_causal_paths(self) -> Flags:
        heads = self.graph.ancestors(self.y, not_past=self.x).difference(self.x)
        return self._between(self.graph.descendants(self.x), heads)

    def _cut_effect(self, sources: Group) -> None:
        """Without the effect's own edges, the `sources` must be separated from the outcome."""
        graph, x = self.graph, self.x
        causal = causal_nodes(graph, x, self.y)
        self._separation(_without(graph, first_causal_edges(graph, x, self.y)), sources, self.y)
        used = {*self.given, *self.estimand.instruments}
        self.arrows |= self._between(graph.descendants(causal), graph.ancestors(used))
        self.arrows &= ~self._between(x, causal)
        # An arrow that makes new mediators changes which edges are the effect's own.
        self.open_arrows |= self._new_causal_paths() & ~self._between({*x, *causal}, causal)

    def _settle_new_causal_paths(self) -> None:
        """Such an arrow spoils the set if a new mediator is upstream of it or is confounded."""
        graph, x = self.graph, self.x
        upstream = graph.ancestors(self.given)
        downward: list[Edge] = [(x[0], "->", b) for b in graph.children(x[0]) if b not in upstream]
        spoiled = self._reached(_without(graph, downward), x, self.given, BY_HEAD | BY_TAIL)
        spoiled |= self.flags(graph.descendants((graph.descendants(x) & upstream).difference(x)))
        spoiled &= ~self.flags(x)
        np.copyto(self.arrows, spoiled[:, None] | self.flags(upstream), where=self.open_arrows)
        self.open_arrows[:] = False

    def _frontdoor(self) -> None:
        graph, x, y, mediators = self.graph, self.x, self.y, self.estimand.mediators
        for sources, targets, given in ((x, mediators, ()), (mediators, y, x)):
            out: list[Edge] = [(a, "->", b) for a in sources for b in graph.children(a)]
            self._separation(_without(graph, out), sources, targets, given, cut=sources)
        self.arrows |= self._between(
            graph.descendants(x, not_past=mediators).difference(mediators),
            graph.ancestors(y, not_past=mediators).difference(mediators),
        )
        self.arrows |= self._between(graph.descendants(x + mediators), graph.ancestors(self.given))

    def _separation(
        self, graph: Graph, these: Group, those: Group, given: Group = (), cut: Group = ()
    ) -> None:
        """Mark the edges that would connect two separated sets, but no arrow out of `cut`."""
        given += self.given
        closed = self.flags(given)
        # A row for each side: how its walks arrive, and so how they could leave by a new edge.
        head, tail = (
            np.array([self._reached(graph, side, given, end) for side in (these, those)])
            for end in (BY_HEAD, BY_TAIL)
        )
        down, up = (head | tail) & ~closed, np.where(closed, head, tail)
        arrows = np.outer(down[0], up[1]) | np.outer(down[1], up[0])
        # Where the two sides meet at a collider, an arrow towards what is given opens it.
        arrows |= np.outer(down[0] & down[1], self.flags(graph.ancestors(given)))
        self.arrows |= arrows & ~self.flags(cut)[:, None]
        self.ties |= np.outer(up[0], up[1])

    def _reached(self, graph: Graph, sources: Group, given: Group, ends: int) -> Flags:
        flags = np.zeros(len(graph.nodes), bool)
        flags[list(graph.flat.search(_arrivals, ends, sources, (), given) or ())] = True
        return flags


def _without(graph: Graph, edges: Collection[Edge]) -> Graph:
    gone = set(edges)
    return graph.with_trusted_edges((e for e in graph.edges if e not in gone), graph.kind)


@lean_kernel
def _arrivals(board: Board, size: int, ends: int) -> int:
    """X, and the nodes at which open walks from X arrive by one of these `ends` of an edge."""
    begin(board, size, 0)
    walk(board, X, 0, Rules(GIVEN, GIVEN, 0, 0, 0))
    return finish(board, gather(board, ends))
