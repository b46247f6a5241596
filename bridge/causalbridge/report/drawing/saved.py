"""Placing nodes where a file says. Its units are arbitrary, so the picture is scaled."""

import cmath
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np

from causalbridge.report.drawing.geometry import Points, bounds
from causalbridge.report.drawing.layers import Link, Placement, shrinkage

_ROOM = 38 + 30j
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
    """In proportion if that fits a page. If not, one axis is squeezed, as dagitty does."""
    largest = max(max(abs(at.real), abs(at.imag)) for at in saved.values()) or 1
    low, _ = bounds(at / largest for at in saved.values())
    spots = np.array([at / largest - low for at in saved.values()])
    sizes = np.array([halves[node] for node in saved])
    options = (
        _spaced(spots.real + 1j * squeeze * spots.imag, sizes)
        for squeeze in (2 ** (k / 3) for k in sorted(range(-6, 7), key=abs))
    )
    _, best = min(
        options, key=lambda each: (each[0], round(shrinkage(bounds(each[1])[1] + 100), 1))
    )
    return dict(zip(saved, best.tolist(), strict=True))


def _spaced(spots: Points, halves: Points) -> tuple[int, Points]:
    """How many pairs of boxes stay crowded; and `spots`, enlarged until the others have room."""
    spots = spots / (max(spots.real.max(), spots.imag.max()) or 1)
    a, b = np.triu_indices(len(spots), 1)
    need, apart = halves[a] + halves[b] + _ROOM, spots[a] - spots[b]
    scales = 1 / np.maximum(abs(apart.real) / need.real, abs(apart.imag) / need.imag).clip(1e-9)
    # Two nodes that nearly coincide are nudged apart, and must not blow up the whole picture.
    most = 7 * abs(halves + _ROOM).sum() / len(spots) ** 0.5
    scale = scales[scales <= most].max(initial=100 * len(spots) ** 0.5)
    return int((scales > most).sum()), spots * scale
