"""An estimate from a graph whose colliders clash is right however the clash is resolved."""

import random
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import causalbridge as cb

CLASH = "A -> B -- C <- D; B -> X -> Y; C -> Y; A -> Y"


def exact_table(arrows, seed):
    """A table with exactly the covariance of a random linear model, and the total effects."""
    rng, names = random.Random(seed), list("ABCDUXY")
    weights = pd.DataFrame(0.0, names, names)
    for a, b in arrows:
        weights.loc[a, b] = rng.uniform(0.4, 1)
    effects = pd.DataFrame(np.linalg.inv(np.eye(len(names)) - weights), names, names)
    noise = np.random.default_rng(seed).normal(size=(200, len(names)))
    noise = np.linalg.qr(noise - noise.mean(axis=0))[0]
    return (pd.DataFrame(noise, columns=names) @ effects).drop(columns="U"), effects


@pytest.mark.parametrize("truth", [["BC"], ["CB"], ["UB", "UC"]])
def test_each_estimate_holds_whichever_way_the_clash_goes(truth):
    table, effects = exact_table(["AB", "DC", "BX", "XY", "CY", "AY", *truth], seed=0)
    unsettled = set()
    for x, y in permutations(table, 2):
        options = {"method": "linear", "diagnostics": False}
        try:
            found = cb.estimate(CLASH, table, x, y, **options).value
        except cb.NotIdentifiable:
            unsettled.add(x + y)
            if "UB" not in truth:
                values = cb.possible_effects(CLASH, table, x, y, **options).values
                assert pytest.approx(effects.loc[x, y], abs=1e-9) in values
        else:
            assert found == pytest.approx(effects.loc[x, y], abs=1e-9), (x, y)
    assert unsettled == {"BC", "BY", "CB", "CX", "CY"}


def test_no_direction_follows_from_an_added_edge():
    graph = "A -> B -- C <- D; A -- Y; C -> Y"  # C -> B would allow Y -> A, but B -> C would not.
    with pytest.raises(cb.QueryError, match="stands for no DAG"):
        cb.estimate(graph, exact_table(["AB"], seed=0)[0], "A", "Y")
