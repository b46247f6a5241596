"""Published DAGs: our answers equal those of R's dagitty."""

import json

import pytest

import causalbridge as cb
from causalbridge.queries.instruments import Instrument
from tests.support.corpus import CORPUS, needs_corpus

pytestmark = needs_corpus


@pytest.fixture(scope="module")
def dags():
    graphs = json.loads((CORPUS / "expected/dagitty.json").read_text())["graphs"]
    found = {n: (cb.read(CORPUS / g["file"]), g) for n, g in graphs.items() if g["type"] == "dag"}
    assert len(found) == 12
    return found


def test_separation_and_cpdags(dags):
    for graph, expected in dags.values():
        for case in expected["dseparation"]:
            assert cb.d_separated(graph, case["x"], case["y"], case["given"]) == case["separated"]
        if expected["cpdag_edges"] is not None:
            assert sorted(map(list, cb.cpdag(graph).edges)) == sorted(expected["cpdag_edges"])


def test_minimal_adjustment_sets(dags):
    for graph, expected in dags.values():
        for case in expected["queries"]:
            ours = cb.adjustment_sets(graph, case["exposure"], case["outcome"])
            assert sorted(map(sorted, ours)) == sorted(case["minimal_adjustment_sets"])


def test_instruments_but_for_the_three_that_dagitty_gets_wrong(dags):
    known = json.loads((CORPUS / "expected/dagitty_known_wrong.json").read_text())
    rejected = set()
    for name, (graph, expected) in dags.items():
        for case in expected["queries"]:
            query = cb.Instruments(case["exposure"], case["outcome"])
            ours = {node for node, _ in query.answer(graph)}
            for each in case["instruments"]:
                theirs = Instrument(each["instrument"], frozenset(each["given"]))
                if query.judge(graph, [theirs]).verdict == "wrong":
                    rejected.add((name, *query.x, *query.y, theirs.instrument))
                else:
                    assert theirs.instrument in ours
    assert rejected == {(k["graph"], k["exposure"], k["outcome"], k["instrument"]) for k in known}
