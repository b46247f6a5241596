"""Whatever is written comes back the same, or the writer says what would be lost."""

import csv
import io
import random
from pathlib import Path

import networkx as nx
import pytest

from causalbridge import Graph, LossError, read
from causalbridge.formats.files import parse, render
from causalbridge.formats.losses import losses
from causalbridge.graph.kinds import MARKS
from tests.formats.graphs import ONE_LINE, PLAIN, random_graph, whole

EDGE_LISTS = ["csv", "tsv", "edgelist"]


def graphs(kind, **options):
    rng = random.Random(kind)
    return [random_graph(rng, kind, **options) for _ in range(100)]


@pytest.mark.parametrize("kind", MARKS)
@pytest.mark.parametrize("format", ["dagitty", "dot", "gml", "json"])
def test_full_formats_hold_everything(format, kind):
    for graph in graphs(kind):
        assert whole(parse(render(graph, format))) == whole(graph)


@pytest.mark.parametrize("kind", MARKS)
def test_tetrad_holds_kinds_and_latents(kind):
    for graph in graphs(kind, names=PLAIN, roles=["latents"], placed=False):
        assert whole(parse(render(graph, "tetrad"))) == whole(graph)


@pytest.mark.parametrize("kind", MARKS)
@pytest.mark.parametrize("format", EDGE_LISTS)
def test_edge_lists_hold_nodes_and_edges(format, kind):
    for graph in graphs(kind, names=ONE_LINE, roles=[], placed=False):
        inferred = Graph(graph.edges, graph.nodes)
        assert parse(render(inferred, format), format) == inferred


@pytest.mark.parametrize("format", ["tetrad", *EDGE_LISTS])
def test_nothing_is_lost_in_silence(format):
    refused = 0
    for graph in [g for kind in MARKS for g in graphs(kind, roles=[], placed=False)]:
        try:
            text = render(graph, format)
        except LossError:
            refused += 1
        else:
            assert parse(text, format) == graph
    assert 0 < refused < 600


@pytest.mark.parametrize("format", ["tetrad", *EDGE_LISTS])
def test_an_allowed_loss_still_gives_a_file_that_opens(format):
    for graph in graphs("admg"):
        returned = parse(render(graph, format, allow_loss=True), format)
        assert (len(returned.nodes), len(returned.edges)) == (len(graph.nodes), len(graph.edges))


def test_each_loss_is_named():
    original = Graph(
        [(1, "Y"), ("Y", "<->", "Z")], "W", kind="mag", outcomes="Y", positions={"Y": (0, 1)}
    )
    returned = Graph([("1", "Y"), ("V", "Y"), ("V", "Z")], latents="Z")
    assert losses(original, returned) == [
        "the node 'W'",
        "the absence of a node 'V'",
        "the edge Y <-> Z",
        "the absence of an edge V -> Y",
        "the absence of an edge V -> Z",
        "the kind MAG (it becomes DAG)",
        "the absence of the latent mark on 'Z'",
        "the outcome mark on 'Y'",
        "the integer name 1 (it becomes text)",
        "the position of 'Y'",
    ]


def test_a_long_list_of_losses_is_cut_short():
    with pytest.raises(LossError, match=r"and 88 more\. .*allow_loss=True"):
        render(Graph(nodes=range(100)), "csv")


def test_no_cell_of_an_edge_list_is_a_formula():
    graph = Graph([("=1+1", "--", "@x"), ("+a", "->", "-b")])
    cells = [cell for row in csv.reader(io.StringIO(render(graph, "csv"))) for cell in row]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


@pytest.mark.parametrize("kind", MARKS)
def test_networkx_reads_our_gml(kind):
    for graph in graphs(kind, names=[*ONE_LINE, 7, "a\nb", "&amp;"]):
        theirs = nx.parse_gml(render(graph, "gml"))
        assert tuple(theirs) == graph.nodes
        assert all(theirs.has_edge(a, b) for a, _, b in graph.edges)
        drawn = {name: (at["x"], at["y"]) for name, at in theirs.nodes(data="graphics") if at}
        assert drawn == graph.positions


def test_version_1_of_our_json_always_opens():
    expected = Graph(
        [("X", 7), ("X", "<->", 7), ("U", "X"), ("âge", "S")],
        ["X", "âge", "U", 7, "7", "S"],
        latents="U",
        treatments="X",
        outcomes=7,
        adjusted="âge",
        selected="S",
        positions={"X": (0, 1.5), 7: (-2, 1e-7)},
    )
    assert whole(read(Path(__file__).with_name("version_1.json"))) == whole(expected)
