"""How an analysis depends on its graph: the result of `cb.edge_sensitivity`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from causalbridge.graph.core import Graph
from causalbridge.native.edits import Edit
from causalbridge.native.estimation.estimand import (
    Estimand,
)
from causalbridge.native.paths import Path

if TYPE_CHECKING:
    from causalbridge.native.estimation.result import Estimate

_SHOWN_GROUPS, _SHOWN_EDITS = 6, 3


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


def _edit_dict(edit: Edit) -> dict[str, Any]:
    return {"action": edit.action, "edge": list(edit.edge), "origin": edit.origin}


def _estimand_dict(estimand: Estimand) -> dict[str, Any]:
    sets = {key: list(getattr(estimand, key)) for key in ("adjustment", "mediators", "instruments")}
    return {"strategy": estimand.strategy, **sets, "text": str(estimand)}
