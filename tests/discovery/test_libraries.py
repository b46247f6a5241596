"""Discovery through pgmpy and causal-learn, and the verdicts on what they return."""

from random import Random

import numpy as np
import pytest

import causalbridge as cb
from causalbridge.queries.discovery import Discover, Discovery
from causalbridge.queries.oracle import OracleFCI, OraclePC
from tests.support.brute_force import common_pattern, extensions
from tests.support.random_graphs import mixed_bag, random_graph
from tests.support.simulated import FIVE_NODES, five_nodes, linear_table, random_weights

LIBRARIES = ["pgmpy", "causal-learn"]
CLASS = cb.graph("A -- C; A -> D; B -> D; C -> D; E")


def rows(subject, query, **arguments):
    report = cb.crosscheck(subject, query, backends=LIBRARIES, timeout=60, **arguments)
    return {row.call: row for row in report.rows}


def counts(rows=2000):
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 3, (2, rows))
    c = np.where(rng.random(rows) < 0.6, np.maximum(a, b), rng.integers(0, 3, rows))
    return {"a": np.array(["red", "blue", "green"])[a], "b": b, "c": c}


@pytest.mark.parametrize("backend", LIBRARIES)
@pytest.mark.parametrize("method", ["pc", "ges"])
def test_five_nodes_with_their_names(backend, method):
    found = cb.discover(five_nodes()[list("DEBCA")], method, backend=backend, fallback=False)
    assert (found.graph, found.backend, found.notes) == (CLASS, backend, ())
    assert found.graph.nodes == tuple("DEBCA")


@pytest.mark.parametrize("backend", LIBRARIES)
@pytest.mark.parametrize("settings", [{"method": "pc"}, {"method": "ges", "score": "bdeu"}])
def test_categories(backend, settings):
    found = cb.discover(counts(600), backend=backend, fallback=False, **settings)
    assert found.graph == cb.cpdag("a -> c <- b")


@pytest.mark.parametrize("backend", LIBRARIES)
def test_settings_and_knowledge_reach_the_library(backend):
    def pc(**settings):
        return cb.discover(five_nodes(), backend=backend, fallback=False, **settings)

    tiered = pc(knowledge={"tiers": [["B", "C", "E"], "A", "D"]})
    assert tiered.graph == CLASS.orient("C", "A").replace(kind="pdag")
    assert len(pc(alpha=0.99).graph.edges) > 4
    chain = linear_table({("X", "Y"): 1, ("Y", "Z"): 1}, "XYZ", 500)
    assert len(cb.discover(chain, backend=backend, depth=0).graph.edges) == 3
    assert "lacks E -> B" in pc(knowledge={"required": ["E -> B"]}).conflicts[0]


@pytest.mark.parametrize("method", ["direct-lingam", "ica-lingam"])
def test_lingam_keeps_its_order_and_weights(method):
    found = cb.discover(five_nodes("gamma", 5000), method, backend="causal-learn", fallback=False)
    assert found.weights == pytest.approx(FIVE_NODES, abs=0.05)
    assert found.order.index("A") < found.order.index("C") < found.order.index("D")
    chance = cb.discover(five_nodes(), method, backend="causal-learn")
    assert "noise looks Gaussian" in chance.notes[0]


def test_tiers_reach_direct_lingam():
    knowledge = {"tiers": ["C", "A"]}
    found = cb.discover(five_nodes("gamma"), "lingam", knowledge=knowledge, backend="causal-learn")
    assert (found.backend, ("C", "->", "A") in found.graph.edges) == ("causal-learn", True)


def test_fci_and_the_fallback():
    pag = cb.graph("A o-o C; A o-> D; B o-> D; C o-> D; E")
    assert cb.discover(five_nodes(), "fci", backend="causal-learn", fallback=False).graph == pag
    found = cb.discover(five_nodes(), "fci", backend="pgmpy")
    assert (found.graph, found.backend) == (pag, "native")
    assert "pgmpy cannot" in found.notes[-1]
    with pytest.raises(cb.BackendError, match="knowledge"):
        settings = {"knowledge": {"tiers": ["A", "C"]}, "fallback": False}
        cb.discover(five_nodes(), "ges", backend="causal-learn", **settings)


@pytest.mark.parametrize(
    ("data", "test"), [(five_nodes(), "fisher-z"), (counts(), None), (counts(), "g-squared")]
)
def test_tests_of_independence_agree(data, test):
    x, y, given = ("B", "C", "A") if test == "fisher-z" else ("a", "b", ())
    found = rows(data, "independence_test", x=x, y=y, given=given, test=test)
    assert [row.verdict for row in found.values()] == ["right"] * 3
    assert 0.001 < found["CIT"].answer < 0.999


def test_additive_noise_agrees():
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 200))
    data = {"x": x, "y": 3 * x**3 + noise}
    assert cb.direction(data, "y", "x", backend="causal-learn", fallback=False).cause == "x"


def reason(table, method, graph, **settings):
    judgement = Discover(method, **settings).judge(table, Discovery(cb.graph(graph)))
    assert judgement.verdict == "differs"
    return judgement.witness


