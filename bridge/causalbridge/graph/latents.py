"""Two ways to write a hidden common cause: as a latent node, or as a bidirected edge."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from math import comb

from causalbridge.errors import LimitError
from causalbridge.graph.edges import Edge
from causalbridge.graph.flat import Flat
from causalbridge.graph.names import Name, fresh_name
from causalbridge.graph.reach import CHILDREN, PARENTS

MAX_PROJECTED = 2_000_000
"""A latent node with k children stands for about k * k / 2 edges."""


def projected_edges(flat: Flat, order: Sequence[int], edges: Iterable[Edge]) -> list[Edge]:
    """The edges among the observed nodes that say all that the latent nodes did."""
    latents = flat.latents
    # The observed nodes at which directed paths from each node first surface.
    surfaces: dict[Name, Collection[Name]] = {name: [name] for name in flat.names}
    roots, size = [], 0
    for node in reversed(order):
        if (name := flat.names[node]) in latents:
            children = (flat.names[child] for child in flat.run(node, CHILDREN))
            surfaces[name] = dict.fromkeys(end for child in children for end in surfaces[child])
            _require_room(comb(len(surfaces[name]), 2))
            if latents.isdisjoint(flat.named(flat.run(node, PARENTS))):
                roots.append(name)
                size += comb(len(surfaces[name]), 2)
    kept = [edge for edge in edges if edge[1] == "<->" or edge[0] not in latents]
    _require_room(size + sum(len(surfaces[a]) * len(surfaces[b]) - 1 for a, _, b in kept))
    arrows = [
        (a, mark, b)
        for tail, mark, head in kept
        for a in surfaces[tail]
        for b in surfaces[head]
        if a != b
    ]
    return arrows + [(a, "<->", b) for root in roots for a, b in combinations(surfaces[root], 2)]


def _require_room(edges: int) -> None:
    if edges > MAX_PROJECTED:
        raise LimitError(
            f"The latent nodes stand for at least {edges:,} edges, past the limit of "
            f"{MAX_PROJECTED:,}. Ask the graph as it is: separation, adjustment and identification "
            "need no projection."
        )


def explicit_causes(nodes: Iterable[Name], edges: Iterable[Edge]) -> tuple[list[Edge], list[Name]]:
    """The edges with a new parent in place of each bidirected one, and those parents."""
    taken, arrows, causes = set(nodes), list[Edge](), list[Name]()
    for a, mark, b in edges:
        if mark == "->":
            arrows.append((a, mark, b))
        else:
            taken.add(cause := fresh_name(f"U_{a}_{b}", taken))
            causes.append(cause)
            arrows += [(cause, "->", a), (cause, "->", b)]
    return arrows, causes
