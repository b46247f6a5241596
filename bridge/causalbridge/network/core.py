"""The `Network` type: a DAG with a mechanism at each node."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from causalbridge.errors import GraphError, QueryError, did_you_mean
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, as_mapping, as_name
from causalbridge.network import building
from causalbridge.network.mechanisms import Linear, Mechanism, State, Table, as_number, as_states
from causalbridge.network.packed import Packed
from causalbridge.network.sampling import draw

if TYPE_CHECKING:
    import pandas as pd

Values = Mapping[Name, Any]
"""A state, or in a linear network a number, for each of some nodes."""


class Network:
    """An immutable causal model: a DAG with discrete tables or linear-Gaussian equations.

    Most users get one from `cb.read`, `cb.fit`, `cb.as_network` or one of the three ``from_``
    methods. Networks are equal when their graphs, states and numbers are.

    Parameters
    ----------
    mechanisms
        A `Table` for every node, or a `Linear` for every node. They name the parents.
    **roles
        ``latents``, ``treatments``, ``positions`` and the like, as for `Graph`.

    Examples
    --------
    >>> coin = Network({"C": Table(["heads", "tails"], [0.5, 0.5])})
    >>> coin.kind, coin.states["C"]
    ('discrete', ('heads', 'tails'))
    """

    graph: Graph
    kind: Literal["discrete", "linear"]
    mechanisms: Mapping[Name, Mechanism]
    tables: Mapping[Name, Table]
    equations: Mapping[Name, Linear]

    def __init__(self, mechanisms: Mapping[Name, Mechanism], **roles: Any) -> None:
        given = mechanisms.items() if isinstance(mechanisms, Mapping) else ()
        tables = {as_name(node): each for node, each in given if isinstance(each, Table)}
        equations = {as_name(node): each for node, each in given if isinstance(each, Linear)}
        chosen: Mapping[Name, Mechanism] = tables or equations
        if not chosen or len(chosen) < len(given):
            raise GraphError(
                "A network needs a table for every node, or a linear equation for every node. "
                "Make one with Network.from_tables, from_coefficients or from_functions."
            )
        vars(self).update(
            graph=building.graph_of({n: each.parents for n, each in chosen.items()}, **roles),
            kind="discrete" if tables else "linear",
            mechanisms=MappingProxyType(chosen),
            tables=MappingProxyType(tables),
            equations=MappingProxyType(equations),
        )
        for node, table in tables.items():
            table.check(node, tables)

    @classmethod
    def on(cls, graph: Graph, mechanisms: Mapping[Name, Mechanism]) -> Network:
        """A network with the roles and positions of `graph`, whose shape `mechanisms` must have."""
        network = cls(mechanisms, **_roles(graph))
        if network.graph != graph:
            raise GraphError(
                "The mechanisms do not fit the graph. Give each node one, with that node's parents."
            )
        return network

    @classmethod
    def from_tables(
        cls, tables: Mapping[Any, Any], states: building.States | None = None, **roles: Any
    ) -> Network:
        """A discrete network.

        Parameters
        ----------
        tables
            Each key is a node, or a tuple of a node and then its parents. Each value is an array
            with an axis for each parent and last one for the node, or else a dict from the parents'
            states to a row. A row is a list, or a dict from state to probability. A Series is
            such a dict, and a DataFrame has a row for each setting of the parents.
        states
            The states of nodes whose rows do not name them. By default 0, 1, ...

        Examples
        --------
        >>> Network.from_tables({
        ...     "rain": {"yes": 0.2, "no": 0.8},
        ...     ("wet", "rain"): {"yes": [0.1, 0.9], "no": [0.8, 0.2]},
        ... })
        <Network discrete: rain -> wet>
        """
        return cls(building.from_tables(tables, _listed(states)), **roles)

    @classmethod
    def from_coefficients(
        cls,
        coefficients: Mapping[tuple[Name, Name], float],
        intercepts: Mapping[Name, float] | None = None,
        sds: Mapping[Name, float] | None = None,
        **roles: Any,
    ) -> Network:
        """A linear-Gaussian network, from a coefficient for each (cause, effect).

        Intercepts are 0, and the standard deviations of the noise 1, unless given.

        Examples
        --------
        >>> Network.from_coefficients({("X", "Y"): 2.0}, sds={"Y": 0.5}).equations["Y"].sd
        0.5
        """
        intercepts = as_mapping(intercepts, "intercepts", "{'Y': 1.0}")
        sds = as_mapping(sds, "sds", "{'Y': 0.5}")
        pairs = coefficients if isinstance(coefficients, Mapping) else [None]
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
            raise GraphError("Give the coefficients as a dict such as {('X', 'Y'): 2.0}.")
        slopes: dict[Name, dict[Name, float]] = {n: {} for pair in coefficients for n in pair}
        slopes |= {node: {} for node in (*intercepts, *sds)}
        for (cause, effect), slope in coefficients.items():
            slopes[effect][cause] = slope
        equations = {n: Linear(slopes[n], intercepts.get(n, 0), sds.get(n, 1)) for n in slopes}
        return cls(equations, **roles)

    @classmethod
    def from_functions(
        cls,
        functions: Mapping[Any, Callable[..., State]],
        noise: Mapping[Name, Any],
        states: building.States | None = None,
        **roles: Any,
    ) -> Network:
        """A discrete structural model, which determines every counterfactual.

        The noise becomes latent nodes, and each function a table of zeros and ones.

        Parameters
        ----------
        functions
            For each node, a function whose parameters are named after its parents and noise. Or
            let the key be a tuple of the node and then its parents, which are passed in order.
        noise
            The distribution of each independent noise term, as a row of `from_tables`. Two
            functions that share one are confounded.
        states
            The states of a node, if it has more than its function ever gives.

        Examples
        --------
        >>> Network.from_functions(
        ...     {"X": lambda A: A, "Y": lambda X, B: X ^ B},
        ...     noise={"A": [0.5, 0.5], "B": [0.9, 0.1]},
        ... )
        <Network discrete: A -> X; X -> Y; B -> Y, latent: A, B>
        """
        tables = building.from_functions(functions, noise, _listed(states))
        hidden = [key[0] if isinstance(key, tuple) else key for key in noise]
        return cls(tables, **({"latents": hidden} | roles))

    @cached_property
    def states(self) -> Mapping[Name, tuple[State, ...]]:
        """The states of each node. Empty for a linear network."""
        return MappingProxyType({node: table.states for node, table in self.tables.items()})

    @property
    def structural(self) -> bool:
        """Whether all the noise is explicit, so that every counterfactual is determined."""
        return all(table.deterministic for table in self.tables.values() if table.parents)

    @cached_property
    def packed(self) -> Packed:
        """The arrays that the native engine sums over."""
        return Packed(self.tables, self.graph.flat.index)

    def content(self) -> dict[str, Any]:
        """The keyword arguments that make this network again."""
        return {"mechanisms": dict(self.mechanisms)} | _roles(self.graph)

    def replace(self, mechanisms: Mapping[Name, Mechanism] | None = None, **roles: Any) -> Network:
        """A network with some mechanisms or roles changed, such as ``latents=["U"]``."""
        changed = as_mapping(mechanisms, "mechanisms", "{'X': Table([0, 1], [0.5, 0.5])}")
        return Network({**self.mechanisms, **changed}, **(_roles(self.graph) | roles))

    def simulate(
        self, rows: int, do: Values | None = None, *, seed: int | None = 0, latents: bool = False
    ) -> pd.DataFrame:
        """Draw `rows` units, with the nodes of `do` held at their values.

        One seed gives the same noise whatever `do` is. ``seed=None`` draws afresh each time.
        Latent nodes get columns only with ``latents=True``.

        Examples
        --------
        >>> line = Network.from_coefficients({("X", "Y"): 2.0}, sds={"Y": 0})
        >>> line.simulate(2, do={"X": 3})["Y"].tolist()
        [6.0, 6.0]
        """
        columns = self.graph.nodes if latents else self.graph.observed
        in_order = {node: self.mechanisms[node] for node in self.graph.topological_order()}
        return draw(in_order, rows, self.encode(do, "do"), seed, columns)

    def encode(self, values: Values | None, argument: str) -> dict[Name, Any]:
        """Checked `values`: each as its place among the states, or as a finite float."""
        if values is None:
            return {}
        if not hasattr(values, "items"):
            raise QueryError(
                f"`{argument}` must map nodes to values, as in {{'X': 1}}, and it is {values!r}."
            )
        encoded: dict[Name, Any] = {}
        for node, value in values.items():
            mechanism = self.mechanism(node)
            if isinstance(mechanism, Table):
                encoded[node] = mechanism.place(node, value)
            elif math.isfinite(number := as_number(value)):
                encoded[node] = number
            else:
                raise QueryError(f"{node!r} is continuous. Give it a finite number, not {value!r}.")
        return encoded

    def mechanism(self, node: Name) -> Mechanism:
        try:
            return self.mechanisms[node]
        except (KeyError, TypeError):
            hint = did_you_mean(node, self.mechanisms)
            raise QueryError(f"The network has no node {node!r}. {hint}") from None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Network):
            return NotImplemented
        return self.graph == other.graph and self.mechanisms == other.mechanisms

    def __hash__(self) -> int:
        return hash((self.graph, frozenset(self.mechanisms.items())))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self.content(),)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("A Network never changes. Use replace() to get a new one.")

    __delattr__ = __setattr__

    def __repr__(self) -> str:
        return f"<Network {self.kind}:{repr(self.graph).partition(':')[2]}"


def _roles(graph: Graph) -> dict[str, Any]:
    """All that `graph` holds beyond its nodes and edges."""
    shape = ("edges", "nodes", "kind")
    return {key: value for key, value in graph.content().items() if key not in shape}


def _listed(states: building.States | None) -> building.States:
    given = as_mapping(states, "states", "{'X': ['no', 'yes']}")
    return {node: as_states(each) for node, each in given.items()}


def _rebuild(content: dict[str, Any]) -> Network:
    return Network(**content)
