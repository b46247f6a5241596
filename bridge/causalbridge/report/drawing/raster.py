"""SVG as PNG."""

import unicodedata
from collections.abc import Iterable

from resvg_py import svg_to_bytes

from causalbridge.errors import FormatError
from causalbridge.report.drawing.svg import document, extent, text

_ZOOM = 2
_MOST_PIXELS = 40e6
_UNASSIGNED = "\U000efffd"


def png(svg: str, words: Iterable[str]) -> bytes:
    """`svg` at twice its size, or less if it is huge. Raises if the fonts cannot spell `words`."""
    _require_fonts(words)
    width, height = extent(svg)
    return svg_to_bytes(svg, zoom=min(_ZOOM, (_MOST_PIXELS / width / height) ** 0.5))


def _require_fonts(words: Iterable[str]) -> None:
    """The renderer draws a missing letter as a blank or a box, and says nothing. So try some."""

    def drawn(letter: str) -> bytes:
        return svg_to_bytes(document([text(letter, 4 + 12j)], 28 + 24j, ""))

    # Fonts cover whole scripts, and a letter's Unicode name starts with that of its script.
    letters = (letter for word in words for letter in word if letter.isalnum())
    scripts = {unicodedata.name(letter, "").partition(" ")[0]: letter for letter in letters}
    missing = (drawn(""), drawn(_UNASSIGNED))
    for letter in scripts.values():
        if drawn(letter) in missing:
            raise FormatError(
                f"No font on this machine has the letter {letter!r}, so a PNG would lose it. "
                "Install one, such as Noto Sans, or save the picture as .svg."
            )
