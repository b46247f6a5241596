"""Covariate adjustment in DAGs and ADMGs: test a set, name its mistake, find one, list them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from causalbridge.errors import require_choice
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Name, Names, as_names
from causalbridge.native import listing, separators
from causalbridge.native.paths import Path, directed_path, open_path
from causalbridge.native.separators import ADJUSTMENT, BACKDOOR, BLOCKING, CAUSAL, PRUNE, WIDEN

Criterion: TypeAlias = Literal["adjustment", "backdoor", "blocking"]
"""The complete criterion; Pearl's, which bars every descendant of x; or only its second half,
that each path into x be blocked, which does not make a set valid."""
Preference: TypeAlias = Literal["minimal", "smallest", "optimal"]

CRITERIA: dict[Criterion, int] = {
    "adjustment": ADJUSTMENT,
    "backdoor": BACKDOOR,
    "blocking": BLOCKING,
}
PREFERENCES: dict[Preference, int] = {"minimal": PRUNE, "smallest": PRUNE, "optimal": 0}


@dataclass(frozen=True)
class Mistake:
    """Why a set is no adjustment set."""

    kind: Literal[
        "latent", "mediator", "collider", "descendant", "confounder", "reversed", "unsettled"
    ]
    message: str
    path: Path | None = None

    def __str__(self) -> str:
        return f"{self.message}: {self.path}" if self.path else self.message


def is_adjustment_set(
    graph: Graph, x: Names, y: Names, z: Names, criterion: Criterion = "adjustment"
) -> bool:
    return graph.flat.search(separators.passes, _code(criterion), x, y, z) is not None


def adjustment_set(
    graph: Graph,
    x: Names,
    y: Names,
    prefer: Preference = "minimal",
    include: Names = (),
    exclude: Names = (),
    criterion: Criterion = "adjustment",
) -> frozenset[Name] | None:
    if type(prefer) is not str or prefer not in PREFERENCES:
        require_choice("preference", prefer, PREFERENCES)
    option = _code(criterion) | PREFERENCES[prefer]
    if prefer == "optimal":
        exclude = as_names(exclude)
        option |= WIDEN if graph.latents or graph.kind != "dag" or exclude else 0
    elif prefer == "smallest":  # It reads them twice.
        x, y, include, exclude = map(as_names, (x, y, include, exclude))
    flat = graph.flat
    found = flat.search(separators.nearest, option, x, y, include, exclude)
    if found is None:
        return None
    if prefer == "smallest" and len(found) > 1:
        return _smallest(graph, x, y, include, exclude, criterion)
    return flat.named(found)


def adjustment_sets(
    graph: Graph,
    x: Names,
    y: Names,
    minimal: bool = True,
    include: Names = (),
    exclude: Names = (),
    criterion: Criterion = "adjustment",
) -> Iterator[frozenset[Name]]:
    """The minimal sets, or else all of them."""
    xs, ys, inside, outside = graph.flat.checked(x, y, include, exclude)

    def find(include: listing.Nodes, exclude: listing.Nodes) -> frozenset[Name] | None:
        return adjustment_set(graph, xs, ys, "minimal", include, exclude, criterion)

    if minimal:
        return listing.minimal_sets(find, inside, outside)
    return listing.all_sets(find, allowed_nodes(graph, xs, ys, criterion), inside, outside)


def causal_nodes(graph: Graph, x: Names, y: Names) -> frozenset[Name]:
    """The nodes after x on causal paths from x to y that do not return to x."""
    return graph.flat.named(graph.flat.search(separators.flagged, ADJUSTMENT | CAUSAL, x, y) or ())


def allowed_nodes(
    graph: Graph, x: Names, y: Names, criterion: Criterion = "adjustment"
) -> frozenset[Name]:
    """The nodes that a set may hold: observed, not in x or y, and not forbidden."""
    xs, ys = graph.flat.checked(x, y)
    roots = {"adjustment": causal_nodes(graph, xs, ys), "backdoor": xs, "blocking": ()}[criterion]
    return frozenset(graph.observed).difference(xs, ys, graph.descendants(roots))


def first_causal_edges(graph: Graph, x: Names, y: Names) -> list[Edge]:
    """The edges by which causal paths to y leave x."""
    causal = causal_nodes(graph, x, y)
    (xs,) = graph.flat.checked(x)
    return [(a, "->", b) for a in xs for b in graph.children(a) if b in causal]


def adjustment_mistake(
    graph: Graph, x: Names, y: Names, z: Names, criterion: Criterion = "adjustment"
) -> Mistake | None:
    """What is wrong with adjusting for z, or `None` if nothing is."""
    xs, ys, zs = graph.flat.checked(x, y, z)
    if is_adjustment_set(graph, xs, ys, zs, criterion):
        return None
    for node in zs:
        if node in graph.latents:
            return Mistake("latent", f"{node} is latent, so it cannot be adjusted for")
    causal = causal_nodes(graph, xs, ys)
    mediators = [node for node in zs if node in causal and criterion != "blocking"]
    if mediators:
        before = directed_path(graph, xs, mediators[0])
        after = directed_path(graph, mediators[0], ys, avoid=xs)
        assert before and after
        through = Path(before.nodes + after.nodes[1:], before.marks + after.marks)
        return Mistake("mediator", f"{mediators[0]} is a mediator", through)
    if path := open_path(graph, xs, ys, zs, CRITERIA[criterion]):
        return _left_open(graph, path, zs)
    allowed = allowed_nodes(graph, xs, ys, criterion)
    node = next(node for node in zs if node not in allowed)
    path = directed_path(graph, causal, node) or directed_path(graph, xs, node)
    assert path
    role = "treatment" if path.nodes[0] in xs else "outcome" if path.nodes[0] in ys else "mediator"
    return Mistake("descendant", f"{node} is a descendant of the {role} {path.nodes[0]}", path)


def obstacle(graph: Graph, x: Names, y: Names, criterion: Criterion = "adjustment") -> Path | None:
    """When no set exists: a path that stays open after adjusting for every allowed ancestor."""
    xs, ys = graph.flat.checked(x, y)
    everything = allowed_nodes(graph, xs, ys, criterion) & graph.ancestors(xs + ys)
    return open_path(graph, xs, ys, everything, CRITERIA[criterion])


def _left_open(graph: Graph, path: Path, z: tuple[Name, ...]) -> Mistake:
    if path.colliders:
        collider = path.colliders[0]
        descent = directed_path(graph, collider, z)
        assert descent
        opener = descent.nodes[-1]
        what = "a collider" if opener == collider else f"a descendant of the collider {collider}"
        return Mistake("collider", f"{opener} is {what}, and adjusting for it opens a path", path)
    if set(path.marks) == {"<-"}:
        return Mistake("reversed", "the outcome causes the treatment by an open path", path)
    if "<->" in path.marks:
        return Mistake("confounder", "a hidden confounder leaves a backdoor path open", path)
    fork = path.nodes[path.marks.index("->")]
    return Mistake("confounder", f"the confounder {fork} leaves a backdoor path open", path)


def _smallest(
    graph: Graph, x: Names, y: Names, include: Names, exclude: Names, criterion: Criterion
) -> frozenset[Name]:
    from causalbridge.native.smallest import smallest_separator

    xs, ys, inside, outside = graph.flat.checked(x, y, include, exclude)
    allowed = allowed_nodes(graph, xs, ys, criterion).difference(outside)
    outgoing: list[Edge] = [(a, "->", b) for a in xs for b in graph.children(a)]
    cut = first_causal_edges(graph, xs, ys) if criterion == "adjustment" else outgoing
    return smallest_separator(graph, xs, ys, set(inside), allowed, set(cut))


def _code(criterion: Criterion) -> int:
    if type(criterion) is not str or criterion not in CRITERIA:
        require_choice("criterion", criterion, CRITERIA)
    return CRITERIA[criterion]
