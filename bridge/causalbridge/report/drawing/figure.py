"""A scene with its measures: a box for each node and a curve for each edge."""

from collections import Counter
from typing import NamedTuple

from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Name
from causalbridge.report.drawing import labels
from causalbridge.report.drawing.geometry import Box, Curve
from causalbridge.report.drawing.layers import Direction, layered
from causalbridge.report.drawing.routing import route
from causalbridge.report.drawing.saved import as_saved
from causalbridge.report.drawing.scene import Scene, look


class Figure(NamedTuple):
    scene: Scene
    boxes: dict[Name, Box]
    curves: dict[Edge, Curve]


def measure(scene: Scene, direction: Direction | None) -> Figure:
    place = {name: k for k, name in enumerate(scene.nodes)}
    links = [(place[a], mark, place[b]) for a, mark, b in scene.edges]
    degrees = Counter(name for edge in scene.edges for name in edge[::2])
    shapes = [_shape(name, tags, degrees[name]) for name, tags in scene.nodes.items()]
    halves = [shape.half for shape in shapes]
    if scene.positions and direction is None:
        placement = as_saved(halves, links, {place[n]: at for n, at in scene.positions.items()})
    else:
        placement = layered(halves, links, direction)
    boxes = [shape._replace(centre=placement.centres[k]) for k, shape in enumerate(shapes)]
    curves = route(boxes, links, placement.lanes, bow=scene.graph.kind not in ("mag", "pag"))
    return Figure(
        scene, dict(zip(place, boxes, strict=True)), dict(zip(scene.edges, curves, strict=True))
    )


def _shape(name: Name, tags: list[str], degree: int) -> Box:
    lines, style = labels.lines(name), look(tags)
    height = len(lines) * labels.LINE_HEIGHT / 2 + 8.5 + 2 * style.double
    height = max(height, min(3.6 * degree - 3, 30))  # A busy node needs rim for its edges' marks.
    width = max(map(labels.width, lines)) / 2 + 11 + 2 * style.double
    radius = 1 if style.square else 19 if lines[1:] else height
    return Box(0j, complex(max(width, height), height), radius)
