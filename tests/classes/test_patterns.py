"""CPDAGs and PDAGs, against the list of their DAGs."""

import random
from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest

import causalbridge as cb
from causalbridge.native.classes.effects import cases
from tests.support.brute_force import Definitions, common_pattern, extensions, minimal, subsets
from tests.support.exact_models import ExactModel
from tests.support.linear_models import LinearModel
from tests.support.random_graphs import random_effect, random_graph

KINDS = pytest.mark.parametrize("kind", ["cpdag", "pdag"])
GRAPHS, EFFECTS_EACH = 250, 4


def chordal_dag(rng):
    """A DAG with few colliders, so that its class is large."""
    names = rng.sample("ABCDEF", rng.randint(4, 6))
    parents = {names[0]: []}
    for name in names[1:]:
        anchor = rng.choice(list(parents))
        others = [*parents[anchor], *(n for n in parents if n != anchor and rng.random() < 0.15)]
        parents[name] = [anchor, *dict.fromkeys(n for n in others if rng.random() < 0.7)]
    return cb.Graph([(a, b) for b in names for a in parents[b]], sorted(names))


@cache
def classes(kind):
    """Graphs that have an undirected edge, each with a DAG it was made from and all its DAGs."""
    rng, found = random.Random(kind), []
    while len(found) < GRAPHS:
        dag = chordal_dag(rng) if rng.random() < 0.6 else random_graph(rng, 4, 6)
        if len(dag.edges) > 10:
            continue
        edges = sorted(cb.cpdag(dag).edges)
        if kind == "pdag":  # Knowledge that is true, and not closed under Meek's rules.
            known = {frozenset(e[::2]): e for e in dag.edges if rng.random() < 0.3}
            edges = [known.get(frozenset(edge[::2]), edge) for edge in edges]
        latents = [rng.choice(dag.nodes)] if rng.random() < 0.2 else []
        graph = cb.Graph(edges, dag.nodes, latents=latents)
        if graph.kind == kind:
            members = [
                cb.Graph(sorted(arrows), dag.nodes, latents=latents) for arrows in extensions(edges)
            ]
            found.append((graph, dag.replace(latents=latents), members))
    return found


def effects(kind):
    rng = random.Random(1)
    for graph, dag, members in classes(kind):
        definitions = [Definitions.of(member) for member in members]
        for _ in range(EFFECTS_EACH):
            yield graph, dag, members, definitions, *random_effect(rng, dag)


def interventional(member, covariance, x, y, given=()):
    """The slopes and covariance of y given do(x) and `given`, if `member` made the Gaussian."""
    place = {name: k for k, name in enumerate(member.nodes)}
    weights, noise = np.zeros_like(covariance), np.ones(len(place))
    for name in set(place) - set(x):
        k, causes = place[name], [place[parent] for parent in member.parents(name)]
        weights[k, causes] = np.linalg.solve(
            covariance[np.ix_(causes, causes)], covariance[causes, k]
        )
        noise[k] = covariance[k, k] - weights[k] @ covariance[k]
    mixing = np.linalg.inv(np.eye(len(place)) - weights)
    after = mixing * noise @ mixing.T
    out, by = [place[n] for n in sorted(y)], [place[n] for n in sorted({*x, *given})]
    slopes = np.linalg.solve(after[np.ix_(by, by)], after[np.ix_(by, out)])
    spread = after[np.ix_(out, out)] - after[np.ix_(out, by)] @ slopes
    return tuple(np.round([*slopes.flat, *spread.flat], 7) + 0.0)


@KINDS
def test_dags_are_counted_and_listed(kind):
    for graph, _, members in classes(kind):
        listed = list(cb.dags(graph))
        assert cb.count_dags(graph) == len(listed) == len(members)
        assert set(listed) == set(members)


@KINDS
def test_separation_is_that_of_every_dag(kind):
    rng = random.Random(2)
    for graph, _, _, definitions, x, y in effects(kind):
        given = rng.choice(list(subsets(set(graph.nodes) - x - y)))
        answers = {each.separated(x, y, given) for each in definitions}
        assert answers == {cb.d_separated(graph, x, y, given)}
        separators = definitions[0].sets(definitions[0].separated, x, y)
        assert cb.minimal_separator(graph, x, y) in (minimal(separators) or [None])


