import inspect
import pickle
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from pgmpy import inference
from pgmpy.base import DAG
from pgmpy.models import DiscreteBayesianNetwork, SEMGraph

import causalbridge as cb
from causalbridge_pgmpy import CausalInference
from tests.dropins.agreement import weights
from tests.support.simulated import linear_table

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

Library = inference.CausalInference


def dag(arrows, kind=DAG):
    """``"XM MY"`` is X -> M -> Y. U is latent."""
    return kind([tuple(arrow) for arrow in arrows.split()], latents=set(arrows) & {"U"})


def network(arrows, seed=0):
    model = dag(arrows, DiscreteBayesianNetwork)
    model.get_random_cpds(n_states=2, inplace=True, seed=seed)
    return model


def brute_force(model, variables, do, evidence):
    table = np.zeros((2,) * len(variables))
    for states in product(range(2), repeat=len(model)):
        row = dict(zip(model, states, strict=True))
        if (do | evidence).items() <= row.items():
            free = (cpd for cpd in model.cpds if cpd.variable not in do)
            chance = np.prod([cpd.values[tuple(row[n] for n in cpd.variables)] for cpd in free])
            table[tuple(row[name] for name in variables)] += chance
    return table / table.sum()


def test_every_public_method_has_the_librarys_signature():
    for name, method in inspect.getmembers(Library, inspect.isfunction):
        assert inspect.signature(getattr(CausalInference, name)) == inspect.signature(method)


@pytest.mark.parametrize(
    ("arrows", "method", "more", "right"),
    [
        ("XM MY", "is_valid_backdoor_adjustment_set", [["M"]], False),
        ("UX UY XY", "is_valid_backdoor_adjustment_set", [], False),
        ("ZX ZY XY", "is_valid_backdoor_adjustment_set", ["Z"], True),
        ("XM MY", "is_valid_adjustment_set", [["M"]], False),
        ("UX UM XM MY", "get_minimal_adjustment_set", [], None),
        ("ZX ZM XM MY", "get_minimal_adjustment_set", [], {"Z"}),
        ("YX", "get_minimal_adjustment_set", [], None),
        ("XY", "get_all_backdoor_adjustment_sets", [], frozenset()),
        ("XM MY AM AY", "get_all_frontdoor_adjustment_sets", [], frozenset([frozenset("AM")])),
        ("XM MY UX UY", "is_valid_frontdoor_adjustment_set", ["M"], True),
        ("XM MY XY", "is_valid_frontdoor_adjustment_set", ["M"], False),
        ("YX YM", "is_valid_frontdoor_adjustment_set", [], False),
        ("UX UY XY XD", "get_ivs", [], set()),
        ("ZX XM MY", "get_ivs", [], {"Z"}),
        ("XY XD AD", "get_conditional_ivs", [], [("D", set()), ("A", {"D"})]),
        ("WZ WY ZX XM MY UX UY", "get_total_conditional_ivs", [], [("Z", {"W"})]),
        ("ZX XY UX UY", "identification_method", [], {"instrumental variables": {"Z"}}),
    ],
)
def test_it_is_right_where_pgmpy_may_not_be(arrows, method, more, right, library_calls):
    ask = getattr(CausalInference(dag(arrows)), method)
    found, entered = library_calls(getattr(Library, method), lambda: ask("X", "Y", *more))
    assert found == right and type(found) is type(right)
    assert not entered or method == "identification_method"


@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_pgmpy_on_random_graphs(seed):
    model = DAG([(f"V{a}", f"V{b}") for b, a in np.argwhere(weights(seed, 7, degree=3))])
    mine, theirs = CausalInference(model), Library(model)
    for x, y in combinations(nx.topological_sort(model), 2):
        sets = mine.get_all_backdoor_adjustment_sets(x, y)
        assert sets == theirs.get_all_backdoor_adjustment_sets(x, y)
        a, b = (each.get_proper_backdoor_graph([x], [y]) for each in (mine, theirs))
        assert set(a.edges) == set(b.edges)
        assert theirs.is_valid_adjustment_set([x], [y], list(mine.get_minimal_adjustment_set(x, y)))


def test_it_keeps_pgmpys_refusals():
    asked = CausalInference(dag("UX UY XY"))
    with pytest.raises(ValueError, match="No valid adjustment set"):
        asked.get_all_backdoor_adjustment_sets("X", "Y")
    with pytest.raises(AssertionError, match="observed"):
        asked.get_all_backdoor_adjustment_sets("U", "Y")
    for method in asked.identification_method, asked.get_ivs, asked.get_minimal_adjustment_set:
        with pytest.raises(cb.BridgeError, match="'Q'"):
            method("Q", "Y")


def test_a_structural_equation_model(library_calls):
    arrows = [("W", "I"), ("I", "X"), ("X", "Y"), ("W", "Y"), ("L", "A"), ("L", "B"), ("L", "W")]
    model = SEMGraph(arrows, latents=["L"], err_corr=[("X", "Y")])
    mine, theirs = CausalInference(model), Library(model)
    assert mine.get_conditional_ivs("X", "Y") == theirs.get_conditional_ivs("X", "Y") != []
    assert mine.get_ivs("L", "W", {"L": "A"}) == theirs.get_ivs("L", "W", {"L": "A"}) == {"B"}
    assert library_calls(Library.get_ivs, lambda: mine.get_ivs("X", "Y", {"L": "A"}))[1]


