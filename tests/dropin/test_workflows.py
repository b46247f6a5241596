"""Scripts of the kinds that DoWhy teaches, run with each import. Their numbers must be equal."""

import dowhy
import dowhy.datasets
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from dowhy.causal_estimators.linear_regression_estimator import LinearRegressionEstimator
from pytest import approx
from sklearn.linear_model import LinearRegression, LogisticRegression

from causalbridge_dowhy import CausalModel
from tests.support import known_effects as studies

pytestmark = pytest.mark.filterwarnings("ignore")

LINEAR = "backdoor.linear_regression"
HIDDEN = "add_unobserved_common_cause"
WORKFLOWS = []


def workflow(script):
    WORKFLOWS.append(script)
    return script


def simulated(kind, graph="gml_graph", **options):
    settings = {"beta": 10, "num_common_causes": 3, "num_samples": 600} | options
    made = dowhy.datasets.linear_dataset(**settings | {"treatment_is_binary": False})
    if options.get("treatment_is_binary", True):  # DoWhy's own way to do this fails on numpy 2.4.
        made["df"]["v0"] = (
            made["df"]["v0"] + np.random.normal(0, 5, 600) > made["df"]["v0"].median()
        )
    model = kind(made["df"], made["treatment_name"], made["outcome_name"], graph=made[graph])
    return model, model.identify_effect(proceed_when_unidentifiable=True)


@workflow
def model_identify_estimate_refute(kind):
    model, estimand = simulated(kind, num_instruments=1)
    estimate = model.estimate_effect(estimand, LINEAR, test_significance=True)
    yield estimate.value, estimate.intercept
    yield estimate.get_confidence_intervals(), estimate.get_standard_error()
    yield estimate.test_stat_significance()["p_value"]
    for name in "random_common_cause", "data_subset_refuter", "placebo_treatment_refuter":
        result = model.refute_estimate(estimand, estimate, name, num_simulations=5, random_seed=1)
        yield result.new_effect, result.refutation_result["p_value"]
    options = {"placebo_type": "permute", "num_simulations": 5, "random_seed": 1}
    yield model.refute_estimate(
        estimand, estimate, "placebo_treatment_refuter", **options
    ).new_effect


@workflow
def propensity_methods(kind):
    for name in "matching", "stratification", "weighting":
        for target in "ate", "att", "atc":
            model = studies.confounded(600).model(kind)
            method = f"backdoor.propensity_score_{name}"
            yield model.estimate_effect(model.identify_effect(), method, target_units=target).value


@workflow
def weighting_with_a_chosen_model_and_scheme(kind):
    model, estimand = simulated(kind, "dot_graph")
    params = {
        "weighting_scheme": "ips_stabilized_weight",
        "propensity_score_model": LogisticRegression(C=0.01),
    }
    estimate = model.estimate_effect(
        estimand, "backdoor.propensity_score_weighting", method_params=params
    )
    yield estimate.value, estimate.propensity_scores


@workflow
def distance_matching_and_doubly_robust(kind):
    model = studies.confounded(200).model(kind)
    estimand, params = model.identify_effect(), {"distance_metric": "minkowski", "p": 2}
    method = "backdoor.distance_matching"
    yield model.estimate_effect(estimand, method, target_units="att", method_params=params).value
    yield model.estimate_effect(estimand, "backdoor.doubly_robust").value


@workflow
def instruments_and_discontinuity(kind):
    model, estimand = simulated(kind, num_instruments=2, treatment_is_binary=False)
    for name in "Z0", "Z1":
        params = {"iv_instrument_name": name}
        yield model.estimate_effect(
            estimand, "iv.instrumental_variable", method_params=params
        ).value
    params = {"rd_variable_name": "Z1", "rd_threshold_value": 0.5, "rd_bandwidth": 0.2}
    yield model.estimate_effect(estimand, "iv.regression_discontinuity", method_params=params).value


