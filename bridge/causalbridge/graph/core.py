"""The `Graph` type: its content, its neighbourhoods, and edits that return a new graph."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NoReturn

from causalbridge.errors import GraphError, QueryError
from causalbridge.graph.edges import ENDS, Edge, End, as_edges, show
from causalbridge.graph.flat import Flat
from causalbridge.graph.kinds import CAUSAL, Kind, districts, settle_kind
from causalbridge.graph.latents import explicit_causes, projected_edges
from causalbridge.graph.names import Name, Names, among, as_mapping, as_name, as_names, ordered
from causalbridge.graph.origins import Origin, Origins, as_origins, carried
from causalbridge.graph.positions import as_positions
from causalbridge.graph.reach import CHILDREN, PARENTS, SIBLINGS, closure

ROLES = ("latents", "treatments", "outcomes", "adjusted", "selected")
"""The marks that a node can carry."""

# A DAG says no more than the ADMG with its edges, nor a CPDAG than the PDAG with its edges.
_WIDER: dict[Kind, Kind] = {"dag": "admg", "cpdag": "pdag"}


class Graph:
    """An immutable causal graph, checked when it is made. Most users make one with `cb.graph`.

    Graphs are equal when they have the same nodes, edges, roles and meaning of edges. The order
    of nodes and edges, the positions and the origins are kept, but do not count.

    Parameters
    ----------
    edges
        ``(a, b)`` for a -> b, or ``(a, mark, b)``.
    nodes
        Nodes that come first, isolated ones among them. The edges add the rest.
    kind
        By default the narrowest of dag, admg, cpdag, pdag, mag and pag that fits the edges.
    latents, treatments, outcomes, adjusted, selected
        The nodes with each role.
    positions
        Where each node is drawn, as (x, y) with y growing downwards.
    origins
        For some edges, or as one word for all: ``"expert"``, ``"discovered"`` or ``"experiment"``.

    Examples
    --------
    >>> g = Graph([("U", "X"), ("U", "Y"), ("X", "Y")], latents="U")
    >>> g.kind, g.parents("Y")
    ('dag', ('U', 'X'))
    >>> g.latent_projection().edges
    (('X', '->', 'Y'), ('X', '<->', 'Y'))
    """

    nodes: tuple[Name, ...]
    edges: tuple[Edge, ...]
    kind: Kind
    latents: frozenset[Name]
    treatments: frozenset[Name]
    outcomes: frozenset[Name]
    adjusted: frozenset[Name]
    selected: frozenset[Name]
    positions: Mapping[Name, tuple[float, float]]
    origins: Mapping[Edge, Origin]

    def __init__(
        self,
        edges: Iterable[Sequence[Any]] = (),
        nodes: Names = (),
        *,
        kind: Kind | None = None,
        latents: Names = (),
        treatments: Names = (),
        outcomes: Names = (),
        adjusted: Names = (),
        selected: Names = (),
        positions: Mapping[Name, Sequence[float]] | None = None,
        origins: Origins | None = None,
    ) -> None:
        unique = as_edges(edges)
        known = dict.fromkeys([*as_names(nodes), *(name for edge in unique for name in edge[::2])])
        marked = (latents, treatments, outcomes, adjusted, selected)
        content = vars(self)
        content.update(nodes=tuple(known), edges=unique)
        for role, names in zip(ROLES, marked, strict=True):
            content[role] = frozenset(among(known, names, role))
        content["positions"] = MappingProxyType(as_positions(positions, known))
        content["origins"] = MappingProxyType(as_origins(origins, unique))
        self.order  # noqa: B018  Finding the order finds any cycle.
        content["kind"] = settle_kind(kind, unique, self.flat)

    def content(self) -> dict[str, Any]:
        """The keyword arguments that make this graph again, as plain tuples and a dict."""
        roles = {role: ordered(getattr(self, role)) for role in ROLES}
        shape = {"edges": self.edges, "nodes": self.nodes, "kind": self.kind}
        notes = {"positions": dict(self.positions), "origins": tuple(self.origins.items())}
        return shape | roles | notes

    # Neighbourhoods

    @cached_property
    def flat(self) -> Flat:
        """The arrays that the native engine searches."""
        return Flat(self.nodes, self.edges, self.latents)

    @cached_property
    def order(self) -> Sequence[int]:
        """The places in `nodes`, parents before children."""
        return tuple(self.flat.topological_order())

    @cached_property
    def observed(self) -> tuple[Name, ...]:
        return tuple(name for name in self.nodes if name not in self.latents)

    def topological_order(self) -> tuple[Name, ...]:
        return tuple(self.nodes[place] for place in self.order)

    def parents(self, node: Name) -> tuple[Name, ...]:
        return self._run(node, PARENTS)

    def children(self, node: Name) -> tuple[Name, ...]:
        return self._run(node, CHILDREN)

    def siblings(self, node: Name) -> tuple[Name, ...]:
        """The nodes joined to `node` by a bidirected edge."""
        return self._run(node, SIBLINGS)

    def incident(self, node: Name) -> Sequence[tuple[End, End, Name]]:
        """Each edge at `node`, as the end here, the end there, and the other node."""
        return self._incident[self.flat.place(node)]

    def ancestors(self, nodes: Names, *, not_past: Names = ()) -> frozenset[Name]:
        """The `nodes`, and all with a directed path to one that passes no node of `not_past`."""
        return self.flat.named(self.flat.search(closure, PARENTS, nodes, not_past) or ())

    def descendants(self, nodes: Names, *, not_past: Names = ()) -> frozenset[Name]:
        """The `nodes`, and all with a directed path from one that passes no node of `not_past`."""
        return self.flat.named(self.flat.search(closure, CHILDREN, nodes, not_past) or ())

    def districts(self) -> list[frozenset[Name]]:
        """The groups of nodes that bidirected edges join."""
        return [self.flat.named(group) for group in districts(self.flat)]

    def require_kind(self, kinds: Collection[Kind], what: str) -> None:
        """Raise `QueryError` unless this graph is of a kind that `what` is defined on."""
        if self.kind not in kinds:
            wanted = " or ".join(sorted(kind.upper() for kind in kinds))
            raise QueryError(
                f"{what} is not defined on a graph of kind {self.kind.upper()}. Give it a {wanted}."
            )

    # Edits

    def replace(self, **changes: Any) -> Graph:
        """A graph with some arguments of the constructor changed, such as ``latents=["U"]``.

        A MAG or PAG stays one. Any other graph whose edges change takes the kind that fits them.
        """
        if "edges" in changes and self.kind not in ("mag", "pag"):
            changes.setdefault("kind", None)
        content: dict[str, Any] = self.content() | {"origins": None} | changes
        graph = Graph(**content)
        if self.origins and "origins" not in changes:
            vars(graph)["origins"] = MappingProxyType(carried(self.origins, graph.edges))
        return graph

    def with_origins(self, origins: Origins) -> Graph:
        """The same graph, with these origins beside or in place of those that it has."""
        graph = object.__new__(Graph)
        stated = {**self.origins, **as_origins(origins, self.edges)}
        vars(graph).update(vars(self), origins=MappingProxyType(stated))
        return graph

    def add(
        self, edges: Iterable[Sequence[Any]] = (), nodes: Names = (), origin: Origin | None = None
    ) -> Graph:
        """A graph with more edges, which have this `origin`, or more nodes."""
        added = as_edges(edges)
        graph = self.replace(edges=[*self.edges, *added], nodes=self.nodes + as_names(nodes))
        return graph.with_origins(dict.fromkeys(added, origin)) if origin else graph

    def remove(self, edges: Iterable[Sequence[Any]] = (), nodes: Names = ()) -> Graph:
        """A graph without these edges, and without these nodes and their edges."""
        dropped = set(as_edges(edges))
        if absent := dropped.difference(self.edges):
            raise GraphError(f"The graph has no edge {min(map(show, absent))} to remove.")
        gone = set(self.flat.checked(nodes)[0])
        edges = [edge for edge in self.edges if edge not in dropped and gone.isdisjoint(edge[::2])]
        return self._without(gone, edges)

    def orient(self, cause: Name, effect: Name, origin: Origin | None = None) -> Graph:
        """A graph in which the edge between the two is `cause` -> `effect`, with this `origin`."""
        pair = set(self.flat.checked([cause, effect])[0])
        if not any(pair == {a, b} for a, _, b in self.edges):
            raise GraphError(f"No edge joins {cause!r} and {effect!r}. Use add() to make one.")
        arrow = (cause, "->", effect)
        # An arrow may share its pair with a bidirected edge. Reversing the one spares the other.
        spared = "<->" if {arrow, (effect, "->", cause)} & set(self.edges) else None
        graph = self.replace(
            edges=[arrow if pair == {e[0], e[2]} and e[1] != spared else e for e in self.edges]
        )
        return graph.with_origins({arrow: origin}) if origin else graph

    def cut_incoming(self, nodes: Names) -> Graph:
        """A graph with no arrowhead at `nodes`, as after an intervention on them."""
        self.require_kind(CAUSAL, "cut_incoming")
        cut = set(self.flat.checked(nodes)[0])
        return self.replace(
            edges=[e for e in self.edges if e[2] not in cut and (e[1] == "->" or e[0] not in cut)]
        )

    def cut_outgoing(self, nodes: Names) -> Graph:
        """A graph with no directed edge out of `nodes`."""
        self.require_kind(CAUSAL, "cut_outgoing")
        cut = set(self.flat.checked(nodes)[0])
        return self.replace(edges=[e for e in self.edges if e[1] != "->" or e[0] not in cut])

    def latent_projection(self) -> Graph:
        """The ADMG over the observed nodes, with a bidirected edge for each hidden common cause."""
        self.require_kind(CAUSAL, "latent_projection")
        if not self.latents:
            return self
        return self._without(self.latents, projected_edges(self.flat, self.order, self.edges))

    def canonical_dag(self) -> Graph:
        """The DAG in which each bidirected edge is a latent parent of its two ends."""
        self.require_kind(CAUSAL, "canonical_dag")
        if self.kind == "dag":
            return self
        edges, causes = explicit_causes(self.nodes, self.edges)
        return self.replace(edges=edges, latents=self.latents.union(causes))

    def rename(self, names: Mapping[Name, Name]) -> Graph:
        """A graph whose nodes have the new `names`. Nodes left out keep theirs."""
        names = as_mapping(names, "names", "{'old': 'new'}")
        self.flat.checked(list(names))
        new = {name: as_name(names.get(name, name)) for name in self.nodes}
        if len(set(new.values())) < len(new):
            raise GraphError("The renaming gives two nodes one name. Give each its own.")
        return Graph(
            [(new[a], mark, new[b]) for a, mark, b in self.edges],
            list(new.values()),
            kind=self.kind,
            positions={new[name]: point for name, point in self.positions.items()},
            origins={(new[a], mark, new[b]): of for (a, mark, b), of in self.origins.items()},
            **{role: {new[name] for name in getattr(self, role)} for role in ROLES},
        )

    def with_trusted_edges(self, edges: Iterable[Edge], kind: Kind) -> Graph:
        """Unchecked and fast: for an algorithm whose canonical `edges` are certain to be valid."""
        graph = object.__new__(Graph)
        vars(graph).update({key: vars(self)[key] for key in ("nodes", "positions", *ROLES)})
        vars(graph).update(edges=tuple(edges), kind=kind)
        vars(graph)["origins"] = MappingProxyType(carried(self.origins, graph.edges))
        return graph

    # Protocols

    def __eq__(self, other: object) -> bool:
        return self._identity == other._identity if isinstance(other, Graph) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity)

    def __contains__(self, name: object) -> bool:
        return name in self.flat.index

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self.content(),)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"A Graph never changes. Use replace({name}=...) to get a new one.")

    __delattr__ = __setattr__

    def __repr__(self) -> str:
        joined = {name for edge in self.edges for name in edge[::2]}
        parts = [*map(show, self.edges[:13]), *(str(n) for n in self.nodes if n not in joined)]
        text = "; ".join(parts[:12]) + ("; ..." if len(parts) > 12 else "")
        hidden = f", latent: {', '.join(map(str, ordered(self.latents)))}" if self.latents else ""
        return f"<Graph {self.kind}: {text}{hidden}>"

    def _repr_svg_(self) -> str | None:
        # Notebooks ask the object itself, so this one call has to go up the layers.
        import causalbridge

        legible = 0 < len(self.nodes) <= 100 and len(self.edges) <= 500
        return causalbridge.draw(self).svg if legible else None

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        roles = (getattr(self, role) for role in ROLES)
        return (
            _WIDER.get(self.kind, self.kind),
            frozenset(self.nodes),
            frozenset(self.edges),
            *roles,
        )

    @cached_property
    def _incident(self) -> list[tuple[tuple[End, End, Name], ...]]:
        at: dict[Name, list[tuple[End, End, Name]]] = {name: [] for name in self.nodes}
        for a, mark, b in self.edges:
            at_a, at_b = ENDS[mark]
            at[a].append((at_a, at_b, b))
            at[b].append((at_b, at_a, a))
        return [tuple(edges) for edges in at.values()]

    def _run(self, node: Name, run: int) -> tuple[Name, ...]:
        flat, nodes = self.flat, self.nodes
        return tuple([nodes[other] for other in flat.run(flat.place(node), run)])

    def _without(self, gone: Collection[Name], edges: Iterable[Sequence[Any]]) -> Graph:
        return self.replace(
            edges=edges,
            nodes=[name for name in self.nodes if name not in gone],
            positions={name: at for name, at in self.positions.items() if name not in gone},
            **{role: getattr(self, role).difference(gone) for role in ROLES},
        )


def pattern(graph: Graph) -> Graph:
    """`graph` as a CPDAG if it is one, or else as a PDAG, even if every edge is directed."""
    try:
        return graph.replace(kind="cpdag")
    except GraphError:
        return graph.replace(kind="pdag")


def _rebuild(content: dict[str, Any]) -> Graph:
    return Graph(**content)
