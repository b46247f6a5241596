"""Did a library read, write or convert a graph as it is?"""

from dataclasses import dataclass
from typing import NamedTuple

from causalbridge.graph.core import Graph
from causalbridge.graph.edges import show
from causalbridge.graph.names import Name, braces, ordered
from causalbridge.queries.base import RIGHT, Judgement, Query, describe, wrong

_CONSEQUENCE = "Later answers are about another graph"


class Reading(NamedTuple):
    """What a library made of a text. It need not be a valid graph."""

    arrows: list[tuple[Name, Name]]
    latents: frozenset[Name] | None = None
    """`None` where the library does not take them from the text."""


@dataclass(frozen=True)
class AsWritten(Query[Graph, Reading]):
    """The subject is our reading of the text. A bidirected edge may become a new common cause."""

    name = "graph"
    kinds = frozenset({"dag", "admg", "pdag", "cpdag", "mag", "pag"})

    def answer(self, subject: Graph) -> Reading:
        dag = subject.canonical_dag() if subject.kind == "admg" else subject
        return Reading([(a, b) for a, mark, b in dag.edges if mark == "->"], dag.latents)

    def judge(self, subject: Graph, answer: Reading) -> Judgement:
        arrows = dict.fromkeys(answer.arrows)
        added: dict[Name, set[Name]] = {}
        for a, b in arrows:
            if a not in subject:
                added.setdefault(a, set()).add(b)
        pairs = [{a, b} for a, mark, b in subject.edges if mark == "<->"]
        written = set(subject.edges)
        lost = [
            show((a, mark, b))
            for a, mark, b in subject.edges
            if not (
                (a, b) in arrows if mark == "->" else mark == "<->" and {a, b} in added.values()
            )
        ]
        invented = [
            show((a, "->", b))
            for a, b in arrows
            if (a, "->", b) not in written and added.get(a) not in pairs
        ]
        latents = subject.latents.union(name for name in added if added[name] in pairs)
        hidden = () if answer.latents is None else ordered(latents - answer.latents)
        faults = {"drops": lost, "invents": invented, "takes as observed": list(hidden)}
        said = " and ".join(f"{verb} {describe(parts)}" for verb, parts in faults.items() if parts)
        return wrong(f"it {said}. {_CONSEQUENCE}") if said else RIGHT

    def describe(self, answer: Reading) -> str:
        hidden = f", with {braces(answer.latents)} latent" if answer.latents else ""
        return describe([show((a, "->", b)) for a, b in answer.arrows] or "no arrow") + hidden
