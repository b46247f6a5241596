"""Seeing, doing and imagining in a network.

Wherever a network is taken, a path or a pgmpy model will do. Those are read again on each call, so
for many queries use `as_network` first. `backend` and `fallback` work as for `cb.ask`.
"""

from statistics import NormalDist
from typing import Any, Literal

from causalbridge.api.routing import answer
from causalbridge.backends.conversion import as_network, graph
from causalbridge.graph.names import Name
from causalbridge.native import counterfactuals, inference
from causalbridge.native.counterfactuals import Bounds
from causalbridge.network.core import Network, Values
from causalbridge.network.mechanisms import State
from causalbridge.queries.inference import Counterfactual, Probability


def probability(
    network: Any,
    event: Values,
    given: Values | None = None,
    do: Values | None = None,
    *,
    backend: str = "native",
    fallback: bool = True,
) -> float:
    """The exact P(event | do, given).

    Parameters
    ----------
    event
        A state for each of some nodes. In a linear network, one node and an interval, such as
        ``{"Y": (0, None)}``.
    given
        What is seen, after any intervention.
    do
        What is set.

    Raises
    ------
    QueryError
        If a node or state is unknown, or the evidence has probability zero.
    LimitError
        If the sum would not fit in memory. Nothing of that size is allocated.

    Examples
    --------
    >>> lawn = Network.from_tables({"rain": [0.8, 0.2], ("wet", "rain"): [[0.75, 0.25], [0, 1]]})
    >>> probability(lawn, {"rain": 1}, given={"wet": 1})
    0.5
    >>> probability(lawn, {"rain": 1}, do={"wet": 1})
    0.2
    """
    if backend == "native":  # Checking the query would repeat the sum.
        return inference.probability(as_network(network), event, given, do)
    return answer(network, Probability(event, _or_empty(given), _or_empty(do)), backend, fallback)


def distribution(
    network: Any, node: Name, given: Values | None = None, do: Values | None = None
) -> dict[State, float] | NormalDist:
    """The distribution of `node`: each state's probability, or in a linear network a normal.

    Examples
    --------
    >>> distribution(Network.from_coefficients({("X", "Y"): 2}), "Y", do={"X": 3})
    NormalDist(mu=6.0, sigma=1.0)
    """
    return inference.distribution(as_network(network), node, given, do)


def counterfactual(
    network: Any,
    outcome: Name | Values,
    given: Values | None = None,
    do: Values | None = None,
    *,
    backend: str = "native",
    fallback: bool = True,
) -> float:
    """What would have happened, had `do` held, to a unit that in fact showed `given`.

    Parameters
    ----------
    outcome
        A node, for its value: the mean, where `given` leaves some of the noise unknown. Or an
        event as for `probability`, for its probability.
    given
        What did happen.
    do
        What is imagined instead.

    Raises
    ------
    NotIdentifiable
        If the answer depends on noise that a table leaves implicit. See `counterfactual_bounds`
        and `Network.from_functions`.

    Examples
    --------
    >>> pay = Network.from_coefficients({("study", "wage"): 2})
    >>> counterfactual(pay, "wage", given={"study": 1, "wage": 5}, do={"study": 3})
    9.0
    """
    if backend == "native":
        return counterfactuals.counterfactual(as_network(network), outcome, given, do)
    query = Counterfactual(outcome, _or_empty(given), _or_empty(do))
    return answer(network, query, backend, fallback)


def counterfactual_bounds(network: Any, x: Name | Values, y: Name | Values) -> Bounds:
    """The Tian-Pearl bounds on the probabilities that binary x is necessary or sufficient for y.

    Parameters
    ----------
    x, y
        A node with the states 0 and 1, false and true, or no and yes. For other states say which
        one counts, as in ``{"dose": "high"}``.

    Examples
    --------
    >>> trial = Network.from_tables({"X": [0.5, 0.5], ("Y", "X"): [[0.75, 0.25], [0.5, 0.5]]})
    >>> counterfactual_bounds(trial, "X", "Y").necessity
    (0.5, 1.0)
    """
    return counterfactuals.bounds(as_network(network), x, y)


def fit(
    g: Any, data: Any, *, kind: Literal["discrete", "linear"] | None = None, prior: float = 0
) -> Network:
    """Fit a DAG's tables by counting, or its coefficients by least squares.

    Parameters
    ----------
    data
        A table with a column for each node and no missing values, or the path of one.
    kind
        By default discrete if each column holds labels or at most 20 whole numbers, and linear if
        none does.
    prior
        A count to add to every cell. With none, a setting of parents that no row shows is refused.

    Examples
    --------
    >>> network = fit("X -> Y", {"X": [0, 0, 1, 1], "Y": ["a", "b", "b", "b"]})
    >>> probability(network, {"Y": "b"}, do={"X": 0})
    0.5
    """
    from causalbridge.native import fitting

    return fitting.fit(graph(g), data, kind, prior)


def _or_empty(values: Values | None) -> Values:
    return {} if values is None else values
