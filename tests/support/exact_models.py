"""Random discrete models, solved by listing every state. They share no code with the engine."""

from itertools import product

import numpy as np
import pandas as pd


class ExactModel:
    """Random tables for a DAG or ADMG. `zeros` is the chance that a cell of a table is zero."""

    def __init__(self, graph, seed, zeros=0.0):
        rng = np.random.default_rng(seed)
        self.observed = list(graph.observed)
        parents = {node: [] for node in graph.nodes}
        for a, mark, b in graph.edges:
            if mark == "<->":
                parents[a, b] = []
                parents[a].append((a, b))
            parents[b].append(a if mark == "->" else (a, b))
        self.nodes = list(parents)
        self.sizes = dict.fromkeys(parents, 2) | {graph.nodes[0]: 3}
        self.tables = {}
        for node, causes in parents.items():
            table = rng.uniform(0.1, 1, [self.sizes[each] for each in (*causes, node)]) ** 2
            table *= (rng.random(table.shape) >= zeros) | (table == table.max(-1, keepdims=True))
            axes = [self.nodes.index(each) for each in (*causes, node)]
            self.tables[node] = table / table.sum(-1, keepdims=True), axes

    def table(self, nodes, do=()):
        """P(nodes | do), with an axis for each of `nodes` and then each of `do`."""
        operands = []
        for node, (table, axes) in self.tables.items():
            operands += (np.ones(self.sizes[node]), axes[-1:]) if node in do else (table, axes)
        return np.einsum(*operands, [self.nodes.index(n) for n in (*nodes, *do)], optimize="greedy")

    def effect(self, x, y, given=()):
        """Each assignment of states, with P(y | do(x), given) there."""
        joint = self.table([*y, *given], x)
        with np.errstate(invalid="ignore"):
            table = joint / joint.sum(tuple(range(len(y))), keepdims=True)
        names = [*y, *given, *x]
        return [(dict(zip(names, at, strict=True)), value) for at, value in np.ndenumerate(table)]

    def frame(self):
        """The observed distribution, with its probabilities in the column "p"."""
        states = product(*(range(self.sizes[node]) for node in self.observed))
        frame = pd.DataFrame(np.array(list(states)), columns=self.observed)
        frame["p"] = self.table(self.observed).ravel()
        return frame
