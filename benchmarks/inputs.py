"""Seeded inputs of a given size for every public function and command, made when first read."""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import causalbridge as cb
from benchmarks.random_graphs import sparse

COLUMNS, ROWS = 12, 2000
"""The size of the dimension that is not being grown."""


@dataclass
class Inputs:
    size: int
    unit: str
    seed: int
    folder: Path

    @cached_property
    def dag(self) -> cb.Graph:
        """Two edges a node, with the treatment and outcome marked."""
        nodes = COLUMNS if self.unit == "rows" else self.size
        edges = [(f"v{a}", f"v{b}") for a, b in sparse(nodes, random.Random(self.seed))]
        dag = cb.graph(edges, [f"v{k}" for k in range(nodes)])
        y = max(dag.nodes[-10:], key=lambda node: len(dag.ancestors(node)))
        x = max(dag.parents(y), key=lambda node: len(dag.ancestors(node)))
        return dag.replace(treatments=x, outcomes=y)

    @cached_property
    def hidden(self) -> cb.Graph:
        """The same, with every tenth node latent."""
        return self.dag.replace(latents=set(self.dag.nodes[::10]) - {self.x, self.y})

    @property
    def x(self):
        return min(self.dag.treatments)

    @property
    def y(self):
        return min(self.dag.outcomes)

    @property
    def z(self):
        return self.dag.parents(self.x)

    @property
    def edges(self):
        return list(self.dag.edges)

    @cached_property
    def cpdag(self):
        return cb.cpdag(self.dag)

    @property
    def pdag(self):
        return self.cpdag.replace(kind="pdag")

    @property
    def statements(self):
        rng = random.Random(self.seed)
        return [
            (a, b, given) for a, b, *given in (rng.sample(self.dag.nodes, 4) for _ in range(1000))
        ]

    @property
    def derivation(self):
        return cb.identify(self.dag).derivation

    @cached_property
    def linear(self):
        rng = random.Random(self.seed)
        lines = {
            node: cb.Linear({parent: rng.uniform(0.3, 1) for parent in self.dag.parents(node)})
            for node in self.dag.nodes
        }
        return cb.Network.on(self.dag, lines)

    @cached_property
    def data(self):
        return self.linear.simulate(self.size if self.unit == "rows" else ROWS, seed=self.seed)

    @cached_property
    def binary(self):
        return (self.data > 0).astype(int)

    @property
    def discrete(self):
        return cb.fit(self.dag, self.binary, prior=1)

    @property
    def event(self):
        return {self.y: 1}

    @property
    def action(self):
        return {self.x: 1}

    @property
    def unit_seen(self):
        return self.data.iloc[0].to_dict()

    @property
    def matrix(self):
        return cb.to_matrix(self.dag, "pcalg-cpdag", allow_loss=True)

    @property
    def graph_file(self):
        cb.write(self.dag, path := self.folder / "graph.dagitty")
        return path

    @property
    def network_file(self):
        cb.write(self.discrete, path := self.folder / "network.bif", allow_loss=True)
        return path

    @property
    def data_file(self):
        self.data.to_csv(path := self.folder / "data.csv", index=False)
        return path

    @property
    def script(self):
        """An old-style program that asks `size` questions."""
        lines = [
            "from pgmpy.models import DiscreteBayesianNetwork",
            "from pgmpy.estimators import BicScore" * (self.unit == "lines"),
            'model = DiscreteBayesianNetwork([("A", "B"), ("B", "C")])',
            *['model.is_dconnected("A", "C", ["B"])'] * self.size,
        ]
        (path := self.folder / "script.py").write_text("\n".join(lines))
        return path

    def __getitem__(self, name: str):
        """An input by its name. Any other word stands for itself, or for a file to write."""
        if name.startswith("out."):
            return self.folder / name
        return (
            getattr(self, name) if hasattr(Inputs, name) else int(name) if name.isdigit() else name
        )
