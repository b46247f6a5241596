"""dagitty's answers on its own PDAGs, MAGs and PAGs."""

import json
from itertools import islice

import pytest

import causalbridge as cb
from tests.support.brute_force import Definitions
from tests.support.corpus import CORPUS, needs_corpus

pytestmark = needs_corpus

NAMES = [
    "mag_collider_path",
    "mag_invisible_edge",
    "mag_visible_edge",
    "pag_bidirected",
    "pag_circles_into_x",
    "pag_not_amenable",
    "pag_spirtes",
    "pdag_manual",
    "pdag_three_exposures",
    "pdag_undirected_mediators",
]
CONFLICTED = "X432"


def case(name):
    expected = json.loads((CORPUS / "expected/dagitty.json").read_text())["graphs"][name]
    return cb.read(CORPUS / expected["file"]), expected


@pytest.mark.parametrize("name", NAMES)
def test_separation_matches_dagitty(name):
    graph, expected = case(name)
    for query in expected["dseparation"]:
        if CONFLICTED not in (query["x"], query["y"]):
            answer = cb.d_separated(graph, query["x"], query["y"], query["given"])
            assert answer == query["separated"]


@pytest.mark.parametrize("name", NAMES)
def test_minimal_adjustment_sets_match_dagitty(name):
    graph, expected = case(name)
    for query in expected["queries"]:
        ours = list(islice(cb.adjustment_sets(graph, query["exposure"], query["outcome"]), 201))
        if query["adjustment_status"] == "over_200":
            assert len(set(ours)) == 201
        else:
            assert sorted(map(sorted, ours)) == sorted(query["minimal_adjustment_sets"]), query


def test_a_mag_with_an_arrowhead_at_an_undirected_edge_is_refused():
    with pytest.raises(cb.BridgeError, match="points into an end of a -- x"):
        case("mag_selection")


def test_a_question_at_a_conflict_in_the_large_pag_is_refused():
    graph, _ = case("pag_spirtes")
    # The arrowhead at X118 says that it is no ancestor of X432, and the arrows say that it is.
    assert ("X118", "<->", CONFLICTED) in graph.edges
    assert CONFLICTED in Definitions.of(graph).below("X118")
    with pytest.raises(cb.QueryError, match=f"is an ancestor of {CONFLICTED}"):
        cb.d_separated(graph, "X486", CONFLICTED, ["X400", "X417", "X460"])
