import inspect
import pickle
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.FCMBased import lingam
from causallearn.search.ScoreBased.GES import ges
from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

import causalbridge as cb
import causalbridge_causallearn as ours
from tests.dropins.agreement import arrows_of, has_cycle, simulate, weights
from tests.support.simulated import linear_table

DATA, SKEWED, COUNTS = (
    simulate(1, 6),
    simulate(1, 5, kind="laplace"),
    simulate(1, 5, kind="discrete"),
)
SMALL = simulate(1, 3, 60)
GAPS = np.where(np.random.default_rng(0).random(DATA.shape) < 0.02, np.nan, DATA)
NAMES = list("fedcba")
X1, X2, X3, X4, X5, X6 = (GraphNode(f"X{k}") for k in range(1, 7))
THEIRS = {"pc": pc, "fci": fci, "ges": ges}


def tiers(*groups):
    known = BackgroundKnowledge()
    for tier, group in enumerate(groups):
        for node in group:
            known.add_node_to_tier(node, tier)
    return known


def marks(result):
    graph = result["G"] if isinstance(result, dict) else getattr(result, "G", None) or result[0]
    return [node.get_name() for node in graph.nodes], graph.graph.tolist()


def table(arrows, order):
    return linear_table(dict.fromkeys(map(tuple, arrows.split()), 0.7), order, 3000).to_numpy()


@pytest.mark.parametrize("name", ours.__all__)
def test_the_signatures_are_the_librarys(name):
    mine, theirs = getattr(ours, name), THEIRS.get(name) or getattr(lingam, name)
    assert inspect.signature(mine) == inspect.signature(theirs)
    assert pickle.loads(pickle.dumps(mine)) is mine


NATIVE = [
    ("pc", DATA, {"alpha": 0.3, "show_progress": False}),
    ("pc", DATA, {"node_names": NAMES, "max_k": 0}),
    *(("pc", DATA, {"uc_rule": r, "uc_priority": p}) for r in (0, 1) for p in (-1, 0, 2, 3, 4)),
    ("pc", COUNTS, {"indep_test": "chisq"}),
    ("pc", COUNTS, {"indep_test": "gsq"}),
    ("pc", COUNTS, {}),
    ("pc", GAPS, {"indep_test": "mv_fisherz"}),
    ("pc", DATA, {"background_knowledge": tiers([X2, X4], [X1, X6])}),
    (
        "pc",
        DATA,
        {"background_knowledge": BackgroundKnowledge().add_required_by_pattern("X1", "X")},
    ),
    ("fci", DATA, {"alpha": 0.01, "node_names": NAMES, "show_progress": False}),
    ("fci", table("AC BC CD", "ABCD"), {"depth": 1}),
    ("fci", COUNTS[:, :4], {"independence_test_method": "gsq"}),
    ("ges", DATA, {"lambda_value": 20, "node_names": NAMES}),
    ("ges", DATA, {"parameters": {"lambda_value": 20}, "score_func": "local_score_BIC_from_cov"}),
    ("ges", COUNTS, {"score_func": "local_score_BDeu"}),
]
DELEGATED = [
    ("pc", SMALL, {"indep_test": "kci", "max_k": 0}),
    ("pc", SMALL, {"stable": False}),
    ("pc", SMALL, {"uc_rule": 2}),
    ("pc", SMALL, {"uc_priority": 1}),
    ("pc", SMALL, {"mvpc": True}),
    ("pc", SMALL, {"correction_name": "MV_Crtn_Fisher_Z2"}),
    ("pc", SMALL, {"verbose": True}),
    ("pc", SMALL, {"cache_path": None}),
    ("fci", SMALL, {"independence_test_method": "kci", "depth": 0}),
    ("fci", SMALL, {"max_path_length": 2}),
    ("fci", SMALL, {"verbose": True}),
    ("fci", SMALL, {"cache_path": None}),
    ("ges", SMALL, {"score_func": "local_score_BIC_from_cov_deterministic"}),
    ("ges", SMALL, {"maxP": 1}),
    ("ges", SMALL, {"parameters": {"kfold": 2}}),
    ("ges", None, {"cov": np.cov(SMALL.T), "n": 60}),
]


