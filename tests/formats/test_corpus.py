"""Published graph files, against what other programs read in them."""

import json
import re

import networkx as nx
import numpy as np
import pytest

from causalbridge import Graph, GraphError, from_matrix, read, to_matrix
from tests.support.corpus import CORPUS, needs_corpus

pytestmark = needs_corpus

# dagitty does not check that a MAG is ancestral.
INVALID = {"mag_selection": "not a valid MAG"}


def files(*patterns):
    found = sorted(path for pattern in patterns for path in CORPUS.glob(pattern))
    return pytest.mark.parametrize("path", found, ids=[path.name for path in found])


@files("dagitty/*.dagitty")
def test_dagitty_files_equal_what_r_reads(path):
    if path.stem in INVALID:
        with pytest.raises(GraphError, match=f"{path.name}.*{INVALID[path.stem]}"):
            read(path)
        return
    theirs = json.loads((CORPUS / "expected/dagitty.json").read_text())["graphs"][path.stem]
    assert read(path) == Graph(
        [(a, mark.replace("@", "o"), b) for a, mark, b in theirs["edges"]],
        theirs["nodes"],
        kind="admg" if theirs["type"] == "dag" else theirs["type"],
        treatments=theirs["exposures"],
        **{role: theirs[role] for role in ("latents", "outcomes", "adjusted", "selected")},
    )


@files("dagitty/legacy/*.txt")
def test_legacy_files_equal_modern_ones(path):
    legacy, modern = read(path), read(CORPUS / "dagitty" / f"{path.stem}.dagitty")
    assert (legacy, legacy.positions) == (modern, modern.positions)


@files("dot/*.dot")
def test_dot_files_equal_what_pydot_reads(path):
    pytest.importorskip("pydot")
    theirs = nx.nx_pydot.read_dot(path)
    assert read(path) == Graph(theirs.edges(), list(theirs))


@files("gml/*.gml")
def test_gml_files_equal_what_networkx_reads(path):
    theirs = nx.read_gml(path)
    if nx.is_directed_acyclic_graph(theirs):
        assert read(path) == Graph(theirs.edges(), list(theirs))
    else:
        with pytest.raises(GraphError, match="cycle"):
            read(path)


@files("causal-learn/*graph*.txt", "causal-learn/bnlearn/*.graph.txt", "tetrad/sachs/*graph.txt")
def test_tetrad_files_equal_what_causal_learn_reads(path):
    from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

    theirs = txt2generalgraph(path)
    assert read(path) == from_matrix(theirs.graph, "causal-learn", theirs.get_node_names())


def test_a_feedback_graph_shows_its_cycle():
    with pytest.raises(GraphError, match=re.escape("cycle: X1 -> X2 -> X1")):
        read(CORPUS / "tetrad/feedback/Network1_amp.ground.truth.graph.txt")


@files("causal-learn/returned/*.txt")
def test_causal_learns_matrices_come_back_the_same(path):
    matrix = np.loadtxt(path)
    assert (to_matrix(from_matrix(matrix, "causal-learn"), "causal-learn") == matrix).all(axis=None)
