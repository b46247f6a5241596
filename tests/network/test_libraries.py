"""Conversions and cross-checks, on the real pgmpy and DoWhy."""

import pickle
from random import Random

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb
from causalbridge.plugin import Unsupported
from causalbridge.queries.inference import Counterfactual, Probability
from causalbridge_dowhy.calls.inference import counterfactual_samples
from causalbridge_pgmpy.calls.inference import causal_inference, variable_elimination
from tests.network import brute
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.random_graphs import mixed_bag

SIDE_CAUSE = cb.Network.from_tables(
    {
        "W": [0.5, 0.5],
        "Z": [0.3, 0.7],
        ("X", "Z"): [[0.8, 0.2], [0.4, 0.6]],
        ("Y", "X", "W"): [[[0.9, 0.1], [0.7, 0.3]], [[0.6, 0.4], [0.2, 0.8]]],
    }
)
SWITCH = cb.Network.from_functions(
    {"X": lambda A: "on" if A else "off", "Y": lambda X, B: int(X == "on") ^ B},
    noise={"A": [0.5, 0.5], "B": [0.9, 0.1]},
)


@pytest.mark.parametrize("library", ["pgmpy", "dowhy"])
def test_round_trips(library):
    rng = Random(0)
    for make in [brute.random_network, brute.random_linear] * 10:
        network = make(rng).replace(latents="A")
        assert cb.as_network(cb.convert(network, library)) == network


def test_a_pgmpy_model_serves_as_a_network():
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork([("A", "B")])
    model.add_cpds(TabularCPD("A", 2, [[0.2], [0.8]], state_names={"A": ["x", "y"]}))
    with pytest.raises(cb.GraphError, match="no CPD for 'B'"):
        cb.as_network(model)
    states = {"A": ["y", "x"], "B": ["lo", "hi"]}  # In another order than in the first CPD.
    model.add_cpds(TabularCPD("B", 2, [[0.1, 0.6], [0.9, 0.4]], ["A"], [2], states))
    assert cb.probability(model, {"B": "hi"}, do={"A": "x"}) == pytest.approx(0.4)


def test_pgmpy_finds_our_moments_in_a_linear_network():
    import networkx as nx

    network = brute.random_linear(Random(1))
    model = cb.convert(network, "pgmpy")
    mean, covariance = model.to_joint_gaussian()
    ours = [cb.distribution(network, node) for node in nx.topological_sort(model)]
    np.testing.assert_allclose(
        [(n.mean, n.variance) for n in ours], np.c_[mean, covariance.diagonal()], atol=1e-6
    )


@pytest.mark.parametrize("network", [SIDE_CAUSE, SWITCH])
def test_gcm_samples_from_our_tables(network):
    from dowhy import gcm

    np.random.seed(0)
    model = pickle.loads(pickle.dumps(cb.convert(network, "dowhy")))
    x = network.states["X"][1]
    rows = gcm.interventional_samples(model, {"X": lambda _: x}, num_samples_to_draw=5000)
    exact = cb.probability(network, {"Y": 1}, do={"X": x})
    assert rows["Y"].mean() == pytest.approx(exact, abs=0.03)
    assert isinstance(model, gcm.StructuralCausalModel) == network.structural


def test_gcm_takes_text_states_as_categories():
    from dowhy import gcm

    np.random.seed(0)
    network = SIDE_CAUSE.replace(
        {"Y": cb.Table(["no", "yes"], SIDE_CAUSE.tables["Y"].probabilities, ["X", "W"])}
    )
    effect = gcm.average_causal_effect(
        cb.convert(network, "dowhy"), "Y", {"X": lambda _: 1}, {"X": lambda _: 0}, None, 5000
    )
    assert effect == pytest.approx(0.4, abs=0.04)


