"""The libraries' answers, and how they are judged."""

import random
from itertools import combinations

import pytest

import causalbridge as cb
from causalbridge.queries.identification import Identify, RuleApplies
from tests.support.random_graphs import mixed_bag, random_graph

CONFOUNDED = "Z -> X -> Y; Z -> Y"


def dowhy_row(graph, query, **options):
    return cb.crosscheck(graph, query, backends=["dowhy"], **options).rows[-1]


@pytest.mark.parametrize(
    ("formula", "verdict", "words"),
    [
        ("sum_z P(x, y, z) / P(x | z)", "right", ""),
        ("sum_z P(y | x, z, w) P(z)", "right", ""),
        ("P(y | x)", "wrong", "the formula gives 0."),
        ("P(y | x, z)", "wrong", "the formula gives 0."),
        ("P(y | do(x))", "wrong", "still has a do()"),
        (None, "wrong", "the graph gives"),
    ],
)
def test_a_formula_is_judged_by_its_value(formula, verdict, words):
    graph, query = cb.graph(CONFOUNDED + "; W -> X"), Identify("X", "Y")
    claim = query.claim(graph, formula and cb.Formula.parse(formula, graph.nodes))
    judgement = query.judge(graph, claim)
    assert judgement.verdict == verdict and words in (judgement.witness or "")


def test_a_library_that_errs_on_a_rule_is_shown_the_path():
    judgement = RuleApplies(2, "Y", "X").judge(cb.graph(CONFOUNDED), True)
    assert judgement.verdict == "wrong" and "Y <- Z -> X" in judgement.witness


def test_dowhy_sums_over_a_latent_confounder():
    graph = cb.graph(CONFOUNDED, latents="Z")
    row = dowhy_row(graph, Identify("X", "Y"))
    assert row.verdict == "wrong" and "not identifiable" in row.witness
    with pytest.raises(cb.WrongAnswer, match="X <-> Y"):
        cb.identify(graph, "X", "Y", backend="dowhy")


def test_dowhy_is_right_with_nothing_latent():
    result = cb.identify(CONFOUNDED, "X", "Y", backend="dowhy", fallback=False)
    assert result.formula == result.offered and result.formula.free == {"X", "Y"}
    rng = random.Random(0)
    for size in [5] * 15 + [26]:
        graph = random_graph(rng, size, size)
        graph = graph.replace(edges=graph.edges[: size + 2])
        row = dowhy_row(*Identify.draw(graph, rng))
        assert (row.status, row.verdict) == ("answered", "right")


def test_dowhy_has_no_conditional_effects():
    assert cb.ask(CONFOUNDED, Identify("X", "Y", "Z"), backend="dowhy").backend == "native"


def test_each_library_tests_the_rules():
    rng = random.Random(0)
    answered = set()
    for _ in range(10):
        graph, query = RuleApplies.draw(mixed_bag(rng, largest=5), rng)
        for row in cb.crosscheck(graph, query, timeout=1).rows:
            if row.status == "answered" and row.verdict == "right":
                answered.add(row.backend)
    assert answered == {"native", "pgmpy", "dowhy", "causal-learn"}


def test_dowhy_deadlocks_on_a_complete_graph():
    graph = cb.Graph(list(combinations("ABCXY", 2)))
    assert dowhy_row(graph, Identify("X", "Y"), timeout=1).status == "timed_out"
    assert cb.identify(graph, "X", "Y").identifiable
