"""The same estimand and estimator through pgmpy and DoWhy."""

from random import Random

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb
from causalbridge.queries.estimation import EstimateQuery
from tests.estimation import scenarios as s
from tests.estimation.scenarios import study

TRIANGLE = "X -> M; M -> Y; X -> Y"


def verdicts(graph, backend, **arguments):
    rows = cb.crosscheck(graph, "estimate", x="X", y="Y", backends=backend, **arguments).rows
    assert not [row for row in rows if row.status not in ("answered", "unsupported")]
    answered = (row for row in rows if row.status == "answered")
    return {row.call.rstrip('")').rpartition(".")[2]: row.verdict for row in answered}


def mediated(direct):
    x, e, noise = np.random.default_rng(0).normal(size=(3, 2000))
    return pd.DataFrame({"X": x, "M": x + e, "Y": direct * x + x + e + noise})


@pytest.mark.parametrize("arguments", [{}, {"data": mediated(direct=1)}])
def test_pgmpy_counts_a_mediated_path_twice(arguments):
    found = verdicts(TRIANGLE, "pgmpy", **arguments)
    assert found.pop("estimate_ate") == "wrong"
    assert set(found.values()) == {"right"}


def test_another_sound_estimator_only_differs():
    chain = "X -> M; M -> Y"
    assert verdicts(chain, "pgmpy")["estimate_ate"] == "right"
    assert verdicts(chain, "pgmpy", data=mediated(direct=0))["estimate_ate"] == "differs"


def test_a_linear_call_is_not_wrong_for_a_curved_world():
    graph, data = study(s.curved, 2000)
    assert "wrong" not in verdicts(graph, "pgmpy", data=data).values()


def test_dowhy_agrees_on_each_way_to_adjust():
    graph, data = study(s.linear, 1500)
    before = data.copy()
    found = verdicts(graph, "dowhy", data=data)
    assert len(found) == 5
    assert set(found.values()) == {"right"}
    pd.testing.assert_frame_equal(data, before)


def test_dowhy_fits_no_intercept_for_two_instruments():
    graph = "A -> X; B -> X; X -> Y; X <-> Y"
    assert verdicts(graph, "dowhy", instruments="A")["instrumental_variable"] == "right"
    assert verdicts(graph, "dowhy", method="2sls")["instrumental_variable"] == "wrong"
    assert verdicts(graph, "pgmpy", method="2sls")["NaiveIVRegressor"] == "right"


def test_dowhy_is_judged_on_the_instruments_that_it_would_take():
    assert verdicts("A -> B -> X -> Y", "dowhy")["instrumental_variable"] == "right"
    assert "instrumental_variable" not in verdicts("A <- X -> B; X -> Y", "dowhy")


def test_a_backend_gives_the_value_or_falls_back():
    graph, data = study(s.linear, 500)
    ours = cb.estimate(graph, data, "X", "Y", "linear")
    theirs = cb.estimate(graph, data, "X", "Y", "linear", backend="pgmpy")
    assert theirs.value == pytest.approx(ours.value)
    assert theirs.method.startswith("pgmpy")
    assert "native" in cb.estimate(graph, data, "X", "Y", target="att", backend="pgmpy").reason
    with pytest.raises(cb.BackendError):
        cb.estimate(graph, data, "X", "Y", "matching", backend="pgmpy", fallback=False)


def test_the_native_answer_is_the_sum_over_paths_on_random_graphs():
    asked = 0
    for seed in range(60):
        rng = Random(seed)
        pairs = [(f"V{a}", f"V{b}") for b in range(6) for a in range(b)]
        edges = [*rng.sample(pairs, 8), *((a, "<->", b) for a, b in rng.sample(pairs, 2))]
        if drawn := EstimateQuery.draw(cb.graph(edges), rng):
            graph, query = drawn
            answer, asked = query.answer(graph), asked + 1
            assert query.judge(graph, answer).verdict == "right"
            assert query.judge(graph, answer + 0.01).verdict == "wrong"
    assert asked > 15
