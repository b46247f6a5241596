"""Estimate any identifiable effect: by counting on discrete data, or else by simulation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import expit

from causalbridge.errors import DataError
from causalbridge.formula.evaluation import PositivityError
from causalbridge.formula.expression import Formula, node_of
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, fresh_name, ordered
from causalbridge.native.estimation.fitting import LeastSquares, logistic
from causalbridge.native.estimation.problem import Fit, Problem
from causalbridge.native.estimation.sample import Array, Sample
from causalbridge.native.estimation.selection import PENALTY, select_design
from causalbridge.native.estimation.terms import Design, Matrix
from causalbridge.progress import progress

Factors: TypeAlias = dict[Name, tuple[Name, ...]]
"""Nodes in causal order, each with the nodes that its model conditions on."""
Draw: TypeAlias = Callable[[Sample, np.random.Generator | None], Array]
"""Draws a node for each row of a sample, or with no generator gives its mean."""

_RESAMPLES = 80
_RESAMPLED_ROWS = 2000
_LEAST_ROWS = 30
_NUDGE = 1e-4


def plug_in(problem: Problem) -> Fit:
    """Count if the data allow it. A stratum with no rows calls for models."""
    formula = problem.estimand.formula
    assert formula is not None
    nodes = {node_of(variable) for term in formula.terms() for variable in term.variables}
    others = ordered(nodes - {problem.estimand.y})
    if problem.contrast.has_arms and all(map(problem.sample.is_discrete, others)):
        try:
            return _count(problem, formula, others)
        except PositivityError as error:
            stratum = ", ".join(
                f"{name} = {problem.sample.label(name, code)}"
                for name, code in error.stratum.items()
            )
            raise DataError(
                f"The formula needs rows with {stratum}, and there are none. Give more data, "
                "merge categories, or let models fill the gap with the method 'simulation'."
            ) from error
    return simulation(problem)


def _count(problem: Problem, formula: Formula, others: Sequence[Name]) -> Fit:
    """The mean of an outcome scaled to 0..1 is the chance that a coin with that bias shows 1."""
    sample, y, weights = problem.sample, problem.estimand.y, problem.sample.weights
    cells, span = sample.cells(others), float(np.ptp(problem.y)) or 1.0
    scaled, sizes = (problem.y - problem.y.min()) / span, np.bincount(cells, weights)
    means = np.bincount(cells, weights * scaled) / sizes
    first = np.unique(cells, return_index=True)[1]
    table = pd.DataFrame({name: np.tile(sample[name][first], 2) for name in others})
    table[y], weight = np.repeat([1, 0], len(sizes)), fresh_name("weight", {y, *others})
    worlds = [{x: pair[side] for x, pair in problem.contrast.values.items()} for side in (0, 1)]

    def effect(sizes: Array, means: Array) -> float:
        table[weight] = np.concatenate([sizes * means, sizes * (1 - means)]).clip(0)
        treated, control = (formula.evaluate(table, world | {y: 1}, weight) for world in worlds)
        return span * (treated - control)

    value = effect(sizes, means)
    if not problem.wants_error:
        return Fit(value, np.nan, "")
    # The delta method: nudge the size and mean of every cell by its standard error, along
    # orthogonal directions. Those are all of them for a small table, and else a random few.
    squares = (
        np.bincount(cells, weights**2),
        np.bincount(cells, (weights * (scaled - means[cells])) ** 2),
    )
    errors = np.concatenate([np.sqrt(squares[0]), np.sqrt(squares[1]) / sizes])
    shape = len(errors), min(len(errors), 2 * _RESAMPLES)
    directions = np.linalg.qr(np.random.default_rng(problem.seed).normal(size=shape))[0].T
    slopes = [
        (effect(*np.stack([sizes, means]) + _NUDGE * (errors * each).reshape(2, -1)) - value)
        / _NUDGE
        for each in progress(directions, "Standard error")
    ]
    return Fit(value, float(np.sqrt(np.mean(np.square(slopes)) * len(errors))), "")


def simulation(problem: Problem) -> Fit:
    """Follow the ID algorithm with fitted models in place of tables (Rahman et al. 2024).

    Where it takes a district's distribution apart from the rest, the district is drawn afresh
    from its models, which cuts it loose from the rest, and the next models are fitted to that.
    """
    assert problem.estimand.graph is not None
    if len(problem.sample) < _LEAST_ROWS:
        raise DataError(
            f"{len(problem.sample)} rows are too few to fit the models of an ID formula. "
            f"Give at least {_LEAST_ROWS}."
        )
    graph = problem.estimand.graph.latent_projection()
    plan = _Plan(problem, graph, list(_stages(graph, problem)), {})
    count, random = len(problem.sample), np.random.default_rng(problem.seed)
    simulated = int(np.clip(30 * count, 100_000, max(500_000, count)))
    value, error = plan.effect(problem.sample, simulated, random), np.nan
    if problem.wants_error:
        # Resamples of fewer rows are quicker, and their spread shrinks as the root of the rows.
        size = min(count, _RESAMPLED_ROWS)
        again = [
            plan.effect(problem.sample.take(random.integers(count, size=size)), 5 * size, random)
            for _ in progress(range(_RESAMPLES), "Bootstrap")
        ]
        # Their few draws add some variance. It stays in, since that of selecting terms is missed.
        variance = np.var(again, ddof=1) * size / count * (1 + count / simulated)
        error = float(np.sqrt(variance))
    models = dict.fromkeys(
        f"{node} given {', '.join(map(str, given))}" if given else str(node)
        for stages in plan.districts
        for stage in stages
        for node, given in stage.items()
    )
    assumed = (
        f"These models hold: {'; '.join(models)}. Each is a regression on selected terms, logistic "
        "for a category, and for a number with noise of one distribution throughout."
    )
    return Fit(value, error, assumed)


def _stages(graph: Graph, problem: Problem) -> Iterator[list[Factors]]:
    """For each district that causes the outcome, the models to fit, one stage after another."""
    causes = graph.ancestors(problem.estimand.y, not_past=problem.estimand.x)
    for district in _within(graph, causes.difference(problem.estimand.x)).districts():
        stages: list[Factors] = []
        nodes = frozenset(graph.nodes)
        while not stages or nodes != district:
            above = _within(graph, _within(graph, nodes).ancestors(district))
            nodes = next(each for each in above.districts() if district <= each)
            stages.append(_factors(graph, nodes))
        yield stages


def _factors(graph: Graph, nodes: frozenset[Name]) -> Factors:
    """A node depends on its district among the earlier nodes, and on that district's parents."""
    order, factors = [name for name in graph.topological_order() if name in nodes], {}
    for place, node in enumerate(order):
        earlier = _within(graph, frozenset(order[: place + 1]))
        district = next(each for each in earlier.districts() if node in each)
        factors[node] = ordered(district.union(*map(graph.parents, district)) - {node})
    return factors


