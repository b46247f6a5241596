"""Random networks, and their probabilities by listing every world. No code of the engine's."""

from itertools import product
from math import prod

import numpy as np

from causalbridge import Network
from tests.support.random_graphs import random_graph


def random_network(rng, zeros=0.0, largest=6):
    graph = random_graph(rng, largest=largest)
    states = {node: [f"s{k}" for k in range(rng.choice([1, 2, 2, 2, 3]))] for node in graph.nodes}
    numbers = np.random.default_rng(rng.getrandbits(32))
    tables = {}
    for node in graph.nodes:
        family = (*graph.parents(node), node)
        cells = numbers.random([len(states[name]) for name in family])
        cells[(numbers.random(cells.shape) < zeros) & (cells < cells.max(-1, keepdims=True))] = 0
        tables[node, *graph.parents(node)] = cells / cells.sum(-1, keepdims=True)
    return Network.from_tables(tables, states)


def random_linear(rng):
    graph = random_graph(rng)
    return Network.from_coefficients(
        {(a, b): rng.uniform(-2, 2) for a, _, b in graph.edges},
        {node: rng.uniform(-2, 2) for node in graph.nodes},
        {node: rng.uniform(0.3, 2) for node in graph.nodes},
    )


def some_states(rng, network, chance):
    return {n: rng.choice(states) for n, states in network.states.items() if rng.random() < chance}


def mass(network, event, do):
    """P(event | do), by the truncated factorisation."""
    total = 0.0
    for values in product(*network.states.values()):
        world = dict(zip(network.states, values, strict=True))
        if event.items() <= world.items() and do.items() <= world.items():
            total += prod(_cell(network, node, world) for node in world if node not in do)
    return total


def _cell(network, node, world):
    table = network.tables[node]
    family = (*table.parents, node)
    return table.probabilities[tuple(network.states[n].index(world[n]) for n in family)]


def two_worlds(network, do):
    """The mean and covariance of each node as it is, and then of each node under `do`."""
    nodes = network.graph.nodes
    lines = [network.equations[node] for node in nodes]
    means, loadings = [], []
    for held in ({}, do):
        free = np.array([node not in held for node in nodes])
        slopes = np.array([[line.coefficients.get(n, 0) for n in nodes] for line in lines])
        total = np.linalg.inv(np.eye(len(nodes)) - slopes * free[:, None])
        means.append(total @ [held.get(n, network.equations[n].intercept) for n in nodes])
        loadings.append(total * free * [line.sd for line in lines])
    both = np.vstack(loadings)
    return np.concatenate(means), both @ both.T


def conditioned(mean, covariance, target, seen):
    """The mean and variance at the place `target`, given values at the places in `seen`."""
    at = list(seen)
    gain = np.linalg.solve(covariance[np.ix_(at, at)], covariance[at, target])
    gaps = np.array(list(seen.values())) - mean[at]
    return mean[target] + gain @ gaps, covariance[target, target] - gain @ covariance[at, target]
