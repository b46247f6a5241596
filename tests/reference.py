"""The reference pages, written from the code: python -m tests.reference"""

import argparse
import inspect
import pkgutil
from collections import defaultdict
from pathlib import Path

import causalbridge as cb
from causalbridge.cli import _parser
from causalbridge.queries.base import Query

DOCS = Path(__file__).parents[1] / "docs"

# Each heading, its page, and the modules whose public names it takes.
TOPICS = [
    ("Graphs and files", "graphs.md", "backends graph formats.files formats.matrices api.files"),
    ("Queries on a graph", "queries.md", "api.separation api.adjustment api.equivalence"),
    ("Identification", "identification.md", "api.identification native.identification formula"),
    ("Networks", "networks.md", "api.inference network"),
    ("Tables and estimates", "estimation.md", "formats.table api.estimation"),
    ("Discovery", "discovery.md", "api.discovery api.comparison formats.knowledge"),
    ("Classes of graphs", "classes.md", "api.classes"),
    ("Testing a graph", "robustness.md", "api.robustness"),
    ("Drawings and the report", "report.md", "api.drawing api.reporting"),
    ("Cross-checks", "cross-check.md", "api.checking api.fuzzing report.checks queries"),
    ("Existing programs", "migration.md", "api.auditing api.migration"),
    ("Errors", "limits.md", "errors"),
]
LIMITS = {
    "bytes in a graph, network or knowledge file, once unpacked": "formats.limits:MAX_BYTES",
    "levels of brackets in such a file": "formats.limits:MAX_DEPTH",
    "edges from arrows between groups": "formats.limits:MAX_EDGES",
    "parents of one node in a BIF file": "formats.limits:MAX_PARENTS",
    "edges that latent nodes stand for in a projection, MAG or PAG": "graph.latents:MAX_PROJECTED",
    "values in one `simulate`": "network.sampling:MAX_DRAWS",
    "bytes of a gzip or xlsx table, once unpacked": "formats.table_files:MAX_BYTES",
    "characters in each of a table's first 200 lines": "formats.table_files:MAX_LINE",
    "cells in a Parquet file or a sheet": "formats.table_files:MAX_CELLS",
    "levels of nesting in a typed formula": "formula.parsing:MAX_DEPTH",
    "cells in one table of an exact sum": "formula.contraction:MAX_CELLS",
    "categories in a column, to estimate": "native.estimation.sample:MAX_LEVELS",
    "categories in a column, to discover": "native.discovery.dataset:MOST_CATEGORIES",
    "columns, to discover": "native.discovery.preparation:MOST_COLUMNS",
    "sets of parents that GES tries for one node": "native.discovery.ges:MOST_PARENT_SETS",
    "cases of `possible_effects`": "native.classes.effects:MAX_CASES",
    "subproblems of `count_dags`": "native.classes.counting:MAX_SUBPROBLEMS",
    "statements in `test_graph`": "native.falsification:MOST_CLAIMS",
    "nodes in `edge_sensitivity`": "native.threats:MOST_NODES",
    "nodes in a drawing": "report.drawing.core:MOST_NODES",
    "edges in a drawing": "report.drawing.core:MOST_EDGES",
    "characters of code in a file, to migrate": "migration.rewriting.project:MAX_CODE",
}


def cell(text):
    return " ".join(text.split()).replace("|", r"\|").replace("``", "`")


def summary(value):
    return cell(inspect.cleandoc(value.__doc__).partition("\n\n")[0])


def signature(name, value):
    if not inspect.isfunction(value):
        return name
    parameters = inspect.signature(value).parameters.values()
    shown = [p.replace(annotation=p.empty) for p in parameters if p.kind is not p.KEYWORD_ONLY]
    options = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY]
    return f"{name}({', '.join([*map(str, shown), *['*'] * bool(options), *options])})"


def api():
    rows = defaultdict(list)
    for name in sorted(cb.__all__):
        value = getattr(cb, name)
        module = value.__module__.removeprefix("causalbridge.")
        if not (inspect.isclass(value) and issubclass(value, Query)):
            topic = next(t for t in TOPICS if module.startswith(tuple(t[2].split())))
            rows[topic].append(f"| `{signature(name, value)}` | {summary(value)} |\n")
    head = "| Name | What it is |\n|---|---|\n"
    return "\n".join(f"## [{t[0]}]({t[1]})\n\n{head}{''.join(rows[t])}" for t in TOPICS)


def commands():
    subparsers = next(a for a in _parser("")._actions if isinstance(a, argparse._SubParsersAction))
    return "\n".join(map(command, *zip(*subparsers.choices.items(), strict=True)))


def command(name, parser):
    def spelt(action):
        value = action.metavar or "|".join(action.choices or ()) or action.dest.upper()
        return cell(f"{', '.join(action.option_strings)} {'' if action.nargs == 0 else value}")

    own = (action for action in parser._actions if action.dest not in ("help", "json"))
    rows = "".join(f"| `{spelt(a)}` | {cell(a.help or '').replace('%%', '%')} |\n" for a in own)
    return f"## {name}\n\n{parser.description.strip()}\n\n| Argument | Meaning |\n|---|---|\n{rows}"


def limits():
    value = {what: pkgutil.resolve_name(f"causalbridge.{name}") for what, name in LIMITS.items()}
    return "| At most | Of |\n|---:|---|\n" + "".join(
        f"| {n:,} | {w} |\n" for w, n in value.items()
    )


PAGES = {"api.md": api, "commands.md": commands, "limits.md": limits}


def written(page):
    """The page, with the part between its markers brought up to date."""
    before, start, rest = (
        (DOCS / page).read_text(encoding="utf-8").partition("<!-- generated -->\n")
    )
    return before + start + PAGES[page]() + rest[rest.index("<!-- /generated -->") :]


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(written(page), encoding="utf-8")
