"""GES and GIES as users call them."""

from random import Random

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.random_graphs import random_graph
from tests.support.simulated import FIVE_NODES, five_nodes, linear_table, random_weights

CLASS = cb.graph("A -- C; A -> D; B -> D; C -> D; E")


@pytest.mark.parametrize("noise", ["gaussian", "gamma"])
def test_five_nodes(noise):
    found = cb.discover(five_nodes(noise), "ges")
    assert found.graph == CLASS
    assert (found.graph.kind, found.settings["score"]) == ("cpdag", "gaussian-bic")


def test_the_score_is_the_bic_of_a_member():
    from pgmpy.structure_score import BICGauss

    table = five_nodes()
    parents = {"A": (), "B": (), "C": ("A",), "D": ("A", "B", "C"), "E": ()}
    theirs = sum(BICGauss(table).local_score(*family) for family in parents.items())
    assert cb.discover(table, "ges").score == pytest.approx(theirs)


def test_the_default_score_follows_the_columns():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 3, (2, 3000))
    c = np.minimum(a + b + rng.integers(0, 2, 3000), 4)
    table = pd.DataFrame({"a": np.array(["red", "blue", "green"])[a], "b": b, "c": c})
    mixed = table.assign(c=(a == 1) + b + rng.normal(size=3000))
    for data, asked, chosen in [
        (table, None, "discrete-bic"),
        (table, "bdeu", "bdeu"),
        (mixed, None, "mixed-bic"),
    ]:
        found = cb.discover(data, "ges", score=asked)
        assert (found.settings["score"], found.graph) == (chosen, cb.cpdag("a -> c <- b"))
    with pytest.raises(cb.DataError, match="categories in 'a'"):
        cb.discover(mixed, "ges", score="gaussian-bic")


def test_penalty_and_max_parents_thin_the_graph():
    table = five_nodes()
    assert not cb.discover(table, "ges", penalty=1000).graph.edges
    forest = cb.consistent_extension(cb.discover(table, "ges", max_parents=1).graph)
    assert max(len(forest.parents(name)) for name in forest.nodes) == 1


def test_the_default_penalty_keeps_chance_edges_out_of_wide_data():
    noise = np.random.default_rng(0).normal(size=(200, 100))
    default, plain = cb.discover(noise, "ges"), cb.discover(noise, "ges", penalty=1)
    assert (default.settings["penalty"], plain.settings["penalty"]) == (1.74, 1)
    assert len(default.graph.edges) < len(plain.graph.edges) / 4
    assert cb.discover(five_nodes(), "ges").settings["penalty"] == 1


def test_the_second_start_escapes_local_optima():
    gains = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        weights = np.triu(rng.uniform(0.3, 1, (20, 20)) * (rng.random((20, 20)) < 0.2), 1)
        table = rng.normal(size=(1000, 20)) @ np.linalg.inv(np.eye(20) - weights)
        one_start = cb.discover(table, "ges", turning=False)
        gains.append(cb.discover(table, "ges").score - one_start.score)
    assert min(gains) > -1e-6
    assert max(gains) > 10


def test_the_order_of_the_columns_does_not_matter():
    for seed in range(10):
        graph = random_graph(Random(seed), smallest=7)
        table = linear_table(random_weights(graph, Random(seed)), graph.topological_order(), 100)
        assert cb.discover(table, "ges").graph == cb.discover(table.iloc[:, ::-1], "ges").graph


def test_knowledge_directs_edges():
    directed = CLASS.orient("C", "A").replace(kind="pdag")
    for knowledge in ({"required": ["C -> A"]}, {"forbidden": ["A -> C"]}, {"tiers": ["C", "A"]}):
        found = cb.discover(five_nodes(), "ges", knowledge=knowledge)
        assert (found.graph, found.conflicts) == (directed, ())


def test_knowledge_holds_against_the_data_and_the_conflict_is_reported():
    knowledge = cb.Knowledge(required=["E -> B"], forbidden=["A -> C", "C -> A"])
    found = cb.discover(five_nodes(), "ges", knowledge=knowledge)
    assert ("E", "->", "B") in found.graph.edges
    assert {"A", "C"} not in [set(edge[::2]) for edge in found.graph.edges]
    assert "E -> B is required" in found.conflicts[0]
    assert "A and C may not be joined" in found.conflicts[1]


def test_missing_values_and_too_few_rows_are_refused():
    table = five_nodes()
    with pytest.raises(cb.DataError, match=r"missing values.*'B'"):
        cb.discover(table.assign(B=table.B.mask(table.B > 2)), "ges")
    wide = np.random.default_rng(0).normal(size=(20, 30))
    with pytest.raises(cb.DataError, match="max_parents"):
        cb.discover(wide, "ges")
    assert len(cb.discover(wide, "ges", max_parents=2, penalty=4).graph.edges) < 3


def experiments(seed):
    rng = Random(seed)
    graph = random_graph(rng, smallest=4, largest=6)
    weights, order = random_weights(graph, rng), graph.topological_order()
    targets = [[], *(rng.sample(order, rng.randint(1, 2)) for _ in range(2))]
    tables = [
        linear_table(weights, order, 500, seed=3 * seed + k, do=do) for k, do in enumerate(targets)
    ]
    # The gies package centres each experiment by itself.
    return [table - table.mean() for table in tables], targets


def test_gies_matches_the_gies_package():
    import gies

    same = 0
    for seed in range(30):
        tables, targets = experiments(seed)
        names = list(tables[0])
        places = [[names.index(name) for name in each] for each in targets]
        matrix, _ = gies.fit_bic([table.to_numpy() for table in tables], places)
        ours = cb.discover(tables, "gies", interventions=targets).graph
        same += ours == cb.from_matrix(matrix, "adjacency", names, "pdag")
    assert same == 30


def test_an_experiment_that_shifts_its_target_directs_the_edge():
    seen = five_nodes("gamma", 4000) + np.array([2, 2, 3.4, 6.1, 2])
    experiment = linear_table(FIVE_NODES, "ABCDE", 1000, "gamma", 1, do="C") + np.array(
        [2, 2, 0, 4.4, 2]
    )
    found = cb.discover([seen, experiment], "gies", interventions=[None, "C"])
    assert {edge[::2] for edge in found.graph.edges if edge[1] == "->"} == set(FIVE_NODES)


def test_a_column_that_was_always_set_is_a_cause_of_its_neighbours():
    table = linear_table({("X", "Y"): 1, ("Y", "Z"): 1}, "XYZ", 500)
    found = cb.discover(table, "gies", interventions=["X"] * 500)
    assert found.graph == cb.graph("X -> Y -> Z").replace(kind="pdag")
    assert "'X'" in found.notes[0]


@needs_corpus
@pytest.mark.parametrize(
    ("data", "returned", "score"),
    [
        ("data_linear_10", "linear_10_ges_local_score_BIC_none_none", "gaussian-bic"),
        ("data_discrete_10", "discrete_10_ges_local_score_BDeu_none_none", "bdeu"),
    ],
)
def test_causal_learns_published_results(data, returned, score):
    table = cb.read_table(CORPUS / "causal-learn" / f"{data}.txt")
    matrix = np.loadtxt(CORPUS / "causal-learn" / "returned" / f"{returned}.txt")
    theirs = cb.from_matrix(matrix, "causal-learn", table.columns)
    assert cb.discover(table, "ges", score=score, turning=False).graph == theirs
