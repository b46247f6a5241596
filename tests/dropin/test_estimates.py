"""Where DoWhy is silently wrong: the right number, or an error that names the cause."""

import pickle

import dowhy
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit

import causalbridge as cb
from causalbridge_dowhy import CausalModel, NativeEstimator
from tests.support import known_effects as studies
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.known_effects import Study

pytestmark = pytest.mark.filterwarnings("ignore")

LINEAR = "backdoor.linear_regression"
WEIGHTING = "backdoor.propensity_score_weighting"
BY_ARM = [
    WEIGHTING,
    "backdoor.propensity_score_matching",
    "backdoor.propensity_score_stratification",
    "backdoor.distance_matching",
    "backdoor.doubly_robust",
]


def changed(study, **columns):
    return study._replace(data=study.data.assign(**columns))


@pytest.mark.parametrize(
    ("make", "method"),
    [
        (studies.confounded, None),
        (studies.confounded, "general_adjustment.linear_regression"),
        (studies.frontdoor, None),
        (studies.frontdoor, "frontdoor.two_stage_regression"),
        (studies.frontdoor, "frontdoor.linear_regression"),
        (studies.two_frontdoors, "frontdoor.two_stage_regression"),
        (studies.instrumented, None),
        (studies.instrumented, "iv.instrumental_variable"),
        (studies.conditionally_instrumented, "iv.instrumental_variable"),
        (studies.conditionally_instrumented, "iv.two_stage_regression"),
        (studies.napkin, None),
        (studies.unrelated, LINEAR),
    ],
)
def test_known_effects_are_recovered(make, method):
    study = make()
    estimate = study.estimate(method, method_params={"num_simulations": 40})
    assert estimate.value == approx(study.effect, rel=0.1)
    low, high = np.ravel(estimate.get_confidence_intervals(0.9))
    assert low <= estimate.value <= high <= low + 0.5
    assert f"Mean value: {estimate.value}" in str(estimate) or not study.effect


@pytest.mark.parametrize(
    ("make", "method"),
    [
        (studies.frontdoor, "frontdoor.two_stage_regression"),
        (studies.instrumented, "iv.instrumental_variable"),
        (studies.confounded, LINEAR),
    ],
)
def test_a_linear_effect_scales_with_the_contrast(make, method):
    unit = make().estimate(method).value
    for treated, control in (3, 0), (0.5, 0), (1, 3):
        estimate = make().estimate(method, treatment_value=treated, control_value=control)
        assert estimate.value == approx(unit * (treated - control))


def test_a_reversed_contrast_keeps_its_interval_in_order():
    estimate = studies.confounded().estimate(LINEAR, treatment_value=0, control_value=1)
    ((low, high),) = estimate.get_confidence_intervals()
    assert low < estimate.value < high < 0 < estimate.get_standard_error()


@pytest.mark.parametrize("method", BY_ARM)
def test_arms_may_have_any_two_values(method):
    study = studies.confounded(400)
    target = "ate" if "robust" in method else "att"
    usual = study.estimate(method, target_units=target).value
    words = changed(study, X=study.data.X.map({0: "old", 1: "new"}))
    values = {"treatment_value": "new", "control_value": "old", "target_units": target}
    assert words.estimate(method, **values).value == approx(usual, rel=0.01)
    with pytest.raises(cb.QueryError, match="has the values"):
        words.estimate(method)
    with pytest.raises(cb.QueryError, match="binary treatment"):
        changed(study, X=expit(study.data.A)).estimate(method)


def test_scores_left_in_the_table_are_not_used_unless_named():
    study = studies.confounded()
    stale = changed(study, propensity_score=0.5)
    assert stale.estimate(WEIGHTING).value == study.estimate(WEIGHTING).value
    named = stale.estimate(WEIGHTING, method_params={"propensity_score_column": "propensity_score"})
    assert named.value == approx(study.data.groupby("X").Y.mean().diff().iloc[1])


def test_a_second_adjustment_set_gets_its_own_scores():
    study = studies.confounded()
    model, results = study.model(), []
    estimand = model.identify_effect()
    model.estimate_effect(estimand, WEIGHTING)
    estimand.set_backdoor_variables(["B"])
    with pytest.warns(UserWarning, match="not an adjustment set"):
        results.append(model.estimate_effect(estimand, WEIGHTING).value)
    fresh = dowhy.CausalModel(study.data.copy(), "X", "Y", common_causes=["B"])
    assert results == [approx(fresh.estimate_effect(fresh.identify_effect(), WEIGHTING).value)]


