"""What a method is given: the data, the settings, and the knowledge by column."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

import numpy as np

from causalbridge.formats.knowledge import Knowledge, Pair
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.kinds import Kind
from causalbridge.native.discovery.dataset import Dataset, Flags, Integers
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.discovery.settings import METHODS, Settings


@dataclass(frozen=True, eq=False)
class Problem:
    """One search. The `knowledge` names only columns of the `data`: see `Knowledge.matched`."""

    data: Dataset
    settings: Settings
    knowledge: Knowledge

    @cached_property
    def tier(self) -> Integers:
        """The tier of each column, or -1."""
        tier = {name: place for place, group in enumerate(self.knowledge.tiers) for name in group}
        return np.array([tier.get(name, -1) for name in self.data.names], dtype=np.intp)

    @cached_property
    def required(self) -> Flags:
        """True at ``[a, b]`` when a -> b must be there."""
        return self._matrix(self.knowledge.required)

    @cached_property
    def forbidden(self) -> Flags:
        """True at ``[a, b]`` when a -> b must not be there, by name or by the tiers."""
        forbidden = self._matrix(self.knowledge.forbidden)
        if tiers := range(len(self.knowledge.tiers)):
            by_tier = np.zeros((len(tiers) + 1, len(tiers) + 1), dtype=bool)  # The last is no tier.
            by_tier[:-1, :-1] = [[self.knowledge.tiers_forbid(a, b) for b in tiers] for a in tiers]
            forbidden |= by_tier[np.ix_(self.tier, self.tier)]
            np.fill_diagonal(forbidden, False)
        return forbidden

    def graph(self, edges: Iterable[Edge], kind: Kind | None = None) -> Graph:
        """The checked graph with these `edges`, its nodes in the user's order."""
        return Graph(edges, self.data.nodes, kind=kind)

    def solve(self) -> Discovery:
        module, _, function = METHODS[self.settings.method].function.partition(".")
        found: Discovery = getattr(import_module(f"{__package__}.{module}"), function)(self)
        return found

    def _matrix(self, pairs: Iterable[Pair]) -> Flags:
        place = {name: k for k, name in enumerate(self.data.names)}
        matrix = np.zeros((len(place), len(place)), dtype=bool)
        for a, b in pairs:
            matrix[place[a], place[b]] = True
        return matrix
