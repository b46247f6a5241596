"""The answer that leads a report: what to adjust for, or what to do instead."""

from itertools import islice

from causalbridge.crosscheck.battery import Effect
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, braces
from causalbridge.native.adjustment import adjustment_set, adjustment_sets, obstacle
from causalbridge.native.frontdoor import frontdoor_set
from causalbridge.native.instruments import instruments
from causalbridge.queries.base import describe


def headline(graph: Graph, effect: Effect) -> list[str]:
    x, y = effect
    title = f"Effect of {', '.join(map(str, x))} on {', '.join(map(str, y))}"
    if graph.kind not in CAUSAL:
        return [title]
    sets = list(islice(adjustment_sets(graph, x, y), 4))
    lines = _adjust(graph, effect, sets) if sets else _do_otherwise(graph, effect)
    if graph.descendants(x).isdisjoint(y):
        lines.append("No causal path leads from the treatment to the outcome: the effect is zero.")
    if marked := (graph.adjusted | graph.selected).difference(x, y):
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
    lines = ["no adjustment set exists", f"This path stays open: {obstacle(graph, *effect)}"]
    if mediators := frontdoor_set(graph, *effect):
        lines.append(f"Use the frontdoor set {braces(mediators)}")
    if found := instruments(graph, *effect):
        lines.append(f"Instruments, if the effect is linear: {describe(found)}")
    return lines


def _given_marks(graph: Graph, effect: Effect, marked: frozenset[Name]) -> str:
    kept = adjustment_set(graph, *effect, include=marked)
    result = "no set is valid" if kept is None else f"adjust for {braces(kept)}"
    return f"The graph marks {braces(marked)} as adjusted or selected. With those given, {result}."
