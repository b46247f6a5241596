"""The formula for an identifiable effect (Tian and Pearl 2002; Shpitser and Pearl 2006).

Q[T] stands for P(T | do(the other parents of T)). Each piece of a formula is made beside the
stages of do-calculus that lead to it, and those are worked out only when a proof is wanted.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeAlias

from causalbridge.errors import LimitError
from causalbridge.formula.expression import Formula, Mean, Ratio, Term, product, summed
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, ordered
from causalbridge.graph.reach import CHILDREN, RUNS, SIBLINGS
from causalbridge.native.adjustment import adjustment_set
from causalbridge.native.districts import Nodes, Projection
from causalbridge.native.frontdoor import frontdoor_set
from causalbridge.native.proofs import (
    ACT,
    ADD,
    AVERAGE,
    CHAIN,
    CONDITION,
    DIVIDE,
    DROP,
    IGNORE,
    JOIN,
    MARGINALISE,
    SEE,
    Stage,
    Via,
)

Group: TypeAlias = tuple[Name, ...]

MAX_MENTIONS = 20_000_000
"""How many names a formula, or the stages of its proof, may hold."""
MAX_NESTING = 40
_LONGEST_CHAIN = 24
_SAMPLE = 500
_TERM_COST = 50  # Making a term takes about as long as this many more names.


def backdoor(graph: Graph, x: Group, y: Group, given: Group, via: Via) -> Formula | None:
    """The adjustment formula for P(y | do(x), given), if Pearl's criterion gives one."""
    found = adjustment_set(graph, x, y, "minimal", given, (), "backdoor")
    if found is None:
        return None
    z = ordered(found.difference(given))
    effect = via(Term(y, x + given + z), lambda: [(Term(y, given + z, x), SEE)])
    if not z:
        return effect
    weight = via(Term(z, given), lambda: [(Term(z, given, x), DROP)])
    return via(summed(z, effect * weight), lambda: [(Term(y, given, x), CONDITION)])


def frontdoor(graph: Graph, x: Group, y: Group, via: Via) -> Formula | None:
    """The frontdoor formula for P(y | do(x)), if Pearl's criterion gives one."""
    if not (m := ordered(frontdoor_set(graph, x, y) or ())):
        return None
    first = via(Term(m, x), lambda: [(Term(m, (), x), SEE)])
    outcome = via(Term(y, m + x), lambda: [(Term(y, x, m), SEE)])
    weight = via(Term(x), lambda: [(Term(x, (), m), DROP)])
    second = via(
        summed(x, outcome * weight),
        lambda: [(Term(y, m, x), ACT), (Term(y, (), x + m), DROP), (Term(y, (), m), CONDITION)],
    )
    return via(summed(m, first * second), lambda: [(Term(y, (), x), CONDITION)])


