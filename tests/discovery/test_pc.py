"""PC: exact under an oracle, honest on data, and the same skeleton as causal-learn."""

import random
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb
from causalbridge.native.discovery.linear_tests import FisherZ
from causalbridge.native.discovery.settings import COLLIDERS, PRIORITIES
from tests.support.brute_force import common_pattern, extensions
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.random_graphs import random_graph
from tests.support.simulated import five_nodes, linear_table, random_weights

FIVE_NODE_CLASS = {("A", "--", "C"), ("A", "->", "D"), ("B", "->", "D"), ("C", "->", "D")}


def small_dag(rng):
    while len((dag := random_graph(rng)).edges) > 9:
        pass
    return dag


def members(dag):
    return extensions([(a, "--", b) for a, _, b in dag.edges], like=dag.edges)


def noisy_table(seed, rows=120):
    """Few rows and hidden causes, so that the tests contradict one another."""
    rng = random.Random(seed)
    dag = random_graph(rng, 9, 12, latents=0.25)
    table = linear_table(random_weights(dag, rng), dag.topological_order(), rows, seed=seed)
    return table[list(dag.observed)]


def test_an_oracle_gives_the_exact_cpdag_of_1000_graphs():
    rng = random.Random(0)
    for k in range(1000):
        dag = small_dag(rng)
        found = cb.discover(dag, colliders=COLLIDERS[k % 5], priority=PRIORITIES[k % 4])
        assert set(found.graph.edges) == common_pattern(members(dag)), dag
        assert found.graph.kind == "cpdag"
        assert not found.ambiguous + found.conflicts


def test_true_knowledge_gives_the_arrows_shared_by_the_dags_that_obey_it():
    rng = random.Random(1)
    for _ in range(250):
        dag = small_dag(rng)
        arrows, order = [edge[::2] for edge in dag.edges], dag.topological_order()
        required = [arrow for arrow in arrows if rng.random() < 0.15]
        others = [pair for pair in permutations(order, 2) if pair not in arrows]
        forbidden = [pair for pair in others if rng.random() < 0.3]
        cut = rng.randrange(len(order))
        knowledge = cb.Knowledge(required, forbidden, tiers=[order[:cut], order[cut:]])
        barred = {*forbidden, *((b, a) for a in order[:cut] for b in order[cut:])}
        obeying = [m for m in members(dag) if m >= set(required) and m.isdisjoint(barred)]
        found = cb.discover(dag, knowledge=knowledge)
        assert set(found.graph.edges) == common_pattern(obeying), (dag, knowledge)
        assert not found.ambiguous + found.conflicts


@pytest.mark.parametrize("noise", ["gaussian", "gamma"])
def test_five_nodes_at_three_levels(noise):
    found = cb.discover(five_nodes(noise), alpha=[0.01, 0.05, 0.1])
    assert found.graph.nodes == tuple("ABCDE")
    assert set(found.graph.edges) == set(found.sweep.common) == FIVE_NODE_CLASS
    assert set(found.sweep.any) >= FIVE_NODE_CLASS


def test_two_confounded_variables():
    table = linear_table({("U", "D"): 1, ("U", "Y"): 1}, "UDY", 500)[["D", "Y"]]
    assert cb.discover(table).graph.edges == (("D", "--", "Y"),)
    assert cb.discover(table, "fci").graph.edges == (("D", "o-o", "Y"),)


@pytest.mark.parametrize("method", ["pc", "fci"])
def test_noisy_data_give_a_valid_graph_whatever_the_order_of_columns(method):
    doubtful = 0
    for seed in range(100):
        table, settings = noisy_table(seed), {"alpha": 0.2, "colliders": COLLIDERS[seed % 5]}
        found = cb.discover(table, method, **settings)
        shuffled = table.sample(frac=1, axis=1, random_state=seed)
        assert cb.discover(shuffled, method, **settings) == found
        bare = cb.discover(shuffled.to_numpy(), method, **settings).graph
        again = cb.discover(table.to_numpy(), method, **settings).graph
        assert bare.rename(dict(zip(bare.nodes, shuffled, strict=True))) == again.rename(
            dict(zip(again.nodes, table, strict=True))
        )
        assert cb.Graph(**found.graph.content()) == found.graph  # Making a graph checks it.
        if found.graph.kind == "pdag":
            with pytest.raises(cb.GraphError):
                found.graph.replace(kind="cpdag")
        doubtful += bool(found.ambiguous)
    assert doubtful > 20


