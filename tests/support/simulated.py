"""Seeded tables from linear models."""

import numpy as np
import pandas as pd

FIVE_NODES = {("A", "C"): 0.7, ("A", "D"): 0.6, ("B", "D"): 0.6, ("C", "D"): 0.5}

NOISES = {
    "gaussian": lambda rng, rows: rng.normal(size=rows),
    "gamma": lambda rng, rows: rng.gamma(2, size=rows) - 2,
    "uniform": lambda rng, rows: rng.uniform(-1.7, 1.7, rows),
}


def linear_table(weights, order, rows, noise="gaussian", seed=0, do=()):
    """`noise` is one kind, or a kind for each name. Names in `do` ignore their parents."""
    rng, columns = np.random.default_rng(seed), {}
    for name in order:
        columns[name] = NOISES[noise if isinstance(noise, str) else noise[name]](rng, rows)
        for (parent, child), weight in weights.items():
            if child == name and name not in do:
                columns[name] += weight * columns[parent]
    return pd.DataFrame(columns)


def five_nodes(noise="gaussian", rows=2000, seed=0):
    return linear_table(FIVE_NODES, "ABCDE", rows, noise, seed)


def random_weights(graph, rng):
    return {(a, b): rng.uniform(0.4, 1) * rng.choice([-1, 1]) for a, _, b in graph.edges}
