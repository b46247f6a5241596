"""What users are told about a class: mistakes, edges to settle, conflicts and limits."""

import pickle
from itertools import combinations, islice
from math import factorial

import pytest

import causalbridge as cb
from causalbridge.report.headline import headline

CLASH = "A -> B -- C <- D"


def clique(n, known=()):
    return cb.graph(
        [(a, "->" if (a, b) in known else "--", b) for a, b in combinations(range(n), 2)]
    )


def test_a_path_that_would_close_a_cycle_is_not_possibly_causal():
    graph = cb.graph("X -- B -- Y; Y -> X; A -> Y; A -> X; A -> B")
    assert cb.unsettled_edges(graph, "X", "Y") == []
    assert cb.unsettled_edges(graph.remove([("Y", "X")]).add([("Y", "--", "X")]), "X", "Y")


def test_a_pdag_is_closed_under_meeks_rules_first():
    assert cb.adjustment_set("A -> X -- Y", "X", "Y") == frozenset()
    assert cb.adjustment_set("A -- X -- Y", "X", "Y") is None


def test_a_pag_is_closed_under_zhangs_rules_first():
    graph = cb.graph("A o-o X o-o Y")
    assert cb.adjustment_set(graph, "X", "Y") is None
    assert cb.adjustment_set(graph.orient("A", "X"), "X", "Y") == frozenset()


@pytest.mark.parametrize(
    ("text", "z", "kind", "said"),
    [
        ("X -- M -- Y", (), "unsettled", "depends on the direction of M -- X: X -- M -- Y"),
        ("mag { X -> Y }", (), "unsettled", "a hidden confounder at X -> Y: X -> Y"),
        ("X o-> Y <-o B", (), "unsettled", "a hidden confounder at X o-> Y: X o-> Y"),
        ("I -> X -> M -- Y", "M", "mediator", "M is a mediator: X -> M -- Y"),
        ("I -> X -> Y; X <- A -- B -> Y", (), "confounder", "open: X <- A -- B -> Y"),
    ],
)
def test_a_mistake_is_named_with_the_marks_of_the_class(text, z, kind, said):
    mistake = cb.adjustment_mistake(text, "X", "Y", z)
    assert mistake.kind == kind
    assert str(mistake).endswith(said)


def test_a_conflict_is_shown_and_spoils_only_the_questions_below_it():
    graph = cb.graph(f"{CLASH}; P -- Q -- R; R -> A; Z -> X <- I; X -> Y <- Z; Y -> D; C -> E")
    assert cb.adjustment_set(graph, "X", "Y") == {"Z"}
    assert cb.d_separated_many(graph, [("P", "R", ["Q"]), ("P", "R", [])]) == [True, False]
    for ask in (
        lambda: cb.adjustment_set(graph, "X", "E"),
        lambda: cb.is_adjustment_set(graph, "X", "Y", ["Z", "B"]),
        lambda: cb.adjustment_sets(graph, "X", "Y", minimal=False),
        lambda: cb.markov_blanket(graph, "X"),
        lambda: cb.implied_independencies(graph),
        lambda: cb.count_dags(graph),
        lambda: cb.dags(graph),
    ):
        with pytest.raises(cb.QueryError, match="edges in A -> B, B -- C, D -> C makes"):
            ask()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A -- B -- C -- D -- A", "stands for no DAG"),
        ("A o-o B o-o C o-o D o-o A", "circles cannot be directed"),
        ("A o-> B o-o C <-o D", "force the collider"),
        ("pag { A -> B -> C -> D; A <-> D }", "A is an ancestor of D"),
        ("A o-> B; B -> D; C o-> B; C o-> D", "depend on the circle in C o-> D"),
    ],
)
def test_a_graph_that_is_no_class_is_refused(text, said):
    with pytest.raises(cb.QueryError, match=said):
        cb.d_separated(text, "A", ["C", "D"])
    assert said in headline(cb.graph(text), (("A",), ("C", "D")))[1]


def test_effects_are_refused_under_selection_bias():
    graph = cb.graph("mag { A -- X -> Y }")
    assert cb.d_separated(graph, "A", "Y", "X")
    for ask in (cb.adjustment_set, cb.is_adjustment_set, cb.adjustment_sets, cb.unsettled_edges):
        with pytest.raises(cb.QueryError, match="A -- X shows selection bias"):
            ask(graph, "X", "Y")


