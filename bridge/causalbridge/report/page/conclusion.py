"""The answer, and what a reader should weigh before trusting it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from causalbridge.backends.registry import NATIVE
from causalbridge.graph.edges import show
from causalbridge.graph.names import braces
from causalbridge.report.page.findings import Findings
from causalbridge.report.page.numbers import figure, share, span
from causalbridge.report.text import clipped, count

Status = Literal["holds", "caution", "problem", "note", "not done"]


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
    answer, *qualifiers = _answer(found)
    if found.test and found.test.rejected:
        qualifiers.insert(0, "The data contradict the graph, so do not rely on this as it stands.")
    if found.discovery:
        qualifiers.append(
            "The graph was learnt from data and is a hypothesis. So is all that follows from it."
        )
    parts = (_graph, _identification, _libraries, _estimates, _overlap, _tests, _sensitivity)
    return Conclusion(answer, qualifiers, [point for part in parts for point in part(found)])


def _answer(found: Findings) -> Iterator[str]:
    estimand, estimate, effect = found.estimand, found.estimate, found.effect
    if found.unsettled:
        yield f"The graph leaves the {effect} open."
        if found.possible and all(each.estimate for each in found.possible):
            low, high = map(figure, found.possible.bounds)
            yield f"It allows {count(len(found.possible), 'estimate')}, from {low} to {high}."
        edges = clipped(", ".join(map(show, found.unsettled)))
        yield f"An expert or an experiment has to settle {edges}."
    elif found.refused is not None:
        yield f"Adjusting for {clipped(braces(found.refused))} does not give the {effect}."
    elif estimand is None:
        yield f"This graph does not give the {effect}."
        if found.identification is not None and not found.identification.identifiable:
            yield "It is not identifiable: no amount of data on these variables would settle it."
    elif estimand.strategy == "no_effect":
        yield f"In this graph there is no {effect}."
        yield "No causal path joins them. That is read from the graph, and is not an estimate."
    elif estimate is None:
        how = "" if estimand.strategy == "formula" else f" by {clipped(str(estimand))}"
        yield f"The {effect} can be estimated{how}."
        yield "The data gave no estimate." if found.shape else "No data were given."
    else:
        text = f"The {effect} is estimated at {figure(estimate.value, estimate.interval)}"
        if not (estimate.interval and estimate.confidence):
            yield f"{text}."
        else:
            yield f"{text} ({100 * estimate.confidence:g}% interval {span(estimate.interval)})."
            if estimate.interval[0] <= 0 <= estimate.interval[1]:
                yield "The interval includes zero, so the data do not show the effect's sign."
        yield f"This is the a{estimate.question[1:]}. It holds if the graph is right."


def _graph(found: Findings) -> Iterator[Point]:
    if found.discovery:
        text = "Learnt from data. No interval here allows for the doubt about the graph itself."
        yield Point("graph", "Graph", "caution", text)
    if found.unmeasured:
        text = f"The data has no column for {braces(found.unmeasured)}, taken as unobserved."
        yield Point("graph", "Graph", "note", text)
    if selected := found.graph.selected:
        text = (
            f"The rows were selected on {braces(selected)}. Nothing here corrects for that, so "
            "the effect may be biased, and may not carry over to those left out."
        )
        yield Point("graph", "Selection", "caution", text)


def _identification(found: Findings) -> Iterator[Point]:
    status: Status = "holds"
    if (estimand := found.estimand) is None:
        status, text = "problem", found.gaps["estimand"].partition("\n")[0]
    elif estimand.strategy == "no_effect":
        text = "The graph has no causal path from the treatment to the outcome."
    elif estimand.strategy == "instrument":
        status = "caution"
        text = f"By {estimand}, which needs the effect to be linear and the same for every unit."
    elif estimand.strategy == "formula":
        text = "By a formula of the do-calculus. No adjustment set would do."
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
        text = "No library is installed that takes this graph." if rows else "None was asked."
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
    yield Point("libraries", "Libraries", status, found.gaps.get("libraries", text))


def _estimates(found: Findings) -> Iterator[Point]:
    if "estimate" in found.gaps:
        yield Point("estimates", "Estimate", "problem", found.gaps["estimate"])
    for warning in found.estimate.diagnostics.warnings if found.estimate else ():
        yield Point("overlap", "Support", "caution", warning)
    if (others := found.comparison) and len(others) > 1 and others[0].interval:
        values = [each.value for each in others.estimates]
        reach = span((min(values), max(values)), others[0].interval)
        text = f"{len(others)} ways of estimating it give {reach}, and their intervals"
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
        text = found.gaps.get("test", "The graph was not tested, as there are no data.")
        yield Point("tests", "Test of the graph", "not done", text)
    elif test.rejected:
        yield Point("tests", "Test of the graph", "problem", test.headline)
    elif all(claim.p_value is None for claim in test.claims):
        yield Point("tests", "Test of the graph", "not done", test.headline)
    elif found.discovery:
        text = f"{test.headline} That says little if it was learnt from these same rows."
        yield Point("tests", "Test of the graph", "note", text)
    else:
        yield Point("tests", "Test of the graph", "holds", test.headline)


def _sensitivity(found: Findings) -> Iterator[Point]:
    if found.estimate and (hidden := found.estimate.diagnostics.sensitivity):
        text = (
            "To bring the effect to zero, one would have to explain "
            f"{share(hidden.robustness_value)} of the variance left in both {hidden.confounded}."
        )
        yield Point("confounder", "Hidden confounder", "note", text)
    if edits := found.edits:
        text = (
            f"{len(edits.edits):,} of {edits.tried:,} single changes to the graph would "
            "invalidate the analysis."
        )
        if values := [threat.estimate.value for threat in edits.threats if threat.estimate]:
            reach = span(
                (min(values), max(values)), edits.estimate.interval if edits.estimate else None
            )
            text += f" Those that were re-estimated give {reach}."
        if lost := sum(not threat.identifiable for threat in edits.threats):
            at_least = "At least " * (len(edits.threats) < len(edits.edits))
            text += f" {at_least}{lost:,} would leave the effect unidentifiable."
        yield Point("edits", "Wrong graph", "note", text)