@pytest.mark.parametrize("method", [LINEAR, WEIGHTING, "backdoor.doubly_robust"])
def test_rows_with_gaps_are_left_out_aloud(method):
    study = studies.confounded()
    gappy = changed(study, Y=study.data.Y.mask(study.data.index % 3 == 0))
    with pytest.warns(UserWarning, match="1,000 of 3,000 rows"):
        value = gappy.estimate(method).value
    assert value == approx(study._replace(data=gappy.data.dropna()).estimate(method).value)


def test_data_that_cannot_show_the_effect_is_refused():
    study = studies.confounded(200)
    for columns, message in [
        ({"A": 2 * study.data.X}, "covariates determine"),
        ({"A": study.data.A.astype(str)}, "'A' has the type"),
        ({"X": 1}, "'X' is constant"),
        ({"Y": "high"}, "'Y' is not numeric"),
    ]:
        with pytest.raises(cb.DataError, match=message):
            changed(study, **columns).estimate(LINEAR)
    assert changed(study, B=2 * study.data.A).estimate(LINEAR).value == approx(2, abs=0.5)


def test_matching_uses_every_tied_row():
    study = studies.confounded()
    a, noise = study.data.A > 0, study.data.B * 3
    x = np.random.default_rng(1).random(len(a)) < 0.3 + 0.4 * a
    tied = Study("A -> X; A -> Y; X -> Y", pd.DataFrame({"A": a, "X": x, "Y": x + a + noise}), 1)
    gaps = tied.data.groupby(["A", "X"]).Y.mean().unstack().diff(axis=1)[True]
    expected = (gaps * a.value_counts(normalize=True)).sum()
    assert tied.estimate("backdoor.propensity_score_matching").value == approx(expected)


def test_exact_matching_stays_within_its_groups():
    study = studies.confounded(300)
    study = changed(study, G=np.arange(300) % 3)
    params = {"fit_params": {"exact_match_cols": ["G"]}}
    estimator = study.estimate("backdoor.distance_matching", method_params=params).estimator
    for matches in estimator.matched_indices_att, estimator.matched_indices_atc:
        assert matches and all(row % 3 == other % 3 for row, (other,) in matches.items())


@needs_corpus
@pytest.mark.parametrize("method", [LINEAR, *BY_ARM[:4]])
def test_a_randomised_trial_needs_no_adjustment(method):
    data = pd.read_csv(CORPUS / "effects/lalonde_nsw.csv")
    model = CausalModel(data, "treat", "re78", graph="treat -> re78")
    assert model.estimate_effect(model.identify_effect(), method).value == approx(1794.34, abs=0.01)


def test_effect_modifiers_that_also_cause_the_outcome():
    random = np.random.default_rng(0)
    w, e, noise = random.normal(size=(3, 6000))
    kind = random.choice(["a", "b"], 6000)
    x = random.random(6000) < expit(w)
    data = pd.DataFrame({"W": w, "E": e, "K": kind, "X": x})
    data["Y"] = x * (1 + (kind == "b")) + 3 * e + 5 * (kind == "b") + w + noise
    estimate = Study("W -> X -> Y; W -> Y; E -> Y; K -> Y", data, 1.5).estimate(LINEAR)
    assert estimate.value == approx(1.5, abs=0.2)
    assert np.allclose(estimate.conditional_estimates, [1, 2] * 5, atol=0.15)
    by_kind = estimate.estimate_conditional_effects("K")
    assert by_kind.to_dict() == approx({"a": 1, "b": 2}, abs=0.15)


def test_a_modifier_downstream_of_a_confounder_gets_its_own_term():
    random = np.random.default_rng(0)
    w, a, noise = random.normal(size=(3, 20_000))
    x, e = random.random(20_000) < expit(2 * w - 2), w + a
    data = pd.DataFrame({"W": w, "E": e, "X": x, "Y": x + 4 * e + noise})
    study = Study("digraph { W -> X; X -> Y; W -> E; E -> Y; W -> Y; }", data, 1)
    stock = study.model(dowhy.CausalModel)
    assert abs(stock.estimate_effect(stock.identify_effect(), LINEAR).value - 1) > 0.5
    assert study.estimate(LINEAR).value == approx(1, abs=0.1)


def test_regression_honours_the_target_units():
    study = studies.confounded()
    data = study.data
    study = changed(study, Y=data.Y + 3 * data.X * data.A)
    for target, a in [
        ("att", data.A[data.X == 1].mean()),
        ("atc", data.A[data.X == 0].mean()),
        (lambda rows: rows.A > 1, data.A[data.A > 1].mean()),
        (pd.DataFrame({"A": [1.0, 3.0]}), 2),
    ]:
        estimate = study.estimate(LINEAR, target_units=target, effect_modifiers=["A"])
        assert estimate.value == approx(2 + 3 * a, abs=0.2)


