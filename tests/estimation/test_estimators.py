"""Each estimator against a known effect, and against the textbook formula worked another way."""

from random import Random

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier

import causalbridge as cb
from tests.estimation import scenarios as s
from tests.estimation.scenarios import EFFECT, coin, confounded_by, study
from tests.support.corpus import CORPUS, needs_corpus

ADJUSTING = ["doubly_robust", "regression", "weighting", "matching", "stratification"]


def assert_recovers(result, truth=EFFECT, within=0.2):
    assert result.standard_error < within
    assert abs(result.value - truth) < 3.5 * result.standard_error


@pytest.mark.parametrize(
    ("scenario", "method"),
    [
        (s.badly_scaled, "doubly_robust"),
        (s.curved, "doubly_robust"),
        (s.wavy, "doubly_robust"),
        (s.thresholds, "doubly_robust"),
        (s.skewed, "doubly_robust"),
        (s.integer_codes, "doubly_robust"),
        (s.text, "doubly_robust"),
        (s.missing_outcomes, "doubly_robust"),
        (s.dose, "doubly_robust"),
        (s.discrete, "stratification"),
        (s.two_mediators, "frontdoor"),
        (s.frontdoor_given_a_cause, "frontdoor"),
        (s.two_instruments, "instrument"),
        (s.conditional_instrument, "instrument"),
        (s.napkin, "plug_in"),
        (s.discrete_napkin, "plug_in"),
    ],
)
def test_the_default_recovers_the_effect_and_leaves_the_table_alone(scenario, method):
    graph, data = study(scenario, 4000)
    before = data.copy()
    result = cb.estimate(graph, data, "X", "Y")
    assert result.method == method
    assert_recovers(result)
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize("method", ADJUSTING)
@pytest.mark.parametrize("target", ["average", "treated", "controls"])
def test_each_target_under_an_effect_that_varies(method, target):
    random = np.random.default_rng(1)
    a, noise = random.normal(size=(2, 6000))
    x, effects = coin(random, a), 2 + 2 * a
    data = {"A": a, "X": x, "Y": x * effects + a + noise}
    truth = effects[{"average": x >= 0, "treated": x == 1, "controls": x == 0}[target]].mean()
    assert_recovers(cb.estimate(confounded_by("A"), data, "X", "Y", method, target=target), truth)


@pytest.mark.parametrize("method", [*ADJUSTING, "linear"])
def test_two_of_three_categories(method):
    random = np.random.default_rng(2)
    a, noise = random.normal(size=(2, 5000))
    x = np.argmax(np.outer(a, [0, 0.7, -0.7]) + random.gumbel(size=(5000, 3)), axis=1)
    data = {"A": a, "X": np.array(["a", "b", "c"])[x], "Y": np.array([0, 5, 3])[x] + a + noise}
    values = {"treatment_value": "b", "control_value": "c"}
    assert_recovers(cb.estimate(confounded_by("A"), data, "X", "Y", method, **values))


@pytest.mark.parametrize("method", [None, "regression", "weighting"])
def test_two_treatments_that_interact(method):
    random = np.random.default_rng(3)
    a, noise = random.normal(size=(2, 5000))
    x, w = coin(random, a / 2), coin(random, a / 2)
    data = {"A": a, "X": x, "W": w, "Y": x + w + 3 * x * w + a + noise}
    graph = confounded_by("A") + "; A -> W; W -> Y"
    assert_recovers(cb.estimate(graph, data, ["X", "W"], "Y", method), 5)
    one = cb.estimate(
        graph, data, ["X", "W"], "Y", method, treatment_value={"X": 1, "W": 0}, control_value=0
    )
    assert_recovers(one, 1)


def test_two_treatments_with_a_confounder_between_them():
    random = np.random.default_rng(4)
    u, e, noise = random.normal(size=(3, 3000))
    x = coin(random, 0 * u)
    between = x + u + e
    w = coin(random, between - 0.5)
    data = {"X": x, "L": between, "W": w, "Y": x + w + between + u + noise}
    graph = "X -> L; L -> W; W -> Y; X -> Y; L -> Y; L <-> Y"
    result = cb.estimate(graph, data, ["X", "W"], "Y")
    assert_recovers(result, 3)
    assert "Y given L, W, X" in result.assumptions[0]


