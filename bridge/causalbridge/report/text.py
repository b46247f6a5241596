"""Small pieces of layout for a terminal."""

import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def table(rows: Iterable[Sequence[str]], indent: str = "  ") -> list[str]:
    """Lines in which the cells of each column start together."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = (
        [c.ljust(width) for c, width in zip(row, widths, strict=True) if width] for row in rows
    )
    return [(indent + "  ".join(cells)).rstrip() for cells in padded]


def clipped(text: str, most: int = 240) -> str:
    """`text`, with its middle left out if it is long."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} ... {text[-most // 4 :]}"


def inert(text: str) -> str:
    """`text` with control characters spelt out, so that no name can drive the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
