"""Each known fault of the pinned libraries gets its verdict, and no convention is called wrong."""

import pytest

import causalbridge as cb
from causalbridge.queries.oracle import OraclePC

XY = ("X", "Y")
MEDIATOR = "X -> M -> Y"
HIDDEN = "dag { U [latent] %s }"
SHARED_CAUSE = "X -> M -> Y; M <- A -> Y"
SQUARE = "A -- B -- C -- D -- A"
VALID, FIND, LIST = cb.IsAdjustmentSet(*XY, "M"), cb.AdjustmentSet(*XY), cb.AdjustmentSets(*XY)
IVS = cb.Instruments(*XY)

# fmt: off
CASES = [
    ("pgmpy", "is_valid_backdoor_adjustment_set", MEDIATOR, VALID, "wrong", "M is a mediator: X -> M -> Y"),
    ("pgmpy", "Adjustment.validate", MEDIATOR, VALID, "wrong", "M is a mediator"),
    ("pgmpy", "is_valid_adjustment_set", MEDIATOR, VALID, "wrong", "M is a mediator"),
    ("pgmpy", "get_minimal_adjustment_set", HIDDEN % "X <- U -> M X -> M -> Y", FIND, "wrong", "mediator"),
    ("pgmpy", '"minimal"', HIDDEN % "X <- U -> M X -> M -> Y", FIND, "wrong", "mediator"),
    ("pgmpy", "get_minimal_adjustment_set", "X <- Z -> M; X -> M -> Y", FIND, "wrong", "mediator"),
    ("pgmpy", "get_minimal_adjustment_set", "Y -> X", FIND, "crashed", "adjacent"),
    ("pgmpy", "is_dconnected", HIDDEN % "U -> X", cb.DSeparated("X", "U"), "right", ""),
    ("pgmpy", "is_dconnected", MEDIATOR, cb.DSeparated(*XY, frozenset("M")), "right", ""),
    ("pgmpy", "get_all_backdoor", "X -> Y", LIST, "right", ""),
    ("pgmpy", "get_all_backdoor", "X -> Y; X <-> Y", LIST, "right", ""),
    ("pgmpy", '"all"', "X -> Y; A", LIST, "incomplete", "{A}"),
    ("pgmpy", '"minimal"', "X -> Y; X <-> Z", FIND, "crashed", "TypeError"),
    ("pgmpy", "get_all_frontdoor", SHARED_CAUSE, cb.FrontdoorSets(*XY), "incomplete", "{A, M}"),
    ("pgmpy", "Frontdoor()", SHARED_CAUSE, cb.FrontdoorSet(*XY), "incomplete", "{A, M}"),
    ("pgmpy", "get_ivs", HIDDEN % "X <- U -> Y D <- X -> Y", IVS, "wrong", "D <- X <- U -> Y"),
    ("pgmpy", "get_ivs", "Z -> X -> M -> Y", IVS, "unsupported", "no such edge"),
    ("pgmpy", "get_conditional_ivs", "Y <- X -> D <- A", IVS, "incomplete", "instrument D"),
    ("pgmpy", "to_dag", SQUARE, cb.ConsistentExtension(), "right", ""),
    ("pgmpy", "to_pdag", HIDDEN % "X -> Y", cb.Cpdag(), "crashed", "not found"),
    ("pgmpy", "ADMG.get_markov_blanket", "A -> C <-> B", cb.MarkovBlanket("B"), "wrong", "B <-> C <- A"),
    ("dowhy", "efficient-minimal", HIDDEN % "X <- U -> Y X -> Y", FIND, "right", ""),
    ("dowhy", "optimize_backdoor", "X -> Y", FIND, "incomplete", "{} is a valid set"),
    ("dowhy", "instrumental", HIDDEN % "U -> X -> Y", IVS, "wrong", "U is latent"),
    ("dowhy", "instrumental", "A -> Z -> X -> Y", IVS, "incomplete", "instrument A"),
    ("dowhy", "instrumental", "D <- X -> Y", IVS, "right", ""),
    ("dowhy", "check_valid_backdoor_set", MEDIATOR, VALID, "right", ""),
    ("dowhy", "exhaustive", "X -> Y; A", LIST, "right", ""),
    ("dowhy", "frontdoor", "A <- X -> M -> Y", cb.FrontdoorSet(*XY), "right", ""),
    ("dowhy", "frontdoor", SHARED_CAUSE, cb.FrontdoorSet(*XY), "incomplete", "{A, M}"),
    ("dowhy", "identify_effect()", "X -> Y; X <-> Y", FIND, "right", ""),
    ("causal-learn", "is_dseparated_from", "D -> X -> C <- D; Y", cb.DSeparated(*XY, "C"), "timed out", ""),
    ("causal-learn", "Dag.get_sepset", "X; Y", cb.MinimalSeparator(*XY), "crashed", "TypeError"),
    ("causal-learn", "GeneralGraph.get_sepset", MEDIATOR, cb.MinimalSeparator(*XY), "right", ""),
    ("causal-learn", "pdag2dag", SQUARE, cb.ConsistentExtension(), "timed out", ""),
    ("causal-learn", "Dag.dag2pag", "X; Y", cb.Pag(), "crashed", "AttributeError"),
]
# fmt: on


