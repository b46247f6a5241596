"""PC and FCI on exact answers about independence, where just one output is right."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import permutations
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Self

from causalbridge.errors import GraphError, QueryError
from causalbridge.formats.knowledge import Knowledge, Pair, as_knowledge
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import show
from causalbridge.graph.names import Name, ordered
from causalbridge.native import ancestral, equivalence
from causalbridge.native.discovery.metrics import by_pair, distance
from causalbridge.native.discovery.settings import Settings
from causalbridge.queries.base import RIGHT, Judgement, Query, incomplete, wrong
from causalbridge.queries.discovery import arrows
from causalbridge.queries.equivalence import compare

if TYPE_CHECKING:
    from causalbridge.native.discovery.problem import Problem

_MOST_IN_BATTERY = 10
"""Observed nodes. The libraries' searches take seconds on more."""


@dataclass(frozen=True)
class _Oracle(Query[Graph, Graph]):
    method: ClassVar[str]
    knowledge: Any = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        vars(self)["knowledge"] = as_knowledge(self.knowledge) or None

    def problem(self, graph: Graph) -> Problem:
        from causalbridge.native.discovery.preparation import prepare
        from causalbridge.native.discovery.problem import Problem

        data = prepare(graph)
        known = as_knowledge(self.knowledge).matched(data.names)[0]
        return Problem(data, Settings(self.method), known)

    def check(self, subject: Graph) -> None:
        super().check(subject)
        if subject.selected:
            raise QueryError(f"{self.name} takes no selected nodes. Remove those marks.")
        as_knowledge(self.knowledge).matched(subject.observed)

    def answer(self, subject: Graph) -> Graph:
        return self.problem(subject).solve().graph

    def _unsettled(self, subject: Graph, answer: Graph, why: str) -> Judgement:
        """With no one right answer to go by, say only whether it is the native one."""
        difference = compare(answer, self.answer(subject), "native graph").witness
        return Judgement("differs", f"{why}: {difference}") if difference else RIGHT

    def _is_true_of(self, graph: Graph) -> bool:
        required, forbidden = arrows(self.problem(graph)) if self.knowledge else ([], [])
        present = {(a, b) for a, mark, b in graph.edges if mark == "->"}
        return present.issuperset(required) and present.isdisjoint(forbidden)

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        small = 2 <= len(subject.observed) <= _MOST_IN_BATTERY
        return [cls()] if small and not subject.selected else []


@dataclass(frozen=True)
class OraclePC(_Oracle):
    """The CPDAG that PC finds when the graph answers its tests, directed further by `knowledge`."""

    name = "oracle_pc"
    method = "pc"
    kinds = frozenset({"dag"})

    def check(self, subject: Graph) -> None:
        super().check(subject)
        if subject.latents:
            raise QueryError(
                f"PC assumes that nothing is hidden, and {ordered(subject.latents)[0]!r} is "
                "latent. Ask oracle_fci."
            )

    def judge(self, subject: Graph, answer: Graph) -> Judgement:
        right = self._right(subject)
        if right is None:
            return self._unsettled(subject, answer, "the knowledge contradicts the graph")
        what = "class that the knowledge leaves" if self.knowledge else "true CPDAG"
        return compare(answer, right, what, undirected_is_incomplete=True)

    def _right(self, subject: Graph) -> Graph | None:
        """What the equivalent DAGs that honour the knowledge agree on, if there are any."""
        whole = equivalence.cpdag(subject)
        if not self.knowledge:
            return whole
        required, forbidden = arrows(self.problem(subject))
        known = {*required, *((b, a) for a, b in forbidden)}
        edges = [
            (a, "->", b) if (a, b) in known else (b, "->", a) if (b, a) in known else (a, mark, b)
            for a, mark, b in whole.edges
        ]
        try:
            narrowed = whole.replace(edges=edges, kind="pdag")
        except GraphError:
            return None
        dag = equivalence.consistent_extension(narrowed)
        fits = dag is not None and self._is_true_of(dag) and equivalence.cpdag(dag) == whole
        return equivalence.meek(narrowed) if fits else None

    @classmethod
    def battery(cls, subject: Graph, x: tuple[Name, ...], y: tuple[Name, ...]) -> Iterable[Self]:
        return [] if subject.latents else super().battery(subject, x, y)

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        dag = graph.remove([edge for edge in graph.edges if edge[1] != "->"]).replace(latents=())
        # Knowledge tells most where the independencies leave a direction open.
        settled = set(equivalence.cpdag(dag).edges)
        open_to_it = [(a, b) for a, _, b in dag.edges if (a, "->", b) not in settled]
        known = rng.sample(open_to_it, min(len(open_to_it), rng.choice([0, 1, 1, 2])))
        required = [pair for pair in known if rng.random() < 0.6]
        forbidden = [(b, a) for a, b in known if (a, b) not in required]
        return (dag, cls(knowledge=Knowledge(required, forbidden))) if dag.edges else None


@dataclass(frozen=True)
class OracleFCI(_Oracle):
    """The PAG that FCI finds when the graph answers its tests about the observed nodes."""

    name = "oracle_fci"
    method = "fci"

    def judge(self, subject: Graph, answer: Graph) -> Judgement:
        if not self.knowledge:
            return _marks(answer, ancestral.pag(subject), "true PAG")
        truth = ancestral.mag(subject)
        # A MAG's arrow can stand for a longer path, so the knowledge must hold in both senses.
        if not (self._is_true_of(subject) and self._is_true_of(truth)):
            return self._unsettled(
                subject, answer, "the knowledge contradicts the graph or its MAG"
            )
        if (sound := _marks(answer, truth, "true MAG")).verdict == "wrong":
            return sound
        return self._unsettled(subject, answer, "no rules are known to be complete with knowledge")

    @classmethod
    def draw(cls, graph: Graph, rng: Random) -> tuple[Graph, Self] | None:
        return (graph, cls()) if len(graph.observed) >= 2 else None


def _marks(answer: Graph, right: Graph, what: str) -> Judgement:
    """A circle in place of a mark is incomplete. Any other difference is wrong."""
    apart, true = distance(answer, right), by_pair(right)
    if apart.extra:
        return wrong(f"it has {show(apart.extra[0])} where the {what} has no edge")
    if apart.missing:
        return wrong(f"it has no edge where the {what} has {show(apart.missing[0])}")
    judgement = RIGHT
    for edge in apart.reoriented:
        witness = f"it has {show(edge)} where the {what} has {show(true[ordered(edge[::2])][0])}"
        for a, b in permutations(edge[::2]):
            if _end(answer, (a, b)) not in ("o", _end(right, (a, b))):
                return wrong(witness)
        judgement = incomplete(witness)
    return judgement


def _end(graph: Graph, pair: Pair) -> str:
    return next(here for here, _, other in graph.incident(pair[0]) if other == pair[1])
