"""Seeing and doing: exact probabilities under any mix of evidence and interventions."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, NoReturn

from causalbridge.errors import QueryError
from causalbridge.graph.names import Name
from causalbridge.native import gaussian
from causalbridge.network.core import Network, Values
from causalbridge.network.mechanisms import State, setting

_MOST_KEPT = 64  # An event among more outcomes than this costs less as a ratio of two sums.

Places = Mapping[Name, int]


def probability(network: Network, event: Values, given: Values | None, do: Values | None) -> float:
    """P(event | do, given), where `given` is seen after the intervention."""
    if network.kind == "linear":
        node, low, high = gaussian.interval(network, event)
        return gaussian.mass(_normal(network, node, given, do), low, high)
    asked = network.encode(event, "event")
    if not asked:
        raise QueryError("The event is empty. Give at least one node and its state.")
    seen, held = _conditions(network, given, do)
    value = chance(network, asked, seen, held)
    return impossible(given, do) if value is None else value


def distribution(
    network: Network, node: Name, given: Values | None, do: Values | None
) -> dict[State, float] | NormalDist:
    """The distribution of `node` after `do`, among the units that then show `given`."""
    network.mechanism(node)
    if network.kind == "linear":
        return _normal(network, node, given, do)
    states = network.states[node]
    seen, held = _conditions(network, given, do)
    if node in seen or node in held:
        return {state: probability(network, {node: state}, given, do) for state in states}
    weights = network.packed.weights([node], seen, held)[0]
    total = weights.sum() or impossible(given, do)
    return dict(zip(states, (weights / total).tolist(), strict=True))


def chance(network: Network, event: Places, given: Places, do: Places) -> float | None:
    """P(event | do, given) on encoded states, or None if `given` cannot happen."""
    free: dict[Name, int] = {}
    agrees, outcomes, place = True, 1, 0
    for node, state in event.items():
        if node in given or node in do:
            agrees &= state == (given[node] if node in given else do[node])
        else:
            free[node] = state
            size = len(network.tables[node].states)
            outcomes, place = outcomes * size, place * size + state
    if outcomes <= _MOST_KEPT or len(free) == 1:
        weights = network.packed.weights(list(free), given, do)[0].tolist()
        total = sum(weights)
        return float(agrees * weights[place] / total) if total else None
    (below,), scale_below = network.packed.weights((), given, do, whole=True)
    if not below:
        return None
    (above,), scale = network.packed.weights((), {**given, **free}, do, whole=True)
    if not (above and agrees):
        return 0.0
    return min(1.0, float(above / below) * math.exp(scale - scale_below))


def impossible(given: Values | None, do: Values | None = None) -> NoReturn:
    shown = "" if given is None else setting(given)
    after = f" under do({setting(do)})" if do is not None and len(do) else ""
    raise QueryError(
        f"The evidence {shown} has probability zero{after}, so nothing follows "
        "from it. Correct it, or leave some of it out."
    )


def _conditions(
    network: Network, given: Values | None, do: Values | None
) -> tuple[dict[Name, Any], dict[Name, Any]]:
    """Both encoded, without the evidence that only repeats an intervention."""
    seen, held = network.encode(given, "given"), network.encode(do, "do")
    for node, value in held.items():
        if seen.pop(node, value) != value:
            raise QueryError(
                f"{node!r} is set to one value and seen at another. `given` is seen after `do`; "
                "to ask what would have happened instead, use cb.counterfactual."
            )
    return seen, held


def _normal(network: Network, node: Name, given: Values | None, do: Values | None) -> NormalDist:
    seen, held = _conditions(network, given, do)
    normal = gaussian.predict(network, node, do=held | seen, given=seen, given_under=held)
    return impossible(given, do) if normal is None else normal
