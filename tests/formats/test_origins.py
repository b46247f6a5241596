"""The origins of edges last through edits, files and the libraries' objects."""

import pickle
import random

import pytest

import causalbridge as cb
from causalbridge.formats.files import parse, render
from causalbridge.graph.kinds import MARKS
from causalbridge.graph.origins import ORIGINS
from tests.formats.graphs import AWKWARD, ONE_LINE, PLAIN, random_graph

G = cb.graph(
    "Z -> X [origin=expert]; X -> Y [origin=Experiment]; Z -> Y [origin=discovered]; W -> Z"
)


def graphs(kind, names):
    rng = random.Random(kind)
    for _ in range(30):
        graph = random_graph(rng, kind, names, roles=[], placed=False)
        yield graph.with_origins(
            {e: rng.choice(ORIGINS) for e in graph.edges if rng.random() < 0.7}
        )


@pytest.mark.parametrize("format", ["dagitty", "dot", "gml", "json", "csv", "tsv", "edgelist"])
def test_files_hold_origins(format):
    full = format in ("dagitty", "dot", "gml", "json")
    kinds, names = (MARKS, AWKWARD) if full else (["dag", "admg"], ONE_LINE)
    for graph in (graph for kind in kinds for graph in graphs(kind, names)):
        assert parse(render(graph, format, allow_loss=True), format).origins == graph.origins


@pytest.mark.parametrize("to", ["networkx", "pgmpy", "dowhy", "causal-learn"])
def test_libraries_objects_hold_origins(to):
    pytest.importorskip(to.replace("-", ""))
    for graph in [*graphs("dag", PLAIN), *graphs("admg", PLAIN)]:
        assert cb.graph(cb.convert(graph, to)).origins == graph.origins


def test_origins_are_pickled_and_do_not_count_in_equality():
    assert pickle.loads(pickle.dumps(G)).origins == G.origins
    bare = G.replace(origins=None)
    assert (bare, hash(bare), bare.origins) == (G, hash(G), {})


def test_edits_keep_the_origins_of_the_edges_that_they_spare():
    assert G.replace(latents="W").origins == G.add([("W", "Y")]).origins == G.origins
    assert list(G.remove(nodes="X").origins.items()) == [(("Z", "->", "Y"), "discovered")]
    assert G.rename({"X": 1}).origins[1, "->", "Y"] == "experiment"
    assert ("Y", "<->", "Z") not in G.add([("Y", "<->", "Z")]).origins
    assert G.add(iter([("W", "Y")]), origin="expert").origins["W", "->", "Y"] == "expert"


def test_no_experiment_vouches_for_an_edge_once_it_is_turned():
    assert ("Y", "->", "X") not in G.orient("Y", "X").origins
    assert G.orient("Y", "X", origin="expert").origins["Y", "->", "X"] == "expert"
    found = cb.graph("A -- B -- C", origins="discovered")
    assert list(cb.meek(found.orient("A", "B")).origins.values()) == ["discovered"] * 2


def test_only_what_the_user_stated_is_a_loss():
    with pytest.raises(cb.LossError, match=r"origin of Z -> X \(expert\)"):
        render(G, "tetrad")
    found = G.with_origins("discovered")
    assert parse(render(found, "tetrad")) == G
    assert cb.to_matrix(found, "adjacency").shape == (4, 4)
    assert G.origins["Z", "->", "X"] == "expert"


def test_an_origin_of_another_meaning_is_passed_over():
    assert parse('digraph { edge [origin=expert]; a -> b; b -> c [origin="Rome"] }').origins == {
        ("a", "->", "b"): "expert"
    }
    assert not parse("origin,destination\nexpert,b").origins


@pytest.mark.parametrize(
    ("source", "origins", "message"),
    [
        ("A -> B [origin=expret]", None, "Did you mean 'expert'"),
        ("A -> B", {("A", "B"): "guess"}, "not an origin"),
        ("A -> B", {("B", "A"): "expert"}, "B -> A has an origin, but is not an edge"),
        ("A -> B", 3, "as a dict"),
        ('{"edges": [["A", "B"]], "origins": [["A", "B"]]}', None, "not an origin"),
    ],
)
def test_bad_origins_are_refused(source, origins, message):
    with pytest.raises(cb.BridgeError, match=message):
        cb.graph(source, origins=origins)
