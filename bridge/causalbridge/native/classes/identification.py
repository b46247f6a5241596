"""Identification in a graph of any kind.

The members of a class imply the same independencies. So once they are known to share the effect,
a formula for any one of them is a formula for all, with or without latent nodes.
"""

from dataclasses import dataclass
from typing import Any

from causalbridge.errors import NotIdentifiable, QueryError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Names, ordered
from causalbridge.native import identification
from causalbridge.native.ancestral import pag
from causalbridge.native.classes import adjustment
from causalbridge.native.classes.effects import unsettled_edges
from causalbridge.native.classes.members import ANCESTRAL, class_of, without_clashes
from causalbridge.native.classes.regions import shares_formula
from causalbridge.native.estimands import Group
from causalbridge.native.identification import Identification


@dataclass(frozen=True, repr=False)
class Unsettled(Identification):
    """An effect for which the members of a class share no formula. It has no hedge.

    Attributes
    ----------
    unsettled
        The edges at x that leave it open. In a MAG or PAG the cause can lie elsewhere.
    """

    unsettled: tuple[Edge, ...] = ()

    @property
    def hedge(self) -> None:
        return None

    @property
    def reason(self) -> str:
        if self.unsettled:
            return adjustment.unsettled_reason(self.graph, self.unsettled)
        path = adjustment.obstacle(self.graph, self.x, self.y)
        return "the graph allows hidden confounders that no formula removes" + (
            f", and no adjustment closes the path {path}" if path else ""
        )

    def to_dict(self, proof: bool = False) -> dict[str, Any]:
        edges = [list(edge) for edge in self.unsettled]
        return super().to_dict(proof) | {"unsettled": edges, "reason": self.reason}

    def __repr__(self) -> str:
        advice = "If you know more of what is hidden, state the graph as a DAG or ADMG."
        if self.unsettled:
            advice = adjustment.how_to_settle(self.graph)
        return f"{self.effect} is not identifiable: {self.reason}.\n{advice}"


def identify(graph: Graph, x: Names, y: Names, given: Names = ()) -> Identification:
    xs, ys, seen = graph.flat.checked(x, y, given)
    in_member = identification.identify(class_of(graph, xs, ys, seen).member, xs, ys, seen)
    unsettled = _unsettled(graph, xs, ys, seen)
    if unsettled is not None and seen and graph.kind in ANCESTRAL:
        raise QueryError(
            f"On a {graph.kind.upper()}, a conditional effect is decided only when the joint "
            f"effect on y and the nodes given is identifiable, and here {unsettled.reason}. "
            "Leave out given, or state the graph as an ADMG."
        )
    return in_member if unsettled is None else unsettled


def settled_member(graph: Graph, x: Group, y: Group, modifiers: Group, *others: Group) -> Graph:
    """A DAG or ADMG whose estimands for the effect are right for the whole class.

    It has the `others` among its nodes. If there is no such member, this raises `NotIdentifiable`.
    """
    graph = without_clashes(graph, x, y, modifiers, *others)
    members = class_of(graph, x, y, modifiers, *others)
    if affected := members.possible_descendants(x).intersection(modifiers):
        raise NotIdentifiable(
            f"The treatment may affect the effect modifier {ordered(affected)[0]}. Leave it out."
        )
    if (unsettled := _unsettled(graph, x, y + modifiers, ())) is not None:
        raise NotIdentifiable(str(unsettled).replace("\n", " "))
    return members.member


def _unsettled(graph: Graph, x: Group, y: Group, given: Group) -> Unsettled | None:
    edges = unsettled_edges(graph, x, y, given)
    if not edges and (graph.kind not in ANCESTRAL or _has_formula(graph, x, y + given)):
        return None
    return Unsettled(graph, x, y, given, False, unsettled=tuple(edges))


def _has_formula(graph: Graph, x: Group, y: Group) -> bool:
    members = class_of(graph, x, y)
    if members.possible_descendants(x).isdisjoint(y):
        return True
    if adjustment.adjustment_set(graph, x, y) is not None:
        return True
    # Marks that were added to a PAG by hand go unused here, which can only lose a formula.
    mag = members.member.with_trusted_edges(members.member.edges, "mag")
    return shares_formula(mag if graph.kind == "mag" else pag(mag), x, y)
