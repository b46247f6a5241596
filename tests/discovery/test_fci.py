"""FCI: exact under an oracle, and no claim beyond what the knowledge says."""

import random
from itertools import combinations

import causalbridge as cb
from tests.support.ancestral import brute_mag, brute_pag, marks_of
from tests.support.random_graphs import mixed_bag
from tests.support.simulated import five_nodes, linear_table

# Only {B, D, F} separates A from E, and F is adjacent to neither (Spirtes, Glymour and Scheines).
FAR_SEPARATOR = "A <-> B; B -> E; F -> B; F <- C; C -> H; H -> D; D -> A; D <-> E"


def test_an_oracle_gives_the_exact_pag_of_1000_graphs():
    rng, checked = random.Random(0), 0
    while checked < 1000:
        graph = mixed_bag(rng, smallest=4, largest=6)
        if checked % 5 == 0:
            graph = graph.replace(selected=graph.observed[3:4])
        if 2 * 2 <= len(member := brute_mag(graph)) <= 2 * 7:
            checked += 1
            found = cb.discover(graph, "fci", colliders=rng.choice(["sepset", "max-p"]))
            assert marks_of(found.graph) == brute_pag(member), graph.content()
            assert not found.ambiguous + found.conflicts


def test_a_separating_set_with_a_node_adjacent_to_neither_end():
    graph = cb.graph(FAR_SEPARATOR)
    assert any({a, b} == {"A", "E"} for a, _, b in cb.discover(graph, "pc").graph.edges)
    found = cb.discover(graph, "fci")
    assert marks_of(found.graph) == brute_pag(brute_mag(graph))
    assert found.separations["A", "E"].given > {"B", "D"}


def test_graphs_built_round_a_far_separator():
    rng, far = random.Random(1), 0
    core = cb.graph(FAR_SEPARATOR)
    for _ in range(120):
        order = list(core.topological_order())
        for name in "PQ":
            order.insert(rng.randrange(len(order) + 1), name)
        extra = rng.sample(list(combinations(order, 2)), rng.randint(1, 5))
        graph = core.add([(a, rng.choice(["->", "->", "<->"]), b) for a, b in extra], order)
        found = cb.discover(graph, "fci").graph
        assert found == cb.pag(graph), graph.edges
        far += len(found.edges) < len(cb.discover(graph, "pc").graph.edges)
    assert far > 30


def test_five_nodes():
    assert set(cb.discover(five_nodes(), "fci").graph.edges) == {
        ("A", "o-o", "C"),
        *[(cause, "o->", "D") for cause in "ABC"],
    }


def test_tiers_leave_room_for_a_hidden_common_cause():
    table = linear_table({("U", "A"): 1, ("U", "B"): 1}, "UAB", 500)[["A", "B"]]
    later = cb.discover(table, "fci", knowledge={"tiers": ["A", "B"]})
    assert later.graph.edges == (("A", "o->", "B"),)
    apart = cb.discover(table, "fci", knowledge=cb.Knowledge(tiers=[["A", "B"]], forbid_within=0))
    assert apart.graph.edges == (("A", "<->", "B"),)


def test_true_tiers_add_only_marks_that_the_mag_has():
    rng, added = random.Random(2), 0
    for _ in range(150):
        graph = mixed_bag(rng, smallest=4)
        order = [name for name in graph.topological_order() if name in graph.observed]
        cut = rng.randrange(1, len(order))
        found = cb.discover(graph, "fci", knowledge={"tiers": [order[:cut], order[cut:]]})
        marks, member = marks_of(found.graph), brute_mag(graph)
        assert marks.keys() == member.keys()
        assert all(mark in ("o", member[pair]) for pair, mark in marks.items()), graph.content()
        assert not found.conflicts
        added += found.graph != cb.pag(graph)
    assert added > 50


def test_without_selection_bias_no_edge_is_undirected():
    ring = cb.graph("A -> P <- B -> Q <- C -> R <- D -> S <- A").replace(selected=list("PQRS"))
    assert {mark for _, mark, _ in cb.discover(ring, "fci").graph.edges} == {"--"}
    assert {m for _, m, _ in cb.discover(ring, "fci", selection_bias=False).graph.edges} == {"o-o"}


def with_errors(graph, changes):
    """FCI on the separations of `graph`, but for some p-values, keyed like ``"AC|B"``."""

    def test(x, y, given):
        key = f"{min(x, y)}{max(x, y)}|{''.join(sorted(given))}"
        return changes.get(key, float(cb.d_separated(graph, x, y, given)))

    return cb.discover(cb.Graph(nodes=cb.graph(graph).nodes), "fci", test=test)


def test_the_middle_of_a_discriminating_path_is_tested_again():
    graph = "A -> B; C -> B; B -> D; C -> D"
    assert with_errors(graph, {"AD|B": 0.02}).graph == cb.pag(graph)


def test_a_doubtful_collider_stands_unless_it_would_claim_a_hidden_cause():
    doubt = {"AC|B": 0.02}
    assert with_errors("A -> B <- C", doubt).graph == cb.pag("A -> B <- C")
    found = with_errors("A -> B <-> C <- D", doubt)
    assert ("B", "<->", "C") not in found.graph.edges
    assert found.ambiguous == (("A", "B", "C"),)
