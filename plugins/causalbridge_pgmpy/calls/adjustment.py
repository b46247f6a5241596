"""pgmpy's adjustment sets, frontdoor sets and instruments."""

from typing import Any

from causalbridge import Graph
from causalbridge.plugin import (
    Name,
    Unsupported,
    as_names,
    handles,
    measured,
    needs,
    single,
    subsets,
)
from causalbridge.queries.adjustment import AdjustmentSet, AdjustmentSets, IsAdjustmentSet
from causalbridge.queries.frontdoor import FrontdoorSet, FrontdoorSets
from causalbridge.queries.instruments import Instrument, Instruments
from causalbridge_pgmpy.graphs import bare, causal_inference

Nodes = frozenset[Name]

_BACKDOOR: dict[str, Any] = {
    "definition": {"criterion": "backdoor"},
    "note": "by Pearl's backdoor criterion",
}
_EDGE = "for the coefficient of the edge from x to y"


def _inference(graph: Graph, method: str) -> Any:
    needs(f"pgmpy.inference:CausalInference.{method}")
    return getattr(causal_inference(graph), method)


def _identify(method: str, variant: str | None, graph: Graph, query: Any) -> tuple[Any, bool]:
    identifier = needs(f"pgmpy.identification:{method}")(variant=variant)
    single(query)
    return identifier.identify(_with_roles(graph, query))  # type: ignore[no-any-return]


def _with_roles(graph: Graph, query: Any) -> Any:
    theirs = bare(graph)
    theirs.with_role("exposures", list(query.x), inplace=True)
    theirs.with_role("outcomes", list(query.y), inplace=True)
    return theirs


@handles(IsAdjustmentSet, "CausalInference.is_valid_adjustment_set")
def is_valid_adjustment_set(graph: Graph, query: IsAdjustmentSet) -> bool:
    valid = _inference(graph, "is_valid_adjustment_set")
    return bool(valid(list(query.x), list(query.y), measured(graph, query.z)))


@handles(IsAdjustmentSet, "CausalInference.is_valid_backdoor_adjustment_set", **_BACKDOOR)
def is_valid_backdoor_set(graph: Graph, query: IsAdjustmentSet) -> bool:
    valid = _inference(graph, "is_valid_backdoor_adjustment_set")
    return bool(valid(*single(query), measured(graph, query.z)))


@handles(IsAdjustmentSet, "Adjustment.validate", **_BACKDOOR)
def validate(graph: Graph, query: IsAdjustmentSet) -> bool:
    identifier = needs("pgmpy.identification:Adjustment")()
    theirs = _with_roles(graph, query)
    theirs.with_role("adjustment", measured(graph, query.z), inplace=True)
    return bool(identifier.validate(theirs))


@handles(AdjustmentSet, "CausalInference.get_minimal_adjustment_set")
def get_minimal_adjustment_set(graph: Graph, query: AdjustmentSet) -> Nodes | None:
    found = _inference(graph, "get_minimal_adjustment_set")(*single(query))
    return None if found is None else frozenset(found)


# It lists all of these kinds among its `supported_graph_types`.
@handles(
    AdjustmentSet,
    'Adjustment(variant="minimal").identify',
    kinds=("dag", "admg", "pdag", "cpdag", "mag"),
)
def identify_minimal(graph: Graph, query: AdjustmentSet) -> Nodes | None:
    marked, found = _identify("Adjustment", "minimal", graph, query)
    return frozenset(marked.get_role("adjustment")) if found else None


@handles(
    AdjustmentSets,
    "CausalInference.get_all_backdoor_adjustment_sets",
    definition={"criterion": "backdoor"},
    note="the minimal sets, by Pearl's backdoor criterion",
    effort=lambda graph, query: subsets(
        len(set(graph.observed) - graph.descendants(query.x)), 1e-4
    ),
)
def get_all_backdoor_sets(graph: Graph, query: AdjustmentSets) -> list[Nodes]:
    try:
        found = _inference(graph, "get_all_backdoor_adjustment_sets")(*single(query))
    except ValueError as error:
        if "No valid adjustment set" in str(error):
            return []
        raise
    return in_order(found or [()])  # No sets at all is its way to say that the empty set will do.


@handles(
    AdjustmentSets,
    'Adjustment(variant="all").identify',
    definition={"criterion": "backdoor", "minimal": False},
    note="every set, by Pearl's backdoor criterion",
    effort=lambda graph, query: subsets(len(graph.ancestors(query.x + query.y)) - 2, 1e-3),
)
def identify_all(graph: Graph, query: AdjustmentSets) -> list[Nodes]:
    marked, _ = _identify("Adjustment", "all", graph, query)
    return in_order(each.get_role("adjustment") for each in marked)


def _frontdoor_effort(graph: Graph, query: Any) -> float:
    return subsets(len(graph.observed) - 2, 2e-3)


@handles(FrontdoorSet, "Frontdoor().identify", effort=_frontdoor_effort)
def identify_frontdoor(graph: Graph, query: FrontdoorSet) -> Nodes | None:
    marked, found = _identify("Frontdoor", None, graph, query)
    return frozenset(marked.get_role("frontdoor")) if found else None


@handles(FrontdoorSets, 'Frontdoor(variant="all").identify', effort=_frontdoor_effort)
def identify_all_frontdoor(graph: Graph, query: FrontdoorSets) -> list[Nodes]:
    marked, found = _identify("Frontdoor", "all", graph, query)
    return in_order(each.get_role("frontdoor") for each in marked) if found else []


@handles(
    FrontdoorSets,
    "CausalInference.get_all_frontdoor_adjustment_sets",
    effort=lambda graph, query: _frontdoor_effort(graph, query) / 10,
)
def get_all_frontdoor_sets(graph: Graph, query: FrontdoorSets) -> list[Nodes]:
    return in_order(_inference(graph, "get_all_frontdoor_adjustment_sets")(*single(query)))


@handles(
    Instruments,
    "CausalInference.get_ivs",
    definition={"effect": "direct", "conditional": False},
    note=f"unconditional instruments, {_EDGE}",
)
def get_ivs(graph: Graph, query: Instruments) -> list[Instrument]:
    found = _inference(graph, "get_ivs")(*_edge(graph, query))
    return [Instrument(node, frozenset()) for node in sorted(found)]


@handles(
    Instruments, "CausalInference.get_conditional_ivs", definition={"effect": "direct"}, note=_EDGE
)
def get_conditional_ivs(graph: Graph, query: Instruments) -> list[Instrument]:
    found = _inference(graph, "get_conditional_ivs")(*_edge(graph, query))
    return sorted(Instrument(node, frozenset(given)) for node, given in found)


def _edge(graph: Graph, query: Instruments) -> tuple[Name, Name]:
    x, y = single(query)
    if x not in graph.parents(y):
        raise Unsupported(f"its instruments are {_EDGE}, and there is no such edge")
    return x, y


def in_order(sets: Any) -> list[Nodes]:
    found = (frozenset(as_names(nodes)) for nodes in sets)
    return sorted(found, key=lambda nodes: (len(nodes), sorted(map(str, nodes))))
