"""GES, GIES and the two LiNGAMs, from a problem to its result."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from causalbridge.errors import DataError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import edge_between
from causalbridge.graph.orientation import Pattern
from causalbridge.native.discovery import lingam
from causalbridge.native.discovery.dataset import (
    FEWEST_ROWS,
    Dataset,
    Flags,
    Floats,
    covariance,
    listed,
)
from causalbridge.native.discovery.ges import GreedySearch, member
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery, Pair
from causalbridge.native.discovery.scores import Columns, Discrete, GaussianBIC, MixedBIC, Score

FEWEST_FOR_LINGAM = 20
"""Rows. With fewer, no test can tell noise from Gaussian."""


def ges(problem: Problem) -> Discovery:
    """GES, which is GIES when some rows come from experiments."""
    data, settings = problem.data, problem.settings
    name, scores, regimes, roots = _scores(problem)
    if data.rows <= len(data.names) and settings.max_parents is None:
        raise DataError(
            f"With {len(data.names):,} columns and only {data.rows:,} rows, the score would reward "
            "almost any parent. Set max_parents and raise penalty, or use PC."
        )
    forbidden = problem.forbidden | roots
    search = GreedySearch(
        data.names, scores, problem.required, forbidden, regimes, settings.max_parents
    )
    edges = search.run(settings.turning).edges()
    dag = search.dag()
    narrowed = problem.knowledge or len(set(regimes)) > 1
    empty = problem.graph(())
    notes = f"Nothing shows the causes of {listed(data.named(roots))}: set in (almost) every row."
    return Discovery(
        problem.graph(edges) if narrowed else empty.with_trusted_edges(edges, "cpdag"),
        settings={"score": name},
        score=search.total(dag),
        conflicts=_conflicts(problem, scores, dag),
        notes=(notes,) if roots.any() else (),
    )


gies = ges


def score_of(problem: Problem, graph: Graph) -> float | None:
    """The score of the DAGs that `graph` stands for, or `None` if it stands for none."""
    pattern = Pattern(problem.data.names, graph.edges)
    if pattern.extension() is None:
        return None
    scores = _scores(problem)[1]
    return sum(scores[node].local(node, parents) for node, parents in enumerate(member(pattern)))


def choose_score(data: Dataset, name: str | None) -> tuple[str, Dataset]:
    """The score to use, by default the BIC for the columns' types, and the data typed for it."""
    if name in (None, "bic"):
        kinds = data.categorical
        name = "discrete-bic" if kinds.all() else "mixed-bic" if kinds.any() else "gaussian-bic"
    what = f"The {name} score"
    data.require_complete(what)
    if name == "mixed-bic":
        return name, data
    return str(name), (data.as_numbers if name == "gaussian-bic" else data.as_categories)(what)


def _scores(problem: Problem) -> tuple[str, list[Score], list[Hashable], Flags]:
    """The score's name; and each column's score, regime, and whether it was nearly always set."""
    settings = problem.settings
    name, data = choose_score(problem.data, settings.score)
    cost = settings.penalty * math.log(data.rows) / 2

    def score(rows: Flags | slice) -> Score:
        if name == "bdeu":
            return Discrete(data.codes[:, rows], data.levels, 0, settings.prior)
        if name == "discrete-bic":
            return Discrete(data.codes[:, rows], data.levels, cost)
        if name == "mixed-bic":
            values, owner = data.indicators()
            values = values[:, rows]
            return MixedBIC(covariance(values), owner, values.shape[1], cost)
        values = data.values[:, rows]
        spread = data.covariance if isinstance(rows, slice) else covariance(values)
        return GaussianBIC(spread, values.shape[1], cost)

    size, whole = len(data.names), score(slice(None))
    if data.intervened is None:
        return name, [whole] * size, [None] * size, np.zeros(size, dtype=bool)
    natural = ~data.intervened
    regimes: list[Hashable] = [np.packbits(rows).tobytes() for rows in natural]
    roots = natural.sum(axis=1) < FEWEST_ROWS
    example = {regime: column for column, regime in enumerate(regimes)}
    by_regime = {
        regime: whole if roots[k] or natural[k].all() else score(natural[k])
        for regime, k in example.items()
    }
    return name, [by_regime[regime] for regime in regimes], regimes, roots


def _conflicts(
    problem: Problem, scores: Sequence[Score], dag: Sequence[Columns]
) -> tuple[str, ...]:
    """The required edges that the data do not support, and barred pairs that they would join."""
    names, found = problem.data.names, []
    barred = problem.forbidden & problem.forbidden.T
    for a, b in np.argwhere(problem.required).tolist():
        if (gain := _gain(scores[b], b, dag[b], a)) > 0:
            found.append(
                f"{names[a]} -> {names[b]} is required, so it is kept, though the score would "
                f"rise by {gain:.3g} without it."
            )
    for a, b in np.argwhere(np.triu(barred)).tolist():
        # Two nodes with no edge are independent given the parents of one or the other.
        gain = min(_gain(scores[b], b, dag[b], a), _gain(scores[a], a, dag[a], b))
        if gain > 0:
            found.append(
                f"{names[a]} and {names[b]} may not be joined, so they are not, though an edge "
                f"would raise the score by {gain:.3g}."
            )
    return tuple(found)


