"""The two LiNGAMs, from a problem to its result. An arrow is a direction that the noise shows."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from causalbridge.graph.edges import as_edge
from causalbridge.native.discovery import lingam
from causalbridge.native.discovery.dataset import Flags, listed
from causalbridge.native.discovery.degeneracy import as_numbers
from causalbridge.native.discovery.ges import GreedySearch, member
from causalbridge.native.discovery.methods_score import conflicts
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.discovery.scores import GaussianBIC

FEWEST_ROWS = 20
"""With fewer, no test can tell noise from Gaussian."""


def direct_lingam(problem: Problem) -> Discovery:
    model = _LinearModel(problem)
    model.fit(lingam.direct_order(model.standard, model.before))
    return model.result()


def ica_lingam(problem: Problem) -> Discovery:
    model = _LinearModel(problem)
    order, converged = lingam.ica_order(model.standard, model.before, problem.settings.seed)
    model.fit(order)
    if 1 < model.gaussian.sum() < len(order):
        model.fit(lingam.direct_order(model.standard, model.before))
        return model.result("ICA cannot unmix two Gaussian noises, so DirectLiNGAM gave the order.")
    if converged or model.gaussian.all():
        return model.result()
    return model.result("ICA did not converge, so the order is doubtful. Try direct-lingam.")


class _LinearModel:
    def __init__(self, problem: Problem) -> None:
        self.problem, data, tier = problem, problem.data, problem.tier
        data.require_complete("LiNGAM")
        as_numbers(data, "LiNGAM")
        size = len(data.names)
        self.standard = lingam.standardised(data, FEWEST_ROWS)
        self.spread = np.sqrt(data.covariance.diagonal())
        self.before: Flags = problem.required | ((tier[:, None] >= 0) & (tier[:, None] < tier))
        # The extended BIC also charges for the choice of one parent among many.
        self.penalty = problem.settings.penalty or 1.0
        cost = self.penalty * math.log(data.rows) / 2 + math.log(max(size / 2, 1))
        self.score = GaussianBIC(data.covariance, data.rows, cost)

    def fit(self, order: Sequence[int]) -> None:
        """Choose the parents that `order` allows, and see whose residuals look Gaussian."""
        problem, self.order = self.problem, list(order)
        self.dag = lingam.select_parents(self.score, order, problem.required, problem.forbidden)
        fitted = lingam.regress(problem.data.correlation, self.dag).T @ self.standard
        self.residuals = self.standard - fitted
        # The order was chosen among about this many regressions, and there are as many pairs.
        self.level = problem.settings.alpha / len(order) ** 2
        self.gaussian = lingam.normality(self.residuals) > self.level

    def result(self, *notes: str) -> Discovery:
        problem, gaussian, names = self.problem, self.gaussian, self.problem.data.names
        if gaussian.sum() > 1:
            self._refit_gaussian_columns()
        shown = ~(gaussian & gaussian[:, None]) & ~problem.data.categorical
        settled = shown | problem.required | problem.forbidden.T
        pairs = [(a, b) for b in self.order for a in sorted(self.dag[b])]
        unsettled = [(a, b) for a, b in pairs if not settled[a, b]]
        edges = [(names[a], "->" if settled[a, b] else "--", names[b]) for a, b in pairs]
        weights = lingam.regress(problem.data.correlation, self.dag)
        weights *= self.spread / self.spread[:, None]
        return Discovery(
            problem.graph(map(as_edge, edges), "pdag" if unsettled else "dag"),
            settings={"penalty": self.penalty},
            order=tuple(names[node] for node in self.order),
            weights={(names[a], names[b]): weights.item(a, b) for a, b in pairs},
            conflicts=conflicts(problem, [self.score] * len(names), self.dag),
            notes=(*self._doubts(unsettled), *notes),
        )

    def _doubts(self, unsettled: Sequence[tuple[int, int]]) -> Iterator[str]:
        """Where the data go against what LiNGAM assumes."""
        data = self.problem.data
        if count := sum(self.gaussian[a] and self.gaussian[b] for a, b in unsettled):
            yield (
                f"The noise looks Gaussian in {listed(data.named(self.gaussian))}, so LiNGAM "
                f"cannot tell the direction of {count} of the edges, and leaves them undirected. "
                "The order and weights are those of one DAG that fits. PC or GES may direct more."
            )
        if few := {data.names[b] for _, b in unsettled if data.categorical[b]}:
            yield (
                f"LiNGAM needs continuous effects, so it draws no arrow into {listed(few)}, with "
                "so few values. Use PC or GES, or give categorical=[] if they are amounts."
            )
        p_values = lingam.independence(self.residuals)
        if p_values.min() < self.level and not self.gaussian.all():
            a, b = (data.names[k] for k in np.unravel_index(p_values.argmin(), p_values.shape))
            yield (
                f"The residuals of {a!r} and {b!r} are not independent, as LiNGAM assumes, so its "
                "directions are doubtful. A cause may be hidden, or a relation not linear."
            )

    def _refit_gaussian_columns(self) -> None:
        """Their order is chance, and a wrong order adds edges. So GES chooses their parents."""
        problem, rest = self.problem, self.order
        kept = np.array([[a in parents for parents in self.dag] for a in range(len(rest))])
        kept &= ~self.gaussian
        required, forbidden = problem.required | kept, problem.forbidden | ~(kept | self.gaussian)
        search = GreedySearch(problem.data.names, [self.score] * len(rest), required, forbidden)
        self.dag, self.order = member(search.run()), []
        while rest:
            roots = [node for node in rest if self.dag[node].isdisjoint(rest)]
            self.order.append(next((r for r in roots if not self.before[rest, r].any()), roots[0]))
            rest.remove(self.order[-1])
