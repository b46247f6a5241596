"""Separation and equivalence."""

from typing import Any

from causalbridge.plugin import Claim, Watching, no_query, watches
from causalbridge.queries.equivalence import ConsistentExtension, Cpdag, Pag
from causalbridge.queries.separation import DSeparated, MinimalSeparator
from causalbridge_causallearn.graphs import from_library


def _methods(*names: str) -> list[str]:
    return [f"causallearn.graph.{c}:{c}.{name}" for c in ("Dag", "GeneralGraph") for name in names]


def _names(*nodes: Any) -> list[str]:
    return [node.get_name() for node in nodes]


def _separation(call: Any) -> DSeparated:
    return DSeparated(_names(call.node1), _names(call.node2), _names(*call.z))


@watches(*_methods("is_dseparated_from"))
def is_dseparated_from(call: Any) -> Watching:
    separated = yield from_library(call.self)
    yield Claim(_separation(call), bool(separated))


@watches(*_methods("is_dconnected_to"))
def is_dconnected_to(call: Any) -> Watching:
    connected = yield from_library(call.self)
    yield Claim(_separation(call), not connected)


@watches(*_methods("get_sepset"))
def get_sepset(call: Any) -> Watching:
    found = yield from_library(call.self)
    separator = None if found is None else frozenset(_names(*found))
    yield Claim(MinimalSeparator(*_names(call.node1, call.node2)), separator)


@watches("causallearn.utils.DAG2CPDAG:dag2cpdag")
def dag2cpdag(call: Any) -> Watching:
    found = yield from_library(call.G)
    yield Claim.of_graph(Cpdag(), lambda: from_library(found))


@watches("causallearn.utils.PDAG2DAG:pdag2dag")
def pdag2dag(call: Any) -> Watching:
    found = yield from_library(call.G)
    yield Claim.of_graph(ConsistentExtension(), lambda: from_library(found))


@watches("causallearn.utils.DAG2PAG:dag2pag")
def dag2pag(call: Any) -> Watching:
    found = yield from_library(call.dag).replace(latents=_names(*call.islatent))
    selected = _names(*getattr(call, "isselection", None) or ())
    yield Claim.of_graph(Pag(selected=selected), lambda: from_library(found).replace(kind="pag"))


@watches(*_methods("is_ancestor_of", "is_descendant_of"))
def others(call: Any) -> Watching:
    yield from no_query(call)
