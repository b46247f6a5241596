"""What `cb.estimate` takes, what it refuses, and what it reports."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression

import causalbridge as cb
from causalbridge.cli import main
from tests.estimation import scenarios as s
from tests.estimation.scenarios import coin, confounded_by, study

GRAPH, DATA = study(s.linear, 400)


def estimate(data=DATA, method="linear", graph=GRAPH, **options):
    return cb.estimate(graph, data, "X", "Y", method, **options)


@pytest.mark.parametrize(
    "data",
    [
        pl.from_pandas(DATA),
        DATA.to_records(index=False),
        DATA.to_dict("list"),
        DATA.convert_dtypes(),
        DATA.astype(str),
        DATA.set_axis([7] * len(DATA)),
        DATA.astype({"X": bool}),
        DATA.astype({"X": "category"}),
        DATA.assign(X=DATA.X + 1),
        DATA.assign(X=np.where(DATA.X, "Aspirin", "No drug")),
        DATA.assign(X=np.where(DATA.X, "treated", "untreated")),
        DATA.assign(A=pd.Timestamp(2020, 1, 1) + pd.to_timedelta(DATA.A, "D"), unused="text"),
    ],
)
def test_every_form_of_one_table_gives_one_estimate(data):
    assert estimate(data).value == pytest.approx(estimate().value)


def test_integer_nodes_are_the_columns_of_an_array():
    edges = [(0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
    assert cb.estimate(edges, DATA.to_numpy(), 2, 3, "linear").value == pytest.approx(
        estimate().value
    )


def test_sets_can_be_fixed_and_need_no_graph():
    assert estimate(graph=None, adjust=["A", "B"]).value == estimate().value
    gap = DATA.groupby("X").Y.mean().diff()[1]
    assert estimate(graph=None, method=None, adjust=()).value == pytest.approx(gap)


def test_values_scale_a_linear_effect_and_warn_outside_the_data():
    with pytest.warns(UserWarning, match="outside the range of X"):
        assert estimate(treatment_value=3).value == pytest.approx(3 * estimate().value)
    assert estimate(treatment_value=0).value == pytest.approx(-estimate().value)


def test_no_causal_path_is_no_effect():
    result = estimate(graph="Y -> X; A -> Y", method=None)
    assert (result.value, result.interval) == (0, (0, 0))
    assert "no causal path" in str(result)


def test_intervals_and_diagnostics_can_be_skipped():
    result = estimate(confidence=None, diagnostics=False)
    assert result.value == estimate().value
    assert result.interval is result.standard_error is result.diagnostics.overlap is None


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"graph": "X -> Y; X <-> Y", "method": None}, cb.NotIdentifiable, "not identifiable"),
        ({"data": DATA.drop(columns="A"), "method": None}, cb.NotIdentifiable, r"no column: \{A\}"),
        ({"graph": cb.graph(GRAPH, latents="A")}, cb.NotIdentifiable, "X <- A -> Y"),
        ({"adjust": "A"}, cb.NotIdentifiable, "X <- B -> Y"),
        ({"method": "iv"}, cb.NotIdentifiable, "no instrument"),
        ({"method": None, "instruments": "A"}, cb.NotIdentifiable, "A reaches the outcome"),
        ({"method": None, "frontdoor": "A"}, cb.NotIdentifiable, "goes round"),
        (
            {"graph": "X -> A; X -> Y", "adjust": (), "modifiers": "A"},
            cb.NotIdentifiable,
            "affected",
        ),
        ({"frontdoor": "A"}, cb.QueryError, "both adjustment and frontdoor"),
        ({"graph": None}, cb.QueryError, "With no graph"),
        ({"method": "wieghting"}, cb.QueryError, "Did you mean 'weighting'"),
        ({"confidence": 95}, cb.QueryError, "between 0 and 1"),
        ({"folds": 1}, cb.QueryError, "folds"),
        ({"treatment_value": 1, "control_value": 1}, cb.QueryError, "the same"),
        ({"outcome_learner": LogisticRegression()}, cb.QueryError, "takes no outcome learner"),
        ({"method": None, "outcome_learner": LogisticRegression()}, cb.QueryError, "classifier"),
        ({"data": DATA.assign(X=DATA.Y**2), "method": "ipw"}, cb.QueryError, "dose"),
        ({"data": DATA.assign(X=DATA.Y**2), "target": "att"}, cb.QueryError, "dose"),
        ({"data": DATA.assign(X=list("abcd") * 100)}, cb.QueryError, "which two"),
        ({"data": DATA.drop(columns="Y")}, cb.DataError, "no column 'Y'"),
        ({"data": DATA.rename(columns={"A": "a "})}, cb.DataError, "'A' has no column, but 'a '"),
        ({"data": DATA.assign(X=1)}, cb.DataError, "'X' is constant"),
        ({"data": DATA.head(0)}, cb.DataError, "empty"),
        ({"data": DATA.assign(B=np.nan)}, cb.DataError, "'B' is missing in 400"),
        ({"data": DATA.assign(B=np.inf)}, cb.DataError, "'B' holds an infinite"),
        ({"data": DATA.assign(B=[*DATA.B[1:], "ten"])}, cb.DataError, "'B'.*'ten' in row 400"),
        ({"data": DATA.assign(Y=list("abcd") * 100)}, cb.DataError, "'Y' holds text"),
        ({"data": DATA.assign(B=2 * DATA.X)}, cb.DataError, "'X' is an exact function"),
        ({"data": DATA.assign(B=2 * DATA.X), "method": None}, cb.DataError, "'X' is an exact"),
        ({"data": DATA.assign(B=2 * DATA.X), "method": "ipw"}, cb.DataError, "'X' is an exact"),
    ],
)
def test_a_refusal_names_its_cause(options, error, message):
    with pytest.raises(error, match=message):
        estimate(**options)


@pytest.mark.parametrize("method", [None, "regression", "weighting", "matching"])
def test_a_constant_or_repeated_covariate_does_no_harm(method):
    alone = estimate(method=method).value
    more = DATA.assign(C=5.0, D=DATA.A * 3)
    value = estimate(more, method, confounded_by("A", "B", "C", "D")).value
    assert value == pytest.approx(alone, abs=0.02)


def test_dropped_rows_are_counted_by_column():
    data = DATA.assign(A=DATA.A.mask(DATA.index < 20), Y=DATA.Y.mask(DATA.index % 40 == 0))
    result = estimate(data)
    assert result.value == pytest.approx(estimate(data.dropna()).value)
    assert (result.diagnostics.rows_dropped, result.diagnostics.missing) == (29, {"Y": 10, "A": 20})
    assert result.effects.index.equals(data.dropna().index)


def test_gaps_that_follow_a_covariate_are_reweighted():
    graph, data = study(s.missing_outcomes, 4000)
    assert estimate(data, "regression", graph).diagnostics.reweighted
    assert estimate(data.dropna(), "regression", graph).interval[1] < 1.9


@pytest.mark.parametrize("method", [None, "weighting", "matching", "stratification"])
def test_arms_that_do_not_overlap_are_not_compared(method):
    with pytest.raises(cb.DataError, match="all but determine"):
        estimate(DATA.assign(X=DATA.A > 0), method)


def test_regression_extrapolates_aloud():
    with pytest.warns(UserWarning, match="Poor overlap"):
        result = estimate(DATA.assign(X=DATA.A > 0), "regression")
    assert result.diagnostics.overlap.unsupported > 0.5


def test_a_treatment_that_nobody_had_is_constant():
    with pytest.raises(cb.DataError, match="'X' is constant"):
        estimate(DATA.assign(X=0), None)


@pytest.mark.parametrize("job", [cb.estimate, cb.possible_effects, cb.edge_sensitivity, cb.report])
def test_the_graph_comes_before_the_data(job):
    with pytest.raises(cb.QueryError, match="graph first"):
        job(DATA, DATA, "X", "Y")
    with pytest.raises(cb.QueryError, match="where the data go"):
        job(GRAPH, "X", "Y")


def test_weights_bring_balance():
    result = estimate(method="weighting")
    means, gap = DATA.groupby("X").A.mean(), result.diagnostics.balance["A"]
    assert gap.before == pytest.approx((means[1] - means[0]) / DATA.A.std(ddof=0))
    assert abs(gap.after) < 0.1 < gap.before
    assert result.diagnostics.warnings == ()


def test_sensitivity_gives_the_bias_of_a_confounder_that_is_left_out():
    short = estimate(graph=None, adjust="B")
    shares = [
        (lambda fit: fit.tvalues.A**2 / (fit.tvalues.A**2 + fit.df_resid))(smf.ols(f, DATA).fit())
        for f in ("X ~ A + B", "Y ~ X + A + B")
    ]
    sensitivity = short.diagnostics.sensitivity
    assert sensitivity.bias(*shares) == pytest.approx(short.value - estimate().value)
    assert sensitivity.bias(*[sensitivity.robustness_value] * 2) == pytest.approx(short.value)


def test_an_instrument_states_its_assumption_and_its_faults():
    graph, data = study(s.weak_instrument, 500, seed=1)
    with pytest.warns(UserWarning, match="Weak instrument"):
        result = estimate(data, None, graph)
    assert "same for every unit" in result.assumptions[0]
    first = smf.ols("X ~ Z", data).fit(cov_type="HC1")
    assert result.diagnostics.instrument_f == pytest.approx(first.tvalues.Z**2)
    graph, data = study(s.two_instruments, 2000)
    with pytest.warns(UserWarning, match="instruments disagree"):
        estimate(data.assign(Y=data.Y + data.B), None, graph)


def test_subgroups_of_a_modifier():
    graph, data = study(s.text, 4000)
    result = estimate(data, None, graph, modifiers="R")
    found = {each.group: each.value for each in result.subgroups}
    truth = {"= north": 3, "= south": 1, "= east": 2.5, "= west": 1.5}
    assert found == pytest.approx(truth, abs=0.25)


def test_counting_names_an_empty_stratum():
    graph, data = study(s.discrete_napkin, 500)
    with pytest.raises(cb.DataError, match="needs rows with"):
        estimate(data.assign(R=data.W), None, graph)


def test_a_result_survives_json_and_pickle():
    result = estimate(study(s.text, 300)[1], None, confounded_by("A", "R"))
    content = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert content["treatment_values"] == {"X": "drug"}
    assert content["estimand"]["adjustment"] == ["A", "R"]
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_valid_sets_agree_unless_the_graph_is_wrong():
    random = np.random.default_rng(0)
    a, e, noise = random.normal(size=(3, 3000))
    x = coin(random, a)
    data = pd.DataFrame({"A": a, "B": a + e, "X": x, "Y": 2 * x + a + e + noise})
    graph = "A -> X; A -> B; B -> Y; X -> Y"
    found = cb.compare_estimates(graph, data, "X", "Y", "regression")
    assert [each.estimand.adjustment for each in found] == [("B",), ("A",)]
    assert found.agree
    assert not cb.compare_estimates(graph, data.assign(Y=data.Y + 3 * a), "X", "Y", "linear").agree


def test_the_command(tmp_path, capsys):
    cb.write(cb.graph(GRAPH, treatments="X", outcomes="Y"), tmp_path / "g.dagitty")
    DATA.to_csv(tmp_path / "d.csv", sep=";", decimal=",", index=False)
    command = ["estimate", str(tmp_path / "g.dagitty"), str(tmp_path / "d.csv")]
    assert main([*command, "--json", "--method", "linear", "--treatment-value", "0"]) == 0
    assert json.loads(capsys.readouterr().out)["value"] == pytest.approx(-estimate().value)
    assert main([*command, "--compare"]) == 0
    assert "adjustment for {A, B}" in capsys.readouterr().out
    assert main([*command, "--latent", "A"]) == 2
    assert "not identifiable" in capsys.readouterr().err


def test_a_set_with_no_gaps_is_preferred():
    data = DATA.assign(C=DATA.Y.where(DATA.index < 50))
    result = estimate(data, graph=GRAPH + "; C -> Y")
    assert (result.estimand.adjustment, result.diagnostics.rows) == (("A", "B"), 400)


def test_dates_as_text_are_times():
    graph, data = study(s.linear, 500)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta((100 * data.A).round(), unit="D")
    text, times = (
        cb.estimate(graph, data.assign(A=each), "X", "Y").value
        for each in (dates.dt.strftime("%Y-%m-%d"), dates)
    )
    assert text == pytest.approx(times)


def test_a_default_value_far_from_the_dose_is_refused():
    graph, data = study(s.dose, 200)
    with pytest.raises(cb.QueryError, match="control value is 0 by default"):
        cb.estimate(graph, data, "X", "Y", treatment_value=101)


def test_a_constant_outcome_is_refused():
    with pytest.raises(cb.DataError, match="outcome 'Y' is constant"):
        cb.estimate(GRAPH, DATA.assign(Y=1.0), "X", "Y")


def test_the_histogram_shows_the_treated_at_higher_propensities():
    treated, controls = cb.estimate(GRAPH, DATA, "X", "Y").diagnostics.overlap.histogram
    assert [sum(treated), sum(controls)] == pytest.approx([1, 1])
    assert sum(treated[10:]) > 0.5 > sum(controls[10:])


def test_the_command_lists_the_effects_that_a_class_allows(tmp_path, capsys):
    cb.write(cb.graph("X -- Y"), graph := tmp_path / "g.dagitty")
    DATA.to_csv(table := tmp_path / "t.csv")
    assert main(["estimate", str(graph), str(table), "-x", "X", "-y", "Y", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["effects"]) == 2
