"""Replay a derivation against a graph, and name its first bad step.

The checker shares nothing with the prover but the types of graphs and formulas. It cuts graphs as
Pearl's rules say, and has its own test of separation.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from causalbridge.formula.derivation import RULES, Derivation, Step
from causalbridge.formula.expression import Binder, Formula, Term, Variable, node_of
from causalbridge.formula.moral import Ancestors, Cut, OrderedGraph, connected
from causalbridge.formula.normal_form import same
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, braces
from causalbridge.progress import progress


@dataclass(frozen=True, repr=False)
class DerivationCheck:
    """The checker's finding. It is true if every step holds.

    Attributes
    ----------
    step, reason
        The first bad step, counting from 1, and what is wrong with it.
    identifies
        Whether every step holds and the last formula has no do() and no latent node.
    """

    step: int | None = None
    reason: str | None = None
    identifies: bool = False

    @property
    def valid(self) -> bool:
        return self.step is None

    def __bool__(self) -> bool:
        return self.valid

    def __repr__(self) -> str:
        if not self.valid:
            return f"Step {self.step} fails: {self.reason}."
        unfinished = ", but the last formula still has a do() or a latent node"
        return f"Every step holds{'' if self.identifies else unfinished}."


class _Sets(NamedTuple):
    outcome: frozenset[Variable]
    given: frozenset[Variable]
    do: frozenset[Variable]


def check(graph: Graph, derivation: Derivation) -> DerivationCheck:
    graph.require_kind(CAUSAL, "The do-calculus")
    before, ordered = derivation.start, OrderedGraph(graph)
    _require_nodes(graph, before)
    for number, step in enumerate(progress(derivation.steps, "Checking"), 1):
        _require_nodes(graph, step.formula)
        if fault := _repeat(before) or _repeat(step.formula) or _fault(ordered, before, step):
            return DerivationCheck(number, fault)
        before = step.formula
    observable = (
        not term.do and graph.latents.isdisjoint(_nodes(term.variables)) for term in before.terms()
    )
    return DerivationCheck(identifies=all(observable))


def _require_nodes(graph: Graph, formula: Formula) -> None:
    if isinstance(formula, Term | Binder):
        for variable in formula.variables if isinstance(formula, Term) else formula.over:
            graph.flat.place(node_of(variable))
    for part in formula.parts:
        _require_nodes(graph, part)


def _repeat(formula: Formula) -> str | None:
    twice = (term for term in formula.terms() if len(_nodes(term.variables)) < len(term.variables))
    return next((f"{term} names a node twice" for term in twice), None)


def _fault(graph: OrderedGraph, before: Formula, step: Step) -> str | None:
    """Merge the terms that the step's rule shows equal. What is left must be mere algebra."""
    if step.rule in ("algebra", None) and same(before, step.formula):
        return None
    if step.rule == "algebra":
        return "it does not follow by the chain rule, marginalisation and cancelling"
    equal: dict[_Sets, Term] = {}
    objections: dict[bool, str] = {}
    for old, new, changed in _candidates(before, step.formula):
        rule = _rule_for(_sets(old), _sets(new))
        if rule is None or step.rule not in (None, RULES[rule - 1]):
            fitting = (
                f"has the form of rule {rule}, not {step.rule}" if rule else "fits no one rule"
            )
            objection, near = f"going from {old} to {new} {fitting}", False
        elif lacking := _lacking(graph, rule, _sets(old), _sets(new)):
            objection, near = f"rule {rule} does not turn {old} into {new}: {lacking}", True
        else:
            first, second = _leader(old, equal), _leader(new, equal)
            equal.update({_sets(first): second} if _sets(first) != _sets(second) else {})
            continue
        if changed:
            objections.setdefault(near, objection)
    if equal and same(_merged(before, equal), _merged(step.formula, equal)):
        return None
    if objections:
        return objections[max(objections)]
    if step.rule and not equal:
        return f"{step.rule} rewrites no probability here"
    return "it does not follow by the do-calculus and the laws of probability; try smaller steps"


def _candidates(before: Formula, after: Formula) -> Iterator[tuple[Term, Term, bool]]:
    """Unlike terms of the two with one outcome, and whether the one gave way to the other."""
    old, new = ({_sets(term): term for term in side.terms()} for side in (before, after))
    by_outcome = defaultdict(list)
    for sets in new:
        by_outcome[sets.outcome].append(sets)
    for a in old:
        for b in by_outcome[a.outcome]:
            if a != b:
                yield old[a], new[b], a not in new and b not in old


def _rule_for(a: _Sets, b: _Sets) -> int | None:
    """The rule whose two sides have the form of these terms."""
    if a.do == b.do:
        return 1 if a.given < b.given or b.given < a.given else None
    if not (a.do < b.do or b.do < a.do):
        return None
    if a.given == b.given:
        return 3
    return 2 if a.given | a.do == b.given | b.do else None


def _lacking(graph: OrderedGraph, rule: int, a: _Sets, b: _Sets) -> str | None:
    """The separation that `rule` needs, if it fails."""
    y, x, w = _nodes(a.outcome), _nodes(a.do & b.do), _nodes(a.given & b.given)
    z = _nodes((a.given ^ b.given) | (a.do ^ b.do))
    upstream = Ancestors(Cut(graph, x, set()), w)
    no_heads = x | {node for node in z if rule == 3 and node not in upstream}
    no_tails = z if rule == 2 else set()
    if not connected(Cut(graph, no_heads, no_tails), y, z, x | w):
        return None
    cuts = {"into": no_heads, "out of": no_tails}
    arrows = " and ".join(f"{way} {braces(nodes)}" for way, nodes in cuts.items() if nodes)
    where = f" once the arrows {arrows} are cut" if arrows else ""
    return f"{braces(y)} and {braces(z)} are connected given {braces(x | w)}{where}"


def _leader(term: Term, equal: Mapping[_Sets, Term]) -> Term:
    while (sets := _sets(term)) in equal:
        term = equal[sets]
    return term


def _merged(formula: Formula, equal: Mapping[_Sets, Term]) -> Formula:
    if isinstance(formula, Term):
        return _leader(formula, equal)
    return formula.with_parts([_merged(part, equal) for part in formula.parts])


def _sets(term: Term) -> _Sets:
    return _Sets(frozenset(term.outcome), frozenset(term.given), frozenset(term.do))


def _nodes(variables: Iterable[Variable]) -> set[Name]:
    return set(map(node_of, variables))
