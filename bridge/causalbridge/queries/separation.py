"""Separation, and the queries that follow from it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from itertools import islice
from random import Random
from typing import Self

from causalbridge.graph.core import Graph
from causalbridge.graph.kinds import CAUSAL
from causalbridge.graph.names import Name, Names, braces, ordered
from causalbridge.native import paths
from causalbridge.native.classes import separation
from causalbridge.native.classes.members import EVERY_KIND, class_fault, class_of
from causalbridge.native.paths import Path
from causalbridge.native.separation import Independence
from causalbridge.queries.base import (
    RIGHT,
    A,
    Judgement,
    Nodes,
    Query,
    draw_effect,
    draw_subset,
    incomplete,
    stray,
    wrong,
)

__all__ = [
    "DSeparated",
    "ImpliedIndependencies",
    "Independence",
    "MarkovBlanket",
    "MinimalSeparator",
    "Paths",
]

# Listing independencies takes time that grows as the square of this, so `check` stops here.
_MOST_NODES_TO_LIST = 60


@dataclass(frozen=True)
class _Between(Query[Graph, A]):
    kinds = EVERY_KIND
    x: Nodes = Nodes()
    y: Nodes = Nodes()

    def check(self, subject: Graph) -> None:
        super().check(subject)
        if not (self.x and self.y):
            subject.flat.require_effect(self.x, self.y)
        class_of(subject, *self.nodes().values())


@dataclass(frozen=True)
class DSeparated(_Between[bool]):
    """Does `given` block every path between x and y?"""

    name = "d_separated"
    seconds = 2.0  # It is a linear-time question.
    given: Nodes = Nodes(())

    def answer(self, subject: Graph) -> bool:
        return separation.d_separated(subject, self.x, self.y, self.given)

    def judge(self, subject: Graph, answer: bool) -> Judgement:
        path = separation.open_path(subject, self.x, self.y, self.given)
        if answer == (path is None):
            return RIGHT
        if path:
            return wrong(f"this path is open given {braces(self.given)}: {path}")
        return wrong(all_blocked(subject, self.x, self.y, self.given))

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        if class_fault(subject):
            return
        yield cls(x, y)
        # Around the effect: a true statement, and the same with a common descendant given.
        around = [n for node in (*x, *y) for n in (node, *subject.parents(node)[:3])]
        pairs = ((a, b) for a in around for b in (*y, *x) if a != b and a not in subject.latents)
        statements = ((a, b, separation.minimal_separator(subject, a, b)) for a, b in pairs)
        for a, b, given in islice(((a, b, z) for a, b, z in statements if z is not None), 2):
            yield cls(a, b, given)
            below = subject.descendants(a) & subject.descendants(b)
            for collider in ordered(below.difference(subject.latents, given, (a, b)))[:1]:
                yield cls(a, b, given | {collider})

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        if not (ends := draw_effect(graph, rng)):
            return None
        return graph, cls(*ends, draw_subset(graph, rng, ends[0] + ends[1]))


@dataclass(frozen=True)
class Paths(_Between[Iterable[Path]]):
    """Every path between x and y, open or blocked."""

    name = "paths"
    kinds = CAUSAL | {"mag"}  # Elsewhere one path can be open in some members and not in others.
    given: Nodes = Nodes(())

    def answer(self, subject: Graph) -> Iterable[Path]:
        return paths.paths(subject, self.x, self.y, self.given)

    def judge(self, subject: Graph, answer: Iterable[Path]) -> Judgement:
        unmatched = {str(path): path.is_open for path in answer}
        for path in self.answer(subject):
            if str(path) not in unmatched:
                return incomplete(f"it leaves out {path}")
            if unmatched.pop(str(path)) != path.is_open:
                return wrong(f"{path} is {_state(path)}")
        return wrong(f"{min(unmatched)} is no such path") if unmatched else RIGHT


@dataclass(frozen=True)
class MinimalSeparator(_Between[frozenset[Name] | None]):
    """Observed nodes that separate x from y, with none to spare."""

    name = "minimal_separator"
    _: KW_ONLY
    include: Nodes = Nodes(())
    exclude: Nodes = Nodes(())
    minimal: bool = True
    """False for a call that promises only some separator."""
    include_latents: bool = False

    def answer(self, subject: Graph) -> frozenset[Name] | None:
        graph = subject.replace(latents=()) if self.include_latents else subject
        return separation.minimal_separator(graph, self.x, self.y, self.include, self.exclude)

    def judge(self, subject: Graph, answer: frozenset[Name] | None) -> Judgement:
        if answer is None:
            ours = self.answer(subject)
            return RIGHT if ours is None else incomplete(f"{braces(ours)} separates them")
        if fault := stray(subject, answer, self.x + self.y + self.exclude):
            return wrong(fault)
        if not self.include_latents and (hidden := answer & subject.latents):
            return wrong(f"{ordered(hidden)[0]} is latent")
        if left_out := set(self.include) - answer:
            return wrong(f"it lacks {braces(left_out)}, which it was to include")
        if path := separation.open_path(subject, self.x, self.y, answer):
            return wrong(f"this path is open given {braces(answer)}: {path}")
        for node in ordered(answer.difference(self.include)) if self.minimal else ():
            if separation.d_separated(subject, self.x, self.y, answer - {node}):
                return wrong(f"it is not minimal: it separates them without {node}")
        return RIGHT

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        separable = (q for q in DSeparated.battery(subject, x, y) if q.answer(subject))
        return [cls(query.x, query.y) for query in islice(separable, 1)]

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        ends = draw_effect(graph, rng)
        return ends and (graph, cls(*ends))


@dataclass(frozen=True)
class ImpliedIndependencies(Query[Graph, Iterable[Independence]]):
    """One independence for each pair of observed nodes that some set separates."""

    name = "implied_independencies"
    kinds = EVERY_KIND

    def answer(self, subject: Graph) -> Iterable[Independence]:
        return separation.implied_independencies(subject)

    def judge(self, subject: Graph, answer: Iterable[Independence]) -> Judgement:
        covered = set()
        for statement in answer:
            x, y, given = statement
            if fault := stray(subject, {x, y}, ()) or stray(subject, given, (x, y)):
                return wrong(f"{statement}: {fault}")
            if path := separation.open_path(subject, x, y, given):
                return wrong(f"{statement} is false, as this path is open: {path}")
            covered.add(frozenset((x, y)))
        for statement in self.answer(subject):
            if frozenset(statement[:2]) not in covered:
                return incomplete(f"it has nothing for the pair in {statement}")
        return RIGHT

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        small = len(subject.nodes) <= _MOST_NODES_TO_LIST
        return [cls()] if small and not class_fault(subject) else []

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        return graph, cls()


@dataclass(frozen=True)
class MarkovBlanket(Query[Graph, frozenset[Name]]):
    """The least set of observed nodes that separates x from all other observed nodes."""

    name = "markov_blanket"
    kinds = EVERY_KIND
    x: Nodes = Nodes()
    _: KW_ONLY
    include_latents: bool = False

    def answer(self, subject: Graph) -> frozenset[Name]:
        return separation.markov_blanket(subject, self.x, self.include_latents)

    def judge(self, subject: Graph, answer: frozenset[Name]) -> Judgement:
        if fault := stray(subject, answer, self.x):
            return wrong(fault)
        ours = self.answer(subject)
        if missed := ours - answer:
            others = set(subject.nodes if self.include_latents else subject.observed)
            path = separation.open_path(subject, self.x, others.difference(self.x, answer), answer)
            lacking = f"it lacks {braces(missed)}"
            return wrong(f"{lacking}, and leaves this path open: {path}" if path else lacking)
        if spare := answer - ours:
            return wrong(f"{braces(spare)} is not needed: {braces(ours)} shields from all the rest")
        return RIGHT

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return [] if class_fault(subject) else [cls(x[0])]

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        return (graph, cls(rng.choice(graph.observed))) if graph.observed else None


def all_blocked(graph: Graph, x: Names, y: Names, given: Names, causal_too: bool = True) -> str:
    """Evidence that no path is open: the first few paths, and what blocks each."""
    about = graph.flat.checked(x, y, given)
    member = graph if graph.kind in Paths.kinds else class_of(graph, *about).member
    listed = islice(paths.paths(member, x, y, given), 1000)
    blocked = list(islice((p for p in listed if causal_too or p.kind != "causal"), 4))
    what = "path" if causal_too else "non-causal path"
    if not blocked:
        return f"no {what} is open"
    shown = "; ".join(f"{path} is {_state(path)}" for path in blocked[:3] if not path.is_open)
    where = "" if member is graph else ", as in this member of the class"
    return f"every {what} is blocked{where}: {shown}" + ("; and so on" if blocked[3:] else "")


def _state(path: Path) -> str:
    return "open" if path.is_open else f"blocked ({path.blocked_by[0]})"