def _gain(score: Score, node: int, parents: Columns, other: int) -> float:
    return score.local(node, parents ^ {other}) - score.local(node, parents)


def direct_lingam(problem: Problem) -> Discovery:
    standard = _standardised(problem)
    return _linear_model(problem, standard, lingam.direct_order(standard.copy(), _before(problem)))


def ica_lingam(problem: Problem) -> Discovery:
    standard = _standardised(problem)
    order, converged = lingam.ica_order(standard, _before(problem), problem.settings.seed)
    doubt = "ICA did not converge, so the order may change with the seed. Try direct-lingam."
    return _linear_model(problem, standard, order, *([] if converged else [doubt]))


def _standardised(problem: Problem) -> Floats:
    problem.data.require_complete("LiNGAM")
    data = problem.data.as_numbers("LiNGAM")
    if data.rows < (least := max(FEWEST_FOR_LINGAM, len(data.names) + 2)):
        raise DataError(f"LiNGAM needs at least {least} rows here, not {data.rows}. Add rows.")
    spread = np.sqrt(problem.data.covariance.diagonal())
    if (constant := spread <= 1e-14 * np.abs(data.means)).any():
        raise DataError(f"LiNGAM cannot use a constant: {listed(data.named(constant))}. Drop it.")
    standard: Floats = (data.values - data.means[:, None]) / spread[:, None]
    return standard


def _before(problem: Problem) -> Flags:
    tier = problem.tier
    before: Flags = problem.required | ((tier[:, None] >= 0) & (tier[:, None] < tier))
    return before


def _linear_model(problem: Problem, standard: Floats, order: list[int], *notes: str) -> Discovery:
    """Prune and weigh the edges that `order` allows, and direct those that the noise can direct."""
    data, required, forbidden = problem.data, problem.required, problem.forbidden
    names, size = data.names, len(order)
    # The extended BIC also charges for the choice of one parent among many.
    cost = problem.settings.penalty * math.log(data.rows) / 2 + math.log(max(size / 2, 1))
    score = GaussianBIC(data.covariance, data.rows, cost)
    dag = lingam.select_parents(score, order, required, forbidden)
    residuals = standard - lingam.regress(data.correlation, dag).T @ standard
    gaussian = lingam.normality(residuals) > problem.settings.alpha / size
    if gaussian.sum() > 1:
        # The order among these columns is chance, and a wrong order adds edges. So a search that
        # needs no order chooses their parents again, and the others keep theirs.
        kept = np.array([[a in parents for parents in dag] for a in range(size)]) & ~gaussian
        search = GreedySearch(
            names, [score] * size, required | kept, forbidden | ~(kept | gaussian)
        )
        dag = member(search.run())
        order = _order_of(dag, order, _before(problem))
    settled = required | forbidden.T | ~gaussian | ~gaussian[:, None]
    pairs = [(a, b) for b in order for a in sorted(dag[b])]
    edges = [edge_between(names[a], "-", ">" if settled[a, b] else "-", names[b]) for a, b in pairs]
    if unknown := sum(mark == "--" for _, mark, _ in edges):
        notes = (
            f"The noise looks Gaussian in {listed(data.named(gaussian))}, so LiNGAM cannot tell "
            f"the direction of {unknown} of the edges, and leaves them undirected. Their order "
            "and weights are those of one DAG that fits. PC or GES may direct some of them.",
        )
    return Discovery(
        problem.graph(edges, "pdag" if unknown else "dag"),
        order=tuple(names[node] for node in order),
        weights=_weights(data, dag, pairs),
        conflicts=_conflicts(problem, [score] * size, dag),
        notes=notes,
    )


def _order_of(dag: Sequence[Columns], order: Sequence[int], before: Flags) -> list[int]:
    """A causal order for `dag` that keeps to the knowledge where it can."""
    rest, found = list(order), []
    while rest:
        roots = [node for node in rest if dag[node].isdisjoint(rest)]
        found.append(min(roots, key=lambda node: before[rest, node].any()))
        rest.remove(found[-1])
    return found


def _weights(
    data: Dataset, dag: Sequence[Columns], pairs: list[tuple[int, int]]
) -> dict[Pair, float]:
    spread = np.sqrt(data.covariance.diagonal())
    weights = lingam.regress(data.correlation, dag) * spread / spread[:, None]
    return {(data.names[a], data.names[b]): weights.item(a, b) for a, b in pairs}
