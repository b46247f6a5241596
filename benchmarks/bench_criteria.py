"""Separation, adjustment, frontdoor sets and CPDAGs, beside the fastest peers."""

import json
import random
import shutil
import subprocess
from collections.abc import Callable, Iterator
from itertools import islice

import andrey.core.orient
import antecedent.graph
import numpy as np

import causalbridge as cb
from benchmarks import cifly
from benchmarks.random_graphs import deep, sparse
from benchmarks.timing import Result, cpu_seconds

QUERIES = 200


class Case:
    """One graph, by name for us and by number for the peers."""

    def __init__(self, n: int, shape: Callable = sparse) -> None:
        self.rng = random.Random(n)
        self.size = f"{n:,}" + (" deep" if shape is deep else "")
        self.edges = shape(n, self.rng)
        self.names = [f"v{k}" for k in range(n)]
        self.arrows = [(self.names[a], self.names[b]) for a, b in self.edges]
        self.graph = cb.graph(self.arrows, self.names)
        self.peer = cifly.Peer(n, self.edges)

    def named(self, nodes):
        return None if nodes is None else {self.names[k] for k in nodes}

    def separations(self) -> list[tuple[int, int, list[int]]]:
        """Half of them true."""
        found: dict[bool, list] = {True: [], False: []}
        while min(map(len, found.values())) < QUERIES // 2:
            x, y, *given = self.rng.sample(range(len(self.names)), 5)
            if self.rng.random() < 0.5:
                given = [node for node in self.peer.parents[y] if node != x]
            found[self.peer.separated(x, y, given)].append((x, y, given))
        return found[True][: QUERIES // 2] + found[False][: QUERIES // 2]

    def effects(self) -> list[tuple[int, int]]:
        """Pairs joined by a causal path."""
        pairs = []
        while len(pairs) < QUERIES:
            y = self.rng.randrange(len(self.names))
            if causes := sorted(set(self.peer.reach(cifly.UP, X=y, W=[])) - {y}):
                pairs.append((self.rng.choice(causes), y))
        return pairs


def each(function: Callable, queries: list) -> float:
    return cpu_seconds(lambda: [function(*query) for query in queries]) / len(queries)


def separation() -> Iterator[Result]:
    for case in (Case(20), Case(1_000), Case(10_000), Case(10_000, deep)):
        graph, names, numbered = case.graph, case.names, case.separations()
        queries = [(names[x], names[y], [names[k] for k in given]) for x, y, given in numbered]
        answers = [case.peer.separated(*query) for query in numbered]
        assert cb.d_separated_many(graph, queries) == answers
        ours = each(cb.d_separated, [(graph, *query) for query in queries])
        if len(names) > 20:
            yield Result(
                "separation", case.size, ours, "ciflypy", each(case.peer.separated, numbered), 3
            )
            continue
        peer = antecedent.graph.Dag.from_edges(names, case.arrows)
        assert [peer.d_separated(*query) for query in queries] == answers
        theirs = each(peer.d_separated, queries)
        many = each(cb.d_separated_many, [(graph, queries)]) / len(queries)
        yield Result("separation, one at a time", case.size, ours, "antecedent", theirs)
        yield Result("separation, 200 in a call", case.size, many, "antecedent", theirs, 2)


def sets() -> Iterator[Result]:
    for case in (Case(1_000), Case(10_000), Case(10_000, deep)):
        pairs = case.effects()
        queries = [(case.graph, case.names[x], case.names[y]) for x, y in pairs]
        for prefer, peer in (("minimal", case.peer.minimal), ("optimal", case.peer.optimal)):
            asked = [(*query, prefer) for query in queries]
            assert [cb.adjustment_set(*q) for q in asked] == [case.named(peer(*p)) for p in pairs]
            ours, theirs = each(cb.adjustment_set, asked), each(peer, pairs)
            yield Result(f"{prefer} adjustment set", case.size, ours, "ciflypy", theirs, 2)
        exists = [case.peer.frontdoor(*pair) is not None for pair in pairs]
        assert [cb.frontdoor_set(*query) is not None for query in queries] == exists
        ours, theirs = each(cb.frontdoor_set, queries), each(case.peer.frontdoor, pairs)
        yield Result("frontdoor set", case.size, ours, "ciflypy", theirs, 2)


_DAGITTY = """
job <- jsonlite::fromJSON(file("stdin")); g <- dagitty::dagitty(job$graph)
run <- function() mapply(function(x, y) length(dagitty::adjustmentSets(g, x, y, max.results = 100)),
                         job$x, job$y)
counts <- run(); cat(sum(system.time(run())[1:2]) / length(counts), counts)
"""


def listing() -> Iterator[Result]:
    for case in (Case(100), Case(1_000)):
        pairs = [(case.names[x], case.names[y]) for x, y in case.effects()]

        def first_hundred(x, y, graph=case.graph):
            return list(islice(cb.adjustment_sets(graph, x, y), 100))

        pairs = sorted(pairs, key=lambda pair: -len(first_hundred(*pair)))[:10]
        job, ours = "first 100 minimal sets", each(first_hundred, pairs)
        if not (rscript := shutil.which("Rscript")):
            yield Result(job, case.size, ours, note="R is not on the PATH")
            continue
        text = "dag {" + "\n".join(f"{a} -> {b}" for a, b in case.arrows) + "}"
        request = json.dumps(
            {"graph": text, "x": [x for x, _ in pairs], "y": [y for _, y in pairs]}
        )
        reply = subprocess.check_output([rscript, "-e", _DAGITTY], input=request, text=True)
        theirs, *counts = map(float, reply.split())
        assert counts == [len(first_hundred(*pair)) for pair in pairs]
        yield Result(job, case.size, ours, "R dagitty", theirs, 10)


def cpdags() -> Iterator[Result]:
    for case in (Case(100), Case(1_000)):
        matrix = cb.to_matrix(case.graph, "causal-learn").to_numpy()
        marks = np.select([matrix == -1, matrix == 1], [andrey.core.TAIL, andrey.core.ARROW])
        marks = marks.astype(np.int8)
        essential = andrey.core.orient.dag2cpdag(marks)
        ours = cb.to_matrix(cb.cpdag(case.graph), "causal-learn").to_numpy()
        assert ((ours == 1) == (essential == andrey.core.ARROW)).all()
        theirs = each(andrey.core.orient.dag2cpdag, [(marks,)])
        yield Result(
            "DAG to CPDAG", case.size, each(cb.cpdag, [(case.graph,)]), "andrey", theirs, 5
        )


def results() -> Iterator[Result]:
    for part in (separation, sets, listing, cpdags):
        yield from part()


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
