"""The course of each edge: straight if it can be, else an arc, else a way round the nodes."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise

import numpy as np

from causalbridge.report.drawing.geometry import (
    Box,
    Curve,
    Obstacles,
    Points,
    rounded,
    sample,
    unit,
)
from causalbridge.report.drawing.layers import Link, Pair

_MARGIN = 8
"""How near an edge may come to a node that is not its own."""
_CELL = 5
_BENDS = (0, 0.11, -0.11, 0.22, -0.22, 0.35, -0.35, 0.5, -0.5)
"""How far an arc's control point lies to one side, as a share of the edge's length."""
_BOW = 0.35
"""The bend at which a bidirected edge is drawn by custom."""
_DETOUR = 8
"""The cost of a course that is no arc, where a crossing costs about 1."""
_TURN = 6
"""The cost of each radian by which such a course turns."""


def route(
    boxes: Sequence[Box], links: Sequence[Link], lanes: Mapping[Pair, list[complex]], bow: bool
) -> list[Curve]:
    """A curve for each link. With `bow`, bidirected edges prefer to be arcs."""
    router = _Router(boxes, lanes)

    def turn(place: int) -> tuple[bool, float]:
        a, mark, b = links[place]
        return mark == "<->", abs(boxes[a].centre - boxes[b].centre)

    curves = {
        place: router.add(links[place][0], links[place][2], bow and links[place][1] == "<->")
        for place in sorted(range(len(links)), key=turn)
    }
    return [curves[place] for place in range(len(links))]


class _Router:
    """Adds edges one by one, each on the course that costs least among those drawn so far."""

    def __init__(self, boxes: Sequence[Box], lanes: Mapping[Pair, list[complex]]) -> None:
        self.boxes = boxes
        self.obstacles = Obstacles(boxes)
        self.lanes = {**lanes, **{(b, a): lane[::-1] for (a, b), lane in lanes.items()}}
        self.inked: set[complex] = set()
        self.tips: dict[int, list[complex]] = defaultdict(list)
        self.twins: dict[frozenset[int], list[Points]] = defaultdict(list)

    def add(self, a: int, b: int, bowed: bool) -> Curve:
        best, least = self._curve(a, [], b), np.inf

        def consider(curve: Curve, cost: float) -> bool:
            nonlocal best, least
            points = sample(curve)
            if clear := self.obstacles.clear(points, _MARGIN, (a, b)):
                cost += self._clutter(a, b, points)
                if cost < least:
                    best, least = curve, cost
            return clear

        start, end = self.boxes[a].centre, self.boxes[b].centre
        aside = 1j * unit(end - start) * max(abs(end - start), 130)
        for cost, bend in sorted((30 * abs(abs(bend) - _BOW * bowed), bend) for bend in _BENDS):
            if cost < least:
                consider(
                    self._curve(a, [(start + end) / 2 + bend * aside] if bend else [], b), cost
                )
        if least > _DETOUR:
            for corners in self._detours(a, b, needed=least == np.inf):
                base = _DETOUR + _TURN * _turning([start, *corners, end])
                for step, radius in enumerate((np.inf, 80, 40, 20, 8, 0)):
                    cost = base + 2 * step
                    if cost >= least or consider(self._curve(a, corners, b, radius), cost):
                        break
        points = sample(best)
        self.inked.update(_cells(points))
        self.twins[frozenset((a, b))].append(points)
        self.tips[a].append(best[0])
        self.tips[b].append(best[-1])
        return best

    def _curve(self, a: int, via: list[complex], b: int, radius: float = np.inf) -> Curve:
        start, end = self.boxes[a], self.boxes[b]
        first, last = (
            (via[0], via[-1]) if via else (end.anchor(start.centre), start.anchor(end.centre))
        )
        return rounded([start.port(first), *via, end.port(last)], radius)

    def _clutter(self, a: int, b: int, points: Points) -> float:
        """The cost of crossing or following other edges, and of ending where they end."""
        gaps = [abs(tip - points[k]) for node, k in ((a, 0), (b, -1)) for tip in self.tips[node]]
        middle = points[len(points) // 2]
        hidden = sum(abs(twin - middle).min() < 14 for twin in self.twins[frozenset((a, b))])
        crossed = len(self.inked.intersection(_cells(points)))
        return float(0.6 * crossed + sum(8 - gap for gap in gaps if gap < 8) + 100 * hidden)

    def _detours(self, a: int, b: int, needed: bool) -> Iterator[list[complex]]:
        if (a, b) in self.lanes:
            lane = self.lanes[a, b]
            yield self._taut(a, lane, b)
            yield self._slack(a, lane, b)
            yield lane
            for shift in (8, -8) if self.twins[frozenset((a, b))] else ():
                yield [p + 2j * shift * unit(lane[-1] - lane[0]) for p in lane]
        elif needed:
            yield self._shortest(a, b)

    def _sees(self, start: complex, end: complex, ends: Pair, margin: float) -> bool:
        return self.obstacles.clear(sample(rounded([start, end]), 6), margin, ends)

    def _taut(self, a: int, lane: list[complex], b: int) -> list[complex]:
        """The points of `lane` that a string pulled tight along it would still touch."""
        kept = [self.boxes[a].centre]
        for point, following in pairwise([*lane, self.boxes[b].centre]):
            if not self._sees(kept[-1], following, (a, b), _MARGIN + 4):
                kept.append(point)
        return kept[1:]

    def _slack(self, a: int, lane: list[complex], b: int) -> list[complex]:
        """A point of `lane` in each layer, each eased towards its neighbours while it has room."""
        middles = [(p + q) / 2 for p, q in zip(lane[1::2], lane[2::2], strict=False)]
        way = [self.boxes[a].centre, *middles, self.boxes[b].centre]
        for k in [*range(1, len(way) - 1)] * 3:
            eased = (way[k - 1] + 2 * way[k] + way[k + 1]) / 4
            if self.obstacles.clear(
                sample(rounded([way[k - 1], eased, way[k + 1]]), 12), 2 * _MARGIN, (a, b)
            ):
                way[k] = eased
        return way[1:-1]

    def _shortest(self, a: int, b: int) -> list[complex]:
        """A short way by the corners of the boxes, by A*. A leg is checked only when it is due."""
        start, end = self.boxes[a].centre, self.boxes[b].centre
        margin = _MARGIN + 3 + len(self.tips[a]) % 3 * 4  # So that detours do not coincide.
        others = (box for k, box in enumerate(self.boxes) if k not in (a, b))
        spots = np.array([corner for box in others for corner in box.corners(margin)])
        order, reached = count(), set[complex]()
        queue: list[tuple[float, int, float, list[complex]]] = [(0, 0, 0, [start, start])]
        while queue:
            _, _, length, way = heapq.heappop(queue)
            here = way[-1]
            if here in reached or not self._sees(way[-2], here, (a, b), _MARGIN + 1):
                continue
            if here == end:
                return way[2:-1]
            reached.add(here)
            nearest = spots[np.argsort(abs(spots - here), kind="stable")[:40]].tolist()
            for spot in [end, *nearest]:
                if spot not in reached:
                    further = length + abs(spot - here) + 10
                    heapq.heappush(
                        queue, (further + 1.5 * abs(end - spot), next(order), further, [*way, spot])
                    )
        return []


def _turning(corners: Sequence[complex]) -> float:
    """The angles at the `corners`, in all. Turning back and forth counts double."""
    legs = np.diff(np.array(corners))
    angles = np.angle(legs[1:] * legs[:-1].conj())
    return float(2 * abs(angles).sum() - abs(angles.sum()))


def _cells(points: Points) -> list[complex]:
    cells: list[complex] = np.round(points / _CELL).tolist()
    return cells