def _within(graph: Graph, nodes: frozenset[Name]) -> Graph:
    return graph.remove(nodes=[name for name in graph.nodes if name not in nodes])


@dataclass(frozen=True)
class _Plan:
    problem: Problem
    graph: Graph
    districts: list[list[Factors]]
    designs: dict[tuple[object, ...], Design]  # Selected in the first run, and kept for resamples.

    def effect(self, sample: Sample, size: int, random: np.random.Generator) -> float:
        draws: dict[Name, Draw] = {}
        many = sample.take(np.arange(max(size, len(sample))) % len(sample))
        for district, stages in enumerate(self.districts):
            source = sample
            models: dict[Name, Draw] = {}
            for stage, factors in enumerate(stages):
                source = self._drawn(many, models, random) if stage else source
                models = {
                    node: self._model((district, stage, node), source, node, given)
                    for node, given in factors.items()
                }
            draws |= models
        y, seed = self.problem.estimand.y, random.integers(2**32)
        before = {n: draws[n] for n in self.graph.topological_order() if n in draws and n != y}
        *worlds, scale = self.problem.contrast.worlds(many)
        treated, control = (  # The same noise in both worlds mostly cancels.
            draws[y](self._drawn(world, before, np.random.default_rng(seed)), None).mean()
            for world in worlds
        )
        return float(scale * (treated - control))

    @staticmethod
    def _drawn(sample: Sample, models: dict[Name, Draw], random: np.random.Generator) -> Sample:
        for node, draw in models.items():
            sample = sample.setting({node: draw(sample, random)})
        return sample

    def _model(
        self, key: tuple[object, ...], sample: Sample, node: Name, given: tuple[Name, ...]
    ) -> Draw:
        def design(step: int, rows: Sample, target: Array, binary: bool) -> Design:
            if (*key, step) not in self.designs:
                # Simulated rows hold no more to be found than the real ones that they came from.
                few = rows.at_most(len(self.problem.sample))
                smooth = [
                    n for n in given if n in self.problem.contrast.x or not rows.is_discrete(n)
                ]
                others = [name for name in given if name not in smooth]
                self.designs[*key, step] = select_design(
                    rows.take(few), target[few], others, smooth, binary=binary
                )
            return self.designs[*key, step]

        values = sample[node]
        needs_levels = sample.count(node) == 2 or node != self.problem.estimand.y
        if not (needs_levels and sample.is_discrete(node)):
            matrix = Matrix(design(0, sample, values, False), sample)
            coefficients = LeastSquares(matrix).coefficients(values)
            return _additive(matrix.design, coefficients, values - matrix.times(coefficients))
        # Each value but the last in turn: the chance of it, if it is none of those before.
        steps = []
        for step, level in enumerate(sample.levels[node][:-1]):
            if (values >= level).any():
                rows = sample.take(values >= level)
                event = 1.0 * (rows[node] == level)
                matrix = Matrix(design(step, rows, event, True), rows)
                steps.append(
                    (level, matrix.design, logistic(matrix, event, rows.weights, PENALTY)[0])
                )
        return _stepwise(steps, sample.levels[node][-1])


def _additive(design: Design, coefficients: Array, noise: Array) -> Draw:
    def draw(sample: Sample, random: np.random.Generator | None) -> Array:
        mean = Matrix(design, sample).times(coefficients)
        return mean + random.permutation(np.resize(noise, len(mean))) if random else mean

    return draw


def _stepwise(steps: list[tuple[float, Design, Array]], last: float) -> Draw:
    def draw(sample: Sample, random: np.random.Generator | None) -> Array:
        values = np.full(len(sample), last)
        for level, design, coefficients in reversed(steps):
            chance = expit(Matrix(design, sample).times(coefficients))
            if random:
                values[random.random(len(sample)) < chance] = level
            else:
                values += chance * (level - values)
        return values

    return draw
