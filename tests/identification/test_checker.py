"""The checker accepts what people write, and nothing that is false."""

import random
from dataclasses import replace
from functools import cache
from itertools import product
from math import prod

import pytest

import causalbridge as cb
from causalbridge import Derivation, Mean, P, Primed, Step, Sum
from causalbridge.formula.expression import Binder, Ratio, Term
from tests.identification.test_exact import case
from tests.support.exact_models import ExactModel

FRONTDOOR = "X -> M -> Y; X <-> Y"
PEARL = """
# The frontdoor formula, with the sums pulled out.
P(y|do(x))
  = \N{GREEK CAPITAL LETTER SIGMA}_m P(y|do(x),m) P(m|do(x))      # condition on m
  = sum_m P(y|do(x),m) * P(m|x)          (Rule 2)
  = sum_m P(y|do(x),do(m)) P(m|x)        by rule 2
  = sum_m P(y|do(m)) P(m|x)              [rule 3]
  = sum_{m, x'} P(m|x) P(y|do(m),x') P(x'|do(m))
  = sum_{x'} P(x') sum_m P(m|x) P(y|m,x')   # rule 2 and rule 3
"""


def value(formula, table, model, states):
    """A formula by brute force."""
    if isinstance(formula, Term):
        outcome, given, do = formula.outcome, formula.given, formula.do
        above, below = (
            table(nodes, do)[tuple(states[n] for n in nodes + do)]
            for nodes in (outcome + given, given)
        )
        return above / below
    if isinstance(formula, Binder):
        body = Term(formula.over) * formula.body if isinstance(formula, Mean) else formula.body
        settings = product(*(range(model.sizes[node]) for node in formula.over))
        inner = (states | dict(zip(formula.over, each, strict=True)) for each in settings)
        return sum(value(body, table, model, each) for each in inner)
    parts = [value(part, table, model, states) for part in formula.parts]
    return parts[0] / parts[1] if isinstance(formula, Ratio) else prod(parts)


def corrupted(formula, nodes, rng):
    if isinstance(formula, Term):
        node = rng.choice([n for n in nodes if n not in formula.outcome] or [None])
        sides = {
            key: tuple(n for n in getattr(formula, key) if n != node) for key in ("given", "do")
        }
        if node and (side := rng.choice(["given", "do", None])):
            sides[side] += (node,)
        return replace(formula, **sides)
    if isinstance(formula, Binder) and rng.random() < 0.25:
        return Sum(set(formula.over) ^ {rng.choice(nodes)}, formula.body)
    if isinstance(formula, Ratio) and rng.random() < 0.2:
        return formula.denominator / formula.numerator
    parts = list(formula.parts)
    place = rng.randrange(len(parts))
    parts[place] = corrupted(parts[place], nodes, rng)
    return formula.with_parts(parts)


def test_a_step_that_changes_the_value_is_named_as_the_first_bad_one():
    rejected = 0
    for seed in range(400):
        graph, *question = case(seed)
        if not (proof := cb.identify(graph, *question).derivation):
            continue
        rng, model = random.Random(seed), ExactModel(graph, seed)
        table, states = cache(model.table), {node: rng.randint(0, 1) for node in graph.nodes}
        for _ in range(3):
            steps, place = list(proof), rng.randrange(len(proof))
            bad = corrupted(steps[place].formula, graph.observed, rng)
            steps[place] = Step(bad, rng.choice([steps[place].rule, None]))
            gap = value(bad, table, model, states) - value(proof.start, table, model, states)
            if abs(gap) > 1e-10:
                assert cb.check_derivation(graph, Derivation(proof.start, steps)).step == place + 1
                rejected += 1
    assert rejected > 300


def test_a_step_that_cites_another_rule_is_rejected():
    proof = cb.identify(FRONTDOOR, "X", "Y").derivation
    for place, step in enumerate(proof):
        for rule in {"rule 1", "rule 2", "rule 3", "algebra"} - {step.rule}:
            steps = [*proof[:place], Step(step.formula, rule), *proof[place + 1 :]]
            assert cb.check_derivation(FRONTDOOR, Derivation(proof.start, steps)).step == place + 1


