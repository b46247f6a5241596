"""Shorter formulas: by the laws of probability, and by the independencies of a graph."""

from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import TypeAlias

from causalbridge.formula.derivation import Step
from causalbridge.formula.expression import (
    ONE,
    Formula,
    Mean,
    Ratio,
    Sum,
    Term,
    Variable,
    factors_of,
    product,
    summed,
)

Variables: TypeAlias = Sequence[Variable]
Independent: TypeAlias = Callable[[Variables, Variables, Variables], bool]
"""Whether the first variables are independent of the second, given the third."""

# Passes over a longer product would cost more than finding it did, and leave it no easier to read.
_MOST_FACTORS = 10


def simplifications(formula: Formula, independent: Independent) -> Iterator[Step]:
    """The steps by which a `formula` with no do() gets shorter."""
    while True:
        if (shorter := simplify(formula, _MOST_FACTORS)) != formula:
            yield Step(formula := shorter, "algebra", "simplify")
        if (wider := _widen(formula, independent)) == formula:
            return
        yield Step(formula := wider, "rule 1", "add observations that change nothing")


def simplify(formula: Formula, most_factors: float = inf) -> Formula:
    """An equal formula, with what can be summed out, cancelled or moved out of a sum.

    A sum over more than `most_factors` stays whole.

    >>> simplify(Formula.parse("sum_{A, B} P(A | X) P(Y | X, A) P(B | Y) P(W)"))
    P(Y | X) P(W)
    """
    if isinstance(formula, Term):
        return formula
    parts = [part if type(part) is Term else simplify(part, most_factors) for part in formula.parts]
    if isinstance(formula, Sum):
        body = factors_of(parts[0])
        return _sum(formula.over, body) if len(body) <= most_factors else formula.with_parts(parts)
    if isinstance(formula, Mean):
        inside = [f for f in factors_of(parts[0]) if not f.free.isdisjoint(formula.over)]
        outside = [f for f in factors_of(parts[0]) if f not in inside]
        free = product(inside).free
        over = [variable for variable in formula.over if variable in free]
        return product([*outside, Mean(over, product(inside)) if over else ONE])
    return _cancel([Ratio(*parts)] if isinstance(formula, Ratio) else factors_of(product(parts)))


def _cancel(factors: Sequence[Formula]) -> Formula:
    """The product of `factors`. Ratios stay apart, so that a zero can still excuse one of them."""
    if Ratio not in map(type, factors):
        return product(factors)
    sides = [f.parts if isinstance(f, Ratio) else (f, ONE) for f in factors]
    fractions = [(list(factors_of(above)), list(factors_of(below))) for above, below in sides]
    for own, below in fractions:
        for divisor in below[:]:
            for above in [own, *(above for above, _ in fractions)]:
                if divisor in above:
                    above.remove(divisor)
                    below.remove(divisor)
                    break
    return product(_ratio(product(above), product(below)) for above, below in fractions)


def _ratio(above: Formula, below: Formula) -> Formula:
    if (
        isinstance(above, Term)
        and isinstance(below, Term)
        and set(below.outcome) < set(above.outcome)
        and (set(below.given), set(below.do)) == (set(above.given), set(above.do))
    ):
        outcome = tuple(v for v in above.outcome if v not in below.outcome)
        return Term(outcome, above.given + below.outcome, above.do)
    return above if below == ONE else Ratio(above, below)


def _sum(over: Variables, body: Sequence[Formula]) -> Formula:
    factors = dict(enumerate(body))
    holders = _holders(over, body)
    waiting = list(over)
    while waiting:
        places = sorted(holders.get(variable := waiting.pop(), ()))
        joint = _joint([factors[place] for place in places]) if 0 < len(places) < 3 else None
        if joint is None or variable not in joint.outcome:
            continue
        del holders[variable]
        outcome = tuple(each for each in joint.outcome if each != variable)
        for place in places:
            del factors[place]
        if outcome:
            factors[places[-1]] = Term(outcome, joint.given, joint.do)
        for other in filter(holders.__contains__, joint.variables):
            holders[other].difference_update(places[:-1] if outcome else places)
            holders[other].update(places[-1:] if outcome else ())
            waiting.append(other)
    return _split(factors, holders)


