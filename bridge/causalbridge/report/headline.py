"""The answer that leads a report: what to adjust for, or what to do instead."""

from itertools import islice

from causalbridge.crosscheck.battery import Effect
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, braces, ordered
from causalbridge.native.classes.adjustment import (
    adjustment_set,
    adjustment_sets,
    how_to_settle,
    obstacle,
    unsettled_reason,
)
from causalbridge.native.classes.identification import identify
from causalbridge.native.classes.members import class_fault, class_of
from causalbridge.native.frontdoor import frontdoor_set
from causalbridge.native.instruments import instruments
from causalbridge.queries.base import describe


def headline(graph: Graph, effect: Effect) -> list[str]:
    x, y = effect
    title = f"Effect of {', '.join(map(str, x))} on {', '.join(map(str, y))}"
    if fault := class_fault(graph, x, y, effects=True):
        return [f"{title}: this graph gives no answer", f"  {fault}"]
    sets = list(islice(adjustment_sets(graph, x, y), 4))
    lines = _adjust(graph, effect, sets) if sets else _do_otherwise(graph, effect)
    if class_of(graph, x, y).possible_descendants(x).isdisjoint(y):
        lines.append("No causal path leads from the treatment to the outcome: the effect is zero.")
    marked = (graph.adjusted | graph.selected).difference(x, y)
    if marked and not class_fault(graph):
        lines.append(_given_marks(graph, effect, marked))
    return [f"{title}: {lines[0]}", *(f"  {line}" for line in lines[1:])]


def _adjust(graph: Graph, effect: Effect, sets: list[frozenset[Name]]) -> list[str]:
    lines = [f"adjust for {braces(sets[0])}" if sets[0] else "no adjustment is needed"]
    if others := sets[1:3]:
        lines.append(f"Also minimal: {describe(others)}{'; and more' if sets[3:] else ''}")
    if (best := adjustment_set(graph, *effect, "optimal")) and best != sets[0]:
        lines.append(f"Most precise: {braces(best)}")
    return lines


def _do_otherwise(graph: Graph, effect: Effect) -> list[str]:
    members = class_of(graph, *effect)
    if edges := members.unsettled(*effect):
        return [
            f"no adjustment set exists, as {unsettled_reason(graph, edges)}",
            f"This path may be causal, or may not: {members.unsettled_path(*effect)}",
            how_to_settle(graph),
        ]
    lines = ["no adjustment set exists"]
    if path := obstacle(graph, *effect):
        lines.append(f"This path stays open: {path}")
    if graph.kind in CAUSAL or identify(graph, *effect):
        if mediators := frontdoor_set(members.member, *effect):
            lines.append(f"Use the frontdoor set {braces(mediators)}")
        elif graph.kind not in CAUSAL and set(effect[1]) & members.possible_descendants(effect[0]):
            lines.append("A formula holds in the whole class: see causalbridge identify")
    if graph.kind in CAUSAL and (found := instruments(graph, *effect)):
        lines.append(f"Instruments, if the effect is linear: {describe(found)}")
    return lines


def _given_marks(graph: Graph, effect: Effect, marked: frozenset[Name]) -> str:
    kept = adjustment_set(graph, *effect, include=ordered(marked))
    result = "no set is valid" if kept is None else f"adjust for {braces(kept)}"
    return f"The graph marks {braces(marked)} as adjusted or selected. With those given, {result}."
