"""dagitty's older text: a line for each node, an empty line, then lists of children or a matrix."""

import re
from typing import Any
from urllib.parse import unquote

from causalbridge.formats.attributes import assemble
from causalbridge.formats.tokens import excerpt, syntax_error
from causalbridge.graph.core import Graph

_NODE = re.compile(r"\s*(\S++)\s++([EOAUS]++|[01])(?:\s*+@(\S++))?\s*")
_STATUS = {"E": "exposure", "O": "outcome", "A": "adjusted", "U": "latent", "S": "selected"}


def recognises(text: str) -> bool:
    """Whether `text` is in this syntax, and is not an edge list with a node named E or 1."""
    head, *rest = re.split(r"\n[ \t]*+\n", text.strip(), maxsplit=1)
    statuses = {}
    for line in re.finditer(r".+", head):
        if not (node := _NODE.fullmatch(line[0])):
            return False
        if node[3]:
            return True
        statuses[node[1]] = node[2]
    marked = {"E", "O"} <= set(statuses.values())
    return bool(rest) and (marked or set(rest[0].split()) <= {*statuses, "0", "1"})


def parse(text: str) -> Graph:
    nodes: dict[str, dict[str, Any]] = {}
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        if node := _NODE.fullmatch(line):
            roles = {_STATUS[letter]: True for letter in node[2] if letter in _STATUS}
            nodes[unquote(node[1])] = {**roles, "pos": node[3]}
        elif line.strip():
            raise syntax_error(number, 1, "expected a node and its status, as in X E @0.5,1.")
        elif nodes:
            break
    rows = [(number, line) for number, line in lines if line.strip()]
    matrix = [line.split() for _, line in rows]
    if len(matrix) == len(nodes) and all(
        len(row) == len(nodes) and set(row) <= {"0", "1"} for row in matrix
    ):
        edges = [
            (parent, "->", child)
            for parent, row in zip(nodes, matrix, strict=True)
            for child, cell in zip(nodes, row, strict=True)
            if cell == "1"
        ]
        return assemble(nodes, edges, None)
    edges = []
    for number, line in rows:
        names = []
        for word in re.finditer(r"(?<!\S)[^\s@]\S*", line):  # A word with @ bends an edge.
            names.append(unquote(word[0]))
            if names[-1] not in nodes:
                message = f"{excerpt(word[0])} is not a node. List it above the first empty line."
                raise syntax_error(number, word.start() + 1, message)
        edges += [(names[0], "->", child) for child in names[1:]]
    return assemble(nodes, edges, None)
