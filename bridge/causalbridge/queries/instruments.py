"""Instrumental variables."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import get_args

from causalbridge.errors import require_choice
from causalbridge.graph.core import Graph
from causalbridge.native.instruments import Effect, Instrument, instrument_mistake, instruments
from causalbridge.queries.base import RIGHT, EffectQuery, Judgement, Nodes, incomplete, stray, wrong

__all__ = ["Instrument", "Instruments"]


@dataclass(frozen=True)
class Instruments(EffectQuery[list[Instrument]]):
    """The observed instruments, each with the nodes that have to be given."""

    name = "instruments"
    _: KW_ONLY
    conditional: bool = True
    effect: Effect = "total"
    exclude: Nodes = Nodes(())

    def check(self, subject: Graph) -> None:
        super().check(subject)
        require_choice("effect", self.effect, get_args(Effect))

    def answer(self, subject: Graph) -> list[Instrument]:
        graph = (
            subject.replace(latents=subject.latents.union(self.exclude))
            if self.exclude
            else subject
        )
        return instruments(graph, self.x, self.y, self.conditional, self.effect)

    def judge(self, subject: Graph, answer: list[Instrument]) -> Judgement:
        for node, given in answer:
            if fault := (
                stray(subject, {node}, self.x + self.y + self.exclude)
                or stray(subject, given, (node, *self.x, *self.y, *self.exclude))
                or instrument_mistake(subject, self.x, self.y, node, given, self.effect)
            ):
                return wrong(fault)
        offered = {node for node, _ in answer}
        for ours in self.answer(subject):
            if ours.instrument not in offered:
                return incomplete(f"it leaves out the instrument {ours}")
        return RIGHT
