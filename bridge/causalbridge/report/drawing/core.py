"""The `Drawing` type."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from causalbridge.errors import FormatError, LimitError
from causalbridge.formats.disk import PathLike, write_text
from causalbridge.report.drawing import exports, labels, svg
from causalbridge.report.drawing.figure import Figure, measure
from causalbridge.report.drawing.layers import Direction
from causalbridge.report.drawing.scene import Scene
from causalbridge.report.text import count

MOST_NODES, MOST_EDGES = 1000, 2000
_SUFFIXES = {".svg": "svg", ".png": "png", ".mmd": "mermaid", ".tex": "tikz"}


@dataclass(frozen=True, repr=False)
class Drawing:
    """A picture of a graph. It shows itself in a notebook, and `save` writes it to a file."""

    scene: Scene
    direction: Direction | None = None
    legend: bool = True
    title: str | None = None

    @cached_property
    def figure(self) -> Figure:
        """Where each node and edge is."""
        if len(self.scene.nodes) > MOST_NODES or len(self.scene.edges) > MOST_EDGES:
            raise LimitError(
                f"A picture holds at most {MOST_NODES:,} nodes and {MOST_EDGES:,} edges, and this "
                f"one has {self._size}. Draw a part of the graph."
            )
        return measure(self.scene, self.direction)

    @cached_property
    def svg(self) -> str:
        return svg.render(self.figure, self.legend, self.title)

    @property
    def png(self) -> bytes:
        from causalbridge.report.drawing.raster import png

        return png(self.svg, map(labels.printable, [*self.scene.nodes, self.title or ""]))

    @property
    def mermaid(self) -> str:
        """A flowchart, which GitHub draws in Markdown."""
        return exports.mermaid(self.scene, self.direction)

    @property
    def tikz(self) -> str:
        r"""A ``tikzpicture`` environment, for ``\input``."""
        return exports.tikz(self.figure)

    def save(self, path: PathLike) -> None:
        """Write a .svg, .png, .mmd or .tex file. If that fails, an old one is untouched."""
        if (form := _SUFFIXES.get(Path(path).suffix.lower())) is None:
            raise FormatError(
                f"Cannot tell what kind of picture {path} is to be. "
                f"End its name in one of {', '.join(_SUFFIXES)}."
            )
        write_text(path, getattr(self, form))

    def __repr__(self) -> str:
        return f"<Drawing of {self._size}>"

    def _repr_svg_(self) -> str:
        return self.svg

    @property
    def _size(self) -> str:
        return f"{count(len(self.scene.nodes), 'node')} and {count(len(self.scene.edges), 'edge')}"
