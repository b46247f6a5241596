"""How an analysis depends on its graph: the edits that spoil it, their remedies and their cost."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from causalbridge.errors import DataError, LimitError, NotIdentifiable, QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, braces, ordered
from causalbridge.native.adjustment import adjustment_mistake, causal_nodes
from causalbridge.native.classes import adjustment as classes
from causalbridge.native.classes.members import PATTERNS, class_of
from causalbridge.native.edits import Edit, sort_edits
from causalbridge.native.estimation.estimand import Estimand, Wish, _mistake, choose_estimand
from causalbridge.native.formula_faults import formula_fault
from causalbridge.native.identification import identify
from causalbridge.native.paths import Path, directed_path
from causalbridge.progress import progress

if TYPE_CHECKING:
    from causalbridge.native.estimation.result import Estimate

MOST_NODES = 2_000
_TRIALS_A_THREAT = 10
_MOST_TO_EVALUATE = 12  # Nodes in a graph on whose models two formulas are told apart by value.
_SHOWN_GROUPS, _SHOWN_EDITS = 6, 3
_DOUBT = {"discovered": 0, None: 1, "expert": 2}


@dataclass(frozen=True)
class Threat:
    """An edit under which the estimand is no longer the effect.

    Attributes
    ----------
    reason, path
        Why not. The path, if one shows it, runs in the edited graph.
    remedy
        What `cb.estimate` would use in the edited graph, if anything.
    estimate, shift
        The remedy's estimate, and that less the present one. They need data.
    """

    edit: Edit
    reason: str
    path: Path | None
    remedy: Estimand | None
    estimate: Estimate | None = None
    shift: float | None = None

    @property
    def identifiable(self) -> bool:
        """Whether the edited graph alone gives the effect. An instrument needs more."""
        return self.remedy is not None and self.remedy.strategy != "instrument"

    @cached_property
    def advice(self) -> str:
        if self.remedy is None:
            return "the effect is not identifiable"
        if self.remedy.strategy == "no_effect":
            return "there is no effect"
        return f"use {self.remedy}" + ("" if self.identifiable else ", if effects are linear")

    def to_dict(self) -> dict[str, Any]:
        return _edit_dict(self.edit) | {
            "reason": self.reason,
            "path": self.path and str(self.path),
            "identifiable": self.identifiable,
            "remedy": self.remedy and _estimand_dict(self.remedy),
            "advice": self.advice,
            "estimate": self.estimate and self.estimate.value,
            "shift": self.shift,
        }

    def __str__(self) -> str:
        return f"{self.edit}: {self.reason}; then {self.advice}"


@dataclass(frozen=True, repr=False, eq=False)
class EdgeSensitivity:
    """The single edits to a graph that would invalidate an estimand.

    Attributes
    ----------
    graph
        The DAG or ADMG that was edited.
    estimand, estimate
        What is at stake, and with data its value.
    tried, edits
        How many edits were decided, and those that invalidate the estimand.
    threats
        Those edits, each with its witness and remedy, the gravest first.
    notes
        Whatever was left out, and why.
    """

    graph: Graph
    estimand: Estimand
    estimate: Estimate | None
    tried: int
    edits: tuple[Edit, ...]
    threats: tuple[Threat, ...]
    notes: tuple[str, ...]

    @property
    def groups(self) -> list[list[Threat]]:
        """The threats that share each remedy, the gravest first."""
        groups: dict[str, list[Threat]] = {}
        for threat in self.threats:
            groups.setdefault(threat.advice, []).append(threat)
        return list(groups.values())

    @property
    def headline(self) -> str:
        x, y = ", ".join(map(str, self.estimand.x)), self.estimand.y
        value = f" ({self.estimate.value:.4g})" if self.estimate else ""
        stake = (
            f"the finding that {x} has no effect on {y}"
            if self.estimand.strategy == "no_effect"
            else f"the effect of {x} on {y} by {self.estimand}{value}"
        )
        return f"{len(self.edits):,} of {self.tried:,} single edits would invalidate {stake}."

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON holds it."""
        return {
            "x": list(self.estimand.x),
            "y": self.estimand.y,
            "estimand": _estimand_dict(self.estimand),
            "estimate": self.estimate and self.estimate.value,
            "tried": self.tried,
            "edits": list(map(_edit_dict, self.edits)),
            "threats": [threat.to_dict() for threat in self.threats],
            "notes": list(self.notes),
        }

    def __iter__(self) -> Iterator[Threat]:
        return iter(self.threats)

    def __repr__(self) -> str:
        lines, groups = [self.headline], self.groups
        for group in groups[:_SHOWN_GROUPS]:
            first, more = group[0], len(group) - _SHOWN_EDITS
            moved = f": {first.estimate.value:.4g} ({first.shift:+.3g})" if first.estimate else ""
            lines.append(f"  {first.advice[0].upper()}{first.advice[1:]}{moved}, after")
            lines += [f"    {threat.edit}: {threat.reason}" for threat in group[:_SHOWN_EDITS]]
            lines += [f"    or {more:,} more"] if more > 0 else []
        if rest := sum(map(len, groups[_SHOWN_GROUPS:])):
            lines.append(f"  See .threats for {rest:,} more, with other remedies.")
        return "\n".join([*lines, *self.notes])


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
        graph, wish = _settled(graph, wish)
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
        threats.append(Threat(edit, *found, _remedy(edited, estimand)))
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


def _settled(graph: Graph, wish: Wish) -> tuple[Graph, Wish]:
    """A member of the class, and a wish for an estimand that all members share."""
    members, x, y = class_of(graph), wish.x, (wish.y,)
    if edges := members.unsettled(x, y):
        reason = classes.unsettled_reason(graph, edges)
        raise NotIdentifiable(f"No estimand is at stake: {reason}. {classes.how_to_settle(graph)}")
    if graph.kind not in PATTERNS and (wish.adjustment or causal_nodes(members.member, x, y)):
        z = wish.adjustment
        z = ordered(classes.adjustment_set(graph, x, y, "optimal") or ()) if z is None else z
        if mistake := classes.adjustment_mistake(graph, x, y, z):
            raise NotIdentifiable(
                f"Adjusting for {braces(z)} does not give the effect in this {graph.kind.upper()}: "
                f"{mistake}. Choose another set, or state the graph as a DAG or ADMG."
            )
        wish = replace(wish, adjustment=z)
    return members.member, wish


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
                return mistake and (str(mistake), mistake.path)
            case "no_effect":
                path = directed_path(graph, x, y)
                return path and (f"a causal path appears: {path}", path)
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
                reason = _mistake(graph, estimand)
        return (reason, None) if reason else None

    return fault


def _remedy(graph: Graph, estimand: Estimand) -> Estimand | None:
    try:
        return choose_estimand(graph, Wish(estimand.x, estimand.y))
    except NotIdentifiable:
        return None


def _edit_dict(edit: Edit) -> dict[str, Any]:
    return {"action": edit.action, "edge": list(edit.edge), "origin": edit.origin}


def _estimand_dict(estimand: Estimand) -> dict[str, Any]:
    sets = {key: list(getattr(estimand, key)) for key in ("adjustment", "mediators", "instruments")}
    return {"strategy": estimand.strategy, **sets, "text": str(estimand)}
