"""The engine against exact models, the definition of a hedge, and y0."""

import random
from itertools import combinations, pairwise

import networkx as nx
import pytest

import causalbridge as cb
from tests.support.exact_models import ExactModel
from tests.support.random_graphs import random_effect, random_graph

GRAPHS = 2000


def tangled(rng):
    """A chain with hidden causes along it, so that textbook formulas seldom do."""
    names = list("ABCDEFG"[: rng.randint(4, 7)])
    edges = [pair for pair in pairwise(names) if rng.random() < 0.9]
    edges += [pair for pair in combinations(names, 2) if rng.random() < 0.1]
    latents = []
    for i, j in combinations(range(len(names)), 2):
        if j - i > 1 and (rng.random() < 0.25 or (i, j) == (0, 2)):
            latents.append(hidden := f"U{i}{j}")
            edges += [(hidden, names[i]), (hidden, names[j])]
            edges += [(rng.choice(names[:i]), hidden)] if i and rng.random() < 0.2 else []
    return cb.Graph(edges, names, latents=latents), rng.sample(names[1:-1], rng.choice([1, 1, 2]))


def case(seed):
    """A graph with latent nodes, and x, y and given."""
    rng = random.Random(seed)
    if seed % 2:
        graph, x = tangled(rng)
        y = graph.observed[-1:]
    else:
        while not (graph := random_graph(rng, 4, 8, 0.3, rng.choice([0, 0.15]))).latents:
            pass
        x, y = map(sorted, random_effect(rng, graph))
    others = [node for node in graph.observed if node not in (*x, *y)]
    return graph, x, y, [node for node in others if seed % 3 == 0 and rng.random() < 0.4]


def projected(graph):
    """The arrows and bidirected edges among the observed nodes, from the definition."""
    dag = nx.DiGraph([(a, b) for a, mark, b in graph.edges if mark == "->"])
    dag.add_edges_from(((a, b), end) for a, m, b in graph.edges if m == "<->" for end in (a, b))
    dag.add_nodes_from(graph.nodes)
    hidden = set(dag) - set(graph.observed)
    below = {
        a: {
            b for b in graph.observed if a != b and nx.has_path(dag.subgraph({a, b} | hidden), a, b)
        }
        for a in dag
    }
    arrows = {(a, b) for a in graph.observed for b in below[a]}
    return arrows, {frozenset(pair) for u in hidden for pair in combinations(below[u], 2)}


def verify_hedge(graph, hedge):
    arrows, ties = projected(graph)
    forest = [(a, b) for a, mark, b in hedge.edges if mark == "->"]
    spanning = [(a, b) for a, mark, b in hedge.edges if mark == "<->"]
    assert set(forest) <= arrows and set(map(frozenset, spanning)) <= ties
    assert hedge.roots <= hedge.inner < hedge.outer
    assert hedge.outer & set(hedge.x) and not hedge.inner & set(hedge.x)
    for nodes in (hedge.outer, hedge.inner):
        joined = nx.Graph(edge for edge in spanning if nodes.issuperset(edge))
        joined.add_nodes_from(nodes)
        assert nx.is_connected(joined)
        tails = [a for a, b in forest if a in nodes and b in nodes]
        assert sorted(tails) == sorted(nodes - hedge.roots)
    cut = nx.DiGraph((a, b) for a, b in arrows if b not in hedge.x)
    cut.add_nodes_from(graph.observed)
    assert all(any(nx.has_path(cut, root, y) for y in hedge.y) for root in hedge.roots)


def y0_identifies(graph, x, y, given):
    """y0's ID. The step from IDC to ID is made here, since y0's own test of separation overlooks
    colliders between bidirected edges."""
    from y0.algorithm.identify import identify_outcomes
    from y0.dsl import Variable
    from y0.graph import NxMixedGraph

    arrows, ties = projected(graph)
    x, y, given = set(x), set(y), set(given)
    edges = [*arrows, *((tie, end) for tie in ties for end in tie)]
    for z in sorted(given):
        cut = nx.DiGraph([(a, b) for a, b in edges if a != z and b not in x])
        cut.add_nodes_from(graph.observed)
        if nx.is_d_separator(cut, y, {z}, x | given - {z}):
            x, given = x | {z}, given - {z}
    # y0 loses a node that is left with no edges, so each gets a parent that changes nothing.
    arrows |= {(f"{name}_noise", name) for name in graph.observed}
    theirs = NxMixedGraph.from_str_edges(graph.observed, sorted(arrows), sorted(map(sorted, ties)))
    return (
        identify_outcomes(theirs, set(map(Variable, x)), set(map(Variable, y | given))) is not None
    )


