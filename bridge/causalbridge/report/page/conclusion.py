"""The answer, and what a reader should weigh before trusting it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from causalbridge.backends.registry import NATIVE
from causalbridge.graph.names import braces
from causalbridge.native.classes.adjustment import unsettled_reason
from causalbridge.native.classes.members import PATTERNS
from causalbridge.native.classes.patterns import listed
from causalbridge.report.page.findings import Findings
from causalbridge.report.page.numbers import Interval, bounded, figure, reach, share, span
from causalbridge.report.page.tables import name_of
from causalbridge.report.text import clipped, count

Status = Literal["holds", "caution", "problem", "note", "not done"]

_STABLE = 0.8


class Point(NamedTuple):
    section: str
    topic: str
    status: Status
    text: str


class Conclusion(NamedTuple):
    answer: str
    qualifiers: list[str]
    points: list[Point]

    @property
    def status(self) -> Status:
        """The worst of the points'."""
        found = {point.status for point in self.points}
        return "problem" if "problem" in found else "caution" if "caution" in found else "holds"


def conclude(found: Findings) -> Conclusion:
    answer, *rest = _answer(found) if found.estimand else _refusal(found)
    if found.learnt:
        rest.insert(0, "The graph was learnt from data, so this is only a hypothesis.")
    if found.test and found.test.rejected:
        rest = [f"Taken as it stands, it says: {answer}", *rest]
        answer = f"The data contradict the graph, so do not rely on it for the {found.effect}."
    parts = (_graph, _identification, _libraries, _estimates, _overlap, _tests, _sensitivity)
    return Conclusion(answer, rest, [point for part in parts for point in part(found)])


def _answer(found: Findings) -> Iterator[str]:
    estimand, estimate, effect = found.estimand, found.estimate, found.effect
    assert estimand
    the = "In the learnt graph, the" if found.learnt else "The"
    if estimand.strategy == "no_effect" and found.learnt:
        yield f"The learnt graph has no path for an {effect}."
        yield "The effect may still exist: a search can miss an edge, or point it the wrong way."
    elif estimand.strategy == "no_effect":
        yield f"In this graph there is no {effect}."
        yield "No causal path leads from the one to the other. That is not an estimate."
    elif estimate is None and found.shape:
        yield f"These data gave no estimate of the {effect}."
        yield found.gaps["estimate"]
    elif estimate is None:
        plain = estimand.strategy == "adjustment" and not estimand.adjustment
        yield f"{the} {effect} can be estimated {'with' if plain else 'by'} {name_of(estimand)}."
        yield "That holds if the graph is right. No data were given, so there is no estimate."
    elif not bounded(estimate.interval):
        yield f"These data do not pin down the {effect}: its interval has no bounds."
    else:
        text = f"{the} {effect} is estimated at {figure(estimate.value, estimate.interval)}"
        if estimate.interval and estimate.confidence:
            text += f" ({100 * estimate.confidence:g}% interval {span(estimate.interval)})"
        yield f"{text}."
        yield f"This is the a{estimate.question[1:]}. It holds if the graph is right."
        if estimate.interval and estimate.interval[0] <= 0 <= estimate.interval[1]:
            yield "The interval includes zero, so the data do not show the effect's sign."
    if estimand.strategy == "instrument":
        yield "An instrument also needs the effect to be linear and the same for every unit."


def _refusal(found: Findings) -> Iterator[str]:
    graph, effect = found.graph, found.effect
    match found.verdict:
        case "unsettled":
            yield f"The {'learnt ' * found.learnt}graph does not settle the {effect}."
            if found.possible and all(each.estimate for each in found.possible):
                values = reach(found.possible.values, _widest(found))
                yield f"It allows {count(len(found.possible), 'estimate')}: {values}."
            edges = listed(found.unsettled)
            yield (
                f"An expert or an experiment has to settle the direction of {edges}."
                if graph.kind in PATTERNS
                else f"An expert or an experiment has to settle {edges}, where the graph leaves "
                "room for a hidden confounder."
            )
        case "refused":
            z = found.refused
            asked = "The analysis that was asked for"
            asked = (
                asked if z is None else f"Adjusting for {clipped(braces(z)) if z else 'nothing'}"
            )
            yield f"{asked} does not give the {effect}."
            if found.identification:
                yield "The graph does identify the effect in another way."
        case "unidentifiable":
            yield f"The {effect} is not identifiable."
            yield "If the graph is right, no amount of data on what is observed would give it."
        case _:
            yield f"The {'learnt ' * found.learnt}graph gives no answer about the {effect}."


def _widest(found: Findings) -> Interval:
    intervals = [each.interval for each in found.possible or () if each.interval]
    return max(intervals, key=lambda ends: ends[1] - ends[0], default=None)


def _graph(found: Findings) -> Iterator[Point]:
    if found.learnt:
        text = "Learnt from data. No interval here allows for the doubt about the graph itself."
        if found.discovery and (shares := found.discovery.frequencies) is not None:
            edges = found.graph.edges
            shaky = sum(shares.get(edge, 0) < _STABLE for edge in edges)
            text += f" Edges found in under {_STABLE:.0%} of resamples: {shaky} of {len(edges)}."
        yield Point("graph", "Graph", "caution", text)
    if found.unmeasured:
        text = f"The data have no column for {braces(found.unmeasured)}, taken as unobserved."
        yield Point("graph", "Graph", "caution", text)
    if selected := found.graph.selected:
        text = (
            f"The rows were selected on {braces(selected)}. An estimate is of the effect among "
            "such rows, and may not carry over to those left out."
        )
        yield Point("graph", "Selection", "caution", text)


