"""FCI (Spirtes, Meek and Richardson 1999; Zhang 2008), which allows for hidden common causes."""

import numpy as np

from causalbridge.native.discovery.colliders import Colliders
from causalbridge.native.discovery.dataset import Flags
from causalbridge.native.discovery.marks import CarefulMarks, reach
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.discovery.skeleton import Skeleton
from causalbridge.progress import progress


def fci(problem: Problem) -> Discovery:
    return complete_fci(Skeleton(problem), problem.required, problem.forbidden)


def complete_fci(
    skeleton: Skeleton, required: Flags, forbidden: Flags, beyond_colliders: bool = False
) -> Discovery:
    """FCI after the adjacency search. `beyond_colliders` adds the tests that causal-learn makes."""
    settings = skeleton.problem.settings
    if beyond_colliders:
        first = _marks(Colliders(skeleton, settings.colliders), required, forbidden)
        _search_beyond_colliders(skeleton, first)
    _search_possible_d_sep(skeleton)
    colliders = Colliders(skeleton, settings.colliders)
    marks = _marks(colliders, required, forbidden)

    def separates(a: int, b: int, c: int) -> bool:
        # Over a long path, a set may pass for separating although it lacks the middle.
        given = sorted(skeleton.separator(a, c))
        return b in given or skeleton.test.one(a, c, [*given, b]).p_value > skeleton.alpha

    marks.close(separates, selection=settings.selection_bias)
    return Discovery(
        skeleton.problem.graph(marks.edges(), "pag"),
        settings={"test": skeleton.test.name},
        ambiguous=colliders.named(
            marks.ambiguous | set(marks.colliders()) - colliders.found.keys()
        ),
        conflicts=(*skeleton.conflicts(), *marks.conflicts),
        notes=tuple(skeleton.notes()),
        separations=skeleton.separations,
    )


def _marks(colliders: Colliders, required: Flags, forbidden: Flags) -> CarefulMarks:
    """The marks of the knowledge, and then those of the colliders, surest first."""
    skeleton = colliders.skeleton
    adjacent = skeleton.adjacent
    marks = CarefulMarks(skeleton.names, np.argwhere(np.triu(adjacent)).tolist())
    marks.ambiguous = colliders.ambiguous
    for a, b in np.argwhere(required & adjacent).tolist():
        marks.orient(a, "-", ">", b)
    # That a does not cause b leaves room for b -> a and for a hidden cause of both.
    for a, b in np.argwhere(forbidden & adjacent).tolist():
        marks.orient(a, ">", "o", b)
    wary = skeleton.problem.settings.colliders == "sepset"
    for (a, b, c), doubt in colliders.found.items():
        # A false collider would pass for a hidden cause, so a doubtful one may not claim any.
        if wary and doubt > skeleton.alpha and ">" in (marks.end[a][b], marks.end[c][b]):
            marks.ambiguous.add((a, b, c))
        elif marks.refusal(a, "o", ">", b) or marks.refusal(c, "o", ">", b):
            marks.ambiguous.add((a, b, c))
            if required[b, a] or required[b, c]:
                triple = colliders.named([(a, b, c)])[0]
                marks.report(f"The tests make {triple} a collider, which the knowledge rules out.")
        else:
            marks.orient(a, "o", ">", b)
            marks.orient(c, "o", ">", b)
    return marks


def _search_possible_d_sep(skeleton: Skeleton) -> None:
    """Take away the edges that only a set with nodes adjacent to neither end can separate.

    If x and y are not adjacent in the MAG, D-Sep(x, y) separates them: the nodes that x reaches by
    paths of colliders, among the ancestors of x and y. So the pool is Possible-D-Sep kept to their
    possible ancestors. Where that holds only neighbours, the adjacency search has settled the edge.
    """
    colliders = Colliders(skeleton, "sepset")
    around = [set(nodes) for nodes in colliders.around]
    # A node that makes a separated pair dependent again is an ancestor of neither.
    firm = set(colliders.firm)
    not_causing = {(b, end) for a, b, c in firm for end in (a, c)}
    causes = [[a for a in nodes if (a, b) not in not_causing] for b, nodes in enumerate(around)]

    def pool(x: int, ancestors: set[int], first: set[int]) -> set[int]:
        steps = [(x, b) for b in first & around[x]]
        seen = set(steps)
        for a, b in steps:
            for c in around[b] & ancestors - {a}:
                if (b, c) not in seen and (c in around[a] or (min(a, c), b, max(a, c)) in firm):
                    seen.add((b, c))
                    steps.append((b, c))
        return {c for _, c in steps} - around[x]

    searches: list[tuple[int, int, set[int]]] = []
    for x, y in np.argwhere(np.triu(skeleton.unseparated)).tolist():
        above_x = reach(x, causes.__getitem__, {y}) - {x}
        if above_x.isdisjoint(around[y]):
            continue
        above_y = reach(y, causes.__getitem__, {x}) - {y}
        # A path of colliders from x must begin x <-> b, and b is then an ancestor of y.
        ancestors = above_x | above_y
        sides = [(x, y, pool(x, ancestors, above_y)), (y, x, pool(y, ancestors, above_x))]
        if all(further for _, _, further in sides):
            sides = [(a, b, further | around[a] & ancestors) for a, b, further in sides]
            least = min(len(nodes) for _, _, nodes in sides)
            searches += [side for side in sides if len(side[2]) == least]
    for x, y, nodes in progress(searches, "Possible-D-Sep"):
        skeleton.remove(x, y, nodes)


def _search_beyond_colliders(skeleton: Skeleton, marks: CarefulMarks) -> None:
    """Test each edge given its neighbours and the nodes just past a collider that may be an
    ancestor. On data, these further tests bring the graph no nearer to the truth."""
    onward = [[b for b in end if end[b] != ">"] for end in marks.end]
    below = [reach(node, onward.__getitem__, set()) for node in range(len(onward))]
    for edge in np.argwhere(np.triu(skeleton.adjacent)).tolist():
        for x, y in edge, edge[::-1]:
            near = marks.end[x].keys() - {y}
            past = {c for b in near if x in marks.heads[b] for c in marks.heads[b]} - {x, y} - near
            past = {
                c
                for c in past
                if any({x, c} & below[b] for b in marks.end[c].keys() & (near | past))
            }
            if past and skeleton.remove(x, y, near | past, smallest=2):
                break
