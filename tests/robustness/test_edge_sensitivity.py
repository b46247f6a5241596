"""Edge sensitivity against brute force, which makes every edit and applies the definitions."""

import json
import random
from collections import Counter
from itertools import combinations, permutations

import pytest

import causalbridge as cb
from causalbridge.native.estimation import engine
from tests.support.brute_force import Definitions, is_acyclic
from tests.support.random_graphs import mixed_bag, random_effect
from tests.support.simulated import linear_table

TRIANGLE = "Z -> X; Z -> Y; X -> Y"


def every_edit(graph):
    edges, nodes = set(graph.edges), sorted(graph.nodes)
    new = {("add", (a, "->", b)) for a, b in permutations(nodes, 2)}
    new |= {("confound", (a, "<->", b)) for a, b in combinations(nodes, 2)}
    edited = {(action, edge): edges | {edge} for action, edge in new if edge not in edges}
    for edge in edges:
        edited["remove", edge] = edges - {edge}
        if edge[1] == "->":
            edited["reverse", edge] = edges - {edge} | {edge[::-1]}
    return {
        edit: Definitions(nodes, edges, graph.latents)
        for edit, edges in edited.items()
        if is_acyclic((a, b) for a, mark, b in edges if mark == "->")
    }


def holds(truth, estimand):
    x, y, given, mediators = estimand.x, [estimand.y], estimand.adjustment, estimand.mediators
    match estimand.strategy:
        case "no_effect":
            return not truth.causal_paths(x, y)
        case "adjustment":
            return truth.is_adjustment_set(x, y, given)
        case "instrument":
            return all(truth.is_instrument(x, y, each, given) for each in estimand.instruments)
    return (
        all(set(path[::2]) & set(mediators) for path in truth.causal_paths(x, y))
        and not truth.descendants(x + mediators) & set(given)
        and truth.backdoors_blocked(x, mediators, given)
        and truth.backdoors_blocked(mediators, y, x + given)
    )


@pytest.mark.parametrize(("method", "cases"), [(None, 150), ("frontdoor", 40), ("iv", 40)])
def test_just_the_edits_that_spoil_the_estimand_are_found(method, cases):
    rng, seen = random.Random(str(method)), Counter()
    while seen.total() < cases:
        graph = mixed_bag(rng, smallest=4, largest=6)
        x, y = random_effect(rng, graph)
        y = min(y)
        sets = (
            []
            if method or rng.random() < 0.3
            else list(cb.adjustment_sets(graph, x, y, minimal=False))
        )
        try:
            z = rng.choice(sets) if sets else None
            found = cb.edge_sensitivity(graph, x=x, y=y, adjust=z, method=method)
        except cb.NotIdentifiable:
            continue
        strategy = found.estimand.strategy
        if strategy == "formula" or (method and strategy == "no_effect"):
            continue
        seen[strategy, len(x) > 1] += 1
        edits = every_edit(graph)
        assert found.tried == len(edits)
        assert sorted((edit.action, edit.edge) for edit in found.edits) == sorted(
            edit for edit, truth in edits.items() if not holds(truth, found.estimand)
        ), graph.content()
        for threat in found:
            truth = edits[threat.edit.action, threat.edit.edge]
            assert set(threat.edit.apply(graph).edges) == truth.edges
            assert not threat.path or set(threat.path.edges) <= truth.edges
            if threat.remedy and threat.remedy.strategy != "formula":
                assert holds(truth, threat.remedy)
    assert len(seen) > 1


def test_a_formula_is_judged_by_its_value():
    napkin = cb.graph("W -> R -> X -> Y; W <-> X; W <-> Y; Y -> D")
    found = cb.edge_sensitivity(napkin, x="X", y="Y")
    assert found.estimand.strategy == "formula"
    threats = {str(threat.edit): threat for threat in found}
    assert not threats["a hidden confounder X <-> Y"].identifiable
    assert "a further edge R -> Y" in threats
    assert (
        "a further edge W -> X" not in threats
        or "formula" in threats["a further edge W -> X"].reason
    )
    assert "a hidden confounder D <-> Y" not in threats


def test_each_shift_is_that_of_the_edited_graph_and_is_estimated_once(monkeypatch):
    weights = {("Z", "X"): 1, ("Z", "Y"): 1, ("X", "Y"): 2, ("W", "X"): 1, ("W", "Y"): 3}
    table, graph = linear_table(weights, "WZXY", 2000), cb.graph(TRIANGLE + "; W -> X")
    calls, estimate = [], engine.estimate
    monkeypatch.setattr(engine, "estimate", lambda *a: calls.append(repr(a[1])) or estimate(*a))
    found = cb.edge_sensitivity(graph, table, "X", "Y", method="linear")
    assert len(calls) == len(set(calls)) > 2
    missing = next(threat for threat in found if threat.edit.edge == ("W", "->", "Y"))
    assert missing.estimate.value == pytest.approx(2, abs=0.1)
    assert missing.shift == pytest.approx(-1.5, abs=0.15)
    again = cb.estimate(missing.edit.apply(graph), table, "X", "Y", "linear")
    assert again.value == missing.estimate.value
    order = [(threat.identifiable, -abs(threat.shift or 0)) for threat in found]
    assert order == sorted(order)
    assert json.loads(json.dumps(found.to_dict()))["estimate"] == found.estimate.value


