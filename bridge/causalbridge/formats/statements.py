"""The grammar that dagitty and DOT share: chains of nodes and groups, with attributes."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from itertools import pairwise

from causalbridge.errors import LimitError
from causalbridge.formats.limits import MAX_EDGES
from causalbridge.formats.marks import read_mark
from causalbridge.formats.tokens import Tokens, any_number_of

_LETTER = r"""[^\s\x00-\x2d/:-@\[-^`{-\x7f→←↔“”]"""  # ASCII punctuation but . and _ ends a name.
WORD = rf"-?{_LETTER}++" + any_number_of(rf"[-/]{_LETTER}++|['$%]{_LETTER}*+")

# One value can be read again for every node, and none but a label means anything at this length.
_LONGEST = 10_000

Attributes = dict[str, str]


class Statements(ABC):
    """Reads statements into `nodes`, `edges`, their `origins` and the graph's own `settings`."""

    keys: Collection[str]
    """The attributes worth keeping."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.nodes: dict[str, Attributes] = {}
        self.edges: list[tuple[str, str, str]] = []
        self.origins: list[tuple[tuple[str, str, str], str]] = []
        self.settings: Attributes = {}

    @abstractmethod
    def operand(self) -> Collection[str]:
        """Read a node or a group, and return the nodes that it stands for."""

    @abstractmethod
    def edge_mark(self, mark: str, attributes: Attributes) -> str:
        """The mark of an edge that was written with these attributes, or "" if it is no edge."""

    def origin(self, attributes: Attributes) -> str | None:
        return attributes.get("origin")

    def at_mark(self) -> bool:
        return self.tokens.kind == "mark"

    def statements(self) -> Collection[str]:
        """Read up to a closing brace or the end, and return the nodes that were named."""
        tokens = self.tokens
        members: dict[str, None] = {}
        while tokens.value != "}" and tokens.kind != "end":
            if tokens.value in (";", ","):
                tokens.take()
            else:
                for operand in self.statement():
                    if tokens.depth:
                        members.update(dict.fromkeys(operand))
        return members

    def group(self) -> Collection[str]:
        with self.tokens.inside("{", "}"):
            return self.statements()

    def statement(self) -> list[Collection[str]]:
        """Read a chain such as ``a -> {b c} <- d [key=value]``, and return its operands."""
        tokens = self.tokens
        operands, marks = [self.operand()], []
        attributes = self.attributes()
        described = False  # As in X [exposure] -> Y [outcome], where the last are a node's too.
        while self.at_mark():
            if attributes:
                described = True
                self.describe(operands[-1], attributes)
            start = tokens.start
            marks.append(read_mark(tokens.take()) or "")
            operands.append(self.operand())
            if not (operands[-2] and operands[-1]):
                raise tokens.error("this edge needs a node at each end.", start)
            attributes = self.attributes()
        if attributes and (described or not marks):
            self.describe(operands[-1], attributes)
            attributes = {}
        for mark, (tails, heads) in zip(marks, pairwise(operands), strict=True):
            if len(self.edges) + len(tails) * len(heads) > MAX_EDGES:
                raise LimitError(
                    f"At line {tokens.locate(tokens.previous_end)[0]}, the graph passes the limit "
                    f"of {MAX_EDGES:,} edges. Split it."
                )
            if mark := self.edge_mark(mark, attributes):
                self.edges += (edges := [(a, mark, b) for a in tails for b in heads])
                if origin := self.origin(attributes):
                    self.origins += [(edge, origin) for edge in edges]
        return operands

    def describe(self, names: Collection[str], attributes: Attributes) -> None:
        for name in names:
            self.nodes[name] = self.nodes[name] | attributes

    def setting(self, key: str) -> bool:
        """Read the rest of ``key=value``, if that is what follows."""
        if not self.tokens.skip("="):
            return False
        self.settings[key.lower()] = self.name("a value")
        return True

    def attributes(self) -> Attributes:
        tokens = self.tokens
        found: Attributes = {}
        while tokens.value == "[":
            with tokens.inside("[", "]"):
                while tokens.kind in ("word", "string"):
                    key = self.name().lower()
                    if tokens.skip("="):
                        found[key] = self.name("a value")
                    else:
                        found[self.flag(key)] = "true"
                    if tokens.value in (";", ","):
                        tokens.take()
        kept = (key for key in found if key in self.keys)
        return found and {key: found[key][: None if key == "label" else _LONGEST] for key in kept}

    def flag(self, key: str) -> str:
        """The attribute that a `key` with no value stands for."""
        return key

    def name(self, what: str = "a name") -> str:
        tokens = self.tokens
        if tokens.kind == "word":
            return tokens.take()
        if tokens.kind == "string":
            return tokens.take()[1:-1].replace('\\"', '"')
        raise tokens.expected(what, 'Write edges as A -> B, and "quote" names with punctuation.')

    def finish(self) -> None:
        self.tokens.skip(";")
        if self.tokens.kind != "end":
            raise self.tokens.expected("the end of the graph", "Check that the braces match.")
