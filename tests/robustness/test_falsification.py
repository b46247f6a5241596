"""Tests of a graph: the right statements, honest levels, and effect sizes from the definitions."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import causalbridge as cb
from causalbridge import test_graph  # pytest must not take it for a test.
from causalbridge.queries.falsification import Findings, TestGraph
from tests.support.brute_force import Definitions
from tests.support.random_graphs import mixed_bag
from tests.support.simulated import FIVE_NODES, five_nodes, linear_table

TRUE = cb.graph(list(FIVE_NODES), nodes="E")
WRONG = TRUE.remove([("A", "D"), ("B", "D")])


def test_each_pair_that_can_be_separated_gets_one_true_statement():
    rng, table = random.Random(0), linear_table({}, "ABCDEFG", 50)
    for _ in range(60):
        graph = mixed_bag(rng, largest=6)
        implied = Definitions.of(graph).independencies()
        for each in (graph, cb.mag(graph), cb.pag(graph)):
            found = [(*sorted((c.x, c.y)), frozenset(c.given)) for c in test_graph(each, table)]
            assert set(found) <= implied
            assert sorted(s[:2] for s in found) == sorted({s[:2] for s in implied})


def test_a_node_with_no_column_is_latent_and_a_selected_one_is_given():
    table = linear_table({}, "ABC", 50)
    found = test_graph("U -> A; U -> B; B -> C", table)
    assert ([c.statement for c in found], found.unmeasured) == (["A _||_ C | {B}"], ("U",))
    selected = cb.graph("A -> S; B -> S; B -> C", selected="S")
    for graph in (selected, cb.mag(selected, selected="S"), cb.cpdag("A -> B -> C")):
        assert [c.statement for c in test_graph(graph, table)] == ["A _||_ C | {B}"]
    assert "cannot test it" in str(test_graph("A -> B", table))


def test_missing_edges_are_found_with_the_largest_first():
    table = five_nodes()
    before, found = table.copy(), test_graph(WRONG, table)
    assert {frozenset((c.x, c.y)) for c in found.violations} == {frozenset("AD"), frozenset("BD")}
    assert found.claims[0].effect_size > found.claims[1].effect_size
    assert json.loads(json.dumps(found.to_dict()))["rejected"] is True
    assert not test_graph(TRUE, table).rejected
    pd.testing.assert_frame_equal(table, before)


def test_a_true_graph_is_rejected_as_often_as_alpha_says():
    found = [
        test_graph(
            TRUE, five_nodes(rows=200, seed=seed), alpha=0.2, test="fisher-z", basis="parents"
        )
        for seed in range(200)
    ]
    assert 0.1 < np.mean([each.rejected for each in found]) < 0.26
    assert stats.kstest([each.fisher_c for each in found], "uniform").pvalue > 0.01


def test_a_curved_relation_does_not_count_against_a_true_graph():
    z, a, b = np.random.default_rng(0).normal(size=(3, 1000))
    table = {"Z": z, "A": z**2 + a, "B": z**2 + b}
    assert test_graph("A <- Z -> B", table, test="fisher-z").rejected
    found = test_graph("A <- Z -> B", table)
    assert not found.rejected
    assert "Not counted: 1" in str(found)
    assert test_graph("A <- Z -> B", table | {"B": z**2 + a + b}).rejected


@pytest.mark.parametrize("cause", ["skewed", "codes", "several"])
def test_a_rough_common_cause_does_not_count_against_a_true_graph(cause):
    rng = np.random.default_rng(0)
    a, b, *z = rng.normal(size=(6, 3000))
    codes = rng.integers(40, size=3000)
    given, share = {
        "skewed": ({"Z": np.exp(1.5 * z[0])}, 2 * z[0]),
        "codes": ({"Z": codes}, z[0][codes]),
        "several": (dict(zip("PQRS", z, strict=True)), z[0] * z[1] + z[2] ** 2 + abs(z[3])),
    }[cause]
    graph = [(name, child) for name in given for child in "AB"]
    assert not test_graph(graph, given | {"A": share + a, "B": share + b}).rejected
    assert test_graph(graph, given | {"A": share + a, "B": share + a / 2 + b}).rejected


@pytest.mark.parametrize("slope", [0.04, 1])
def test_faint_and_plain_violations_are_confirmed_on_many_rows(slope):
    z, a, b = np.random.default_rng(0).normal(size=(3, 30_000))
    assert test_graph("A <- Z -> B", {"Z": z, "A": z + a, "B": z + slope * a + b}).rejected


def test_outliers_do_not_count_against_a_true_graph():
    graph, tables = (
        cb.Graph(nodes=range(20)),
        np.random.default_rng(0).lognormal(size=(40, 200, 20)),
    )
    assert sum(test_graph(graph, table, test="fisher-z").rejected for table in tables) > 15
    assert sum(test_graph(graph, table).rejected for table in tables) <= 3


def test_a_trend_is_confirmed_on_few_rows():
    a, b = np.random.default_rng(0).lognormal(size=(2, 30))
    assert test_graph("A; B", {"A": a, "B": 2 * a + b}, alpha=0.001).rejected


@pytest.mark.parametrize("labels", [False, True])
def test_gaps_that_depend_on_a_common_effect_do_not_count_against_a_true_graph(labels):
    table = linear_table({("A", "C"): 1, ("B", "C"): 1, ("A", "D"): 1}, "ABCD", 2000)
    gappy = table.assign(B=table["B"].mask(table["C"] > 0))
    if labels:
        gappy["C"] = np.where(table["C"] > 0, "high", "low")
    found = test_graph("A -> C <- B; A -> D", gappy)
    assert not found.rejected
    assert found.claims[0].adjusted < 1e-6
    assert "the gaps depend on other columns" in str(found)
    at_random = table.assign(A=table["A"].mask(table.index % 3 == 0))
    assert test_graph("A -> C <- D; B -> C", at_random).violations[0].statement == "A _||_ D"


def test_a_library_may_leave_a_statement_untested():
    pytest.importorskip("pgmpy.metrics.implied_cis")
    a, b, c = np.random.default_rng(0).integers(4, size=(3, 500))
    table = {"A": a, "B": a // 2, "C": (a + b) // 3, "D": c, "E": (c + b) // 3}
    found = test_graph("B <- A -> C; D; E", table, backend="pgmpy", fallback=False)
    assert [c.statement for c in found if c.p_value is None] == ["B _||_ C | {A}"]
    assert found.claims[0].violated


def test_corrections_follow_their_definitions():
    table = five_nodes(rows=60)
    raw = sorted(claim.p_value for claim in test_graph(WRONG, table))
    count = len(raw)
    expected = {
        "holm": [max((count - j) * raw[j] for j in range(k + 1)) for k in range(count)],
        "bonferroni": np.multiply(raw, count),
        "BH": stats.false_discovery_control(raw),
        None: raw,
    }
    for correction, adjusted in expected.items():
        found = sorted(c.adjusted for c in test_graph(WRONG, table, correction=correction))
        assert found == pytest.approx(np.minimum(adjusted, 1))


@pytest.mark.parametrize("change", ["none", "gap", "binary"])
def test_the_effect_size_is_the_correlation_of_the_residuals(change):
    table = five_nodes()
    if change == "gap":
        table.loc[:99, "A"] = np.nan
    if change == "binary":
        table["A"] = (table["A"] > 0) * 1
    (claim,) = test_graph("A -> C -> D", table).claims
    rows = table.dropna()
    a, d = (rows[n] - np.polyval(np.polyfit(rows["C"], rows[n], 1), rows["C"]) for n in "AD")
    assert (claim.effect_size, claim.rows) == (pytest.approx(a.corr(d)), len(rows))
    assert claim.p_value == pytest.approx(cb.independence_test(table, "A", "D", "C").p_value, abs=0)


def test_each_statement_gets_the_test_that_suits_its_columns():
    table = five_nodes().assign(id=1)
    table[["A", "C"]] = np.where(table[["A", "C"]] > 0, "high", "low")
    found = {c.x + c.y: c for c in test_graph(cb.Graph(nodes=list("ABCD")), table)}
    assert [found[pair].test for pair in ("AC", "AB", "BD")] == ["chi-square", "mixed", "fisher-z"]
    v = stats.contingency.association(pd.crosstab(table["A"], table["C"]))
    assert found["AC"].effect_size == pytest.approx(v, abs=0.005)


def test_too_few_rows_are_no_evidence():
    graph = cb.graph("{A B C} -> D; {A B C} -> E")
    assert "Not tested, for want of rows: 1" in str(test_graph(graph, five_nodes(rows=6)))


@pytest.mark.parametrize(
    ("graph", "arguments", "message"),
    [
        ("P -> Q -> A", {}, "a column for 1"),
        ("A -> b", {}, "letter case"),
        (TRUE, {"alpha": 5}, "between 0 and 1"),
        (TRUE, {"correction": "hlom"}, "Did you mean 'holm'"),
        (TRUE, {"basis": "all"}, "Unknown basis"),
        ("A <-> B -> C", {"basis": "parents"}, "no hidden confounder"),
        (TRUE, {"backend": "causal-learn", "fallback": False}, "cannot answer"),
    ],
)
def test_a_bad_question_is_refused(graph, arguments, message):
    with pytest.raises(cb.BridgeError, match=message):
        test_graph(graph, five_nodes(rows=50), **arguments)


def test_an_answer_is_judged_by_evidence():
    query = TestGraph(five_nodes(rows=300))
    tests = query.answer(TRUE).tests
    answers = {
        "right": tests,
        "wrong": (*tests, ("A", "B", ("D",), 0.5)),
        "incomplete": tests[1:],
        "differs": tuple((*test[:3], test[3] / 2) for test in tests),
    }
    for verdict, answer in answers.items():
        assert query.judge(TRUE, Findings(answer)).verdict == verdict


@pytest.mark.parametrize("library", ["pgmpy", "dowhy"])
def test_the_libraries_agree(library):
    pytest.importorskip(library)
    table = five_nodes(rows=500)
    rows = cb.crosscheck(TRUE, "test_graph", data=table, backends=library).rows
    verdicts = [
        row.verdict for row in rows if row.backend == library and row.status != "unsupported"
    ]
    if not verdicts:
        pytest.skip(f"This {library} has none of the calls")
    assert set(verdicts) == {"right"}
    found = test_graph(WRONG, table, backend=library, fallback=False)
    assert (found.backend, found.rejected) == (library, True)


def test_a_continuity_correction_is_a_difference_and_no_fault():
    pytest.importorskip("pgmpy.metrics.implied_cis")
    table = five_nodes(rows=60) > 0
    rows = cb.crosscheck(TRUE, "test_graph", data=table, backends="pgmpy").rows
    (row,) = [row for row in rows if row.call == "metrics.ImpliedCIs"]
    assert row.verdict == "differs"
    assert "Yates" in row.witness
