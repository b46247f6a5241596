"""Estimation: speed and memory beside DoWhy, and how often 95% intervals cover the truth."""

import logging
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from math import isclose
from typing import Any

import numpy as np
import pandas as pd

import causalbridge as cb
from benchmarks.timing import Result, cpu_seconds, once
from tests.estimation import scenarios

CONFOUNDERS = ["A", "B", "C", "D", "E"]
GRAPH = cb.graph(scenarios.confounded_by(*CONFOUNDERS))
COVERAGE = [
    (scenarios.linear, "linear", 1000),
    (scenarios.text, "regression", 1000),
    (scenarios.linear, "weighting", 1000),
    (scenarios.linear, "matching", 1000),
    (scenarios.linear, "stratification", 1000),
    (scenarios.discrete, "stratification", 1000),
    (scenarios.curved, "doubly_robust", 400),
    (scenarios.dose, "doubly_robust", 400),
    (scenarios.two_mediators, "frontdoor", 1000),
    (scenarios.conditional_instrument, "instrument", 1000),
    (scenarios.weak_instrument, "2sls", 1000),
    (scenarios.discrete_napkin, "plug_in", 300),
    (scenarios.napkin, "simulation", 300),
]


def results() -> Iterator[Result]:
    logging.getLogger("dowhy").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        for rows in (10_000, 1_000_000):
            yield from _speed(rows)
        for scenario, method, studies in COVERAGE:
            yield _coverage(scenario, method, studies)


def _speed(rows: int) -> Iterator[Result]:
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(rows, len(CONFOUNDERS))), columns=CONFOUNDERS)
    total = data.sum(axis=1).to_numpy()
    data["X"] = scenarios.coin(random, total / 4)
    data["Y"] = 2 * data.X + total + random.normal(size=rows)
    peers = {"linear": "linear_regression", "weighting": "propensity_score_weighting"}
    for method in ("linear", "regression", "weighting", None):
        ours = partial(cb.estimate, GRAPH, data, "X", "Y", method)
        job, size, seconds = f"estimate, {method or 'default'}", f"{rows:,} rows", cpu_seconds(ours)
        note = f"peak memory {_peak(ours) / data.memory_usage().sum():.1f}x the table"
        if method not in peers:
            yield Result(job, size, seconds, note=note)
            continue
        # Its interval for weighting is a bootstrap of hundreds of fits, too slow on many rows.
        interval = method == "linear" or rows <= 10_000
        theirs, found = _dowhy(data, peers[method], interval), list[float]()
        slow = method == "weighting"
        timed = (once if slow else cpu_seconds)(lambda: found.append(theirs()))  # noqa: B023
        assert isclose(found[0], ours().value, abs_tol=ours().standard_error)
        peer = "DoWhy" if interval else "DoWhy, with no interval,"
        yield Result(job, size, seconds, peer, timed, 2, note)


def _dowhy(data: pd.DataFrame, method: str, interval: bool) -> Callable[[], float]:
    """Only its estimate is timed, while our time includes identification and diagnostics."""
    from dowhy import CausalModel

    model = CausalModel(data.copy(), "X", "Y", common_causes=CONFOUNDERS)
    estimand = model.identify_effect(proceed_when_unidentifiable=True)
    options = {"method_name": f"backdoor.{method}", "confidence_intervals": interval}
    return lambda: float(model.estimate_effect(estimand, **options).value)


def _peak(call: Callable[[], object]) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _coverage(scenario: Any, method: str, studies: int) -> Result:
    covered = []

    def run() -> None:
        for seed in range(studies):
            graph, data = scenarios.study(scenario, 1000, seed)
            low, high = cb.estimate(graph, data, "X", "Y", method, diagnostics=False).interval
            covered.append(low < scenarios.EFFECT < high)

    seconds = once(run) / studies
    note = f"95% intervals cover in {np.mean(covered):.1%} of {studies} studies (aim: 92-98%)"
    size = f"1,000 rows, {scenario.__name__.replace('_', ' ')}"
    return Result(f"estimate, {method}", size, seconds, note=note)


if __name__ == "__main__":
    for result in results():
        print(result, flush=True)
