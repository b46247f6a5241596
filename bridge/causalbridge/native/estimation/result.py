"""An estimate, and several side by side."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any, NamedTuple

import pandas as pd

from causalbridge.graph.names import Name
from causalbridge.native.estimation.contrast import assignments
from causalbridge.native.estimation.diagnostics import Diagnostics
from causalbridge.native.estimation.estimand import Estimand


class Subgroup(NamedTuple):
    """The effect among the rows with one value, or one quarter, of an effect modifier."""

    modifier: Name
    group: str
    rows: int
    value: float
    interval: tuple[float, float] | None


@dataclass(frozen=True, repr=False, eq=False)
class Estimate:
    """The estimated effect of treatments on an outcome.

    Attributes
    ----------
    value, standard_error, interval, confidence
        All but `value` are `None` if no interval was asked for.
    estimand
        How the effect is identified: `.strategy`, `.adjustment`, `.mediators`, `.instruments`,
        `.formula` and `.reason`.
    method, reason, assumptions
        The estimator, why it was used, and what it assumes beyond the graph.
    treatment_values, control_values
        What is compared. A treatment that is in neither rises by one unit.
    effects
        Each row's fitted effect, under the table's index, if the method models the outcome.
    subgroups
        The effect within the groups of each effect modifier.
    """

    value: float
    standard_error: float | None
    interval: tuple[float, float] | None
    confidence: float | None
    estimand: Estimand
    method: str
    reason: str
    assumptions: tuple[str, ...]
    target: str
    treatment_values: Mapping[Name, Any]
    control_values: Mapping[Name, Any]
    outcome_value: Any
    diagnostics: Diagnostics
    effects: pd.Series | None = None
    subgroups: tuple[Subgroup, ...] = ()

    @property
    def question(self) -> str:
        """What was estimated, in words."""
        rising = [str(name) for name in self.estimand.x if name not in self.treatment_values]
        changes = [f"one more unit of {' and '.join(rising)}"] if rising else []
        if self.treatment_values:
            changes += [
                f"{assignments(self.treatment_values)} against {assignments(self.control_values)}"
            ]
        y = self.estimand.y
        outcome = y if self.outcome_value is None else f"P({y} = {self.outcome_value})"
        among = "" if self.target == "average" else f", among the {self.target}"
        return f"Average effect on {outcome} of {', and '.join(changes)}{among}"

    def to_dict(self) -> dict[str, Any]:
        """The estimate as JSON holds it. An endless interval has null for its ends."""
        estimand = {k: v for k, v in vars(self.estimand).items() if k != "graph"}
        formula = self.estimand.formula
        content = {key: value for key, value in vars(self).items() if key != "effects"} | {
            "estimand": estimand | {"formula": formula and str(formula)},
            "diagnostics": asdict(self.diagnostics),
            "subgroups": [each._asdict() for each in self.subgroups],
        }
        return dict(_for_json(content))

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        lines = [
            ("Estimand", f"{self.estimand}: {self.estimand.reason}"),
            ("Method", f"{self.method}: {self.reason}"),
            *(("Assumes", assumption) for assumption in self.assumptions),
            *self.diagnostics.lines(),
            *(
                ("Subgroup", f"{each.modifier} {each.group}: {_shown(each)}, {each.rows:,} rows")
                for each in self.subgroups
            ),
        ]
        level = f"{100 * self.confidence:g}% interval " if self.confidence else ""
        return "\n".join([f"{self.question}: {_shown(self, level)}", *_labelled(lines)])


@dataclass(frozen=True, repr=False)
class Comparison:
    """Estimates of one effect from different valid sets. If the graph is right, they agree."""

    estimates: tuple[Estimate, ...]
    skipped: Mapping[str, str]
    """Each estimand that the data could not serve, with the cause."""

    @property
    def agree(self) -> bool:
        """Whether some value lies in every interval."""
        intervals = [each.interval for each in self.estimates if each.interval]
        return all(low <= high for low, _ in intervals for _, high in intervals)

    def to_dict(self) -> dict[str, Any]:
        estimates = [each.to_dict() for each in self.estimates]
        return {"estimates": estimates, "agree": self.agree, "skipped": dict(self.skipped)}

    def __len__(self) -> int:
        return len(self.estimates)

    def __getitem__(self, place: int) -> Estimate:
        return self.estimates[place]

    def __repr__(self) -> str:
        width = max(len(_shown(each)) for each in self.estimates)
        lines = [f"  {_shown(e):{width}}  {e.estimand}, by {e.method}" for e in self.estimates]
        lines += [f"  Skipped {estimand}: {why}" for estimand, why in self.skipped.items()]
        if len(self) > 1 and self.estimates[0].interval:
            lines.append(
                "The intervals share a value."
                if self.agree
                else "The intervals share no value: doubt the graph, or a model."
            )
        return "\n".join([self.estimates[0].question, *lines])


def _shown(estimate: Estimate | Subgroup, level: str = "") -> str:
    """A value and its interval, to about three digits of the interval's width."""
    low, high = estimate.interval or (0.0, 0.0)
    if not 1e-5 < high - low < 1e12:
        ends = f" ({level}{low:.4g} to {high:.4g})" if estimate.interval else ""
        return f"{estimate.value:.6g}{ends}"
    places = max(2 - int(f"{high - low:e}".partition("e")[2]), 2)
    return f"{estimate.value:.{places}f} ({level}{low:.{places}f} to {high:.{places}f})"


def _labelled(lines: Iterable[tuple[str, str]]) -> list[str]:
    return [
        textwrap.fill(text, 100, initial_indent=f"  {label:13}", subsequent_indent=" " * 15)
        for label, text in lines
    ]


def _for_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _for_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_for_json, value))
    if isinstance(value, float):
        return value if isfinite(value) else None
    return value if isinstance(value, int | str | None) else str(value)
