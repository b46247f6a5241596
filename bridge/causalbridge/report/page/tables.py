"""The rows of a page's tables and plots."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from causalbridge.backends.registry import NATIVE
from causalbridge.crosscheck.rows import Row
from causalbridge.graph.edges import show
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name
from causalbridge.native.estimation.estimand import Estimand
from causalbridge.native.paths import Path, paths
from causalbridge.report.checks import OUTCOMES, evidence, library
from causalbridge.report.page.findings import Findings
from causalbridge.report.page.numbers import Axis, Interval, bounded, share
from causalbridge.report.text import clipped, count

PATHS_READ = 500
_LONGEST_EXAMPLE = 12
_NAMES_SPELT = 8
_CONFOUNDER_SHARES = (0.01, 0.05, 0.1, 0.2, 0.4)


class Line(NamedTuple):
    """One estimate in a plot."""

    label: str
    detail: str
    value: float
    interval: Interval = None
    kind: str = "other"


def axis(lines: Iterable[Line]) -> Axis:
    """A value whose interval has no bounds says nothing, so it does not stretch the scale."""
    telling = (line for line in lines if bounded(line.interval))
    return Axis(end for line in telling for end in (line.value, *(line.interval or ())))


def estimates(found: Findings) -> list[Line]:
    """Ours, with the one that is reported first, and then the libraries'."""
    assert found.estimate
    ours = [
        Line(
            name_of(each.estimand),
            each.method.replace("_", " ") + ", the one reported" * (each is found.estimate),
            each.value,
            each.interval,
            "main" if each is found.estimate else "other",
        )
        for each in (found.comparison.estimates if found.comparison else [found.estimate])
    ]
    return ours + [
        Line(library(row), _short(row), row.answer, None, "library")
        for row in found.rows
        if _on_the_data(row) and row.backend != NATIVE and isinstance(row.answer, float)
    ]


def name_of(estimand: Estimand) -> str:
    """The estimand in a few words."""
    if estimand.strategy == "formula":
        return "a formula of the do-calculus"
    if estimand.strategy == "adjustment" and not estimand.adjustment:
        return "no adjustment"
    if estimand.strategy == "adjustment" and len(estimand.adjustment) > _NAMES_SPELT:
        return f"adjustment for {len(estimand.adjustment):,} variables"
    return clipped(str(estimand), 120)


def _on_the_data(row: Row) -> bool:
    """Libraries are also asked to estimate from a made-up model, where the answer is known."""
    return getattr(row.question, "data", None) is not None


def question(row: Row) -> str:
    where = " on the data" if _on_the_data(row) else " on a known linear model"
    return str(row.question) + where * (row.query == "estimate")


def _short(row: Row) -> str:
    """The option that selects the estimator, or with none, the call."""
    call = (row.call or "").split('"')[:2][-1]
    return call if row.verdict == "right" else f"{call} ({row.verdict})"


def possibilities(found: Findings) -> list[Line]:
    return [
        Line(
            f"if {', '.join(map(show, each.orientations))}",
            name_of(each.estimate.estimand) if each.estimate else "not identifiable",
            each.value,
            each.interval,
        )
        for each in found.possible or ()
    ]


def confounders(found: Findings) -> list[Line]:
    """How far the estimate could lie from the effect, for confounders of growing strength."""
    assert found.estimate and found.estimate.diagnostics.sensitivity
    value, hidden = found.estimate.value, found.estimate.diagnostics.sensitivity
    lines = []
    for strength in sorted({*_CONFOUNDER_SHARES, min(hidden.robustness_value, 0.999)}):
        bias, erases = hidden.bias(strength, strength), strength == hidden.robustness_value
        detail, kind = ("just enough to reach zero", "main") if erases else ("", "other")
        lines.append(Line(share(strength), detail, value, (value - bias, value + bias), kind))
    return lines


def remedies(found: Findings) -> list[Line]:
    """The present estimate, and that of each remedy for a wrong graph."""
    if not (found.edits and (now := found.edits.estimate)):
        return []
    return [Line("the graph as it is", "", now.value, now.interval, "main")] + [
        Line(
            str(first.edit) + f", or {count(len(rest), 'other change')}" * bool(rest),
            clipped(first.advice, 90),
            first.estimate.value,
            first.estimate.interval,
        )
        for first, *rest in found.edits.groups
        if first.estimate
    ]


def spurious_paths(found: Findings) -> tuple[list[Path], bool]:
    """The paths that the adjustment has to block, shortest first; and whether those are all."""
    estimand = found.estimand
    if not (estimand and estimand.strategy == "adjustment" and found.graph.kind in CAUSAL):
        return [], True

    listed = list(islice(paths(found.graph, found.x, found.y, estimand.adjustment), PATHS_READ))
    complete = len(listed) < PATHS_READ
    examples = (path for path in listed if complete or len(path.nodes) <= _LONGEST_EXAMPLE)
    spurious = [path for path in examples if path.kind != "causal"]
    return sorted(spurious, key=lambda path: len(path.nodes)), complete


def tally(rows: Sequence[Row]) -> dict[str, Counter[str]]:
    """For each library, how many calls came to each outcome."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in sorted(rows, key=library):
        if row.backend != NATIVE:
            counts[library(row)][row.outcome] += 1
    return counts


def faults(rows: Sequence[Row]) -> list[list[Row]]:
    """The calls that were not right, worst first. Those that fail alike go together."""
    alike: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in rows:
        if row.backend != NATIVE and row.outcome in OUTCOMES[:-1]:
            alike[row.outcome, library(row), evidence(row)].append(row)
    return sorted(alike.values(), key=lambda group: OUTCOMES.index(group[0].outcome))


def by_question(rows: Sequence[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[question(row)].append(row)
    return grouped


def imbalances(found: Findings) -> list[tuple[Name, float, float]]:
    """Each covariate with its imbalance before and after adjusting, the worst first."""
    balance = (found.estimate and found.estimate.diagnostics.balance) or {}
    sizes = [(name, abs(gap.before), abs(gap.after)) for name, gap in balance.items()]
    return sorted(sizes, key=lambda size: (-round(size[2], 2), -size[1]))
