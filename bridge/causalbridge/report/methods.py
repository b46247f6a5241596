"""The graphs of several discovery methods, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from causalbridge.graph.edges import ENDS, Edge, spell
from causalbridge.native.discovery.metrics import Distance, Pair, by_pair, distance, in_order
from causalbridge.native.discovery.result import Discovery
from causalbridge.report.text import inert, table


@dataclass(frozen=True, repr=False)
class MethodComparison:
    """Print it for a table with a line for each pair that some method joins."""

    results: Mapping[str, Discovery]
    skipped: Mapping[str, str]
    """Each method that could not take the data, and why."""

    @cached_property
    def marks(self) -> dict[Pair, dict[str, str | None]]:
        """For each pair, each method's mark as read from the first name to the second."""
        edges = {method: by_pair(found.graph) for method, found in self.results.items()}
        return {
            pair: {
                m: _mark(its[pair][0], pair) if pair in its else None for m, its in edges.items()
            }
            for pair in in_order({pair for its in edges.values() for pair in its})
        }

    @property
    def common(self) -> tuple[Edge, ...]:
        """The edges that every method has, with the same marks."""
        first, *rest = (found.graph.edges for found in self.results.values())
        shared = set(first).intersection(*rest)
        return tuple(edge for edge in first if edge in shared)

    @property
    def common_adjacencies(self) -> tuple[Pair, ...]:
        """The pairs that every method joins, whatever the marks."""
        return tuple(pair for pair, marks in self.marks.items() if all(marks.values()))

    @property
    def opposed(self) -> tuple[Pair, ...]:
        """The pairs that two methods direct opposite ways."""
        return tuple(
            pair for pair, marks in self.marks.items() if {"->", "<-"} <= {*marks.values()}
        )

    @property
    def distances(self) -> dict[tuple[str, str], Distance]:
        """For each two methods, the first one's graph against the second's."""
        return {
            (a, b): distance(self.results[a].graph, self.results[b].graph)
            for a, b in combinations(self.results, 2)
        }

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dicts, ready for JSON."""
        return {
            "results": {method: found.to_dict() for method, found in self.results.items()},
            "skipped": dict(self.skipped),
            "pairs": [{"pair": list(pair), "marks": marks} for pair, marks in self.marks.items()],
            "shd": [[a, b, apart.shd] for (a, b), apart in self.distances.items()],
        }

    def __getitem__(self, method: str) -> Discovery:
        return self.results[method]

    def __repr__(self) -> str:
        rows = [
            [*map(str, pair), *(mark or "." for mark in marks.values())]
            for pair, marks in self.marks.items()
        ]
        lines = table([["pair", "", *self.results], *rows], indent="")
        lines.append(
            f"All methods join {len(self.common_adjacencies)} of these {len(rows)} pairs, "
            f"and agree on the marks of {len(self.common)}."
        )
        if self.opposed:
            listed = "; ".join(f"{a} and {b}" for a, b in self.opposed)
            lines.append(f"Directed opposite ways: {listed}")
        for method, found in self.results.items():
            lines += [f"{method}: {remark}" for remark in (*found.conflicts, *found.notes)]
        lines += [f"{method} was left out: {why}" for method, why in self.skipped.items()]
        return inert("\n".join(lines))


def _mark(edge: Edge, pair: Pair) -> str:
    ends = ENDS[edge[1]]
    return spell(*ends) if edge[0] == pair[0] else spell(ends[1], ends[0])