@pytest.mark.parametrize(
    ("name", "data", "options", "delegated"),
    [(*case, False) for case in NATIVE] + [(*case, True) for case in DELEGATED],
)
def test_each_option_gives_the_librarys_graph(name, data, options, delegated, library_calls):
    before, job = pickle.dumps(data), partial(getattr(ours, name), data, **options)
    job()  # Whatever must be compiled is compiled before the calls are watched.
    result, entered = library_calls(THEIRS[name], job)
    assert entered == delegated
    assert marks(result) == marks(THEIRS[name](data, **options))
    assert pickle.dumps(data) == before


@pytest.mark.parametrize("name", THEIRS)
def test_those_cases_try_every_parameter(name):
    tried = {option for case in NATIVE + DELEGATED if case[0] == name for option in case[2]}
    untried = set(list(inspect.signature(THEIRS[name]).parameters)[1:]) - tried - {"kwargs"}
    assert untried == ({"background_knowledge"} if name == "fci" else set())  # Tested below.


@pytest.mark.parametrize("seed", range(6))
def test_the_causal_graph_is_the_librarys(seed):
    data = simulate(seed, 12, 300)
    mine, theirs = ours.pc(data), pc(data, show_progress=False)
    assert type(mine) is type(theirs) and vars(mine).keys() == vars(theirs).keys()
    assert vars(mine.G).keys() == vars(theirs.G).keys()
    assert mine.G == theirs.G or has_cycle(arrows_of(theirs.G.graph))
    for a, b in zip(mine.sepset.flat, theirs.sepset.flat, strict=True):
        assert (a and list(map(set, a))) == (b and list(map(set, b)))
    assert mine.ci_test(0, 1, [2]) == theirs.ci_test(0, 1, [2])
    mine.to_nx_graph()
    assert mine.labels == {k: f"X{k + 1}" for k in range(12)}
    arrows = nx.DiGraph(mine.find_fully_directed())
    for a in arrows:
        below = {b for b in arrows if mine.G.is_ancestor_of(mine.G.nodes[a], mine.G.nodes[b])}
        assert below == nx.descendants(arrows, a) | {a}


def exact(model, rows=200):
    """Data whose covariance is exactly the model's, so that each test is an oracle."""
    noise = np.random.default_rng(0).normal(size=(rows, len(model)))
    noise = np.linalg.qr(noise - noise.mean(axis=0))[0]
    return np.linalg.solve(np.eye(len(model)) - model, noise.T).T


@pytest.mark.parametrize("seed", range(30))
def test_exact_data_give_the_true_class(seed):
    model, names = weights(seed, 9, degree=3), [f"X{k + 1}" for k in range(9)]
    truth = cb.Graph([(names[a], names[b]) for b, a in np.argwhere(model)], names)
    data, alpha = exact(model), 1 - 1e-6
    assert set(cb.graph(ours.pc(data, alpha)).edges) == set(cb.cpdag(truth).edges)
    found = cb.graph(ours.fci(data[:, :7], alpha=alpha)[0])
    assert set(found.edges) == set(cb.pag(truth.replace(latents=names[7:])).edges)


def test_no_cycle_comes_out_of_noisy_data():
    for seed in range(40):
        data = np.random.default_rng(seed).normal(size=(30, 10))
        for priority in 0, 2, 3:
            assert not has_cycle(arrows_of(ours.pc(data, 0.6, uc_priority=priority).G.graph))


def test_knowledge_brings_in_meeks_fourth_rule():
    data = table("AB AD BD AC DC", "ABDC")
    known = BackgroundKnowledge().add_required_by_node(X2, X3)
    assert ours.pc(data, 0.001, background_knowledge=known).is_fully_directed(0, 3)
    assert pc(data, 0.001, background_knowledge=known).is_undirected(0, 3)


def test_a_pair_held_apart_makes_no_false_collider():
    known = tiers([X1, X3]).forbid_within_tier(0)
    assert not ours.pc(table("AB BC", "ABC"), background_knowledge=known).find_fully_directed()


def test_fci_annotates_edges_and_takes_knowledge():
    data = table("AC BC CD", "ABCD")
    mine, theirs = ours.fci(data), fci(data)
    assert [(str(e), e.properties) for e in mine[1]] == [(str(e), e.properties) for e in theirs[1]]
    assert mine[0].pag and mine[0].nodes[2].get_attribute("id") == 2
    pair = table("AB", "ABC")
    assert list(map(str, ours.fci(pair, background_knowledge=tiers([X1], [X2]))[1])) == [
        "X1 o-> X2"
    ]
    known = BackgroundKnowledge().add_required_by_node(X1, X2).add_required_by_node(X1, X3)
    assert list(map(str, ours.fci(pair, background_knowledge=known)[1])) == ["X1 --> X2"]


