"""Probabilities and counterfactuals in a network."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from random import Random
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from causalbridge.errors import LimitError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name
from causalbridge.queries.base import RIGHT, Judgement, Query, draw_effect, draw_subset, wrong

if TYPE_CHECKING:
    from causalbridge.network.core import Network

__all__ = ["Counterfactual", "Probability"]

Values: TypeAlias = Mapping[Name, Any]

_TOLERANCE = 1e-7


@dataclass(frozen=True)
class _InNetwork(Query["Network", float]):
    about = "network"
    kinds = frozenset({"dag"})
    seconds = 30.0

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if value is None or hasattr(value, "items"):
                vars(self)[each.name] = {} if value is None else dict(value.items())

    def check(self, subject: Network) -> None:
        self.answer(subject)  # Only the sum itself tells whether the evidence can happen.

    def spelt_as_in(self, network: Network) -> Self:
        """This query with each state as `network` has it, for a library that matches exactly."""
        changes: dict[str, Any] = {}
        for key, values in self.arguments().items():
            if isinstance(values, Mapping) and network.kind == "discrete":
                places = network.encode(values, key)
                changes[key] = {node: network.states[node][k] for node, k in places.items()}
        return replace(self, **changes)


@dataclass(frozen=True)
class Probability(_InNetwork):
    """P(event | do, given), where `given` is seen after the intervention."""

    name = "probability"
    event: Values = field(hash=False)
    given: Values = field(default_factory=dict, hash=False)
    do: Values = field(default_factory=dict, hash=False)

    def answer(self, subject: Network) -> float:
        from causalbridge.native.inference import probability

        return probability(subject, self.event, self.given, self.do)

    def judge(self, subject: Network, answer: float) -> Judgement:
        exact = self.answer(subject)
        if _agree(subject, answer, exact):
            return RIGHT
        witness = f"{self} is {exact:.9g}, not {answer:.9g}"
        if subject.kind == "discrete" and self.given:
            seen = replace(self, event=self.given, given={})
            share = seen.answer(subject)
            both = replace(seen, event={**self.given, **self.event})
            witness += f": {both} = {exact * share:.6g}, over {seen} = {share:.6g}"
        without = replace(self, given={})
        if self.given and _agree(subject, answer, without.answer(subject)):
            witness += f". The answer given is {without}, which ignores the evidence"
        return wrong(witness)

    @classmethod
    def battery(cls, subject: Network, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        if subject.kind != "discrete" or not x:
            return []
        graph, unit = subject.graph, _unit(subject, y)
        event, cause = _some(unit, y), _some(unit, x)
        probes = [cls(event), cls(event, cause), cls(event, do=cause)]
        # Seeing mixed with doing: a cause of the treatment, another of the outcome, and an effect.
        above = {parent for node in x for parent in graph.parents(node)}
        below = graph.descendants(x)
        for group in (above, graph.ancestors(y) - below - above, below):
            nodes = [n for n in graph.observed if n in group and n not in (*x, *y)]
            near = sorted(nodes, key=lambda n: set(y).isdisjoint(graph.children(n)))[:1]
            probes += [cls(event, _some(unit, [node]), cause) for node in near]
        return [probe for probe in probes if _within_limits(probe, subject)]

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Network, Self] | None:
        from causalbridge.network.building import random_tables
        from causalbridge.network.core import Network

        if not (effect := draw_effect(graph, rng)):
            return None
        graph = graph.canonical_dag()
        network = Network.on(graph, random_tables(graph, rng))
        x, y = effect
        do = x if rng.random() < 0.7 else []
        unit = {node: rng.choice(states) for node, states in network.states.items()}
        given = draw_subset(graph, rng, y + do)
        return network, cls(_some(unit, y), _some(unit, given), _some(unit, do))

    def __str__(self) -> str:
        conditions = filter(
            None, [f"do({_listed(self.do)})" if self.do else "", _listed(self.given)]
        )
        return f"P({' | '.join(filter(None, [_listed(self.event), ', '.join(conditions)]))})"


@dataclass(frozen=True)
class Counterfactual(_InNetwork):
    """For a unit that showed `given`, had `do` held: a node's mean, or an event's probability."""

    name = "counterfactual"
    outcome: Name | Values = field(hash=False)
    given: Values = field(default_factory=dict, hash=False)
    do: Values = field(default_factory=dict, hash=False)

    def answer(self, subject: Network) -> float:
        from causalbridge.native.counterfactuals import counterfactual

        return counterfactual(subject, self.outcome, self.given, self.do)

    def judge(self, subject: Network, answer: float) -> Judgement:
        exact = self.answer(subject)
        # A linear answer near zero may be the difference of large terms.
        sizes = [*self.given.values(), *self.do.values()] if subject.kind == "linear" else []
        floor = 1e-12 * max((abs(float(size)) for size in sizes), default=1)
        if _agree(subject, answer, exact, floor):
            return RIGHT
        return wrong(f"with the unit's own noise, {self} is {exact:.9g}, not {answer:.9g}")

    @classmethod
    def battery(cls, subject: Network, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        if not x or not subject.structural:
            return []
        unit = _unit(subject, y)
        if subject.kind == "linear":
            return [cls(y[0], unit, {node: unit[node] + 1 for node in x})]
        other = {n: subject.states[n][subject.states[n].index(unit[n]) - 1] for n in x}
        return [cls(_some(unit, y), unit, other)]

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Network, Self] | None:
        from causalbridge.network.building import random_equations
        from causalbridge.network.core import Network

        if not (effect := draw_effect(graph, rng)):
            return None
        graph = graph.canonical_dag()
        network = Network.on(graph, random_equations(graph, rng))
        unit = {node: round(rng.gauss(0, 2), 2) for node in graph.nodes}
        return network, cls(effect[1][0], unit, {node: rng.randint(-2, 2) for node in effect[0]})

    def __str__(self) -> str:
        asked = f"P({_listed(self.outcome)}" if isinstance(self.outcome, Mapping) else None
        had = f" had {_listed(self.do)}" if self.do else ""
        seen = f" | {_listed(self.given)}" if self.given else ""
        return f"{asked or f'E({self.outcome}'}{had}{seen})"


def _agree(network: Network, answer: float, exact: float, floor: float = 1e-12) -> bool:
    """Rounded rows do not sum to 1, so engines that skip different tables may differ that much."""
    slack = sum(table.slack for table in network.tables.values())
    return math.isclose(answer, exact, rel_tol=_TOLERANCE + 2 * slack, abs_tol=floor)


def _within_limits(query: Probability, network: Network) -> bool:
    try:
        query.check(network)
    except LimitError:
        return False
    return True


def _unit(network: Network, y: tuple[Name, ...]) -> dict[Name, Any]:
    """Values that can happen together. The outcome is a rare one, which evidence moves most."""
    units = network.simulate(100, latents=True)
    outcomes = units[y[0]].tolist()
    row = outcomes.index(min(outcomes, key=outcomes.count))
    return {node: column.tolist()[row] for node, column in units.items()}


def _some(unit: Values, nodes: Iterable[Name]) -> dict[Name, Any]:
    return {node: unit[node] for node in nodes}


def _listed(values: Values) -> str:
    from causalbridge.network.mechanisms import setting

    return setting(values)
