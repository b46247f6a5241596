"""Ancestors and districts in the latent projection of a graph, found without building it.

The projection can have quadratically many edges, and differs for each choice of hidden nodes. Here
a set of observed nodes simply carries along the hidden nodes that lead straight into it.
"""

from collections.abc import Collection, Container, Iterable, Iterator
from typing import TypeAlias

from causalbridge.graph.flat import Flat
from causalbridge.graph.names import Name
from causalbridge.graph.reach import CHILDREN, RUNS, SIBLINGS

Nodes: TypeAlias = set[int]


class Projection:
    """The graph of `flat` as seen when the `latents` are hidden. Nodes are places in `flat`."""

    def __init__(self, flat: Flat, latents: Collection[Name]) -> None:
        self.flat, self.latents = flat, latents

    def places(self, names: Iterable[Name]) -> list[int]:
        return [self.flat.index[name] for name in names]

    def observed(self, nodes: Iterable[int]) -> list[int]:
        names, latents = self.flat.names, self.latents
        return [node for node in nodes if names[node] not in latents] if latents else list(nodes)

    def parents(self, nodes: Nodes) -> Nodes:
        """The parents of `nodes` that are not among them."""
        start, adjacent = self.flat.start, self.flat.adjacent
        found: Nodes = set()
        for node in nodes:
            found.update(adjacent[start[RUNS * node] : start[RUNS * node + SIBLINGS]])
        return found - nodes

    def ancestors(self, seeds: Iterable[int], within: Container[int]) -> Nodes:
        """The `seeds`, and all with a directed path to one that stays `within`."""
        start, adjacent = self.flat.start, self.flat.adjacent
        found = set(queue := list(seeds))
        for node in queue:
            for parent in adjacent[start[RUNS * node] : start[RUNS * node + SIBLINGS]]:
                if parent in within and parent not in found:
                    found.add(parent)
                    queue.append(parent)
        return found

    def district(self, seed: int, within: Container[int]) -> Nodes:
        """What bidirected edges and hidden common causes join to `seed`, staying `within`."""
        start, adjacent = self.flat.start, self.flat.adjacent
        names, latents = self.flat.names, self.latents
        found, queue, passed = {seed}, [seed], set()
        for node in queue:
            slot = RUNS * node
            for parent in adjacent[start[slot] : start[slot + SIBLINGS]] if latents else ():
                if names[parent] in latents and parent not in found:
                    found.add(parent)
                    queue.append(parent)
            last = RUNS if latents and names[node] in latents else CHILDREN
            ahead = adjacent[start[slot + SIBLINGS] : start[slot + last]]
            for other in ahead:  # Onwards through hidden nodes, to the first observed ones.
                if other in found or other not in within:
                    continue
                if names[other] not in latents:
                    found.add(other)
                    queue.append(other)
                elif other not in passed:
                    passed.add(other)
                    ahead.extend(self.flat.run(other, CHILDREN))
        return found

    def unconfounded(self, node: int) -> bool:
        """Whether `node` is a district by itself in the whole graph."""
        start, slot = self.flat.start, RUNS * node
        if start[slot + SIBLINGS] < start[slot + CHILDREN]:
            return False
        if not self.latents:
            return True
        parents = self.flat.adjacent[start[slot] : start[slot + SIBLINGS]]
        return len(self.observed([node, *parents])) > len(parents)

    def districts(self, seeds: Iterable[int], within: Container[int]) -> Iterator[Nodes]:
        """The district of each seed that lies `within`, once each."""
        seen: Nodes = set()
        for seed in seeds:
            if seed in within and seed not in seen:
                district = {seed} if self.unconfounded(seed) else self.district(seed, within)
                seen |= district
                yield district

    def narrow(self, target: Nodes, district: Nodes) -> tuple[list[Nodes], bool]:
        """Tian's Identify: take the ancestors of `target`, then its district, and so on.

        Returns the districts on the way, and whether it ends at `target`. If not, the last of them
        and `target` are a hedge.
        """
        levels, seed = [district], min(target)
        while len(above := self.ancestors(target, levels[-1])) > len(target):
            if len(above) == len(levels[-1]):
                return levels, False
            levels.append(self.district(seed, above))
        return levels, True

    def hedge(
        self, x: Collection[int], causes: Nodes, within: Container[int]
    ) -> tuple[Nodes, Nodes] | None:
        """A hedge that lies `within`, as its outer and inner nodes.

        `causes` are the nodes that reach the outcomes without passing the treatments `x`.
        """
        for district in self.districts(x, within):
            inside = district & causes
            for target in self.districts(sorted(inside), inside):
                levels, reached = self.narrow(target, district)
                if not reached:
                    return levels[-1], target
        return None
