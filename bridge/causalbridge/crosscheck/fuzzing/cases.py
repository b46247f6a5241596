"""Random cases, and changes to a case that must not change the verdict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from random import Random
from typing import Any

from causalbridge.backends.descriptors import AnyQuery
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name

PLAIN = "ABCDEFGHIJKLMNOPQRSTUVW"
AWKWARD: tuple[Name, ...] = (
    *("log income", 'q"uote', "l'âge", "教育", "1st", "t-1", "exposure_a", "lambda", "X10", "X2"),
)
CHANGES = ("names", "order", "hash seed")
_VARIANT_CHANCE = 0.15


@dataclass(frozen=True)
class Case:
    subject: Any
    query: AnyQuery
    hash_seed: int = 0

    @property
    def graph(self) -> Graph:
        return self.subject if isinstance(self.subject, Graph) else self.subject.graph

    @property
    def size(self) -> tuple[int, int, int]:
        named = sum(map(len, self.query.nodes().values()))
        return len(self.graph.nodes), len(self.graph.edges), named + len(self.graph.latents)

    def renamed(self, names: dict[Name, Name]) -> Case | None:
        query = self.query.renamed(names) if isinstance(self.subject, Graph) else None
        return replace(self, subject=self.subject.rename(names), query=query) if query else None


def random_graph(rng: Random) -> Graph:
    """A DAG or ADMG of 2 to 8 nodes, from sparse to complete, in no particular order."""
    size = rng.choices(range(2, 9), [1, 3, 5, 6, 5, 2, 1])[0]
    pool = AWKWARD if rng.random() < 0.1 else PLAIN[:size]
    order: list[Name] = rng.sample(pool, size)
    density = rng.choice([0.25, 0.4, 0.4, 0.55, 0.7, 0.95])
    edges = [(a, "->", b) for a, b in combinations(order, 2) if rng.random() < density]
    latents: list[Name] = []
    match rng.choice(["nothing hidden", "nothing hidden", "confounders", "any node", "bidirected"]):
        case "confounders":
            latents = [f"U{k + 1}" for k in range(rng.randint(1, 2))]
            edges += [(cause, "->", end) for cause in latents for end in rng.sample(order, 2)]
            order += latents
        case "any node":
            latents = rng.sample(order, rng.randint(0, min(2, size - 2)))
        case "bidirected":
            edges += [(a, "<->", b) for a, b in combinations(order, 2) if rng.random() < 0.15]
    return Graph(_shuffled(edges, rng), _shuffled(order, rng), latents=latents)


def random_case(kind: type[AnyQuery], rng: Random) -> Case | None:
    drawn = kind.draw(random_graph(rng), rng)
    return drawn and Case(*drawn)


class Draw:
    """One random graph, and on it a case of each query, which that query's calls all share."""

    def __init__(self, seed: str, hash_seed: int, changes: Sequence[str]) -> None:
        self._rng = rng = Random(seed)
        self._graph, self._hash_seed = random_graph(rng), hash_seed
        self._seed = rng.getrandbits(32)
        change = rng.choice(CHANGES)
        self.change = change if rng.random() < _VARIANT_CHANCE and change in changes else ""
        self._cases: dict[type[AnyQuery], tuple[Case | None, Case | None]] = {}

    def cases(self, kind: type[AnyQuery]) -> tuple[Case | None, Case | None]:
        """The case, if one fits the graph; and now and then its twin, with the `change` made."""
        if kind not in self._cases:
            self._rng.seed(self._seed)
            drawn = kind.draw(self._graph, self._rng)
            case = drawn and Case(*drawn, self._hash_seed)
            self._cases[kind] = case, self._twin(case) if case and self.change else None
        return self._cases[kind]

    def _twin(self, case: Case) -> Case | None:
        if self.change == "hash seed":
            return replace(case, hash_seed=case.hash_seed ^ 1)
        if not isinstance(graph := case.subject, Graph):
            return None
        if self.change == "names":
            pool = _shuffled([*PLAIN[: len(graph.nodes)], *AWKWARD, 0, 1, 17], self._rng)
            return case.renamed(dict(zip(graph.nodes, pool, strict=False)))
        nodes, edges = _shuffled(graph.nodes, self._rng), _shuffled(graph.edges, self._rng)
        return replace(case, subject=graph.replace(nodes=nodes, edges=edges, kind=graph.kind))


def _shuffled(items: Any, rng: Random) -> list[Any]:
    return rng.sample(items, len(items))
