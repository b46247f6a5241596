"""The marks of edges as people and other programs spell them."""

import re
from functools import lru_cache

from causalbridge.graph.edges import End, spell

MARK = r"[<@o]-{1,3}[>@o]?|-{1,3}[>@o]|-{2,3}|[→←↔]"
WORDS = {"directed": "->", "bidirected": "<->", "undirected": "--"}

_ARROWS = {"→": "->", "←": "<-", "↔": "<->"}
_ENDS: dict[str, End] = {"-": "-", "<": ">", ">": ">", "@": "o", "o": "o"}


@lru_cache(maxsize=128)
def read_mark(text: str) -> str | None:
    """The mark as `Graph` takes it, or None if `text` is not one.

    >>> [read_mark(text) for text in ("-->", "<-@", "Undirected", "0.5")]
    ['->', '<-o', '--', None]
    """
    text = text.lower()
    text = WORDS.get(text) or _ARROWS.get(text) or text
    return spell(_ENDS[text[0]], _ENDS[text[-1]]) if re.fullmatch(MARK, text) else None