def _holders(over: Variables, factors: Sequence[Formula]) -> dict[Variable, set[int]]:
    """The places of the factors in which each variable is free."""
    holders: dict[Variable, set[int]] = {variable: set() for variable in over}
    for place, factor in enumerate(factors):
        for variable in factor.variables if type(factor) is Term else factor.free:
            if variable in holders:
                holders[variable].add(place)
    return holders


def _joint(factors: list[Formula]) -> Term | None:
    """The one probability that one or two `factors` make by the chain rule, if they do."""
    a, b = factors[0], factors[-1]
    if type(a) is not Term or type(b) is not Term:
        return None
    if len(factors) == 1:
        return a
    first, second = (a, b) if len(a.given) < len(b.given) else (b, a)
    if set(second.given) == {*first.outcome, *first.given} and set(a.do) == set(b.do):
        return Term(first.outcome + second.outcome, first.given, first.do)
    return None


def _joined(factors: list[Formula]) -> list[Formula]:
    """With the neighbours that the chain rule joins as one."""
    joined = factors[:1]
    for factor in factors[1:]:
        if joint := _joint([joined[-1], factor]):
            joined[-1] = joint
        else:
            joined.append(factor)
    return joined


def _split(factors: dict[int, Formula], holders: dict[Variable, set[int]]) -> Formula:
    """One sum for each group of factors that summed variables tie together."""
    leader = {place: place for place in factors}

    def find(place: int) -> int:
        while leader[place] != place:
            leader[place] = leader[leader[place]]
            place = leader[place]
        return place

    for places in holders.values():
        roots = [*map(find, places)] if len(places) > 1 else []
        for root in roots:
            leader[root] = roots[0]
    groups: dict[int | None, tuple[list[Variable], list[Formula]]] = {}
    for place in sorted(factors):
        groups.setdefault(find(place), ([], []))[1].append(factors[place])
    for variable, places in holders.items():
        groups.setdefault(find(min(places)) if places else None, ([], []))[0].append(variable)
    sums_last = sorted(groups.values(), key=lambda group: bool(group[0]))
    return product(summed(over, product(_joined(body))) for over, body in sums_last)


def _widen(formula: Formula, independent: Independent) -> Formula:
    """Add conditions to pairs of probabilities, so that the chain rule can sum a variable out."""
    if isinstance(formula, Term) or len(formula.parts) > _MOST_FACTORS:
        return formula
    parts = [_widen(part, independent) for part in formula.parts]
    if not isinstance(formula, Sum) or len(parts[0].parts) > _MOST_FACTORS:
        return formula.with_parts(parts)
    factors, used = list(factors_of(parts[0])), set[int]()
    for variable, places in _holders(formula.over, factors).items():
        terms = {k: term for k in places if isinstance(term := factors[k], Term)}
        own = [k for k in terms if variable in terms[k].outcome]
        if len(places) == len(terms) == 2 and len(own) == 1 and used.isdisjoint(places):
            (i,), (j,) = own, places.difference(own)
            if pair := _chained(terms[i], terms[j], independent):
                factors[i], factors[j] = pair
                used |= places
    return formula.with_parts([product(factors)])


def _chained(first: Term, second: Term, independent: Independent) -> tuple[Term, Term] | None:
    """P(A | C) and P(B | A, C), if they equal the two terms and lead to no larger a table."""
    for_first = tuple(v for v in second.given if v not in first.variables)
    for_second = tuple(v for v in first.variables if v not in second.variables)
    if (
        len(second.variables) + len(for_second) > 1 + max(len(first.free), len(second.free))
        or not first.free.isdisjoint(second.outcome)
        or (for_first and not independent(first.outcome, for_first, first.given))
        or (for_second and not independent(second.outcome, for_second, second.given))
    ):
        return None
    return (
        Term(first.outcome, first.given + for_first),
        Term(second.outcome, second.given + for_second),
    )
