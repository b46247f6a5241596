"""GML, as networkx writes it and as DoWhy's users type it."""

import re
import sys
from html.entities import name2codepoint
from typing import Any

from causalbridge.errors import did_you_mean
from causalbridge.formats.attributes import arcs, as_integer, assemble, flags
from causalbridge.formats.marks import read_mark
from causalbridge.formats.tokens import BLANK, Tokens, any_number_of, lexicon
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name

_STRING = r'"[^"]*+"'
_PREAMBLE = any_number_of(rf"\w++\s++(?:{_STRING}|[\d.]++){BLANK}")
HEADER = rf"{BLANK}{_PREAMBLE}(?i:graph){BLANK}\["
# DoWhy writes "directed 1node[", with no space after the number.
_LEXICON = lexicon(word=r'\d++(?=(?:node|edge)\s*+\[)|(?!/\*)[^\s\[\]"]++', string=_STRING)
_INTEGER = re.compile(r"[-+]?[0-9]+")
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#x([0-9a-fA-F]{1,6})|(\w+));")

Record = dict[str, Any]


def parse(text: str) -> Graph:
    """Read GML. A node's name is its label, or else its id. Only ``directed 0`` undirects edges.

    >>> parse('graph[node[id "X"] node[id "Y"] edge[source "X" target "Y"]]')
    <Graph dag: X -> Y>
    """
    tokens = Tokens(text, _LEXICON)
    graphs = _record(tokens).get("graph[", [])
    if tokens.kind != "end":
        raise tokens.expected("a key", "Check that the brackets match.")
    if len(graphs) != 1:
        message = f"expected one 'graph [', but found {len(graphs)}. Keep one graph in a file."
        raise tokens.error(message, graphs[1]["["] if graphs else 0)
    graph = graphs[0]
    names: dict[Name, Name] = {}
    nodes: dict[Name, Record] = {}
    for node in graph.get("node[", []):
        key = node.get("id", node.get("label"))
        name = node.get("label", node.get("name", key))
        if key is None or key in names or name in nodes:
            raise tokens.error("this node needs an id and a label of its own.", node["["])
        names[key], nodes[name] = name, node
        drawn = node.get("graphics[", [{}])[0]
        node["pos"] = f"{drawn['x']},{drawn['y']}" if "x" in drawn and "y" in drawn else None
    plain = "--" if graph.get("directed") == 0 else "->"
    edges, origins = [], []
    for edge in graph.get("edge[", []):
        for end in ("source", "target"):
            if end not in edge:
                raise tokens.error(f"this edge has no {end}. Add one.", edge["["])
            if edge[end] not in names:
                message = f"no node has the id {edge[end]!r}. {did_you_mean(edge[end], names)}"
                raise tokens.error(message, edge["["])
        if not (mark := read_mark(str(edge.get("mark", plain)))):
            raise tokens.error("this edge's mark is unknown. Write one such as '<->'.", edge["["])
        edges.append((names[edge["source"]], mark, names[edge["target"]]))
        if "origin" in edge:
            origins.append((edges[-1], edge["origin"]))
    return assemble(nodes, edges, graph.get("kind"), origins)


def render(graph: Graph) -> str:
    lines = ["directed 1", f'kind "{graph.kind}"']
    if graph.kind == "admg":
        lines.append("multigraph 1")
    index = graph.flat.index
    for name, place in index.items():
        fields = [f"id {place}", f"label {_literal(name)}"]
        fields.append('observed "no"' if name in graph.latents else 'observed "yes"')
        fields += [f"{flag} 1" for flag in flags(graph, name) if flag != "latent"]
        if name in graph.positions:
            # A real number needs its point, even before an exponent.
            x, y = (re.sub(r"^(-?\d+)e", r"\1.0e", repr(at)) for at in graph.positions[name])
            fields.append(f"graphics [ x {x} y {y} ]")
        lines.append(f"node [ {' '.join(fields)} ]")
    for a, b, attributes in arcs(graph):
        marked = "".join(f' {key} "{value}"' for key, value in attributes.items())
        lines.append(f"edge [ source {index[a]} target {index[b]}{marked} ]")
    return "graph [\n" + "".join(f"  {line}\n" for line in lines) + "]\n"


def _record(tokens: Tokens) -> Record:
    """Read keys and values. Records inside are listed under "key[", and "[" is where one began."""
    record: Record = {"[": tokens.previous_end - 1}
    while tokens.kind == "word":
        key = tokens.take().lower()
        if tokens.kind == "string":
            record[key] = _ENTITY.sub(_character, tokens.take()[1:-1])
        elif tokens.kind == "word":
            word = tokens.take()
            record[key] = as_integer(word) if _INTEGER.fullmatch(word) else word
        elif tokens.value == "[":
            with tokens.inside("[", "]"):
                record.setdefault(key + "[", []).append(_record(tokens))
        else:
            raise tokens.expected(f"a value for {key[:40]!r}")
    return record


def _character(entity: re.Match[str]) -> str:
    decimal, hexadecimal, name = entity.groups()
    code = name2codepoint.get(name) if name else int(decimal or hexadecimal, 10 if decimal else 16)
    return chr(code) if code is not None and code <= sys.maxunicode else entity[0]


def _literal(name: Name) -> str:
    if isinstance(name, int):
        return str(name)
    return '"' + re.sub(r'[^ -~]|["&]', lambda found: f"&#{ord(found[0])};", name) + '"'
