"""MAGs and PAGs, against the list of their MAGs and of the hidden confounders that each allows."""

import random
from functools import cache
from itertools import combinations, product

import pytest

import causalbridge as cb
from tests.support.ancestral import marks_of
from tests.support.brute_force import Definitions, is_acyclic, minimal, subsets
from tests.support.exact_models import ExactModel
from tests.support.random_graphs import random_effect, random_graph

GRAPHS, EFFECTS_EACH = 125, 8


def separations(definitions, skeleton):
    apart = (pair for pair in combinations(sorted(definitions.nodes), 2) if pair not in skeleton)
    for a, b in apart:
        for given in subsets(definitions.nodes - {a, b}):
            yield definitions.separated([a], [b], given)


class Mag(Definitions):
    """A MAG, read as the causal graph in which only its bidirected edges are confounded."""

    def __init__(self, nodes, edges):
        super().__init__(nodes, edges)
        self.skeleton = sorted((min(a, b), max(a, b)) for a, _, b in edges)
        self.marks = marks_of(self)
        self.separations = cache(lambda: list(separations(self, self.skeleton)))
        self.confounded = cache(self.confounded)

    def is_like(self, other):
        pairs = zip(separations(other, self.skeleton), self.separations(), strict=True)
        return all(theirs == ours for theirs, ours in pairs)

    def confounded(self):
        """The causal graphs with this MAG and one more hidden confounder."""
        arrows = [(a, b) for a, mark, b in sorted(self.edges) if mark == "->"]
        others = (Definitions(self.nodes, {*self.edges, (a, "<->", b)}) for a, b in arrows)
        return [other for other in others if self.is_like(other)]

    def causal_graphs(self):
        """The causal graphs with this MAG and any more hidden confounders."""
        extra = [edge for other in self.confounded() for edge in other.edges - self.edges]
        others = (Definitions(self.nodes, self.edges | more) for more in subsets(extra))
        return [cb.Graph(sorted(o.edges), sorted(o.nodes)) for o in others if self.is_like(o)]

    def equivalents(self):
        def colliders(marks):
            return {
                (a, b, c)
                for (b, a), (d, c) in combinations(sorted(k for k in marks if marks[k] == ">"), 2)
                if b == d and (a, c) not in marks
            }

        wanted = colliders(self.marks)
        for ends in product(["->", ">-", ">>"], repeat=len(self.skeleton)):
            marks, edges = {}, []
            for (a, b), (at_a, at_b) in zip(self.skeleton, ends, strict=True):
                marks[a, b], marks[b, a] = at_a, at_b
                edges.append(
                    (b, "->", a) if at_b == "-" else (a, "->" if at_a == "-" else "<->", b)
                )
            if colliders(marks) == wanted and is_acyclic(e[::2] for e in edges if e[1] == "->"):
                other = Mag(self.nodes, edges)
                heads = (pair for pair, mark in marks.items() if mark == ">")
                if all(b not in other.below(a) for a, b in heads) and self.is_like(other):
                    yield other


@cache
def classes():
    """MAGs with an unshielded collider, and all that are equivalent to each."""
    rng, found = random.Random(0), []
    while len(found) < GRAPHS:
        mag = cb.mag(random_graph(rng, 5, 6, bidirected=rng.choice([0, 0.1])))
        if 4 <= len(mag.edges) <= 6 and any(mark == "->" for _, mark, _ in cb.pag(mag).edges):
            found.append((mag, list(Mag(mag.nodes, mag.edges).equivalents())))
    return found


def valid_sets(members, x, y):
    def valid(z):
        return all(member.is_adjustment_set(x, y, z) for member in members) and all(
            other.is_adjustment_set(x, y, z) for member in members for other in member.confounded()
        )

    return set(filter(valid, subsets(members[0].nodes - x - y)))


def with_knowledge(rng, mag, members):
    """The PAG with one more true arrow, and the members that have it."""
    pag = cb.pag(mag)
    arrows = [edge for edge in mag.edges if edge[1] == "->" and edge not in pag.edges]
    if not arrows:
        return pag, members
    a, _, b = arrow = rng.choice(arrows)
    return pag.orient(a, b), [member for member in members if arrow in member.edges]


