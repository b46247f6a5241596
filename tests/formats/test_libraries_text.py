"""Text that the libraries themselves print and read."""

import random

import pytest

from causalbridge import Graph, from_matrix, to_matrix, write
from causalbridge.formats.files import parse
from tests.formats.graphs import PLAIN, random_graph


def pags():
    rng = random.Random(0)
    return [random_graph(rng, "pag", PLAIN, roles=[], placed=False) for _ in range(40)]


def test_causal_learns_prints_and_drawings_are_read():
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.utils.GraphUtils import GraphUtils

    for graph in pags():
        theirs = GeneralGraph([GraphNode(name) for name in graph.nodes])
        theirs.graph = to_matrix(graph, "causal-learn").to_numpy()
        for text in (str(theirs), GraphUtils.to_pydot(theirs).to_string()):
            assert parse(text) == Graph(graph.edges, graph.nodes)


def test_causal_learn_reads_our_tetrad_text(tmp_path):
    from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

    graph = parse("A o-> B <-> C -> D; A o-o E")
    write(graph, tmp_path / "g.txt")
    theirs = txt2generalgraph(tmp_path / "g.txt")
    assert from_matrix(theirs.graph, "causal-learn", theirs.get_node_names()) == graph


@pytest.mark.parametrize("key", ["dot_graph", "gml_graph"])
def test_the_graphs_of_dowhys_datasets_are_read(key):
    from dowhy.datasets import linear_dataset

    text = linear_dataset(1, 1, 20, num_instruments=1, treatment_is_binary=False)[key]
    assert parse(text) == parse("Z0 -> v0 -> y; W0 -> {v0 y}")
