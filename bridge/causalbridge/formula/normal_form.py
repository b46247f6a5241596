"""A form that two formulas share only if the laws of probability make them equal.

Each P(a | b) is written as P(a, b) / P(b), equal factors cancel, a summed variable that only one
joint holds is summed out, and what is left of each sum falls into parts that share no summed
variable. The chain rule, Bayes' rule and marginalisation all leave this form unchanged.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import count
from typing import TypeAlias

from causalbridge.formula.expression import Binder, Formula, Mean, Ratio, Term, Variable, node_of
from causalbridge.graph.names import Name

Symbol: TypeAlias = tuple[Name, Hashable]
"""A node, and what tells this variable from the node's others."""
Powers: TypeAlias = "Counter[Joint | Total]"

_REFINEMENTS = 3


@dataclass(frozen=True)
class Joint:
    """P(seen | do(done))."""

    seen: frozenset[Symbol]
    done: frozenset[Symbol]
    height = 0

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return self.seen | self.done

    @cached_property
    def shape(self) -> str:
        """A description that no renaming of variables changes."""
        return str([sorted(repr(node) for node, _ in side) for side in (self.seen, self.done)])

    def renamed(self, names: Mapping[Symbol, Symbol]) -> Joint:
        return Joint(*(frozenset(map(names.get, side, side)) for side in (self.seen, self.done)))


@dataclass(frozen=True)
class Total:
    """A sum that does not come apart. Its variables are numbered by its `height`."""

    over: frozenset[Symbol]
    body: frozenset[tuple[Joint | Total, int]]
    height: int

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return frozenset[Symbol]().union(*(atom.free for atom, _ in self.body)) - self.over

    @cached_property
    def shape(self) -> str:
        inside = sorted(f"{atom.shape}^{power}" for atom, power in self.body)
        return f"sum{sorted(repr(node) for node, _ in self.over)}({' '.join(inside)})"

    def renamed(self, names: Mapping[Symbol, Symbol]) -> Total:
        if not (names := {old: names[old] for old in self.free if old in names}):
            return self
        body = frozenset((atom.renamed(names), power) for atom, power in self.body)
        return Total(self.over, body, self.height)


def same(left: Formula, right: Formula) -> bool:
    """Whether the laws of probability show the two equal, in every positive distribution."""
    if left == right:
        return True
    fresh = count()
    return not _tidy(_powers(Ratio(left, right), {}, fresh))


def _powers(formula: Formula, scope: Mapping[Variable, Symbol], fresh: Iterator[int]) -> Powers:
    def symbols(variables: Iterable[Variable]) -> frozenset[Symbol]:
        return frozenset(scope.get(v) or (node_of(v), repr(v)) for v in variables)

    powers: Powers = Counter()
    match formula:
        case Term(outcome, given, do):
            powers[Joint(symbols(outcome + given), symbols(do))] += 1
            powers[Joint(symbols(given), symbols(do))] -= 1
        case Ratio(numerator, denominator):
            powers.update(_powers(numerator, scope, fresh))
            powers.subtract(_powers(denominator, scope, fresh))
        case Binder(over, body):
            bound = {variable: (node_of(variable), next(fresh)) for variable in over}
            weighted = Term(over) * body if isinstance(formula, Mean) else body
            return _sum(set(bound.values()), _powers(weighted, {**scope, **bound}, fresh), fresh)
        case _:
            for part in formula.parts:
                powers.update(_powers(part, scope, fresh))
    return _tidy(powers)


def _tidy(powers: Powers) -> Powers:
    """Without the factors that are 1."""
    return Counter(
        {atom: n for atom, n in powers.items() if n and (isinstance(atom, Total) or atom.seen)}
    )


def _sum(over: set[Symbol], powers: Powers, fresh: Iterator[int]) -> Powers:
    # A sum within a sum joins it, so that their order does not matter.
    while inner := [
        atom
        for atom, power in powers.items()
        if isinstance(atom, Total) and power > 0 and not over.isdisjoint(atom.free)
    ]:
        for total in inner:
            names = {symbol: (symbol[0], next(fresh)) for symbol in sorted(total.over, key=repr)}
            over.update(names.values())
            powers[total] -= 1
            for atom, power in sorted(total.body, key=lambda pair: pair[0].shape):
                powers[atom.renamed(names)] += power
        powers = _tidy(powers)

    holders: dict[Symbol, set[Joint | Total]] = {symbol: set() for symbol in over}
    for atom in powers:
        for symbol in atom.free & over:
            holders[symbol].add(atom)
    _marginalise(powers, holders)

    result = _tidy(Counter({a: n for a, n in powers.items() if holders.keys().isdisjoint(a.free)}))
    while holders:
        tied = [next(iter(holders))]
        atoms: set[Joint | Total] = set()
        bound = set(tied)
        for symbol in tied:
            for atom in holders.pop(symbol) - atoms:
                atoms.add(atom)
                tied += (more := [s for s in atom.free - bound if s in holders])
                bound.update(more)
        result[_total(bound, {atom: powers[atom] for atom in atoms})] += 1
    return result


def _marginalise(powers: Powers, holders: dict[Symbol, set[Joint | Total]]) -> None:
    """Sum out each variable that only one joint holds."""

    def multiply(joint: Joint, power: int) -> set[Symbol]:
        powers[joint] += power
        touched = {symbol for symbol in joint.free if symbol in holders}
        for symbol in touched:
            (holders[symbol].add if powers[joint] and joint.seen else holders[symbol].discard)(
                joint
            )
        return touched

    waiting = set(holders)
    while waiting:
        if len(atoms := holders.get(waiting.pop(), set())) != 1:
            continue
        (joint,) = atoms
        if isinstance(joint, Joint) and powers[joint] == 1:
            alone = {symbol for symbol in joint.seen if len(holders.get(symbol, ())) == 1}
            if alone:
                for symbol in alone:
                    del holders[symbol]
                waiting |= multiply(joint, -1)
                multiply(Joint(joint.seen - alone, joint.done), 1)


def _total(over: set[Symbol], body: Mapping[Joint | Total, int]) -> Total:
    """The sum, with its variables numbered by where they stand. Any numbering would be sound."""
    height = 1 + max((atom.height for atom in body), default=0)
    standing = {symbol: repr(symbol[0]) for symbol in over}
    if len(set(standing.values())) < len(over):  # Tell a node's copies apart by their company.
        for _ in range(_REFINEMENTS):
            company: dict[Symbol, list[str]] = {symbol: [] for symbol in over}
            for atom, power in body.items():
                members = sorted(
                    standing.get(symbol, repr(symbol[0]) + "!") for symbol in atom.free
                )
                for symbol in atom.free & over:
                    company[symbol].append(f"{atom.shape}^{power}{members}")
            standing = {
                s: sha256(str([standing[s], sorted(company[s])]).encode()).hexdigest() for s in over
            }
    used: Counter[Name] = Counter()
    names: dict[Symbol, Symbol] = {}
    for symbol in sorted(over, key=lambda symbol: (standing[symbol], repr(symbol))):
        used[symbol[0]] += 1
        names[symbol] = symbol[0], (height, used[symbol[0]])
    renamed = frozenset((atom.renamed(names), power) for atom, power in body.items())
    return Total(frozenset(names.values()), renamed, height)
