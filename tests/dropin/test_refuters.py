import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import causalbridge as cb
from causalbridge_dowhy import CausalModel
from tests.support import known_effects as studies

pytestmark = pytest.mark.filterwarnings("ignore")

LINEAR = "backdoor.linear_regression"
HIDDEN = "add_unobserved_common_cause"
BAND = {"rd_variable_name": "Z", "rd_threshold_value": 2, "rd_bandwidth": 1.5}
ESTIMATES = [
    (studies.confounded, LINEAR, "ate"),
    (studies.confounded, "general_adjustment.generalized_linear_model", "ate"),
    (studies.confounded, "backdoor.propensity_score_weighting", "ate"),
    (studies.confounded, "backdoor.propensity_score_matching", "ate"),
    (studies.confounded, "backdoor.propensity_score_stratification", "ate"),
    (studies.confounded, "backdoor.distance_matching", "ate"),
    (studies.confounded, "backdoor.doubly_robust", "ate"),
    (studies.confounded, None, "ate"),
    (studies.frontdoor, "frontdoor.two_stage_regression", "ate"),
    (studies.two_frontdoors, "frontdoor.two_stage_regression", "ate"),
    (studies.instrumented, "iv.instrumental_variable", "ate"),
    (studies.instrumented, "iv.regression_discontinuity", "ate"),
    (studies.conditionally_instrumented, "iv.instrumental_variable", "ate"),
    (studies.napkin, None, "ate"),
    (studies.mediated, "mediation.two_stage_regression", "nde"),
    (studies.mediated, "mediation.two_stage_regression", "nie"),
    (studies.mediated, LINEAR, "cde"),
    (studies.unrelated, LINEAR, "ate"),
]


@pytest.mark.parametrize(("make", "method", "kind"), ESTIMATES)
def test_every_refuter_runs_and_leaves_the_data_alone(make, method, kind):
    study = make(100) if method == "backdoor.distance_matching" else make()
    study.data.index = study.data.index[::-1] * 2
    data = study.data.copy()
    model = CausalModel(data, "X", "Y", study.graph, estimand_type=f"nonparametric-{kind}")
    estimand = model.identify_effect()
    params = {"glm_family": sm.families.Gaussian(), "num_strata": 10} if method else {}
    params |= BAND if "discontinuity" in str(method) else {}
    estimate = model.estimate_effect(estimand, method, method_params=params)

    def refute(name, **options):
        result = model.refute_estimate(
            estimand, estimate, name, num_simulations=3, random_seed=0, **options
        )
        return np.ravel(result)[0].new_effect

    for name in "random_common_cause", "data_subset_refuter", "bootstrap_refuter":
        assert refute(name, noise=0.01) == approx(estimate.value, rel=0.25)
    for name in "placebo_treatment_refuter", "dummy_outcome_refuter":
        assert abs(refute(name)) <= 0.25 * estimate.value
    assert np.isfinite(refute(HIDDEN, effect_strength_on_outcome=0.05, plotmethod=None)).all()
    pd.testing.assert_frame_equal(data, study.data)


def refuter_of(study, method=LINEAR):
    model = study.model()
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, method)
    return lambda name, **options: model.refute_estimate(estimand, estimate, name, **options)


def test_the_placebo_of_a_continuous_treatment_can_fail():
    refute = refuter_of(studies.mediated(200))
    assert refute("placebo_treatment_refuter", num_simulations=2).new_effect != 0


def test_a_random_state_varies_the_subsets():
    result = refuter_of(studies.confounded(300))(
        "data_subset_refuter", random_state=1, num_simulations=10
    )
    assert result.refutation_result["p_value"] > 0.05


def test_confounders_do_not_pile_up_across_strengths():
    result = refuter_of(studies.mediated())(
        HIDDEN, effect_strength_on_treatment=[1, 1, 0], effect_strength_on_outcome=[1, 0]
    )
    values = result.new_effect_array
    assert values[0] == approx(values[1], rel=0.1)
    assert values[2, 1] == approx(result.estimated_effect)


def test_an_estimate_is_refuted_under_its_own_method():
    study = studies.confounded()
    study.data["Z"] = study.data.X + np.random.default_rng(1).normal(size=3000)
    model = CausalModel(study.data, "X", "Y", common_causes=["A", "B"], instruments=["Z"])
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, LINEAR)
    model.estimate_effect(estimand, "iv.instrumental_variable")
    result = model.refute_estimate(estimand, estimate, "random_common_cause", num_simulations=2)
    assert result.new_effect == approx(estimate.value, abs=0.01)


def test_text_and_categories_pass_through_the_refuters():
    study = studies.confounded(600)
    data = study.data
    data["B"] = pd.cut(data.B, 3, labels=["low", "middle", "high"])
    data["X"] = data.X.map({0: "no", 1: "yes"})
    model = study.model()
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, "backdoor.propensity_score_weighting", "no", "yes")
    for name in "bootstrap_refuter", "placebo_treatment_refuter", HIDDEN:
        options = {"num_simulations": 2, "effect_strength_on_outcome": 0.1}
        result = model.refute_estimate(estimand, estimate, name, **options)
        assert np.isfinite(result.new_effect).all()


@pytest.mark.parametrize("make", [studies.confounded, studies.mediated])
@pytest.mark.parametrize(
    "steps",
    [
        [("permute", {"permute_fraction": 1})],
        [("permute", {"permute_fraction": 0.9}), ("zero", "")],
        [("linear_regression", {}), ("noise", {"std_dev": 0.1})],
    ],
)
def test_dummy_outcomes_of_each_kind_show_no_effect(make, steps):
    options = {"transformation_list": steps, "num_simulations": 2, "random_seed": 0}
    results = refuter_of(make(1000))("dummy_outcome_refuter", **options)
    assert results and all(abs(result.new_effect) < 0.5 for result in results)


def test_a_linear_confounder_keeps_two_arms_for_weighting():
    result = refuter_of(studies.confounded(), "backdoor.propensity_score_weighting")(
        HIDDEN,
        confounders_effect_on_treatment="linear",
        effect_strength_on_treatment=[0, 0.5],
        effect_strength_on_outcome=1,
        random_seed=0,
    )
    assert result.new_effect_array[0] == approx(2, abs=0.2)
    assert result.new_effect_array[1] < 1.5


def test_a_flip_of_a_continuous_column_is_refused():
    with pytest.raises(cb.QueryError, match="cannot act on 'X'"):
        refuter_of(studies.mediated(100))(HIDDEN, confounders_effect_on_treatment="binary_flip")


def test_partial_r2_takes_a_filtered_table_with_gaps():
    z, x, y = np.random.default_rng(0).normal(size=(3, 400))
    data = pd.DataFrame({"Z": z, "X": z + x, "Y": np.where(y > 2, np.nan, z + x + y)})[z > -1]
    model = CausalModel(data, "X", "Y", common_causes=["Z"])
    estimate = model.estimate_effect(estimand := model.identify_effect(), LINEAR)
    strengths = {"effect_fraction_on_treatment": [0.1], "effect_fraction_on_outcome": [0.1]}
    found = model.refute_estimate(
        estimand,
        estimate,
        HIDDEN,
        simulation_method="linear-partial-R2",
        benchmark_common_causes=["Z"],
        plot_estimate=False,
        **strengths,
    )
    assert found.stats["estimate"] == approx(estimate.value)