def test_colliders_that_fit_no_dag_are_ambiguous():
    weights = {("A", "B"): 0.9, ("U", "B"): 0.8, ("U", "C"): 0.8, ("D", "C"): 0.4}
    table = linear_table(weights, "UADBC", 5000).drop(columns="U")
    found = cb.discover(table)
    assert set(found.graph.edges) == {("A", "->", "B"), ("B", "--", "C"), ("D", "->", "C")}
    assert found.ambiguous == (("A", "B", "C"), ("B", "C", "D"))
    assert "B -- C" in found.conflicts[0]
    assert ("C", "->", "B") in cb.discover(table, priority="stronger").graph.edges
    assert ("B", "->", "C") in cb.discover(table[list("DCBA")], priority="first").graph.edges


@pytest.mark.parametrize(
    ("separating", "rule", "verdict"),
    [
        ({(): 0.3, ("B",): 0.6}, "sepset", "not"),
        ({(): 0.3, ("B",): 0.6}, "union", "collider"),
        ({(): 0.3, ("B", "D"): 0.6}, "sepset", "collider"),
        ({(): 0.3, ("B", "D"): 0.6}, "max-p", "not"),
        ({(): 0.6, ("B",): 0.3}, "max-p", "collider"),
        ({(): 0.6, ("B",): 0.3}, "conservative", "ambiguous"),
        ({(): 0.6, ("B",): 0.3}, "majority", "ambiguous"),
        ({(): 0.6, ("B",): 0.3, ("D",): 0.3}, "majority", "collider"),
        ({("D",): 0.6, ("B",): 0.3}, "sepset", "collider"),
        ({("D",): 0.6, ("B",): 0.3}, "union", "not"),
    ],
)
def test_each_rule_for_colliders(separating, rule, verdict):
    def test(x, y, given):
        return separating.get(given, 0.0) if {x, y} == {"A", "C"} else 0.0

    found = cb.discover(cb.Graph(nodes=list("ABCD")), test=test, colliders=rule)
    assert ({("A", "->", "B"), ("C", "->", "B")} <= set(found.graph.edges)) == (
        verdict == "collider"
    )
    assert (("A", "B", "C") in found.ambiguous) == (verdict == "ambiguous")


@pytest.mark.parametrize("method", ["pc", "fci"])
def test_false_knowledge_is_honoured_or_reported(method):
    rng = random.Random(2)
    for seed in range(60):
        table = noisy_table(seed)
        pairs = rng.sample(list(combinations(rng.sample(list(table), table.shape[1]), 2)), 6)
        forbidden = [*pairs[2:], pairs[2][::-1], pairs[0][::-1]]
        knowledge = {"required": pairs[:2], "forbidden": forbidden}
        found = cb.discover(table, method, alpha=0.2, knowledge=knowledge)
        marks = {edge[::2]: edge[1] for edge in found.graph.edges}
        assert all(marks.get(pair) == "->" for pair in pairs[:2])
        for a, b in forbidden:
            if marks.get((a, b)) not in (None, "<->") or marks.get((b, a)) in ("--", "o-o", "o--"):
                assert any(f"{a} " in each and f"{b} " in each for each in found.conflicts)
        assert cb.Graph(**found.graph.content()) == found.graph


def test_knowledge_that_the_data_deny_is_reported():
    knowledge = cb.Knowledge(["E -> A", "D -> B"], ["A -> C", "C -> A"])
    found = cb.discover(five_nodes(), knowledge=knowledge)
    assert {("E", "->", "A"), ("D", "->", "B")} <= set(found.graph.edges)
    assert not any({a, b} == {"A", "C"} for a, _, b in found.graph.edges)
    said = "\n".join(found.conflicts)
    assert "E -> A is required and was kept" in said
    assert "no edge between A and C" in said
    assert "A - D - B a collider, which the knowledge rules out" in said


