"""Arguments and output that several commands share."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import causalbridge as cb
from causalbridge.report.text import inert

if TYPE_CHECKING:
    from causalbridge.crosscheck.rows import Row
    from causalbridge.graph.names import Name


def add_names(parser: ArgumentParser, *flags: str, help: str) -> None:
    """Add an option for nodes, which `names` reads."""
    parser.add_argument(
        *flags, action="append", metavar="NODE", help=f"{help}; repeat, or use commas"
    )


def add_effect(parser: ArgumentParser) -> None:
    """Add -x, -y and --latent."""
    add_names(parser, "-x", help="the treatment, by default the file's own")
    add_names(parser, "-y", help="the outcome, by default the file's own")
    add_names(parser, "--latent", help="a node that is unobserved, beside those the file marks")


def add_backends(parser: ArgumentParser) -> None:
    """Add --backend and --python."""
    parser.add_argument(
        "--backend", action="append", metavar="NAME", help="only this library; repeatable"
    )
    parser.add_argument(
        "--python",
        action="append",
        default=[],
        metavar="PATH",
        help="also use the libraries of this interpreter; repeatable",
    )


def add_strict(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--strict",
        action="store_true",
        help="exit with 1 if a library is wrong, crashes or times out",
    )


def names(known: Iterable[Name], typed: Iterable[str] | None) -> list[Name] | None:
    """The nodes that an option names. A name that holds a comma or is a number is still found."""
    if typed is None:
        return None
    spelt = {str(name): name for name in sorted(known, key=lambda name: isinstance(name, str))}
    parts = (
        part
        for text in typed
        for part in ([text] if text in spelt else filter(None, map(str.strip, text.split(","))))
    )
    return [spelt.get(part, part) for part in parts]


def read_graph(path: Path, args: Namespace) -> cb.Graph:
    """The file's graph, with the --latent nodes marked."""
    graph = cb.graph(path)
    return cb.graph(graph, latents=names(graph.nodes, args.latent) or ())


def emit(args: Namespace, result: Any, text: str | None = None) -> None:
    """Print ``result.to_dict()`` with --json, or else `text`, by default ``str(result)``."""
    if args.json:
        print(json.dumps(result if isinstance(result, dict) else result.to_dict(), indent=2))
    else:
        print(inert(str(result) if text is None else text))


def status(args: Namespace, rows: Iterable[Row]) -> int:
    """The exit status of a run that completed."""
    return int(args.strict and any(row.failed for row in rows))
