"""Names as lines of text. No font is at hand, so widths are estimates that err on the wide side."""

import re
import unicodedata

from causalbridge.report.text import clipped, inert

FONT_SIZE = 14
LINE_HEIGHT = 17
_WIDEST_LINE = 132
_LONGEST_NAME = 100
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_BREAKS = re.compile(r"(?<=[ _/-])|(?<=[a-z])(?=[A-Z][a-z])")
_EMS = {
    **dict.fromkeys("ijl.,:;'|!I ", 0.3),
    **dict.fromkeys("frt()[]-/", 0.4),
    **dict.fromkeys("mwMW@%", 0.95),
    **dict.fromkeys("<>=+&#~^", 0.8),
}


def printable(name: object) -> str:
    """`name`, with what no document can hold spelt out."""
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], inert(str(name)))


def width(text: str, size: float = FONT_SIZE) -> float:
    return size * sum(map(_ems, text))


def lines(name: object) -> list[str]:
    """`name`, broken between words where it can be. A very long one loses its middle.

    >>> lines("systolic_blood_pressure")
    ['systolic_blood_', 'pressure']
    """
    text = clipped(" ".join(printable(name).split()), _LONGEST_NAME)
    done = [""]
    for word in _BREAKS.split(text):
        for piece in [word] if width(word) <= 1.3 * _WIDEST_LINE else word:
            if (
                done[-1]
                and _ems(piece[:1] or " ")
                and width(done[-1] + piece.rstrip()) > _WIDEST_LINE
            ):
                done.append("")
            done[-1] += piece
    return [line.strip() for line in done]


def _ems(character: str) -> float:
    if character in _EMS:
        return _EMS[character]
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05
    return 0.75 if character.isupper() else 0.59 if character.isascii() else 0.66
