"""A graph put to data: its claims tested, corrected for their number, and the worst first."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from causalbridge.errors import DataError, LimitError
from causalbridge.formats.tables import find_columns, select_columns
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, Names, as_names, braces
from causalbridge.native.claim_gaps import excused
from causalbridge.native.claim_tests import Claim, Tester
from causalbridge.native.claims import Basis, Implications
from causalbridge.native.discovery.dataset import Floats
from causalbridge.native.discovery.preparation import prepare
from causalbridge.native.discovery.settings import CustomTest
from causalbridge.native.separation import Independence
from causalbridge.progress import progress

CORRECTIONS = {
    "holm": "Holm's correction",
    "bonferroni": "Bonferroni's correction",
    "fdr": "Benjamini and Hochberg's correction",
    "none": "no correction",
}
MOST_CLAIMS = 1_000_000
_ENOUGH_CONFIRMED = 20
_SHOWN = 8


@dataclass(frozen=True, repr=False)
class GraphTest:
    """What the data say of the independencies that a graph implies.

    Attributes
    ----------
    claims
        Each statement with its test: the violations by their size, then the rest by p-value.
    unmeasured
        The nodes that had no column, and so were taken as latent.
    notes
        Whatever was left out or set aside, and why.
    """

    claims: tuple[Claim, ...]
    alpha: float
    correction: str
    basis: Basis
    rows: int
    unmeasured: tuple[Name, ...]
    notes: tuple[str, ...]
    backend: str = "native"

    @property
    def violations(self) -> tuple[Claim, ...]:
        return tuple(claim for claim in self.claims if claim.violated)

    @property
    def rejected(self) -> bool:
        """Whether the data contradict the graph."""
        return bool(self.violations)

    @property
    def fisher_c(self) -> float | None:
        """The p-value of Fisher's C. It needs independent tests, which the basis "parents" has."""
        return fisher_c(c.p_value for c in self.claims) if self.basis == "parents" else None

    @property
    def headline(self) -> str:
        if not self.claims:
            return "The graph implies no independence among the columns, so they cannot test it."
        if not (tested := sum(claim.p_value is not None for claim in self.claims)):
            return "The rows are too few to test any independence that the graph implies."
        verdict = "contradict" if self.rejected else "do not contradict"
        return (
            f"The data {verdict} the graph: {len(self.violations):,} of {tested:,} implied "
            f"independencies fail at the level {self.alpha:g}, with {CORRECTIONS[self.correction]}."
        )

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON holds it."""
        return vars(self) | {
            "claims": [claim.to_dict() for claim in self.claims],
            "unmeasured": list(self.unmeasured),
            "notes": list(self.notes),
            "rejected": self.rejected,
            "fisher_c": self.fisher_c,
        }

    def __iter__(self) -> Iterator[Claim]:
        return iter(self.claims)

    def __repr__(self) -> str:
        lines, violations = [self.headline], self.violations
        lines += [f"  {claim}" for claim in violations[:_SHOWN]]
        if len(violations) > _SHOWN:
            lines.append(f"  See .violations for {len(violations) - _SHOWN:,} more.")
        if violations:
            lines.append("Each points to a missing or reversed edge, or a hidden confounder.")
        if (combined := self.fisher_c) is not None:
            lines.append(f"Fisher's C gives p = {combined:.2g}.")
        return "\n".join([*lines, *self.notes])


def implications(graph: Graph, table: pd.DataFrame) -> Implications:
    found = Implications(graph, find_columns(table, graph.observed))
    if len(found.nodes) < min(len(graph.observed), 2):
        raise DataError(
            f"The data has a column for {len(found.nodes)} of the graph's observed nodes, and a "
            "test needs two. Name the columns as the nodes are named."
        )
    return found


def statements(implied: Implications, basis: Basis) -> list[Independence]:
    pairs = math.comb(len(implied.nodes), 2)
    listed = progress(implied.listed(basis), "Finding independencies")
    if pairs > MOST_CLAIMS or len(found := list(islice(listed, MOST_CLAIMS + 1))) > MOST_CLAIMS:
        raise LimitError(
            f"There are over {MOST_CLAIMS:,} pairs or statements to test. Give fewer columns."
        )
    return found


def tester(
    table: pd.DataFrame,
    asked: Iterable[Independence],
    test: str | CustomTest | None,
    categorical: Names | None = None,
) -> Tester:
    """Tests on the columns that are `asked` about. The others may hold anything."""
    names = dict.fromkeys(name for x, y, given in asked for name in (x, y, *given))
    if categorical is not None:
        categorical = [n for n in select_columns(table, as_names(categorical)) if n in names]
    return Tester(prepare(select_columns(table, as_names(set(names))), None, categorical), test)


def corrected(claims: Sequence[Claim], alpha: float, correction: str) -> list[Claim]:
    """The claims with their adjusted p-values and verdicts, the worst first."""
    tested = sorted((c for c in claims if c.p_value is not None), key=lambda c: c.p_value or 0)
    adjusted = _adjusted(np.array([claim.p_value for claim in tested]), correction).tolist()
    judged = [
        replace(claim, adjusted=p_value, violated=p_value <= alpha)
        for claim, p_value in zip(tested, adjusted, strict=True)
    ]
    return _worst_first(judged) + [claim for claim in claims if claim.p_value is None]


def despite_gaps(
    claims: list[Claim], implied: Implications, table: pd.DataFrame
) -> tuple[list[Claim], list[str]]:
    """The claims, less the violations that may be the fault of missing values; and a note."""
    kept = excused(claims, implied, table)
    withdrawn = sum(old is not new for old, new in zip(claims, kept, strict=True))
    note = (
        f"Not counted: {withdrawn:,} that failed, but that need not hold in the rows without "
        "gaps, since the gaps depend on other columns."
    )
    return (_worst_first(kept), [note]) if withdrawn else (claims, [])


def confirmed(
    claims: list[Claim], tests: Tester, alpha: float, correction: str
) -> tuple[list[Claim], list[str]]:
    """The claims, less the violations that may be the fault of the test; and notes on that."""
    claims, suspects = claims[:], sum(claim.violated for claim in claims)
    # The second test bears the same correction, so the level holds if either test is sound.
    share = {"none": len(claims), "fdr": suspects}.get(correction, 1) / len(claims)
    stand = withdrawn = 0
    for place in progress(range(suspects), "Confirming"):
        if stand == _ENOUGH_CONFIRMED:
            break
        second = tests.second_opinion(claims[place], alpha * share)
        stands = second is None or second <= alpha * share
        claims[place] = replace(claims[place], second_p_value=second, violated=stands)
        stand, withdrawn = stand + stands, withdrawn + (not stands)
    notes = []
    if withdrawn:
        notes.append(
            f"Not counted: {withdrawn:,} that failed a test which assumes straight lines, no "
            "outliers or full tables, but passed one which does not. They follow the violations "
            "in .claims."
        )
    if stand + withdrawn < suspects:
        notes.append(f"Only the {stand} largest violations were confirmed by a second test.")
    return _worst_first(claims), notes


def remarks(claims: Sequence[Claim], unmeasured: Sequence[Name], rows: int) -> Iterator[str]:
    if unmeasured:
        yield f"Taken as latent, for want of a column: {braces(unmeasured)}."
    if untested := sum(claim.p_value is None for claim in claims):
        yield f"Not tested, for want of rows: {untested:,}."
    if any(claim.rows < rows for claim in claims):
        yield "Each test leaves out the rows that lack one of its values."


def fisher_c(p_values: Iterable[float | None], floor: float = 1e-300) -> float | None:
    """The p-value of independent tests taken together (Shipley 2000)."""
    from scipy.special import chdtrc

    logs = [math.log(max(p_value, floor)) for p_value in p_values if p_value is not None]
    return float(chdtrc(2 * len(logs), -2 * sum(logs))) if logs else None


def _worst_first(claims: list[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda c: (not c.violated, -c.violated * (c.effect_size or 0)))


def _adjusted(ascending: Floats, correction: str) -> Floats:
    count = len(ascending)
    rank = np.arange(1, count + 1)
    match correction:
        case "holm":
            ascending = np.maximum.accumulate(ascending * rank[::-1])
        case "fdr":
            ascending = np.minimum.accumulate((ascending * count / rank)[::-1])[::-1]
        case "bonferroni":
            ascending = ascending * count
    return np.minimum(ascending, 1)
