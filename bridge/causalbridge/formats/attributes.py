"""Roles, positions and exact names as attributes of nodes, in dagitty, DOT, GML and networkx."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from causalbridge.errors import FormatError
from causalbridge.graph.core import ROLES, Graph
from causalbridge.graph.edges import ENDS
from causalbridge.graph.kinds import MARKS
from causalbridge.graph.names import Name, fresh_name
from causalbridge.graph.origins import ORIGINS

FLAGS = dict(zip(ROLES, ("latent", "exposure", "outcome", "adjusted", "selected"), strict=True))
"""The attribute that is written for each role."""

ROLE_OF = {flag: role for role, flag in FLAGS.items()} | {
    "unobserved": "latents",
    "treatment": "treatments",
}
NODE_KEYS = frozenset({*ROLE_OF, "observed", "label", "pos", "cb_integer", "cb_name"})
"""The attributes that `assemble` reads."""

UNQUOTABLE = r"""[\x00-\x1f\x7f-\x9f\u2028\u2029]|\\(?="|\Z)"""
"""What dagitty and DOT have no escape for."""

_DOWHY_LATENT = "Unobserved Confounders"  # DoWhy's own label for its hidden common cause.


def assemble(
    nodes: Mapping[Any, Mapping[str, Any]],
    edges: Iterable[tuple[Any, str, Any]],
    kind: object,
    origins: Iterable[tuple[tuple[Any, str, Any], object]] = (),
) -> Graph:
    """The graph whose `nodes` have these attributes. A `kind` that is not ours is inferred.

    Other programs use the attribute "origin" too, so one that is not among ours is passed over.
    """
    roles: dict[str, Any] = {role: [] for role in ROLES}
    positions: dict[Name, Any] = {}
    exact: dict[Name, Name] = {}
    for name, attributes in nodes.items():
        if not attributes:
            continue
        for key, value in attributes.items():
            if key in ROLE_OF and _is_on(value):
                roles[ROLE_OF[key]].append(name)
        if not _is_on(attributes.get("observed", str(attributes.get("label")) != _DOWHY_LATENT)):
            roles["latents"].append(name)
        position = attributes.get("pos")
        if isinstance(position, str):
            position = position.strip('"!').split(",") if position else None
        if position is not None:
            positions[name] = position
        if "cb_integer" in attributes:
            exact[name] = as_integer(attributes["cb_integer"])
        elif "cb_name" in attributes:
            exact[name] = unquote(str(attributes["cb_name"]))
    known = next((each for each in MARKS if each == str(kind).lower()), None)
    ours = {edge: text for edge, of in origins if (text := str(of).strip('"').lower()) in ORIGINS}
    graph = Graph(edges, list(nodes), kind=known, positions=positions, origins=ours, **roles)
    return graph.rename(exact) if exact else graph


def as_integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise FormatError(f"{text[:40]!r} cannot be read as an integer. Correct it.") from None


def _is_on(value: object) -> bool:
    # pydot leaves the quotes on the values that it hands to networkx.
    return str(value).strip('"').lower() not in ("no", "false", "0", "0.0", "none", "")


def flags(graph: Graph, name: Name) -> list[str]:
    """The roles of a node, each as the attribute that stands for it."""
    return [flag for role, flag in FLAGS.items() if name in getattr(graph, role)]


def arcs(graph: Graph) -> Iterator[tuple[Name, Name, dict[str, str]]]:
    """The edges' ends and attributes, with each symmetric edge in both directions.

    A program that ignores marks then cannot take a <-> b or a -- b for a -> b.
    """
    for a, mark, b in graph.edges:
        attributes: dict[str, str] = {} if mark == "->" else {"mark": mark}
        if origin := graph.origins.get((a, mark, b)):
            attributes["origin"] = origin
        yield a, b, attributes
        if ENDS[mark][0] == ENDS[mark][1]:
            yield b, a, attributes


def spellings(graph: Graph, unfit: str) -> dict[Name, str]:
    """Each name as text that no other has, with _ wherever the pattern `unfit` matches."""
    mend = re.compile(unfit).sub
    spelled: dict[Name, str] = {}
    taken = set(graph.nodes)
    for name in graph.nodes:
        if (text := mend("_", str(name))) != name:
            taken.add(text := fresh_name(text, taken))
        spelled[name] = text
    return spelled


def exact_name(name: Name, text: str) -> list[str]:
    """The attribute, if one is needed, that restores a name which is written as `text`."""
    key = "cb_integer" if isinstance(name, int) else "cb_name"
    return [] if text == name else [f'{key}="{quote(str(name), errors="replace")}"']


def quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'
