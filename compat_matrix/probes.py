"""Runs inside an environment: its versions, the conversions, and the DoWhy drop-in."""

import json
import logging
import platform
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from importlib.metadata import version
from random import Random
from typing import Any

import numpy as np
import pandas as pd

import causalbridge as cb
from causalbridge.backends.conversion import load
from causalbridge.network.building import random_equations, random_tables

LIBRARIES = ("pgmpy", "dowhy", "causal-learn")
EFFECT, ROWS, TOLERANCE = 2.0, 4000, 0.25


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with redirect_stdout(sys.stderr):
        found = {
            "versions": {"Python": platform.python_version().rpartition(".")[0]}
            | {name: version(name) for name in ("pandas", "numpy", "networkx", *LIBRARIES)},
            **probe(),
        }
    print(json.dumps(found))


def probe() -> dict[str, Any]:
    return {
        "conversions": {
            library: {
                what: _outcome(partial(_round_trip, ours, library)) for what, ours in _samples()
            }
            for library in LIBRARIES
        },
        "drop-in": {what: _outcome(step) for what, step in _WORKFLOWS.items()},
    }


def _outcome(step: Callable[[], str]) -> str:
    try:
        return step()
    except Exception as error:
        return f"fails: {type(error).__name__}: {' '.join(str(error).split())[:200]}"


def _samples() -> list[tuple[str, Any]]:
    dag = cb.Graph([("Z", "X"), ("Z", "Y"), ("X", "Y")])
    hidden = cb.graph("A -> B <- U -> C <- D", latents="U")
    return [
        ("DAG with an isolated node", dag.add(nodes="A")),
        ("latent nodes", hidden),
        ("treatment and outcome", dag.replace(treatments="X", outcomes="Y")),
        ("positions", dag.replace(positions={"X": (0, 0), "Y": (2, 0), "Z": (1, -1)})),
        ("integer names", cb.Graph([(0, 1), (1, 2)])),
        ("ADMG", dag.add([("X", "<->", "Y")])),
        ("CPDAG", cb.cpdag("A -> B -> C <- D")),
        ("MAG", cb.mag(hidden)),
        ("PAG", cb.pag(hidden)),
        ("discrete network", cb.Network.on(dag, random_tables(dag, Random(0)))),
        ("linear network", cb.Network.on(dag, random_equations(dag, Random(0)))),
    ]


def _round_trip(ours: Any, library: str) -> str:
    try:
        theirs = cb.convert(ours, library)
    except (cb.LossError, cb.BackendError):
        return "refused"
    return "lossless" if load(theirs) == ours else "fails: it comes back changed"


def _model(graph: str) -> Any:
    """The drop-in, on data in which X raises Y by `EFFECT`. A node left out is not measured."""
    from causalbridge_dowhy import CausalModel

    rng = np.random.default_rng(0)
    z, i = rng.normal(size=ROWS), rng.normal(1, size=ROWS)
    x = z / 2 + i + rng.logistic(size=ROWS) > 1
    m = x + rng.normal(size=ROWS) / 2
    y = EFFECT * m + z + rng.normal(size=ROWS) / 2
    data = pd.DataFrame({"Z": z, "I": i, "X": x, "M": m, "Y": y})
    return CausalModel(data[list(cb.graph(graph).nodes)], "X", "Y", graph=graph)


def _estimate(graph: str, method: str, refuter: str | None = None, truth: float = EFFECT) -> str:
    model = _model(graph)
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, method_name=method)
    value = estimate.value
    if refuter:
        settings = {"num_simulations": 5, "random_seed": 0}
        value = model.refute_estimate(estimand, estimate, refuter, **settings).new_effect
    return "works" if abs(value - truth) < TOLERANCE else f"fails: {value:.2f} for {truth:g}"


def _refusal() -> str:
    try:
        _estimate("X -> Y; X <-> Y", _LINEAR)
    except cb.NotIdentifiable:
        return "works"
    return "fails: it gives a number"


_CONFOUNDED, _LINEAR = "Z -> X -> Y; Z -> Y", "backdoor.linear_regression"
_WORKFLOWS: dict[str, Callable[[], str]] = {
    **{
        method: partial(_estimate, graph, method)
        for method, graph in {
            _LINEAR: _CONFOUNDED,
            "backdoor.propensity_score_weighting": _CONFOUNDED,
            "iv.instrumental_variable": "I -> X -> Y; X <-> Y",
            "frontdoor.two_stage_regression": "X -> M -> Y; X <-> Y",
        }.items()
    },
    "placebo_treatment_refuter": partial(
        _estimate, _CONFOUNDED, _LINEAR, "placebo_treatment_refuter", truth=0
    ),
    "random_common_cause": partial(_estimate, _CONFOUNDED, _LINEAR, "random_common_cause"),
    "an effect that is not identifiable": _refusal,
}
