"""GES and GIES, from a problem to its result."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from causalbridge.errors import DataError
from causalbridge.graph.core import Graph
from causalbridge.graph.orientation import Pattern
from causalbridge.native.discovery.dataset import (
    FEWEST_ROWS,
    Flags,
    covariance,
    listed,
)
from causalbridge.native.discovery.degeneracy import as_numbers
from causalbridge.native.discovery.ges import GreedySearch, member
from causalbridge.native.discovery.pc import pc
from causalbridge.native.discovery.problem import Problem
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.discovery.scores import Columns, Discrete, GaussianBIC, MixedBIC, Score
from causalbridge.native.discovery.settings import Settings

_FEW_COLUMNS = 50  # With more, the climb from no edges takes most of the time and seldom wins.


def ges(problem: Problem) -> Discovery:
    """GES, which is GIES when some rows come from experiments."""
    data, settings = problem.data, problem.settings
    chosen = choose_score(problem)
    scores, regimes, roots = _scores(chosen)
    if data.rows <= len(data.names) and settings.max_parents is None:
        raise DataError(
            f"With {len(data.names):,} columns and only {data.rows:,} rows, the score would reward "
            "almost any parent. Set max_parents and raise penalty, or use PC."
        )
    forbidden = problem.forbidden | roots

    def climb(scores: list[Score], turning: bool, start: Sequence[Columns] = ()) -> GreedySearch:
        limits = problem.required, forbidden, regimes, settings.max_parents
        search = GreedySearch(data.names, scores, *limits, start=start)
        search.run(turning)
        return search

    # A wrong early step can trap the search, so the Gaussian score also climbs from a second start.
    turning, gaussian = settings.turning, chosen.settings.score == "gaussian-bic"
    if gaussian and data.intervened is not None:  # Shifted means can mislead at first.
        start = climb(_scores(_centred(chosen, data.intervened))[0], turning).dag()
        search = max(climb(scores, turning), climb(scores, turning, start), key=GreedySearch.total)
    elif gaussian and turning and settings.max_parents is None:
        search = climb(scores, turning, start := _arrows_of_pc(chosen))
        if any(start) and len(start) <= _FEW_COLUMNS:
            plain = climb(scores, False)
            if plain.total() > search.total() + search.least:
                search = plain
                search.run()
    else:
        search = climb(scores, turning)
    edges = search.graph.edges()
    narrowed = problem.knowledge or len(set(regimes)) > 1
    notes = f"Nothing shows the causes of {listed(data.named(roots))}: set in (almost) every row."
    return Discovery(
        problem.graph(()).with_trusted_edges(edges, "pdag" if narrowed else "cpdag"),
        settings={"score": chosen.settings.score, "penalty": chosen.settings.penalty},
        score=search.total(),
        conflicts=conflicts(problem, scores, search.dag()) if problem.knowledge else (),
        notes=(notes,) if roots.any() else (),
    )


def score_of(problem: Problem, graph: Graph) -> float | None:
    """The score of the DAGs that `graph` stands for, or `None` if it stands for none."""
    pattern = Pattern(problem.data.names, graph.edges)
    if pattern.extension() is None:
        return None
    scores = _scores(choose_score(problem))[0]
    return sum(scores[node].local(node, parents) for node, parents in enumerate(member(pattern)))


def choose_score(problem: Problem) -> Problem:
    """The problem with its score and penalty settled, and the columns typed as the score needs."""
    data, name, penalty = problem.data, problem.settings.score, problem.settings.penalty
    if name in (None, "bic"):
        kinds = data.categorical
        name = "discrete-bic" if kinds.all() else "mixed-bic" if kinds.any() else "gaussian-bic"
    what = f"The {name} score"
    data.require_complete(what)
    if name == "gaussian-bic":
        data = as_numbers(data, what)
        # BIC is not consistent when there are more columns than the root of the rows (Chen and
        # Chen 2008): chance alone then adds hundreds of edges. So each costs at least log(columns).
        penalty = penalty or max(1.0, round(2 * math.log(len(data.names), data.rows), 2))
    elif name != "mixed-bic":
        data = data.as_categories(what)
    settings = replace(problem.settings, score=name, penalty=penalty or 1.0)
    return Problem(data, settings, problem.knowledge)


def _arrows_of_pc(problem: Problem) -> list[Columns]:
    """The parents of each column after a shallow PC, which obey the knowledge."""
    graph = pc(replace(problem, settings=Settings(depth=3))).graph
    return list(map(frozenset, Pattern(problem.data.names, graph.edges).parents))


def _centred(problem: Problem, intervened: Flags) -> Problem:
    """The problem with the rows of each experiment centred on their own means."""
    table = pd.DataFrame(problem.data.values.T)
    experiment = [targets.tobytes() for targets in np.packbits(intervened, axis=0).T]
    values = (table - table.groupby(pd.Series(experiment)).transform("mean")).to_numpy().T
    return replace(problem, data=replace(problem.data, values=values))


def _scores(problem: Problem) -> tuple[list[Score], list[Hashable], Flags]:
    """Each column's score, its regime, and whether it was nearly always set."""
    data, settings, name = problem.data, problem.settings, problem.settings.score
    cost = (settings.penalty or 1) * math.log(data.rows) / 2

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
        return [whole] * size, [None] * size, np.zeros(size, dtype=bool)
    natural = ~data.intervened
    regimes: list[Hashable] = [np.packbits(rows).tobytes() for rows in natural]
    roots = natural.sum(axis=1) < FEWEST_ROWS
    example = {regime: column for column, regime in enumerate(regimes)}
    by_regime = {
        regime: whole if roots[k] or natural[k].all() else score(natural[k])
        for regime, k in example.items()
    }
    return [by_regime[regime] for regime in regimes], regimes, roots


def conflicts(problem: Problem, scores: Sequence[Score], dag: Sequence[Columns]) -> tuple[str, ...]:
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
