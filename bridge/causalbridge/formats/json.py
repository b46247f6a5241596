"""Our own JSON, which holds everything. Files of an older version always open."""

import json
from typing import Any

from causalbridge.errors import FormatError, LimitError, did_you_mean
from causalbridge.formats.tokens import excerpt, syntax_error
from causalbridge.graph.core import ROLES, Graph

HEADER = r'\s*+\{\s*+"[^"]*+"\s*+:'
VERSION = 1
_LISTS = ("nodes", "edges", *ROLES, "positions")
_KEYS = ("format", "version", "kind", *_LISTS)


def parse(text: str) -> Graph:
    return from_document(_load(text))


def render(graph: Graph) -> str:
    """One key a line, so that the file stays compact and easy to scan."""
    lines = (
        f'  "{key}": {json.dumps(value, ensure_ascii=False)}'
        for key, value in to_document(graph).items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def to_document(graph: Graph) -> dict[str, Any]:
    """The graph as data for `json.dumps`. No name is a key, so integers stay integers."""
    content = graph.content()
    content["positions"] = [(name, *point) for name, point in graph.positions.items()]
    head = {"format": "causalbridge", "version": VERSION, "kind": graph.kind}
    return head | {key: content[key] for key in _LISTS}


def from_document(document: Any) -> Graph:
    _check(document)
    content = {key: document[key] for key in ("kind", *_LISTS) if key in document}
    content["positions"] = dict(map(_position, document.get("positions", ())))
    return Graph(**content)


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
        if key in _LISTS and not isinstance(value, list | tuple):
            raise FormatError(f'"{key}" must be a list. Put it in square brackets.')
    if not isinstance(document.get("kind", ""), str):
        raise FormatError('The "kind" must be text, such as "dag".')
    if "nodes" not in document and "edges" not in document:
        raise FormatError('This JSON holds no graph. Give it "nodes" and "edges".')


def _position(entry: Any) -> tuple[Any, Any]:
    match entry:
        case [str() | int() as name, x, y]:
            return name, (str(x), str(y))  # As text, an integer too large for a float is infinite.
    raise FormatError(f"{excerpt(str(entry))} is not a position. Write [name, x, y].")
