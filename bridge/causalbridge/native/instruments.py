"""Instrumental variables, conditional ones too (Henckel, Buttenschoen and Maathuis 2024).

With the effect's own edges cut, a valid instrument is separated from the outcome, and yet is
connected to the treatment. Neither it nor what is given may lie downstream of those edges.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Name, Names, braces, ordered
from causalbridge.native.adjustment import first_causal_edges
from causalbridge.native.paths import directed_path, open_path
from causalbridge.native.separation import d_separated, minimal_separator
from causalbridge.progress import progress

Effect: TypeAlias = Literal["total", "direct"]
"""The total effect of x on y, or the coefficient of the edge x -> y in a linear model."""


class Instrument(NamedTuple):
    instrument: Name
    given: frozenset[Name]

    def __str__(self) -> str:
        return f"{self.instrument}" + (f" given {braces(self.given)}" if self.given else "")


def instruments(
    graph: Graph, x: Names, y: Names, conditional: bool = True, effect: Effect = "total"
) -> list[Instrument]:
    """Each observed node that is an instrument given some of its own and y's ancestors.

    Whether any set at all would serve a node is NP-hard to tell. But if the effect has an
    instrument, it has one of these (van der Zander, Textor and Liskiewicz 2015).
    """
    xs, ys = graph.flat.checked(x, y)
    graph.flat.require_effect(xs, ys)
    edges = _effect_edges(graph, xs, ys, effect)
    barred = graph.descendants([head for _, _, head in edges]).union(xs)
    cut = graph.remove(edges).replace(latents=graph.latents | barred)
    # Open paths with nothing given run up to a common ancestor, or across one bidirected edge.
    with_x, with_y = _connected(graph, xs), _connected(cut, ys)

    def usable(candidates: frozenset[Name]) -> tuple[Name, ...]:
        return ordered(candidates.difference(cut.latents, ys))

    def conditional_ones() -> Iterator[Instrument]:
        inseparable = {other for outcome in ys for _, _, other in cut.incident(outcome)}
        for node in progress(usable(with_y - inseparable), "instruments"):
            given = minimal_separator(cut, node, ys)
            if given is not None and not d_separated(graph, node, xs, given):
                yield Instrument(node, given)

    found = [Instrument(node, frozenset()) for node in usable(with_x - with_y)]
    return [*found, *conditional_ones()] if conditional else found


def instrument_mistake(
    graph: Graph, x: Names, y: Names, instrument: Name, given: Names = (), effect: Effect = "total"
) -> str | None:
    """Why `instrument` is not one, with a path where there is one to show; or `None`."""
    xs, ys, _, conditioned = graph.flat.checked(x, y, instrument, given)
    edges = _effect_edges(graph, xs, ys, effect)
    for node in (instrument, *conditioned):
        if node in graph.latents:
            return f"{node} is latent, so it cannot be measured"
        if path := directed_path(graph, [head for _, _, head in edges], node):
            where = f": {path}" if path.marks else ""
            return f"{node} lies on or downstream of the causal path to the outcome{where}"
    if d_separated(graph, instrument, xs, conditioned):
        return f"{Instrument(instrument, frozenset(conditioned))} is independent of the treatment"
    if path := open_path(graph.remove(edges), instrument, ys, conditioned):
        return f"{instrument} reaches the outcome other than through the effect: {path}"
    return None


def _effect_edges(
    graph: Graph, xs: tuple[Name, ...], ys: tuple[Name, ...], effect: Effect
) -> list[Edge]:
    edges = first_causal_edges(graph, xs, ys)
    return edges if effect == "total" else [edge for edge in edges if edge[2] in ys]


def _connected(graph: Graph, nodes: tuple[Name, ...]) -> frozenset[Name]:
    ancestors = graph.ancestors(nodes)
    return graph.descendants(ancestors.union(*map(graph.siblings, ancestors)))
