"""Imagining: what would have happened to a unit, and bounds where the model cannot say."""

from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

from causalbridge.errors import NotIdentifiable, QueryError
from causalbridge.graph.names import Name, fresh_name, is_collection
from causalbridge.native import gaussian
from causalbridge.native.inference import Places, chance, impossible, probability
from causalbridge.network.core import Network, Values
from causalbridge.network.mechanisms import State, Table

Interval = tuple[float, float]

_ABSENT_PRESENT = [["0", "1"], ["false", "true"], ["no", "yes"]]


class Bounds(NamedTuple):
    """The least and greatest probabilities of causation. None where no unit fits the condition.

    Attributes
    ----------
    necessity
        That a unit with x and y would not have had y without x.
    sufficiency
        That a unit with neither would have had y with x.
    necessity_and_sufficiency
        That a unit would have y with x, and not without.
    """

    necessity: Interval | None
    sufficiency: Interval | None
    necessity_and_sufficiency: Interval


def counterfactual(
    network: Network, outcome: Name | Values, given: Values | None, do: Values | None
) -> float:
    """The probability of an event, or the mean of a node, had `do` held for a unit with `given`."""
    seen, held = network.encode(given, "given"), network.encode(do, "do")
    node = None if hasattr(outcome, "items") else outcome
    event: Any = outcome
    if node is not None:
        network.mechanism(event)
    if network.kind == "linear":
        name, low, high = gaussian.interval(network, event) if node is None else (event, 0, 0)
        normal = gaussian.predict(network, name, do=held, given=seen, given_under={})
        if normal is None:
            impossible(given)
        return gaussian.mass(normal, low, high) if node is None else normal.mean

    worth: list[tuple[Any, Places]]
    if node is None:
        worth = [(1, network.encode(event, "outcome"))]
    elif all(isinstance(state, Real) for state in network.states[event]):
        worth = [(state, {event: k}) for k, state in enumerate(network.states[event])]
    else:
        example = {event: network.states[event][0]}
        raise QueryError(f"The states of {node!r} have no mean. Ask for one, such as {example}.")
    if not worth[0][1]:
        raise QueryError("The outcome is empty. Give at least one node and its state.")
    twin, copies = _twin(network, worth[0][1], seen, held)
    total = 0.0
    for value, places in worth:
        share = chance(twin, {copies.get(n, n): k for n, k in places.items()}, seen, {})
        total += value * (impossible(given) if share is None else share)
    return total


def _twin(
    network: Network, outcomes: Iterable[Name], given: Places, do: Places
) -> tuple[Network, dict[Name, Name]]:
    """Both worlds as one network, and the names in it of the imagined copies.

    A node gets a copy only if it can differ between the worlds for a unit with `given`.
    """
    graph, tables = network.graph, network.tables
    relevant = graph.cut_incoming(list(do)).ancestors(list(outcomes))
    factual = graph.ancestors(list(given))
    taken = set(graph.nodes)
    copies: dict[Name, Name] = {}
    added: dict[Name, Table] = {}
    for node in (node for node in graph.topological_order() if node in relevant):
        table = tables[node]
        changed = any(parent in copies for parent in table.parents)
        if node in do:
            if given.get(node) == do[node]:
                continue
            table = Table(table.states, [k == do[node] for k in range(len(table.states))])
        elif not changed:
            continue
        elif node in factual and not table.deterministic:
            raise NotIdentifiable(
                f"Tables alone do not determine this counterfactual: the table of {node!r} does "
                "not say how one unit would respond to other values of its parents. Give its noise "
                "with Network.from_functions, or for a binary treatment and outcome use "
                "cb.counterfactual_bounds."
            )
        taken.add(copy := fresh_name(f"{node}*", taken))
        copies[node] = copy
        added[copy] = Table(
            table.states, table.probabilities, [copies.get(p, p) for p in table.parents]
        )
    needed = factual | graph.ancestors(list(outcomes))
    return Network({n: table for n, table in tables.items() if n in needed} | added), copies


def bounds(network: Network, x: Name | Values, y: Name | Values) -> Bounds:
    """The bounds of Tian and Pearl (2000), from P(x, y) and the two P(y | do(x))."""
    (cause, x1, x0), (effect, y1, y0) = _binary(network, x, "x"), _binary(network, y, "y")
    if cause == effect:
        raise QueryError(f"{cause!r} is both x and y. Name two nodes.")
    both, only_x, only_y, neither = (
        probability(network, {cause: a, effect: b}, None, None)
        for a, b in [(x1, y1), (x1, y0), (x0, y1), (x0, y0)]
    )
    treated, untreated = (probability(network, {effect: y1}, None, {cause: a}) for a in (x1, x0))
    seen = both + only_y
    gain = treated - untreated
    if cause not in network.graph.ancestors(effect):  # The graph says what the margins cannot.
        return Bounds(_share(0, 0, both), _share(0, 0, neither), (0.0, 0.0))
    low = max(0.0, gain, seen - untreated, treated - seen)
    high = min(treated, 1 - untreated, both + neither, gain + only_x + only_y)
    return Bounds(
        _share(seen - untreated, 1 - untreated - neither, both),
        _share(treated - seen, treated - both, neither),
        (low, max(low, high)),
    )


def _share(low: float, high: float, whole: float) -> Interval | None:
    if not whole:
        return None
    low, high = (min(1.0, max(0.0, end / whole)) for end in (low, high))
    return low, max(low, high)


def _binary(network: Network, named: Any, argument: str) -> tuple[Name, State, State]:
    """The node, the state that counts as present, and the other."""
    is_single = is_collection(named) and isinstance(named, Collection) and len(named) == 1
    node = next(iter(named)) if is_single else named
    network.mechanism(node)
    states = network.states.get(node, ())
    if len(states) != 2:
        raise QueryError(
            f"The bounds need a binary treatment and outcome, and {node!r} is not binary. "
            "With explicit noise or linear equations, cb.counterfactual gives the exact answer."
        )
    spelt = [str(s == 1 if s in (0, 1) else s).casefold() for s in states]
    if isinstance(named, Mapping):
        present = network.encode(named, argument)[node]
    elif sorted(spelt) in _ABSENT_PRESENT:
        present = spelt.index(max(spelt))
    else:
        raise QueryError(f"Say which state of {node!r} counts: {argument}={ {node: states[0]} }.")
    return node, states[present], states[1 - present]
