"""The definitions, applied by listing every path and every set. Slow, and plainly right.

Only a graph's `nodes`, `edges` and `latents` are read.
"""

from functools import cache
from itertools import chain, combinations, product


def subsets(items):
    items = sorted(items)
    sizes = range(len(items) + 1)
    return map(frozenset, chain.from_iterable(combinations(items, size) for size in sizes))


def minimal(sets):
    return {one for one in sets if not any(other < one for other in sets)}


class Definitions:
    def __init__(self, nodes, edges, latents=()):
        self.nodes, self.edges, self.latents = set(nodes), set(edges), set(latents)
        self.observed = self.nodes - self.latents
        self.paths_between = cache(self.paths_between)
        self.below = cache(self.below)

    @classmethod
    def of(cls, graph):
        return cls(graph.nodes, graph.edges, graph.latents)

    def without(self, unwanted):
        return Definitions(self.nodes, {e for e in self.edges if not unwanted(*e)}, self.latents)

    def below(self, node):
        children = [b for a, mark, b in self.edges if a == node and mark == "->"]
        return {node}.union(*map(self.below, children))

    def descendants(self, nodes):
        return set().union(*map(self.below, nodes))

    def ancestors(self, nodes):
        return {node for node in self.nodes if self.below(node) & set(nodes)}

    def paths_between(self, start, end):
        """Each path as a tuple of alternating nodes and marks."""
        steps = self.edges | {(b, "<-" if m == "->" else m, a) for a, m, b in self.edges}
        done, growing = [], [(start,)]
        while growing:
            path = growing.pop()
            for a, mark, b in steps:
                if a == path[-1] and b not in path[::2]:
                    (done if b == end else growing).append((*path, mark, b))
        return done

    def paths(self, x, y):
        return [path for a, b in product(x, y) for path in self.paths_between(a, b)]

    def proper_paths(self, x, y):
        return [path for path in self.paths(x, y) if not set(path[2::2]) & set(x)]

    def is_open(self, path, given):
        for k in range(2, len(path) - 1, 2):
            if path[k - 1].endswith(">") and path[k + 1].startswith("<"):
                if not self.below(path[k]) & set(given):
                    return False
            elif path[k] in given:
                return False
        return True

    def separated(self, x, y, given=()):
        return not any(self.is_open(path, given) for path in self.paths(x, y))

    def causal_paths(self, x, y):
        return [path for path in self.proper_paths(x, y) if set(path[1::2]) == {"->"}]

    def is_adjustment_set(self, x, y, z):
        """Shpitser, VanderWeele and Robins 2010."""
        causal = self.causal_paths(x, y)
        intervened = self.without(lambda a, mark, b: b in x and mark == "->")
        forbidden = intervened.descendants({node for path in causal for node in path[2::2]})
        others = [path for path in self.proper_paths(x, y) if path not in causal]
        return not set(z) & (forbidden | self.latents) and not any(
            self.is_open(path, z) for path in others
        )

    def backdoors_blocked(self, x, y, given):
        return self.without(lambda a, mark, b: a in x and mark == "->").separated(x, y, given)

    def is_backdoor_set(self, x, y, z):
        barred = self.descendants(x) | self.latents
        return not set(z) & barred and self.backdoors_blocked(x, y, z)

    def is_frontdoor_set(self, x, y, z):
        return (
            not set(z) & self.latents
            and all(set(path[::2]) & set(z) for path in self.causal_paths(x, y))
            and self.backdoors_blocked(x, z, ())
            and self.backdoors_blocked(z, y, x)
        )

    def is_instrument(self, x, y, instrument, given):
        causal = self.causal_paths(x, y)
        forbidden = self.descendants({node for path in causal for node in path[2::2]})
        cut = self.without(lambda *edge: edge in {path[:3] for path in causal})
        return (
            not {instrument, *given} & (forbidden | self.latents)
            and not self.separated([instrument], x, given)
            and cut.separated([instrument], y, given)
        )

    def sets(self, test, x, y):
        return {z for z in subsets(self.observed - x - y) if test(x, y, z)}

    def independencies(self):
        return {
            (a, b, given)
            for a, b in combinations(sorted(self.observed), 2)
            for given in subsets(self.observed - {a, b})
            if self.separated([a], [b], given)
        }


def is_acyclic(arrows):
    arrows = set(arrows)
    while sinks := {b for _, b in arrows} - {a for a, _ in arrows}:
        arrows = {(a, b) for a, b in arrows if b not in sinks}
    return not arrows


def v_structures(arrows, skeleton):
    return {
        (frozenset((a, c)), b)
        for (a, b), (c, d) in combinations(arrows, 2)
        if b == d and frozenset((a, c)) not in skeleton
    }


def orientations(edges):
    """Every acyclic way to direct the undirected edges, as a set of arrows."""
    choices = [[(a, b)] if mark == "->" else [(a, b), (b, a)] for a, mark, b in edges]
    return [frozenset(arrows) for arrows in product(*choices) if is_acyclic(arrows)]


def extensions(edges, like=None):
    """The orientations with just the v-structures of `like`, by default of `edges` itself."""
    skeleton = {frozenset((a, b)) for a, _, b in edges}
    wanted = v_structures([(a, b) for a, mark, b in like or edges if mark == "->"], skeleton)
    return [dag for dag in orientations(edges) if v_structures(dag, skeleton) == wanted]


def common_pattern(dags):
    """The edges of `dags`, directed where they all agree."""
    agreed = frozenset.intersection(*dags)
    return {(a, "->", b) if (a, b) in agreed else (min(a, b), "--", max(a, b)) for a, b in dags[0]}
