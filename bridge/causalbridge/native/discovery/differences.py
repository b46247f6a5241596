"""Why a library's graph differs from ours on the same data: skeletons first, then directions."""

from collections.abc import Iterator
from itertools import chain, combinations, islice

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import show
from causalbridge.graph.names import Name, braces, ordered
from causalbridge.native.discovery.independence import Outcome, choose_test
from causalbridge.native.discovery.methods_score import score_of
from causalbridge.native.discovery.metrics import Distance, by_pair, distance
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery, Separation, Triple
from causalbridge.native.equivalence import consistent_extension

NEAR = 3
"""A p-value within this factor of alpha is near it."""
_MOST_TESTS = 500


def explain(problem: Problem, ours: Discovery, theirs: Discovery) -> str | None:
    """How `theirs` differs and why, or `None` if the graphs have the same edges."""
    apart = distance(theirs.graph, ours.graph)
    if not apart.shd:
        return None
    settings = problem.settings.used()
    explainer = _tests if "test" in settings else _scores if "score" in settings else _orders
    reason = next(chain(breaches(problem, theirs.graph), explainer(problem, ours, theirs, apart)))
    if apart.missing or apart.extra:
        extent = f"the skeletons differ ({len(apart.extra)} more, {len(apart.missing)} fewer)"
    else:
        extent = f"the skeletons agree, the marks differ on {len(apart.reoriented)}"
    return f"{extent}: {reason}"


def breaches(problem: Problem, graph: Graph) -> Iterator[str]:
    """Each way in which `graph` goes against the knowledge."""
    place = {name: k for k, name in enumerate(problem.data.names)}
    edges = set(graph.edges)
    for a, b in problem.knowledge.required:
        if (a, "->", b) not in edges:
            yield f"it lacks {a} -> {b}, which the knowledge requires"
    for a, mark, b in graph.edges:
        banned = problem.forbidden[place[a], place[b]]
        if banned and (mark == "->" or (mark == "--" and problem.forbidden[place[b], place[a]])):
            yield f"it has {a} {mark} {b}, which the knowledge forbids"


def _tests(problem: Problem, ours: Discovery, theirs: Discovery, apart: Distance) -> Iterator[str]:
    alpha, evidence = problem.settings.alpha, _Evidence(problem, ours.graph, theirs.graph)
    for edge in (*apart.extra, *apart.missing):
        a, b = edge[::2]
        if edge in apart.missing and (fixing := evidence.fixing(a, b)) is not None:
            yield (
                f"it drops {a} - {b}, as {braces(fixing)} fixes one of the two, so that the test "
                "can show no dependence (separate_fixed=True does the same)"
            )
        given, p = ours.separations.get((a, b)) or max(evidence.tests(a, b), key=lambda t: t[1])
        does = "keeps" if edge in apart.extra else "drops"
        test = f"it {does} {a} - {b}, whose test given {braces(given)} has p = {p:.2g}"
        if alpha / NEAR < p < alpha * NEAR:
            yield f"{test}, near alpha = {alpha:g}"
        elif (p > alpha) == (does == "keeps"):
            yield f"{test} here; it tried other sets, or computes the test another way"
        else:
            yield f"{test}; only one search tried that set, as they draw on different neighbours"
    unfit = theirs.graph.kind != "pag" and consistent_extension(theirs.graph) is None
    for triple in _disputed(ours.graph, theirs.graph):
        a, b, c = triple
        tests = list(evidence.tests(a, c))
        within, without = (
            max((p for given, p in tests if (b in given) == inside), default=0)
            for inside in (True, False)
        )
        doubt = unfit or triple in ours.ambiguous or triple[::-1] in ours.ambiguous
        cause = (
            "the tests ask for colliders that fit no DAG, and each engine picks its own"
            if doubt or min(within, without) <= alpha < max(within, without)
            else "the tests do not settle whether it is a collider"
        )
        who = "it" if _collides(theirs.graph, triple) else "the native engine"
        yield (
            f"only {who} has {a} -> {b} <- {c}, as {cause} (the best p for {a} and {c} is "
            f"{within:.2g} given {b}, {without:.2g} without)"
        )
    cause = (
        "the colliders fit no DAG, so the order of the orientation rules decides"
        if unfit or ours.ambiguous or ours.conflicts
        else "the colliders agree, and the engines draw different consequences from them"
    )
    yield f"{_first_mark(ours, apart)}; {cause}"


