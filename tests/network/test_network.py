import pickle
from random import Random

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb
from tests.network import brute

ROOTS = {"A": [0.5, 0.5], "B": [0.3, 0.7]}
CELLS = np.array([[[0.1, 0.9], [0.2, 0.8]], [[0.3, 0.7], [0.4, 0.6]]])
COLLIDER = cb.Network.from_tables(ROOTS | {("C", "A", "B"): CELLS})
LINE = cb.Network.from_coefficients({("X", "Y"): 2, ("Z", "Y"): -1}, {"Y": 5}, {"Y": 0.5})


def test_equal_by_content_whatever_the_order_of_nodes_and_parents():
    other = cb.Network.from_tables({("C", "B", "A"): CELLS.swapaxes(0, 1)} | ROOTS)
    assert len({COLLIDER, other}) == 1
    assert cb.Network.from_tables(ROOTS | {("C", "B", "A"): CELLS}) != COLLIDER
    assert COLLIDER.replace(latents="A") != COLLIDER


@pytest.mark.parametrize("network", [COLLIDER.replace(latents="A", positions={"B": (1, 2)}), LINE])
def test_pickles(network):
    copy = pickle.loads(pickle.dumps(network))
    assert (copy, hash(copy)) == (network, hash(network))
    assert copy.graph.positions == network.graph.positions


def test_never_changes():
    cells = np.array([0.5, 0.5])
    network = cb.Network.from_tables({"A": cells})
    cells[0] = 0
    assert network.tables["A"].probabilities.tolist() == [0.5, 0.5]
    with pytest.raises(ValueError, match="read-only"):
        network.tables["A"].probabilities[0] = 1
    with pytest.raises(AttributeError, match="never changes"):
        network.graph = None


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({}, "a table for every node"),
        ({"A": [0.5, 0.6]}, r"'A' are \[0.5, 0.6\]"),
        ({"A": [1.5, -0.5]}, "non-negative"),
        ({"A": [np.nan, 1]}, "non-negative"),
        ({"A": ["x", "y"]}, "rows of numbers"),
        ({"A": 0.5}, "has shape"),
        ({("B", "A"): [[1], [1]]}, "'A' is a parent of 'B'"),
        (ROOTS | {("C", "A"): [0.5, 0.5]}, r"needs \(2, 2\)"),
        (ROOTS | {("C", "A"): {0: [1, 0]}}, "no row for A=1"),
        (ROOTS | {("C", "A"): {0: [1], 1: [1], 2: [1]}}, "3 rows for 2"),
        (ROOTS | {("C", "A"): [[1, 0], [0.5, 0.1]]}, "given A=1"),
        (ROOTS | {("A", "B"): [[1], [1]]}, "defined twice"),
        ({("A", "B"): [[1]], ("B", "A"): [[1]]}, "cycle"),
    ],
)
def test_bad_tables(tables, message):
    with pytest.raises(cb.GraphError, match=message):
        cb.Network.from_tables(tables)


def test_samples_follow_the_exact_distribution_with_and_without_interventions():
    rng = Random(0)
    for _ in range(25):
        network = brute.random_network(rng, zeros=0.3, largest=5)
        do, event = (brute.some_states(rng, network, share) for share in (0.2, 0.4))
        rows = network.simulate(20_000, do)
        share = (rows[list(event)] == list(event.values())).all(axis=1).mean()
        exact = min(1, brute.mass(network, event, do))
        assert abs(share - exact) <= 4 * (exact * (1 - exact) / 20_000) ** 0.5 + 1e-12


def test_one_seed_gives_the_same_units_under_any_intervention():
    seen, done = LINE.simulate(50, seed=3), LINE.simulate(50, {"X": 1}, seed=3)
    np.testing.assert_allclose(done["Y"], seen["Y"] + 2 * (1 - seen["X"]))
    assert not seen.equals(LINE.simulate(50, seed=4))


def test_latent_nodes_get_columns_only_on_request():
    hidden = COLLIDER.replace(latents="A")
    assert list(hidden.simulate(1)) == ["B", "C"]
    assert list(hidden.simulate(1, latents=True)) == ["A", "B", "C"]
    with pytest.raises(cb.DataError, match=r"latent \{A\}"):
        cb.fit(hidden.graph, hidden.simulate(10))


def test_fitting_counts():
    data = pd.DataFrame({"X": ["b", "a", "a", "a"], "Y": [1, 0, 0, 1]})
    expected = {"X": {"a": 0.75, "b": 0.25}, ("Y", "X"): [[2 / 3, 1 / 3], [0, 1]]}
    assert cb.fit("X -> Y", data) == cb.Network.from_tables(expected)
    assert cb.fit("X -> Y", data, prior=1).tables["Y"].probabilities[1].tolist() == [1 / 3, 2 / 3]


def test_fitting_recovers_a_line():
    found = cb.fit(LINE.graph, LINE.simulate(20_000)).equations["Y"]
    assert dict(found.coefficients) == pytest.approx({"X": 2, "Z": -1}, abs=0.02)
    assert (found.intercept, found.sd) == pytest.approx((5, 0.5), abs=0.02)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"A": [0, 1, 1, 1], "B": [0, 0, 1, 1], "C": [0, 1, 0, 1]}, "No row has A=0, B=1"),
        ({"A": [0, 1, None], "B": [0, 1, 1], "C": [0, 1, 1]}, "'A' is missing in 1"),
        ({"A": [0.1, 0.2], "B": ["x", "y"], "C": [0.3, 0.1]}, "'A' looks continuous and 'B'"),
        ({"A": [0.1, 0.2, 0.4, 0.7], "B": [0.2, 0.4, 0.8, 1.4], "C": [0.5] * 4}, "combination"),
        ({"A": [0.1, 0.2, 0.4, 0.7], "B": [0.1] * 4, "C": [0.5] * 4}, "constant"),
        ({"A": [0, 1], "B": [0, 1]}, "no column 'C'"),
    ],
)
def test_data_that_cannot_be_fitted(columns, message):
    with pytest.raises(cb.DataError, match=message):
        cb.fit(COLLIDER.graph, columns)
