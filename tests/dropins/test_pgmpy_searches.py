import inspect
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from pgmpy import causal_discovery, ci_tests, estimators
from pgmpy.causal_discovery import ExpertKnowledge
from pgmpy.independencies import Independencies
from pgmpy.structure_score import BICGauss
from sklearn.base import clone

import causalbridge as cb
import causalbridge_pgmpy as ours
from causalbridge.dropin import checked
from causalbridge_pgmpy import estimators as older
from causalbridge_pgmpy.dropin.covered import TESTS
from tests.dropins.agreement import frame, simulate

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

DATA, COUNTS = frame(simulate(1, 5)), frame(simulate(1, 5, kind="discrete"))
SMALL = frame(simulate(1, 3, 100))
MIXED = SMALL.assign(V0=np.where(SMALL.V0 > 0, "high", "low"))
KNOWN = {"required_edges": [("V0", "V1")], "forbidden_edges": [("V2", "V3"), ("V0", "V4")]}


def content(graph):
    return type(graph), set(graph), set(graph.edges), getattr(graph, "directed_edges", None)


def test_importing_the_plugins_loads_no_library():
    code = (
        "import sys, causalbridge_pgmpy, causalbridge_causallearn\n"
        "assert not {'pgmpy', 'causallearn', 'pandas', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


@pytest.mark.parametrize("name", ["PC", "GES"])
def test_the_signatures_are_the_librarys(name):
    for mine, theirs, method in (ours, causal_discovery, "fit"), (older, estimators, "estimate"):
        mine, theirs = getattr(mine, name), getattr(theirs, name)
        assert inspect.signature(getattr(mine, method)) == inspect.signature(
            getattr(theirs, method)
        )
        a, b = (inspect.signature(kind).parameters.values() for kind in (mine, theirs))
        assert [(p.name, p.default, p.kind) for p in a] == [(p.name, p.default, p.kind) for p in b]


NATIVE = [
    ("PC", DATA, {"variant": "stable", "significance_level": 0.2, "n_jobs": 1}),
    ("PC", DATA, {"max_cond_vars": 0, "show_progress": False}),
    ("PC", DATA, {"return_type": "dag", "ci_test": "fisher_z"}),
    ("PC", DATA, {"orient_rule": "pvalue"}),
    ("PC", DATA, {"expert_knowledge": ExpertKnowledge(**KNOWN)}),
    ("PC", DATA.to_numpy(), {}),
    ("PC", DATA.set_axis(range(5), axis=1), {}),
    ("PC", COUNTS, {}),
    ("PC", COUNTS.astype(int), {"ci_test": "g_sq"}),
    ("GES", DATA, {"min_improvement": 100}),
    ("GES", DATA, {"scoring_method": "aic-g", "return_type": "dag"}),
    *(("GES", COUNTS, {"scoring_method": name}) for name in (None, "aic-d", "BDeu")),
]
DELEGATED = [
    ("PC", SMALL, {"variant": "orig"}),
    ("PC", SMALL, {"ci_test": ci_tests.Pearsonr(SMALL)}),
    ("PC", SMALL, {"orient_rule": "effect"}),
    ("PC", SMALL, {"enforce_expert_knowledge": True}),
    ("PC", SMALL, {"expert_knowledge": ExpertKnowledge(temporal_order=[["V1"], ["V0", "V2"]])}),
    ("PC", SMALL, {"expert_knowledge": ExpertKnowledge(search_space=[("V0", "V1")])}),
    ("GES", SMALL, {"scoring_method": BICGauss(SMALL)}),
    ("GES", MIXED[["V0", "V1"]], {}),
]


@pytest.mark.parametrize(
    ("name", "data", "options", "delegated"),
    [(*case, False) for case in NATIVE] + [(*case, True) for case in DELEGATED],
)
def test_each_option_gives_the_librarys_fit(name, data, options, delegated, library_calls):
    kind, before = getattr(causal_discovery, name), pickle.dumps(data)
    mine = getattr(ours, name)(**options).fit(data)
    assert library_calls(kind._fit, lambda: mine.fit(data)) == (mine, delegated)
    theirs = kind(**options).fit(data)
    assert content(mine.causal_graph_) == content(theirs.causal_graph_)
    assert vars(mine).keys() == vars(theirs).keys()
    labels = list(mine.causal_graph_)
    assert mine.adjacency_matrix_.equals(theirs.adjacency_matrix_.loc[labels, labels])
    if name == "PC":
        assert content(mine.skeleton_) == content(theirs.skeleton_)
        assert mine.separating_sets_ == theirs.separating_sets_
        assert type(mine.ci_test_) is type(theirs.ci_test_)
    assert pickle.dumps(data) == before


@pytest.mark.parametrize("name", ["PC", "GES"])
def test_those_cases_try_every_parameter(name):
    tried = {option for case in NATIVE + DELEGATED if case[0] == name for option in case[2]}
    assert tried == set(getattr(causal_discovery, name)().get_params())


@pytest.mark.parametrize("name", TESTS)
def test_the_p_values_are_pgmpys(name):
    kind, theirs = TESTS[name]
    discrete = kind.name != "fisher-z"
    data = COUNTS if discrete else DATA.head(40) + 5
    test = kind(checked(data, list(data), categories=discrete))
    for given in [], [2], [1], [2, 3]:
        expected = getattr(ci_tests, theirs)(data).run_test("V0", "V4", [f"V{k}" for k in given])
        found = test.many(np.array([0]), np.array([4]), np.array([given], dtype=int))
        assert found[0] == pytest.approx(expected[1])


def test_they_are_scikit_learn_estimators():
    model = ours.PC("stable", significance_level=0.05)
    copy = clone(model).set_params(return_type="dag").fit(DATA)
    assert type(copy) is ours.PC and copy.variant == "stable" and copy.significance_level == 0.05
    assert list(copy.feature_names_in_) == list(DATA) and copy.n_features_in_ == 5
    assert pickle.loads(pickle.dumps(copy)).score(true_graph=copy.causal_graph_) == 0


def test_the_older_style_works_from_either_import(library_calls):
    for module in older, ours:
        for name in "PC", "GES":
            theirs = getattr(estimators, name)
            found, entered = library_calls(theirs.estimate, getattr(module, name)(DATA).estimate)
            assert content(found) == content(getattr(ours, name)().fit(DATA).causal_graph_)
            assert not entered
    skeleton, sets = ours.PC(data=COUNTS).estimate(return_type="skeleton")
    expected = estimators.PC(COUNTS).estimate(return_type="skeleton", n_jobs=1)
    assert content(skeleton) == content(expected[0]) and sets.keys() == expected[1].keys()
    assert content(older.PC(COUNTS).build_skeleton()[0]) == content(skeleton)


def test_the_older_style_hands_over_what_it_lacks(library_calls):
    facts = Independencies(["A", "B"], ["A", "D", "C"], ["B", "D", "C"])
    for estimator, options in (
        (ours.PC(independencies=facts), {"ci_test": "independence_match", "variant": "stable"}),
        (older.PC(SMALL), {"variant": "orig"}),
        (older.PC(SMALL), {"variant": "stable", "ci_test": lambda *_, **__: True}),
        (older.PC(SMALL), {"variant": "stable", "enforce_expert_knowledge": True}),
        (older.PC(SMALL), {"variant": "stable", "boolean": True}),
        (older.GES(SMALL), {"debug": True}),
        (older.GES(COUNTS[["V0", "V1"]]), {"scoring_method": "k2"}),
    ):
        theirs = type(estimator).__base__.estimate
        assert library_calls(theirs, lambda e=estimator, o=options: e.estimate(**o))[1]


def test_the_older_pc_is_not_misled_by_a_mean():
    assert content(older.PC(DATA.add([9, -9, 5, 0, 20])).estimate()) == content(
        older.PC(DATA).estimate()
    )


def test_a_dag_has_no_cycle_even_when_none_fits():
    for seed in range(30):
        noise = frame(np.random.default_rng(seed).normal(size=(30, 9)))
        model = ours.PC(significance_level=0.6, return_type="dag").fit(noise)
        assert nx.is_directed_acyclic_graph(model.causal_graph_)
        assert nx.utils.edges_equal(nx.Graph(model.causal_graph_).edges, model.skeleton_.edges)


def test_ges_takes_any_column_name():
    assert "a b" in ours.GES().fit(DATA.rename(columns={"V0": "a b"})).causal_graph_


@pytest.mark.parametrize("kind", [ours.PC, ours.GES])
def test_bad_data_is_refused_by_name(kind):
    for column, cause in (
        (1.0, "constant"),
        (DATA.V0 + DATA.V1, "collinear"),
        (DATA.V0[:-1] ** 3, "missing"),
    ):
        older = [] if cause == "missing" else [lambda data: kind(data).estimate()]
        for run in kind().fit, *older:
            with pytest.raises(cb.DataError, match=f"{cause}.*'bad'|'bad'.*{cause}"):
                run(DATA.assign(bad=column))


def test_the_older_pc_leaves_missing_values_to_pgmpy():
    data = (DATA.iloc[:, :3] > 0).astype(float)
    data.iloc[::7, 0] = None
    options = {"ci_test": "chi_square", "n_jobs": 1, "show_progress": False}
    found, theirs = (kind(data).estimate(**options) for kind in (ours.PC, estimators.PC))
    assert set(found.edges) == set(theirs.edges)
