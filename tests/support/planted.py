"""A backend with faults planted in it."""

import os
import time

from causalbridge.plugin import Backend, handles
from causalbridge.queries.adjustment import AdjustmentSet, IsAdjustmentSet
from causalbridge.queries.separation import DSeparated, MarkovBlanket
from tests.support.brute_force import Definitions

PLANTED = Backend("planted", "pytest", "pytest", ("json",), __name__)


@handles(IsAdjustmentSet, "forgets descendants")
def forgets_descendants(graph, query):
    if len(graph.edges) > 12:
        return query.answer(graph)
    truth = Definitions.of(graph)
    others = set(truth.proper_paths(query.x, query.y)) - set(truth.causal_paths(query.x, query.y))
    return not any(truth.is_open(path, query.z) for path in others)


@handles(DSeparated, "hangs on a collider")
def hangs(graph, query):
    if any(len(graph.parents(node)) > 1 for node in query.given):
        time.sleep(1000)
    return query.answer(graph)


@handles(DSeparated, "trips on a space")
def trips(graph, query):
    if any(" " in name for name in graph.nodes):
        raise SyntaxError("invalid name")
    return query.answer(graph)


@handles(AdjustmentSet, "depends on the hash seed")
def moody(graph, query):
    return query.answer(graph) if os.environ["PYTHONHASHSEED"] == "0" else None


@handles(MarkovBlanket, "slow on many nodes")
def slow(graph, query):
    time.sleep({8: 1.5, 7: 0.3}.get(len(graph.nodes), 0))
    return query.answer(graph)
