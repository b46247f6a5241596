"""The keys that a network adds to our JSON: "tables" or "equations", with an entry a node."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from causalbridge.errors import FormatError
from causalbridge.formats.tokens import excerpt
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, as_name
from causalbridge.network.core import Network
from causalbridge.network.mechanisms import Linear, Mechanism, State, Table


def to_document(network: Network) -> dict[str, Any]:
    if network.kind == "linear":
        equations = [
            {"node": node, "coefficients": [*line.coefficients.items()]}
            | {"intercept": line.intercept, "sd": line.sd}
            for node, line in network.equations.items()
        ]
        return {"equations": equations}
    tables = [
        {"node": node, "states": storable(table.states), "parents": table.parents}
        | {"probabilities": table.probabilities.tolist()}
        for node, table in network.tables.items()
    ]
    return {"tables": tables}


def from_document(graph: Graph, document: dict[str, Any]) -> Network:
    entries = [*document.get("tables", ()), *document.get("equations", ())]
    found = dict(map(_mechanism, entries))
    if len(found) < len(entries):
        raise FormatError("A node has two tables or equations. Remove one.")
    return Network.on(graph, found)


def storable(states: Iterable[State]) -> list[State]:
    """The `states`, with text for any that JSON has no type for."""
    return [s if isinstance(s, str | int | float | None) else str(s) for s in states]


def _mechanism(entry: Any) -> tuple[Name, Mechanism]:
    keys = set(entry) if isinstance(entry, dict) else set()
    if keys | {"parents"} == {"node", "states", "parents", "probabilities"}:
        if isinstance(entry["states"], list | tuple):
            table = Table(entry["states"], entry["probabilities"], entry.get("parents", ()))
            return as_name(entry["node"]), table
    elif keys | {"intercept", "sd"} == {"node", "coefficients", "intercept", "sd"}:
        with suppress(TypeError, ValueError):
            slopes = dict(entry["coefficients"])
            return as_name(entry["node"]), Linear(
                slopes, entry.get("intercept", 0), entry.get("sd", 1)
            )
    raise FormatError(
        f"{excerpt(str(entry))} is neither a table (node, states, parents, probabilities) nor an "
        "equation (node, coefficients as [parent, number] pairs, intercept, sd). "
        "Correct its keys and values."
    )
