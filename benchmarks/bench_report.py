"""How drawings and the report grow from 10 to 100 nodes. No peer makes such a page."""

import random
from collections.abc import Iterator

import numpy as np
import pandas as pd

import causalbridge as cb
from benchmarks.random_graphs import deep, sparse
from benchmarks.timing import Result, cpu_seconds

ROWS = 2000


def results() -> Iterator[Result]:
    for shape in (sparse, deep):
        for n in (10, 30, 100):
            edges = [(f"v{a}", f"v{b}") for a, b in shape(n, random.Random(n))]
            yield from _timed(cb.graph(edges), f"{shape.__name__}, {n} nodes")


def _timed(graph, size):
    y = max(graph.nodes, key=lambda node: len(graph.ancestors(node)))
    x = max(sorted(graph.parents(y)), key=lambda node: len(graph.ancestors(node)))
    yield Result("Draw as SVG", size, cpu_seconds(lambda: cb.draw(graph, x, y).svg, warm_up=0))
    table, pages = _rows(graph), []

    def report():
        pages.append(cb.report(graph, table, x, y, backends=[]).html)

    seconds = cpu_seconds(report, warm_up=0)
    note = f"{len(pages[0]) / 1000:.0f} kB; no library asked"
    yield Result("Report", f"{size}, {ROWS:,} rows", seconds, note=note)


def _rows(graph):
    rng, columns = np.random.default_rng(0), {}
    for node in sorted(graph.nodes, key=lambda name: int(name[1:])):
        causes = (rng.uniform(-0.7, 0.7) * columns[each] for each in sorted(graph.parents(node)))
        columns[node] = sum(causes, rng.normal(size=ROWS))
    return pd.DataFrame(columns)


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
