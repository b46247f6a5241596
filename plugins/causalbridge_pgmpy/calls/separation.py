"""pgmpy's separation, separators, independencies and blankets."""

from inspect import signature
from itertools import product
from typing import Any

from causalbridge import Graph
from causalbridge.plugin import Name, Unsupported, handles, needs, single, subsets
from causalbridge.queries.separation import (
    DSeparated,
    ImpliedIndependencies,
    Independence,
    MarkovBlanket,
    MinimalSeparator,
)
from causalbridge_pgmpy.graphs import bare

_ALL_NODES: dict[str, Any] = {
    "definition": {"include_latents": True},
    "note": "latent nodes count as any other",
}


@handles(DSeparated, "DAG.is_dconnected")
def is_dconnected(graph: Graph, query: DSeparated) -> bool:
    ask = bare(graph).is_dconnected
    # Without this option a latent end is reported as unreachable.
    options = {"include_latents": True} if "include_latents" in signature(ask).parameters else {}
    if not options and not graph.latents.isdisjoint(query.x + query.y):
        raise Unsupported("this version takes no latent end")
    return not any(ask(a, b, list(query.given), **options) for a, b in product(query.x, query.y))


@handles(DSeparated, "ADMG.is_mseparated", kinds=("dag", "admg"))
def is_mseparated(graph: Graph, query: DSeparated) -> bool:
    admg = bare(graph, "admg")
    return bool(admg.is_mseparated(list(query.x), list(query.y), list(query.given)))


@handles(MinimalSeparator, "DAG.minimal_dseparator")
def minimal_dseparator(graph: Graph, query: MinimalSeparator) -> frozenset[Name] | None:
    if not graph.latents.isdisjoint(ends := single(query)):
        raise Unsupported("it takes no latent end")
    try:
        found = bare(graph).minimal_dseparator(*ends)
    except ValueError as error:
        if "adjacent" in str(error):
            return None
        raise
    return None if found is None else frozenset(found)


@handles(
    ImpliedIndependencies,
    "DAG.get_independencies",
    # To drop redundant statements, it derives all that follow from the others.
    effort=lambda graph, _: subsets(len(graph.observed), 8e-5),
)
def get_independencies(graph: Graph, query: ImpliedIndependencies) -> list[Independence]:
    return [
        Independence(a, b, frozenset(statement.event3))
        for statement in bare(graph).get_independencies().get_assertions()
        for a, b in product(statement.event1, statement.event2)
    ]


@handles(MarkovBlanket, "DAG.get_markov_blanket", **_ALL_NODES)
def dag_blanket(graph: Graph, query: MarkovBlanket) -> frozenset[Name]:
    if len(query.x) != 1:
        raise Unsupported("it takes one node")
    return frozenset(bare(graph).get_markov_blanket(query.x[0]))


@handles(MarkovBlanket, "ADMG.get_markov_blanket", kinds=("admg",), **_ALL_NODES)
def admg_blanket(graph: Graph, query: MarkovBlanket) -> frozenset[Name]:
    blanket = needs("pgmpy.base:ADMG.get_markov_blanket")
    return frozenset(blanket(bare(graph), list(query.x))).difference(query.x)
