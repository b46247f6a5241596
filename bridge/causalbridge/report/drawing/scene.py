"""What a picture shows, and how each thing looks. No role is told by colour alone."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from causalbridge.graph.core import ROLES, Graph
from causalbridge.graph.edges import Edge, Mark
from causalbridge.graph.names import Name

INK, PAPER, MUTED = "#1f2933", "#ffffff", "#52606d"
GREEN, BLUE, ORANGE, RED, PURPLE = "#1b7a43", "#1c5fb0", "#d9480f", "#b42318", "#6b3fb5"


@dataclass(frozen=True)
class Look:
    """The style of a node or an edge."""

    colour: str = MUTED
    weight: float = 1.3
    dashes: str = ""
    fill: str = PAPER
    square: bool = False
    double: bool = False
    badge: str = ""
    halo: bool = False


# What each tag changes, and its words in the legend. Later tags win.
_TAGS: dict[str, tuple[dict[str, Any], str]] = {
    "treatments": ({"colour": GREEN, "fill": "#dff3e6", "weight": 3.2}, "treatment"),
    "outcomes": ({"colour": BLUE, "fill": "#e0edfc", "double": True}, "outcome"),
    "adjusted": ({"fill": "#e4e7eb", "square": True}, "adjusted for"),
    "selected": ({"fill": "#fdf3d0", "square": True, "double": True}, "selected on"),
    "latents": ({"dashes": "5 3.5"}, "unobserved"),
    "confounded": ({"dashes": "6 4"}, "hidden common cause"),
    "added": ({"colour": PURPLE, "weight": 2.4, "badge": "+"}, "only in this graph"),
    "removed": ({"colour": RED, "dashes": "2 3", "badge": "\N{MINUS SIGN}"}, "only in the other"),
    "path": ({"colour": ORANGE, "weight": 3.0, "halo": True}, "highlighted path"),
}
_MARKS: dict[Mark, str] = {
    "<->": "neither causes the other",
    "--": "direction unknown",
    "o->": "circle: mark unknown",
}


class Key(NamedTuple):
    """An entry of the legend: a node, or with a `mark` an edge."""

    words: str
    look: Look
    mark: Mark | None = None


@dataclass(frozen=True)
class Scene:
    graph: Graph
    path: Collection[Edge] = ()
    against: Graph | None = None
    path_label: str | None = None

    @cached_property
    def nodes(self) -> dict[Name, list[str]]:
        """Each node to draw, with its tags."""
        owners = {
            name: self.graph if name in self.graph else g for g in self._both for name in g.nodes
        }
        return {
            name: [role for role in ROLES if name in getattr(owner, role)]
            + _difference([name in graph for graph in self._both])
            for name, owner in owners.items()
        }

    @cached_property
    def edges(self) -> dict[Edge, list[str]]:
        present = [set(graph.edges) for graph in self._both]
        return {
            edge: ["confounded"] * (edge[1] == "<->" and self.graph.kind not in ("mag", "pag"))
            + _difference([edge in edges for edges in present])
            + ["path"] * (edge in self.path)
            for graph in self._both
            for edge in graph.edges
        }

    @property
    def positions(self) -> dict[Name, complex]:
        """The saved ones: this graph's, or if it has none, the other's."""
        saved = self.graph.positions or self._both[-1].positions
        return {name: complex(*saved[name]) for name in self.nodes if name in saved}

    def legend(self) -> list[Key]:
        on_nodes, on_edges = (set[str]().union(*t.values()) for t in (self.nodes, self.edges))
        marks = {"o->" if "o" in mark else mark for _, mark, _ in self.edges}
        if "confounded" in on_edges:
            marks.remove("<->")
        words = {mark: said for mark, said in _MARKS.items() if mark in marks}
        if "--" in words:  # Each graph gives the mark its own meaning.
            meanings = {
                "both affect selection" if graph.kind in ("mag", "pag") else words["--"]
                for graph in self._both
                if any(mark == "--" for _, mark, _ in graph.edges)
            }
            words["--"] = ", or ".join(sorted(meanings))
        keys = [Key(said, Look(), mark) for mark, said in words.items()]
        for place, tag in enumerate(tag for tag in _TAGS if tag in on_nodes | on_edges):
            arrow: Mark = "<->" if tag == "confounded" else "--"
            keys.insert(
                place, Key(self.describe([tag]), look([tag]), arrow if tag in on_edges else None)
            )
        return keys

    def describe(self, tags: Collection[str]) -> str:
        return ", ".join((tag == "path" and self.path_label) or _TAGS[tag][1] for tag in tags)

    @property
    def _both(self) -> tuple[Graph, ...]:
        return (self.graph,) if self.against is None else (self.graph, self.against)


def look(tags: Collection[str]) -> Look:
    found = Look()
    for tag, (changes, _) in _TAGS.items():
        if tag in tags:
            found = replace(found, **changes)
    return found


def _difference(present: list[bool]) -> list[str]:
    return [] if all(present) else ["added" if present[0] else "removed"]