def test_differences_are_explained():
    table = five_nodes()
    p = cb.discover(table).separations["A", "B"].p_value
    alpha = p / 1.01
    extra = cb.discover(table, alpha=alpha).graph.add([("A", "--", "B")])
    assert f"p = {p:.2g}, near alpha" in reason(table, "pc", extra, alpha=alpha)
    loose = "A -- C; A -- D; B -- D; C -- D; E"
    assert "only the native engine has A -> D <- B" in reason(table, "pc", loose)
    theirs, ours = (cb.discover(table, "ges", penalty=k) for k in (1000, 1))
    assert f"against the native {ours.score:.2f}" in reason(table, "ges", theirs.graph)
    backwards = "C -> A; A -> D; B -> D; C -> D; E"
    assert "puts C before A" in reason(five_nodes("gamma"), "lingam", backwards)


def test_an_edge_lost_to_a_fixed_column_is_explained():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 2000)) < 0.3
    table = {"A": a, "B": b, "either": a | b, "Y": (a | b) ^ (rng.random(2000) < 0.1)}
    assert "{A, B} fixes one of the two" in cb.discover(table, backend="causal-learn").notes[0]
    assert not cb.discover(table, backend="causal-learn", separate_fixed=True).notes


def test_a_hidden_cause_gives_colliders_that_fit_no_dag():
    weights = dict.fromkeys([("A", "B"), ("U", "B"), ("U", "C"), ("D", "C")], 1)
    table = linear_table(weights, "AUDBC", 2000).drop(columns="U")
    for call in ("pc", "PC.fit"):
        row = rows(table, "discover", method="pc")[call]
        assert row.verdict == "differs"
        assert "skeletons agree" in row.witness
        assert "fit no DAG" in row.witness


def test_pgmpy_ges_crashes_on_a_name_with_a_space():
    found = rows(five_nodes(rows=200)[["A", "C"]].rename(columns={"A": "a b"}), Discover("ges"))
    assert (found["GES.fit"].status, found["ges"].verdict) == ("crashed", "right")


def test_causal_learn_fci_invents_selection_bias():
    row = rows("A -> B -> E -> D; B -> F; A -> F; A -> E; A -> D", OracleFCI())["fci"]
    assert row.verdict == "wrong"
    assert row.witness == "it has A -- B where the true PAG has A o-o B"


def test_causal_learn_pc_lacks_meeks_fourth_rule():
    query = OraclePC(knowledge={"required": ["B -> D"]})
    found = rows("A -> B -> D -> C; A -> D; A -> C", query)
    assert (found["pc"].verdict, found["PC.fit"].verdict) == ("incomplete", "right")
    assert "A -> C" in found["pc"].witness


def test_conventions_are_not_called_wrong():
    absent = rows("X -> Y; Z", OraclePC(knowledge={"required": ["X -> Z"]}))
    assert (absent["pc"].verdict, absent["PC.fit"].verdict) == ("right", "differs")
    enforced = rows("X -> Y", OraclePC(knowledge={"forbidden": ["Y -> X"]}))
    assert [row.verdict for row in enforced.values()] == ["right"] * 4
    assert not enforced["PC(enforce_expert_knowledge=True).fit"].answer.edges


def test_pgmpy_crashes_when_it_enforces_a_true_gap():
    found = rows("X -> Y -> Z", OraclePC(knowledge={"forbidden": ["X -> Z"]}))
    assert found["PC(enforce_expert_knowledge=True).fit"].detail.startswith("KeyError")


def test_pgmpy_pc_overlooks_a_separator_in_the_later_tier():
    found = rows("A -> B -> C", OraclePC(knowledge={"tiers": ["A", ["B", "C"]]}))
    assert (found["PC.fit"].verdict, found["pc"].verdict) == ("wrong", "right")
    assert "it has A -> C where" in found["PC.fit"].witness


def test_a_cyclic_output_is_wrong_and_is_not_handed_over():
    graph = random_graph(Random(93), smallest=6)
    weights = random_weights(graph, Random(93))
    table = linear_table(weights, graph.topological_order(), 300, seed=93)
    assert rows(table, "discover", method="pc")["pc"].verdict == "wrong"
    with pytest.raises(cb.WrongAnswer, match="cycle"):
        cb.discover(table, backend="causal-learn")


def test_tiers_do_not_rule_out_a_hidden_cause():
    hidden = cb.graph("A <- U -> B", latents="U")
    found = rows(hidden, OracleFCI(knowledge={"tiers": ["A", "B"]}))
    assert (found["causalbridge.oracle_fci"].verdict, found["fci"].verdict) == ("right", "wrong")


def test_the_oracle_judges_accept_the_brute_force_answers_and_nothing_else():
    for seed in range(150):
        rng = Random(seed)
        if not (drawn := OraclePC.draw(random_graph(rng, largest=5), rng)):
            continue
        dag, query = drawn
        known = query.knowledge or cb.Knowledge()
        members = extensions([(a, "--", b) for a, _, b in dag.edges], dag.edges)
        kept = [m for m in members if m >= {*known.required} and m.isdisjoint(known.forbidden)]
        right = cb.Graph(common_pattern(kept), dag.nodes)
        assert set(query.answer(dag).edges) == set(right.edges)
        assert query.judge(dag, right).verdict == "right"
        assert query.judge(dag, dag).verdict == ("right" if len(kept) == 1 else "wrong")
        assert query.judge(dag, right.remove(right.edges[:1])).verdict == "wrong"


def test_the_native_fci_passes_its_judge_and_a_mag_does_not():
    for seed in range(100):
        graph, query = OracleFCI.draw(mixed_bag(Random(seed), largest=5), Random(seed))
        answer, mag = query.answer(graph), cb.mag(graph)
        assert query.judge(graph, answer).verdict == "right"
        assert query.judge(graph, mag).verdict == (
            "right" if {*mag.edges} == {*answer.edges} else "wrong"
        )
