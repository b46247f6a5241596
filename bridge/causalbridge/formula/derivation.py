"""A derivation: a formula, and the steps that rewrite it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from causalbridge.errors import QueryError
from causalbridge.formula.expression import Formula, as_formula
from causalbridge.formula.printing import LATEX, TEXT, Style, render
from causalbridge.graph.names import Name

Rule: TypeAlias = Literal["rule 1", "rule 2", "rule 3", "algebra"]
"""A rule of the do-calculus, or the laws of probability."""

RULES: tuple[Rule, ...] = ("rule 1", "rule 2", "rule 3", "algebra")
_WIDEST_ALIGNED = 70


@dataclass(frozen=True, init=False)
class Step:
    """The next line of a derivation.

    Parameters
    ----------
    formula
        The whole formula after the step.
    rule
        1, 2, 3 or ``"algebra"``. With none, the checker accepts any of them.
    note
        Words for the reader, which the checker ignores.
    """

    formula: Formula
    rule: Rule | None
    note: str

    def __init__(self, formula: Formula, rule: int | str | None = None, note: str = "") -> None:
        spelt = re.sub(r"^(rule)?\s*(?=\d)", "rule ", str(rule).strip().lower())
        if rule is not None and spelt not in RULES:
            raise QueryError(f"Unknown rule {rule!r}. Choose 1, 2, 3 or 'algebra'.")
        vars(self).update(formula=as_formula(formula), rule=rule and spelt, note=note)

    @property
    def reason(self) -> str:
        return ": ".join(filter(None, (self.rule, self.note)))


@dataclass(frozen=True, init=False, repr=False)
class Derivation:
    """A chain of equal formulas. It is a sequence of its steps.

    Examples
    --------
    >>> from causalbridge.formula.expression import P
    >>> Derivation(P("Y", do="X"), [Step(P("Y", given="X"), rule=2)])
    P(Y | do(X))
    = P(Y | X)  # rule 2
    """

    start: Formula
    steps: tuple[Step, ...]

    def __init__(self, start: Formula, steps: Iterable[Step | tuple[Any, ...]] = ()) -> None:
        made = tuple(map(_as_step, steps if isinstance(steps, Iterable) else [steps]))
        vars(self).update(start=as_formula(start), steps=made)

    @staticmethod
    def parse(text: str, nodes: Iterable[Name] | None = None) -> Derivation:
        """Read a derivation as it prints. Given the `nodes`, names may be in any letter case."""
        from causalbridge.formula.parsing import parse_derivation

        return parse_derivation(text, nodes)

    @property
    def result(self) -> Formula:
        return self.steps[-1].formula if self.steps else self.start

    def lines(self, style: Style = TEXT) -> list[str]:
        """The first formula and that of each step, with the same primes throughout."""
        formulas = [self.start, *(step.formula for step in self.steps)]
        return [render(formula, style, self.start.free) for formula in formulas]

    def equation(self, style: Style = TEXT) -> str:
        """The first formula and the last, on one line."""
        return " = ".join(render(f, style, self.start.free) for f in (self.start, self.result))

    def to_list(self) -> list[dict[str, Any]]:
        """Each line as JSON holds it. The first has no rule."""
        steps = [Step(self.start), *self.steps]
        return [
            {"formula": line, "rule": step.rule, "note": step.note}
            for line, step in zip(self.lines(), steps, strict=True)
        ]

    def to_latex(self) -> str:
        """An ``align*`` environment, which needs amsmath."""
        first, *rest = self.lines(LATEX)
        rows = [
            rf"&= {line} && \text{{{step.rule or ''}}}"
            for line, step in zip(rest, self.steps, strict=True)
        ]
        return "\\begin{align*}\n" + f"{first}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, place: int) -> Step:
        return self.steps[place]

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __repr__(self) -> str:
        first, *rest = self.lines()
        width = min(max(map(len, rest), default=0), _WIDEST_ALIGNED)
        rows = [
            f"= {line:{width}}  # {step.reason}" if step.reason else f"= {line}"
            for line, step in zip(rest, self.steps, strict=True)
        ]
        return "\n".join([first, *rows])

    def _repr_latex_(self) -> str:
        return self.to_latex()


def _as_step(step: Any) -> Step:
    if isinstance(step, Step):
        return step
    return Step(*step) if isinstance(step, tuple | list) else Step(step)
