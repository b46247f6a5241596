"""The native criteria equal their definitions on seeded graphs, with and without latents."""

import random
from itertools import combinations

import pytest

from causalbridge import Graph
from causalbridge.native import adjustment, equivalence, frontdoor, instruments, paths, separation
from tests.support import brute_force
from tests.support.brute_force import Definitions, minimal, subsets
from tests.support.linear_models import LinearModel
from tests.support.random_graphs import mixed_bag, random_effect, random_graph

GRAPHS = 2000


@pytest.fixture(scope="module")
def cases():
    rngs = map(random.Random, range(GRAPHS))
    return [(g := mixed_bag(rng), Definitions.of(g), *random_effect(rng, g)) for rng in rngs]


def some(rng, nodes, chance=0.3):
    return frozenset(node for node in sorted(nodes) if rng.random() < chance)


def limits(rng, nodes):
    include = some(rng, nodes, 0.12)
    return include, some(rng, nodes - include, 0.12)


def within(sets, include, exclude):
    return {z for z in sets if include <= z and not exclude & z}


def alternating(path):
    return (
        *(part for step in zip(path.nodes, path.marks, strict=False) for part in step),
        path.nodes[-1],
    )


def test_separation_and_its_witness(cases):
    rng = random.Random(0)
    for graph, truth, x, y in cases:
        given = some(rng, truth.nodes - x - y)
        separated = truth.separated(x, y, given)
        assert separation.d_separated(graph, x, y, given) == separated
        path = paths.open_path(graph, x, y, given)
        assert (path is None) == separated
        if path:
            assert alternating(path) in truth.paths(x, y)
            assert truth.is_open(alternating(path), given)


def test_many_separations_at_once(cases):
    rng = random.Random(1)
    for graph, truth, _, _ in cases[:300]:
        queries = [(a, b, some(rng, truth.nodes - {a, b})) for a, b in combinations(graph.nodes, 2)]
        expected = [truth.separated([a], [b], given) for a, b, given in queries]
        assert separation.d_separated_many(graph, queries) == expected


def test_paths(cases):
    rng = random.Random(2)
    for graph, truth, x, y in cases:
        given = some(rng, truth.nodes - x - y)
        found = [(alternating(p), p.is_open) for p in paths.paths(graph, x, y, given)]
        inner = [path for path in truth.paths(x, y) if not set(path[2:-1:2]) & (x | y)]
        assert sorted(found) == sorted((path, truth.is_open(path, given)) for path in inner)


def test_minimal_separator(cases):
    rng = random.Random(3)
    for graph, truth, x, y in cases:
        include, exclude = limits(rng, truth.observed - x - y)
        valid = within(truth.sets(truth.separated, x, y), include, exclude)
        found = separation.minimal_separator(graph, x, y, include, exclude)
        assert found in (minimal(valid) or {None})


def test_implied_independencies_and_blanket(cases):
    for graph, truth, x, _ in cases:
        true = truth.independencies()
        found = {(*sorted((a, b)), z) for a, b, z in separation.implied_independencies(graph)}
        assert found <= true
        assert {s[:2] for s in found} == {s[:2] for s in true}
        rest = truth.observed - x
        blankets = {z for z in subsets(rest) if truth.separated(x, rest - z, z)}
        assert {separation.markov_blanket(graph, x)} == minimal(blankets)


@pytest.mark.parametrize("criterion", ["adjustment", "backdoor"])
def test_adjustment(cases, criterion):
    rng = random.Random(4)
    for graph, truth, x, y in cases:
        test = truth.is_adjustment_set if criterion == "adjustment" else truth.is_backdoor_set
        valid = truth.sets(test, x, y)
        for z in subsets(truth.nodes - x - y):
            assert adjustment.is_adjustment_set(graph, x, y, z, criterion) == (z in valid)
        z = some(rng, truth.nodes - x - y)
        mistake = adjustment.adjustment_mistake(graph, x, y, z, criterion)
        assert (mistake is None) == (z in valid)
        if mistake and mistake.path:
            assert set(mistake.path.edges) <= truth.edges
        assert (adjustment.obstacle(graph, x, y, criterion) is None) == bool(valid)

        include, exclude = limits(rng, truth.observed - x - y)
        valid = within(valid, include, exclude)
        options = {"include": include, "exclude": exclude, "criterion": criterion}
        for wanted, only_minimal in ((minimal(valid), True), (valid, False)):
            listed = list(adjustment.adjustment_sets(graph, x, y, only_minimal, **options))
            assert len(listed) == len(wanted)
            assert set(listed) == wanted
        smallest = {z for z in valid if len(z) == min(map(len, valid))}
        for prefer, wanted in (
            ("minimal", minimal(valid)),
            ("smallest", smallest),
            ("optimal", valid),
        ):
            assert adjustment.adjustment_set(graph, x, y, prefer, **options) in (wanted or {None})


def test_listing_and_smallest_where_sets_are_many():
    for seed in range(150):
        rng = random.Random(seed)
        names = range(10)
        edges = [(b, a) for a, b in combinations(names, 2) if b - a < 6 and rng.random() < 0.33]
        graph = Graph([*edges, (2, "X"), (3, "X"), (7, "X"), (0, "Y"), (1, "Y"), (5, "Y")], names)
        valid = {z for z in subsets(names) if adjustment.is_adjustment_set(graph, "X", "Y", z)}
        listed = list(adjustment.adjustment_sets(graph, "X", "Y"))
        assert sorted(map(sorted, listed)) == sorted(map(sorted, minimal(valid)))
        smallest = adjustment.adjustment_set(graph, "X", "Y", "smallest")
        assert smallest in valid
        assert len(smallest) == min(map(len, valid))


