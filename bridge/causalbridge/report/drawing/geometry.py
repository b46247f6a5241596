"""Boxes and curves. A point is a complex number, with y growing downwards."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.complex128]
Curve: TypeAlias = list[complex]
"""Quadratic Bezier pieces that share their ends: start, control, end, control, end and so on."""


class Box(NamedTuple):
    """A rectangle with round corners."""

    centre: complex
    half: complex
    """Half of the width and of the height."""
    radius: float

    def corners(self, margin: float = 0) -> list[complex]:
        reach = self.half + margin * (1 + 1j)
        return [self.centre + s * side for side in (reach, reach.conjugate()) for s in (-1, 1)]

    def distance(self, point: complex) -> float:
        """How far `point` lies outside. It is negative inside."""
        offset = point - self.centre
        x = abs(offset.real) - self.half.real + self.radius
        y = abs(offset.imag) - self.half.imag + self.radius
        return abs(complex(max(x, 0), max(y, 0))) + min(max(x, y), 0) - self.radius

    def anchor(self, towards: complex) -> complex:
        """Where an edge aims. On a wide box that is off centre, which spreads the arrowheads."""
        slack = max(self.half.real - self.half.imag, 0)
        return self.centre + min(max(0.3 * (towards - self.centre).real, -slack), slack)

    def port(self, towards: complex, gap: float = 2) -> complex:
        """Where an edge that heads `towards` a point leaves the box."""
        point = self.anchor(towards)
        heading = unit(towards - point)
        while (depth := gap - self.distance(point)) > 0.2:
            point += depth * heading
        return point


class Obstacles:
    """Many boxes, measured at once."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        self.centres = np.array([box.centre for box in boxes])
        self.radii = np.array([box.radius for box in boxes])
        self.cores = np.array([box.half for box in boxes]) - self.radii * (1 + 1j)

    def clear(self, points: Points, margin: float, ends: Sequence[int] = ()) -> bool:
        """Whether the `points` keep `margin` from every box but the `ends`, if those are named."""
        reach = self.radii + margin
        reach[list(ends)] = 0
        low = complex(points.real.min(), points.imag.min())
        high = complex(points.real.max(), points.imag.max())
        near = _beyond(self.centres - (low + high) / 2, self.cores + (high - low) / 2) < reach
        if not near.any():
            return True
        return bool(
            (_beyond(points[:, None] - self.centres[near], self.cores[near]) >= reach[near]).all()
        )


def _beyond(offsets: Points, halves: Points) -> NDArray[np.float64]:
    x, y = np.abs(offsets.real) - halves.real, np.abs(offsets.imag) - halves.imag
    distances: NDArray[np.float64] = np.hypot(np.maximum(x, 0), np.maximum(y, 0))
    return distances


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def pieces(curve: Curve) -> Iterable[tuple[complex, complex, complex]]:
    return zip(curve[::2], curve[1::2], curve[2::2], strict=False)


def sample(curve: Curve, step: float = 4) -> Points:
    """Points along `curve`, about `step` apart."""
    runs = []
    for start, control, end in pieces(curve):
        count = int((abs(control - start) + abs(end - control)) / step) + 1
        t = np.arange(count) / count
        runs.append(start + t * (2 * (control - start) + t * (start - 2 * control + end)))
    return np.concatenate([*runs, curve[-1:]])


def rounded(corners: Sequence[complex], radius: float = np.inf) -> Curve:
    """The line through `corners`, each of which is cut from at most `radius` away."""
    curve = [corners[0]]

    def run_to(point: complex) -> None:
        if abs(point - curve[-1]) > 1e-6 or len(corners) == 2:
            curve.extend([(curve[-1] + point) / 2, point])

    legs = [after - before for before, after in pairwise(corners)]
    last = len(legs) - 1
    # Two corners share the leg between them; a corner has the first or the last leg to itself.
    cuts = [
        unit(leg) * min(radius, abs(leg) / (1 if k in (0, last) else 2))
        for k, leg in enumerate(legs)
    ]
    for corner, (before, after) in zip(corners[1:], pairwise(cuts), strict=False):
        run_to(corner - before)
        curve += [corner, corner + after]
    run_to(corners[-1])
    return curve


def bounds(points: Iterable[complex]) -> tuple[complex, complex]:
    """The top left and the bottom right."""
    spots = np.array(list(points) or [0j])
    return complex(spots.real.min(), spots.imag.min()), complex(spots.real.max(), spots.imag.max())
