"""Small studies of X on Y whose true effects are known, for the DoWhy drop-in."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit


class Study(NamedTuple):
    graph: str
    data: pd.DataFrame
    effect: float

    def model(self, kind=None, **options):
        from causalbridge_dowhy import CausalModel

        return (kind or CausalModel)(self.data.copy(), "X", "Y", graph=self.graph, **options)

    def estimate(self, method=None, **options):
        model = self.model()
        return model.estimate_effect(model.identify_effect(), method, **options)


def _study(edges, effect, **columns):
    return Study(f"digraph {{ {edges}; }}", pd.DataFrame(columns), effect)


def _noise(count, n):
    return np.random.default_rng(count).normal(size=(count, n))


def _coin(chance, seed=0):
    return (np.random.default_rng(100 + seed).random(len(chance)) < chance).astype(int)


def confounded(n=3000):
    a, b, e = _noise(3, n)
    x = _coin(expit(0.6 * a - 0.4 * b))
    return _study("A->X; A->Y; B->X; B->Y; X->Y", 2, A=a, B=b, X=x, Y=2 * x + a + b / 2 + e)


def frontdoor(n=3000):
    u, a, b, c = _noise(4, n)
    x = u + a
    m = 0.8 * x + b
    return _study("U->X; U->Y; X->M; M->Y", 0.64, X=x, M=m, Y=0.8 * m + u + c)


def two_frontdoors(n=3000):
    u, a, b, c, d = _noise(5, n)
    x = u + a
    m, k = x + b, 2 * x + c
    return _study("U->X; U->Y; X->M; M->Y; X->K; K->Y", 2, X=x, M=m, K=k, Y=m + k / 2 + u + d)


def instrumented(n=3000):
    """Two instruments, and nothing is centred."""
    u, z, v, a, b = _noise(5, n)
    x = z + v + u + a + 3
    return _study("Z->X; V->X; U->X; U->Y; X->Y", 2, Z=z + 2, V=v + 1, X=x, Y=2 * x + u + b + 20)


def conditionally_instrumented(n=3000):
    u, w, a, b, c = _noise(5, n)
    z = w + a
    x = z + u + b
    return _study("W->Z; W->Y; Z->X; U->X; U->Y; X->Y", 2, W=w, Z=z, X=x, Y=2 * x + 2 * w + u + c)


def napkin(n=20_000):
    half = np.full(n, 0.5)
    u, v = _coin(half, 1), _coin(half, 2)
    w = _coin(0.1 + 0.4 * u + 0.4 * v, 3)
    r = _coin(0.3 + 0.4 * w, 4)
    x = _coin(0.15 + 0.3 * r + 0.4 * u, 5)
    y = _coin(0.1 + 0.3 * x + 0.5 * v, 6)
    return _study("W->R; R->X; X->Y; U->W; U->X; V->W; V->Y", 0.3, W=w, R=r, X=x, Y=y)


def mediated(n=3000):
    """The direct effect is 1, and parallel mediators add 2 and 3."""
    w, a, b, c, d = _noise(5, n)
    x = w + a
    m, k = x + b, 3 * x + c
    edges = "W->X; W->Y; X->Y; X->M; M->Y; X->K; K->Y"
    return _study(edges, 6, W=w, X=x, M=m, K=k, Y=x + 2 * m + k + w + d)


def unrelated(n=3000):
    w, a, b = _noise(3, n)
    return _study("W->X; W->Y", 0, W=w, X=w + a, Y=w + b)
