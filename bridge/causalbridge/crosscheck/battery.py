"""The bounded set of questions that `check` asks when the user names none."""

from typing import Any, TypeAlias

from causalbridge.backends.descriptors import AnyQuery
from causalbridge.errors import QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, Names, ordered
from causalbridge.queries.base import query_types

Question: TypeAlias = tuple[Any, AnyQuery]
"""A subject, and a query about it."""
Effect: TypeAlias = tuple[tuple[Name, ...], tuple[Name, ...]]


def battery(subjects: dict[str, Any], effect: Effect | None, only: str | None) -> list[Question]:
    """Each query's own probes, where its subject is at hand and of a kind that it takes."""
    graph: Graph = subjects["graph"]
    x, y = effect or ((), ())
    return [
        (subjects[kind.about], query)
        for kind in query_types().values()
        if only in (None, kind.name) and kind.about in subjects and graph.kind in kind.kinds
        if effect or "x" not in kind.__dataclass_fields__
        for query in dict.fromkeys(kind.battery(subjects[kind.about], x, y))
    ]


def named_effect(graph: Graph, x: Names | None, y: Names | None) -> Effect:
    """The treatments and outcomes that were given, or else those that the graph marks."""
    xs, ys = graph.flat.checked(
        ordered(graph.treatments) if x is None else x, ordered(graph.outcomes) if y is None else y
    )
    if not xs or not ys:
        role, argument = ("outcome", "y") if xs else ("treatment", "x")
        raise QueryError(
            f"No {role} is named, and the graph marks none. "
            f"Give {argument}= in Python, or -{argument} on the command line."
        )
    graph.flat.require_effect(xs, ys)
    return xs, ys


def telling_effect(graph: Graph) -> Effect | None:
    """An effect worth probing in a graph that names none: at the node with the most causes."""
    if len(graph.observed) < 2:
        return None
    y = max(reversed(graph.observed), key=lambda name: len(graph.parents(name)))
    causes = graph.ancestors(y)
    others = [name for name in graph.observed if name != y]
    x = max(others, key=lambda name: (name in causes, len(graph.parents(name))))
    return (x,), (y,)
