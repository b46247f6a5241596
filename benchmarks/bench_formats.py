"""Reading and writing graph files, beside the reader that each format's users would reach for."""

import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
from causallearn.utils.TXT2GeneralGraph import txt2generalgraph
from pgmpy.base import DAG

import causalbridge as cb
from benchmarks.timing import Result, cpu_seconds, once

LARGE = 100_000
# For each suffix: the peer, its reader, and the largest graph that it reads in seconds.
PEERS: dict[str, tuple[str, Callable[[Path], Any], int]] = {
    "dagitty": ("pgmpy", lambda path: DAG.from_dagitty(filename=path), 300),
    "dot": ("pydot", nx.nx_pydot.read_dot, 300),
    "gml": ("networkx", nx.read_gml, LARGE),
    "tetrad": ("causal-learn", txt2generalgraph, 100),
}


def random_dag(size: int) -> cb.Graph:
    rng = random.Random(size)
    return cb.Graph((f"V{rng.randrange(k)}", f"V{k}") for k in range(1, size) for _ in range(2))


def results() -> Iterator[Result]:
    large = random_dag(LARGE)
    with tempfile.TemporaryDirectory() as folder:
        for suffix, (peer, reader, largest) in PEERS.items():
            for size in (15, largest):
                cb.write(graph := random_dag(size), path := Path(folder, f"{size}.{suffix}"))
                assert cb.read(path) == graph
                assert cb.graph(reader(path)) == graph
                timed = cpu_seconds if size == 15 else once
                ours, theirs = timed(partial(cb.read, path)), timed(partial(reader, path))
                yield Result(f"read {suffix}", f"{size:,} nodes", ours, peer, theirs)
        for suffix in (*PEERS, "json", "csv"):
            path, size_text = Path(folder, f"large.{suffix}"), f"{LARGE:,} nodes"
            seconds = once(partial(cb.write, large, path))
            yield Result(f"write {suffix}", size_text, seconds, note="includes reading it back")
            if suffix != "gml":
                yield Result(f"read {suffix}", size_text, once(partial(cb.read, path)))


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
