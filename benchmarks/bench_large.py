"""Every native query and file format on very wide, very long and very large graphs, with memory.

Each line has a process of its own, so that the peak is that line's alone.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, pairwise, product
from pathlib import Path

import causalbridge as cb
from benchmarks.random_graphs import sparse
from benchmarks.timing import Result, duration, once
from causalbridge.network.building import random_tables

Jobs = dict[str, Callable[[], object]]


def confounders() -> cb.Graph:
    return cb.graph([("X", "Y"), *((f"Z{k}", end) for k in range(1000) for end in "XY")])


def mediators() -> cb.Graph:
    chain = pairwise(["X", *(f"M{k}" for k in range(10_000)), "Y"])
    return cb.graph([*chain, ("U", "X"), ("U", "Y"), ("I", "X")], latents="U")


def large() -> cb.Graph:
    """Y has the most ancestors among the last nodes, X is a grandparent, and 1% are latent."""
    graph = cb.graph([(f"v{a}", f"v{b}") for a, b in sparse(100_000, random.Random(0))])
    y = max(graph.topological_order()[-100:], key=lambda node: len(graph.ancestors(node)))
    x = next(above for parent in graph.parents(y) for above in graph.parents(parent))
    return graph.replace(latents=set(graph.nodes[::100]) - {x, y}).rename({x: "X", y: "Y"})


GRAPHS = {"1,000 confounders": confounders, "10,000 mediators": mediators, "100,000 nodes": large}


def queries(g: cb.Graph) -> Jobs:
    def first(listing: Callable, *args: object) -> Callable[[], object]:
        return lambda: list(islice(listing(*args), 10))

    effect = (g, "X", "Y")
    single = [cb.d_separated, cb.minimal_separator, cb.is_adjustment_set, cb.adjustment_mistake]
    single += [cb.frontdoor_set, cb.instruments]
    listings = [cb.paths, cb.adjustment_sets, cb.frontdoor_sets]
    return {
        **{query.__name__: partial(query, *effect) for query in single},
        **{query.__name__: first(query, *effect) for query in listings},
        **{
            f"{prefer} adjustment_set": partial(cb.adjustment_set, *effect, prefer)
            for prefer in ("minimal", "smallest", "optimal")
        },
        **{query.__name__: partial(query, g) for query in (cb.cpdag, cb.mag, cb.pag)},
        "implied_independencies": first(cb.implied_independencies, g),
        "markov_blanket": partial(cb.markov_blanket, g, "X"),
        "meek": lambda: cb.meek(cb.cpdag(g)),
        "consistent_extension": lambda: cb.consistent_extension(cb.cpdag(g)),
        "markov_equivalent": lambda: cb.markov_equivalent(*[g.replace(latents=())] * 2),
        "identify": lambda: str(cb.identify(*effect)),
        "rule_applies": partial(cb.rule_applies, g, 2, "Y", "X"),
        "check_derivation": lambda: cb.check_derivation(g, cb.identify(*effect).derivation),
    }


def there_and_back(subject: cb.Graph | cb.Network, suffix: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cb.write(subject, path := Path(folder, f"large.{suffix}"), allow_loss=True)
        assert set(cb.graph(path).edges) == set(cb.graph(subject).edges)


def files(g: cb.Graph) -> Jobs:
    suffixes = ("dagitty", "dot", "gml", "json", "tetrad", "csv", "tsv", "edgelist")
    return {suffix: partial(there_and_back, g, suffix) for suffix in suffixes}


def network(g: cb.Graph) -> Jobs:
    model = cb.Network.on(g, random_tables(g, random.Random(0)))

    return {
        "probability": partial(cb.probability, model, {"Y": 1}, do={"X": 1}),
        "bif": partial(there_and_back, model, "bif"),
    }


PARTS = {
    "every native query": queries,
    "write and read every graph format": files,
    "query, write and read a network": network,
}


def results() -> Iterator[Result]:
    for part, size in product(PARTS, GRAPHS):
        if PARTS[part] is network and GRAPHS[size] is confounders:
            continue  # The table of Y would have 2**1001 rows.
        command = [sys.executable, "-m", __spec__.name, part, size]
        seconds, peak = json.loads(subprocess.check_output(command))
        slowest = max(seconds, key=seconds.get)
        note = (
            f"{len(seconds)} jobs, cold; the slowest is {slowest}, {duration(seconds[slowest])}; "
            f"peak memory {peak / 1e9:.2f} GB, against a limit of 1"
        )
        yield Result(part, size, sum(seconds.values()), note=note)


def _report(part: str, size: str) -> None:
    seconds = {name: once(job) for name, job in PARTS[part](GRAPHS[size]()).items()}
    unit = 1 if sys.platform == "darwin" else 1024
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit]))


if __name__ == "__main__":
    if sys.argv[1:]:
        _report(*sys.argv[1:])
    else:
        for result in results():
            print(result, flush=True)
