"""The tokenizer under dagitty, DOT and GML, and errors that say where in a text they are."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from causalbridge.errors import FormatError, LimitError
from causalbridge.formats.limits import MAX_DEPTH


def any_number_of(pattern: str) -> str:
    """A repeat that never backtracks, and so takes linear time and no memory.

    Before Python 3.11.5, a turn that fails half way keeps what it took, unless the last
    alternative fails at once.
    """
    return f"(?:{pattern}|(?!))*+"


BLANK = r"\s*+" + any_number_of(r"(?:(?:#|//)[^\n]*+|/\*(?s:.*?)\*/)\s*+")
"""White space and comments."""


def lexicon(**kinds: str) -> re.Pattern[str]:
    """A pattern for the next token: the first of `kinds` that fits, else a "sign" or the "end"."""
    choices = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())
    return re.compile(rf"{BLANK}(?:{choices}|(?P<sign>.)|(?P<end>\Z))")


def syntax_error(line: int, column: int, message: str) -> FormatError:
    return FormatError(f"Syntax error at line {line}, column {column}: {message}")


def excerpt(text: str) -> str:
    """`text` in quotes, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


class Tokens:
    """A cursor on one token, whose `kind` and `value` it shows. Nothing is read ahead."""

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self.text, self.pattern = text, pattern
        self.kind = self.value = ""
        self.end = self.previous_end = self.depth = 0
        self.take()

    @property
    def start(self) -> int:
        return self.end - len(self.value)

    @property
    def gap(self) -> str:
        """What lies between the previous token and this one."""
        return self.text[self.previous_end : self.start]

    def take(self) -> str:
        """Return this token's value and move to the next."""
        taken = self.value
        found = self.pattern.match(self.text, self.end)
        assert found and found.lastgroup  # Every lexicon ends in a catch-all.
        self.kind = kind = found.lastgroup
        self.value, self.previous_end, self.end = found[kind], self.end, found.end()
        return taken

    def resume(self, place: int) -> None:
        """Move to the first token from `place` on."""
        self.end = place
        self.take()

    def skip(self, value: str) -> bool:
        """Move past this token if it is `value`, and say whether it was."""
        return self.value == value and bool(self.take())

    @contextmanager
    def inside(self, opening: str, closing: str) -> Iterator[None]:
        """Move past `opening` before the block runs, and past `closing` after it."""
        opened = self.start
        if not self.skip(opening):
            raise self.expected(repr(opening))
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(
                f"At line {self.locate(opened)[0]}, brackets nest past the limit of {MAX_DEPTH} "
                "levels. Flatten them."
            )
        yield
        self.depth -= 1
        if self.kind == "end":
            raise self.error(f"this {opening!r} is never closed. Add {closing!r}.", opened)
        if not self.skip(closing):
            raise self.expected(repr(closing))

    def locate(self, place: int) -> tuple[int, int]:
        return self.text.count("\n", 0, place) + 1, place - self.text.rfind("\n", 0, place)

    def error(self, message: str, place: int | None = None) -> FormatError:
        return syntax_error(*self.locate(self.start if place is None else place), message)

    def expected(self, what: str, mend: str = "") -> FormatError:
        if self.value == '"':
            return self.error("this quote is never closed. Add the other one.")
        if self.kind == "end":
            return self.error(f"expected {what}, but the text ends.", self.previous_end)
        return self.error(f"expected {what}, but found {excerpt(self.value)}. {mend}".strip())
