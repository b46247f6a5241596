"""Graphviz's DOT language."""

import re
from collections.abc import Collection

from causalbridge.formats.attributes import (
    NODE_KEYS,
    UNQUOTABLE,
    assemble,
    exact_name,
    flags,
    quoted,
    spellings,
)
from causalbridge.formats.statements import WORD, Attributes, Statements
from causalbridge.formats.tokens import BLANK, Tokens, any_number_of, excerpt, lexicon
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import End, spell

_STRING = '"' + any_number_of(r'[^"\\]++|\\(?s:.)') + '"'
HEADER = rf"{BLANK}(?i:(?:strict\s++)?(?:di)?graph)\b{BLANK}(?:{WORD}|{_STRING})?{BLANK}(?=\{{)"
_LEXICON = lexicon(mark=r"<->|<-|-?->|--", word=WORD, string=_STRING)
_ANGLES = re.compile("[<>]")
_DIRECTIONS = {"->": "forward", "<-": "back", "<->": "both", "--": "none"}
_SHAPES: dict[str, End] = {"none": "-", "odot": "o"}
_STYLES = {
    "->": "",
    "<->": "dir=both, style=dashed",
    "--": "dir=none",
    "o->": "dir=both, arrowtail=odot",
    "o-o": "dir=both, arrowtail=odot, arrowhead=odot",
    "o--": "dir=both, arrowtail=odot, arrowhead=none",
}


def parse(text: str) -> Graph:
    """Read DOT. A node's name is its id, unless all ids are numbers with labels that differ.

    >>> parse('digraph { U [observed="no"]; U -> {X Y}; X -> Y [dir=both] }')
    <Graph admg: U -> X; U -> Y; X <-> Y, latent: U>
    """
    tokens = Tokens(text, _LEXICON)
    if not (header := re.match(HEADER, text)):
        raise tokens.expected("'digraph {'", "If this is not DOT, name its format.")
    tokens.resume(header.end())
    reader = _Reader(tokens)
    reader.group()
    reader.finish()
    nodes, edges, origins = reader.nodes, reader.edges, reader.origins
    labels = {name: attributes.get("label", r"\N") for name, attributes in nodes.items()}
    distinct = set(labels.values()) - {r"\N", ""}
    if len(distinct) == len(nodes) and all(name.isdigit() for name in nodes):
        nodes = {labels[name]: attributes for name, attributes in nodes.items()}
        edges = [(labels[a], mark, labels[b]) for a, mark, b in edges]
        origins = [((labels[a], mark, labels[b]), of) for (a, mark, b), of in origins]
    graph = assemble(nodes, edges, reader.settings.get("kind"), origins)
    if not graph.positions:
        return graph
    return graph.replace(positions={name: (x, 0 - y) for name, (x, y) in graph.positions.items()})


def render(graph: Graph) -> str:
    lines = [f'kind="{graph.kind}"']
    written = {}
    for name, text in spellings(graph, UNQUOTABLE).items():
        written[name] = quoted(text)
        attributes = [f"{flag}=true" for flag in flags(graph, name) if flag != "latent"]
        attributes += exact_name(name, text)
        if name in graph.latents:
            attributes += ['observed="no"', "style=dashed"]
        if "\\" in text or "&" in text:  # Graphviz would draw these as escapes and entities.
            attributes.append("label=" + quoted(text.replace("\\", "\\\\").replace("&", "&amp;")))
        if name in graph.positions:
            x, y = graph.positions[name]
            attributes.append(f'pos="{x},{0 - y}!"')  # Graphviz's y grows upwards.
        lines.append(written[name] + (f" [{', '.join(attributes)}]" if attributes else ""))
    for a, mark, b in graph.edges:
        origin = graph.origins.get((a, mark, b))
        style = ", ".join(filter(None, [_STYLES[mark], origin and f'origin="{origin}"']))
        lines.append(f"{written[a]} -> {written[b]}" + (style and f" [{style}]"))
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


class _Reader(Statements):
    keys = NODE_KEYS | {"dir", "arrowhead", "arrowtail", "style", "kind", "origin"}

    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self.defaults: dict[str, Attributes] = {"node": {}, "edge": {}}

    def group(self) -> Collection[str]:
        outer = dict(self.defaults)
        members = super().group()
        self.defaults = outer
        return members

    def operand(self) -> Collection[str]:
        tokens = self.tokens
        keyword = tokens.value.lower()
        after_mark = tokens.text.endswith(("->", "--"), 0, tokens.previous_end)
        if keyword == "subgraph":
            tokens.take()
            if tokens.value != "{":
                self.name()
        if keyword in ("subgraph", "{"):
            return self.group()
        name = self.name()
        if tokens.value == "[" and keyword in ("node", "edge", "graph"):
            if keyword == "graph":
                self.settings |= self.attributes()
            else:
                self.defaults[keyword] = self.defaults[keyword] | self.attributes()
            return ()
        if self.setting(name):
            return ()
        names = [self.node(name)]
        while tokens.skip(",") and tokens.kind in ("word", "string"):
            names.append(self.node(self.name()))
        if len(names) > 1 and after_mark and tokens.kind == "mark":
            raise tokens.error("a -> b, c -> d can be read in two ways. Put ; between edges.")
        return names

    def node(self, name: str) -> str:
        while self.tokens.skip(":"):
            self.name("a port")
        self.nodes.setdefault(name, self.defaults["node"])
        return name

    def name(self, what: str = "a name") -> str:
        tokens = self.tokens
        if tokens.kind == "word":
            return tokens.take()
        if tokens.value == "<":
            return self.html()
        parts = [super().name(what)]
        while tokens.skip("+"):
            parts.append(super().name(what))
        return "".join(parts).replace("\\\n", "")

    def html(self) -> str:
        tokens, depth = self.tokens, 0
        start = tokens.start
        for angle in _ANGLES.finditer(tokens.text, start):
            depth += 1 if angle[0] == "<" else -1
            if not depth:
                tokens.resume(angle.end())
                return tokens.text[start + 1 : angle.start()]
        raise tokens.error("this '<' is never closed. Add '>'.")

    def origin(self, attributes: Attributes) -> str | None:
        return attributes.get("origin") or self.defaults["edge"].get("origin")

    def edge_mark(self, mark: str, attributes: Attributes) -> str:
        attributes = self.defaults["edge"] | attributes
        if not attributes:
            return mark
        if "invis" in attributes.get("style", ""):  # It only steers the layout.
            return ""
        direction = attributes.get("dir", _DIRECTIONS[mark]).lower()
        if direction not in _DIRECTIONS.values():
            message = f"dir cannot be {excerpt(direction)}. Write forward, back, both or none."
            raise self.tokens.error(message, self.tokens.previous_end - 1)

        def end(shape: str, drawn: tuple[str, str]) -> End:
            return (
                _SHAPES.get(attributes.get(shape, "").lower(), ">") if direction in drawn else "-"
            )

        return spell(end("arrowtail", ("back", "both")), end("arrowhead", ("forward", "both")))
