"""Greedy equivalence search (Chickering 2002), with turning and interventions (Hauser and
Bühlmann 2012).

Each node offers its moves, best first, to one heap. A step renews only the offers that it touches.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count, islice
from typing import TypeAlias

import numpy as np

from causalbridge.errors import LimitError
from causalbridge.graph.names import Name
from causalbridge.graph.orientation import Pattern
from causalbridge.native.discovery.dataset import Flags, Floats
from causalbridge.native.discovery.essential import EssentialGraph, Move, Step
from causalbridge.native.discovery.scores import Columns, Score
from causalbridge.progress import progress

Offers: TypeAlias = Iterator[tuple[float, Move]]
Entry: TypeAlias = tuple[float, int, int, Move, Offers]
"""On the heap: the loss, a tie-breaker, the edition of the offer, a move, and those after it."""

MOST_PARENT_SETS = 2**16
_NOTHING: Offers = iter(())


class GreedySearch:
    """Climb from the required edges to a class that no single change of an edge improves.

    Parameters
    ----------
    names, scores
        For each node, its name and the score of the rows in which nobody intervened on it.
    required, forbidden
        Square arrays, true at ``[a, b]`` when a -> b must be there, or must not.
    regimes
        For each node, the experiments that intervened on it. Where they differ, the data
        settle an edge's direction.
    max_parents
        No arrow is added to a node that has this many.
    start
        The parents of each node in a DAG to climb from, which has the required edges.
    least
        No move that gains less is made.
    """

    def __init__(
        self,
        names: Sequence[Name],
        scores: Sequence[Score],
        required: Flags,
        forbidden: Flags,
        regimes: Sequence[Hashable] | None = None,
        max_parents: int | None = None,
        start: Sequence[Columns] = (),
        least: float = 0,
    ) -> None:
        self.scores, self.required, self.forbidden = scores, required, forbidden
        self.max_parents = len(names) if max_parents is None else max_parents
        # Smaller gains are rounding error, and could take the search round in a circle.
        self.least = max(least, 1e-7 + 1e-12 * max(score.rows for score in scores))
        fixed = required | forbidden.T
        regime = regimes or [None] * len(names)
        self.graph = EssentialGraph(names, lambda a, b: regime[a] != regime[b] or fixed[a, b])
        arrows = [(a, b) for b, parents in enumerate(start) for a in sorted(parents)]
        for a, b in arrows or np.argwhere(required).tolist():
            self.graph.join(a, b)
            self.graph.orient(a, b)
        self.graph.complete(range(len(names)))

    def gains(self, node: int, parents: Columns) -> Floats:
        return self.scores[node].known_gains(node, parents)

    def run(self, turning: bool = True) -> EssentialGraph:
        """Add edges, then drop them. With `turning`, turn them too, and repeat until none helps."""
        for _ in progress(self._steps(turning), "Greedy search"):
            pass
        return self.graph

    def forward(self) -> Iterator[Move]:
        """Add edges while that helps. Each phase yields a move when it has made it."""
        return self._climb(self._additions, spread=False)

    def backward(self) -> Iterator[Move]:
        return self._climb(self._removals, spread=False)

    def turning(self) -> Iterator[Move]:
        return self._climb(self._turns, spread=True)

    def dag(self) -> list[Columns]:
        """The parents of each node in one DAG of the class."""
        return member(self.graph)

    def total(self, dag: Sequence[Columns] = ()) -> float:
        """The score of `dag`, by default of the class that the search has reached."""
        dag = dag or self.dag()
        return sum(self.scores[node].local(node, parents) for node, parents in enumerate(dag))

    def _steps(self, turning: bool) -> Iterator[Move]:
        phases = [self.forward, self.backward, self.turning]
        idle = 0
        for k in count() if turning else range(2):
            idle += 1
            for move in phases[k % 3]():
                idle = 1
                yield move
            if idle == 3:
                return

    def _climb(self, offer: Callable[[int, Columns], Offers], spread: bool) -> Iterator[Move]:
        """Make the best valid move until none gains. With `spread`, offers depend on neighbours."""
        graph, ticket = self.graph, count()
        heap: list[Entry] = []
        edition = [0] * len(graph.names)
        # A move that would close a cycle waits until that cycle loses a step.
        waiting: defaultdict[Step, list[list[Entry]]] = defaultdict(list)

        def push(offers: Offers) -> None:
            for gain, move in islice(offers, 1):
                heapq.heappush(heap, (-gain, next(ticket), edition[move.y], move, offers))

        def renew(nodes: Sequence[int]) -> None:
            for node in nodes:
                edition[node] += 1
                for parents in self._parent_sets(node):
                    push(offer(node, parents))

        renew(range(len(edition)))
        while heap:
            entry = _, _, offered_in, move, rest = heapq.heappop(heap)
            if offered_in != edition[move.y]:
                continue
            push(rest)
            if cycle := graph.cycle(move):
                parked = [(*entry[:4], _NOTHING)]
                for step in cycle:
                    waiting[step].append(parked)
                continue
            changed, lost = graph.apply(move)
            if spread:
                changed = changed.union(*(graph.adjacent[node] for node in changed))
            renew(sorted(changed))
            for step in lost:
                for parked in waiting.pop(step, ()):
                    if parked:
                        heapq.heappush(heap, parked.pop())
            if changed:
                yield move

    def _additions(self, y: int, parents: Columns) -> Offers:
        if len(parents) < self.max_parents:
            gains = self.gains(y, parents)
            (useful,) = (gains > self.least).nonzero()
            for x in useful[(-gains[useful]).argsort(kind="stable")].tolist():
                if x not in self.graph.adjacent[y] and not self.forbidden[x, y]:
                    yield gains.item(x), Move(x, y, parents)

    def _removals(self, y: int, parents: Columns) -> Offers:
        gains = self.gains(y, parents)
        return self._ranked(
            [(gains.item(x), Move(x, y, parents)) for x in parents if not self.required[x, y]]
        )

    def _turns(self, y: int, parents: Columns) -> Offers:
        graph, moves = self.graph, []
        for x in graph.adjacent[y] - parents if len(parents) < self.max_parents else ():
            x_parents = frozenset({y, *graph.parents[x], *(parents & graph.undirected[x])})
            same_class = x in graph.undirected[y] and x_parents == parents | {y}
            if not (same_class or self.required[y, x] or self.forbidden[x, y]):
                gain = self.gains(y, parents).item(x) + self.gains(x, x_parents).item(y)
                moves.append((gain, Move(x, y, parents, x_parents)))
        return self._ranked(moves)

    def _ranked(self, moves: list[tuple[float, Move]]) -> Offers:
        useful = [each for each in moves if each[0] > self.least]
        return iter(sorted(useful, key=lambda each: (-each[0], each[1].x)))

    def _parent_sets(self, node: int) -> list[Columns]:
        found = list(islice(self.graph.parent_sets(node), MOST_PARENT_SETS + 1))
        if len(found) > MOST_PARENT_SETS:
            raise LimitError(
                f"The graph is so dense at {self.graph.names[node]!r} that it has over "
                f"{MOST_PARENT_SETS:,} possible sets of parents. Raise penalty or set max_parents."
            )
        return found


def member(pattern: Pattern) -> list[Columns]:
    """The parents of each node in one DAG that the `pattern` stands for."""
    index = {name: place for place, name in enumerate(pattern.names)}
    parents: list[set[int]] = [set() for _ in index]
    for a, _, b in pattern.extension() or ():
        parents[index[b]].add(index[a])
    return [frozenset(each) for each in parents]
