"""Formulas as text, which `parse_formula` reads back, and as LaTeX."""

import json
import re
from collections import ChainMap
from collections.abc import Callable, Iterable
from typing import NamedTuple

from causalbridge.formula.expression import (
    Binder,
    Formula,
    Mean,
    Primed,
    Ratio,
    Term,
    Variable,
    node_of,
)
from causalbridge.graph.names import Name

WORD = re.compile(r"[\w.]+")
"""A name that needs no quotes."""

LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {
        character: rf"\text{word}{{}}"
        for character, word in zip(
            "\\^~<>|",
            ("backslash", "asciicircum", "asciitilde", "less", "greater", "bar"),
            strict=True,
        )
    }
)


class Style(NamedTuple):
    name: Callable[[Name], str]
    bar: str
    do: str
    sum: str
    mean: str
    times: str
    group: str
    fraction: str | None  # Without one, a ratio is written on the line.


def _text_name(name: Name) -> str:
    return str(name) if WORD.fullmatch(str(name)) else json.dumps(str(name), ensure_ascii=False)


def _latex_name(name: Name) -> str:
    if short := re.fullmatch(r"([A-Za-z])([0-9]*)", str(name)):
        return f"{short[1]}_{{{short[2]}}}" if short[2] else short[1]
    return rf"\text{{{' '.join(str(name).split()).translate(LATEX_ESCAPES)}}}"


TEXT = Style(_text_name, " | ", "do", "sum", "mean", " ", "[%s]", None)
LATEX = Style(
    _latex_name,
    r" \mid ",
    r"\mathrm{do}",
    r"\sum",
    r"\operatorname*{mean}",
    r"\, ",
    r"\left[%s\right]",
    r"\frac{%s}{%s}",
)


class Scope(NamedTuple):
    """The primes with which each variable in sight is shown, and the most that each node has."""

    primes: ChainMap[Variable, int]
    most: ChainMap[Name, int]

    @staticmethod
    def of(free: Iterable[Variable]) -> "Scope":
        primes = {variable: _primes(variable) for variable in sorted(free, key=_primes)}
        return Scope(ChainMap(primes), ChainMap({node_of(v): n for v, n in primes.items()}))

    def binding(self, over: Iterable[Variable]) -> "Scope":
        """The scope inside a sum, whose variables take primes to differ from all in sight."""
        primes, most = self.primes.new_child(), self.most.new_child()
        for variable in over:
            node = node_of(variable)
            primes[variable] = most[node] = max(_primes(variable), most.get(node, -1) + 1)
        return Scope(primes, most)

    def spell(self, variable: Variable, name: Callable[[Name], str] = str) -> str:
        return name(node_of(variable)) + "'" * self.primes[variable]


def render(formula: Formula, style: Style, reserved: Iterable[Variable] = ()) -> str:
    """`formula` written out. A bound variable is primed if it is among the `reserved`."""
    return _render(formula, style, Scope.of(formula.free.union(reserved)))


def _primes(variable: Variable) -> int:
    return variable.primes if isinstance(variable, Primed) else 0


def _render(formula: Formula, style: Style, scope: Scope) -> str:
    def listed(variables: Iterable[Variable]) -> str:
        return ", ".join(scope.spell(variable, style.name) for variable in variables)

    def show(part: Formula, grouped: bool = False) -> str:
        text = _render(part, style, scope)
        return style.group % text if grouped else text

    match formula:
        case Term(outcome, given, do):
            behind = [f"{style.do}({listed(do)})"] * bool(do) + [listed(given)] * bool(given)
            return f"P({listed(outcome)}{style.bar * bool(behind)}{', '.join(behind)})"
        case Binder(over, body):
            scope = scope.binding(over)
            sign = style.mean if isinstance(formula, Mean) else style.sum
            return f"{sign}_{{{listed(over)}}} {show(body)}"
        case Ratio():
            inline = style.fraction is None
            sides = (show(part, inline and not isinstance(part, Term)) for part in formula.parts)
            return (style.fraction or "%s / %s") % tuple(sides)
    # A sum reaches to the end of its product, so only the last factor can do without brackets.
    shown = [
        show(factor, isinstance(factor, Binder) and place < len(formula.parts))
        if style.fraction or not isinstance(factor, Ratio)
        else show(factor, grouped=True)
        for place, factor in enumerate(formula.parts, 1)
    ]
    return style.times.join(shown) or "1"
