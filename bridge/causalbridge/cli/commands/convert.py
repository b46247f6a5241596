"""Write a graph or network in another format.

The format is the one that the new file's suffix shows, or else --to. Anything that it cannot hold
is listed, and nothing is written.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import causalbridge as cb
from causalbridge.cli import common


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a graph in any format, or a network")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("target", type=Path, nargs="?", help="the file to write; by default, print")
    where.add_argument("-o", "--output", type=Path, help="the same as the target")
    parser.add_argument(
        "--to", metavar="FORMAT", help="dagitty, dot, gml, tetrad, csv, json or bif"
    )
    parser.add_argument("--from", dest="source", metavar="FORMAT", help="the format to read")
    parser.add_argument("--allow-loss", action="store_true", help="write even if something is lost")


def run(args: Namespace) -> int:
    from causalbridge.formats.files import render

    subject, target = cb.read(args.file, format=args.source), args.output or args.target
    graph = cb.graph(subject)
    facts = {"kind": graph.kind, "nodes": len(graph.nodes), "edges": len(graph.edges)}
    if target is None:
        text = render(subject, args.to or "dagitty", args.allow_loss)
        if args.json:
            common.emit(args, facts | {"text": text})
        else:
            print(text.rstrip("\n"))
    else:
        cb.write(subject, target, format=args.to, allow_loss=args.allow_loss)
        common.emit(args, facts | {"file": str(target)}, f"Wrote {target}")
    return 0
