"""Roles, positions and exact names as attributes of nodes, in dagitty, DOT, GML and networkx."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from causalbridge.errors import FormatError
from causalbridge.graph.core import ROLES, Graph
from causalbridge.graph.edges import ENDS, Edge
from causalbridge.graph.kinds import MARKS
from causalbridge.graph.names import Name, fresh_name

FLAGS = dict(zip(ROLES, ("latent", "exposure", "outcome", "adjusted", "selected"), strict=True))
"""The attribute that is written for each role."""

ROLE_OF = {flag: role for role, flag in FLAGS.items()} | {
    "unobserved": "latents",
    "treatment": "treatments",
}
NODE_KEYS = frozenset({*ROLE_OF, "observed", "label", "pos", "cb_integer", "cb_name"})
"""The attributes that `assemble` reads."""

_DOWHY_LATENT = "Unobserved Confounders"  # DoWhy's own label for its hidden common cause.


def assemble(
    nodes: Mapping[Any, Mapping[str, Any]], edges: Iterable[tuple[Any, str, Any]], kind: object
) -> Graph:
    """The graph whose `nodes` have these attributes. A `kind` that is not ours is inferred."""
    roles: dict[str, Any] = {role: [] for role in ROLES}
    positions = {}
    exact = {}
    for name, attributes in nodes.items():
        if not attributes:
            continue
        for key, value in attributes.items():
            if key in ROLE_OF and _is_on(value):
                roles[ROLE_OF[key]].append(name)
        if not _is_on(attributes.get("observed", str(attributes.get("label")) != _DOWHY_LATENT)):
            roles["latents"].append(name)
        if (position := attributes.get("pos")) is not None:
            positions[name] = (
                position.rstrip("!").split(",") if isinstance(position, str) else position
            )
        if "cb_integer" in attributes:
            exact[name] = as_integer(attributes["cb_integer"])
        elif "cb_name" in attributes:
            exact[name] = unquote(str(attributes["cb_name"]))
    known = next((each for each in MARKS if each == str(kind).lower()), None)
    graph = Graph(edges, list(nodes), kind=known, positions=positions, **roles)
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


def arcs(graph: Graph) -> Iterator[Edge]:
    """The edges, with each symmetric one in both directions.

    A program that ignores marks then cannot take a <-> b or a -- b for a -> b.
    """
    for a, mark, b in graph.edges:
        yield a, mark, b
        if ENDS[mark][0] == ENDS[mark][1]:
            yield b, mark, a


def stand_ins(graph: Graph, reserved: Callable[[str], bool]) -> dict[Name, tuple[str, list[str]]]:
    """For each node, text that dagitty and DOT can quote, and attributes that restore its name.

    Both languages lack integers, and an escape for a control character or a backslash.
    """

    def fits(text: str) -> bool:
        return text.isprintable() and '\\"' not in text + '"' and not reserved(text)

    spelled: dict[Name, tuple[str, list[str]]] = {}
    taken = set(graph.nodes)
    for name in graph.nodes:
        if isinstance(name, str) and fits(name):
            spelled[name] = name, []
            continue
        stem = "".join(c if c.isprintable() and c != "\\" else "_" for c in str(name))
        taken.add(text := fresh_name(stem, taken))
        key = "cb_integer" if isinstance(name, int) else "cb_name"
        spelled[name] = text, [f'{key}="{quote(str(name), errors="replace")}"']
    return spelled


def quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'
