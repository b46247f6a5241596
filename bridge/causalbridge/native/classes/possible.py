"""The estimates that a class allows: one for each group of DAGs that share the effect."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from causalbridge.errors import NotIdentifiable
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge, show
from causalbridge.graph.names import Name
from causalbridge.native.classes.effects import cases, unsettled_edges
from causalbridge.native.classes.members import PATTERNS, without_clashes
from causalbridge.native.classes.patterns import listed
from causalbridge.progress import progress

if TYPE_CHECKING:
    from causalbridge.native.estimation.result import Estimate

_MOST_SHOWN = 40


@dataclass(frozen=True, repr=False)
class PossibleEffect:
    """The effect if some edges point as in `orientations`.

    Attributes
    ----------
    graph
        The PDAG with those arrows and all that follow from them.
    estimate
        The full estimate. It is `None`, and `value` is NaN, if latent nodes leave this case
        unidentifiable; `reason` then says why.
    """

    orientations: tuple[Edge, ...]
    graph: Graph
    estimate: Estimate | None
    reason: str

    @property
    def value(self) -> float:
        return math.nan if self.estimate is None else self.estimate.value

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.estimate is None else self.estimate.interval

    def to_dict(self) -> dict[str, Any]:
        found = self.estimate.to_dict() if self.estimate else {"value": None, "reason": self.reason}
        return {"orientations": [list(edge) for edge in self.orientations], **found}

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        condition = f" if {', '.join(map(show, self.orientations))}" if self.orientations else ""
        if self.estimate is None:
            return f"not identifiable{condition}"
        low, high = self.interval or (0, 0)
        interval = f" ({low:.3g} to {high:.3g})" if low < high else ""
        return f"{self.value:.3g}{interval}{condition}: {self.estimate.estimand}"


@dataclass(frozen=True, repr=False)
class PossibleEffects:
    """A sequence of `PossibleEffect`, and the `edges` whose directions would leave only one."""

    effects: tuple[PossibleEffect, ...]
    edges: tuple[Edge, ...]

    @property
    def values(self) -> tuple[float, ...]:
        return tuple(effect.value for effect in self)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest value. A case that is not identifiable leaves no bound."""
        if any(effect.estimate is None for effect in self):
            return -math.inf, math.inf
        return min(self.values), max(self.values)

    def to_dict(self) -> dict[str, Any]:
        edges = [list(edge) for edge in self.edges]
        return {"effects": [effect.to_dict() for effect in self], "edges": edges}

    def __len__(self) -> int:
        return len(self.effects)

    def __getitem__(self, place: int) -> PossibleEffect:
        return self.effects[place]

    def __iter__(self) -> Iterator[PossibleEffect]:
        return iter(self.effects)

    def __repr__(self) -> str:
        question = next(effect.estimate.question for effect in self if effect.estimate)
        rows, half = [f"  {effect}" for effect in self], _MOST_SHOWN // 2
        if len(rows) > _MOST_SHOWN + 1:
            rows[half:-half] = [f"  ... and {len(rows) - _MOST_SHOWN:,} more ..."]
        if not self.edges:
            return "\n".join([f"{question}: the graph settles it", *rows])
        advice = f"To choose, settle the direction of {listed(self.edges)}."
        return "\n".join([f"{question}: {len(self):,} possibilities", *rows, advice])


def estimate_cases(
    graph: Graph, x: tuple[Name, ...], y: Name, estimate: Callable[[Graph], Estimate]
) -> PossibleEffects:
    graph = without_clashes(graph, x, (y,))
    split = cases(graph, x, (y,)) if graph.kind in PATTERNS else [([], graph)]
    found = []
    for arrows, case in progress(split, "Estimating", len(split)):
        try:
            result = estimate(case)
            found.append(PossibleEffect(tuple(arrows), case, result, result.estimand.reason))
        except NotIdentifiable as error:
            found.append(PossibleEffect(tuple(arrows), case, None, str(error)))
    if all(effect.estimate is None for effect in found):
        raise NotIdentifiable(found[0].reason)
    found.sort(key=lambda effect: math.inf if effect.estimate is None else effect.value)
    return PossibleEffects(tuple(found), tuple(unsettled_edges(graph, x, (y,))))
