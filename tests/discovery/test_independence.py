"""Each test of independence, against its textbook form and for its level and power."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import causalbridge as cb
from causalbridge.native.discovery.independence import choose_test
from causalbridge.native.discovery.preparation import prepare
from causalbridge.native.discovery.testing import NOBODY, Jobs
from tests.support.simulated import five_nodes


def residual(table, name, given):
    design = np.column_stack([np.ones(len(table)), table[list(given)]]).astype(float)
    return table[name] - design @ np.linalg.lstsq(design, table[name], rcond=None)[0]


def with_gaps(table, share=0.15):
    return table.mask(np.random.default_rng(9).random(table.shape) < share)


def discrete_table(rows=400):
    return five_nodes(rows=rows).clip(-1.4, 2.4).round()


@pytest.mark.parametrize("given", ["", "D", "DE", "CDE"])
@pytest.mark.parametrize("gaps", [False, True])
def test_fisher_z_is_the_correlation_of_residuals(given, gaps):
    table = with_gaps(five_nodes(rows=200)) if gaps else five_nodes(rows=200) + 1e6
    rows = table.dropna(subset=[*"AB", *given])
    r = np.corrcoef(
        residual(rows - rows.mean(), "A", given), residual(rows - rows.mean(), "B", given)
    )[0, 1]
    z = abs(np.arctanh(r)) * np.sqrt(len(rows) - len(given) - 3)
    found = cb.independence_test(table, "A", "B", list(given))
    assert (found.test, found.rows) == ("fisher-z", len(rows))
    assert (found.statistic, found.p_value) == pytest.approx((z, 2 * stats.norm.sf(z)))


@pytest.mark.parametrize("given", ["", "D", "CDE"])
@pytest.mark.parametrize(("test", "form"), [("chisq", "pearson"), ("G2", "log-likelihood")])
@pytest.mark.parametrize("gaps", [False, True])
def test_counting_tests_sum_over_strata(given, test, form, gaps):
    table = with_gaps(discrete_table(100)) if gaps else discrete_table(100)
    rows = table.dropna(subset=[*"AB", *given]).assign(all=0)
    parts = [
        stats.chi2_contingency(pd.crosstab(part.A, part.B), correction=False, lambda_=form)
        for _, part in rows.groupby(["all", *given])
    ]
    statistic, dof = sum(part.statistic for part in parts), sum(part.dof for part in parts)
    found = cb.independence_test(table, "A", "B", list(given), test=test)
    assert (found.statistic, found.dof, found.rows) == pytest.approx((statistic, dof, len(rows)))
    assert found.p_value == pytest.approx(stats.chi2.sf(statistic, dof))


def test_the_continuity_correction_is_scipys():
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (60, 2)), columns=["X", "Y"])
    test = choose_test(prepare(table), "chi-square")
    test.yates = True
    right = stats.chi2_contingency(pd.crosstab(table.X, table.Y), correction=True)
    assert test.one(0, 1).statistic == pytest.approx(right.statistic)


def test_the_mixed_test_is_an_analysis_of_covariance():
    table = five_nodes(rows=150).assign(B=lambda t: pd.cut(t.B, 4, labels=list("pqrs")))
    dummies = pd.get_dummies(table, drop_first=True)
    without = (residual(dummies, "C", "D") ** 2).sum()
    within = (residual(dummies, "C", ["D", "B_q", "B_r", "B_s"]) ** 2).sum()
    f = (without - within) / 3 / (within / 145)
    for x, y in ("BC", "CB"):
        found = cb.independence_test(table, x, y, "D")
        assert found.test == "mixed"
        assert (found.statistic, found.p_value) == pytest.approx((f, stats.f.sf(f, 3, 145)))


def curved(rng, strength, rows=300):
    z, w, x, y = rng.normal(size=(4, rows))
    x = np.sin(2 * z) + 0.5 * x
    y = z**2 / 2 + np.tanh(w) + strength * x**2 + 0.5 * y
    return {"x": x, "y": y, "z": z, "w": w}


def labelled(rng, strength, rows=300):
    z, w, x, y = rng.normal(size=(4, rows))
    x = np.digitize(x + w, [-0.5, 0.5])
    return {"x": x, "y": np.digitize(y + z + strength * (x == 1), [-1, 0, 1]), "z": z, "w": w}


@pytest.mark.parametrize(("test", "model"), [("kernel", curved), ("mixed", labelled)])
def test_level_and_power(test, model):
    rng = np.random.default_rng(0)

    def p_values(strength, count):
        tables = (model(rng, strength) for _ in range(count))
        return np.array(
            [float(cb.independence_test(t, "x", "y", ["z", "w"], test=test)) for t in tables]
        )

    null = p_values(0, 200)
    assert (null < 0.05).mean() < 0.1
    assert 0.4 < null.mean() < 0.6
    assert (p_values(0.8, 20) < 0.01).mean() >= 0.9


@pytest.mark.parametrize("rows", [2000, 30_000])
@pytest.mark.parametrize("colliders", ["sepset", "majority"])
def test_continuous_causes_separate_two_categorical_effects(rows, colliders):
    z, w, a, b = np.random.default_rng(0).normal(size=(4, rows))
    grade = np.digitize(2 * z + w + a, [-1, 0, 1])
    table = pd.DataFrame({"Z": z, "W": w, "A": grade, "B": 2 * z + w + b > 2})
    truth = {(cause, "->", effect) for cause in "ZW" for effect in "AB"}
    assert set(cb.discover(table, colliders=colliders).graph.edges) == truth
    assert cb.independence_test(with_gaps(table * 1, 0.03), "A", "B", ["Z", "W"]).independent
    assert not cb.independence_test(table.assign(B=z + a + b > 1), "A", "B", ["Z", "W"]).independent


def test_the_kernel_test_finds_what_correlation_misses():
    a, b, c, d = np.random.default_rng(1).uniform(-2, 2, (4, 600))
    table = pd.DataFrame({"A": a, "B": b, "C": a**2 + 2 * np.cos(2 * b) + c / 2})
    table["D"] = np.exp(table.C / 2) + d / 2
    truth = {("A", "->", "C"), ("B", "->", "C"), ("C", "->", "D")}
    assert set(cb.discover(table, test="kci").graph.edges) == truth
    assert set(cb.discover(with_gaps(table, 0.03), test="kci").graph.edges) == truth
    assert not set(cb.discover(table).graph.edges) & truth


@pytest.mark.parametrize("name", ["fisher-z", "chi-square", "mixed"])
@pytest.mark.parametrize(
    ("smallest", "largest", "fixed"), [(0, 0, 0), (2, 2, 0), (0, 4, 0), (1, 3, 1)]
)
def test_the_batched_search_finds_the_best_single_test(name, smallest, largest, fixed):
    test = choose_test(prepare(discrete_table()), name)
    others = ~np.eye(5, dtype=bool)
    jobs = Jobs.of(others, others)._replace(fixed=fixed)
    p_values, sets = test.best(jobs, smallest, largest)
    for x, y, p_value, padded in zip(jobs.source, jobs.target, p_values, sets, strict=True):
        pool = [column for column in range(5) if column != x]
        tried = {
            given: test.one(x, y, given).p_value
            for size in range(smallest, largest + 1)
            for given in combinations(pool, size)
            if y not in given and given[:fixed] == tuple(pool[:fixed])
        }
        assert p_value == pytest.approx(max(tried.values(), default=-1))
        if tried:
            assert tried[tuple(padded[padded != NOBODY])] == pytest.approx(p_value)


def test_a_graph_is_an_oracle():
    graph = cb.graph("A -> C <- B")
    assert cb.independence_test(graph, "A", "B").p_value == 1
    assert cb.independence_test("A -> C <- B", "A", "B", "C", test="oracle").p_value == 0
    measured = cb.discover({"A": [0], "C": [0]}, test=graph).graph
    assert measured.edges == (("A", "--", "C"),)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("A", "Q"), {}, "no column 'Q'"),
        (("A", "B", "A"), {}, "must not overlap"),
        (("A", "B"), {"test": "fishy"}, "Did you mean 'fisher-z'"),
        (("A", "B"), {"test": "chisq"}, "continuous values in 'A', 'B'"),
        (("A", "B"), {"test": "oracle"}, "needs a graph"),
        (("A", "B", list("CDE")), {}, "too few"),
    ],
)
def test_bad_questions(arguments, options, message):
    with pytest.raises(cb.BridgeError, match=message):
        cb.independence_test(five_nodes(rows=6), *arguments, **options)
