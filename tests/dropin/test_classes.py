"""A graph that stands for a class: an answer that holds in every member, or the edges in doubt."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import causalbridge as cb
from causalbridge_dowhy import CausalModel, identify_effect

pytestmark = pytest.mark.filterwarnings("ignore")

LINEAR = "backdoor.linear_regression"


@pytest.fixture(scope="module")
def data():
    """The collider at D orients every edge but A -- C."""
    a, b, c, d, e = np.random.default_rng(0).gamma(2, size=(5, 3000)) - 2
    c = 0.7 * a + c
    d = 0.6 * a + 0.6 * b + 0.5 * c + d
    return pd.DataFrame({"A": a, "B": b, "C": c, "D": d, "E": 0.8 * d - 1.5 * b + e})


def discovered(name, data):
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.FCMBased.lingam import DirectLiNGAM
    from causallearn.search.ScoreBased.GES import ges

    return {
        "pc": lambda: pc(data.to_numpy(), 0.01, show_progress=False),
        "ges": lambda: ges(data.to_numpy()),
        "fci": lambda: fci(data.to_numpy(), alpha=0.01, show_progress=False),
        "lingam": lambda: DirectLiNGAM().fit(data.to_numpy()),
        "ours": lambda: cb.discover(data),
    }[name]()


@pytest.mark.parametrize("name", ["pc", "ges", "fci", "lingam", "ours"])
def test_a_discovery_result_goes_in_as_it_is(name, data):
    result = discovered(name, data)
    model = CausalModel(data, "D", "E", graph=result)
    estimand = model.identify_effect()
    assert estimand.get_backdoor_variables() == ["B"]
    assert identify_effect(result, "D", "E", list(data)).get_backdoor_variables() == ["B"]
    for method in LINEAR, None:
        estimate = model.estimate_effect(estimand, method)
        assert estimate.value == approx(0.8, abs=0.1)
    again = model.refute_estimate(estimand, estimate, "random_common_cause", num_simulations=2)
    assert again.new_effect == approx(0.8, abs=0.1)


@pytest.mark.parametrize(
    ("name", "edge"), [("pc", "A -- C"), ("ges", "A -- C"), ("fci", "A o-o C")]
)
def test_an_effect_that_the_class_leaves_open_names_the_edges(name, edge, data):
    model = CausalModel(data, "A", "C", graph=discovered(name, data))
    estimand = model.identify_effect()
    assert edge in str(estimand)
    for method in LINEAR, None, "iv.instrumental_variable":
        with pytest.raises(cb.NotIdentifiable, match=edge):
            model.estimate_effect(estimand, method)


def test_a_set_is_given_only_if_it_holds_in_every_member(data):
    cpdag = cb.cpdag("A -> C -> D -> E; A -> D; B -> D; B -> E")
    for x in data:
        for y in data.columns.drop(x):
            estimand = identify_effect(cpdag, x, y)
            for member in cb.dags(cpdag):
                if estimand.no_directed_path:
                    assert y not in member.descendants(x)
                elif estimand.estimands["backdoor"] is not None:
                    assert cb.is_adjustment_set(member, x, y, estimand.get_backdoor_variables())


def test_a_hand_written_graph_keeps_names_like_x1():
    import networkx as nx

    data = pd.DataFrame(0.0, range(2), ["X2", "X3", "id"])
    model = CausalModel(data, "X2", "X3", nx.DiGraph([("X1", "X2"), ("X1", "X3"), ("X2", "X3")]))
    assert model.graph.latents == {"X1"}


@pytest.mark.parametrize(
    "names", [["X2", "X1", "X3", "X4", "X5"], ["X2", "X1", "C", "D", "E", "id"]]
)
def test_nodes_named_by_place_are_not_matched_by_name(names, data):
    table = data.assign(id=0).iloc[:, : len(names)].set_axis(names, axis=1)
    with pytest.raises(cb.DataError, match="by their places"):
        CausalModel(table, "X1", "X2", graph=discovered("pc", data))