@pytest.mark.parametrize(("data", "score"), [(simulate(3, 9), "BIC"), (COUNTS, "BDeu")])
def test_the_record_of_ges_can_be_replayed(data, score):
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.search.ScoreBased.GES import dag2cpdag, delete, insert, pdag2dag

    mine, theirs = (search(data, f"local_score_{score}") for search in (ours.ges, ges))
    assert mine.keys() == theirs.keys() and mine["score"] == pytest.approx(theirs["score"])
    graph = GeneralGraph(mine["G"].nodes)
    for phase, move in ("1", insert), ("2", delete):
        for update, after in zip(mine[f"update{phase}"], mine[f"G_step{phase}"], strict=True):
            graph = dag2cpdag(pdag2dag(move(graph, *update)))
            assert graph == after
    assert graph == mine["G"] == theirs["G"]


PATHS = np.full((5, 5), -1)
PATHS[0, 1:], PATHS[2, 3] = 0, 1


@pytest.mark.parametrize(
    ("name", "options", "delegated"),
    [
        ("DirectLiNGAM", {"random_state": 3}, False),
        ("DirectLiNGAM", {"prior_knowledge": PATHS}, False),
        ("DirectLiNGAM", {"prior_knowledge": PATHS, "apply_prior_knowledge_softly": True}, True),
        ("DirectLiNGAM", {"measure": "kernel"}, True),
        ("ICALiNGAM", {"random_state": 3}, False),
        ("ICALiNGAM", {"random_state": 3, "max_iter": 200}, True),
    ],
)
def test_lingam_gives_the_librarys_weights(name, options, delegated, library_calls):
    data, theirs = SKEWED[:40] if delegated else SKEWED, getattr(lingam, name)
    mine, entered = library_calls(theirs.fit, lambda: getattr(ours, name)(**options).fit(data))
    assert entered == delegated and isinstance(mine, theirs)
    expected = theirs(**options).fit(data)
    if name == "DirectLiNGAM":
        assert mine.causal_order_ == expected.causal_order_
    expected._causal_order = mine.causal_order_
    expected._estimate_adjacency_matrix(data, options.get("prior_knowledge"))
    assert np.allclose(mine.adjacency_matrix_, expected.adjacency_matrix_)


def test_the_bootstrap_keeps_the_knowledge_in_every_resample():
    model = ours.DirectLiNGAM(prior_knowledge=PATHS)
    result = model.bootstrap(SKEWED, 3)
    assert result.adjacency_matrices_.shape == (3, 5, 5)
    assert model.causal_order_[0] == 0 and model.causal_order_.index(3) < model.causal_order_.index(
        2
    )
    data = linear_table({("A", "B"): 2, ("B", "C"): 3}, "ABC", 2000, "uniform")
    assert ours.ICALiNGAM().fit(data).estimate_total_effect(data, 0, 2) == pytest.approx(6, abs=0.2)


SEARCHES = [ours.pc, ours.fci, ours.ges, ours.DirectLiNGAM().fit, ours.ICALiNGAM().fit]


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    ("column", "cause"),
    [(DATA[:, 0] * 0, "constant"), (DATA[:, :2].sum(axis=1), "collinear"), (GAPS[:, 0], "missing")],
)
def test_bad_data_is_refused_by_name(search, column, cause):
    data = np.column_stack([DATA[:, cause == "missing" :], column])
    with pytest.raises(cb.DataError, match=cause) as error:
        search(data)
    assert f"X{data.shape[1]}" in str(error.value)


def test_a_data_frame_is_read_by_place():
    assert ours.pc(pd.DataFrame(DATA, columns=NAMES)).G == ours.pc(DATA).G


def test_a_cycle_of_required_edges_is_refused():
    known = BackgroundKnowledge()
    for a, b in (X1, X2), (X2, X3), (X3, X1):
        known.add_required_by_node(a, b)
    with pytest.raises(cb.QueryError, match="both requires and rules out"):
        ours.pc(DATA, background_knowledge=known)
