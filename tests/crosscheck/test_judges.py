"""Judges accept every right answer, and give a witness against every wrong one."""

import random

import pytest

import causalbridge as cb
from causalbridge.crosscheck.rows import native_row
from causalbridge.queries.base import query_types
from tests.support.brute_force import Definitions, minimal, subsets
from tests.support.random_graphs import mixed_bag, random_effect

CRITERIA = ("separation", "adjustment", "frontdoor", "instruments", "equivalence")
KINDS = [k for k in query_types().values() if k.__module__.rpartition(".")[2] in CRITERIA]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_native_answers_pass_their_own_judge(kind):
    assert callable(getattr(cb, kind.name))
    for seed in range(100):
        rng = random.Random(seed)
        graph = mixed_bag(rng)
        questions = [kind.draw(graph, rng)]
        if graph.kind in kind.kinds:
            x, y = map(tuple, map(sorted, random_effect(rng, graph)))
            questions += [(graph, query) for query in kind.battery(graph, x, y)]
        for subject, query in filter(None, questions):
            query.check(subject)
            row = native_row(subject, query)
            assert row.verdict == "right" or row.detail


def test_any_set_is_judged_by_validity_and_not_by_equality_with_ours():
    for seed in range(300):
        rng = random.Random(seed)
        graph = mixed_bag(rng, largest=6)
        truth, (x, y) = Definitions.of(graph), random_effect(rng, graph)
        adjusting = truth.sets(truth.is_adjustment_set, x, y)
        for query, right in [
            (cb.AdjustmentSet(x, y, prefer="any"), adjusting),
            (cb.AdjustmentSet(x, y), minimal(adjusting)),
            (cb.MinimalSeparator(x, y), minimal(truth.sets(truth.separated, x, y))),
            (cb.FrontdoorSet(x, y), truth.sets(truth.is_frontdoor_set, x, y)),
        ]:
            for z in subsets(truth.nodes):
                judgement = query.judge(graph, z)
                assert judgement.verdict == ("right" if z in right else "wrong")
                assert bool(judgement.witness) == (z not in right)
            if truth.causal_paths(x, y):
                assert query.judge(graph, None).verdict == ("incomplete" if right else "right")


@pytest.mark.parametrize(
    ("graph", "query", "answer", "verdict", "witness"),
    [
        ("A -> B -> C", cb.DSeparated("A", "C"), True, "wrong", "open given {}: A -> B -> C"),
        ("A -> B <- C", cb.DSeparated("A", "C"), False, "wrong", "B is a collider"),
        ("X <- Z -> Y", cb.IsAdjustmentSet("X", "Y", "Z"), False, "wrong", "Z is given"),
        ("X -> Y <- P", cb.AdjustmentSet("X", "Y", prefer="optimal"), frozenset(), "wrong", "{P}"),
        ("X -> Y", cb.AdjustmentSet("X", "Y"), frozenset("Q"), "wrong", "not a node"),
        ("A -> B -> C", cb.ImpliedIndependencies(), [], "incomplete", "A _||_ C | {B}"),
        ("A -> B -> C", cb.MarkovBlanket("A"), frozenset("BC"), "wrong", "{C} is not needed"),
        ("A -> B", cb.Cpdag(), cb.graph("A -> B"), "wrong", "A -- B"),
        ("A -> B -- C", cb.Meek(), cb.graph("A -> B -- C"), "incomplete", "B -> C"),
        ("A -- B -- C", cb.ConsistentExtension(), cb.graph("A -> B <- C"), "wrong", "collider"),
        ("A -- B -- C", cb.ConsistentExtension(), cb.graph("A <- B <- C"), "right", ""),
        ("A -> B -> C", cb.MarkovEquivalent(cb.graph("A -> B <- C")), True, "wrong", "A -- B"),
    ],
)
def test_witnesses(graph, query, answer, verdict, witness):
    judgement = query.judge(cb.graph(graph), answer)
    assert judgement.verdict == verdict
    assert witness in (judgement.witness or "")
