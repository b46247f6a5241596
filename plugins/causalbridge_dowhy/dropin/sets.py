"""Choose each set as DoWhy would, but in polynomial time, and find it whenever it exists."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, Literal, TypeAlias

from dowhy.causal_identifier.auto_identifier import (
    MAX_BACKDOOR_ITERATIONS,
    BackdoorAdjustment,
    identify_efficient_backdoor,
)

import causalbridge as cb
from causalbridge.plugin import Name
from causalbridge_dowhy.dropin.graphs import causal_nodes, in_order, is_class
from causalbridge_dowhy.graphs import to_library

Group: TypeAlias = Sequence[Name]
Set: TypeAlias = frozenset[Name]

_MINIMAL_SETS_TRIED = 100
# Each native set is the nearest of its kind to the outcome, which is what makes it efficient.
_EFFICIENT: dict[str, Literal["optimal", "minimal", "smallest"]] = {
    "efficient-adjustment": "optimal",
    "efficient-minimal-adjustment": "minimal",
    "efficient-mincost-adjustment": "smallest",
}


def backdoor_sets(graph: cb.Graph, x: Group, y: Group, method: str) -> list[Set]:
    """The sets that DoWhy lists for `method`."""
    smallest = cb.adjustment_set(graph, x, y, "smallest", criterion="backdoor")
    if smallest is None or is_class(graph):
        return [] if smallest is None else [smallest]
    if method == "minimal-adjustment":
        minimal = cb.adjustment_sets(graph, x, y, criterion="backdoor")
        ties = (z for z in islice(minimal, _MINIMAL_SETS_TRIED) if len(z) == len(smallest))
        return list(dict.fromkeys([smallest, *ties]))
    relevant = _connected(graph, [*x, *y]) - graph.descendants(x) - graph.latents - {*y}
    if method == "exhaustive-search":
        idle = frozenset(graph.nodes).difference(relevant, x, y)
        every = cb.adjustment_sets(graph, x, y, minimal=False, exclude=idle, criterion="backdoor")
        return list(dict.fromkeys([smallest, *islice(every, MAX_BACKDOOR_ITERATIONS)]))
    empty = [] if smallest else [smallest]
    if method == "maximal-adjustment":
        return list(dict.fromkeys([*empty, _maximal(graph, x, y, relevant)]))
    largest = [relevant] if cb.is_adjustment_set(graph, x, y, relevant) else []
    return list(dict.fromkeys([*empty, *largest, smallest]))


def efficient_sets(
    graph: cb.Graph, x: Group, y: Group, method: str, costs: Any, given: Group
) -> list[Set]:
    """The set of least variance among all, the minimal or the cheapest ones, if there is any."""
    found = cb.adjustment_set(graph, x, y, _EFFICIENT[method], include=given)
    if found is None or not costs or _EFFICIENT[method] != "smallest":
        return [] if found is None else [found]
    if len(x) > 1 or len(y) > 1 or is_class(graph):
        raise cb.QueryError("Costs need one treatment, one outcome and a DAG. Leave them out.")
    # DoWhy finds the cheapest cut well, but first lists every causal path, so leave it just one.
    simple = _without_effect(graph, x, y).add([(x[0], y[0])])
    arguments = list(x), list(y), list(simple.observed), BackdoorAdjustment(method), costs
    (cheapest,) = identify_efficient_backdoor(to_library(simple), *arguments, list(given))
    is_plain = isinstance(cheapest, dict)  # Before DoWhy 0.13.
    return [frozenset(cheapest["backdoor_set"] if is_plain else cheapest.adjustment_variables)]


def general_adjustment_set(graph: cb.Graph, x: Group, y: Group) -> Set | None:
    """The minimal set nearest to the treatment."""
    found = cb.adjustment_set(graph, x, y)
    if not found or is_class(graph):
        return found
    return cb.minimal_separator(_without_effect(graph, x, y), y, x)


def instruments(graph: cb.Graph, x: Group, y: Group) -> tuple[list[Name], list[Name]]:
    """Instruments that hold together, and what they must be given. Direct causes come first."""
    direct = {parent for name in x for parent in graph.parents(name)}
    free = [name for name, _ in cb.instruments(graph, x, y, conditional=False)]
    if len(nearest := direct.intersection(free)) >= len(x):
        return in_order(graph, nearest), []
    # Nothing separates a parent of the outcome from it, so often no search is needed.
    hopeless = graph.descendants(x).union(y, *map(graph.parents, y))
    if len(free) >= len(x) or hopeless.issuperset(graph.observed):
        return in_order(graph, free), []
    groups: dict[Set, list[Name]] = {frozenset(): []}
    for name, given in cb.instruments(graph, x, y):
        groups.setdefault(given, []).append(name)

    def merit(given: Set) -> tuple[int, bool, int]:
        return min(len(groups[given]), len(x)), not direct.isdisjoint(groups[given]), -len(given)

    best = max(groups, key=merit)
    return in_order(graph, groups[best]), in_order(graph, best)


def stage_sets(
    graph: cb.Graph, x: Group, mediators: Group, y: Group
) -> tuple[Set | None, Set | None]:
    """What to adjust for in the step to the mediators, and in the step from them."""
    # A confounder of the second step that the treatment moves leaves no natural effect defined.
    moved = graph.descendants(x).difference(x, y, mediators)
    return (
        cb.adjustment_set(graph, x, mediators, "smallest", criterion="backdoor"),
        cb.adjustment_set(graph, mediators, y, "smallest", exclude=moved),
    )


def only_direct_edges(graph: cb.Graph, x: Group, y: Group) -> cb.Graph:
    """A graph whose total effect is the direct one of `graph`. Other paths become confounding."""
    indirect = {(a, "->", b) for a in x for b in graph.children(a) if b not in y}
    return graph.replace(edges=[(e[0], "<->", e[2]) if e in indirect else e for e in graph.edges])


def _without_effect(graph: cb.Graph, x: Group, y: Group) -> cb.Graph:
    """The proper backdoor graph, with the nodes that may not be adjusted for as latent."""
    causal = causal_nodes(graph, x, y)
    first_steps = {(a, "->", b) for a in x for b in graph.children(a) if b in causal}
    return graph.replace(
        edges=[edge for edge in graph.edges if edge not in first_steps],
        latents=graph.latents | graph.descendants(causal).difference(x, y),
    )


def _connected(graph: cb.Graph, nodes: Group) -> Set:
    ancestors = graph.ancestors(nodes)
    return graph.descendants(ancestors.union(*map(graph.siblings, ancestors)))


def _maximal(graph: cb.Graph, x: Group, y: Group, relevant: Set) -> Set:
    if cb.is_adjustment_set(graph, x, y, relevant):
        return relevant
    kept = relevant & graph.ancestors([*x, *y])
    for name in in_order(graph, relevant - kept):
        wider = cb.adjustment_set(graph, x, y, include=kept | {name}, criterion="backdoor")
        kept = kept if wider is None else wider
    return kept