def test_an_edit_in_place_is_seen_and_spares_the_model():
    asked = CausalInference(model := dag("XM MY"))
    assert asked.is_valid_frontdoor_adjustment_set("X", "Y", "M")
    assert asked.get_proper_backdoor_graph("X", "Y", inplace=True) is asked.dag
    assert not asked.is_valid_frontdoor_adjustment_set("X", "Y", "M")
    assert len(model.edges) == 2


@pytest.mark.parametrize(
    ("arrows", "variables", "options"),
    [
        ("ZX XY WY", ["Y"], {"do": {"X": 1}, "evidence": {"W": 1}}),
        ("YX", ["Y"], {"do": {"X": 1}}),
        ("UX UY XM MY", ["Y", "M"], {"do": {"X": 0}, "inference_algo": "bp"}),
        ("ZX ZY XM MY ZM", ["Y"], {"do": {"X": 0, "M": 1}}),
        ("ZX ZY XY YD", ["Y"], {"do": {"X": 0}, "evidence": {"D": 1}, "adjustment_set": {"Z"}}),
        ("ZX ZY XY", ["Z", "Y"], {"evidence": {"X": 1}, "show_progress": False}),
    ],
)
def test_a_query_is_exact(arrows, variables, options):
    model = network(arrows)
    before = pickle.dumps([cpd.values for cpd in model.cpds]), set(model.edges)
    found = CausalInference(model).query(variables, **options)
    right = brute_force(model, variables, options.get("do", {}), options.get("evidence", {}))
    assert found.variables == variables and np.allclose(found.values, right)
    assert (pickle.dumps([cpd.values for cpd in model.cpds]), set(model.edges)) == before


def test_a_query_uses_the_models_states_and_hands_over_what_it_lacks(library_calls):
    data = linear_table({("Z", "X"): 1, ("Z", "Y"): 1, ("X", "Y"): 1}, "ZXY", 300)
    model = dag("ZX ZY XY", DiscreteBayesianNetwork).fit(data.map(lambda v: "yn"[int(v < 0)]))
    for options, delegated in ({}, False), ({"adjustment_set": set()}, True), ({"joint": 1}, True):
        found, entered = library_calls(
            Library.query, lambda o=options: CausalInference(model).query(["Y"], {"X": "y"}, **o)
        )
        assert found == Library(model).query(["Y"], {"X": "y"}, **options) and entered == delegated
    with pytest.raises(cb.BridgeError, match="maybe"):
        CausalInference(model).query(["Y"], {"X": "maybe"})


@pytest.mark.parametrize(
    ("arrows", "order", "right"),
    [("XM MY XY", "XMY", 0.75), ("UX UY XM MY", "UXMY", 0.25), ("YX", "YX", 0)],
)
def test_the_effect_counts_each_path_once(arrows, order, right):
    data = linear_table(dict.fromkeys(map(tuple, arrows.split()), 0.5), order, 20_000)
    assert CausalInference(dag(arrows)).estimate_ate("X", "Y", data) == pytest.approx(
        right, abs=0.03
    )


def test_the_effect_along_one_edge_is_pgmpys():
    model = dag("AX AY XY")
    data = linear_table(dict.fromkeys(model.edges, 0.5), "AXY", 300)
    mine, theirs = CausalInference(model), Library(model)
    doses = data.assign(X=np.where(data.X > 0, 50, 10))
    grades = data.assign(X=data.X.round().astype(int).astype("category"))
    for table in data, data.round().astype(int), (data > 0).astype(int), doses, grades:
        expected = theirs.estimate_ate("X", "Y", table)
        assert mine.estimate_ate("X", "Y", table) == pytest.approx(expected)
    gaps = data.assign(Y=data.Y[1:])
    with pytest.raises(cb.DataError, match="missing"):
        mine.estimate_ate("X", "Y", gaps)
    expected = theirs.estimate_ate("X", "Y", gaps, missing="drop")
    assert mine.estimate_ate("X", "Y", gaps, missing="drop") == pytest.approx(expected)
    with pytest.raises(ValueError, match="estimator_type"):
        mine.estimate_ate("X", "Y", data, estimator_type="forest")


def test_the_strategy_chooses_the_sets():
    model = dag("AX AB BY XY")
    data = linear_table(dict.fromkeys(model.edges, 0.5), "ABXY", 300)
    each = [np.linalg.lstsq(data[["X", z]].assign(one=1), data.Y, rcond=None)[0][0] for z in "AB"]
    estimate = CausalInference(model).estimate_ate
    assert [estimate("X", "Y", data, frozenset(z)) for z in "AB"] == pytest.approx(each)
    assert estimate("X", "Y", data, "all") == pytest.approx(np.mean(each))
    with pytest.raises(cb.QueryError, match="no adjustment set"):
        estimate("X", "Y", data, frozenset())