def test_a_curved_dose_response():
    a, own, noise = np.random.default_rng(5).normal(size=(3, 4000))
    x = 2 + a + own
    data, graph = {"A": a, "X": x, "Y": x**2 + 2 * a + noise}, confounded_by("A")
    assert_recovers(cb.estimate(graph, data, "X", "Y"), 4)
    assert_recovers(cb.estimate(graph, data, "X", "Y", treatment_value=3, control_value=1), 8)


def test_a_pattern_that_no_term_fits_goes_to_the_trees():
    random = np.random.default_rng(6)
    a, b, noise = random.normal(size=(3, 6000))
    ripple = np.sin(2 * a * b)
    x = coin(random, 1.5 * ripple)
    data, graph = {"A": a, "B": b, "X": x, "Y": 2 * x + 3 * ripple + noise}, confounded_by("A", "B")
    assert cb.estimate(graph, data, "X", "Y", "regression").value > 3
    assert cb.estimate(graph, data, "X", "Y").value == pytest.approx(2, abs=0.25)


def test_a_binary_outcome_gives_a_difference_in_risk():
    random = np.random.default_rng(7)
    a = random.normal(size=5000)
    x = coin(random, a)
    data = {"A": a, "X": x, "Y": np.where(coin(random, x + a**2 - 2), "yes", "no")}
    result = cb.estimate(confounded_by("A"), data, "X", "Y")
    assert result.outcome_value == "yes"
    assert_recovers(result, np.mean(s.expit(a**2 - 1) - s.expit(a**2 - 2)), within=0.02)


def test_linear_is_least_squares_with_robust_errors():
    graph, data = study(s.text, 600)
    ours = cb.estimate(graph, data, "X", "Y", "linear")
    theirs = smf.ols("Y ~ I(1 * (X == 'drug')) + A + R", data).fit(cov_type="HC2")
    term = "I(1 * (X == 'drug'))"
    assert (ours.value, ours.standard_error) == pytest.approx(
        (theirs.params[term], theirs.bse[term])
    )


def test_many_categories_are_fixed_effects():
    graph, data = study(s.integer_codes, 1000)
    ours = cb.estimate(graph, data, "X", "Y", "linear", categorical="S")
    assert ours.value == pytest.approx(smf.ols("Y ~ X + A + C(S)", data).fit().params["X"])


def test_weighting_is_the_ratio_of_weighted_means():
    graph, data = study(s.linear, 800)
    p = smf.logit("X ~ A + B", data).fit(disp=0).predict()
    means = [np.average(data.Y, weights=w) for w in (data.X / p, (1 - data.X) / (1 - p))]
    ours = cb.estimate(graph, data, "X", "Y", "ipw")
    assert ours.value == pytest.approx(means[0] - means[1], abs=1e-4)


def test_stratification_is_the_weighted_gap_between_means():
    graph, data = study(s.discrete, 800)
    means = data.groupby(["A", "B", "X"]).Y.mean().unstack()
    truth = np.average(means[1] - means[0], weights=data.groupby(["A", "B"]).size())
    assert cb.estimate(graph, data, "X", "Y").value == pytest.approx(truth)


def test_two_stage_least_squares_is_two_regressions():
    graph, data = study(s.conditional_instrument, 500)
    fitted = data.assign(X=smf.ols("X ~ Z + C", data).fit().predict())
    truth = smf.ols("Y ~ X + C", fitted).fit().params["X"]
    assert cb.estimate(graph, data, "X", "Y", "2sls").value == pytest.approx(truth)


def test_the_frontdoor_estimator_and_counting_agree_on_discrete_data():
    random = np.random.default_rng(8)
    u = random.normal(size=3000)
    x = coin(random, u)
    m = coin(random, 2 * x - 1)
    data = pd.DataFrame({"X": x, "M": m, "Y": coin(random, 2 * m * u + m)})
    by_model, by_count = (
        cb.estimate("X -> M; M -> Y; X <-> Y", data, "X", "Y", method) for method in (None, "id")
    )
    outcome = data.groupby(["M", "X"]).Y.mean().unstack() @ data.X.value_counts(normalize=True)
    truth = data.groupby("X").M.mean().diff()[1] * outcome.diff()[1]
    assert by_model.value == pytest.approx(truth) == by_count.value
    assert by_model.standard_error == pytest.approx(by_count.standard_error, rel=0.01)


def test_the_frontdoor_effect_on_the_treated():
    random = np.random.default_rng(9)
    u, e, noise = random.normal(size=(3, 20_000))
    x = coin(random, 2 * u)
    data = {"X": x, "M": x + e, "Y": (x + e) * (2 + u) + noise}
    result = cb.estimate("X -> M; M -> Y; X <-> Y", data, "X", "Y", target="treated")
    assert_recovers(result, 2 + u[x == 1].mean())


