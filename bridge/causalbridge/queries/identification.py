"""Identification, and the rules of the do-calculus."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Any, Self

from causalbridge.errors import LimitError
from causalbridge.formula.expression import Formula, Term, product, summed
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name
from causalbridge.native.adjustment import adjustment_set
from causalbridge.native.classes.identification import Unsettled, identify
from causalbridge.native.classes.members import EVERY_KIND, class_fault, class_of
from causalbridge.native.do_calculus import RuleCheck, check_rule
from causalbridge.native.identification import Identification, checked_effect
from causalbridge.queries.base import (
    RIGHT,
    EffectQuery,
    Judgement,
    Nodes,
    Query,
    draw_effect,
    draw_subset,
    wrong,
)
from causalbridge.queries.separation import DSeparated

__all__ = ["Identification", "Identify", "RuleApplies", "Term", "product", "summed"]

_LONGEST_SHOWN = 200


@dataclass(frozen=True)
class Identify(EffectQuery[Identification]):
    """A formula for P(y | do(x), given) in observed probabilities, if there is one."""

    name = "identify"
    kinds = EVERY_KIND
    given: Nodes = Nodes(())

    def check(self, subject: Graph) -> None:
        members = class_of(subject, self.x, self.y, self.given)
        members.require_no_selection()
        checked_effect(members.member, self.x, self.y, self.given)

    def answer(self, subject: Graph) -> Identification:
        return identify(subject, self.x, self.y, self.given)

    def claim(self, graph: Graph, formula: Formula | None) -> Identification:
        """A library's answer: its `formula`, or `None` for "not identifiable"."""
        return Identification(graph, self.x, self.y, self.given, formula is not None, formula)

    def judge(self, subject: Graph, answer: Identification) -> Judgement:
        ours = self.answer(subject)
        if not (ours or answer):
            return RIGHT
        if isinstance(ours, Unsettled):
            return wrong(f"{ours.effect} is not identifiable: {ours.reason}")
        if ours.hedge:
            return wrong(f"{ours.effect} is not identifiable. {ours.hedge.reason}")
        try:
            if answer.formula is None:
                return wrong(f"the graph gives {_brief(ours)}")
            if answer.formula == ours.formula:
                return RIGHT
            from causalbridge.native.formula_faults import formula_fault

            fault = formula_fault(ours.graph, ours.effect, answer.formula)
            return wrong(f"{fault}. The graph gives {_brief(ours)}") if fault else RIGHT
        except LimitError as error:
            return Judgement("unchecked", str(error))

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return [] if class_fault(subject, effects=True) else [cls(x, y)]

    def describe(self, answer: Identification) -> str:
        return _brief(answer.formula or "not identifiable")

    def plain(self, answer: Identification) -> Any:
        formula = answer.formula and str(answer.formula)
        return {"identifiable": answer.identifiable, "formula": formula}


@dataclass(frozen=True)
class RuleApplies(Query[Graph, bool]):
    """May a rule of the do-calculus change z in P(y | do(do), given)?"""

    name = "rule_applies"
    rule: int
    y: Nodes = Nodes()
    z: Nodes = Nodes()
    do: Nodes = Nodes(())
    given: Nodes = Nodes(())

    def check(self, subject: Graph) -> None:
        self.explained(subject)

    def explained(self, graph: Graph) -> RuleCheck:
        return check_rule(graph, self.rule, self.y, self.z, self.do, self.given)

    def separation(self, graph: Graph) -> tuple[Graph, DSeparated]:
        """The cut graph, and the question to put to a library's test of separation."""
        return self.explained(graph).graph, DSeparated(self.y, self.z, self.do + self.given)

    def answer(self, subject: Graph) -> bool:
        return self.explained(subject).applies

    def judge(self, subject: Graph, answer: bool) -> Judgement:
        cut, question = self.separation(subject)
        witness = question.judge(cut, answer).witness
        needed = f"rule {self.rule} needs {self.explained(subject).statement}"
        return wrong(f"{needed}, and there {witness}") if witness else RIGHT

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        # The step on which adjustment rests: may the action become an observation?
        if x and y:
            yield cls(2, y, x, (), adjustment_set(subject, x, y, criterion="backdoor") or ())

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        if not (ends := draw_effect(graph, rng)):
            return None
        z, y = ends
        do = draw_subset(graph, rng, z + y)
        return graph, cls(rng.randint(1, 3), y, z, do, draw_subset(graph, rng, z + y + do))


def _brief(value: object) -> str:
    text = str(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]} ..."