def test_every_formula_is_exact_every_proof_holds_and_every_hedge_is_one():
    seen = dict.fromkeys(["hedge", "mean", "/", "sum"], 0)
    for seed in range(GRAPHS):
        graph, x, y, given = case(seed)
        result = cb.identify(graph, x, y, given)
        if not result.identifiable:
            assert result.formula is result.derivation is None
            verify_hedge(graph, result.hedge)
            seen["hedge"] += 1
            continue
        model = ExactModel(graph, seed)
        values, truth = random.Random(seed).choice(model.effect(x, y, given))
        found = result.formula.evaluate(model.frame(), values, weights="p")
        assert found == pytest.approx(truth, abs=1e-9), seed
        assert (result.derivation.start, result.derivation.result) == (
            result.effect,
            result.formula,
        )
        assert cb.check_derivation(graph, result.derivation).identifies, seed
        for sign in seen:
            seen[sign] += sign in str(result.formula)
    assert min(seen.values()) > 50, seen


def test_districts_nested_three_deep():
    ties = [(0, 2), (0, 6), (0, 7), (1, 4), (2, 6), (2, 7), (2, 9), (3, 5), (3, 6), (3, 9), (5, 7)]
    edges = [*pairwise(range(10)), (1, 5), *((a, "<->", b) for a, b in [*ties, (5, 9)])]
    graph = cb.Graph(edges, latents=[7])
    result, model = cb.identify(graph, [4, 8], 9), ExactModel(graph, 0)
    for values, truth in model.effect([4, 8], [9]):
        assert result.formula.evaluate(model.frame(), values, "p") == pytest.approx(truth, abs=1e-9)
    assert cb.check_derivation(graph, str(result.derivation)).identifies


def test_verdicts_agree_with_y0():
    pytest.importorskip("y0")
    for seed in range(GRAPHS):
        assert cb.identify(*case(seed)).identifiable == y0_identifies(*case(seed)), seed


def test_with_empty_strata_a_value_is_right_or_refused():
    refused = answered = 0
    for seed in range(300):
        graph, x, y, _ = case(seed)
        if result := cb.identify(graph, x, y):
            model = ExactModel(graph, seed, zeros=0.25)
            frame = model.frame()
            values, truth = random.Random(seed).choice(model.effect(x, y))
            try:
                assert result.formula.evaluate(frame, values, "p") == pytest.approx(truth, abs=1e-9)
                answered += 1
            except cb.PositivityError as error:
                refused += 1
                rows = (frame[list(error.stratum)] == list(error.stratum.values())).all(axis=1)
                assert "is zero" in str(error) or frame.p[rows].sum() == 0
    assert refused > 20 and answered > 100


def test_measuring_what_a_hedge_names_mends_it_and_no_less_does():
    sizes = set()
    for seed in range(400):
        graph, *question = case(seed)
        if not (hedge := cb.identify(graph, *question).hedge):
            continue

        def mends(nodes, graph=graph, question=question):
            return cb.identify(graph.replace(latents=graph.latents - nodes), *question).identifiable

        assert bool(hedge.measure) == mends(graph.latents)
        assert {u for u in graph.latents if mends({u})} == {
            u for nodes in hedge.measure if len(nodes) == 1 for u in nodes
        }
        for nodes in hedge.measure:
            assert mends(nodes) and not any(mends(nodes - {u}) for u in nodes)
            sizes.add(len(nodes))
    assert {1, 2} <= sizes


def test_rules_apply_just_when_their_equation_holds_in_an_exact_model():
    verdicts = []
    for seed in range(300):
        rng = random.Random(seed)
        graph = random_graph(rng, 4, 6, bidirected=0.15)
        y, z, *rest = rng.sample(graph.nodes, 4)
        do, given = rest[: rng.randint(0, 1)], rest[1 : rng.randint(1, 2)]
        model, rule = ExactModel(graph, seed), seed % 3 + 1
        seen, done, neither = (do, [*given, z]), ([*do, z], given), (do, given)
        sides = [(seen, neither), (done, seen), (done, neither)][rule - 1]
        left, right = (model.effect(actions, [y], conditions) for actions, conditions in sides)
        equal = all(abs(p - q) < 1e-12 for a, p in left for b, q in right if b.items() <= a.items())
        check = cb.rule_applies(graph, rule, y, z, do, given)
        assert check.applies == equal == (check.path is None), seed
        assert cb.check_derivation(graph, f"{check.equation}  # rule {rule}").valid == equal
        verdicts.append(equal)
    assert 50 < sum(verdicts) < 250