class _Evidence:
    """The tests that either search could have made."""

    def __init__(self, problem: Problem, *graphs: Graph) -> None:
        self.test = choose_test(problem.data, problem.settings.test)
        self.place = {name: k for k, name in enumerate(problem.data.names)}
        self.depth, self.graphs = problem.settings.depth, graphs

    def fixing(self, a: Name, b: Name) -> frozenset[Name] | None:
        """A set that leaves the test no freedom, and so passes for a separating one."""
        trivial = (given for given, found in self._outcomes(a, b) if found.dof == 0 < found.p_value)
        return next(trivial, None)

    def tests(self, a: Name, b: Name) -> Iterator[Separation]:
        return (Separation(given, found.p_value) for given, found in self._outcomes(a, b))

    def _outcomes(self, a: Name, b: Name) -> Iterator[tuple[frozenset[Name], Outcome]]:
        sides = [
            ordered({other for g in self.graphs for *_, other in g.incident(end)} - {a, b})
            for end in (a, b)
        ]
        sizes = range(1 + (max(map(len, sides)) if self.depth is None else self.depth))
        sets = (given for size in sizes for side in sides for given in combinations(side, size))
        for given in dict.fromkeys(islice(sets, _MOST_TESTS)):
            outcome = self.test.one(self.place[a], self.place[b], [self.place[n] for n in given])
            yield frozenset(given), outcome


def _disputed(first: Graph, second: Graph) -> Iterator[Triple]:
    """The unshielded triples that are colliders in just one of two graphs with one skeleton."""
    joined = by_pair(first)
    for b in ordered(first.nodes):
        for a, c in combinations(ordered(other for *_, other in first.incident(b)), 2):
            triple = Triple(a, b, c)
            if (a, c) not in joined and _collides(first, triple) != _collides(second, triple):
                yield triple


def _collides(graph: Graph, triple: Triple) -> bool:
    into = {other for here, _, other in graph.incident(triple.b) if here == ">"}
    return triple.a in into and triple.c in into


def _scores(problem: Problem, ours: Discovery, theirs: Discovery, _: Distance) -> Iterator[str]:
    score, own = score_of(problem, theirs.graph), score_of(problem, ours.graph)
    if score is None or own is None:
        yield "its colliders fit no DAG, so it has no score"
    else:
        yield (
            f"the search order led to another optimum, with a {ours.settings['score']} of "
            f"{score:.2f} against the native {own:.2f} (higher is better)"
        )


def _orders(problem: Problem, ours: Discovery, theirs: Discovery, apart: Distance) -> Iterator[str]:
    if any(mark == "--" for _, mark, _ in ours.graph.edges):
        yield "the noise looks Gaussian, so some of its directions, and its order, are chance"
    rank = {name: k for k, name in enumerate(theirs.order or theirs.graph.topological_order())}
    for a, _, b in ours.graph.edges:
        if rank[a] > rank[b]:
            yield f"its causal order puts {b} before {a}, where the native graph has {a} -> {b}"
    for edges, source, does in ((apart.extra, theirs, "keeps"), (apart.missing, ours, "drops")):
        for edge in edges:
            weight = (source.weights or {}).get(edge[::2], float("nan"))
            yield (
                f"the causal orders agree on every native edge, but its pruning {does} "
                f"{show(edge)}, of weight {weight:.2g}"
            )
    yield _first_mark(ours, apart)


def _first_mark(ours: Discovery, apart: Distance) -> str:
    edge = apart.reoriented[0]
    own = by_pair(ours.graph)[ordered(edge[::2])][0]
    return f"it has {show(edge)} where the native graph has {show(own)}"