def test_an_edge_from_an_experiment_is_not_in_doubt():
    graph = cb.graph("Z -> X [origin=expert]; Z -> Y; X -> Y [origin=experiment]")
    found = cb.edge_sensitivity(graph, x="X", y="Y")
    assert list(map(str, found.edits)) == [
        "a hidden confounder X <-> Y",
        "reversing Z -> X (expert)",
    ]
    assert "experiments (1)" in str(found)


def test_a_node_with_no_column_is_no_remedy():
    table = linear_table({("X", "Y"): 1}, "XY", 200)
    found = cb.edge_sensitivity("W -> X -> Y", table, "X", "Y")
    assert next(t for t in found if t.edit.edge == ("W", "->", "Y")).remedy is None


def test_the_set_at_stake_is_the_one_that_the_estimate_uses():
    graph, table = "A -> X; A -> B -> Y; X -> Y", linear_table({("X", "Y"): 1}, "ABXY", 200)
    table.loc[:20, "B"] = None
    found = cb.edge_sensitivity(graph, table, "X", "Y", method="linear", estimates=0)
    assert found.estimand.adjustment == ("A",)
    assert found.estimate.value == cb.estimate(graph, table, "X", "Y", "linear").value


def test_a_result_of_discovery_on_an_array_takes_the_names_of_the_columns():
    pytest.importorskip("causallearn")
    from causallearn.search.ScoreBased.GES import ges

    table = linear_table({("A", "X"): 1, ("B", "X"): 1, ("X", "Y"): 2}, "ABXY", 500)
    result = ges(table.to_numpy())
    found = cb.edge_sensitivity(result, table, "X", "Y", method="linear")
    assert found.estimate.value == pytest.approx(2, abs=0.1)
    assert "A _||_ Y | {X}" in [claim.statement for claim in cb.test_graph(result, table)]


def test_each_cut_off_is_stated():
    graph = cb.graph("A -> X; B -> X; C -> X; D -> Y; X -> Y")
    whole, cut = (cb.edge_sensitivity(graph, x="X", y="Y", limit=limit) for limit in (500, 2))
    assert (set(cut.edits), len(cut.threats), whole.notes) == (set(whole.edits), 2, ())
    assert f"{len(whole.edits) - 2} edits" in str(cut)
    table = linear_table({}, "ABCDXY", 200)
    assert "Only 1 of" in str(cb.edge_sensitivity(graph, table, "X", "Y", estimates=1))
    chain = "W -> R -> X -> Y; W <-> X; W <-> Y; A -> B -> W"
    assert "Not tried" in str(cb.edge_sensitivity(chain, x="X", y="Y", limit=1))


@pytest.mark.parametrize("as_class", [cb.cpdag, cb.mag, cb.pag])
def test_a_class_that_settles_the_effect_is_taken(as_class):
    found = cb.edge_sensitivity(as_class("A -> X; B -> X; X -> Y; B -> C -> Y"), x="X", y="Y")
    assert found.estimand.adjustment == ("C",)
    assert "one member" in found.notes[0]


@pytest.mark.parametrize(
    ("graph", "arguments", "error", "message"),
    [
        ("X -> Y; X <-> Y", {}, cb.NotIdentifiable, "not identifiable"),
        ("X -- Y", {}, cb.NotIdentifiable, "X -- Y"),
        (TRIANGLE, {"adjust": ()}, cb.NotIdentifiable, "X <- Z -> Y"),
        (TRIANGLE, {"y": ["Y", "Z"]}, cb.QueryError, "one outcome"),
        (TRIANGLE, {"adjust": "Q"}, cb.QueryError, "no node 'Q'"),
        (TRIANGLE, {"limit": 0}, cb.QueryError, "limit must"),
        (TRIANGLE, {"seed": 1}, cb.QueryError, "Without data"),
        (TRIANGLE, {"data": {"X": [1, 2]}}, cb.DataError, "no column 'Y'"),
        (cb.Graph([("X", "Y")], range(2000)), {}, cb.LimitError, "2,000"),
    ],
)
def test_a_bad_question_is_refused(graph, arguments, error, message):
    with pytest.raises(error, match=message):
        cb.edge_sensitivity(graph, **{"x": "X", "y": "Y"} | arguments)
