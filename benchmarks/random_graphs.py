"""The random DAGs that the benchmarks share."""

import random


def sparse(n: int, rng: random.Random) -> list[tuple[int, int]]:
    """2n edges between random pairs, each from the lower number to the higher."""
    edges: dict[tuple[int, int], None] = {}
    while len(edges) < 2 * n:
        a, b = sorted(rng.sample(range(n), 2))
        edges[a, b] = None
    return list(edges)


def deep(n: int, rng: random.Random) -> list[tuple[int, int]]:
    """Two parents among the ten nodes before, so that most earlier nodes are ancestors."""
    return [(a, b) for b in range(2, n) for a in rng.sample(range(max(0, b - 10), b), 2)]
