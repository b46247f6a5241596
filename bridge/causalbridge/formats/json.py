"""Our own JSON, which holds everything. Files of an older version always open."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from causalbridge.errors import FormatError, LimitError, did_you_mean
from causalbridge.formats.tokens import excerpt, syntax_error
from causalbridge.formats.twins import require_declared
from causalbridge.graph.core import ROLES, Graph

if TYPE_CHECKING:  # A network needs numpy, which a graph does without.
    from causalbridge.network.core import Network

HEADER = r'\s*+\{\s*+"[^"]*+"\s*+:'
VERSION = 1
_LISTS = ("nodes", "edges", *ROLES, "positions", "origins")
_NUMBERS = ("tables", "equations")
_KEYS = ("format", "version", "kind", *_LISTS, *_NUMBERS)


def parse(text: str) -> Graph | Network:
    return from_document(_load(text))


def render(obj: Graph | Network) -> str:
    """One key a line, so that the file stays compact and easy to scan."""
    lines = (
        f'  "{key}": {json.dumps(value, ensure_ascii=False)}'
        for key, value in to_document(obj).items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def to_document(obj: Graph | Network) -> dict[str, Any]:
    """`obj` as data for `json.dumps`. No name is a key, so integers stay integers."""
    if not isinstance(obj, Graph):
        from causalbridge.formats import json_networks

        return to_document(obj.graph) | json_networks.to_document(obj)
    content = obj.content()
    content["positions"] = [(name, *point) for name, point in obj.positions.items()]
    content["origins"] = [(*edge, origin) for edge, origin in obj.origins.items()]
    head = {"format": "causalbridge", "version": VERSION, "kind": obj.kind}
    return head | {key: content[key] for key in _LISTS}


def from_document(document: Any) -> Graph | Network:
    _check(document)
    content = {key: document[key] for key in ("kind", *_LISTS) if key in document}
    content["positions"] = dict(map(_position, document.get("positions", ())))
    content["origins"] = list(map(_origin, document.get("origins", ())))
    graph = Graph(**content)
    require_declared(graph.nodes, set(content.get("nodes", ())), 'list both in "nodes"')
    if document.keys().isdisjoint(_NUMBERS):
        return graph
    from causalbridge.formats import json_networks

    return json_networks.from_document(graph, document)


def _load(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise syntax_error(error.lineno, error.colno, f"{error.msg}.") from None
    except RecursionError:
        raise LimitError(
            "The JSON nests past Python's limit. A graph needs three levels."
        ) from None
    except ValueError:
        raise LimitError("The JSON holds an integer too long to read. Put it in quotes.") from None


def _check(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format", "causalbridge") != "causalbridge":
        raise FormatError('This JSON is not a graph of ours: an object with "nodes" and "edges".')
    version = document.get("version", VERSION)
    if type(version) is not int or version < 1:
        raise FormatError(f'The "version" must be a whole number, such as {VERSION}.')
    if version > VERSION:
        raise FormatError(
            f"This file has version {version} of the format, and this causalbridge reads up to "
            f"version {VERSION}. Upgrade causalbridge."
        )
    for key, value in document.items():
        if key not in _KEYS:
            raise FormatError(f"Unknown key {excerpt(key)}. {did_you_mean(key, _KEYS)}")
        if key in _LISTS + _NUMBERS and not isinstance(value, list | tuple):
            raise FormatError(f'"{key}" must be a list. Put it in square brackets.')
    if not isinstance(document.get("kind", ""), str):
        raise FormatError('The "kind" must be text, such as "dag".')
    if "nodes" not in document and "edges" not in document:
        raise FormatError('This JSON holds no graph. Give it "nodes" and "edges".')


def _origin(entry: Any) -> tuple[Any, str]:
    match entry:
        case [str() | int() as a, str(mark), str() | int() as b, str(origin)]:
            return (a, mark, b), origin
    raise FormatError(f"{excerpt(str(entry))} is not an origin. Write [name, mark, name, origin].")


def _position(entry: Any) -> tuple[Any, Any]:
    match entry:
        case [str() | int() as name, x, y]:
            return name, (str(x), str(y))  # As text, an integer too large for a float is infinite.
    raise FormatError(f"{excerpt(str(entry))} is not a position. Write [name, x, y].")