@pytest.mark.parametrize(
    "text", ["X -- Y -- Z", "X o-o Y o-o Z", "I -> X -- Y -- Z", CLASH + "; X -- Y -- Z"]
)
def test_bad_arguments_are_refused_whether_or_not_a_set_exists(text):
    graph = cb.graph(text)
    for ask, said in [
        (lambda: cb.adjustment_set(graph, "X", "y"), "Did you mean 'Y'"),
        (lambda: cb.adjustment_set(graph, "X", "X"), "named twice"),
        (lambda: cb.adjustment_set(graph, "X", []), "y is empty"),
        (lambda: cb.adjustment_set(graph, "X", "Y", "best"), "Unknown preference"),
        (lambda: cb.adjustment_set(graph, "X", "Y", criterion="blocking"), "only on a DAG"),
        (lambda: cb.is_adjustment_set(graph, "X", "Y", ["W"]), "no node 'W'"),
        (lambda: cb.is_adjustment_set(graph.replace(latents="X"), "X", "Y"), "is latent"),
    ]:
        with pytest.raises(cb.QueryError, match=said):
            ask()


def test_arguments_may_be_read_only_once():
    graph = cb.pag("I -> X <- Z -> Y; X -> Y -> D")
    assert cb.is_adjustment_set(graph, iter("X"), iter("Y"), iter("Z"))
    assert not cb.is_adjustment_set(graph, iter("X"), iter("Y"), iter("ZD"))
    assert cb.adjustment_set(graph, iter("X"), iter("Y"), exclude=iter("Z")) is None
    assert cb.adjustment_set(graph, "X", "Y", include="D") is None
    assert pickle.loads(pickle.dumps(graph)) == graph


def test_large_classes_are_counted_and_listed_lazily():
    assert cb.count_dags(clique(60)) == factorial(60)
    tiers = {(a, b) for a in range(25) for b in range(25, 50)}
    assert cb.count_dags(clique(50, tiers)) == factorial(25) ** 2
    assert cb.count_dags(clique(51, tiers)) == factorial(25) ** 2 * 51
    # In a chain of triangles, the source settles all but one edge of each.
    triangles = [
        (2 * k + a, "--", 2 * k + b) for k in range(600) for a, b in [(0, 1), (0, 2), (1, 2)]
    ]
    assert cb.count_dags(triangles) == 1201 * 2**600
    assert len(set(islice(cb.dags(clique(30)), 5))) == 5


def test_only_patterns_have_dags():
    assert cb.count_dags("A -> B -> C") == 1
    with pytest.raises(cb.QueryError, match="not defined on a graph of kind PAG"):
        cb.count_dags("A o-o B")


@pytest.mark.parametrize(
    ("text", "lead"),
    [
        ("I -> X -> Y; X <- A -- B -> Y", "adjust for {B}"),
        (
            "X -- M -- Y",
            "no adjustment set exists, as the effect depends on the direction of M -- X",
        ),
        ("I o-> X <-o J; X -> Y", "no adjustment is needed"),
        ("mag { X -> Y }", "no adjustment set exists, as the graph does not rule out"),
        ("mag { A -- X -> Y }", "this graph gives no answer"),
    ],
)
def test_check_leads_with_the_answer_on_every_kind(text, lead):
    report = cb.crosscheck(text, x="X", y="Y", backends=["native"])
    assert report.summary()[0].startswith(f"Effect of X on Y: {lead}")
    assert {row.verdict for row in report.rows} <= {"right"}


def test_a_wrong_answer_about_a_class_gets_a_witness():
    graph = cb.graph("I -> X -> Y; X <- A -- B -> Y")
    assert "X <- A -- B" in cb.DSeparated("X", "B").judge(graph, True).witness
    assert "A is given" in cb.DSeparated("X", "B", "A").judge(graph, False).witness
    assert "A -- B" in cb.AdjustmentSet("X", "Y").judge(graph, frozenset()).witness
    assert cb.AdjustmentSet("X", "Y").judge(graph, frozenset("A")).verdict == "right"


@pytest.mark.parametrize("kind", ["mag", "pdag"])
def test_pgmpy_crashes_on_the_kinds_that_it_lists(kind):
    pytest.importorskip("pgmpy.identification")
    graph = cb.graph([("X", "Y")], kind=kind)
    rows = cb.crosscheck(graph, "adjustment_set", x="X", y="Y", backends=["pgmpy"]).rows
    (row,) = [row for row in rows if row.call == 'Adjustment(variant="minimal").identify']
    assert row.status == "crashed"
    assert "minimal_dseparator" in row.detail
