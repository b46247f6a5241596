"""The `Page` type."""

import platform
import textwrap
from dataclasses import dataclass
from functools import cache, cached_property
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from causalbridge import __version__
from causalbridge.crosscheck.rows import Row
from causalbridge.errors import FormatError
from causalbridge.formats.disk import PathLike, write_text
from causalbridge.formula.printing import render
from causalbridge.graph.edges import show
from causalbridge.graph.names import braces
from causalbridge.queries.base import plain
from causalbridge.report.checks import OUTCOMES, evidence, library
from causalbridge.report.drawing.labels import printable
from causalbridge.report.page import numbers, pictures, tables, typesetting
from causalbridge.report.page.conclusion import Conclusion, conclude
from causalbridge.report.page.findings import Findings
from causalbridge.report.text import clipped, count, inert


@dataclass(frozen=True, repr=False)
class Page:
    """A report on one effect. It prints as its conclusion, and shows whole in a notebook."""

    findings: Findings
    title: str | None = None

    @cached_property
    def conclusion(self) -> Conclusion:
        return conclude(self.findings)

    @property
    def rows(self) -> list[Row]:
        """Each library's answers, as in a cross-check."""
        return self.findings.rows

    @cached_property
    def html(self) -> str:
        """The whole page, which has no script and loads nothing."""
        title = self.title or f"The {self.findings.effect}"
        template = _templates().get_template("page.html")
        return template.render(found=self.findings, conclusion=self.conclusion, title=title)

    def save(self, path: PathLike) -> None:
        """Write the page. If that fails, a file that was there is untouched."""
        write_text(destination(path), self.html)

    def to_dict(self) -> dict[str, Any]:
        """The conclusion and each part, as JSON holds them. A missing part is null."""
        found, conclusion = self.findings, self.conclusion
        names = "discovery identification estimate comparison possible test edits".split()  # noqa: SIM905
        parts = {name: getattr(found, name) for name in names}
        return {
            "conclusion": conclusion.answer,
            "verdict": found.verdict,
            "qualifiers": conclusion.qualifiers,
            "points": [point._asdict() for point in conclusion.points],
            "x": list(found.x),
            "y": [found.y],
            "graph": plain(found.graph),
            "sources": [source._asdict() for source in found.sources],
            "estimand": found.estimand and str(found.estimand),
            "unsettled": plain(found.unsettled),
            **{name: None if part is None else part.to_dict() for name, part in parts.items()},
            "gaps": found.gaps,
            "rows": [row.to_dict() for row in found.rows],
        }

    def __repr__(self) -> str:
        answer, qualifiers, points = self.conclusion
        lines = [textwrap.fill(text, 100) for text in (answer, " ".join(qualifiers)) if text]
        for point in points:
            first = f"  {point.status.upper():10}"
            text = f"{point.topic}: {clipped(point.text, 400)}"
            lines.append(textwrap.fill(text, 100, initial_indent=first, subsequent_indent=" " * 12))
        return inert("\n".join(lines))

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart. The base keeps links in it.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{escape(page)}"></iframe>'


def destination(path: PathLike) -> Path:
    """`path`, if a page can go there. The suffix is a guard for the user's graph and data."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise FormatError(f"A report is a web page, so {path} will not do. End its name in .html.")
    if not path.parent.is_dir():
        raise FormatError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    return path


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("causalbridge.report.page"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        *(braces, clipped, count, evidence, library, render, show),
        *(numbers.figure, numbers.p_value, numbers.share, numbers.span),
        *(typesetting.prose, typesetting.typeset),
    )
    templates.filters |= {each.__name__: each for each in filters} | {"commas": "{:,}".format}
    templates.globals |= {
        "pictures": pictures,
        "tables": tables,
        "Axis": numbers.Axis,
        "HTML": typesetting.HTML,
        "OUTCOMES": OUTCOMES,
        "versions": f"causalbridge {__version__} on Python {platform.python_version()}",
    }
    return templates
