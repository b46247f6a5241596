"""Frontdoor sets: find one, list them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from itertools import islice

from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, braces
from causalbridge.native import frontdoor
from causalbridge.queries.base import (
    RIGHT,
    A,
    EffectQuery,
    Judgement,
    Nodes,
    incomplete,
    stray,
    wrong,
)


@dataclass(frozen=True)
class _Search(EffectQuery[A]):
    _: KW_ONLY
    include: Nodes = Nodes(())
    exclude: Nodes = Nodes(())

    def _judge(
        self, graph: Graph, listed: list[frozenset[Name]], wanted: Iterable[frozenset[Name] | None]
    ) -> Judgement:
        for z in listed:
            fault = stray(graph, z, self.x + self.y + self.exclude)
            if left_out := set(self.include) - z:
                fault = f"it lacks {braces(left_out)}, which it was to include"
            if fault := fault or frontdoor.frontdoor_mistake(graph, self.x, self.y, z):
                return wrong(f"{braces(z)}: {fault}")
        # With no causal path the criterion holds vacuously, and a library may fairly offer nothing.
        if graph.descendants(self.x).isdisjoint(self.y):
            return RIGHT
        for ours in wanted:
            if ours is not None and not any(z <= ours for z in listed):
                return incomplete(f"{braces(ours)} is a frontdoor set")
        return RIGHT


@dataclass(frozen=True)
class FrontdoorSet(_Search[frozenset[Name] | None]):
    """One set that meets Pearl's frontdoor criterion, or `None`."""

    name = "frontdoor_set"

    def answer(self, subject: Graph) -> frozenset[Name] | None:
        return frontdoor.frontdoor_set(subject, self.x, self.y, self.include, self.exclude)

    def judge(self, subject: Graph, answer: frozenset[Name] | None) -> Judgement:
        if answer is None:
            return self._judge(subject, [], [self.answer(subject)])
        return self._judge(subject, [answer], [])

    def describe(self, answer: frozenset[Name] | None) -> str:
        return "no set exists" if answer is None else braces(answer)


@dataclass(frozen=True)
class FrontdoorSets(_Search[Iterable[frozenset[Name]]]):
    """Every frontdoor set. A list that lacks only supersets of its members counts as complete."""

    name = "frontdoor_sets"

    def answer(self, subject: Graph) -> Iterable[frozenset[Name]]:
        return frontdoor.frontdoor_sets(subject, self.x, self.y, self.include, self.exclude)

    def judge(self, subject: Graph, answer: Iterable[frozenset[Name]]) -> Judgement:
        return self._judge(subject, list(answer), islice(self.answer(subject), 1000))

    def describe(self, answer: Iterable[frozenset[Name]]) -> str:
        return super().describe(answer) if answer else "no set exists"