def test_a_categorical_treatment_has_the_interval_of_its_contrast():
    study = studies.confounded()
    x = np.random.default_rng(1).integers(3, size=3000)
    study = changed(study, X=np.array(["a", "b", "c"])[x], Y=x**2 + study.data.A + study.data.Y % 1)
    estimate = study.estimate(LINEAR, treatment_value="c", control_value="b")
    ((low, high),) = estimate.get_confidence_intervals()
    assert 2.9 < low < estimate.value < high < 3.1
    with pytest.raises(cb.QueryError, match="never has the value 1"):
        study.estimate(LINEAR)


@pytest.mark.parametrize(("kind", "effect"), [("nde", 1), ("nie", 5), ("cde", 1)])
def test_parallel_mediators_count_together(kind, effect):
    model = studies.mediated().model(estimand_type=f"nonparametric-{kind}")
    method = LINEAR if kind == "cde" else "mediation.two_stage_regression"
    for name in method, None:
        estimate = model.estimate_effect(model.identify_effect(), name, treatment_value=2)
        assert estimate.value == approx(2 * effect, abs=0.3)


def test_several_treatments():
    data = studies.mediated().data
    model = CausalModel(data, ["M", "K"], "Y", graph=studies.mediated().graph)
    for method in LINEAR, None:
        estimate = model.estimate_effect(model.identify_effect(), method, [0, 0], [1, 2])
        assert estimate.value == approx(4, abs=0.15)


def test_do_gives_the_mean_outcome():
    model = studies.confounded().model()
    assert model.do(1, model.identify_effect(), LINEAR) == approx(2, abs=0.1)
    family = {"glm_family": sm.families.Gaussian()}
    method = "backdoor.generalized_linear_model"
    assert model.do(0, model.identify_effect(), method, method_params=family) == approx(0, abs=0.1)


def test_native_options_and_diagnostics_come_through():
    estimate = studies.confounded().estimate(
        "backdoor.native", method_params={"method": "weighting"}
    )
    assert estimate.native.method == "weighting"
    assert estimate.get_confidence_intervals() == estimate.native.interval
    assert estimate.test_stat_significance()["p_value"] < 1e-6


@pytest.mark.parametrize(
    ("make", "method", "options", "message"),
    [
        (studies.frontdoor, LINEAR, {}, "X <- U -> Y stays open.*'frontdoor'"),
        (studies.napkin, "frontdoor.two_stage_regression", {}, "no frontdoor set.*'id'"),
        (studies.confounded, "iv.instrumental_variable", {}, "no observed instrument"),
        (studies.frontdoor, "frontdoor.propensity_score_matching", {}, "Unknown estimator"),
        (studies.frontdoor, "frontdoor.econml.dml.DML", {}, "adjusts for covariates"),
        (studies.confounded, "backdoor.linear_regresion", {}, "Did you mean 'linear_regression'"),
        (studies.confounded, "bakdoor.linear_regression", {}, "Did you mean 'backdoor'"),
        (studies.mediated, LINEAR, {"effect_modifiers": ["M"]}, "M is a mediator"),
        (
            studies.conditionally_instrumented,
            "iv.instrumental_variable",
            {"method_params": {"iv_instrument_name": "W"}},
            "'W' is not an observed instrument",
        ),
    ],
)
def test_a_request_with_no_meaning_names_the_cause(make, method, options, message):
    with pytest.raises(cb.BridgeError, match=message):
        make(100).estimate(method, **options)


@pytest.mark.parametrize("kind", [CausalModel, dowhy.CausalModel])
def test_an_effect_that_is_not_identified_raises(kind):
    study = studies.confounded(100)
    study = study._replace(data=study.data.drop(columns="A"))
    with pytest.raises(cb.NotIdentifiable, match=r"Measuring {A}"):
        study.model(kind).estimate_effect(study.model().identify_effect(), LINEAR)


