"""Find the edits that spoil an analysis, with their remedies and their cost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from causalbridge.errors import DataError, LimitError, NotIdentifiable, QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, braces
from causalbridge.native.adjustment import adjustment_mistake
from causalbridge.native.edits import Edit, sort_edits
from causalbridge.native.estimation.estimand import (
    Estimand,
    Wish,
    causal_graph,
    choose_estimand,
    estimand_mistake,
)
from causalbridge.native.formula_faults import formula_fault
from causalbridge.native.fragility import EdgeSensitivity, Threat
from causalbridge.native.identification import identify
from causalbridge.native.paths import Path, directed_path
from causalbridge.progress import progress

if TYPE_CHECKING:
    from causalbridge.native.estimation.result import Estimate

MOST_NODES = 2_000
_TRIALS_A_THREAT = 10
_MOST_TO_EVALUATE = 12  # Nodes in a graph on whose models two formulas are told apart by value.
_DOUBT = {"discovered": 0, None: 1, "expert": 2}


def edge_sensitivity(graph: Graph, wish: Wish, limit: int) -> EdgeSensitivity:
    """Decide the edits, and work out the `limit` nearest to x and y of those that matter."""
    if len(graph.nodes) > MOST_NODES:
        raise LimitError(
            f"The graph has {len(graph.nodes):,} nodes, and the limit for trying every edit is "
            f"{MOST_NODES:,}. Remove nodes that are no ancestors of the treatment or outcome."
        )
    notes = []
    if graph.kind not in CAUSAL:
        notes.append(
            f"The edits are made to one member of the {graph.kind.upper()}, which is in .graph. "
            "The estimand holds in every member, but another may have other weak points."
        )
        graph = causal_graph(graph, wish)
    estimand = choose_estimand(graph, wish)
    count, edits, doubtful = sort_edits(graph, estimand)
    nearness, fault = _nearness(graph, estimand), _fault_finder(estimand)
    trials = sorted(doubtful, key=nearness)[: _TRIALS_A_THREAT * limit]
    edits += [edit for edit in progress(trials, "Trying edits") if fault(edit.apply(graph))]
    edits.sort(key=nearness)
    threats = []
    for edit in progress(edits[:limit], "Finding remedies"):
        found = fault(edited := edit.apply(graph))
        assert found
        threats.append(Threat(edit, *found, _remedy(edited, wish)))
    further = "that lie further from the treatment and outcome"
    if untried := len(doubtful) - len(trials):
        notes.append(f"Not tried: {untried:,} edits {further}. Raise limit= to try them.")
    if len(edits) > limit:
        notes.append(
            f"Only listed in .edits, with no remedy: {len(edits) - limit:,} edits {further}. "
            "Raise limit= to work them out."
        )
    if spared := list(graph.origins.values()).count("experiment"):
        notes.append(f"Edges from experiments ({spared:,}) were neither removed nor reversed.")
    if estimand.strategy == "formula" and len(graph.nodes) > _MOST_TO_EVALUATE:
        notes.append("An edit counts if it changes the formula, though the two may be equal.")
    ranked = _ranked(threats)
    return EdgeSensitivity(graph, estimand, None, count - untried, (*edits,), ranked, (*notes,))


def with_estimates(
    found: EdgeSensitivity, estimate: Callable[[Estimand], Estimate], most: int
) -> EdgeSensitivity:
    """`found` with its own estimate, and one for each of the `most` first remedies."""
    present, notes = estimate(found.estimand), list(found.notes)
    remedies = {threat.advice: threat.remedy for threat in found.threats if threat.remedy}
    estimates, failures = {}, []
    for advice, remedy in progress(list(remedies.items())[:most], "Estimating"):
        try:
            estimates[advice] = estimate(remedy)
        except (DataError, LimitError, QueryError) as error:
            failures.append(f"for {remedy}: {error}")
    if failures:
        notes.append(f"Remedies with no estimate: {len(failures):,}. For one, {failures[0]}")
    if len(remedies) > most:
        notes.append(
            f"Only {most:,} of {len(remedies):,} remedies were estimated, those of the edits "
            "nearest to the treatment and outcome. Raise estimates= for more."
        )
    threats = [
        replace(threat, estimate=new, shift=new.value - present.value)
        if (new := estimates.get(threat.advice))
        else threat
        for threat in found.threats
    ]
    return replace(found, estimate=present, threats=_ranked(threats), notes=tuple(notes))


def _ranked(threats: list[Threat]) -> tuple[Threat, ...]:
    """Those with no remedy come first, and then the largest shifts. Ties keep their order."""
    return tuple(
        sorted(threats, key=lambda t: (t.identifiable, bool(t.remedy), -abs(t.shift or 0)))
    )


def _nearness(graph: Graph, estimand: Estimand) -> Callable[[Edit], tuple[int, int]]:
    """A sort key: the steps from an edit's ends to x or y, and then how doubtful its edge is."""
    steps: dict[Name, int] = dict.fromkeys((*estimand.x, estimand.y), 0)
    queue = list(steps)
    for node in queue:
        for _, _, other in graph.incident(node):
            if other not in steps:
                steps[other] = steps[node] + 1
                queue.append(other)
    steps = dict.fromkeys(graph.nodes, len(graph.nodes)) | steps
    return lambda edit: (steps[edit.edge[0]] + steps[edit.edge[2]], _DOUBT[edit.origin])


def _fault_finder(estimand: Estimand) -> Callable[[Graph], tuple[str, Path | None] | None]:
    """A function that says why `estimand` fails in a graph, if it does."""
    x, y = estimand.x, estimand.y
    formula = estimand.formula if estimand.strategy == "formula" else None

    def fault(graph: Graph) -> tuple[str, Path | None] | None:
        match estimand.strategy:
            case "adjustment":
                mistake = adjustment_mistake(graph, x, y, estimand.adjustment)
                return (str(mistake), mistake.path) if mistake else None
            case "no_effect":
                path = directed_path(graph, x, y)
                return (f"a causal path appears: {path}", path) if path else None
            case "formula":
                if not (found := identify(graph, x, y)):
                    return f"no formula separates the effect of {braces(x)} from confounding", None
                assert formula
                if found.formula == formula:
                    return None
                reason: str | None = "the formula changes"
                if len(graph.nodes) <= _MOST_TO_EVALUATE:
                    reason = formula_fault(graph, found.effect, formula)
            case _:
                reason = estimand_mistake(graph, estimand)
        return (reason, None) if reason else None

    return fault


def _remedy(graph: Graph, wish: Wish) -> Estimand | None:
    try:
        return choose_estimand(graph, Wish(wish.x, wish.y, gappy=wish.gappy))
    except NotIdentifiable:
        return None