@pytest.mark.parametrize(("backend", "call", "graph", "query", "expected", "evidence"), CASES)
def test_verdict(backend, call, graph, query, expected, evidence):
    timeout = 0.3 if expected == "timed out" else 60
    report = cb.crosscheck(graph, query, backends=backend, timeout=timeout)
    rows = [row for row in report.rows if row.backend == backend and call in row.call]
    assert rows
    for row in rows:
        assert row.outcome == expected
        assert evidence in (row.witness or row.detail or "")


def test_integer_names_do_not_trip_the_libraries():
    report = cb.crosscheck([(0, 1), (0, 2), (1, 2)], cb.AdjustmentSet(1, 2), timeout=60)
    answered = [row for row in report.rows if row.status != "unsupported"]
    assert {row.backend for row in answered} == {"native", "pgmpy", "dowhy"}
    assert {(row.verdict, row.answer) for row in answered} == {("right", frozenset({0}))}


def test_a_backend_never_hands_over_a_wrong_answer():
    with pytest.raises(cb.WrongAnswer, match="M is a mediator: X -> M -> Y"):
        cb.is_adjustment_set(MEDIATOR, *XY, "M", backend="pgmpy")
    assert cb.adjustment_set("X <- Z -> Y; X -> Y", *XY, backend="dowhy") == {"Z"}


def test_an_answer_to_another_question_is_not_passed_off_as_the_answer():
    answer = cb.ask(MEDIATOR, VALID, "dowhy")  # It says yes, of blocking alone.
    assert (answer.value, answer.backend) == (False, "native")
    assert "tests only that backdoor paths are blocked" in answer.fallback


def test_fallback_is_labelled_or_refused():
    assert cb.ask(MEDIATOR, cb.Cpdag(), "pgmpy").call == "DAG.to_pdag"
    answer = cb.ask(MEDIATOR, cb.Cpdag(), "dowhy")
    assert (answer.value, answer.backend) == (cb.cpdag(MEDIATOR), "native")
    with pytest.raises(cb.BackendError, match="dowhy cannot answer cpdag"):
        cb.cpdag(MEDIATOR, backend="dowhy", fallback=False)
    assert cb.ask(MEDIATOR, cb.AdjustmentSet(*XY, exclude="M"), "pgmpy").backend == "native"


def test_a_mix_of_integer_and_text_names_is_no_fault_of_pgmpy():
    graph = cb.Graph([(1, "A"), ("A", "1")])
    query = OraclePC(knowledge=cb.Knowledge(required=[(1, "A")]))
    rows = cb.crosscheck(graph, query, backends="pgmpy").rows
    assert [(row.outcome, row.answer.edges) for row in rows if row.call == "PC.fit"] == [
        ("right", (("A", "->", "1"), (1, "->", "A")))
    ]