def _identification(found: Findings) -> Iterator[Point]:
    status: Status = "holds"
    if found.verdict == "unsettled":
        reason = unsettled_reason(found.graph, found.unsettled)
        status, text = "problem", f"Not identified, since {reason}."
    elif (estimand := found.estimand) is None:
        status, text = "problem", found.gaps["estimand"].partition("\n")[0]
    elif estimand.strategy == "no_effect":
        text = "The graph has no causal path from the treatment to the outcome."
    elif estimand.strategy == "instrument":
        status = "caution"
        text = f"By {estimand}, which needs the effect to be linear and the same for every unit."
    elif estimand.strategy == "formula":
        text = "By a formula of the do-calculus."
    elif estimand.strategy == "adjustment" and not estimand.adjustment:
        text = "The graph has no confounding path, so no adjustment is needed."
    else:
        text = f"By {estimand}."
    yield Point("identification", "Identification", status, text)


def _libraries(found: Findings) -> Iterator[Point]:
    rows = [row for row in found.rows if row.backend != NATIVE]
    made = [row for row in rows if row.status not in ("unsupported", "not_installed")]
    status: Status = "note"
    if not made:
        status = "not done"
        text = "No library at hand takes this graph." if rows else "None was asked."
    elif failed := [row for row in made if row.failed]:
        wrong = sum(row.verdict == "wrong" for row in failed)
        text = (
            f"Of {count(len(made), 'call')} to other libraries, {wrong} gave a wrong answer and "
            f"{len(failed) - wrong} crashed or timed out. The conclusion rests on none of them."
        )
    else:
        right = sum(row.verdict == "right" for row in made)
        status = "holds" if right == len(made) else "note"
        text = (
            f"Of {count(len(made), 'call')} to other libraries, {right} passed their checks, "
            "and none was wrong."
        )
    if absent := sorted({row.backend for row in rows if row.status == "not_installed"}):
        text += f" Not installed: {', '.join(absent)}."
    yield Point("libraries", "Libraries", status, found.gaps.get("libraries", text))


def _estimates(found: Findings) -> Iterator[Point]:
    if "estimate" in found.gaps:
        yield Point("estimates", "Estimate", "problem", found.gaps["estimate"])
    for warning in found.estimate.diagnostics.warnings if found.estimate else ():
        yield Point("overlap", "Support", "caution", warning)
    if (others := found.comparison) and len(others) > 1 and others[0].interval:
        values = reach((each.value for each in others.estimates), others[0].interval)
        text = f"The {len(others)} ways of estimating it give {values}, and their intervals"
        yield (
            Point("estimates", "Agreement", "holds", f"{text} share a value.")
            if others.agree
            else Point(
                "estimates",
                "Agreement",
                "caution",
                f"{text} share no value. Doubt the graph, or a model.",
            )
        )


def _overlap(found: Findings) -> Iterator[Point]:
    if found.estimate is None:
        return
    checks = found.estimate.diagnostics
    if checks.rows_dropped:
        text = (
            f"{checks.rows_dropped:,} of {checks.rows + checks.rows_dropped:,} rows lack a value "
            "and were left out."
        )
        yield Point(
            "overlap",
            "Missing values",
            "caution" if checks.rows_dropped > checks.rows / 9 else "note",
            text,
        )
    if checks.overlap and not checks.warnings:
        text = (
            f"The {checks.rows:,} rows are as precise as an experiment on "
            f"{checks.overlap.effective_rows:,.0f} would be."
        )
        yield Point("overlap", "Overlap", "holds", text)


def _tests(found: Findings) -> Iterator[Point]:
    if (test := found.test) is None:
        text = found.gaps.get("test", "There are no data to test it on.")
        yield Point("tests", "Test of the graph", "not done", text)
    elif test.rejected:
        yield Point("tests", "Test of the graph", "problem", test.headline)
    elif all(claim.p_value is None for claim in test.claims):
        yield Point("tests", "Test of the graph", "not done", test.headline)
    elif found.learnt:
        text = f"{test.headline} That says little if it was learnt from these same rows."
        yield Point("tests", "Test of the graph", "note", text)
    else:
        yield Point("tests", "Test of the graph", "holds", test.headline)


def _sensitivity(found: Findings) -> Iterator[Point]:
    if found.estimate and (hidden := found.estimate.diagnostics.sensitivity):
        text = (
            "To bring the effect to zero, a hidden confounder would have to explain "
            f"{share(hidden.robustness_value)} of the variance left in both {hidden.confounded}."
        )
        yield Point("confounder", "Hidden confounding", "note", text)
    if edits := found.edits:
        text = (
            f"{len(edits.edits):,} of {edits.tried:,} single changes to the graph would "
            "invalidate the analysis."
        )
        if lost := sum(not threat.identifiable for threat in edits.threats):
            at_least = "at least " * (len(edits.threats) < len(edits.edits))
            text += f" For {at_least}{lost:,} of them, no formula would give the effect."
        afresh = (threat.estimate for threat in edits.threats if threat.estimate)
        if values := [each.value for each in afresh if bounded(each.interval)]:
            like = edits.estimate.interval if edits.estimate else None
            text += f" New estimates under such changes give {reach(values, like)}."
        yield Point("edits", "Changes to the graph", "note", text)
