"""A figure as SVG. It has no ids and no style sheet, so any number can share a page."""

from collections.abc import Iterable, Iterator
from html import escape

from causalbridge.graph.edges import ENDS, End, Mark, show
from causalbridge.report.drawing import labels
from causalbridge.report.drawing.figure import Figure
from causalbridge.report.drawing.geometry import Box, Curve, bounds, rounded, sample, unit
from causalbridge.report.drawing.scene import INK, PAPER, Key, Look, look
from causalbridge.report.text import count

FONTS = "Helvetica, Arial, 'Liberation Sans', 'Noto Sans', 'DejaVu Sans', sans-serif"
_PADDING = 18
_KEY_SIZE, _KEY_HEIGHT, _SWATCH = 12, 24, 40


def element(tag: str, content: str = "", **attributes: object) -> str:
    """An element whose `content` is markup. An attribute that is empty is left out."""
    spelt = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value != ""
    )
    return f"<{tag}{spelt}>{content}</{tag}>" if content else f"<{tag}{spelt}/>"


def text(words: str, at: complex, **attributes: object) -> str:
    """One line, with the middle of its height at `at`."""
    return element(
        "text", escape(labels.printable(words)), x=at.real, y=at.imag + 4.6, **attributes
    )


def document(parts: Iterable[str], size: complex, description: str) -> str:
    """A picture on its own white card, so that it reads the same on a dark page."""
    width, height = round(size.real), round(size.imag)
    card = element("rect", width=width, height=height, rx=6, fill=PAPER)
    return element(
        "svg",
        "\n".join(["", card, *parts, ""]),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        role="img",
        aria_label=labels.printable(description),
        font_family=FONTS,
        font_size=labels.FONT_SIZE,
        fill=INK,
        style="max-width:100%;height:auto",
    )


def extent(svg: str) -> tuple[int, int]:
    """The width and height of a `document`."""
    width, height = str(svg).partition('viewBox="0 0 ')[2].partition('"')[0].split()
    return int(width), int(height)


def render(figure: Figure, legend: bool, title: str | None) -> str:
    scene = figure.scene
    low, high = bounds(
        [
            *(corner for box in figure.boxes.values() for corner in box.corners()),
            *(point for curve in figure.curves.values() for point in sample(curve, 20).tolist()),
        ]
    )
    size = high - low
    keys = scene.legend() if legend else []
    widths = [_SWATCH + labels.width(key.words, _KEY_SIZE) + 12 for key in keys]
    width = max([size.real, min(sum(widths), 660), *widths, labels.width(title or "", 15.5)])
    top = _PADDING + (32 if title else 0)
    shift = complex(_PADDING + (width - size.real) / 2, top) - low
    body = element("g", "\n".join(_graph(figure)), transform=f"translate({_point(shift)})")
    parts = [body]
    if title:
        at = complex(_PADDING + width / 2, _PADDING + 6)
        parts.append(text(title, at, text_anchor="middle", font_weight="bold"))
    bottom = top + size.imag + 8 * bool(keys)
    for row in _rows(widths, width):
        left = _PADDING + (width - sum(widths[k] for k in row) + 12) / 2
        bottom += _KEY_HEIGHT
        for k in row:
            parts.append(_key(keys[k], complex(left, bottom - 6)))
            left += widths[k]
    graph = scene.graph
    sizes = f"{count(len(graph.nodes), 'node')} and {count(len(graph.edges), 'edge')}"
    description = title or f"{graph.kind.upper()} of {sizes}"
    return document(parts, complex(width + 2 * _PADDING, bottom + _PADDING), description)


def _graph(figure: Figure) -> Iterator[str]:
    scene = figure.scene

    def group(kind: str, name: object, tags: list[str], content: str) -> str:
        tip = f"{name} ({scene.describe(tags)})" if tags else name
        title = element("title", escape(labels.printable(tip)))
        return element("g", title + content, class_=" ".join([kind, *tags]))

    for edge, tags in sorted(scene.edges.items(), key=lambda item: look(item[1]).weight):
        yield group("edge", show(edge), tags, _edge(figure.curves[edge], edge[1], look(tags)))
    for name, tags in scene.nodes.items():
        box, lines = figure.boxes[name], labels.lines(name)
        first = box.centre - 0.5j * labels.LINE_HEIGHT * (len(lines) - 1)
        words = (
            text(line, first + 1j * k * labels.LINE_HEIGHT, text_anchor="middle")
            for k, line in enumerate(lines)
        )
        yield group("node", name, tags, _node(box, look(tags)) + "".join(words))


