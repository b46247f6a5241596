"""Hedges: the proof that an effect is not identifiable, and what would mend it."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge, edge_between, show
from causalbridge.graph.names import Name, braces, ordered
from causalbridge.graph.reach import PARENTS, closure
from causalbridge.native.districts import Nodes, Projection
from causalbridge.native.instruments import Instrument, instruments
from causalbridge.progress import progress

# Shrinking takes a search for each node, and is for the reader's sake alone.
_MOST_NODES_TO_SHRINK = 200
_MOST_SINGLES = 100
_MOST_TO_LIST = 12


@dataclass(frozen=True, repr=False)
class Hedge:
    """Two nested sets of observed nodes that no formula can tell apart (Shpitser and Pearl 2006).

    Attributes
    ----------
    x, y
        The effect that it blocks. For a conditional effect, each condition is in one of them.
    outer, inner
        Hidden causes join each set into one piece. Only `outer` holds a treatment.
    roots
        Nodes of `inner` that reach y without passing x.
    edges
        Edges of the latent projection: arrows that take each node to a root, and bidirected edges
        that span both sets.
    """

    graph: Graph = field(compare=False)
    x: tuple[Name, ...]
    y: tuple[Name, ...]
    outer: frozenset[Name]
    inner: frozenset[Name]
    roots: frozenset[Name]
    edges: tuple[Edge, ...]

    @cached_property
    def instruments(self) -> list[Instrument]:
        """Instruments, which give the effect under more assumptions, such as linearity."""
        return instruments(self.graph, self.x, self.y) if len(self.x) == len(self.y) == 1 else []

    @cached_property
    def measure(self) -> list[frozenset[Name]]:
        """Latent nodes whose measurement would make the effect identifiable.

        It lists the single nodes that would do, up to 100, or else one set with none to spare. It
        is empty if bidirected edges, which name no cause, leave a hedge whatever is measured.
        """
        graph, x, y, latents = self.graph, self.x, self.y, self.graph.latents

        def culprits(measured: Set[Name]) -> frozenset[Name] | None:
            found = find_hedge(graph, x, y, latents - measured)
            return found and (graph.flat.named(found[0]) & latents) - measured

        if culprits(latents) is not None:
            return []
        suspects, singles = set(culprits(set()) or ()), list[frozenset[Name]]()
        for node in progress(ordered(suspects), "Trying latent nodes"):
            if node in suspects and len(singles) < _MOST_SINGLES:
                if (others := culprits({node})) is None:
                    singles.append(frozenset([node]))
                else:
                    suspects &= others  # A node that does it alone is in every hedge.
        if singles:
            return singles
        enough: set[Name] = set()
        while more := culprits(enough):
            enough |= more
        for node in progress(ordered(enough), "Trying latent nodes"):
            if culprits(enough - {node}) is None:
                enough.remove(node)
        return [frozenset(enough)]

    def to_dict(self) -> dict[str, Any]:
        sets = {key: list(ordered(getattr(self, key))) for key in ("outer", "inner", "roots")}
        return sets | {
            "edges": [list(edge) for edge in self.edges],
            "instruments": [[node, list(ordered(given))] for node, given in self.instruments],
            "measure": [list(ordered(nodes)) for nodes in self.measure],
            "explanation": str(self),
        }

    @property
    def reason(self) -> str:
        """The hedge in plain words."""
        arrows, hidden = (
            _some([show(edge) for edge in self.edges if edge[1] == mark]) for mark in ("->", "<->")
        )
        treated, roots = _some(ordered(self.outer.intersection(self.x))), _some(ordered(self.roots))
        onward = ordered(self.roots.difference(self.y))
        return (
            f"Hidden causes tie {treated} to {roots} ({hidden}), and causal paths run through the "
            f"same nodes ({arrows}), so no data can tell the one from the other."
        ) + (f" From {_some(onward)} the doubt passes on to {_some(self.y)}." if onward else "")

    def __repr__(self) -> str:
        outer, inner = _some(ordered(self.outer)), _some(ordered(self.inner))
        lines = [self.reason, f"The hedge is {{{outer}}} over {{{inner}}}."]
        if self.measure:
            options = _some([braces(nodes) for nodes in self.measure], " or ")
            lines.append(f"Measuring {options} would make it identifiable.")
        if self.instruments:
            listed = _some(self.instruments, "; ")
            lines.append(f"If effects are linear, an instrument gives it: {listed}.")
        return "\n".join(lines)


def find_hedge(
    graph: Graph, x: tuple[Name, ...], y: tuple[Name, ...], latents: Set[Name]
) -> tuple[Nodes, Nodes] | None:
    """The outer and inner nodes of a hedge, or `None` if the effect is identifiable."""
    view = Projection(graph.flat, latents)
    treated, confounded = view.places(x), set[int]()
    for district in view.districts(treated, range(len(graph.nodes))):
        confounded |= district
    if len(confounded) == len(treated):
        return None
    causes = confounded.intersection(graph.flat.search(closure, PARENTS, y, x) or ())
    causes.difference_update(treated)
    return view.hedge(treated, causes, confounded) if causes else None


def explain(graph: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Hedge | None:
    """A hedge from which no node can be dropped, with its edges."""
    if not (found := find_hedge(graph, x, y, graph.latents)):
        return None
    view = Projection(graph.flat, graph.latents)
    treated = view.places(x)
    causes = set(view.places(graph.ancestors(y, not_past=x))).difference(treated)
    if len(nodes := view.observed(found[0])) <= _MOST_NODES_TO_SHRINK:
        for node in sorted(nodes):
            found = view.hedge(treated, causes, found[0] - {node}) or found
    outer, inner = (graph.flat.named(view.observed(each)) for each in found)

    local = graph.flat.named(found[0])
    edges = [edge for edge in graph.edges if local.issuperset(edge[::2])]
    projection = Graph(edges, local, latents=local - outer).latent_projection()
    roots = [node for node in ordered(inner) if inner.isdisjoint(projection.children(node))]
    arrows = _tree(roots, projection.parents, inner, outer)
    ties = _tree(roots[:1], projection.siblings, inner, outer)
    forest = [edge_between(a, "-", ">", b) for a, b in reversed(arrows)]
    forest += [edge_between(a, ">", ">", b) for a, b in ties]
    return Hedge(graph, x, y, outer, inner, frozenset(roots), tuple(forest))


def _tree(
    roots: list[Name], neighbours: Callable[[Name], Iterable[Name]], *layers: Set[Name]
) -> list[tuple[Name, Name]]:
    """Each node with the one from which it was reached, spanning each layer before the next."""
    queue, seen, links = roots[:], set(roots), []
    for layer in layers:
        for node in queue:
            for other in neighbours(node):
                if other in layer and other not in seen:
                    seen.add(other)
                    queue.append(other)
                    links.append((other, node))
    return links


def _some(things: Sequence[object], separator: str = ", ") -> str:
    more = f" and {len(things) - _MOST_TO_LIST:,} more" if len(things) > _MOST_TO_LIST else ""
    return separator.join(map(str, things[:_MOST_TO_LIST])) + more
