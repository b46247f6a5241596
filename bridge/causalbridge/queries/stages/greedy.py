"""GES one phase at a time, each move in view."""

from collections.abc import Iterator

import numpy as np

from causalbridge.errors import DataError
from causalbridge.graph.orientation import Pattern
from causalbridge.native.discovery.dataset import Dataset, Floats
from causalbridge.native.discovery.essential import Move
from causalbridge.native.discovery.ges import GreedySearch
from causalbridge.native.discovery.scores import Columns, Discrete, GaussianBIC, Score
from causalbridge.progress import progress

__all__ = ["Move", "Pattern", "Phases", "bdeu", "penalised_likelihood"]


class Phases(GreedySearch):
    """A search from the empty graph that takes no gain below `least`. Exhaust each phase."""

    def __init__(self, data: Dataset, score: Score, least: float = 0) -> None:
        free = np.zeros((score.size, score.size), dtype=bool)
        super().__init__(data.names, [score] * score.size, free, free)
        self.least = max(self.least, least)

    def forward(self) -> Iterator[Move]:
        yield from progress(self._climb(self._additions, spread=False), "Adding edges")

    def backward(self) -> Iterator[Move]:
        return self._climb(self._removals, spread=False)

    def turning(self) -> Iterator[Move]:
        return self._climb(self._turns, spread=True)


def penalised_likelihood(data: Dataset, cost: float) -> Score:
    """The log-likelihood, Gaussian or of categories, less `cost` for each parameter."""
    if data.categorical.all():
        return Discrete(data.codes, data.levels, cost)
    if data.rows <= len(data.names) + 1:
        raise DataError(
            f"With {len(data.names):,} columns and only {data.rows:,} rows, the score would reward "
            "almost any parent. Add rows, or use PC."
        )
    return GaussianBIC(data.covariance, data.rows, cost)


def bdeu(data: Dataset, prior: float, edge_cost: float = 0) -> Score:
    """BDeu with a `prior` of that many rows, less `edge_cost` for each edge."""

    class Sparse(Discrete):
        def local(self, node: int, parents: Columns) -> float:
            return super().local(node, parents) - edge_cost * len(parents)

        def gains(self, node: int, parents: Columns) -> Floats:
            # Only an addition is not scored through `local` on both sides.
            gains = super().gains(node, parents)
            gains[[k not in parents for k in range(self.size)]] -= edge_cost * (len(parents) + 1)
            return gains

    return Sparse(data.codes, data.levels, 0, prior)
