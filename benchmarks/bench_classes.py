"""Adjustment on CPDAGs beside ciflypy, and the growth of the other jobs on classes."""

import random
from collections.abc import Callable, Iterator
from itertools import combinations, islice

import ciflypy
import numpy as np

import causalbridge as cb
from benchmarks import cifly
from benchmarks.random_graphs import deep, sparse
from benchmarks.timing import Result, cpu_seconds

QUERIES = 200


def _table(sets: str, start: str, *rules: str) -> ciflypy.Ruletable:
    header = ["EDGES --> <--, ---", f"SETS {sets}", f"START {start}", "OUTPUT ..."]
    return ciflypy.Ruletable("\n".join([*header, *rules]), table_as_string=True)


UP = _table("S, W", "<-- AT S", "... | <--, --- | next not in W")
DOWN = _table("S", "--> AT S", "... | -->, --- | true")
UNSETTLED = _table(
    "S", "<-- AT S", "... | --- | next not in S", "... | --> | current not in S and next not in S"
)
BIASING = _table(
    "S, M, Z",
    "<-- AT S",
    "--> | <-- | current in Z",
    "--> | --- | false",
    "--- | <-- | false",
    "... | ... | current not in Z and (current not in S or next not in M)",
)


class Peer:
    """The criterion of Perković et al. (2018), composed from ciflypy's `reach`."""

    def __init__(self, cpdag: cb.Graph, member: list[tuple[int, int]]) -> None:
        place = {name: k for k, name in enumerate(cpdag.nodes)}
        edges: dict[str, list] = {"-->": [], "---": []}
        for a, mark, b in cpdag.edges:
            edges["-->" if mark == "->" else "---"].append((place[a], place[b]))
        self.graph = ciflypy.Graph(edges, UP)
        self.member = cifly.Peer(len(place), member)

    def amenable(self, x: int, y: int) -> bool:
        return y not in ciflypy.reach(self.graph, {"S": x}, UNSETTLED)

    def valid(self, x: int, y: int, z: list[int]) -> bool:
        if not self.amenable(x, y):
            return False
        above = set(ciflypy.reach(self.graph, {"S": y, "W": x}, UP))
        causal = list(above.intersection(ciflypy.reach(self.graph, {"S": x}, DOWN)))
        if not set(z).isdisjoint(ciflypy.reach(self.graph, {"S": causal}, DOWN)):
            return False
        return y not in ciflypy.reach(self.graph, {"S": x, "M": causal, "Z": z}, BIASING)

    def minimal(self, x: int, y: int) -> set[int] | None:
        return self.member.minimal(x, y) if self.amenable(x, y) else None

    def optimal(self, x: int, y: int) -> set[int] | None:
        return self.member.optimal(x, y) if self.amenable(x, y) else None


def each(function: Callable, queries: list) -> float:
    return cpu_seconds(lambda: [function(*query) for query in queries]) / len(queries)


def adjustment() -> Iterator[Result]:
    for n, shape in ((1_000, sparse), (1_000, deep), (10_000, sparse)):
        rng, size = random.Random(n), f"{n:,}" + " deep" * (shape is deep)
        edges, names = shape(n, rng), [f"v{k}" for k in range(n)]
        cpdag = cb.cpdag(cb.graph([(names[a], names[b]) for a, b in edges], names))
        peer, pairs = Peer(cpdag, edges), []
        while len(pairs) < QUERIES:
            y = rng.randrange(n)
            if causes := sorted(set(peer.member.reach(cifly.UP, X=y, W=[])) - {y}):
                pairs.append((rng.choice(causes), y))

        # Every other set is the treatment's parents, and the rest are some of the outcome's.
        sets = [
            [node for node in peer.member.parents[pair[k % 2]] if node != pair[0]]
            for k, pair in enumerate(pairs)
        ]
        numbered = [(*pair, z) for pair, z in zip(pairs, sets, strict=True)]
        asked = [(cpdag, names[x], names[y], [names[k] for k in z]) for x, y, z in numbered]
        answers = [peer.valid(*query) for query in numbered]
        assert [cb.is_adjustment_set(*query) for query in asked] == answers
        ours, theirs = each(cb.is_adjustment_set, asked), each(peer.valid, numbered)
        note = f"{sum(answers)} of {QUERIES} valid"
        yield Result("CPDAG: is a set valid", size, ours, "ciflypy", theirs, 2, note)

        for prefer, find in (("minimal", peer.minimal), ("optimal", peer.optimal)):
            asked = [(cpdag, names[x], names[y], prefer) for x, y in pairs]
            found = [find(*pair) for pair in pairs]
            named = [z and {names[k] for k in z} for z in found]
            assert [cb.adjustment_set(*query) for query in asked] == named
            ours, theirs = each(cb.adjustment_set, asked), each(find, pairs)
            note = f"{found.count(None)} of {QUERIES} have none"
            yield Result(f"CPDAG: {prefer} adjustment set", size, ours, "ciflypy", theirs, 2, note)

        def first_query(cpdag=cpdag, query=asked[0]):
            return cb.adjustment_set(cpdag.with_trusted_edges(cpdag.edges, "cpdag"), *query[1:])

        yield Result("CPDAG: the first query on a graph", size, cpu_seconds(first_query))


def chordal(n: int, rng: random.Random) -> cb.Graph:
    """One undirected component: each node joins most of a clique of earlier ones."""
    cliques, edges = [[0]], []
    for node in range(1, n):
        *others, last = rng.choice(cliques[-20:])
        cliques.append([*(other for other in others if rng.random() < 0.8), last, node])
        edges += [(other, "--", node) for other in cliques[-1][:-1]]
    return cb.graph(edges)


def members() -> Iterator[Result]:
    for n in (100, 1_000):
        graph = chordal(n, random.Random(n))
        note = f"a count of {len(str(cb.count_dags(graph)))} digits"
        yield Result("count a class", f"{n:,}", each(cb.count_dags, [(graph,)]), note=note)
        listing = each(lambda graph: list(islice(cb.dags(graph), 100)), [(graph,)])
        yield Result("first 100 DAGs of a class", f"{n:,}", listing)


def effects() -> Iterator[Result]:
    """The treatment lies in a clique of five, from which a chain leads to the outcome."""
    for n in (10, 100):
        clique = [(a, "--", b) for a, b in combinations(range(5), 2)]
        chains = [(k - 1, "--", k) for k in range(5, n)]
        graph = cb.graph(clique + chains)
        data = np.random.default_rng(0).normal(size=(2_000, n)).cumsum(axis=1)
        query = graph, data, 0, n - 1, "linear"
        note = f"{len(cb.possible_effects(*query))} cases of {cb.count_dags(graph):,} DAGs"
        yield Result("possible effects", str(n), each(cb.possible_effects, [query]), note=note)


def results() -> Iterator[Result]:
    for part in (adjustment, members, effects):
        yield from part()


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