@workflow
def frontdoor(kind):
    model = studies.frontdoor(500).model(kind)
    yield model.estimate_effect(model.identify_effect(), "frontdoor.two_stage_regression").value


@workflow
def mediation(kind):
    made = dowhy.datasets.linear_dataset(
        10, 1, 500, num_frontdoor_variables=1, treatment_is_binary=False
    )
    edges = [("W0", "v0"), ("W0", "y"), ("v0", "FD0"), ("FD0", "y"), ("v0", "y")]
    model = kind(made["df"], "v0", "y", graph=nx.DiGraph(edges))
    params = dict.fromkeys(["first_stage_model", "second_stage_model"], LinearRegressionEstimator)
    for effect in "nde", "nie":
        estimand = model.identify_effect(estimand_type=f"nonparametric-{effect}")
        method = "mediation.two_stage_regression"
        yield model.estimate_effect(estimand, method, method_params=params).value
    yield model.estimate_effect(model.identify_effect("nonparametric-cde"), LINEAR).value


@workflow
def conditional_effects(kind):
    model, estimand = simulated(kind, num_effect_modifiers=1, treatment_is_binary=False)
    estimate = model.estimate_effect(estimand, LINEAR, method_params={"num_simulations": 10})
    yield estimate.value, estimate.conditional_estimates, estimate.get_confidence_intervals()


@workflow
def several_treatments(kind):
    model, estimand = simulated(kind, num_treatments=2, treatment_is_binary=False)
    yield model.estimate_effect(
        estimand, LINEAR, control_value=(0, 0), treatment_value=(1, 2)
    ).value
    yield model.estimate_effect(estimand, LINEAR).get_confidence_intervals()


@workflow
def logistic_outcome_with_no_graph(kind):
    data = studies.confounded(500).data
    data = data.assign(Y=data.Y > 1, B=pd.cut(data.B, 3, labels=list("abc")))
    model = kind(data, "X", "Y", common_causes=["A", "B"])
    method, params = "backdoor.generalized_linear_model", {"glm_family": sm.families.Binomial()}
    yield model.estimate_effect(model.identify_effect(), method, method_params=params).value


@workflow
def efficient_adjustment(kind):
    data = studies.confounded(500).data
    model = kind(data, "X", "Y", graph="digraph { A -> X; A -> Y; B -> Y; X -> Y; }")
    for name in "efficient-adjustment", "minimal-adjustment", "maximal-adjustment":
        estimand = model.identify_effect(method_name=name)
        yield model.estimate_effect(estimand, LINEAR, effect_modifiers=[]).value


@workflow
def sensitivity_to_a_hidden_confounder(kind):
    model = studies.confounded(500).model(kind)
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, LINEAR)
    for how in "binary_flip", "linear":
        strengths = {"effect_strength_on_treatment": 0.1, "effect_strength_on_outcome": 0.5}
        yield model.refute_estimate(
            estimand, estimate, HIDDEN, confounders_effect_on_treatment=how, **strengths
        ).new_effect
    options = {
        "benchmark_common_causes": ["A"],
        "effect_fraction_on_treatment": [1, 2],
        "plot_estimate": False,
    }
    analysis = model.refute_estimate(
        estimand, estimate, HIDDEN, simulation_method="linear-partial-R2", **options
    )
    yield analysis.stats["robustness_value"]


@workflow
def dummy_outcome_and_a_reused_estimator(kind):
    model = studies.confounded(500).model(kind)
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, LINEAR)
    (result,) = model.refute_estimate(
        estimand, estimate, "dummy_outcome_refuter", num_simulations=5
    )
    yield result.new_effect
    yield model.estimate_effect(estimand, LINEAR, treatment_value=0, fit_estimator=False).value
    assert model.get_estimator(LINEAR) is estimate.estimator