@pytest.mark.parametrize(
    ("method", "learners"),
    [
        ("dml", {"outcome_learner": LinearRegression(), "treatment_learner": LogisticRegression()}),
        (None, {"outcome_learner": RandomForestRegressor(10, min_samples_leaf=10)}),
        ("regression", {"outcome_learner": LinearRegression()}),
        ("weighting", {"treatment_learner": LogisticRegression()}),
    ],
)
def test_learners_are_cloned_and_seeded(method, learners):
    graph, data = study(s.linear, 1000)
    first, again, other = (
        cb.estimate(graph, data, "X", "Y", method, seed=seed, **learners) for seed in (1, 1, 2)
    )
    assert_recovers(first)
    assert first.interval == again.interval != other.interval
    assert not any(hasattr(learner, "n_features_in_") for learner in learners.values())


def test_double_machine_learning_for_a_dose_with_a_modifier():
    a, own, noise = np.random.default_rng(10).normal(size=(3, 3000))
    data = {"A": a, "X": a + own, "Y": (a + own) * (2 + a) + a + noise}
    result = cb.estimate(
        confounded_by("A"), data, "X", "Y", modifiers="A", treatment_learner=LinearRegression()
    )
    assert_recovers(result)
    assert np.abs(result.effects - (2 + a)).mean() < 0.1


def test_large_tables_are_fitted_in_blocks():
    graph, data = study(s.linear, 600_000)
    for method in (None, "regression", "weighting"):
        assert_recovers(cb.estimate(graph, data, "X", "Y", method), within=0.005)


@pytest.mark.filterwarnings("ignore:Weak instrument")
@pytest.mark.parametrize(
    ("scenario", "method"),
    [
        *((s.linear, method) for method in ADJUSTING),
        (s.two_mediators, None),
        (s.two_instruments, None),
        (s.weak_instrument, None),
    ],
)
def test_intervals_cover_about_as_often_as_they_say(scenario, method):
    studies = (study(scenario, 400, seed) for seed in range(100))
    intervals = [cb.estimate(*each, "X", "Y", method, confidence=0.7).interval for each in studies]
    assert 57 <= sum(low < EFFECT < high for low, high in intervals) <= 83


@needs_corpus
def test_the_randomised_lalonde_study():
    result = cb.estimate("treat -> re78", CORPUS / "effects/lalonde_nsw.csv", "treat", "re78")
    assert result.value == pytest.approx(1794.34, abs=0.005)
    assert result.standard_error == pytest.approx(671.0, abs=0.05)


def test_simulation_recovers_linear_effects_that_only_the_id_algorithm_gives():
    tried = 0
    for seed in range(400):
        rng = Random(seed)
        pairs = [(f"V{a}", f"V{b}") for b in range(6) for a in range(b)]
        edges = [*rng.sample(pairs, 7), *((a, "<->", b) for a, b in rng.sample(pairs, 4))]
        graph = cb.graph(edges, nodes=[f"V{k}" for k in range(6)])
        simpler = cb.adjustment_set(graph, "V2", "V5"), cb.frontdoor_set(graph, "V2", "V5")
        if simpler != (None, None) or not cb.identify(graph, "V2", "V5").identifiable:
            continue
        dag, random = graph.canonical_dag(), np.random.default_rng(seed)
        data, effects = {}, {}
        for node in dag.topological_order():
            data[node] = sum(0.7 * data[p] for p in dag.parents(node)) + random.normal(size=20_000)
            effects[node] = node == "V2" or sum(0.7 * effects[p] for p in dag.parents(node))
        result = cb.estimate(graph, data, "V2", "V5", "simulation", confidence=None)
        assert result.value == pytest.approx(effects["V5"], abs=0.05), graph
        if (tried := tried + 1) == 8:
            return
    pytest.fail("Too few graphs were drawn.")


def _schools(count, rows):
    """Pupils of `count` schools, each of which sways both the treatment and the outcome."""
    rng = np.random.default_rng(0)
    school = rng.integers(count, size=rows)
    sway = rng.normal(size=count)[school]
    x = rng.random(rows) < 1 / (1 + np.exp(-sway))
    y = EFFECT * x + 2 * sway + rng.normal(size=rows)
    return pd.DataFrame({"Z": [f"school {k}" for k in school], "X": x, "Y": y}), sway


