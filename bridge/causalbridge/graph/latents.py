"""Two ways to write a hidden common cause: as a latent node, or as a bidirected edge."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from causalbridge.graph.edges import Edge
from causalbridge.graph.flat import Flat
from causalbridge.graph.names import Name, fresh_name
from causalbridge.graph.reach import CHILDREN, PARENTS


def projected_edges(flat: Flat, order: Sequence[int], edges: Iterable[Edge]) -> list[Edge]:
    """The edges among the observed nodes that say all that the latent nodes did."""
    latents = flat.latents
    # The observed nodes at which directed paths from each node first surface.
    surfaces: dict[Name, Iterable[Name]] = {name: [name] for name in flat.names}
    confounded: list[Edge] = []
    for node in reversed(order):
        if (name := flat.names[node]) in latents:
            children = (flat.names[child] for child in flat.run(node, CHILDREN))
            surfaces[name] = dict.fromkeys(end for child in children for end in surfaces[child])
            if latents.isdisjoint(flat.named(flat.run(node, PARENTS))):
                confounded += [(a, "<->", b) for a, b in combinations(surfaces[name], 2)]
    arrows = [
        (a, mark, b)
        for tail, mark, head in edges
        if mark == "<->" or tail not in latents
        for a in surfaces[tail]
        for b in surfaces[head]
        if a != b
    ]
    return arrows + confounded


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
