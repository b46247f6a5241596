"""Tetrad's text, which causal-learn also prints and reads."""

import re
from typing import Any

from causalbridge.errors import did_you_mean
from causalbridge.formats.attributes import assemble, spellings
from causalbridge.formats.marks import read_mark
from causalbridge.formats.tokens import excerpt, syntax_error
from causalbridge.graph.core import Graph

HEADER = r"(?im:(?:.*+\n){0,20}?[ \t]*+Graph Nodes:)"
_HEADING = re.compile(r"graph (nodes|edges|attributes):(.*)|[a-z ]++(?:\(.*\))?:", re.IGNORECASE)
# Notes such as "dd nl" or bootstrap frequencies may follow an edge.
_EDGE = re.compile(r"(?:\d++\.\s++)?(\S.*?)\s([<o-]-[>o-]|->|<-|--)\s++(\S.*)")
_NUMBERED = re.compile(r"\d++\.\s")
_MARKS = {"->": "-->", "--": "---"}


def parse(text: str) -> Graph:
    nodes: dict[str, dict[str, Any]] = {}
    edges = []
    section = kind = None
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.strip()
        if heading := _HEADING.fullmatch(line):
            section, line = (heading[1] or "other").lower(), (heading[2] or "").strip()
        if not line or (section != "nodes" and line.startswith(("#", "//"))):
            continue
        # A numbered edge counts under any heading, so that a mistyped one drops nothing.
        if section == "edges" or (section and _NUMBERED.match(line) and _EDGE.fullmatch(line)):
            edges.append(_edge(line, nodes, number, whole.index(line) + 1))
        elif section == "nodes":
            for name in filter(None, map(str.strip, re.split(_separator(line), line))):
                latent = name[0] == "(" and name[-1] == ")"
                nodes[name[1:-1] if latent else name] = {"latent": True} if latent else {}
        elif section == "attributes" and line.startswith("kind:"):
            kind = line.removeprefix("kind:").strip()
    if not re.match(HEADER, text):
        raise syntax_error(1, 1, "expected 'Graph Nodes:'. If this is not Tetrad, name its format.")
    return assemble(nodes, edges, kind)


def render(graph: Graph) -> str:
    written = spellings(graph, r"[\s,;]|^\((?=.*\)$)|^$")
    listed = (f"({text})" if name in graph.latents else text for name, text in written.items())
    lines = ["Graph Nodes:", ";".join(listed), "", "Graph Edges:"]
    lines += [
        f"{number}. {written[a]} {_MARKS.get(mark, mark)} {written[b]}"
        for number, (a, mark, b) in enumerate(graph.edges, 1)
    ]
    if graph.kind != "dag":
        lines += ["", "Graph Attributes:", f"kind: {graph.kind}"]
    return "\n".join(lines) + "\n"


def _separator(line: str) -> str:
    return next((sign for sign in ";," if sign in line), r"\s")


def _edge(line: str, nodes: dict[str, Any], number: int, column: int) -> tuple[str, str, str]:
    if not (edge := _EDGE.fullmatch(line)):
        message = f"expected an edge such as '1. X --> Y', but found {excerpt(line)}."
        raise syntax_error(number, column, message)
    a, b = edge[1].rstrip(), edge[3]
    if b not in nodes:
        # causal-learn prints names with spaces, so take the most words that make a name.
        words = b.split(maxsplit=20)
        starts = (" ".join(words[:size]) for size in range(len(words), 0, -1))
        b = next((name for name in starts if name in nodes), words[0])
    for name, group in ((a, 1), (b, 3)):
        if name not in nodes:
            message = f"{excerpt(name)} is not under 'Graph Nodes:'. {did_you_mean(name, nodes)}"
            raise syntax_error(number, column + edge.start(group), message)
    return a, read_mark(edge[2]) or "", b
