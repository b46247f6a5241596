"""Turn a formula whose parts remember where they came from into a derivation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from causalbridge.formula.derivation import Rule, Step
from causalbridge.formula.expression import Formula, Term

Move: TypeAlias = tuple[Rule, str]
Stage: TypeAlias = tuple[Formula, Move]
"""A formula, and the move that takes it to the next."""

Via: TypeAlias = Callable[[Formula, Callable[[], Sequence[Stage]]], Formula]
"""Takes a result and the stages that lead to it, and keeps the stages or not."""

IGNORE: Move = "rule 1", "drop observations that change nothing"
SEE: Move = "rule 2", "actions become observations"
ACT: Move = "rule 2", "observations become actions"
DROP: Move = "rule 3", "drop actions that have no effect"
ADD: Move = "rule 3", "add actions that have no effect"
CONDITION: Move = "algebra", "condition and sum"
MARGINALISE: Move = "algebra", "write as a marginal"
DIVIDE: Move = "algebra", "write as a ratio"
CHAIN: Move = "algebra", "chain rule"
JOIN: Move = "algebra", "join the factors of a district"
AVERAGE: Move = "algebra", "the mean of a constant is that constant"


@dataclass(frozen=True, slots=True, repr=False)
class Route(Formula):
    """A `result`, which may hold more routes, and the stages that lead to it."""

    stages: tuple[Stage, ...]
    result: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.result,)


def without_proof(result: Formula, _: Callable[[], Sequence[Stage]]) -> Formula:
    return result


def with_proof(result: Formula, make_stages: Callable[[], Sequence[Stage]]) -> Formula:
    """The route to `result`, without the stages that change nothing."""
    stages = make_stages()
    formulas = [_unordered(formula) for formula, _ in stages] + [_unordered(_shown(result))]
    needed = tuple(stage for k, stage in enumerate(stages) if formulas[k] != formulas[k + 1])
    return Route(needed, result) if needed else result


def unfold(formula: Formula) -> Iterator[Step]:
    """Follow the routes. Each step makes the leftmost move, wherever it is the next to make."""
    while move := _next_move(formula):
        formula = _advance(formula, move)
        yield Step(_shown(formula), *move)


def _shown(formula: Formula) -> Formula:
    if isinstance(formula, Route):
        return formula.stages[0][0]
    return formula.with_parts([_shown(part) for part in formula.parts])


def _next_move(formula: Formula) -> Move | None:
    if isinstance(formula, Route):
        return formula.stages[0][1]
    return next(filter(None, map(_next_move, formula.parts)), None)


def _advance(formula: Formula, move: Move) -> Formula:
    if not isinstance(formula, Route):
        return formula.with_parts([_advance(part, move) for part in formula.parts])
    if formula.stages[0][1] != move:
        return formula
    return Route(formula.stages[1:], formula.result) if formula.stages[1:] else formula.result


def _unordered(formula: Formula) -> object:
    if isinstance(formula, Term):
        return set(formula.outcome), set(formula.given), set(formula.do)
    return type(formula), [_unordered(part) for part in formula.parts]
