"""Arguments as analysts pass them: iterators, numpy and pandas, and slips of type."""

import pickle
import random
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb

DAG = cb.graph("A -> X -> M -> Y; B -> X; A -> C; B -> C; C -> Y; P -> Y; I -> X")
COIN = cb.Network.from_tables({"X": [0.5, 0.5]})
SHAPES = [iter, set, np.array, pd.Index, pd.Series, dict.fromkeys]
EFFECT = {"x": ["X"], "y": ["Y"]}
BOUNDED = EFFECT | {"include": ["P"], "exclude": ["C"]}
CALLS = [
    (cb.d_separated, {"x": ["A"], "y": ["B"], "given": ["C"]}, {}),
    (cb.paths, EFFECT | {"given": ["C"]}, {}),
    (cb.minimal_separator, BOUNDED | {"x": ["I"]}, {}),
    (cb.markov_blanket, {"x": ["X"]}, {}),
    (cb.is_adjustment_set, EFFECT | {"z": ["C"]}, {}),
    (cb.adjustment_mistake, EFFECT | {"z": ["M"]}, {}),
    (cb.adjustment_sets, BOUNDED, {}),
    (cb.frontdoor_set, EFFECT | {"exclude": ["C"]}, {}),
    (cb.instruments, EFFECT | {"exclude": ["A"]}, {}),
    (cb.identify, EFFECT | {"given": ["C"]}, {}),
    (cb.graph, {"nodes": ["W"], "latents": ["A", "B"]}, {}),
    *[
        (cb.adjustment_set, sets, {"prefer": prefer})
        for prefer in ("minimal", "smallest", "optimal")
        for sets in (BOUNDED, EFFECT | {"exclude": ["C", "P"]})
    ],
]


@pytest.mark.parametrize(("function", "sets", "options"), CALLS)
def test_any_collection_of_names_gives_the_answer_of_a_list(function, sets, options):
    def answer(**changed):
        found = function(DAG, **sets | changed, **options)
        return list(found) if isinstance(found, Iterator) else found

    for key, names in sets.items():
        for shape in SHAPES:
            assert answer(**{key: shape(names)}) == answer(), (key, shape)


def test_an_overlap_is_refused_in_an_iterator_too():
    with pytest.raises(cb.QueryError, match="named twice"):
        cb.d_separated(DAG, "A", "B", iter(["A"]))


def test_the_rows_of_an_array_are_edges():
    assert cb.graph(list(np.array([[1, 2], [2, 3]]))) == cb.graph([(1, 2), (2, 3)])


def test_pandas_tables_are_read_by_their_labels():
    data = pd.DataFrame(
        {"A": [1, 1, 1, 1, 0, 0], "B": [0, 0, 0, 1, 0, 1], "Y": ["y", "y", "n", "y", "n", "y"]}
    )
    tables = {name: data[name].value_counts(normalize=True) for name in "AB"}
    tables["Y", "A", "B"] = pd.crosstab([data.B, data.A], data.Y, normalize="index")
    network = cb.Network.from_tables(tables)
    assert cb.probability(network, {"A": 1}) == pytest.approx(4 / 6)
    assert cb.probability(network, {"Y": "y"}, {"A": 1, "B": 0}) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cb.Graph(None), "edges as a list"),
        (lambda: DAG.add("A -> B"), "edges as a list"),
        (lambda: DAG.rename(["A"]), "names as a dict"),
        (lambda: DAG.parents(["X"]), "no node"),
        (lambda: cb.graph(DAG, positions=[(0, 1)]), "positions as a dict"),
        (lambda: cb.graph(DAG, kind=["dag"]), "Unknown kind"),
        (lambda: cb.graph(DAG, nodes=b"X"), "string or an integer"),
        (lambda: cb.adjustment_set(DAG, "X", "Y", ["optimal"]), "Unknown preference"),
        (lambda: cb.d_separated_many(DAG, ("A", "B", [])), "is no query"),
        (lambda: cb.from_matrix(np.zeros((2, 2)), "adjacency", names={"A", "B"}), "in the order"),
        (lambda: cb.Table({"no", "yes"}, [0.9, 0.1]), "states in order"),
        (lambda: cb.Network.from_tables({"X": [0.5, 0.5]}, {"X": "no"}), "states in order"),
        (lambda: cb.Network.from_coefficients({("X", "Y"): 1}, sds=2), "sds as a dict"),
        (lambda: cb.fit("X -> Y", pd.DataFrame({"X": [[0]], "Y": [1]})), "one state in each cell"),
        (lambda: cb.graph(cb.convert(DAG, "networkx").edges(data=True)), "graph itself"),
        (lambda: COIN.simulate(10**12), "past the limit"),
        (lambda: cb.Sum("X", "P(X)"), "not a formula"),
        (lambda: cb.Formula.parse(None), "text of a formula"),
        (lambda: cb.P("X").evaluate(COIN, {"X": 1}, "n"), "no rows to weight"),
        (lambda: cb.P("X").evaluate({"X": [0, 1], "n": [1]}, {"X": 1}, "n"), "differ in length"),
        (lambda: cb.P("X").evaluate({"X": [0, 1]}, {"X": pd.NA}), "No row has"),
    ],
)
def test_a_slip_of_type_names_the_cause(call, message):
    with pytest.raises(cb.BridgeError, match=message):
        call()


def test_threads_share_one_graph_and_one_network():
    rng = random.Random(0)
    graph = cb.graph(
        [edge for edge in combinations(range(25), 2) if rng.random() < 0.15], range(25)
    )
    rows = np.random.default_rng(0).dirichlet
    families = {node: graph.parents(node) for node in graph.nodes}
    network = cb.Network.from_tables(
        {(node, *above): rows([1, 1], (2,) * len(above)) for node, above in families.items()}
    )

    def answers(network, x, y, z):
        return (
            cb.d_separated(network.graph, x, y, z),
            cb.adjustment_set(network.graph, x, y, "optimal"),
            cb.identify(network.graph, x, y).formula,
            cb.probability(network, {y: 1}, {z: 0}, {x: 1}),
        )

    queries = [rng.sample(graph.nodes, 3) for _ in range(400)]
    shared, interval = pickle.loads(pickle.dumps(network)), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(lambda query: answers(shared, *query), queries))
    finally:
        sys.setswitchinterval(interval)
    assert together == [answers(network, *query) for query in queries]
