"""The search over classes, against every DAG of each class and against exact covariances."""

from itertools import permutations
from random import Random

import numpy as np
import pytest

from causalbridge import LimitError
from causalbridge.native.discovery import ges
from causalbridge.native.discovery.ges import GreedySearch
from causalbridge.native.discovery.scores import GaussianBIC
from tests.support.brute_force import common_pattern, extensions, is_acyclic
from tests.support.linear_models import LinearModel
from tests.support.random_graphs import random_graph


def search(graph, seed, rows, required=(), forbidden=(), regimes=None):
    score = GaussianBIC(LinearModel(graph, seed).covariance, rows, np.log(rows) / 2)
    flags = [
        np.array([[(a, b) in pairs for b in graph.nodes] for a in graph.nodes])
        for pairs in (required, forbidden)
    ]
    return GreedySearch(graph.nodes, [score] * len(graph.nodes), *flags, regimes)


def total(found, dag):
    names = found.graph.names
    return found.total([frozenset(names.index(a) for a, b in dag if b == n) for n in names])


def as_edges(dag):
    return [(a, "->", b) for a, b in dag]


def test_exact_covariances_give_the_exact_class():
    for seed in range(1000):
        graph = random_graph(Random(seed), largest=6)
        right = common_pattern(extensions([(a, "--", b) for a, _, b in graph.edges], graph.edges))
        for turning in (False, True):
            assert set(search(graph, seed, 1e11).run(turning).edges()) == right, seed


def test_no_single_change_to_any_member_improves_the_result():
    for seed in range(150):
        graph = random_graph(Random(seed), smallest=5, largest=6)
        found = search(graph, seed, rows=60)
        members = extensions(found.run().edges())
        best = total(found, members[0])
        for dag in members:
            for a, b in permutations(graph.nodes, 2):
                other = dag - {(a, b)} if (a, b) in dag else (dag - {(b, a)}) | {(a, b)}
                assert not is_acyclic(other) or total(found, other) < best + 1e-6, seed


def test_every_step_gains_and_leaves_the_class_of_the_dags_that_honour_the_knowledge():
    turns = 0
    for seed in range(400):
        rng = Random(seed)
        graph = random_graph(rng, smallest=5, largest=6)
        order = rng.sample(graph.nodes, len(graph.nodes))
        pairs = list(permutations(order, 2))
        required = {(a, b) for a, b in pairs if order.index(a) < order.index(b) * rng.random() - 2}
        forbidden = {pair for pair in pairs if rng.random() < 0.12} - required
        regime = {name: rng.random() < 0.15 * (seed % 2) for name in graph.nodes}
        found = search(graph, seed, 500, required, forbidden, list(regime.values()))
        before = -np.inf
        for move in found._steps(turning=True):
            turns += move.x_parents is not None
            edges = found.graph.edges()
            one = {(a, b) for a, _, b in found.graph.extension()}
            settled = {(a, b) for a, b in one if regime[a] != regime[b]}
            members = [
                dag
                for dag in extensions([(a, "--", b) for a, b in one], as_edges(one))
                if dag >= required | settled and not dag & forbidden
            ]
            assert one in members, seed
            assert set(edges) == common_pattern(members), seed
            assert total(found, one) > before, seed
            before = total(found, one)
    assert turns > 10


def test_a_class_too_dense_to_search_is_refused(monkeypatch):
    monkeypatch.setattr(ges, "MOST_PARENT_SETS", 8)
    score, none = GaussianBIC(np.eye(7) + 1, 1e6, 7), np.zeros((7, 7), dtype=bool)
    with pytest.raises(LimitError, match="max_parents"):
        GreedySearch(range(7), [score] * 7, none, none).run()
