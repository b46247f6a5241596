"""The formula for an identifiable effect (Tian and Pearl 2002; Shpitser and Pearl 2006).

Q[T] stands for P(T | do(the other parents of T)). Each piece of a formula is made beside the
stages of do-calculus that lead to it, and those are worked out only when a proof is wanted.
"""

from collections.abc import Iterable
from typing import TypeAlias

from causalbridge.errors import LimitError
from causalbridge.formula.expression import Formula, Mean, Ratio, Term, product, summed
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, ordered
from causalbridge.graph.reach import CHILDREN, PARENTS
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
    JOIN,
    MARGINALISE,
    SEE,
    Stage,
    Via,
)

Group: TypeAlias = tuple[Name, ...]

MAX_MENTIONS = 20_000_000
"""How many names a formula, or a line of its derivation, may hold."""
MAX_NESTING = 40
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
        self.causes = view.ancestors(self.y, self.rank.keys() - self.x)
        self.mentions = 0
        self._districts: dict[int, Nodes] = {}

    def formula(self) -> Formula:
        districts = self._downstream()
        affected = set[int]().union(*districts)
        # The other causes keep their observed distribution, and only their edge matters.
        edge = (self.view.parents(affected) | self.y) - affected - self.x
        known = affected | edge | self.x
        factors = [self._in_chain(each, affected, edge, known) for each in districts]
        if edge:
            before = self.via(self._term(edge), lambda: [(self._term(edge, (), self.x), DROP)])
            factors.insert(0, before)
        return self.via(
            summed(self._names(known - self.x - self.y), product(factors)),
            lambda: [(self._term(self.y, (), self.x), CHAIN)],
        )

    def _downstream(self) -> list[Nodes]:
        """The districts of the causes that x reaches, directly or through other districts."""
        flat = self.graph.flat
        seeds = [child for node in sorted(self.x) for child in flat.run(node, CHILDREN)]
        districts = []
        for district in self.view.districts(seeds, self.causes):
            districts.append(district)
            seeds += [child for node in district for child in flat.run(node, CHILDREN)]
        return sorted(districts, key=lambda nodes: max(map(self.rank.__getitem__, nodes)))

    def _in_chain(self, district: Nodes, affected: Nodes, edge: Nodes, known: Nodes) -> Formula:
        """Q[district], from its factors in the chain rule for all that x affects."""

        def stages() -> list[Stage]:
            parents = self.view.parents(district)
            lines: list[list[Formula]] = [[], [], [], []]
            for node in self._sorted(district):
                earlier = self._before(node, affected) | edge
                own, actions = earlier & district, self.x | earlier - district
                lines[0].append(self._term([node], earlier, self.x))
                for line, do in zip(lines[1:], (actions, actions & parents, parents), strict=True):
                    line.append(self._term([node], own, do))
            return list(zip(map(product, lines), (ACT, DROP, ADD, JOIN), strict=True))

        return self.via(self._isolated(district, known), stages)

    def _isolated(self, target: Nodes, known: Nodes) -> Formula:
        """Q[target], with no free variable but the `known`."""
        view, seed = self.view, min(target)
        if seed not in self._districts:
            district = view.district(seed, self.rank)
            self._districts.update(dict.fromkeys(district, district))
        if len(district := self._districts[seed]) == len(target):
            return self._product(target, [target])
        parents, outcome = self._names(view.parents(target)), self._names(target)
        if not parents:
            return Term(outcome)
        if adjusted := backdoor(self.graph, parents, outcome, (), self.via):
            return adjusted
        levels, _ = view.narrow(target, view.district(seed, view.ancestors(target, self.rank)))
        if len(levels) > MAX_NESTING:
            raise _too_large(f"nests more than {MAX_NESTING} deep")
        formula = self._marginal(set(view.observed(target)), view.parents(target), levels)
        if spare := ordered(formula.free.difference(self._names(known))):  # type: ignore[arg-type]
            return self.via(Mean(spare, formula), lambda: [(Term(outcome, (), parents), AVERAGE)])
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
        parents = self.view.parents(nodes)
        factors = [self._factor(node, nodes, parents, levels) for node in self._sorted(nodes)]
        return self.via(product(factors), lambda: [(self._term(nodes, (), parents), CHAIN)])

    def _factor(self, node: int, nodes: Nodes, parents: Nodes, levels: list[Nodes]) -> Formula:
        """P(node | earlier nodes, do(parents)), from the level above, or at last from the data."""
        own = self._own(node, nodes) - {node}
        causes = self.view.parents(own | {node})
        if len(levels) == 1:
            given, do = own | causes, set[int]()
            result: Formula = self._term([node], given)
        else:
            given = set(self.view.observed((own | causes) & levels[-2]))
            do = self.view.parents(self._closure(given | {node}, levels[-2]))
            result = self._marginal(given | {node}, do, levels[:-1])
            if given:
                result = Ratio(result, self._marginal(given, do, levels[:-1]))

        def stages() -> list[Stage]:
            earlier = self._before(node, nodes)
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

    def _before(self, node: int, nodes: Nodes) -> Nodes:
        return {other for other in nodes if self.rank[other] < self.rank[node]}

    def _sorted(self, nodes: Iterable[int]) -> list[int]:
        return sorted(self.view.observed(nodes), key=self.rank.__getitem__)

    def _names(self, nodes: Iterable[int]) -> Group:
        return tuple(map(self.graph.nodes.__getitem__, self._sorted(nodes))) if nodes else ()

    def _term(
        self, outcome: Iterable[int], given: Iterable[int] = (), do: Iterable[int] = ()
    ) -> Term:
        term = Term(self._names(outcome), self._names(given), self._names(do))
        self.mentions += _TERM_COST + len(term.variables)
        if self.mentions > MAX_MENTIONS:
            raise _too_large(f"takes more than {MAX_MENTIONS:,} symbols")
        return term


class _Prefix:
    """The nodes of a set that come before `last`."""

    def __init__(self, nodes: Nodes, rank: dict[int, int], last: int) -> None:
        self.nodes, self.rank, self.limit = nodes, rank, rank[last]

    def __contains__(self, node: object) -> bool:
        return node in self.nodes and self.rank[node] < self.limit


def _ranked_ancestors(graph: Graph, seeds: list[int]) -> dict[int, int]:
    """The place of each ancestor of `seeds` in a topological order, found depth first."""
    rank: dict[int, int] = {}
    entered, stack = set(), seeds[::-1]
    while stack:
        if (node := stack[-1]) in entered:
            rank.setdefault(stack.pop(), len(rank))
        else:
            entered.add(node)
            stack += [parent for parent in graph.flat.run(node, PARENTS) if parent not in entered]
    return rank


def _too_large(how: str) -> LimitError:
    return LimitError(
        f"The effect is identifiable, but writing this out {how}. "
        "Merge nodes that act as one, or ask about an outcome nearer to the treatment."
    )
