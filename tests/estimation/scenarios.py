"""Simulated studies. In each, the average effect of X on Y is 2."""

import numpy as np
import pandas as pd
from scipy.special import expit

EFFECT = 2.0
NAPKIN = "W -> R; R -> X; X -> Y; W <-> X; W <-> Y"


def study(scenario, rows, seed=0):
    """A scenario's graph, and a table drawn from it."""
    graph, columns = scenario(np.random.default_rng(seed), rows)
    return graph, pd.DataFrame(columns)


def confounded_by(*names):
    return "; ".join([*(f"{name} -> X; {name} -> Y" for name in names), "X -> Y"])


def coin(random, logit):
    return (random.random(len(logit)) < expit(logit)).astype(int)


def linear(random, rows):
    a, b, noise = random.normal(size=(3, rows))
    x = coin(random, 0.8 * a - 0.5 * b)
    return confounded_by("A", "B"), {"A": a, "B": b, "X": x, "Y": 2 * x + a + b + noise}


def badly_scaled(random, rows):
    graph, data = linear(random, rows)
    return graph, data | {"A": 1e9 + 1e6 * data["A"], "B": data["B"] / 1e9, "Y": data["Y"] + 1e7}


def curved(random, rows):
    a, noise = random.normal(size=(2, rows))
    x = coin(random, 0.8 * a**2 - 1)
    return confounded_by("A"), {"A": a, "X": x == 1, "Y": x * (2 + a) + 2 * a**2 + noise}


def wavy(random, rows):
    a, b = random.uniform(-3, 3, (2, rows))
    x = coin(random, 1.5 * np.sin(2 * a) + 0.3 * a * b)
    y = 2 * x + 3 * np.sin(2 * a) + a * b + random.normal(size=rows)
    return confounded_by("A", "B"), {"A": a, "B": b, "X": x, "Y": y}


def thresholds(random, rows):
    a, b, noise = random.normal(size=(3, rows))
    eligible = (a > 0.37) & (b < 0.61)
    x = coin(random, 2.4 * eligible - 1)
    return confounded_by("A", "B"), {"A": a, "B": b, "X": x, "Y": 2 * x + 4 * eligible + noise}


def skewed(random, rows):
    a, noise = random.normal(size=(2, rows))
    x = coin(random, a)
    return confounded_by("A"), {"A": np.exp(10 + 1.5 * a), "X": x, "Y": 2 * x + 2 * a + noise}


def integer_codes(random, rows):
    store, (a, noise) = random.integers(40, size=rows), random.normal(size=(2, rows))
    quality = np.sin(store**2)
    x = coin(random, quality + a / 2)
    return confounded_by("A", "S"), {"A": a, "S": store, "X": x, "Y": 2 * x + 3 * quality + noise}


def text(random, rows):
    region, (a, noise) = random.integers(4, size=rows), random.normal(size=(2, rows))
    wealth = np.array([1, -1, 0.5, -0.5])[region]
    x = coin(random, wealth + a / 2)
    return confounded_by("A", "R"), {
        "A": a,
        "R": np.array(["north", "south", "east", "west"])[region],
        "X": np.where(x, "drug", "placebo"),
        "Y": x * (2 + wealth) + 3 * wealth + a + noise,
    }


def discrete(random, rows):
    a, b = random.integers(3, size=rows), random.integers(2, size=rows)
    x = coin(random, (a == 1) * (2 * b - 0.5))
    y = x * (1 + a) + 3 * (a == 1) * b + random.normal(size=rows)
    return confounded_by("A", "B"), {"A": a, "B": b, "X": x, "Y": y}


def missing_outcomes(random, rows):
    a, noise = random.normal(size=(2, rows))
    x = coin(random, a / 2)
    y = np.where(coin(random, a - 1.5), np.nan, x * (2 + 2 * a) + a + noise)
    return confounded_by("A"), {"A": a, "X": x, "Y": y}


def dose(random, rows):
    a, own, noise = random.normal(size=(3, rows))
    x = a**2 + own * (1 + (a > 0))
    return confounded_by("A"), {"A": a, "X": 100 + x, "Y": x * (2 + a) + 3 * a**2 + noise}


def two_mediators(random, rows):
    u, e1, e2, noise = random.normal(size=(4, rows))
    x = coin(random, u)
    m, k = x + e1, x + e2
    graph = "X -> M; X -> K; M -> Y; K -> Y; X <-> Y"
    return graph, {"X": x, "M": m, "K": k, "Y": m**2 + k + 2 * u + noise}


def frontdoor_given_a_cause(random, rows):
    u, c, e1, e2, noise = random.normal(size=(5, rows))
    x = u + c + e1
    m = 2 * x + c + e2
    graph = "X -> M; M -> Y; X <-> Y; C -> X; C -> M; C -> Y"
    return graph, {"X": x, "M": m, "C": c, "Y": m + c + 2 * u + noise}


def two_instruments(random, rows):
    u, a, b, own, noise = random.normal(size=(5, rows))
    x = 3 + a + b / 2 + u + own
    graph = "A -> X; B -> X; X -> Y; X <-> Y"
    return graph, {"A": a + 5, "B": b - 2, "X": x, "Y": 10 + 2 * x + 2 * u + noise}


def conditional_instrument(random, rows):
    u, c, e1, e2, noise = random.normal(size=(5, rows))
    z = 5 + c**2 + e1
    x = z + u + e2
    graph = "Z -> X; X -> Y; X <-> Y; C -> Z; C -> Y"
    return graph, {"X": x, "Z": z, "C": c, "Y": 2 * x + c**2 + 2 * u + noise}


def weak_instrument(random, rows):
    u, z, own, noise = random.normal(size=(4, rows))
    x = 2 * z / np.sqrt(rows) + u + own
    return "Z -> X; X -> Y; X <-> Y", {"X": x, "Z": z, "Y": 2 * x + 2 * u + noise}


def napkin(random, rows):
    u, v, e1, e2, e3, noise = random.normal(size=(6, rows))
    w = u + v + e1
    r = w + e2
    x = r + u + e3
    return NAPKIN, {"W": w, "R": r, "X": x, "Y": 2 * x + 2 * v + noise}


def discrete_napkin(random, rows):
    u, v, noise = random.normal(size=(3, rows))
    w = coin(random, u + v)
    r = coin(random, 2 * w - 1)
    x = coin(random, r + u - 0.5)
    return NAPKIN, {"W": w, "R": r, "X": x, "Y": 2 * x + 2 * v + noise}
