"""Graphs and results of the real libraries, both ways."""

import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import causalbridge as cb
from tests.support.random_graphs import mixed_bag, random_graph

AWKWARD = [1, 20, "a b", 'q"t', "é", "教育", "1"]


def any_graph(rng, kinds):
    causal = mixed_bag(rng)
    dag = random_graph(rng, latents=0.2)
    pattern = cb.cpdag(dag)
    graph = {
        "causal": causal,
        "cpdag": pattern,
        "pdag": dag.replace(
            edges=[(a, rng.choice(["->", "--"]), b) for a, _, b in dag.edges], kind="pdag"
        ),
        "mag": cb.mag(causal),
        "pag": cb.pag(causal),
    }[rng.choice(kinds)]
    x, y = rng.sample(graph.observed, 2)
    marked = graph.replace(
        treatments=x,
        outcomes=y,
        adjusted=rng.sample(graph.nodes, 1),
        selected=rng.sample(graph.nodes, 1),
        positions={name: (rng.random(), -1.0) for name in graph.nodes[1:]},
    )
    return marked.rename(dict(zip(graph.nodes, rng.sample(AWKWARD, 7), strict=False)))


@pytest.mark.parametrize("library", ["pgmpy", "dowhy", "causal-learn", "networkx"])
def test_round_trips_lose_nothing(library):
    kinds = (
        ["causal"] if library == "dowhy" else ["causal", "causal", "cpdag", "pdag", "mag", "pag"]
    )
    for seed in range(300):
        graph = any_graph(random.Random(seed), kinds)
        back = cb.graph(cb.convert(graph, library))
        assert (back, back.positions) == (graph, graph.positions)


def test_a_loss_is_listed():
    with pytest.raises(cb.LossError, match="A -- B"):
        cb.convert("A -- B; B -> C <- D", "dowhy")
    kept = cb.convert("A -- B; B -> C <- D", "dowhy", allow_loss=True)
    assert set(kept.edges) == {("B", "C"), ("D", "C")}
    with pytest.raises(cb.BackendError, match="Did you mean 'pgmpy'"):
        cb.convert("A -> B", "pgmp")


def test_each_library_understands_what_it_is_given():
    from dowhy import CausalModel

    graph = cb.graph("U -> X -> M -> Y; U -> Y", nodes="I", latents="U")
    pgmpy = cb.convert(graph, "pgmpy")
    assert (type(pgmpy).__name__, pgmpy.latents, "I" in pgmpy) == ("DAG", {"U"}, True)

    learn = cb.convert(graph, "causal-learn")
    u, x, y = map(learn.get_node, "UXY")
    assert learn.is_parent_of(u, x)
    assert learn.is_ancestor_of(x, y)
    assert not learn.is_ancestor_of(y, x)

    data = pd.DataFrame(0.0, range(2), list("XMYI"))
    model = CausalModel(data, "X", "Y", graph=cb.convert(graph.latent_projection(), "dowhy"))
    estimand = model.identify_effect()
    assert (estimand.estimands["backdoor"], estimand.get_frontdoor_variables()) == (None, ["M"])
    assert cb.graph(model) == graph.latent_projection().replace(treatments="X", outcomes="Y")


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    a, b, noise, more = rng.uniform(-1, 1, (4, 2000))
    return pd.DataFrame({"A": a, "B": b, "C": (c := a + b + noise), "D": c + more})


TRUTH = "A -> C <- B; C -> D"


def test_results_of_causal_learn(data):
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.FCMBased.lingam import DirectLiNGAM
    from causallearn.search.ScoreBased.GES import ges

    values, names, quiet = data.to_numpy(), list(data), {"show_progress": False}
    assert cb.graph(pc(values, node_names=names, **quiet)) == cb.cpdag(TRUTH)
    assert cb.graph(pc(values, **quiet), nodes=names) == cb.cpdag(TRUTH)
    assert cb.graph(pc(values, **quiet)).nodes == ("X1", "X2", "X3", "X4")
    assert cb.graph(fci(values, **quiet), nodes=names) == cb.pag(TRUTH)
    assert set(cb.graph(ges(values), nodes=names).edges) == set(cb.cpdag(TRUTH).edges)
    model = DirectLiNGAM()
    with pytest.raises(cb.GraphError, match="Fit it first"):
        cb.graph(model)
    model.fit(values)
    assert cb.graph(model, nodes=names) == cb.graph(TRUTH)


def test_results_and_models_of_pgmpy(data):
    from pgmpy.base import UndirectedGraph
    from pgmpy.causal_discovery import PC
    from pgmpy.identification import Adjustment
    from pgmpy.inference import CausalInference
    from pgmpy.models import DiscreteBayesianNetwork, DynamicBayesianNetwork, SEMGraph

    fitted = PC(ci_test="pearsonr", return_type="pdag", show_progress=False).fit(data)
    assert cb.graph(fitted) == cb.graph(fitted.causal_graph_) == cb.cpdag(TRUTH)
    network = DiscreteBayesianNetwork([("U", "A")], latents={"U"})
    assert (
        cb.graph(network) == cb.graph(CausalInference(network)) == cb.graph("U -> A", latents="U")
    )
    marked = cb.graph("X <- Z -> Y; X -> Y", treatments="X", outcomes="Y")
    assert cb.graph(Adjustment().identify(cb.convert(marked, "pgmpy"))).adjusted == {"Z"}
    assert cb.graph(SEMGraph([("A", "B")], err_corr=[("A", "B")])) == cb.graph("A -> B; A <-> B")
    assert cb.graph(UndirectedGraph([("A", "B")])) == cb.graph("A -- B")
    assert cb.graph(DynamicBayesianNetwork([(("A", 0), ("A", 1))])) == cb.graph("A_0 -> A_1")


def test_models_of_dowhy():
    from dowhy import gcm

    assert cb.graph(gcm.StructuralCausalModel(nx.DiGraph([("A", "B")]))) == cb.graph("A -> B")


def test_clashing_colliders_of_causal_learn_are_not_read_as_confounding():
    from causallearn.search.ConstraintBased.PC import pc

    a, b, c, d, hidden = np.random.default_rng(0).normal(size=(5, 2000))
    values = np.column_stack([a, a + hidden + b, d + hidden + c, d])
    with pytest.raises(cb.GraphError, match="another uc_priority"):
        cb.graph(pc(values, uc_priority=1, show_progress=False))
