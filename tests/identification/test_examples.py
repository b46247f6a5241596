"""Textbook cases, large graphs, and the command."""

import json
from itertools import pairwise

import pytest

import causalbridge as cb
from causalbridge.cli import main

FRONTDOOR = "sum_m P(m|d) sum_d' P(y|m,d') P(d')"
BAD_CONTROLS = "U -> D; U -> Y; X1 -> D; X1 -> Y; X2 -> D; X2 -> Y; D -> M -> Y; D -> Z; Y -> Z"
NAPKIN = "W -> R -> X -> Y; W <-> X; W <-> Y"


def assert_written_as(result, text):
    assert str(result.formula) == str(cb.Formula.parse(text, result.graph.nodes))


def chain(size, *more):
    return cb.Graph([*pairwise(range(size)), *more])


def test_frontdoor():
    result = cb.identify(cb.graph("D -> M -> Y; U -> D; U -> Y", latents="U"), "D", "Y")
    assert_written_as(result, FRONTDOOR)
    assert len(result.derivation) == 7


def test_wage_premium():
    graph = "E -> C; E -> Y; C -> W; C -> Y; W -> H; W -> Y; H -> Y; C <-> E; W <-> Y"
    result = cb.identify(graph, "C", "Y")
    assert_written_as(result, "sum_e P(y|c,e) P(e)")
    assert [step.rule for step in result.derivation] == ["algebra", "rule 2", "rule 3"]


def test_bad_controls():
    hidden = cb.graph(BAD_CONTROLS, latents="U")
    assert_written_as(cb.identify(hidden, "D", "Y"), FRONTDOOR)
    assert cb.identify(hidden.add([("D", "Y")]), "D", "Y").hedge.measure == [{"U"}]
    without = cb.identify(hidden.remove(nodes="U"), "D", "Y")
    assert_written_as(without, "sum_{x1, x2} P(y|d,x1,x2) P(x1,x2)")


def test_bow_with_an_instrument():
    hedge = cb.identify("Z -> X -> Y; X <-> Y", "X", "Y").hedge
    assert (hedge.outer, hedge.inner, hedge.measure) == ({"X", "Y"}, {"Y"}, [])
    assert hedge.instruments == [("Z", frozenset())]
    assert "an instrument gives it: Z" in str(hedge)


def test_napkin():
    assert cb.adjustment_set(NAPKIN, "X", "Y") is cb.frontdoor_set(NAPKIN, "X", "Y") is None
    expected = "mean_r [sum_w P(w) P(x,y|w,r)] / [sum_w P(w) P(x|w,r)]"
    assert_written_as(cb.identify(NAPKIN, "X", "Y"), expected)


def test_independencies_sum_a_mediator_out():
    result = cb.identify(NAPKIN + "; Y -> A -> B -> C", "X", "C")
    assert {"A", "B"}.isdisjoint(str(result.formula))
    assert cb.check_derivation(result.graph, result.derivation).identifies


def test_a_condition_can_make_or_break_an_effect():
    assert not cb.identify("X -> Z -> Y; X <-> Z", "X", "Y")
    assert_written_as(cb.identify("X -> Z -> Y; X <-> Z", "X", "Y", given="Z"), "P(y|z)")
    assert cb.identify("X -> Z; Y -> Z; X <-> Z", "X", "Y")
    assert not cb.identify("X -> Z; Y -> Z; X <-> Z", "X", "Y", given="Z")


@pytest.mark.parametrize(
    ("graph", "arguments", "words"),
    [
        ("X -> Y", (), "No treatment is named"),
        ("X -> Y", ("X", "X"), "named twice"),
        ("X -> Y", ("x", "Y"), "Did you mean 'X'"),
        ("X -> Y", ([], "Y"), "x is empty"),
        ("dag { U [latent]; U -> X -> Y }", ("X", "Y", "U"), "'U' is latent"),
    ],
)
def test_bad_questions(graph, arguments, words):
    with pytest.raises(cb.QueryError, match=words):
        cb.identify(graph, *arguments)


def test_ten_thousand_nodes_meet_no_recursion_limit():
    napkin = cb.identify(chain(10_000, (0, "<->", 2), (0, "<->", 3)), 2, 9999)
    assert str(napkin.formula).endswith("P(9999 | 9998)")
    confounded = chain(10_000, *((a, "<->", b) for a, b in pairwise(range(10_000))))
    assert len(cb.identify(confounded, 0, 9999).hedge.outer) > 1


def test_a_long_chain_is_derived_by_halves():
    graph = chain(90, (0, "<->", 2), (0, "<->", 3), (10, "<->", 70), (20, "<->", 22), (5, 80))
    result = cb.identify(graph, 2, 89)
    assert "rule 1" in {step.rule for step in result.derivation}
    assert cb.check_derivation(graph, result.derivation).identifies


def test_a_formula_too_long_to_write_keeps_its_verdict():
    result = cb.identify(chain(12_000, *((k, "<->", k + 2) for k in range(11_998))), 0, 11_999)
    assert result.identifiable
    with pytest.raises(cb.LimitError, match="identifiable, but"):
        _ = result.formula


@pytest.fixture
def run(tmp_path, capsys):
    def run(edges, *options):
        (file := tmp_path / "g.dagitty").write_text(f"dag {{ X [exposure]; Y [outcome]; {edges} }}")
        assert main(["identify", str(file), *options]) == 0
        return capsys.readouterr().out

    return run


def test_the_command(run):
    edges = "Z -> X -> Y; Z -> Y"
    assert run(edges) == "P(Y | do(X)) = sum_{Z} P(Y | X, Z) P(Z)\n"
    assert run(edges, "--given", "Z") == "P(Y | do(X), Z) = P(Y | X, Z)\n"
    assert run(edges, "-x", "Z", "--latex") == "P(Y \\mid \\mathrm{do}(Z)) = P(Y \\mid Z)\n"
    assert cb.check_derivation(edges, run(edges, "--proof")).identifies
    assert run(edges, "--proof", "--latex").count("&=") == 3
    assert json.loads(run(edges, "--proof", "--json"))["derivation"][-1]["rule"] == "rule 3"


def test_the_command_explains_a_hedge(run):
    edges = "Z -> X -> Y; Z -> Y"
    assert "Measuring {Z} would" in run(edges, "--latent", "Z", "--proof")
    assert "% Measuring {Z}" in run(edges, "--latent", "Z", "--latex")
    content = json.loads(run(edges, "--latent", "Z", "--json"))
    assert (content["identifiable"], content["hedge"]["measure"]) == (False, [["Z"]])
