"""Simulated studies whose effects are known, and names that try to be markup."""

import numpy as np
import pandas as pd

from tests.support.corpus import ROOT

SMOKING = ROOT / "examples" / "smoking.dagitty"
NAPKIN = "W -> Z -> X -> Y; W <-> X; W <-> Y"
AWKWARD = [
    "<script>alert(1)</script>",
    '"><img src=x>',
    "</style></svg>&amp;",
    "{{ 7*7 }} {% x %}",
    r"\input{a} $5_%#",
    "a --> b|c(d)]",
    "größe 'β'",
]


def linear(edges, rows=1500, hide=(), seed=0):
    """Rows of a linear model. Its `edges` map (cause, effect) to a slope, causes first."""
    rng = np.random.default_rng(seed)
    table = {name: rng.normal(size=rows) for edge in edges for name in edge}
    for (cause, effect), slope in edges.items():
        table[effect] = table[effect] + slope * table[cause]
    return pd.DataFrame(table).drop(columns=list(hide))


def triangle():
    return linear({("Z", "X"): 1, ("X", "Y"): 0.7, ("Z", "Y"): 1})


def collider():
    return linear({("A", "X"): 1, ("B", "X"): 1, ("X", "Y"): 0.7})


def smoking(rows=800):
    """Smoking is 0 or 1, and its effect on Cancer is 0.72."""
    rng = np.random.default_rng(0)
    age, income, *noise = rng.normal(size=(5, rows))
    smokes = (0.8 * age - 0.6 * income + rng.logistic(size=rows) > 0).astype(int)
    pollution = noise[0] - 0.5 * income
    tar = 1.2 * smokes + 0.5 * pollution + noise[1]
    columns = age, income, smokes, pollution, tar, 0.6 * tar + 0.5 * age + noise[2]
    names = "Age", "Income", "Smoking", "Pollution", "Tar", "Cancer"
    return pd.DataFrame(dict(zip(names, columns, strict=True)))


def napkin(rows=3000):
    """Binary columns, in which X raises the chance of Y by 0.3."""
    rng = np.random.default_rng(0)

    def coin(chance):
        return (rng.random(rows) < chance).astype(int)

    u, v = coin(0.5), coin(0.5)
    z = coin(0.3 + 0.4 * (w := coin(0.1 + 0.4 * u + 0.4 * v)))
    x = coin(0.15 + 0.3 * z + 0.4 * u)
    return pd.DataFrame({"W": w, "Z": z, "X": x, "Y": coin(0.1 + 0.3 * x + 0.5 * v)})