def test_optimal_set_is_beaten_only_where_no_set_is_best_in_every_model(cases):
    compared = 0
    for graph, truth, x, y in cases:
        valid = truth.sets(truth.is_adjustment_set, x, y)
        if len(x | y) > 2 or len(valid) < 2 or not truth.causal_paths(x, y):
            continue
        compared += 1
        best = valid
        for seed in range(12):
            model = LinearModel(graph, seed)
            variance = {z: model.variance_of_estimate(*x, *y, z) for z in valid}
            best = {z for z in best if variance[z] < min(variance.values()) + 1e-9}
        optimal = adjustment.adjustment_set(graph, x, y, "optimal")
        if graph.kind == "dag" and not graph.latents:
            assert optimal in best
        elif best and optimal not in best:
            # Twelve models may miss one where the rival loses, so let the graph decide.
            assert not any(dominates(truth, x, y, rival, optimal) for rival in best)
    assert compared > 200


def dominates(truth, x, y, z, other):
    """The graph's own guarantee that z is no worse than `other` (Henckel et al. 2022)."""
    return truth.separated(y, other - z, x | z) and truth.separated(x, z - other, other)


def test_frontdoor(cases):
    rng = random.Random(5)
    for graph, truth, x, y in cases:
        valid = truth.sets(truth.is_frontdoor_set, x, y)
        z = some(rng, truth.nodes - x - y)
        assert (frontdoor.frontdoor_mistake(graph, x, y, z) is None) == (z in valid)
        include, exclude = limits(rng, truth.observed - x - y)
        valid = within(valid, include, exclude)
        assert frontdoor.frontdoor_set(graph, x, y, include, exclude) in (minimal(valid) or {None})
        listed = list(frontdoor.frontdoor_sets(graph, x, y, include, exclude))
        assert len(listed) == len(valid)
        assert set(listed) == valid


def test_instruments(cases):
    rng = random.Random(6)
    for graph, truth, x, y in cases:
        rest = truth.observed - x - y
        valid = {
            (z, w) for z in rest for w in subsets(rest - {z}) if truth.is_instrument(x, y, z, w)
        }
        found = instruments.instruments(graph, x, y)
        assert set(found) <= valid
        assert {(z, w) for z, w in valid if not w} <= set(found)
        cut = truth.without(lambda *edge: edge in {p[:3] for p in truth.causal_paths(x, y)})  # noqa: B023
        assert {z for z, w in valid if w <= cut.ancestors({z, *y})} == {z for z, _ in found}
        assert bool(found) == bool(valid)
        for z in sorted(rest):
            w = some(rng, rest - {z})
            assert (instruments.instrument_mistake(graph, x, y, z, w) is None) == ((z, w) in valid)


def test_instruments_recover_the_effect_in_exact_linear_models(cases):
    for graph, _, x, y in cases:
        if len(x | y) == 2:
            model = LinearModel(graph, 0)
            for z, given in instruments.instruments(graph, x, y):
                ratio = model.partial(z, *y, given) / model.partial(z, *x, given)
                assert ratio == pytest.approx(model.total_effect(*x, *y), abs=1e-6)


def test_latent_projection_keeps_independencies_and_ancestry(cases):
    for graph, truth, _, _ in cases:
        if graph.latents:
            projected = Definitions.of(graph.latent_projection())
            assert projected.independencies() == truth.independencies()
            assert all(projected.below(n) == truth.below(n) - truth.latents for n in truth.observed)


def test_cpdag_meek_and_extension():
    for seed in range(GRAPHS):
        rng = random.Random(seed)
        dag = random_graph(rng, largest=6)
        if len(dag.edges) > 9:
            dag = dag.remove(dag.edges[9:])
        members = brute_force.extensions([(a, "--", b) for a, _, b in dag.edges], like=dag.edges)
        assert set(equivalence.cpdag(dag).edges) == brute_force.common_pattern(members)

        pattern = Graph([(a, rng.choice(["->", "--"]), b) for a, _, b in dag.edges], dag.nodes)
        members = brute_force.extensions(pattern.edges)
        extension = equivalence.consistent_extension(pattern)
        assert (extension is None) == (not members)
        if extension:
            assert {(a, b) for a, _, b in extension.edges} in members
            assert set(equivalence.meek(pattern).edges) == brute_force.common_pattern(members)


def test_markov_equivalence():
    same = 0
    for seed in range(GRAPHS):
        rng = random.Random(seed)
        first = mixed_bag(rng, largest=5)
        order = rng.sample(first.nodes, len(first.nodes))
        turned = [(*sorted((a, b), key=order.index), mark) for a, mark, b in first.edges]
        second = first.replace(edges=[(a, mark, b) for a, b, mark in turned])
        expected = Definitions.of(first).independencies() == Definitions.of(second).independencies()
        assert (equivalence.difference_of_classes(first, second) is None) == expected
        same += expected
    assert 300 < same < GRAPHS - 300
