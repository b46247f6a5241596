"""The MAG and the PAG, against brute force from their definitions."""

import random

import pytest

from causalbridge import Graph, QueryError
from causalbridge.native.ancestral import mag, pag
from tests.support.ancestral import brute_mag, brute_pag, marks_of
from tests.support.random_graphs import mixed_bag, random_graph


def edges(text):
    return [tuple(edge.split()) for edge in text.split(";")]


def with_selection(rng, graph):
    return graph.replace(selected=[v for v in graph.observed[2:] if rng.random() < 0.25])


def test_mag_joins_the_inseparable_and_marks_ancestors():
    rng = random.Random(0)
    for k in range(400):
        graph = mixed_bag(rng) if k % 2 else random_graph(rng, 5, 7, bidirected=0.3)
        graph = with_selection(rng, graph) if k % 3 == 0 else graph
        found = mag(graph)
        assert marks_of(found) == brute_mag(graph), graph.content()
        assert Graph(**found.content()) == found


def test_pag_holds_the_marks_shared_by_all_equivalent_mags():
    rng, checked = random.Random(1), 0
    while checked < 300:
        graph = mixed_bag(rng, smallest=4, largest=7)
        graph = with_selection(rng, graph) if checked % 3 == 0 else graph
        member = mag(graph)
        if 3 <= len(member.edges) <= 8:
            checked += 1
            assert marks_of(pag(graph)) == brute_pag(marks_of(member)), graph.content()
            assert pag(member) == pag(graph) == Graph(**pag(graph).content())


@pytest.mark.parametrize(
    "text",
    [
        "A -> B; C -> B; D -> A; D -> C; D -> B",
        "D -> A; A <-> B; B <-> C; A -> C",
        "D -> A; B -> A; B -> C; A -> C",
        "E -> D; D <-> A; A <-> B; B <-> C; A -> C; D -> C",
        "A -- B; B -- C; C -- D; D -- A; D -> E; E -> F",
        "A -> B; A -> C; B -> D; C -> D; A -> D; E -> B",
        "A -> B; B -> C; C -> D; A -> E; E -> D",
    ],
)
def test_pag_of_mags_that_need_the_rarer_rules(text):
    member = Graph(edges(text), kind="mag")
    assert marks_of(pag(member)) == brute_pag(marks_of(member))


def test_inducing_path_between_nodes_that_are_not_ancestors_of_each_other():
    graph = Graph(edges("A <-> B; B <-> C; C <-> D; B -> D; C -> A"))
    assert set(mag(graph).edges) == {*graph.edges, ("A", "<->", "D")}


def test_observed_nodes_keep_their_roles_and_positions():
    places = {"U": (0, 0), "X": (1, 2)}
    graph = Graph(
        edges("U -> X; U -> Y"), ["Z"], latents="U", treatments="X", outcomes="Y", positions=places
    )
    for found, mark in ((mag(graph), "<->"), (pag(graph), "o-o")):
        assert (found.nodes, found.edges) == (("Z", "X", "Y"), (("X", mark, "Y"),))
        assert (found.treatments, found.outcomes, found.latents) == ({"X"}, {"Y"}, set())
        assert found.positions == {"X": (1, 2)}


def test_a_pattern_has_no_single_mag():
    with pytest.raises(QueryError, match="CPDAG"):
        mag(Graph(edges("A -- B")))