class Factorisation:
    """The general formula for P(y | do(x)): a sum over a product of one Q for each district."""

    def __init__(self, graph: Graph, x: Group, y: Group, via: Via) -> None:
        self.graph, self.via = graph, via
        self.view = view = Projection(graph.flat, graph.latents)
        self.x, self.y = set(view.places(x)), set(view.places(y))
        self.rank = _ranked_ancestors(graph, view.places(y + x))
        self.labels = [graph.nodes[node] for node in self.rank]
        self.causes = view.ancestors(self.y, self.rank.keys() - self.x)
        self.districts = self._downstream()
        self.affected = {node for district in self.districts for node in district}
        # The other causes keep their observed distribution, and only their edge matters.
        self.edge = (view.parents(self.affected) | self.y) - self.affected - self.x
        self.known = self.affected | self.edge | self.x
        self.mentions = 0
        self._whole: dict[int, Nodes] = {}

    def formula(self) -> Formula:
        x, edge = self.x, self.edge
        self._foresee(self.affected)
        factors = [self._in_chain(district) for district in self.districts]
        if edge:
            factors.insert(0, self.via(self._term(edge), lambda: [(self._term(edge, (), x), DROP)]))
        return self.via(self._summed(factors), lambda: self._chain[0])

    def _summed(self, factors: list[Formula]) -> Formula:
        return summed(self._names(self.known - self.x - self.y), product(factors))

    @cached_property
    def _chain(self) -> tuple[list[Stage], dict[int, Nodes]]:
        """The stages of the chain rule for all that x affects, and each node's conditions in it.

        In full its length would be quadratic, so a long chain is halved and trimmed until short.
        """
        stages: list[Stage] = [(self._term(self.y, (), self.x), CHAIN)]
        pieces = [(self._sorted(self.affected), self.edge)]
        district_of = {node: k for k, district in enumerate(self.districts) for node in district}
        blankets = [district | self.view.parents(district) for district in self.districts]

        def line() -> Formula:
            whole = [(self.edge, ()), *pieces]
            return self._summed([self._term(nodes, seen, self.x) for nodes, seen in whole if nodes])

        while len(pieces[0][0]) > _LONGEST_CHAIN:
            pieces = [
                half
                for nodes, seen in pieces
                for first in [nodes[: len(nodes) // 2]]
                for half in [(first, seen), (nodes[len(first) :], seen.union(first))]
            ]
            stages.append((line(), IGNORE))
            for k, (nodes, seen) in enumerate(pieces):
                near = set[int]().union(*(blankets[d] for d in {district_of[n] for n in nodes}))
                pieces[k] = nodes, seen & near
            stages.append((line(), CHAIN))
        return stages, {
            n: seen.union(nodes[:k]) for nodes, seen in pieces for k, n in enumerate(nodes)
        }

    def _downstream(self) -> list[Nodes]:
        """The districts of the causes that x reaches, directly or through other districts."""
        flat = self.graph.flat
        seeds = [child for node in sorted(self.x) for child in flat.run(node, CHILDREN)]
        districts = []
        for district in self.view.districts(seeds, self.causes):
            districts.append(district)
            seeds += [child for node in district for child in flat.run(node, CHILDREN)]
        return sorted(districts, key=lambda nodes: max(map(self.rank.__getitem__, nodes)))

    def _in_chain(self, district: Nodes) -> Formula:
        """Q[district], from its factors in the chain rule for all that x affects."""

        def stages() -> list[Stage]:
            parents = self.view.parents(district)
            lines: list[list[Formula]] = [[], [], [], []]
            for node in self._sorted(district):
                earlier = self._chain[1][node]
                own, actions = earlier & district, self.x | earlier - district
                lines[0].append(self._term([node], earlier, self.x))
                for line, do in zip(lines[1:], (actions, actions & parents, parents), strict=True):
                    line.append(self._term([node], own, do))
            return list(zip(map(product, lines), (ACT, DROP, ADD, JOIN), strict=True))

        return self.via(self._isolated(district), stages)

    def _isolated(self, target: Nodes) -> Formula:
        """Q[target], with no free variable but the `known`."""
        view, seed = self.view, min(target)
        if view.unconfounded(seed):
            parents = self.graph.parents(name := self.graph.nodes[seed])
            return self.via(Term((name,), parents), lambda: [(Term((name,), (), parents), SEE)])
        if seed not in self._whole:
            district = view.district(seed, self.rank)
            self._whole.update(dict.fromkeys(district, district))
        if len(district := self._whole[seed]) == len(target):
            return self._product(target, [target])
        causes, outcome = self._names(view.parents(target)), self._names(target)
        if not causes:
            return Term(outcome)
        if adjusted := backdoor(self.graph, causes, outcome, (), self.via):
            return adjusted
        levels, _ = view.narrow(target, view.district(seed, view.ancestors(target, self.rank)))
        if len(levels) > MAX_NESTING:
            raise _too_large(f"nests more than {MAX_NESTING} deep")
        formula = self._marginal(set(view.observed(target)), view.parents(target), levels)
        if spare := ordered(formula.free.difference(self._names(self.known))):  # type: ignore[arg-type]
            return self.via(Mean(spare, formula), lambda: [(Term(outcome, (), causes), AVERAGE)])
        return formula

    def _marginal(self, nodes: Nodes, do: Nodes, levels: list[Nodes]) -> Formula:
        """P(nodes | do), a marginal of Q[levels[-1]]."""
        needed = self._closure(nodes, levels[-1])
        parents = self.view.parents(needed)
        return self.via(
            summed(self._names(needed - nodes), self._product(needed, levels)),
            lambda: [
                (self._term(nodes, (), do), DROP),
                (self._term(nodes, (), do & parents), ADD),
                (self._term(nodes, (), parents), MARGINALISE),
            ],
        )

    def _product(self, nodes: Nodes, levels: list[Nodes]) -> Formula:
        """Q[nodes], for a part of levels[-1] that holds the blanket there of each of its nodes."""
        self._foresee(nodes)
        return self.via(
            product([self._factor(node, nodes, levels) for node in self._sorted(nodes)]),
            lambda: [(self._term(nodes, (), self.view.parents(nodes)), CHAIN)],
        )

    def _factor(self, node: int, nodes: Nodes, levels: list[Nodes]) -> Formula:
        """The factor of `node` in Q[nodes], from the level above, or at last from the data."""
        own = self._own(node, nodes)
        causes = self.view.parents(own)
        own.remove(node)
        if len(levels) == 1:
            given = own | causes
            do: Nodes = set()
            result: Formula = self._term([node], given)
        else:
            given = set(self.view.observed((own | causes) & levels[-2]))
            do = self.view.parents(self._closure(given | {node}, levels[-2]))
            result = self._marginal(given | {node}, do, levels[:-1])
            if given:
                result = Ratio(result, self._marginal(given, do, levels[:-1]))

        def stages() -> list[Stage]:
            earlier = {other for other in nodes if self.rank[other] < self.rank[node]}
            parents = self.view.parents(nodes)
            return [
                (self._term([node], earlier, parents), ACT),
                (self._term([node], own, parents | earlier - own), DROP),
                (self._term([node], own, causes), ADD),
                (self._term([node], own, causes | do), SEE),
                (self._term([node], given, do), DIVIDE),
            ]

        return self.via(result, stages)

    def _own(self, node: int, within: Nodes) -> Nodes:
        """The district of `node` among the nodes `within` that come no later."""
        return self.view.district(node, _Prefix(within, self.rank, node))

    def _closure(self, nodes: Nodes, within: Nodes) -> Nodes:
        """The `nodes`, and all `within` that their factors mention. The rest sum to one."""
        found, waiting = set[int](), set(nodes)
        while waiting:
            found |= (own := self._own(max(waiting, key=self.rank.__getitem__), within))
            waiting = (waiting | self.view.parents(own) & within) - found
        return found

    def _sorted(self, nodes: Iterable[int]) -> list[int]:
        return sorted(self.view.observed(nodes), key=self.rank.__getitem__)

    def _names(self, nodes: Iterable[int]) -> Group:
        """The observed `nodes`, causes first."""
        if not nodes:
            return ()
        rank, labels, latents = self.rank, self.labels, self.graph.latents
        names = [labels[place] for place in sorted(map(rank.__getitem__, nodes))]
        return tuple([name for name in names if name not in latents] if latents else names)

    def _term(
        self, outcome: Iterable[int], given: Iterable[int] = (), do: Iterable[int] = ()
    ) -> Term:
        term = Term(self._names(outcome), self._names(given), self._names(do))
        self.mentions += _TERM_COST + len(term.outcome) + len(term.given) + len(term.do)
        self._require_room(0)
        return term

    def _foresee(self, nodes: Nodes) -> None:
        """Refuse at once if a sample of the factors of `nodes` shows that all are too many."""
        if len(nodes) > _SAMPLE:
            sample = (self._own(node, nodes) for node in self._sorted(nodes)[::_SAMPLE])
            blankets = (self._names(own | self.view.parents(own)) for own in sample)
            self._require_room(_SAMPLE * sum(map(len, blankets)))

    def _require_room(self, more: int) -> None:
        if self.mentions + more > MAX_MENTIONS:
            raise _too_large(f"takes more than {MAX_MENTIONS:,} symbols")


class _Prefix:
    """The nodes of a set that come before `last`."""

    def __init__(self, nodes: Nodes, rank: dict[int, int], last: int) -> None:
        self.nodes, self.rank, self.limit = nodes, rank, rank[last]

    def __contains__(self, node: object) -> bool:
        return node in self.nodes and self.rank[node] < self.limit


def _ranked_ancestors(graph: Graph, seeds: list[int]) -> dict[int, int]:
    """The place of each ancestor of `seeds` in a topological order, found depth first."""
    start, adjacent = graph.flat.start, graph.flat.adjacent
    rank: dict[int, int] = {}
    entered, stack = set(), seeds[::-1]
    while stack:
        if (node := stack[-1]) in entered:
            rank.setdefault(stack.pop(), len(rank))
        else:
            entered.add(node)
            for parent in adjacent[start[RUNS * node] : start[RUNS * node + SIBLINGS]]:
                if parent not in entered:
                    stack.append(parent)
    return rank


def _too_large(how: str) -> LimitError:
    return LimitError(
        f"The effect is identifiable, but writing this out {how}. "
        "Merge nodes that act as one, or ask about an outcome nearer to the treatment."
    )
