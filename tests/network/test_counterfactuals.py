from itertools import product
from math import prod
from random import Random

import numpy as np
import pytest
from scipy.optimize import linprog

import causalbridge as cb
from tests.network import brute
from tests.support.random_graphs import random_graph

TABLES = cb.Network.from_tables(
    {
        "Z": [0.4, 0.6],
        ("X", "Z"): [[0.8, 0.2], [0.3, 0.7]],
        ("Y", "X", "Z"): [[[0.9, 0.1], [0.6, 0.4]], [[0.5, 0.5], [0.2, 0.8]]],
    }
)


def _random_model(rng):
    """Lookup functions of each node's parents and of one noise term, which some nodes share."""
    graph = random_graph(rng, largest=5)
    noise = {f"U{k}": [p := rng.uniform(0.1, 0.5), 0.2, 0.8 - p] for k in range(3)}
    rules = {}
    for node in graph.topological_order():
        parents = (*graph.parents(node), rng.choice(list(noise)))
        rules[node] = (
            parents,
            {k: rng.randint(0, 1) for k in product(range(3), repeat=len(parents))},
        )
    functions = {(n, *ps): lambda *key, rule=rule: rule[key] for n, (ps, rule) in rules.items()}
    return cb.Network.from_functions(functions, noise, dict.fromkeys(rules, (0, 1))), rules, noise


def _solve(rules, unit, do):
    world = dict(unit)
    for node, (parents, rule) in rules.items():
        world[node] = do.get(node, rule[tuple(world[parent] for parent in parents)])
    return world


def test_discrete_counterfactuals_match_a_count_over_the_noise():
    rng = Random(0)
    for _ in range(200):
        network, rules, noise = _random_model(rng)
        units = [dict(zip(noise, values, strict=True)) for values in product(range(3), repeat=3)]
        actual = _solve(rules, rng.choice(units), {})
        given = {node: actual[node] for node in rules if rng.random() < 0.5}
        do = {node: rng.randint(0, 1) for node in rules if rng.random() < 0.4}
        event = {node: rng.randint(0, 1) for node in rng.sample(list(rules), rng.randint(1, 2))}
        fitting = [
            (prod(noise[name][k] for name, k in unit.items()), _solve(rules, unit, do))
            for unit in units
            if given.items() <= _solve(rules, unit, {}).items()
        ]
        total = sum(weight for weight, _ in fitting)
        expected = sum(w for w, world in fitting if event.items() <= world.items()) / total
        assert cb.counterfactual(network, event, given, do) == pytest.approx(expected)
        y = next(iter(event))
        mean = sum(weight * world[y] for weight, world in fitting) / total
        assert cb.counterfactual(network, y, given, do) == pytest.approx(mean)


def test_linear_counterfactuals_match_the_joint_normal_of_both_worlds():
    rng = Random(1)
    for _ in range(200):
        network = brute.random_linear(rng)
        nodes, share = network.graph.nodes, rng.choice([0.5, 1])
        given = {node: rng.gauss(0, 1) for node in nodes if rng.random() < share}
        do = {node: rng.gauss(0, 1) for node in nodes if rng.random() < 0.3}
        y = rng.choice(nodes)
        seen = {nodes.index(node): value for node, value in given.items()}
        worlds = brute.two_worlds(network, do)
        mean, _ = brute.conditioned(*worlds, len(nodes) + nodes.index(y), seen)
        assert cb.counterfactual(network, y, given, do) == pytest.approx(mean)


def test_tables_alone_do_not_determine_a_counterfactual():
    with pytest.raises(cb.NotIdentifiable, match=r"table of 'Y'.*counterfactual_bounds"):
        cb.counterfactual(TABLES, {"Y": 1}, {"X": 0, "Y": 0}, {"X": 1})


def test_tables_do_determine_the_effect_on_the_untreated_and_what_did_happen():
    untreated = (0.4 * 0.8 * 0.5 + 0.6 * 0.3 * 0.8) / (0.4 * 0.8 + 0.6 * 0.3)
    assert cb.counterfactual(TABLES, "Y", {"X": 0}, {"X": 1}) == pytest.approx(untreated)
    assert cb.counterfactual(TABLES, {"Y": 1}, {"X": 1, "Y": 1}, {"X": 1}) == 1


def test_the_bounds_are_the_extremes_over_all_models_with_the_same_margins():
    rng = np.random.default_rng(2)
    x, y0, y1 = np.array(list(product([0, 1], repeat=3))).T  # The eight kinds of unit.
    y = np.where(x, y1, y0)
    margins = np.array([(x == a) & (y == b) for a in (0, 1) for b in (0, 1)] + [y0, y1], float)
    for _ in range(15):
        shares = rng.dirichlet(np.ones(8) / 2)
        network = cb.Network.from_functions(
            {"X": lambda U: x[U], "Y": lambda X, U: (y0, y1)[X][U]}, {"U": shares}
        )
        conditions = [x & y, (1 - x) & (1 - y), np.ones(8)]
        for found, among in zip(
            cb.counterfactual_bounds(network, "X", "Y"), conditions, strict=True
        ):
            aim = among * (y1 > y0) / (among @ shares)
            ends = [s * linprog(s * aim, A_eq=margins, b_eq=margins @ shares).fun for s in (1, -1)]
            assert found == pytest.approx(ends, abs=1e-7)


def test_bounds_ask_which_state_counts_when_the_names_do_not_say():
    named = TABLES.replace({"X": cb.Table(["drug", "none"], [[0.2, 0.8], [0.7, 0.3]], "Z")})
    named = named.replace(
        {"Y": cb.Table(["no", "yes"], TABLES.tables["Y"].probabilities[::-1], ["X", "Z"])}
    )
    with pytest.raises(cb.QueryError, match=r"x=\{'X': 'drug'\}"):
        cb.counterfactual_bounds(named, "X", "Y")
    found = cb.counterfactual_bounds(named, {"X": "drug"}, "Y")
    np.testing.assert_allclose(found, cb.counterfactual_bounds(TABLES, "X", "Y"))
    assert cb.counterfactual_bounds(TABLES, "Y", "X") == ((0, 0), (0, 0), (0, 0))