def test_a_fitted_gcm_model_serves_as_a_network():
    import networkx as nx
    from dowhy import gcm
    from scipy.stats import norm

    data = cb.Network.from_coefficients({("X", "Y"): 2}, {"Y": 1}).simulate(200)
    model = gcm.InvertibleStructuralCausalModel(nx.DiGraph([("X", "Y")]))
    model.set_causal_mechanism("X", gcm.ScipyDistribution(norm))
    line = gcm.AdditiveNoiseModel(gcm.ml.create_linear_regressor(), gcm.ScipyDistribution(norm))
    model.set_causal_mechanism("Y", line)
    gcm.fit(model, data)
    unit = {"X": 0.5, "Y": 3.0}
    theirs = gcm.counterfactual_samples(model, {"X": lambda _: 2}, pd.DataFrame([unit]))
    assert cb.counterfactual(model, "Y", unit, {"X": 2}) == pytest.approx(theirs["Y"].item())


def test_gcm_counterfactuals_are_right_and_the_judge_would_notice_otherwise():
    rng = Random(2)
    cases = [Counterfactual.draw(mixed_bag(rng), rng) for _ in range(20)]
    cases += [(SWITCH, query) for query in Counterfactual.battery(SWITCH, ("X",), ("Y",))]
    for network, query in cases:
        answer = counterfactual_samples(network, query)
        assert query.judge(network, answer).verdict == "right"
        assert query.judge(network, answer + 1e-4).verdict == "wrong"


def test_each_verdict_on_pgmpy_agrees_with_brute_force():
    rng, verdicts = Random(3), []
    for _ in range(80):
        network, query = Probability.draw(mixed_bag(rng, largest=5), rng)
        try:
            answer = (causal_inference if query.do else variable_elimination)(network, query)
        except Unsupported:
            continue
        both, seen = (brute.mass(network, query.given | e, query.do) for e in (query.event, {}))
        verdicts.append(query.judge(network, answer).verdict)
        assert verdicts[-1] == ("right" if answer == pytest.approx(both / seen) else "wrong")
    assert {"right", "wrong"} == set(verdicts)


@needs_corpus
@pytest.mark.parametrize("name", ["asia", "child", "alarm", "insurance", "win95pts"])
def test_published_networks_match_pgmpy(name):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    path, rng = CORPUS / "bif" / f"{name}.bif", Random(4)
    network, model = cb.read(path), BIFReader(str(path)).get_model()
    assert cb.as_network(model) == network
    for unit in network.simulate(10).to_dict("records"):
        y, *seen = rng.sample(network.graph.nodes, 4)
        given = {node: unit[node] for node in seen}
        theirs = VariableElimination(model).query([y], given, show_progress=False).values
        assert list(cb.distribution(network, y, given).values()) == pytest.approx(theirs, abs=1e-7)


def _pgmpy_rows(network, query=None, **arguments):
    rows = cb.crosscheck(network, query, backends="pgmpy", **arguments).rows
    return [row for row in rows if row.call == "CausalInference.query"]


def test_dropped_evidence_is_flagged_with_both_numbers():
    question = {"event": {"Y": 1}, "given": {"W": 1}, "do": {"X": 1}}
    (row,) = _pgmpy_rows(SIDE_CAUSE, "probability", **question)
    assert (row.verdict, row.answer) == ("wrong", pytest.approx(0.6))
    assert "is 0.8, not 0.6" in row.witness
    assert "ignores the evidence" in row.witness
    with pytest.raises(cb.WrongAnswer, match=r"is 0\.8, not 0\.6"):
        cb.probability(SIDE_CAUSE, **question, backend="pgmpy")


def test_declining_to_ask_about_an_ancestor_is_no_fault():
    question = {"event": {"Z": 1}, "do": {"X": 1}}
    (row,) = _pgmpy_rows(SIDE_CAUSE, "probability", **question)
    assert (row.status, row.failed) == ("unsupported", False)
    assert cb.probability(SIDE_CAUSE, **question, backend="pgmpy") == pytest.approx(0.7)


def test_the_battery_on_a_file_finds_the_fault(tmp_path):
    cb.write(SIDE_CAUSE, tmp_path / "a.bif")
    rows = _pgmpy_rows(tmp_path / "a.bif", "probability", x="X", y="Y")
    assert [list(row.question.given) for row in rows if row.verdict != "right"] == [["W"]]
