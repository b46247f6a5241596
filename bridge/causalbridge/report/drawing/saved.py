"""Placing nodes where a file says. Its units are arbitrary, so only the proportions are kept."""

import cmath
from collections.abc import Mapping, Sequence
from itertools import combinations, count

import numpy as np

from causalbridge.report.drawing.geometry import bounds
from causalbridge.report.drawing.layers import Link, Placement

_ROOM = 44 + 36j
"""What two boxes would like between them, so that an arrow fits."""
_LEAST_ROOM = 24 + 24j
_GOLDEN_ANGLE = 2.39996


def as_saved(
    halves: Sequence[complex], links: Sequence[Link], saved: Mapping[int, complex]
) -> Placement:
    """Scale the `saved` positions. A node with none, or on top of another, goes to a free spot."""
    wanted = _scaled(halves, saved)
    neighbours: dict[int, list[int]] = {node: [] for node in range(len(halves))}
    for a, _, b in links:
        neighbours[a].append(b)
        neighbours[b].append(a)
    centres: dict[int, complex] = {}
    for node in dict.fromkeys([*wanted, *neighbours]):
        near = [centres[other] for other in neighbours[node] if other in centres] or [0j]
        home = wanted.get(node, sum(near) / len(near))
        taken = np.array([*centres.values()], complex)
        room = _LEAST_ROOM if node in wanted else _ROOM + 16 + 16j
        needs = np.array([halves[other] for other in centres], complex) + halves[node] + room
        spiral = (home + cmath.rect(20 * k**0.5, k * _GOLDEN_ANGLE) for k in count())
        centres[node] = next(
            spot
            for spot in spiral
            if not (
                (abs((taken - spot).real) < needs.real) & (abs((taken - spot).imag) < needs.imag)
            ).any()
        )
    return Placement(centres, {})


def _scaled(halves: Sequence[complex], saved: Mapping[int, complex]) -> dict[int, complex]:
    largest = max(max(abs(at.real), abs(at.imag)) for at in saved.values()) or 1
    low, high = bounds(at / largest for at in saved.values())
    span = max((high - low).real, (high - low).imag) or 1
    spots = {node: (at / largest - low) / span for node, at in saved.items()}

    def scale_to_part(a: int, b: int) -> float:
        need, apart = halves[a] + halves[b] + _ROOM, spots[a] - spots[b]
        return 1 / max(abs(apart.real) / need.real, abs(apart.imag) / need.imag, 1e-9)

    # Two nodes that nearly coincide are nudged apart, and must not blow up the whole picture.
    most = 7 * sum(abs(halves[node] + _ROOM) for node in spots) / len(spots) ** 0.5
    needed = (scale_to_part(a, b) for a, b in combinations(spots, 2))
    scale = max([100 * len(spots) ** 0.5, *(each for each in needed if each <= most)])
    return {node: scale * spot for node, spot in spots.items()}
