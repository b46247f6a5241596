"""Linear-Gaussian networks: learn about the noise from evidence, then predict from the noise."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np

from causalbridge.errors import LimitError, QueryError
from causalbridge.formula.elimination import Floats
from causalbridge.graph.names import Name
from causalbridge.network.core import Network, Values
from causalbridge.network.mechanisms import as_number

_ROUNDING = 1e-9
_MOST_LOADINGS = 2**25

Numbers = Mapping[Name, float]


def predict(
    network: Network, node: Name, *, do: Numbers, given: Numbers, given_under: Numbers
) -> NormalDist | None:
    """`node` under `do`, for the units that show `given` under `given_under`. None if none do."""
    known = {**given_under, **given}
    noise: dict[Name, float] = {}  # Where a node and all its parents are known, so is its noise.
    for name, value in given.items():
        equation = network.equations[name]
        if all(parent in known for parent in equation.coefficients):
            terms = [slope * known[parent] for parent, slope in equation.coefficients.items()]
            noise[name] = value - equation.intercept - math.fsum(terms)
            size = abs(value) + sum(map(abs, terms))
            if not equation.sd and abs(noise[name]) > _ROUNDING * size:
                return None
    rest = [name for name in given if name not in noise]
    means, loadings = _expand(network, rest, known, noise)
    (mean,), target = _expand(network, [node], do, noise)
    if node in do:
        mean, target = do[node], {}

    sources = list(loadings | target)
    rows = np.array([loadings.get(n, np.zeros(len(rest))) for n in sources]).T
    rows = rows.reshape(len(rest), len(sources))
    aim = np.array([target[n][0] if n in target else 0.0 for n in sources])
    values = np.array([given[name] for name in rest])
    lengths = np.linalg.norm(rows, axis=1)
    lengths[lengths == 0] = 1
    rows, gaps = rows / lengths[:, None], (values - means) / lengths
    # The shortest noise that explains the evidence is its mean. What the rows do not span is free.
    inverse = np.linalg.pinv(rows, 1e-13)
    likeliest = inverse @ gaps
    sizes = (abs(values) + abs(means)) / lengths + np.linalg.norm(likeliest)
    if (abs(rows @ likeliest - gaps) > _ROUNDING * sizes).any():
        return None
    spread = float(np.linalg.norm(aim - inverse @ (rows @ aim)))
    certain = spread <= 1e-13 * np.linalg.norm(aim)
    return NormalDist(float(mean + aim @ likeliest), 0.0 if certain else spread)


def _expand(
    network: Network, nodes: Sequence[Name], fixed: Numbers, noise: Numbers
) -> tuple[Floats, dict[Name, Floats]]:
    """The equations of `nodes` as constants, and loadings on each unknown standard normal noise.

    A parent that is `fixed` counts as its value.
    """
    if (count := len(nodes) * (len(network.equations) - len(noise))) > _MOST_LOADINGS:
        raise LimitError(
            f"Conditioning on {len(nodes):,} nodes with unseen parents needs a matrix of {count:,} "
            f"cells, and the limit is {_MOST_LOADINGS:,}. Give less evidence."
        )
    constants = np.zeros(len(nodes))
    weights = dict(zip(nodes, np.eye(len(nodes)), strict=True))
    loadings = {}
    for node in reversed(network.graph.topological_order()):
        if node not in weights:
            continue
        weight, equation = weights.pop(node), network.equations[node]
        constants += weight * (equation.intercept + noise.get(node, 0))
        if node not in noise:
            loadings[node] = weight * equation.sd
        for parent, slope in equation.coefficients.items():
            if parent in fixed:
                constants += weight * slope * fixed[parent]
            else:
                weights[parent] = weights.get(parent, 0) + weight * slope
    return constants, loadings


def interval(network: Network, event: Values) -> tuple[Name, float, float]:
    """The node of `event`, and the ends of its interval."""
    if hasattr(event, "items") and len(event) == 1:
        ((node, ends),) = event.items()
        network.mechanism(node)
        if isinstance(ends, tuple | list) and len(ends) == 2:
            low = -math.inf if ends[0] is None else as_number(ends[0])
            high = math.inf if ends[1] is None else as_number(ends[1])
            if low <= high:
                return node, low, high
    raise QueryError(
        f"In a linear network an event is one node within (low, high), such as {{'Y': (0, None)}}, "
        f"and not {event!r}. For a mean and a standard deviation, use cb.distribution."
    )


def mass(normal: NormalDist, low: float, high: float) -> float:
    """The probability of the closed interval, accurate in either tail."""
    if not normal.stdev:
        return float(low <= normal.mean <= high)
    a, b = ((end - normal.mean) / (normal.stdev * math.sqrt(2)) for end in (low, high))
    return (math.erfc(a) - math.erfc(b) if a > 0 else math.erfc(-b) - math.erfc(-a)) / 2
