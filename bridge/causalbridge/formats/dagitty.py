"""dagitty's text, and edges as people type them, which is the same without ``dag { }``."""

import re
from collections.abc import Collection
from decimal import Decimal
from difflib import get_close_matches

from causalbridge.errors import did_you_mean
from causalbridge.formats.attributes import (
    FLAGS,
    NODE_KEYS,
    ROLE_OF,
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
from causalbridge.graph.origins import ORIGINS

_STRING = '"' + any_number_of(r'[^"\\\n]++|\\.') + r""""|'[^'\n]*+'|“[^“”\n]*+”"""
HEADER = rf"{BLANK}(?i:(dag|admg|c?pdag|mag|pag))\b(?:[ \t]*+(?:{WORD}|{_STRING}))?{BLANK}(?=\{{)"
_LEXICON = lexicon(
    # A final o is a circle only where the mark stands apart and a name follows it.
    mark=r"""(?<=\s)(?:<-|--)o(?=[ \t]+[\w"'{])"""
    r"|o-o\b|[<@]-{1,3}[>@]?|o?-{1,3}[>@]|o?-{2,3}|[→←↔]",
    word=WORD,
    string=_STRING,
)
# In "A->B C->D" and "A -> B B [outcome]", the space can only part two statements.
_AFTER_MARK = re.compile(r"(?<=[->@])|(?<=[->@] )")
_NEW_STATEMENT = re.compile(r"[-<@]| ?\[")
_CUT_NAME = re.compile(r"(#|//)[^\n]*?(?:->|<-|--|[→←↔])")  # As in "visit#1 -> Y".
_RESERVED = r"^(?=(?:graph|node)\Z)"  # dagitty refuses these names, even in quotes.
_SHORT = {
    "e": "exposure",
    "o": "outcome",
    "a": "adjusted",
    "s": "selected",
    "u": "latent",
    "l": "latent",
    "source": "exposure",
    "target": "outcome",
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
    return assemble(reader.nodes, reader.edges, reader.settings.get("kind", kind), reader.origins)


def render(graph: Graph) -> str:
    header = {"admg": "dag", "cpdag": "pdag"}.get(graph.kind, graph.kind)
    lines = [header + " {"]
    confounded = any(mark == "<->" for _, mark, _ in graph.edges)
    if graph.kind == "cpdag" or (graph.kind == "admg" and not confounded):
        lines.append(f'kind="{graph.kind}"')
    written = {}
    for name, text in spellings(graph, rf"{UNQUOTABLE}|{_RESERVED}").items():
        written[name] = text if re.fullmatch(r"[\w.]+", text, re.ASCII) else quoted(text)
        attributes = flags(graph, name) + exact_name(name, text)
        if name in graph.positions:
            x, y = (Decimal(repr(value)) for value in graph.positions[name])
            attributes.append(f'pos="{x:f},{y:f}"')  # dagitty misreads exponents.
        lines.append(written[name] + (f" [{','.join(attributes)}]" if attributes else ""))
    for a, mark, b in graph.edges:
        origin = f' [origin="{of}"]' if (of := graph.origins.get((a, mark, b))) else ""
        lines.append(f"{written[a]} {mark.replace('o', '@')} {written[b]}{origin}")
    return "\n".join([*lines, "}\n"])


class _Reader(Statements):
    keys = NODE_KEYS | {"origin"}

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
            end, name = tokens.end, self.name()
            if bare and (sign := _CUT_NAME.match(tokens.text, end)):
                message = f"{sign[1]} may begin a comment or belong to the name."
                raise tokens.error(f"{message} Put a space before it, or the name in quotes.", end)
            if self.kind and self.setting(name):
                return ()
            if bare and not tokens.depth and (tokens.kind == "word" or tokens.value == "{"):
                self.require_boundary(start)
        self.nodes.setdefault(name, {})
        return (name,)

    def require_boundary(self, start: int) -> None:
        """Outside braces, refuse ``smoking -> lung cancer`` and ``dga { ... }``.

        dagitty would take each word for a node, which is seldom what was meant.
        """
        tokens = self.tokens
        text, end = tokens.text, tokens.end
        if tokens.value == "{":
            if "\n" not in tokens.gap:
                raise tokens.error("expected dag, pdag, mag, pag or digraph before '{'.", start)
        elif tokens.gap == " " and not (
            _AFTER_MARK.match(text, start) and _NEW_STATEMENT.match(text, end)
        ):
            raise tokens.error(
                f"{excerpt(text[start:end])} may be one name or two. Put a name with spaces in "
                "double quotes, or put ; between the two.",
                start,
            )

    def at_mark(self) -> bool:
        tokens = self.tokens
        if tokens.kind != "mark" or tokens.value[0] != "o":
            return tokens.kind == "mark"
        # The o is a node where it begins a line, or touches the next name and no circle can be.
        apart = tokens.text[tokens.end : tokens.end + 1].isspace()
        return "\n" not in tokens.gap and (apart or self.kind in (None, "pag"))

    def flag(self, key: str) -> str:
        key = _SHORT.get(key, key)
        if key in self.keys:
            return key
        if near := get_close_matches(key[:40], ROLE_OF, 1, 0.75):
            mend = f"Did you mean {near[0]!r}?"
        elif self.kind:  # dagitty takes any word here.
            return key
        else:  # As in U [hidden], or X[t-1] -> Y[t].
            mend = f"Choose from {', '.join(FLAGS.values())}, or quote a name that has brackets."
        message = f"{excerpt(key)} is not a role. {mend}"
        raise self.tokens.error(message, self.tokens.previous_end - len(key))

    def edge_mark(self, mark: str, attributes: Attributes) -> str:
        for key in attributes:
            if key in ROLE_OF:
                raise self.tokens.error(
                    f"an edge cannot be marked {key}. Give the node a statement of its own, "
                    f"as in X [{key}].",
                    self.tokens.previous_end - 1,
                )
        return mark

    def origin(self, attributes: Attributes) -> str | None:
        # This text is typed by hand, and a slip must not pass for an edge with no origin.
        origin = attributes.get("origin")
        if origin is not None and origin.lower() not in ORIGINS:
            message = f"{excerpt(origin)} is not an origin. {did_you_mean(origin[:40], ORIGINS)}"
            raise self.tokens.error(message, self.tokens.previous_end - 1)
        return origin
