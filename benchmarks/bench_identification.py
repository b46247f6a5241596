"""Identification beside antecedent. Ours includes the formula; antecedent returns the verdict."""

import random
from collections.abc import Iterator
from functools import partial

from antecedent.errors import EffectNotIdentified
from antecedent.estimation import identify
from antecedent.graph import Admg
from antecedent.query import AverageEffect

import causalbridge as cb
from benchmarks.timing import Result, cpu_seconds, once

QUERIES = 40


def random_admg(size: int, deep: bool, rng: random.Random) -> cb.Graph:
    """Two arrows a node and a bidirected edge for every other. If `deep`, all edges are short."""

    def pair() -> tuple[str, str]:
        head = rng.randrange(1, size)
        tail = rng.randrange(max(0, head - 10), head) if deep else rng.randrange(size)
        return (f"v{min(tail, head)}", f"v{max(tail, head)}") if tail != head else pair()

    edges = [(a, "->", b) for a, b in (pair() for _ in range(2 * size))]
    edges += [(a, "<->", b) for a, b in (pair() for _ in range(size // 2))]
    return cb.Graph(edges, [f"v{k}" for k in range(size)])


def effects(graph: cb.Graph, hard: bool, rng: random.Random) -> list[tuple[str, str]]:
    """Causes with their outcomes. If `hard`, each is identifiable by no textbook formula."""
    found = []
    for _ in range(100_000):
        y = rng.choice(graph.nodes)
        if causes := graph.ancestors(y) - {y}:
            x = rng.choice(sorted(causes))
            textbook = (find(graph, x, y) for find in (cb.adjustment_set, cb.frontdoor_set))
            if not hard or (all(z is None for z in textbook) and cb.identify(graph, x, y)):
                found.append((x, y))
        if len(found) == QUERIES:
            break
    return found


def ours(graph: cb.Graph, pairs: list[tuple[str, str]]) -> list[bool]:
    return [cb.identify(graph, x, y).formula is not None for x, y in pairs]


def theirs(graph: Admg, pairs: list[tuple[str, str]]) -> list[bool]:
    verdicts = []
    for x, y in pairs:
        try:
            identify(graph=graph, query=AverageEffect(x, y), identifier="general.id")
        except EffectNotIdentified:
            verdicts.append(False)
        else:
            verdicts.append(True)
    return verdicts


def results() -> Iterator[Result]:
    for size, deep in [(100, False), (1000, False), (100, True), (1000, True)]:
        rng = random.Random(size)
        graph = random_admg(size, deep, rng)
        edges = ([(a, b) for a, m, b in graph.edges if m == mark] for mark in ("->", "<->"))
        peer = Admg.from_edges(list(graph.nodes), *edges)
        for hard in (False, True):
            if not (pairs := effects(graph, hard, rng)):
                continue
            verdicts = ours(graph, pairs)
            assert verdicts == theirs(peer, pairs)
            yield Result(
                "ID, with formula" + ", neither backdoor nor frontdoor" * hard,
                f"{size:,} nodes" + ", deep" * deep,
                cpu_seconds(partial(ours, graph, pairs)) / len(pairs),
                "antecedent",
                cpu_seconds(partial(theirs, peer, pairs), warm_up=0) / len(pairs),
                2,
                f"{sum(verdicts)} of {len(pairs)} identifiable",
            )
    rng = random.Random(0)
    graph = random_admg(10_000, True, rng)
    pairs = effects(graph, True, rng)[:5]
    seconds = once(partial(ours, graph, pairs)) / len(pairs)
    yield Result("ID, with formula, neither backdoor nor frontdoor", "10,000 nodes, deep", seconds)


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
