"""The two LiNGAMs and the additive-noise test."""

from random import Random

import numpy as np
import pytest

import causalbridge as cb
from causalbridge.native.discovery.lingam import direct_order
from tests.support.random_graphs import random_graph
from tests.support.simulated import FIVE_NODES, five_nodes, linear_table, random_weights

both = pytest.mark.parametrize("method", ["direct-lingam", "ica-lingam"])


@both
def test_five_nodes_under_gamma_noise(method):
    found = cb.discover(five_nodes("gamma") * [1, 1, 1, 100, 1], method)
    assert found.graph == cb.graph(list(FIVE_NODES), nodes="E")
    scaled = {pair: size * (100 if "D" in pair else 1) for pair, size in FIVE_NODES.items()}
    assert found.weights == pytest.approx(scaled, rel=0.1)
    assert all(found.order.index(a) < found.order.index(b) for a, b in FIVE_NODES)
    assert not found.notes


@both
def test_gaussian_noise_gives_the_skeleton_and_no_arrow(method):
    for seed in range(10):
        found = cb.discover(five_nodes(seed=seed), method)
        assert set(found.graph.edges) == {(a, "--", b) for a, b in FIVE_NODES}
        assert "noise looks Gaussian" in found.notes[0]
        assert all(found.order.index(a) < found.order.index(b) for a, b in found.weights)


@both
def test_only_edges_between_gaussian_columns_lose_their_direction(method):
    noise = {"A": "gaussian", "B": "gaussian", "C": "uniform", "D": "gaussian"}
    table = linear_table({("A", "B"): 0.8, ("B", "C"): 0.8, ("C", "D"): 0.8}, "ABCD", 5000, noise)
    assert cb.discover(table, method).graph == cb.graph("A -- B -> C -> D")


@both
def test_random_models_are_recovered_whatever_the_order_of_the_columns(method):
    errors = 0
    for seed in range(20):
        graph = random_graph(Random(seed), smallest=5)
        weights = random_weights(graph, Random(seed))
        table = linear_table(weights, graph.topological_order(), 3000, "uniform", seed)
        found = cb.discover(table, method).graph
        assert found == cb.discover(table.iloc[:, ::-1], method).graph
        errors += cb.compare_graphs(found, graph).shd
    assert errors <= 2


@both
def test_knowledge_holds_against_the_data(method):
    knowledge = cb.Knowledge(required=["E -> B"], forbidden=["B -> D"], tiers=["C", "A"])
    found = cb.discover(five_nodes("gamma"), method, knowledge=knowledge)
    assert {("E", "->", "B"), ("C", "->", "A")} <= set(found.graph.edges)
    assert ("B", "D") not in found.weights
    assert "E -> B is required" in found.conflicts[0]


@both
def test_data_that_it_cannot_use_is_refused_by_name(method):
    table = five_nodes("gamma", rows=60)
    for bad, message in [
        (table.assign(B=table.B.mask(table.B > 1)), "missing values.*'B'"),
        (table.assign(B=["x", "y", "z"] * 20), "categories in 'B'"),
        (table[:10], "at least 20 rows"),
    ]:
        with pytest.raises(cb.DataError, match=message):
            cb.discover(bad, method)


@both
def test_no_arrow_points_into_a_column_of_few_values(method):
    table = five_nodes("uniform").assign(D=lambda t: (t.D // 2).clip(-2, 2), E=lambda t: t.E > 0)
    found = cb.discover(table.assign(F=table.E + five_nodes("uniform", seed=1).A), method)
    assert ("E", "->", "F") in found.graph.edges
    assert found.graph.incident("D")
    assert not found.graph.parents("D")
    assert "no arrow into 'D'" in found.notes[0]


@both
def test_dependent_residuals_are_reported(method):
    table = five_nodes("gamma").assign(E=lambda t: t.E * t.B)
    assert "'B' and 'E' are not independent" in cb.discover(table, method).notes[0]


def exhaustive_order(columns):
    def standard(u):
        return (u - u.mean()) / u.std()

    def residual(y, x):
        return standard(y - np.mean(x * y) * x)

    def entropy(u):
        even, odd = np.log(np.cosh(u)).mean() - 0.37457, np.mean(u * np.exp(-u * u / 2))
        return -79.047 * even**2 - 7.4129 * odd**2

    def against(x, y):
        ratio = entropy(y) + entropy(residual(x, y)) - entropy(x) - entropy(residual(y, x))
        return min(0, ratio) ** 2

    rest, order = {k: standard(column) for k, column in enumerate(columns)}, []
    while rest:
        order.append(
            min(rest, key=lambda i: sum(against(rest[i], rest[j]) for j in rest if j != i))
        )
        cause = rest.pop(order[-1])
        rest = {k: residual(column, cause) for k, column in rest.items()}
    return order


def test_pruned_search_gives_the_order_of_the_exhaustive_one():
    for seed in range(25):
        rng = np.random.default_rng(seed)
        mixing = np.eye(8) + np.tril(rng.normal(size=(8, 8)) * (rng.random((8, 8)) < 0.4), -1)
        columns = rng.permutation(mixing @ rng.laplace(size=(8, 300)))
        columns = (columns - columns.mean(1, keepdims=True)) / columns.std(1, keepdims=True)
        assert direct_order(columns.copy(), np.zeros((8, 8), bool)) == exhaustive_order(columns)


@pytest.mark.parametrize(
    "curve", [lambda x: x**3 / 2 + x, np.exp, lambda x: 2 * np.sin(2 * x), lambda x: x]
)
def test_additive_noise_finds_the_cause(curve):
    causes = []
    for seed in range(10):
        x, noise = np.random.default_rng(seed).uniform(-2, 2, (2, 500))
        causes.append(cb.direction({"y": curve(x) + noise / 2, "x": x}, "y", "x").cause)
    assert causes.count("x") >= 9
    assert "y" not in causes


def test_additive_noise_is_undecided_where_its_model_says_nothing():
    linear = cb.direction(five_nodes(), "A", "C")
    assert (linear.cause, linear.effect) == (None, None)
    assert "both directions fit" in str(linear)
    angle, *noise = np.random.default_rng(0).uniform(0, 2 * np.pi, (3, 500))
    ring = {"x": np.cos(angle) + noise[0] / 20, "y": np.sin(angle) + noise[1] / 20}
    assert "neither direction fits" in str(cb.direction(ring, "x", "y"))


def test_additive_noise_names_bad_input():
    table = five_nodes().assign(flag=lambda t: t.B > 0)
    with pytest.raises(cb.DataError, match="'flag' has under three"):
        cb.direction(table, "A", "flag")
    with pytest.raises(cb.DataError, match="no column 'Z'"):
        cb.direction(table, "A", "Z")
    with pytest.raises(cb.QueryError, match="no column twice"):
        cb.direction(table, "A", "A")
