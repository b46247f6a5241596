"""What discovery returns: the graph, what is doubtful about it, and how it was found."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge, show
from causalbridge.graph.names import Name, braces, name_order, ordered

Pair = tuple[Name, Name]


class Triple(NamedTuple):
    """Two edges a - b - c with none between a and c."""

    a: Name
    b: Name
    c: Name

    def __str__(self) -> str:
        return f"{self.a} - {self.b} - {self.c}"


class Separation(NamedTuple):
    """The test that took an edge away."""

    given: frozenset[Name]
    p_value: float


@dataclass(frozen=True)
class TestResult:
    """One test of whether `x` and `y` are independent `given` some columns."""

    __test__ = False  # Its name would make pytest collect it.

    x: Name
    y: Name
    given: tuple[Name, ...]
    test: str
    alpha: float
    p_value: float
    statistic: float | None
    dof: float | None
    rows: int

    @property
    def independent(self) -> bool:
        """Whether the test fails to show dependence at the level `alpha`."""
        return self.p_value > self.alpha

    def __float__(self) -> float:
        return self.p_value

    def __str__(self) -> str:
        verdict = "show no dependence" if self.independent else "are dependent"
        given = f" given {braces(self.given)}" if self.given else ""
        return f"{self.x} and {self.y} {verdict}{given} ({self.test}, p = {self.p_value:.2g})"


@dataclass(frozen=True)
class Sweep:
    """Runs of one method under several settings."""

    runs: tuple[Discovery, ...]
    varied: tuple[str, ...]
    """The names of the settings that change from run to run."""

    @property
    def common(self) -> tuple[Edge, ...]:
        """The edges that every run has, with the same marks."""
        return tuple(edge for edge, share in self.shares.items() if share == 1)

    @property
    def any(self) -> tuple[Edge, ...]:
        """The edges that some run has."""
        return tuple(self.shares)

    @property
    def shares(self) -> dict[Edge, float]:
        """For each edge, the share of the runs that have it."""
        return edge_shares([run.graph.edges for run in self.runs])

    @property
    def common_adjacencies(self) -> tuple[Pair, ...]:
        """The pairs that every run joins, whatever the marks."""
        shares = adjacency_shares(self.shares)
        return tuple(pair for pair, share in shares.items() if share == 1)


@dataclass(frozen=True, repr=False)
class Discovery:
    """A graph learnt from data. Print it for a summary.

    Attributes
    ----------
    graph
        A CPDAG or PDAG from PC, GES and GIES, a PAG from FCI, a DAG from LiNGAM.
    method, settings, backend
        What ran, with the test or score that was chosen.
    ambiguous
        The triples that the data show neither as a collider nor as a non-collider.
    conflicts
        Where the data disagree with the knowledge or with themselves, and what was done.
    notes
        What else a reader of the graph should know.
    separations
        From PC and FCI: for a pair with no edge, in either order, the set given and the p-value.
    score, order, weights
        The graph's score, the causal order and each arrow's coefficient, if the method has them.
    sweep
        The runs, when a setting had several values. `graph` is then that of the first.
    frequencies
        From a bootstrap: for each edge, the share of the resamples that gave it.
    provenance
        The method, settings, knowledge, versions, column types and a digest of the data.
    """

    graph: Graph
    method: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    backend: str = "native"
    ambiguous: tuple[Triple, ...] = ()
    conflicts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    separations: Mapping[Pair, Separation] = field(default_factory=dict, compare=False)
    score: float | None = None
    order: tuple[Name, ...] | None = None
    weights: Mapping[Pair, float] | None = None
    sweep: Sweep | None = None
    frequencies: Mapping[Edge, float] | None = None
    provenance: Mapping[str, Any] = field(default_factory=dict)

    @property
    def adjacency_frequencies(self) -> dict[Pair, float] | None:
        """From a bootstrap: the share of the resamples that join each pair, whatever the marks."""
        return None if self.frequencies is None else adjacency_shares(self.frequencies)

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dicts, ready for JSON."""
        graph, sweep = self.graph, self.sweep
        content: dict[str, Any] = {
            "method": self.method,
            "backend": self.backend,
            "settings": dict(self.settings),
            "graph": {"kind": graph.kind, "nodes": list(graph.nodes), "edges": _lists(graph.edges)},
            "ambiguous": _lists(self.ambiguous),
            "conflicts": list(self.conflicts),
            "notes": list(self.notes),
            "score": self.score,
            "order": self.order and list(self.order),
            "weights": self.weights and [[*pair, size] for pair, size in self.weights.items()],
            "frequencies": self.frequencies and [[*e, f] for e, f in self.frequencies.items()],
            "sweep": sweep
            and {
                "runs": [
                    {"settings": dict(run.settings), "edges": _lists(run.graph.edges)}
                    for run in sweep.runs
                ],
                "common": _lists(sweep.common),
                "any": _lists(sweep.any),
            },
            "provenance": dict(self.provenance),
        }
        return {key: value for key, value in content.items() if value is not None}

    def __repr__(self) -> str:
        return f"<Discovery by {self.method}: {repr(self.graph)[7:]}"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        graph = self.graph
        unset = ("separate_fixed", False)
        shown = (each for each in self.settings.items() if each[1] is not None and each != unset)
        settings = ", ".join(f"{name}={value}" for name, value in shown)
        origin = "" if self.backend == "native" else f" by {self.backend}"
        yield f"{self.method}{origin} ({settings})"
        yield f"{graph.kind.upper()} with {len(graph.nodes)} nodes and {len(graph.edges)} edges"
        joined = self.adjacency_frequencies
        for edge in graph.edges:
            remarks = []
            if self.weights and edge[::2] in self.weights:
                remarks.append(f"weight {self.weights[edge[::2]]:.3g}")
            if joined is not None and self.frequencies is not None:
                either = joined.get(_pair(edge), 0)
                remarks.append(f"in {self.frequencies.get(edge, 0):.0%} of resamples")
                remarks.append(f"joined in {either:.0%}")
            yield f"  {show(edge)}" + (f"  ({', '.join(remarks)})" if remarks else "")
        if self.sweep:
            common = self.sweep.common
            varied = " and ".join(self.sweep.varied)
            yield f"In all {len(self.sweep.runs)} runs over {varied}: {_shown(common)}"
            yield f"In only some: {_shown(tuple(e for e in self.sweep.any if e not in common))}"
        if self.ambiguous:
            yield f"Ambiguous colliders: {'; '.join(map(str, self.ambiguous))}"
        yield from (f"Conflict: {conflict}" for conflict in self.conflicts)
        yield from (f"Note: {note}" for note in self.notes)


def edge_shares(runs: list[tuple[Edge, ...]]) -> dict[Edge, float]:
    """The share of the `runs` that have each edge, commonest first."""
    counts: dict[Edge, int] = {}
    for edges in runs:
        for edge in edges:
            counts[edge] = counts.get(edge, 0) + 1
    ranked = sorted(counts, key=lambda edge: (-counts[edge], *map(name_order, edge)))
    return {edge: counts[edge] / len(runs) for edge in ranked}


def adjacency_shares(shares: Mapping[Edge, float]) -> dict[Pair, float]:
    total: dict[Pair, float] = {}
    for edge, share in shares.items():
        total[_pair(edge)] = total.get(_pair(edge), 0) + share
    return {pair: round(share, 12) for pair, share in total.items()}


def _pair(edge: Edge) -> Pair:
    a, b = ordered(edge[::2])
    return a, b


def _lists(rows: tuple[tuple[Any, ...], ...]) -> list[list[Any]]:
    return [list(row) for row in rows]


def _shown(edges: tuple[Edge, ...]) -> str:
    return "; ".join(map(show, edges)) or "none"
