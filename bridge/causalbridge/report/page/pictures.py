"""The drawings of a page. A large graph is shown by the part of it that bears on the effect."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup

from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, braces, ordered
from causalbridge.native.classes.adjustment import adjustment_mistake
from causalbridge.native.paths import Path
from causalbridge.report.drawing.core import Drawing
from causalbridge.report.drawing.scene import Scene
from causalbridge.report.drawing.svg import extent
from causalbridge.report.page.findings import Findings

NEAR = 40
"""A graph with more nodes is shown by a part."""
_PART = 24
MOST_NODES, MOST_EDGES = 150, 600


class Picture(NamedTuple):
    svg: Markup
    caption: str

    @property
    def width(self) -> int:
        return extent(self.svg)[0]


def main(found: Findings) -> Picture | None:
    """The graph with the analysis marked on it, or if it is large, the nodes nearest the effect."""
    graph, label = _marked(found), "the path in question"
    shown = _near(graph, found.witness, _PART) if len(graph.nodes) > NEAR else graph
    caption = f"The highlighted path is {found.witness}. " if found.witness else ""
    if shown is not graph:
        caption += (
            f"Only {len(shown.nodes)} of the {len(graph.nodes):,} nodes are drawn here: those "
            "nearest to the treatment and outcome."
        )
    return _picture(shown, caption, found.witness, label)


def whole(found: Findings) -> Picture | None:
    """All of a graph of which `main` shows a part, unless it is too large to read."""
    return _picture(_marked(found), "") if len(found.graph.nodes) > NEAR else None


def library_fault(found: Findings) -> Picture | None:
    """The first adjustment set that a library wrongly took as valid, and the path that shows it."""
    for who, z in _wrong_sets(found):
        mistake = adjustment_mistake(found.graph, found.x, (found.y,), z)
        if mistake and mistake.path:
            shown = _near(found.graph.replace(adjusted=z), mistake.path, 12)
            caption = f"{who} takes {braces(z)} as valid, but {mistake}."
            caption += " Only the nearest nodes are drawn." * (
                len(shown.nodes) < len(found.graph.nodes)
            )
            return _picture(shown, caption, mistake.path, "the witness")
    return None


def _wrong_sets(found: Findings) -> Iterator[tuple[str, tuple[Name, ...]]]:
    for row in found.rows:
        sets = {"adjustment_set": row.answer, "is_adjustment_set": getattr(row.question, "z", None)}
        z = row.verdict == "wrong" and row.answer and sets.get(row.query)
        if z and set(z) <= set(found.graph.nodes) - {*found.x, found.y}:
            yield f"{row.backend} {row.version}", ordered(z)


def _marked(found: Findings) -> Graph:
    return found.graph.replace(
        adjusted=found.estimand.adjustment if found.estimand else found.refused or ()
    )


def _near(graph: Graph, path: Path | None, most: int) -> Graph:
    if len(graph.nodes) <= most:
        return graph
    ends = ordered(graph.treatments | graph.outcomes)
    between = graph.descendants(graph.treatments) & graph.ancestors(graph.outcomes)
    first: Iterable[Name] = (
        *ends,
        *(path.nodes if path else ()),
        *ordered(graph.adjusted),
        *ordered(between),
    )
    queue = list(dict.fromkeys(first))
    for node in queue:
        if len(queue) >= most:
            break
        queue += dict.fromkeys(other for _, _, other in graph.incident(node) if other not in queue)
    return graph.remove(nodes=set(graph.nodes).difference(queue[:most]))


def _picture(
    graph: Graph, caption: str, path: Path | None = None, label: str = ""
) -> Picture | None:
    if len(graph.nodes) > MOST_NODES or len(graph.edges) > MOST_EDGES:
        return None
    return Picture(
        Markup(Drawing(Scene(graph, path.edges if path else (), None, label)).svg), caption
    )
