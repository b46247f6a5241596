"""One page about one effect."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any

import pandas as pd

from causalbridge.api import report_parts
from causalbridge.api.discovery import discover
from causalbridge.api.estimation import question
from causalbridge.backends.columns import matched
from causalbridge.backends.conversion import graph as as_graph
from causalbridge.backends.descriptors import Backend
from causalbridge.crosscheck.battery import named_effect
from causalbridge.crosscheck.run import workers_for
from causalbridge.errors import BridgeError, QueryError, require_choice
from causalbridge.formats.tables import as_table, select_columns
from causalbridge.graph.names import Names, as_names, ordered
from causalbridge.native.classes.members import class_fault
from causalbridge.native.discovery.result import Discovery
from causalbridge.native.estimation.engine import Options
from causalbridge.native.estimation.estimand import Wish
from causalbridge.native.estimation.methods import parse_method
from causalbridge.queries.estimation import SETS
from causalbridge.report.page.core import Page, destination
from causalbridge.report.page.findings import Findings, Source

_SECOND_CHOICE = "PC was tried first, but its tests conflicted: its graph stood for no DAG."
_RESAMPLES = 50
_RESULT_FIELDS = ("G", "node_map", "adjacency_matrix_", "causal_graph_", "undirected_edges")
_MOST_COLUMNS_TO_RESAMPLE, _MOST_ROWS_TO_RESAMPLE = 20, 20_000


def report(
    g: Any = None,
    data: Any = None,
    x: Names | None = None,
    y: Names | None = None,
    output: str | PathLike[str] | None = None,
    *,
    method: str | None = None,
    adjust: Names | None = None,
    frontdoor: Names | None = None,
    instruments: Names | None = None,
    discovery: str | Mapping[str, Any] | None = None,
    backends: Iterable[str | Backend] | str | None = None,
    python: Iterable[str] | str = (),
    title: str | None = None,
    sources: Iterable[str | PathLike[str]] | None = None,
    **options: Any,
) -> Page:
    """A self-contained web page on the effect of `x` on `y`, with the conclusion first.

    A part that cannot be had says why, and the others still come.

    Parameters
    ----------
    g
        A graph of any kind, or a result of `discover`. With `None`, one is learnt from `data` and
        presented as a hypothesis.
    data
        As for `estimate`. Without it, the page has all that the graph alone can say.
    output
        An .html file to write.
    method, adjust, frontdoor, instruments, **options
        As for `estimate`; the options are its arguments from `treatment_value` to `seed`.
    discovery
        With no graph: the method for `discover`, or a dict of its arguments. By default PC, or
        GES if the graph from PC stands for no DAG.
    backends, python
        The libraries to ask, as for `crosscheck`. By default all; ``[]`` is quickest.
    sources
        The files whose names and digests the page records. By default `g` and `data`, if paths.

    Returns
    -------
    Page
        With `html`, `save`, `to_dict`, the `conclusion`, and each part in `findings`.

    Examples
    --------
    >>> page = report("X -> Y; X <- Z -> Y", x="X", y="Y", backends=[])
    >>> page.conclusion.answer
    'The effect of X on Y can be estimated by adjustment for {Z}.'
    """
    # Mistakes in the request are found before the long work, and are not put on the page.
    target = None if output is None else destination(output)
    options.pop("diagnostics", None)  # The page always has them.
    Options.named(None, options)
    strategy, _ = parse_method(method)
    backends = backends if isinstance(backends, str | None) else list(backends)
    python = python if isinstance(python, str) else list(python)
    workers_for(backends, python)

    found, table, wish = _subject(g, data, x, y, discovery, options)
    files = [each for each in (g, data) if _is_file(each)] if sources is None else sources
    found.sources = [_source(Path(file).expanduser()) for file in files]
    wish = wish.fixing(strategy, adjust, frontdoor, instruments)
    sets = wish.adjustment, wish.mediators, wish.instruments
    found.graph.flat.checked(found.x, found.y, *filter(None, sets))
    chosen = {"method": method, **dict(zip(SETS, sets, strict=True))}

    report_parts.add_identification(found, wish)
    if table is not None:
        report_parts.add_estimates(found, table, chosen, options)
        report_parts.add_test(found, table, options)
    report_parts.add_edits(found, table, chosen, options)
    report_parts.add_libraries(found, table, chosen, options, backends, python)
    page = Page(found, title)
    if target:
        page.save(target)
    return page


def _subject(
    g: Any, data: Any, x: Names | None, y: Names | None, discovery: Any, options: dict[str, Any]
) -> tuple[Findings, pd.DataFrame | None, Wish]:
    """The graph, the effect and the table that the page is about."""
    gaps: dict[str, str] = {}
    if g is None:
        if data is None or x is None or y is None:
            raise QueryError(
                "A report needs a graph; or else data, a treatment x and an outcome y."
            )
        select_columns(data := as_table(data), as_names(x) + as_names(y))
        g = _learnt(data, discovery, options, gaps)
    elif discovery is not None:
        raise QueryError("A graph is given, so none is discovered. Leave out one or the other.")
    stated, table = (as_graph(g), None) if data is None else matched(g, data)
    xs, ys = named_effect(stated, x, y)
    if len(ys) > 1:
        raise QueryError("A report is about one outcome. Make one for each.")
    graph, wish = stated, Wish(xs, ys[0])
    if table is not None:
        graph, table, wish = question(stated, table, xs, ys)
    learnt = _is_search_result(g)
    if learnt and not graph.origins:
        graph = graph.with_origins("discovered")
    found = Findings(graph.replace(treatments=xs, outcomes=ys), xs, ys[0], gaps=gaps)
    found.shape = None if table is None else table.shape
    found.unmeasured = ordered(graph.latents - stated.latents)
    found.discovery = g if isinstance(g, Discovery) else None
    found.learnt = learnt or "discovered" in graph.origins.values()
    return found, table, wish


def _is_search_result(source: Any) -> bool:
    """Whether `source` is what a search returns, in causalbridge, causal-learn or pgmpy."""
    parts = [source.get("G")] if isinstance(source, Mapping) else [source]
    parts += source[:1] if isinstance(source, tuple) else ()
    return isinstance(source, Discovery) or any(
        hasattr(part, field) for part in parts for field in _RESULT_FIELDS
    )


def _learnt(
    table: pd.DataFrame, discovery: Any, options: dict[str, Any], gaps: dict[str, str]
) -> Discovery:
    settings = {"method": discovery} if isinstance(discovery, str) else dict(discovery or {})
    for name in settings:
        require_choice("argument of discover", name, ["method", *(discover.__kwdefaults__ or ())])
    rows, columns = table.shape
    if rows <= _MOST_ROWS_TO_RESAMPLE and columns <= _MOST_COLUMNS_TO_RESAMPLE:
        settings.setdefault("bootstrap", _RESAMPLES)
    elif "bootstrap" not in settings:
        gaps["bootstrap"] = (
            "The edges were not checked by resampling, which the page does for up to "
            f"{_MOST_COLUMNS_TO_RESAMPLE} columns and {_MOST_ROWS_TO_RESAMPLE:,} rows."
        )
    shared = {name: options[name] for name in ("categorical", "seed") if options.get(name)}
    found = discover(table, **shared | settings)
    if "method" not in settings and class_fault(found.graph):
        # Tests on a finite sample often conflict. A search by score always ends in a class.
        with suppress(BridgeError):
            found = discover(table, "ges", **shared | settings)
            found = replace(found, notes=(_SECOND_CHOICE, *found.notes))
    return found


def _is_file(source: Any) -> bool:
    return isinstance(source, str | PathLike) and isfile(expanduser(source))  # noqa: PTH111, PTH113  Text may be too long for Path.


def _source(path: Path) -> Source:
    with path.open("rb") as file:
        return Source(path.name, hashlib.file_digest(file, "sha256").hexdigest())
