"""Adjustment sets, frontdoor sets and instruments."""

from typing import Any

import causalbridge as cb
from causalbridge.plugin import Claim, Unsupported, Watching, as_names, measured, watches
from causalbridge.queries.adjustment import AdjustmentSet, AdjustmentSets, IsAdjustmentSet
from causalbridge.queries.frontdoor import FrontdoorSet, FrontdoorSets
from causalbridge.queries.instruments import Instrument, Instruments
from causalbridge_pgmpy.calls.adjustment import in_order
from causalbridge_pgmpy.watches.subjects import graph_of


def inference(method: str) -> list[str]:
    homes = ("pgmpy.inference.CausalInference", "causalbridge_pgmpy.dropin.inference")
    return [f"{home}:CausalInference.{method}" for home in homes]


def node_set(found: Any) -> Any:
    return None if found is None else frozenset(as_names(found))


@watches(*inference("is_valid_adjustment_set"), *inference("is_valid_backdoor_adjustment_set"))
def is_valid(call: Any) -> Watching:
    graph = graph_of(call.self)
    z = measured(graph, call.Z if hasattr(call, "Z") else call.adjustment_set)
    valid = yield graph
    yield Claim(IsAdjustmentSet(call.X, call.Y, z), bool(valid))


@watches(*inference("get_minimal_adjustment_set"))
def get_minimal_adjustment_set(call: Any) -> Watching:
    found = yield graph_of(call.self)
    yield Claim(AdjustmentSet(call.X, call.Y), node_set(found))


@watches(*inference("get_all_backdoor_adjustment_sets"), none_on="No valid adjustment set")
def get_all_backdoor_sets(call: Any) -> Watching:
    found = yield graph_of(call.self)
    yield Claim(AdjustmentSets(call.X, call.Y), [] if found is None else in_order(found or [()]))


@watches(*inference("get_all_frontdoor_adjustment_sets"))
def get_all_frontdoor_sets(call: Any) -> Watching:
    found = yield graph_of(call.self)
    yield Claim(FrontdoorSets(call.X, call.Y), in_order(found))


@watches(*inference("is_valid_frontdoor_adjustment_set"))
def is_valid_frontdoor(call: Any) -> Watching:
    graph = graph_of(call.self)
    valid = yield graph
    yield _only_frontdoor_set(graph, call.X, call.Y, call.Z, valid)


def _only_frontdoor_set(graph: cb.Graph, x: Any, y: Any, z: Any, valid: bool) -> Claim:
    """To validate a set is to search with every other node excluded."""
    z = measured(graph, z)
    others = set(graph.observed).difference(as_names(x), as_names(y), z)
    return Claim(FrontdoorSet(x, y, include=z, exclude=others), node_set(z) if valid else None)


@watches(*inference("get_ivs"), *inference("get_conditional_ivs"))
def get_ivs(call: Any) -> Watching:
    if call.scaling_indicators:
        raise Unsupported("scaling indicators stand in for latent nodes")
    found = yield graph_of(call.self)
    pairs = found if isinstance(found, list) else [(node, ()) for node in as_names(found)]
    yield Claim(Instruments(call.X, call.Y), [Instrument(n, node_set(given)) for n, given in pairs])


@watches("pgmpy.identification.base:_BaseIdentification.identify")
def identify(call: Any) -> Watching:
    graph, method, variant = graph_of(call.causal_graph), _method(call.self), call.self.variant
    marked, exists = yield graph
    role, effect = method.lower(), (graph.treatments, graph.outcomes)
    name = f'{method}(variant="{variant}").identify' if variant else f"{method}().identify"
    if variant == "all":
        sets = in_order(each.get_role(role) for each in marked) if exists else []
        yield Claim(
            (AdjustmentSets if role == "adjustment" else FrontdoorSets)(*effect), sets, name
        )
    else:
        found = node_set(marked.get_role(role)) if exists else None
        yield Claim((AdjustmentSet if role == "adjustment" else FrontdoorSet)(*effect), found, name)


@watches("pgmpy.identification.base:_BaseIdentification.validate")
def validate(call: Any) -> Watching:
    graph, method = graph_of(call.causal_graph), _method(call.self)
    x, y, z = graph.treatments, graph.outcomes, call.causal_graph.get_role(method.lower())
    valid = yield graph
    if method == "Adjustment":
        yield Claim(IsAdjustmentSet(x, y, measured(graph, z)), bool(valid), "Adjustment.validate")
    else:
        yield _only_frontdoor_set(graph, x, y, z, valid)._replace(call="Frontdoor.validate")


def _method(identifier: Any) -> str:
    if (name := type(identifier).__name__) not in ("Adjustment", "Frontdoor"):
        raise Unsupported(f"causalbridge has no query for {name}")
    return name
