"""Covariate adjustment in a graph of any kind (Perković et al. 2017 and 2018).

When no edge at x is unsettled, every member has the same effect and the same distributions, so a
set that is valid in one member is valid in all. When one is unsettled, no set is valid in all.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from causalbridge.errors import QueryError, require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, Names, as_names, ordered
from causalbridge.native import adjustment
from causalbridge.native.adjustment import CRITERIA, Criterion, Mistake, Preference
from causalbridge.native.classes.members import PATTERNS, GraphClass, class_of
from causalbridge.native.classes.patterns import listed
from causalbridge.native.paths import Path

_NOTHING = frozenset[Name]()


def is_adjustment_set(
    graph: Graph, x: Names, y: Names, z: Names, criterion: Criterion = "adjustment"
) -> bool:
    members = class_of(graph, x := as_names(x), y := as_names(y), z := _collected(z))
    barred = _barred(members, x, y, criterion)
    valid = adjustment.is_adjustment_set(members.member, x, y, z, criterion)
    return valid and barred is not None and barred.isdisjoint(z)


def adjustment_set(
    graph: Graph,
    x: Names,
    y: Names,
    prefer: Preference = "minimal",
    include: Sequence[Name] = (),
    exclude: Names = (),
    criterion: Criterion = "adjustment",
) -> frozenset[Name] | None:
    x, y, exclude = as_names(x), as_names(y), _collected(exclude)
    members = class_of(graph, x, y, include, exclude)
    if barred := _barred(members, x, y, criterion):
        exclude = (*barred.difference(include), *exclude)
    found = adjustment.adjustment_set(members.member, x, y, prefer, include, exclude, criterion)
    return found if barred is not None and barred.isdisjoint(include) else None


def adjustment_sets(
    graph: Graph,
    x: Names,
    y: Names,
    minimal: bool = True,
    include: Names = (),
    exclude: Names = (),
    criterion: Criterion = "adjustment",
) -> Iterator[frozenset[Name]]:
    xs, ys, inside, outside = graph.flat.checked(x, y, include, exclude)
    members = class_of(graph, xs, ys, inside, outside) if minimal else class_of(graph)
    barred = _barred(members, xs, ys, criterion)
    if barred is None or not barred.isdisjoint(inside):
        return iter(())
    limits = inside, barred.union(outside), criterion
    return adjustment.adjustment_sets(members.member, xs, ys, minimal, *limits)


def adjustment_mistake(
    graph: Graph, x: Names, y: Names, z: Names, criterion: Criterion = "adjustment"
) -> Mistake | None:
    """What is wrong with adjusting for z in some member, or `None` if nothing is in any."""
    xs, ys, zs = graph.flat.checked(x, y, z)
    members = class_of(graph, xs, ys, zs)
    barred = _barred(members, xs, ys, criterion)
    if barred is None:
        reason = unsettled_reason(graph, members.unsettled(xs, ys))
        return Mistake("unsettled", reason, members.unsettled_path(xs, ys))
    mistake = adjustment.adjustment_mistake(members.member, xs, ys, zs, criterion)
    if mistake and mistake.path and graph.kind not in CAUSAL:
        path = members.path(mistake.path.nodes)
        supposed = [edge for edge in mistake.path.edges if edge not in path.edges]
        condition = f"if {listed(supposed)}, then " if supposed else ""
        return replace(mistake, message=condition + mistake.message, path=path)
    if not mistake and (doubtful := barred.intersection(zs)):
        role = "the treatment" if criterion == "backdoor" else "a mediator or the outcome"
        return Mistake("descendant", f"{ordered(doubtful)[0]} may be a descendant of {role}")
    return mistake


def obstacle(graph: Graph, x: Sequence[Name], y: Sequence[Name]) -> Path | None:
    """When no set exists though no edge is unsettled: a path that stays open."""
    members = class_of(graph, x, y)
    path = adjustment.obstacle(members.member, x, y)
    return members.path(path.nodes) if path and graph.kind not in CAUSAL else path


def unsettled_reason(graph: Graph, edges: Sequence[Edge]) -> str:
    if graph.kind in PATTERNS:
        return f"the effect depends on the direction of {listed(edges)}"
    return f"the graph does not rule out a hidden confounder at {listed(edges)}"


def how_to_settle(graph: Graph) -> str:
    if graph.kind in PATTERNS:
        return (
            "Settle each such edge by expert knowledge or an experiment, and make it an arrow "
            "(Graph.orient does). cb.possible_effects gives the effect for each choice."
        )
    return (
        "An experiment would settle it, or a measured cause of the treatment that has no edge to "
        "the other end. If you know that nothing is hidden there, state the graph as a DAG or ADMG."
    )


def _barred(
    members: GraphClass, x: Sequence[Name], y: Sequence[Name], criterion: Criterion
) -> frozenset[Name] | None:
    """The nodes that other members may forbid; or `None` if no set is valid in all of them."""
    if criterion == "adjustment" and members.graph.kind != "pag":
        return None if members.unsettled(x, y) else _NOTHING
    if members.graph.kind in CAUSAL:
        return _NOTHING
    require_choice("criterion", criterion, CRITERIA)
    if criterion == "blocking":
        raise QueryError(
            "The criterion 'blocking' is defined only on a DAG or an ADMG. "
            "Choose 'adjustment' or 'backdoor'."
        )
    if members.unsettled(x, y):
        return None
    roots = x if criterion == "backdoor" else adjustment.causal_nodes(members.possible, x, y)
    return members.possible_descendants(roots).difference(x, y)


def _collected(names: Names) -> Collection[Name]:
    """`names` in a form that can be read twice, without the cost of putting them in order."""
    return names if isinstance(names, (tuple, list, set, frozenset)) else as_names(names)