def test_small_groups_leave_no_confounding_whatever_the_mean_of_the_outcome():
    data, _ = _schools(600, 1500)
    plain, shifted = (
        cb.estimate(None, data.assign(Y=data.Y + mean), "X", "Y", adjust="Z") for mean in (0, 1000)
    )
    assert_recovers(plain)
    assert shifted.interval == pytest.approx(plain.interval, abs=0.01)


def test_small_groups_leave_no_confounding_of_a_binary_outcome():
    data, sway = _schools(1200, 12_000)
    data["Y"] = np.random.default_rng(1).random(len(data)) < 1 / (1 + np.exp(-2 * sway))
    assert_recovers(cb.estimate(None, data, "X", "Y", adjust="Z"), 0)


def test_weighting_balances_many_categories():
    assert_recovers(cb.estimate(None, _schools(50, 3000)[0], "X", "Y", "weighting", adjust="Z"))


def test_gaps_that_follow_a_mediator_are_reweighted():
    rng = np.random.default_rng(0)
    x, noise, error = rng.integers(2, size=6000), *rng.normal(size=(2, 6000))
    m = EFFECT * x + noise
    y = np.where(rng.random(6000) < 1 / (1 + np.exp(2 - m)), np.nan, m + error)
    result = cb.estimate("X -> M -> Y", {"X": x, "M": m, "Y": y}, "X", "Y")
    assert result.diagnostics.reweighted
    assert_recovers(result)


def test_a_learner_that_predicts_no_chance_does_not_let_one_row_decide():
    rng = np.random.default_rng(0)
    z = rng.normal(size=6000)
    x = rng.random(6000) < 1 / (1 + np.exp(-z))
    data = {"Z": z, "X": x, "Y": EFFECT * x + z + rng.normal(size=6000)}

    def weighted(learner):
        return cb.estimate(None, data, "X", "Y", "weighting", adjust="Z", treatment_learner=learner)

    assert weighted(LinearRegression()).value == pytest.approx(EFFECT, abs=0.5)
    with pytest.raises(cb.QueryError, match="no probabilities"):
        weighted(RidgeClassifier())


def _selected_by(*causes):
    """A graph in which S selects the rows, and those rows."""
    a, b, z, x, y, noise = np.random.default_rng(0).normal(size=(6, 20_000))
    x = x + a + z
    data = pd.DataFrame({"A": a, "B": b, "Z": z, "X": x, "Y": EFFECT * x + 2 * b + z + y})
    edges = "; ".join(f"{cause} -> S" for cause in causes)
    graph = f"dag {{ S [selected]; A -> X -> Y; B -> Y; X <- Z -> Y; {edges} }}"
    return graph, data[data[list(causes)].sum(axis=1) + 0.1 * noise > 0]


@pytest.mark.parametrize("causes", ["AB", "XZ", "B", "XB"])
def test_the_set_closes_the_paths_that_selection_opens(causes):
    assert_recovers(cb.estimate(*_selected_by(*causes), "X", "Y", "linear"))


def test_the_set_grows_where_the_cause_of_selection_that_it_held_is_hidden():
    graph, data = _selected_by("A", "B")
    result = cb.estimate(graph, data.drop(columns="B"), "X", "Y", "linear")
    assert result.estimand.adjustment == ("A", "Z")
    assert_recovers(result)


@pytest.mark.parametrize(("causes", "options"), [("Y", {}), ("AB", {"adjust": "Z"})])
def test_selection_that_would_bias_is_refused(causes, options):
    with pytest.raises(cb.DataError, match=r"selected on \{S\}"):
        cb.estimate(*_selected_by(*causes), "X", "Y", **options)


def test_a_check_of_a_graph_with_selection_uses_rows_of_the_whole_population():
    rows = cb.crosscheck(_selected_by("Y")[0], "estimate", x="X", y="Y", backends=[]).rows
    assert [row.verdict for row in rows] == ["right"]


def test_chance_gaps_are_not_blamed_on_one_of_many_other_causes():
    rng = np.random.default_rng(0)
    causes, x = rng.normal(size=(200, 500)), rng.integers(2, size=500)
    y = np.where(rng.random(500) < 0.2, np.nan, x + causes.mean(axis=0))
    data = {f"W{k}": cause for k, cause in enumerate(causes)} | {"X": x, "Y": y}
    graph = [(name, "Y") for name in data if name != "Y"]
    assert not cb.estimate(graph, data, "X", "Y", adjust=[]).diagnostics.reweighted