def test_an_edge_that_could_only_be_forbidden_is_dropped():
    table = linear_table({("A", "B"): 1, ("B", "C"): 0.5, ("A", "C"): 0.5}, "ABC", 500)
    found = cb.discover(table, knowledge=cb.Knowledge(["A -> B", "B -> C"], ["A -> C"]))
    assert set(found.graph.edges) == {("A", "->", "B"), ("B", "->", "C")}
    assert "no edge between A and C" in found.conflicts[0]


def test_an_arrow_that_only_acyclicity_forces_is_reported():
    forced = 0
    for seed in range(150):
        found = cb.discover(noisy_table(seed), alpha=0.2, priority="stronger")
        arrows = cb.Graph([e for e in found.graph.edges if e[1] == "->"], found.graph.nodes)
        for conflict in found.conflicts:
            a, mark, b = conflict.split()[:3]
            if mark == "->":
                forced += 1
                assert (a, "->", b) in arrows.edges
                assert b in arrows.remove([(a, b)]).descendants(a)
    assert forced > 5


def test_the_separating_sets_are_kept():
    table = linear_table({("A", "B"): 1, ("B", "C"): 1}, "ABC", 500)
    found = cb.discover(table)
    assert list(found.separations) == [("A", "C")]
    given, p_value = found.separations["C", "A"]
    assert given == {"B"}
    assert p_value == pytest.approx(cb.independence_test(table, "A", "C", "B").p_value)
    assert len(cb.discover(table, depth=0).graph.edges) == 3


def test_a_hub_with_too_many_sets_is_named(monkeypatch):
    leaves = [f"L{k}" for k in range(9)]
    table = linear_table({("H", leaf): 0.6 for leaf in leaves}, ["H", *leaves], 2000)
    make = FisherZ.__init__
    monkeypatch.setattr(FisherZ, "__init__", lambda t, d: make(t, d) or setattr(t, "budget", 500))
    found = cb.discover(table, alpha=1e-6)
    assert len(found.graph.edges) == 9
    assert "too many sets to try at 'H'" in found.notes[0]
    assert not cb.discover(table, alpha=1e-6, depth=9).notes


def theirs(name):
    return np.loadtxt(CORPUS / "causal-learn" / "returned" / f"{name}.txt")


def as_marks(graph):
    marks = pd.DataFrame(0, graph.nodes, graph.nodes)
    for a, mark, b in graph.edges:
        marks.loc[a, b], marks.loc[b, a] = -1, 1 if mark == "->" else -1
    return marks.to_numpy()


@needs_corpus
@pytest.mark.parametrize(
    ("file", "test", "returned"),
    [
        ("data_linear_10", "fisherz", "linear_10_pc_fisherz_0.05_stable_0_2"),
        ("data_discrete_10", "chisq", "discrete_10_pc_chisq_0.05_stable_0_-1"),
        ("data_discrete_10", "gsq", "discrete_10_pc_gsq_0.05_stable_0_-1"),
        *[
            (f"bnlearn/{name}", "chisq", f"{name}_pc_chisq_0.05_stable_0_-1")
            for name in ("asia", "sachs", "child", "insurance", "alarm")
        ],
    ],
)
def test_the_skeleton_is_causal_learns(file, test, returned):
    path = CORPUS / "causal-learn" / f"{file}.txt"
    found = cb.discover(path, alpha=0.05, test=test, separate_fixed=True)
    assert ((as_marks(found.graph) != 0) == (theirs(returned) != 0)).all()


def test_causal_learns_own_rules_give_its_own_graph_unless_it_has_a_clash():
    from causallearn.search.ConstraintBased.PC import pc

    compared = 0
    for seed in range(25):
        table = noisy_table(seed, rows=300)
        found = cb.discover(table, alpha=0.05, colliders="union", priority="first")
        marks = pc(table.to_numpy(), 0.05, show_progress=False).G.graph
        assert ((as_marks(found.graph) != 0) == (marks != 0)).all()
        if not found.conflicts + found.ambiguous:
            compared += 1
            assert (as_marks(found.graph) == marks).all()
    assert compared >= 5
