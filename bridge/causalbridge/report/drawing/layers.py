"""Placing nodes in layers, causes first. fast-sugiyama ranks and orders them; this gives sizes."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, combinations, pairwise
from statistics import fmean
from typing import Literal, NamedTuple, TypeAlias

from fast_sugiyama import from_edges

from causalbridge.graph.edges import Mark
from causalbridge.report.drawing.geometry import bounds

Direction: TypeAlias = Literal["right", "down"]
Link: TypeAlias = tuple[int, Mark, int]
Pair: TypeAlias = tuple[int, int]

_PAGE = 860 + 840j
_SPACING = 100
_BROAD = 400


class Placement(NamedTuple):
    centres: dict[int, complex]
    lanes: dict[Pair, list[complex]]
    """For two joined nodes, a line between them that meets no node."""

    def extent(self, halves: Sequence[complex]) -> tuple[complex, complex]:
        corners = (at + sign * halves[k] for k, at in self.centres.items() for sign in (-1, 1))
        return bounds([*corners, *(point for lane in self.lanes.values() for point in lane)])


class _Grid(NamedTuple):
    """One connected part. Its vertices are nodes, and the bends of edges that span layers."""

    layers: list[list[int]]
    across: dict[int, float]
    chains: list[list[int]]


def layered(
    halves: Sequence[complex], links: Sequence[Link], direction: Direction | None
) -> Placement:
    """Place nodes whose boxes have these half sizes."""
    grids = _untangled(_forwards(len(halves), links), len(halves))
    joined = {node for link in links for node in link[::2]}
    lone = [Placement({node: 0j}, {}) for node in range(len(halves)) if node not in joined]

    def placed(way: Direction) -> Placement:
        return _packed([*(_sized(grid, halves, way) for grid in grids), *lone], halves)

    def misfit(placement: Placement) -> float:
        low, high = placement.extent(halves)
        return shrinkage(high - low)

    return placed(direction) if direction else min(placed("right"), placed("down"), key=misfit)


def shrinkage(size: complex) -> float:
    """By what factor a picture has to shrink to fit a page."""
    return max(size.real / _PAGE.real, size.imag / _PAGE.imag, 1)


def _forwards(count: int, links: Sequence[Link]) -> list[Pair]:
    """Each joined pair once, in an order with no cycle that follows the arrows where it can."""
    earlier: list[set[int]] = [set() for _ in range(count)]
    beside: list[set[int]] = [set() for _ in range(count)]
    for a, mark, b in links:
        beside[a].add(b)
        beside[b].add(a)
        if mark in ("->", "o->"):
            earlier[b].add(a)
    order: dict[int, int] = {}

    # Where no arrow decides, grow outwards from the busiest node, so that a tree looks like one.
    # Causes are only counted, since two graphs in one picture may make a cycle.
    def urgency(node: int) -> tuple[int, bool, int]:
        return len(earlier[node]), order.keys().isdisjoint(beside[node]), -len(beside[node])

    for place in range(count):
        first = min((node for node in range(count) if node not in order), key=urgency)
        order[first] = place
        for other in beside[first]:
            earlier[other].discard(first)
    return list(dict.fromkeys((a, b) if order[a] < order[b] else (b, a) for a, _, b in links))


def _untangled(pairs: list[Pair], count: int) -> list[_Grid]:
    """The best of several layouts, since the library's depends on the order of its input."""
    if not pairs:
        return []
    shuffler = random.Random(0)
    tries = [_grids(pairs, count, shuffler) for _ in range(1 + min(23, 1200 // len(pairs)))]
    best = min(tries, key=lambda grids: sum(map(_tangle, grids))) if tries[1:] else tries[0]
    return sorted(best, key=lambda grid: (-len(grid.across), min(grid.across)))


def _grids(pairs: list[Pair], count: int, shuffler: random.Random) -> list[_Grid]:
    # The library numbers its bends on from the nodes, so it must be given 0, 1, 2 with no gaps.
    nodes = sorted({node for pair in pairs for node in pair})
    shuffler.shuffle(nodes)
    alias = {node: k for k, node in enumerate(nodes)}
    renamed = [(alias[a], alias[b]) for a, b in shuffler.sample(pairs, len(pairs))]

    def vertex(name: int | str) -> int:
        return nodes[int(name)] if int(name) < len(nodes) else count + int(name)

    grids = []
    for spots, _, _, steps in from_edges(
        renamed, vertex_spacing=_SPACING, dummy_vertices=True, dummy_size=0.4
    ):
        rows = defaultdict(list)
        for name, (_, height) in sorted(spots, key=lambda spot: spot[1]):
            rows[-height].append(vertex(name))
        chains = [[vertex(a), vertex(b)] for a, b in steps or ()]
        onward = {a: b for a, b in chains if a >= count}
        chains = sorted(chain for chain in chains if chain[0] < count)
        for chain in chains:
            while chain[-1] in onward:
                chain.append(onward[chain[-1]])
        across = {vertex(name): x / _SPACING for name, (x, _) in spots}
        grids.append(_Grid([rows[key] for key in sorted(rows)], across, chains))
    return grids


def _tangle(grid: _Grid) -> float:
    """The crossings, and a little for each sideways step."""
    depth = {vertex: k for k, layer in enumerate(grid.layers) for vertex in layer}
    gaps = defaultdict(list)
    for chain in grid.chains:
        for a, b in pairwise(chain):
            gaps[depth[a]].append((grid.across[a], grid.across[b]))
    return sum(
        sum((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(steps, 2))
        + 0.15 * sum(abs(a - b) for a, b in steps)
        for steps in gaps.values()
    )


def _sized(grid: _Grid, halves: Sequence[complex], direction: Direction) -> Placement:
    """Stretch the grid until the boxes fit. Here x runs along the arrows, until the last step."""

    def turned(point: complex) -> complex:
        return point if direction == "right" else complex(point.imag, point.real)

    half = {v: turned(halves[v]) if v < len(halves) else -3j for v in grid.across}
    across = _spread(grid, {vertex: size.imag + 17 for vertex, size in half.items()})
    drift: dict[int, float] = defaultdict(float)
    for chain in grid.chains:
        for a, b in pairwise(chain):
            drift[b] = max(drift[b], abs(across[a] - across[b]))
    at: dict[int, complex] = {}
    depth: dict[int, float] = {}
    front, gap = 0.0, 56 if len(grid.layers) < 6 else 44
    for layer in grid.layers:
        reach = max(half[vertex].real for vertex in layer)
        # Edges that go far sideways need a wider gap, or they would graze the layer.
        front += gap + min(0.1 * max(drift[vertex] for vertex in layer), 60) + reach
        for vertex in layer:
            at[vertex], depth[vertex] = complex(front, across[vertex]), reach + 18
        front += reach
    lanes = {
        (chain[0], chain[-1]): [turned(at[v] + side * depth[v]) for v in chain for side in (-1, 1)][
            1:-1
        ]
        for chain in grid.chains
    }
    return Placement({v: turned(point) for v, point in at.items() if v < len(halves)}, lanes)


def _spread(grid: _Grid, room: dict[int, float]) -> dict[int, float]:
    """Each vertex's place across the arrows, with its `room` free on both sides."""
    beside = [pair for layer in grid.layers for pair in pairwise(layer)]
    needs = ((room[a] + room[b]) / max(grid.across[b] - grid.across[a], 1e-3) for a, b in beside)
    stretch = max([72, *needs])
    across = {vertex: stretch * place for vertex, place in grid.across.items()}
    if max(across.values()) - min(across.values()) <= _BROAD:
        return across
    # The library gives every node the same room, which wastes much. Draw neighbours together.
    neighbours = defaultdict(list)
    for a, b in (step for chain in grid.chains for step in pairwise(chain)):
        neighbours[a].append(b)
        neighbours[b].append(a)
    across = dict.fromkeys(across, 0.0)
    for layer in (grid.layers + grid.layers[::-1]) * 4:
        packed = list(accumulate((room[a] + room[b] for a, b in pairwise(layer)), initial=0.0))
        wanted = [
            fmean(across[other] for other in neighbours[vertex]) - offset
            for vertex, offset in zip(layer, packed, strict=True)
        ]
        # Pushing all one way leaves room, as does pushing the other way, and so does the mean.
        forth, back = accumulate(wanted, max), [*accumulate(wanted[::-1], min)][::-1]
        for vertex, offset, one, other in zip(layer, packed, forth, back, strict=True):
            across[vertex] = offset + (one + other) / 2
    return across


def _packed(parts: Sequence[Placement], halves: Sequence[complex]) -> Placement:
    """The `parts` in rows, like words on a page."""
    extents = [part.extent(halves) for part in parts]
    sizes = [high - low + 32 + 28j for low, high in extents]
    area = sum(size.real * size.imag for size in sizes)
    width = max([(1.8 * area) ** 0.5, *(size.real for size in sizes)])
    whole = Placement({}, {})
    cursor, bottom = 0j, 0.0
    for part, (low, _), size in zip(parts, extents, sizes, strict=True):
        if (cursor + size).real > width:
            cursor = bottom * 1j
        shift = cursor - low
        whole.centres.update({node: at + shift for node, at in part.centres.items()})
        whole.lanes.update({pair: [p + shift for p in lane] for pair, lane in part.lanes.items()})
        bottom = max(bottom, (cursor + size).imag)
        cursor += size.real
    return whole
