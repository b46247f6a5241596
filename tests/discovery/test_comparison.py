"""Distances between graphs, and methods side by side."""

import json
import math

import numpy as np
import pytest

import causalbridge as cb
from tests.support.simulated import five_nodes


def test_each_kind_of_error_counts_once():
    apart = cb.compare_graphs(
        "A -> B; C -> B; C -- D; A -> E", "A -> B; B -> C; C -> D; D -> E; B -> E"
    )
    assert apart.shd == 5
    assert apart.missing == (("B", "->", "E"), ("D", "->", "E"))
    assert apart.extra == (("A", "->", "E"),)
    assert apart.reoriented == (("C", "->", "B"), ("C", "--", "D"))
    assert (apart.adjacency_precision, apart.adjacency_recall) == (3 / 4, 3 / 5)
    assert (apart.arrowhead_precision, apart.arrowhead_recall) == (1 / 3, 1 / 5)


def test_a_bidirected_edge_has_two_arrowheads_and_a_share_of_nothing_is_nan():
    apart = cb.compare_graphs("A o-> B", "A <-> B")
    assert (apart.shd, apart.arrowhead_precision, apart.arrowhead_recall) == (1, 1, 0.5)
    assert math.isnan(cb.compare_graphs("A; B", "A -> B").adjacency_precision)


def test_classes_and_hidden_nodes():
    hidden = cb.graph("A -> B <- U -> C <- D", latents="U")
    assert cb.compare_graphs("A -> B <-> C <- D", hidden).shd == 0
    assert cb.compare_graphs("A o-> B <-> C; D o-> C", hidden).shd == 2
    assert cb.compare_graphs("A o-> B <-> C; D o-> C", hidden, as_class=True).shd == 0
    assert cb.compare_graphs("A <- B <- C", "A -> B -> C", as_class=True).shd == 0
    assert cb.compare_graphs("A -> B <- C", "A -> B -> C", as_class=True).shd == 2


@pytest.mark.parametrize(("other", "message"), [("a -> B", "'A' where"), ("X -> Y", "no node")])
def test_mismatched_names_are_refused(other, message):
    with pytest.raises(cb.QueryError, match=message):
        cb.compare_graphs("A -> B", other)


def test_methods_side_by_side():
    compared = cb.compare_methods(five_nodes("gamma"), alpha=0.001, penalty=2)
    assert compared.marks["A", "C"] == {"pc": "--", "ges": "--", "direct-lingam": "->"}
    assert set(compared.common) == {(cause, "->", "D") for cause in "ABC"}
    assert len(compared.common_adjacencies) == 4
    assert (compared["pc"].settings["alpha"], compared["ges"].settings["penalty"]) == (0.001, 2)
    assert json.loads(json.dumps(compared.to_dict()))["shd"][0] == ["pc", "ges", 0]
    assert cb.compare_graphs(compared["ges"], compared["direct-lingam"]).shd == 1


def test_a_default_method_that_cannot_run_is_named_and_a_chosen_one_raises():
    table = five_nodes().assign(E=np.resize(["x", "y", "z"], 2000))
    assert "direct-lingam was left out" in str(cb.compare_methods(table))
    with pytest.raises(cb.DataError, match="'E'"):
        cb.compare_methods(table, ["pc", "lingam"])
    with pytest.raises(cb.QueryError, match="penalty"):
        cb.compare_methods(table, "pc", penalty=2)
