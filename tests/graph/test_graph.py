import copy
import pickle
import random
import threading
from itertools import combinations

import numpy as np
import pytest

import causalbridge as cb
from causalbridge import Graph
from tests.support.brute_force import Definitions, subsets


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("A -> B", "dag"),
        ("A -> B; A <-> B", "admg"),
        ("A -- B -- C", "cpdag"),
        ("A -> B -- C", "pdag"),
        ("A -- B -> C <-> D", "mag"),
        ("A o-> B", "pag"),
    ],
)
def test_kind_is_the_narrowest_that_fits(text, kind):
    assert cb.graph(text).kind == kind


@pytest.mark.parametrize(
    ("edges", "kind", "message"),
    [
        (["A->B", "B->C", "C->A", "C->D"], None, "cycle: A -> B -> C -> A"),
        (["A->A"], None, "cycle: A -> A"),
        (["A<->A"], None, "joins a node to itself"),
        (["A--B"], "dag", "cannot hold the edge A -- B"),
        (["A--B", "A->B"], None, "join the same nodes"),
        (["A->B"], "cpdag", "class of its DAGs has A -- B"),
        (["A--B", "B--C", "C--D", "D--A"], "cpdag", "no DAG has its edges"),
        (["A->B", "B->C", "A<->C"], "mag", "A is an ancestor of C"),
        (["A->B", "B--C"], "mag", "points into an end of B -- C"),
        (["A<->B", "B<->C", "C<->D", "B->D", "C->A"], "mag", "no set separates A from D"),
        (["A->B"], "dug", "Did you mean 'dag'"),
    ],
)
def test_invalid_graphs_are_refused_with_the_cause(edges, kind, message):
    with pytest.raises(cb.GraphError, match=message):
        Graph([(edge[0], edge[1:-1], edge[-1]) for edge in edges], kind=kind)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": [("A", "=>", "B")]}, "is not an edge"),
        ({"source": ["AB"]}, "is not an edge"),
        ({"source": [(1.5, "B")]}, "string or an integer"),
        ({"source": [("Age", "B")], "latents": "age"}, "Did you mean 'Age'"),
        ({"source": [("A", "B")], "positions": {"A": (0, float("nan"))}}, "two finite numbers"),
        ({"source": np.eye(2)}, "use from_matrix"),
        ({"source": 3.5}, "Cannot make a graph from a float"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(cb.GraphError, match=message):
        cb.graph(**arguments)


def test_names_survive():
    names = [0, "0", 'say "hi"', "教育 水平", ""]
    g = cb.graph([(np.int64(0), np.str_("0")), ("0", 'say "hi"')], nodes=names)
    assert list(g.nodes) == names
    assert [type(name) for name in g.edges[0]] == [int, str, str]
    assert cb.d_separated(g, 0, 'say "hi"', given="0")


def test_equal_by_content_and_not_by_order_or_position():
    g = Graph([("A", "B"), ("C", "<->", "B")], latents="A", positions={"A": (1, 2)})
    same = Graph([("B", "<->", "C"), ("B", "<-", "A")], latents=["A"])
    assert g == same
    assert hash(g) == hash(same)
    others = [
        g.replace(latents=()),
        g.add(nodes="D"),
        g.replace(kind="mag"),
        g.replace(outcomes="B"),
    ]
    assert g not in others
    for twin in (pickle.loads(pickle.dumps(g)), copy.deepcopy(g)):
        assert (twin, twin.nodes, twin.positions) == (g, g.nodes, {"A": (1, 2)})


def test_a_graph_never_changes():
    g = Graph([("A", "B")], positions={"A": (0, 0)})
    with pytest.raises(AttributeError, match="never changes"):
        g.latents = {"A"}
    with pytest.raises(TypeError):
        g.positions["B"] = (1, 1)


def test_edits():
    g = cb.graph("Z -> X -> Y; X <-> Y", treatments="X", positions={"Z": (0, 0), "Y": (1, 1)})

    def edges(text):
        return set(cb.graph(text).edges)

    assert set(g.add([("Z", "Y")]).edges) == edges("Z -> X -> Y; X <-> Y; Z -> Y")
    assert g.remove([("Y", "<->", "X")]).kind == "dag"
    assert set(g.orient("Y", "X").edges) == edges("Z -> X <- Y; X <-> Y")
    assert set(g.cut_incoming("X").edges) == edges("X -> Y")
    assert set(g.cut_outgoing("X").edges) == edges("Z -> X; X <-> Y")
    assert g.cut_incoming("X").nodes == g.nodes
    without = g.remove(nodes="Z")
    assert (without.nodes, without.treatments, without.positions) == (
        ("X", "Y"),
        {"X"},
        {"Y": (1, 1)},
    )
    assert g.canonical_dag().latent_projection() == g
    assert g.rename({"X": 1}).treatments == {1}
    assert set(g.edges) == edges("Z -> X -> Y; X <-> Y")
    assert cb.graph("A -- B").orient("B", "A") == cb.graph("B -> A")
    with pytest.raises(cb.GraphError, match="cycle"):
        g.add([("Y", "Z")])
    with pytest.raises(cb.GraphError, match="no edge Z -> Y"):
        g.remove([("Z", "Y")])
    with pytest.raises(cb.GraphError, match="No edge joins"):
        g.orient("Z", "Y")


def test_other_sources():
    g = cb.graph("A -> B")
    assert cb.graph({"A": ["B"]}) == cb.graph({("A", "B")}) == cb.graph(iter([("A", "B")])) == g
    assert cb.graph(g) is g
    assert cb.graph(g, nodes="C", latents="A") == Graph([("A", "B")], "C", latents="A")


def test_threads_can_share_a_graph():
    g = cb.graph([(k, k + 1) for k in range(300)])
    answers = {}

    def ask(start):
        answers[start] = [cb.d_separated(g, start, 300, k) for k in range(300) if k != start]

    threads = [threading.Thread(target=ask, args=[start]) for start in (10, 100, 200)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert answers == {s: [k > s for k in range(300) if k != s] for s in (10, 100, 200)}


def test_a_mag_is_accepted_exactly_if_ancestral_and_maximal():
    rng, verdicts = random.Random(0), set()
    for _ in range(1500):
        nodes = rng.sample(range(5), 5)
        marks = {pair: rng.choice(["->", "<->", "<->", ""]) for pair in combinations(nodes, 2)}
        admg = Graph([(a, mark, b) for (a, b), mark in marks.items() if mark], range(5))
        truth = Definitions.of(admg)
        if any(b in truth.descendants([a]) for (a, b), mark in marks.items() if mark == "<->"):
            verdict = "is an ancestor of"
        elif all(
            any(truth.separated([a], [b], z) for z in subsets(set(nodes) - {a, b}))
            for (a, b), mark in marks.items()
            if not mark
        ):
            verdict = ""
        else:
            verdict = "no set separates"
        verdicts.add(verdict)
        if verdict:
            with pytest.raises(cb.GraphError, match="not a valid MAG"):
                admg.replace(kind="mag")
        else:
            assert admg.replace(kind="mag").kind == "mag"
    assert len(verdicts) == 3