@pytest.mark.parametrize(
    ("make", "method"),
    [
        (studies.confounded, LINEAR),
        (studies.confounded, "general_adjustment.propensity_score_weighting"),
        (studies.frontdoor, "frontdoor.two_stage_regression"),
        (studies.napkin, "id.causalbridge_dowhy.NativeEstimator"),
        (studies.two_frontdoors, "frontdoor.causalbridge_dowhy.NativeEstimator"),
        (studies.instrumented, "iv.causalbridge_dowhy.NativeEstimator"),
        (studies.conditionally_instrumented, "iv_conditional.causalbridge_dowhy.NativeEstimator"),
    ],
)
def test_a_stock_model_takes_our_estimands_and_estimators(make, method):
    study = make()
    stock, estimand = study.model(dowhy.CausalModel), study.model().identify_effect()
    estimate = stock.estimate_effect(estimand, method)
    assert estimate.value == approx(study.effect, rel=0.1)
    again = stock.refute_estimate(estimand, estimate, "random_common_cause", num_simulations=2)
    assert again.new_effect == approx(estimate.value, rel=0.05)
    if "Native" in method:
        options = {"placebo_type": "permute", "num_simulations": 3, "random_seed": 0}
        placebo = stock.refute_estimate(estimand, estimate, "placebo_treatment_refuter", **options)
        assert abs(placebo.new_effect) < 0.1 * study.effect


def test_a_stock_model_may_not_ignore_what_an_instrument_is_given():
    study = studies.conditionally_instrumented(100)
    with pytest.raises(cb.QueryError, match=r"only given {W}"):
        stock = study.model(dowhy.CausalModel)
        stock.estimate_effect(study.model().identify_effect(), "iv.instrumental_variable")


def test_our_model_takes_a_stock_estimand_less_its_latent_instruments():
    study = studies.instrumented()
    study = study._replace(data=study.data.drop(columns="V"))
    estimand = study.model(dowhy.CausalModel).identify_effect()
    estimate = study.model().estimate_effect(estimand, "iv.instrumental_variable")
    assert estimate.value == approx(2, abs=0.1)


ARMS = [f"backdoor.propensity_score_{way}" for way in ("matching", "stratification", "weighting")]


@pytest.mark.parametrize("method", [*ARMS, "backdoor.distance_matching"])
def test_the_units_of_a_covariate_do_not_matter(method):
    study = studies.confounded()
    model = study._replace(data=study.data.assign(A=study.data.A / 1000)).model()
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, method)
    again = model.refute_estimate(estimand, estimate, "random_common_cause", num_simulations=2)
    assert [estimate.value, again.new_effect] == approx([2, 2], abs=0.2)


@pytest.mark.parametrize("method", ARMS[1:])
def test_rows_that_are_rarely_treated_still_count(method):
    random = np.random.default_rng(0)
    a, noise = random.normal(size=(2, 6000))
    x = random.random(6000) < 1 / (1 + np.exp(3 - a))
    data = pd.DataFrame({"A": a, "X": x, "Y": x * (2 + 2 * a) + a + noise})
    model = CausalModel(data, "X", "Y", common_causes=["A"])
    with pytest.warns(UserWarning, match="trimming"):
        assert model.estimate_effect(model.identify_effect(), method).value == approx(2, abs=0.45)


@pytest.mark.parametrize("method", [None, "iv.instrumental_variable"])
def test_the_default_contrast_is_one_unit_of_any_two_numbers(method):
    z, u, noise = np.random.default_rng(0).normal(size=(3, 3000))
    x = 5 + 5 * (z + u > 0)
    data = pd.DataFrame({"Z": z, "X": x, "Y": 2 * x + u + noise})
    model = CausalModel(data, "X", "Y", "Z -> X -> Y; X <-> Y")
    assert model.estimate_effect(model.identify_effect(), method).value == approx(2, abs=0.1)


@pytest.mark.parametrize(("kind", "effect"), [("nde", 1), ("nie", 3)])
def test_a_treatment_that_changes_what_the_mediator_does(kind, effect):
    x, m, noise = np.random.default_rng(0).normal(size=(3, 4000))
    x, m = x > 0, m + (x > 0)
    data = pd.DataFrame({"X": x, "M": m, "Y": x + m + 2 * x * m + noise})
    model = CausalModel(data, "X", "Y", "X -> M -> Y; X -> Y")
    estimand = model.identify_effect(f"nonparametric-{kind}")
    assert model.estimate_effect(estimand).value == approx(effect, abs=0.2)


def test_an_infinite_outcome_is_refused():
    study = studies.confounded(100)
    study.data.loc[3, "Y"] = np.inf
    with pytest.raises(cb.DataError, match="'Y' holds an infinite"):
        study.estimate("backdoor.linear_regression")


@pytest.fixture
def encouraged():
    """The effect is 2, and U confounds it."""
    z, u, x, y = np.random.default_rng(0).normal(size=(4, 3000))
    return pd.DataFrame({"Z": z, "U": u, "X": z + u + x, "Y": 2 * (z + u + x) + 3 * u + y})


