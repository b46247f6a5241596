"""Estimates on a class: one if the class settles the effect, and otherwise each possible one."""

import json
import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb

FIVE = "A -- C; A -> D; B -> D; C -> D; E"


def simulate(weights, rows=20_000, uniform=False):
    """A linear model. The edges come in causal order."""
    rng, columns = np.random.default_rng(0), {}
    for name in dict.fromkeys(name for edge in weights for name in edge):
        columns[name] = rng.uniform(-2, 2, rows) if uniform else rng.normal(size=rows)
    for (cause, effect), weight in weights.items():
        columns[effect] = columns[effect] + weight * columns[cause]
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def five():
    data = simulate({"AC": 0.7, "AD": 0.6, "BD": 0.6, "CD": 0.5}, uniform=True)
    return data.assign(E=np.random.default_rng(1).uniform(size=len(data)))


def test_a_settled_effect_is_estimated(five):
    result = cb.estimate(FIVE, five, "B", "D")
    assert result.value == pytest.approx(0.6, abs=0.03)
    assert cb.possible_effects(FIVE, five, "B", "D").values == (result.value,)
    assert cb.estimate(FIVE, five, ["A", "C"], "D", "linear").value == pytest.approx(1.1, abs=0.03)
    assert cb.estimate(FIVE, five, "D", "A").value == 0
    assert cb.compare_estimates(FIVE, five, "B", "D", "linear").agree


@pytest.mark.parametrize("options", [{}, {"adjust": "A"}, {"adjust": []}, {"method": "linear"}])
def test_an_unsettled_effect_raises_with_its_edges(five, options):
    with pytest.raises(cb.NotIdentifiable, match="direction of A -- C"):
        cb.estimate(FIVE, five, "C", "D", **options)


def test_a_modifier_that_the_treatment_may_affect_is_refused(five):
    graph = cb.graph(FIVE).add([("B", "--", "E")])
    with pytest.raises(cb.NotIdentifiable, match="may affect the effect modifier E"):
        cb.estimate(graph, five, "B", "D", modifiers="E")


def test_each_possible_effect_comes_with_its_arrows(five):
    found = cb.possible_effects(FIVE, five, "A", "D", "linear")
    assert [each.orientations for each in found] == [(("C", "->", "A"),), (("A", "->", "C"),)]
    assert found.bounds == pytest.approx((0.6, 0.95), abs=0.03)
    assert found[1].interval[0] < 0.95 < found[1].interval[1]
    assert found.edges == (("A", "--", "C"),)
    assert "settle the direction of A -- C" in str(found)
    assert len(json.loads(json.dumps(found.to_dict(), allow_nan=False))["effects"]) == 2
    for each in found:
        graph = cb.graph(FIVE).orient(*each.orientations[0][::2])
        assert cb.estimate(graph, five, "A", "D", "linear").value == each.value


def test_no_effect_is_one_of_the_possibilities(five):
    assert cb.possible_effects(FIVE, five, "A", "C").values == pytest.approx((0, 0.7), abs=0.03)


def test_the_class_is_not_listed():
    data = simulate({(0, 1): 1, (1, 2): 1}, 500)
    clique = [(a, "--", b) for a, b in combinations(range(2, 40), 2)]
    data = data.reindex(columns=range(40), fill_value=0.0)
    found = cb.possible_effects([(0, "--", 1), (1, "--", 2), *clique], data, 0, 2, "linear")
    assert len(found) == 2
    assert sum(cb.count_dags(each.graph) for each in found) > 10**44


def test_too_many_cases_are_refused_with_the_edges():
    clique = [(a, "--", b) for a, b in combinations(range(15), 2)]
    with pytest.raises(cb.LimitError, match="0 -- 1, 0 -- 2"):
        cb.possible_effects(clique, np.random.default_rng(0).normal(size=(50, 15)), 0, 1)


def test_a_case_that_a_latent_node_spoils_has_no_value(five):
    found = cb.possible_effects(FIVE, five.drop(columns="A"), "C", "D", "linear")
    assert found[0].orientations == (("C", "->", "A"),)
    assert math.isnan(found[1].value) and found[1].estimate is None
    assert found.bounds == (-math.inf, math.inf)
    assert "not identifiable if A -> C" in str(found)


def test_a_pag_is_estimated_only_where_no_confounder_can_hide():
    weights = {"IX": 1, "JX": 1, "UX": 1, "XM": 0.8, "VM": 1, "VW": 1, "UW": 1, "MY": 0.5, "WY": 1}
    data = simulate(weights).drop(columns=["U", "V"])
    graph = cb.pag(cb.graph(list(map(tuple, weights)), latents=["U", "V"]))
    assert cb.estimate(graph, data, "M", "Y", "linear").value == pytest.approx(0.5, abs=0.03)
    assert cb.estimate(graph, data, "Y", "X").value == 0
    with pytest.raises(cb.NotIdentifiable, match="closes the path X <-> W <-> M -> Y"):
        cb.estimate(graph, data, "X", "Y")
    for ask in (cb.estimate, cb.possible_effects):
        with pytest.raises(cb.NotIdentifiable, match="hidden confounder at I o-> X"):
            ask(graph, data, "I", "Y")


def test_results_of_causal_learn_go_in_directly(five):
    pytest.importorskip("causallearn")
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.FCMBased.lingam import DirectLiNGAM
    from causallearn.search.ScoreBased.GES import ges

    data = five.head(3000)
    values = data.to_numpy()
    for result in (pc(values, 0.01, show_progress=False), ges(values)):
        assert cb.estimate(result, data, "B", "D", "linear").value == pytest.approx(0.6, abs=0.06)
        assert cb.possible_effects(result, data, "A", "D", "linear").edges == (("A", "--", "C"),)
        with pytest.raises(cb.NotIdentifiable, match="A -- C"):
            cb.estimate(result, data, "A", "D")
    with pytest.raises(cb.NotIdentifiable, match="B o-> D"):
        cb.estimate(fci(values, alpha=0.01, show_progress=False), data, "B", "D")
    lingam = DirectLiNGAM().fit(values)
    assert cb.estimate(lingam, data, "A", "D", "linear").value == pytest.approx(0.95, abs=0.06)


def test_a_graph_of_our_own_keeps_its_names(five):
    with pytest.raises(cb.QueryError, match="no node 'A'"):
        cb.estimate(cb.graph("X1 -> X2"), five[["A", "C"]], "A", "C")
