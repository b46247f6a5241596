"""Why a way of identifying an effect fails, and what to do instead."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dowhy.causal_identifier import EstimandType

import causalbridge as cb
from causalbridge.plugin import Edge, Name, braces
from causalbridge_dowhy.dropin.graphs import causal_nodes, is_class
from causalbridge_dowhy.dropin.sets import Group, stage_sets

if TYPE_CHECKING:
    from causalbridge_dowhy.dropin.estimand import Estimand

_WAYS = {
    "backdoor": "backdoor set",
    "general_adjustment": "adjustment set",
    "frontdoor": "frontdoor set",
    "id": "formula",
    "iv": "observed instrument",
}


def why_not(estimand: Estimand, method: str) -> str:
    graph, x, y = estimand.graph, estimand.x, estimand.y
    effect = f"effect of {braces(x)} on {braces(y)}"
    if method == "mediation":
        return f"The natural {effect} is not identified: {_mediation_fault(graph, x, y)}."
    if estimand.estimand_type == EstimandType.NONPARAMETRIC_CDE:
        return (
            f"No set gives the controlled direct {effect}: a path besides the direct edge stays "
            "open whatever is held fixed. Measure the causes that the outcome shares with the "
            "treatment and the mediators."
        )
    if edges := cb.unsettled_edges(graph, x, y):
        return _unsettled(graph, effect, edges)
    lack = f"The {effect} has no {_WAYS.get(method, 'set')}"
    if method in ("backdoor", "general_adjustment"):
        lack += _open_path(graph, x, y)
    works = [way for way in _WAYS if way != "iv" and estimand.estimands.get(way) is not None]
    if works:
        return (
            f"{lack}. The {works[0]!r} estimand identifies it: leave method_name out to use that."
        )
    if graph.kind in ("mag", "pag"):
        return f"{lack} in this {graph.kind.upper()}. Give a DAG or ADMG to try the other ways."
    found = cb.identify(graph, x, y)
    if found.identifiable:
        return f"{lack}. It is identifiable: call identify_effect of causalbridge_dowhy."
    start = f"The {effect} is" if method == "id" else f"{lack}, and is"
    return f"{start} not identifiable. {found.hedge}"


def _open_path(graph: cb.Graph, x: Group, y: Group) -> str:
    """The path that stays open after adjusting for every earlier node that is measured."""
    if is_class(graph):
        return ""
    earlier = graph.ancestors([*x, *y]) - graph.descendants(x) - graph.latents - {*y}
    mistake = cb.adjustment_mistake(graph, x, y, earlier, criterion="backdoor")
    return f" (the path {mistake.path} stays open)" if mistake else ""


def _mediation_fault(graph: cb.Graph, x: Group, y: Group) -> str:
    mediators: list[Name] = [*(causal_nodes(graph, x, y) - graph.latents - {*y})]
    if not mediators:
        return "no measured node lies on a causal path between them. Ask for the total effect"
    first, second = stage_sets(graph, x, mediators, y)
    start, end = (x, mediators) if first is None else (mediators, y) if second is None else (x, y)
    return (
        f"the step from {braces(start)} to {braces(end)} is confounded"
        f"{_open_path(graph, start, end)}. Measure their common causes"
    )


def _unsettled(graph: cb.Graph, effect: str, edges: Sequence[Edge]) -> str:
    listed = ", ".join(" ".join(map(str, edge)) for edge in edges)
    mend = "Orient them with graph.orient(cause, effect), or try each way with cb.possible_effects."
    if graph.kind in ("mag", "pag"):
        mend = "Give a DAG or ADMG that says which way they point and where hidden causes lie."
    return (
        f"The {effect} is not identifiable: the graphs that this {graph.kind.upper()} stands for "
        f"disagree on it. These edges must be settled: {listed}. {mend}"
    )
