"""Exact linear-Gaussian models on a graph, for checking criteria by the numbers they give."""

import numpy as np


class LinearModel:
    def __init__(self, graph, seed):
        rng = np.random.default_rng(seed)
        self.place = place = {name: k for k, name in enumerate(graph.nodes)}
        self.weights = np.zeros((len(place), len(place)))
        noise = np.diag(rng.uniform(0.3, 2, len(place)))
        for a, mark, b in graph.edges:
            size = rng.uniform(0.4, 1.2) * rng.choice([-1, 1])
            if mark == "->":
                self.weights[place[b], place[a]] = size
            else:
                loading = np.zeros(len(place))
                loading[[place[a], place[b]]] = size, 1
                noise += np.outer(loading, loading)
        mixing = np.linalg.inv(np.eye(len(place)) - self.weights)
        self.covariance = mixing @ noise @ mixing.T

    def total_effect(self, x, y):
        return np.linalg.inv(np.eye(len(self.place)) - self.weights)[self.place[y], self.place[x]]

    def partial(self, a, b, given):
        """The covariance of a and b given some nodes."""
        c, a, b, z = self.covariance, self.place[a], self.place[b], [self.place[n] for n in given]
        return c[a, b] - c[a, z] @ np.linalg.solve(c[np.ix_(z, z)], c[z, b])

    def variance_of_estimate(self, x, y, z):
        return self.partial(y, y, [x, *z]) / self.partial(x, x, z)