@KINDS
def test_adjustment_sets_are_those_valid_in_every_dag(kind):
    solved = 0
    for graph, _, _, definitions, x, y in effects(kind):
        valid, backdoor = set(), set()
        for z in subsets(set(graph.nodes) - x - y):
            if all(each.is_adjustment_set(x, y, z) for each in definitions):
                valid.add(z)
                if all(not z & each.descendants(x) for each in definitions):
                    backdoor.add(z)
            assert cb.is_adjustment_set(graph, x, y, z) == (z in valid)
            assert cb.is_adjustment_set(graph, x, y, z, criterion="backdoor") == (z in backdoor)
            assert (cb.adjustment_mistake(graph, x, y, z) is None) == (z in valid)
        assert set(cb.adjustment_sets(graph, x, y, minimal=False)) == valid
        assert set(cb.adjustment_sets(graph, x, y)) == minimal(valid)
        assert set(cb.adjustment_sets(graph, x, y, criterion="backdoor")) == minimal(backdoor)
        assert cb.adjustment_set(graph, x, y) in (minimal(valid) or [None])
        assert cb.adjustment_set(graph, x, y, "optimal") in (valid or [None])
        if valid:
            solved += 1
            assert len(cb.adjustment_set(graph, x, y, "smallest")) == min(map(len, valid))
    assert 150 < solved < 850


@KINDS
def test_the_optimal_set_has_the_least_variance(kind):
    compared = 0
    for graph, dag, _, _, x, y in effects(kind):
        if len(x | y) == 2 and y <= dag.descendants(x) and not graph.latents:
            model, valid = LinearModel(dag, 0), list(cb.adjustment_sets(graph, x, y, minimal=False))
            variances = {z: model.variance_of_estimate(*x, *y, z) for z in valid}
            if len(valid) > 1:
                compared += 1
                best = cb.adjustment_set(graph, x, y, "optimal")
                assert variances[best] == pytest.approx(min(variances.values()))
    assert compared > 10


@KINDS
def test_cases_are_the_groups_of_dags_that_share_an_effect(kind):
    for graph, dag, members, _, x, y in effects(kind):
        covariance, groups = LinearModel(dag, 3).covariance, {}
        for member in members:
            groups.setdefault(interventional(member, covariance, x, y), set()).add(member)
        found = cases(graph, sorted(x), sorted(y))
        assert len(found) == len(groups)
        for arrows, part in found:
            chosen = {member for member in members if set(arrows) <= set(member.edges)}
            assert chosen in groups.values()
            assert cb.count_dags(part) == len(chosen)


@KINDS
def test_unsettled_edges_are_those_that_begin_a_causal_path_in_only_some_dags(kind):
    for graph, _, members, definitions, x, y in effects(kind):
        pattern = common_pattern([frozenset(e[::2] for e in member.edges) for member in members])
        firsts = {path[:3:2] for each in definitions for path in each.causal_paths(x, y)}
        expected = {(min(pair), "--", max(pair)) for pair in firsts} & pattern
        assert sorted(cb.unsettled_edges(graph, x, y)) == sorted(expected)


@KINDS
def test_an_effect_is_identified_exactly_if_every_dag_gives_the_same(kind):
    rng = random.Random(4)
    for graph, dag, members, _, x, y in effects(kind):
        chance = rng.choice([0, 0.5, 0.5])
        given = [name for name in sorted(set(graph.observed) - x - y) if rng.random() < chance]
        covariance = LinearModel(dag, 3).covariance
        answers = (interventional(member, covariance, x, y, given) for member in members)
        shared = all(a == b for a, b in pairwise(answers))
        result = cb.identify(graph, x, y, given)
        assert (not cb.unsettled_edges(graph, x, y, given)) == shared
        assert result.identifiable == (shared and cb.identify(dag, x, y, given).identifiable)
        if result.identifiable and rng.random() < 0.15:
            model = ExactModel(rng.choice(members), 0)
            values, truth = model.effect(sorted(x), sorted(y), given)[-1]
            assert result.formula.evaluate(model.frame(), values, "p") == pytest.approx(truth)


def test_counts_match_the_listing_on_larger_chordal_graphs():
    rng = random.Random(5)
    for _ in range(60):
        spans = [(start := rng.uniform(0, 10), start + rng.uniform(1, 3.5)) for _ in range(10)]
        pairs = [(a, b) for a, b in combinations(range(10), 2) if _overlap(spans[a], spans[b])]
        known = rng.choice([0, 0.15, 0.3])
        graph = cb.Graph(
            (*sorted(pair, key=spans.__getitem__),)
            if rng.random() < known
            else (pair[0], "--", pair[1])
            for pair in pairs
        )
        if (count := cb.count_dags(graph)) < 3000:
            assert count == len(set(cb.dags(graph)))


def _overlap(a, b):
    return a[0] < b[1] and b[0] < a[1]