@pytest.mark.parametrize("kind", ["mag", "pag"])
def test_answers_are_those_of_every_member(kind):
    rng, effects = random.Random(1), 0
    for mag, equivalents in classes():
        graph = cb.pag(mag) if kind == "pag" else mag
        members = [each for each in equivalents if kind == "pag" or each.edges == set(mag.edges)]
        for _ in range(EFFECTS_EACH):
            x, y = random_effect(rng, mag)
            candidates = list(subsets(set(mag.nodes) - x - y))
            given = rng.choice(candidates)
            answers = {member.separated(x, y, given) for member in members}
            assert answers == {cb.d_separated(graph, x, y, given)}

            valid = valid_sets(members, x, y)
            effects += bool(valid and members[0].causal_paths(x, y))
            assert {z for z in candidates if cb.is_adjustment_set(graph, x, y, z)} == valid
            assert (cb.adjustment_mistake(graph, x, y, given) is None) == (given in valid)
            assert set(cb.adjustment_sets(graph, x, y, minimal=False)) == valid
            assert set(cb.adjustment_sets(graph, x, y)) == minimal(valid)
            for prefer in ("minimal", "smallest", "optimal"):
                assert cb.adjustment_set(graph, x, y, prefer) in (valid or [None])
    assert effects > 30


def test_a_pag_with_an_edge_directed_by_hand_gives_only_valid_sets():
    rng, gained = random.Random(2), 0
    for mag, equivalents in classes():
        graph, members = with_knowledge(rng, mag, equivalents)
        for _ in range(EFFECTS_EACH // 2):
            x, y = random_effect(rng, mag)
            ours = set(cb.adjustment_sets(graph, x, y, minimal=False))
            before = set(cb.adjustment_sets(cb.pag(mag), x, y, minimal=False))
            assert before <= ours <= valid_sets(members, x, y)
            gained += before < ours
    assert gained


def test_separation_under_selection_bias_is_that_of_the_dag():
    rng, undirected = random.Random(3), 0
    for _ in range(150):
        dag = random_graph(rng, 5, 7)
        selected = set(rng.sample(dag.nodes, rng.randint(1, 2)))
        mag, definitions = cb.mag(dag, selected=selected), Definitions.of(dag)
        undirected += any(mark == "--" for _, mark, _ in mag.edges)
        x, y, *rest = rng.sample(mag.nodes, len(mag.nodes))
        separators = {z for z in subsets(rest) if definitions.separated([x], [y], z | selected)}
        for graph in (mag, cb.pag(mag)):
            assert {z for z in subsets(rest) if cb.d_separated(graph, x, y, z)} == separators
            assert cb.minimal_separator(graph, x, y) in (minimal(separators) or [None])
            assert cb.markov_blanket(graph, x) == {
                other
                for other in (y, *rest)
                if not definitions.separated([x], [other], {*dag.nodes} - {x, other})
            }
    assert undirected > 50


@pytest.mark.parametrize("kind", ["mag", "pag"])
def test_an_effect_is_identified_exactly_if_it_is_in_every_causal_graph(kind):
    """Only effects that no adjustment gives are tried, as the others are tested above."""
    rng, answers = random.Random(4), []
    while len(answers) < 60 or sum(not answer for answer in answers) < 3:
        mag = cb.mag(random_graph(rng, 5, 6, bidirected=0.2))
        if not 4 <= len(mag.edges) <= 7:
            continue
        graph, own = cb.pag(mag) if kind == "pag" else mag, Mag(mag.nodes, mag.edges)
        hard = [
            (sorted(x), sorted(y))
            for x, y in (random_effect(rng, mag) for _ in range(12))
            if y & mag.descendants(x) and not cb.unsettled_edges(graph, x, y)
            if cb.adjustment_set(graph, x, y) is None
        ]
        members = [] if not hard else own.equivalents() if kind == "pag" else [own]
        graphs = [each for member in members for each in member.causal_graphs()]
        for x, y in hard:
            result = cb.identify(graph, x, y)
            answers.append(result.identifiable)
            assert result.identifiable == all(cb.identify(each, x, y) for each in graphs)
            if result.identifiable:
                model = ExactModel(rng.choice(graphs), 0)
                values, truth = model.effect(x, y)[-1]
                assert result.formula.evaluate(model.frame(), values, "p") == pytest.approx(truth)
