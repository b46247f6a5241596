"""Where a formula's probabilities come from, and the source that is a network of tables."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from causalbridge.errors import QueryError
from causalbridge.formula.contraction import Factor, contract
from causalbridge.formula.expression import Variable, node_of
from causalbridge.graph.names import Name

Codes: TypeAlias = NDArray[np.intp]
"""States, each as its place among those of its node."""


@dataclass(frozen=True, eq=False)
class Axis:
    """A list of joint states: for each of some variables, its code at each position."""

    codes: Mapping[Variable, Codes]
    size: int


Scope: TypeAlias = Mapping[Variable, Axis]


class Source(ABC):
    """A joint distribution, of which only marginals are ever made."""

    states: Mapping[Name, Sequence[Any]]

    @abstractmethod
    def code(self, node: Name, state: Any) -> int: ...

    @abstractmethod
    def weight(self, seen: Sequence[Variable], scope: Scope, do: Sequence[Variable] = ()) -> Factor:
        """P(seen | do) over the axes of those variables, up to a constant factor."""

    def axes(self, variables: Iterable[Variable]) -> list[Axis]:
        """Axes that cover every combination of `variables` that can occur."""
        return [self.every_state(variable) for variable in variables]

    def every_state(self, variable: Variable) -> Axis:
        size = len(self.states[node_of(variable)])
        return Axis({variable: np.arange(size)}, size)

    def fixed(self, values: Mapping[Variable, Any]) -> Axis:
        """The axis whose one position is `values`."""
        return Axis({v: np.array([self.code(node_of(v), s)]) for v, s in values.items()}, 1)


class Marginals(Source):
    """The distribution of a discrete `Network`. It gives probabilities with do() as well."""

    def __init__(self, network: Any, nodes: Iterable[Name]) -> None:
        if not network.tables:
            raise QueryError("A formula sums over states. Give it a discrete network.")
        self.graph, self.tables = network.graph, network.tables
        self.states = {node: network.mechanism(node).states for node in nodes}

    def code(self, node: Name, state: Any) -> int:
        return int(self.tables[node].place(node, state))

    def weight(self, seen: Sequence[Variable], scope: Scope, do: Sequence[Variable] = ()) -> Factor:
        done = [node_of(variable) for variable in do]
        causes = self.graph.ancestors([node_of(variable) for variable in seen], not_past=done)
        factors = [
            Factor((*self.tables[node].parents, node), self.tables[node].probabilities)
            for node in sorted(causes.difference(done), key=repr)
        ]
        for variable in (*seen, *do):
            axis, node = scope[variable], node_of(variable)
            chosen = axis.codes[variable][:, None] == np.arange(len(self.states[node]))
            factors.append(Factor((axis, node), chosen.astype(float)))
        axes = tuple(dict.fromkeys(scope[variable] for variable in (*seen, *do)))
        return Factor(axes, contract(factors, axes))
