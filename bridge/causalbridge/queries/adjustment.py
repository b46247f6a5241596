"""Covariate adjustment: is this set valid, find one, list them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from random import Random
from typing import Literal, Self

from causalbridge.errors import QueryError, require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, braces, ordered
from causalbridge.native.adjustment import (
    CRITERIA,
    PREFERENCES,
    Criterion,
    Mistake,
    Preference,
    causal_nodes,
)
from causalbridge.native.classes import adjustment
from causalbridge.native.classes.members import EVERY_KIND, class_fault, class_of
from causalbridge.native.classes.separation import d_separated
from causalbridge.queries.base import (
    RIGHT,
    A,
    EffectQuery,
    Judgement,
    Nodes,
    draw_effect,
    draw_subset,
    incomplete,
    stray,
    wrong,
)
from causalbridge.queries.separation import all_blocked


@dataclass(frozen=True)
class _Adjustment(EffectQuery[A]):
    kinds = EVERY_KIND

    def check(self, subject: Graph) -> None:
        super().check(subject)
        class_of(subject, *self.nodes().values()).require_no_selection()

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return [] if class_fault(subject, effects=True) else [cls(x, y)]


@dataclass(frozen=True)
class IsAdjustmentSet(_Adjustment[bool]):
    """Does adjusting for z give the effect of x on y?"""

    name = "is_adjustment_set"
    z: Nodes = Nodes(())
    _: KW_ONLY
    criterion: Criterion = "adjustment"

    def check(self, subject: Graph) -> None:
        super().check(subject)
        require_choice("criterion", self.criterion, CRITERIA)

    def answer(self, subject: Graph) -> bool:
        return adjustment.is_adjustment_set(subject, self.x, self.y, self.z, self.criterion)

    def mistake(self, graph: Graph) -> Mistake | None:
        return adjustment.adjustment_mistake(graph, self.x, self.y, self.z, self.criterion)

    def judge(self, subject: Graph, answer: bool) -> Judgement:
        mistake = self.mistake(subject)
        if answer == (mistake is None):
            return RIGHT
        if mistake:
            return wrong(mistake)
        blocked = all_blocked(subject, self.x, self.y, self.z, causal_too=False)
        return wrong(f"the set holds no forbidden node, and {blocked}")

    def describe(self, answer: bool) -> str:
        return f"{braces(self.z)} is {'valid' if answer else 'not valid'}"

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        """The empty set, the best sets, and one set for each way of spoiling a good one."""
        if class_fault(subject, effects=True):
            return []
        good = adjustment.adjustment_set(subject, x, y) or frozenset()
        best = adjustment.adjustment_set(subject, x, y, "optimal") or frozenset()
        probes = [frozenset(), good, best, *(good - {node} for node in ordered(good)[:1])]
        member = class_of(subject).member
        mediators = causal_nodes(member, x, y)
        near = member.descendants(x) | member.ancestors(x + y)
        others = near.difference(good, x, y, subject.latents)
        spoiled: dict[str | None, frozenset[Name]] = {}
        for node in ordered(others & mediators)[:1] + ordered(others - mediators)[:100]:
            mistake = adjustment.adjustment_mistake(subject, x, y, good | {node})
            spoiled.setdefault(mistake.kind if mistake else None, good | {node})
        return [cls(x, y, z) for z in dict.fromkeys([*probes, *spoiled.values()])]

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        if not (effect := draw_effect(graph, rng)):
            return None
        return graph, cls(*effect, draw_subset(graph, rng, effect[0] + effect[1]))


@dataclass(frozen=True)
class _Search(_Adjustment[A]):
    _: KW_ONLY
    include: Nodes = Nodes(())
    exclude: Nodes = Nodes(())
    criterion: Criterion = "adjustment"

    def check(self, subject: Graph) -> None:
        super().check(subject)
        require_choice("criterion", self.criterion, CRITERIA)
        if hidden := subject.latents.intersection(self.include):
            raise QueryError(f"No set can include {ordered(hidden)[0]!r}, as it is latent.")

    def _find(self, graph: Graph, prefer: Preference) -> frozenset[Name] | None:
        limits = self.include, self.exclude, self.criterion
        return adjustment.adjustment_set(graph, self.x, self.y, prefer, *limits)

    def _fault(self, graph: Graph, z: frozenset[Name], minimal: bool) -> str | None:
        if fault := stray(graph, z, self.x + self.y + self.exclude):
            return fault
        if left_out := set(self.include) - z:
            return f"it lacks {braces(left_out)}, which it was to include"
        if mistake := adjustment.adjustment_mistake(graph, self.x, self.y, z, self.criterion):
            return str(mistake)
        for node in ordered(z.difference(self.include)) if minimal else ():
            if adjustment.is_adjustment_set(graph, self.x, self.y, z - {node}, self.criterion):
                return f"it is not minimal: it is valid without {node}"
        return None


@dataclass(frozen=True)
class AdjustmentSet(_Search[frozenset[Name] | None]):
    """One adjustment set, or `None` when there is none."""

    name = "adjustment_set"
    _: KW_ONLY
    prefer: Preference | Literal["any"] = "minimal"

    def check(self, subject: Graph) -> None:
        super().check(subject)
        require_choice("preference", self.prefer, [*PREFERENCES, "any"])

    def answer(self, subject: Graph) -> frozenset[Name] | None:
        return self._find(subject, "minimal" if self.prefer == "any" else self.prefer)

    def judge(self, subject: Graph, answer: frozenset[Name] | None) -> Judgement:
        if answer is not None and (fault := self._fault(subject, answer, self.prefer == "minimal")):
            return wrong(fault)
        ours = self.answer(subject)
        if ours is None or answer is None:
            return RIGHT if ours is None else incomplete(f"{braces(ours)} is a valid set")
        if self.prefer == "smallest" and len(ours) < len(answer):
            return wrong(f"it is not smallest: {braces(ours)} is valid too")
        if self.prefer == "optimal" and self._beats(subject, ours, answer):
            return wrong(f"it is not optimal: {braces(ours)} gives a smaller variance")
        return RIGHT

    def describe(self, answer: frozenset[Name] | None) -> str:
        return "no set exists" if answer is None else braces(answer)

    def _beats(self, graph: Graph, ours: frozenset[Name], theirs: frozenset[Name]) -> bool:
        """Whether the graph alone shows that `ours` is better (Henckel et al. 2022, theorem 1)."""

        def no_worse(z: frozenset[Name], other: frozenset[Name]) -> bool:
            return (z >= other or d_separated(graph, self.y, other - z, z.union(self.x))) and (
                z <= other or d_separated(graph, self.x, z - other, other)
            )

        has_effect = set(self.y) <= class_of(graph, self.x, self.y).member.descendants(self.x)
        return has_effect and no_worse(ours, theirs) and not no_worse(theirs, ours)


@dataclass(frozen=True)
class AdjustmentSets(_Search[Iterable[frozenset[Name]]]):
    """Every minimal adjustment set; or with ``minimal=False``, every one."""

    name = "adjustment_sets"
    _: KW_ONLY
    minimal: bool = True

    def answer(self, subject: Graph) -> Iterable[frozenset[Name]]:
        limits = self.include, self.exclude, self.criterion
        return adjustment.adjustment_sets(subject, self.x, self.y, self.minimal, *limits)

    def judge(self, subject: Graph, answer: Iterable[frozenset[Name]]) -> Judgement:
        listed = dict.fromkeys(answer)
        for z in listed:
            if fault := self._fault(subject, z, self.minimal):
                return wrong(f"{braces(z)}: {fault}")
        for z in self.answer(subject):
            if z not in listed:
                return incomplete(f"it leaves out the valid set {braces(z)}")
        return RIGHT

    def describe(self, answer: Iterable[frozenset[Name]]) -> str:
        return super().describe(answer) if answer else "no set exists"
