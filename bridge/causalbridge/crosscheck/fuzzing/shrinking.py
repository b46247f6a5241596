"""Make a failing case as small and plain as it can be while it still fails in the same way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from random import Random

from causalbridge.crosscheck.fuzzing.cases import PLAIN, Case
from causalbridge.errors import BridgeError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name

_REDRAWS = 6


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    """A case that `fails`, and from which no node, edge, latent mark or argument can be taken."""
    while smaller := next(filter(fails, _sound(_smaller(case))), None):
        case = smaller
    plain = case.renamed(_plain_names(case))
    return plain if plain and fails(plain) else case


def _smaller(case: Case) -> Iterator[Callable[[], Case | None]]:
    graph = case.graph
    edits: list[Callable[[], Graph]] = [
        *(partial(graph.remove, nodes=[node]) for node in graph.nodes),
        *(partial(_bypassed, graph, node) for node in graph.nodes),
        *(partial(graph.remove, [edge]) for edge in graph.edges),
        *(
            partial(graph.replace, latents=graph.latents - {n})
            for n in graph.nodes
            if n in graph.latents
        ),
    ]
    if case.subject is not graph:  # Tables do not outlive an edit, so draw them again.
        yield from (partial(_redrawn, case, *each) for each in product(edits, range(_REDRAWS)))
        return
    yield from (partial(_edited, case, edit) for edit in edits)
    for argument, names in case.query.nodes().items():
        for fewer in ([kept for kept in names if kept != name] for name in names):
            yield partial(replace, case, query=replace(case.query, **{argument: fewer}))


def _sound(makers: Iterator[Callable[[], Case | None]]) -> Iterator[Case]:
    for make in makers:
        with suppress(BridgeError):
            if case := make():
                case.query.check(case.subject)
                yield case


def _edited(case: Case, edit: Callable[[], Graph]) -> Case:
    graph = edit()
    kept = {key: [n for n in names if n in graph] for key, names in case.query.nodes().items()}
    others = {k: _within(v, graph) for k, v in case.query.arguments().items() if type(v) is Graph}
    return replace(case, subject=graph, query=replace(case.query, **kept, **others))


def _within(other: Graph, graph: Graph) -> Graph:
    """A graph among the query's arguments, less the nodes and adjacencies that `graph` lacks."""
    joined = {frozenset(edge[::2]) for edge in graph.edges}
    lost = [edge for edge in other.edges if frozenset(edge[::2]) not in joined]
    return other.remove(lost, [node for node in other.nodes if node not in graph])


def _redrawn(case: Case, edit: Callable[[], Graph], seed: int) -> Case | None:
    drawn = case.query.draw(edit(), Random(seed))
    return drawn and Case(*drawn, case.hash_seed)


def _bypassed(graph: Graph, node: Name) -> Graph:
    return graph.add(product(graph.parents(node), graph.children(node))).remove(nodes=[node])


def _plain_names(case: Case) -> dict[Name, Name]:
    """X and Y for the query's ends, U for the latent nodes, and letters for the rest."""
    graph, ends = case.graph, case.query.nodes()
    groups = {
        "U": [node for node in graph.nodes if node in graph.latents],
        "X": list(ends.get("x", ())),
        "Y": list(ends.get("y", ())),
    }
    names: dict[Name, Name] = {
        node: letter if len(group) == 1 else f"{letter}{k + 1}"
        for letter, group in groups.items()
        for k, node in enumerate(group)
    }
    rest = (node for node in graph.topological_order() if node not in names)
    return names | dict(zip(rest, PLAIN[:20], strict=False))
