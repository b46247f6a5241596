"""Whether a class settles an effect, and the cases into which it falls if not."""

from collections.abc import Iterator, Sequence

from causalbridge.errors import LimitError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Name
from causalbridge.native.classes.members import PATTERNS, class_of, places
from causalbridge.native.classes.patterns import Orientations, listed
from causalbridge.native.do_calculus import applies

MAX_CASES = 5_000


def cases(graph: Graph, x: Sequence[Name], y: Sequence[Name]) -> list[tuple[list[Edge], Graph]]:
    """The fewest parts of a PDAG's class that each settle the effect, with the arrows that pick
    each one."""
    graph = class_of(graph, x, y).graph
    pattern = Orientations(graph)
    for _ in _split(graph, pattern, (x, y)):  # Meet the limit before any graph is made.
        pass
    return [
        (arrows, graph.with_trusted_edges(pattern.edges(), "pdag") if arrows else graph)
        for arrows in _split(graph, pattern, (x, y))
    ]


def unsettled_edges(
    graph: Graph, x: tuple[Name, ...], y: tuple[Name, ...], given: tuple[Name, ...] = ()
) -> list[Edge]:
    """The edges that keep the members from sharing one P(y | do(x), given).

    In a PDAG, a treatment with such an edge is harmless if rule 2 turns it into an observation in
    every member (LaPlante and Perković 2025).
    """
    members = class_of(graph, x, y, given)
    graph = members.graph
    while (edges := members.unsettled(x, y + given)) and given and graph.kind in PATTERNS:
        ends = {name for edge in edges for name in edge[::2]}
        seen = next((a for a in x if a in ends and _is_observation(graph, a, x, y, given)), None)
        if seen is None:
            break
        x, given = tuple(a for a in x if a != seen), (*given, seen)
    return edges


def _is_observation(
    graph: Graph, node: Name, x: tuple[Name, ...], y: tuple[Name, ...], given: tuple[Name, ...]
) -> bool:
    """Whether rule 2 applies to `node` in each case that settles both sides of its equation."""
    pattern, others = Orientations(graph), tuple(a for a in x if a != node)
    return all(
        applies(
            graph.with_trusted_edges(pattern.extension() or (), "dag"), 2, y, node, others, given
        )
        for _ in _split(graph, pattern, (x, y + given), (others, (*y, *given, node)))
    )


def _split(
    graph: Graph, pattern: Orientations, *effects: tuple[Sequence[Name], Sequence[Name]]
) -> Iterator[list[Edge]]:
    ends = [(places(graph, x), places(graph, y)) for x, y in effects]
    found = pattern.cases(
        lambda: next(filter(None, (pattern.next_to_settle(x, y) for x, y in ends)), None)
    )
    for number, arrows in enumerate(found):
        if number == MAX_CASES:
            raise LimitError(
                f"The class falls into more than {MAX_CASES:,} cases for this effect. Direct some "
                f"of these edges first: {listed(class_of(graph).unsettled(*effects[0]))}."
            )
        yield arrows
