"""DoWhy's separation, adjustment sets, frontdoor sets and instruments."""

from functools import lru_cache
from typing import Any

from causalbridge import Graph
from causalbridge.plugin import Name, Unsupported, handles, measured, needs, single, subsets
from causalbridge.queries.adjustment import AdjustmentSet, AdjustmentSets, IsAdjustmentSet
from causalbridge.queries.frontdoor import FrontdoorSet
from causalbridge.queries.instruments import Instrument, Instruments
from causalbridge.queries.separation import DSeparated
from causalbridge_dowhy.graphs import causal_model, to_library

Nodes = frozenset[Name]

_BACKDOOR = "by Pearl's backdoor criterion"


@handles(DSeparated, "graph.check_dseparation")
def check_dseparation(graph: Graph, query: DSeparated) -> bool:
    check = needs("dowhy.graph:check_dseparation")
    return bool(check(to_library(graph), list(query.x), list(query.y), list(query.given)))


@handles(
    IsAdjustmentSet,
    "graph.check_valid_backdoor_set",
    definition={"criterion": "blocking"},
    note="it tests only that backdoor paths are blocked, and leaves descendants to its callers",
)
def check_valid_backdoor_set(graph: Graph, query: IsAdjustmentSet) -> bool:
    check, z = needs("dowhy.graph:check_valid_backdoor_set"), measured(graph, query.z)
    return bool(check(to_library(graph), list(query.x), list(query.y), z)["is_dseparated"])


def _estimand(graph: Graph, query: Any, **options: Any) -> Any:
    estimand = _identified(graph.nodes, graph.edges, graph, query.x, query.y, **options)
    if estimand.no_directed_path:
        raise Unsupported("it stops on finding no causal path")
    return estimand


@lru_cache(maxsize=8)
def _identified(_nodes: Any, _edges: Any, graph: Graph, x: Any, y: Any, **options: Any) -> Any:
    """One call answers four queries. Order is part of the key, as it can change DoWhy's answer."""
    return causal_model(graph, x, y).identify_effect(**options)


def backdoor_set(estimand: Any) -> Nodes | None:
    # Its getter gives an empty list for "none" too.
    found = estimand.estimands.get("backdoor") is not None
    return frozenset(estimand.get_backdoor_variables()) if found else None


def _handle_backdoor(call: str, prefer: str, **options: Any) -> None:
    @handles(
        AdjustmentSet, call, definition={"criterion": "backdoor", "prefer": prefer}, note=_BACKDOOR
    )
    def find(graph: Graph, query: AdjustmentSet) -> Nodes | None:
        return backdoor_set(_estimand(graph, query, **options))


def _related(graph: Graph, nodes: tuple[Name, ...]) -> Nodes:
    return graph.descendants(graph.ancestors(nodes))


def _exhaustive_effort(graph: Graph, query: Any) -> float:
    pool = _related(graph, query.x + query.y) - graph.descendants(query.x) - graph.latents
    return subsets(len(pool), 2e-3)


def _efficient_effort(graph: Graph, query: AdjustmentSet) -> float:
    """Under these methods, DoWhy lists every backdoor set for each stage of a frontdoor path."""
    mediated = FrontdoorSet(query.x, query.y).answer(graph)
    return _exhaustive_effort(graph, query) if mediated else 0


def _handle_efficient(method: str, prefer: str) -> None:
    @handles(
        AdjustmentSet,
        f'identify_effect(method_name="{method}")',
        definition={"prefer": prefer},
        effort=_efficient_effort,
    )
    def find(graph: Graph, query: AdjustmentSet) -> Nodes | None:
        single(query)
        try:
            return backdoor_set(_estimand(graph, query, method_name=method))
        except ValueError as error:
            if "does not exist" in str(error):
                return None
            if "Conditions to guarantee" in str(error):
                raise Unsupported("it declines where it cannot promise an optimal set") from None
            raise


_handle_backdoor("identify_effect()", "any")
_handle_backdoor(
    'identify_effect(method_name="minimal-adjustment")',
    "smallest",
    method_name="minimal-adjustment",
)
_handle_backdoor(
    'identify_effect(method_name="maximal-adjustment")', "any", method_name="maximal-adjustment"
)
_handle_backdoor("identify_effect(optimize_backdoor=True)", "any", optimize_backdoor=True)
_handle_efficient("efficient-adjustment", "optimal")
_handle_efficient("efficient-minimal-adjustment", "minimal")
_handle_efficient("efficient-mincost-adjustment", "smallest")


@handles(AdjustmentSet, "identify_effect().get_general_adjustment_variables")
def general_adjustment(graph: Graph, query: AdjustmentSet) -> Nodes | None:
    needs("dowhy.causal_identifier:IdentifiedEstimand.get_general_adjustment_variables")
    estimand = _estimand(graph, query)
    found = estimand.estimands.get("general_adjustment") is not None
    return frozenset(estimand.get_general_adjustment_variables()) if found else None


def _exhaustive_definition(graph: Graph, query: AdjustmentSets) -> dict[str, Any]:
    unrelated = set(graph.observed) - _related(graph, query.x + query.y)
    return {"criterion": "backdoor", "minimal": False, "exclude": unrelated}


@handles(
    AdjustmentSets,
    'identify_effect(method_name="exhaustive-search")',
    definition=_exhaustive_definition,
    note=f"every set {_BACKDOOR}, of nodes that depend on x or y",
    effort=_exhaustive_effort,
)
def exhaustive_search(graph: Graph, query: AdjustmentSets) -> list[Nodes]:
    sets = _estimand(graph, query, method_name="exhaustive-search").backdoor_variables.values()
    return list(dict.fromkeys(map(frozenset, sets)))


@handles(FrontdoorSet, "identify_effect().get_frontdoor_variables")
def frontdoor(graph: Graph, query: FrontdoorSet) -> Nodes | None:
    return frozenset(_estimand(graph, query).get_frontdoor_variables()) or None


def _instrument_definition(graph: Graph, query: Instruments) -> dict[str, Any]:
    idle = set(graph.observed).difference(graph.ancestors(query.x), query.y)
    return {"conditional": False, "exclude": idle}


@handles(
    Instruments,
    "identify_effect().get_instrumental_variables",
    definition=_instrument_definition,
    note="unconditional instruments that cause the treatment",
)
def instrumental_variables(graph: Graph, query: Instruments) -> list[Instrument]:
    found = _estimand(graph, query).get_instrumental_variables()
    return [Instrument(node, frozenset()) for node in sorted(found)]
