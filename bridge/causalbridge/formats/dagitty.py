"""dagitty's text, and edges as people type them, which is the same without ``dag { }``."""

import re
from collections.abc import Collection
from decimal import Decimal
from difflib import get_close_matches

from causalbridge.formats.attributes import NODE_KEYS, ROLE_OF, assemble, flags, quoted, stand_ins
from causalbridge.formats.statements import WORD, Attributes, Statements
from causalbridge.formats.tokens import BLANK, Tokens, excerpt, lexicon
from causalbridge.graph.core import Graph

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'|“[^“”\n]*+”"""
HEADER = rf"{BLANK}(?i:(dag|admg|c?pdag|mag|pag))\b(?:[ \t]*+(?:{WORD}|{_STRING}))?{BLANK}(?=\{{)"
_LEXICON = lexicon(
    # A final o is a circle only where the mark stands apart and a name follows it.
    mark=r"""(?<=\s)(?:<-|--)o(?=[ \t]+[\w"'{])|o-o\b|[<@]-{1,3}[>@]?|o?-{1,3}[>@]|o?-{2,3}|[→←↔]""",
    word=WORD,
    string=_STRING,
)
_SHORT = {
    "e": "exposure", "o": "outcome", "a": "adjusted", "s": "selected",
    "u": "latent", "l": "latent", "source": "exposure", "target": "outcome",
}


def parse(text: str) -> Graph:
    """Read dagitty's text or bare edges.

    >>> parse("{A B} -> C; U [latent]; U -> A")
    <Graph dag: A -> C; B -> C; U -> A, latent: U>
    """
    tokens = Tokens(text, _LEXICON)
    header = re.match(HEADER, text)
    kind = header[1].lower() if header else None
    reader = _Reader(tokens, kind)
    if header:
        tokens.resume(header.end())
        reader.group()
    else:
        reader.statements()
    reader.finish()
    if kind == "dag" and any(mark == "<->" for _, mark, _ in reader.edges):
        kind = "admg"
    return assemble(reader.nodes, reader.edges, reader.settings.get("kind", kind))


def render(graph: Graph) -> str:
    header = {"admg": "dag", "cpdag": "pdag"}.get(graph.kind, graph.kind)
    lines = [header + " {"]
    confounded = any(mark == "<->" for _, mark, _ in graph.edges)
    if graph.kind == "cpdag" or (graph.kind == "admg" and not confounded):
        lines.append(f'kind="{graph.kind}"')
    written = {}
    for name, (text, exact) in stand_ins(graph, ("graph", "node").__contains__).items():
        written[name] = text if re.fullmatch(r"[\w.]+", text, re.ASCII) else quoted(text)
        attributes = flags(graph, name) + exact
        if name in graph.positions:
            x, y = (Decimal(repr(value)) for value in graph.positions[name])
            attributes.append(f'pos="{x:f},{y:f}"')  # dagitty misreads exponents.
        lines.append(written[name] + (f" [{','.join(attributes)}]" if attributes else ""))
    lines += [f"{written[a]} {mark.replace('o', '@')} {written[b]}" for a, mark, b in graph.edges]
    return "\n".join([*lines, "}\n"])


class _Reader(Statements):
    keys = NODE_KEYS

    def __init__(self, tokens: Tokens, kind: str | None) -> None:
        super().__init__(tokens)
        self.kind = kind

    def operand(self) -> Collection[str]:
        tokens = self.tokens
        if tokens.value == "{":
            return self.group()
        if tokens.kind == "mark" and tokens.value[0] == "o":  # A node named o, as in o->p.
            tokens.resume(tokens.start + 1)
            name = "o"
        else:
            start, bare = tokens.start, tokens.kind == "word"
            name = self.name()
            if self.setting(name):
                return ()
            if bare and tokens.kind == "word" and not tokens.depth and tokens.gap == " ":
                self.require_two_statements(start)
        self.nodes.setdefault(name, {})
        return (name,)

    def require_two_statements(self, start: int) -> None:
        """Outside braces, ``smoking -> lung cancer`` more likely holds two names than three."""
        text, end = self.tokens.text, self.tokens.end
        tight = text[start - 1 : start] in ("-", ">", "@") and text.startswith(("-", "<", "@"), end)
        if not tight and not (text.startswith(("[", " ["), end) and self.after_mark(start)):
            raise self.tokens.error(
                f"{excerpt(text[start:end])} may be one name or two. Put a name with spaces in "
                "double quotes, or put ; between the two.",
                start,
            )

    def after_mark(self, start: int) -> bool:
        return self.tokens.text[max(0, start - 2) : start].rstrip().endswith(("-", ">", "@"))

    def at_mark(self) -> bool:
        tokens = self.tokens
        if tokens.kind != "mark" or tokens.value[0] != "o":
            return tokens.kind == "mark"
        # The o is a node where it begins a line, or touches the next name and no circle can be.
        apart = tokens.text[tokens.end : tokens.end + 1].isspace()
        return "\n" not in tokens.gap and (apart or self.kind in (None, "pag"))

    def flag(self, key: str) -> str:
        key = _SHORT.get(key, key)
        if key not in self.keys and (near := get_close_matches(key[:40], ROLE_OF, 1, 0.75)):
            message = f"{excerpt(key)} is not a role. Did you mean {near[0]!r}?"
            raise self.tokens.error(message, self.tokens.previous_end - len(key))
        return key

    def edge_mark(self, mark: str, attributes: Attributes) -> str:
        for key in attributes:
            if key in ROLE_OF:
                raise self.tokens.error(
                    f"an edge cannot be marked {key}. Give the node a statement of its own, "
                    f"as in X [{key}].",
                    self.tokens.previous_end - 1,
                )
        return mark
