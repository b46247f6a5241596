"""networkx graphs and adjacency matrices."""

import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from causalbridge import FormatError, Graph, GraphError, LossError, from_matrix, to_matrix
from causalbridge.formats.networkx import from_networkx, to_networkx
from causalbridge.graph.kinds import MARKS
from tests.formats.graphs import random_graph, whole

NAN = float("nan")
HOLDS = {
    "adjacency": ["dag", "cpdag", "pdag"],
    "lingam": ["dag"],
    "causal-learn": list(MARKS),
    "pcalg-cpdag": ["dag", "cpdag", "pdag"],
    "pcalg-pag": ["dag", "cpdag", "pdag", "mag", "pag"],
}


@pytest.mark.parametrize("kind", MARKS)
def test_networkx_holds_everything(kind):
    rng = random.Random(kind)
    for _ in range(100):
        graph = random_graph(rng, kind)
        assert whole(from_networkx(to_networkx(graph))) == whole(graph)


def test_a_dag_is_a_plain_digraph_with_dowhys_attribute():
    g = to_networkx(Graph([("U", "X")], latents="U"))
    assert type(g) is nx.DiGraph
    assert list(g.edges(data=True)) == [("U", "X", {})]
    assert dict(g.nodes(data="observed")) == {"U": "no", "X": "yes"}


def test_other_peoples_networkx_graphs():
    assert from_networkx(nx.path_graph(3)) == Graph([(0, "--", 1), (1, "--", 2)])
    g = nx.DiGraph([("U", "X")], kind="survey")
    g.add_node("U", observed=False, pos=np.array([1, 2]), colour="red")
    assert whole(from_networkx(g)) == whole(Graph(g.edges, latents="U", positions={"U": (1, 2)}))


def test_two_opposite_arrows_are_a_cycle_with_a_mend():
    with pytest.raises(GraphError, match=r'cycle: a -> b -> a.*mark="--"'):
        from_networkx(nx.DiGraph([("a", "b"), ("b", "a")]))


@pytest.mark.parametrize(
    ("convention", "a_b", "b_a", "marks"),
    [
        ("adjacency", 0.3, 0, "->"),
        ("adjacency", 1, 1, "--"),
        ("lingam", 0, -2, "->"),
        ("lingam", NAN, NAN, "<->"),
        ("causal-learn", -1, 1, "->"),
        ("causal-learn", 2, 1, "o->"),
        ("pcalg-cpdag", 0, 1, "->"),
        ("pcalg-cpdag", 1, 1, "--"),
        ("pcalg-pag", 2, 3, "->"),
        ("pcalg-pag", 2, 2, "<->"),
        ("pcalg-pag", 1, 3, "--o"),
    ],
)
def test_cells_mean_what_their_program_documents(convention, a_b, b_a, marks):
    found = from_matrix([[0, a_b], [b_a, 0]], convention, "ab")
    assert found.edges == Graph([("a", marks, "b")]).edges


def test_two_edges_on_one_pair_are_coded_as_causal_learn_codes_them():
    from causallearn.graph.Edge import Edge
    from causallearn.graph.Endpoint import Endpoint
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode

    theirs = GeneralGraph(nodes := [GraphNode("a"), GraphNode("b")])
    theirs.add_edge(Edge(*nodes, Endpoint.TAIL, Endpoint.ARROW))
    theirs.add_edge(Edge(*nodes, Endpoint.ARROW, Endpoint.ARROW))
    assert from_matrix(theirs.graph, "causal-learn") == Graph([(0, 1), (0, "<->", 1)])


@pytest.mark.parametrize("kind", MARKS)
@pytest.mark.parametrize("convention", HOLDS)
def test_a_matrix_comes_back_or_says_what_it_loses(convention, kind):
    rng = random.Random(kind)
    for _ in range(30):
        graph = random_graph(rng, kind, roles=[], placed=False)
        try:
            matrix = to_matrix(graph, convention)
        except LossError:
            assert kind not in HOLDS[convention]
        else:
            assert whole(from_matrix(matrix, convention, kind=kind)) == whole(graph)


def test_a_matrix_drops_a_latent_mark_only_if_allowed():
    graph = Graph([("U", "X"), ("U", "<->", "X")], latents="U")
    with pytest.raises(LossError, match="the edge U <-> X; the latent mark on 'U'"):
        to_matrix(graph, "adjacency")
    assert to_matrix(graph, "adjacency", allow_loss=True).to_numpy().tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("matrix", "names"),
    [
        (pd.DataFrame([[0, 1], [0, 0]], columns=["X", "Y"]), None),
        (pd.DataFrame([[0, 1], [0, 0]], index=["X", "Y"]), None),
        (pd.DataFrame([[0, 0], [0, 1]], index=["Y", "X"], columns=["X", "Y"]), None),
        (np.array([[False, True], [False, False]]), np.array(["X", "Y"])),
        (scipy.sparse.csr_matrix([[0, 1], [0, 0]]), "XY"),
        (scipy.sparse.coo_array([[0, 1], [0, 0]]), "XY"),
    ],
)
def test_every_kind_of_matrix_is_read(matrix, names):
    assert from_matrix(matrix, "adjacency", names) == Graph([("X", "Y")])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 1]], "adjacency"), "square"),
        (([[0, 1], [0]], "adjacency"), "rows of numbers"),
        (([[1]], "adjacency"), "no edge"),
        (([[0, NAN], [0, 0]], "adjacency"), "nan"),
        (([[0, -1], [1, 0]], "adjacency"), "causal-learn"),
        (([[0, 1], [0, 0]], "causal-learn"), r"\[0, 1\] = 1 and \[1, 0\] = 0"),
        (([[0, 1], [0, 0]], "adjacency", "aa"), "Give each row its own"),
        ((pd.DataFrame(0, ["a", "b"], ["a", "c"]), "adjacency"), "differ in the label 'b'"),
        (([[0]], "causallearn"), "Did you mean 'causal-learn'"),
    ],
)
def test_a_bad_matrix_is_refused(arguments, message):
    with pytest.raises(FormatError, match=message):
        from_matrix(*arguments)