@workflow
def refuting_the_graph(kind):
    model = studies.mediated(300).model(kind)
    tests = {
        "test_for_continuous": "partial_correlation",
        "test_for_discrete": "conditional_mutual_information",
    }
    result = model.refute_graph(k=1, independence_test=tests)
    yield result.number_of_constraints_model, result.number_of_constraints_satisfied


@workflow
def econml(kind):
    pytest.importorskip("econml")
    model, estimand = simulated(kind, num_effect_modifiers=1, treatment_is_binary=False)
    learners = {"model_y": LinearRegression(), "model_t": LinearRegression(), "random_state": 0}
    estimate = model.estimate_effect(
        estimand,
        "backdoor.econml.dml.LinearDML",
        target_units=lambda rows: rows["X0"] > -1,
        method_params={"init_params": learners, "fit_params": {}},
    )
    yield estimate.value, estimate.cate_estimates
    for name in "random_common_cause", "data_subset_refuter":
        yield model.refute_estimate(estimand, estimate, name, num_simulations=2).new_effect


def numbers(script, kind):
    np.random.seed(0)
    results = (part for each in script(kind) for part in (each if type(each) is tuple else [each]))
    return np.concatenate([np.ravel(result) for result in results])


@pytest.mark.parametrize("script", WORKFLOWS)
def test_only_the_import_changes(script):
    assert numbers(script, CausalModel) == approx(numbers(script, dowhy.CausalModel), rel=1e-6)


def test_the_interpreters_read_our_estimates(capsys):
    study = studies.confounded(600)
    estimate = study.estimate("backdoor.propensity_score_stratification")
    estimate.interpret()
    assert f"{estimate.value}" in capsys.readouterr().out
    assert {"strata", "propensity_score"} <= set(estimate._data)


def test_consulting():
    random = np.random.default_rng(0)
    previous = random.normal(5, 2, 1000) + 2 * random.binomial(1, 0.3, 1000)
    consultant = random.binomial(1, np.where(previous > np.median(previous), 0.75, 0.25))
    profit = 0.85 * previous + consultant + random.normal(0, 0.1, 1000)
    data = pd.DataFrame({"previous": previous, "consultant": consultant, "profit": profit})
    model = CausalModel(data, "consultant", "profit", common_causes=["previous"])
    estimate = model.estimate_effect(model.identify_effect(), LINEAR, evaluate_effect_strength=True)
    assert estimate.value == approx(1, abs=0.02)
    assert 0.3 < estimate.effect_strength["fraction-effect"] < 0.5
    assert model.estimate_effect(model.identify_effect()).value == approx(1, abs=0.05)


def test_a_hidden_confounder():
    random = np.random.default_rng(0)
    u = random.normal(size=2000)
    x1, x2 = 0.5 * u + random.normal(size=2000), random.binomial(1, 0.5, 2000)
    d = (0.7 * x1 + 0.3 * x2 + 0.4 * u + random.normal(0, 0.5, 2000) > 0).astype(int)
    y = 2 * d + 1.5 * x1 + 0.8 * x2 + 0.6 * u + random.normal(size=2000)
    data = pd.DataFrame({"X1": x1, "X2": x2, "D": d, "Y": y})
    nodes = "".join(f'node[id "{name}" label "{name}"]' for name in data)
    pairs = ("X1", "D"), ("X2", "D"), ("X1", "Y"), ("X2", "Y"), ("D", "Y")
    edges = "".join(f'edge[source "{a}" target "{b}"]' for a, b in pairs)
    model = CausalModel(data, "D", "Y", graph=f"graph[directed 1 {nodes}{edges}]")
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, LINEAR)
    assert estimand.get_backdoor_variables() == ["X1", "X2"]
    assert estimate.value == approx(2.470, abs=0.001)
    effects = {
        "confounders_effect_on_treatment": "linear",
        "confounders_effect_on_outcome": "linear",
    }
    low, high = model.refute_estimate(
        estimand, estimate, HIDDEN, random_seed=0, **effects
    ).new_effect
    assert low < high < estimate.value
