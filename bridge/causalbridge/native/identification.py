"""ID and IDC: the formula for P(y | do(x), given), its proof, or the reason why there is none."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from causalbridge.errors import QueryError
from causalbridge.formula.derivation import Derivation, Step
from causalbridge.formula.expression import Formula, Ratio, Term
from causalbridge.formula.printing import LATEX
from causalbridge.formula.simplification import simplifications
from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Names
from causalbridge.graph.reach import PARENTS, closure
from causalbridge.native.do_calculus import applies
from causalbridge.native.estimands import Factorisation, Group, backdoor, frontdoor
from causalbridge.native.hedges import Hedge, explain, find_hedge
from causalbridge.native.proofs import (
    ACT,
    DIVIDE,
    DROP,
    IGNORE,
    Via,
    unfold,
    with_proof,
    without_proof,
)
from causalbridge.native.separation import d_separated
from causalbridge.progress import progress


@dataclass(frozen=True, repr=False)
class Identification:
    """Whether the graph determines P(y | do(x), given). It is true if so.

    The formula, the derivation and the hedge are each made when first read.
    """

    graph: Graph
    x: Group
    y: Group
    given: Group
    identifiable: bool
    offered: Formula | None = None
    """A library's formula, which then stands in place of ours."""

    @property
    def effect(self) -> Term:
        return Term(self.y, self.given, self.x)

    @cached_property
    def formula(self) -> Formula | None:
        """The effect in terms of observed probabilities, or `None`."""
        if self.offered or not self.identifiable:
            return self.offered
        formula, textbook = _solve(self.graph, self.x, self.y, self.given, without_proof)
        steps = [] if textbook else self._simplified(formula)
        return steps[-1].formula if steps else formula

    @cached_property
    def derivation(self) -> Derivation | None:
        """The steps from the effect to our formula, or `None`."""
        if self.offered or not self.identifiable:
            return None
        routes, textbook = _solve(self.graph, self.x, self.y, self.given, with_proof)
        steps = list(progress(unfold(routes), "Deriving"))
        steps += [] if textbook else self._simplified(steps[-1].formula)
        return Derivation(self.effect, steps)

    @cached_property
    def hedge(self) -> Hedge | None:
        """Why there is no formula, or `None`."""
        if self.identifiable:
            return None
        return explain(self.graph, *_unconditional(self.graph, self.x, self.y, self.given))

    def to_dict(self, proof: bool = False) -> dict[str, Any]:
        """The answer as JSON holds it."""
        formula, derivation = self.formula, self.derivation if proof else None
        content = {
            "x": list(self.x),
            "y": list(self.y),
            "given": list(self.given),
            "identifiable": self.identifiable,
            "formula": formula and str(formula),
            "latex": formula and formula.to_latex(),
            "hedge": self.hedge and self.hedge.to_dict(),
        }
        return content | {"derivation": derivation and derivation.to_list()} if proof else content

    def to_latex(self, proof: bool = False) -> str:
        """The equation, or with `proof` the derivation. Why there is none follows as comments."""
        if proof and self.derivation:
            return self.derivation.to_latex()
        if self.formula:
            return Derivation(self.effect, [Step(self.formula)]).equation(LATEX)
        comments = [f"% {line}" for line in repr(self).splitlines()[bool(self.hedge) :]]
        return "\n".join([rf"{self.effect.to_latex()} \text{{ is not identifiable}}", *comments])

    def __bool__(self) -> bool:
        return self.identifiable

    def __repr__(self) -> str:
        if self.formula:
            return Derivation(self.effect, [Step(self.formula)]).equation()
        return f"{self.effect} is not identifiable.\n{self.hedge or ''}".strip()

    def _simplified(self, formula: Formula) -> list[Step]:
        def independent(a: Any, b: Any, given: Any) -> bool:
            return d_separated(self.graph, a, b, given)

        return list(simplifications(formula, independent))


def identify(graph: Graph, x: Names, y: Names, given: Names = ()) -> Identification:
    xs, ys, seen = checked_effect(graph, x, y, given)
    hedge = find_hedge(graph, *_unconditional(graph, xs, ys, seen), graph.latents)
    return Identification(graph, xs, ys, seen, hedge is None)


def checked_effect(graph: Graph, x: Names, y: Names, given: Names) -> list[Group]:
    """The three sets as tuples, if they make a question about observed nodes."""
    graph.require_kind(CAUSAL, "identify")
    sets = graph.flat.checked(x, y, given)
    graph.flat.require_effect(sets[0], sets[1])
    for name in sets[2]:
        if name in graph.latents:
            raise QueryError(
                f"{name!r} is latent, so no data can be conditioned on it. "
                "Take it out of given, or remove its latent mark."
            )
    return sets


def _unconditional(graph: Graph, x: Group, y: Group, given: Group) -> tuple[Group, Group]:
    """The joint effect that is identifiable exactly if the conditional one is (IDC)."""
    if not given:
        return x, y
    seen = _after_rule_2(graph, x, y, given)
    return x + _without(given, seen), y + seen


def _solve(graph: Graph, x: Group, y: Group, given: Group, via: Via) -> tuple[Formula, bool]:
    """The formula for an identifiable effect, and whether it is one of the textbook's."""
    seen = given
    for node in given:
        if applies(graph, 1, y, node, x, rest := _without(seen, (node,))):
            seen = rest
    causes = set(graph.flat.search(closure, PARENTS, y + seen, x) or ())
    done = tuple([node for node in x if graph.flat.index[node] in causes])
    for node in done if seen else ():  # An observation can screen a cause off.
        if applies(graph, 3, y, node, rest := _without(done, (node,)), seen):
            done = rest

    formula: Formula | None = backdoor(graph, done, y, seen, via) if done else Term(y, seen)
    if formula is None and not seen:
        formula = frontdoor(graph, done, y, via)
    textbook = formula is not None
    if formula is None and not seen:
        formula = Factorisation(graph, done, y, via).formula()
    elif formula is None and (kept := _after_rule_2(graph, done, y, seen)) != seen:
        rest_of_it, textbook = _solve(graph, done + _without(seen, kept), y, kept, via)
        formula = via(rest_of_it, lambda: [(Term(y, seen, done), ACT)])
    elif formula is None:
        ratio = Ratio(*(_solve(graph, done, joint, (), via)[0] for joint in (y + seen, seen)))
        formula = via(ratio, lambda: [(Term(y, seen, done), DIVIDE)])
    return via(formula, lambda: [(Term(y, given, x), IGNORE), (Term(y, seen, x), DROP)]), textbook


def _after_rule_2(graph: Graph, x: Group, y: Group, given: Group) -> Group:
    """The observations that cannot become actions."""
    return tuple(z for z in given if not applies(graph, 2, y, z, x, _without(given, (z,))))


def _without(names: Group, gone: Group) -> Group:
    return tuple([name for name in names if name not in gone])
