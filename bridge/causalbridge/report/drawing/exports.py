"""A picture as source text for Mermaid, which lays it out afresh, and for TikZ, which does not."""

import re
from collections.abc import Iterator

from causalbridge.formula.printing import LATEX_ESCAPES
from causalbridge.graph.edges import ENDS, Mark
from causalbridge.report.drawing import labels
from causalbridge.report.drawing.figure import Figure
from causalbridge.report.drawing.geometry import Curve, pieces
from causalbridge.report.drawing.scene import INK, Look, Scene, look

# Mermaid has no link with a circle at one end and an arrowhead at the other, so a label says it.
_LINKS: dict[Mark, tuple[str, str]] = {
    "->": ("-->", ""),
    "<->": ("<-->", ""),
    "--": ("---", ""),
    "o->": ("-->", "o\N{RIGHTWARDS ARROW}"),
    "o-o": ("o--o", ""),
    "o--": ("--o", ""),
}
_SHAPES = (('(["%s"])', '{{"%s"}}'), ('["%s"]', '[["%s"]]'))
_TIPS = {"-": "", ">": "Stealth", "o": "Circle[open]"}
_POINTS_A_PIXEL = 0.72


def mermaid(scene: Scene, direction: str | None) -> str:
    ids = {name: f"n{k}" for k, name in enumerate(scene.nodes)}
    lines, styles = [], []
    for name, tags in scene.nodes.items():
        style = look(tags)
        shape = _SHAPES[style.square][style.double]
        lines.append(
            ids[name] + shape % _entities(f"{style.badge} {name}" if style.badge else name)
        )
        styles.append(f"style {ids[name]} fill:{style.fill},color:{INK},{_css(style)}")
    for k, ((a, mark, b), tags) in enumerate(scene.edges.items()):
        link, words = _LINKS[mark]
        label = f'|"{said}"|' if (said := f"{words} {look(tags).badge}".strip()) else ""
        first, second = (b, a) if mark == "o--" else (a, b)
        lines.append(f"{ids[first]} {link}{label} {ids[second]}")
        if tags:
            styles.append(f"linkStyle {k} {_css(look(tags))}")
    heading = f"flowchart {'TD' if direction == 'down' else 'LR'}"
    return "\n  ".join([heading, *lines, *styles]) + "\n"


def _entities(name: object) -> str:
    """Anything but a plain word as Mermaid's entities, so that a name is never markup."""
    special = r"[^\w .,]|(?<![^\W_])_|_(?![^\W_])|(?<=\d)\.(?= )"
    return re.sub(special, lambda found: f"#{ord(found[0])};", labels.printable(name)) or " "


def _css(style: Look) -> str:
    dashes = f",stroke-dasharray:{style.dashes}" if style.dashes else ""
    return f"stroke:{style.colour},stroke-width:{style.weight}px{dashes}"


def tikz(figure: Figure) -> str:
    scale = f"x={_POINTS_A_PIXEL}pt, y=-{_POINTS_A_PIXEL}pt"
    font = r"font=\sffamily\fontsize{10}{12}\selectfont"
    opening = rf"\begin{{tikzpicture}}[{scale}, {font}, align=center, inner sep=1pt]"
    body = "\n  ".join([opening, *_commands(figure)])
    needs = r"% Needs \usepackage{tikz} and \usetikzlibrary{arrows.meta}."
    return "\n".join([needs, body, r"\end{tikzpicture}", ""])


def _commands(figure: Figure) -> Iterator[str]:
    scene = figure.scene
    ids = {name: f"n{k}" for k, name in enumerate(scene.nodes)}
    looks = [look(tags) for tags in (*scene.nodes.values(), *scene.edges.values())]
    for colour in sorted({colour for style in looks for colour in (style.colour, style.fill)}):
        yield rf"\definecolor{{{_colour(colour)}}}{{HTML}}{{{colour[1:].upper()}}}"
    for name, box in figure.boxes.items():
        style = look(scene.nodes[name])
        options = [
            _pen(style),
            f"fill={_colour(style.fill)}, rounded corners={_length(box.radius - 1)}",
            f"minimum width={_length(2 * box.half.real)}",
            f"minimum height={_length(2 * box.half.imag)}",
            *["double, double distance=1.2pt"] * style.double,
            *[f"label=above left:{{{_sign(style)}}}"] * bool(style.badge),
        ]
        # The braces keep a bracket at the start of a line from being read as an option of \\.
        words = r"\\".join(f"{{{_latex(line)}}}" for line in labels.lines(name))
        yield rf"\node[{', '.join(options)}] ({ids[name]}) at {_at(box.centre)} {{{words}}};"
    for (a, mark, b), curve in figure.curves.items():
        style = look(scene.edges[a, mark, b])
        tips = "-".join(f"{{{_TIPS[end]}}}" if _TIPS[end] else "" for end in ENDS[mark])
        badge = f" node[midway, circle, fill=white] {{{_sign(style)}}}" if style.badge else ""
        course = _course(curve)
        yield rf"\draw[{tips}, {_pen(style)}] {course}{badge}; % {ids[a]} {mark} {ids[b]}"


def _latex(line: str) -> str:
    return re.sub("-(?=-)", "-{}", line.translate(LATEX_ESCAPES))  # Or two hyphens become a dash.


def _course(curve: Curve) -> str:
    steps = [
        f"-- {_at(end)}"
        if abs(start + end - 2 * control) < 0.1
        else f".. controls {_at((start + 2 * control) / 3)} and {_at((end + 2 * control) / 3)} "
        f".. {_at(end)}"
        for start, control, end in pieces(curve)
    ]
    return " ".join([_at(curve[0]), *steps])


def _pen(style: Look) -> str:
    pen = f"draw={_colour(style.colour)}, line width={_length(style.weight * 0.8)}"
    if style.dashes:
        on, off = (_length(float(part)) for part in style.dashes.split())
        pen += f", dash pattern=on {on} off {off}"
    return pen


def _sign(style: Look) -> str:
    return "$+$" if style.badge == "+" else "$-$"


def _colour(code: str) -> str:
    return f"cb{code[1:]}"


def _length(pixels: float) -> str:
    return f"{pixels * _POINTS_A_PIXEL:.1f}pt"


def _at(point: complex) -> str:
    return f"({point.real:z.1f},{point.imag:z.1f})"
