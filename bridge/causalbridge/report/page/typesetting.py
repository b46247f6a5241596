"""Formulas and sentences as HTML. Formulas are plain text with markup, so that they can wrap."""

import re

from markupsafe import Markup, escape

from causalbridge.formula.printing import Style
from causalbridge.graph.names import Name
from causalbridge.report.drawing.labels import printable

_ARROWS = {
    "->": "\N{RIGHTWARDS ARROW}",
    "<-": "\N{LEFTWARDS ARROW}",
    "<->": "\N{LEFT RIGHT ARROW}",
    "--": "\N{EM DASH}",
    "o->": "o\N{RIGHTWARDS ARROW}",
    "<-o": "\N{LEFTWARDS ARROW}o",
}
_MARK = re.compile(rf"(?<= )({'|'.join(_ARROWS)})(?= )")
_BRACKETS = {ord(bracket): f"&#{ord(bracket)};" for bracket in "(){}"}
_TERM = re.compile(r"P\((?:[^()]|\([^()]*\))*\)")
_FOR_PROGRAMMERS = re.compile(
    r" Raise \w+=[^.]*\.|(, which is)? in \.[a-z]+\b|, with Graph\.\w+ or Graph\.\w+"
)


def _name(name: Name) -> str:
    # With no bracket left in a name, those that remain in a formula are all the printer's.
    return f"<var>{escape(printable(name))}</var>".translate(_BRACKETS)


HTML = Style(
    _name,
    " | ",
    "do",
    '<span class="sum">\N{N-ARY SUMMATION}</span>',
    "mean",
    " ",
    "[%s]",
    '<span class="fraction"><span>%s</span><span>%s</span></span>',
)


def typeset(line: str) -> Markup:
    """A formula that was printed in the style `HTML`."""
    line = _TERM.sub(r'<span class="term">\g<0></span>', line)
    return Markup(line.replace("_{", "<sub>").replace("}", "</sub>").replace("'", "\N{PRIME}"))


def prose(text: object) -> str:
    """A sentence from the library, with real arrows and no hints about its Python interface."""
    return _MARK.sub(lambda found: _ARROWS[found[0]], _FOR_PROGRAMMERS.sub("", str(text)))