def _node(box: Box, style: Look) -> str:
    def outline(inset: float, fill: str) -> str:
        corner, size = box.corners(-inset)[0], 2 * (box.half - inset * (1 + 1j))
        return element(
            "rect",
            x=corner.real,
            y=corner.imag,
            width=size.real,
            height=size.imag,
            rx=max(box.radius - inset, 0),
            fill=fill,
            stroke=style.colour,
            stroke_width=style.weight,
            stroke_dasharray=style.dashes,
        )

    inner = outline(2 + style.weight, "none") if style.double else ""
    return outline(0, style.fill) + inner + _badge(box.corners(-2)[0], style)


def _edge(curve: Curve, mark: Mark, style: Look) -> str:
    shaft, ends = list(curve), []
    for end, tip, inner in zip(ENDS[mark], (0, -1), (1, -2), strict=True):
        heading = unit(curve[tip] - curve[inner])
        shape, length = _end(end, curve[tip], heading, style)
        shaft[tip] -= heading * min(length, abs(curve[tip] - curve[inner]))
        ends.append(shape)
    course = f"M{_point(shaft[0])}Q{' '.join(map(_point, shaft[1:]))}"
    stroke = {"d": course, "fill": "none", "stroke": style.colour}
    halo = element("path", "", **stroke, stroke_width=11, opacity="0.18") if style.halo else ""
    line = element("path", "", **stroke, stroke_width=style.weight, stroke_dasharray=style.dashes)
    points = sample(curve) if style.badge else curve
    return halo + line + "".join(ends) + _badge(points[len(points) // 2], style)


def _end(end: End, tip: complex, heading: complex, style: Look) -> tuple[str, float]:
    """The mark at one end of an edge, and how much of the shaft it replaces."""
    if end == ">":
        length = 7.5 + 1.8 * style.weight
        barbs = (0, -1 + 0.4j, -0.82, -1 - 0.4j)
        corners = " ".join(_point(tip + heading * length * barb) for barb in barbs)
        return element("polygon", points=corners, fill=style.colour), 0.7 * length
    if end == "o":
        return _circle(tip - 4 * heading, 4, PAPER, style.colour), 8
    return "", 0


def _circle(at: complex, radius: float, fill: str, stroke: str) -> str:
    return element(
        "circle", cx=at.real, cy=at.imag, r=radius, fill=fill, stroke=stroke, stroke_width=1.3
    )


def _badge(at: complex, style: Look) -> str:
    if not style.badge:
        return ""
    sign = f"M{_point(at - 3.5)}h7" + (f"M{_point(at - 3.5j)}v7" if style.badge == "+" else "")
    strokes = element("path", d=sign, stroke=PAPER, stroke_width=1.8)
    return _circle(at, 7, style.colour, PAPER) + strokes


def _key(key: Key, left: complex) -> str:
    swatch = (
        _edge(rounded([left, left + _SWATCH - 6]), key.mark, key.look)
        if key.mark
        else _node(Box(left + 20, 13 + 8j, 1 if key.look.square else 8), key.look)
    )
    words = text(key.words, left + _SWATCH - 0.5j, font_size=_KEY_SIZE)
    return element("g", swatch + words, class_="key")


def _rows(widths: list[float], width: float) -> list[list[int]]:
    rows: list[list[int]] = []
    for k, each in enumerate(widths):
        if not rows or sum(widths[j] for j in rows[-1]) + each > width + 1:
            rows.append([])
        rows[-1].append(k)
    return rows


def _attribute(value: object) -> str:
    return _number(value) if isinstance(value, float) else escape(str(value))


def _number(value: float) -> str:
    return f"{value:z.1f}".removesuffix(".0")


def _point(point: complex) -> str:
    return f"{_number(point.real)},{_number(point.imag)}"