def test_printed_derivations_read_back_and_hold():
    for seed in range(200):
        graph, *question = case(seed)
        if proof := cb.identify(graph, *question).derivation:
            assert str(Derivation.parse(str(proof))) == str(proof)
            assert cb.check_derivation(graph, str(proof)).identifies


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_derivation_as_a_person_types_it(tmp_path, newline):
    (file := tmp_path / "proof.txt").write_text(PEARL, encoding="utf-8-sig", newline=newline)
    assert cb.check_derivation(FRONTDOOR, file).identifies
    check = cb.check_derivation(FRONTDOOR + "; X -> Y", PEARL)
    assert (check.valid, check.step) == (False, 4)
    assert "rule 3 does not turn P(Y | do(X, M)) into P(Y | do(M))" in check.reason


def test_a_derivation_from_constructors():
    steps = [
        (Sum("Z", P("Y", "Z", do="X") * P("Z", do="X")), "algebra"),
        (Sum("Z", P("Y", ["X", "Z"]) * P("Z", do="X")), 2),
        Step(Sum(Primed("Z"), P("Y", ["X", Primed("Z")]) * P(Primed("Z"), do="X"))),
    ]
    check = cb.check_derivation("Z -> X -> Y; Z -> Y", Derivation(P("Y", do="X"), steps))
    assert check.valid and not check.identifies


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("P(a | b) = P(b | a) P(a) / P(b)", True),
        ("P(a | b) = P(b | a) P(a) / sum_a P(b | a) P(a)", True),
        ("sum_a P(a | b) = 1", True),
        ("sum_a P(b) = P(b)", False),
        ("sum_b P(a | b) = P(a)", False),
        ("sum_a P(a) P(a) = 1", False),
        ("sum_a P(b | do(a)) P(a) = P(b)", False),
        ("P(b | a) sum_a P(a) P(c | a, b) = sum_a P(b | a) P(a) P(c | a, b)", False),
        ("P(b | a) sum_a P(a) P(c | a, b) = sum_a' P(b | a) P(a') P(c | a', b)", True),
        ("sum_{a, a'} P(b | a) P(c | a') = sum_{a, a'} P(b | a') P(c | a)", True),
        ("sum_{a,a',b} P(c|a,b) P(c|a',b') = sum_{a,a',b} P(c|a',b) P(c|a,b')", True),
        ("sum_a P(b | a) P(c | a) = [sum_a P(b | a)] sum_a P(c | a)", False),
        ("sum_a P(a, b) / P(a) = [sum_a P(a, b)] / sum_a P(a)", False),
    ],
)
def test_algebra(text, holds):
    assert cb.check_derivation("A -> B -> C", f"{text}  # algebra").valid == holds


def test_rule_3_spares_the_arrows_into_an_ancestor_of_an_observation():
    graph = "Z -> W; Z <-> Y"
    assert cb.check_derivation(graph, "P(y | do(z)) = P(y)")
    assert not cb.check_derivation(graph, "P(y | do(z), w) = P(y | w)")


def test_a_proof_through_a_latent_node_identifies_nothing():
    graph = cb.graph("U -> X -> Y; U -> Y", latents="U")
    check = cb.check_derivation(graph, "P(y | do(x), u) = P(y | x, u)")
    assert check.valid and not check.identifies


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("P(y | do(x)) =\n P(y | x", cb.FormatError, "Line 2: expected '\\)'"),
        ("", cb.FormatError, "expected a probability"),
        ("P(y) + P(x)", cb.FormatError, "found '\\+ P"),
        ("P(y) = P(y) + P(x)  # algebra", cb.FormatError, "found '\\+ P"),
        ("P(y | do(q))", cb.QueryError, "no node 'q'"),
        ("P(y | x, do(x'))", cb.QueryError, "twice"),
        ("P(y) = P(y) # rule 4", cb.QueryError, "Unknown rule"),
        ("(" * 5000, cb.LimitError, "deep"),
        ("P(y)" + " / P(y)" * 5000, cb.LimitError, "deep"),
        (None, cb.QueryError, "no derivation"),
    ],
    ids=range(10),
)
def test_bad_text_is_refused_with_its_cause(text, error, words):
    with pytest.raises(error, match=words):
        cb.check_derivation(FRONTDOOR, text)