def test_named_instruments_are_used_by_default(encouraged):
    model = CausalModel(encouraged, "X", "Y", instruments=["Z"])
    assert model.estimate_effect(model.identify_effect()).value == approx(2, abs=0.2)


def test_an_estimator_used_by_itself_takes_the_default_way(encouraged):
    model = CausalModel(encouraged, "X", "Y", "Z -> X <- U -> Y <- X")
    estimate = NativeEstimator(model.identify_effect()).fit(encouraged).estimate_effect(encouraged)
    assert estimate.native.estimand.adjustment == ("U",)


def test_a_misspelt_parameter_is_not_ignored(encouraged):
    model = CausalModel(encouraged, "X", "Y", common_causes="U")
    with pytest.raises(cb.QueryError, match="'metod'"):
        model.estimate_effect(model.identify_effect(), method_params={"metod": "linear"})


def test_a_bootstrapped_estimate_can_be_pickled(encouraged):
    model = CausalModel(encouraged, "X", "Y", common_causes="U")
    asked = {"confidence_intervals": "bootstrap", "method_params": {"num_simulations": 5}}
    estimate = model.estimate_effect(model.identify_effect(), LINEAR, **asked)
    twin = pickle.loads(pickle.dumps(estimate))
    assert twin.get_confidence_intervals() == estimate.get_confidence_intervals()


def test_a_graph_with_a_text_column_can_be_refuted(encouraged):
    data = encouraged.assign(Z=np.where(encouraged.Z > 0, "high", "low"))
    assert not CausalModel(data, "X", "Y", "Z -> U -> X -> Y").refute_graph().refutation_result


def test_only_a_node_that_lacks_a_column_is_warned_of(encouraged):
    with pytest.warns(UserWarning) as caught:
        CausalModel(encouraged, "X", "Y", "Age -> X -> Y; X <-> Y")
    assert [str(each.message).partition(": ")[2] for each in caught] == ["{Age}."]


def test_a_date_among_the_covariates_is_named():
    day, x, y = np.random.default_rng(0).integers(20, size=(3, 200))
    data = pd.DataFrame({"day": pd.to_datetime(day, unit="D"), "X": x, "Y": y})
    model = CausalModel(data, "X", "Y", common_causes=["day"])
    with pytest.raises(cb.DataError, match="'day' holds dates"):
        model.estimate_effect(model.identify_effect(), "backdoor.linear_regression")


@pytest.mark.parametrize("method", ["backdoor.linear_regression", "iv.instrumental_variable"])
def test_selection_that_would_bias_is_refused(method):
    z, x, y = np.random.default_rng(0).normal(size=(3, 2000))
    data = pd.DataFrame({"Z": z, "X": z + x, "Y": z + x + y, "S": 1})

    def estimate(cause):
        graph = f"dag {{ S [selected]; Z -> X -> Y; {cause} -> S }}"
        model = CausalModel(data[data[cause] > 0], "X", "Y", graph)
        return model.estimate_effect(model.identify_effect(), method).value

    assert estimate("Z") == pytest.approx(1, abs=0.15)
    with pytest.raises(cb.DataError, match="selected on"):
        estimate("Y")


def test_an_instrument_takes_the_options_of_dowhys_bootstrap():
    z, u, noise = np.random.default_rng(0).normal(size=(3, 500))
    data = pd.DataFrame({"Z": 1 * (z > 0), "X": 2 * (z > 0) + u})
    data["Y"] = data.X + u + noise

    def answers(kind):
        model = kind(data, "X", "Y", instruments=["Z"])
        estimate = model.estimate_effect(model.identify_effect(), "iv.instrumental_variable")
        np.random.seed(0)  # DoWhy resamples with the global generator.
        return (
            *estimate.get_confidence_intervals(num_simulations=10),
            estimate.get_standard_error(num_simulations=10, sample_size_fraction=0.8),
            estimate.test_stat_significance(num_null_simulations=10)["p_value"][1],
        )

    assert answers(CausalModel) == approx(answers(dowhy.CausalModel))


def test_matching_on_tied_rows_still_gives_dowhys_scores():
    a, x, y = np.random.default_rng(0).integers(2, size=(3, 300))
    data = pd.DataFrame({"A": a, "X": x | (a & y), "Y": y})

    def scores(kind):
        model = kind(data.copy(), "X", "Y", common_causes=["A"])
        method = "backdoor.propensity_score_matching"
        return model.estimate_effect(model.identify_effect(), method).propensity_scores.tolist()

    assert scores(CausalModel) == approx(scores(dowhy.CausalModel))
